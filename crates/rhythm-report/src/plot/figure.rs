use std::fmt;

use maud::{Markup, PreEscaped, html};

use super::style::{FONT, fit_text, text_width};

/// The size of a footnote's type, the height of its lines, and its margin, in pixels.
const FOOTNOTE: f64 = 13.0;
const LINE: f64 = 17.0;
const MARGIN: f64 = 12.0;

/// A finished plot. It displays as a complete SVG file.
///
/// ```
/// use rhythm_report::{Figure, Histogram};
///
/// let plot = |title| Histogram::new(title, "p-value", "Rows").series("", [0.1, 0.7]).draw();
/// let pair = Figure::grid(&[plot("Wild type"), plot("Mutant")], 2);
/// let svg: String = pair.to_string();
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    title: String,
    width: f64,
    height: f64,
    content: String,
}

impl Figure {
    pub(super) fn new(title: String, (width, height): (f64, f64), content: Markup) -> Self {
        Self {
            title,
            width,
            height,
            content: content.into_string(),
        }
    }

    /// Several figures as one, in reading order.
    pub fn grid(figures: &[Self], columns: usize) -> Self {
        let columns = columns.clamp(1, figures.len().max(1));
        let width = figures.iter().map(|f| f.width).fold(0.0, f64::max);
        let mut top = 0.0;
        let mut content = String::new();
        for row in figures.chunks(columns) {
            for (column, figure) in row.iter().enumerate() {
                let place = format!("translate({} {top})", column as f64 * width);
                content += &html!(g transform=(place) { (PreEscaped(&figure.content)) }).0;
            }
            top += row.iter().map(|f| f.height).fold(0.0, f64::max);
        }
        let titles: Vec<&str> = figures.iter().map(Self::title).collect();
        let size = (width * columns as f64, top);
        Self::new(titles.join("; "), size, PreEscaped(content))
    }

    /// Writes `text` below the plot, so that a saved plot still says what it shows.
    #[must_use]
    pub fn footnote(mut self, text: &str) -> Self {
        let room = self.width - 2.0 * MARGIN;
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines.last_mut() {
                Some(line) if text_width(&format!("{line} {word}"), FOOTNOTE) < room => {
                    *line += &format!(" {word}");
                }
                _ => lines.push(word.to_owned()),
            }
        }
        for line in lines {
            let text = html! {
                text x=(MARGIN) y=(self.height + 8.0) font-family=(FONT) font-size=(FOOTNOTE)
                    fill="#595959" { (fit_text(&line, FOOTNOTE, room)) }
            };
            self.content += &text.0;
            self.height += LINE;
        }
        self
    }

    /// The title, as drawn.
    pub fn title(&self) -> &str {
        &self.title
    }

    pub(crate) fn width(&self) -> f64 {
        self.width
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = (self.width, self.height);
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
                width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                role="img" aria-label=(self.title) stroke-linejoin="round" {
                rect width="100%" height="100%" fill="white" {}
                (PreEscaped(&self.content))
            }
        };
        writeln!(f, "{}", svg.0)
    }
}
