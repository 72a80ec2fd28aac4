//! The default plan of a detector: its own score, and the estimates of the best cosine.

use ndarray::{ArrayView1, ArrayView2};

use crate::{Detector, Error, Fit, Noise, Plan, Setup, Status};
use rhythm_numerics::{
    cosine_fit::CosineFit,
    kernel,
    observed::{FEWEST_TIMES, Observed},
};

struct RowByRow<'a, D: ?Sized> {
    detector: &'a D,
    setup: Setup,
    cosine: Box<dyn Plan>,
}

pub(crate) fn plan<'a, D: Detector + ?Sized>(
    detector: &'a D,
    setup: &Setup,
) -> Result<Box<dyn Plan + 'a>, Error> {
    setup.require_times(detector.name(), FEWEST_TIMES)?;
    setup.refuse_covariates(detector.name())?;
    Ok(Box::new(RowByRow {
        detector,
        setup: setup.clone(),
        cosine: kernel::plan(
            setup.design(),
            CosineFit::new(setup, 1, Noise::INDEPENDENT)?,
        ),
    }))
}

impl<D: Detector + ?Sized> RowByRow<'_, D> {
    fn bare_fit(&self, row: ArrayView1<'_, f64>, observed: &mut Observed) -> Fit {
        let status = observed.load(self.setup.design(), row);
        let series = observed.series(self.setup.periods());
        match status {
            Status::Ok => Fit::new(series.values().len(), self.detector.score(series)),
            status => Fit::untested(series.values().len(), status),
        }
    }
}

impl<D: Detector + ?Sized> Plan for RowByRow<'_, D> {
    fn samples(&self) -> usize {
        self.setup.design().samples()
    }

    fn score_block(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        let mut observed = Observed::default();
        for (score, row) in scores.iter_mut().zip(rows.rows()) {
            *score = self.bare_fit(row, &mut observed).score;
        }
    }

    fn fit_block(&self, rows: ArrayView2<'_, f64>, fits: &mut [Fit]) {
        self.cosine.fit_block(rows, fits);
        let mut observed = Observed::default();
        for (fit, row) in fits.iter_mut().zip(rows.rows()) {
            let cosine = std::mem::replace(fit, self.bare_fit(row, &mut observed));
            if fit.status == Status::Ok {
                (fit.rhythm, fit.flags) = (cosine.rhythm, cosine.flags);
                let score = fit.score;
                fit.rescale(observed.scale.recip());
                self.detector
                    .describe(observed.series(self.setup.periods()), fit);
                fit.rescale(observed.scale);
                // The background is judged by `score` alone.
                fit.score = score;
            }
        }
    }
}
