use rhythm_core::{Background, Series};

pub(crate) const NAME: &str = "gaussian";

/// Independent normal values (Futschik & Herzel 2008).
///
/// ```
/// let calibration = rhythm_null::Calibration::new().background(rhythm_null::Gaussian);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Gaussian;

impl Background for Gaussian {
    fn name(&self) -> &str {
        NAME
    }

    fn draw(&self, _like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        out.copy_from_slice(normals);
    }
}
