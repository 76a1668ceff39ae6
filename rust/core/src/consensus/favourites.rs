//! The cluster that each line favours most, and a bound on what it offers all the others.
//!
//! An affinity is a sum of one term for each line of a group. Where lines are long, most of their
//! cells are a few stray items in a large cluster, whose terms are far below zero. So the
//! favourites of a group's lines are mostly the only clusters that can rival its own.

use super::loss::Loss;
use super::tables::{NEW, Tables};
use crate::{Result, memory};

/// Shorter lines, on average, are read as fast as their favourites are looked up.
const LEAST_CELLS: usize = 16;
/// A group with more lines has too many favourites to look up in each.
pub(super) const MOST_LINES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Favourite {
    /// It is `NEW` if no term is positive.
    pub cluster: u32,
    /// No other cluster's term, for one more item, is greater. It is never negative.
    pub runner_up: f64,
}

/// That of each line, or none at all unless they pay for judging so many pieces.
pub(super) fn favourites(
    loss: &Loss,
    tables: &Tables,
    weights: &[[f64; 2]],
    pieces: usize,
) -> Result<Vec<Favourite>> {
    let runs = &tables.runs.run_of_line;
    let are_long = || {
        let cells: usize = (0..runs.len() as u32).map(|line| tables.cells(line).len()).sum();
        cells >= LEAST_CELLS * runs.len()
    };
    // The bound takes a cluster that a line lacks to have no positive term.
    let all_push = weights.iter().all(|&[_, push]| push >= 0.0);
    if weights.len() > MOST_LINES || pieces < runs.len() || !all_push || !are_long() {
        return Ok(Vec::new());
    }
    memory::collect(runs.iter().enumerate().map(|(line, &run)| {
        let [pull, push] = weights[run as usize];
        let (mut best, mut runner_up) = ((0.0, NEW), 0.0f64);
        for cell in tables.cells(line as u32) {
            let seen = tables.seen(run as usize, cell.cluster);
            let term = pull * loss.joining(1, cell.count) - push * loss.joining(1, seen);
            runner_up = runner_up.max(term.min(best.0));
            best = if term > best.0 { (term, cell.cluster) } else { best };
        }
        Favourite { cluster: best.1, runner_up }
    }))
}
