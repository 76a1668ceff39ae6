//! Takes a column through the Arrow PyCapsule interface.

mod buffers;
mod columns;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{ArrayReader, ArrayRef, make_array};
use arrow_schema::{ArrowError, DataType};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::input::Column;
use crate::runtime::run;

/// The column and the name of its type, or `None` for a type that is not read in place.
#[pyfunction]
pub fn read_arrow(source: &Bound<PyAny>) -> PyResult<Option<(Column, String)>> {
    let imported = if source.hasattr("__arrow_c_stream__")? {
        import_stream(source)
    } else {
        import_array(source)
    };
    let Some((data_type, name, chunks)) = imported? else { return Ok(None) };
    let column = run(source.py(), |runner| columns::column(&data_type, &chunks, runner))?;
    Ok(Some((column, name)))
}

type Imported = Option<(DataType, String, Vec<ArrayRef>)>;

fn import_stream(source: &Bound<PyAny>) -> PyResult<Imported> {
    let capsule = source.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: a capsule of this name holds an ArrowArrayStream, which the consumer may move out.
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr().cast()) };
    // Producers have types of their own, whose schemas cannot be parsed.
    let Ok(reader) = ArrayStreamReader::try_new(stream) else { return Ok(None) };
    let data_type = reader.field().data_type().clone();
    let Some(name) = columns::type_name(&data_type) else { return Ok(None) };
    Ok(Some((data_type, name, reader.collect::<Result<_, _>>().map_err(unreadable)?)))
}

fn import_array(source: &Bound<PyAny>) -> PyResult<Imported> {
    let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) =
        source.call_method0("__arrow_c_array__")?.extract()?;
    let schema_pointer = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
    let array_pointer = array.pointer_checked(Some(c"arrow_array"))?.cast::<FFI_ArrowArray>();
    // SAFETY: a capsule of this name holds an ArrowSchema, and `schema` keeps it alive.
    let Ok(data_type) = DataType::try_from(unsafe { schema_pointer.as_ref() }) else {
        return Ok(None);
    };
    let Some(name) = columns::type_name(&data_type) else { return Ok(None) };
    // SAFETY: this capsule holds an ArrowArray of that schema, which the consumer may move out.
    let data = unsafe {
        let array = FFI_ArrowArray::from_raw(array_pointer.as_ptr());
        if array.is_released() {
            return Err(PyValueError::new_err("the Arrow array has already been consumed"));
        }
        from_ffi_and_data_type(array, data_type.clone())
    };
    Ok(Some((data_type, name, vec![make_array(data.map_err(unreadable)?)])))
}

fn unreadable(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("the Arrow data could not be read: {error}"))
}
