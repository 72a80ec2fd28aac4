use rhythm_core::Error;

/// HAYSTACK's four filters. All are off until set. They flag rows, and change no p-value.
///
/// ```
/// use rhythm_methods::haystack::{Filters, Haystack};
///
/// let customary = Filters::new().correlation(0.8)?.fold_change(2.0)?.p_value(0.05)?;
/// let detector = Haystack::new().filters(customary);
/// # Ok::<(), rhythm_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Filters {
    correlation: Option<f64>,
    fold_change: Option<f64>,
    p_value: Option<f64>,
    background: Option<f64>,
}

fn share(name: &'static str, value: f64) -> Result<Option<f64>, Error> {
    Error::check(name, value, (0.0..=1.0).contains(&value), "from 0 to 1").map(Some)
}

impl Filters {
    /// Those that are set, as `name=value`.
    pub(super) fn settings(self) -> impl Iterator<Item = String> {
        [
            ("correlation", self.correlation),
            ("fold_change", self.fold_change),
            ("p_value", self.p_value),
            ("background", self.background),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}={}", value?)))
    }

    /// No filters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps rows whose correlation is at least `cutoff`.
    ///
    /// # Errors
    /// Unless it is from 0 to 1.
    pub fn correlation(mut self, cutoff: f64) -> Result<Self, Error> {
        self.correlation = share("the correlation cutoff", cutoff)?;
        Ok(self)
    }

    /// Keeps positive rows whose largest value is at least `cutoff` times their smallest. It is
    /// meant for values that are not logarithms.
    ///
    /// # Errors
    /// Unless it is finite and at least 1.
    pub fn fold_change(mut self, cutoff: f64) -> Result<Self, Error> {
        let valid = (1.0..f64::INFINITY).contains(&cutoff);
        self.fold_change = Some(Error::check(
            "the fold-change cutoff",
            cutoff,
            valid,
            "at least 1",
        )?);
        Ok(self)
    }

    /// Keeps rows whose published p is at most `cutoff`.
    ///
    /// # Errors
    /// Unless it is from 0 to 1.
    pub fn p_value(mut self, cutoff: f64) -> Result<Self, Error> {
        self.p_value = share("the p-value cutoff", cutoff)?;
        Ok(self)
    }

    /// Keeps rows with two consecutive values above `cutoff`.
    ///
    /// # Errors
    /// Unless it is finite.
    pub fn background(mut self, cutoff: f64) -> Result<Self, Error> {
        self.background = Some(Error::check(
            "the background cutoff",
            cutoff,
            cutoff.is_finite(),
            "finite",
        )?);
        Ok(self)
    }

    /// `values` are in time order, NaN in gaps.
    pub(super) fn keep(&self, r: f64, p: f64, values: impl Iterator<Item = f64> + Clone) -> bool {
        let values = values.filter(|value| !value.is_nan());
        self.correlation.is_none_or(|cutoff| r >= cutoff)
            && self.p_value.is_none_or(|cutoff| p <= cutoff)
            && self.fold_change.is_none_or(|cutoff| {
                let low = values.clone().fold(f64::INFINITY, f64::min);
                low > 0.0 && values.clone().fold(low, f64::max) / low >= cutoff
            })
            && self.background.is_none_or(|cutoff| {
                values
                    .clone()
                    .zip(values.clone().skip(1))
                    .any(|(a, b)| a.min(b) > cutoff)
            })
    }
}
