//! A table held as a grid of one-byte counters, as counting leaves it.
//!
//! Most measures need only sums and sizes, which vector instructions read straight off the grid.
//! The non-zero cells are listed only for those that need them.

use std::ops::Range;

use hashbrown::HashMap;

use super::sizes::SizeCounter;
use super::{Cells, Sizes, Table};
use crate::exec::ranges;
use crate::exec::simd::{bit_mask, prefetch, set_bits};
use crate::{Result, Runner, memory};

/// Cells summed across the layers at a time: they stay in the first-level cache.
const BAND_CELLS: usize = 1 << 13;
/// Cells that vector instructions scan in the time of one simple step.
const CELLS_PER_STEP: usize = 4;
/// A layer larger than this outgrows a core's share of the last-level cache.
const UNCACHED_CELLS: usize = 1 << 23;

/// One thread's counts.
pub(crate) struct Layer {
    counters: Vec<u8>,
    /// What did not fit the counters.
    carries: HashMap<u32, u64>,
}

impl Layer {
    pub fn new(cells: usize) -> Result<Self> {
        Ok(Self { counters: memory::zeroed(cells)?, carries: HashMap::new() })
    }

    /// Starts to fetch these counters all at once, where the cache cannot hold the grid.
    #[inline(always)]
    pub fn prefetch(&self, cells: &[u32]) {
        if self.counters.len() > UNCACHED_CELLS {
            cells.iter().for_each(|&cell| prefetch(&self.counters, cell as usize));
        }
    }

    #[inline(always)]
    pub fn increment(&mut self, cells: &[u32]) -> Result<()> {
        let counters = &mut self.counters[..];
        for &cell in cells {
            let counter = &mut counters[cell as usize];
            *counter = counter.wrapping_add(1);
            if *counter == 0 {
                carry(&mut self.carries, cell, 1 << u8::BITS)?;
            }
        }
        Ok(())
    }

    /// Sets the empty counters from `start` on to whole counts, and returns how many did not fit.
    #[inline(always)]
    pub fn set(&mut self, start: usize, counts: &[f64]) -> Result<usize> {
        /// Adding this leaves a whole number in the low bits. A cast would be scalar.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let is_large = |count: f64| count > u8::MAX.into();
        let mut large = 0;
        for (counter, &count) in self.counters[start..].iter_mut().zip(counts) {
            *counter = if is_large(count) { 0 } else { (count + ROUNDER).to_bits() as u8 };
            large += usize::from(is_large(count));
        }
        if large > 0 {
            for (cell, &count) in (start..).zip(counts).filter(|each| is_large(*each.1)) {
                self.add(cell as u32, count as u64)?;
            }
        }
        Ok(large)
    }

    pub fn add(&mut self, cell: u32, count: u64) -> Result<()> {
        carry(&mut self.carries, cell, count)
    }
}

#[cold]
fn carry(carries: &mut HashMap<u32, u64>, cell: u32, count: u64) -> Result<()> {
    carries.try_reserve(1)?;
    *carries.entry(cell).or_default() += count;
    Ok(())
}

/// The layers of all threads.
pub(crate) struct Grid {
    layers: Vec<Layer>,
    /// The whole counts of the cells that had carries, in order. Their counters are cleared.
    large: Vec<(u32, u64)>,
    shape: [usize; 2],
    /// The grid's rows and columns that are not empty.
    pub lines: [Vec<u32>; 2],
}

/// One thread's part of the sums and sizes.
struct Summary {
    band: Vec<u16>,
    col_sums: Vec<u64>,
    sizes: SizeCounter,
}

impl Grid {
    /// The counters of this many layers can be summed in 16 bits.
    pub const MOST_LAYERS: usize = 256;

    /// The table, and the grid row of each of its rows, and likewise for columns.
    pub fn into_table(
        mut layers: Vec<Layer>,
        shape: [usize; 2],
        runner: Runner,
    ) -> Result<(Table, [Vec<u32>; 2])> {
        let large = take_large(&mut layers)?;
        let mut grid = Self { layers, large, shape, lines: Default::default() };
        let (sums, sizes) = grid.summarize(runner)?;
        let ((rows, row_sums), (cols, col_sums)) = (non_empty(&sums[0])?, non_empty(&sums[1])?);
        let lines =
            [memory::collect(rows.iter().copied())?, memory::collect(cols.iter().copied())?];
        grid.lines = [rows, cols];
        Ok((Table::from_grid(grid, [row_sums, col_sums], sizes), lines))
    }

    fn bands(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        ranges(0..self.shape[0], self.band_rows())
    }

    fn band_rows(&self) -> usize {
        (BAND_CELLS / self.shape[1]).clamp(1, self.shape[0])
    }

    /// The counters of some rows, summed over the layers.
    #[inline(always)]
    fn read_band<'a>(&self, rows: &Range<usize>, buffer: &'a mut [u16]) -> &'a [u16] {
        let cells = rows.start * self.shape[1]..rows.end * self.shape[1];
        let band = &mut buffer[..cells.len()];
        band.fill(0);
        for layer in &self.layers {
            let counters = &layer.counters[cells.clone()];
            band.iter_mut().zip(counters).for_each(|(sum, &count)| *sum += u16::from(count));
        }
        band
    }

    fn summarize(&self, runner: Runner) -> Result<([Vec<u64>; 2], Sizes)> {
        let [height, width] = self.shape;
        let mut row_sums: Vec<u64> = memory::zeroed(height)?;
        let tasks = self.bands().zip(row_sums.chunks_mut(self.band_rows()));
        let start = || {
            let band = memory::zeroed(self.band_rows() * width)?;
            Ok(Summary { band, col_sums: memory::zeroed(width)?, sizes: SizeCounter::new() })
        };
        let runner = runner.for_steps(height * width / CELLS_PER_STEP);
        let mut summaries = runner.fold(tasks, start, |summary, (rows, row_sums)| {
            runner.level().run(
                #[inline(always)]
                || {
                    let band = self.read_band(&rows, &mut summary.band);
                    for (row_sum, row) in row_sums.iter_mut().zip(band.chunks_exact(width)) {
                        let mut sum = 0;
                        for (col_sum, &count) in summary.col_sums.iter_mut().zip(row) {
                            *col_sum += u64::from(count);
                            sum += u64::from(count);
                        }
                        *row_sum = sum;
                    }
                    count_sizes(band, &mut summary.sizes)
                },
            )
        })?;
        let Summary { mut col_sums, mut sizes, .. } = summaries.swap_remove(0);
        for summary in summaries {
            col_sums.iter_mut().zip(summary.col_sums).for_each(|(sum, more)| *sum += more);
            sizes.merge(&summary.sizes)?;
        }
        for &(cell, count) in &self.large {
            row_sums[cell as usize / width] += count;
            col_sums[cell as usize % width] += count;
            sizes.add(count as f64)?;
        }
        Ok(([row_sums, col_sums], sizes.finish()?))
    }

    /// The table's line for each of the grid's.
    fn ranks(&self, side: usize) -> Result<Vec<u32>> {
        let mut ranks = memory::zeroed(self.shape[side])?;
        (0..).zip(&self.lines[side]).for_each(|(rank, &line)| ranks[line as usize] = rank);
        Ok(ranks)
    }

    /// Visits the non-zero cells, in the order of [`Self::cells`].
    #[inline(always)]
    pub fn for_each_cell(
        &self,
        runner: Runner,
        mut visit: impl FnMut([u32; 2], f64),
    ) -> Result<()> {
        let (width, row_ranks, col_ranks) = (self.shape[1], self.ranks(0)?, self.ranks(1)?);
        let mut buffer = memory::zeroed(self.band_rows() * width)?;
        runner.level().run(
            #[inline(always)]
            || {
                for rows in self.bands() {
                    runner.check()?;
                    let band = self.read_band(&rows, &mut buffer);
                    for (&row, counts) in row_ranks[rows].iter().zip(band.chunks_exact(width)) {
                        for (counts, cols) in counts.chunks(64).zip(col_ranks.chunks(64)) {
                            for i in set_bits(bit_mask(counts.len(), |i| counts[i] > 0)) {
                                visit([row, cols[i]], counts[i].into());
                            }
                        }
                    }
                }
                for &(cell, count) in &self.large {
                    visit(
                        [row_ranks[cell as usize / width], col_ranks[cell as usize % width]],
                        count as f64,
                    );
                }
                Ok(())
            },
        )
    }

    /// Lists the non-zero cells.
    pub fn cells(&self, runner: Runner) -> Result<Cells> {
        let [height, width] = self.shape;
        let (row_ranks, col_ranks) = (self.ranks(0)?, self.ranks(1)?);
        let runner = runner.for_steps(height * width / CELLS_PER_STEP);
        let buffer = || memory::zeroed(self.band_rows() * width);
        let lengths = runner.map_with(self.bands(), buffer, |buffer, rows| {
            Ok(runner.level().run(
                #[inline(always)]
                || {
                    self.read_band(&rows, buffer)
                        .iter()
                        .map(|&count| u32::from(count > 0))
                        .sum::<u32>() as usize
                },
            ))
        })?;
        let listed: usize = lengths.iter().sum();
        let mut cells = Cells::zeroed(listed + self.large.len())?;
        let tasks = self.bands().zip(cells.pieces(lengths.iter().copied()));
        runner.map_with(tasks, buffer, |buffer, (rows, ([out_rows, out_cols], out_counts))| {
            runner.level().run(
                #[inline(always)]
                || {
                    let (band, mut len) = (self.read_band(&rows, buffer), 0);
                    for (&row, counts) in row_ranks[rows].iter().zip(band.chunks_exact(width)) {
                        for (counts, cols) in counts.chunks(64).zip(col_ranks.chunks(64)) {
                            for i in set_bits(bit_mask(counts.len(), |i| counts[i] > 0)) {
                                (out_rows[len], out_cols[len], out_counts[len]) =
                                    (row, cols[i], counts[i].into());
                                len += 1;
                            }
                        }
                    }
                },
            );
            Ok(())
        })?;
        for (index, &(cell, count)) in (listed..).zip(&self.large) {
            cells.lines[0][index] = row_ranks[cell as usize / width];
            cells.lines[1][index] = col_ranks[cell as usize % width];
            cells.counts[index] = count as f64;
        }
        Ok(cells)
    }
}

/// Moves the whole count of every cell that has a carry out of the layers.
fn take_large(layers: &mut [Layer]) -> Result<Vec<(u32, u64)>> {
    let mut large = memory::with_capacity(layers.iter().map(|layer| layer.carries.len()).sum())?;
    layers.iter_mut().for_each(|layer| large.extend(std::mem::take(&mut layer.carries)));
    large.sort_unstable_by_key(|&(cell, _)| cell);
    large.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        kept.1 += if same { next.1 } else { 0 };
        same
    });
    for (cell, count) in &mut large {
        for layer in &mut *layers {
            *count += u64::from(std::mem::take(&mut layer.counters[*cell as usize]));
        }
    }
    Ok(large)
}

/// A large grid is mostly zeros, ones and twos: vectors count those, and find the rest.
#[inline(always)]
fn count_sizes(band: &[u16], sizes: &mut SizeCounter) -> Result<()> {
    for counts in band.chunks(BAND_CELLS) {
        for size in 1..=2 {
            let copies: u16 = counts.iter().map(|&count| u16::from(count == size)).sum();
            sizes.add_small(size.into(), copies.into());
        }
    }
    let (words, rest) = band.as_chunks::<32>();
    for counts in words {
        if counts.iter().fold(0, |most, &count| count.max(most)) > 2 {
            for i in set_bits(bit_mask(32, |i| counts[i] > 2)) {
                sizes.add_whole(counts[i])?;
            }
        }
    }
    rest.iter().filter(|&&count| count > 2).try_for_each(|&count| sizes.add_whole(count))
}

/// The positions and values of the non-zero sums.
fn non_empty(sums: &[u64]) -> Result<(Vec<u32>, Vec<f64>)> {
    let len = sums.iter().filter(|&&sum| sum > 0).count();
    let mut kept = (memory::with_capacity(len)?, memory::with_capacity(len)?);
    kept.extend(
        (0..).zip(sums).filter(|(_, sum)| **sum > 0).map(|(line, &sum)| (line, sum as f64)),
    );
    Ok(kept)
}
