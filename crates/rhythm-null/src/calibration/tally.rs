//! Scores a stratum's plain draws, in memory that does not grow with their number.

use rayon::prelude::*;
use rhythm_core::{Error, Meter, Plan, numerics::blocks::block_rows};

use super::{
    stratum::{Stratum, scores},
    tail::{knots, lowered},
};

/// Draws whose scores are held at once.
const ROUND: usize = 1 << 16;

/// What is kept of one detector's scores.
#[derive(Default)]
pub(super) struct Tally {
    /// The number of draws that the detector could test.
    pub(super) tested: usize,
    /// Rising scores, chosen in the first round.
    pub(super) knots: Vec<f64>,
    /// The number of scores that reach each knot but not the next.
    pub(super) counts: Vec<usize>,
    /// The highest scores, falling, with the numbers of their draws.
    pub(super) best: Vec<(f64, usize)>,
}

pub(super) fn draw(
    stratum: &Stratum<'_>,
    plans: &[&dyn Plan],
    meter: &Meter<'_>,
) -> Result<Vec<Tally>, Error> {
    let Some(samples) = plans.first().map(|plan| plan.samples()) else {
        return Ok(Vec::new());
    };
    let size = block_rows(samples);
    let (blocks, rounds) = (stratum.draws.div_ceil(size), stratum.draws.div_ceil(ROUND));
    let mut tallies: Vec<Tally> = plans.iter().map(|_| Tally::default()).collect();
    for round in 0..rounds {
        // Every round samples the whole stratum, so the first one's knots suit them all.
        let firsts: Vec<usize> = (round..blocks)
            .step_by(rounds)
            .map(|block| block * size)
            .collect();
        let score = |&first: &usize| {
            let series = stratum
                .plain(first..stratum.draws.min(first + size))
                .series(stratum, samples);
            meter.advance(series.nrows())?;
            Ok(plans
                .iter()
                .map(|plan| scores(*plan, series.view()))
                .collect())
        };
        let scored: Vec<Vec<Vec<f64>>> =
            firsts.par_iter().map(score).collect::<Result<_, Error>>()?;
        tallies
            .par_iter_mut()
            .enumerate()
            .for_each(|(method, tally)| {
                let blocks: Vec<(usize, &[f64])> = firsts
                    .iter()
                    .zip(&scored)
                    .map(|(&first, all)| (first, &all[method][..]))
                    .collect();
                tally.add(&blocks, 2 * stratum.seeds);
            });
    }
    Ok(tallies)
}

impl Tally {
    fn add(&mut self, blocks: &[(usize, &[f64])], keep: usize) {
        if self.knots.is_empty() {
            let mut all: Vec<f64> = blocks
                .iter()
                .flat_map(|block| block.1)
                .copied()
                .filter(|s| s.is_finite())
                .collect();
            all.par_sort_unstable_by(|a, b| b.total_cmp(a));
            self.knots = knots(&all, 0).map(|(score, _)| score).collect();
            self.knots.reverse();
            self.counts = vec![0; self.knots.len()];
        }
        let edges: Vec<f64> = self.knots.iter().map(|&knot| lowered(knot)).collect();
        let entry = self
            .best
            .get(keep - 1)
            .map_or(f64::NEG_INFINITY, |worst| worst.0);
        let count = |blocks: &[(usize, &[f64])]| {
            let mut part = Self {
                counts: vec![0; edges.len()],
                ..Self::default()
            };
            for (number, &score) in blocks
                .iter()
                .flat_map(|(first, scores)| (*first..).zip(*scores))
            {
                part.tested += usize::from(!score.is_nan());
                if let Some(knot) = edges.partition_point(|&edge| edge <= score).checked_sub(1) {
                    part.counts[knot] += 1;
                }
                if score > entry {
                    part.best.push((score, number));
                }
            }
            part
        };
        for part in blocks.par_chunks(16).map(count).collect::<Vec<_>>() {
            self.tested += part.tested;
            self.counts
                .iter_mut()
                .zip(part.counts)
                .for_each(|(total, count)| *total += count);
            self.best.extend(part.best);
        }
        let falling = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if self.best.len() > keep {
            self.best.select_nth_unstable_by(keep, falling);
            self.best.truncate(keep);
            self.best.shrink_to_fit();
        }
        self.best.sort_unstable_by(falling);
    }
}
