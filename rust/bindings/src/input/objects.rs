//! Numbers the distinct objects of a list or an object array, by Python's own equality.

use numpy::PyUntypedArray;
use numpy::prelude::*;
use partiscore_core::{Error, memory};
use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::{PyDict, PyInt, PyList};

use super::CHECK_EVERY;
use super::ndarray::Strided;
use crate::runtime::exception;

/// Pairs of slots for objects seen lately. Labels are mostly the same few objects, which then need
/// no hashing. With single slots, two of fifty objects would often keep evicting each other.
const RECENT: usize = 1 << 11;

type Encoded<'py> = (Bound<'py, PyAny>, Option<Bound<'py, PyList>>);
type Slot<'py> = Option<(Bound<'py, PyAny>, u32)>;

/// A code for each item and the object of each code or, if all are 64-bit integers, their values.
#[pyfunction]
pub fn encode_objects<'py>(items: &Bound<'py, PyAny>) -> PyResult<Encoded<'py>> {
    let py = items.py();
    if let Ok(list) = items.cast::<PyList>() {
        // Without a GIL, the list's own lock keeps other threads from freeing what it lends.
        return with_critical_section(list, || {
            encode(py, list.len(), |index| {
                // SAFETY: this is a live list. The call checks the index, and borrows the item.
                unsafe {
                    Borrowed::from_ptr_or_err(
                        py,
                        ffi::PyList_GetItem(list.as_ptr(), index as isize),
                    )
                }
            })
        });
    }
    let array = items.cast::<PyUntypedArray>()?;
    let addresses = Strided::<usize>::of(array)
        .filter(|_| array.dtype().kind() == b'O')
        .ok_or_else(|| PyTypeError::new_err("expected a 1-D array of objects"))?;
    encode(py, array.len(), |index| {
        let object = std::ptr::with_exposed_provenance_mut(addresses.get(index));
        // SAFETY: an object array holds live objects or null, which NumPy reads as None.
        Ok(unsafe {
            Borrowed::from_ptr_or_opt(py, object).unwrap_or(Borrowed::from_ptr(py, ffi::Py_None()))
        })
    })
}

/// What `item` lends must be owned before any Python code runs, which could take it away.
#[inline(never)]
fn encode<'a, 'py: 'a>(
    py: Python<'py>,
    len: usize,
    item: impl Fn(usize) -> PyResult<Borrowed<'a, 'py, PyAny>>,
) -> PyResult<Encoded<'py>> {
    if let Some(integers) = integers(py, len, &item)? {
        return Ok((integers.into_pyarray(py).into_any(), None));
    }
    let (known, distinct) = (PyDict::new(py), PyList::empty(py));
    let slots = len.next_power_of_two().min(RECENT);
    // Each slot owns its object, so that no other object can come to have the same address.
    let mut recent: Vec<[Slot; 2]> =
        memory::collect((0..slots).map(|_| [None, None])).map_err(exception)?;
    let mut codes: Vec<u32> = memory::zeroed(len).map_err(exception)?;
    for (start, codes) in (0..).step_by(CHECK_EVERY).zip(codes.chunks_mut(CHECK_EVERY)) {
        py.check_signals()?;
        for (code, index) in codes.iter_mut().zip(start..) {
            let object = item(index)?;
            let pair =
                &mut recent[(object.as_ptr().addr().wrapping_mul(0x9E37_79B1) >> 20) & (slots - 1)];
            *code = match pair {
                [Some((seen, code)), _] | [_, Some((seen, code))] if seen.is(object) => *code,
                [newer, older] => {
                    let found = look_up(object.to_owned(), &known, &distinct)?;
                    *older = newer.take();
                    newer.insert(found).1
                }
            };
        }
    }
    Ok((codes.into_pyarray(py).into_any(), Some(distinct)))
}

#[inline(never)]
fn look_up<'py>(
    object: Bound<'py, PyAny>,
    known: &Bound<PyDict>,
    distinct: &Bound<PyList>,
) -> PyResult<(Bound<'py, PyAny>, u32)> {
    if let Some(code) = known.get_item(&object)? {
        return Ok((object, code.extract()?));
    }
    let code = u32::try_from(distinct.len()).map_err(|_| exception(Error::TooManyLabels))?;
    // SAFETY: the call returns a new reference or sets an error. PyO3's own would panic instead.
    let boxed = unsafe {
        Bound::from_owned_ptr_or_err(object.py(), ffi::PyLong_FromSize_t(code as usize))
    }?;
    known.set_item(&object, boxed)?;
    distinct.append(&object)?;
    Ok((object, code))
}

fn integers<'a, 'py: 'a>(
    py: Python<'py>,
    len: usize,
    item: impl Fn(usize) -> PyResult<Borrowed<'a, 'py, PyAny>>,
) -> PyResult<Option<Vec<i64>>> {
    let mut integers = Vec::new();
    for index in 0..len {
        if index % CHECK_EVERY == 0 {
            py.check_signals()?;
        }
        let object = item(index)?;
        let Some(Ok(integer)) = object.is_exact_instance_of::<PyInt>().then(|| object.extract())
        else {
            return Ok(None);
        };
        memory::push(&mut integers, integer).map_err(exception)?;
    }
    Ok(Some(integers))
}
