//! The grid that RAIN puts the times on, and the periods, peaks and troughs that it tries.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use rhythm_core::{Error, PeriodRange, Setup};

use crate::pair_counts::Classes;

/// The fall takes between these shares of the cycle: the original's default.
const SHORTEST_FALL: f64 = 0.3;
const LONGEST_FALL: f64 = 0.7;

/// A grid with more templates is made coarser. Hourly samples give half as many for 20 to 28 hours,
/// and the original already takes minutes to set those up.
const ENOUGH_TEMPLATES: usize = 5_000;

/// No grid is made so coarse that the shortest period has fewer steps.
const FEWEST_STEPS: f64 = 6.0;

/// Beyond this, a range of periods is refused: calibration would take many minutes.
const MOST_TEMPLATES: usize = 100_000;

/// Uneven times are rounded to this many steps a cycle, so by at most an hour of a day, and to a
/// finer grid only if they are denser.
const UNEVEN_STEPS: RangeInclusive<f64> = 12.0..=24.0;

/// The templates of one period.
pub(super) struct Cycle {
    /// Each sample's place in the cycle. There are as many groups as the period has steps.
    pub(super) groups: Classes,
    /// The steps from peak to trough, longest first.
    pub(super) falls: Vec<usize>,
    /// Where they are among all templates: by peak, then by fall.
    pub(super) templates: Range<usize>,
}

/// What is reported of the template that wins.
pub(super) struct Template {
    pub(super) period: f64,
    pub(super) peak_time: f64,
    pub(super) name: Arc<str>,
    pub(super) at_bound: bool,
}

pub(super) struct Templates {
    pub(super) cycles: Vec<Cycle>,
    pub(super) all: Vec<Template>,
    pub(super) rounds_times: bool,
}

impl Templates {
    pub(super) fn new(method: &str, setup: &Setup) -> Result<Self, Error> {
        let (design, range) = (setup.design(), setup.periods());
        let grid = design.grid();
        let finest = grid.as_ref().map_or_else(
            || {
                let steps = (range.middle() / design.step()).round();
                let steps = steps.clamp(*UNEVEN_STEPS.start(), *UNEVEN_STEPS.end());
                (range.middle() / steps).min(range.shortest() / FEWEST_STEPS)
            },
            |grid| grid.step(),
        );
        let pooled = slots_to_pool(range, finest);
        let step = finest * pooled;
        let periods = periods(range, step);
        if *periods.end() < 2 {
            let reason = format!("a step of {step} cannot show a period of {range}");
            return Err(Error::unsuitable(method, reason));
        }
        if count_up_to(periods.clone(), MOST_TEMPLATES).is_none() {
            let reason = format!(
                "the periods {range} need more than {MOST_TEMPLATES} templates; narrow the range"
            );
            return Err(Error::unsuitable(method, reason));
        }

        let slots: Vec<f64> = match &grid {
            Some(grid) => (grid.slots().iter())
                .map(|&slot| (slot as f64 / pooled).floor())
                .collect(),
            None => (design.distinct_times().iter())
                .map(|time| ((time - design.start()) / step).round())
                .collect(),
        };
        // Pooled slots stand for their middle.
        let origin = design.start() + grid.as_ref().map_or(0.0, |_| (step - finest) / 2.0);
        let (mut cycles, mut all) = (Vec::new(), Vec::new());
        for period in periods.clone() {
            let falls: Vec<usize> = falls(period).rev().collect();
            let name = |&fall: &usize| format!("fall_{}", (fall as f64 * step) as f32).into();
            let names: Vec<Arc<str>> = falls.iter().map(name).collect();
            let first = all.len();
            for peak in 0..period {
                all.extend(names.iter().map(|name| Template {
                    period: period as f64 * step,
                    peak_time: origin + peak as f64 * step,
                    name: name.clone(),
                    at_bound: (period == *periods.start()) != (period == *periods.end()),
                }));
            }
            let of_sample = (slots.iter().zip(design.replicates()))
                .flat_map(|(slot, run)| run.clone().map(move |_| (slot % period as f64) as usize));
            cycles.push(Cycle {
                groups: Classes {
                    of_sample: of_sample.collect(),
                    count: period,
                },
                falls,
                templates: first..all.len(),
            });
        }
        Ok(Self {
            cycles,
            all,
            rounds_times: grid.is_none() || pooled > 1.0,
        })
    }

    /// The longest period, in steps.
    pub(super) fn longest(&self) -> usize {
        self.cycles.last().map_or(0, |cycle| cycle.groups.count)
    }
}

/// The whole periods that enclose `range`. A period within rounding of a whole one is that one.
fn periods(range: PeriodRange, step: f64) -> RangeInclusive<usize> {
    let shortest = (range.shortest() / step + 1e-6).floor() as usize;
    shortest.max(2)..=(range.longest() / step - 1e-6).ceil() as usize
}

fn falls(period: usize) -> RangeInclusive<usize> {
    let shortest = (SHORTEST_FALL * period as f64).floor() as usize;
    let longest = (LONGEST_FALL * period as f64).ceil() as usize;
    shortest.max(1)..=longest.min(period - 1)
}

/// The number of templates, unless it exceeds `limit`.
fn count_up_to(mut periods: RangeInclusive<usize>, limit: usize) -> Option<usize> {
    periods.try_fold(0_usize, |count, period| {
        let falls = falls(period);
        let own = period.saturating_mul(falls.end() + 1 - falls.start());
        Some(count.saturating_add(own)).filter(|&count| count <= limit)
    })
}

/// How many neighbouring slots of a grid to treat as one. A number that divides the middle period
/// is preferred, so that this period is still tried.
fn slots_to_pool(range: PeriodRange, step: f64) -> f64 {
    let few_enough =
        |pooled: f64| count_up_to(periods(range, step * pooled), ENOUGH_TEMPLATES).is_some();
    if few_enough(1.0) {
        return 1.0;
    }
    let (middle, most) = (
        range.middle() / step,
        range.shortest() / step / FEWEST_STEPS,
    );
    // One period of more steps than this has too many templates alone.
    let most_steps = (ENOUGH_TEMPLATES as f64 / (LONGEST_FALL - SHORTEST_FALL)).sqrt() as u32;
    let candidates = (1..=most_steps)
        .rev()
        .map(|steps| middle / f64::from(steps))
        .filter(|&pooled| 1.0 < pooled && pooled <= most && few_enough(pooled.round()));
    let mut whole = (candidates.clone()).filter(|pooled| (pooled - pooled.round()).abs() < 1e-6);
    let chosen = whole.next().or_else(|| candidates.clone().next());
    chosen.map_or(most.floor().max(1.0), f64::round)
}
