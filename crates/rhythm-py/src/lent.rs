//! A NumPy array that Rust reads in place.
#![allow(
    unsafe_code,
    reason = "a safe view cannot outlive the call, so it would take a copy of the table"
)]

use std::panic::RefUnwindSafe;

use numpy::{PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::{exceptions::PyValueError, prelude::*};
use rhythm::{
    SharedValues,
    ndarray::{ArrayView2, Ix2, RawArrayView},
};

/// Invariant: `values` points into the aligned memory of `_array`, which NumPy neither frees nor
/// moves while there is a reference to it. As with NumPy's own functions that release the GIL, it
/// falls to the user not to write to the array while it is being read.
pub(crate) struct Lent {
    values: RawArrayView<f64, Ix2>,
    _array: Py<PyArray2<f64>>,
}

// SAFETY: the memory is only read, and lives as long as `self` on whichever thread.
unsafe impl Send for Lent {}
// SAFETY: as above.
unsafe impl Sync for Lent {}

impl RefUnwindSafe for Lent {}

impl Lent {
    pub(crate) fn new(array: &Bound<'_, PyArray2<f64>>) -> PyResult<Self> {
        if !array.is_aligned() {
            return Err(PyValueError::new_err("the array is not aligned"));
        }
        Ok(Self {
            values: array.as_raw_array(),
            _array: array.clone().unbind(),
        })
    }

    /// Tells whether the array has been written to. The multiplier is that of Fibonacci hashing.
    pub(crate) fn checksum(&self) -> u64 {
        self.view().fold(0, |sum: u64, value| {
            (sum.rotate_left(5) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    }
}

impl SharedValues for Lent {
    fn view(&self) -> ArrayView2<'_, f64> {
        // SAFETY: the invariant of the type.
        unsafe { self.values.deref_into_view() }
    }
}
