//! Slow, obvious versions of the fast kernels. The fuzz targets use them too.
//!
//! Each takes points (time, value) in time order, without gaps.

use std::f64::consts::TAU;

pub(crate) type Points = [(f64, f64)];

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// What least squares on `columns` leaves of `values`.
pub(crate) fn residuals(values: &[f64], columns: &[Vec<f64>]) -> Vec<f64> {
    let Some((last, earlier)) = columns.split_last() else {
        return values.to_vec();
    };
    let (values, column) = (residuals(values, earlier), residuals(last, earlier));
    let length = dot(&column, &column);
    let slope = if length > 1e-9 * values.len() as f64 {
        dot(&values, &column) / length
    } else {
        0.0
    };
    values
        .iter()
        .zip(&column)
        .map(|(value, column)| value - slope * column)
        .collect()
}

pub(crate) fn squares(values: &[f64]) -> f64 {
    dot(values, values)
}

pub(crate) fn column(points: &Points, of_time: impl Fn(f64) -> f64) -> Vec<f64> {
    points.iter().map(|point| of_time(point.0)).collect()
}

pub(crate) fn centred(points: &Points) -> Vec<f64> {
    let mean = mean(points.iter().map(|point| point.1));
    points.iter().map(|point| point.1 - mean).collect()
}

pub(crate) fn waves(points: &Points, period: f64, harmonics: usize) -> Vec<Vec<f64>> {
    let pair = |h: usize| {
        [f64::cos, f64::sin].map(|wave| column(points, |t| wave(TAU * h as f64 * t / period)))
    };
    (1..=harmonics).flat_map(pair).collect()
}

/// The F ratio of the harmonics, given the mean and `covariates`.
pub(crate) fn cosinor(
    points: &Points,
    covariates: &[Vec<f64>],
    period: f64,
    harmonics: usize,
) -> f64 {
    let without = [&[column(points, |_| 1.0)], covariates].concat();
    let with = [without.clone(), waves(points, period, harmonics)].concat();
    let [before, after] =
        [&without, &with].map(|columns| squares(&residuals(&centred(points), columns)));
    (before - after) / (2 * harmonics) as f64 / (after / (points.len() - with.len()) as f64)
}

pub(crate) fn fourier(points: &Points, period: f64) -> f64 {
    let values = centred(points);
    let [cos, sin] = [0, 1].map(|wave| dot(&values, &waves(points, period, 1)[wave]));
    cos.hypot(sin) / (squares(&values) / (values.len() - 1) as f64).sqrt()
}

/// Fisher's g of evenly spaced values.
pub(crate) fn fisher(points: &Points) -> f64 {
    let indexed: Vec<_> = (0..)
        .map(f64::from)
        .zip(points.iter().map(|point| point.1))
        .collect();
    let n = points.len();
    let ordinates = (1..=(n - 1) / 2).map(|k| fourier(&indexed, n as f64 / k as f64).powi(2));
    ordinates.clone().fold(0.0, f64::max) / ordinates.sum::<f64>()
}

/// The classical formula, with its time offset.
pub(crate) fn lomb_scargle(points: &Points, period: f64) -> f64 {
    let (values, speed) = (centred(points), TAU / period);
    let double = |wave: fn(f64) -> f64| {
        column(points, |t| wave(2.0 * speed * t))
            .iter()
            .sum::<f64>()
    };
    let offset = double(f64::sin).atan2(double(f64::cos)) / 2.0;
    let part = |wave: fn(f64) -> f64| {
        let wave = column(points, |t| wave(speed * t - offset));
        if squares(&wave) > 1e-9 * wave.len() as f64 {
            dot(&values, &wave).powi(2) / squares(&wave)
        } else {
            0.0
        }
    };
    (part(f64::cos) + part(f64::sin)) / (2.0 * squares(&values) / (values.len() - 1) as f64)
}

fn correlation(values: &[f64], model: Vec<f64>) -> f64 {
    let model = residuals(&model, &[vec![1.0; values.len()]]);
    if squares(&model) < 1e-9 {
        0.0
    } else {
        dot(values, &model) / (squares(values) * squares(&model)).sqrt()
    }
}

/// The z of the best period that beats its neighbours, trying all 100 phases.
pub(crate) fn cosopt(points: &Points, periods: &[f64]) -> Option<f64> {
    let line = [column(points, |_| 1.0), column(points, |t| t - points[0].0)];
    let values = residuals(&centred(points), &line);
    let best = |period: &f64| {
        let at_phase = |k| {
            correlation(
                &values,
                column(points, |t| {
                    (TAU * (t / period + f64::from(k) / 100.0)).cos()
                }),
            )
        };
        (0..100).map(at_phase).fold(0.0, f64::max)
    };
    let profile: Vec<f64> = periods.iter().map(best).collect();
    let peaks = profile
        .windows(3)
        .filter(|near| near[1] > near[0].max(near[2]));
    peaks
        .map(|near| near[1] * (points.len() as f64 - 1.0).sqrt())
        .reduce(f64::max)
}

/// Rise, top and fall, in hours of 24.
const TRAPEZOIDS: [[u8; 3]; 13] = [
    [12, 0, 12],
    [4, 0, 4],
    [8, 0, 8],
    [4, 4, 4],
    [4, 8, 4],
    [4, 12, 4],
    [8, 0, 16],
    [16, 0, 8],
    [4, 0, 20],
    [20, 0, 4],
    [4, 0, 8],
    [8, 0, 4],
    [4, 16, 4],
];

fn model(shape: usize, hour: f64) -> f64 {
    let (x, cosine) = (hour.rem_euclid(24.0), (TAU * hour / 24.0).cos());
    match shape {
        0 => (1.0 + cosine) / 2.0,
        1 => cosine.max(0.0),
        _ => {
            let [rise, top, fall] = TRAPEZOIDS[shape - 2].map(f64::from);
            let (after, before) = (
                (x - top / 2.0).rem_euclid(24.0),
                (-x - top / 2.0).rem_euclid(24.0),
            );
            if x.min(24.0 - x) <= top / 2.0 {
                1.0
            } else {
                (1.0 - after / fall).max(1.0 - before / rise).max(0.0)
            }
        }
    }
}

pub(crate) fn haystack(points: &Points, period: f64) -> f64 {
    let values = centred(points);
    let r = |index: usize| {
        correlation(
            &values,
            column(points, |t| {
                model(index / 24, 24.0 * t / period - (index % 24) as f64)
            }),
        )
    };
    (0..360).map(r).fold(0.0, f64::max)
}

/// The omnibus score at one period under independent noise, template by template.
pub(crate) fn omnibus(points: &Points, period: f64, centre: f64) -> f64 {
    let (values, df) = (centred(points), points.len() as f64 - 1.0);
    let mut templates = Vec::new();
    for (shape, weight) in [
        (0, 6.0),
        (3, 1.5),
        (4, 1.0),
        (6, 1.0),
        (10, 0.5),
        (11, 0.5),
        (14, 0.5),
    ] {
        let first_harmonics = |hour: f64| -> f64 {
            let kernel = |apart: f64| {
                (1..=4)
                    .map(|h| (TAU * f64::from(h) * apart / 24.0).cos())
                    .sum::<f64>()
            };
            (0..96)
                .map(|i| f64::from(i) / 4.0)
                .map(|x| model(shape, x) * kernel(hour - x) / 48.0)
                .sum()
        };
        for phase in 0..24 {
            let template = column(points, |t| {
                first_harmonics(24.0 * (t - centre) / period - f64::from(phase))
            });
            templates.push((
                weight / 11.0 / 24.0,
                1.0 - 0.95 * correlation(&values, template).max(0.0).powi(2),
            ));
        }
    }
    let least = templates
        .iter()
        .map(|template| template.1)
        .fold(1.0, f64::min);
    let relative =
        |(weight, left): &(f64, f64)| weight * (1.0 + (left / least - 1.0) * df / 16.0).powi(-8);
    templates.iter().map(relative).sum::<f64>().ln() - df / 2.0 * least.ln()
}

/// Kendall's S against one reference, by counting pairs. The times are slots.
#[expect(clippy::approx_constant, reason = "JTK_CYCLE rounds π on purpose")]
pub(crate) fn kendall(points: &Points, period: usize, phase: usize) -> i64 {
    let reference = column(points, |slot| {
        (2.0 * 3.1416 * (slot + phase as f64 / 2.0) / period as f64).cos()
    });
    let sign = |a: f64, b: f64| i64::from(a > b) - i64::from(a < b);
    let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs
        .map(|(a, b)| sign(points[a].1, points[b].1) * sign(reference[a], reference[b]))
        .sum()
}

pub(crate) fn hodges_lehmann(values: &[f64]) -> f64 {
    let pairs =
        (0..values.len()).flat_map(|a| (0..=a).map(move |b| values[a] / 2.0 + values[b] / 2.0));
    let mut means: Vec<f64> = pairs.collect();
    means.sort_by(f64::total_cmp);
    means[(means.len() - 1) / 2] / 2.0 + means[means.len() / 2] / 2.0
}
