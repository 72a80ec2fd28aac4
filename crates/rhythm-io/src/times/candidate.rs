//! Chooses, for a whole header, which number in its names is the time.

use std::collections::BTreeMap;

use super::{
    TimeUnit, conditions, distinct,
    token::{Mark, Token},
};
use crate::names;

/// One way of reading a header: a token for each name that has one.
pub(super) struct Candidate<'a> {
    mark: Mark,
    /// Each with the place of its name.
    pub(super) tokens: Vec<(usize, &'a Token)>,
    /// Each number once, ascending.
    values: Vec<f64>,
}

impl Candidate<'_> {
    /// Whether the values run `first`, `first + 1`, … with few gaps.
    fn counts_from(&self, first: f64) -> bool {
        let last = self.values[self.values.len() - 1];
        self.values[0] == first
            && self.values.iter().all(|value| value.fract() == 0.0)
            && last - first < 1.25 * self.values.len() as f64
    }
}

/// The surest mark that most names share and whose numbers vary.
pub(super) fn choose(all: &[Vec<Token>]) -> Option<Candidate<'_>> {
    let mut candidates = Vec::new();
    for mark in [Mark::Cycle, Mark::Unit, Mark::Letter, Mark::Leading] {
        for from_end in [false, true] {
            let pick = |index: usize| {
                let marked = || all[index].iter().filter(|token| token.mark == mark);
                let mut within_day = marked().filter(|t| t.unit != Some(TimeUnit::Days));
                let token = if from_end {
                    within_day.next_back()
                } else {
                    within_day.next()
                };
                Some((index, token.or_else(|| marked().next())?))
            };
            let tokens: Vec<_> = (0..all.len()).filter_map(pick).collect();
            let values = distinct(tokens.iter().map(|(_, token)| token.value));
            if values.len() > 1 {
                candidates.push(Candidate {
                    mark,
                    tokens,
                    values,
                });
            }
        }
    }
    let most = candidates.iter().map(|c| c.tokens.len()).max()?;
    // Time 0 needs no unit.
    let is_zero = |tokens: &&Vec<Token>| match &tokens[..] {
        [only] => only.mark == Mark::Leading && only.value == 0.0,
        _ => false,
    };
    let zeros = all.iter().filter(is_zero).count();
    candidates.retain(|candidate| 3 * (candidate.tokens.len() + zeros) > 2 * most);
    // In day1_T0, day1_T4 the day only dates the time.
    let is_finer =
        |c: &Candidate<'_>| c.mark == Mark::Letter && c.values.len() > 2 && !c.counts_from(1.0);
    let in_days = |c: &Candidate<'_>| c.tokens.iter().all(|(_, t)| t.unit == Some(TimeUnit::Days));
    if candidates
        .iter()
        .any(|c| is_finer(c) && c.tokens.iter().all(|(_, t)| t.prefix != "x"))
    {
        candidates.retain(|candidate| !in_days(candidate));
    }
    // In CT1_4h, CT2_4h the first number counts the controls.
    candidates.into_iter().min_by_key(|candidate| {
        let weak = matches!(candidate.mark, Mark::Letter | Mark::Leading);
        let fewer = std::cmp::Reverse(candidate.values.len());
        (
            weak,
            candidate.counts_from(1.0),
            candidate.mark as u8,
            fewer,
        )
    })
}

/// Why the numbers may not be times.
pub(super) fn doubt(chosen: &Candidate<'_>, names: &[String]) -> Option<&'static str> {
    let named = chosen
        .tokens
        .iter()
        .map(|&(at, token)| (names[at].as_str(), token));
    let named: Vec<(&str, &Token)> = named.collect();
    match chosen.mark {
        Mark::Cycle => None,
        Mark::Unit => doubt_with_unit(&named),
        Mark::Letter | Mark::Leading => doubt_without_unit(chosen, &named),
    }
}

fn doubt_with_unit(named: &[(&str, &Token)]) -> Option<&'static str> {
    let split = named.iter().filter(|(_, token)| token.follows_number);
    let split: Vec<f64> = split.map(|(_, token)| token.value).collect();
    let is_decimals = |value: &f64| [5.0, 25.0, 75.0, 33.0, 67.0].contains(value);
    if !split.is_empty() && split.iter().all(is_decimals) {
        return Some("may have an underscore for a decimal point");
    }
    let is_date = |text: &&str| {
        super::is_date(text.trim_end_matches([' ', '_', 'T']))
            || names::shape(text).replace('/', "-").contains("0-0")
    };
    let dates = named.iter().map(|(name, token)| &name[..token.span.start]);
    (names::classes(dates.filter(is_date)).len() > 1).then_some("are times of day on several dates")
}

fn doubt_without_unit(chosen: &Candidate<'_>, named: &[(&str, &Token)]) -> Option<&'static str> {
    let (first, last) = (chosen.values[0], chosen.values[chosen.values.len() - 1]);
    let is_bare =
        |(name, token): &&(&str, &Token)| token.prefix.is_empty() && token.span.len() == name.len();
    let mostly_bare = 2 * named.iter().filter(is_bare).count() > named.len();
    let is_worded =
        |(name, token): &(&str, &Token)| !conditions::only_counts(&name[token.span.end..]);
    let is_point =
        |(_, token): &(&str, &Token)| ["t", "tp", "point", "timepoint"].contains(&&*token.prefix);
    let counts = chosen.counts_from(1.0) || chosen.counts_from(0.0) && named.iter().any(is_point);
    // A time course starts within a few of its own spans of time 0.
    let spans = if mostly_bare { 10.0 } else { 4.0 };
    if chosen.mark == Mark::Leading && first > 0.0 && named.iter().all(is_worded) {
        Some("may be part of a label")
    } else if first > spans * (last - first) {
        Some("look like labels or dates")
    } else {
        (counts && !mostly_bare).then_some("may only count the samples")
    }
}

/// Takes in a plain `0` beside `4h`, and leaves out `5utr_length` beside plain numbers.
pub(super) fn adjust_members<'a>(
    chosen: &mut Candidate<'a>,
    names: &[String],
    all: &'a [Vec<Token>],
) {
    let is_whole = |index: usize, token: &Token| token.span.len() == names[index].len();
    let wordless = |&(index, token): &(usize, &Token)| {
        conditions::only_counts(&names[index][token.span.end..])
    };
    let count = chosen.tokens.iter().filter(|token| wordless(token)).count();
    let few_others = 4 * count >= 3 * chosen.tokens.len();
    if chosen.mark == Mark::Leading && few_others {
        let (kept, others): (Vec<_>, Vec<_>) = chosen.tokens.iter().partition(|t| wordless(t));
        if others.len() < 3 {
            chosen.tokens = kept;
        }
    }
    let mut members: BTreeMap<usize, &Token> = chosen.tokens.iter().copied().collect();
    for (index, tokens) in all.iter().enumerate() {
        let joins = |token: &&Token| match token.mark {
            Mark::Leading => wordless(&(index, *token)),
            _ => is_whole(index, token),
        };
        if let Some(token) = tokens.iter().find(joins) {
            members.entry(index).or_insert(token);
        }
    }
    chosen.tokens = members.into_iter().collect();
}
