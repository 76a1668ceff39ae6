//! Columns made of other columns.

use std::sync::Arc;

use super::{BLOCK, Extent, Key, Keys, Reader};
use crate::exec::ranges;
use crate::exec::simd::Level;
use crate::{Result, Runner, memory};

/// Several columns, one after another.
pub struct Chunked {
    chunks: Vec<Box<dyn Keys>>,
    ends: Vec<usize>,
}

impl Chunked {
    /// Joins the chunks end to end.
    pub fn new(chunks: Vec<Box<dyn Keys>>) -> Result<Self> {
        let ends = memory::running_sums(chunks.iter().map(|chunk| chunk.len()))?;
        Ok(Self { chunks, ends })
    }
}

impl Keys for Chunked {
    fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn fill(&self, mut start: usize, mut keys: &mut [Key], level: Level) {
        while !keys.is_empty() {
            let index = self.ends.partition_point(|&end| end <= start);
            let (chunk, left) = (&self.chunks[index], self.ends[index] - start);
            let (head, tail) = keys.split_at_mut(left.min(keys.len()));
            chunk.fill(chunk.len() - left, head, level);
            start += head.len();
            keys = tail;
        }
    }

    fn in_place(&self) -> Option<&[Key]> {
        if let [only] = &self.chunks[..] { only.in_place() } else { None }
    }
}

/// A column with gaps, all of which get one key.
pub struct Nullable {
    /// The labels. What it holds in a gap does not matter.
    pub values: Box<dyn Keys>,
    /// Non-zero where the label is missing; as long as `values`.
    pub gaps: Box<dyn Keys>,
    /// The key of the gaps, which no label has.
    pub gap_key: Key,
}

impl Keys for Nullable {
    fn len(&self) -> usize {
        self.values.len()
    }

    fn fill(&self, start: usize, keys: &mut [Key], level: Level) {
        self.values.fill(start, keys, level);
        let mut gaps = Reader::new(&*self.gaps, level);
        for (block, keys) in ranges(start..start + keys.len(), BLOCK).zip(keys.chunks_mut(BLOCK)) {
            let (gaps, gap_key) = (gaps.read(block), self.gap_key);
            level.run(
                #[inline(always)]
                || {
                    for (key, &gap) in keys.iter_mut().zip(gaps) {
                        *key = if gap == 0 { *key } else { gap_key };
                    }
                },
            );
        }
    }
}

/// A column in which two keys have changed places.
pub struct Swapped {
    values: Box<dyn Keys>,
    keys: [Key; 2],
}

impl Swapped {
    /// Moves a far-off key that marks gaps, such as NaN's, next to the labels, so that a small
    /// range stays small. Returns the column, and the key that its gaps now have.
    pub fn near_labels(values: Box<dyn Keys>, gap_key: Key) -> (Box<dyn Keys>, Key) {
        /// Enough stretches to meet the least of a few hundred labels, mostly.
        const STRETCHES: usize = 64;
        let (mut least, mut has_gaps) = (Key::MAX, false);
        let mut reader = Reader::new(&*values, Level::preferred());
        for stretch in ranges(0..values.len(), values.len().div_ceil(STRETCHES).max(BLOCK)) {
            for &key in reader.read(stretch.start..stretch.end.min(stretch.start + BLOCK / 8)) {
                has_gaps |= key == gap_key;
                least = if key == gap_key { least } else { least.min(key) };
            }
        }
        if !has_gaps {
            return (values, gap_key);
        }
        // Should a label have this key after all, it takes the far-off one.
        let near = least.wrapping_sub(1);
        (Box::new(Self { values, keys: [gap_key, near] }), near)
    }
}

impl Keys for Swapped {
    fn len(&self) -> usize {
        self.values.len()
    }

    fn fill(&self, start: usize, keys: &mut [Key], level: Level) {
        self.values.fill(start, keys, level);
        let [first, second] = self.keys;
        level.run(
            #[inline(always)]
            || {
                for key in keys {
                    *key ^= if *key == first || *key == second { first ^ second } else { 0 };
                }
            },
        );
    }
}

/// A column of positions in a dictionary of keys.
pub struct Lookup {
    /// Each item's position in `dictionary`.
    pub positions: Box<dyn Keys>,
    /// The keys.
    pub dictionary: Arc<Vec<Key>>,
    /// The key of an item whose position is outside the dictionary.
    pub gap_key: Key,
}

impl Keys for Lookup {
    fn len(&self) -> usize {
        self.positions.len()
    }

    fn fill(&self, start: usize, keys: &mut [Key], level: Level) {
        self.positions.fill(start, keys, level);
        for key in keys {
            *key = self.dictionary.get(*key as usize).copied().unwrap_or(self.gap_key);
        }
    }
}

/// A key that the column does not hold: next to those that it does, so a small range stays small.
pub fn unused_key(column: &dyn Keys, runner: Runner) -> Result<Key> {
    let extent = Extent::of(column, runner)?;
    if let Some(key) = extent.min.checked_sub(1).or(extent.max.checked_add(1)) {
        return Ok(key);
    }
    // One of the keys from 0 to the number of items must be free.
    let mut taken: Vec<bool> = memory::zeroed(column.len() + 1)?;
    let mut reader = Reader::new(column, runner.level());
    for block in ranges(0..column.len(), BLOCK) {
        runner.check_at(block.end - 1)?;
        for &key in reader.read(block) {
            if let Some(taken) = taken.get_mut(key as usize) {
                *taken = true;
            }
        }
    }
    Ok(taken.iter().take_while(|&&taken| taken).count() as Key)
}
