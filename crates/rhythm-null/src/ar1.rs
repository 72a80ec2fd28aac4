use rhythm_core::{Background, Series};

pub(crate) const NAME: &str = "ar1";

/// An AR(1) process fitted to each row (Futschik & Herzel 2008).
///
/// The lag is one time, whatever the gap, and each draw starts from the row's first value. The fit
/// includes any rhythm, so the strongest rhythms get the harshest null;
/// [`Adaptive`](crate::Adaptive) does not have this fault. With replicates, the process is that of
/// their means, and independent normal deviations of the row's own size are put around it.
///
/// ```
/// let calibration = rhythm_null::Calibration::new().background(rhythm_null::Ar1);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Ar1;

/// The Yule-Walker fit of a standardised series.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ar1Fit {
    /// The lag-1 autocorrelation.
    pub coefficient: f64,
    /// The variance of each step's new noise.
    pub innovation_variance: f64,
}

/// What a draw needs to know of a row's means.
struct Moments {
    fit: Ar1Fit,
    mean: f64,
    sd: f64,
}

impl Moments {
    #[inline]
    fn of(values: &[f64]) -> Self {
        let n = values.len() as f64;
        let mean = values.iter().sum::<f64>() / n;
        let (mut squares, mut products, mut previous) = (0.0, 0.0, 0.0);
        for value in values {
            let centred = value - mean;
            (squares, products) = (squares + centred * centred, products + centred * previous);
            previous = centred;
        }
        let coefficient = if squares > 0.0 {
            products / squares
        } else {
            0.0
        };
        Self {
            fit: Ar1Fit {
                coefficient,
                innovation_variance: (1.0 - coefficient * coefficient) * (n - 1.0) / (n - 2.0),
            },
            mean,
            sd: (squares / (n - 1.0)).sqrt(),
        }
    }

    /// The process, one step for each call, from a first value of `start`.
    #[inline]
    fn process(&self, start: f64) -> impl FnMut(f64) -> f64 + use<> {
        let (coefficient, sd) = (
            self.fit.coefficient,
            self.fit.innovation_variance.sqrt() * self.sd,
        );
        let (mut level, mut started) = (start - self.mean, false);
        move |normal| {
            if std::mem::replace(&mut started, true) {
                level = coefficient * level + sd * normal;
            }
            level
        }
    }
}

impl Ar1 {
    /// Fits three or more values in time order.
    ///
    /// ```
    /// assert_eq!(rhythm_null::Ar1::fit(&[1.0, 2.0, 3.0, 4.0]).coefficient, 0.25);
    /// ```
    pub fn fit(values: &[f64]) -> Ar1Fit {
        Moments::of(values).fit
    }
}

impl Background for Ar1 {
    fn name(&self) -> &str {
        NAME
    }

    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        let (times, values) = (like.times(), like.values());
        if times
            .windows(2)
            .fold(true, |distinct, pair| distinct & (pair[0] != pair[1]))
        {
            let mut step = Moments::of(values).process(values.first().copied().unwrap_or(0.0));
            out.iter_mut()
                .zip(normals)
                .for_each(|(value, &normal)| *value = step(normal));
            return;
        }
        let groups = || {
            times.chunk_by(|a, b| a == b).scan(0, |end, group| {
                *end += group.len();
                Some(*end - group.len()..*end)
            })
        };
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let (mut count, mut within) = (0, 0.0);
        for group in groups() {
            out[count] = mean(&values[group.clone()]);
            within += values[group]
                .iter()
                .map(|value| (value - out[count]).powi(2))
                .sum::<f64>();
            count += 1;
        }
        let within_sd = (within / (values.len() - count) as f64).sqrt();
        let mut step = Moments::of(&out[..count]).process(out[0]);
        for group in groups() {
            let centre = mean(&normals[group.clone()]);
            let level = step(centre * (group.len() as f64).sqrt());
            for (value, normal) in out[group.clone()].iter_mut().zip(&normals[group]) {
                *value = level + within_sd * (normal - centre);
            }
        }
    }
}
