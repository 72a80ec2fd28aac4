//! The plots. Each is a builder whose `draw` gives a [`Figure`].

mod actogram;
mod axis;
mod bar_chart;
mod box_plot;
mod canvas;
mod clock;
mod dot_plot;
mod figure;
mod heat_map;
mod histogram;
mod line_chart;
mod style;

pub use actogram::Actogram;
pub use axis::Axis;
pub use bar_chart::BarChart;
pub use box_plot::BoxPlot;
pub use clock::Clock;
pub use dot_plot::DotPlot;
pub use figure::Figure;
pub use heat_map::HeatMap;
pub use histogram::Histogram;
pub use line_chart::LineChart;
pub(crate) use style::series_colour;
