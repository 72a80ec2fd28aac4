//! The peak and trough of a sum of harmonics.

use std::f64::consts::TAU;

use super::lanes::*;

/// The most harmonics that a curve may have.
pub const MOST_HARMONICS: usize = 8;
pub(super) const MOST_TERMS: usize = 2 * MOST_HARMONICS;

/// Writes cos(hθ), sin(hθ) for h = 1, 2, ..., with θ given in turns.
#[inline(always)]
pub(super) fn terms_at<S: Simd>(turns: Lanes<S>, out: &mut [Lanes<S>]) {
    let (cos, sin) = cos_sin(turns);
    (out[0], out[1]) = (cos, sin);
    add_harmonics(out, 1);
}

/// From the first two columns of `length` values, a cosine and a sine, fills in the others.
#[inline(always)]
pub(super) fn add_harmonics<S: Simd>(columns: &mut [Lanes<S>], length: usize) {
    for first in (2 * length..columns.len()).step_by(2 * length) {
        for index in 0..length {
            let (cos, sin, at) = (columns[index], columns[length + index], first + index);
            let (last_cos, last_sin) = (columns[at - 2 * length], columns[at - length]);
            columns[at] = last_cos * cos - last_sin * sin;
            columns[at + length] = last_sin * cos + last_cos * sin;
        }
    }
}

/// Replaces the terms at some angle by their derivatives with respect to it.
#[inline(always)]
pub(super) fn differentiate<S: Simd>(terms: &mut [Lanes<S>]) {
    for (index, pair) in terms.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        let harmonic = (index + 1) as f64;
        *pair = [pair[1] * -harmonic, pair[0] * harmonic];
    }
}

/// The angles, in turns, at which the curve with these coefficients is highest and lowest.
#[inline(always)]
pub(super) fn extremes<S: Simd>(simd: S, coefficients: &[Lanes<S>]) -> [Lanes<S>; 2] {
    if let [cos, sin] = coefficients {
        let peak = angle(*cos, *sin);
        return [peak, peak + 0.5];
    }
    let mut terms = [splat(simd, 0.0); MOST_TERMS];
    let terms = &mut terms[..coefficients.len()];
    let step = 1.0 / (24 * terms.len()) as f64;
    let mut found = [splat(simd, 0.0); 2];
    for (turns, sign) in found.iter_mut().zip([1.0, -1.0]) {
        let mut best = splat(simd, f64::NEG_INFINITY);
        for point in 0..24 * terms.len() {
            let here = splat(simd, point as f64 * step);
            terms_at(here, terms);
            let height = dot(simd, terms, coefficients) * sign;
            let better = height.simd_gt(best);
            (best, *turns) = (better.select(height, best), better.select(here, *turns));
        }
        for _ in 0..4 {
            terms_at(*turns, terms);
            differentiate(terms);
            let slope = dot(simd, terms, coefficients) * sign;
            differentiate(terms);
            let bend = dot(simd, terms, coefficients) * -sign;
            *turns += (slope * guarded_inverse(bend, 1e-100) / TAU).clamp(-step, step);
        }
    }
    found
}
