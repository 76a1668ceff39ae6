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

#[cfg(test)]
mod tests {
    use super::super::judge::{Brief, Judge, Scratch, Verdict};
    use super::super::runs::Runs;
    use super::super::tables::Group;
    use super::super::{Limits, Objective};
    use super::*;
    use crate::Runner;
    use crate::batch::EncodedLabels;
    use crate::keys::{Key, Numbers};

    /// A number below `end` that looks random.
    fn drawn(item: usize, draw: usize, end: u64) -> Key {
        let mixed = ((item * 31 + draw) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (((mixed ^ mixed >> 29).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) % end) as Key
    }

    #[test]
    fn favourites_hide_no_move() -> Result<()> {
        let runner = Runner::new(1);
        let encoded = [1, 3, 5, 7, 9].map(|run| {
            let label = |item| drawn(item, if drawn(item, run, 3) == 0 { run + 1 } else { 0 }, 30);
            let labels: Vec<_> = (0..4000).map(label).collect();
            EncodedLabels::new(&Numbers(labels), runner).unwrap().0
        });
        let runs = Runs::new(&encoded.each_ref(), 0, runner)?;
        // Each cluster of one run is cut into two large parts and many small ones.
        let home = |unit: u32| {
            let part = drawn(unit as usize, 11, 4);
            let part = if part < 3 { part / 2 } else { 2 + drawn(unit as usize, 12, 30) };
            32 * runs.lines_of(unit)[0] + part as u32
        };
        let (mut tables, mut group) = (Tables::new(&runs)?, Group::default());
        (0..32 * runs.line_sizes.len()).try_for_each(|_| tables.open().map(drop))?;
        for (unit, &items) in (0..).zip(&runs.weights) {
            group.set_unit(runs.lines_of(unit), items);
            tables.add(&group, home(unit), 1)?;
        }
        let names = tables.renumber(runner)?;
        for objective in [Objective::Ari, Objective::Vi] {
            let (loss, mut scratch) = (Loss::new(objective, &runs)?, Scratch::new(&tables)?);
            let judges = [0, usize::MAX].map(|pieces| {
                let brief = Brief { limits: Limits::NONE, is_quick: false, margin: 0.0, pieces };
                Judge::new(&loss, &tables, brief, runner.level()).unwrap()
            });
            assert!(!favourites(&loss, &tables, &[[1.0; 2]; 5], usize::MAX)?.is_empty());
            for unit in 0..runs.units() as u32 {
                group.set_unit(runs.lines_of(unit), 1);
                let from = names[home(unit) as usize];
                let [plain, quick] = judges.each_ref().map(|judge| {
                    matches!(judge.best_move(&group, from, &mut scratch), Verdict::Move(_))
                });
                assert_eq!(plain, quick, "{objective:?} {unit}");
            }
        }
        Ok(())
    }
}
