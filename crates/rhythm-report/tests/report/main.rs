//! The plots and pages, as their readers meet them.

mod browser;
mod chromium;
mod pages;
mod plots;

/// Ids that would be markup if they were not escaped.
const HOSTILE: [&str; 3] = ["<b>x</b>&", "</script><!--", "\"'&amp;"];
