//! How each line overlaps the lines of the other side.

use super::TableStats;
use super::entropy::line_information;
use crate::exec::simd::prefetch;
use crate::math::ExactSum;
use crate::table::{Side, Table};
use crate::{Result, Runner, memory};

/// How many cells ahead a line is fetched: enough to cover the latency of memory.
const CELLS_AHEAD: usize = 32;

/// How the lines of one side overlap those of the other.
#[derive(Clone, Copy)]
pub(crate) struct Overlap {
    /// The sum of each line's largest cell.
    pub majority: f64,
    /// The sum of `n² / size` over all cells.
    pub bcubed: f64,
    /// The sum of each row's best F-measure: plain, and weighted by size. Zero for columns.
    pub best_f: [f64; 2],
}

/// What happened to one class or cluster.
pub struct LineSummary {
    /// The line of the other side that shares most with it; of several, the first.
    pub best_match: u32,
    /// The items that those two share.
    pub overlap: f64,
    /// Its part of the conditional entropy of the other side.
    pub entropy: f64,
    /// Its best F-measure with any line of the other side.
    pub best_f: f64,
}

/// The sums of an `Overlap`, as they grow.
#[derive(Default)]
struct BestMatches {
    majority: ExactSum,
    f: ExactSum,
    sized_f: ExactSum,
}

impl BestMatches {
    #[inline(always)]
    fn add<const ROWS: bool>(&mut self, copies: f64, size: f64, count: f64, f: f64) {
        self.majority.add(copies * count);
        if ROWS {
            self.f.add(copies * f);
            self.sized_f.add(copies * size * f);
        }
    }
}

pub(super) fn of_both(table: &Table, runner: Runner) -> Result<[Overlap; 2]> {
    let cells = table.cells(runner)?.counts.len();
    runner.for_steps(4 * cells).both(Side::BOTH, |side| match side {
        Side::True => overlap::<true>(table, runner),
        Side::Pred => overlap::<false>(table, runner),
    })
}

fn overlap<const ROWS: bool>(table: &Table, runner: Runner) -> Result<Overlap> {
    let side = if ROWS { Side::True } else { Side::Pred };
    let sizes = table.sums(side);
    // Each line's largest cell and best F-measure. Written out, or each page would fault twice.
    let mut bests = memory::collect(sizes.iter().map(|_| [0f64; 2]))?;
    let mut upcoming = table.cells(runner)?.lines[side as usize].iter().skip(CELLS_AHEAD);
    let (mut sums, mut bcubed) = (BestMatches::default(), ExactSum::default());
    table.for_each_entry(runner, |entry| {
        prefetch(&bests, upcoming.next().map_or(0, |&line| line as usize));
        let (line, size) = (entry.lines[side as usize], entry.sizes[side as usize]);
        let f = entry.f_measure();
        bcubed.add(entry.copies * entry.count * (entry.count / size));
        if table.is_singletons(side, line) {
            return sums.add::<ROWS>(entry.copies, 1.0, 1.0, f);
        }
        let [most, best_f] = &mut bests[line as usize];
        *most = most.max(entry.count);
        if ROWS {
            *best_f = best_f.max(f);
        }
    })?;
    for (line, (&size, &[most, best_f])) in sizes.iter().zip(&bests).enumerate() {
        runner.check_at(line)?;
        sums.add::<ROWS>(1.0, size, most, best_f);
    }
    let best_f = [sums.f.value(), sums.sized_f.value()];
    Ok(Overlap { majority: sums.majority.value(), bcubed: bcubed.value(), best_f })
}

/// The agreement of an item of each cell: the share of the larger of its lines that it holds.
pub fn agreements(stats: TableStats) -> Result<Vec<f64>> {
    let mut shares = memory::with_capacity(stats.table.cells(stats.runner)?.counts.len())?;
    stats.table.for_each_entry(stats.runner, |cell| shares.push(cell.agreement()))?;
    Ok(shares)
}

/// A summary of each line of a side, for a table without singletons.
pub fn line_summaries(stats: TableStats, side: Side) -> Result<Vec<LineSummary>> {
    let information = line_information(stats, side)?.into_iter();
    let mut summaries = memory::collect(information.map(|information| LineSummary {
        best_match: 0,
        overlap: 0.0,
        best_f: 0.0,
        entropy: information / stats.table.total(),
    }))?;
    stats.table.for_each_entry(stats.runner, |entry| {
        let summary = &mut summaries[entry.lines[side as usize] as usize];
        let other = entry.lines[side.other() as usize];
        summary.best_f = summary.best_f.max(entry.f_measure());
        if (entry.count, summary.best_match) > (summary.overlap, other) {
            (summary.best_match, summary.overlap) = (other, entry.count);
        }
    })?;
    Ok(summaries)
}
