//! Values and columns, between R and Rust.

use std::{collections::HashMap, error::Error, result::Result, sync::Arc};

use extendr_api::prelude::*;
use rhythm::{
    io::{Column, Frame},
    ndarray::{ArrayView2, ShapeBuilder},
};
use rhythm_commands::Value;

/// Any error. R is given its text.
pub(crate) type Message = Box<dyn Error>;

/// R's `NA` is one NaN among many.
pub(crate) fn with_na(value: &f64) -> f64 {
    if value.is_nan() { f64::na() } else { *value }
}

/// An option's value, as `R/values.R` leaves it: a list, or a vector of length one.
pub(crate) fn value(given: &Robj) -> Result<Value, Message> {
    let values = |list: &Robj| -> Result<Vec<Value>, Message> {
        List::try_from(list)?
            .values()
            .map(|item| value(&item))
            .collect()
    };
    Ok(match given.rtype() {
        Rtype::List if given.inherits("rhythm_frame") => Value::Frame(frame(given)?),
        Rtype::List if given.inherits("rhythm_columns") => {
            let column = |(name, cells): (&str, Robj)| Ok((name.to_owned(), values(&cells)?));
            Value::Columns(
                List::try_from(given)?
                    .iter()
                    .map(column)
                    .collect::<Result<_, Message>>()?,
            )
        }
        Rtype::List => Value::List(values(given)?),
        Rtype::Strings if given.inherits("rhythm_function") => Value::Function(given.try_into()?),
        _ if given.is_na() => Value::Number(f64::NAN),
        Rtype::Strings => Value::Text(given.try_into()?),
        Rtype::Logicals => Value::Flag(given.try_into()?),
        _ => Value::Number(given.try_into()?),
    })
}

/// A frame, as `R/tables.R` makes it. The numbers are copied, with each row in one piece, since
/// other threads read them and may outlive an interrupted call.
pub(crate) fn frame(given: &Robj) -> Result<Frame, Message> {
    let parts: HashMap<&str, Robj> = List::try_from(given)?.iter().collect();
    let part = |name| parts.get(name).ok_or("this is no frame");
    let (names, numbers): (Vec<String>, &[f64]) =
        (part("names")?.try_into()?, part("numbers")?.try_into()?);
    let shape = (usize::try_from(part("rows")?)?, names.len());
    let numbers = ArrayView2::from_shape(shape.f(), numbers)?;
    let mut frame = Frame::new(names, Arc::new(numbers.as_standard_layout().into_owned()))?;
    let places = part("places")?.as_integer_vector().unwrap_or_default();
    let headings = Vec::<String>::try_from(part("headings")?)?;
    let texts = List::try_from(part("texts")?)?;
    for ((place, heading), cells) in places.into_iter().zip(headings).zip(texts.values()) {
        frame = frame.with_text(usize::try_from(place - 1)?, heading, cells.try_into()?)?;
    }
    Ok(frame)
}

/// Text goes as its distinct cells and an index into them, which R expands faster than we could.
pub(crate) fn columns(columns: Vec<(String, Column)>) -> Result<List, Message> {
    let cells = |column: Column| -> Robj {
        match column {
            Column::Numbers(numbers) => numbers.iter().map(with_na).collect_robj(),
            Column::Counts(counts) => {
                let whole = |count: &f64| {
                    if count.is_nan() {
                        i32::na()
                    } else {
                        *count as i32
                    }
                };
                counts.iter().map(whole).collect_robj()
            }
            Column::Text(cells) => {
                let (mut distinct, mut places) = (Vec::<&str>::new(), HashMap::new());
                let index = cells.iter().map(|cell| {
                    cell.as_deref().map_or(i32::na(), |text| {
                        *places.entry(text.as_ptr()).or_insert_with(|| {
                            distinct.push(text);
                            distinct.len() as i32
                        })
                    })
                });
                let index: Vec<i32> = index.collect();
                list!(distinct = distinct, index = index).into()
            }
        }
    };
    let (names, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    Ok(List::from_names_and_values(
        names,
        columns.into_iter().map(cells),
    )?)
}
