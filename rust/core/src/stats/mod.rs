//! What measures share. A formula reads these statistics, and never the cells behind them.

mod across;
pub(crate) mod chance;
pub(crate) mod description;
mod entropy;
mod interval;
pub(crate) mod matching;
mod of_sizes;
mod of_table;
mod overlap;
mod pairs;
pub(crate) mod running;
mod summary;

use std::ops::BitOr;

pub use across::{ACROSS_GROUPS, across_groups};
pub use chance::expected_mutual_bounds;
pub use entropy::{Entropies, Split};
pub use interval::Interval;
pub(crate) use interval::{Spread, student_quantile};
pub use matching::{Weight, best_matching};
pub use of_sizes::SizeStats;
pub(crate) use of_sizes::SizesAlone;
pub use of_table::{Memo, TableStats};
pub use overlap::{LineSummary, agreements, line_summaries};
pub(crate) use pairs::balanced_pairs;
pub use pairs::{Moments, Pairs};
pub use summary::{Kind, Part, Summary, SummaryStats};

use crate::table::{Side, paired_minima};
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

    /// The sum of each row's best F-measure: plain, and weighted by size.
    fn best_f(&self) -> Result<[f64; 2]> {
        Err(Error::NeedsTable)
    }

    /// The sum of `n² / max(a, b)` over all cells.
    fn agreement(&self) -> Result<f64> {
        Err(Error::NeedsTable)
    }

    /// The weight of the heaviest one-to-one matching.
    fn matched(&self, weight: Weight) -> Result<f64> {
        Ok(matching::of_cells(self.table()?, |cell| weight.of(cell))?.weight)
    }

    /// The sum of the smaller of each row and column, when both are paired from the largest down.
    fn paired_minima(&self) -> Result<f64> {
        let [rows, cols] = &self.table()?.profile()?.lines;
        Ok(paired_minima(rows, cols))
    }

    /// The sizes of the lines and the cells, if they are whole.
    fn sizes(&self) -> Result<SizeStats<'_>> {
        Err(Error::NeedsTable)
    }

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
    /// [`Stats::sizes`].
    pub const WHOLE_SIZES: Self = Self(1 << 7);
    /// [`Stats::best_f`] or [`Stats::agreement`], which need both lines' sizes on each cell.
    pub const CROSSINGS: Self = Self(1 << 8);
    /// [`Stats::table`], cell by cell.
    pub const CELLS: Self = Self(1 << 9);
    /// The cells, which must be whole.
    pub const WHOLE_CELLS: Self = Self(1 << 9 | 1 << 7);
    /// The cells, and a one-to-one matching of the lines.
    pub const MATCHING: Self = Self(1 << 10 | 1 << 9);

    /// The cells, and the matching that is heaviest by this weight.
    pub const fn matching(weight: Weight) -> Self {
        Self(Self::MATCHING.0 | (weight as u16) << 11)
    }

    /// The weight of the matching among these, if there is one.
    pub(crate) fn weight(self) -> Option<Weight> {
        let weights = [Weight::Items, Weight::Recall, Weight::Agreement];
        self.has(Self::MATCHING).then(|| weights[usize::from(self.0 >> 11)])
    }

    /// Whether all of `other` is among these.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether a table of fractions lacks one of these.
    pub fn whole_counts(self) -> bool {
        [Self::CHANCE, Self::MOMENTS, Self::WHOLE_SIZES].iter().any(|&need| self.has(need))
    }

    /// Whether none of these asks which cell lies in which line.
    pub(crate) fn may_follow_from_sizes(self) -> bool {
        ![Self::MAJORITY, Self::BCUBED, Self::CROSSINGS, Self::CELLS].iter().any(|&x| self.has(x))
    }

    /// Whether all of these can follow a table through small changes.
    pub fn has_running_update(self) -> bool {
        ![Self::WHOLE_SIZES, Self::CROSSINGS, Self::CELLS].iter().any(|&need| self.has(need))
    }
}

impl BitOr for Needs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
