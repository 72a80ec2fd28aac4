use std::collections::HashSet;

use crate::{Error, Problem, Source, TableReader, names};

/// The contents of a HAYSTACK model file: a table with one named model a row.
///
/// ```
/// use rhythm_io::{Models, Source};
///
/// let text = "model\t0\t8\t16\nspike\t0\t1\t0\n";
/// let models = Models::read(Source::new("models.tsv", text.as_bytes()))?;
/// assert_eq!(models.times, [0.0, 8.0, 16.0]);
/// assert_eq!(models.rows, [("spike".to_owned(), vec![0.0, 1.0, 0.0])]);
/// # Ok::<(), rhythm_io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Models {
    /// The sample times, ascending.
    pub times: Vec<f64>,
    /// Each model's name, and its value at each time.
    pub rows: Vec<(String, Vec<f64>)>,
}

impl Models {
    /// Reads any kind of file that [`TableReader`] does.
    ///
    /// # Errors
    /// As for [`TableReader::read`], or if a model has a gap, is constant, or repeats a name.
    pub fn read(source: Source<'_>) -> Result<Self, Error> {
        let file = source.name.clone();
        let table = TableReader::new().pool(true).read(source)?.table;
        let mut seen = HashSet::new();
        let mut rows = Vec::new();
        for (name, values) in table.ids().iter().zip(table.values().rows()) {
            let fault = if !seen.insert(name) {
                "appears twice"
            } else if !values.iter().all(|value| value.is_finite()) {
                "has a missing or infinite value"
            } else if values.iter().all(|&value| value == values[0]) {
                "is constant"
            } else {
                rows.push((name.clone(), values.to_vec()));
                continue;
            };
            let name = names::excerpt(name);
            return Err(Error::from(Problem::UnusableModel { name, fault }).in_file(&file));
        }
        let times = table.design().times().to_vec();
        Ok(Self { times, rows })
    }
}
