//! Columns of labels, presented block by block as 64-bit keys.
//!
//! Two items have the same key exactly when they have the same label. Counting knows only keys,
//! so it is compiled once, whatever the widths and layouts of the two columns.

mod composite;
mod numbers;
mod text;
mod weights;

use std::ops::Range;

pub use composite::{Chunked, Lookup, Nullable, Swapped, unused_key};
pub use numbers::{Number, Numbers, float_of};
pub use text::{ChunkedTexts, FixedWidth, Texts};
pub(crate) use weights::WeightCheck;
pub use weights::{MOST_ITEMS, Weights};

use crate::exec::simd::{Aligned, Level};
use crate::exec::{TASK_STEPS, ranges};
use crate::{Result, Runner, memory};

/// Stands for a label.
pub type Key = i64;

/// Items read at a time: the buffers of both columns stay well inside the first-level cache.
pub(crate) const BLOCK: usize = 256;
/// Keys in a cache line.
pub(crate) const LINE: usize = 8;
/// How many keys ahead to prefetch: enough to cover the latency of memory.
pub(crate) const LOOK_AHEAD: usize = 2 * BLOCK;

/// A column of labels.
///
/// Another thread may write to the memory behind a column, so two reads of one item may differ.
pub trait Keys: Send + Sync {
    /// The number of items.
    fn len(&self) -> usize;

    /// Whether there are no items.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Writes the keys of the items from `start` on.
    fn fill(&self, start: usize, keys: &mut [Key], level: Level);

    /// Sets the flag of each item from `start` on whose key differs from the next item's.
    fn flag_changes(&self, start: usize, flags: &mut [u8], level: Level) {
        let mut buffer = [0; BLOCK + 1];
        for (block, flags) in flags.chunks_mut(BLOCK).enumerate() {
            let keys = &mut buffer[..=flags.len()];
            self.fill(start + block * BLOCK, keys, level);
            numbers::flag_changes(keys, flags, level);
        }
    }

    /// Writes the keys of the items at these offsets from `start`.
    fn gather(&self, start: usize, offsets: &[u16], keys: &mut [Key], level: Level) {
        for (key, &offset) in keys.chunks_mut(1).zip(offsets) {
            self.fill(start + usize::from(offset), key, level);
        }
    }

    /// All keys, if they lie in memory as they are.
    fn in_place(&self) -> Option<&[Key]> {
        None
    }

    /// All keys, if they lie in memory as bytes.
    fn in_bytes(&self) -> Option<&[i8]> {
        None
    }
}

/// Reads blocks of a column, without a copy where it can.
pub(crate) struct Reader<'a> {
    column: &'a dyn Keys,
    in_place: Option<&'a [Key]>,
    buffer: Aligned<[Key; BLOCK]>,
    level: Level,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn new(column: &'a dyn Keys, level: Level) -> Self {
        Self { column, in_place: column.in_place(), buffer: Aligned([0; BLOCK]), level }
    }

    /// The keys of at most `BLOCK` items.
    #[inline(always)]
    pub fn read(&mut self, items: Range<usize>) -> &[Key] {
        if let Some(keys) = self.in_place {
            return &keys[items];
        }
        let keys = &mut self.buffer.0[..items.len()];
        self.column.fill(items.start, keys, self.level);
        keys
    }
}

/// A copy of all the keys of a column.
pub fn read_all(column: &dyn Keys, runner: Runner) -> Result<Vec<Key>> {
    let mut keys = memory::zeroed(column.len())?;
    let tasks = keys.chunks_mut(TASK_STEPS).enumerate();
    runner.for_steps(column.len()).map(tasks, |(task, keys)| {
        column.fill(task * TASK_STEPS, keys, runner.level());
        Ok(())
    })?;
    Ok(keys)
}

/// The least and the greatest of some keys.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    /// Above the greatest, if there are no keys.
    pub min: Key,
    /// The greatest.
    pub max: Key,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { min: Key::MAX, max: Key::MIN };

    #[inline(always)]
    pub(crate) fn including(self, key: Key) -> Self {
        self.union(Self { min: key, max: key })
    }

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// How many values lie from the least to the greatest, at most `usize::MAX`.
    pub fn span(self) -> usize {
        let span = (i128::from(self.max) - i128::from(self.min) + 1).max(0);
        span.try_into().unwrap_or(usize::MAX)
    }

    /// The extent of the given blocks of a column.
    pub(crate) fn of_blocks(
        column: &dyn Keys,
        blocks: impl Iterator<Item = Range<usize>>,
        level: Level,
    ) -> Self {
        level.run(
            #[inline(always)]
            || {
                let (mut reader, mut extent) = (Reader::new(column, level), Self::EMPTY);
                for block in blocks {
                    extent = reader.read(block).iter().fold(extent, |e, &key| e.including(key));
                }
                extent
            },
        )
    }

    /// The extent of a whole column.
    pub fn of(column: &dyn Keys, runner: Runner) -> Result<Self> {
        let tasks = ranges(0..column.len(), TASK_STEPS);
        let step = |extent: &mut Self, items| {
            *extent = extent.union(Self::of_blocks(column, ranges(items, BLOCK), runner.level()));
            Ok(())
        };
        let extents = runner.for_steps(column.len() / 4).fold(tasks, || Ok(Self::EMPTY), step)?;
        Ok(extents.into_iter().fold(Self::EMPTY, Self::union))
    }
}
