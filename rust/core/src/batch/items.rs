//! Leads from the table back to the items.

use hashbrown::HashMap;

use crate::exec::{TASK_STEPS, ranges};
use crate::keys::{BLOCK, Extent, Key, Keys, Numbers, Reader};
use crate::{Error, Result, Runner, memory};

/// A grid of this many values stays in the second-level cache, however few of them are given.
const CACHED_CELLS: usize = 1 << 16;
/// A larger grid is used while it takes no more memory than a hash table would.
const CELLS_PER_VALUE: usize = 4;

/// For each item, the value that is given for its pair of keys, or else `absent`.
pub fn spread(
    columns: [&dyn Keys; 2],
    keys: [&[Key]; 2],
    values: &[i64],
    absent: i64,
    runner: Runner,
) -> Result<Vec<i64>> {
    if columns[0].len() != columns[1].len() {
        return Err(Error::LengthMismatch(columns[0].len(), columns[1].len()));
    }
    let extents = [Extent::of(&Numbers(keys[0]), runner)?, Extent::of(&Numbers(keys[1]), runner)?];
    let [height, width] = extents.map(Extent::span);
    let given = keys[0].iter().zip(keys[1]).zip(values);
    if height.saturating_mul(width) > CACHED_CELLS.max(CELLS_PER_VALUE * values.len()) {
        let mut map = HashMap::new();
        map.try_reserve(values.len())?;
        for (step, ((&row, &col), &value)) in given.enumerate() {
            runner.check_at(step)?;
            map.insert((row, col), value);
        }
        return for_each_item(
            columns,
            |row, col| map.get(&(row, col)).copied().unwrap_or(absent),
            runner,
        );
    }
    let mut grid = memory::collect((0..height * width + 1).map(|_| absent))?;
    let cell = |row: Key, col: Key| {
        let (row, col) =
            (row.wrapping_sub(extents[0].min) as usize, col.wrapping_sub(extents[1].min) as usize);
        if row < height && col < width { row * width + col } else { height * width }
    };
    given.for_each(|((&row, &col), &value)| grid[cell(row, col)] = value);
    for_each_item(columns, |row, col| grid[cell(row, col)], runner)
}

fn for_each_item(
    columns: [&dyn Keys; 2],
    value: impl Fn(Key, Key) -> i64 + Sync,
    runner: Runner,
) -> Result<Vec<i64>> {
    let items = columns[0].len();
    let mut values = memory::zeroed(items)?;
    runner.for_steps(items).map(
        ranges(0..items, TASK_STEPS).zip(values.chunks_mut(TASK_STEPS)),
        |(items, values)| {
            let [mut truth, mut pred] = columns.map(|column| Reader::new(column, runner.level()));
            for (block, values) in ranges(items, BLOCK).zip(values.chunks_mut(BLOCK)) {
                let keys = truth.read(block.clone()).iter().zip(pred.read(block));
                values
                    .iter_mut()
                    .zip(keys)
                    .for_each(|(found, (&row, &col))| *found = value(row, col));
            }
            Ok(())
        },
    )?;
    Ok(values)
}
