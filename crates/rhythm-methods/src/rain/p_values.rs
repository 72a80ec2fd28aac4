//! Each template's p-value: exact where that is affordable, and approximate otherwise.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use rhythm_core::{
    Status,
    numerics::{batch::Batch, lanes::*, special::normal_tail},
};

use super::{null::Sizes, slopes::Moments, templates::Templates};

/// The number of orderings of more values than this could overflow a double.
const MOST_EXACT_SAMPLES: usize = 150;

/// Exact nulls cost at most about templates × samples³ / 3 additions. This limit on the product is
/// for rows without gaps, which share theirs: it keeps that within a second or so.
const MOST_WORK_ONCE: f64 = 1e10;

/// The same limit for rows with gaps, each of which may need its own: a few milliseconds.
const MOST_WORK_A_ROW: f64 = 5e7;

/// The p-values that one thread keeps for rows with gaps: 32 MB.
const MOST_KEPT: usize = 1 << 22;

/// One template's p-value for each count.
type Null = Arc<[f64]>;

/// Nulls that were computed for earlier rows.
#[derive(Default)]
pub(super) struct Memo {
    nulls: HashMap<Sizes, Null>,
    kept: usize,
}

impl Memo {
    fn null(&mut self, sizes: &Sizes) -> Null {
        if let Some(null) = self.nulls.get(sizes) {
            return null.clone();
        }
        if self.kept > MOST_KEPT {
            *self = Self::default();
        }
        let null: Null = sizes.p_values().into();
        self.kept += null.len();
        self.nulls.insert(sizes.clone(), null.clone());
        null
    }

    /// Each template's null for a row that has the samples for which `present` holds.
    fn nulls(&mut self, templates: &Templates, present: impl Fn(usize) -> bool) -> Vec<Null> {
        let (mut nulls, mut sizes) = (Vec::new(), Sizes::default());
        let mut earlier: HashMap<Sizes, Null> = HashMap::new();
        for cycle in &templates.cycles {
            let mut groups = vec![0; cycle.groups.count];
            for (sample, &group) in cycle.groups.of_sample.iter().enumerate() {
                groups[group] += u8::from(present(sample));
            }
            for peak in 0..groups.len() {
                for &fall in &cycle.falls {
                    sizes.load(&groups, peak, fall);
                    let null = earlier.get(&sizes).cloned().unwrap_or_else(|| {
                        let null = self.null(&sizes);
                        earlier.insert(sizes.clone(), null.clone());
                        // As in the original, a later mirror image takes this null, not its own.
                        sizes.mirror();
                        earlier.insert(sizes.clone(), null.clone());
                        null
                    });
                    nulls.push(null);
                }
            }
        }
        nulls
    }
}

/// A batch whose templates have been counted.
pub(super) struct Counted<'a, S: Simd> {
    pub(super) batch: &'a Batch<S>,
    pub(super) counts: &'a [Lanes<S>],
    pub(super) moments: &'a [Moments<S>],
    /// The lanes that hold a row.
    pub(super) rows: usize,
}

pub(super) struct PValues {
    /// The nulls of rows without gaps, if they are exact. Scoring never needs them.
    complete: Option<OnceLock<Vec<Null>>>,
    exact_with_gaps: bool,
}

impl PValues {
    pub(super) fn new(templates: &Templates, samples: usize) -> Self {
        let work = templates.all.len() as f64 * (samples as f64).powi(3);
        let within = |limit| samples <= MOST_EXACT_SAMPLES && work <= limit;
        Self {
            complete: within(MOST_WORK_ONCE).then(OnceLock::new),
            exact_with_gaps: within(MOST_WORK_A_ROW),
        }
    }

    /// Writes each template's p, and returns each row's first template of smallest p.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &self,
        templates: &Templates,
        counted: &Counted<'_, S>,
        memo: &mut Memo,
        p: &mut [Lanes<S>],
    ) -> [usize; LANES] {
        let (batch, mut winners) = (counted.batch, [0; LANES]);
        for (lane, winner) in winners[..counted.rows].iter_mut().enumerate() {
            let has_gaps = batch.given[lane] < batch.raw.len();
            *winner = match &self.complete {
                _ if batch.status[lane] != Status::Ok => 0,
                Some(complete) if !has_gaps => {
                    let nulls = complete.get_or_init(|| Memo::default().nulls(templates, |_| true));
                    counted.exact(lane, nulls, p)
                }
                _ if self.exact_with_gaps => {
                    let nulls = memo.nulls(templates, |sample| batch.mask[sample][lane] > 0.0);
                    counted.exact(lane, &nulls, p)
                }
                _ => counted.approximate(lane, p),
            };
        }
        winners
    }
}

impl<S: Simd> Counted<'_, S> {
    /// Fills one lane of `p`, and returns the best template.
    #[inline(always)]
    fn exact(&self, lane: usize, nulls: &[Null], p: &mut [Lanes<S>]) -> usize {
        let (mut smallest, mut winner) = (f64::INFINITY, 0);
        for (template, ((count, null), p)) in self.counts.iter().zip(nulls).zip(p).enumerate() {
            let own = null[count[lane] as u32 as usize];
            p[lane] = own;
            winner = std::hint::select_unpredictable(own < smallest, template, winner);
            smallest = if own < smallest { own } else { smallest };
        }
        winner
    }

    /// The same without exact nulls. The best is chosen by z, as p may underflow.
    fn approximate(&self, lane: usize, p: &mut [Lanes<S>]) -> usize {
        let (mut largest, mut winner) = (f64::NEG_INFINITY, 0);
        let each = self.counts.iter().zip(self.moments).zip(p);
        for (template, ((count, moments), p)) in each.enumerate() {
            let z = match count[lane] {
                0.0 => f64::NEG_INFINITY,
                count => beta_z(count - 0.5, moments.mean[lane], moments.inverse_sd[lane]),
            };
            p[lane] = normal_tail(z);
            if z > largest {
                (largest, winner) = (z, template);
            }
        }
        winner
    }
}

/// The normal deviate of `count` in the symmetric beta distribution that has the count's range, mean
/// and variance. Plain standardising would ignore that the count is
/// bounded, and make small p-values several times too large.
fn beta_z(count: f64, mean: f64, inverse_sd: f64) -> f64 {
    let (correlation, df) = (count / mean - 1.0, (mean * inverse_sd).powi(2) - 1.0);
    let square = -(df.max(1.0) - 0.5) * (-correlation * correlation).ln_1p();
    square.sqrt().copysign(correlation)
}
