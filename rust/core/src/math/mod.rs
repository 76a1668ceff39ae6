//! Arithmetic that keeps its digits.

mod precise;
mod remembered;
mod sum;

pub(crate) use precise::Precise;
pub(crate) use remembered::Remembered;
pub(crate) use sum::{CompensatedSum, ExactSum};

/// Past this difference over the sum, the plain formula for a deviance loses under one digit.
const NEAR: f64 = 0.25;

/// `x ln(x / mean) - (x - mean)`, which is never negative, given an accurate `excess = x - mean`.
pub(crate) fn deviance(x: f64, mean: f64, excess: f64) -> f64 {
    let ratio = excess / (x + mean);
    if ratio.abs() >= NEAR {
        return if x == 0.0 { mean } else { x * ln_ratio(x, mean) - excess };
    }
    let square = ratio * ratio;
    ratio * (excess + 2.0 * x * square * atanh_rest(square))
}

/// The deviance of each of two positive whole numbers from the other, for the cost of one.
#[inline(always)]
pub(crate) fn mutual_deviances(upper: f64, lower: f64) -> [f64; 2] {
    let excess = upper - lower;
    let ratio = excess / (upper + lower);
    if ratio >= NEAR {
        let log = (upper / lower).ln();
        return [upper * log - excess, excess - lower * log];
    }
    let square = ratio * ratio;
    let rest = 2.0 * square * atanh_rest(square);
    [ratio * (excess + upper * rest), ratio * (excess - lower * rest)]
}

/// `(atanh(r) - r) / r³`, from the square of an `r` that is at most `NEAR`.
#[inline]
fn atanh_rest(square: f64) -> f64 {
    /// Enough pairs of terms of the series to reach rounding.
    const PAIRS: u32 = 7;
    /// Below this, two pairs are enough.
    const TINY: f64 = 1.0 / 16384.0;
    // Horner's rule on pairs, which halves the chain of dependent steps.
    let pair = |j: u32| 1.0 / f64::from(4 * j + 3) + square * (1.0 / f64::from(4 * j + 5));
    if square < TINY {
        return pair(1) * (square * square) + pair(0);
    }
    (0..PAIRS).rev().fold(0.0, |sum, j| sum * (square * square) + pair(j))
}

/// A quotient that is 0 where its denominator is.
pub(crate) fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 0.0 } else { numerator / denominator }
}

/// The harmonic mean of a precision and a recall.
pub(crate) fn f_measure(precision: f64, recall: f64) -> f64 {
    ratio(2.0 * precision * recall, precision + recall)
}

/// `ln(x / y)`, also where the quotient is out of range.
pub(crate) fn ln_ratio(x: f64, y: f64) -> f64 {
    let quotient = x / y;
    if quotient.is_normal() { quotient.ln() } else { x.ln() - y.ln() }
}

/// `a b - c d` to two units of rounding, and zero only if it is exactly zero.
pub(crate) fn cross(a: f64, b: f64, c: f64, d: f64) -> f64 {
    let rounded = c * d;
    a.mul_add(b, -rounded) - c.mul_add(d, -rounded)
}

/// `a b - c d` for integers below 2^106, whose products do not fit any integer type.
pub(crate) fn wide_cross(a: i128, b: i128, c: i128, d: i128) -> f64 {
    const BASE: i128 = 1 << 53;
    let digits = |x: i128, y: i128| {
        let (x1, x0, y1, y0) = (x >> 53, x & (BASE - 1), y >> 53, y & (BASE - 1));
        [x1 * y1, x1 * y0 + x0 * y1, x0 * y0]
    };
    let (plus, minus) = (digits(a, b), digits(c, d));
    let [high, middle, low] = [0, 1, 2].map(|i| plus[i] - minus[i]);
    // Horner's rule. A step that overflows is too large for the lower digits to cancel it.
    let exact = |x: i128, digit| x.checked_mul(BASE)?.checked_add(digit);
    let rounded = |x: f64, digit: i128| x * BASE as f64 + digit as f64;
    match exact(high, middle) {
        Some(upper) => exact(upper, low).map_or_else(|| rounded(upper as f64, low), |x| x as f64),
        None => rounded(rounded(high as f64, middle), low),
    }
}

/// `ln C(size + k, k)` for a real `size` and a whole `k`.
///
/// A plain difference of log-gamma values would lose the digits of the smaller argument.
pub(crate) fn ln_binomial(size: f64, k: f64) -> f64 {
    /// From here on, five terms of Stirling's series reach rounding.
    const STIRLING_FROM: f64 = 20.0;
    let remainder = |x: f64| {
        let coefficients = [1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0];
        coefficients.iter().fold(0.0, |sum, c| (sum + c) / (x * x)) / x
    };
    // ln Γ(x + size + 1) - ln Γ(x + 1), less the part of it that is the same for every x.
    let rise = |x: f64| {
        (x + 0.5) * (size / x).ln_1p() - size / (12.0 * x * (x + size))
            + (remainder(x + size) - remainder(x))
    };
    let first_factors = (1..=k.min(STIRLING_FROM) as u32).map(|j| (size / f64::from(j)).ln_1p());
    let head: f64 = first_factors.sum();
    if k <= STIRLING_FROM {
        return head;
    }
    let spread = size * ((k - STIRLING_FROM) / (STIRLING_FROM + size)).ln_1p();
    head + spread + (rise(k) - rise(STIRLING_FROM))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_cross_is_exact_when_huge_products_cancel() {
        let big = (1 << 105) - 12345;
        assert_eq!(wide_cross(big, big, big + 3, big - 3), 9.0);
        assert_eq!(wide_cross(big, 2, -big, 2), 4.0 * big as f64);
        assert_eq!(wide_cross(1 << 105, 1 << 105, 1, 1), 2f64.powi(210));
    }

    #[test]
    fn ln_binomial_is_the_log_of_its_factors() {
        for size in [1e-9, 0.3, 1.0, 19.0, 1234.5, 1e15] {
            for k in [0, 1, 20, 21, 22, 500, 100_000] {
                let literal = ExactSum::of((1..=k).map(|j| (size / f64::from(j)).ln_1p()));
                let error = (ln_binomial(size, f64::from(k)) - literal).abs();
                assert!(error <= 1e-13 * literal, "{size} {k}: {error}");
            }
        }
    }
}
