use std::f64::consts::TAU;

use rhythm_core::{
    Noise, Setup,
    ndarray::{Array2, ArrayView2, Axis, concatenate},
    numerics::{linalg::extend_basis, projector::Nuisance},
};

/// The space of a row's values, split into what is ignored, what is tested and what is left.
///
/// Each part is a matrix of orthonormal columns.
#[derive(Clone, Debug)]
pub struct Subspaces {
    /// The table's column for each row of the matrices.
    pub(super) order: Vec<usize>,
    pub(super) tested: Vec<Array2<f64>>,
    pub(super) residual: Array2<f64>,
    /// The part of the residual space that a rhythm's shape reaches, in that space's coordinates.
    pub(super) harmonics: Array2<f64>,
    /// Likewise, the part in which the replicates of a time are equal.
    pub(super) between_times: Array2<f64>,
}

impl Subspaces {
    /// The `ignored` columns, such as the mean, then each block of `tested` ones, and the rest.
    /// Row `i` of these matrices stands for the table's column `order[i]`.
    pub fn new(order: Vec<usize>, ignored: ArrayView2<'_, f64>, tested: &[Array2<f64>]) -> Self {
        let mut taken = extend_basis(Array2::zeros((order.len(), 0)).view(), ignored);
        let mut blocks = Vec::new();
        for block in tested {
            let block = extend_basis(taken.view(), block.view());
            taken = concatenate![Axis(1), taken, block];
            blocks.extend((block.ncols() > 0).then_some(block));
        }
        let residual = extend_basis(taken.view(), Array2::eye(order.len()).view());
        let harmonics = Array2::zeros((residual.ncols(), 0));
        Self {
            order,
            tested: blocks,
            residual,
            between_times: harmonics.clone(),
            harmonics,
        }
    }

    /// The split for a cosine of the setup's likeliest period, in time order.
    pub fn of_rhythm(setup: &Setup) -> Self {
        let design = setup.design();
        let ignored = Nuisance::new(design, Noise::INDEPENDENT).matrix();
        let mut spaces = Self::new(
            design.order().to_vec(),
            ignored.view(),
            &[waves(setup, 1.0)],
        );
        let shape = concatenate![Axis(1), waves(setup, 2.0), waves(setup, 3.0)];
        let times = Array2::from_shape_fn(
            (design.samples(), design.replicates().len()),
            |(sample, time)| f64::from(design.replicates()[time].contains(&sample)),
        );
        [spaces.harmonics, spaces.between_times] = [shape, times].map(|columns| {
            extend_basis(
                spaces.harmonics.view(),
                spaces.residual.t().dot(&columns).view(),
            )
        });
        spaces
    }

    /// The number of directions that are left.
    pub fn residual_df(&self) -> usize {
        self.residual.ncols()
    }

    /// What a covariance of the samples implies for the directions that are left.
    pub(super) fn restrict(&self, covariance: &Array2<f64>) -> Array2<f64> {
        self.residual.t().dot(covariance).dot(&self.residual)
    }

    /// A matrix over the directions that are left, as one over the samples.
    pub(super) fn embed(&self, matrix: &Array2<f64>) -> Array2<f64> {
        self.residual.dot(matrix).dot(&self.residual.t())
    }

    /// For each of the table's columns, its row in the matrices.
    pub(super) fn places(&self) -> Vec<usize> {
        let mut places: Vec<usize> = (0..self.order.len()).collect();
        places.sort_by_key(|&place| self.order[place]);
        places
    }
}

/// The cosine and sine of one harmonic of the likeliest period, as columns in time order.
pub(crate) fn waves(setup: &Setup, harmonic: f64) -> Array2<f64> {
    let design = setup.design();
    let times = design.in_time_order(design.times());
    Array2::from_shape_fn((times.len(), 2), |(sample, wave)| {
        let turns = harmonic * (times[sample] - design.start()) / setup.likeliest_period();
        [f64::cos, f64::sin][wave](TAU * turns)
    })
}

/// What the setup removes from a row under `noise`, and that cosine too.
pub(crate) fn nuisance_and_rhythm(setup: &Setup, noise: Noise) -> Nuisance {
    let waves = waves(setup, 1.0);
    let columns = waves.columns().into_iter().map(|column| column.to_vec());
    Nuisance::new(setup.design(), noise).with_columns(columns)
}
