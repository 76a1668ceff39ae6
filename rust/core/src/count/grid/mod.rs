//! Counts keys from small ranges: one pass, with a grid of counters for each thread.

mod weighted;
mod window;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use self::window::Window;
use super::Counted;
use super::sample::Sample;
use crate::exec::simd::{Aligned, Level, prefetch};
use crate::exec::{TASK_STEPS, ranges};
use crate::keys::{BLOCK, Extent, Key, Keys, LINE, LOOK_AHEAD, Reader, Weights};
use crate::table::grid::{Grid, Layer};
use crate::{Result, Runner};

/// Threads together get no more counters than this an item, however many cores there are.
const COUNTERS_PER_ITEM: usize = 12;

/// Counts on a grid, or returns `None` if the keys are spread too widely for one.
pub(super) fn count(
    sample: Sample,
    weights: Option<Weights>,
    runner: Runner,
) -> Result<Option<Counted>> {
    let columns = sample.columns;
    let within = |window: Option<Window>| match (window, weights) {
        (Some(window), None) => count_within(columns, window, runner),
        (Some(window), Some(weights)) => weighted::count_within(columns, weights, window, runner),
        (None, _) => Ok(None),
    };
    // A sum takes eight times the room of a counter, but hashing a weighted item is dearer too.
    let worth = if weights.is_some() { sample.items() / 4 } else { sample.items() };
    let Some(guess) = Window::guess(sample, worth) else { return Ok(None) };
    if let Some(counted) = within(Some(guess))? {
        return Ok(Some(counted));
    }
    within(Window::exact([Extent::of(columns[0], runner)?, Extent::of(columns[1], runner)?], worth))
}

/// Returns `None` if a key lies outside the window.
fn count_within(
    columns: [&dyn Keys; 2],
    window: Window,
    runner: Runner,
) -> Result<Option<Counted>> {
    let items = columns[0].len();
    let outside = AtomicBool::new(false);
    let tasks = ranges(0..items, TASK_STEPS / 2).take_while(|_| !outside.load(Relaxed));
    let most_layers =
        Grid::MOST_LAYERS.min(items.saturating_mul(COUNTERS_PER_ITEM) / window.cells());
    let layers = runner.for_steps(items).at_most(most_layers).fold(
        tasks,
        || Layer::new(window.cells()),
        |layer, items| {
            let are_inside = if let [Some(truth), Some(pred)] = columns.map(Keys::in_bytes) {
                count_bytes([&truth[items.clone()], &pred[items]], window, layer, runner.level())?
            } else {
                count_items(columns, items, window, layer, runner.level())?
            };
            if !are_inside {
                outside.store(true, Relaxed);
            }
            Ok(())
        },
    )?;
    if outside.into_inner() {
        return Ok(None);
    }
    let (table, lines) = Grid::into_table(layers, window.spans, runner)?;
    Ok(Some(Counted { table, keys: window.keys(&lines)? }))
}

/// Returns whether all the keys lay inside the window.
fn count_items(
    columns: [&dyn Keys; 2],
    items: Range<usize>,
    window: Window,
    layer: &mut Layer,
    level: Level,
) -> Result<bool> {
    level.run(
        #[inline(always)]
        || {
            let (mut truth, mut pred) =
                (Reader::new(columns[0], level), Reader::new(columns[1], level));
            let mut buffer = Aligned([0; BLOCK]);
            for block in ranges(items, BLOCK) {
                let cells = &mut buffer.0[..block.len()];
                let (truth, pred) = (truth.read(block.clone()), pred.read(block));
                if !locate(truth, pred, window, cells) {
                    return Ok(false);
                }
                if is_uniform(cells) {
                    layer.add(cells[0], cells.len() as u64)?;
                    continue;
                }
                layer.prefetch(cells);
                let (lines, rest) = cells.as_chunks::<LINE>();
                for (line, cells) in lines.iter().enumerate() {
                    prefetch(truth, LOOK_AHEAD + line * LINE);
                    prefetch(pred, LOOK_AHEAD + line * LINE);
                    layer.increment(cells)?;
                }
                layer.increment(rest)?;
            }
            Ok(true)
        },
    )
}

/// The same for keys of one byte, which need neither widening to 64 bits nor fetching ahead.
fn count_bytes(
    [truth, pred]: [&[i8]; 2],
    window: Window,
    layer: &mut Layer,
    level: Level,
) -> Result<bool> {
    let [height, width] = window.spans.map(|span| span as u32);
    // A window lies close to its keys, so offsets that wrap in 32 bits cannot land inside it.
    let [first_row, first_col] = window.firsts.map(|first| first as u32);
    level.run(
        #[inline(always)]
        || {
            let mut buffer = Aligned([0; BLOCK]);
            for (truth, pred) in truth.chunks(BLOCK).zip(pred.chunks(BLOCK)) {
                let (cells, mut last_row, mut last_col) = (&mut buffer.0[..truth.len()], 0, 0);
                for ((cell, &truth), &pred) in cells.iter_mut().zip(truth).zip(pred) {
                    let row = (truth as u32).wrapping_sub(first_row);
                    let col = (pred as u32).wrapping_sub(first_col);
                    (last_row, last_col) = (last_row.max(row), last_col.max(col));
                    *cell = row.wrapping_mul(width).wrapping_add(col);
                }
                if last_row >= height || last_col >= width {
                    return Ok(false);
                } else if is_uniform(cells) {
                    layer.add(cells[0], cells.len() as u64)?;
                } else {
                    layer.increment(cells)?;
                }
            }
            Ok(true)
        },
    )
}

/// Whether all items lie in one cell, as sorted labels mostly do.
#[inline(always)]
fn is_uniform(cells: &[u32]) -> bool {
    cells.last() == cells.first()
        && cells.iter().fold(0, |differs, cell| differs | (cell ^ cells[0])) == 0
}

/// Writes each item's cell, and returns whether all lie inside the window.
#[inline(always)]
fn locate(truth: &[Key], pred: &[Key], window: Window, cells: &mut [u32]) -> bool {
    let [height, width] = window.spans.map(|span| span as u32);
    // The two halves of an offset are checked apart, since vectors of 32 bits go twice as far.
    let (mut all_bits, mut last_row, mut last_col) = (0, 0, 0);
    for ((cell, &truth), &pred) in cells.iter_mut().zip(truth).zip(pred) {
        let (row, col) =
            (truth.wrapping_sub(window.firsts[0]), pred.wrapping_sub(window.firsts[1]));
        all_bits |= row | col;
        (last_row, last_col) = (last_row.max(row as u32), last_col.max(col as u32));
        *cell = (row as u32).wrapping_mul(width).wrapping_add(col as u32);
    }
    all_bits >> u32::BITS == 0 && last_row < height && last_col < width
}
