//! The published p-values and estimates against those of the original programs.

use std::path::{Path, PathBuf};

use rhythm::{
    Fit, PeriodRange, Series, Status,
    methods::{self, Arser, Cosopt, Fourier},
    null::Ar1,
};

use crate::support::{Answer, answers, apart, close, fits, share, shared, spearman, table};

/// An input with other programs' answers beside it, as `NAME.METHOD.EXTENSION`.
struct Case {
    stem: PathBuf,
    extension: &'static str,
    periods: PeriodRange,
}

fn fixture(name: &str) -> Case {
    Case {
        stem: Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures")
            .join(name),
        extension: "tsv",
        periods: PeriodRange::CIRCADIAN,
    }
}

fn reference(name: &str) -> Case {
    Case {
        stem: shared("reference").join(name),
        extension: "tsv.gz",
        periods: if name == "gaps" {
            PeriodRange::new(56.0, 77.0).unwrap()
        } else {
            PeriodRange::CIRCADIAN
        },
    }
}

fn same_estimates((fit, answer): &(Fit, Answer), relative: f64) -> bool {
    let ours = fit.rhythm.unwrap();
    close(ours.period, answer["period"], relative)
        && apart(ours.peak_time, answer["peak_time"], ours.period)
            <= relative * answer["peak_time"] + 1e-7
        && close(ours.amplitude, answer["amplitude"], relative)
}

impl Case {
    fn pairs(&self, method: &str) -> Vec<(Fit, Answer)> {
        let file = |part: &str| {
            self.stem
                .with_extension(format!("{part}.{}", self.extension))
        };
        let (input, answers) = (table(&file("input")), answers(&file(method)));
        assert!(
            input
                .ids()
                .iter()
                .eq(answers.iter().map(|answer| &answer.id))
        );
        fits(&*methods::by_name(method).unwrap(), &input, self.periods)
            .into_iter()
            .zip(answers)
            .collect()
    }

    fn check_p(&self, method: &str) -> Vec<(Fit, Answer)> {
        let pairs = self.pairs(method);
        for (fit, answer) in &pairs {
            let (ours, theirs) = (fit.p_nominal.unwrap(), answer["p_nominal"]);
            assert!(
                close(ours, theirs, 1e-6),
                "{:?} {method} {}: {ours} for {theirs}",
                self.stem,
                answer.id
            );
        }
        pairs
    }

    fn check_jtk(&self) {
        let pairs = self.check_p("jtk");
        // Where no amplitude is positive, the original gives period 0.
        let compared = pairs
            .iter()
            .filter(|(_, answer)| answer["p_nominal"] < 1.0 && answer["period"] > 0.0);
        let same = share(compared.map(|pair| same_estimates(pair, 1e-6)));
        println!("{:?} jtk: same estimates on {same}", self.stem);
        assert!(same >= 0.99);
    }

    fn check_lomb_scargle(&self) {
        for (fit, answer) in self.check_p("lomb-scargle") {
            assert!(close(fit.statistic.unwrap(), answer["statistic"], 1e-6));
            assert!(close(fit.rhythm.unwrap().period, answer["period"], 1e-6));
        }
    }

    fn check_long_arser(&self) {
        let same = |pair: &(Fit, Answer)| {
            close(pair.0.p_nominal.unwrap(), pair.1["p_nominal"], 1e-5)
                && same_estimates(pair, 1e-5)
        };
        let same = share(self.pairs("arser").iter().map(same));
        println!("{:?} arser: the same on {same}", self.stem);
        assert!(same >= 0.995);
    }

    fn check_short_arser(&self) {
        let p = |(fit, answer): &(Fit, Answer)| (fit.p_nominal.unwrap(), answer["p_nominal"]);
        let p: Vec<(f64, f64)> = self.pairs("arser").iter().map(p).collect();
        let (same, correlation) = (share(p.iter().map(|p| close(p.0, p.1, 1e-5))), spearman(&p));
        println!(
            "{:?} arser: same p on {same}, Spearman {correlation}",
            self.stem
        );
        assert!(same >= 0.92 && correlation > 0.99);
    }
}

#[test]
fn jtk_matches_metacycle_with_replicates_ties_gaps_and_the_normal_null() {
    for name in ["even", "unequal", "tied", "gaps", "long"] {
        fixture(name).check_jtk();
    }
}

#[test]
fn lomb_scargle_matches_metacycle() {
    for name in ["even", "unequal", "gaps"] {
        fixture(name).check_lomb_scargle();
    }
}

#[test]
fn arser_matches_metacycle() {
    fixture("even").check_long_arser();
    fixture("short").check_short_arser();
}

const LIVER: [&str; 4] = ["liver_1h_2d", "liver_2h_2d", "liver_4h_2d", "liver_2h_1d"];

#[test]
#[ignore = "needs the shared data"]
fn fisher_matches_genecycle_on_real_data() {
    for name in LIVER {
        reference(name).check_p("fisher");
    }
}

#[test]
#[ignore = "needs the shared data"]
fn jtk_and_lomb_scargle_match_metacycle_on_real_data() {
    for name in LIVER.into_iter().chain(["replicates", "gaps"]) {
        reference(name).check_jtk();
        reference(name).check_lomb_scargle();
    }
}

#[test]
#[ignore = "needs the shared data"]
fn arser_matches_metacycle_on_real_data() {
    LIVER[..2]
        .iter()
        .for_each(|name| reference(name).check_long_arser());
    LIVER[2..]
        .iter()
        .for_each(|name| reference(name).check_short_arser());
}

#[test]
#[ignore = "needs the shared data"]
fn arser_ranks_plant_genes_as_the_original_does() {
    let input = table(&shared("data/arser_ath1_input.txt.gz"));
    let answers = answers(&shared("reference/arser_ath1_output.txt.gz"));
    let theirs: std::collections::HashMap<_, _> =
        answers.iter().map(|a| (&a.id, a["pvalue"])).collect();
    let fits = fits(&Arser::new(), &input, PeriodRange::CIRCADIAN);
    let p: Vec<_> = fits
        .iter()
        .zip(input.ids())
        .step_by(10)
        .map(|(fit, id)| (fit.p_nominal.unwrap(), theirs[id]))
        .collect();
    println!("Spearman {}", spearman(&p));
    assert!(spearman(&p) > 0.99);
}

#[test]
#[ignore = "needs the shared data"]
fn cosopt_finds_the_originals_candidates() {
    let input = table(&shared("reference/cosopt_input.tsv"));
    let mut theirs = answers(&shared("reference/cosopt_minima.tsv"));
    theirs.sort_by(|a, b| a["period"].total_cmp(&b["period"]));
    let mut compared = 0;
    for (id, row) in input.ids().iter().zip(input.values().rows()) {
        let series = Series::new(
            input.design().times(),
            row.to_slice().unwrap(),
            PeriodRange::CIRCADIAN,
        );
        let ours = Cosopt::new().candidates(series.unwrap()).unwrap();
        let theirs: Vec<&Answer> = theirs.iter().filter(|answer| answer.id == *id).collect();
        assert_eq!(ours.len(), theirs.len(), "{id}");
        for (ours, theirs) in ours.iter().zip(theirs) {
            assert!((ours.rhythm.period - theirs["period"]).abs() < 1e-3);
            assert!(apart(ours.rhythm.peak_time, -theirs["phase"], theirs["period"]) < 1e-3);
            assert!(
                close(ours.chi_square, theirs["chi2"], 1e-5)
                    && close(ours.rhythm.amplitude, theirs["beta"], 1e-5)
            );
            assert!((0.85..=1.10).contains(&(theirs["z_beta"] / ours.z)));
            compared += 1;
        }
    }
    assert_eq!(compared, 63);
}

#[test]
#[ignore = "needs the shared data"]
fn cosopt_reports_what_the_original_does() {
    let fits = fits(
        &Cosopt::new(),
        &table(&shared("reference/cosopt_input.tsv")),
        PeriodRange::CIRCADIAN,
    );
    let mut p = Vec::new();
    for (fit, theirs) in fits
        .iter()
        .zip(answers(&shared("reference/cosopt_output.tsv")))
    {
        assert_eq!(fit.status == Status::NoPeak, theirs["period"].is_nan());
        let Some(ours) = fit.rhythm else { continue };
        // The original's phase lies within half a period of 0.
        let phase =
            (ours.period / 2.0 - ours.peak_time).rem_euclid(ours.period) - ours.period / 2.0;
        assert!(
            (ours.period - theirs["period"]).abs() <= 0.31
                && apart(phase, theirs["phase"], ours.period) <= 0.35
        );
        assert!(
            close(ours.amplitude, theirs["beta"], 0.006)
                && close(ours.baseline, theirs["mean"], 1e-4)
        );
        p.push((fit.p_nominal.unwrap(), theirs["pmmc_beta"]));
    }
    assert!(p.iter().all(|p| (p.0 / p.1).log10().abs() <= 0.7));
    assert!(spearman(&p) > 0.97);
    assert!(p.iter().filter(|p| (p.0 < 0.05) == (p.1 < 0.05)).count() >= 35);
}

#[test]
#[ignore = "needs the shared data"]
fn fourier_scores_and_ar1_fits_match_the_cycle_package() {
    let input = table(&shared("reference/cdc28_prepared.tsv.gz"));
    let fits = fits(&Fourier::new(), &input, PeriodRange::fixed(85.0).unwrap());
    let theirs = answers(&shared("reference/cdc28_fourier.tsv.gz"));
    assert_eq!(fits.len(), theirs.len());
    for ((fit, row), theirs) in fits.iter().zip(input.values().rows()).zip(theirs) {
        let ar1 = Ar1::fit(row.to_slice().unwrap());
        assert!((fit.statistic.unwrap() - theirs["fourier_score"]).abs() < 1e-6);
        assert!((ar1.coefficient - theirs["ar1_coefficient"]).abs() < 1e-6);
        assert!((ar1.innovation_variance - theirs["ar1_innovation_variance"]).abs() < 1e-6);
    }
}
