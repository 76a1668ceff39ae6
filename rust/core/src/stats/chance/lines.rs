//! What one line adds to the expected mutual information, while the other side stays as it is.
//!
//! Lines of one item are left out on both sides, as `assemble` expects.

use super::nodes::{self, Interpolant, Node};
use super::term::{TermCache, expected_deviance};
use crate::math::Remembered;
use crate::table::Blocks;
use crate::{Result, memory};

/// The term of one row and one column. A size that the total cannot hold is about to be removed,
/// so any value will do for it, as long as it is always the same.
pub(crate) fn cell_term(a: f64, b: f64, total: f64, cache: Option<&TermCache>) -> f64 {
    if a.min(b) <= 1.0 || a.max(b) >= total {
        return 0.0;
    }
    cache.map_or_else(
        || expected_deviance(a, b, total),
        |cache| cache.expected_deviance(a, b, total),
    )
}

/// The sum of a line's terms over all lines of the other side.
pub(crate) struct LineTerms {
    others: Vec<Node>,
    total: f64,
    recent: Remembered<f64>,
}

impl LineTerms {
    pub fn new(others: &[Blocks], total: f64) -> Result<Self> {
        let larger = &others[others.partition_point(|blocks| blocks.size <= 1.0)..];
        Ok(Self { others: nodes::of(larger)?, total, recent: Remembered::new(10)? })
    }

    pub fn of(&mut self, size: f64) -> f64 {
        self.recent.get(size, |size| sum(&self.others, size, self.total))
    }

    /// The sum over all the lines that another `LineTerms` was made from.
    pub fn of_all(&self, own: &Self) -> f64 {
        own.others.iter().map(|node| node.weight * sum(&self.others, node.size, self.total)).sum()
    }
}

fn sum(others: &[Node], size: f64, total: f64) -> f64 {
    others.iter().map(|node| node.weight * cell_term(node.size, size, total, None)).sum()
}

/// The same in constant time, for a sweep, in which a growing cluster takes on every size.
pub(crate) struct SmoothTerms {
    exact: LineTerms,
    /// For each half of an octave of distances from 0, and then from the total.
    pieces: Vec<Option<Interpolant>>,
}

impl SmoothTerms {
    /// Nearer to either end, a piece would have too few whole sizes for its nodes.
    const EXACT_WITHIN: f64 = 128.0;
    const PIECES_PER_END: usize = 2 * 54;

    pub fn new(others: &[Blocks], total: f64) -> Result<Self> {
        let pieces = memory::collect((0..2 * Self::PIECES_PER_END).map(|_| None))?;
        Ok(Self { exact: LineTerms::new(others, total)?, pieces })
    }

    pub fn of(&mut self, size: f64) -> f64 {
        let total = self.exact.total;
        let distance = size.min(total - size);
        if distance < Self::EXACT_WITHIN {
            return self.exact.of(size);
        }
        // The exponent and the first bit of the fraction name the half of an octave.
        let (half, is_upper) = (distance.to_bits() >> 51, distance < size);
        let index =
            (half - (1f64.to_bits() >> 51)) as usize + usize::from(is_upper) * Self::PIECES_PER_END;
        let exact = |distance| {
            sum(&self.exact.others, if is_upper { total - distance } else { distance }, total)
        };
        let [low, high] = [half, half + 1].map(|half| f64::from_bits(half << 51));
        self.pieces[index].get_or_insert_with(|| Interpolant::new(low, high, exact)).at(distance)
    }
}
