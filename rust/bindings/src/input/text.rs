//! Columns of strings, and the way back from their keys.

use std::num::NonZeroUsize;

use numpy::prelude::*;
use numpy::{PyReadonlyArray1, PyUntypedArray};
use partiscore_core::keys::{ChunkedTexts, FixedWidth, Key, Keys, Numbers, Texts};
use partiscore_core::{Result, Runner, count, memory};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyList, PyString};

use super::column::gaps_of;
use super::{CHECK_EVERY, Column, arrow};
use crate::convert::{Vector, to_vec};
use crate::runtime::{exception, run};

/// The string of each key. It holds a copy, and keeps no input alive.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Dictionary(count::Dictionary);

#[pymethods]
impl Dictionary {
    /// The strings of some keys, end to end, and where each ends.
    fn texts<'py>(
        &self,
        keys: PyReadonlyArray1<'py, Key>,
    ) -> PyResult<(Vector<'py, u8>, Vector<'py, u64>)> {
        let (bytes, ends) = self.gather(&keys)?;
        Ok((bytes.into_pyarray(keys.py()), ends.into_pyarray(keys.py())))
    }

    /// The `str` of each of some keys. Bytes that are no UTF-8 raise `UnicodeDecodeError`.
    fn strings<'py>(&self, keys: PyReadonlyArray1<'py, Key>) -> PyResult<Vector<'py, Py<PyAny>>> {
        let ((bytes, ends), mut start) = (self.gather(&keys)?, 0);
        let mut strings = memory::with_capacity(ends.len()).map_err(exception)?;
        for end in ends {
            let text = &bytes[std::mem::replace(&mut start, end as usize)..end as usize];
            strings.push(PyString::from_bytes(keys.py(), text)?.into_any().unbind());
        }
        Ok(strings.into_pyarray(keys.py()))
    }

    /// The positions of some keys, in the order of their strings.
    fn sorting_order<'py>(&self, keys: PyReadonlyArray1<'py, Key>) -> PyResult<Vector<'py, i64>> {
        let (py, keys) = (keys.py(), to_vec(&keys)?);
        Ok(run(py, |runner| self.0.sorting_order(&keys, runner))?.into_pyarray(py))
    }
}

impl Dictionary {
    fn gather(&self, keys: &PyReadonlyArray1<Key>) -> PyResult<(Vec<u8>, Vec<u64>)> {
        let (py, keys) = (keys.py(), keys.as_slice()?);
        let (mut bytes, mut ends) =
            (Vec::new(), memory::with_capacity(keys.len()).map_err(exception)?);
        for keys in keys.chunks(CHECK_EVERY) {
            py.check_signals()?;
            for text in keys.iter().map(|&key| self.0.text(key as usize)) {
                bytes.try_reserve(text.len()).map_err(|error| exception(error.into()))?;
                bytes.extend_from_slice(text);
                ends.push(bytes.len() as u64);
            }
        }
        Ok((bytes, ends))
    }
}

/// A column of strings, missing where `gaps` is not zero.
pub fn column_of(
    texts: &dyn Texts,
    gaps: Option<Box<dyn Keys>>,
    runner: Runner,
) -> Result<(Column, Dictionary)> {
    let (codes, dictionary) = count::encode_texts(texts, runner)?;
    let gap_key = gaps.as_ref().map(|_| -1);
    Ok((Column::new(Box::new(Numbers(codes)), gap_key, gaps), Dictionary(dictionary)))
}

/// Strings of one width, side by side.
#[pyfunction]
pub fn read_fixed_width(
    data: PyReadonlyArray1<u8>,
    width: NonZeroUsize,
    mask: Option<&Bound<PyUntypedArray>>,
) -> PyResult<(Column, Dictionary)> {
    let texts = FixedWidth { bytes: data.as_slice()?, width: width.get() };
    let gaps = gaps_of(mask, texts.count())?;
    run(data.py(), |runner| column_of(&texts, gaps, runner))
}

/// Lists and Arrow columns, end to end, or `None` unless they hold nothing but `str`.
#[pyfunction]
pub fn read_strings(
    py: Python,
    sources: Vec<Bound<PyAny>>,
) -> PyResult<Option<(Column, Dictionary)>> {
    let mut chunks: Vec<Box<dyn Texts + Send>> = Vec::new();
    for source in sources {
        let more = match source.cast::<PyList>() {
            Ok(list) => Strings::of(list)?.map(|strings| vec![Box::new(strings) as _]),
            Err(_) => arrow::plain_strings(&source)?,
        };
        let Some(more) = more else { return Ok(None) };
        chunks.extend(more);
    }
    let texts = ChunkedTexts::new(&chunks).map_err(exception)?;
    run(py, |runner| column_of(&texts, None, runner)).map(Some)
}

/// Python's strings, which these keep alive.
struct Strings(Vec<PyBackedStr>);

impl Strings {
    fn of(list: &Bound<PyList>) -> PyResult<Option<Self>> {
        let mut strings = memory::with_capacity(list.len()).map_err(exception)?;
        for item in list {
            if strings.len() % CHECK_EVERY == 0 {
                list.py().check_signals()?;
            }
            // A subclass may compare in its own way, and a lone surrogate has no UTF-8.
            let Ok(Ok(text)) = item.cast_into_exact::<PyString>().map(PyBackedStr::try_from) else {
                return Ok(None);
            };
            memory::push(&mut strings, text).map_err(exception)?;
        }
        Ok(Some(Self(strings)))
    }
}

impl Texts for Strings {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) -> Result<()> {
        texts.iter_mut().zip(&self.0[start..]).for_each(|(text, string)| *text = string.as_bytes());
        Ok(())
    }
}
