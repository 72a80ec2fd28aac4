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
        let (first, last) = (
            values.first().unwrap_or(&0.0),
            values.last().unwrap_or(&0.0),
        );
        // Four sums at a time, about the first value, in one pass: this runs for every draw.
        let mut sums = [[0.0; 4]; 3];
        let mut add = |part: usize, value: f64, previous: f64| {
            let value = value - first;
            sums[0][part] += value;
            sums[1][part] += value * value;
            sums[2][part] += value * (previous - first);
        };
        let (fours, rest) = values.get(1..).unwrap_or_default().as_chunks::<4>();
        for (four, previous) in fours.iter().zip(values.as_chunks::<4>().0) {
            (0..4).for_each(|part| add(part, four[part], previous[part]));
        }
        rest.iter()
            .zip(&values[4 * fours.len()..])
            .for_each(|(&value, &previous)| add(0, value, previous));
        let [sum, squares, products] = sums.map(|parts| parts.iter().sum::<f64>());
        let (offset, mean) = (sum / n, first + sum / n);
        let (squares, products) = (
            squares - sum * offset,
            products + offset * (last - first - sum - offset),
        );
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

    /// Turns normal numbers into the process, less its mean, from a first value of `start`.
    #[inline]
    fn process(&self, start: f64, values: &mut [f64]) {
        let (a, sd) = (
            self.fit.coefficient,
            self.fit.innovation_variance.sqrt() * self.sd,
        );
        let Some((first, later)) = values.split_first_mut() else {
            return;
        };
        let mut level = start - self.mean;
        *first = level;
        // Two steps at a time halve the wait for the previous level.
        let (pairs, rest) = later.as_chunks_mut::<2>();
        for pair in pairs {
            *pair = [
                a * level + sd * pair[0],
                a * a * level + sd * (a * pair[0] + pair[1]),
            ];
            level = pair[1];
        }
        rest.iter_mut()
            .for_each(|value| *value = a * level + sd * *value);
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
            out.copy_from_slice(normals);
            return Moments::of(values).process(values.first().copied().unwrap_or(0.0), out);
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
        let (moments, start) = (Moments::of(&out[..count]), out[0]);
        for (level, group) in out.iter_mut().zip(groups()) {
            *level = mean(&normals[group.clone()]) * (group.len() as f64).sqrt();
        }
        moments.process(start, &mut out[..count]);
        // From the back, so that no level is overwritten before it is used.
        let mut end = out.len();
        for (index, group) in (0..count).rev().zip(times.chunk_by(|a, b| a == b).rev()) {
            let (level, group) = (out[index], end - group.len()..end);
            let centre = mean(&normals[group.clone()]);
            end = group.start;
            for (value, normal) in out[group.clone()].iter_mut().zip(&normals[group]) {
                *value = level + within_sd * (normal - centre);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rhythm_core::PeriodRange;

    use super::*;

    fn draw(times: &[f64], values: &[f64], normals: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; values.len()];
        Ar1.draw(
            Series::new(times, values, PeriodRange::CIRCADIAN).unwrap(),
            normals,
            &mut out,
        );
        out
    }

    #[test]
    fn a_draw_follows_the_recursion_from_the_first_value() {
        let (values, normals) = (
            [3.0, 5.0, 4.0, 1.0, 0.0, 2.0, 6.0, 3.0],
            [9.0, 0.3, -1.0, 0.2, 1.5, -0.4, 0.8, -0.1],
        );
        let (a, variance) = (6.0 / 28.0, 28.0 / 6.0);
        let mut level = 0.0;
        for (index, drawn) in draw(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], &values, &normals)
            .into_iter()
            .enumerate()
            .skip(1)
        {
            level = a * level + f64::sqrt((1.0 - a * a) * variance) * normals[index];
            assert!((drawn - level).abs() < 1e-12, "{index}");
        }
    }

    #[test]
    fn with_replicates_the_means_are_the_process() {
        let doubled = draw(
            &[0.0, 0.0, 1.0, 1.0, 2.0, 3.0],
            &[1.0, 3.0, 5.0, 7.0, 4.0, 0.0],
            &[1.0, -1.0, 0.5, 0.5, 0.7, -0.2],
        );
        let means = draw(
            &[0.0, 1.0, 2.0, 3.0],
            &[2.0, 6.0, 4.0, 0.0],
            &[0.0, 0.5_f64.sqrt(), 0.7, -0.2],
        );
        let expected = [
            means[0] + 2_f64.sqrt(),
            means[0] - 2_f64.sqrt(),
            means[1],
            means[1],
            means[2],
            means[3],
        ];
        assert!(
            doubled
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 1e-12)
        );
    }
}
