//! Runs the core without the GIL, and holds the controls of threads and vector instructions.

use std::sync::OnceLock;

use partiscore_core::exec::simd::Level;
use partiscore_core::exec::{Progress, Team, threads};
use partiscore_core::{Error, Result, Runner, Watch};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    partiscore._partiscore,
    CountError,
    PyValueError,
    "Bad weights or counts. The caller knows the argument's name, and adds it."
);

pyo3::create_exception!(
    partiscore._partiscore,
    NeedsCellsError,
    PyValueError,
    "A summary cannot give this score. The caller then fetches the cells."
);

/// The Python exception for an error of the core.
pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::OutOfMemory => PyMemoryError::new_err(message),
        Error::NeedsCells => NeedsCellsError::new_err(message),
        Error::BadWeight(_) | Error::TotalTooLarge | Error::FractionalSingleton => {
            CountError::new_err(message)
        }
        _ => PyValueError::new_err(message),
    }
}

/// Runs `work` without the GIL. An exception from a signal handler stops it, and is raised.
pub fn run<T: Send>(py: Python, work: impl FnOnce(Runner) -> Result<T> + Send) -> PyResult<T> {
    run_polling(py, |_| Ok(()), work)
}

/// The same, and `poll` is called now and then on this thread, with the GIL.
pub fn run_polling<T: Send>(
    py: Python,
    poll: impl Fn(Python) -> PyResult<()> + Sync,
    work: impl FnOnce(Runner) -> Result<T> + Send,
) -> PyResult<T> {
    let raised = OnceLock::new();
    let should_stop = || {
        let polled = Python::try_attach(|py| py.check_signals().and_then(|()| poll(py)));
        matches!(polled.map(|polled| polled.map_err(|error| raised.set(error))), Some(Err(_)))
    };
    let result = py.detach(|| {
        let (watch, team) = (Watch::new(&should_stop), Team::new(threads::limit()));
        work(Runner::new(threads::limit()).watched_by(&watch).with_team(&team))
    });
    raised.into_inner().map_or_else(|| result.map_err(exception), Err)
}

/// The same, and `report` is called now and then with the share of the work that is done.
pub fn run_reporting<T: Send>(
    report: &Bound<PyAny>,
    work: impl FnOnce(&Progress, Runner) -> Result<T> + Send,
) -> PyResult<T> {
    let (py, report, progress) = (report.py(), report.as_unbound(), Progress::default());
    run_polling(
        py,
        |py| report.call1(py, (progress.share(),)).map(drop),
        |runner| work(&progress, runner),
    )
}

#[pyfunction]
pub fn get_num_threads() -> usize {
    threads::limit()
}

#[pyfunction]
pub fn set_num_threads(n: usize) {
    threads::set_limit(n);
}

/// The vector instructions in use.
#[pyfunction]
pub fn instructions() -> &'static str {
    Level::preferred().name()
}

/// The vector instructions that this processor has, narrowest first.
#[pyfunction]
pub fn instruction_levels() -> Vec<&'static str> {
    Level::available().iter().map(|level| level.name()).collect()
}

/// Chooses the vector instructions, for tests and benchmarks.
#[pyfunction]
pub fn use_instructions(name: &str) -> PyResult<()> {
    let level = Level::available().iter().find(|level| level.name() == name);
    level.map(|level| level.prefer()).ok_or_else(|| PyValueError::new_err(name.to_owned()))
}
