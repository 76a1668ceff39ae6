//! Arrow's string arrays. Nothing has checked their offsets and views, so each read does.

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{Array, FixedSizeBinaryArray, GenericByteArray, GenericByteViewArray};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::DataType;
use partiscore_core::keys::Texts;
use partiscore_core::{Error, Result};

/// The strings of a chunk of strings or binaries.
pub fn of(chunk: &dyn Array) -> Box<dyn Texts + Send> {
    match chunk.data_type() {
        DataType::Utf8 => Box::new(Offsets(chunk.as_string::<i32>().clone())),
        DataType::LargeUtf8 => Box::new(Offsets(chunk.as_string::<i64>().clone())),
        DataType::Binary => Box::new(Offsets(chunk.as_binary::<i32>().clone())),
        DataType::LargeBinary => Box::new(Offsets(chunk.as_binary::<i64>().clone())),
        DataType::Utf8View => Box::new(Views(chunk.as_string_view().clone())),
        DataType::BinaryView => Box::new(Views(chunk.as_binary_view().clone())),
        _ => Box::new(Fixed(chunk.as_fixed_size_binary().clone())),
    }
}

/// Writes the strings that were found. Only a null's slot may point outside the buffers.
#[inline(always)]
fn write<'a>(
    texts: &mut [&'a [u8]],
    found: impl Iterator<Item = Option<&'a [u8]>>,
    start: usize,
    nulls: Option<&NullBuffer>,
) -> Result<()> {
    for ((text, found), item) in texts.iter_mut().zip(found).zip(start..) {
        *text = match found {
            Some(found) => found,
            None if nulls.is_some_and(|nulls| nulls.is_null(item)) => &[],
            None => return Err(Error::MalformedInput("a string lies outside its Arrow buffer")),
        };
    }
    Ok(())
}

struct Offsets<T: ByteArrayType>(GenericByteArray<T>);

impl<T: ByteArrayType> Texts for Offsets<T> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) -> Result<()> {
        let offsets = self.0.value_offsets();
        // The last offset is all that declares the length of the data, so it comes first.
        let is_declared = offsets[offsets.len() - 1].to_usize().is_some();
        let data = if is_declared { self.0.value_data() } else { &[] };
        let found = offsets[start..]
            .windows(2)
            .map(|ends| data.get(ends[0].as_usize()..ends[1].as_usize()));
        write(texts, found, start, self.0.nulls())
    }
}

struct Views<T: ByteViewType>(GenericByteViewArray<T>);

impl<T: ByteViewType> Texts for Views<T> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) -> Result<()> {
        const MOST_INLINE: usize = 12;
        let buffers = self.0.data_buffers();
        let found = self.0.views()[start..].iter().map(|view| {
            let [len, _, buffer, offset] = bytemuck::cast::<_, [u32; 4]>(*view).map(|x| x as usize);
            if len <= MOST_INLINE {
                return Some(&bytemuck::bytes_of(view)[4..4 + len]);
            }
            buffers.get(buffer)?.get(offset..)?.get(..len)
        });
        write(texts, found, start, self.0.nulls())
    }
}

struct Fixed(FixedSizeBinaryArray);

impl Texts for Fixed {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) -> Result<()> {
        texts.iter_mut().zip(start..).for_each(|(text, item)| *text = self.0.value(item));
        Ok(())
    }
}
