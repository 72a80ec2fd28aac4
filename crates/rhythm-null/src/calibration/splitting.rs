//! The far tail, by subset simulation (Au & Beck 2001).
//!
//! The highest-scoring draws are the seeds of Markov chains that wander over the background's normal
//! numbers without letting the score fall below a threshold. The share of their steps that pass a
//! higher threshold is a conditional probability, and the product of such shares is p. Each level
//! costs the same and gains a factor of eight. Nothing is assumed of the detector.

use rand::RngExt;
use rayon::prelude::*;
use rhythm_core::{
    Error, Meter, Plan,
    ndarray::{Array2, ArrayView1},
    numerics::random::{Stream, normal_table},
};

use super::{
    stratum::{Draws, Stratum, scores},
    tail::{Tail, knots, lowered},
    tally::Tally,
};

/// Steps of each chain, and so the factor gained by a level.
const STEPS: usize = 8;

/// Chains that are scored together.
const BLOCK: usize = 128;

/// Below this p, the tail is extended rather than explored.
const EXPLORED_TO: f64 = 1e-8;

/// The same for a minor stratum. Its rows are the odd ones, whose far tails are ragged and would
/// differ from seed to seed.
const MINOR_EXPLORED_TO: f64 = 1e-4;

/// The fewest scores that a p may rest on.
const FEWEST_SCORES: usize = 32;

/// Where a chain was after one step.
#[derive(Clone, Copy)]
struct Visit {
    score: f64,
    /// Its number among the plain draws, or among a level's steps.
    number: usize,
}

/// The null distribution of `plan`'s score, known accurately up to the score `reach`.
pub(super) fn tail(
    stratum: &Stratum<'_>,
    plan: &dyn Plan,
    tally: &Tally,
    reach: f64,
    meter: &Meter<'_>,
) -> Result<Tail, Error> {
    let mut tail = Tail::new(plan.has_exponential_tail());
    let per_draw = 1.0 / tally.tested as f64;
    let reaching = tally.counts.iter().rev().scan(0, |total, count| {
        *total += count;
        Some(*total as f64 * per_draw)
    });
    tail.refine(tally.knots.iter().copied().rev().zip(reaching));

    // Of the lowest score kept, some ties may not have been.
    let mut visits: Vec<Visit> = tally
        .best
        .iter()
        .map(|&(score, number)| Visit { score, number })
        .collect();
    if let Some(worst) = visits.get(2 * stratum.seeds - 1).copied() {
        visits.retain(|visit| lowered(visit.score) > worst.score);
    }
    let (mut per_visit, mut stride) = (per_draw, 0.5);
    let mut level: Vec<Draws> = Vec::new();
    for depth in 1.. {
        let falling: Vec<f64> = visits.iter().map(|visit| visit.score).collect();
        tail.refine(
            knots(&falling, FEWEST_SCORES).map(|(score, count)| (score, count as f64 * per_visit)),
        );

        let chains = stratum.seeds;
        let Some(passing) = passing(
            &falling,
            (falling.len() / STEPS).max(if depth == 1 { chains } else { 0 }),
            depth == 1,
        ) else {
            tail.close();
            break;
        };
        let (threshold, p) = (lowered(falling[passing - 1]), passing as f64 * per_visit);
        if stratum.is_minor && p < MINOR_EXPLORED_TO {
            tail.extend_cautiously(threshold);
            break;
        }
        if threshold >= reach || p < EXPLORED_TO || depth > 20 {
            break;
        }
        meter.advance(0)?;

        // Taking seeds in the order they were visited keeps the choice blind to their scores.
        let mut seeds = visits[..passing].to_vec();
        seeds.sort_unstable_by_key(|seed| seed.number);
        let seeds: Vec<Visit> = (0..chains)
            .map(|chain| seeds[chain * passing / chains])
            .collect();
        let walk = |(block, seeds): (usize, &[Visit])| {
            let numbers = seeds.iter().map(|seed| seed.number);
            let start = if depth == 1 {
                stratum.plain(numbers)
            } else {
                recall(&level, numbers)
            };
            let stream = stratum.stream.branch(depth).branch(block as u64);
            Chains {
                stratum,
                plan,
                threshold,
                stride,
            }
            .walk(start, seeds.iter().map(|seed| seed.score).collect(), stream)
        };
        let walks: Vec<Walk> = seeds.par_chunks(BLOCK).enumerate().map(walk).collect();
        stride = walks.iter().map(|walk| walk.stride).sum::<f64>() / walks.len() as f64;
        visits.clear();
        level.clear();
        for (draws, scores) in walks.into_iter().flat_map(|walk| walk.steps) {
            visits.extend(
                (level.len() * BLOCK..)
                    .zip(scores)
                    .map(|(number, score)| Visit { score, number }),
            );
            level.push(draws);
        }
        visits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.number.cmp(&b.number)));
        per_visit = p / visits.len() as f64;
    }
    Ok(tail)
}

/// How many of the `falling` scores pass the next threshold: about `wanted`, without parting ties.
/// `None` if no threshold leaves any out, unless `all_may`.
fn passing(falling: &[f64], wanted: usize, all_may: bool) -> Option<usize> {
    let score = *falling.get(wanted.min(falling.len()).checked_sub(1)?)?;
    let with_ties = falling.partition_point(|&other| other >= lowered(score));
    let without = falling.partition_point(|&other| lowered(other) > score);
    if without >= wanted / 2 && with_ties > 2 * wanted {
        Some(without)
    } else if with_ties < falling.len() || all_may {
        Some(with_ties)
    } else {
        (without > 0).then_some(without)
    }
}

fn recall(level: &[Draws], numbers: impl ExactSizeIterator<Item = usize>) -> Draws {
    let mut normals = Array2::zeros((numbers.len(), level[0].normals.ncols()));
    let mut places = Vec::with_capacity(numbers.len());
    for (number, mut normals) in numbers.zip(normals.rows_mut()) {
        let (draws, chain) = (&level[number / BLOCK], number % BLOCK);
        normals.assign(&draws.normals.row(chain));
        places.push(draws.places[chain]);
    }
    Draws { places, normals }
}

struct Chains<'a> {
    stratum: &'a Stratum<'a>,
    plan: &'a dyn Plan,
    threshold: f64,
    /// The share of fresh noise in a step, as a standard deviation.
    stride: f64,
}

struct Walk {
    steps: Vec<(Draws, Vec<f64>)>,
    stride: f64,
}

impl Chains<'_> {
    /// Mixing old and fresh normal numbers leaves their distribution as it is, and so does a
    /// symmetric move to another row. A step is therefore taken whenever its score passes.
    fn walk(mut self, mut draws: Draws, mut heights: Vec<f64>, stream: Stream) -> Walk {
        let (mut generator, rows) = (stream.leaf(0), self.stratum.rows.len());
        let mut steps = Vec::with_capacity(STEPS);
        for _ in 0..STEPS {
            let mut proposed = Draws {
                places: draws.places.clone(),
                normals: normal_table(&mut generator, draws.normals.dim()),
            };
            let kept = (1.0 - self.stride * self.stride).sqrt();
            proposed.normals.zip_mut_with(&draws.normals, |fresh, old| {
                *fresh = kept * old + self.stride * *fresh
            });
            for place in &mut proposed.places {
                // Moves of every length are tried, since a few rows at one end may hold the far tail.
                let length = (rows as f64).powf(generator.random()) as usize;
                let moved = if generator.random() {
                    place.checked_sub(length)
                } else {
                    Some(*place + length)
                };
                *place = moved.filter(|&moved| moved < rows).unwrap_or(*place);
            }
            let series = proposed.series(self.stratum, self.plan.samples());
            let mut taken = 0;
            for (chain, score) in scores(self.plan, series.view()).into_iter().enumerate() {
                if score >= self.threshold {
                    (heights[chain], taken) = (score, taken + 1);
                } else {
                    let old: ArrayView1<'_, f64> = draws.normals.row(chain);
                    proposed.normals.row_mut(chain).assign(&old);
                    proposed.places[chain] = draws.places[chain];
                }
            }
            // Chains mix best when about a third of their steps are taken.
            let surplus = f64::from(taken) / heights.len() as f64 - 0.35;
            self.stride = (self.stride * surplus.exp()).clamp(0.01, 1.0);
            draws = proposed;
            steps.push((draws.clone(), heights.clone()));
        }
        Walk {
            steps,
            stride: self.stride,
        }
    }
}
