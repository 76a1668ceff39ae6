//! Arrow's bitmaps and string arrays, as the core reads them.

use arrow_array::Array;
use arrow_buffer::BooleanBuffer;
use partiscore_core::exec::simd::Level;
use partiscore_core::keys::{Key, Keys, Texts};

/// One where a bit equals `wanted`, and zero elsewhere.
pub struct Bits {
    pub bits: BooleanBuffer,
    pub wanted: bool,
}

impl Keys for Bits {
    fn len(&self) -> usize {
        self.bits.len()
    }

    fn fill(&self, start: usize, keys: &mut [Key], _: Level) {
        for (key, index) in keys.iter_mut().zip(start..) {
            *key = (self.bits.value(index) == self.wanted).into();
        }
    }
}

/// The same key throughout.
pub struct Constant {
    pub key: Key,
    pub len: usize,
}

impl Keys for Constant {
    fn len(&self) -> usize {
        self.len
    }

    fn fill(&self, _: usize, keys: &mut [Key], _: Level) {
        keys.fill(self.key);
    }
}

/// The bytes of an array of strings or binaries. A null's slot may hold anything, and is skipped.
struct Strings<'s, A, F> {
    array: &'s A,
    bytes_at: F,
}

/// The strings of an array, given how to get the bytes of one.
pub fn strings<'s, A: Array>(
    array: &'s A,
    bytes_at: impl Fn(&A, usize) -> &[u8] + Sync + 's,
) -> Box<dyn Texts + 's> {
    Box::new(Strings { array, bytes_at })
}

impl<A: Array, F: Fn(&A, usize) -> &[u8] + Sync> Texts for Strings<'_, A, F> {
    fn count(&self) -> usize {
        self.array.len()
    }

    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) {
        let nulls = self.array.nulls();
        for (text, index) in texts.iter_mut().zip(start..) {
            let is_null = nulls.is_some_and(|nulls| nulls.is_null(index));
            *text = if is_null { &[] } else { (self.bytes_at)(self.array, index) };
        }
    }
}
