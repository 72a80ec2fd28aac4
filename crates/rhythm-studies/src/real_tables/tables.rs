//! The published tables, each with the scale that its authors give.

use rhythm::{
    Design,
    io::{Source, TableReader},
    ndarray::{Array1, Array2, Axis},
    numerics::blocks::columns,
    prep::size_factors,
};

use crate::{Data, Result};

/// The peers are told this. The default is not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    Counts,
    Linear,
    Log,
}

#[derive(Clone)]
pub(super) struct Measured {
    pub(super) ids: Vec<String>,
    pub(super) values: Array2<f64>,
    pub(super) design: Design,
    pub(super) scale: Scale,
}

impl Measured {
    /// The samples of a file whose names start with `prefix`.
    pub(super) fn read(
        data: &Data,
        reader: &TableReader,
        file: &str,
        prefix: &str,
        scale: Scale,
    ) -> Result<Self> {
        let table = reader.read(Source::open(data.0.join(file))?)?.table;
        let samples: Vec<usize> = (0..table.design().samples())
            .filter(|&sample| table.sample_names()[sample].starts_with(prefix))
            .collect();
        Ok(Self {
            ids: table.ids().to_vec(),
            values: columns(table.values(), &samples),
            design: Design::new(samples.iter().map(|&sample| table.design().times()[sample]))?,
            scale,
        })
    }

    pub(super) fn samples(&self, samples: &[usize]) -> Result<Self> {
        Ok(Self {
            values: columns(self.values.view(), samples),
            design: self.design.select(samples)?,
            ..self.clone()
        })
    }

    /// The rows that a careful user would keep: 10 reads, or 1 unit, on average.
    pub(super) fn expressed(&self) -> Vec<usize> {
        let least = match self.scale {
            Scale::Counts => 10.0,
            Scale::Linear => 1.0,
            Scale::Log => f64::NEG_INFINITY,
        };
        let (means, sds) = (
            self.values.sum_axis(Axis(1)) / self.values.ncols() as f64,
            self.values.std_axis(Axis(1), 0.0),
        );
        (0..means.len())
            .filter(|&row| means[row] >= least && sds[row] > 0.0)
            .collect()
    }

    pub(super) fn logs(&self) -> Array2<f64> {
        match self.scale {
            Scale::Counts => {
                (&self.values / &Array1::from(size_factors(self.values.view())) + 1.0).log2()
            }
            Scale::Linear => (&self.values + 0.25).log2(),
            Scale::Log => self.values.clone(),
        }
    }
}
