//! What goes to standard error: the summary, and progress if someone is watching.

use std::{
    fmt::Display,
    io::{self, Write},
    ops::ControlFlow,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use rhythm::{Observer, Progress, Stage};

/// Runs shorter than this show no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// Prints a line of the summary. Unlike `eprintln!`, it survives a closed pipe.
pub(crate) fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// A progress bar that draws on a terminal only, and goes when it is dropped.
pub(crate) struct Bar(ProgressBar);

impl Bar {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}%");
        Self(ProgressBar::no_length().with_style(style.expect("the template is valid")))
    }

    /// For a calibration to report to.
    pub(crate) fn observer(&self) -> impl Observer + use<> {
        let bar = self.0.clone();
        move |progress: Progress| {
            if !bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.update(|state| {
                    state.set_len(progress.total as u64);
                    state.set_pos(progress.done as u64);
                });
                bar.set_message(match progress.stage {
                    Stage::Learning => "learning the noise",
                    Stage::Fitting => "fitting",
                    Stage::Drawing => "scoring the background",
                    _ => "exploring the far tail",
                });
            }
            ControlFlow::Continue(())
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
