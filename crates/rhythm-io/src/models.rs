use crate::{Error, Source, TableReader, ValueKind};

/// The contents of a HAYSTACK model file: a table with one named model a row. The detector's
/// library checks that they can serve as models.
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
    /// As for [`TableReader::read`].
    pub fn read(source: Source<'_>) -> Result<Self, Error> {
        let table = TableReader::new()
            .pool(true)
            .value_kind(ValueKind::Plain)
            .read(source)?
            .table;
        let model =
            |(row, name): (usize, &String)| (name.clone(), table.values().row(row).to_vec());
        Ok(Self {
            times: table.design().times().to_vec(),
            rows: table.ids().iter().enumerate().map(model).collect(),
        })
    }
}
