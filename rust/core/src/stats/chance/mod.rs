//! The mutual information expected when the items are shuffled and all sizes are kept.
//!
//! It is a sum over pairs of sizes of one hypergeometric expectation (`term`). Equal sizes share
//! a term, and crowded sizes are replaced by a few nodes (`nodes`). Both are exact to rounding.

mod lines;
mod margins;
mod nodes;
mod term;

pub(crate) use lines::{LineTerms, SmoothTerms, cell_term};
pub(crate) use margins::MarginCache;
pub(crate) use term::TermCache;

use super::{Entropies, SizeStats, Split, Stats, TableStats};
use crate::Result;
use crate::math::ExactSum;
use crate::table::{Blocks, Sizes};

/// A term costs about as much as counting this many items.
const STEPS_PER_TERM: usize = 64;

/// What the expectation needs to know of one side.
#[derive(Clone, Copy)]
pub(super) struct Margin {
    pub entropy: f64,
    /// The lines of one item.
    pub singles: f64,
    /// What the other lines contribute to the entropy.
    pub larger_entropy: f64,
}

/// The expected mutual information and conditional entropies.
pub(super) fn expected(stats: SizeStats, entropies: Entropies) -> Result<Split> {
    let (total, lines, entropy) = (stats.total, &stats.profile.lines, entropies.marginal);
    let split = lines.each_ref().map(split_singles);
    let (larger_entropy, shared) = match stats.margins {
        Some(margins) => from_margins(stats, margins)?,
        None => {
            let larger = split.map(|side| side.1);
            (larger.map(|sizes| entropy_part(sizes, total)), sum_terms(stats, larger, total)?)
        }
    };
    let margins = [0, 1].map(|side| Margin {
        entropy: entropy[side],
        singles: split[side].0,
        larger_entropy: larger_entropy[side],
    });
    Ok(assemble(margins, shared, total))
}

/// What `entropy_part` and `sum_terms` give, to the bit, from what is known of each side.
fn from_margins(stats: SizeStats, margins: [&MarginCache; 2]) -> Result<([f64; 2], f64)> {
    let (total, lines) = (stats.total, &stats.profile.lines);
    let (mut outer, mut inner) =
        (margins[0].of(&lines[0], total)?, margins[1].of(&lines[1], total)?);
    let larger_entropy = [outer.larger_entropy, inner.larger_entropy];
    if outer.nodes > inner.nodes {
        std::mem::swap(&mut outer, &mut inner);
    }
    let margins::KnownMargin { nodes, sums, .. } = &mut *inner;
    let term = |a, b| match stats.terms {
        Some(cache) => cache.expected_deviance(a, b, total),
        None => term::expected_deviance(a, b, total),
    };
    let mut row =
        |size| sums.get(size, |size| nodes::sum(&nodes::Node { size, weight: 1.0 }, nodes, term));
    let sum = outer.nodes.iter().fold(0.0, |sum, node| sum + node.weight * row(node.size));
    Ok((larger_entropy, sum / total.max(1.0)))
}

/// The expectation, given what the lines of more than one item contribute, as `shared`.
///
/// A line of one item tells all about it, so its terms sum to the other side's entropy. Taking
/// those out beforehand leaves no cancellation in the conditional entropies.
pub(super) fn assemble(margins: [Margin; 2], shared: f64, total: f64) -> Split {
    let singles = margins.map(|margin| margin.singles / total.max(1.0));
    let explained = [0, 1].map(|side| singles[side] * margins[1 - side].larger_entropy);
    let among_singles = singles[0] * singles[1] * total.max(1.0).ln();
    let conditional = [0, 1].map(|side| {
        let grouped = (total - margins[1 - side].singles) / total.max(1.0);
        (grouped * margins[side].entropy - explained[side] - shared).max(0.0)
    });
    Split { mutual: shared + (explained[0] + explained[1]) + among_singles, conditional }
}

/// The part of the expected mutual information that these sizes contribute.
fn sum_terms(stats: SizeStats, sizes: [&[Blocks]; 2], total: f64) -> Result<f64> {
    let [outer, inner] = nodes::of_both(sizes)?;
    let by_row = if let Some(cache) = stats.terms {
        let row = |a| Ok(nodes::sum(a, &inner, |a, b| cache.expected_deviance(a, b, total)));
        outer.iter().map(row).collect::<Result<_>>()?
    } else {
        let row = |a| Ok(nodes::sum(a, &inner, |a, b| term::expected_deviance(a, b, total)));
        stats.runner.for_steps(outer.len() * inner.len() * STEPS_PER_TERM).map(outer.iter(), row)?
    };
    Ok(by_row.iter().fold(0.0, |sum, row| sum + row) / total.max(1.0))
}

/// The tight and the loose upper bound on the expected mutual information.
pub fn expected_mutual_bounds(stats: TableStats) -> Result<[f64; 2]> {
    let SizeStats { total, profile, .. } = stats.sizes()?;
    if total < 2.0 {
        return Ok([0.0; 2]);
    }
    let [outer, inner] = nodes::of_both([&profile.lines[0], &profile.lines[1]])?;
    let bound =
        |a: f64, b: f64| a * b * ((total - a) * (total - b) / ((total - 1.0) * (a * b))).ln_1p();
    let tight = outer.iter().map(|a| nodes::sum(a, &inner, bound)).sum::<f64>() / (total * total);
    let loose = ((profile.shape[0] - 1.0) * (profile.shape[1] - 1.0) / (total - 1.0)).ln_1p();
    Ok([tight.min(loose), loose])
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
