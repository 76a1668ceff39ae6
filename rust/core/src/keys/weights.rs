//! The weights of items, read block by block as floats.

use std::ops::Range;

use super::{BLOCK, Keys, Reader, float_of};
use crate::exec::ranges;
use crate::exec::simd::Level;
use crate::{Error, Result, Runner, memory};

/// The largest total of a table.
pub const MOST_ITEMS: u64 = 1 << 53;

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

    /// A checked copy of all the weights, and whether any is not whole.
    pub(crate) fn read_all(self, items: usize, runner: Runner) -> Result<(Vec<f64>, bool)> {
        if self.len() != items {
            return Err(Error::LengthMismatch(items, self.len()));
        }
        let (mut all, mut buffer, mut check) =
            (memory::with_capacity(items)?, [0.0; BLOCK], WeightCheck::default());
        for block in ranges(0..items, BLOCK) {
            runner.check_at(block.end - 1)?;
            let weights = self.read(block, &mut buffer, runner.level());
            check.admit_all(weights)?;
            all.extend_from_slice(weights);
        }
        Ok((all, check.fractional))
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
                    *weight = if key > MOST_ITEMS as i64 { f64::MAX } else { key as f64 };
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

/// What is known of the weights seen so far.
#[derive(Default, Clone, Copy)]
pub(crate) struct WeightCheck {
    pub fractional: bool,
    /// In integers, since a float cannot tell a total just past the limit from the limit.
    whole_parts: u64,
}

impl WeightCheck {
    #[inline]
    pub fn admit(&mut self, weight: f64) -> Result<()> {
        if !(0.0..f64::INFINITY).contains(&weight) {
            return Err(Error::BadWeight(weight));
        }
        let whole_parts = weight as u64;
        self.merge(Self { fractional: whole_parts as f64 != weight, whole_parts })
    }

    /// Admits at most a thousand weights, with vector instructions unless one is unusual.
    #[inline(always)]
    pub fn admit_all(&mut self, weights: &[f64]) -> Result<()> {
        /// Adding this to a smaller weight leaves it, rounded, in the low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let (mut is_usual, mut fractional, mut whole_parts) = (true, false, 0u64);
        for &weight in weights {
            // By their bits, negative numbers and NaN lie above all others.
            is_usual &= weight.to_bits() < ROUNDER.to_bits();
            fractional |= weight + ROUNDER - ROUNDER != weight;
            whole_parts = whole_parts
                .wrapping_add((weight + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()));
        }
        if is_usual {
            return self.merge(Self { fractional, whole_parts });
        }
        weights.iter().try_for_each(|&weight| self.admit(weight))
    }

    #[inline]
    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.fractional |= other.fractional;
        self.whole_parts = self.whole_parts.saturating_add(other.whole_parts);
        if self.whole_parts > MOST_ITEMS { Err(Error::TotalTooLarge) } else { Ok(()) }
    }
}
