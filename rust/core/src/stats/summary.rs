//! A table that was counted elsewhere, of which only sums for each distinct size are known.

use super::chance::{self, TermCache};
use super::{Entropies, Memo, Moments, Pairs, Shape, SizeStats, Split, Stats, entropy, pairs};
use crate::keys::MOST_ITEMS;
use crate::math::ExactSum;
use crate::table::{Blocks, Profile, Side, Sizes, cached};
use crate::{Error, Result, Runner, memory};

/// What the blocks of a [`Part`] are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Rows or columns.
    Lines(Side),
    /// The one line of a side that holds the items which that side lacks.
    Absent(Side),
    /// Cells.
    Cells,
    /// Cells again, by the size of the larger of their two lines.
    Crossings,
}

/// Some blocks of one size. Each sum is over their cells whose items both sides have, and may be
/// left at zero if no measure needs it.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    /// What they are.
    pub kind: Kind,
    /// Their size, and their number.
    pub blocks: Blocks,
    /// The items of each that both sides have.
    pub shared: f64,
    /// The sum of each one's largest cell.
    pub most: f64,
    /// The sum of `n²`.
    pub squares: f64,
    /// The sum of each row's best F-measure.
    pub best_f: f64,
    /// The crossings that fill both of their lines.
    pub same: f64,
}

/// The parts of one table.
pub struct Summary<'a> {
    parts: &'a [Part],
    profile: Profile,
    total: f64,
    memo: Memo,
}

impl<'a> Summary<'a> {
    /// Checks that rows, columns and cells hold the same items.
    pub fn new(parts: &'a [Part]) -> Result<Self> {
        let is_count = |x: f64| x >= 0.0 && x.fract() == 0.0;
        for Part { blocks, shared, most, squares, best_f, same, .. } in parts {
            let is_whole = [blocks.size, blocks.copies, *shared, *most, *same].map(is_count);
            if is_whole.contains(&false) || !(squares + best_f).is_finite() {
                return Err(Error::MalformedTable("a part of its summary is no count"));
            }
        }
        let (profile, total) = profile_of(parts, |part| part.blocks.size)?;
        Ok(Self { parts, profile, total, memo: Memo::default() })
    }

    /// The summary, as measures read it.
    pub fn stats(&'a self, runner: Runner<'a>) -> SummaryStats<'a> {
        let sizes = SizeStats {
            profile: &self.profile,
            total: self.total,
            runner,
            terms: None,
            margins: None,
        };
        SummaryStats { summary: self, sizes }
    }

    /// The sizes of the lines of a side.
    pub(crate) fn lines(&self, side: Side) -> &[Blocks] {
        &self.profile.lines[side as usize]
    }

    /// The sum over the parts of one kind of a term that is never negative.
    pub(crate) fn sum(&self, kind: Kind, term: impl Fn(&Part) -> f64) -> f64 {
        ExactSum::of(self.parts.iter().filter(|part| part.kind == kind).map(term))
    }

    /// The pairs of the items that both sides have.
    pub(crate) fn shared_pairs(&self) -> Result<Pairs> {
        let (profile, total) = profile_of(self.parts, |part| part.shared)?;
        Ok(pairs::whole_pairs(&profile, total))
    }
}

fn profile_of(parts: &[Part], size: impl Fn(&Part) -> f64) -> Result<(Profile, f64)> {
    let histogram = |kinds: [Kind; 2]| -> Result<Sizes> {
        let mut sizes = memory::with_capacity(parts.len())?;
        let own = parts
            .iter()
            .filter(|part| kinds.contains(&part.kind) && size(part) * part.blocks.copies > 0.0);
        sizes.extend(own.map(|part| Blocks { size: size(part), copies: part.blocks.copies }));
        sizes.sort_unstable_by_key(|blocks: &Blocks| blocks.size.to_bits());
        sizes.dedup_by(|next, kept| {
            let is_equal = next.size == kept.size;
            kept.copies += if is_equal { next.copies } else { 0.0 };
            is_equal
        });
        Ok(sizes)
    };
    let of_side = |side| histogram([Kind::Lines(side), Kind::Absent(side)]);
    let (lines, cells) =
        ([of_side(Side::True)?, of_side(Side::Pred)?], histogram([Kind::Cells; 2])?);
    let items = |sizes: &Sizes| {
        let in_blocks = |b: &Blocks| (b.size as u128).saturating_mul(b.copies as u128);
        sizes.iter().map(in_blocks).fold(0, u128::saturating_add)
    };
    if items(&cells) > MOST_ITEMS as u128 {
        return Err(Error::TotalTooLarge);
    } else if lines.iter().any(|sizes| items(sizes) != items(&cells)) {
        return Err(Error::UnequalTotals);
    }
    let total = items(&cells) as f64;
    Ok((Profile::new(lines, cells), total))
}

/// A summary, as measures read it.
#[derive(Clone, Copy)]
pub struct SummaryStats<'a> {
    summary: &'a Summary<'a>,
    sizes: SizeStats<'a>,
}

impl<'a> SummaryStats<'a> {
    /// The same, sharing terms of the correction for chance with other tables.
    pub(crate) fn sharing(self, terms: &'a TermCache) -> Self {
        Self { sizes: SizeStats { terms: Some(terms), ..self.sizes }, ..self }
    }
}

impl Stats for SummaryStats<'_> {
    fn shape(&self) -> Result<Shape> {
        Ok(self.sizes.shape(false))
    }

    fn entropies(&self) -> Result<Entropies> {
        cached(&self.summary.memo.entropies, || entropy::of_sizes(self.sizes)).copied()
    }

    fn mutual_information(&self) -> Result<f64> {
        let compute = || entropy::mutual_of_sizes(self.sizes, self.entropies()?);
        cached(&self.summary.memo.mutual, compute).copied()
    }

    fn expected(&self) -> Result<Split> {
        let compute = || chance::expected(self.sizes, self.entropies()?);
        cached(&self.summary.memo.expected, compute).copied()
    }

    fn model_cost(&self, side: Side) -> Result<f64> {
        self.sizes.model_cost(side)
    }

    fn pairs(&self) -> Result<Pairs> {
        Ok(pairs::whole_pairs(self.sizes.profile, self.sizes.total))
    }

    fn moments(&self) -> Result<Moments> {
        Ok(self.sizes.moments())
    }

    fn majority(&self, side: Side) -> Result<f64> {
        Ok(self.summary.sum(Kind::Lines(side), |part| part.most))
    }

    fn bcubed(&self, side: Side) -> Result<f64> {
        Ok(self.summary.sum(Kind::Lines(side), |part| part.squares / part.blocks.size))
    }

    fn best_f(&self) -> Result<[f64; 2]> {
        let rows = Kind::Lines(Side::True);
        let sized = self.summary.sum(rows, |part| part.best_f * part.blocks.size);
        Ok([self.summary.sum(rows, |part| part.best_f), sized])
    }

    fn agreement(&self) -> Result<f64> {
        Ok(self.summary.sum(Kind::Crossings, |part| part.squares / part.blocks.size))
    }

    fn sizes(&self) -> Result<SizeStats<'_>> {
        Ok(self.sizes)
    }

    fn table(&self) -> Result<super::TableStats<'_>> {
        Err(Error::NeedsCells)
    }
}
