use std::sync::atomic::{AtomicUsize, Ordering};

use rhythm_core::{Error, Observer, Progress, Stage};

/// Counts one stage's work across threads, and tells the observer.
pub(super) struct Meter<'a> {
    observer: Option<&'a dyn Observer>,
    stage: Stage,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Meter<'a> {
    pub(super) fn new(observer: Option<&'a dyn Observer>, stage: Stage, total: usize) -> Self {
        Self {
            observer,
            stage,
            done: AtomicUsize::new(0),
            total,
        }
    }

    pub(super) fn advance(&self, work: usize) -> Result<(), Error> {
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
