//! The measures. Each sees only a table, and shares what it computes through a [`Memo`].

mod dom;
pub(crate) mod information;
mod matching;
mod pairs;
mod registry;

use std::sync::OnceLock;

pub(crate) use crate::stats::chance::TermCache;
pub use crate::stats::entropy::Entropies;
pub use matching::LineSummary;
pub use registry::{Average, Measure, Normalize, Options, Value};

use crate::table::{Profile, Table};
use crate::{Result, Runner};

/// What measures have already computed from one table.
#[derive(Default)]
pub struct Memo {
    pub(crate) entropies: OnceLock<Entropies>,
    pub(crate) mutual: OnceLock<f64>,
    pub(crate) expected: OnceLock<information::Split>,
    pairs: OnceLock<pairs::Pairs>,
    overlaps: OnceLock<[matching::Overlap; 2]>,
}

/// Scores one table.
#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    pub(crate) table: &'a Table,
    pub(crate) memo: &'a Memo,
    pub(crate) runner: Runner<'a>,
    pub(crate) terms: Option<&'a TermCache>,
}

impl<'a> Scorer<'a> {
    /// `memo` must only ever be used with this `table`.
    pub fn new(table: &'a Table, memo: &'a Memo, runner: Runner<'a>) -> Self {
        Self { table, memo, runner, terms: None }
    }

    /// The same, sharing terms of the correction for chance with other tables.
    pub(crate) fn sharing(self, terms: &'a TermCache) -> Self {
        Self { terms: Some(terms), ..self }
    }

    /// The value of a measure.
    pub fn score(self, measure: &Measure) -> Result<Value> {
        (measure.formula)(self, measure.options)
    }

    pub(crate) fn profile(self) -> Result<&'a Profile> {
        self.table.profile(self.runner)
    }

    /// Whether the two partitions differ only in their names.
    fn identical(self) -> Result<bool> {
        let profile = self.profile()?;
        Ok(profile.shape == [profile.filled; 2])
    }

    /// A similarity: 1 for identical partitions, and otherwise 0 where the denominator is.
    fn similarity(self, numerator: f64, denominator: f64) -> Result<f64> {
        if self.identical()? {
            return Ok(1.0);
        }
        Ok(if denominator == 0.0 { 0.0 } else { (numerator / denominator).clamp(-1.0, 1.0) })
    }
}

/// The mean of `first` and `second`, with `second` weighted `ratio` times as much.
fn weighted_mean(first: f64, second: f64, ratio: f64) -> f64 {
    // In this form a ratio of zero or of infinity is no special case.
    first / (1.0 + ratio) + second / (1.0 + 1.0 / ratio)
}

/// A distance over its upper bound, which may be zero.
fn share_of_bound(distance: f64, bound: f64) -> f64 {
    if distance == 0.0 { 0.0 } else { (distance / bound).min(1.0) }
}
