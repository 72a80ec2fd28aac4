//! One row at the thirds of the cycle, where every figure can be worked out by hand.

use rhythm::{Comparison, Design, Groups, ndarray::Array2};
use rhythm_core::numerics::special::regression_p;

use crate::support::close;

#[test]
fn one_row_gets_welchs_tests() {
    // With three times a group there is no room for harmonics, so the groups are fitted apart.
    let first = [5.1, 4.7, 5.6, 2.0, 2.9, 2.4, 1.1, 0.2, 0.9];
    let second = [3.0, 6.1, 7.9, 4.4, 1.5, 0.1];
    let times = [[0.0; 3], [8.0; 3], [16.0; 3]].concat();
    let design = Design::new([times, vec![0.0, 0.0, 8.0, 8.0, 16.0, 16.0]].concat()).unwrap();
    let groups = Groups::new([&["a"; 9][..], &["b"; 6]].concat()).unwrap();
    let values = Array2::from_shape_vec((1, 15), [&first[..], &second].concat()).unwrap();
    let compared = Comparison::new()
        .period(24.0)
        .unwrap()
        .run(values.view(), &design, &groups)
        .unwrap();

    // The baseline, cosine and sine; the variance of the baseline; and its degrees of freedom.
    let by_hand = |values: &[f64]| {
        let n = values.len() as f64;
        let times: Vec<&[f64]> = values.chunks(values.len() / 3).collect();
        let m: Vec<f64> = times
            .iter()
            .map(|own| 3.0 * own.iter().sum::<f64>() / n)
            .collect();
        let squares =
            |(own, mean): (&&[f64], &f64)| own.iter().map(|v| (v - mean).powi(2)).sum::<f64>();
        let variance = times.iter().zip(&m).map(squares).sum::<f64>() / (n - 3.0);
        let baseline = (m[0] + m[1] + m[2]) / 3.0;
        (
            [baseline, m[0] - baseline, (m[1] - m[2]) / 3_f64.sqrt()],
            variance / n,
            n - 3.0,
        )
    };
    let ((a, va, da), (b, vb, db)) = (by_hand(&first), by_hand(&second));
    let df = (va + vb).powi(2) / (va * va / da + vb * vb / db);
    let square = |term: usize| (a[term] - b[term]).powi(2) / (va + vb);
    let p = |wald: f64, terms| regression_p(df / (df + wald), terms, df);

    let (tests, fit) = (compared.tests()[0], compared.fits(0)[1]);
    assert!(close(tests.p_baseline, p(square(0), 1.0), 0.005));
    assert!(close(
        tests.p_rhythm,
        p((square(1) + square(2)) / 2.0, 2.0),
        0.005
    ));
    assert!(close(fit.amplitude.unwrap().value, b[1].hypot(b[2]), 1e-12));
    assert!(close(
        fit.peak_time.unwrap().value,
        b[2].atan2(b[1]).to_degrees() / 15.0,
        1e-12
    ));
    assert!(close(
        fit.difference.unwrap().baseline.unwrap().value,
        b[0] - a[0],
        1e-12
    ));
}
