//! The default plan of a detector.
use crate::*;
pub(crate) fn plan<'a, D: Detector + ?Sized>(
    d: &'a D,
    _: &Setup,
) -> Result<Box<dyn Plan + 'a>, Error> {
    Err(Error::unsuitable(d.name(), "it has no plan"))
}
