//! A report as one HTML file.

mod cell;
mod listing;
mod row_plots;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use cell::Cell;
pub use listing::{Filter, Listing};
pub use row_plots::{Course, RowPlots};

use crate::Figure;

const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/save.js"),
    include_str!("script/names.js"),
    include_str!("script/row_plot.js"),
    include_str!("script/listing.js"),
);

/// A report: one HTML file, with its plots, style and script inside. Parts appear in the order
/// added, and figures stand side by side where there is room. Every figure has a button that saves
/// it as SVG.
///
/// ```
/// use rhythm_report::{Cell, Page};
///
/// let html = Page::new("Liver")
///     .facts([("Rows", "1")])
///     .section("Results")
///     .searchable(&["id", "q"], [vec![Cell::from("<b>x</b>"), Cell::from(0.01)]].into_iter())
///     .to_html();
/// assert!(!html.contains("<b>x</b>"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Page {
    title: String,
    conclusion: String,
    lookup: String,
    sections: Vec<String>,
    body: String,
}

impl Page {
    /// The size in bytes that [`Page::searchable`] and [`Page::lookup`] keep a page below.
    pub const MAX_BYTES: usize = 9_500_000;

    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            conclusion: String::new(),
            lookup: String::new(),
            sections: Vec::new(),
            body: String::new(),
        }
    }

    fn add(mut self, part: Markup) -> Self {
        self.body.push_str(&part.0);
        self.body.push('\n');
        self
    }

    /// Opens the page with a few sentences that answer its question.
    pub fn conclude(self, conclusion: impl Into<String>) -> Self {
        let conclusion = conclusion.into();
        Self { conclusion, ..self }
    }

    /// The sentences that the page opens with.
    pub fn conclusion(&self) -> &str {
        &self.conclusion
    }

    /// Starts a section, and links to it from the top.
    pub fn section(mut self, heading: &str) -> Self {
        self.sections.push(heading.to_owned());
        let number = self.sections.len();
        self.add(html!(h2 id={ "section-" (number) } { (heading) }))
    }

    /// Adds a paragraph.
    pub fn paragraph(self, text: &str) -> Self {
        self.add(html!(p { (text) }))
    }

    /// Adds a paragraph that stands out, for what limits the results.
    pub fn note(self, text: &str) -> Self {
        self.add(html!(p.note { (text) }))
    }

    /// Adds a list of names and values, such as settings.
    pub fn facts(
        self,
        facts: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Self {
        self.add(html! {
            dl { @for (name, value) in facts { dt { (name.as_ref()) } dd { (value.as_ref()) } } }
        })
    }

    /// Adds a figure, and below it how to read it.
    pub fn figure(self, figure: &Figure, caption: &str) -> Self {
        self.add(html! {
            figure style={ "width:" (figure.width()) "px" } {
                (PreEscaped(figure.to_string()))
                figcaption { (caption) " " button.save type="button" { "Save as SVG" } }
            }
        })
    }

    /// Adds a small table.
    pub fn table(
        self,
        columns: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        self.add(html! {
            .wide tabindex="0" { table {
                (cell::header(columns, rows.first(), false))
                tbody { @for row in &rows {
                    tr { @for cell in row { td.number[cell.is_number()] { (cell.to_string()) } } }
                } }
            } }
        })
    }

    /// Adds a table of any length that the reader can search, sort and page through.
    ///
    /// It takes rows while the page stays below [`Page::MAX_BYTES`], and says how many it left
    /// out. So add it last, with the most important rows first.
    pub fn searchable(
        self,
        columns: &[impl AsRef<str>],
        rows: impl ExactSizeIterator<Item = Vec<Cell>>,
    ) -> Self {
        let table = Listing::new(columns).render(rows, self.room());
        self.add(table)
    }

    /// As [`Page::searchable`], but with the filters and plots of `listing`, and shown at the top
    /// of the page, after the conclusion. Add it last all the same.
    pub fn lookup(
        mut self,
        listing: Listing<'_>,
        rows: impl ExactSizeIterator<Item = Vec<Cell>>,
    ) -> Self {
        let table = listing.render(rows, self.room());
        self.lookup.push_str(&table.0);
        self
    }

    fn room(&self) -> usize {
        Self::MAX_BYTES.saturating_sub(self.to_html().len())
    }

    /// The file's text.
    pub fn to_html(&self) -> String {
        let policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; \
                      script-src 'unsafe-inline'";
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(policy);
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    nav { @for (index, heading) in self.sections.iter().enumerate() {
                        a href={ "#section-" (index + 1) } { (heading) }
                    } }
                    main {
                        h1 { (self.title) }
                        @if !self.conclusion.is_empty() { p.conclusion { (self.conclusion) } }
                        (PreEscaped(&self.lookup))
                        (PreEscaped(&self.body))
                    }
                    footer { "Made by rhythm " (env!("CARGO_PKG_VERSION")) }
                    script { (PreEscaped(SCRIPT)) }
                }
            }
        };
        page.into_string()
    }
}
