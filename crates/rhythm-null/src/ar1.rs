use rhythm_core::{
    Background, Error, Sampler, Series, Setup,
    ndarray::{ArrayView2, ArrayViewMut2},
    numerics::blocks::map_rows,
};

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

/// The process fitted to a row's means, in their own unit and about their mean.
#[derive(Clone, Copy)]
struct Process {
    coefficient: f64,
    innovation_sd: f64,
    start: f64,
}

impl Process {
    /// The fit, and the process.
    fn fit(values: &[f64]) -> (Ar1Fit, Self) {
        let n = values.len() as f64;
        let mean = values.iter().sum::<f64>() / n;
        let (mut squares, mut products, mut previous) = (0.0, 0.0, 0.0);
        for centred in values.iter().map(|value| value - mean) {
            (squares, products) = (squares + centred * centred, products + centred * previous);
            previous = centred;
        }
        let coefficient = if squares > 0.0 {
            products / squares
        } else {
            0.0
        };
        let innovation_variance = (1.0 - coefficient * coefficient) * (n - 1.0) / (n - 2.0);
        let process = Self {
            coefficient,
            innovation_sd: (innovation_variance * squares / (n - 1.0)).sqrt(),
            start: values.first().map_or(0.0, |first| first - mean),
        };
        (
            Ar1Fit {
                coefficient,
                innovation_variance,
            },
            process,
        )
    }

    /// Turns each row of normal numbers into its process. A row's first number is not used.
    fn run(processes: &[Self], rows: &mut [f64]) {
        // Rows advance together, so that a step need not wait for the one before.
        const TOGETHER: usize = 4;
        let length = rows.len() / processes.len().max(1);
        let (groups, rest) = processes.as_chunks::<TOGETHER>();
        let (grouped, single) = rows.split_at_mut(groups.len() * TOGETHER * length);
        for (group, rows) in groups
            .iter()
            .zip(grouped.chunks_exact_mut(TOGETHER * length.max(1)))
        {
            Self::run_together(*group, rows);
        }
        for (&process, row) in rest.iter().zip(single.chunks_exact_mut(length.max(1))) {
            Self::run_together([process], row);
        }
    }

    fn run_together<const ROWS: usize>(processes: [Self; ROWS], rows: &mut [f64]) {
        let length = rows.len() / ROWS;
        let mut levels = processes.map(|process| process.start);
        for row in 0..ROWS {
            rows[row * length] = levels[row];
        }
        for step in 1..length {
            for (row, (level, process)) in levels.iter_mut().zip(&processes).enumerate() {
                let value = &mut rows[row * length + step];
                *level = process.coefficient * *level + process.innovation_sd * *value;
                *value = *level;
            }
        }
    }
}

/// Fits each row once, not once a draw, where its columns are the process's steps as they stand.
struct Fitted<'a> {
    processes: Vec<Option<Process>>,
    otherwise: Box<dyn Sampler + 'a>,
}

impl Sampler for Fitted<'_> {
    fn normals(&self) -> usize {
        self.otherwise.normals()
    }

    fn stratum(&self, row: usize) -> Option<u32> {
        self.otherwise.stratum(row)
    }

    fn draw_block(
        &self,
        rows: &[usize],
        normals: ArrayView2<'_, f64>,
        mut out: ArrayViewMut2<'_, f64>,
    ) {
        let processes: Option<Vec<Process>> = rows.iter().map(|&row| self.processes[row]).collect();
        out.assign(&normals);
        match processes.zip(out.as_slice_mut()) {
            Some((processes, out)) => Process::run(&processes, out),
            None => self.otherwise.draw_block(rows, normals, out),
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
        Process::fit(values).0
    }
}

/// [`Ar1`] with the default plan, for the rows and designs that have no quicker way.
struct RowByRow;

impl Background for RowByRow {
    fn name(&self) -> &str {
        NAME
    }

    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        Ar1.draw(like, normals, out);
    }
}

impl Background for Ar1 {
    fn name(&self) -> &str {
        NAME
    }

    fn plan<'a>(
        &'a self,
        setup: &Setup,
        table: ArrayView2<'a, f64>,
    ) -> Result<Box<dyn Sampler + 'a>, Error> {
        let (design, otherwise) = (setup.design(), RowByRow.plan(setup, table)?);
        if design.times() != design.distinct_times() || design.has_effects() {
            return Ok(otherwise);
        }
        let processes = map_rows(table, |rows, processes| {
            for (row, process) in rows.rows().into_iter().zip(processes) {
                let fitted = row.as_slice().map(|values| Process::fit(values).1);
                *process = fitted.filter(|fitted| (1e-60..1e60).contains(&fitted.innovation_sd));
            }
            Ok(())
        })?;
        Ok(Box::new(Fitted {
            processes,
            otherwise,
        }))
    }

    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        let (times, values) = (like.times(), like.values());
        if times.windows(2).all(|pair| pair[0] != pair[1]) {
            out.copy_from_slice(normals);
            return Process::run(&[Process::fit(values).1], out);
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
        let (_, process) = Process::fit(&out[..count]);
        for (level, group) in out.iter_mut().zip(groups()) {
            *level = mean(&normals[group.clone()]) * (group.len() as f64).sqrt();
        }
        Process::run(&[process], &mut out[..count]);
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
