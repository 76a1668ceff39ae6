//! Sums the weights of keys from small ranges on grids of floats.
//!
//! The items are cut into lanes, each with its own grid. Their number depends only on the input,
//! so fractions are added in one order on any number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::locate;
use super::window::Window;
use crate::count::Counted;
use crate::exec::simd::{Aligned, bit_mask, prefetch, set_bits};
use crate::exec::{TASK_STEPS, ranges};
use crate::keys::{BLOCK, Keys, LINE, LOOK_AHEAD, Reader, WeightCheck, Weights};
use crate::table::{Cells, Table};
use crate::{Result, Runner, memory};

/// Enough to keep any usual number of cores busy to the end.
const MOST_LANES: usize = 64;
/// The cells of all lanes, where there are more than two: 16 MB.
const MOST_CELLS: usize = 1 << 21;

/// Returns `None` if a key lies outside the window.
pub(super) fn count_within(
    columns: [&dyn Keys; 2],
    weights: Weights,
    window: Window,
    runner: Runner,
) -> Result<Option<Counted>> {
    let (items, cells) = (weights.len(), window.cells());
    let lanes = (items / cells.max(TASK_STEPS)).clamp(1, (MOST_CELLS / cells).clamp(2, MOST_LANES));
    let outside = AtomicBool::new(false);
    let lanes = runner.map(ranges(0..items, items.div_ceil(lanes)), |items| {
        let mut lane = Lane { sums: memory::zeroed(cells)?, check: WeightCheck::default() };
        for (task, items) in ranges(items, TASK_STEPS).enumerate() {
            if task > 0 {
                runner.check()?;
            }
            if outside.load(Relaxed) || !lane.add(columns, weights, items, window, runner)? {
                outside.store(true, Relaxed);
                break;
            }
        }
        Ok(lane)
    })?;
    if outside.into_inner() {
        return Ok(None);
    }
    let mut lanes = lanes.into_iter();
    let mut all = lanes.next().expect("a window has items");
    for lane in lanes {
        runner.check()?;
        all.check.merge(lane.check)?;
        all.sums.iter_mut().zip(lane.sums).for_each(|(sum, more)| *sum += more);
    }
    all.into_table(window, runner).map(Some)
}

struct Lane {
    sums: Vec<f64>,
    check: WeightCheck,
}

impl Lane {
    /// Returns whether all the keys lay inside the window.
    fn add(
        &mut self,
        columns: [&dyn Keys; 2],
        weights: Weights,
        items: Range<usize>,
        window: Window,
        runner: Runner,
    ) -> Result<bool> {
        let (level, sums) = (runner.level(), &mut self.sums[..]);
        let plain = if let Weights::Plain(plain) = weights { plain } else { &[] };
        level.run(
            #[inline(always)]
            || {
                let (mut truth, mut pred) =
                    (Reader::new(columns[0], level), Reader::new(columns[1], level));
                let (mut cells, mut buffer) = (Aligned([0; BLOCK]), Aligned([0.0; BLOCK]));
                for block in ranges(items, BLOCK) {
                    let (cells, first) = (&mut cells.0[..block.len()], block.start);
                    let (truth, pred) = (truth.read(block.clone()), pred.read(block.clone()));
                    if !locate(truth, pred, window, cells) {
                        return Ok(false);
                    }
                    let weights = weights.read(block, &mut buffer.0, level);
                    self.check.admit_all(weights)?;
                    for (line, (cells, weights)) in
                        cells.chunks(LINE).zip(weights.chunks(LINE)).enumerate()
                    {
                        let ahead = LOOK_AHEAD + line * LINE;
                        prefetch(truth, ahead);
                        prefetch(pred, ahead);
                        prefetch(plain, first + ahead);
                        cells
                            .iter()
                            .zip(weights)
                            .for_each(|(&cell, weight)| sums[cell as usize] += weight);
                    }
                }
                Ok(true)
            },
        )
    }

    /// The sums are closed up in place, which spares a large grid a second buffer.
    fn into_table(mut self, window: Window, runner: Runner) -> Result<Counted> {
        let filled = self.sums.iter().filter(|&&sum| sum > 0.0).count();
        let (mut rows, mut cols) = (memory::with_capacity(filled)?, memory::with_capacity(filled)?);
        for (row, line) in (0..).zip(ranges(0..self.sums.len(), window.spans[1])) {
            runner.check_at(row as usize * BLOCK + BLOCK - 1)?;
            // Whether a cell is empty cannot be predicted, so no branch depends on it.
            for word in ranges(line.clone(), 64) {
                let sums = &self.sums[word.clone()];
                for bit in set_bits(bit_mask(sums.len(), |bit| sums[bit] > 0.0)) {
                    self.sums[cols.len()] = self.sums[word.start + bit];
                    cols.push((word.start + bit - line.start) as u32);
                }
            }
            rows.resize(cols.len(), row);
        }
        self.sums.truncate(filled);
        self.sums.shrink_to_fit();
        let cells = Cells { lines: [rows, cols], counts: self.sums };
        let (table, lines) =
            Table::of_lines(cells, window.spans, |_, _| false, self.check.fractional, runner)?;
        Ok(Counted { table, keys: window.keys(&lines)? })
    }
}
