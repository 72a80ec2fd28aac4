use rhythm_core::{
    Background, Error, Sampler, Series, Setup,
    ndarray::{ArrayView2, ArrayViewMut1, ArrayViewMut2},
};

use rhythm_noise::marginals::{Class, Marginals, Ranks};

use crate::draw::draw_by_plan;

pub(crate) const NAME: &str = "permutation";

/// A row's own values in random order (Futschik & Herzel 2008).
///
/// Gaps stay where they are, and covariate effects are removed first. Rows are judged against the
/// pooled shuffles of rows with a similar distribution and number of values. It is exact for
/// independent noise, and far too generous for correlated noise.
///
/// ```
/// let calibration = rhythm_null::Calibration::new().background(rhythm_null::Permutation);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Permutation;

impl Background for Permutation {
    fn name(&self) -> &str {
        NAME
    }

    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        draw_by_plan(self, like, normals, out);
    }

    fn plan<'a>(
        &'a self,
        setup: &Setup,
        table: ArrayView2<'a, f64>,
    ) -> Result<Box<dyn Sampler + 'a>, Error> {
        Ok(Box::new(Shuffles {
            marginals: Marginals::new(setup.design(), table)?,
            samples: table.ncols(),
        }))
    }
}

struct Shuffles<'a> {
    marginals: Marginals<'a>,
    samples: usize,
}

impl Sampler for Shuffles<'_> {
    fn normals(&self) -> usize {
        self.samples
    }

    fn stratum(&self, row: usize) -> Option<u32> {
        self.marginals.class(row).map(Class::number)
    }

    fn likeness(&self, row: usize) -> f64 {
        self.marginals.likeness(row)
    }

    fn draw_block(
        &self,
        rows: &[usize],
        normals: ArrayView2<'_, f64>,
        mut out: ArrayViewMut2<'_, f64>,
    ) {
        let (mut draw, mut ranks) = (vec![0.0; self.samples], Ranks::default());
        for ((&row, normals), out) in rows.iter().zip(normals.rows()).zip(out.rows_mut()) {
            ArrayViewMut1::from(&mut draw).assign(&normals);
            self.marginals.with_values(row, &mut draw, &mut ranks, out);
        }
    }
}
