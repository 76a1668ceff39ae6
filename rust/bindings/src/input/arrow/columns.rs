//! Turns the chunks of an Arrow column into keys.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{ArrowNativeType, ScalarBuffer};
use arrow_schema::{DataType, TimeUnit};
use partiscore_core::exec::simd::Level;
use partiscore_core::keys::{Chunked, ChunkedTexts, Extent, Key, Keys, Nullable, Number, Numbers};
use partiscore_core::{Error, Result, Runner, memory};

use super::bits::{Bits, Constant};
use super::strings;
use crate::input::column::{Column, native_gap};
use crate::input::text::{self, Dictionary};

/// A column, and its dictionary if it holds strings.
type Read = (Column, Option<Dictionary>);

/// "str", "bytes", "date64", "time[unit]" or the NumPy type of the labels, or `None` for a type that is not read in place.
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
        Date64 => "date64".into(),
        Time32(time) | Time64(time) => format!("time[{}]", unit(time)),
        Timestamp(time, _) => format!("datetime64[{}]", unit(time)),
        Duration(time) => format!("timedelta64[{}]", unit(time)),
        Utf8 | LargeUtf8 | Utf8View => "str".into(),
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => "bytes".into(),
        Dictionary(_, values) => return type_name(values),
        _ => return None,
    })
}

/// The column of some chunks, whose type has a `type_name`.
pub fn column(data_type: &DataType, chunks: &[ArrayRef], runner: Runner) -> Result<Read> {
    if let DataType::Dictionary(_, values) = data_type {
        return of_dictionaries(values, chunks, runner);
    }
    let has_gaps = chunks.iter().any(|chunk| chunk.logical_null_count() > 0);
    let gaps = has_gaps.then(|| join(chunks.iter().map(|chunk| gaps(chunk)))).transpose()?;
    if matches!(type_name(data_type).as_deref(), Some("str" | "bytes")) {
        let texts = memory::collect(chunks.iter().map(|chunk| strings::of(chunk)))?;
        let (column, dictionary) = text::column_of(&ChunkedTexts::new(&texts)?, gaps, runner)?;
        return Ok((column, Some(dictionary)));
    }
    let kind = if data_type.is_floating() {
        b'f'
    } else if data_type.is_temporal() {
        b'M'
    } else {
        b'i'
    };
    let values = join(chunks.iter().map(|chunk| numbers(chunk)))?;
    Ok((Column::of_numbers(values, native_gap(kind), gaps, runner)?, None))
}

/// Each chunk may have its own dictionary, so their values are first read as one column.
fn of_dictionaries(value_type: &DataType, chunks: &[ArrayRef], runner: Runner) -> Result<Read> {
    let values_of = |chunk: &ArrayRef| chunk.as_any_dictionary().values().clone();
    let same_values =
        |a: &ArrayRef, b: &ArrayRef| values_of(a).to_data().ptr_eq(&values_of(b).to_data());
    let groups: Vec<&[ArrayRef]> = chunks.chunk_by(same_values).collect();
    let dictionaries = memory::collect(groups.iter().map(|group| values_of(&group[0])))?;
    let (values, texts) = column(value_type, &dictionaries, runner)?;
    let (mut positions, mut start) = (memory::with_capacity(chunks.len())?, 0);
    for (group, labels) in groups.iter().zip(&dictionaries) {
        for codes in group.iter().map(|chunk| chunk.as_any_dictionary().keys()) {
            check_codes(codes, labels.len(), runner)?;
            let shifted = Box::new(Shifted { codes: numbers(codes), by: start });
            positions.push(or_key(shifted, codes, -1));
        }
        start += labels.len() as Key;
    }
    Ok((values.lookup(runner)?(join(positions.into_iter())?), texts))
}

fn check_codes(codes: &dyn Array, len: usize, runner: Runner) -> Result<()> {
    let extent = Extent::of(&*or_key(numbers(codes), codes, 0), runner)?;
    if codes.null_count() < codes.len() && (extent.min < 0 || extent.max >= len as Key) {
        return Err(Error::MalformedInput("a code lies outside its Arrow dictionary"));
    }
    Ok(())
}

/// The values, with one key wherever the chunk is null.
fn or_key(values: Box<dyn Keys>, chunk: &dyn Array, gap_key: Key) -> Box<dyn Keys> {
    if chunk.null_count() == 0 {
        values
    } else {
        Box::new(Nullable { values, gaps: gaps(chunk), gap_key })
    }
}

/// Positions in a dictionary that follows others.
struct Shifted {
    codes: Box<dyn Keys>,
    by: Key,
}

impl Keys for Shifted {
    fn len(&self) -> usize {
        self.codes.len()
    }

    fn fill(&self, start: usize, keys: &mut [Key], level: Level) {
        self.codes.fill(start, keys, level);
        if self.by != 0 {
            keys.iter_mut().for_each(|key| *key = key.wrapping_add(self.by));
        }
    }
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
        DataType::Int32 | DataType::Date32 | DataType::Time32(_) => of::<i32>(chunk),
        DataType::UInt8 => of::<u8>(chunk),
        DataType::UInt16 => of::<u16>(chunk),
        DataType::UInt32 => of::<u32>(chunk),
        DataType::Float32 => of::<f32>(chunk),
        DataType::Float64 => of::<f64>(chunk),
        _ => of::<i64>(chunk),
    }
}
