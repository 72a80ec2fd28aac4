//! The model against simulated truth, its invariants, and awkward rows.

mod accuracy;
mod awkward;
mod invariants;

use rhythm_core::{Design, ndarray::aview1};
use rhythm_recordings::{PeriodAnalysis, Recording};

/// One series, measured but not tested.
fn measure(times: &[f64], values: &[f64]) -> Recording {
    measure_by(PeriodAnalysis::new(), times, values)
}

fn measure_by(analysis: PeriodAnalysis, times: &[f64], values: &[f64]) -> Recording {
    let row = aview1(values).insert_axis(rhythm_core::ndarray::Axis(0));
    let measured = analysis.untested().run(row, &Design::new(times).unwrap());
    measured.unwrap().recordings()[0].clone()
}

fn times(count: u32, step: f64) -> Vec<f64> {
    (0..count).map(|at| f64::from(at) * step).collect()
}

/// Period 25, first peak at 6, amplitude 2·exp(−0.01 t), on a falling baseline with a little noise.
fn well(time: f64) -> f64 {
    let wave = ((time - 6.0) * std::f64::consts::TAU / 25.0).cos();
    20.0 + 9.0 * (-time / 50.0).exp()
        + 2.0 * (-0.01 * time).exp() * wave
        + 0.03 * (1e3 * time * time).sin()
}
