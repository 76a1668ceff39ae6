//! Takes a column through the Arrow PyCapsule interface.

mod bits;
mod columns;
mod strings;

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{ArrayReader, ArrayRef, make_array};
use arrow_schema::{ArrowError, Field};
use partiscore_core::keys::Texts;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::Column;
use super::text::Dictionary;
use crate::runtime::run;

/// The column, its strings, the name of its type and the name of its extension type.
type Read = (Column, Option<Dictionary>, String, Option<String>);

/// Reads a column, or returns `None` for a type that is not read in place.
#[pyfunction]
pub fn read_arrow(source: &Bound<PyAny>) -> PyResult<Option<Read>> {
    let Some((field, name, chunks)) = import(source)? else { return Ok(None) };
    let (column, texts) =
        run(source.py(), |runner| columns::column(field.data_type(), &chunks, runner))?;
    Ok(Some((column, texts, name, field.extension_type_name().map(str::to_owned))))
}

/// The chunks of a column of strings without nulls, or `None` for any other.
pub fn plain_strings(source: &Bound<PyAny>) -> PyResult<Option<Vec<Box<dyn Texts + Send>>>> {
    let Some((field, _, chunks)) = import(source)? else { return Ok(None) };
    let is_plain =
        field.data_type().is_string() && chunks.iter().all(|chunk| chunk.null_count() == 0);
    Ok(is_plain.then(|| chunks.iter().map(|chunk| strings::of(chunk)).collect()))
}

type Imported = Option<(Field, String, Vec<ArrayRef>)>;

fn import(source: &Bound<PyAny>) -> PyResult<Imported> {
    let import = if source.hasattr("__arrow_c_stream__")? { import_stream } else { import_array };
    // The Arrow crates assert, and so panic, where a producer's layout contradicts its type.
    catch_unwind(AssertUnwindSafe(|| import(source)))
        .unwrap_or_else(|_| Err(unreadable("its layout does not fit its type")))
}

fn import_stream(source: &Bound<PyAny>) -> PyResult<Imported> {
    let capsule = source.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: a capsule of this name holds an ArrowArrayStream, which the consumer may move out.
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr().cast()) };
    let reader = match ArrayStreamReader::try_new(stream) {
        Ok(reader) => reader,
        Err(error) if is_unknown_type(&error) => return Ok(None),
        Err(error) => return Err(unreadable(error)),
    };
    let field = Field::clone(reader.field());
    let Some(name) = columns::type_name(field.data_type()) else { return Ok(None) };
    Ok(Some((field, name, reader.collect::<Result<_, _>>().map_err(unreadable)?)))
}

fn import_array(source: &Bound<PyAny>) -> PyResult<Imported> {
    let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) =
        source.call_method0("__arrow_c_array__")?.extract()?;
    let schema_pointer = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
    let array_pointer = array.pointer_checked(Some(c"arrow_array"))?.cast::<FFI_ArrowArray>();
    // SAFETY: capsules of these names hold these structs, and keep them alive. The consumer may
    // move the array out.
    let (schema, array) =
        unsafe { (schema_pointer.as_ref(), FFI_ArrowArray::from_raw(array_pointer.as_ptr())) };
    if schema.release().is_none() || array.is_released() {
        return Err(unreadable("it has already been consumed"));
    }
    let field = match Field::try_from(schema) {
        Ok(field) => field,
        Err(error) if is_unknown_type(&error) => return Ok(None),
        Err(error) => return Err(unreadable(error)),
    };
    let Some(name) = columns::type_name(field.data_type()) else { return Ok(None) };
    // SAFETY: the array is live, and its producer declares it to be of this type.
    let data = unsafe { from_ffi_and_data_type(array, field.data_type().clone()) };
    Ok(Some((field, name, vec![make_array(data.map_err(unreadable)?)])))
}

/// Producers have types of their own, whose schemas cannot be parsed.
fn is_unknown_type(error: &ArrowError) -> bool {
    matches!(error, ArrowError::CDataInterface(message) if message.starts_with("The datatype"))
}

fn unreadable(reason: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(format!("its Arrow data could not be read: {reason}"))
}
