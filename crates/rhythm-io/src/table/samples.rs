//! What is known about the samples, whichever file said it.

use rhythm_core::{Covariate, Design};

use super::TableReader;
use crate::{
    Error, Problem, SampleSheet, TimeUnit, names,
    sheet::Matches,
    text::dates_a_clock,
    times::{self, Times, conditions},
};

pub(super) struct Samples {
    /// Where each stands in the table.
    pub(super) columns: Vec<usize>,
    pub(super) names: Vec<String>,
    pub(super) design: Design,
    pub(super) groups: Option<Vec<String>>,
    pub(super) unit: Option<TimeUnit>,
    /// Where the times came from.
    pub(super) origin: String,
    pub(super) notes: Vec<String>,
    /// The columns of the sheet that have been put to use.
    pub(super) used: Vec<usize>,
}

impl Samples {
    /// The given `columns` of a table with this `header`.
    pub(super) fn new(
        header: &[String],
        columns: Vec<usize>,
        Times {
            values: mut times,
            unit,
            mut notes,
            ..
        }: Times,
        origin: String,
    ) -> Result<Self, Error> {
        let names: Vec<String> = columns.iter().map(|&at| header[at].clone()).collect();
        let unit = unit.or_else(|| unit_in_header(header, &names, &times));
        if let Some(exact) = times::unround(&times) {
            let moved = times
                .iter()
                .zip(&exact)
                .find(|(a, b)| (*a - *b).abs() > 1e-6);
            notes.extend(moved.map(|(given, exact)| {
                format!(
                    "the times are taken as rounded from even steps: {given} stands for {exact:.6}"
                )
            }));
            times = exact;
        }
        Ok(Self {
            names,
            columns,
            design: Design::new(times)?,
            groups: None,
            unit,
            origin,
            notes,
            used: Vec::new(),
        })
    }

    /// From a sheet that has one line for each of `columns`, in their order. `runs` are the days
    /// that the order of the lines has shown.
    pub(super) fn described(
        header: &[String],
        columns: Vec<usize>,
        sheet: &SampleSheet,
        runs: Option<Vec<u32>>,
        reader: &TableReader,
    ) -> Result<Self, Error> {
        let time = sheet.time_column(reader.time_column.as_deref())?;
        let origin = format!(
            "the column {} of {}",
            names::list([&sheet.header[time]]),
            sheet.file
        );
        let asked = reader.asked_columns().map(|name| sheet.position(name));
        let mut used = asked.chain([Ok(time)]).collect::<Result<Vec<_>, _>>()?;
        let mut times = sheet.times(time, reader.timing)?;
        if let Some(runs) = runs {
            times.add_runs(runs);
        }
        for (at, name) in sheet.header.iter().enumerate() {
            let origin = format!("as the column `{}` says", names::excerpt(name));
            if (names::is_day(name) || at + 1 == time && dates_a_clock(&sheet.rows, at))
                && !used.contains(&at)
                && let Some(days) = sheet.days(at, reader.timing)?
                && times.add_days(&days, reader.timing.restarts, &origin)
            {
                used.push(at);
            }
        }
        let mut samples = Self {
            used,
            ..Self::new(header, columns, times, origin)?
        };
        samples.describe(sheet, reader)?;
        Ok(samples)
    }

    /// Takes the groups, modifiers, subjects and covariates from a sheet with one line a sample.
    pub(super) fn describe(
        &mut self,
        sheet: &SampleSheet,
        reader: &TableReader,
    ) -> Result<(), Error> {
        for name in reader.asked_columns() {
            self.used.push(sheet.position(name)?);
        }
        if !reader.groups.is_empty() {
            let columns = reader.groups.iter().map(|name| sheet.position(name));
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            let origin = format!("from {}", names::list(&reader.groups));
            self.group_by(sheet.conditions(&columns)?, &origin)?;
        }
        for name in &reader.modifiers {
            let modifier = sheet.modifier(sheet.position(name)?)?;
            self.design = self.design.clone().with_condition(modifier)?;
            self.notes.push(format!("modifier `{name}`: a quantity"));
        }
        if let Some(name) = &reader.subject {
            let labels = sheet.labels(sheet.position(name)?)?;
            self.set_subjects(labels, &format!("from `{name}`"))?;
        }
        for (name, kind) in &reader.covariates {
            let (covariate, how) = sheet.covariate(sheet.position(name)?, *kind)?;
            self.design = self.design.clone().with_covariate(covariate)?;
            self.notes.push(format!("covariate `{name}`: {how}"));
        }
        Ok(())
    }

    /// The columns that the user's sheet names. `measured` tells which columns hold numbers.
    pub(super) fn matched(
        header: &[String],
        measured: impl Fn(usize) -> bool,
        sheet: &SampleSheet,
        reader: &TableReader,
    ) -> Result<Self, Error> {
        let found = sheet.matches(header, reader.sample_column.as_deref())?;
        let Matches {
            sample_column,
            columns,
            rows,
            absent,
        } = found;
        let all_numbered = columns.iter().all(|&at| names::is_numbered(&header[at]));
        let is_stray = |&at: &usize| {
            let like_a_sample = names::is_numbered(&header[at]) || !all_numbered && at > columns[0];
            measured(at) && columns.binary_search(&at).is_err() && like_a_sample
        };
        let strays: Vec<&String> = (0..header.len())
            .filter(is_stray)
            .map(|at| &header[at])
            .collect();
        // Names left over on both sides are misspelt, not left out.
        if !strays.is_empty() && !absent.is_empty() {
            let (in_table, in_sheet) = (names::list(strays), names::list(absent));
            return Err(
                Error::from(Problem::SheetMismatch { in_table, in_sheet }).in_file(&sheet.file)
            );
        }
        if !reader.sheets_in_order.is_empty() && !rows.iter().copied().eq(0..sheet.rows.len()) {
            return Err(Error::from(Problem::TwoOrders).in_file(&sheet.file));
        }
        let sheet = sheet.select(&rows);
        let sheets = [&sheet].into_iter().chain(&reader.sheets_in_order);
        let sheet = SampleSheet::joined(sheets, rows.len())?.unwrap_or(sheet);
        let mut samples = Self::described(header, columns, &sheet, None, reader)?;
        if !absent.is_empty() {
            let absent = names::counted(&absent, "sample");
            samples
                .notes
                .push(format!("in the sheet but not in the table: {absent}"));
        }
        samples.used.push(sample_column);
        samples.note_pooled_conditions(&sheet, reader);
        Ok(samples)
    }

    /// With a sheet, only the columns asked for make groups. Says so if there seem to be more.
    pub(super) fn note_pooled_conditions(&mut self, sheet: &SampleSheet, reader: &TableReader) {
        if !reader.pool {
            let note = pooled_conditions(self, sheet, reader);
            self.notes.extend(note);
        }
    }

    /// Makes a group of each combination of labels in `conditions`.
    pub(super) fn group_by(
        &mut self,
        conditions: Vec<Covariate>,
        origin: &str,
    ) -> Result<(), Problem> {
        let label = |sample: usize| {
            let labels = conditions.iter().filter_map(Covariate::labels);
            let parts: Vec<&str> = labels.map(|labels| &*labels[sample]).collect();
            parts.join("_")
        };
        let groups: Vec<String> = (0..self.names.len()).map(label).collect();
        let design = self.design.clone();
        self.design = conditions
            .into_iter()
            .try_fold(design, Design::with_condition)?;
        let sizes = names::classes(&groups).into_iter();
        let sizes = sizes.map(|class| format!("{} ({} samples)", groups[class[0]], class.len()));
        self.notes.push(format!(
            "groups {origin}: {}",
            names::list(sizes).replace('`', "")
        ));
        self.groups = Some(groups);
        Ok(())
    }

    /// Makes groups of the conditions that the remainders of the names show.
    pub(super) fn part_conditions(&mut self, remainders: &[String]) -> Result<(), Problem> {
        if let Some(groups) = conditions::find(remainders, self.design.times())? {
            let condition = Covariate::categorical("group", groups);
            self.group_by(
                vec![condition],
                "shown by the sample names, and so not pooled",
            )?;
        }
        Ok(())
    }

    /// Names the labels that still differ within a group.
    pub(super) fn note_pooled(&mut self, remainders: &[String]) {
        let labels = conditions::pooled(remainders, self.design.times(), self.groups.as_deref());
        if !labels.is_empty() {
            self.notes.push(format!(
                "pooled as replicates, although their labels differ: {}; a column named with \
                 --group keeps them apart",
                names::list(labels)
            ));
        }
    }

    pub(super) fn into_time_order(self) -> Result<Self, Error> {
        let design = &self.design;
        Ok(Self {
            columns: design.in_time_order(&self.columns),
            names: design.in_time_order(&self.names),
            groups: self.groups.map(|groups| design.in_time_order(&groups)),
            design: design.select(design.order())?,
            ..self
        })
    }
}

/// The unit in a corner cell such as `Time (min)`, or in names that repeat the times given.
fn unit_in_header(header: &[String], samples: &[String], given: &[f64]) -> Option<TimeUnit> {
    let samples: Vec<&str> = samples.iter().map(String::as_str).collect();
    let reading = times::read_names(&samples)
        .ok()
        .filter(|reading| reading.times.values == given)?;
    let corner = header.first().filter(|name| names::time_rank(name) > 0);
    reading
        .times
        .unit
        .or_else(|| TimeUnit::from_column(corner?))
}

fn pooled_conditions(
    samples: &Samples,
    sheet: &SampleSheet,
    reader: &TableReader,
) -> Option<String> {
    let group = |row: usize| samples.groups.as_ref().map(|groups| &groups[row]);
    let groups = names::classes((0..sheet.rows.len()).map(group)).len();
    let in_column = |(at, name): (usize, &String)| {
        let cells = sheet.cells(at);
        let classes = names::classes(&cells);
        let divides = names::classes(
            cells
                .iter()
                .enumerate()
                .map(|(row, cell)| (group(row), cell)),
        )
        .len()
            > groups;
        let is_condition = names::is_condition(name)
            || !names::is_replicate(name) && conditions::overlap(&classes, samples.design.times());
        let levels = names::list(classes.iter().map(|class| cells[class[0]]));
        (!samples.used.contains(&at) && divides && is_condition)
            .then(|| format!("the column `{}` holds {levels}", names::excerpt(name)))
    };
    let in_names = || {
        let all: Vec<&str> = samples.names.iter().map(String::as_str).collect();
        let reading = times::read_names(&all).ok();
        let reading = reading.filter(|_| reader.asked_columns().next().is_none())?;
        let groups = conditions::find(&reading.remainders, &reading.times.values).ok()??;
        let levels = names::classes(&groups)
            .into_iter()
            .map(|class| &groups[class[0]]);
        Some(format!("their names show {}", names::list(levels)))
    };
    let signs: Vec<String> = sheet
        .header
        .iter()
        .enumerate()
        .filter_map(in_column)
        .take(4)
        .collect();
    let sign = if signs.is_empty() {
        in_names()?
    } else {
        signs.join(", and ")
    };
    Some(format!(
        "samples are pooled unless --group names what parts them, although {sign}"
    ))
}
