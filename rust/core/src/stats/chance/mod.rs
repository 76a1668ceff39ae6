//! The mutual information expected when the items are shuffled and all sizes are kept.
//!
//! It is a sum over pairs of sizes of one hypergeometric expectation (`term`). Equal sizes share
//! a term, and crowded sizes are replaced by a few nodes (`nodes`). Both are exact to rounding.

mod nodes;
mod term;

pub(crate) use term::TermCache;

use crate::math::ExactSum;
use crate::measures::Scorer;
use crate::measures::information::Split;
use crate::table::{Blocks, Sizes, cached};
use crate::{Error, Result};

/// A term costs about as much as counting this many items.
const STEPS_PER_TERM: usize = 64;

impl Scorer<'_> {
    /// The total of a table that can be shuffled.
    pub(crate) fn whole_total(self) -> Result<f64> {
        if self.table.is_fractional() {
            Err(Error::ChanceNeedsWholeCounts)
        } else {
            Ok(self.table.total())
        }
    }

    /// The expected mutual information and conditional entropies.
    pub(crate) fn expected(self) -> Result<Split> {
        let total = self.whole_total()?;
        cached(&self.memo.expected, || {
            let lines = &self.profile()?.lines;
            // A line of one item tells all about it, so its terms sum to the other side's entropy.
            // Taking those out beforehand leaves no cancellation in the conditional entropies.
            let singles = lines.each_ref().map(|sizes| split_singles(sizes).0 / total.max(1.0));
            let larger = lines.each_ref().map(|sizes| split_singles(sizes).1);
            let larger_entropy = larger.map(|sizes| entropy_part(sizes, total));
            let shared = self.sum_terms(larger, total)?;
            let ln_total = total.max(1.0).ln();
            let explained = [singles[0] * larger_entropy[1], singles[1] * larger_entropy[0]];
            let mutual =
                shared + (explained[0] + explained[1]) + singles[0] * singles[1] * ln_total;
            let entropy = self.entropies()?.marginal;
            let conditional = [0, 1].map(|side| {
                let grouped: f64 = larger[1 - side].iter().map(|b| b.copies * b.size).sum();
                (grouped / total.max(1.0) * entropy[side] - explained[side] - shared).max(0.0)
            });
            Ok(Split { mutual, conditional })
        })
        .copied()
    }

    /// The part of the expected mutual information that these sizes contribute.
    fn sum_terms(self, sizes: [&[Blocks]; 2], total: f64) -> Result<f64> {
        let [outer, inner] = nodes::of_both(sizes)?;
        let by_row = if let Some(cache) = self.terms {
            let row = |a| Ok(nodes::sum(a, &inner, |a, b| cache.expected_deviance(a, b, total)));
            outer.iter().map(row).collect::<Result<_>>()?
        } else {
            let row = |a| Ok(nodes::sum(a, &inner, |a, b| term::expected_deviance(a, b, total)));
            self.runner
                .for_steps(outer.len() * inner.len() * STEPS_PER_TERM)
                .map(outer.iter(), row)?
        };
        Ok(by_row.iter().fold(0.0, |sum, row| sum + row) / total.max(1.0))
    }

    /// The tight and the loose upper bound on the expected mutual information.
    pub fn expected_mutual_bounds(self) -> Result<[f64; 2]> {
        let (total, profile) = (self.whole_total()?, self.profile()?);
        if total < 2.0 {
            return Ok([0.0; 2]);
        }
        let [outer, inner] = nodes::of_both([&profile.lines[0], &profile.lines[1]])?;
        let bound = |a: f64, b: f64| {
            a * b * ((total - a) * (total - b) / ((total - 1.0) * (a * b))).ln_1p()
        };
        let tight =
            outer.iter().map(|a| nodes::sum(a, &inner, bound)).sum::<f64>() / (total * total);
        let loose = ((profile.shape[0] - 1.0) * (profile.shape[1] - 1.0) / (total - 1.0)).ln_1p();
        Ok([tight.min(loose), loose])
    }
}

/// The number of blocks of one item, and the other sizes.
fn split_singles(sizes: &Sizes) -> (f64, &[Blocks]) {
    match &sizes[..] {
        [first, rest @ ..] if first.size == 1.0 => (first.copies, rest),
        all => (0.0, all),
    }
}

/// What these blocks contribute to the entropy of their side.
fn entropy_part(sizes: &[Blocks], total: f64) -> f64 {
    ExactSum::of(
        sizes.iter().map(|b| b.copies * b.size / total * ((total - b.size) / b.size).ln_1p()),
    )
}
