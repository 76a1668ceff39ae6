//! The statistics of a counted table, each computed once.

use std::sync::OnceLock;

use super::chance::{self, TermCache};
use super::{Entropies, Moments, Pairs, Shape, Split, Stats, description, entropy, overlap, pairs};
use crate::math::ExactSum;
use crate::table::{Entry, Profile, Side, Table, cached};
use crate::{Error, Result, Runner};

/// What has already been computed from one table.
#[derive(Default)]
pub struct Memo {
    entropies: OnceLock<Entropies>,
    mutual: OnceLock<f64>,
    expected: OnceLock<Split>,
    pairs: OnceLock<Pairs>,
    overlaps: OnceLock<[overlap::Overlap; 2]>,
}

/// A table, as measures read it.
#[derive(Clone, Copy)]
pub struct TableStats<'a> {
    pub(crate) table: &'a Table,
    pub(crate) runner: Runner<'a>,
    pub(super) terms: Option<&'a TermCache>,
    memo: &'a Memo,
}

impl<'a> TableStats<'a> {
    /// `memo` must only ever be used with this `table`.
    pub fn new(table: &'a Table, memo: &'a Memo, runner: Runner<'a>) -> Self {
        Self { table, memo, runner, terms: None }
    }

    /// The same, sharing terms of the correction for chance with other tables.
    pub(crate) fn sharing(self, terms: &'a TermCache) -> Self {
        Self { terms: Some(terms), ..self }
    }

    pub(crate) fn profile(self) -> Result<&'a Profile> {
        self.table.profile(self.runner)
    }

    /// The total of a table that can be shuffled.
    pub(super) fn whole_total(self) -> Result<f64> {
        if self.table.is_fractional() {
            Err(Error::NeedsWholeCounts)
        } else {
            Ok(self.table.total())
        }
    }

    /// The sum over all cells of a term that is never negative.
    pub(crate) fn sum_cells(self, term: impl Fn(Entry) -> f64) -> Result<f64> {
        let mut sum = ExactSum::default();
        self.table.for_each_entry(self.runner, |entry| sum.add(entry.copies * term(entry)))?;
        Ok(sum.value())
    }

    pub(crate) fn overlap(self, side: Side) -> Result<overlap::Overlap> {
        Ok(cached(&self.memo.overlaps, || overlap::of_both(self.table, self.runner))?
            [side as usize])
    }
}

impl Stats for TableStats<'_> {
    fn shape(&self) -> Result<Shape> {
        let &Profile { shape: lines, filled, .. } = self.profile()?;
        Ok(Shape {
            total: self.table.total(),
            lines,
            filled,
            fractional: self.table.is_fractional(),
        })
    }

    fn entropies(&self) -> Result<Entropies> {
        cached(&self.memo.entropies, || entropy::entropies(*self)).copied()
    }

    fn mutual_information(&self) -> Result<f64> {
        cached(&self.memo.mutual, || entropy::mutual_information(*self)).copied()
    }

    fn expected(&self) -> Result<Split> {
        cached(&self.memo.expected, || chance::expected(*self)).copied()
    }

    fn model_cost(&self, side: Side) -> Result<f64> {
        let profile = self.profile()?;
        description::model_cost(&profile.lines[side as usize], profile.shape[0], self.runner)
    }

    fn pairs(&self) -> Result<Pairs> {
        cached(&self.memo.pairs, || pairs::count(*self)).copied()
    }

    fn moments(&self) -> Result<Moments> {
        Ok(Moments::of(self.profile()?, self.whole_total()?))
    }

    fn majority(&self, side: Side) -> Result<f64> {
        Ok(self.overlap(side)?.majority)
    }

    fn bcubed(&self, side: Side) -> Result<f64> {
        Ok(self.overlap(side)?.bcubed)
    }

    fn table(&self) -> Result<TableStats<'_>> {
        Ok(*self)
    }
}
