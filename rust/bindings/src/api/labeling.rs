//! A column that is read once, for work on many tables.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use partiscore_core::batch as core;
use partiscore_core::keys::Key;
use pyo3::prelude::*;

use crate::convert::{Vector, treatments_of};
use crate::input::Column;
use crate::runtime::run;

/// An encoded labeling.
#[pyclass(module = "partiscore._partiscore")]
pub struct EncodedLabels(pub core::EncodedLabels);

#[pymethods]
impl EncodedLabels {
    /// The labeling, and the key of each of its codes.
    #[staticmethod]
    fn encode<'py>(py: Python<'py>, column: &Column) -> PyResult<(Self, Vector<'py, Key>)> {
        let (labeling, keys) = run(py, |runner| core::EncodedLabels::new(&*column.keys, runner))?;
        Ok((Self(labeling), keys.into_pyarray(py)))
    }

    /// The labeling of the pairs of labels of two columns, and both keys of each of its codes.
    #[staticmethod]
    fn encode_pairs<'py>(
        py: Python<'py>,
        first: &Column,
        second: &Column,
    ) -> PyResult<(Self, [Vector<'py, Key>; 2])> {
        let (labeling, keys) =
            run(py, |runner| core::pair_labelings([&*first.keys, &*second.keys], runner))?;
        Ok((Self(labeling), keys.map(|keys| keys.into_pyarray(py))))
    }

    /// The code of each item.
    fn codes<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py, u32>> {
        Ok(run(py, |runner| self.0.to_codes(runner))?.into_pyarray(py))
    }

    /// The items of each code.
    fn sizes<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py, u64>> {
        Ok(run(py, |runner| self.0.sizes(runner))?.into_pyarray(py))
    }

    /// Sets what becomes of the items of each code.
    fn set_treatments(&mut self, treatments: PyReadonlyArray1<u8>) -> PyResult<()> {
        self.0.set_treatments(treatments_of(&treatments)?);
        Ok(())
    }
}
