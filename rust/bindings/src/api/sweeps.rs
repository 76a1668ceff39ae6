//! Scores along a run of merges.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use partiscore_core::keys::Key;
use partiscore_core::merges::{self, Thresholds};
use pyo3::prelude::*;

use super::labeling::EncodedLabels;
use super::measure::{Measure, measures_of};
use super::sample::Sample;
use crate::convert::{Vector, to_vec};
use crate::input::WeightArray;
use crate::runtime::{run, run_reporting};

/// The class and the weight of each item.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Truth(merges::Truth);

#[pymethods]
impl Truth {
    #[new]
    fn new(py: Python, labeling: &EncodedLabels, weights: Option<WeightArray>) -> PyResult<Self> {
        let weights = weights.as_ref().map(WeightArray::view);
        run(py, |runner| merges::Truth::new(&labeling.0, weights, runner)).map(Self)
    }

    #[getter]
    fn fractional(&self) -> bool {
        self.0.is_fractional()
    }
}

/// Merges, in order.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Merges(merges::Merges);

#[pymethods]
impl Merges {
    /// From the two children of each row of a linkage, row after row.
    #[staticmethod]
    fn of_linkage(children: PyReadonlyArray1<f64>) -> PyResult<Self> {
        let rows = children.as_slice()?.as_chunks().0;
        run(children.py(), |runner| merges::Merges::of_linkage(rows, runner)).map(Self)
    }

    /// The merges, each distinct score from the highest down, and the merges made at each.
    #[staticmethod]
    fn of_pairs<'py>(
        items: usize,
        ends: [PyReadonlyArray1<Key>; 2],
        scores: PyReadonlyArray1<'py, f64>,
    ) -> PyResult<(Self, Vector<'py, f64>, Vector<'py, u32>)> {
        let (py, ends, scores) =
            (scores.py(), [ends[0].as_slice()?, ends[1].as_slice()?], scores.as_slice()?);
        let Thresholds { merges, scores, made } =
            run(py, |runner| Thresholds::new(items, ends, scores, runner))?;
        Ok((Self(merges), scores.into_pyarray(py), made.into_pyarray(py)))
    }

    /// For each measure, its score at each of the rising numbers of merges.
    fn sweep<'py>(
        &self,
        truth: &Truth,
        stops: PyReadonlyArray1<u32>,
        measures: Vec<PyRef<Measure>>,
        report: &Bound<'py, PyAny>,
    ) -> PyResult<Vec<Vector<'py, f64>>> {
        let (stops, measures) = (to_vec(&stops)?, measures_of(&measures));
        let columns = run_reporting(report, |progress, runner| {
            merges::sweep(&truth.0, &self.0, &stops, &measures, progress, runner)
        })?;
        Ok(columns.into_iter().map(|column| column.into_pyarray(report.py())).collect())
    }

    /// The estimates of pair precision, recall and F at each of the rising numbers of merges.
    fn sweep_sample<'py>(
        &self,
        sample: &Sample,
        stops: PyReadonlyArray1<'py, u32>,
    ) -> PyResult<[Vector<'py, f64>; 3]> {
        let (py, stops) = (stops.py(), to_vec(&stops)?);
        let columns = run(py, |runner| merges::sweep_sample(&sample.0, &self.0, &stops, runner))?;
        Ok(columns.map(|column| column.into_pyarray(py)))
    }

    fn purity(&self, py: Python, truth: &Truth) -> PyResult<f64> {
        run(py, |runner| merges::dendrogram_purity(&truth.0, &self.0, runner))
    }
}

/// The connected component of each item, given the two ends of each link.
#[pyfunction]
pub fn components<'py>(
    items: usize,
    ends: [PyReadonlyArray1<'py, Key>; 2],
) -> PyResult<Vector<'py, i64>> {
    let (py, ends) = (ends[0].py(), [ends[0].as_slice()?, ends[1].as_slice()?]);
    Ok(run(py, |runner| merges::components(items, ends, runner))?.into_pyarray(py))
}
