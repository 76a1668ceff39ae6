//! Makes a table of tallied cells, by numbering their keys as rows and columns.

use super::intern::intern;
use super::partition::Part;
use crate::count::Counted;
use crate::keys::Key;
use crate::table::{Cells, Side, Table};
use crate::{Result, Runner, memory};

/// `parts` hold distinct cells with their counts, and `key_of` gives the keys of a cell.
pub(super) fn tabulate<K: Copy + Sync>(
    parts: &[Part<K>],
    key_of: impl Fn(K, Side) -> Key + Sync + Copy,
    fractional: bool,
    runner: Runner,
) -> Result<Counted> {
    let lengths = || parts.iter().map(|part| part.len());
    let runner = runner.for_steps(4 * lengths().sum::<usize>());
    let [rows, cols] = runner.both(Side::BOTH, |side| match side {
        Side::True => intern(parts, |&(cell, count)| (key_of(cell, Side::True), count), runner),
        Side::Pred => intern(parts, |&(cell, count)| (key_of(cell, Side::Pred), count), runner),
    })?;
    let mut counts = memory::zeroed(rows.ids.len())?;
    let runner = runner.for_steps(counts.len());
    runner.map(parts.iter().zip(memory::pieces(&mut counts, lengths())), |(part, counts)| {
        counts.iter_mut().zip(*part).for_each(|(count, entry)| *count = entry.1);
        Ok(())
    })?;
    let cells = Cells { lines: [rows.ids, cols.ids], counts };
    let table = Table::from_parts(cells, [rows.sums, cols.sums], fractional)?;
    Ok(Counted { table, keys: [rows.keys, cols.keys] })
}
