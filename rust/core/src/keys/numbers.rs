//! Integer and floating-point labels.

use std::ops::Deref;

use super::{Key, Keys};
use crate::exec::simd::{Level, prefetch};

/// A number that can be a label.
pub trait Number: bytemuck::Pod + Send + Sync {
    /// The key of this label. An integer's key is its value, or for `u64` its bits.
    fn key(self) -> Key;

    /// The same memory as keys, if each number is its own key.
    fn as_keys(_numbers: &[Self]) -> Option<&[Key]> {
        None
    }

    /// The same memory as signed bytes, if each is a number's key.
    fn as_bytes(_numbers: &[Self]) -> Option<&[i8]> {
        None
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Number for $integer {
            #[inline(always)]
            fn key(self) -> Key {
                self as Key
            }

            fn as_keys(numbers: &[Self]) -> Option<&[Key]> {
                (size_of::<Self>() == size_of::<Key>()).then(|| bytemuck::cast_slice(numbers))
            }

            fn as_bytes(numbers: &[Self]) -> Option<&[i8]> {
                (Self::MIN.key() == i8::MIN.key()).then(|| bytemuck::cast_slice(numbers))
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64);

/// How far ahead numbers are fetched: enough to cover the latency of memory.
const BYTES_AHEAD: usize = 4096;

/// Moves the bits of other floats clear of the keys of small whole floats.
const FLOAT_OFFSET: Key = 1 << 32;

impl Number for f64 {
    /// Small whole floats take their value as key, so that they count as fast as integers.
    /// Both zeros share a key, and so do all NaNs.
    #[inline(always)]
    fn key(self) -> Key {
        /// Adding this leaves a small number, rounded, in the low bits. A cast would be scalar.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let whole = (self + ROUNDER).to_bits() as i32;
        let bits = if self.is_nan() { f64::NAN.to_bits() } else { self.to_bits() };
        if f64::from(whole) == self { whole.into() } else { bits as Key + FLOAT_OFFSET }
    }
}

impl Number for f32 {
    #[inline(always)]
    fn key(self) -> Key {
        f64::from(self).key()
    }
}

/// The floating-point label that a key stands for.
pub fn float_of(key: Key) -> f64 {
    i32::try_from(key).map_or(f64::from_bits(key.wrapping_sub(FLOAT_OFFSET) as u64), f64::from)
}

/// A column of numbers that lie side by side in memory.
pub struct Numbers<S>(pub S);

impl<T: Number, S: Deref<Target = [T]> + Send + Sync> Keys for Numbers<S> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn fill(&self, start: usize, keys: &mut [Key], level: Level) {
        let numbers = &self.0[start..start + keys.len()];
        level.run(
            #[inline(always)]
            || {
                keys.iter_mut().zip(numbers).for_each(|(key, number)| *key = number.key());
                // The next blocks then arrive while this one is counted.
                let lines = (0..size_of_val(numbers)).step_by(64);
                lines.for_each(|byte| prefetch(numbers, (BYTES_AHEAD + byte) / size_of::<T>()));
            },
        );
    }

    fn flag_changes(&self, start: usize, flags: &mut [u8], level: Level) {
        flag_changes(&self.0[start..], flags, level);
    }

    fn gather(&self, start: usize, offsets: &[u16], keys: &mut [Key], _: Level) {
        let numbers = &self.0[start..];
        keys.iter_mut().zip(offsets).for_each(|(key, &at)| *key = numbers[usize::from(at)].key());
    }

    fn in_place(&self) -> Option<&[Key]> {
        T::as_keys(&self.0)
    }

    fn in_bytes(&self) -> Option<&[i8]> {
        T::as_bytes(&self.0)
    }
}

/// There must be one more number than there are flags.
pub(super) fn flag_changes<T: Number>(numbers: &[T], flags: &mut [u8], level: Level) {
    const WORD: usize = 64;
    level.run(
        #[inline(always)]
        || {
            let flag = |flags: &mut [u8], numbers: &[T]| {
                let (own, next) = (&numbers[..flags.len()], &numbers[1..=flags.len()]);
                (0..flags.len()).for_each(|i| flags[i] |= u8::from(own[i].key() != next[i].key()));
            };
            let (words, rest) = flags.as_chunks_mut::<WORD>();
            for (word, flags) in words.iter_mut().enumerate() {
                let (numbers, size) = (&numbers[word * WORD..], size_of::<T>());
                (0..size).for_each(|line| prefetch(numbers, (BYTES_AHEAD + 64 * line) / size));
                flag(flags, numbers);
            }
            flag(rest, &numbers[words.len() * WORD..]);
        },
    );
}
