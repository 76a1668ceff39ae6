//! Numbers of about 30 digits, for differences of large sums that nearly cancel.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};
use std::sync::LazyLock;

/// The unevaluated sum of a float and its rounding error.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) struct Precise {
    pub(super) high: f64,
    pub(super) low: f64,
}

/// Logarithms are tabulated at this many steps from 1 to 2.
const STEPS: usize = 256;

/// `ln(1 + i / STEPS)`, from the series for atanh.
static LOGS: LazyLock<[Precise; STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|i| {
        let ratio = Precise::from(i as f64) / Precise::from((2 * STEPS + i) as f64);
        let term = |k: u32| Precise::from(2.0) / Precise::from(f64::from(2 * k + 1));
        ratio * (0..36).rev().fold(Precise::ZERO, |sum, k| sum * (ratio * ratio) + term(k))
    })
});

impl Precise {
    pub const ZERO: Self = Self { high: 0.0, low: 0.0 };
    const TWO_THIRDS: Self = Self { high: 2.0 / 3.0, low: f64::EPSILON / 6.0 };

    /// The nearest float.
    #[inline]
    pub fn value(self) -> f64 {
        self.high
    }

    /// The exact sum of two floats.
    #[inline]
    pub fn plus(a: f64, b: f64) -> Self {
        let high = a + b;
        let kept = high - a;
        Self { high, low: (a - (high - kept)) + (b - kept) }
    }

    /// The exact product of two floats.
    #[inline]
    pub fn times(a: f64, b: f64) -> Self {
        let high = a * b;
        // With half of their bits clear, the product is exact, which spares a call of `fma`.
        if (a.to_bits() | b.to_bits()) << 37 == 0 {
            return high.into();
        }
        Self { high, low: a.mul_add(b, -high) }
    }

    #[inline]
    fn normalized(large: f64, small: f64) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }

    /// The logarithm of a positive number.
    pub fn ln(self) -> Self {
        if !self.high.is_normal() {
            return self.high.ln().into();
        }
        let bits = self.high.to_bits();
        let (exponent, power) = ((bits >> 52) as i32 - 1023, f64::from_bits(bits >> 52 << 52));
        let scaled = Self { high: self.high / power, low: self.low / power };
        let step = ((scaled.high - 1.0) * STEPS as f64 + 0.5) as usize;
        let nearest = Self::from(1.0 + step as f64 / STEPS as f64);
        // ln(scaled / nearest) is 2 atanh(ratio), and the ratio is below 2^-10.
        let ratio = (scaled - nearest) / (scaled + nearest);
        let square = ratio * ratio;
        let x = square.high;
        let tail = x * (2.0 / 5.0 + x * (2.0 / 7.0 + x * (2.0 / 9.0)));
        let rest = ratio * (square * (Self::TWO_THIRDS + tail.into()) + 2.0.into());
        LOGS[STEPS] * f64::from(exponent) + LOGS[step] + rest
    }

    /// `ln Γ` of a positive number, less the constant `ln √(2π)`, to 1e-18 absolutely.
    pub fn ln_gamma(self) -> Self {
        /// From here on, five terms of Stirling's series reach that.
        const STIRLING_FROM: f64 = 24.0;
        let (mut x, mut passed) = (self, Self::from(1.0));
        while x.high < STIRLING_FROM {
            passed = passed * x;
            x += 1.0.into();
        }
        let coefficients = [1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0];
        let series = coefficients.iter().fold(0.0, |sum, c| sum / (x.high * x.high) + c) / x.high;
        let stirling = (x - 0.5.into()) * x.ln() - x + series.into();
        if self.high < STIRLING_FROM { stirling - passed.ln() } else { stirling }
    }
}

impl From<f64> for Precise {
    #[inline]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for Precise {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (highs, lows) = (Self::plus(self.high, other.high), Self::plus(self.low, other.low));
        let sum = Self::normalized(highs.high, highs.low + lows.high);
        Self::normalized(sum.high, sum.low + lows.low)
    }
}

impl Neg for Precise {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Sub for Precise {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl AddAssign for Precise {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Precise {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Mul for Precise {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let highs = Self::times(self.high, other.high);
        Self::normalized(highs.high, highs.low + (self.high * other.low + self.low * other.high))
    }
}

impl Mul<f64> for Precise {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        let highs = Self::times(self.high, factor);
        Self::normalized(highs.high, highs.low + self.low * factor)
    }
}

impl Div for Precise {
    type Output = Self;

    #[inline]
    fn div(self, divisor: Self) -> Self {
        let first = self.high / divisor.high;
        Self::normalized(first, (self - divisor * first).high / divisor.high)
    }
}

impl Sum for Precise {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_of_a_product_is_the_sum_of_logarithms() {
        let ln = |x: f64| Precise::from(x).ln();
        assert_eq!(ln(1.0), Precise::ZERO);
        assert_eq!(ln(2.0).value(), std::f64::consts::LN_2);
        for (a, b) in (1..3000).map(|i| (1.013f64.powi(i - 900), f64::from(i) + 0.1)) {
            let error = Precise::times(a, b).ln() - ln(a) - ln(b);
            assert!(error.value().abs() < 1e-29, "{a} {b} {error:?}");
        }
    }

    #[test]
    fn log_gamma_rises_by_the_logarithm() {
        for x in [1e-20, 0.3, 1.0, 22.5, 23.5, 24.0, 1e3, 1e9].map(Precise::from) {
            let error = (x + 1.0.into()).ln_gamma() - x.ln_gamma() - x.ln();
            assert!(error.value().abs() < 2e-18, "{x:?} {error:?}");
        }
    }
}
