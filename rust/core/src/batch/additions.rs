//! Chooses the few cells in which one more item would change a score most.
//!
//! Ties go by what the lines hold, so that the choice follows no order or name of the labels.

use crate::table::{Loss, Side, Table};
use crate::{Result, Runner, memory};

/// The largest and the smallest class, each against the largest, the second largest and the
/// smallest cluster, and against its own. A side of one line is also tried with a new one.
pub(super) fn telling_additions(
    table: &Table,
    is_matched: impl Fn(u32) -> bool,
    runner: Runner,
) -> Result<Vec<Loss>> {
    let (cells, shape) = (table.cells(runner)?, table.profile(runner)?.shape);
    let [rows, cols] = Side::BOTH.map(|side| table.sums(side).len() as u32);
    let (mut squares, [mut partners, _]) = (table.zeroed_lines()?, table.zeroed_lines()?);
    table.for_each_entry(runner, |cell| {
        partners[cell.lines[0] as usize] += cell.copies * cell.count.powi(2) * cell.sizes[1];
        let square = cell.copies * cell.count * cell.count;
        (0..2).for_each(|side| squares[side][cell.lines[side] as usize] += square);
    })?;
    let size = |side: Side, line: u32| {
        if table.is_singletons(side, line) { 1 } else { table.sum(side, line) as i64 }
    };
    let square = |side: Side, line: u32| squares[side as usize][line as usize].to_bits();
    let of_row = |&row: &u32| {
        (size(Side::True, row), square(Side::True, row), partners[row as usize].to_bits())
    };
    let mut additions = Vec::new();
    let mut add = |cell, lines| additions.push(Loss { cell, lines, items: -1.0 });
    for row in [(0..rows).max_by_key(of_row), (0..rows).min_by_key(of_row)].into_iter().flatten() {
        runner.check()?;
        let mut in_row = memory::collect((0..cols).map(|_| Loss::NEW))?;
        for cell in (0..cells.counts.len()).filter(|&cell| cells.lines[0][cell] == row) {
            in_row[cells.lines[1][cell] as usize] = cell as u32;
        }
        let count = |col: u32| {
            cells.counts.get(in_row[col as usize] as usize).map_or(0, |&count| count as i64)
        };
        let first_by = |sign: i64, but: Option<u32>| {
            let others = (0..cols).filter(|&col| Some(col) != but);
            others.min_by_key(|&x| (sign * size(Side::Pred, x), count(x), square(Side::Pred, x)))
        };
        let largest = first_by(-1, None);
        let own = (0..cols).max_by_key(|&x| {
            (is_matched(in_row[x as usize]), count(x), -size(Side::Pred, x), square(Side::Pred, x))
        });
        for col in [largest, first_by(-1, largest), first_by(1, None), own].into_iter().flatten() {
            add(in_row[col as usize], [row, col]);
        }
        if shape[1] == 1.0 {
            add(Loss::NEW, [row, cols]);
        }
        if let Some(col) = largest.filter(|_| shape[0] == 1.0) {
            add(Loss::NEW, [rows, col]);
        }
    }
    additions.sort_unstable_by_key(|each| each.lines);
    additions.dedup_by_key(|each| each.lines);
    Ok(additions)
}
