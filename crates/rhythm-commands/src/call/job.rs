//! A command at work on its own threads, while the caller's thread stays free.
//!
//! Python and R notice an interrupt, and R runs functions, only on their own thread. So the caller
//! asks for events in a loop of its own, and Rust never calls into either language.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use anyhow::Context as _;
use rhythm::{
    Observer, Progress,
    io::{Column, Output},
};

use super::{Block, Results, Wording, pool::on_threads};
use crate::{Context, Failure, Listener, commands::Words, failure::explain};

/// Short enough for an interrupt to feel immediate.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// What a [`Job`] has for its caller.
pub enum Event {
    /// Nothing yet.
    Working,
    /// A line of the summary.
    Said(String),
    /// Rows for one of the caller's functions to score.
    Score(Block),
    /// The columns of the results with their names, and what else can be had of them.
    Done(Vec<(String, Column)>, Results),
}

/// A running command. Dropping it cancels the work.
pub struct Job {
    events: Receiver<Result<Event, Failure>>,
    has_left: Arc<AtomicBool>,
    wording: Arc<Wording>,
}

impl Job {
    pub(super) fn new(wording: Arc<Wording>) -> (Arc<Channel>, Self) {
        let (sender, events) = mpsc::channel();
        let has_left = Arc::new(AtomicBool::new(false));
        let channel = Channel {
            events: sender,
            has_left: has_left.clone(),
        };
        (
            Arc::new(channel),
            Self {
                events,
                has_left,
                wording,
            },
        )
    }

    /// The next event, within a twentieth of a second.
    ///
    /// # Errors
    /// If the command has failed, or has ended before.
    pub fn wait(&mut self) -> Result<Event, Failure> {
        match self.events.recv_timeout(LONGEST_WAIT) {
            Ok(Ok(Event::Said(line))) => Ok(Event::Said(self.wording.sentence(&line))),
            Ok(event) => event.map_err(|failure| self.wording.failure(failure)),
            Err(RecvTimeoutError::Timeout) => Ok(Event::Working),
            Err(RecvTimeoutError::Disconnected) => Err(Failure::bug("the run has ended")),
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.has_left.store(true, Ordering::Relaxed);
    }
}

/// The workers' end of a [`Job`].
pub(super) struct Channel {
    events: Sender<Result<Event, Failure>>,
    has_left: Arc<AtomicBool>,
}

impl Channel {
    /// A caller that has left needs no news.
    pub(super) fn send(&self, event: Result<Event, Failure>) {
        let _ = self.events.send(event);
    }

    pub(super) fn spawn(self: Arc<Self>, words: Words, context: Context) -> Result<(), Failure> {
        let Words { command, threads } = words;
        let work = move || {
            let found = command
                .find(&context)?
                .context("only the command line has this command")?;
            let columns = Output::columns(|output| found.write(output))?;
            Ok(Event::Done(columns, Results::new(found, threads)))
        };
        let worker = thread::Builder::new().spawn(move || self.send(on_threads(threads, work)));
        worker.map(drop).map_err(|error| explain(error.into()))
    }
}

impl Observer for Channel {
    fn progress(&self, _: Progress) -> ControlFlow<()> {
        match self.has_left() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

impl Listener for Channel {
    fn say(&self, line: &str) {
        self.send(Ok(Event::Said(line.to_owned())));
    }

    fn has_left(&self) -> bool {
        self.has_left.load(Ordering::Relaxed)
    }
}
