//! What goes to standard error: the summary, and progress if someone is watching.

use std::{
    io::{self, Write},
    ops::ControlFlow,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use rhythm::{Observer, Progress, Stage};
use rhythm_commands::Listener;

/// Runs shorter than this show no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// Holds the progress bar, which draws on a terminal only, and goes when the next line is said.
#[derive(Default)]
pub(crate) struct Terminal(Mutex<Option<ProgressBar>>);

impl Terminal {
    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listener for Terminal {
    /// Unlike `eprintln!`, it survives a closed pipe.
    fn say(&self, line: &str) {
        if let Some(bar) = self.bar().take() {
            bar.finish_and_clear();
        }
        let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    }
}

impl Observer for Terminal {
    fn progress(&self, progress: Progress) -> ControlFlow<()> {
        let mut bar = self.bar();
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}%");
            ProgressBar::no_length().with_style(style.expect("the template is valid"))
        });
        if !bar.is_hidden() && bar.elapsed() > PATIENCE {
            bar.update(|state| {
                state.set_len(progress.total as u64);
                state.set_pos(progress.done as u64);
            });
            bar.set_message(match progress.stage {
                Stage::Imputing => "filling gaps",
                Stage::Learning => "learning the noise",
                Stage::Fitting => "fitting",
                Stage::Drawing => "scoring the background",
                _ => "exploring the far tail",
            });
        }
        ControlFlow::Continue(())
    }
}
