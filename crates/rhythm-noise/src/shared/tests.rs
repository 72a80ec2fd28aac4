use rhythm_core::{
    Noise, Setup,
    ndarray::{Array1, Array2, Axis},
};

use super::{subspaces::waves, *};
use crate::{
    Rows,
    testing::{add_rhythms, circadian, factor, noise, normals},
};

const ROWS: usize = 3000;

fn learn(setup: &Setup, table: &Array2<f64>) -> (Rows, Evidence, Option<Recolouring>) {
    let (spaces, rows) = (
        Subspaces::of_rhythm(setup),
        Rows::new(setup.design(), table.view()).unwrap(),
    );
    let sample = SampleCovariance::learn(&spaces, table.view(), &rows).unwrap();
    let evidence = Evidence::new(setup, spaces, sample).unwrap();
    let map = evidence.recolouring(&evidence.belief(&[]));
    (rows, evidence, map)
}

/// A factor of four times the noise's variance, a fifth of which follows the clock.
fn batch(setup: &Setup) -> Array2<f64> {
    let samples = setup.design().samples();
    let shape = &normals(1, samples, 7).row(0) * 1.8 + &waves(setup, 1.0).column(0) * 1.2;
    factor(ROWS, shape.view())
}

fn rhythm_variance(setup: &Setup, table: &Array2<f64>) -> f64 {
    table.dot(&waves(setup, 1.0)).pow2().mean().unwrap() * 2.0 / setup.design().samples() as f64
}

#[test]
fn orderly_noise_is_believed_and_left_alone() {
    let (days, day) = (circadian(24, 2.0, 1), circadian(6, 4.0, 3));
    for (setup, truth, expected) in [
        (&days, Noise::INDEPENDENT, [false, false]),
        (&days, Noise::ar1(0.3).unwrap(), [true, false]),
        (
            &day,
            Noise::INDEPENDENT.with_shared(0.3).unwrap(),
            [false, true],
        ),
    ] {
        let (_, evidence, map) = learn(setup, &noise(setup, ROWS, truth));
        let belief = evidence.belief(&[]);
        assert_eq!(
            [belief.correlation, belief.shared].map(|p| p > 0.5),
            expected
        );
        assert!(belief.trend < 0.5 && map.is_none());
    }
}

#[test]
fn a_factor_is_not_taken_for_order_and_does_not_hide_it() {
    let setup = circadian(24, 2.0, 1);
    for (coefficient, expected) in [(0.0, false), (0.4, true)] {
        let table = noise(&setup, ROWS, Noise::ar1(coefficient).unwrap()) + batch(&setup);
        assert_eq!(
            learn(&setup, &table).1.belief(&[]).correlation > 0.5,
            expected
        );
    }
}

#[test]
fn a_factor_goes_from_the_rhythms_directions_too_and_rhythms_stay() {
    let setup = circadian(6, 4.0, 3);
    let table = noise(&setup, ROWS, Noise::INDEPENDENT) + batch(&setup);
    let (rows, _, map) = learn(&setup, &table);
    let map = map.unwrap();
    let adjusted = map.apply(table.view(), &rows);
    assert_eq!(map.shared().factors.nrows(), 1);
    assert!(rhythm_variance(&setup, &table) > 4.0 && rhythm_variance(&setup, &adjusted) < 1.35);

    let mut rhythms = Array2::zeros(table.dim());
    add_rhythms(&mut rhythms, &setup, 1, 24.0, 2.0);
    let error = map.apply((&table + &rhythms).view(), &rows) - adjusted - rhythms;
    assert!(error.iter().all(|error| error.abs() < 1e-9));
}

#[test]
fn a_poor_sample_is_named_through_gaps() {
    let setup = circadian(12, 4.0, 1);
    let scales = Array1::from_shape_fn(12, |sample| if sample == 5 { 4.0 } else { 1.0 });
    let mut table = noise(&setup, ROWS, Noise::INDEPENDENT) * scales;
    table
        .iter_mut()
        .step_by(11)
        .for_each(|value| *value = f64::NAN);
    let (rows, _, map) = learn(&setup, &table);
    let map = map.unwrap();
    assert_eq!(map.shared().outlying_samples().collect::<Vec<_>>(), [5]);
    assert_eq!(
        map.apply(table.view(), &rows).mapv(f64::is_nan),
        table.mapv(f64::is_nan)
    );
}

#[test]
fn a_column_pasted_twice_does_not_make_rows_look_precise() {
    let setup = circadian(6, 4.0, 3);
    let columns: Vec<usize> = (0..18).map(|column: usize| column.max(1)).collect();
    let table = noise(&setup, ROWS, Noise::INDEPENDENT).select(Axis(1), &columns);
    assert!(learn(&setup, &table).2.unwrap().shared().share_removed < 0.25);
}

#[test]
fn a_group_follows_the_others_unless_it_clearly_differs() {
    let setup = circadian(12, 4.0, 1);
    let of = |rows, coefficient| {
        learn(
            &setup,
            &noise(&setup, rows, Noise::ar1(coefficient).unwrap()),
        )
        .1
    };
    let (unsure, correlated, independent) = (of(60, 0.05), of(ROWS, 0.4), of(ROWS, 0.0));
    assert!(
        unsure.belief(&[]).correlation < 0.5 && unsure.belief(&[&correlated]).correlation > 0.9
    );
    assert!(correlated.belief(&[&independent]).correlation > 0.99);
}
