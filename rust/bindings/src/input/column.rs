//! A column of labels, ready to be counted.

use numpy::prelude::*;
use numpy::{PyReadonlyArray1, PyUntypedArray};
use partiscore_core::keys::{self, Dictionary, FixedWidth, Key, Keys, Nullable, Numbers};
use partiscore_core::{Result, Runner, count, memory};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::ndarray;
use crate::convert::{Vector, to_numpy};
use crate::runtime::{exception, run};

/// Keys, and what is needed to turn them back into labels.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Column {
    pub keys: Box<dyn Keys>,
    /// The key of the items that a mask or Arrow marks as missing.
    #[pyo3(get)]
    pub gap_key: Option<Key>,
    /// For strings: the string of each key.
    pub dictionary: Dictionary,
}

impl Column {
    /// A column without gaps, whose keys need no dictionary.
    pub fn plain(keys: Box<dyn Keys>) -> Self {
        Self { keys, gap_key: None, dictionary: Dictionary::default() }
    }

    /// A column of strings.
    pub fn of_texts(chunks: &[&dyn keys::Texts], runner: Runner) -> Result<Self> {
        let (codes, dictionary) = keys::encode_texts(chunks, runner)?;
        Ok(Self { dictionary, ..Self::plain(Box::new(Numbers(codes))) })
    }

    /// The same column, missing where `gaps` is not zero.
    pub fn with_gaps(self, gaps: Box<dyn Keys>, runner: Runner) -> Result<Self> {
        let gap_key = keys::unused_key(&*self.keys, runner)?;
        let keys = Box::new(Nullable { values: self.keys, gaps, gap_key });
        Ok(Self { keys, gap_key: Some(gap_key), dictionary: self.dictionary })
    }

    fn masked(self, py: Python, mask: Option<&Bound<PyUntypedArray>>) -> PyResult<Self> {
        let Some(gaps) = mask.map(numbers).transpose()? else { return Ok(self) };
        if gaps.len() != self.keys.len() {
            return Err(PyValueError::new_err("the mask is not as long as the labels"));
        }
        run(py, |runner| self.with_gaps(gaps, runner))
    }
}

fn numbers(array: &Bound<PyUntypedArray>) -> PyResult<Box<dyn Keys>> {
    ndarray::keys_of(array).ok_or_else(|| PyTypeError::new_err("expected a 1-D array of numbers"))
}

#[pymethods]
impl Column {
    #[staticmethod]
    #[pyo3(signature = (array, mask=None))]
    fn from_numbers(
        array: &Bound<PyUntypedArray>,
        mask: Option<&Bound<PyUntypedArray>>,
    ) -> PyResult<Self> {
        Self::plain(numbers(array)?).masked(array.py(), mask)
    }

    #[staticmethod]
    fn from_fixed_width(
        data: PyReadonlyArray1<u8>,
        width: std::num::NonZeroUsize,
        mask: Option<&Bound<PyUntypedArray>>,
    ) -> PyResult<Self> {
        let texts = FixedWidth { bytes: data.as_slice()?, width: width.get() };
        run(data.py(), |runner| Self::of_texts(&[&texts], runner))?.masked(data.py(), mask)
    }

    fn __len__(&self) -> usize {
        self.keys.len()
    }

    /// A code from zero up for each item, and the key of each code.
    fn encode<'py>(&self, py: Python<'py>) -> PyResult<(Vector<'py, u32>, Vector<'py, Key>)> {
        let interned = run(py, |runner| count::encode(&*self.keys, runner))?;
        Ok((interned.ids.into_pyarray(py), interned.keys.into_pyarray(py)))
    }

    /// The strings of some keys, end to end, and where each ends.
    fn texts<'py>(
        &self,
        keys: PyReadonlyArray1<'py, Key>,
    ) -> PyResult<(Vector<'py, u8>, Vector<'py, u64>)> {
        let texts = keys
            .as_slice()?
            .iter()
            .map(|&key| self.dictionary.text(key as usize).unwrap_or_default());
        let mut bytes =
            memory::with_capacity(texts.clone().map(<[u8]>::len).sum()).map_err(exception)?;
        let ends = memory::collect(texts.map(|text| {
            bytes.extend_from_slice(text);
            bytes.len() as u64
        }))
        .map_err(exception)?;
        Ok((bytes.into_pyarray(keys.py()), ends.into_pyarray(keys.py())))
    }
}

/// The floating-point labels that some keys stand for.
#[pyfunction]
pub fn floats_of<'py>(keys: PyReadonlyArray1<'py, Key>) -> PyResult<Vector<'py, f64>> {
    to_numpy(keys.py(), keys.as_slice()?.iter().copied().map(keys::float_of))
}
