//! The weights of items, read block by block as floats.

use std::ops::Range;

use super::{BLOCK, Keys, Reader, float_of};
use crate::exec::simd::Level;

/// A column of weights.
#[derive(Clone, Copy)]
pub enum Weights<'a> {
    /// Floats as they lie in memory.
    Plain(&'a [f64]),
    /// A column of integers.
    Integers(&'a dyn Keys),
    /// A column of floats in any other width or layout.
    Floats(&'a dyn Keys),
}

impl Weights<'_> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Plain(weights) => weights.len(),
            Self::Integers(column) | Self::Floats(column) => column.len(),
        }
    }

    /// A copy of the weights of at most `BLOCK` items, which no other thread can change.
    #[inline(always)]
    pub(crate) fn read(
        self,
        items: Range<usize>,
        buffer: &mut [f64; BLOCK],
        level: Level,
    ) -> &[f64] {
        let weights = &mut buffer[..items.len()];
        match self {
            Self::Plain(all) => weights.copy_from_slice(&all[items]),
            Self::Integers(column) => {
                for (weight, &key) in weights.iter_mut().zip(Reader::new(column, level).read(items))
                {
                    // Rounding must not bring a weight back within the limit of 2^53.
                    *weight = if key > 1 << 53 { f64::MAX } else { key as f64 };
                }
            }
            Self::Floats(column) => {
                for (weight, &key) in weights.iter_mut().zip(Reader::new(column, level).read(items))
                {
                    *weight = float_of(key);
                }
            }
        }
        weights
    }
}
