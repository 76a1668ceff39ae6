//! Estimates from a labelled sample of entities.

use numpy::PyReadonlyArray1;
use partiscore_core::sample::{self, Design};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::convert::{interval_fields, to_vec};
use crate::input::WeightArray;
use crate::runtime::run;

/// The entity of each record, and what it counts for.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Sample(pub sample::Sample);

#[pymethods]
impl Sample {
    /// With neither draws nor chances, the sample is uniform.
    #[new]
    fn new(
        entities: PyReadonlyArray1<u32>,
        records: Option<WeightArray>,
        draws: Option<f64>,
        chances: Option<PyReadonlyArray1<f64>>,
    ) -> PyResult<Self> {
        let (py, entities) = (entities.py(), to_vec(&entities)?);
        let (records, chances) =
            (records.as_ref().map(WeightArray::view), chances.as_ref().map(to_vec).transpose()?);
        let design = chances.as_deref().map(Design::Chances).or(draws.map(Design::Draws));
        let design = design.unwrap_or(Design::Uniform);
        run(py, |runner| sample::Sample::new(entities, records, design, runner)).map(Self)
    }

    /// The interval of each measure, for one prediction or for the difference between two.
    fn estimates(
        &self,
        py: Python,
        predictions: Vec<PyReadonlyArray1<u32>>,
        level: f64,
    ) -> PyResult<[[f64; 4]; 6]> {
        if !(1..=2).contains(&predictions.len()) {
            return Err(PyValueError::new_err("expected one or two predictions"));
        }
        let copies = predictions.iter().map(to_vec).collect::<PyResult<Vec<_>>>()?;
        let clusters: Vec<_> = copies.iter().map(Vec::as_slice).collect();
        let found = run(py, |runner| sample::estimates(&self.0, &clusters, level, runner))?;
        Ok(found.map(interval_fields))
    }
}
