//! The heaviest one-to-one matching of a sparse table, for any weights. Lines may stay unmatched.

mod auction;
mod greedy;
mod solver;

use super::TableStats;
use crate::exec::Buckets;
use crate::table::{Entry, Side};
use crate::{Error, Result, Runner, memory};

/// Weights are rounded to this many bits below the leading bit of the largest. That keeps whole
/// counts exact, and makes the optimum one number, whichever of several matchings is found.
const WEIGHT_BITS: i32 = 59;

/// A row and a column, and the weight of matching them. A link of no weight is never matched.
pub(crate) type Link = ([u32; 2], f64);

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

/// A heaviest matching.
pub(crate) struct Matching {
    /// The positions of its links.
    pub links: Vec<u32>,
    pub weight: f64,
}

/// The heaviest matching of distinct links, between this many rows and columns.
pub(crate) fn heaviest(links: &[Link], lines: [usize; 2], runner: Runner) -> Result<Matching> {
    if lines[0] + lines[1] >= u32::MAX as usize {
        return Err(Error::TooManyLabels);
    }
    let largest = links.iter().fold(f64::MIN_POSITIVE, |most, link| link.1.max(most));
    let (leading_bit, scale) =
        (f64::from_bits(largest.to_bits() >> 52 << 52), 2f64.powi(WEIGHT_BITS));
    let (seeking, sought) = if lines[0] <= lines[1] { (0, 1) } else { (1, 0) };
    let edges = links.iter().zip(0..).filter(|each| each.0.1 > 0.0).map(|(&(ends, weight), id)| {
        let weight = ((weight / leading_bit * scale) as i64).max(1);
        (ends[seeking], solver::Edge { weight, target: ends[sought], id })
    });
    let matched =
        solver::solve(&Buckets::new(lines[seeking], edges, runner)?, lines[sought], runner)?;
    let total: i128 = matched.iter().map(|edge| i128::from(edge.weight)).sum();
    let links = memory::collect(matched.iter().map(|edge| edge.id))?;
    Ok(Matching { links, weight: total as f64 / scale * leading_bit })
}

/// The heaviest matching of a table's cells. Each cell is a link, but one whose row and column
/// are both singletons is not listed in the matching, though all its items are matched.
pub(crate) fn of_cells(stats: TableStats, weight: impl Fn(Entry) -> f64) -> Result<Matching> {
    let TableStats { table, runner, .. } = stats;
    let mut lines = Side::BOTH.map(|side| table.sums(side).len());
    let mut links = memory::with_capacity(table.cells(runner)?.counts.len())?;
    let mut isolated = 0.0;
    table.for_each_entry(runner, |entry| {
        let marked = Side::BOTH.map(|side| table.is_singletons(side, entry.lines[side as usize]));
        let weight = weight(entry);
        if marked == [true; 2] {
            isolated += entry.copies * weight;
            return links.push((entry.lines, 0.0));
        }
        // The singletons in one cell are alike, so each such cell gets one new line for them all.
        let mut ends = entry.lines;
        for side in (0..2).filter(|&side| marked[side]) {
            ends[side] = lines[side] as u32;
            lines[side] += 1;
        }
        links.push((ends, weight));
    })?;
    let matching = heaviest(&links, lines, runner)?;
    Ok(Matching { weight: matching.weight + isolated, ..matching })
}

/// The cells of the matching that holds most items, for a table without singletons.
pub fn best_matching(stats: TableStats) -> Result<Vec<u32>> {
    Ok(of_cells(stats, |entry| entry.count)?.links)
}
