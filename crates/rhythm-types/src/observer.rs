use std::{
    fmt,
    ops::ControlFlow,
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::Error;

/// Hears of a run's progress, from any thread, and may cancel it. Closures are observers.
///
/// ```
/// use std::ops::ControlFlow;
/// use rhythm_types::{Observer, Progress};
///
/// let log = |progress: Progress| {
///     eprintln!("{:?}: {} of {}", progress.stage, progress.done, progress.total);
///     ControlFlow::Continue(())
/// };
/// let observer: &dyn Observer = &log;
/// ```
pub trait Observer: Send + Sync {
    /// Called once a block. `Break` ends the run with [`Error::Cancelled`](crate::Error).
    fn progress(&self, progress: Progress) -> ControlFlow<()>;
}

impl<F: Fn(Progress) -> ControlFlow<()> + Send + Sync> Observer for F {
    fn progress(&self, progress: Progress) -> ControlFlow<()> {
        self(progress)
    }
}

impl fmt::Debug for dyn Observer + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// How far one stage has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// The stage's units of work finished.
    pub done: usize,
    /// The stage's units of work in all.
    pub total: usize,
}

/// The stages of a run, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Filling gaps from similar rows.
    Imputing,
    /// Learning the table's noise.
    Learning,
    /// Fitting the table's rows.
    Fitting,
    /// Scoring background series.
    Drawing,
    /// Exploring the far tail of the background's scores.
    Refining,
}

/// Counts one stage's work across threads, and tells the observer.
pub struct Meter<'a> {
    observer: Option<&'a dyn Observer>,
    stage: Stage,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Meter<'a> {
    /// A meter for `total` units of work.
    pub fn new(observer: Option<&'a dyn Observer>, stage: Stage, total: usize) -> Self {
        Self {
            observer,
            stage,
            done: AtomicUsize::new(0),
            total,
        }
    }

    /// Counts `work` as done.
    ///
    /// # Errors
    /// [`Error::Cancelled`] if the observer says so.
    pub fn advance(&self, work: usize) -> Result<(), Error> {
        let Some(observer) = self.observer else {
            return Ok(());
        };
        let progress = Progress {
            stage: self.stage,
            done: self.done.fetch_add(work, Ordering::Relaxed) + work,
            total: self.total,
        };
        observer
            .progress(progress)
            .continue_value()
            .ok_or(Error::Cancelled)
    }
}
