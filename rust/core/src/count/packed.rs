//! Counts keys that fit 32 bits, where the table has many cells.
//!
//! This is hashed counting with a third of the memory traffic: an item is one word, and goes to
//! its partition without first being condensed.

use std::ops::Range;

use super::Counted;
use super::arena::Store;
use super::partition::{Batch, partitions_for, tally_partitions};
use super::sample::Sample;
use super::tabulate::tabulate;
use super::tally::Tally;
use crate::keys::{BLOCK, Key, Keys, Reader};
use crate::runner::ranges;
use crate::simd::Level;
use crate::table::Side;
use crate::{Result, Runner, memory};

/// The words of this many items are sorted by partition within the second-level cache.
const LEAST_STRETCH: usize = 1 << 14;
/// With fewer words of a partition in each stretch, they are too scattered to read efficiently.
const WORDS_PER_PART: usize = 64;
/// Hashed counting takes a run as one item, which repays its cost where runs are this long.
const LONG_RUN: usize = 4;
/// It also condenses repeats, which pays where even the sample meets each pair this often.
const OFTEN: usize = 2;
/// An item costs about as much as this many on a grid.
const STEPS_PER_ITEM: usize = 4;

/// Returns `None` if the keys are spread too widely, or repeat so much that condensing pays.
pub(super) fn count(sample: Sample, runner: Runner) -> Result<Option<Counted>> {
    let Some(packing) = Packing::around(sample) else { return Ok(None) };
    if !sample.is_whole() && repeats_much(sample, packing, runner.level())? {
        return Ok(None);
    }
    let items = sample.items();
    let runner = runner.for_steps(STEPS_PER_ITEM * items);
    let partitions = partitions_for(items);
    let stretch = LEAST_STRETCH.max(WORDS_PER_PART * partitions).min(items);
    let stretches = ranges(0..items, stretch);
    let (mut word_store, mut cell_store) = (Store::new(), Store::new());
    let arena = word_store.open(stretches.len(), items)?;
    let batches = runner.map_with(
        stretches,
        || memory::zeroed(stretch),
        |words, items| {
            let words = &mut words[..items.len()];
            let fits = packing.pack(sample.columns, items, words, runner.level());
            let sort = || Batch::new(words.iter().copied(), words.len(), partitions, &arena);
            fits.then(sort).transpose()
        },
    )?;
    if batches.iter().any(Option::is_none) {
        return Ok(None);
    }
    let batches =
        memory::collect(batches.into_iter().map(|batch| batch.expect("none is missing")))?;
    let parts = tally_partitions(&batches, partitions, &mut cell_store, runner)?;
    drop(batches);
    drop(word_store);
    tabulate(&parts, |word, side| packing.key(word, side), false, runner).map(Some)
}

fn repeats_much(sample: Sample, packing: Packing, level: Level) -> Result<bool> {
    let (mut tally, mut buffer) = (Tally::new(), [0; BLOCK]);
    tally.reset(sample.items())?;
    let (mut items, mut runs) = (0, 0);
    for block in sample.blocks() {
        let words = &mut buffer[..block.len()];
        packing.pack(sample.columns, block, words, level);
        tally.add(words, drop)?;
        items += words.len();
        runs += words.chunk_by(Key::eq).count();
    }
    Ok(items >= LONG_RUN * runs || runs >= OFTEN * tally.entries().len())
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
