//! Groups of recordings, and their differences from a reference.
//!
//! Replicates differ by more than their own intervals suggest, so every interval here comes from
//! the variation between them: Student's for a mean, Welch's for a difference of means, Wilson's
//! for a share and Newcombe's for a difference of shares.

use std::{collections::HashMap, f64::consts::TAU, fmt};

use rhythm_core::{
    Error, Interval,
    numerics::special::{regression_p, t_95},
};

use crate::{Estimate, Measured, Oscillation, Recording, measure::Z_95};

/// A series counts as rhythmic below this q.
pub const FDR: f64 = 0.05;

/// A summary of replicate recordings. Means are over those that are rhythmic, or over all that have
/// estimates if none was tested.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// Its label.
    pub name: String,
    /// Its rows of the table.
    pub rows: Vec<usize>,
    /// How many of them have estimates.
    pub measured: usize,
    /// How many the means are over.
    pub averaged: usize,
    /// The share of the tested ones that have q below [`FDR`].
    pub rhythmic_share: Option<Estimate>,
    /// The mean period.
    pub period: Option<Estimate>,
    /// The standard deviation of the periods.
    pub period_sd: Option<f64>,
    /// The circular mean of the peak times, each as a share of its own cycle, times the mean period.
    pub peak_time: Option<Estimate>,
    /// The mean amplitude.
    pub amplitude: Option<Estimate>,
    /// The mean damping.
    pub damping: Option<Estimate>,
    /// How it differs from the reference. The reference itself has none.
    pub difference: Option<Difference>,
}

/// A [`Group`] less the reference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// In the share that is rhythmic.
    pub rhythmic_share: Option<Estimate>,
    /// In mean period.
    pub period: Option<Estimate>,
    /// Welch's p-value for that, not adjusted for the number of groups.
    pub period_p: Option<f64>,
    /// In peak time, the short way round. A later peak is positive.
    pub peak_time: Option<Estimate>,
    /// In mean amplitude.
    pub amplitude: Option<Estimate>,
    /// In mean damping.
    pub damping: Option<Estimate>,
}

impl Group {
    /// The name of each of a table's `rows`' group, if it is in one of `groups`.
    pub fn labels(groups: &[Self], rows: usize) -> Vec<Option<&str>> {
        let mut labels = vec![None; rows];
        for group in groups {
            for &row in group.rows.iter().filter(|&&row| row < rows) {
                labels[row] = Some(group.name.as_str());
            }
        }
        labels
    }
}

/// Prints one line: the mean period, and its difference from the reference.
impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.rhythmic_share.is_some() {
            "rhythmic"
        } else {
            "measured"
        };
        write!(
            f,
            "[{}] {} of {} {verdict}",
            self.name, self.averaged, self.measured
        )?;
        if let Some(period) = self.period {
            write!(f, "; period {period}")?;
        }
        if let Some(difference) = self.difference.and_then(|difference| difference.period) {
            write!(f, ", {difference} from the reference")?;
        }
        Ok(())
    }
}

impl Measured {
    /// Summarises the rows that share a label, in order of first appearance. Rows labelled `None`
    /// are left out. The reference is the group named, or else the first.
    ///
    /// ```
    /// use rhythm_core::{Design, ndarray::{Axis, concatenate}};
    /// use rhythm_recordings::PeriodAnalysis;
    /// use rhythm_sim::RecordingSimulation;
    ///
    /// let design = Design::even(120, 1.0)?;
    /// let wells = RecordingSimulation::luminescence(design.clone()).rows(4, 0);
    /// let (wild, slow) = (wells.clone().period(24.0)?.run()?, wells.period(27.0)?.seed(2).run()?);
    /// let plate = concatenate![Axis(0), wild.values(), slow.values()];
    /// let labels = [[Some("wild"); 4], [Some("slow"); 4]].concat();
    ///
    /// let groups = PeriodAnalysis::new().run(&plate, &design)?.groups(&labels, Some("wild"))?;
    /// assert!(groups[1].difference.unwrap().period.unwrap().interval.unwrap().low > 2.0);
    /// # Ok::<(), rhythm_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless there is one label a row, and the reference is among them.
    pub fn groups(
        &self,
        labels: &[Option<impl AsRef<str>>],
        reference: Option<&str>,
    ) -> Result<Vec<Group>, Error> {
        Error::check_length(
            "group labels, one for each row",
            self.recordings().len(),
            labels.len(),
        )?;
        let (mut places, mut all) = (HashMap::new(), Vec::<(&str, Vec<usize>)>::new());
        for (row, label) in labels.iter().enumerate() {
            if let Some(name) = label.as_ref().map(AsRef::as_ref) {
                let place = *places.entry(name).or_insert(all.len());
                if place == all.len() {
                    all.push((name, Vec::new()));
                }
                all[place].1.push(row);
            }
        }
        let reference = reference.map_or(Ok(0), |name| {
            let missing = || {
                Error::unsuitable(
                    "the comparison of groups",
                    format!("there is no group `{name}`"),
                )
            };
            places.get(name).copied().ok_or_else(missing)
        })?;
        let means: Vec<Means> = all
            .iter()
            .map(|(_, rows)| Means::new(rows.iter().map(|&row| &self.recordings()[row])))
            .collect();
        let group = |(place, (name, rows)): (usize, (&str, Vec<usize>))| {
            let own: &Means = &means[place];
            let on_clock = |(peak, period): (Mean, Mean)| {
                Estimate::on_clock(
                    peak.value * period.value,
                    peak.reach() * period.value,
                    period.value,
                )
            };
            Group {
                name: name.to_owned(),
                rows,
                measured: own.measured,
                averaged: own.period.map_or(0, |mean| mean.count as usize),
                rhythmic_share: own.share,
                period: own.period.map(Mean::estimate),
                period_sd: own
                    .period
                    .map(|mean| (mean.variance * mean.count).sqrt())
                    .filter(|sd| sd.is_finite()),
                peak_time: own.peak.zip(own.period).map(on_clock),
                amplitude: own.amplitude.map(Mean::estimate),
                damping: own.damping.map(Mean::estimate),
                difference: (place != reference).then(|| own.less(&means[reference])),
            }
        };
        Ok(all.into_iter().enumerate().map(group).collect())
    }
}

struct Means {
    measured: usize,
    share: Option<Estimate>,
    period: Option<Mean>,
    /// In cycles.
    peak: Option<Mean>,
    amplitude: Option<Mean>,
    damping: Option<Mean>,
}

impl Means {
    fn new<'a>(recordings: impl Iterator<Item = &'a Recording> + Clone) -> Self {
        let tested = recordings.clone().filter(|each| each.q.is_some()).count();
        let measured = recordings
            .clone()
            .filter(|each| each.oscillation.is_some())
            .count();
        let counted = recordings.filter(|each| tested == 0 || each.is_rhythmic(FDR));
        let found: Vec<Oscillation> = counted.filter_map(|each| each.oscillation).collect();
        let all = |pick: fn(&Oscillation) -> f64| found.iter().map(pick).collect::<Vec<_>>();
        Self {
            measured,
            share: (tested > 0).then(|| wilson(found.len() as f64, tested as f64)),
            period: Mean::of(&all(|each| each.period.value)),
            peak: Mean::circular(&all(|each| each.peak_time.value / each.period.value)),
            amplitude: Mean::of(&all(|each| each.amplitude.value)),
            damping: Mean::of(&all(|each| each.damping.value)),
        }
    }

    fn less(&self, reference: &Self) -> Difference {
        let less = |own: Option<Mean>, other: Option<Mean>| Some(own?.less(other?));
        let period = less(self.period, reference.period);
        let peak_time = || {
            let (mut own, other) = (self.peak?, reference.peak?);
            own.value -= (own.value - other.value).round();
            let cycle = reference.period?.value;
            let mut delay = own
                .times(self.period?.value)
                .less(other.times(cycle))
                .estimate();
            delay.interval.take_if(|ends| ends.high - ends.low >= cycle);
            Some(delay)
        };
        Difference {
            rhythmic_share: self
                .share
                .zip(reference.share)
                .map(|(own, other)| newcombe(own, other)),
            period: period.map(Mean::estimate),
            period_p: period.map(Mean::p).filter(|p| !p.is_nan()),
            peak_time: peak_time(),
            amplitude: less(self.amplitude, reference.amplitude).map(Mean::estimate),
            damping: less(self.damping, reference.damping).map(Mean::estimate),
        }
    }
}

/// A mean with its variance, which is NaN for a lone value.
#[derive(Clone, Copy, Debug)]
struct Mean {
    value: f64,
    variance: f64,
    /// One more than the degrees of freedom.
    count: f64,
}

impl Mean {
    fn of(values: &[f64]) -> Option<Self> {
        let count = values.len() as f64;
        let value = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|each| (each - value).powi(2)).sum();
        (count > 0.0).then_some(Self {
            value,
            variance: squares / (count - 1.0) / count,
            count,
        })
    }

    /// The mean direction of `turns`, in [0, 1), with its variance by the delta method.
    fn circular(turns: &[f64]) -> Option<Self> {
        let wave = |from: f64, wave: fn(f64) -> f64| {
            Self::of(
                &turns
                    .iter()
                    .map(|turn| wave(TAU * (turn - from)))
                    .collect::<Vec<_>>(),
            )
        };
        let (x, y) = (wave(0.0, f64::cos)?.value, wave(0.0, f64::sin)?.value);
        let value = (y.atan2(x) / TAU).rem_euclid(1.0);
        Some(Self {
            value,
            ..wave(value, f64::sin)?.times((TAU * x.hypot(y)).recip())
        })
    }

    fn times(self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            variance: self.variance * factor * factor,
            ..self
        }
    }

    fn less(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let part = |mean: Self| (mean.variance / variance).powi(2) / (mean.count - 1.0);
        Self {
            value: self.value - other.value,
            variance,
            count: 1.0 + (part(self) + part(other)).recip(),
        }
    }

    fn reach(self) -> f64 {
        t_95(self.count - 1.0) * self.variance.sqrt()
    }

    fn estimate(self) -> Estimate {
        Estimate::around(self.value, self.reach())
    }

    /// The two-sided p-value against zero.
    fn p(self) -> f64 {
        let freedom = self.count - 1.0;
        regression_p(
            freedom / (freedom + self.value.powi(2) / self.variance),
            1.0,
            freedom,
        )
    }
}

fn wilson(successes: f64, trials: f64) -> Estimate {
    let (value, extra) = (successes / trials, Z_95 * Z_95);
    let centre = (successes + extra / 2.0) / (trials + extra);
    let reach = Z_95 * (successes * (1.0 - value) + extra / 4.0).sqrt() / (trials + extra);
    let interval = Interval {
        low: (centre - reach).clamp(0.0, value),
        high: (centre + reach).clamp(value, 1.0),
    };
    Estimate {
        value,
        interval: Some(interval),
    }
}

fn newcombe(own: Estimate, other: Estimate) -> Estimate {
    let value = own.value - other.value;
    let interval = |(a, b): (Interval, Interval)| Interval {
        low: value - (own.value - a.low).hypot(b.high - other.value),
        high: value + (a.high - own.value).hypot(other.value - b.low),
    };
    Estimate {
        value,
        interval: own.interval.zip(other.interval).map(interval),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(estimate: Estimate) -> [f64; 2] {
        estimate.interval.map(|ends| [ends.low, ends.high]).unwrap()
    }

    fn assert_near(found: [f64; 2], expected: [f64; 2], tolerance: f64) {
        assert!(
            (0..2).all(|end| (found[end] - expected[end]).abs() < tolerance),
            "{found:?}"
        );
    }

    /// The expected values are SciPy's.
    #[test]
    fn differences_are_welchs() {
        let (a, b) = (
            Mean::of(&[24.1, 24.9, 23.8, 24.4]),
            Mean::of(&[25.0, 27.1, 26.2, 28.0, 25.9]),
        );
        let difference = b.unwrap().less(a.unwrap());
        assert_near(ends(difference.estimate()), [0.72685, 3.55315], 2e-3);
        assert!((difference.p() - 0.01067).abs() < 1e-5);
    }

    /// So are these.
    #[test]
    fn shares_are_wilsons() {
        assert_near(ends(wilson(7.0, 10.0)), [0.39678, 0.89221], 1e-4);
        assert_eq!(ends(wilson(10.0, 10.0))[1], 1.0);
        let same = ends(newcombe(wilson(7.0, 10.0), wilson(7.0, 10.0)));
        assert!(same[0] < -0.3 && (same[0] + same[1]).abs() < 1e-12);
    }

    #[test]
    fn peaks_average_across_the_end_of_the_cycle() {
        let mean = Mean::circular(&[0.98, 0.04, 0.0, 0.02]).unwrap();
        let straight = Mean::of(&[-0.02, 0.04, 0.0, 0.02]).unwrap();
        assert_near(
            [mean.value, mean.reach()],
            [straight.value, straight.reach()],
            1e-3,
        );
    }

    #[test]
    fn a_lone_recording_has_no_interval() {
        let (lone, pair) = (Mean::of(&[24.0]).unwrap(), Mean::of(&[25.0, 26.0]).unwrap());
        assert_eq!(lone.estimate().interval, None);
        assert_eq!(pair.less(lone).estimate().interval, None);
        assert!(pair.less(lone).p().is_nan());
    }
}
