//! RAIN and eJTK against their originals' results, and against slow versions that follow the
//! definitions word for word.

use std::{collections::HashMap, f64::consts::PI};

use approx::assert_relative_eq;
use rhythm::{
    Design, Detector, Error, Fit, Flags, PeriodRange, Series, Setup, Status,
    methods::{Ejtk, Rain, ejtk},
    ndarray::Array2,
    null::Calibration,
    sim::{NoiseModel, Simulation},
};

use crate::support::{answers, apart, fits, share, shared, table};

fn fall_time(fit: &Fit) -> f64 {
    fit.model.as_ref().unwrap()["fall_".len()..]
        .parse()
        .unwrap()
}

fn day() -> PeriodRange {
    PeriodRange::fixed(24.0).unwrap()
}

/// Requires a relative error of at most 1e-9, and keeps the largest.
#[track_caller]
fn same_p(ours: f64, theirs: f64, worst: &mut f64) {
    assert_relative_eq!(ours, theirs, epsilon = 0.0, max_relative = 1e-9);
    *worst = worst.max((ours / theirs - 1.0).abs());
}

#[test]
#[ignore = "needs the shared data"]
fn rain_parity_with_replicates_and_gaps() {
    for name in ["rain_replicates", "rain_gaps"] {
        let input = table(&shared(&format!("reference/{name}.input.tsv.gz")));
        let theirs = answers(&shared(&format!("reference/{name}.rain.tsv.gz")));
        let (ours, mut worst) = (fits(&Rain::new(), &input, day()), 0.0);
        assert_eq!(ours.len(), theirs.len());
        for (fit, answer) in ours.iter().zip(theirs) {
            same_p(fit.p_nominal.unwrap(), answer["p_nominal"], &mut worst);
            let rhythm = fit.rhythm.unwrap();
            assert_eq!(
                [rhythm.period, rhythm.peak_time, fall_time(fit)],
                ["period", "peak_time", "fall_time"].map(|column| answer[column]),
                "{}",
                answer.id
            );
        }
        println!("{name}: {} rows, p within {worst:.1e}", ours.len());
    }
}

#[test]
#[ignore = "needs the shared data"]
fn rain_parity_on_liver() {
    let input = table(&shared("data/liver_zhang2014_linear.tsv.gz"));
    let theirs = answers(&shared("reference/liver_zhang2014.RAIN.tsv.gz"));
    let (ours, mut worst) = (fits(&Rain::new(), &input, PeriodRange::CIRCADIAN), 0.0);
    assert_eq!(ours.len(), theirs.len());
    for (fit, answer) in ours.iter().zip(theirs) {
        same_p(fit.statistic.unwrap(), answer["raw.pvalue"], &mut worst);
        same_p(fit.p_nominal.unwrap(), answer["default.pvalue"], &mut worst);
        // The original counts its phase from one step before the first sample.
        let peak_time = (input.design().start() - 2.0 + answer["phase"]) % answer["period"];
        let rhythm = fit.rhythm.unwrap();
        assert_eq!(
            [rhythm.period, rhythm.peak_time],
            [answer["period"], peak_time],
            "{}",
            answer.id
        );
    }
    println!("RAIN: {} rows, p within {worst:.1e}", ours.len());
}

#[test]
#[ignore = "needs the shared data"]
fn ejtk_parity_on_liver() {
    let input = table(&shared("data/liver_zhang2014_linear.tsv.gz"));
    let theirs = answers(&shared("reference/liver_zhang2014.empJTK.tsv.gz"));
    let ours = fits(&Ejtk::new().null_series(50_000).unwrap(), &input, day());
    let (mut rows, mut worst, mut widest) = (0, 0.0, 0.0_f64);
    for ((fit, answer), values) in ours.iter().zip(theirs).zip(input.values().rows()) {
        // The program that made the file ranked values as text.
        let digits = |value: &f64| value.trunc().to_string().len();
        if values
            .iter()
            .any(|value| digits(value) != digits(&values[0]))
        {
            continue;
        }
        rows += 1;
        same_p(
            ejtk::raw_p(fit.statistic.unwrap(), fit.n),
            answer["raw.pvalue"],
            &mut worst,
        );
        assert_eq!(
            fit.rhythm.unwrap().peak_time,
            answer["phase"],
            "{}",
            answer.id
        );
        widest = widest.max((fit.p_nominal.unwrap() - answer["default.pvalue"]).abs());
    }
    println!("eJTK: {rows} rows, raw p within {worst:.1e}, empirical p within {widest:.3}");
    assert!(rows == 19_416 && widest <= 0.05);
}

/// The product of two polynomials.
fn times(a: &[f64], b: &[f64]) -> Vec<f64> {
    let mut product = vec![0.0; a.len() + b.len() - 1];
    for (i, a) in a.iter().enumerate() {
        product[i..]
            .iter_mut()
            .zip(b)
            .for_each(|(sum, b)| *sum += a * b);
    }
    product
}

/// The q-binomial of two group sizes, by Pascal's rule, in which nothing cancels.
fn q_binomial(a: usize, b: usize) -> Vec<f64> {
    let mut line = vec![vec![1.0]; b + 1];
    for i in 1..=a {
        for j in 1..=b {
            let mut sum = [&vec![0.0; j][..], &line[j]].concat();
            sum.resize(i * j + 1, 0.0);
            sum.iter_mut()
                .zip(&line[j - 1])
                .for_each(|(sum, other)| *sum += other);
            line[j] = sum;
        }
    }
    line.swap_remove(b)
}

fn q_multinomial(sizes: &[usize]) -> Vec<f64> {
    let factor = |at: usize| q_binomial(sizes[..at].iter().sum(), sizes[at]);
    (0..sizes.len()).fold(vec![1.0], |product, at| times(&product, &factor(at)))
}

/// A RAIN template, in steps, with its p.
struct Tried {
    period: usize,
    peak: usize,
    fall: usize,
    p: f64,
}

fn slow_rain(points: &[(usize, f64)], periods: std::ops::RangeInclusive<usize>) -> Vec<Tried> {
    let (mut tried, mut nulls) = (Vec::new(), HashMap::new());
    for (period, peak) in periods.flat_map(|period| (0..period).map(move |peak| (period, peak))) {
        let group = |slot: usize| (slot + period - peak) % period;
        let longest = ((0.7 * period as f64).ceil() as usize).min(period - 1);
        for fall in (((0.3 * period as f64) as usize).max(1)..=longest).rev() {
            let in_order = |high: usize, low: usize| {
                (high < low && low <= fall) || (low >= fall && (high > low || high == 0))
            };
            let above = |high: &(usize, f64)| {
                let below =
                    |low: &&(usize, f64)| high.1 > low.1 && in_order(group(high.0), group(low.0));
                points.iter().filter(below).count()
            };
            let count: usize = points.iter().map(above).sum();
            let size = |g: usize| points.iter().filter(|point| group(point.0) == g).count();
            let sizes: Vec<usize> = (0..period).map(size).collect();
            let (u, v, a, b) = (sizes[0], sizes[fall], &sizes[1..fall], &sizes[fall + 1..]);
            let mut slopes = [a.to_vec(), b.to_vec()];
            slopes.iter_mut().for_each(|slope| slope.sort_unstable());
            slopes.sort();
            let weights = nulls
                .entry((u.min(v), u.max(v), slopes))
                .or_insert_with(|| {
                    let both = times(
                        &q_multinomial(&[a, &[v]].concat()),
                        &q_multinomial(&[b, &[u, v]].concat()),
                    );
                    let mut all = times(&both, &q_multinomial(&[a.iter().sum(), u]));
                    all.remove((all.len() - 1).div_ceil(2));
                    all
                });
            let tail = |from: usize| weights[from - 1..].iter().rev().sum::<f64>();
            let p = if count == 0 {
                1.0
            } else {
                tail(count) / tail(1)
            };
            tried.push(Tried {
                period,
                peak,
                fall,
                p,
            });
        }
    }
    tried
}

fn slow_adaptive_bh(mut p: Vec<f64>) -> f64 {
    p.sort_by(f64::total_cmp);
    let tests = p.len() as f64;
    let h = |k: usize| (tests - k as f64) / (1.0 - p[k]);
    let simes = p
        .iter()
        .zip(1..)
        .map(|(p, rank)| p / f64::from(rank))
        .fold(1.0, f64::min);
    let turn = (0..p.len() - 1).find(|&k| h(k + 1) > h(k));
    turn.map_or(1.0, |k| h(k).min(tests).ceil() * simes)
}

/// Nine rows with ties, of which the last four have gaps.
fn awkward_rows(design: &Design) -> Array2<f64> {
    let data = Simulation::new(design.clone()).rows(3, 6).run().unwrap();
    let mut values = data.values().mapv(|value| (value * 4.0).round());
    for ((row, sample), value) in values.indexed_iter_mut() {
        if row > 4 && (sample * 5 + row) % 7 == 0 {
            *value = f64::NAN;
        }
    }
    values
}

/// Each row of [`awkward_rows`] as times and values, with its fit.
fn fitted_rows(detector: &dyn Detector, design: &Design) -> Vec<(Vec<(f64, f64)>, Fit)> {
    let (values, setup) = (
        awkward_rows(design),
        Setup::new(design.clone(), PeriodRange::CIRCADIAN),
    );
    let fits = detector.plan(&setup).unwrap().fit(values.view()).unwrap();
    let points = values.rows().into_iter().map(|row| {
        let points = design.times().iter().copied().zip(row.to_vec());
        points.filter(|point| !point.1.is_nan()).collect()
    });
    points.zip(fits).collect()
}

#[test]
fn rain_agrees_with_its_definition() {
    let empty_slots = Design::new([0.0, 4.0, 4.0, 12.0, 16.0, 28.0, 32.0, 32.0, 44.0]);
    for (design, step, periods) in [
        (Design::even(12, 4.0), 4.0, 5..=7),
        (Design::even(24, 2.0), 2.0, 10..=14),
        (Design::even(12, 2.0), 2.0, 10..=14),
        (Design::even(7, 12.0), 12.0, 2..=3),
        (Design::replicated(12, 4.0, 3), 4.0, 5..=7),
        (empty_slots, 4.0, 5..=7),
    ] {
        for (points, fit) in fitted_rows(&Rain::new(), &design.unwrap()) {
            let slots: Vec<_> = points
                .iter()
                .map(|&(t, y)| ((t / step) as usize, y))
                .collect();
            let tried = slow_rain(&slots, periods.clone());
            let best = tried.iter().min_by(|a, b| a.p.total_cmp(&b.p)).unwrap();
            let combined = slow_adaptive_bh(tried.iter().map(|one| one.p).collect());
            same_p(fit.statistic.unwrap(), best.p, &mut 0.0);
            same_p(fit.p_nominal.unwrap(), combined, &mut 0.0);
            let rhythm = fit.rhythm.unwrap();
            assert_eq!(
                [rhythm.period, rhythm.peak_time, fall_time(&fit)],
                [best.period, best.peak, best.fall].map(|steps| steps as f64 * step)
            );
        }
    }
}

#[test]
fn rains_approximation_is_near_its_exact_null() {
    // Rows with gaps are approximated in a design of this size.
    let data = Simulation::new(Design::replicated(24, 2.0, 3).unwrap())
        .rows(0, 3)
        .missing(0.1)
        .unwrap()
        .run()
        .unwrap();
    let fits = Rain::new()
        .plan(data.setup())
        .unwrap()
        .fit(data.values())
        .unwrap();
    for (row, fit) in data.values().rows().into_iter().zip(fits) {
        let slots = row
            .indexed_iter()
            .map(|(sample, &value)| (sample / 3, value));
        let points: Vec<_> = slots.filter(|point| !point.1.is_nan()).collect();
        let exact = slow_rain(&points, 10..=14)
            .iter()
            .map(|one| one.p)
            .fold(1.0, f64::min);
        assert_relative_eq!(fit.statistic.unwrap().ln(), exact.ln(), max_relative = 0.05);
    }
}

/// Tau-b between the values and the template that falls from `peak` to a later `trough`.
fn slow_tau(points: &[(f64, f64)], peak: f64, trough: f64) -> f64 {
    let k = 2.0 * PI / 24.0;
    let template = |t: f64| match (((t - peak) * k).rem_euclid(2.0 * PI), (trough - peak) * k) {
        (x, w) if x <= w => (x / (w / PI)).cos(),
        (x, w) => ((x + 2.0 * (PI - w)) * PI / (2.0 * PI - w)).cos(),
    };
    let points: Vec<(f64, f64)> = points.iter().map(|&(t, y)| (template(t), y)).collect();
    let sign = |a: f64, b: f64| f64::from(a.partial_cmp(&b).unwrap() as i8);
    let (mut both, mut first, mut second) = (0.0, 0.0, 0.0);
    for (a, b) in points
        .iter()
        .flat_map(|a| points.iter().map(move |b| (a, b)))
    {
        let (x, y) = (sign(a.0, b.0), sign(a.1, b.1));
        (both, first, second) = (both + x * y, first + x * x, second + y * y);
    }
    both / (first * second).sqrt()
}

#[test]
fn ejtk_agrees_with_its_definition() {
    let uneven = Design::new((0..15).map(|i| 3.1 * f64::from(i) - 7.0 + f64::from(i).sin()));
    // The last is long enough to be counted by sorting.
    for design in [
        Design::even(24, 2.0),
        uneven,
        Design::replicated(12, 4.0, 14),
    ] {
        for (points, fit) in fitted_rows(&Ejtk::new(), &design.unwrap()) {
            let phases = || (0..24).step_by(2).map(f64::from);
            let pairs =
                phases().flat_map(|a| phases().filter(move |&b| b > a).map(move |b| (a, b)));
            let largest = pairs
                .map(|(a, b)| slow_tau(&points, a, b).abs())
                .fold(0.0, f64::max);
            assert_relative_eq!(fit.statistic.unwrap(), largest, max_relative = 1e-12);
            let peak = fit.rhythm.unwrap().peak_time;
            let reported = match (peak + fall_time(&fit)) % 24.0 {
                trough if trough > peak => slow_tau(&points, peak, trough),
                trough => -slow_tau(&points, trough, peak),
            };
            assert_relative_eq!(reported, largest, max_relative = 1e-11);
        }
    }
}

#[test]
fn both_hold_their_level_when_calibrated() {
    let (rain, ejtk) = (Rain::new(), Ejtk::new());
    for (samples, coefficient) in [12, 24, 48].into_iter().flat_map(|n| [(n, 0.0), (n, 0.5)]) {
        let data = Simulation::new(Design::even(samples, 48.0 / samples as f64).unwrap())
            .rows(0, 10_000)
            .noise(NoiseModel::default().ar1(coefficient).unwrap())
            .run()
            .unwrap();
        for result in data.evaluate(&[&rain, &ejtk], &Calibration::new()).unwrap() {
            let rate = result.at_p(0.05).false_positive_rate();
            let published = share(
                result
                    .findings()
                    .fits()
                    .iter()
                    .map(|fit| fit.p_nominal.unwrap() < 0.05),
            );
            let case = format!(
                "{}, {samples} samples, AR(1) {coefficient}",
                result.method()
            );
            println!("{case}: {rate:.4} calibrated, {published:.4} as published");
            assert!((0.02..=0.065).contains(&rate), "{case}: {rate}");
        }
    }
}

#[test]
fn long_dense_and_uneven_series_keep_their_peak() {
    let jittered = (0..300).map(|i| 0.31 * f64::from(i) + 0.1 * f64::from(i).sin());
    for (design, rounded) in [
        (Design::even(2_000, 1.0 / 6.0), true),
        (Design::even(Design::MAX_SAMPLES, 1.0 / 60.0), true),
        (Design::even(700, 0.17), true),
        (Design::new(jittered), true),
        (Design::replicated(12, 4.0, 30), false),
        (Design::even(48, 1.0), false),
    ] {
        let design = design.unwrap();
        // Ranks say nothing of where the peak lies between two times.
        let (times, resolution) = (design.times(), (design.step() / 2.0).max(1.0));
        let value = |(sample, &time): (usize, &f64)| match sample % 11 {
            0 => f64::NAN,
            _ => ((time - 8.0) * PI / 12.0).cos() + 0.1 * (sample as f64 * 1e3).sin(),
        };
        let values: Vec<f64> = times.iter().enumerate().map(value).collect();
        for detector in [&Rain::new() as &dyn Detector, &Ejtk::new()] {
            let fit = detector
                .fit(Series::new(times, &values, PeriodRange::CIRCADIAN).unwrap())
                .unwrap();
            let (rhythm, case) = (fit.rhythm.unwrap(), format!("{}: {fit:?}", detector.name()));
            assert!(apart(rhythm.period, 24.0, 1e3) < 0.5, "{case}");
            assert!(apart(rhythm.peak_time, 8.0, 24.0) <= resolution, "{case}");
            assert!(
                fit.status == Status::Ok && fit.p_nominal.unwrap() < 1e-6,
                "{case}"
            );
            assert_eq!(fit.flags.contains(Flags::TIMES_ROUNDED), rounded, "{case}");
        }
    }
}

#[test]
fn hopeless_designs_are_refused() {
    let refuses = |detector: &dyn Detector, step: f64, periods: &str| {
        let setup = Setup::new(Design::even(100, step).unwrap(), periods.parse().unwrap());
        matches!(detector.plan(&setup), Err(Error::UnsuitableDesign { .. }))
    };
    assert!(refuses(&Rain::new(), 24.0, "24") && refuses(&Ejtk::new(), 24.0, "24"));
    assert!(refuses(&Rain::new(), 1.0, "2:1e12"));
    assert!(Ejtk::new().null_series(0).is_err() && Ejtk::new().null_series(10_000_001).is_err());
}
