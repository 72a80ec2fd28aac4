//! What real tables have and plain simulations lack: shared noise, subjects and unusual periods.

use rhythm::{
    Analysis, Covariate, Design, Detector, Outcome, PeriodRange, Rhythm, Series,
    methods::{Cosinor, Jtk},
    ndarray::{Array2, Axis, concatenate, s},
    null::Adaptive,
    prep::{Pipeline, Transform},
    sim::{NoiseModel, Simulation},
};

use crate::support::{apart, share};

const ROWS: usize = 4000;

fn noise(design: &Design, noise: NoiseModel, seed: u64) -> Array2<f64> {
    let simulation = Simulation::new(design.clone()).rows(0, ROWS).noise(noise);
    simulation.seed(seed).run().unwrap().values().to_owned()
}

fn normals(design: &Design, seed: u64) -> Array2<f64> {
    noise(design, NoiseModel::default(), seed)
}

fn peak(row: usize) -> f64 {
    (row as f64 * 0.37) % 24.0
}

/// A rhythm in each row that is chosen.
fn rhythms(
    design: &Design,
    period: f64,
    amplitude: f64,
    chosen: impl Fn(usize) -> bool,
) -> Array2<f64> {
    Array2::from_shape_fn((ROWS, design.samples()), |(row, sample)| {
        Rhythm::new(period, peak(row), amplitude * f64::from(chosen(row)), 0.0)
            .value_at(design.times()[sample])
    })
}

fn fifth(row: usize) -> bool {
    row.is_multiple_of(5)
}

/// A factor that is several times the noise, and partly follows the clock.
fn batch(design: &Design) -> Array2<f64> {
    let shape =
        &normals(design, 8).slice(s![..1, ..]) * 2.0 + rhythms(design, 24.0, 1.0, |_| true).row(0);
    normals(design, 9).slice(s![.., ..1]).dot(&shape)
}

/// The share of the `truly` rhythmic rows that is called, having checked the share of false calls.
#[track_caller]
fn found(outcome: &Outcome, truly: impl Fn(usize) -> bool) -> f64 {
    let calls = outcome.first().discoveries(0.05);
    let right = calls.iter().filter(|&&row| truly(row)).count() as f64;
    assert!(
        calls.len() as f64 - right <= 0.07 * calls.len() as f64 + 3.0,
        "{right} of {}",
        calls.len()
    );
    right / (0..ROWS).filter(|&row| truly(row)).count() as f64
}

fn rate(outcome: &Outcome) -> f64 {
    share(outcome.first().p().iter().map(|&p| p < 0.05))
}

/// A detector that knows nothing of noise, covariates or subjects.
struct Plain;

impl Detector for Plain {
    fn name(&self) -> &str {
        "plain"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        let (mean, speed) = (series.mean(), std::f64::consts::TAU / 24.0);
        let sum = |wave: fn(f64) -> f64| -> f64 {
            series
                .points()
                .map(|(t, y)| wave(speed * t) * (y - mean))
                .sum()
        };
        sum(f64::cos).hypot(sum(f64::sin)) / series.sd()
    }
}

#[test]
fn a_hidden_factor_is_removed_for_any_detector_unless_told_not_to() {
    let design = Design::replicated(6, 4.0, 3).unwrap();
    let values = normals(&design, 1) + batch(&design) + rhythms(&design, 24.0, 1.8, fifth);
    for analysis in [
        Analysis::new(),
        Analysis::new().detector(Plain),
        Analysis::new().detector(Jtk::new()),
    ] {
        let outcome = analysis.run(&values, &design).unwrap();
        assert_eq!(outcome.shared_noise().unwrap().factors.nrows(), 1);
        let left_in = analysis
            .background(Adaptive.without_hidden_factors())
            .run(&values, &design)
            .unwrap();
        assert!(left_in.shared_noise().is_none());
        // Left in, a factor that follows the clock hides true rhythms and lends false ones.
        let calls = left_in.first().discoveries(0.05);
        let net: f64 = calls
            .iter()
            .map(|&row| if fifth(row) { 1.0 } else { -1.0 })
            .sum();
        assert!(found(&outcome, fifth) > 5.0 * net / ROWS as f64 + 0.2);
    }
}

#[test]
fn results_hardly_depend_on_a_sample_the_seed_or_the_order_of_rows() {
    let design = Design::replicated(6, 4.0, 3).unwrap();
    let values = normals(&design, 1) + batch(&design) + rhythms(&design, 24.0, 1.8, fifth);
    let whole = Analysis::new().run(&values, &design).unwrap();
    let fewer: Vec<usize> = (1..18).collect();
    let without = Analysis::new().run(
        &values.select(Axis(1), &fewer),
        &design.select(&fewer).unwrap(),
    );
    assert!(found(&without.unwrap(), fifth) > 0.75 * found(&whole, fifth));
    let reversed = Analysis::new()
        .seed(2)
        .run(values.slice(s![..;-1, ..]), &design)
        .unwrap();
    let pairs = whole
        .first()
        .p()
        .iter()
        .zip(reversed.first().p().iter().rev());
    assert!(
        pairs
            .map(|(a, b)| a.max(1e-8) / b.max(1e-8))
            .all(|ratio| ratio.ln().abs() < 3_f64.ln())
    );
}

#[test]
fn noise_that_replicates_share_at_six_times_is_no_rhythm() {
    let design = Design::replicated(6, 4.0, 3).unwrap();
    let shared = noise(&design, NoiseModel::default().shared(0.5).unwrap(), 1);
    assert!((0.03..0.065).contains(&rate(&Analysis::new().run(&shared, &design).unwrap())));
    let values = shared + rhythms(&design, 24.0, 3.0, fifth);
    assert!(found(&Analysis::new().run(&values, &design).unwrap(), fifth) > 0.5);
}

#[test]
fn moderation_gains_power_and_neither_noisy_nor_standardised_rows_upset_it() {
    let design = Design::even(12, 4.0).unwrap();
    let sds = Array2::from_shape_fn((ROWS, 1), |(row, _)| if row % 50 == 1 { 4.0 } else { 1.0 });
    let values = normals(&design, 1) * sds + rhythms(&design, 24.0, 2.0, fifth);
    let moderated = found(&Analysis::new().run(&values, &design).unwrap(), fifth);
    let standardised = Analysis::new()
        .pipeline(Pipeline::new().standardise(true))
        .run(&values, &design);
    let alone = found(&standardised.unwrap(), fifth);
    assert!(
        alone > 0.3 && moderated > alone + 0.2,
        "{moderated} {alone}"
    );
}

#[test]
fn rows_with_a_few_reads_do_not_dilute_q() {
    let design = Design::even(12, 4.0).unwrap();
    let simulation = |mean: f64, rhythmic, others| {
        let counts = Simulation::new(design.clone())
            .noise(NoiseModel::counts(mean..=10.0 * mean, 0.05).unwrap());
        counts
            .rows(rhythmic, others)
            .amplitude(0.55)
            .unwrap()
            .run()
            .unwrap()
            .values()
            .to_owned()
    };
    let (expressed, faint) = (simulation(100.0, 400, 1600), simulation(0.03, 0, 12_000));
    let calls = |values: &Array2<f64>| {
        let outcome = Analysis::new()
            .transform(Transform::Counts)
            .run(values, &design)
            .unwrap();
        outcome.first().discoveries(0.05).len() as f64
    };
    assert!(calls(&concatenate![Axis(0), expressed, faint]) > 0.9 * calls(&expressed));
}

#[test]
fn subjects_may_be_nested_in_a_time_or_followed() {
    let design = Design::replicated(6, 4.0, 6).unwrap();
    for (case, subject) in [
        ("nested", (|sample| sample / 3) as fn(usize) -> usize),
        ("followed", |sample| sample % 6),
    ] {
        let levels = normals(&design, 2).select(Axis(1), &(0..36).map(subject).collect::<Vec<_>>());
        let spread = if case == "nested" { 1.0 } else { 5.0 };
        let values = normals(&design, 1) + levels * spread + rhythms(&design, 24.0, 2.5, fifth);
        let labels = || (0..36).map(|sample| subject(sample).to_string());
        let as_covariate = design
            .clone()
            .with_covariate(Covariate::categorical("animal", labels()));
        for design in [
            design.clone().with_subjects(labels()).unwrap(),
            as_covariate.unwrap(),
        ] {
            for analysis in [Analysis::new(), Analysis::new().detector(Plain)] {
                let outcome = analysis.run(&values, &design).unwrap();
                let amplitudes = outcome
                    .first()
                    .fits()
                    .iter()
                    .step_by(5)
                    .map(|fit| fit.rhythm.unwrap().amplitude);
                assert!(
                    (amplitudes.sum::<f64>() * 5.0 / ROWS as f64 - 2.5).abs() < 0.15,
                    "{case}"
                );
                assert!(found(&outcome, fifth) > 0.4, "{case}");
            }
        }
    }
}

#[test]
fn peaks_are_right_when_sampling_starts_late_and_own_periods_are_kept() {
    let design = Design::new((0..12).map(|step| 96.0 + 4.0 * f64::from(step))).unwrap();
    let values = normals(&design, 1)
        + rhythms(&design, 24.0, 3.0, fifth)
        + rhythms(&design, 21.0, 10.0, |row| row == 1);
    for analysis in [Analysis::new(), Analysis::new().detector(Cosinor::new())] {
        let outcome = analysis.run(&values, &design).unwrap();
        let rhythm = |row: usize| outcome.first().fits()[row].rhythm.unwrap();
        assert!(
            share(
                (0..ROWS)
                    .step_by(5)
                    .map(|row| apart(rhythm(row).peak_time, peak(row), 24.0) < 1.5)
            ) > 0.9
        );
        assert!((rhythm(1).period - 21.0).abs() < 0.6);
    }
}

#[test]
fn a_few_steep_trends_are_judged_by_their_own() {
    let (design, is_steep) = (Design::even(24, 2.0).unwrap(), |row: usize| row < 60);
    let lines = Array2::from_shape_fn((ROWS, 24), |(row, sample)| {
        f64::from(is_steep(row)) * sample as f64
    });
    let values = normals(&design, 1) + lines + rhythms(&design, 24.0, 4.0, is_steep);
    let outcome = Analysis::new().run(&values, &design).unwrap();
    assert_eq!(found(&outcome, is_steep), 1.0);
    assert!(
        outcome.first().fits()[..60]
            .iter()
            .all(|fit| (fit.rhythm.unwrap().amplitude - 4.0).abs() < 1.2)
    );
}

#[test]
fn a_stronger_rhythm_is_not_noise_and_a_wide_range_finds_both() {
    let design = Design::even(48, 1.0).unwrap();
    let (daily, tidal) = (|row: usize| row.is_multiple_of(2), fifth);
    let values = normals(&design, 1)
        + rhythms(&design, 24.0, 3.0, daily)
        + rhythms(&design, 12.0, 1.2, tidal);
    assert!(
        found(
            &Analysis::new()
                .period(12.0)
                .unwrap()
                .run(&values, &design)
                .unwrap(),
            tidal
        ) > 0.95
    );
    let wide = Analysis::new()
        .periods(PeriodRange::new(8.0, 48.0).unwrap())
        .run(&values, &design)
        .unwrap();
    assert!(found(&wide, |row| daily(row) || tidal(row)) > 0.95);
}

#[test]
fn a_floor_on_the_amplitude_keeps_p_calibrated() {
    let design = Design::replicated(12, 4.0, 2).unwrap();
    let rate_at = |amplitude: f64, floor: f64| {
        let values = normals(&design, 1) + rhythms(&design, 24.0, amplitude, |_| true);
        rate(
            &Analysis::new()
                .min_amplitude(floor)
                .unwrap()
                .run(&values, &design)
                .unwrap(),
        )
    };
    for floor in [0.3, 1.0, 3.0] {
        assert!(
            (0.02..0.065).contains(&rate_at(floor, floor)),
            "{floor}: {}",
            rate_at(floor, floor)
        );
    }
    assert!(rate_at(2.2, 1.0) > 0.9);
    assert!(
        Analysis::new().min_amplitude(-1.0).is_err()
            && Analysis::new().min_amplitude(f64::NAN).is_err()
    );
}
