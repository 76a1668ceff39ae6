//! One truth against many predictions.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use partiscore_core::batch::{self, Scored};
use partiscore_core::keys::Key;
use pyo3::prelude::*;

use super::labeling::EncodedLabels;
use super::measure::{Measure, measures_of};
use super::table::Table;
use crate::convert::{Vector, to_numpy, to_vec};
use crate::input::{Column, WeightArray};
use crate::runtime::run;

/// The table of each prediction, with the truth's code of each row and the key of each column.
#[pyfunction]
pub fn count_many<'py>(
    py: Python<'py>,
    truth: &EncodedLabels,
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

/// Columns with an entry for each group of each table: as for `columns_of`.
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
    columns_of(py, &rows, measures.len())
}

/// The items, the classes, the clusters, and each measure.
pub fn columns_of<'py>(
    py: Python<'py>,
    rows: &[Scored],
    measures: usize,
) -> PyResult<Vec<Vector<'py, f64>>> {
    let column = |index: usize| {
        py.check_signals()?;
        let entry = |row: &Scored| match index {
            0 => row.total,
            1 | 2 => row.lines[index - 1],
            _ => row.scores[index - 3],
        };
        to_numpy(py, rows.iter().map(entry))
    };
    (0..3 + measures).map(column).collect()
}
