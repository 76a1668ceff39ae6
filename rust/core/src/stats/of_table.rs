//! The statistics of a counted table, each computed once.

use std::sync::OnceLock;

use super::chance::{self, MarginCache, TermCache};
use super::{Entropies, Moments, Pairs, Shape, SizeStats, Split, Stats, entropy, overlap, pairs};
use crate::math::ExactSum;
use crate::table::{Entry, Profile, Side, Table, cached};
use crate::{Error, Result, Runner};

/// What has already been computed from one table.
#[derive(Default)]
pub struct Memo {
    pub(super) entropies: OnceLock<Entropies>,
    pub(super) mutual: OnceLock<f64>,
    pub(super) expected: OnceLock<Split>,
    pairs: OnceLock<Pairs>,
    overlaps: OnceLock<[overlap::Overlap; 2]>,
}

/// A table, as measures read it.
#[derive(Clone, Copy)]
pub struct TableStats<'a> {
    pub(crate) table: &'a Table,
    pub(crate) runner: Runner<'a>,
    terms: Option<&'a TermCache>,
    margins: Option<[&'a MarginCache; 2]>,
    memo: &'a Memo,
}

impl<'a> TableStats<'a> {
    /// `memo` must only ever be used with this `table`.
    pub fn new(table: &'a Table, memo: &'a Memo, runner: Runner<'a>) -> Self {
        Self { table, memo, runner, terms: None, margins: None }
    }

    /// The same, sharing terms of the correction for chance with other tables.
    pub(crate) fn sharing(self, terms: &'a TermCache) -> Self {
        Self { terms: Some(terms), ..self }
    }

    /// The same, sharing what follows from each side with the other tables of its labeling.
    pub(crate) fn sharing_margins(self, margins: [&'a MarginCache; 2]) -> Self {
        Self { margins: Some(margins), ..self }
    }

    pub(crate) fn profile(self) -> Result<&'a Profile> {
        self.table.profile(self.runner)
    }

    /// The sizes, which for a table of fractions are only those of the lines.
    fn any_sizes(self) -> Result<SizeStats<'a>> {
        let Self { table, runner, terms, margins, .. } = self;
        Ok(SizeStats { profile: self.profile()?, total: table.total(), runner, terms, margins })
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
        Ok(self.any_sizes()?.shape(self.table.is_fractional()))
    }

    fn entropies(&self) -> Result<Entropies> {
        cached(&self.memo.entropies, || entropy::entropies(*self)).copied()
    }

    fn mutual_information(&self) -> Result<f64> {
        cached(&self.memo.mutual, || entropy::mutual_information(*self)).copied()
    }

    fn expected(&self) -> Result<Split> {
        cached(&self.memo.expected, || chance::expected(self.sizes()?, self.entropies()?)).copied()
    }

    fn model_cost(&self, side: Side) -> Result<f64> {
        self.any_sizes()?.model_cost(side)
    }

    fn pairs(&self) -> Result<Pairs> {
        cached(&self.memo.pairs, || pairs::count(*self)).copied()
    }

    fn moments(&self) -> Result<Moments> {
        Ok(self.sizes()?.moments())
    }

    fn majority(&self, side: Side) -> Result<f64> {
        Ok(self.overlap(side)?.majority)
    }

    fn bcubed(&self, side: Side) -> Result<f64> {
        Ok(self.overlap(side)?.bcubed)
    }

    fn best_f(&self) -> Result<[f64; 2]> {
        Ok(self.overlap(Side::True)?.best_f)
    }

    fn agreement(&self) -> Result<f64> {
        self.sum_cells(|cell| cell.count * cell.agreement())
    }

    fn sizes(&self) -> Result<SizeStats<'_>> {
        if self.table.is_fractional() { Err(Error::NeedsWholeCounts) } else { self.any_sizes() }
    }

    fn table(&self) -> Result<TableStats<'_>> {
        Ok(*self)
    }
}
