//! A table's numbers: its own, or another's that it reads in place.

use std::{fmt, panic::RefUnwindSafe, sync::Arc};

use ndarray::{Array2, ArrayView2, ArrayViewMut2};

/// Numbers that a [`Table`](crate::Table) can read without owning them, such as a NumPy array.
pub trait SharedValues: Send + Sync + RefUnwindSafe {
    /// The numbers, in any layout. The shape must be the same at every call.
    fn view(&self) -> ArrayView2<'_, f64>;
}

impl SharedValues for Array2<f64> {
    fn view(&self) -> ArrayView2<'_, f64> {
        self.into()
    }
}

#[derive(Clone)]
pub(crate) enum Values {
    Own(Array2<f64>),
    Shared(Arc<dyn SharedValues>),
}

impl Values {
    pub(crate) fn view(&self) -> ArrayView2<'_, f64> {
        match self {
            Self::Own(values) => values.into(),
            Self::Shared(values) => values.view(),
        }
    }

    pub(crate) fn view_mut(&mut self) -> ArrayViewMut2<'_, f64> {
        match self {
            Self::Own(values) => values.view_mut(),
            Self::Shared(values) => {
                *self = Self::Own(values.view().as_standard_layout().into_owned());
                self.view_mut()
            }
        }
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}
