//! Counts keys whose ranges fit 32 bits, where few items share a cell.
//!
//! This is hashed counting with a third of the memory traffic: an item is one word, and goes to
//! its partition without first being condensed.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::arena::Store;
use super::condensed;
use super::partition::{Batch, partitions_for, tally_partitions};
use super::tabulate::tabulate;
use super::tally::Tally;
use crate::count::Counted;
use crate::count::sample::Sample;
use crate::exec::ranges;
use crate::exec::simd::Level;
use crate::keys::{BLOCK, Key, Keys, Reader};
use crate::table::Side;
use crate::{Result, Runner, memory};

/// The words of this many items are sorted by partition within the second-level cache.
const LEAST_STRETCH: usize = 1 << 14;
/// With fewer words of a partition in each stretch, they are too scattered to read efficiently.
const WORDS_PER_PART: usize = 64;
/// All words are held at once, so they may take a gigabyte. Hashed counting works in rounds.
const MOST_ITEMS: usize = 1 << 27;
/// Hashed counting condenses repeats, which pays where a sample meets each pair this often.
const OFTEN: usize = 4;
/// Looking for repeats in one item of so many does not show in the time.
const ITEMS_PER_SAMPLED: usize = 64;
/// An item costs about as much as this many on a grid.
const STEPS_PER_ITEM: usize = 4;

/// Whether all items can be held as words, and repeat too seldom to be condensed first.
pub(in crate::count) fn suits(sample: Sample, level: Level) -> Result<bool> {
    let Some(packing) = Packing::around(sample) else { return Ok(false) };
    Ok(sample.items() <= MOST_ITEMS
        && (sample.is_whole() || !repeats_often(sample, packing, level)?))
}

/// Returns `None` if the keys are too widely spread.
pub(in crate::count) fn count(sample: Sample, runner: Runner) -> Result<Option<Counted>> {
    let Some(packing) = Packing::around(sample) else { return Ok(None) };
    let items = sample.items();
    let runner = runner.for_steps(STEPS_PER_ITEM * items);
    let partitions = partitions_for(items);
    let stretch = LEAST_STRETCH.max(WORDS_PER_PART * partitions).min(items);
    let stretches = ranges(0..items, stretch);
    let (mut word_store, mut cell_store) = (Store::new(), Store::new());
    let arena = word_store.open(stretches.len(), items)?;
    let outside = AtomicBool::new(false);
    let batches = runner.map_with(
        stretches,
        || memory::zeroed(stretch),
        |words, items| {
            let words = &mut words[..items.len()];
            if outside.load(Relaxed) || !packing.pack(sample.columns, items, words, runner.level())
            {
                outside.store(true, Relaxed);
                return Ok(None);
            }
            Batch::new(words.iter().copied(), words.len(), partitions, &arena).map(Some)
        },
    )?;
    if outside.into_inner() {
        return Ok(None);
    }
    let batches =
        memory::collect(batches.into_iter().map(|batch| batch.expect("none is missing")))?;
    let parts = tally_partitions(&batches, partitions, &mut cell_store, runner)?;
    drop(batches);
    drop(word_store);
    tabulate(&parts, |word, side| packing.key(word, side), false, runner).map(Some)
}

fn repeats_often(sample: Sample, packing: Packing, level: Level) -> Result<bool> {
    let (mut tally, mut buffer) = (Tally::new(), [0; BLOCK]);
    tally.reset(sample.items())?;
    let mut items = 0;
    // Repeats that are rarer than one stretch shows would not be condensed either.
    for block in sample.blocks(condensed::TASK_ITEMS.min(sample.items() / ITEMS_PER_SAMPLED)) {
        let words = &mut buffer[..block.len()];
        packing.pack(sample.columns, block, words, level);
        tally.add(words, drop)?;
        items += words.len();
    }
    Ok(items >= OFTEN * tally.entries().len())
}

/// A word holds the offsets of two keys from these first keys, each in one half.
#[derive(Clone, Copy)]
struct Packing([Key; 2]);

impl Packing {
    /// Puts the sampled keys in the middle of the range, to leave room for those that it missed.
    fn around(sample: Sample) -> Option<Self> {
        let first = |side: usize| {
            let extent = sample.extents[side];
            let room = u32::MAX.checked_sub(extent.span().checked_sub(1)?.try_into().ok()?)?;
            Some(extent.min.wrapping_sub(Key::from(room / 2)))
        };
        Some(Self([first(0)?, first(1)?]))
    }

    /// Writes the words of some items, and returns whether all their keys fit.
    fn pack(
        self,
        columns: [&dyn Keys; 2],
        items: Range<usize>,
        words: &mut [Key],
        level: Level,
    ) -> bool {
        level.run(
            #[inline(always)]
            || {
                let (mut truth, mut pred) =
                    (Reader::new(columns[0], level), Reader::new(columns[1], level));
                let mut all_bits = 0;
                for (block, words) in ranges(items, BLOCK).zip(words.chunks_mut(BLOCK)) {
                    let (truth, pred) = (truth.read(block.clone()), pred.read(block));
                    for ((word, &truth), &pred) in words.iter_mut().zip(truth).zip(pred) {
                        let (row, col) =
                            (truth.wrapping_sub(self.0[0]), pred.wrapping_sub(self.0[1]));
                        all_bits |= row | col;
                        *word = row << u32::BITS | col;
                    }
                }
                all_bits >> u32::BITS == 0
            },
        )
    }

    #[inline(always)]
    fn key(self, word: Key, side: Side) -> Key {
        let half = if side == Side::True { word >> u32::BITS } else { word };
        self.0[side as usize].wrapping_add(Key::from(half as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::Numbers;

    #[test]
    fn a_small_table_of_many_items_is_left_to_be_condensed() {
        let column = |ids: Key| Numbers((0..1 << 20).map(|i| i % ids * 2000).collect::<Vec<Key>>());
        let runner = Runner::new(2);
        let is_packed = |rows, cols| {
            let (truth, pred) = (column(rows), column(cols));
            suits(Sample::new([&truth, &pred], runner.level()), runner.level()).unwrap()
        };
        assert!(!is_packed(41, 43));
        assert!(is_packed(401, 431));
    }
}
