//! The test of each property that a detector must have.

use ndarray::{Array2, ArrayView2, Axis, s};
use rhythm_core::{Design, Detector, Error, Fit, Invariance, Plan, Series, Setup, Status};
use rhythm_null::{Calibration, Permutation};

use super::{
    Property,
    tools::{Fault, auc, cosines, on_threads, require, spoil},
};
use crate::{Simulation, measures::Performance};

/// Rhythmic rows, and null rows, in the tables that are compared. The total fills more than one
/// block and leaves the last vector lanes empty.
const ROWS: (usize, usize) = (301, 300);

/// Scores may differ by this share of their size, which allows for single precision.
const TOLERANCE: f64 = 1e-4;

/// Rows whose score may jump because rounding tipped a choice between models.
const TIPPED: usize = 6;

/// A detector that depends on the level may take logarithms or ratios, so its rows lie about this.
const POSITIVE_LEVEL: f64 = 20.0;

type Test = fn(&Trial<'_>) -> Result<(), Fault>;

pub(super) const ALL: [(Property, Test); 10] = [
    (Property::ShiftInvariance, |trial| {
        trial.unchanged_by(Invariance::SHIFT, "adding 100", |v| v + 100.0)
    }),
    (Property::ScaleInvariance, |trial| {
        trial.unchanged_by(Invariance::SCALE, "multiplying by 1000", |v| v * 1000.0)?;
        trial.unchanged_by(Invariance::SCALE, "dividing by 1000", |v| v / 1000.0)
    }),
    (Property::ColumnOrder, |trial| trial.column_order()),
    (Property::Gaps, |trial| trial.gaps()),
    (Property::UntestableRows, |trial| trial.untestable_rows()),
    (Property::Blocks, |trial| trial.blocks()),
    (Property::Determinism, |trial| trial.determinism()),
    (Property::Estimates, |trial| trial.estimates()),
    (Property::Sensitivity, |trial| trial.sensitivity()),
    (Property::FalsePositiveRate, |trial| {
        trial.false_positive_rate()
    }),
];

/// A detector planned for one setup, with tables to try it on.
pub(super) struct Trial<'a> {
    detector: &'a dyn Detector,
    setup: &'a Setup,
    plan: Box<dyn Plan + 'a>,
    simulation: Simulation,
    complete: Array2<f64>,
    gappy: Array2<f64>,
}

/// Requires that all but `spared` of the scores agree within `tolerance`.
fn agree(cause: &str, a: &[f64], b: &[f64], tolerance: f64, spared: usize) -> Result<(), Fault> {
    let close = |a: f64, b: f64| (a - b).abs() <= tolerance * (1.0 + a.abs().min(b.abs()));
    let same = |&(&a, &b): &(&f64, &f64)| a == b || close(a, b) || (a.is_nan() && b.is_nan());
    let changed: Vec<_> = a.iter().zip(b).filter(|pair| !same(pair)).collect();
    require(changed.len() <= spared, || {
        let (rows, (before, after)) = (changed.len(), changed[0]);
        format!(
            "{cause} changed {rows} of {} scores, one from {before} to {after}",
            a.len()
        )
    })
}

impl<'a> Trial<'a> {
    pub(super) fn new(detector: &'a dyn Detector, setup: &'a Setup) -> Result<Self, Error> {
        let simulation = cosines(setup, ROWS)?;
        let level = match detector.invariance().contains(Invariance::SHIFT) {
            true => 0.0,
            false => POSITIVE_LEVEL,
        };
        Ok(Self {
            detector,
            setup,
            plan: detector.plan(setup)?,
            complete: simulation.run()?.values + level,
            gappy: simulation.clone().missing(0.15)?.run()?.values + level,
            simulation,
        })
    }

    fn score(&self, rows: &Array2<f64>) -> Result<Vec<f64>, Error> {
        self.plan.score(rows.view())
    }

    fn still_scores(
        &self,
        cause: &str,
        rows: &Array2<f64>,
        change: fn(f64) -> f64,
    ) -> Result<(), Fault> {
        agree(
            cause,
            &self.score(rows)?,
            &self.score(&rows.mapv(change))?,
            TOLERANCE,
            TIPPED,
        )
    }

    /// Tests an invariance, if the detector claims it.
    fn unchanged_by(
        &self,
        claim: Invariance,
        cause: &str,
        change: fn(f64) -> f64,
    ) -> Result<(), Fault> {
        if !self.detector.invariance().contains(claim) {
            return Ok(());
        }
        self.still_scores(cause, &self.complete, change)
    }

    fn column_order(&self) -> Result<(), Fault> {
        let design = self.setup.design();
        // The even times, then the odd ones. Replicates keep their order.
        let runs = design.replicates().iter();
        let runs = runs.clone().step_by(2).chain(runs.skip(1).step_by(2));
        let columns: Vec<usize> = runs
            .flat_map(|run| &design.order()[run.clone()])
            .copied()
            .collect();
        let setup = Setup::new(design.select(&columns)?, self.setup.periods());
        let plan = self.detector.plan(&setup.with_noise(self.setup.noise()))?;
        let moved = plan.score(self.complete.select(Axis(1), &columns).view())?;
        agree(
            "reordering the columns",
            &self.score(&self.complete)?,
            &moved,
            TOLERANCE,
            TIPPED,
        )
    }

    fn gaps(&self) -> Result<(), Fault> {
        for (row, fit) in self
            .gappy
            .rows()
            .into_iter()
            .zip(self.plan.fit(self.gappy.view())?)
        {
            let values = row.iter().filter(|value| !value.is_nan()).count();
            require(fit.status != Status::NoScore, || {
                "a row with gaps scored NaN".to_owned()
            })?;
            require(fit.n <= values, || {
                format!("a row of {values} values has n = {}", fit.n)
            })?;
        }
        // A gap that is taken for a number shows when the real values move away from it.
        match self.still_scores("", &self.complete, |v| v + 100.0) {
            Ok(()) => self.still_scores("with gaps, adding 100", &self.gappy, |v| v + 100.0),
            Err(_) => Ok(()),
        }
    }

    fn untestable_rows(&self) -> Result<(), Fault> {
        let mut rows = self.complete.slice(s![..6, ..]).to_owned();
        let kinds = spoil(&mut rows);
        let results = self
            .plan
            .fit(rows.view())?
            .into_iter()
            .zip(self.score(&rows)?);
        kinds
            .into_iter()
            .zip(results)
            .try_for_each(|(kind, (fit, score))| {
                require(!fit.is_tested() && score.is_nan(), || {
                    format!("a row of {kind} was tested")
                })
            })
    }

    fn blocks(&self) -> Result<(), Fault> {
        for rows in [&self.complete, &self.gappy] {
            let together = self.score(rows)?;
            let one_by_one = rows
                .axis_chunks_iter(Axis(0), 1)
                .map(|row| self.plan.score(row));
            let alone = one_by_one.collect::<Result<Vec<_>, _>>()?.concat();
            agree(
                "scoring rows one at a time",
                &together,
                &alone,
                TOLERANCE,
                0,
            )?;
            let fitted: Vec<f64> = self
                .plan
                .fit(rows.view())?
                .iter()
                .map(|fit| fit.score)
                .collect();
            agree(
                "fitting instead of scoring",
                &together,
                &fitted,
                TOLERANCE,
                0,
            )?;
        }
        // A series carries neither covariates nor noise, so only a plan without them can match it.
        let design = Design::new(self.setup.design().times())?;
        let rows = self.complete.slice(s![..;30, ..]);
        let direct = self.score_as_series(&design, rows)?;
        let planned = self
            .detector
            .plan(&Setup::new(design, self.setup.periods()))?
            .score(rows)?;
        agree("calling Detector::score", &planned, &direct, TOLERANCE, 0)
    }

    fn score_as_series(
        &self,
        design: &Design,
        rows: ArrayView2<'_, f64>,
    ) -> Result<Vec<f64>, Error> {
        let times = design.in_time_order(design.times());
        let score = |values: Vec<f64>| {
            Ok(self
                .detector
                .score(Series::new(&times, &values, self.setup.periods())?))
        };
        rows.rows()
            .into_iter()
            .map(|row| score(design.in_time_order(&row.to_vec())))
            .collect()
    }

    fn determinism(&self) -> Result<(), Fault> {
        let first = self.score(&self.gappy)?;
        for threads in [1, 3] {
            let again = on_threads(threads, || {
                self.detector.plan(self.setup)?.score(self.gappy.view())
            })?;
            agree("a second run", &first, &again, 0.0, 0)?;
        }
        Ok(())
    }

    fn estimates(&self) -> Result<(), Fault> {
        let values = self.complete.row(0).to_vec();
        let series = Series::new(self.setup.design().times(), &values, self.setup.periods())?;
        let planned = self.detector.plan(&series.setup()?)?.fit(series.as_row())?;
        let alone = self.detector.fit(series)?;
        let estimates = |fit: &Fit| (fit.rhythm, fit.p_nominal);
        require(estimates(&alone) == estimates(&planned[0]), || {
            "Detector::fit differs from a table's fit; override Detector::describe instead"
                .to_owned()
        })?;
        let sound = |fit: &Fit| {
            fit.p_nominal.is_none_or(|p| (0.0..=1.0).contains(&p))
                && fit.rhythm.is_none_or(|rhythm| {
                    (0.0..rhythm.period).contains(&rhythm.peak_time)
                        && rhythm.amplitude >= 0.0
                        && (rhythm.period + rhythm.amplitude + rhythm.baseline).is_finite()
                })
        };
        let fits = [
            self.plan.fit(self.complete.view())?,
            self.plan.fit(self.gappy.view())?,
        ];
        fits.iter().flatten().try_for_each(|fit| {
            require(sound(fit), || {
                format!("a fit has p {:?} and {:?}", fit.p_nominal, fit.rhythm)
            })
        })
    }

    fn sensitivity(&self) -> Result<(), Fault> {
        let auc = auc(self.score(&self.complete)?, ROWS.0);
        require(auc > 0.7, || {
            format!("cosines of amplitude 3 SD have an AUC of {auc:.2}")
        })
    }

    fn false_positive_rate(&self) -> Result<(), Fault> {
        let mut data = self.simulation.clone().rows(0, 2000).run()?;
        let invariance = self.detector.invariance();
        let (shifts, scales) = (
            invariance.contains(Invariance::SHIFT),
            invariance.contains(Invariance::SCALE),
        );
        // Real rows differ in level and spread, and must still share a null distribution.
        for (index, mut row) in data.values.rows_mut().into_iter().enumerate() {
            let level = if shifts {
                (index % 7) as f64
            } else {
                POSITIVE_LEVEL
            };
            let spread = if scales { (1 + index % 10) as f64 } else { 1.0 };
            row.mapv_inplace(|value| (value + level) * spread);
        }
        let calibration = match shifts {
            true => Calibration::new(),
            false => Calibration::new().background(Permutation),
        };
        let run = calibration.run(&[self.detector], self.setup, data.values())?;
        run.findings.into_iter().try_for_each(|findings| {
            let rate = Performance::new(findings, data.truth())?
                .at_p(0.05)
                .false_positive_rate();
            require(rate <= 0.07, || {
                format!("{:.1}% of noise rows have p < 0.05", 100.0 * rate)
            })
        })
    }
}
