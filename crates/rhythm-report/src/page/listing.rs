//! The searchable table. Its rows travel as JSON and only a page of them is ever laid out, so it
//! opens at once however many there are.

use maud::{Markup, PreEscaped, html};
use serde_json::Value;

use super::{
    Cell, RowPlots,
    cell::{embedded, header},
};
use crate::count;

/// Bytes for the notes and the punctuation of the JSON.
const FRAME: usize = 2_000;

/// Bytes that a long table leaves for the plots of its first rows.
const KEPT_FOR_PLOTS: usize = 1_500_000;

/// How the reader may search, filter and plot a table's rows. See [`Page::lookup`](super::Page::lookup).
///
/// ```
/// use rhythm_report::{Cell, Filter, Listing, Page};
///
/// let listing = Listing::new(&["id", "q"]).filter("q below", Filter::Below, [1]);
/// let rows = [vec![Cell::from("Per2"), Cell::rounded_down(0.01)]];
/// assert!(Page::new("Liver").lookup(listing, rows.into_iter()).to_html().contains("q below"));
/// ```
#[must_use]
pub struct Listing<'a> {
    columns: Vec<String>,
    names: usize,
    groups: Vec<String>,
    filters: Vec<(String, Filter, Vec<usize>)>,
    help: String,
    plots: Option<RowPlots<'a>>,
}

/// Which cells a filter of a [`Listing`] lets through.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Filter {
    /// Numbers below a limit.
    Below,
    /// Numbers at or above a limit.
    AtLeast,
    /// Times within part of a cycle of this period. The part may pass the cycle's end.
    PartOfCycle(f64),
    /// One of these words.
    OneOf(Vec<String>),
}

impl<'a> Listing<'a> {
    /// A table with these headings, in which all text is searched.
    pub fn new(columns: &[impl AsRef<str>]) -> Self {
        Self {
            columns: columns.iter().map(|own| own.as_ref().to_owned()).collect(),
            names: columns.len(),
            groups: Vec::new(),
            filters: Vec::new(),
            help: String::new(),
            plots: None,
        }
    }

    /// Searches only this many of the first columns, which name the rows.
    pub fn names(self, names: usize) -> Self {
        Self { names, ..self }
    }

    /// Lets the reader choose the group in which the filters must hold.
    pub fn groups(self, groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let groups = groups.into_iter().map(Into::into).collect();
        Self { groups, ..self }
    }

    /// Adds a filter on one column, or on one for each of the [groups](Listing::groups).
    pub fn filter(
        mut self,
        label: &str,
        filter: Filter,
        columns: impl IntoIterator<Item = usize>,
    ) -> Self {
        self.filters
            .push((label.to_owned(), filter, columns.into_iter().collect()));
        self
    }

    /// Says below the table how to read it.
    pub fn help(self, help: impl Into<String>) -> Self {
        let help = help.into();
        Self { help, ..self }
    }

    /// Plots the row that the reader chooses.
    pub fn plots(self, plots: RowPlots<'a>) -> Self {
        let plots = Some(plots);
        Self { plots, ..self }
    }

    /// The table, with as many of `rows` and then of their plots as fit in `room` bytes.
    pub(super) fn render(
        &self,
        rows: impl ExactSizeIterator<Item = Vec<Cell>>,
        room: usize,
    ) -> Markup {
        let total = rows.len();
        let mut rows = rows.peekable();
        let (frame, columns) = (
            self.frame(rows.peek()),
            embedded(self.columns.clone().into()),
        );
        let room = room.saturating_sub(FRAME + frame.0.len() + columns.len());
        let for_plots = self
            .plots
            .as_ref()
            .map_or(0, |plots| plots.bytes(total).min(KEPT_FOR_PLOTS));
        let (mut json, mut kept) = (String::new(), 0);
        for row in rows {
            let row = embedded(row.into_iter().map(Cell::into_json).collect());
            if json.len() + row.len() + for_plots >= room {
                break;
            }
            json.push_str(if kept == 0 { "" } else { "," });
            json.push_str(&row);
            kept += 1;
        }
        let (plots, plotted) = match &self.plots {
            Some(plots) => plots.to_json(kept, room.saturating_sub(json.len())),
            None => (Value::Null, kept),
        };
        let data = format!(
            r#"{{"columns":{columns},"names":{},"complete":{},"plots":{},"rows":[{json}]}}"#,
            self.names,
            kept == total,
            embedded(plots)
        );
        html! {
            .searchable {
                (frame)
                @if kept < total {
                    p.note {
                        "To keep this file small, the table holds the first " (count(kept)) " of "
                        (count(total)) " rows. The result table has them all."
                    }
                }
                @if plotted < kept {
                    p.note {
                        "To keep this file small, only the first " (count(plotted)) " rows, in the \
                         order in which the table opens, have a plot. The last "
                        (count(kept - plotted)) " have none."
                    }
                }
                script type="application/json" { (PreEscaped(data)) }
            }
        }
    }

    /// All that the script fills in.
    fn frame(&self, first: Option<&Vec<Cell>>) -> Markup {
        html! {
            form role="search" {
                label.names {
                    "Look up ids or symbols"
                    textarea name="names" rows="2" spellcheck="false" autocapitalize="off"
                        placeholder="Type a name, or paste a list or a column" {}
                }
                .controls {
                    @for (number, filter) in self.filters.iter().enumerate() { (control(number, filter)) }
                    @if self.groups.len() > 1 {
                        label { "in " select.group name="group" {
                            option { "any group" }
                            @for group in &self.groups { option { (group) } }
                        } }
                    }
                    button.clear type="button" { "Clear" }
                }
                // Browsers restore these, which they do not for inputs of the type `hidden`.
                @for name in ["sort", "first", "chosen"] { input name=(name) hidden; }
            }
            output.missing {}
            noscript { "This table needs JavaScript." }
            .controls {
                output.count {}
                button.previous type="button" { "Previous" }
                button.next type="button" { "Next" }
                button.copy type="button" { "Copy rows" }
                button.download type="button" { "Download CSV" }
            }
            output.done {}
            .wide { table { (header(&self.columns, first, true)) tbody {} } }
            .row-plots {}
            @if !self.help.is_empty() { p.help { (self.help) } }
        }
    }
}

fn control(number: usize, (label, filter, columns): &(String, Filter, Vec<usize>)) -> Markup {
    let columns: Vec<String> = columns.iter().map(usize::to_string).collect();
    let (rule, period) = match filter {
        Filter::Below => ("below", None),
        Filter::AtLeast => ("at-least", None),
        Filter::PartOfCycle(period) => ("part-of-cycle", Some(period)),
        Filter::OneOf(_) => ("one-of", None),
    };
    html! {
        fieldset data-rule=(rule) data-columns=(columns.join(" ")) data-period=[period] {
            label {
                (label) " "
                @if let Filter::OneOf(words) = filter {
                    select name={ "filter-" (number) } {
                        option value="" { "any" }
                        @for word in words { option { (word) } }
                    }
                } @else {
                    input type="number" step="any" name={ "filter-" (number) };
                }
            }
            @if period.is_some() {
                " " label { "to " input type="number" step="any" name={ "filter-" (number) "-to" }; }
            }
        }
    }
}
