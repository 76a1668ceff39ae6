//! Soft memberships.

use numpy::prelude::*;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use partiscore_core::memberships::{self, Memberships, Order, Values};
use pyo3::prelude::*;

use crate::runtime::run_reporting;

/// A contiguous matrix, or the columns and the three arrays of a sparse one, by rows.
#[derive(FromPyObject)]
pub enum Matrix<'py> {
    Narrow(PyReadonlyArray2<'py, f32>),
    Wide(PyReadonlyArray2<'py, f64>),
    Sparse(
        usize,
        PyReadonlyArray1<'py, usize>,
        PyReadonlyArray1<'py, u32>,
        PyReadonlyArray1<'py, f64>,
    ),
}

impl Matrix<'_> {
    fn view(&self) -> PyResult<Memberships<'_>> {
        let order = |is_by_row| if is_by_row { Order::ByRow } else { Order::ByColumn };
        let (values, shape) = match self {
            Self::Narrow(x) => {
                (Values::Narrow(x.as_slice()?, order(x.is_c_contiguous())), x.shape())
            }
            Self::Wide(x) => (Values::Wide(x.as_slice()?, order(x.is_c_contiguous())), x.shape()),
            Self::Sparse(width, starts, cols, values) => {
                let values =
                    Values::Sparse(starts.as_slice()?, cols.as_slice()?, values.as_slice()?);
                return Ok(Memberships { values, shape: [starts.len().saturating_sub(1), *width] });
            }
        };
        Ok(Memberships { values, shape: [shape[0], shape[1]] })
    }
}

/// The scores, in the order of `MEMBERSHIP_MEASURES`.
#[pyfunction]
pub fn membership_scores(truth: Matrix, pred: Matrix, report: &Bound<PyAny>) -> PyResult<[f64; 3]> {
    let sides = [truth.view()?, pred.view()?];
    run_reporting(report, |progress, runner| {
        memberships::compare_memberships(sides, progress, runner)
    })
}
