//! A command as the Python and R packages call it: values in, columns out.

mod block;
mod function;
mod job;
mod pool;
mod results;
mod value;
mod wording;

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use clap::{Arg, ArgAction, CommandFactory, Parser, error::ContextKind};
use rhythm::{
    io::{Frame, SampleSheet, Source},
    ndarray::Array2,
};

use crate::{
    Context, Failure, Fault,
    commands::Words,
    failure::{explain, usage},
};
pub use block::Block;
pub(crate) use function::Function;
use job::Channel;
pub use job::{Event, Job};
pub use results::Results;
pub use value::Value;
use wording::Wording;

/// The options that name columns of a sheet, and in a call may hold such columns themselves.
const ABOUT_SAMPLES: [&str; 4] = ["group", "modifier", "subject", "covariate"];

/// One command and its options, named as in `fdr_level`. The table is the option `table`.
///
/// ```
/// use rhythm_commands::{Call, Event, Value};
///
/// let mut call = Call::new("simulate");
/// call.set("rows", Value::Number(5.0))?;
/// call.set("period", Value::List(vec![Value::Number(22.0), Value::Number(26.0)]))?;
/// let mut job = call.start()?;
/// let (columns, _results) = loop {
///     if let Event::Done(columns, results) = job.wait()? {
///         break (columns, results);
///     }
/// };
/// assert_eq!(columns[0].0, "id");
/// # Ok::<(), rhythm_commands::Failure>(())
/// ```
pub struct Call {
    wording: Arc<Wording>,
    channel: Arc<Channel>,
    context: Context,
    table: Option<String>,
    job: Job,
}

/// The name and help of each option of a command.
pub fn options(command: &str) -> Vec<(String, String)> {
    Wording::new(command).options()
}

impl Call {
    /// A call of `detect`, `compare`, `period`, `simulate` or `power`.
    pub fn new(command: &str) -> Self {
        let wording = Arc::new(Wording::new(command));
        let (channel, job) = Job::new(wording.clone());
        let mut context = Context::new(vec![command.to_owned()], channel.clone());
        context.prints_results = false;
        Self {
            wording,
            channel,
            context,
            table: None,
            job,
        }
    }

    /// Gives an option.
    ///
    /// # Errors
    /// If there is no such option, or it cannot take this kind of value.
    pub fn set(&mut self, name: &str, value: Value) -> Result<(), Failure> {
        let wording = self.wording.clone();
        let (name, value) = match value {
            _ if name != "times" || wording.option("time_column").is_none() => (name, value),
            Value::List(cells) if cells.iter().any(Value::is_no_time) => (
                "time_column",
                Value::Columns(vec![("time".to_owned(), cells)]),
            ),
            _ if value.is_no_time() => ("time_column", value),
            _ => (name, value),
        };
        let option = wording.option(name).ok_or_else(|| self.unknown(name))?;
        self.give(option, name, value)
            .map_err(|error| wording.failure(explain(error)))
    }

    /// Gives a sheet whose rows are the table's samples from left to right.
    ///
    /// # Errors
    /// If it has no rows.
    pub fn describe_samples(&mut self, name: &str, sheet: Frame) -> Result<(), Failure> {
        self.add_sheet(name, sheet).map_err(explain)
    }

    /// Starts the work on threads of its own.
    ///
    /// # Errors
    /// If an option is wrong, or two contradict each other.
    pub fn start(mut self) -> Result<Job, Failure> {
        if let Some(table) = self.table {
            self.context.words.extend(["--".to_owned(), table]);
        }
        let words = Words::try_parse_from(&self.context.words);
        let words = words.map_err(|error| self.wording.refusal(&error))?;
        self.channel.spawn(words, self.context)?;
        Ok(self.job)
    }

    fn give(&mut self, option: &Arg, name: &str, value: Value) -> Result<()> {
        let values = match value {
            Value::Columns(columns) if ABOUT_SAMPLES.contains(&name) || name == "time_column" => {
                self.add_columns(columns)?
            }
            Value::List(cells) if ABOUT_SAMPLES.contains(&name) && !Value::are_names(&cells) => {
                self.add_columns(vec![(name.to_owned(), cells)])?
            }
            Value::List(values) => values,
            value => vec![value],
        };
        let mut words = Vec::new();
        for value in values {
            match value {
                Value::Function(own) if name == "method" => {
                    let number = self.context.functions.len();
                    self.context
                        .functions
                        .push(Function::new(own, number, self.channel.clone()));
                }
                Value::Frame(frame) if wording::names_an_input(option) => {
                    let stand_in = format!("<{name}>");
                    self.context.frames.push((PathBuf::from(&stand_in), frame));
                    words.push(stand_in);
                }
                value => words.push(value.word(name)?),
            }
        }
        self.add_words(option, name, words)
    }

    fn add_words(&mut self, option: &Arg, name: &str, mut words: Vec<String>) -> Result<()> {
        let Some(long) = option.get_long() else {
            self.table = words.pop().filter(|_| words.is_empty());
            return Ok(());
        };
        let given = |word: &String| format!("--{long}={word}");
        let all = &mut self.context.words;
        match (option.get_action(), &words[..]) {
            (ArgAction::SetTrue, [word]) if word == "true" => all.push(format!("--{long}")),
            (ArgAction::SetTrue, [word]) if word == "false" => {}
            (ArgAction::SetTrue, _) => {
                return Err(usage(format_args!("`{name}` is either true or false")));
            }
            (_, [word])
                if wording::names_a_file(option) && ["true", "false"].contains(&&**word) =>
            {
                return Err(usage(format_args!("`{name}` takes the name of a file")));
            }
            // One table has one amplitude, so there two numbers are a range.
            (ArgAction::Append, [_, _]) if name == "amplitude" && all[0] == "simulate" => {
                all.push(given(&words.join(":")));
            }
            (ArgAction::Append, _) => all.extend(words.iter().map(given)),
            _ if name == "times" => all.push(given(&words.join(","))),
            _ => all.push(given(&words.join(":"))),
        }
        Ok(())
    }

    /// Makes a sheet of the columns, and gives their names.
    fn add_columns(&mut self, columns: Vec<(String, Vec<Value>)>) -> Result<Vec<Value>> {
        let mut names = Vec::new();
        for (name, cells) in columns {
            // A covariate's name may end in `:labels` or `:numbers`.
            let heading = name.split(':').next().unwrap_or_default();
            let cells = cells.iter().map(|cell| cell.word(&name));
            let cells: Vec<String> = cells.collect::<Result<_>>()?;
            let frame = Frame::new(Vec::new(), Arc::new(Array2::zeros((cells.len(), 0))))?;
            self.add_sheet(heading, frame.with_text(0, heading, cells)?)?;
            names.push(Value::Text(name));
        }
        Ok(names)
    }

    fn add_sheet(&mut self, name: &str, sheet: Frame) -> Result<()> {
        let sheet = SampleSheet::read(Source::frame(format!("<{name}>"), sheet))?;
        self.context.sheets_in_order.push(sheet);
        Ok(())
    }

    fn unknown(&self, name: &str) -> Failure {
        let command = &self.context.words[0];
        let typed = [command.clone(), format!("--{}", name.replace('_', "-"))];
        let error = Words::command().try_get_matches_from(typed).err();
        let similar =
            error.and_then(|error| Some(error.get(ContextKind::SuggestedArg)?.to_string()));
        let hint = similar.map_or(String::new(), |similar| {
            format!("\nhint: there is {similar}")
        });
        self.wording.failure(Failure {
            fault: Fault::UnknownOption,
            text: format!("{command} has no option `{name}`{hint}"),
        })
    }
}
