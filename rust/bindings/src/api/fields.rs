//! Each field's own scores.

use numpy::PyReadonlyArray1;
use partiscore_core::cover::Covers;
use partiscore_core::fields::{self, Sampling};
use partiscore_core::keys::Key;
use pyo3::prelude::*;

use super::table::Table;
use crate::convert::{interval_fields, to_vec};
use crate::runtime::{exception, run};

/// The objects of the images so far.
#[pyclass(module = "partiscore._partiscore")]
pub struct Objects(fields::Objects);

#[pymethods]
impl Objects {
    #[new]
    fn new(thresholds: Vec<f64>) -> PyResult<Self> {
        fields::Objects::new(&thresholds).map(Self).map_err(exception)
    }

    fn add(
        &mut self,
        py: Python,
        table: &Table,
        background: [PyReadonlyArray1<bool>; 2],
    ) -> PyResult<()> {
        let marks = [to_vec(&background[0])?, to_vec(&background[1])?];
        run(py, |runner| self.0.add(&table.table, [&marks[0], &marks[1]], runner))
    }

    fn detections(&self) -> Vec<[f64; 10]> {
        self.0.detections().collect()
    }

    fn aggregated_jaccard(&self) -> f64 {
        self.0.aggregated_jaccard()
    }

    fn seg(&self) -> f64 {
        self.0.seg()
    }
}

/// Precision, recall and F of each measure, given the row and the column of what a side lacks.
#[pyfunction]
pub fn entity_scores(
    py: Python,
    table: &Table,
    absent: [Option<u32>; 2],
) -> PyResult<[[f64; 3]; 7]> {
    run(py, |runner| fields::entity_scores(&table.table, absent, runner))
}

/// The interval of each measure, given the rows that lie outside the sample.
#[pyfunction]
pub fn sample_estimates(
    table: &Table,
    unsampled: PyReadonlyArray1<bool>,
    by_size: bool,
    level: f64,
) -> PyResult<[[f64; 4]; 4]> {
    let (marks, sampling) =
        (to_vec(&unsampled)?, if by_size { Sampling::BySize } else { Sampling::Uniform });
    let intervals = run(unsampled.py(), |runner| {
        fields::estimates(&table.table, &marks, sampling, level, runner)
    })?;
    Ok(intervals.map(interval_fields))
}

/// The three scores of groups and then the four of pairs, each NaN unless its kind is wanted.
#[pyfunction]
pub fn cover_scores(
    py: Python,
    ids: [PyReadonlyArray1<Key>; 2],
    sizes: [PyReadonlyArray1<u64>; 2],
    n_items: Option<u64>,
    wanted: [bool; 2],
) -> PyResult<Vec<f64>> {
    let (ids, sizes) =
        ([ids[0].as_slice()?, ids[1].as_slice()?], [to_vec(&sizes[0])?, to_vec(&sizes[1])?]);
    run(py, |runner| {
        let covers = Covers::new(ids, [&sizes[0], &sizes[1]], n_items, runner)?;
        // These first, since they may be refused.
        let by_pairs = if wanted[1] { covers.by_pairs(runner)? } else { [f64::NAN; 4] };
        let by_groups = if wanted[0] { covers.by_groups(runner)? } else { [f64::NAN; 3] };
        Ok([&by_groups[..], &by_pairs[..]].concat())
    })
}
