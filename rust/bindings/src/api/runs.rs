//! From many runs to one answer.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use partiscore_core::consensus::{self, Limits, Objective};
use partiscore_core::{batch, stats};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::labeling::EncodedLabels;
use crate::convert::{Vector, to_numpy, to_vec};
use crate::runtime::{run, run_reporting};

fn cores<'a>(runs: &'a [PyRef<EncodedLabels>]) -> PyResult<Vec<&'a batch::EncodedLabels>> {
    if runs.is_empty() {
        return Err(PyValueError::new_err("there are no runs"));
    }
    Ok(runs.iter().map(|run| &run.0).collect())
}

/// The consensus by ARI or, if `by_vi`, by the variation of information.
#[pyfunction]
pub fn consensus_labels<'py>(
    runs: Vec<PyRef<EncodedLabels>>,
    by_vi: bool,
    limits: (Option<u32>, u32, bool),
    report: &Bound<'py, PyAny>,
) -> PyResult<Vector<'py, i64>> {
    let (runs, objective) = (cores(&runs)?, if by_vi { Objective::Vi } else { Objective::Ari });
    let limits = Limits { clusters: limits.0, min_size: limits.1, has_lone_items: limits.2 };
    let labels = run_reporting(report, |progress, runner| {
        consensus::consensus(&runs, objective, limits, progress, runner)
    })?;
    Ok(labels.into_pyarray(report.py()))
}

/// Columns with an entry for each code of the labels, by name.
#[pyfunction]
pub fn cluster_stability<'py>(
    labels: &EncodedLabels,
    runs: Vec<PyRef<EncodedLabels>>,
    report: &Bound<'py, PyAny>,
) -> PyResult<Vec<(&'static str, Vector<'py, f64>)>> {
    let runs = cores(&runs)?;
    let rows = run_reporting(report, |progress, runner| {
        batch::cluster_stability(&labels.0, &runs, progress, runner)
    })?;
    named_columns(report.py(), ["jaccard", "recovered", "dissolved"], &rows)
}

#[pyfunction]
pub fn item_stability<'py>(
    labels: &EncodedLabels,
    runs: Vec<PyRef<EncodedLabels>>,
    report: &Bound<'py, PyAny>,
) -> PyResult<Vector<'py, f64>> {
    let runs = cores(&runs)?;
    let values = run_reporting(report, |progress, runner| {
        batch::item_stability(&labels.0, &runs, progress, runner)
    })?;
    Ok(values.into_pyarray(report.py()))
}

/// Columns with an entry for each prediction, from flat scores with a row for each group.
#[pyfunction]
pub fn across_groups<'py>(
    scores: PyReadonlyArray1<'py, f64>,
    predictions: std::num::NonZeroUsize,
    is_lower_better: bool,
    range: [f64; 2],
    level: f64,
) -> PyResult<Vec<(&'static str, Vector<'py, f64>)>> {
    let (py, scores) = (scores.py(), to_vec(&scores)?);
    let sign = if is_lower_better { 1.0 } else { -1.0 };
    let rows = run(py, |runner| {
        stats::across_groups(&scores, predictions.get(), sign, range, level, runner)
    })?;
    named_columns(py, stats::ACROSS_GROUPS, &rows)
}

fn named_columns<'py, const N: usize>(
    py: Python<'py>,
    names: [&'static str; N],
    rows: &[[f64; N]],
) -> PyResult<Vec<(&'static str, Vector<'py, f64>)>> {
    (0..N).map(|i| Ok((names[i], to_numpy(py, rows.iter().map(|row| row[i]))?))).collect()
}
