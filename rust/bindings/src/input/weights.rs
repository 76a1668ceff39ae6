//! An array of weights, read where it lies.

use numpy::prelude::*;
use numpy::{PyReadonlyArray1, PyUntypedArray};
use partiscore_core::keys::{Keys, Weights};
use pyo3::prelude::*;

use super::column::numbers;

/// What keeps the weights alive.
pub enum WeightArray<'py> {
    Plain(PyReadonlyArray1<'py, f64>),
    Integers(Box<dyn Keys>),
    Floats(Box<dyn Keys>),
}

impl<'py> FromPyObject<'_, 'py> for WeightArray<'py> {
    type Error = PyErr;

    fn extract(source: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let plain = source.extract::<PyReadonlyArray1<f64>>().ok();
        if let Some(plain) = plain.filter(|plain| plain.as_slice().is_ok()) {
            return Ok(Self::Plain(plain));
        }
        let array = source.cast::<PyUntypedArray>()?;
        let kind = if array.dtype().kind() == b'f' { Self::Floats } else { Self::Integers };
        Ok(kind(numbers(&array)?))
    }
}

impl WeightArray<'_> {
    pub fn view(&self) -> Weights<'_> {
        match self {
            Self::Plain(plain) => {
                Weights::Plain(plain.as_slice().expect("checked when it was read"))
            }
            Self::Integers(keys) => Weights::Integers(&**keys),
            Self::Floats(keys) => Weights::Floats(&**keys),
        }
    }
}
