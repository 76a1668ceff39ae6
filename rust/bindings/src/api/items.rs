//! From the table back to the items.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use partiscore_core::batch;
use partiscore_core::keys::Key;
use pyo3::prelude::*;

use crate::convert::Vector;
use crate::input::Column;
use crate::runtime::run;

/// For each item, the 64 bits that are given for its pair of keys, or else `absent`.
#[pyfunction]
pub fn spread<'py>(
    truth: &Column,
    pred: &Column,
    keys: [PyReadonlyArray1<Key>; 2],
    values: PyReadonlyArray1<'py, i64>,
    absent: i64,
) -> PyResult<Vector<'py, i64>> {
    let (py, keys, values) =
        (values.py(), [keys[0].as_slice()?, keys[1].as_slice()?], values.as_slice()?);
    Ok(run(py, |runner| batch::spread([&*truth.keys, &*pred.keys], keys, values, absent, runner))?
        .into_pyarray(py))
}
