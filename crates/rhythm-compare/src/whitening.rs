//! Makes the noise of one group independent, in any number of columns at once.

use rhythm_core::{
    ndarray::{Array1, ArrayViewMut2, Axis},
    numerics::{lanes::*, projector::Nuisance, whitener::Whitener},
};

/// Whitens `columns`, which are in time order and 0 where a sample is not `seen`.
pub(crate) fn whiten(noise: &Nuisance, seen: &[bool], mut columns: ArrayViewMut2<'_, f64>) {
    filter(noise, seen, columns.view_mut());
    if noise.slope_variance() > 0.0 {
        // A random slope adds variance along one direction, which is scaled back.
        let line = noise.line().iter().zip(seen);
        let mut line: Array1<f64> = line.map(|(time, &seen)| time * f64::from(seen)).collect();
        filter(noise, seen, line.view_mut().insert_axis(Axis(1)));
        let squares = line.dot(&line).max(f64::MIN_POSITIVE);
        let kept = (1.0 + noise.slope_variance() * squares).sqrt().recip();
        for mut column in columns.columns_mut() {
            let along = line.dot(&column) / squares;
            column.scaled_add((kept - 1.0) * along, &line);
        }
    }
}

fn filter(noise: &Nuisance, seen: &[bool], columns: ArrayViewMut2<'_, f64>) {
    dispatch!(level(), simd => in_lanes(simd, noise, seen, columns));
}

#[simd]
fn in_lanes<S: Simd>(
    simd: S,
    noise: &Nuisance,
    seen: &[bool],
    mut columns: ArrayViewMut2<'_, f64>,
) {
    let mask: Vec<_> = seen
        .iter()
        .map(|&seen| splat(simd, f64::from(seen)))
        .collect();
    let (mut whitener, mut values) = (Whitener::default(), mask.clone());
    whitener.prepare(simd, noise.correlation(), &mask);
    for mut block in columns.axis_chunks_iter_mut(Axis(1), LANES) {
        for (lanes, sample) in values.iter_mut().zip(block.rows()) {
            let padded = std::array::from_fn(|lane| sample.get(lane).copied().unwrap_or(0.0));
            *lanes = Lanes::load_array(simd, padded);
        }
        whitener.apply(simd, noise.correlation(), &mask, &mut values);
        for ((sample, lane), value) in block.indexed_iter_mut() {
            *value = values[sample][lane];
        }
    }
}

#[cfg(test)]
mod tests {
    use rhythm_core::{Design, Noise, ndarray::Array2};

    use super::*;

    #[test]
    fn leaves_the_identity_of_the_dense_covariance() {
        let noise = Noise::ar1(0.6).and_then(|noise| noise.with_shared(0.3)?.with_trend(2.0));
        let noise = Nuisance::new(&Design::replicated(5, 4.0, 2).unwrap(), noise.unwrap());
        let mut covariance = noise.covariance();
        whiten(&noise, &[true; 10], covariance.view_mut());
        whiten(&noise, &[true; 10], covariance.view_mut().reversed_axes());
        assert!(
            (covariance - Array2::<f64>::eye(10))
                .iter()
                .all(|entry| entry.abs() < 1e-10)
        );
    }
}
