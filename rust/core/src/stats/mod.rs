//! What measures share. A formula reads these statistics, and never the cells behind them.

pub(crate) mod chance;
pub(crate) mod description;
mod entropy;
mod interval;
pub(crate) mod matching;
mod of_table;
mod overlap;
mod pairs;
pub(crate) mod running;

use std::ops::BitOr;

pub use chance::expected_mutual_bounds;
pub use entropy::{Entropies, Split};
pub use interval::Interval;
pub use matching::best_matching;
pub use of_table::{Memo, TableStats};
pub use overlap::{LineSummary, agreements, line_summaries};
pub use pairs::{Moments, Pairs};

use crate::table::Side;
use crate::{Error, Result};

/// The statistics of two partitions. Whatever can supply them can use every formula.
pub trait Stats {
    /// The counts on which the edge rules are decided.
    fn shape(&self) -> Result<Shape>;

    /// The marginal and conditional entropies.
    fn entropies(&self) -> Result<Entropies>;

    /// Mutual information, with a small relative error however small it is.
    fn mutual_information(&self) -> Result<f64>;

    /// The mutual information and conditional entropies that are expected by chance.
    fn expected(&self) -> Result<Split>;

    /// The cost, over all items, of stating how each line of a side is spread over the classes.
    fn model_cost(&self, side: Side) -> Result<f64>;

    /// The pairs of items, by where they are together.
    fn pairs(&self) -> Result<Pairs>;

    /// What the variance of the number of shared pairs is made of.
    fn moments(&self) -> Result<Moments>;

    /// The sum of the largest cell of each line of a side.
    fn majority(&self, side: Side) -> Result<f64>;

    /// The sum of `n² / size` over all cells, for the sizes of a side.
    fn bcubed(&self, side: Side) -> Result<f64>;

    /// The statistics that only a counted table has.
    fn table(&self) -> Result<TableStats<'_>> {
        Err(Error::NeedsTable)
    }
}

/// How large a table is, with singletons taken apart.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// The number of items.
    pub total: f64,
    /// The numbers of rows and columns.
    pub lines: [f64; 2],
    /// The number of non-zero cells.
    pub filled: f64,
    /// Whether any weight was not whole.
    pub fractional: bool,
}

impl Shape {
    /// Whether the two partitions differ only in their names.
    pub fn is_identical(self) -> bool {
        self.lines == [self.filled; 2]
    }
}

/// The statistics that a formula reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Needs(u16);

impl Needs {
    /// [`Stats::entropies`] and [`Stats::mutual_information`].
    pub const ENTROPIES: Self = Self(1);
    /// [`Stats::expected`], and the entropies.
    pub const CHANCE: Self = Self(1 << 1 | 1);
    /// [`Stats::model_cost`], and the entropies.
    pub const MODEL_COST: Self = Self(1 << 2 | 1);
    /// [`Stats::pairs`].
    pub const PAIRS: Self = Self(1 << 3);
    /// [`Stats::moments`], and the pairs.
    pub const MOMENTS: Self = Self(1 << 4 | 1 << 3);
    /// [`Stats::majority`].
    pub const MAJORITY: Self = Self(1 << 5);
    /// [`Stats::bcubed`].
    pub const BCUBED: Self = Self(1 << 6);
    /// A table, of which only the sizes of the lines and the cells matter, and must be whole.
    pub const WHOLE_SIZES: Self = Self(1 << 7);
    /// A table, cell by cell.
    pub const CELLS: Self = Self(1 << 8);
    /// A table, and a one-to-one matching of its lines.
    pub const MATCHING: Self = Self(1 << 9 | 1 << 8);

    /// Whether all of `other` is among these.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether a table of fractions lacks one of these.
    pub fn whole_counts(self) -> bool {
        [Self::CHANCE, Self::MOMENTS, Self::WHOLE_SIZES].iter().any(|&need| self.has(need))
    }

    /// Whether one of these has no running update.
    pub fn table(self) -> bool {
        self.has(Self::WHOLE_SIZES) || self.has(Self::CELLS)
    }
}

impl BitOr for Needs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
