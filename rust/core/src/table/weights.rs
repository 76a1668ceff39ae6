//! Checks the weights of items as they are read.

use super::MOST_ITEMS;
use crate::{Error, Result};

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
