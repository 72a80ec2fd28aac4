//! Recordings without a rhythm: a row's own baseline, under fresh noise of the row's own kind.

use std::ops::Range;

use rayon::prelude::*;
use rhythm_core::{
    Background, Error, Sampler, Series, Setup, Status,
    ndarray::{ArrayView1, ArrayView2, ArrayViewMut2, Axis, aview_mut1},
};

use crate::{
    binned::Binned,
    bins::Bins,
    model::{Model, Stretch, scored},
    noise::Colour,
};

/// Calibration takes the number of normals as the cost of a draw, and spends less effort up to this
/// many. A draw uses only one a bin, but scoring it costs more than any other series of its length.
const FEWEST_NORMALS: usize = 1000;

/// Red noise with a longer memory than this, in cycles, gives higher scores by chance.
const LASTING: f64 = 0.1;

/// Random swells are white noise after this many passes of exponential smoothing, each way.
const SMOOTHING_PASSES: usize = 4;

/// The memory of each pass. Swells then come every cycle or two, and so mimic a rhythm best.
const SWELL: Colour = Colour {
    red: 1.0,
    memory: 0.1,
};

/// The background for long recordings: smooth baselines, correlated noise and bursty counts.
///
/// Each row is fitted as [`DampedWave`](crate::DampedWave) fits it. A draw keeps the baseline and
/// any start-up transient, drops the rhythm, and adds red and white noise, as red as the row allows.
/// A row that is smooth at every scale gets smooth random swells instead.
/// For activity, the row's own bins are then put in the rank order of that draw (as in the
/// surrogates of Theiler et al. 1992), which keeps its zeros and bursts. Gaps and the time after a
/// death stay as they are.
///
/// ```
/// use rhythm_core::{Design, PeriodRange, Setup, ndarray::Array2};
/// use rhythm_null::Calibration;
/// use rhythm_recordings::{DampedWave, SmoothBaseline};
///
/// // A hump of two days is no rhythm, however clean it is.
/// let hump = |t: f64| (-((t - 60.0) / 25.0).powi(2)).exp() + 0.01 * (t * t).sin();
/// let table = Array2::from_shape_fn((1, 120), |(_, hour)| hump(hour as f64));
/// let setup = Setup::new(Design::even(120, 1.0)?, PeriodRange::CIRCADIAN);
/// let run = Calibration::new().background(SmoothBaseline).run(&[&DampedWave], &setup, table.view())?;
/// assert!(run.findings[0].p()[0] > 0.05);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct SmoothBaseline;

impl SmoothBaseline {
    /// The name in summaries.
    pub const NAME: &str = "smooth-baseline";
}

impl Background for SmoothBaseline {
    fn name(&self) -> &str {
        Self::NAME
    }

    /// A series that the model cannot use is imitated by NaN.
    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        match like
            .setup()
            .and_then(|setup| self.plan(&setup, like.as_row()))
        {
            Ok(sampler) if sampler.stratum(0).is_some() => {
                let normals = ArrayView1::from(normals).insert_axis(Axis(0));
                sampler.draw_block(&[0], normals, aview_mut1(out).insert_axis(Axis(0)));
            }
            _ => out.fill(f64::NAN),
        }
    }

    fn plan<'a>(
        &'a self,
        setup: &Setup,
        table: ArrayView2<'a, f64>,
    ) -> Result<Box<dyn Sampler + 'a>, Error> {
        setup.design().check_columns(table)?;
        let model = Model::new(Self::NAME, setup)?;
        let learn = |row: usize| Imitation::learn(&model, table.row(row));
        Ok(Box::new(Imitations {
            rows: (0..table.nrows()).into_par_iter().map(learn).collect(),
            bins: model.bins,
            table,
        }))
    }
}

struct Imitations<'a> {
    bins: Bins,
    table: ArrayView2<'a, f64>,
    rows: Vec<Option<Imitation>>,
}

/// How to draw one row.
struct Imitation {
    stratum: u32,
    is_activity: bool,
    range: f64,
    steps: Vec<Step>,
    swells: Vec<Swells>,
}

/// A stretch that is smooth at every scale, as real luminescence is. What competes with a rhythm
/// there is not noise but random swells, which take the noise's place.
struct Swells {
    steps: Range<usize>,
    decays: Vec<f64>,
    /// The stretch's own sum of squares about its baseline.
    squares: f64,
}

impl Swells {
    /// Turns white noise into swells.
    fn shape(&self, values: &mut [f64]) {
        for _ in 0..SMOOTHING_PASSES {
            for at in 1..values.len() {
                values[at] += self.decays[at] * values[at - 1];
            }
            for at in (1..values.len()).rev() {
                values[at - 1] += self.decays[at] * values[at];
            }
        }
        let scale = (self.squares / values.iter().map(|value| value * value).sum::<f64>()).sqrt();
        values.iter_mut().for_each(|value| *value *= scale);
    }
}

/// How to draw one bin. Red plus white noise takes one normal a bin, as its Kalman innovation.
struct Step {
    bin: usize,
    /// The row's own mean there.
    mean: f64,
    baseline: f64,
    /// What lasts of the red noise since the bin before.
    decay: f64,
    /// The SD of the innovation.
    sd: f64,
    /// The share of the innovation that is red.
    gain: f64,
}

impl Imitation {
    fn learn(model: &Model, values: ArrayView1<'_, f64>) -> Option<Self> {
        let mut row = Binned::default();
        if row.load(&model.bins, values) != Status::Ok {
            return None;
        }
        let (mut steps, mut swells, mut is_red) = (Vec::new(), Vec::new(), false);
        // A fit takes the chance rhythm out of red noise and leaves it looking white, so the colour is
        // the reddest that could explain the row without a rhythm.
        for Stretch {
            range,
            scan,
            parts,
            best,
            values,
        } in model.stretches(&row, |best| best.reddest)
        {
            if best.is_swelling && !row.is_activity {
                swells.push(Swells {
                    steps: steps.len()..steps.len() + range.len(),
                    decays: SWELL.decays(&scan.timeline).collect(),
                    squares: values
                        .iter()
                        .zip(&parts.baseline)
                        .map(|(a, b)| (a - b).powi(2))
                        .sum(),
                });
            }
            let (red, mut unknown) = (parts.colour.red, 0.0);
            is_red |= parts.colour.memory > LASTING;
            for (at, decay) in parts.colour.decays(&scan.timeline).enumerate() {
                unknown = red + (unknown - red) * decay * decay;
                let variance = unknown + (1.0 - red) * scan.timeline.variances[at];
                let gain = unknown / variance;
                unknown *= 1.0 - gain;
                steps.push(Step {
                    bin: row.bins[range.start + at],
                    mean: row.means[range.start + at],
                    baseline: parts.baseline[at],
                    sd: (variance * parts.variance).sqrt(),
                    decay,
                    gain,
                });
            }
        }
        // Scores differ little between rows without a rhythm, but for their kind and length.
        let kind = match (row.is_activity, swells.is_empty()) {
            (true, _) => 3,
            (false, false) => 2,
            (false, true) => u32::from(is_red),
        };
        Some(Self {
            stratum: 4 * scored(&row.stretches).count() as u32 + kind,
            is_activity: row.is_activity,
            range: row.range,
            steps,
            swells,
        })
    }

    /// A level for each bin, on the scale of the fit.
    fn levels(&self, normals: ArrayView1<'_, f64>) -> Vec<f64> {
        let next = |red: &mut f64, (step, normal): (&Step, &f64)| {
            let (expected, innovation) = (*red * step.decay, step.sd * normal);
            *red = expected + step.gain * innovation;
            Some(expected + innovation)
        };
        let mut levels: Vec<f64> = self.steps.iter().zip(normals).scan(0.0, next).collect();
        for swells in &self.swells {
            swells.steps.clone().for_each(|at| levels[at] = normals[at]);
            swells.shape(&mut levels[swells.steps.clone()]);
        }
        levels
            .iter_mut()
            .zip(&self.steps)
            .for_each(|(level, step)| *level += step.baseline);
        levels
    }

    /// Turns `out`, a copy of the row `own` in time order, into a draw.
    fn draw(&self, bins: &Bins, own: &[f64], normals: ArrayView1<'_, f64>, out: &mut [f64]) {
        let levels = self.levels(normals);
        let samples =
            |at: usize| -> Range<usize> { bins.all()[self.steps[at].bin].samples.clone() };
        if !self.is_activity {
            for (at, (step, level)) in self.steps.iter().zip(levels).enumerate() {
                let shift = (level - step.mean) * self.range;
                out[samples(at)]
                    .iter_mut()
                    .for_each(|value| *value += shift);
            }
            return;
        }
        let means: Vec<f64> = self.steps.iter().map(|step| step.mean).collect();
        for (to, from) in rank_order(&levels).into_iter().zip(rank_order(&means)) {
            transplant(&own[samples(from)], &mut out[samples(to)]);
        }
    }
}

fn rank_order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// Fills `to` with the values of `from`, repeated if need be, and leaves its gaps.
fn transplant(from: &[f64], to: &mut [f64]) {
    let has_gaps = |values: &[f64]| values.iter().fold(false, |any, value| any | value.is_nan());
    if from.len() == to.len() && !has_gaps(from) && !has_gaps(to) {
        return to.copy_from_slice(from);
    }
    let donors = from.iter().filter(|value| !value.is_nan()).cycle();
    for (value, donor) in to.iter_mut().filter(|value| !value.is_nan()).zip(donors) {
        *value = *donor;
    }
}

impl Sampler for Imitations<'_> {
    fn normals(&self) -> usize {
        self.bins.all().len().max(FEWEST_NORMALS)
    }

    fn stratum(&self, row: usize) -> Option<u32> {
        Some(self.rows.get(row)?.as_ref()?.stratum)
    }

    fn draw_block(
        &self,
        rows: &[usize],
        normals: ArrayView2<'_, f64>,
        mut out: ArrayViewMut2<'_, f64>,
    ) {
        let mut drawn = vec![0.0; self.table.ncols()];
        for ((&row, normals), out) in rows.iter().zip(normals.rows()).zip(out.rows_mut()) {
            let own = self.bins.in_time_order(self.table.row(row));
            drawn.copy_from_slice(&own);
            if let Some(imitation) = &self.rows[row] {
                imitation.draw(&self.bins, &own, normals, &mut drawn);
            }
            self.bins.restore_order(&drawn, out);
        }
    }

    fn summary(&self) -> Option<String> {
        let active = self
            .rows
            .iter()
            .flatten()
            .filter(|row| row.is_activity)
            .count();
        let summary = "each row's own baseline, with fresh noise of its kind";
        Some(match active {
            0 => summary.to_owned(),
            _ => format!("{summary}; {active} rows are activity, and keep their bursts"),
        })
    }
}
