//! What a command needs from the program that runs it.

use std::{
    fmt::Display,
    panic::RefUnwindSafe,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use rhythm::{
    Observer, Progress,
    io::{Frame, SampleSheet, Source},
};

use crate::call::Function;

/// Hears a command's summary and its progress, from any thread.
pub trait Listener: Observer + RefUnwindSafe {
    /// Takes one line of the summary.
    fn say(&self, line: &str);

    /// Whether the run has been given up, so that no file should be written.
    fn has_left(&self) -> bool {
        false
    }
}

/// Who listens to a command, and what it is given besides its options.
pub struct Context {
    pub(crate) listener: Arc<dyn Listener>,
    /// The command line, without the program's name.
    pub(crate) words: Vec<String>,
    /// Whether results that have no file go to standard output.
    pub(crate) prints_results: bool,
    /// Tables in memory, each with the name that stands for it among the words.
    pub(crate) frames: Vec<(PathBuf, Frame)>,
    /// What is known of the samples, from left to right.
    pub(crate) sheets_in_order: Vec<SampleSheet>,
    /// The caller's own detectors.
    pub(crate) functions: Vec<Function>,
}

impl Context {
    /// For a command that was typed as these `words`, after the program's name.
    pub fn new(words: Vec<String>, listener: Arc<dyn Listener>) -> Self {
        Self {
            listener,
            words,
            prints_results: true,
            frames: Vec::new(),
            sheets_in_order: Vec::new(),
            functions: Vec::new(),
        }
    }

    pub(crate) fn say(&self, line: impl Display) {
        self.listener.say(&line.to_string());
    }

    pub(crate) fn say_all(&self, lines: &[String]) {
        lines.iter().for_each(|line| self.listener.say(line));
    }

    pub(crate) fn observer(&self) -> impl Observer + use<> {
        let listener = self.listener.clone();
        move |progress: Progress| listener.progress(progress)
    }

    pub(crate) fn frame(&self, path: &Path) -> Option<&Frame> {
        let found = self.frames.iter().find(|(name, _)| name == path);
        found.map(|(_, frame)| frame)
    }

    /// Opens a file, or the frame that this name stands for.
    pub(crate) fn open(&self, path: &Path) -> Result<Source<'static>> {
        Ok(match self.frame(path) {
            Some(frame) => Source::frame(path.to_string_lossy(), frame.clone()),
            None => Source::open(path)?,
        })
    }
}
