//! `rhythm._native`: Python's values into a [`Call`], and its columns back.
#![cfg(feature = "python")]

mod convert;
mod lent;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::sync::Arc;

    use numpy::{AllowTypeChange, IntoPyArray, PyArray1, PyArray2, PyArrayLikeDyn};
    use pyo3::{
        exceptions::{PyTypeError, PyValueError},
        prelude::*,
        types::PyDict,
    };
    use rhythm::io;
    use rhythm_commands::{Block, Call, Event};

    use crate::{
        convert::{self, Columns, exception},
        lent::Lent,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// Named columns of numbers and of text.
    #[pyclass(frozen, module = "rhythm._native")]
    pub(crate) struct Frame {
        pub(crate) frame: io::Frame,
        numbers: Arc<Lent>,
    }

    #[pymethods]
    impl Frame {
        #[new]
        fn new(
            names: Vec<String>,
            numbers: &Bound<'_, PyArray2<f64>>,
            texts: Vec<(usize, String, Vec<String>)>,
        ) -> PyResult<Self> {
            let numbers = Arc::new(Lent::new(numbers)?);
            let frame = io::Frame::new(names, numbers.clone()).and_then(|frame| {
                let add = |frame: io::Frame, (at, name, cells)| frame.with_text(at, name, cells);
                texts.into_iter().try_fold(frame, add)
            });
            let frame = frame.map_err(|error| PyValueError::new_err(error.to_string()))?;
            Ok(Self { frame, numbers })
        }
    }

    /// What can be had of a finished call.
    #[pyclass(frozen, module = "rhythm._native")]
    struct Findings {
        results: rhythm_commands::Results,
        /// The array that was analysed, and its checksum at the time.
        table: Option<(Arc<Lent>, u64)>,
    }

    #[pymethods]
    impl Findings {
        fn second_table<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
            convert::columns(
                py,
                py.detach(|| self.results.second_table())
                    .map_err(exception)?,
            )
        }

        fn report(&self, py: Python<'_>) -> PyResult<String> {
            self.check_table()?;
            py.detach(|| self.results.report()).map_err(exception)
        }

        fn plot(&self, py: Python<'_>, names: Vec<String>) -> PyResult<String> {
            self.check_table()?;
            py.detach(|| self.results.plot(&names)).map_err(exception)
        }
    }

    impl Findings {
        fn check_table(&self) -> PyResult<()> {
            match &self.table {
                Some((table, checksum)) if table.checksum() != *checksum => {
                    Err(PyValueError::new_err(
                        "the table has changed since it was analysed; analyse it again",
                    ))
                }
                _ => Ok(()),
            }
        }
    }

    /// Runs a command. `say` is given each line of its summary.
    #[pyfunction]
    fn run<'py>(
        command: &str,
        options: &Bound<'py, PyDict>,
        sheets: Vec<(String, Bound<'py, Frame>)>,
        say: &Bound<'py, PyAny>,
    ) -> PyResult<(Columns<'py>, Findings)> {
        let (py, mut call, mut functions) = (options.py(), Call::new(command), Vec::new());
        for (name, sheet) in sheets {
            call.describe_samples(&name, sheet.get().frame.clone())
                .map_err(exception)?;
        }
        for (name, value) in options {
            let value = convert::value(&value, &mut functions)?;
            call.set(&name.extract::<String>()?, value)
                .map_err(exception)?;
        }
        let table = options.get_item("table")?;
        let table = table.and_then(|table| Some(table.cast::<Frame>().ok()?.get().numbers.clone()));
        let mut job = call.start().map_err(exception)?;
        let table = py.detach(|| table.map(|table| (table.clone(), table.checksum())));
        loop {
            match py.detach(|| job.wait()).map_err(exception)? {
                Event::Working => {}
                Event::Said(line) => drop(say.call1((line,))?),
                Event::Score(block) => score(&functions[block.function], block)?,
                Event::Done(columns, results) => {
                    return Ok((convert::columns(py, columns)?, Findings { results, table }));
                }
            }
            py.check_signals()?;
        }
    }

    fn score(function: &Bound<'_, PyAny>, mut block: Block) -> PyResult<()> {
        let py = function.py();
        let rows = std::mem::take(&mut block.rows).into_pyarray(py);
        let returned = function.call1((rows, PyArray1::from_slice(py, &block.times)))?;
        let scores = returned.extract::<PyArrayLikeDyn<'_, f64, AllowTypeChange>>();
        let scores = scores.map_err(|_| PyTypeError::new_err("a detector must return numbers"))?;
        block
            .answer(scores.as_array().iter().copied().collect())
            .map_err(exception)
    }

    /// The name and help of each option of a command.
    #[pyfunction]
    fn options(command: &str) -> Vec<(String, String)> {
        rhythm_commands::options(command)
    }
}
