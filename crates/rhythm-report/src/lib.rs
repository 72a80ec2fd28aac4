//! SVG plots, and HTML reports that are one file and need no network.
//!
//! A [`Report`] turns results into a [`Page`]. The plots and pages take plain data too, and need no
//! font or system library. Values that an axis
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
mod report;

pub use number::{count, rounded};
pub use page::{Cell, Course, Filter, Listing, Page, RowPlots};
pub use plot::{
    Actogram, Axis, BarChart, BoxPlot, Clock, DotPlot, Figure, HeatMap, Histogram, LineChart,
};
pub use report::{Diagnosis, PlannedPower, Report};
