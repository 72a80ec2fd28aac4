//! Each fast kernel against a slow, obvious version.

use std::ops::Range;

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use rhythm::{
    Covariate, Design, Detector, Fit, PeriodRange, Setup,
    methods::{
        arser::{Autoregression, Estimator},
        fisher, jtk, *,
    },
    ndarray::Array2,
};

use crate::{
    slow::{self, Points},
    support::{close, ordering},
};

/// Nine rows, so that one batch is full and one is not, with ties and perhaps gaps.
#[derive(Clone, Debug)]
struct Case {
    times: Vec<f64>,
    values: Array2<f64>,
}

/// Times that advance by `steps` times `unit`; a step of 0 makes replicates.
fn cases(steps: Range<u8>, unit: f64, gaps: f64) -> impl Strategy<Value = Case> {
    let cell = (proptest::bool::weighted(gaps), -20..20_i32)
        .prop_map(|(gap, value)| if gap { f64::NAN } else { f64::from(value) });
    vec((steps, vec(cell, 9)), 16..40).prop_map(move |samples| Case {
        times: samples
            .iter()
            .scan(3.0, |time, sample| {
                Some(std::mem::replace(time, *time + f64::from(sample.0) * unit))
            })
            .collect(),
        values: Array2::from_shape_fn((9, samples.len()), |(row, sample)| samples[sample].1[row]),
    })
}

fn uneven() -> impl Strategy<Value = Case> {
    prop_oneof![cases(0..40, 0.11, 0.0), cases(0..40, 0.11, 0.15)]
}

impl Case {
    fn setup(&self, periods: PeriodRange) -> Setup {
        Setup::new(Design::new(self.times.clone()).unwrap(), periods)
    }

    fn points(&self, row: usize) -> Vec<(f64, f64)> {
        self.times
            .iter()
            .copied()
            .zip(self.values.row(row).to_vec())
            .filter(|point| !point.1.is_nan())
            .collect()
    }

    fn check(
        &self,
        detector: &dyn Detector,
        setup: &Setup,
        slow: impl Fn(&Points, &Fit) -> Option<f64>,
    ) {
        for (row, fit) in detector
            .plan(setup)
            .unwrap()
            .fit(self.values.view())
            .unwrap()
            .iter()
            .enumerate()
        {
            match (fit.statistic, slow(&self.points(row), fit)) {
                (Some(fast), Some(slow)) => assert!(
                    (fast - slow).abs() < 1e-8 * (1.0 + slow.abs()),
                    "{fast} for {slow}"
                ),
                (fast, slow) => assert_eq!(fast, slow),
            }
        }
    }
}

fn averaged(points: &Points) -> Vec<(f64, f64)> {
    let mean = |group: &Points| {
        (
            group[0].0,
            group.iter().map(|point| point.1).sum::<f64>() / group.len() as f64,
        )
    };
    points.chunk_by(|a, b| a.0 == b.0).map(mean).collect()
}

/// The line through the points at `time`, level beyond their ends.
fn interpolated(points: &Points, time: f64) -> (f64, f64) {
    let after = points.partition_point(|point| point.0 <= time);
    let (a, b) = (
        points[after.saturating_sub(1)],
        points[after.min(points.len() - 1)],
    );
    (
        time,
        if a == b {
            a.1
        } else {
            a.1 + (b.1 - a.1) * (time - a.0) / (b.0 - a.0)
        },
    )
}

/// Minus twice the log likelihood, at the best mean and variance, from the dense covariance.
fn deviance(values: &[f64], coefficients: &[f64]) -> f64 {
    let mut response = vec![1.0];
    for _ in 0..4000 {
        response.push(
            coefficients
                .iter()
                .zip(response.iter().rev())
                .map(|(a, b)| a * b)
                .sum(),
        );
    }
    let covariance = |lag: usize| {
        response
            .iter()
            .zip(&response[lag..])
            .map(|(a, b)| a * b)
            .sum::<f64>()
    };
    let line = |i: usize| {
        (0..values.len())
            .map(|j| covariance(i.abs_diff(j)))
            .chain([values[i], 1.0])
            .collect()
    };
    let (n, mut rows): (usize, Vec<Vec<f64>>) =
        (values.len(), (0..values.len()).map(line).collect());
    for pivot in 0..n {
        let above = rows[pivot].clone();
        for row in &mut rows[pivot + 1..] {
            let factor = row[pivot] / above[pivot];
            row.iter_mut()
                .zip(&above)
                .for_each(|(entry, above)| *entry -= factor * above);
        }
    }
    let whitened = |column: usize| {
        (0..n)
            .map(|i| rows[i][column] / rows[i][i].sqrt())
            .collect::<Vec<_>>()
    };
    let squares = slow::squares(&slow::residuals(&whitened(n), &[whitened(n + 1)]));
    n as f64 * squares.ln() + (0..n).map(|i| rows[i][i].ln()).sum::<f64>()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn cosinor_is_least_squares_at_the_best_period(case in uneven(), harmonics in 1..3_usize) {
        let age = |time: f64| (time * 1.7).sin();
        let covariate = Covariate::numeric("age", case.times.iter().map(|&time| age(time))).unwrap();
        let design = Design::new(case.times.clone()).unwrap().with_covariate(covariate).unwrap();
        let detector = Cosinor::new().harmonics(harmonics).unwrap();
        case.check(&detector, &Setup::new(design, PeriodRange::CIRCADIAN), |points, fit| {
            let at = |period| slow::cosinor(points, &[slow::column(points, age)], period, harmonics);
            let found = at(fit.rhythm.unwrap().period);
            assert!(PeriodRange::CIRCADIAN.spaced(30).into_iter().all(|period| at(period) < found * 1.005));
            Some(found)
        });
    }

    #[test]
    fn the_cosinor_curve_leaves_the_least_squares(case in uneven()) {
        case.check(&Cosinor::new(), &case.setup(PeriodRange::CIRCADIAN), |points, fit| {
            let left: f64 = points.iter().map(|(time, value)| (value - fit.rhythm.unwrap().value_at(*time)).powi(2)).sum();
            Some((slow::squares(&slow::centred(points)) / left - 1.0) * (points.len() - 3) as f64 / 2.0)
        });
    }

    #[test]
    fn lomb_scargle_is_the_classical_periodogram(case in uneven()) {
        let last = 4 * case.times.len() - 1;
        let period = |index: usize| 1.0 / (1.0 / 28.0 + (1.0 / 20.0 - 1.0 / 28.0) * index as f64 / last as f64);
        case.check(&LombScargle::new(), &case.setup(PeriodRange::CIRCADIAN), |points, _| {
            (0..=last).map(|index| slow::lomb_scargle(points, period(index))).reduce(f64::max)
        });
    }

    #[test]
    fn cosopt_finds_the_best_of_all_phases(case in uneven()) {
        case.check(&Cosopt::new().period_count(21).unwrap(), &case.setup(PeriodRange::CIRCADIAN), |points, _| {
            slow::cosopt(&averaged(points), &PeriodRange::CIRCADIAN.spaced(21))
        });
    }

    #[test]
    fn haystack_finds_the_best_correlation(case in prop_oneof![uneven(), cases(0..3, 2.0, 0.1)]) {
        case.check(&Haystack::new(), &case.setup(PeriodRange::CIRCADIAN), |points, _| Some(slow::haystack(points, 24.0)));
    }

    #[test]
    fn the_fourier_score_is_a_direct_sum(case in uneven()) {
        case.check(&Fourier::new(), &case.setup(PeriodRange::CIRCADIAN), |points, _| Some(slow::fourier(&averaged(points), 24.0)));
    }

    #[test]
    fn fishers_g_is_a_direct_sum_over_interpolated_means(case in prop_oneof![cases(1..2, 2.0, 0.0), cases(0..3, 2.0, 0.15)]) {
        let setup = case.setup(PeriodRange::new(4.0, 200.0).unwrap());
        let grid = setup.design().grid().unwrap();
        case.check(&Fisher::new(), &setup, |points, _| {
            let at = |slot: usize| interpolated(&averaged(points), 3.0 + slot as f64 * grid.step());
            Some(slow::fisher(&(0..grid.size()).map(at).collect::<Vec<_>>()))
        });
    }

    #[test]
    fn jtk_counts_every_pair(case in cases(0..4, 2.0, 0.15), longest in 8.0..60.0_f64) {
        let setup = case.setup(PeriodRange::new(longest / 2.0, longest).unwrap());
        let references = jtk::References::new(&setup).unwrap();
        let counted = |points: &Points| -> Vec<i64> {
            let slots: Vec<_> = points.iter().map(|&(time, value)| ((time - 3.0) / references.step(), value)).collect();
            references.iter().map(|reference| slow::kendall(&slots, reference.period, reference.phase)).collect()
        };
        prop_assert_eq!(references.statistics(&case.values.row(0).to_vec()).unwrap(), counted(&case.points(0)));
        case.check(&Jtk::new(), &setup, |points, _| counted(points).iter().map(|s| s.abs() as f64).reduce(f64::max));
    }

    #[test]
    fn yule_walker_solves_its_equations(values in vec(-1.0..1.0_f64, 12..40), order in 1..10_usize) {
        let centred = slow::residuals(&values, &[vec![1.0; values.len()]]);
        let covariance = |lag: usize| centred.iter().zip(&centred[lag..]).map(|(a, b)| a * b).sum::<f64>();
        let model = Autoregression::fit(&values, order, Estimator::YuleWalker).unwrap();
        for lag in 1..=order {
            let predicted: f64 = (1..).zip(model.coefficients()).map(|(k, phi)| phi * covariance(lag.abs_diff(k))).sum();
            prop_assert!((predicted - covariance(lag)).abs() < 1e-10);
        }
    }

    #[test]
    fn burg_minimises_the_errors_of_each_order(values in vec(-1.0..1.0_f64, 12..40), order in 1..10_usize) {
        let x = slow::residuals(&values, &[vec![1.0; values.len()]]);
        let fit = |order| Autoregression::fit(&values, order, Estimator::Burg).map_or(Vec::new(), |m| m.coefficients().to_vec());
        let (lower, (mut cross, mut squares)) = (fit(order - 1), (0.0, 0.0));
        for t in order..x.len() {
            let forward = x[t] - (1..).zip(&lower).map(|(k, phi)| phi * x[t - k]).sum::<f64>();
            let backward = x[t - order] - (1..).zip(&lower).map(|(k, phi)| phi * x[t - order + k]).sum::<f64>();
            (cross, squares) = (cross + forward * backward, squares + forward * forward + backward * backward);
        }
        prop_assert!((fit(order)[order - 1] - 2.0 * cross / squares).abs() < 1e-10);
    }

    #[test]
    fn maximum_likelihood_reaches_a_summit(values in vec(-1.0..1.0_f64, 16..24), order in 1..5_usize) {
        let best = Autoregression::fit(&values, order, Estimator::MaximumLikelihood).unwrap().coefficients().to_vec();
        for (index, nudge) in (0..order).flat_map(|index| [(index, -0.003), (index, 0.003)]) {
            let mut near = best.clone();
            near[index] += nudge;
            prop_assert!(deviance(&values, &near) > deviance(&values, &best));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn omnibus_averages_over_its_templates(case in uneven()) {
        let centre = case.times[0].midpoint(case.times[case.times.len() - 1]);
        case.check(&Omnibus::new(), &case.setup(PeriodRange::fixed(24.0).unwrap()), |points, _| Some(slow::omnibus(points, 24.0, centre)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn hodges_lehmann_is_the_median_of_pair_means(
        values in prop_oneof![
            vec(-1.0..1.0_f64, 1..60),
            vec((0..400_i32).prop_map(f64::from), 90..130),
            vec((0..3_i32).prop_map(f64::from), 1..60),
            vec((-200.0..200.0_f64).prop_map(f64::exp), 1..30),
        ]
    ) {
        prop_assert_eq!(jtk::hodges_lehmann(&values), slow::hodges_lehmann(&values));
    }
}

#[test]
fn jtks_null_is_that_of_all_orderings() {
    let groups = [0.0, 0.0, 0.0, 1.0, 2.0, 2.0, 3.0];
    let statistic = |number: usize| {
        let values = ordering(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0], number);
        let points: Vec<_> = groups.into_iter().zip(values).collect();
        slow::kendall(&points, 100, 0).abs()
    };
    let all: Vec<i64> = (0..5040).map(statistic).collect();
    let null = jtk::Null::new(&[3, 1, 2, 1]);
    for s in (1..=17).step_by(2) {
        let share = all.iter().filter(|&&other| other >= s).count() as f64 / 5040.0;
        assert!(close(null.p_value(s as f64), share, 1e-12), "{s}");
    }
}

#[test]
fn jtks_largest_exact_null_agrees_with_the_normal_one() {
    let (exact, sd) = (
        jtk::Null::new(&[1; 170]),
        (170.0 * 169.0 * 345.0 / 18.0_f64).sqrt(),
    );
    assert!(close(exact.p_value((1.96 * sd).round() + 1.0), 0.05, 0.01));
    assert!(close(
        exact.p_value(170.0 * 169.0 / 2.0) * 7.257_415_615_307_994e306,
        2.0,
        1e-9
    ));
}

#[test]
fn fishers_p_holds_for_ten_thousand_samples() {
    // From exact rational arithmetic.
    for (g, exact) in FISHER_EXACT {
        assert!(close(fisher::p_value(g, 4999), exact, 1e-6), "{g}");
    }
}

const FISHER_EXACT: [(f64, f64); 6] = [
    (0.0011, 9.999999997e-01),
    (0.0012, 9.999977259e-01),
    (0.0013, 9.995743078e-01),
    (0.0015, 9.393298197e-01),
    (0.002, 2.023675040e-01),
    (0.006, 4.325460540e-10),
];
