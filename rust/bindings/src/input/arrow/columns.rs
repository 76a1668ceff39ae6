//! Turns the chunks of an Arrow column into keys.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{ArrowNativeType, ScalarBuffer};
use arrow_schema::{DataType, TimeUnit};
use partiscore_core::keys::{self, Chunked, Keys, Lookup, Nullable, Number, Numbers, Texts};
use partiscore_core::{Result, Runner, memory};

use super::buffers::{Bits, Constant, strings};
use crate::input::Column;

/// "str", "bytes" or the NumPy type of the labels, or `None` for a type that is not read in place.
pub fn type_name(data_type: &DataType) -> Option<String> {
    use DataType::*;
    let unit = |unit: &TimeUnit| match unit {
        TimeUnit::Second => "s",
        TimeUnit::Millisecond => "ms",
        TimeUnit::Microsecond => "us",
        TimeUnit::Nanosecond => "ns",
    };
    Some(match data_type {
        Null => "int64".into(),
        Boolean => "bool".into(),
        Float32 | Float64 => data_type.to_string().to_lowercase(),
        integer if integer.is_integer() => integer.to_string().to_lowercase(),
        Date32 => "datetime64[D]".into(),
        Date64 => "datetime64[ms]".into(),
        Timestamp(time, _) => format!("datetime64[{}]", unit(time)),
        Duration(time) => format!("timedelta64[{}]", unit(time)),
        Utf8 | LargeUtf8 | Utf8View => "str".into(),
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => "bytes".into(),
        Dictionary(_, values) => return type_name(values),
        _ => return None,
    })
}

/// The column of some chunks, whose type has a `type_name`.
pub fn column(data_type: &DataType, chunks: &[ArrayRef], runner: Runner) -> Result<Column> {
    let column = match data_type {
        DataType::Dictionary(_, values) => return of_dictionaries(values, chunks, runner),
        _ if matches!(type_name(data_type).as_deref(), Some("str" | "bytes")) => {
            let texts = memory::collect(chunks.iter().map(|chunk| texts(chunk)))?;
            Column::of_texts(&memory::collect(texts.iter().map(|texts| &**texts))?, runner)?
        }
        _ => Column::plain(join(chunks.iter().map(|chunk| numbers(chunk)))?),
    };
    if chunks.iter().all(|chunk| chunk.logical_null_count() == 0) {
        return Ok(column);
    }
    column.with_gaps(join(chunks.iter().map(|chunk| gaps(chunk)))?, runner)
}

/// Each chunk may have its own dictionary, so their values are first read as one column.
fn of_dictionaries(value_type: &DataType, chunks: &[ArrayRef], runner: Runner) -> Result<Column> {
    let values_of = |chunk: &ArrayRef| chunk.as_any_dictionary().values().clone();
    let same_values =
        |a: &ArrayRef, b: &ArrayRef| values_of(a).to_data().ptr_eq(&values_of(b).to_data());
    let groups: Vec<&[ArrayRef]> = chunks.chunk_by(same_values).collect();
    let dictionaries = memory::collect(groups.iter().map(|group| values_of(&group[0])))?;
    let values = column(value_type, &dictionaries, runner)?;
    let gap_key = values.gap_key.map_or_else(|| keys::unused_key(&*values.keys, runner), Ok)?;
    let mut pieces = memory::with_capacity::<Box<dyn Keys>>(chunks.len())?;
    let mut start = 0;
    for (group, labels) in groups.iter().zip(&dictionaries) {
        let mut dictionary = memory::zeroed(labels.len())?;
        values.keys.fill(start, &mut dictionary, runner.level());
        start += labels.len();
        let dictionary = Arc::new(dictionary);
        for chunk in *group {
            let codes = chunk.as_any_dictionary().keys();
            let mut positions = numbers(codes);
            if codes.null_count() > 0 {
                positions =
                    Box::new(Nullable { values: positions, gaps: gaps(codes), gap_key: -1 });
            }
            pieces.push(Box::new(Lookup { positions, dictionary: dictionary.clone(), gap_key }));
        }
    }
    Ok(Column { keys: Box::new(Chunked::new(pieces)?), gap_key: Some(gap_key), ..values })
}

fn join(pieces: impl ExactSizeIterator<Item = Box<dyn Keys>>) -> Result<Box<dyn Keys>> {
    Ok(Box::new(Chunked::new(memory::collect(pieces)?)?))
}

fn gaps(chunk: &dyn Array) -> Box<dyn Keys> {
    match chunk.nulls() {
        Some(nulls) => Box::new(Bits { bits: nulls.inner().clone(), wanted: false }),
        None => Box::new(Constant { key: chunk.data_type().is_null().into(), len: chunk.len() }),
    }
}

fn numbers(chunk: &dyn Array) -> Box<dyn Keys> {
    fn of<T: Number + ArrowNativeType>(chunk: &dyn Array) -> Box<dyn Keys> {
        let data = chunk.to_data();
        Box::new(Numbers(ScalarBuffer::<T>::new(
            data.buffers()[0].clone(),
            data.offset(),
            data.len(),
        )))
    }
    match chunk.data_type() {
        DataType::Null => Box::new(Constant { key: 0, len: chunk.len() }),
        DataType::Boolean => {
            Box::new(Bits { bits: chunk.as_boolean().values().clone(), wanted: true })
        }
        DataType::Int8 => of::<i8>(chunk),
        DataType::Int16 => of::<i16>(chunk),
        DataType::Int32 | DataType::Date32 => of::<i32>(chunk),
        DataType::UInt8 => of::<u8>(chunk),
        DataType::UInt16 => of::<u16>(chunk),
        DataType::UInt32 => of::<u32>(chunk),
        DataType::Float32 => of::<f32>(chunk),
        DataType::Float64 => of::<f64>(chunk),
        _ => of::<i64>(chunk),
    }
}

fn texts(chunk: &dyn Array) -> Box<dyn Texts + '_> {
    match chunk.data_type() {
        DataType::Utf8 => strings(chunk.as_string::<i32>(), |array, i| array.value(i).as_bytes()),
        DataType::LargeUtf8 => {
            strings(chunk.as_string::<i64>(), |array, i| array.value(i).as_bytes())
        }
        DataType::Utf8View => strings(chunk.as_string_view(), |array, i| array.value(i).as_bytes()),
        DataType::Binary => strings(chunk.as_binary::<i32>(), |array, i| array.value(i)),
        DataType::LargeBinary => strings(chunk.as_binary::<i64>(), |array, i| array.value(i)),
        DataType::BinaryView => strings(chunk.as_binary_view(), |array, i| array.value(i)),
        _ => strings(chunk.as_fixed_size_binary(), |array, i| array.value(i)),
    }
}
