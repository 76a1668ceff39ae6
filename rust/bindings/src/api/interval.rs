//! Confidence intervals, each as its estimate, its two bounds and its standard error.

use partiscore_core::batch::{Units, interval};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::labeling::EncodedLabels;
use super::measure::Measure;
use super::table::Table;
use crate::convert::interval_fields;
use crate::input::WeightArray;
use crate::runtime::run_reporting;

/// With each item of a table as a unit.
#[pyfunction]
pub fn interval_of_table(
    table: &Table,
    measure: &Measure,
    level: f64,
    report: &Bound<PyAny>,
) -> PyResult<[f64; 4]> {
    run_reporting(report, |progress, runner| {
        let units = Units::of_table(&table.table, measure.0.spec.needs, runner)?;
        interval(&[&table.table], &units, measure.0, level, progress, runner).map(interval_fields)
    })
}

/// For the truth and one prediction, or for the difference between two.
#[pyfunction]
pub fn interval_of_labelings(
    labelings: Vec<PyRef<EncodedLabels>>,
    groups: Option<&EncodedLabels>,
    weights: Option<WeightArray>,
    measure: &Measure,
    level: f64,
    report: &Bound<PyAny>,
) -> PyResult<[f64; 4]> {
    let labelings: Vec<_> = labelings.iter().map(|each| &each.0).collect();
    if !(2..=3).contains(&labelings.len()) {
        return Err(PyValueError::new_err("expected the truth and one or two predictions"));
    }
    let (groups, weights) =
        (groups.map(|groups| &groups.0), weights.as_ref().map(WeightArray::view));
    run_reporting(report, |progress, runner| {
        let (tables, units) =
            Units::of_labelings(labelings[0], &labelings[1..], groups, weights, runner)?;
        let tables: Vec<_> = tables.iter().collect();
        interval(&tables, &units, measure.0, level, progress, runner).map(interval_fields)
    })
}
