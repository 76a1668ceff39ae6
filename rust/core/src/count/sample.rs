//! A few items of two columns, from which the method of counting is chosen.

use std::ops::Range;

use crate::exec::ranges;
use crate::exec::simd::Level;
use crate::keys::{BLOCK, Extent, Keys};

/// A sample is stretches of this many items, spread from the first item to the last.
const STRETCH: usize = 64;
/// Enough stretches to show the extents.
const STRETCHES: usize = 16;

/// Two columns, and what their sample shows.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub columns: [&'a dyn Keys; 2],
    pub extents: [Extent; 2],
}

impl<'a> Sample<'a> {
    pub fn new(columns: [&'a dyn Keys; 2], level: Level) -> Self {
        let unread = Self { columns, extents: [Extent::EMPTY; 2] };
        let extents = columns.map(|column| Extent::of_blocks(column, unread.blocks(0), level));
        Self { columns, extents }
    }

    /// The length of the columns.
    pub fn items(self) -> usize {
        self.columns[0].len()
    }

    /// Whether the columns are so short that the sample is all of them.
    pub fn is_whole(self) -> bool {
        self.items() <= 4 * STRETCHES * STRETCH
    }

    /// How many neighbours share both keys, on average. Short columns are not worth a look.
    pub fn stretch_length(self, level: Level) -> usize {
        let (mut items, mut stretches) = (1, 1);
        for block in self.blocks(0).filter(|_| !self.is_whole()) {
            let flags = &mut [0; STRETCH][..block.len() - 1];
            self.columns.iter().for_each(|column| column.flag_changes(block.start, flags, level));
            items += flags.len();
            stretches += usize::from(flags.iter().sum::<u8>());
        }
        items / stretches
    }

    /// The items of the sample, or about `wanted` items if that is more.
    pub fn blocks(self, wanted: usize) -> impl Iterator<Item = Range<usize>> {
        let (items, stretches) = (self.items(), STRETCHES.max(wanted / STRETCH));
        let (len, step) = if self.is_whole() {
            (BLOCK, BLOCK)
        } else {
            (STRETCH, (items - STRETCH) / (stretches - 1))
        };
        ranges(0..items, step).map(move |block| block.start..block.end.min(block.start + len))
    }
}
