use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis};

use crate::{Design, Error, SharedValues, covariate::pick, values::Values};

/// A table of time courses: one named row a series, one named column a sample, NaN for a gap.
///
/// ```
/// use rhythm_types::{Design, Table, ndarray::array};
///
/// let values = array![[1.0, 2.0, 3.0]];
/// let table = Table::new(vec!["Dbp".into()], Design::even(3, 8.0)?, values)?;
/// assert_eq!(table.sample_names(), ["0", "8", "16"]);
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    ids: Vec<String>,
    annotations: Vec<Annotation>,
    sample_names: Vec<String>,
    design: Design,
    values: Values,
}

/// A column of text about the rows, such as gene symbols, which goes through to the results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    /// Its heading.
    pub name: String,
    /// One text a row.
    pub cells: Vec<String>,
}

/// What names the rows of a result: a [`Table`] with its annotation, or only a list of ids.
pub trait RowNames {
    /// Each row's id.
    fn ids(&self) -> &[String];

    /// Further columns, each with one cell an id.
    fn annotations(&self) -> &[Annotation] {
        &[]
    }
}

impl<T: AsRef<[String]> + ?Sized> RowNames for T {
    fn ids(&self) -> &[String] {
        self.as_ref()
    }
}

impl RowNames for Table {
    fn ids(&self) -> &[String] {
        &self.ids
    }

    fn annotations(&self) -> &[Annotation] {
        &self.annotations
    }
}

impl Table {
    /// Builds a table whose samples are named by their times. Ids may repeat.
    ///
    /// # Errors
    /// Unless there is one id a row and one time a column.
    pub fn new(ids: Vec<String>, design: Design, values: Array2<f64>) -> Result<Self, Error> {
        Self::holding(ids, design, Values::Own(values))
    }

    /// Builds a table that reads `values` in place, and copies them only if they are to change.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use rhythm_types::{Design, Table, ndarray::array};
    ///
    /// let values = Arc::new(array![[1.0, 2.0, 3.0]]);
    /// let mut table = Table::sharing(vec!["Dbp".into()], Design::even(3, 8.0)?, values.clone())?;
    /// assert_eq!(table.values().as_ptr(), values.as_ptr());
    /// table.values_mut().fill(0.0);
    /// assert_eq!((table.values().sum(), values.sum()), (0.0, 6.0));
    /// # Ok::<(), rhythm_types::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Table::new`].
    pub fn sharing(
        ids: Vec<String>,
        design: Design,
        values: Arc<dyn SharedValues>,
    ) -> Result<Self, Error> {
        Self::holding(ids, design, Values::Shared(values))
    }

    fn holding(ids: Vec<String>, design: Design, values: Values) -> Result<Self, Error> {
        Error::check_length("ids, one for each row", values.view().nrows(), ids.len())?;
        design.check_columns(values.view())?;
        Ok(Self {
            ids,
            annotations: Vec::new(),
            sample_names: design.times().iter().map(f64::to_string).collect(),
            design,
            values,
        })
    }

    /// Builds a table from each row's id and values.
    ///
    /// ```
    /// use rhythm_types::{Design, Table};
    ///
    /// let rows = [("Dbp", vec![1.0, 5.0, 2.0]), ("Actb", vec![9.0, f64::NAN, 9.1])];
    /// assert_eq!(Table::from_rows(Design::even(3, 8.0)?, rows)?.values()[[1, 2]], 9.1);
    /// assert!(Table::from_rows(Design::even(3, 8.0)?, [("short", [1.0, 2.0])]).is_err());
    /// # Ok::<(), rhythm_types::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless every row has one value a time.
    pub fn from_rows(
        design: Design,
        rows: impl IntoIterator<Item = (impl ToString, impl AsRef<[f64]>)>,
    ) -> Result<Self, Error> {
        let (mut ids, mut values) = (Vec::new(), Array2::zeros((0, design.samples())));
        for (id, row) in rows {
            values
                .push_row(row.as_ref().into())
                .map_err(|_| Error::LengthMismatch {
                    what: "values in every row, one for each time",
                    expected: design.samples(),
                    found: row.as_ref().len(),
                })?;
            ids.push(id.to_string());
        }
        Self::new(ids, design, values)
    }

    /// Names the columns.
    ///
    /// # Errors
    /// Unless there is one name a column.
    pub fn with_sample_names(self, sample_names: Vec<String>) -> Result<Self, Error> {
        Error::check_length("sample names", self.design.samples(), sample_names.len())?;
        Ok(Self {
            sample_names,
            ..self
        })
    }

    /// Adds a column of text about the rows.
    ///
    /// ```
    /// use rhythm_types::{Annotation, Design, Table};
    ///
    /// let symbols = Annotation { name: "symbol".into(), cells: vec!["Dbp".into()] };
    /// let table = Table::from_rows(Design::even(3, 8.0)?, [(13170, [1.0, 5.0, 2.0])])?;
    /// assert_eq!(table.with_annotation(symbols)?.annotations()[0].cells, ["Dbp"]);
    /// # Ok::<(), rhythm_types::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless it has one cell a row.
    pub fn with_annotation(mut self, annotation: Annotation) -> Result<Self, Error> {
        Error::check_length(
            "cells, one for each row",
            self.ids.len(),
            annotation.cells.len(),
        )?;
        self.annotations.push(annotation);
        Ok(self)
    }

    /// Replaces the design, for example with one that has covariates.
    ///
    /// # Errors
    /// Unless it has one time a column.
    pub fn with_design(self, design: Design) -> Result<Self, Error> {
        design.check_columns(self.values())?;
        Ok(Self { design, ..self })
    }

    /// Each row's id.
    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// The columns of text about the rows.
    pub fn annotations(&self) -> &[Annotation] {
        &self.annotations
    }

    /// Each column's name.
    pub fn sample_names(&self) -> &[String] {
        &self.sample_names
    }

    /// Each column's time and covariates.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The values.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// The values, to transform in place.
    pub fn values_mut(&mut self) -> ndarray::ArrayViewMut2<'_, f64> {
        self.values.view_mut()
    }

    /// A copy of some rows, in the order given.
    ///
    /// # Errors
    /// If a row does not exist.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        for &row in rows {
            Error::check(
                "a row index",
                row as f64,
                row < self.ids.len(),
                "within the table",
            )?;
        }
        let select = |annotation: &Annotation| Annotation {
            name: annotation.name.clone(),
            cells: pick(&annotation.cells, rows),
        };
        Ok(Self {
            ids: pick(&self.ids, rows),
            annotations: self.annotations.iter().map(select).collect(),
            sample_names: self.sample_names.clone(),
            design: self.design.clone(),
            values: Values::Own(self.values().select(Axis(0), rows)),
        })
    }

    /// A copy of some columns, in the order given.
    ///
    /// # Errors
    /// As for [`Design::select`].
    pub fn select_samples(&self, samples: &[usize]) -> Result<Self, Error> {
        let design = self.design.select(samples)?;
        let (shape, all) = ((self.ids.len(), samples.len()), self.values());
        Ok(Self {
            ids: self.ids.clone(),
            annotations: self.annotations.clone(),
            sample_names: pick(&self.sample_names, samples),
            design,
            values: Values::Own(Array2::from_shape_fn(shape, |(row, at)| {
                all[[row, samples[at]]]
            })),
        })
    }
}
