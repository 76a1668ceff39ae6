//! Adds tables whose lines have keys in common.

use super::{Counted, count};
use crate::exec::TASK_STEPS;
use crate::keys::{Key, Numbers, Weights};
use crate::table::{Side, Table};
use crate::{Error, Result, Runner, memory};

/// The sum of tables, given for each side the keys of all their lines, table after table.
pub fn merge(tables: &[&Table], keys: [&[Key]; 2], runner: Runner) -> Result<Counted> {
    let cells = runner.at_most(1).map(tables.iter(), |table| table.cells(runner))?;
    let len = cells.iter().map(|cells| cells.counts.len()).sum();
    let of_side = |side: Side| {
        let (mut keys, mut column) = (keys[side as usize], memory::with_capacity(len)?);
        for (table, cells) in tables.iter().zip(&cells) {
            let own = keys.split_off(..table.sums(side).len());
            let own = own.ok_or(Error::MalformedTable("a line has no key"))?;
            for lines in cells.lines[side as usize].chunks(TASK_STEPS) {
                runner.check()?;
                column.extend(lines.iter().map(|&line| own[line as usize]));
            }
        }
        Ok(Numbers(column))
    };
    let [truth, pred] = runner.for_steps(len).both(Side::BOTH, of_side)?;
    let mut counts = memory::with_capacity(len)?;
    cells.iter().for_each(|cells| counts.extend_from_slice(&cells.counts));
    let Counted { table, keys } = count(&truth, &pred, Some(Weights::Plain(&counts)), runner)?;
    let fractional = tables.iter().any(|table| table.is_fractional());
    Ok(Counted { table: if fractional { table.into_fractional() } else { table }, keys })
}
