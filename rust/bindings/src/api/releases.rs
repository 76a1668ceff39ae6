//! What changed between two releases.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use partiscore_core::releases::{self, Changes, Clusters, Pairs};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::table::Table;
use crate::convert::{Vector, to_vec};
use crate::runtime::run;

/// The events; the sizes, unshared items, partners and kept items; the best partners; the rate.
type ClusterColumns<'py> = (Vector<'py, u8>, [Vector<'py, i64>; 4], Vector<'py, u32>, f64);

/// The items, the changes, the weights and the base.
type PairColumns<'py> = ([Vector<'py, u32>; 2], Vector<'py, u8>, Vector<'py, f64>, f64);

/// The clusters of both releases, the shared, removed and added items, and the ids that changed.
#[pyfunction]
pub fn cluster_changes<'py>(
    py: Python<'py>,
    table: &Table,
    places: [PyReadonlyArray1<u32>; 2],
) -> PyResult<([ClusterColumns<'py>; 2], [u64; 3], f64)> {
    let places = [to_vec(&places[0])?, to_vec(&places[1])?];
    let Changes { clusters, items, ids_changed } =
        run(py, |runner| releases::changes(&table.table, [&places[0], &places[1]], runner))?;
    let columns = clusters.map(|Clusters { event, size, unshared, partners, kept, best, rate }| {
        let counts = [size, unshared, partners, kept].map(|column| column.into_pyarray(py));
        (event.into_pyarray(py), counts, best.into_pyarray(py), rate)
    });
    Ok((columns, items, ids_changed))
}

/// A pair for each two random numbers.
#[pyfunction]
pub fn draw_pairs<'py>(
    clusters: [PyReadonlyArray1<u32>; 2],
    randoms: PyReadonlyArray1<'py, f64>,
) -> PyResult<PairColumns<'py>> {
    let (py, randoms) = (randoms.py(), to_vec(&randoms)?);
    let clusters = [to_vec(&clusters[0])?, to_vec(&clusters[1])?];
    let Pairs { items, change, weight, base } = run(py, |runner| {
        releases::draw_pairs([&clusters[0], &clusters[1]], randoms.as_chunks().0, runner)
    })?;
    let items = items.map(|items| items.into_pyarray(py));
    Ok((items, change.into_pyarray(py), weight.into_pyarray(py), base))
}

/// The estimate and the bounds of each measure.
#[pyfunction]
pub fn estimate_change(
    changes: PyReadonlyArray1<u8>,
    weights: PyReadonlyArray1<f64>,
    same: PyReadonlyArray1<bool>,
    base: f64,
    level: f64,
) -> PyResult<[(&'static str, [f64; 3]); 3]> {
    let (changes, weights, same) = (changes.as_slice()?, weights.as_slice()?, same.as_slice()?);
    if changes.len() != weights.len() || changes.len() != same.len() {
        return Err(PyValueError::new_err("expected columns of one length"));
    }
    let pairs = (0..same.len()).map(|pair| (changes[pair], weights[pair], same[pair]));
    Ok(releases::estimate_change(pairs, base, level))
}
