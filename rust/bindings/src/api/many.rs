//! One truth against many predictions.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use partiscore_core::batch;
use partiscore_core::keys::Key;
use pyo3::prelude::*;

use super::labeling::Labeling;
use super::measure::{Measure, measures_of};
use super::table::Table;
use crate::convert::{Vector, to_numpy, to_vec};
use crate::input::{Column, WeightArray};
use crate::runtime::run;

/// The table of each prediction, with the truth's code of each row and the key of each column.
#[pyfunction]
pub fn count_many<'py>(
    py: Python<'py>,
    truth: &Labeling,
    predictions: Vec<PyRef<Column>>,
    weights: Option<WeightArray>,
) -> PyResult<Vec<(Table, [Vector<'py, Key>; 2])>> {
    let columns: Vec<_> = predictions.iter().map(|column| &*column.keys).collect();
    let weights = weights.as_ref().map(WeightArray::view);
    let counted = run(py, |runner| batch::count_many(&truth.0, &columns, weights, runner))?;
    Ok(counted
        .into_iter()
        .map(|each| (each.table.into(), each.keys.map(|keys| keys.into_pyarray(py))))
        .collect())
}

/// Columns with an entry for each group of each table: its items, its clusters, and each measure.
#[pyfunction]
pub fn score_groups<'py>(
    py: Python<'py>,
    tables: Vec<(PyRef<Table>, PyReadonlyArray1<u32>)>,
    groups: usize,
    measures: Vec<PyRef<Measure>>,
) -> PyResult<Vec<Vector<'py, f64>>> {
    let tables = tables.iter().map(|(table, rows)| Ok((&table.table, to_vec(rows)?)));
    let (tables, measures) = (tables.collect::<PyResult<Vec<_>>>()?, measures_of(&measures));
    let rows = run(py, |runner| batch::score_groups(&tables, groups, &measures, runner))?;
    let sizes = [
        to_numpy(py, rows.iter().map(|row| row.total)),
        to_numpy(py, rows.iter().map(|row| row.clusters)),
    ];
    let scores =
        (0..measures.len()).map(|index| to_numpy(py, rows.iter().map(|row| row.scores[index])));
    sizes.into_iter().chain(scores).collect()
}
