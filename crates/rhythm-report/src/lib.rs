//! SVG plots, and HTML reports that are one file and need no network.
//!
//! Plain data go in and text comes out; no font or system library is needed. Values that an axis
//! cannot show (NaN, infinite, or not positive on a log axis) are left out. Labels are always
//! written as text, whatever they hold.
//!
//! ```
//! use rhythm_report::{LineChart, Page};
//!
//! let figure = LineChart::roc("Cosines of amplitude 2")
//!     .line("mine", [(0.0, 0.0), (0.1, 0.8), (1.0, 1.0)])
//!     .draw();
//! assert!(figure.to_string().starts_with("<svg"));
//!
//! let html = Page::new("My detector").figure(&figure, "Higher is better.").to_html();
//! assert!(html.contains("Higher is better."));
//! ```

mod number;
mod page;
mod plot;

pub use number::{count, rounded};
pub use page::{Cell, Course, Filter, Listing, Page, RowPlots};
pub use plot::{
    Actogram, Axis, BarChart, BoxPlot, Clock, DotPlot, Figure, HeatMap, Histogram, LineChart,
};
