//! What `detect` says of its results.

use std::collections::{BTreeMap, HashSet};

use rhythm::{Findings, Flags, Outcome, Status};

use crate::{Context, args::say_outlying};

pub(super) fn print(context: &Context, outcomes: &[Outcome], names: &[String], fdr: f64) {
    let Some(first) = outcomes.first() else {
        return;
    };
    context.say(format_args!("transform: {}", first.transform()));
    context.say_all(&first.prepared().steps);
    context.say(format_args!("period: {}", first.setup().periods()));
    let mut noted = HashSet::new();
    for outcome in outcomes {
        let group = outcome
            .group()
            .map_or(String::new(), |group| format!("[{group}] "));
        let background = outcome
            .background()
            .unwrap_or("none, so p is the published p and is not calibrated");
        context.say(format_args!("{group}background: {background}"));
        if let Some(shared) = outcome.shared_noise() {
            say_outlying(context, &group, shared, |sample| {
                &names[outcome.samples()[sample]]
            });
        }
        for findings in outcome.findings() {
            context.say(format_args!("{group}{}", counts(findings, fdr)));
        }
        let notes = outcome.findings().iter().flat_map(Findings::notes);
        for note in notes.filter(|&note| noted.insert(note.to_string())) {
            context.say(format_args!("{group}note: {note}"));
        }
    }
    if outcomes.len() > 1 {
        context.say("these counts do not show that the groups differ; `rhythm compare` tests that");
    }
}

fn counts(findings: &Findings, fdr: f64) -> String {
    let (fits, calls) = (findings.fits(), findings.discoveries(fdr));
    let (method, tested) = (findings.method(), findings.tested());
    let mut line = format!(
        "{method}: {} of {tested} tested rows have q < {fdr}",
        calls.len()
    );

    let mut statuses = BTreeMap::<Status, usize>::new();
    for fit in fits.iter().filter(|fit| fit.status != Status::Ok) {
        *statuses.entry(fit.status).or_default() += 1;
    }
    for (status, count) in statuses {
        line += &format!("; {count} {status}");
    }
    for flag in [Flags::PERIOD_AT_BOUND, Flags::FILTERED] {
        let flagged = fits.iter().filter(|fit| fit.flags.contains(flag)).count();
        if flagged > 0 {
            let called = calls
                .iter()
                .filter(|&&row| fits[row].flags.contains(flag))
                .count();
            line += &format!("; {flagged} {flag} ({called} of those called)");
        }
    }
    line
}
