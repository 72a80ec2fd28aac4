//! Values, columns and errors, between Python and Rust.

use std::{collections::HashMap, io, sync::Arc};

use numpy::IntoPyArray;
use pyo3::{
    exceptions::{PyRuntimeError, PyTypeError, PyValueError},
    prelude::*,
    types::{PyBool, PyDict, PyFloat, PyList, PyString},
};
use rhythm::io::Column;
use rhythm_commands::{Failure, Fault, Value};

use crate::native::Frame;

/// Each column's name, and its cells as an array of numbers or a list of text.
pub(crate) type Columns<'py> = Vec<(String, Bound<'py, PyAny>)>;

/// An option's value, as `_values.py` leaves it. A pair is a detector's name and its function,
/// which is added to `functions`.
pub(crate) fn value<'py>(
    given: &Bound<'py, PyAny>,
    functions: &mut Vec<Bound<'py, PyAny>>,
) -> PyResult<Value> {
    let mut values = |list: &Bound<'py, PyAny>| -> PyResult<Vec<Value>> {
        list.try_iter()?
            .map(|item| value(&item?, functions))
            .collect()
    };
    Ok(if let Ok(flag) = given.cast::<PyBool>() {
        Value::Flag(flag.is_true())
    } else if let Ok(number) = given.cast::<PyFloat>() {
        Value::Number(number.value())
    } else if given.is_instance_of::<PyString>() {
        Value::Text(given.extract()?)
    } else if given.is_instance_of::<PyList>() {
        Value::List(values(given)?)
    } else if let Ok(columns) = given.cast::<PyDict>() {
        let column = |(name, cells): (Bound<'py, PyAny>, _)| Ok((name.extract()?, values(&cells)?));
        Value::Columns(columns.iter().map(column).collect::<PyResult<_>>()?)
    } else if let Ok(frame) = given.cast::<Frame>() {
        Value::Frame(frame.get().frame.clone())
    } else {
        let (name, function) = given.extract()?;
        functions.push(function);
        Value::Function(name)
    })
}

pub(crate) fn columns(py: Python<'_>, columns: Vec<(String, Column)>) -> PyResult<Columns<'_>> {
    let cells = |column| -> PyResult<_> {
        Ok(match column {
            Column::Counts(counts) if !counts.iter().any(|count| count.is_nan()) => {
                let whole: Vec<i64> = counts.into_iter().map(|count| count as i64).collect();
                whole.into_pyarray(py).into_any()
            }
            Column::Numbers(numbers) | Column::Counts(numbers) => {
                numbers.into_pyarray(py).into_any()
            }
            Column::Text(cells) => {
                let mut labels = HashMap::new();
                let mut string = |text: &Arc<str>| match Arc::strong_count(text) {
                    1 => PyString::new(py, text),
                    _ => labels
                        .entry(text.as_ptr())
                        .or_insert_with(|| PyString::new(py, text))
                        .clone(),
                };
                PyList::new(py, cells.iter().map(|cell| cell.as_ref().map(&mut string)))?.into_any()
            }
        })
    };
    columns
        .into_iter()
        .map(|(name, column)| Ok((name, cells(column)?)))
        .collect()
}

pub(crate) fn exception(failure: Failure) -> PyErr {
    let text = failure.to_string();
    match failure.fault() {
        Fault::UnknownOption => PyTypeError::new_err(text),
        Fault::Usage | Fault::Data => PyValueError::new_err(text),
        Fault::System(kind) => io::Error::new(kind, text).into(),
        Fault::Bug => PyRuntimeError::new_err(text),
    }
}
