//! The contingency table: rows are true classes, and columns are predicted clusters.
//!
//! Counts are `f64`, which holds every whole number up to the limit of 2^53 and fractions too.
//! A *line* is a row or a column. No line is empty. A line can be marked as *singletons*, and
//! then stands for as many lines of one item as it has items.

mod compare;
mod edit;
pub(crate) mod grid;
mod matrix;
mod occupied;
mod sizes;

use std::sync::OnceLock;

pub(crate) use edit::Loss;
pub use edit::{Edited, Treatment};
use grid::Grid;
pub(crate) use occupied::Occupied;
pub(crate) use sizes::paired_minima;
pub(crate) use sizes::sizes_apart;
pub(crate) use sizes::sizes_of;
pub use sizes::{Blocks, Sizes};

use crate::exec::ranges;
use crate::keys::MOST_ITEMS;
use crate::math::ExactSum;
use crate::{Error, Result, Runner, memory};

/// One of the two clusterings. It is also the index into any pair of things in this crate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The rows.
    True = 0,
    /// The columns.
    Pred = 1,
}

impl Side {
    /// Rows, then columns.
    pub const BOTH: [Self; 2] = [Self::True, Self::Pred];

    /// The opposite side.
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// The non-zero cells, in no particular order.
#[derive(Debug, Default)]
pub struct Cells {
    /// The row of each cell, and the column.
    pub lines: [Vec<u32>; 2],
    /// The count of each cell.
    pub counts: Vec<f64>,
}

impl Cells {
    pub(crate) fn with_capacity(len: usize) -> Result<Self> {
        let lines = [memory::with_capacity(len)?, memory::with_capacity(len)?];
        Ok(Self { lines, counts: memory::with_capacity(len)? })
    }

    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        Ok(Self {
            lines: [memory::zeroed(len)?, memory::zeroed(len)?],
            counts: memory::zeroed(len)?,
        })
    }

    /// Cuts the rows, columns and counts into consecutive pieces, for threads to fill.
    pub(crate) fn pieces(
        &mut self,
        lengths: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> impl ExactSizeIterator<Item = ([&mut [u32]; 2], &mut [f64])> {
        let [rows, cols] =
            self.lines.each_mut().map(|lines| memory::pieces(lines, lengths.clone()));
        rows.zip(cols).map(<[_; 2]>::from).zip(memory::pieces(&mut self.counts, lengths))
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, lines: [u32; 2], count: f64) {
        self.lines[0].push(lines[0]);
        self.lines[1].push(lines[1]);
        self.counts.push(count);
    }

    /// The row and the column of one cell.
    #[inline]
    pub(crate) fn lines_of(&self, cell: u32) -> [u32; 2] {
        self.lines.each_ref().map(|lines| lines[cell as usize])
    }

    /// The row, column and count of each cell.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ([u32; 2], f64)> + Clone {
        let lines = self.lines[0].iter().zip(&self.lines[1]);
        lines.zip(&self.counts).map(|((&row, &col), &count)| ([row, col], count))
    }
}

/// A cell as the measures see it, with singletons taken apart.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Entry {
    pub lines: [u32; 2],
    /// The sums of its row and its column.
    pub sizes: [f64; 2],
    pub count: f64,
    /// How many such cells there are: more than one only among singletons.
    pub copies: f64,
}

impl Entry {
    /// The F-measure of its row and its column.
    #[inline]
    pub fn f_measure(self) -> f64 {
        2.0 * self.count / (self.sizes[0] + self.sizes[1])
    }

    /// The share that it holds of the larger of its row and its column.
    pub fn agreement(self) -> f64 {
        self.count / self.sizes[0].max(self.sizes[1])
    }
}

/// The sizes of the rows, the columns and the cells: all that most measures need of a table.
#[derive(Debug, Default)]
pub struct Profile {
    /// Of the rows, and of the columns.
    pub lines: [Sizes; 2],
    /// Of the non-zero cells. Empty for a table of fractions, in which they seldom repeat.
    pub cells: Sizes,
    /// The numbers of rows and columns.
    pub shape: [f64; 2],
    /// The number of non-zero cells.
    pub filled: f64,
}

impl Profile {
    pub(crate) fn new(lines: [Sizes; 2], cells: Sizes) -> Self {
        Self { shape: lines.each_ref().map(copies), filled: copies(&cells), lines, cells }
    }

    /// Makes this the profile of a small table, without allocating. It sorts `cells`.
    pub(crate) fn refill(&mut self, lines: [&Sizes; 2], cells: &mut [f64]) {
        self.lines.iter_mut().zip(lines).for_each(|(own, given)| own.clone_from(given));
        (self.shape, self.filled) = (lines.map(copies), cells.len() as f64);
        self.cells.clear();
        self.cells.extend(sizes::groups_of(cells));
    }
}

/// An immutable, sparse contingency table.
pub struct Table {
    /// Listed from `grid` on first use, if there is one.
    cells: OnceLock<Cells>,
    grid: Option<(Grid, Sizes)>,
    sums: [Vec<f64>; 2],
    /// A mark for each line, or empty if that side has no singletons.
    singletons: [Vec<bool>; 2],
    total: f64,
    fractional: bool,
    profile: OnceLock<Profile>,
}

impl Table {
    /// A table of distinct, positive cells and their sums.
    pub(crate) fn from_parts(cells: Cells, sums: [Vec<f64>; 2], fractional: bool) -> Result<Self> {
        let total = if fractional {
            ExactSum::of(cells.counts.iter().copied())
        } else {
            whole_sum(&sums[0])
        };
        if total > MOST_ITEMS as f64 {
            return Err(Error::TotalTooLarge);
        }
        Ok(Self { cells: cells.into(), fractional, ..Self::with_sums(sums, total.abs()) })
    }

    fn from_grid(grid: Grid, sums: [Vec<f64>; 2], cell_sizes: Sizes) -> Self {
        let total = sums[0].iter().sum();
        Self { grid: Some((grid, cell_sizes)), ..Self::with_sums(sums, total) }
    }

    fn with_sums(sums: [Vec<f64>; 2], total: f64) -> Self {
        let (cells, profile, singletons) = Default::default();
        Self { cells, grid: None, sums, singletons, total, fractional: false, profile }
    }

    /// The number of items.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// Whether any weight or count that went into the table was not whole.
    pub fn is_fractional(&self) -> bool {
        self.fractional
    }

    /// The sum of each line of a side.
    pub fn sums(&self, side: Side) -> &[f64] {
        &self.sums[side as usize]
    }

    /// The sum of one line, which is zero past the last.
    pub(crate) fn sum(&self, side: Side, line: u32) -> f64 {
        self.sums(side).get(line as usize).copied().unwrap_or(0.0)
    }

    /// A zero for each row, and for each column.
    pub(crate) fn zeroed_lines(&self) -> Result<[Vec<f64>; 2]> {
        Ok([memory::zeroed(self.sums[0].len())?, memory::zeroed(self.sums[1].len())?])
    }

    /// Whether a line is marked as singletons.
    #[inline]
    pub(crate) fn is_singletons(&self, side: Side, line: u32) -> bool {
        self.singletons[side as usize].get(line as usize).is_some_and(|&marked| marked)
    }

    pub(crate) fn has_singletons(&self) -> bool {
        self.singletons.iter().any(|marks| !marks.is_empty())
    }

    /// The non-zero cells. A line of singletons is still one line here.
    pub fn cells(&self, runner: Runner) -> Result<&Cells> {
        cached(&self.cells, || match &self.grid {
            Some((grid, _)) => grid.cells(runner),
            None => Ok(Cells::default()),
        })
    }

    /// How many cells [`Self::cells`] has, without listing them.
    pub fn stored(&self) -> usize {
        match &self.grid {
            Some((_, sizes)) => copies(sizes) as usize,
            None => self.cells.get().map_or(0, |cells| cells.counts.len()),
        }
    }

    /// The grid of a table without singletons, as long as its cells have not been listed.
    pub(crate) fn unlisted_grid(&self) -> Option<&Grid> {
        let is_unlisted = self.cells.get().is_none() && !self.has_singletons();
        self.grid.as_ref().map(|each| &each.0).filter(|_| is_unlisted)
    }

    /// Visits every cell, with singletons taken apart.
    #[inline(always)]
    pub(crate) fn for_each_entry(
        &self,
        runner: Runner,
        mut visit: impl FnMut(Entry),
    ) -> Result<()> {
        const BLOCK: usize = 128;
        let cells = self.cells(runner)?;
        let has_singletons = self.has_singletons();
        let mut sizes = [[0.0; BLOCK]; 2];
        for block in ranges(0..cells.counts.len(), BLOCK) {
            runner.check_at(block.end - 1)?;
            let lines = [&cells.lines[0][block.clone()], &cells.lines[1][block.clone()]];
            // Fetched in a loop without branches, so that the cache misses overlap.
            for ((sizes, lines), sums) in sizes.iter_mut().zip(lines).zip(&self.sums) {
                sizes.iter_mut().zip(lines).for_each(|(size, &line)| *size = sums[line as usize]);
            }
            for (i, &count) in cells.counts[block].iter().enumerate() {
                let (lines, sizes) = ([lines[0][i], lines[1][i]], [sizes[0][i], sizes[1][i]]);
                let mut entry = Entry { lines, sizes, count, copies: 1.0 };
                for side in Side::BOTH {
                    if has_singletons && self.is_singletons(side, lines[side as usize]) {
                        (entry.sizes[side as usize], entry.count, entry.copies) = (1.0, 1.0, count);
                    }
                }
                visit(entry);
            }
        }
        Ok(())
    }

    /// The sizes of rows, columns and cells, with singletons taken apart.
    pub fn profile(&self, runner: Runner) -> Result<&Profile> {
        cached(&self.profile, || {
            let lines =
                [self.line_sizes(Side::True, runner)?, self.line_sizes(Side::Pred, runner)?];
            let cells = if self.fractional { Sizes::new() } else { self.cell_sizes(runner)? };
            let mut profile = Profile::new(lines, cells);
            if self.fractional {
                self.for_each_entry(runner, |entry| profile.filled += entry.copies)?;
            }
            Ok(profile)
        })
    }

    fn line_sizes(&self, side: Side, runner: Runner) -> Result<Sizes> {
        if self.singletons[side as usize].is_empty() {
            return sizes_of(self.sums(side), runner);
        }
        sizes_apart(
            self.sums(side).iter().copied().zip(self.singletons[side as usize].iter().copied()),
        )
    }

    fn cell_sizes(&self, runner: Runner) -> Result<Sizes> {
        if self.has_singletons() {
            let marked = |lines: [u32; 2]| {
                Side::BOTH.iter().any(|&side| self.is_singletons(side, lines[side as usize]))
            };
            return sizes_apart(
                self.cells(runner)?.iter().map(|(lines, count)| (count, marked(lines))),
            );
        }
        match &self.grid {
            Some((_, sizes)) => memory::collect(sizes.iter().copied()),
            None => sizes_of(&self.cells(runner)?.counts, runner),
        }
    }
}

/// Whole numbers add up exactly in any order, so several sums can run side by side.
fn whole_sum(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let sums =
        chunks.iter().fold([0.0; 8], |sums, chunk| std::array::from_fn(|i| sums[i] + chunk[i]));
    sums.iter().chain(rest).sum()
}

fn copies(sizes: &Sizes) -> f64 {
    sizes.iter().fold(0.0, |sum, blocks| sum + blocks.copies)
}

/// Computes a value on first use. Racing threads both compute it, so that neither waits unwatched.
pub(crate) fn cached<T>(slot: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = slot.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(slot.get_or_init(|| value))
}
