//! The model, made ready for one design: from a row to its score, and to its fitted stretches.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use rhythm_core::{Error, PeriodRange, Setup};

use crate::{
    binned::{Binned, FEWEST_BINS, FEWEST_CYCLES},
    bins::Bins,
    refine::{Parts, refine},
    scan::{Band, Best, Scan},
    timeline::Timeline,
};

/// The longest period over the shortest. The bins follow the one and the baseline the other, so
/// a wider range would serve neither.
pub(crate) const WIDEST_RANGE: f64 = 4.0;

/// The stretches of a long row that are scored. Two weeks or more are evidence enough, and
/// calibration scores thousands of rows.
const MOST_SCORED: usize = 2;

/// The memory for scans. Rows with the same gaps share one; past this they are made again.
const MOST_BYTES: usize = 48 << 20;

pub(crate) struct Model {
    pub(crate) bins: Bins,
    pub(crate) periods: PeriodRange,
    scans: Mutex<Scans>,
}

#[derive(Default)]
struct Scans {
    by_timeline: HashMap<Vec<u64>, Arc<Scan>>,
    bytes: usize,
}

/// One stretch of a row, with its steady wave.
pub(crate) struct Stretch {
    /// Where it stands in [`Binned::bins`].
    pub(crate) range: Range<usize>,
    pub(crate) values: Vec<f64>,
    pub(crate) scan: Arc<Scan>,
    pub(crate) best: Best,
    pub(crate) parts: Parts,
}

impl Model {
    /// `name` is the detector or background that asks, for the error.
    pub(crate) fn new(name: &str, setup: &Setup) -> Result<Self, Error> {
        let (design, periods) = (setup.design(), setup.periods());
        setup.refuse_covariates(name)?;
        setup.require_times(name, FEWEST_BINS)?;
        let bins = Bins::new(design, periods);
        let (step, span) = (design.step() as f32, design.span() as f32);
        let reason = if periods.longest() > WIDEST_RANGE * periods.shortest() {
            format!(
                "the longest period of {periods} is more than {WIDEST_RANGE} times the shortest"
            )
        } else if 2.0 * design.step() >= periods.shortest() {
            format!(
                "a step of {step} cannot show a period of {}",
                periods.shortest()
            )
        } else if design.span() / bins.cycle + bins.width < FEWEST_CYCLES {
            format!("a span of {span} is less than {FEWEST_CYCLES} cycles of {periods}")
        } else {
            return Ok(Self {
                bins,
                periods,
                scans: Mutex::default(),
            });
        };
        Err(Error::unsuitable(name, reason))
    }

    /// The evidence for a rhythm in a row that can be tested.
    pub(crate) fn score(&self, row: &Binned) -> f64 {
        let evidence = |stretch: &Range<usize>| {
            self.scan(&row.bins[stretch.clone()])
                .run(&row.values(stretch.clone()))
                .evidence
        };
        scored(&row.stretches).map(evidence).sum()
    }

    /// Fits each stretch under the colour of the disturbance that `choose` takes from its scan.
    pub(crate) fn stretches<'a>(
        &'a self,
        row: &'a Binned,
        choose: fn(&Best) -> usize,
    ) -> impl Iterator<Item = Stretch> + 'a {
        row.stretches.iter().map(move |range| {
            let (scan, values) = (
                self.scan(&row.bins[range.clone()]),
                row.values(range.clone()),
            );
            let best = scan.run(&values);
            Stretch {
                range: range.clone(),
                best,
                parts: refine(&scan, &values, best.candidate, choose(&best)),
                values,
                scan,
            }
        })
    }

    fn scan(&self, numbers: &[usize]) -> Arc<Scan> {
        let timeline = Timeline::new(&self.bins, numbers);
        let (key, scans) = (timeline.key(), || {
            self.scans.lock().unwrap_or_else(PoisonError::into_inner)
        });
        if let Some(scan) = scans().by_timeline.get(&key) {
            return scan.clone();
        }
        let band = Band {
            lowest: self.bins.cycle / self.periods.longest(),
            highest: self.bins.cycle / self.periods.shortest(),
        };
        let scan = Arc::new(Scan::new(timeline, band));
        let mut scans = scans();
        if scans.bytes > MOST_BYTES {
            *scans = Scans::default();
        }
        scans.bytes += scan.bytes();
        scans.by_timeline.insert(key, scan.clone());
        scan
    }
}

/// Those of a row's stretches that its score is the sum of, evenly spread.
pub(crate) fn scored<T>(stretches: &[T]) -> impl Iterator<Item = &T> {
    let count = stretches.len().min(MOST_SCORED);
    (0..count).map(move |at| &stretches[at * stretches.len() / count])
}
