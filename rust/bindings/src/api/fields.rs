//! Each field's own scores.

use numpy::PyReadonlyArray1;
use partiscore_core::cover::Covers;
use partiscore_core::fields;
use partiscore_core::keys::Key;
use pyo3::prelude::*;

use super::table::Table;
use crate::convert::to_vec;
use crate::runtime::run;

/// Precision, recall and F of each measure, given the row and the column of what a side lacks.
#[pyfunction]
pub fn entity_scores(
    py: Python,
    documents: Vec<(PyRef<Table>, [Option<u32>; 2])>,
    names: Vec<String>,
) -> PyResult<Vec<(&'static str, [f64; 3])>> {
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let documents: Vec<_> = documents.iter().map(|(each, absent)| (&each.table, *absent)).collect();
    run(py, |runner| fields::entity_scores(&documents, &names, runner))
}

/// The scores of covers that have these names.
#[pyfunction]
pub fn cover_scores(
    py: Python,
    ids: [PyReadonlyArray1<Key>; 2],
    sizes: [PyReadonlyArray1<u64>; 2],
    n_items: Option<u64>,
    names: Vec<String>,
) -> PyResult<Vec<f64>> {
    let (ids, sizes) =
        ([ids[0].as_slice()?, ids[1].as_slice()?], [to_vec(&sizes[0])?, to_vec(&sizes[1])?]);
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    run(py, |runner| {
        Covers::new(ids, [&sizes[0], &sizes[1]], n_items, runner)?.scores(&names, runner)
    })
}
