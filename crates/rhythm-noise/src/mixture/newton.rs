//! The weights of a mixture, from each row's likelihood under each component.
//!
//! They maximise a concave function, which Newton's method does in a few steps; EM would take
//! thousands to empty the components that do not occur.

use rayon::prelude::*;
use rhythm_core::{
    ndarray::{Array1, Array2, Axis},
    numerics::linalg::symmetric_eigen,
};

/// A gain in log likelihood that is not worth another round.
pub(super) const TOLERANCE: f64 = 0.02;

/// Moves `weights` towards the maximum of Σ ln(likelihood·weights) + Σ prior·ln(weights), and
/// returns the gain.
pub(super) fn climb(
    likelihoods: &[Array2<f64>],
    prior: &Array1<f64>,
    weights: &mut Array1<f64>,
) -> f64 {
    let total = likelihoods.iter().map(Array2::ncols).sum::<usize>() as f64 + prior.sum();
    let height =
        |weights: &Array1<f64>| ln_likelihood(likelihoods, weights) + prior.dot(&weights.ln());
    let start = height(weights);
    let mut reached = start;
    for _ in 0..8 {
        // In relative changes of the weights, the slope and curvature are sums of posteriors.
        let moments = |block: &Array2<f64>| {
            let posteriors =
                block * &weights.view().insert_axis(Axis(1)) * mixed(block, weights).recip();
            (
                posteriors.sum_axis(Axis(1)),
                posteriors.dot(&posteriors.t()),
            )
        };
        let (mut slope, mut curvature) = (
            prior - &*weights * total,
            Array2::zeros((prior.len(), prior.len())),
        );
        for (rows, products) in likelihoods.par_iter().map(moments).collect::<Vec<_>>() {
            (slope, curvature) = (slope + rows, curvature + products);
        }
        // The second term keeps a weight that should fall from being sent below zero.
        curvature.diag_mut().zip_mut_with(
            &(prior + &slope.mapv(|slope| (-slope).max(0.0))),
            |c, extra| *c += extra,
        );
        let Some((sizes, axes)) = symmetric_eigen(curvature.view()) else {
            break;
        };
        let step = axes.dot(&(axes.t().dot(&slope) / sizes));
        if step.dot(&slope) < TOLERANCE / 4.0 {
            break;
        }
        let moved = |length: f64| {
            let moved = &*weights * &step.mapv(|change| (1.0 + length * change).max(0.1));
            let moved = &moved / moved.sum();
            (height(&moved), moved)
        };
        match [1.0, 0.4, 0.1, 0.02]
            .into_iter()
            .map(moved)
            .find(|(height, _)| *height > reached)
        {
            Some(better) => (reached, *weights) = better,
            None => break,
        }
    }
    reached - start
}

pub(super) fn ln_likelihood(likelihoods: &[Array2<f64>], weights: &Array1<f64>) -> f64 {
    let block = |block: &Array2<f64>| mixed(block, weights).ln().sum();
    likelihoods
        .par_iter()
        .map(block)
        .collect::<Vec<f64>>()
        .iter()
        .sum()
}

/// Each row's likelihood under the mixture.
fn mixed(block: &Array2<f64>, weights: &Array1<f64>) -> Array1<f64> {
    let mut mixed = Array1::zeros(block.ncols());
    block
        .rows()
        .into_iter()
        .zip(weights)
        .for_each(|(line, &weight)| mixed.scaled_add(weight, &line));
    mixed
}

#[cfg(test)]
mod tests {
    use rhythm_core::ndarray::array;

    use super::*;

    #[test]
    fn components_that_rows_tell_apart_get_their_counts() {
        let likelihoods = Array2::from_shape_fn((2, 100), |(component, row)| {
            f64::from((row < 30) == (component == 0))
        });
        let mut weights = array![0.9, 0.1];
        assert!(climb(&[likelihoods], &array![1.0, 1.0], &mut weights) > 0.0);
        approx::assert_abs_diff_eq!(weights[0], 31.0 / 102.0, epsilon = 0.01);
    }
}
