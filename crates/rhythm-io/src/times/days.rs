//! Times that start again each day.

use std::{collections::HashMap, hash::Hash};

use super::{Form, Settings, TimeUnit, Times, calendar, distinct, token};
use crate::Problem;

/// What it means where the times start again, as in `ZT0` … `ZT20`, `ZT0` … `ZT20`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restarts {
    /// Each run is the next day.
    Days,
    /// Each run repeats the same day.
    Replicates,
}

/// Days further apart than this are ages or stages, and not one time course.
const WIDEST_GAP: f64 = 3.0;

/// Clock times with dates are one recording if they lie within so many days, whatever the gaps.
const LONGEST_RECORDING: f64 = 31.0;

impl Times {
    fn day(&self) -> f64 {
        self.unit.map_or(24.0, TimeUnit::per_day)
    }

    /// The span of the times, in days.
    fn span(&self) -> f64 {
        let times = distinct(self.values.iter().copied());
        (times[times.len() - 1] - times[0]) / self.day()
    }

    fn is_time_of_day(&self) -> bool {
        matches!(self.form, Form::Clock | Form::ShortClock)
            && self.values.iter().all(|time| (0.0..=24.0).contains(time))
    }

    /// Adds to each time the `days` since the first, where the times need that. False if the days
    /// are something else that sets samples apart.
    pub(crate) fn add_days(
        &mut self,
        days: &[f64],
        restarts: Option<Restarts>,
        origin: &str,
    ) -> bool {
        let calendar = distinct(days.iter().copied());
        if calendar.len() < 2 || self.form == Form::Date || restarts == Some(Restarts::Replicates) {
            return true;
        }
        let mut dated: Vec<(f64, f64)> = days
            .iter()
            .copied()
            .zip(self.values.iter().copied())
            .collect();
        dated.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let count_on = |pair: &[(f64, f64)]| pair[0].0 == pair[1].0 || pair[0].1 < pair[1].1;
        if !self.is_time_of_day() && dated.windows(2).all(count_on) {
            return true;
        }
        let are_close = calendar
            .windows(2)
            .all(|pair| pair[1] - pair[0] <= WIDEST_GAP)
            || self.is_time_of_day()
                && calendar[calendar.len() - 1] - calendar[0] <= LONGEST_RECORDING;
        let applies = self.span() <= 1.0 && (are_close || restarts == Some(Restarts::Days));
        if applies {
            let length = self.day();
            for (time, day) in self.values.iter_mut().zip(days) {
                *time += length * (day - calendar[0]);
            }
            let zero = match self.form {
                Form::Number => "on the first day",
                _ => "the first midnight",
            };
            self.notes.push(format!(
                "the times run over {} days, {origin}; each adds 24 hours, and time 0 is {zero}; \
                 --restarts replicates folds them into one",
                calendar.len()
            ));
        }
        applies
    }

    /// Adds the day or the date that each of the `labels` gives, and takes it out of them.
    pub(crate) fn add_labelled_days(
        &mut self,
        labels: &mut [String],
        settings: Settings,
        origin: &str,
    ) -> Result<(), Problem> {
        let date = |label: &String| {
            label
                .split('_')
                .find(|part| calendar::is_date(part))
                .map(str::to_owned)
        };
        let (days, texts): (Vec<f64>, Vec<String>) =
            match labels.iter().map(date).collect::<Option<Vec<_>>>() {
                Some(dates) => {
                    let cells: Vec<&str> = dates.iter().map(String::as_str).collect();
                    let hours =
                        calendar::read(&cells, settings.dates).map_err(|(_, problem)| problem)?;
                    (hours.whole_days(), dates)
                }
                None => {
                    let day = |label: &String| {
                        token::day(label).map(|(day, span)| (day, label[span].to_owned()))
                    };
                    labels
                        .iter()
                        .map(day)
                        .collect::<Option<_>>()
                        .unwrap_or_default()
                }
            };
        if !days.is_empty()
            && self.unit != Some(TimeUnit::Days)
            && self.add_days(&days, settings.restarts, origin)
        {
            for (label, text) in labels.iter_mut().zip(texts) {
                *label = label.replacen(&text, "_", 1);
            }
        }
        Ok(())
    }

    /// The number of each time's day.
    pub(crate) fn whole_days(&self) -> Vec<f64> {
        self.values
            .iter()
            .map(|time| (time / self.day()).floor())
            .collect()
    }

    /// Whether these times fill about one day, so that a second run of them may be the next.
    pub(crate) fn may_restart(&self, restarts: Option<Restarts>) -> bool {
        match restarts {
            Some(Restarts::Replicates) => false,
            _ if self.unit == Some(TimeUnit::Days) || self.form == Form::Date => false,
            Some(Restarts::Days) => self.span() <= 1.0,
            None => self.is_time_of_day() || (0.5..1.0).contains(&self.span()),
        }
    }

    /// The day of each point, if the times of a series start again in the order of the file.
    /// `points` are a series and one of these times. A clock that passes midnight goes on to the
    /// next day; other times leave it open, and the error is the first point that starts again.
    pub(crate) fn days_by_order<K: Hash + Eq>(
        &self,
        points: impl Iterator<Item = (K, f64)>,
        restarts: Option<Restarts>,
    ) -> Result<Option<Vec<u32>>, usize> {
        if !self.may_restart(restarts) {
            return Ok(None);
        }
        let (mut runs, mut days) = (HashMap::<K, Run>::new(), Vec::new());
        let (mut rises, mut falls, mut repeat) = (0, 0, None);
        for (at, (series, time)) in points.enumerate() {
            let run = runs.entry(series).or_insert(Run {
                opening: [time; 2],
                last: time,
                day: 0,
            });
            if run.opening[0] == run.opening[1] {
                run.opening[1] = time;
            }
            rises += usize::from(time > run.last);
            falls += usize::from(time < run.last);
            run.day += u32::from(time < run.last);
            if run.day > 0 && run.opening.contains(&time) {
                repeat = repeat.or(Some(at));
            }
            run.last = time;
            days.push(run.day);
        }
        // Shuffled samples fall about as often as they rise.
        let in_order = falls > 0 && rises >= 2 * falls;
        match (restarts, repeat) {
            (Some(_), _) => Ok(Some(days)),
            _ if in_order && self.is_time_of_day() => Ok(Some(days)),
            (None, Some(at)) if in_order => Err(at),
            _ => Ok(None),
        }
    }

    /// Adds the days that [`Times::days_by_order`] found, one for each time.
    pub(crate) fn add_runs(&mut self, days: impl IntoIterator<Item = u32>) {
        let days: Vec<f64> = days.into_iter().map(f64::from).collect();
        self.add_days(
            &days,
            Some(Restarts::Days),
            "a new one wherever they start again",
        );
    }
}

/// How far one series has come.
struct Run {
    /// Its first two times, since a later day may lack one.
    opening: [f64; 2],
    last: f64,
    day: u32,
}
