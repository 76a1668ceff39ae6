//! The delete-one jackknife of a score, or of the difference between two.

use super::Units;
use super::deletion::{Deleter, Scratch};
use crate::exec::Progress;
use crate::measures::Measure;
use crate::stats::Interval;
use crate::table::Table;
use crate::{Error, Result, Runner, memory};

const MOST_UNITS: f64 = (1u64 << 40) as f64;
/// For a measure that needs a fresh table for each.
const MOST_SLOW_DELETIONS: usize = 2000;
/// An update costs about as much as counting this many items.
const STEPS_PER_DELETION: usize = 256;
/// Tasks should be at least this many, to keep all threads busy to the end.
const LEAST_TASKS: usize = 256;
const MOST_DELETIONS_PER_TASK: usize = 1024;

/// The interval for the score of one table, or for the first's score less the second's.
pub fn interval(
    tables: &[&Table],
    units: &Units,
    measure: Measure,
    level: f64,
    progress: &Progress,
    runner: Runner,
) -> Result<Interval> {
    let (deletions, count) = (units.copies.len(), units.copies.iter().sum::<f64>());
    if tables[0].is_fractional() {
        return Err(Error::NeedsWholeWeights);
    } else if count < Interval::LEAST_UNITS {
        return Err(Error::TooFewUnits(count as u64));
    } else if count > MOST_UNITS {
        return Err(Error::TooManyUnits);
    } else if !measure.spec.needs.has_running_update() && deletions > MOST_SLOW_DELETIONS {
        return Err(Error::TooManyDeletions(deletions));
    }
    let deleters =
        runner.at_most(1).map(tables.iter(), |table| Deleter::new(table, measure, runner))?;
    let sign = |table: usize| if table == 0 { 1.0 } else { -1.0 };
    let mut scores: Vec<f64> = memory::zeroed(deletions)?;
    let per_task = (deletions / LEAST_TASKS).clamp(1, MOST_DELETIONS_PER_TASK);
    let cells = tables[0].cells(runner)?.counts.len();
    let steps = deletions * STEPS_PER_DELETION
        + cells * if measure.spec.needs.has_running_update() { 1 } else { deletions };
    runner.for_steps(steps).fold(
        scores.chunks_mut(per_task).enumerate(),
        || Ok((Vec::new(), runner.at_most(1).map(tables.iter(), |_| Scratch::new(deletions))?)),
        |(removed, scratches), (task, scores)| {
            progress.reach(task * per_task, deletions);
            for (index, score) in (task * per_task..).zip(scores) {
                for (table, (deleter, scratch)) in deleters.iter().zip(&mut *scratches).enumerate()
                {
                    removed_from(table, units.deletion(index), removed)?;
                    *score += sign(table) * deleter.score(removed, scratch, runner)?;
                }
            }
            Ok(())
        },
    )?;
    let estimate =
        deleters.iter().enumerate().map(|(table, each)| sign(table) * each.estimate).sum();
    let ([rows, cols], other) =
        (tables[0].profile(runner)?.shape, tables[tables.len() - 1].profile(runner)?);
    // On small tables near chance the jackknife's own error can vanish, though the score's does not.
    let floor = 2.0
        / (tables[0].total() * ((rows - 1.0) * (cols.min(other.shape[1]) - 1.0)).max(1.0).sqrt());
    let range =
        if tables.len() == 1 { measure.range() } else { [f64::NEG_INFINITY, f64::INFINITY] };
    Ok(Interval::of(
        estimate,
        scores.iter().copied().zip(units.copies.iter().copied()),
        floor,
        level,
        range,
    ))
}

/// Lists the distinct cells of one table that a deletion touches, with the items that each loses.
fn removed_from(
    table: usize,
    deletion: &[super::units::Removal],
    removed: &mut Vec<(u32, f64)>,
) -> Result<()> {
    removed.clear();
    removed.try_reserve(deletion.len())?;
    removed.extend(deletion.iter().map(|&(cells, items)| (cells[table], items as f64)));
    removed.sort_unstable_by_key(|cell| cell.0);
    removed.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
        next.0 == kept.0
    });
    Ok(())
}
