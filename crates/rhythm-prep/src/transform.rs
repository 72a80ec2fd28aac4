use std::fmt;

use ndarray::{ArrayView2, CowArray, Ix2};

use crate::{
    Error, log_counts, log2,
    recognise::{self, Kind},
    size_factors,
};

/// The scale on which to look for rhythms.
///
/// ```
/// use rhythm_prep::Transform;
///
/// let values = ndarray::array![[0.3, -1.2, 0.8]];
/// let (same, applied) = Transform::Auto.apply(values.view())?;
/// assert!(same.is_view() && !applied.is_log2());
/// # Ok::<(), rhythm_prep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transform {
    /// [`Transform::Counts`] for a table that looks like read counts, [`Transform::Log2`] for positive
    /// values whose noise grows with their level, and otherwise [`Transform::None`]. To a table with
    /// zeros it adds the lowest tenth of the other values, and not 1.
    #[default]
    Auto,
    /// The values as they are.
    None,
    /// log2 of each value, or of the value plus 1 if the table holds a zero.
    Log2,
    /// Read counts: [`size_factors`], then [`log_counts`].
    Counts,
}

impl Transform {
    /// Every transform.
    pub const ALL: [Self; 4] = [Self::Auto, Self::None, Self::Log2, Self::Counts];

    /// The name on the command line, such as `log2`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::None => "none",
            Self::Log2 => "log2",
            Self::Counts => "counts",
        }
    }

    /// The transform that [`Transform::Auto`] stands for on this table; any other is itself. Where
    /// the values leave it open, it stays `Auto`.
    #[must_use]
    pub fn resolve(self, values: ArrayView2<'_, f64>) -> Self {
        match self {
            Self::Auto => Self::suited_to(values).unwrap_or(self),
            chosen => chosen,
        }
    }

    fn suited_to(values: ArrayView2<'_, f64>) -> Result<Self, Error> {
        Ok(match recognise::kind(values)? {
            Kind::Additive => Self::None,
            Kind::Multiplicative => Self::Log2,
            Kind::Counts => Self::Counts,
        })
    }

    /// The values on the new scale, and what was done. If nothing changes, nothing is copied.
    ///
    /// # Errors
    /// If a logarithm is asked for and over a tenth of the values are negative, as they are on a
    /// log scale. Fewer become gaps. [`Error::TransformNeeded`] if [`Transform::Auto`] cannot tell
    /// whether the values are counts, and it matters.
    pub fn apply<'a>(
        self,
        values: ArrayView2<'a, f64>,
    ) -> Result<(CowArray<'a, f64, Ix2>, Applied), Error> {
        let mut applied = Applied {
            transform: if self == Self::Auto {
                Self::suited_to(values)?
            } else {
                self
            },
            offset: 0.0,
            negatives: 0,
            size_factors: Vec::new(),
        };
        if !applied.is_log2() {
            return Ok((values.into(), applied));
        }
        applied.negatives = values.iter().filter(|&&value| value < 0.0).count();
        let percent = (100 * applied.negatives).div_ceil(values.len().max(1));
        let name = "to take logarithms, the percentage of negative values";
        Error::check(name, percent as f64, percent <= 10, "at most 10")?;
        let logs = if applied.transform == Self::Counts {
            applied.size_factors = size_factors(values);
            log_counts(values, &applied.size_factors)?
        } else {
            if values.iter().any(|&value| value == 0.0) {
                applied.offset = if self == Self::Auto {
                    recognise::detection_limit(values)
                } else {
                    1.0
                };
            }
            log2(values, applied.offset)
        };
        Ok((logs.into(), applied))
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What a [`Transform`] did to one table. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Applied {
    transform: Transform,
    offset: f64,
    negatives: usize,
    size_factors: Vec<f64>,
}

impl Applied {
    /// The transform used, which is never [`Transform::Auto`].
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// Whether the transform put the values on a log2 scale.
    pub fn is_log2(&self) -> bool {
        self.transform != Transform::None
    }

    /// For counts, each column's size factor: NaN for a library that was left out. Otherwise empty.
    pub fn size_factors(&self) -> &[f64] {
        &self.size_factors
    }

    /// The columns of counts that had too few reads to use, and are now gaps.
    pub fn left_out(&self) -> impl Iterator<Item = usize> {
        (0..self.size_factors.len()).filter(|&column| self.size_factors[column].is_nan())
    }

    fn describe_counts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let factors = self.size_factors.iter().copied();
        let low = factors.clone().fold(f64::NAN, f64::min);
        let high = factors.fold(f64::NAN, f64::max);
        write!(
            f,
            "counts: median-of-ratios size factors ({low:.2} to {high:.2}), \
             low counts resampled to equal depth, then log2(x + 1)"
        )?;
        match self.left_out().count() {
            0 => Ok(()),
            count => write!(f, "; samples left out as empty or nearly so: {count}"),
        }
    }
}

impl fmt::Display for Applied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.transform {
            Transform::Counts => self.describe_counts(f)?,
            Transform::Log2 if self.offset > 0.0 => {
                write!(f, "log2(x + {}), as there are zeros", self.offset as f32)?
            }
            Transform::Log2 => f.write_str("log2")?,
            Transform::Auto | Transform::None => f.write_str("none: values used as given")?,
        }
        if self.negatives > 0 {
            write!(f, "; negative values taken as missing: {}", self.negatives)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    #[test]
    fn logarithms_allow_for_zeros_and_refuse_log_ratios() {
        let values = array![[0.0, 3.0]];
        let (logs, applied) = Transform::Log2.apply(values.view()).unwrap();
        assert_eq!(logs, array![[0.0, 2.0]]);
        assert!(applied.to_string().contains("x + 1"));
        assert!(Transform::Log2.apply(array![[-1.0, 1.0]].view()).is_err());
    }

    #[test]
    fn empty_tables_pass_through() {
        for transform in Transform::ALL {
            for shape in [(0, 4), (4, 0), (4, 4)] {
                let values = Array2::from_elem(shape, f64::NAN);
                assert_eq!(transform.apply(values.view()).unwrap().0.dim(), shape);
            }
        }
    }
}
