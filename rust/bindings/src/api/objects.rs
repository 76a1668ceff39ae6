//! The objects of masks.

use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use partiscore_core::objects::{self, Outcomes, Overlaps};
use partiscore_core::{Result, Runner};
use pyo3::prelude::*;

use super::table::Table;
use crate::convert::{Vector, to_vec};
use crate::runtime::{exception, run};

type Marks<'py> = PyReadonlyArray1<'py, bool>;
/// A table, which of its rows and columns are background, and which rows are void.
type Image<'py> = (PyRef<'py, Table>, [Marks<'py>; 2], Marks<'py>);
/// The lines, the outcomes, the partners and the IoUs.
type OutcomeColumns<'py> = (Vector<'py, u32>, Vector<'py, u8>, Vector<'py, i64>, Vector<'py, f64>);

fn with_overlaps<T: Send>(
    (table, background, void): &Image,
    work: impl FnOnce(&Overlaps, Runner) -> Result<T> + Send,
) -> PyResult<T> {
    let (py, table) = (table.py(), &table.table);
    let marks = [to_vec(&background[0])?, to_vec(&background[1])?, to_vec(void)?];
    run(py, |runner| {
        work(&Overlaps::new(table, [&marks[0], &marks[1]], &marks[2], runner)?, runner)
    })
}

/// The objects of the images so far.
#[pyclass(module = "partiscore._partiscore")]
pub struct Objects(objects::Objects);

#[pymethods]
impl Objects {
    #[new]
    fn new(thresholds: Vec<f64>) -> PyResult<Self> {
        objects::Objects::new(&thresholds).map(Self).map_err(exception)
    }

    fn add(&mut self, image: Image) -> PyResult<()> {
        with_overlaps(&image, |overlaps, runner| self.0.add(overlaps, runner))
    }

    fn detections(&self) -> [(&'static str, Vec<f64>); 10] {
        self.0.detections()
    }

    fn aggregated_jaccard(&self) -> f64 {
        self.0.aggregated_jaccard()
    }

    fn seg(&self) -> f64 {
        self.0.seg()
    }
}

/// The classes of the images so far.
#[pyclass(module = "partiscore._partiscore")]
#[derive(Default)]
pub struct Panoptic(objects::Panoptic);

#[pymethods]
impl Panoptic {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn add(
        &mut self,
        image: Image,
        classes: [PyReadonlyArray1<u32>; 2],
        is_crowd: Marks,
    ) -> PyResult<()> {
        let (classes, is_crowd) =
            ([to_vec(&classes[0])?, to_vec(&classes[1])?], to_vec(&is_crowd)?);
        with_overlaps(&image, |overlaps, runner| {
            self.0.add(overlaps, [&classes[0], &classes[1]], &is_crowd, runner)
        })
    }

    fn scores(&self) -> [(&'static str, Vec<f64>); 6] {
        self.0.scores()
    }
}

/// What became of the true objects, and of the predicted ones.
#[pyfunction]
pub fn object_outcomes<'py>(
    image: Image<'py>,
    threshold: f64,
) -> PyResult<[OutcomeColumns<'py>; 2]> {
    let py = image.0.py();
    let found =
        with_overlaps(&image, |overlaps, runner| objects::outcomes(overlaps, threshold, runner))?;
    Ok(found.map(|Outcomes { line, outcome, partner, iou }| {
        (
            line.into_pyarray(py),
            outcome.into_pyarray(py),
            partner.into_pyarray(py),
            iou.into_pyarray(py),
        )
    }))
}
