//! One term of the expected mutual information.
//!
//! A row of `a` items and a column of `b` items share a hypergeometric number `n`, with mean
//! `a b / total`. The term is the expectation of `n ln(n / mean)`, which is also that of the
//! deviance `n ln(n / mean) - (n - mean)`. The deviance is never negative, so nothing cancels.

use std::cell::Cell;

use crate::math::{cross, deviance};
use crate::{Result, memory};

/// From this mean on, the series in moments reaches rounding within `MOMENTS` terms.
const LARGE_MEAN: f64 = 100.0;
const MOMENTS: usize = 48;
/// Counts that a smaller mean reaches before its probabilities are negligible.
const REACH: usize = 256;
/// A share of the sum that is lost in its rounding.
const NEGLIGIBLE: f64 = f64::EPSILON / 8.0;

/// The second differences of `n ln n`, from their series in `1 / n`.
static CURVATURE: [f64; REACH] = {
    let mut table = [2.0 * std::f64::consts::LN_2; REACH];
    let mut n = 2;
    while n < REACH {
        let (mut sum, mut j) = (0.0, 30.0);
        while j > 0.0 {
            sum = sum / (n * n) as f64 + 1.0 / (j * (2.0 * j - 1.0));
            j -= 1.0;
        }
        table[n] = sum / n as f64;
        n += 1;
    }
    table
};

/// Pascal's triangle.
static BINOMIALS: [[f64; MOMENTS]; MOMENTS] = {
    let mut rows = [[0.0; MOMENTS]; MOMENTS];
    let mut k = 0;
    while k < MOMENTS {
        rows[k][0] = 1.0;
        let mut j = 1;
        while j <= k {
            rows[k][j] = rows[k - 1][j - 1] + rows[k - 1][j];
            j += 1;
        }
        k += 1;
    }
    rows
};

pub(super) fn expected_deviance(a: f64, b: f64, total: f64) -> f64 {
    let (a, b) = (a.min(b), a.max(b));
    let mean = a * b / total;
    if b == total {
        0.0
    } else if mean < LARGE_MEAN {
        by_summing(a, b, total, mean)
    } else {
        by_moments(a, b, total, mean)
    }
}

/// Sums outward from the mean, with each probability found from its neighbour.
///
/// Dividing by the summed weights stands in for the log-gamma constant, and keeps the digits that
/// a difference of log-gamma values would lose. The deviances come from their second differences.
fn by_summing(a: f64, b: f64, total: f64, mean: f64) -> f64 {
    // P(n + 1) / P(n) is `rising(n) / falling(n + 1)`, and each is zero at its end of the support.
    let rising = |n: f64| (a - n) * (b - n);
    let falling = |n: f64| n * (total - a - b + n);
    let below = f64::from(mean as u32).min(a - 1.0);
    let (at_below, at_above) = if mean < 0.5 {
        (mean, mean - 1.0 - mean.ln())
    } else {
        let at = |n: f64| deviance(n, mean, cross(n, total, a, b) / total);
        (at(below), at(below + 1.0))
    };
    let weight_above = rising(below) / falling(below + 1.0);
    let mut sums =
        Sums { weights: 1.0 + weight_above, deviances: at_below + weight_above * at_above };
    let (down, up) = CURVATURE.split_at(below as usize + 1);
    let start_above = (below + 1.0, weight_above, at_above, at_above - at_below);
    sums.add_tail(start_above, 1.0, up.iter(), |n| rising(n) / falling(n + 1.0));
    let start_below = (below, 1.0, at_below, at_below - at_above);
    sums.add_tail(start_below, -1.0, down[1..].iter().rev(), |n| falling(n) / rising(n - 1.0));
    sums.deviances / sums.weights
}

struct Sums {
    weights: f64,
    deviances: f64,
}

impl Sums {
    /// Walks on from a count, given its weight, its deviance and the deviance's last step.
    #[inline(always)]
    fn add_tail<'a>(
        &mut self,
        (mut count, mut weight, mut deviance, mut slope): (f64, f64, f64, f64),
        direction: f64,
        curvatures: impl Iterator<Item = &'a f64>,
        ratio: impl Fn(f64) -> f64,
    ) {
        for curvature in curvatures {
            weight *= ratio(count);
            count += direction;
            slope += curvature;
            deviance += slope;
            self.weights += weight;
            self.deviances += weight * deviance;
            if weight * deviance <= NEGLIGIBLE * self.deviances {
                break;
            }
        }
    }
}

/// Sums the Taylor series of the deviance about the mean: `Σ (-1)^k m_k / (k (k-1) mean^(k-1))`.
///
/// With `x = n - mean` and `A(x) = (a - n)(b - n)`, any `h` has
/// `total E[x h(x)] = E[A(x) (h(x + 1) - h(x))]`. Powers of `x` for `h` give each central moment
/// `m_k` from those before it.
fn by_moments(a: f64, b: f64, total: f64, mean: f64) -> f64 {
    let (a_excess, b_excess) = (a * (total - b) / total, b * (total - a) / total);
    let (constant, linear) = (a_excess * b_excess, a_excess + b_excess);
    // E[A(x) x^j] for each j so far, and the last two moments.
    let mut weighted = [0.0; MOMENTS];
    let (mut earlier, mut latest) = (1.0, 0.0);
    let (mut sum, mut power, mut last_term) = (0.0, -1.0, f64::INFINITY);
    let step = -1.0 / mean;
    for (k, binomials) in BINOMIALS.iter().enumerate().skip(1) {
        let order = k as f64;
        let known: f64 = binomials.iter().zip(&weighted[..k - 1]).map(|(c, w)| c * w).sum();
        let partial = constant * earlier - linear * latest;
        let moment = (known + order * partial) * (1.0 / (total - order));
        weighted[k - 1] = partial + moment;
        (earlier, latest) = (latest, moment);
        power *= step;
        let term = moment * (power / (order * (order + 1.0)));
        sum += term;
        // An odd moment may vanish by symmetry, so two terms in a row must be negligible.
        if term.abs() + last_term <= NEGLIGIBLE * sum {
            break;
        }
        last_term = term.abs();
    }
    sum
}

/// Remembers terms between the tables of one thread. A new term evicts the one in its slot.
pub(crate) struct TermCache {
    slots: Vec<Cell<([f64; 3], f64)>>,
}

impl TermCache {
    /// Two megabytes of slots hold all the pairs of a few hundred sizes.
    const MOST_SLOTS: usize = 1 << 16;
    const SLOTS_PER_TABLE: usize = 64;

    pub fn for_tables(tables: usize) -> Result<Self> {
        let slots = tables.saturating_mul(Self::SLOTS_PER_TABLE).clamp(1, Self::MOST_SLOTS);
        Ok(Self {
            slots: memory::collect((0..slots.next_power_of_two()).map(|_| Cell::default()))?,
        })
    }

    pub(super) fn expected_deviance(&self, a: f64, b: f64, total: f64) -> f64 {
        let key = [a.min(b), a.max(b), total];
        // Neighbouring sizes get neighbouring slots, which share cache lines.
        let index = key[1] as usize
            ^ (key[0] as usize).wrapping_add(total as usize).wrapping_mul(0x9E37_79B1);
        let slot = &self.slots[index & (self.slots.len() - 1)];
        if slot.get().0 != key {
            slot.set((key, expected_deviance(a, b, total)));
        }
        slot.get().1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_methods_agree_where_they_meet() {
        for total in [102.0, 150.0, 400.0, 1e4, 1e9, 9e15] {
            for a in [101.0, 103.0, 120.0, 200.0, 1e3, 1e4, 1e6, 1e9f64] {
                let b = (LARGE_MEAN * total / a).ceil();
                if a <= b && b < total {
                    let mean = a * b / total;
                    let (summed, series) =
                        (by_summing(a, b, total, mean), by_moments(a, b, total, mean));
                    assert!(
                        (series / summed - 1.0).abs() < 1e-14,
                        "{a} {b} {total}: {summed} {series}"
                    );
                }
            }
        }
    }
}
