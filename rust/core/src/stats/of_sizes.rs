//! The statistics that need only the sizes of the rows, the columns and the cells.

use std::cell::OnceCell;

use super::chance::{self, MarginCache, TermCache};
use super::{Entropies, Moments, Pairs, Shape, Split, Stats, description, entropy, pairs};
use crate::table::{Profile, Side};
use crate::{Error, Result, Runner};

/// The three histograms of a table of whole counts.
#[derive(Clone, Copy)]
pub struct SizeStats<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) total: f64,
    pub(crate) runner: Runner<'a>,
    pub(crate) terms: Option<&'a TermCache>,
    pub(crate) margins: Option<[&'a MarginCache; 2]>,
}

impl SizeStats<'_> {
    pub(super) fn shape(self, fractional: bool) -> Shape {
        let &Profile { shape: lines, filled, .. } = self.profile;
        Shape { total: self.total, lines, filled, fractional }
    }

    pub(super) fn model_cost(self, side: Side) -> Result<f64> {
        let Profile { lines, shape, .. } = self.profile;
        description::model_cost(&lines[side as usize], shape[0], self.runner)
    }

    pub(super) fn moments(self) -> Moments {
        Moments::of(self.profile, self.total)
    }
}

/// Sizes as measures read them, where making a table would cost more than the score.
///
/// Each value is that of the table, to the bit, or else the error `NeedsTable`.
pub(crate) struct SizesAlone<'a> {
    sizes: SizeStats<'a>,
    entropies: OnceCell<Entropies>,
}

impl<'a> SizesAlone<'a> {
    pub fn new(sizes: SizeStats<'a>) -> Self {
        Self { sizes, entropies: OnceCell::new() }
    }
}

impl Stats for SizesAlone<'_> {
    fn shape(&self) -> Result<Shape> {
        Ok(self.sizes.shape(false))
    }

    fn entropies(&self) -> Result<Entropies> {
        if let Some(&known) = self.entropies.get() {
            return Ok(known);
        }
        let computed = entropy::of_sizes(self.sizes)?;
        Ok(*self.entropies.get_or_init(|| computed))
    }

    fn mutual_information(&self) -> Result<f64> {
        self.entropies()?.safe_difference().ok_or(Error::NeedsTable)
    }

    fn expected(&self) -> Result<Split> {
        chance::expected(self.sizes, self.entropies()?)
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

    fn majority(&self, _: Side) -> Result<f64> {
        Err(Error::NeedsTable)
    }

    fn bcubed(&self, _: Side) -> Result<f64> {
        Err(Error::NeedsTable)
    }

    fn sizes(&self) -> Result<SizeStats<'_>> {
        Ok(self.sizes)
    }
}
