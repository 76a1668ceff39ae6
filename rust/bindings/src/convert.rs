//! Values on their way between Python and the core.

use std::collections::HashMap;

use numpy::prelude::*;
use numpy::{PyArray1, PyReadonlyArray1};
use partiscore_core::measures::Value;
use partiscore_core::memory;
use partiscore_core::stats::Interval;
use partiscore_core::table::{Side, Treatment};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::runtime::exception;

/// A one-dimensional NumPy array.
pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;

/// Collects values into a new array, or raises `MemoryError`.
pub fn to_numpy<T: numpy::Element>(
    py: Python<'_>,
    values: impl ExactSizeIterator<Item = T>,
) -> PyResult<Vector<'_, T>> {
    Ok(memory::collect(values).map_err(exception)?.into_pyarray(py))
}

/// A copy of a contiguous array, which no other thread can change.
pub fn to_vec<T: numpy::Element + Copy>(array: &PyReadonlyArray1<T>) -> PyResult<Vec<T>> {
    memory::collect(array.as_slice()?.iter().copied()).map_err(exception)
}

/// A float, or an exact integer.
pub fn number(py: Python, value: Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::Real(value) => value.into_py_any(py),
        Value::Count(count) => count.into_py_any(py),
    }
}

/// The treatments, each at the position that is its code in Python.
const TREATMENTS: [Treatment; 3] = [Treatment::Keep, Treatment::Singletons, Treatment::Drop];

/// The code of each treatment, by name.
#[pyfunction]
pub fn treatment_codes() -> HashMap<String, u8> {
    TREATMENTS.iter().map(|treatment| format!("{treatment:?}")).zip(0..).collect()
}

/// The treatments that have these codes.
pub fn treatments_of(codes: &PyReadonlyArray1<u8>) -> PyResult<Vec<Treatment>> {
    let mut treatments = memory::with_capacity(codes.len()).map_err(exception)?;
    for &code in codes.as_slice()? {
        let treatment = TREATMENTS.get(usize::from(code));
        treatments.push(*treatment.ok_or_else(|| PyValueError::new_err("unknown treatment"))?);
    }
    Ok(treatments)
}

/// Rows for axis 0, and columns for axis 1.
pub fn side_of(axis: usize) -> Side {
    if axis == 0 { Side::True } else { Side::Pred }
}

/// The estimate, the two bounds and the standard error.
pub fn interval_fields(interval: Interval) -> [f64; 4] {
    [interval.estimate, interval.bounds[0], interval.bounds[1], interval.standard_error]
}
