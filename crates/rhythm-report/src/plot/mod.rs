//! The plots. Each is a builder whose `draw` gives a [`Figure`].

mod axis;
mod bar_chart;
mod box_plot;
mod canvas;
mod clock;
mod figure;
mod heat_map;
mod histogram;
mod line_chart;
mod style;

pub use axis::Axis;
pub use bar_chart::BarChart;
pub use box_plot::BoxPlot;
pub use clock::Clock;
pub use figure::Figure;
pub use heat_map::HeatMap;
pub use histogram::Histogram;
pub use line_chart::LineChart;
