//! Arrow's bitmaps, as the core reads them.

use arrow_buffer::BooleanBuffer;
use arrow_buffer::bit_chunk_iterator::BitChunks;
use partiscore_core::exec::simd::Level;
use partiscore_core::keys::{Key, Keys};

/// One where a bit equals `wanted`, and zero elsewhere.
pub struct Bits {
    pub bits: BooleanBuffer,
    pub wanted: bool,
}

impl Keys for Bits {
    fn len(&self) -> usize {
        self.bits.len()
    }

    fn fill(&self, start: usize, keys: &mut [Key], level: Level) {
        let words = BitChunks::new(self.bits.values(), self.bits.offset() + start, keys.len());
        let flip = if self.wanted { 0 } else { u64::MAX };
        level.run(
            #[inline(always)]
            || {
                for (keys, word) in keys.chunks_mut(64).zip(words.iter_padded()) {
                    keys.iter_mut()
                        .zip(0..)
                        .for_each(|(key, bit)| *key = ((word ^ flip) >> bit & 1) as Key);
                }
            },
        );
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
