//! Adds tables whose lines have keys in common.

use super::{Counted, count};
use crate::exec::TASK_STEPS;
use crate::keys::{Key, Numbers, Weights};
use crate::table::{Side, Table};
use crate::{Error, Result, Runner, memory};

/// Up to this many items a cell, counting the items again costs less than summing the cells.
const ITEMS_PER_CELL: f64 = 2.0;

/// The sum of tables, given for each side the keys of all their lines, table after table.
pub fn merge(tables: &[&Table], keys: [&[Key]; 2], runner: Runner) -> Result<Counted> {
    let cells = runner.at_most(1).map(tables.iter(), |table| table.cells(runner))?;
    let filled: usize = cells.iter().map(|cells| cells.counts.len()).sum();
    let total: f64 = tables.iter().map(|table| table.total()).sum();
    let fractional = tables.iter().any(|table| table.is_fractional());
    let as_items = !fractional && total <= ITEMS_PER_CELL * filled as f64;
    let len = if as_items { total as usize } else { filled };
    let of_side = |side: Side| {
        let (mut keys, mut column) = (keys[side as usize], memory::with_capacity(len)?);
        for (table, cells) in tables.iter().zip(&cells) {
            let own = keys.split_off(..table.sums(side).len());
            let own = own.ok_or(Error::MalformedTable("a line has no key"))?;
            let lines = cells.lines[side as usize].chunks(TASK_STEPS);
            for (lines, counts) in lines.zip(cells.counts.chunks(TASK_STEPS)) {
                runner.check()?;
                let keys = lines.iter().map(|&line| own[line as usize]);
                column.extend(keys.clone());
                for (key, &count) in keys.zip(counts).filter(|cell| as_items && *cell.1 > 1.0) {
                    column.resize(column.len() + count as usize - 1, key);
                }
            }
        }
        Ok(Numbers(column))
    };
    let [truth, pred] = runner.for_steps(len).both(Side::BOTH, of_side)?;
    if as_items {
        return count(&truth, &pred, None, runner);
    }
    let mut counts = memory::with_capacity(len)?;
    cells.iter().for_each(|cells| counts.extend_from_slice(&cells.counts));
    let Counted { table, keys } = count(&truth, &pred, Some(Weights::Plain(&counts)), runner)?;
    Ok(Counted { table: if fractional { table.into_fractional() } else { table }, keys })
}
