//! Fisher's G test (Fisher 1929; Wichert, Fokianos & Strimmer 2004).
//!
//! **Statistic.** The largest ordinate of the periodogram over their sum, leaving out the Nyquist
//! frequency. The period is that ordinate's, so only Fourier periods of the design can be found.
//!
//! **Assumptions.** Even times and independent normal noise. Replicates are averaged, and gaps and
//! uneven times interpolated. As in Wu et al. (2014), a row whose strongest period is outside the
//! range keeps its published p and gets a calibrated p of 1.
//!
//! **Cost.** One FFT of n values for two rows.

use std::sync::Arc;

use rhythm_core::{
    Error, Fit, Flags, Plan, Rhythm, Setup, Status,
    numerics::{
        batch::{Batch, Needs},
        kernel::{Kernel, evidence, if_varying},
        lanes::*,
    },
};
use rustfft::{Fft, FftPlanner, num_complex::Complex64};

use crate::{
    resample::{EvenGrid, interpolating},
    single::{broadcast, planned_detector},
};

pub(crate) const NAME: &str = "fisher";

/// Fewer values have a single ordinate, so nothing to compare it with.
const FEWEST: usize = 5;

/// Fisher's G test. See the [module](self) for the method.
///
/// ```
/// use rhythm_core::{Detector, PeriodRange, Series};
///
/// let times: Vec<f64> = (0..12).map(|i| 4.0 * f64::from(i)).collect();
/// let values = [5.1, 4.0, 2.2, 0.9, 2.0, 3.8, 5.0, 4.1, 1.9, 1.2, 2.1, 4.2];
/// let fit = rhythm_methods::Fisher::new().fit(Series::new(&times, &values, PeriodRange::CIRCADIAN)?)?;
/// assert_eq!(fit.rhythm.unwrap().period, 24.0);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fisher;

impl Fisher {
    /// The test has no settings.
    pub const fn new() -> Self {
        Self
    }

    fn prepare(&self, setup: &Setup) -> Result<Box<dyn Plan>, Error> {
        setup.refuse_covariates(NAME)?;
        setup.require_times(NAME, FEWEST)?;
        let (grid, periods) = (EvenGrid::new(setup.design()), setup.periods());
        let (transform, length) = (Transform::new(grid.size), grid.size as f64 * grid.step);
        let mut in_range = (1..=transform.ordinates())
            .map(|k| k as f64)
            .filter(|k| periods.contains(length / k));
        let Some(first) = in_range.next() else {
            let nearest = (length / periods.middle())
                .round()
                .clamp(1.0, transform.ordinates() as f64);
            let reason = format!(
                "none of its Fourier periods lies in the range {periods}; the nearest is {:.6}",
                length / nearest
            );
            return Err(Error::unsuitable(NAME, reason));
        };
        let kernel = FisherKernel {
            in_range: (first, in_range.next_back().unwrap_or(first)),
            transform,
            start: grid.start,
            length,
        };
        Ok(interpolating(setup.design(), grid, kernel))
    }
}

planned_detector!(Fisher);

/// The periodogram of evenly spaced values: |Σ x·exp(−2πi·jk/n)|² / n for k = 1 to ⌊(n − 1)/2⌋.
///
/// ```
/// let ordinates = rhythm_methods::fisher::periodogram(&[1.0, 0.0, -1.0, 0.0, 1.0, 0.0, -1.0, 0.0]);
/// assert!(ordinates[0] < 1e-12 && (ordinates[1] - 2.0).abs() < 1e-12);
/// ```
pub fn periodogram(values: &[f64]) -> Vec<f64> {
    let transform = Transform::new(values.len().max(1));
    dispatch!(level(), simd => {
        let mut work = transform.work(simd);
        transform.run(simd, &broadcast(simd, values), splat(simd, 1.0), &mut work);
        work.power.iter().map(|power| power[0] / values.len() as f64).collect()
    })
}

/// The chance that the largest of `ordinates` independent ordinates takes the share `g` or more.
///
/// ```
/// assert!((rhythm_methods::fisher::p_value(0.75, 2) - 0.5).abs() < 1e-15);
/// ```
pub fn p_value(g: f64, ordinates: usize) -> f64 {
    dispatch!(level(), simd => p_values(splat(simd, g), ordinates)[0])
}

/// Up to here, powers by repeated squaring are precise enough for a sum that cancels.
const FEW_ORDINATES: usize = 40;

#[simd]
fn p_values<S: Simd>(g: Lanes<S>, ordinates: usize) -> Lanes<S> {
    let (m, one) = (ordinates as f64, splat(g.simd, 1.0));
    let (mut p, mut ways, mut going) = (g * 0.0, -1.0, g.simd_lt(one));
    for j in (1..=ordinates).map(|j| j as f64) {
        ways *= -(m - j + 1.0) / j;
        let (share, rest) = (g * j, one - g * j);
        going &= rest.simd_gt(0.0);
        let term = if ordinates <= FEW_ORDINATES {
            power(rest, ordinates - 1) * ways
        } else {
            // What rounding took from `rest` would be raised to the power too.
            exp((ln(rest) + (one - rest - share) / rest) * (m - 1.0)) * ways
        };
        p += only(going, term);
        // 1 − p is below exp(−first term), and the sum would cancel to worse than that.
        going &=
            term.abs().simd_gt(p.abs() * 1e-14) & if j > 1.0 { one } else { term }.simd_le(16.0);
        if going.all_false() {
            break;
        }
    }
    g.is_nan().select(g, p.clamp(0.0, 1.0))
}

struct Transform(Arc<dyn Fft<f64>>);

struct Spectrum<S: Simd> {
    buffer: Vec<Complex64>,
    scratch: Vec<Complex64>,
    coefficients: Vec<[Lanes<S>; 2]>,
    power: Vec<Lanes<S>>,
    /// The largest ordinate's share, and its index.
    winner: [Lanes<S>; 2],
}

impl Transform {
    fn new(size: usize) -> Self {
        Self(FftPlanner::new().plan_fft_forward(size))
    }

    fn ordinates(&self) -> usize {
        (self.0.len() - 1) / 2
    }

    fn work<S: Simd>(&self, simd: S) -> Spectrum<S> {
        Spectrum {
            buffer: vec![Complex64::ZERO; LANES / 2 * self.0.len()],
            scratch: vec![Complex64::ZERO; self.0.get_inplace_scratch_len()],
            coefficients: vec![[splat(simd, 0.0); 2]; self.ordinates()],
            power: zeros(simd, self.ordinates()),
            winner: [splat(simd, 0.0); 2],
        }
    }

    /// Transforms `values` times `factor`, two rows as one complex series.
    #[simd]
    fn run<S: Simd>(&self, simd: S, values: &[Lanes<S>], factor: Lanes<S>, work: &mut Spectrum<S>) {
        let size = self.0.len();
        for (sample, &value) in values.iter().enumerate() {
            for (pair, &[re, im]) in (value * factor).as_chunks::<2>().0.iter().enumerate() {
                work.buffer[pair * size + sample] = Complex64::new(re, im);
            }
        }
        self.0
            .process_with_scratch(&mut work.buffer, &mut work.scratch);
        for (k, (coefficient, power)) in
            (1..).zip(work.coefficients.iter_mut().zip(&mut work.power))
        {
            let (mut re, mut im) = ([0.0; LANES], [0.0; LANES]);
            for pair in 0..LANES / 2 {
                let (up, down) = (
                    work.buffer[pair * size + k],
                    work.buffer[pair * size + size - k],
                );
                (re[2 * pair], re[2 * pair + 1]) = (up.re + down.re, up.im + down.im);
                (im[2 * pair], im[2 * pair + 1]) = (up.im - down.im, down.re - up.re);
            }
            let (re, im) = (
                Lanes::load_array(simd, re) * 0.5,
                Lanes::load_array(simd, im) * 0.5,
            );
            (*coefficient, *power) = ([re, im], re.mul_add(re, im * im));
        }
    }
}

struct FisherKernel {
    transform: Transform,
    start: f64,
    /// The longest Fourier period.
    length: f64,
    /// The fewest and most cycles in that length that the period range allows.
    in_range: (f64, f64),
}

impl Kernel for FisherKernel {
    type Work<S: Simd> = Spectrum<S>;

    fn needs(&self) -> Needs {
        Needs::times(FEWEST)
    }

    fn work<S: Simd>(&self, simd: S) -> Spectrum<S> {
        self.transform.work(simd)
    }

    #[simd]
    fn score<S: Simd>(&self, batch: &Batch<S>, work: &mut Spectrum<S>) -> Lanes<S> {
        let simd = batch.simd;
        // Rows that share a transform must be of one size, or one would drown in the other's rounding.
        self.transform.run(
            simd,
            &batch.centred,
            guarded_inverse(batch.squares.sqrt(), 0.0),
            work,
        );
        let (mut total, mut best, mut index) =
            (splat(simd, 0.0), splat(simd, 0.0), splat(simd, 0.0));
        for (k, &power) in work.power.iter().enumerate() {
            // A lone spike has a flat spectrum; rounding must not pick its winner.
            let better = power.simd_gt(best * (1.0 + 1e-10));
            (best, index) = (
                better.select(power, best),
                better.select(splat(simd, k as f64), index),
            );
            total += power;
        }
        work.winner = [best / total, index];
        let df = splat(simd, 2.0 * (work.power.len() - 1) as f64);
        let in_range =
            (index + 1.0).simd_ge(self.in_range.0) & (index + 1.0).simd_le(self.in_range.1);
        let scores = in_range.select(
            evidence(-best / total + 1.0, df),
            splat(simd, f64::NEG_INFINITY),
        );
        if_varying(batch, total * batch.squares / batch.count, scores)
    }

    #[simd]
    fn describe<S: Simd>(&self, batch: &Batch<S>, work: &mut Spectrum<S>, fits: &mut [Fit]) {
        let [g, index] = work.winner;
        let part = |part: usize| {
            Lanes::from_fn(batch.simd, |lane| {
                work.coefficients[index[lane] as u32 as usize][part][lane]
            })
        };
        let (re, im) = (part(0), part(1));
        let period = splat(batch.simd, self.length) / (index + 1.0);
        let peak_time = angle(re, -im).mul_add(period, self.start);
        let amplitude = (re.mul_add(re, im * im) * batch.squares).sqrt() * 2.0 / batch.count;
        let p = p_values(g, work.power.len());
        for (lane, fit) in fits
            .iter_mut()
            .enumerate()
            .filter(|(_, fit)| fit.is_tested())
        {
            fit.flags
                .set(Flags::OUTSIDE_RANGE, fit.status == Status::NoPeak);
            fit.status = Status::Ok;
            fit.statistic = Some(g[lane]);
            fit.p_nominal = Some(p[lane]);
            fit.rhythm = Some(Rhythm::new(
                period[lane],
                peak_time[lane],
                amplitude[lane],
                0.0,
            ));
        }
    }
}
