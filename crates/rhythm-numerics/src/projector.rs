//! Removes what is not rhythm from a batch: the mean, covariates, subjects, a line, correlated
//! noise.
//!
//! Subjects are centred before the noise is whitened, which costs the same however many there are.
//! That is exact for independent noise, and for subjects that are all sampled at the same times.

use std::sync::Arc;

use ndarray::{Array2, ArrayView1, Axis};

use super::{
    lanes::*,
    whitener::{Correlation, Whitener},
};
use rhythm_types::{Covariate, Design, Noise};

/// A term is dropped when the earlier ones leave less than this share of it.
const DEPENDENT: f64 = 1e-12;

/// What to remove from each row of a design. Columns are in time order. A [`Projector`] removes it,
/// and has an example.
#[derive(Clone, Debug)]
pub struct Nuisance {
    columns: Vec<Arc<[f64]>>,
    /// Each subject's samples.
    subjects: Arc<[Vec<usize>]>,
    correlation: Correlation,
    /// The times, with mean 0 and variance 1.
    line: Vec<f64>,
    /// The variance of the line's slope, that of a whitened sample being 1.
    slope_variance: f64,
}

impl Nuisance {
    /// The mean and the design's covariates and subjects, under `noise`.
    pub fn new(design: &Design, noise: Noise) -> Self {
        let mut line = design.in_time_order(design.times());
        let count = line.len() as f64;
        let mean = line.iter().sum::<f64>() / count;
        let sd = (line.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / count).sqrt();
        line.iter_mut()
            .for_each(|time| *time = (*time - mean) / sd.max(f64::MIN_POSITIVE));

        let mut columns = vec![vec![1.0; design.samples()]];
        for column in design
            .covariates()
            .iter()
            .flat_map(|covariate| covariate.columns())
        {
            // Centring keeps a covariate such as a date from being taken for the mean.
            let mean = column.iter().sum::<f64>() / count;
            columns.push(
                design
                    .order()
                    .iter()
                    .map(|&sample| column[sample] - mean)
                    .collect(),
            );
        }
        let subjects = design.subjects().and_then(|subjects| {
            Covariate::categorical("", design.in_time_order(subjects.labels()?)).classes()
        });
        let correlation = Correlation::new(design, noise);
        Self {
            subjects: subjects.unwrap_or_default().into(),
            columns: columns.into_iter().map(Arc::from).collect(),
            slope_variance: noise.trend() * correlation.variance(),
            correlation,
            line,
        }
    }

    /// Nothing at all.
    pub fn none(design: &Design) -> Self {
        Self {
            columns: Vec::new(),
            subjects: Arc::default(),
            ..Self::new(design, Noise::INDEPENDENT)
        }
    }

    /// Also removes the least-squares line.
    #[must_use]
    pub fn with_line(self) -> Self {
        let line = self.line.clone();
        self.with_columns([line])
    }

    /// Also removes these columns.
    #[must_use]
    pub fn with_columns(mut self, columns: impl IntoIterator<Item = Vec<f64>>) -> Self {
        self.columns.extend(columns.into_iter().map(Arc::from));
        self
    }

    /// The same columns under another `noise`.
    #[must_use]
    pub fn with_noise(&self, design: &Design, noise: Noise) -> Self {
        let correlation = Correlation::new(design, noise);
        Self {
            columns: self.columns.clone(),
            subjects: self.subjects.clone(),
            slope_variance: noise.trend() * correlation.variance(),
            correlation,
            line: self.line.clone(),
        }
    }

    /// Whether a centred row is its own residual.
    pub fn is_at_most_the_mean(&self) -> bool {
        self.columns.len() <= 1
            && self.subjects.is_empty()
            && self.correlation.independent
            && self.slope_variance == 0.0
    }

    /// The times, with mean 0 and variance 1.
    pub fn line(&self) -> &[f64] {
        &self.line
    }

    /// All that is removed whole, as the columns of a dense matrix: subjects, the mean, the rest.
    pub fn matrix(&self) -> Array2<f64> {
        let mut matrix = Array2::zeros((self.line.len(), self.subjects.len() + self.columns.len()));
        let mut columns = matrix.columns_mut().into_iter();
        for (samples, mut column) in self.subjects.iter().zip(&mut columns) {
            samples.iter().for_each(|&sample| column[sample] = 1.0);
        }
        for (values, mut column) in self.columns.iter().zip(columns) {
            column.assign(&ArrayView1::from(&**values));
        }
        matrix
    }

    /// The covariance of the noise, trend included, as a dense matrix.
    pub fn covariance(&self) -> Array2<f64> {
        let line = ArrayView1::from(&self.line).insert_axis(Axis(1));
        self.correlation.covariance() + &line * &line.t() * self.slope_variance
    }

    /// The logarithm of the determinant of that covariance in the directions that are not removed,
    /// but for a constant.
    pub fn ln_determinant(&self) -> f64 {
        dispatch!(level(), simd => {
            let mut projector = Projector::new(simd);
            projector.prepare(simd, self, &vec![splat(simd, 1.0); self.line.len()]);
            let along_line = projector.line_squares[0] * self.slope_variance;
            projector.ln_determinants(simd)[0] + along_line.ln_1p()
        })
    }

    /// The noise, without its trend.
    pub fn correlation(&self) -> &Correlation {
        &self.correlation
    }

    /// The variance of the line's slope, that of a whitened sample being 1.
    pub fn slope_variance(&self) -> f64 {
        self.slope_variance
    }
}

/// A [`Nuisance`] fitted to the gaps of one batch.
///
/// ```
/// use rhythm_numerics::{batch::Batch, lanes::*, projector::{Nuisance, Projector}};
/// use rhythm_types::{Covariate, Design, Noise};
///
/// let batches = Covariate::categorical("batch", ["a", "b", "a", "b"]);
/// let design = Design::even(4, 6.0)?.with_covariate(batches)?;
/// let nuisance = Nuisance::new(&design, Noise::INDEPENDENT);
/// dispatch!(level(), simd => {
///     let mut batch = Batch::of_row(simd, &design, &[1.0, 10.0, 3.0, 14.0])?;
///     let mut projector = Projector::new(simd);
///     projector.prepare(simd, &nuisance, &batch.mask);
///     projector.residuals(simd, &nuisance, &mut batch.centred);
///     // The last sample is 2 above the mean of its batch.
///     assert!((batch.centred[3][0] * batch.scale[0] - 2.0).abs() < 1e-12);
///     assert_eq!(projector.df[0], 2.0);
/// });
/// # Ok::<(), rhythm_types::Error>(())
/// ```
pub struct Projector<S: Simd> {
    whitener: Whitener<S>,
    mask: Vec<Lanes<S>>,
    /// 1 over each subject's number of values; 0 if it has none.
    subject_shares: Vec<Lanes<S>>,
    /// The whitened columns, made orthonormal.
    basis: Vec<Lanes<S>>,
    /// The squared length of each whitened column, less the earlier ones; 1 if it was dropped.
    pivots: Vec<Lanes<S>>,
    /// What the columns leave of the whitened line, with length 1. Empty without a trend.
    line: Vec<Lanes<S>>,
    /// The squared length that it had.
    pub line_squares: Lanes<S>,
    /// The share of a row's line that is removed.
    line_share: Lanes<S>,
    /// The values less the columns removed.
    pub df: Lanes<S>,
}

impl<S: Simd> Projector<S> {
    /// An empty projector, to [`Projector::prepare`].
    pub fn new(simd: S) -> Self {
        Self {
            whitener: Whitener::default(),
            mask: Vec::new(),
            subject_shares: Vec::new(),
            basis: Vec::new(),
            pivots: Vec::new(),
            line: Vec::new(),
            line_squares: splat(simd, 0.0),
            line_share: splat(simd, 0.0),
            df: splat(simd, 0.0),
        }
    }

    /// Fits `model` to `mask`.
    #[simd]
    pub fn prepare(&mut self, simd: S, model: &Nuisance, mask: &[Lanes<S>]) {
        let samples = mask.len();
        self.mask.clear();
        self.mask.extend_from_slice(mask);
        self.whitener.prepare(simd, &model.correlation, mask);
        self.df = dot(simd, mask, mask);
        self.subject_shares.clear();
        for subject in model.subjects.iter() {
            let count = total(simd, subject, mask);
            self.subject_shares.push(guarded_inverse(count, 0.5));
            self.df -= count.min(1.0);
        }
        // The mean, which is counted below, is one of the subjects' levels.
        self.df += f64::from(!model.subjects.is_empty());
        self.pivots.clear();
        let mut basis = std::mem::take(&mut self.basis);
        basis.resize(model.columns.len() * samples, splat(simd, 0.0));
        for (index, column) in model.columns.iter().enumerate() {
            let (earlier, rest) = basis.split_at_mut(index * samples);
            let squares = self.orthonormal(simd, model, column, earlier, &mut rest[..samples]);
            let kept = squares.simd_gt(0.0);
            self.pivots.push(kept.select(squares, splat(simd, 1.0)));
            self.df -= only(kept, splat(simd, 1.0));
        }
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        if model.slope_variance > 0.0 {
            line.resize(samples, splat(simd, 0.0));
            self.line_squares = self.orthonormal(simd, model, &model.line, &basis, &mut line);
            let kept = self
                .line_squares
                .mul_add(model.slope_variance, 1.0)
                .sqrt()
                .recip();
            self.line_share = -kept + 1.0;
        }
        (self.basis, self.line) = (basis, line);
    }

    /// Writes what `earlier` leaves of the whitened `column`, with length 1, and returns the
    /// squared length it had. Both are 0 for a dependent column.
    #[inline(always)]
    fn orthonormal(
        &self,
        simd: S,
        model: &Nuisance,
        column: &[f64],
        earlier: &[Lanes<S>],
        out: &mut [Lanes<S>],
    ) -> Lanes<S> {
        for ((out, &mask), &entry) in out.iter_mut().zip(&self.mask).zip(column) {
            *out = mask * entry;
        }
        let whole = dot(simd, out, out);
        // The mean comes first. Whitened, it is no longer a sum of the subjects' levels.
        if !earlier.is_empty() {
            self.centre_subjects(simd, model, out);
        }
        self.whitener
            .apply(simd, &model.correlation, &self.mask, out);
        remove(simd, earlier, out);
        let squares = dot(simd, out, out);
        let inverse = guarded_inverse(squares, whole.mul_add(DEPENDENT, 1e-24));
        let shrink = inverse.sqrt();
        for value in out {
            *value *= shrink;
        }
        only(inverse.simd_gt(0.0), squares)
    }

    #[inline(always)]
    fn centre_subjects(&self, simd: S, model: &Nuisance, values: &mut [Lanes<S>]) {
        for (subject, &share) in model.subjects.iter().zip(&self.subject_shares) {
            let mean = total(simd, subject, values) * share;
            for &sample in subject {
                values[sample] -= mean * self.mask[sample];
            }
        }
    }

    /// Whitens `values`, which are 0 in gaps, and removes the columns, but nothing of the trend.
    #[simd]
    pub fn remove_columns(&self, simd: S, model: &Nuisance, values: &mut [Lanes<S>]) {
        self.centre_subjects(simd, model, values);
        self.whitener
            .apply(simd, &model.correlation, &self.mask, values);
        remove(simd, &self.basis, values);
    }

    /// How far `values`, without the columns, reach along the line.
    #[inline(always)]
    pub fn along_line(&self, simd: S, values: &[Lanes<S>]) -> Lanes<S> {
        dot(simd, &self.line, values)
    }

    #[inline(always)]
    fn shrink_line(&self, simd: S, values: &mut [Lanes<S>]) {
        let along = self.along_line(simd, values);
        add_multiple(values, -along * self.line_share, &self.line);
    }

    /// Replaces `values`, which are 0 in gaps, by their whitened residuals.
    #[simd]
    pub fn residuals(&self, simd: S, model: &Nuisance, values: &mut [Lanes<S>]) {
        self.remove_columns(simd, model, values);
        self.shrink_line(simd, values);
    }

    /// Writes the residuals of a template that all rows share, scaled to length 1. Their dot product
    /// with a row's residuals, squared, is the sum of squares that the template explains. They are 0
    /// where nothing of the template is left.
    #[simd]
    pub fn unit_residuals(
        &self,
        simd: S,
        model: &Nuisance,
        template: &[f64],
        out: &mut [Lanes<S>],
    ) {
        self.orthonormal(simd, model, template, &self.basis, out);
        self.shrink_line(simd, out);
        let shrink = guarded_inverse(dot(simd, out, out), DEPENDENT).sqrt();
        for value in out {
            *value *= shrink;
        }
    }

    /// Turns residuals into weights: their dot product with any plain column is that of the
    /// residuals with the column's residuals.
    #[simd]
    pub fn to_weights(&self, simd: S, model: &Nuisance, residuals: &mut [Lanes<S>]) {
        self.shrink_line(simd, residuals);
        self.whitener
            .transposed(simd, &model.correlation, &self.mask, residuals);
        self.centre_subjects(simd, model, residuals);
    }

    /// Writes the weights of `values`, and returns the sum of squares of their residuals.
    #[simd]
    pub fn weigh(
        &self,
        simd: S,
        model: &Nuisance,
        values: &[Lanes<S>],
        weights: &mut [Lanes<S>],
    ) -> Lanes<S> {
        weights.copy_from_slice(values);
        self.residuals(simd, model, weights);
        let squares = dot(simd, weights, weights);
        self.to_weights(simd, model, weights);
        squares
    }

    /// The variance of the sum of the noise times `weights`, trend included.
    #[simd]
    pub fn variance_of(&self, simd: S, model: &Nuisance, weights: &[Lanes<S>]) -> Lanes<S> {
        let mut slope = splat(simd, 0.0);
        for (weight, &time) in weights.iter().zip(&model.line) {
            slope = weight.mul_add(time, slope);
        }
        self.whitener.variance_of(simd, &model.correlation, weights)
            + slope * slope * model.slope_variance
    }

    /// ln |Σ| + ln |XᵀΣ⁻¹X|, for the restricted likelihood of noise Σ (without its trend) once the
    /// columns X are removed.
    #[simd]
    pub fn ln_determinants(&self, simd: S) -> Lanes<S> {
        let mut total = self.whitener.ln_determinant(simd);
        for &pivot in &self.pivots {
            total += ln(pivot);
        }
        total
    }

    /// The mask that it was prepared for.
    pub fn mask(&self) -> &[Lanes<S>] {
        &self.mask
    }
}

#[inline(always)]
fn total<S: Simd>(simd: S, samples: &[usize], values: &[Lanes<S>]) -> Lanes<S> {
    let mut total = splat(simd, 0.0);
    for &sample in samples {
        total += values[sample];
    }
    total
}

#[inline(always)]
fn remove<S: Simd>(simd: S, orthonormal: &[Lanes<S>], values: &mut [Lanes<S>]) {
    for column in orthonormal.chunks_exact(values.len()) {
        let along = dot(simd, column, values);
        add_multiple(values, -along, column);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};

    use super::*;
    use crate::{linalg::symmetric_eigen, whitener::Colouring};

    const TIMES: [f64; 9] = [0.0, 0.0, 1.0, 2.5, 2.5, 2.5, 3.5, 4.5, 7.0];

    fn noise() -> Noise {
        let correlated = Noise::ar1(0.6).unwrap().with_white(0.3).unwrap();
        correlated.with_shared(0.4).unwrap()
    }

    /// The covariance of the samples `kept`, written out from the definition of [`Noise`].
    fn covariance(kept: &[usize]) -> Array2<f64> {
        let count = |i: usize| kept.iter().filter(|&&j| TIMES[j] == TIMES[i]).count() as f64;
        let sd = |i| (0.4 / 0.6 + 1.0 / count(i)).sqrt();
        Array2::from_shape_fn((kept.len(), kept.len()), |(a, b)| {
            let (i, j) = (kept[a], kept[b]);
            if TIMES[i] == TIMES[j] {
                0.4 / 0.6 + f64::from(i == j)
            } else {
                sd(i) * sd(j) * 0.7 * 0.6_f64.powf((TIMES[i] - TIMES[j]).abs())
            }
        })
    }

    #[test]
    fn the_filter_agrees_with_dense_algebra() {
        let kept = [0, 1, 3, 5, 6, 8];
        let values = Array1::from(vec![0.3, -1.0, 2.0, 0.5, -0.7, 1.1]);
        let model = Nuisance::new(&Design::new(TIMES).unwrap(), noise());
        let (squares, weights, variance, determinants) = dispatch!(level(), simd => {
            let (mut mask, mut row, mut weights) = (zeros(simd, 9), zeros(simd, 9), zeros(simd, 9));
            for (&sample, &value) in kept.iter().zip(&values) {
                (mask[sample], row[sample]) = (splat(simd, 1.0), splat(simd, value));
            }
            let mut projector = Projector::new(simd);
            projector.prepare(simd, &model, &mask);
            let squares = projector.weigh(simd, &model, &row, &mut weights)[0];
            let variance = projector.variance_of(simd, &model, &row)[0];
            (squares, kept.map(|i| weights[i][0]), variance, projector.ln_determinants(simd)[0])
        });

        let sigma = covariance(&kept);
        let (roots, vectors) = symmetric_eigen(sigma.view()).unwrap();
        let inverse = (&vectors / &roots).dot(&vectors.t());
        let mean = inverse.dot(&values).sum() / inverse.sum();
        let expected = inverse.dot(&(&values - mean));
        assert!(
            weights
                .iter()
                .zip(&expected)
                .all(|(a, b)| (a - b).abs() < 1e-10)
        );
        assert!((squares - expected.dot(&values)).abs() < 1e-10);
        assert!((variance - sigma.dot(&values).dot(&values)).abs() < 1e-10);
        assert!((determinants - (roots.product() * inverse.sum()).ln()).abs() < 1e-10);
    }

    #[test]
    fn the_dense_covariance_is_the_stated_one() {
        let dense = Nuisance::new(&Design::new(TIMES).unwrap(), noise()).covariance();
        let error = dense - covariance(&[0, 1, 2, 3, 4, 5, 6, 7, 8]);
        assert!(error.iter().all(|error| error.abs() < 1e-12));
    }

    #[test]
    fn subjects_are_a_covariate_by_other_means() {
        let labels = || (0..12).map(|sample| (sample % 3).to_string());
        let design = Design::replicated(4, 6.0, 3).unwrap();
        let followed = design.clone().with_subjects(labels()).unwrap();
        let classes = design
            .with_covariate(Covariate::categorical("", labels()))
            .unwrap();
        for (noise, gap) in [(noise(), 12), (Noise::INDEPENDENT, 4)] {
            let [quick, slow] = [&followed, &classes].map(|design| {
                dispatch!(level(), simd => {
                    let model = Nuisance::new(design, noise);
                    let mask: Vec<_> = (0..12).map(|i| splat(simd, f64::from(i != gap))).collect();
                    let row: Vec<_> = (0..12).map(|i| mask[i] * (i as f64).powi(2).sin()).collect();
                    let (mut projector, mut weights) = (Projector::new(simd), zeros(simd, 12));
                    projector.prepare(simd, &model, &mask);
                    let squares = projector.weigh(simd, &model, &row, &mut weights);
                    let all = weights.into_iter().chain([squares, projector.df]);
                    all.map(|lanes| lanes[0]).collect::<Vec<_>>()
                })
            });
            approx::assert_abs_diff_eq!(quick[..], slow[..], epsilon = 1e-10);
        }
    }

    #[test]
    fn colouring_gives_the_stated_covariance() {
        let colouring = Colouring::new(&Correlation::new(&Design::new(TIMES).unwrap(), noise()));
        let mut responses = Array2::<f64>::eye(9);
        for mut impulse in responses.rows_mut() {
            colouring.apply(impulse.as_slice_mut().unwrap());
        }
        let error = responses.t().dot(&responses) - covariance(&[0, 1, 2, 3, 4, 5, 6, 7, 8]);
        assert!(error.iter().all(|error| error.abs() < 1e-12));
    }
}
