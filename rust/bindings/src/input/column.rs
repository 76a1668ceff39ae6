//! A column of labels, ready to be counted.

use std::sync::Arc;

use numpy::prelude::*;
use numpy::{PyReadonlyArray1, PyUntypedArray};
use partiscore_core::keys::{self, Key, Keys, Lookup, Nullable, Number, Swapped};
use partiscore_core::{Result, Runner, count, exec};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::ndarray;
use crate::convert::{Vector, to_numpy};
use crate::runtime::run;

/// Keys, of which at most one stands for all the missing labels.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Column {
    pub keys: Box<dyn Keys>,
    /// The key of the missing labels, if there can be any.
    #[pyo3(get)]
    pub gap_key: Option<Key>,
    /// The key of NaN or NaT, which here stands for the label whose own key is `gap_key`.
    #[pyo3(get)]
    pub swapped_key: Option<Key>,
}

/// The key that a type keeps for its own missing value.
pub fn native_gap(numpy_kind: u8) -> Option<Key> {
    match numpy_kind {
        b'f' => Some(f64::NAN.key()),
        b'm' | b'M' => Some(Key::MIN),
        _ => None,
    }
}

impl Column {
    /// A column that is missing where it has the key `gap_key`, and where `gaps` is not zero.
    pub fn new(values: Box<dyn Keys>, gap_key: Option<Key>, gaps: Option<Box<dyn Keys>>) -> Self {
        let keys = match (gap_key, gaps) {
            (Some(gap_key), Some(gaps)) => Box::new(Nullable { values, gaps, gap_key }),
            _ => values,
        };
        Self { keys, gap_key, swapped_key: None }
    }

    /// A column of numbers or times, whose type may have a missing value of its own.
    pub fn of_numbers(
        values: Box<dyn Keys>,
        native_gap: Option<Key>,
        gaps: Option<Box<dyn Keys>>,
        runner: Runner,
    ) -> Result<Self> {
        let Some(native_gap) = native_gap else {
            let gap_key = gaps.as_ref().map(|_| keys::unused_key(&*values, runner)).transpose()?;
            return Ok(Self::new(values, gap_key, gaps));
        };
        let unswapped = Self::new(values, Some(native_gap), gaps).keys;
        let (keys, gap_key) = Swapped::near_labels(unswapped, native_gap);
        Ok(Self { keys, gap_key: Some(gap_key), swapped_key: Some(native_gap) })
    }

    /// The keys at some positions, and a gap at any position outside the column.
    pub fn lookup(&self, runner: Runner) -> Result<impl Fn(Box<dyn Keys>) -> Self + use<>> {
        let gap_key = self.gap_key.map_or_else(|| keys::unused_key(&*self.keys, runner), Ok)?;
        let (dictionary, swapped_key) =
            (Arc::new(keys::read_all(&*self.keys, runner)?), self.swapped_key);
        Ok(move |positions| Self {
            keys: Box::new(Lookup { positions, dictionary: dictionary.clone(), gap_key }),
            gap_key: Some(gap_key),
            swapped_key,
        })
    }
}

/// The keys of an array of numbers or times.
pub fn numbers(array: &Bound<PyUntypedArray>) -> PyResult<Box<dyn Keys>> {
    ndarray::keys_of(array).ok_or_else(|| PyTypeError::new_err("expected a 1-D array of numbers"))
}

/// The keys of a mask over this many items.
pub fn gaps_of(
    mask: Option<&Bound<PyUntypedArray>>,
    len: usize,
) -> PyResult<Option<Box<dyn Keys>>> {
    match mask.map(numbers).transpose()? {
        Some(gaps) if gaps.len() != len => {
            Err(PyValueError::new_err("the mask does not fit the labels"))
        }
        gaps => Ok(gaps),
    }
}

#[pymethods]
impl Column {
    #[staticmethod]
    #[pyo3(signature = (array, mask=None))]
    fn from_numbers(
        array: &Bound<PyUntypedArray>,
        mask: Option<&Bound<PyUntypedArray>>,
    ) -> PyResult<Self> {
        let (values, gaps) = (numbers(array)?, gaps_of(mask, array.len())?);
        match native_gap(array.dtype().kind()) {
            None if gaps.is_none() => Ok(Self::new(values, None, None)),
            native => run(array.py(), |runner| Self::of_numbers(values, native, gaps, runner)),
        }
    }

    /// A column of integers, of which one may mark the gaps.
    #[staticmethod]
    fn from_codes(codes: &Bound<PyUntypedArray>, gap_key: Option<Key>) -> PyResult<Self> {
        Ok(Self::new(numbers(codes)?, gap_key, None))
    }

    fn __len__(&self) -> usize {
        self.keys.len()
    }

    /// The items at some positions. A negative position is a gap.
    fn take(&self, positions: &Bound<PyUntypedArray>) -> PyResult<Self> {
        let (py, positions) = (positions.py(), numbers(positions)?);
        run(py, |runner| Ok(self.lookup(runner)?(positions)))
    }

    /// The key of each item.
    fn to_keys<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py, Key>> {
        Ok(run(py, |runner| keys::read_all(&*self.keys, runner))?.into_pyarray(py))
    }

    /// A code from zero up for each item, and the key of each code.
    fn encode<'py>(&self, py: Python<'py>) -> PyResult<(Vector<'py, u32>, Vector<'py, Key>)> {
        let interned = run(py, |runner| count::encode(&*self.keys, runner))?;
        Ok((interned.ids.into_pyarray(py), interned.keys.into_pyarray(py)))
    }
}

/// The floating-point labels that some keys stand for.
#[pyfunction]
pub fn floats_of<'py>(keys: PyReadonlyArray1<'py, Key>) -> PyResult<Vector<'py, f64>> {
    to_numpy(keys.py(), keys.as_slice()?.iter().copied().map(keys::float_of))
}

/// The positions of some numbers, from the least up.
#[pyfunction]
pub fn sorting_order<'py>(keys: PyReadonlyArray1<'py, u64>) -> PyResult<Vector<'py, i64>> {
    let (py, keys) = (keys.py(), keys.as_slice()?);
    Ok(run(py, |runner| exec::sorting_order(keys, runner))?.into_pyarray(py))
}
