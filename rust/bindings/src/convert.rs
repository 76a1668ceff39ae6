//! Values on their way between Python and the core.

use numpy::PyArray1;
use numpy::prelude::*;
use partiscore_core::measures::Value;
use partiscore_core::memory;
use partiscore_core::table::{Fate, Side};
use pyo3::IntoPyObjectExt;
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

/// A float, or an exact integer.
pub fn number(py: Python, value: Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::Real(value) => value.into_py_any(py),
        Value::Count(count) => count.into_py_any(py),
    }
}

/// The fate that Python gives as 0, 1 or 2.
pub fn fate_of(code: u8) -> Fate {
    match code {
        0 => Fate::Keep,
        1 => Fate::Singletons,
        _ => Fate::Drop,
    }
}

/// Rows for axis 0, and columns for axis 1.
pub fn side_of(axis: usize) -> Side {
    if axis == 0 { Side::True } else { Side::Pred }
}
