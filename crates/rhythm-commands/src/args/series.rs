use std::{collections::HashMap, path::PathBuf};

use anyhow::{Context as _, Result, bail};
use clap::Args;
use rhythm::{io::SampleSheet, recordings::groups_in_names};

use crate::{Context, failure::usage};

/// Which series are replicates of one another.
#[derive(Args)]
#[command(next_help_heading = "Groups of series")]
pub(crate) struct SeriesArgs {
    /// A sheet with each series' id and group [default: groups from names such as wt_1]
    #[arg(long, value_name = "FILE")]
    pub(crate) series: Option<PathBuf>,

    /// That sheet's column of groups [default: `group`, or the only other column]
    #[arg(long, value_name = "COLUMN", requires = "series")]
    by: Option<String>,

    /// The group that the others are compared with [default: the first]
    #[arg(long, value_name = "GROUP")]
    pub(crate) reference: Option<String>,
}

impl SeriesArgs {
    /// Each series' group, if it has one: from the sheet, else `known`, else from the ids.
    pub(crate) fn labels(
        &self,
        context: &Context,
        ids: &[String],
        known: Option<Vec<String>>,
    ) -> Result<Vec<Option<String>>> {
        let labels = match (&self.series, known) {
            (Some(path), _) => self
                .read(context, &SampleSheet::read(context.open(path)?)?, ids)
                .with_context(|| path.display().to_string())?,
            (None, Some(known)) => known.into_iter().map(Some).collect(),
            (None, None) => groups_in_names(ids).map_or(vec![None; ids.len()], |names| {
                names
                    .into_iter()
                    .map(|name| Some(name.to_owned()))
                    .collect()
            }),
        };
        match &self.reference {
            Some(name) if !labels.contains(&self.reference) => Err(usage(format_args!(
                "there is no group `{name}`; groups come from --series, or from names such as wt_1"
            ))),
            _ => Ok(labels),
        }
    }

    fn read(
        &self,
        context: &Context,
        sheet: &SampleSheet,
        ids: &[String],
    ) -> Result<Vec<Option<String>>> {
        let header = sheet.columns();
        let mut groups: HashMap<&str, Option<&str>> =
            ids.iter().map(|id| (id.as_str(), None)).collect();
        let matches = |column: &usize| {
            sheet
                .cells(*column)
                .into_iter()
                .filter(|id| groups.contains_key(id))
                .count()
        };
        let Some(id_column) = (0..header.len())
            .rev()
            .max_by_key(matches)
            .filter(|best| matches(best) > 0)
        else {
            bail!("no column holds the ids of the table's series");
        };
        let labels = sheet.cells(self.group_column(header, id_column)?);
        let lines = sheet.cells(id_column).into_iter().zip(labels);
        for (id, label) in lines.filter(|(_, label)| !label.is_empty()) {
            if let Some(other) = groups.get_mut(id).and_then(|group| group.replace(label))
                && other != label
            {
                bail!("`{id}` is in both `{other}` and `{label}`");
            }
        }
        let labels: Vec<_> = ids
            .iter()
            .map(|id| groups[id.as_str()].map(str::to_owned))
            .collect();
        let left_out = labels.iter().filter(|label| label.is_none()).count();
        if left_out > 0 {
            context.say(format_args!("{left_out} series have no group in the sheet"));
        }
        Ok(labels)
    }

    fn group_column(&self, header: &[String], id_column: usize) -> Result<usize> {
        let wanted = self.by.as_deref().unwrap_or("group");
        let named = header
            .iter()
            .position(|name| name.eq_ignore_ascii_case(wanted));
        let only_other = (self.by.is_none() && header.len() == 2).then(|| 1 - id_column);
        named.or(only_other).ok_or_else(|| {
            let names = header.join(", ");
            usage(format_args!(
                "there is no column `{wanted}`; name one of {names} with --by"
            ))
        })
    }
}
