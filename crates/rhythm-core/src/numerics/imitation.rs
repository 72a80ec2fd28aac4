//! The default sampler of a background.
use crate::*;
pub(crate) fn plan<'a, D: Background + ?Sized>(
    d: &'a D,
    _: &Setup,
    _: ndarray::ArrayView2<'a, f64>,
) -> Result<Box<dyn Sampler + 'a>, Error> {
    Err(Error::unsuitable(d.name(), "it has no plan"))
}
