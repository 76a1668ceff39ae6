//! Many labelings, scored in pairs.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use numpy::PyReadwriteArray1;
use partiscore_core::batch::pairwise::{Entries, Pairwise};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::labeling::EncodedLabels;
use super::measure::Measure;
use crate::runtime::run_polling;

/// Fills the flat matrix `scores`, and calls `progress` now and then with the pairs done.
#[pyfunction]
pub fn pairwise(
    labelings: [Vec<PyRef<EncodedLabels>>; 2],
    entries: &str,
    measure: &Measure,
    least_overlap: usize,
    mut scores: PyReadwriteArray1<f64>,
    progress: Py<PyAny>,
) -> PyResult<()> {
    let [rows, cols] =
        labelings.each_ref().map(|side| side.iter().map(|l| &l.0).collect::<Vec<_>>());
    let entries = match entries {
        "upper" => Entries::Upper,
        "strictly upper" => Entries::StrictlyUpper,
        _ => Entries::All,
    };
    let (py, scores) = (scores.py(), scores.as_slice_mut()?);
    if scores.len() != rows.len() * cols.len()
        || (entries != Entries::All && rows.len() != cols.len())
    {
        return Err(PyValueError::new_err("the scores do not fit the labelings"));
    }
    let matrix = Pairwise { rows: &rows, cols: &cols, entries, measure: measure.0, least_overlap };
    let done = AtomicUsize::new(0);
    let report = |py: Python| progress.call1(py, (done.load(Relaxed),)).map(drop);
    run_polling(py, report, |runner| matrix.run(scores, &done, runner))?;
    report(py)
}
