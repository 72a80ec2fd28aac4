//! The routines that `R/run.R` calls.
//!
//! None raises an R error or calls an R function: each returns a list whose `kind` says what R
//! should do next. Errors and interrupts thus never jump across Rust.
#![cfg(feature = "r")]
#![allow(
    missing_docs,
    reason = "extendr makes public wrappers without documentation"
)]

mod convert;

use extendr_api::prelude::*;
use rhythm_commands::{Block, Call, Event, Job, Results};

use convert::Message;

/// A call, as far as it has come.
#[derive(Default)]
struct Run {
    job: Option<Job>,
    unanswered: Option<Block>,
    results: Option<Results>,
}

fn reply(outcome: std::result::Result<List, Message>) -> List {
    outcome.unwrap_or_else(|error| list!(kind = "error", text = error.to_string()))
}

#[extendr]
fn start(command: &str, options: List, sheets: List) -> List {
    let started = || {
        let mut call = Call::new(command);
        for (name, sheet) in sheets {
            call.describe_samples(name, convert::frame(&sheet)?)?;
        }
        for (name, value) in options {
            call.set(name, convert::value(&value)?)?;
        }
        let run = Run {
            job: Some(call.start()?),
            ..Run::default()
        };
        Ok(list!(kind = "started", run = ExternalPtr::new(run)))
    };
    reply(started())
}

#[extendr]
fn next_event(mut run: ExternalPtr<Run>) -> List {
    reply(run.next_event())
}

#[extendr]
fn answer(mut run: ExternalPtr<Run>, scores: &[f64]) -> List {
    let mut answered = || {
        let block = run.unanswered.take().ok_or("no scores were asked for")?;
        block.answer(scores.to_vec())?;
        Ok(list!(kind = "working"))
    };
    reply(answered())
}

#[extendr]
fn second_table(run: ExternalPtr<Run>) -> List {
    let columns = || {
        let columns = run
            .results
            .as_ref()
            .ok_or("the run has no results")?
            .second_table()?;
        Ok(list!(kind = "done", columns = convert::columns(columns)?))
    };
    reply(columns())
}

/// Stops any work and frees the table, without waiting for R to collect its garbage.
#[extendr]
fn finish(mut run: ExternalPtr<Run>) {
    *run = Run::default();
}

#[extendr]
fn describe_options(command: &str) -> List {
    let (option, help): (Vec<_>, Vec<_>) = rhythm_commands::options(command).into_iter().unzip();
    list!(option = option, help = help)
}

impl Run {
    fn next_event(&mut self) -> std::result::Result<List, Message> {
        Ok(
            match self.job.as_mut().ok_or("the run has ended")?.wait()? {
                Event::Working => list!(kind = "working"),
                Event::Said(line) => list!(kind = "said", text = line),
                Event::Score(block) => {
                    let by_column: Vec<f64> = block.rows.t().iter().map(convert::with_na).collect();
                    let event = list!(
                        kind = "score",
                        detector = block.function + 1,
                        times = &block.times,
                        values = by_column
                    );
                    self.unanswered = Some(block);
                    event
                }
                Event::Done(columns, results) => {
                    self.results = Some(results);
                    list!(kind = "done", columns = convert::columns(columns)?)
                }
            },
        )
    }
}

extendr_module! {
    mod rhythm;
    fn start;
    fn next_event;
    fn answer;
    fn second_table;
    fn finish;
    fn describe_options;
}
