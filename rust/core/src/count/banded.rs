//! Counts keys whose ranges are too wide for a grid, but narrow enough to index one row of it.
//!
//! Items are sorted into bands of rows, and within a band by row. Each row is then counted on one
//! line of counters. Nothing is hashed, so a few giant clusters cost no more than any others.

use std::ops::Range;

use super::Counted;
use super::partners::{self, Partner};
use super::sample::Sample;
use crate::exec::simd::{Level, prefetch, set_bits};
use crate::exec::{TASK_STEPS, ranges};
use crate::keys::{BLOCK, Extent, Key, Keys, Reader};
use crate::table::{Cells, Table};
use crate::{Error, Result, Runner, memory};

/// Items sorted into bands at a time, within the second-level cache.
const STRETCH: usize = 1 << 15;
/// A band of about this many items is counted within that cache too.
const BAND_ITEMS: usize = 1 << 12;
/// With more bands, a stretch holds too few items of each to read them efficiently.
const MOST_BAND_BITS: u32 = 10;
/// Past this, a thread's line of counters outgrows the cache, and hashing is faster.
const MOST_COLS: usize = 1 << 20;
/// An item costs about as much as this many on a grid.
const STEPS_PER_ITEM: usize = 4;

/// The low bits of a row are its band, which spreads large neighbouring clusters over the threads.
/// Its other bits and the column make one word.
#[derive(Clone, Copy)]
struct Layout {
    firsts: [Key; 2],
    spans: [usize; 2],
    band_bits: u32,
    col_bits: u32,
}

impl Layout {
    fn of(extents: [Extent; 2], items: usize) -> Option<Self> {
        let spans = extents.map(Extent::span);
        if spans[0] > items || spans[1] > items.min(MOST_COLS) {
            return None;
        }
        let [row_bits, col_bits] = spans.map(|span| span.next_power_of_two().ilog2());
        let needed = (row_bits + col_bits).saturating_sub(u32::BITS);
        let band_bits = (items / BAND_ITEMS + 1).ilog2().min(MOST_BAND_BITS).max(needed);
        let firsts = extents.map(|extent| extent.min);
        (band_bits <= MOST_BAND_BITS).then_some(Self { firsts, spans, band_bits, col_bits })
    }

    /// Sorts the words of some items by band, and returns where each band starts.
    fn sort(
        self,
        columns: [&dyn Keys; 2],
        items: Range<usize>,
        (unsorted, bands, partners): &mut (Vec<u32>, Vec<u16>, Vec<Partner>),
        words: &mut [u32],
        level: Level,
    ) -> Result<Vec<u32>> {
        let (unsorted, bands) = (&mut unsorted[..words.len()], &mut bands[..words.len()]);
        let is_inside = level.run(
            #[inline(always)]
            || {
                let (mut truth, mut pred) =
                    (Reader::new(columns[0], level), Reader::new(columns[1], level));
                let (mut high_bits, mut last) = (0, [0; 2]);
                let outputs = unsorted.chunks_mut(BLOCK).zip(bands.chunks_mut(BLOCK));
                for (block, (words, bands)) in ranges(items, BLOCK).zip(outputs) {
                    let keys = truth.read(block.clone()).iter().zip(pred.read(block));
                    for ((word, band), (truth, pred)) in words.iter_mut().zip(bands).zip(keys) {
                        let (row, col) =
                            (truth.wrapping_sub(self.firsts[0]), pred.wrapping_sub(self.firsts[1]));
                        high_bits |= row | col;
                        let (row, col) = (row as u32, col as u32);
                        last = [last[0].max(row), last[1].max(col)];
                        *word = row >> self.band_bits << self.col_bits | col;
                        *band = (row & ((1 << self.band_bits) - 1)) as u16;
                    }
                }
                high_bits >> u32::BITS == 0
                    && (0..2).all(|side| (last[side] as usize) < self.spans[side])
            },
        );
        if !is_inside {
            return Err(Error::LabelsChanged);
        }
        let left =
            if partners.is_empty() { unsorted.len() } else { self.sift(unsorted, bands, partners) };
        let (unsorted, bands) = (&unsorted[..left], &bands[..left]);
        // Shifted up by one, so that the cursors of the second pass end as the starts.
        let mut starts: Vec<u32> = memory::zeroed((1 << self.band_bits) + 2)?;
        bands.iter().for_each(|&band| starts[usize::from(band) + 2] += 1);
        (2..starts.len()).for_each(|band| starts[band] += starts[band - 1]);
        let cursors = &mut starts[1..];
        for (&word, &band) in unsorted.iter().zip(bands) {
            let cursor = &mut cursors[usize::from(band)];
            words[*cursor as usize] = word;
            *cursor += 1;
        }
        Ok(starts)
    }

    /// Counts the items that are with their row's partner. The others move up, and are returned as a number.
    fn sift(self, words: &mut [u32], bands: &mut [u16], partners: &mut [Partner]) -> usize {
        let mut left = 0;
        for at in 0..words.len() {
            let (word, band) = (words[at], bands[at]);
            let partner =
                &mut partners[(word >> self.col_bits << self.band_bits | u32::from(band)) as usize];
            let is_there = partner.col == word & ((1 << self.col_bits) - 1);
            partner.items += u32::from(is_there);
            (words[left], bands[left]) = (word, band);
            left += usize::from(!is_there);
        }
        left
    }
}

/// Returns `None` if the keys are spread too widely. There are fewer than 2^32 items.
pub(super) fn count(sample: Sample, runner: Runner) -> Result<Option<Counted>> {
    let (columns, items) = (sample.columns, sample.items());
    if Layout::of(sample.extents, items).is_none() {
        return Ok(None);
    }
    let extents = [Extent::of(columns[0], runner)?, Extent::of(columns[1], runner)?];
    let Some(layout) = Layout::of(extents, items) else { return Ok(None) };
    let runner = runner.for_steps(STEPS_PER_ITEM * items);
    let mut words: Vec<u32> = memory::zeroed(items)?;
    let mut partners = partners::guess(sample, layout.firsts, layout.spans[0], runner.level())?;
    let mut starts = memory::collect(words.chunks(STRETCH).map(|_| Vec::new()))?;
    let sorted = runner.fold(
        ranges(0..items, STRETCH).zip(words.chunks_mut(STRETCH)).zip(&mut starts),
        || {
            let (len, own) = (STRETCH.min(items), memory::collect(partners.iter().copied())?);
            Ok((memory::zeroed(len)?, memory::zeroed(len)?, own))
        },
        |scratch, ((items, words), starts)| {
            *starts = layout.sort(columns, items, scratch, words, runner.level())?;
            Ok(())
        },
    );
    if matches!(sorted, Err(Error::LabelsChanged)) {
        return Ok(None);
    }
    for (.., own) in sorted? {
        partners.iter_mut().zip(own).for_each(|(partner, own)| partner.items += own.items);
    }
    let mut bands = memory::collect((0..1 << layout.band_bits).map(|_| Band::default()))?;
    let counters = runner.fold(
        bands.iter_mut().enumerate(),
        || Counter::new(layout),
        |counter, (index, band)| {
            let parts = words
                .chunks(STRETCH)
                .zip(&starts)
                .map(|(words, starts)| &words[starts[index] as usize..starts[index + 1] as usize]);
            *band = counter.count(index as u32, &memory::collect(parts)?, &partners, runner)?;
            Ok(())
        },
    )?;
    drop(words);
    tabulate(&bands, &counters, layout, runner).map(Some)
}

/// The non-zero cells of a band, row by row.
#[derive(Default)]
struct Band {
    rows: Vec<Row>,
    /// The column and the count of each.
    cells: Vec<[u32; 2]>,
}

struct Row {
    offset: u32,
    sum: u32,
    cells: u32,
}

/// One thread's working space.
struct Counter {
    layout: Layout,
    /// For each column, its count in the current row, and in all rows before.
    line: Vec<[u32; 2]>,
    ends: Vec<u32>,
    cols: Vec<u32>,
    cells: Vec<[u32; 2]>,
}

impl Counter {
    fn new(layout: Layout) -> Result<Self> {
        let (line, ends) = (
            memory::zeroed(layout.spans[1])?,
            memory::zeroed((layout.spans[0] >> layout.band_bits) + 2)?,
        );
        Ok(Self { layout, line, ends, cols: Vec::new(), cells: Vec::new() })
    }

    fn count(
        &mut self,
        band: u32,
        parts: &[&[u32]],
        partners: &[Partner],
        runner: Runner,
    ) -> Result<Band> {
        let Layout { band_bits, col_bits, .. } = self.layout;
        let (ends, line) = (&mut self.ends[..], &mut self.line[..]);
        ends.fill(0);
        for (index, part) in parts.iter().enumerate() {
            prefetch(parts.get(index + 2).unwrap_or(part), 0);
            part.iter().for_each(|&word| ends[(word >> col_bits) as usize + 1] += 1);
        }
        (1..ends.len()).for_each(|row| ends[row] += ends[row - 1]);
        let items = ends[ends.len() - 1] as usize;
        if self.cols.len() < items {
            self.cols = memory::zeroed(items + items / 4)?;
        }
        let cols = &mut self.cols[..items];
        runner.check()?;
        for &word in parts.iter().copied().flatten() {
            let cursor = &mut ends[(word >> col_bits) as usize];
            cols[*cursor as usize] = word & ((1 << col_bits) - 1);
            *cursor += 1;
        }
        cols.iter()
            .take(if line.len() > TASK_STEPS { BAND_ITEMS } else { 0 })
            .for_each(|&col| prefetch(line, col as usize));
        let mut rows = memory::with_capacity(ends.len().min(items + partners.len()))?;
        self.cells.clear();
        let mut start = 0;
        for (row, &end) in (0..).zip(&*ends) {
            let (cols, before) = (&cols[start..end as usize], self.cells.len());
            let offset = row << band_bits | band;
            let partner = partners.get(offset as usize).filter(|partner| partner.items > 0);
            if cols.is_empty() && partner.is_none() {
                continue;
            }
            self.cells.try_reserve(1 + cols.len().min(line.len()))?;
            let mut sum = cols.len() as u32;
            if let Some(&Partner { col, items }) = partner {
                self.cells.push([col, 0]);
                (line[col as usize][0], sum) = (items, sum + items);
            }
            for cols in cols.chunks(64) {
                // Whether a column is new cannot be predicted, so no branch depends on it.
                let mut is_new = 0;
                for (bit, &col) in cols.iter().enumerate() {
                    let count = &mut line[col as usize][0];
                    is_new |= u64::from(*count == 0) << bit;
                    *count += 1;
                }
                set_bits(is_new).for_each(|bit| self.cells.push([cols[bit], 0]));
            }
            for [col, count] in &mut self.cells[before..] {
                let [own, earlier] = line[*col as usize];
                (*count, line[*col as usize]) = (own, [0, earlier + own]);
            }
            let cells = (self.cells.len() - before) as u32;
            rows.push(Row { offset, sum, cells });
            start = end as usize;
        }
        Ok(Band { rows, cells: memory::collect(self.cells.iter().copied())? })
    }
}

fn tabulate(
    bands: &[Band],
    counters: &[Counter],
    layout: Layout,
    runner: Runner,
) -> Result<Counted> {
    let mut ranks: Vec<u32> = memory::zeroed(layout.spans[1])?;
    runner.map(ranks.chunks_mut(TASK_STEPS).enumerate(), |(task, sums)| {
        for counter in counters {
            sums.iter_mut()
                .zip(&counter.line[task * TASK_STEPS..])
                .for_each(|(sum, col)| *sum += col[1]);
        }
        Ok(())
    })?;
    let cols = ranks.iter().filter(|&&sum| sum > 0).count();
    let (mut col_keys, mut col_sums) = (memory::with_capacity(cols)?, memory::with_capacity(cols)?);
    for (offset, rank) in (0..).zip(&mut ranks).filter(|(_, sum)| **sum > 0) {
        col_sums.push(f64::from(std::mem::replace(rank, col_keys.len() as u32)));
        col_keys.push(layout.firsts[1] + offset);
    }
    let heights = || bands.iter().map(|band| band.rows.len());
    let row_ends = memory::running_sums(heights())?;
    let (mut row_keys, mut row_sums) =
        (memory::zeroed(heights().sum())?, memory::zeroed(heights().sum())?);
    let mut cells = Cells::zeroed(bands.iter().map(|band| band.cells.len()).sum())?;
    let rows =
        memory::pieces(&mut row_keys, heights()).zip(memory::pieces(&mut row_sums, heights()));
    let outputs = rows.zip(cells.pieces(bands.iter().map(|band| band.cells.len())));
    runner.map(
        bands.iter().zip(row_ends).zip(outputs),
        |((band, end), ((keys, sums), output))| {
            let ([mut rows, cols], counts) = output;
            for (index, row) in band.rows.iter().enumerate() {
                (keys[index], sums[index]) =
                    (layout.firsts[0] + Key::from(row.offset), row.sum.into());
                let own = rows.split_off_mut(..row.cells as usize).expect("the cells were counted");
                own.fill((end - band.rows.len() + index) as u32);
            }
            for (&[offset, items], (col, count)) in
                band.cells.iter().zip(cols.iter_mut().zip(counts))
            {
                (*col, *count) = (ranks[offset as usize], items.into());
            }
            Ok(())
        },
    )?;
    let table = Table::from_parts(cells, [row_sums, col_sums], false)?;
    Ok(Counted { table, keys: [row_keys, col_keys] })
}
