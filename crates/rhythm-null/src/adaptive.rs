//! The default background, which learns the table's noise.

use rhythm_core::{Background, Error, Observer, Sampler, Series, Setup, ndarray::ArrayView2};
use rhythm_noise::Learner;

use crate::draw::draw_by_plan;

pub(crate) const NAME: &str = "adaptive";

/// Noise like the table's own, as [`rhythm_noise`] learns it.
///
/// The noise that rows share is taken out of the table before any detector sees it. The draws then
/// have the autocorrelation, trends and variances of what is left, any disturbance that replicates
/// share, and each row's distribution of values and gaps.
///
/// ```
/// use rhythm_null::{Adaptive, Calibration};
///
/// let default = Calibration::new().background(Adaptive);
/// let unadjusted = Calibration::new().background(Adaptive.without_hidden_factors());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Adaptive;

impl Adaptive {
    /// The same background, but detectors see the table's own values.
    pub fn without_hidden_factors(self) -> impl Background + use<> {
        Unadjusted
    }
}

struct Unadjusted;

/// Implements [`Background`] by a [`Learner`].
macro_rules! learning_background {
    ($background:ty, $learner:expr) => {
        impl Background for $background {
            fn name(&self) -> &str {
                NAME
            }

            fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
                draw_by_plan(self, like, normals, out);
            }

            fn plan<'a>(
                &'a self,
                setup: &Setup,
                table: ArrayView2<'a, f64>,
            ) -> Result<Box<dyn Sampler + 'a>, Error> {
                Ok(self.plan_groups(&[(setup.clone(), table)], None)?.remove(0))
            }

            fn plan_groups<'a>(
                &'a self,
                groups: &[(Setup, ArrayView2<'a, f64>)],
                observer: Option<&dyn Observer>,
            ) -> Result<Vec<Box<dyn Sampler + 'a>>, Error> {
                let models = $learner.learn(groups, observer)?.into_iter();
                Ok(models.map(|model| Box::new(model) as _).collect())
            }
        }
    };
}

learning_background!(Adaptive, Learner::new());
learning_background!(Unadjusted, Learner::new().hidden_factors(false));
