//! SVG plots and self-contained HTML reports of rhythm analyses.
