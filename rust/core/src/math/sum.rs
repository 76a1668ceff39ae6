//! Sums that lose no digits.

use super::Precise;
use crate::exec::simd::set_bits;

/// A sum of non-negative numbers whose value does not depend on their order.
#[derive(Clone)]
pub(crate) struct ExactSum {
    /// Whole multiples of a power of two, one bin for every 32 exponents. Each has 43 spare bits.
    bins: [u128; 64],
    /// A bit for each bin that has been added to.
    used: u64,
}

impl Default for ExactSum {
    fn default() -> Self {
        Self { bins: [0; 64], used: 0 }
    }
}

impl ExactSum {
    const FRACTION_BITS: u32 = 52;

    pub fn of(terms: impl IntoIterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum.value()
    }

    #[inline]
    pub fn add(&mut self, term: f64) {
        debug_assert!(term >= 0.0 && term.is_finite(), "{term}");
        let bits = term.abs().to_bits();
        // Subnormal numbers have the smallest normal exponent, and no leading one.
        let exponent = (bits >> Self::FRACTION_BITS).saturating_sub(1);
        let significand = bits - (exponent << Self::FRACTION_BITS);
        self.bins[exponent as usize / 32] += u128::from(significand) << (exponent % 32);
        self.used |= 1 << (exponent / 32);
    }

    pub fn value(&self) -> f64 {
        set_bits(self.used).fold(0.0, |sum, index| {
            let unit = f64::from_bits((32 * index as u64 + 1) << Self::FRACTION_BITS);
            sum + self.bins[index] as f64 * f64::EPSILON * unit
        })
    }
}

/// A sum in a fixed order, which keeps what each addition rounds away.
#[derive(Default)]
pub(crate) struct CompensatedSum {
    rounded: f64,
    lost: f64,
}

impl CompensatedSum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        let Precise { high, low } = Precise::plus(self.rounded, term);
        (self.rounded, self.lost) = (high, self.lost + low);
    }

    pub fn value(&self) -> f64 {
        self.rounded + self.lost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_sum_keeps_small_terms_in_any_order() {
        let terms = || std::iter::repeat_n(1.0, 1000).chain([2f64.powi(60), 24.0]);
        assert_eq!(ExactSum::of(terms()), 2f64.powi(60) + 1024.0);
        assert_eq!(ExactSum::of(terms().rev()), 2f64.powi(60) + 1024.0);
        assert_eq!(ExactSum::of([5e-324, 5e-324, 0.0]), 1e-323);
    }

    #[test]
    fn compensated_sum_keeps_small_terms_beside_a_large_one() {
        let mut sum = CompensatedSum::default();
        [24.0, 2f64.powi(60)].into_iter().chain([1.0; 1000]).for_each(|term| sum.add(term));
        assert_eq!(sum.value(), 2f64.powi(60) + 1024.0);
    }
}
