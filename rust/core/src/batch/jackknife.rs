//! The delete-one jackknife of a score, or of the difference between two.

use super::Units;
use super::additions::telling_additions;
use super::deletion::{Deleter, Scratch};
use crate::exec::Progress;
use crate::measures::Measure;
use crate::stats::{Interval, Needs, Spread, student_quantile};
use crate::table::{Cells, Loss, Table};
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
    let is_updated =
        measure.spec.needs.has_running_update() || measure.spec.needs.has(Needs::MATCHING);
    if tables[0].is_fractional() {
        return Err(Error::NeedsWholeWeights);
    } else if count < Interval::LEAST_UNITS {
        return Err(Error::TooFewUnits(count as u64));
    } else if count > MOST_UNITS {
        return Err(Error::TooManyUnits);
    } else if !is_updated && deletions > MOST_SLOW_DELETIONS {
        return Err(Error::TooManyDeletions(deletions));
    }
    let deleters =
        runner.at_most(1).map(tables.iter(), |table| Deleter::new(table, measure, runner))?;
    let sign = |table: usize| if table == 0 { 1.0 } else { -1.0 };
    let mut scores: Vec<f64> = memory::zeroed(deletions)?;
    let per_task = (deletions / LEAST_TASKS).clamp(1, MOST_DELETIONS_PER_TASK);
    let cells = runner.at_most(1).map(tables.iter(), |table| table.cells(runner))?;
    let steps = deletions * STEPS_PER_DELETION
        + cells[0].counts.len() * if is_updated { 1 } else { deletions };
    runner.for_steps(steps).fold(
        scores.chunks_mut(per_task).enumerate(),
        || Ok((Vec::new(), runner.at_most(1).map(tables.iter(), |_| Scratch::new(deletions))?)),
        |(removed, scratches), (task, scores)| {
            progress.reach(task * per_task, deletions);
            for (index, score) in (task * per_task..).zip(scores) {
                for (table, (deleter, scratch)) in deleters.iter().zip(&mut *scratches).enumerate()
                {
                    removed_from(table, cells[table], units.deletion(index), removed)?;
                    *score += sign(table) * deleter.score(removed, scratch, runner)?;
                }
            }
            Ok(())
        },
    )?;
    let estimate: f64 =
        deleters.iter().enumerate().map(|(table, each)| sign(table) * each.estimate).sum();
    let mut reaches = [0.0; 2];
    for (index, (table, deleter)) in tables.iter().zip(&deleters).enumerate() {
        let [fall, rise] = largest_steps(table, deleter, runner)?;
        reaches[index] += fall;
        reaches[1 - index] += rise;
    }
    let ([rows, cols], other) =
        (tables[0].profile(runner)?.shape, tables[tables.len() - 1].profile(runner)?);
    // On small tables near chance the jackknife's own error can vanish, though the score's does not.
    let grain = 1.0
        / (tables[0].total() * ((rows - 1.0) * (cols.min(other.shape[1]) - 1.0)).max(1.0).sqrt());
    let changes = scores.iter().map(|score| score - estimate).zip(units.copies.iter().copied());
    let (spread, tail) = (Spread::of(changes, count), (1.0 - level) / 2.0);
    let standard_error = spread.standard_error();
    let (error, quantile) =
        (standard_error.hypot(3.0 * grain), student_quantile(tail, count - 1.0));
    let mut found = Interval::allowing(estimate, error, reaches, quantile);
    if units.are_groups {
        found = found
            .at_least(student_quantile(tail, spread.freedom()) * standard_error.hypot(2.0 * grain));
    }
    let [least, most] = measure.range();
    let range = if tables.len() == 1 { [least, most] } else { [least - most, most - least] };
    Ok(Interval { standard_error, ..found.within(range) })
}

/// The largest fall and the largest rise of the score from one more item.
fn largest_steps(table: &Table, deleter: &Deleter, runner: Runner) -> Result<[f64; 2]> {
    let (mut steps, mut scratch) = ([0.0f64; 2], Scratch::new(1)?);
    for addition in telling_additions(table, |cell| deleter.is_matched(cell), runner)? {
        let change = deleter.score(&[addition], &mut scratch, runner)? - deleter.estimate;
        steps = [steps[0].max(-change), steps[1].max(change)];
    }
    Ok(steps)
}

/// Lists the distinct cells of one table that a deletion touches, with the items that each loses.
fn removed_from(
    table: usize,
    cells: &Cells,
    deletion: &[super::units::Removal],
    removed: &mut Vec<Loss>,
) -> Result<()> {
    removed.clear();
    removed.try_reserve(deletion.len())?;
    removed.extend(deletion.iter().map(|&(pair, items)| Loss {
        cell: pair[table],
        lines: cells.lines_of(pair[table]),
        items: items as f64,
    }));
    removed.sort_unstable_by_key(|loss| loss.cell);
    removed.dedup_by(|next, kept| {
        kept.items += if next.cell == kept.cell { next.items } else { 0.0 };
        next.cell == kept.cell
    });
    Ok(())
}
