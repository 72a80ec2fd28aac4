//! A detector of your own that is built like the built-in ones: eight rows at a time, with gaps,
//! covariates and correlated noise. It looks for a square wave, as of a gene that is on or off.

use rhythm::{
    Analysis, Covariate, Design, Detector, Error, Fit, Noise, Plan, Series, Setup,
    methods::Cosinor,
    numerics::{
        batch::{Batch, Needs},
        cosine_fit::{self, CosineFit},
        kernel::{self, Kernel, evidence, if_varying, prior_squares},
        lanes::*,
        projector::{Nuisance, Projector},
    },
    sim::{NoiseModel, Shape, Simulation, conformance},
};

/// The times of switching on that are tried, over half a cycle. The other half only changes a sign.
const PHASES: usize = 12;

#[derive(Clone, PartialEq)]
struct Switch;

impl Detector for Switch {
    fn name(&self) -> &str {
        "switch"
    }

    fn score(&self, series: Series<'_>) -> f64 {
        rhythm::score_by_plan(self, series)
    }

    fn uses_noise(&self) -> bool {
        true
    }

    fn plan(&self, setup: &Setup) -> Result<Box<dyn Plan + '_>, Error> {
        setup.require_times(self.name(), Needs::LEAST.times)?;
        let (design, period) = (setup.design(), setup.periods().middle());
        // A batch holds its samples in time order.
        let times = design.in_time_order(design.times());
        let wave = |phase: usize| {
            let start = 0.5 * phase as f64 / PHASES as f64;
            let is_on = |time: &f64| (time / period - start).rem_euclid(1.0) < 0.5;
            times.iter().map(is_on).map(f64::from).collect()
        };
        let kernel = SwitchKernel {
            waves: (0..PHASES).map(wave).collect(),
            nuisance: Nuisance::new(design, setup.noise()),
            prior_df: setup.prior_df(),
            cosine: CosineFit::new(setup, 1, Noise::INDEPENDENT)?,
        };
        Ok(kernel::plan(design, kernel))
    }
}

/// What is computed once for a design. Threads share it.
struct SwitchKernel {
    waves: Vec<Vec<f64>>,
    nuisance: Nuisance,
    prior_df: f64,
    cosine: CosineFit,
}

/// One thread's room.
struct Work<S: Simd> {
    projector: Projector<S>,
    /// Each wave without the nuisance, with length 1.
    waves: Vec<Vec<Lanes<S>>>,
    residuals: Vec<Lanes<S>>,
    cosine: cosine_fit::Work<S>,
}

impl Kernel for SwitchKernel {
    type Work<S: Simd> = Work<S>;

    fn needs(&self) -> Needs {
        self.cosine.needs()
    }

    fn work<S: Simd>(&self, simd: S) -> Work<S> {
        let row = zeros(simd, self.waves[0].len());
        Work {
            projector: Projector::new(simd),
            waves: vec![row.clone(); PHASES],
            residuals: row,
            cosine: self.cosine.work(simd),
        }
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>) -> Lanes<S> {
        let (simd, projector) = (batch.simd, &mut work.projector);
        // All of this depends only on where the gaps are.
        if batch.new_mask {
            projector.prepare(simd, &self.nuisance, &batch.mask);
            for (wave, out) in self.waves.iter().zip(&mut work.waves) {
                projector.unit_residuals(simd, &self.nuisance, wave, out);
            }
        }
        work.residuals.copy_from_slice(&batch.centred);
        projector.residuals(simd, &self.nuisance, &mut work.residuals);
        let squares = dot(simd, &work.residuals, &work.residuals);
        let mut explained = splat(simd, 0.0);
        for wave in &work.waves {
            let along = dot(simd, wave, &work.residuals);
            explained = explained.max(along * along);
        }
        let unexplained = -explained / (squares + prior_squares(batch, self.prior_df)) + 1.0;
        let df = projector.df - 1.0 + self.prior_df;
        if_varying(batch, squares, evidence(unexplained, df))
    }

    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Work<S>, fits: &mut [Fit]) {
        self.cosine.estimate(batch, &mut work.cosine, fits);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    conformance::check(&Switch)?;

    let data = Simulation::new(Design::even(24, 2.0)?)
        .rows(500, 4500)
        .waveform(Shape::Square)
        .noise(NoiseModel::default().ar1(0.4)?)
        .missing(0.05)?
        .run()?;
    // Every third sample comes from a second batch, which reads higher.
    let second = |sample: usize| sample.is_multiple_of(3);
    let batches = (0..24).map(|sample| if second(sample) { "b" } else { "a" });
    let design =
        (data.design().clone()).with_covariate(Covariate::categorical("batch", batches))?;
    let mut values = data.values().to_owned();
    for ((_, sample), value) in values.indexed_iter_mut() {
        *value += 3.0 * f64::from(second(sample));
    }

    let analysis = Analysis::new().detector(Switch).detector(Cosinor::new());
    for findings in analysis.run(&values, &design)?.findings() {
        let (rhythms, noise) = findings.p().split_at(500);
        let called = |p: &[f64]| p.iter().filter(|&&p| p < 0.05).count();
        println!(
            "{}: p < 0.05 for {} of 500 square waves and {} of 4500 rows of noise",
            findings.method(),
            called(rhythms),
            called(noise)
        );
    }
    Ok(())
}
