//! The statistics that need only the sizes of the rows, the columns and the cells.

use super::chance::{MarginCache, TermCache};
use super::{Moments, Shape, description};
use crate::table::{Profile, Side};
use crate::{Result, Runner};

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
