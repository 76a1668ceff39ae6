//! The heaviest one-to-one matching of a table, for any weights. Lines may stay unmatched.

mod auction;
mod edge;
mod greedy;
mod links;
mod solver;
mod sparse;

use links::Links;
pub(crate) use links::{Link, Matching, heaviest};

use super::TableStats;
use crate::table::{Entry, Side};
use crate::{Result, Runner};

/// What a cell weighs in a matching.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// Its items.
    Items,
    /// Its share of its row.
    Recall,
    /// Its share of the larger of its row and its column.
    Agreement,
}

impl Weight {
    #[inline]
    pub(crate) fn of(self, cell: Entry) -> f64 {
        match self {
            Self::Items => cell.count,
            Self::Recall => cell.count / cell.sizes[0],
            Self::Agreement => cell.agreement(),
        }
    }
}

/// The heaviest matching of a table's cells. Each cell is a link, but one whose row and column
/// are both singletons is not listed in the matching, though all its items are matched.
pub(crate) fn of_cells(stats: TableStats, weight: impl Fn(Entry) -> f64) -> Result<Matching> {
    let TableStats { table, runner, .. } = stats;
    let cells = CellLinks { stats, weight };
    let (mut lines, mut isolated) = (Side::BOTH.map(|side| table.sums(side).len()), 0.0);
    if table.has_singletons() {
        table.for_each_entry(runner, |entry| match cells.marks(entry) {
            [true, true] => isolated += entry.copies * (cells.weight)(entry),
            marks => (0..2).for_each(|side| lines[side] += usize::from(marks[side])),
        })?;
    }
    let matching = heaviest(&cells, lines, runner)?;
    Ok(Matching { weight: matching.weight + isolated, ..matching })
}

struct CellLinks<'a, W> {
    stats: TableStats<'a>,
    weight: W,
}

impl<W> CellLinks<'_, W> {
    fn marks(&self, entry: Entry) -> [bool; 2] {
        Side::BOTH.map(|side| self.stats.table.is_singletons(side, entry.lines[side as usize]))
    }
}

impl<W: Fn(Entry) -> f64> Links for CellLinks<'_, W> {
    fn len(&self) -> usize {
        self.stats.table.stored()
    }

    fn for_each(&self, runner: Runner, mut visit: impl FnMut(Link)) -> Result<()> {
        let table = self.stats.table;
        if let Some(grid) = table.unlisted_grid() {
            let [rows, cols] = Side::BOTH.map(|side| table.sums(side));
            return grid.for_each_cell(
                runner,
                #[inline(always)]
                move |lines, count| {
                    let sizes = [rows[lines[0] as usize], cols[lines[1] as usize]];
                    visit((lines, (self.weight)(Entry { lines, sizes, count, copies: 1.0 })));
                },
            );
        }
        if !table.has_singletons() {
            return table
                .for_each_entry(runner, |entry| visit((entry.lines, (self.weight)(entry))));
        }
        let mut next = Side::BOTH.map(|side| table.sums(side).len() as u32);
        table.for_each_entry(runner, |entry| {
            let (marks, mut ends) = (self.marks(entry), entry.lines);
            if marks == [true; 2] {
                return visit((ends, 0.0));
            }
            // The singletons in one cell are alike, so each such cell gets one new line for them all.
            for side in (0..2).filter(|&side| marks[side]) {
                (ends[side], next[side]) = (next[side], next[side] + 1);
            }
            visit((ends, (self.weight)(entry)));
        })
    }
}

/// The cells of the matching that holds most items, for a table without singletons.
pub fn best_matching(stats: TableStats) -> Result<Vec<u32>> {
    Ok(of_cells(stats, |entry| entry.count)?.links)
}
