use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rhythm_core::{Design, Error, ndarray::Array2};

use super::{
    NAME,
    paired::{PairedModels, Place},
};
use crate::shapes::{LIBRARY, PHASES};

/// Your own models for [`Haystack`](super::Haystack), each given at the data's times.
///
/// A model's peak time is that of its first maximum.
///
/// ```
/// use rhythm_methods::haystack::{Haystack, Library};
///
/// let models = vec![("dawn".to_owned(), vec![1.0, 0.2, 0.0, 0.2]), ("dusk".to_owned(), vec![0.0, 0.2, 1.0, 0.2])];
/// let detector = Haystack::new().library(Library::from_samples(vec![0.0, 6.0, 12.0, 18.0], models)?);
/// # Ok::<(), rhythm_methods::haystack::LibraryError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Library {
    design: Design,
    /// Each model's name and its values in time order, scaled to span 0 to 1.
    models: Vec<(Arc<str>, Vec<f64>)>,
}

/// Why some models are not a [`Library`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LibraryError {
    /// The times are not a design, or a model does not have one value for each.
    #[error(transparent)]
    Shape(#[from] Error),
    /// There are no models.
    #[error("there are no models")]
    Empty,
    /// Two models share this name.
    #[error("two models are named `{0}`")]
    RepeatedName(String),
    /// This model is constant, or has a value that is missing or not finite.
    #[error("the model `{0}` must have finite values that are not all equal")]
    Unusable(String),
}

impl Library {
    pub(super) fn len(&self) -> usize {
        self.models.len()
    }

    /// Takes the times, and each model's name with one value for each time.
    ///
    /// # Errors
    /// See [`LibraryError`].
    pub fn from_samples(
        times: Vec<f64>,
        models: Vec<(String, Vec<f64>)>,
    ) -> Result<Self, LibraryError> {
        let design = Design::new(times)?;
        let mut names = HashSet::new();
        let scaled = |(name, values): (String, Vec<f64>)| {
            Error::check_length(
                "model values, one for each time",
                design.samples(),
                values.len(),
            )?;
            let low = values.iter().copied().fold(f64::INFINITY, f64::min);
            let range = values.iter().copied().fold(low, f64::max) - low;
            let values: Vec<f64> = design
                .order()
                .iter()
                .map(|&i| (values[i] - low) / range)
                .collect();
            if !values.iter().all(|value| value.is_finite()) {
                return Err(LibraryError::Unusable(name));
            }
            if !names.insert(name.clone()) {
                return Err(LibraryError::RepeatedName(name));
            }
            Ok((name.into(), values))
        };
        let models: Vec<_> = models.into_iter().map(scaled).collect::<Result<_, _>>()?;
        if models.is_empty() {
            return Err(LibraryError::Empty);
        }
        Ok(Self { design, models })
    }

    pub(super) fn models(&self, design: &Design) -> Result<Models, Error> {
        let (own, wanted) = (self.design.distinct_times(), design.distinct_times());
        let agree = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * design.span();
        if own.len() != wanted.len() || !own.iter().zip(wanted).all(agree) {
            let reason = format!("the models' times {own:?} differ from the data's {wanted:?}");
            return Err(Error::unsuitable(NAME, reason));
        }
        // A model may give one value for a time that the data replicate.
        let groups = self.design.replicates().iter().zip(design.replicates());
        let places = groups.flat_map(|(own, data)| {
            (0..data.len()).map(|i| ((own.start + i).min(own.end - 1), 1.0))
        });
        let times = self.design.in_time_order(self.design.times());
        let label = |(name, values): &(Arc<str>, Vec<f64>)| {
            (
                name.clone(),
                times[values.iter().position(|&value| value == 1.0).unwrap_or(0)],
            )
        };
        let labels = self.models.iter().map(label).collect();
        let value = |model: usize, column: usize| self.models[model].1[column];
        Ok(Models::new(labels, 1, places.collect(), times.len(), value))
    }
}

/// A library laid over one design.
pub(super) struct Models {
    /// Each model's name and peak time.
    pub(super) labels: Vec<(Arc<str>, f64)>,
    /// The models come in runs of this many, and each of an even run is paired with one of the next.
    pub(super) run: usize,
    pub(super) values: PairedModels,
    pub(super) squares: PairedModels,
}

impl Models {
    fn new(
        labels: Vec<(Arc<str>, f64)>,
        run: usize,
        places: Vec<Place>,
        columns: usize,
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let (pairs, last) = (labels.len().div_ceil(2), labels.len() - 1);
        let both = |pair: usize, column: usize| {
            let first = pair + pair / run * run;
            [first, last.min(first + run)].map(|model| value(model, column))
        };
        let table = Array2::from_shape_fn((pairs, columns), |(pair, column)| both(pair, column));
        let values = |pair: usize, column: usize| table[[pair, column]];
        let squares = |pair, column| values(pair, column).map(|value| value * value);
        Self {
            values: PairedModels::new(places.clone(), pairs, columns, values),
            squares: PairedModels::new(places, pairs, columns, squares),
            labels,
            run,
        }
    }

    pub(super) fn built_in(design: &Design, period: f64) -> Self {
        const TICKS: u64 = 50_000_000_000;
        // Samples a whole number of half cycles apart share a column.
        let (mut turns, mut columns) = (Vec::new(), HashMap::new());
        let place = |&sample: &usize| {
            let turn = (design.times()[sample] / period).rem_euclid(1.0);
            let tick = (turn * 2.0 * TICKS as f64).round() as u64;
            let (column, half) = *columns.entry(tick % TICKS).or_insert_with(|| {
                turns.push(turn);
                (turns.len() - 1, tick / TICKS % 2)
            });
            (column, if half == tick / TICKS % 2 { 1.0 } else { -1.0 })
        };
        let places = design.order().iter().map(place).collect();
        let labels = LIBRARY.iter().flat_map(|(name, _)| {
            let name = Arc::<str>::from(*name);
            (0..PHASES).map(move |phase| (name.clone(), phase as f64 * period / PHASES as f64))
        });
        let value = |model: usize, column: usize| {
            let (_, shape) = LIBRARY[model / PHASES];
            shape.at(turns[column] - (model % PHASES) as f64 / PHASES as f64)
        };
        Self::new(labels.collect(), PHASES / 2, places, turns.len(), value)
    }
}
