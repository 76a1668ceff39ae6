//! Decides whether two columns fit a grid of counters, and which keys the grid covers.

use crate::count::sample::Sample;
use crate::keys::{Extent, Key};
use crate::{Result, memory};

/// A grid of this many one-byte counters stays in the second-level cache.
const CACHED_CELLS: usize = 1 << 20;
/// In cache, clearing and scanning a cell costs about a hundredth of hashing an item.
const CACHED_CELLS_PER_ITEM: usize = 64;
/// Past the cache cells cost fresh pages, and the grid should stay smaller than the input.
const CELLS_PER_ITEM: usize = 4;
/// A gigabyte for each thread. The number of a cell must also fit 32 bits.
const MOST_CELLS: usize = 1 << 30;
/// With this many items a cell, the size of the grid does not show in the time.
const ITEMS_PER_FREE_CELL: usize = 16;

/// The keys that a grid covers: for each side, `spans` values from `firsts` on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub firsts: [Key; 2],
    pub spans: [usize; 2],
}

impl Window {
    /// The window of exactly these extents, if a grid of its size pays for `items`.
    pub fn exact(extents: [Extent; 2], items: usize) -> Option<Self> {
        let window = Self { firsts: extents.map(|e| e.min), spans: extents.map(Extent::span) };
        let cached = items.saturating_mul(CACHED_CELLS_PER_ITEM).min(CACHED_CELLS);
        let affordable = items.saturating_mul(CELLS_PER_ITEM).clamp(cached, MOST_CELLS);
        // Each row and column has a sum, which costs far more than a cell.
        let few_lines = window.spans.iter().all(|&span| span / 4 <= items);
        (items > 0 && few_lines && window.cells() <= affordable).then_some(window)
    }

    /// A window that probably holds all keys, judged from a sample, if it pays for `items`.
    pub fn guess(sample: Sample, items: usize) -> Option<Self> {
        let sampled = sample.extents;
        if sample.is_whole() {
            return Self::exact(sampled, items);
        }
        let padded = |share: usize| Self::exact(sampled.map(|e| pad(e, share)), items);
        let generous = padded(1).filter(|window| window.cells() <= items / ITEMS_PER_FREE_CELL);
        generous.or_else(|| padded(32)).or_else(|| padded(usize::MAX))
    }

    /// The keys of some rows and columns of the grid.
    pub fn keys(&self, lines: &[Vec<u32>; 2]) -> Result<[Vec<Key>; 2]> {
        let of = |side: usize| {
            memory::collect(lines[side].iter().map(|&line| self.firsts[side] + Key::from(line)))
        };
        Ok([of(0)?, of(1)?])
    }

    pub fn cells(&self) -> usize {
        self.spans[0].saturating_mul(self.spans[1])
    }
}

/// Leaves room for keys that the sample missed: one part in `share` of the span, on each side.
fn pad(extent: Extent, share: usize) -> Extent {
    let room = Key::try_from(extent.span() / share).unwrap_or(Key::MAX).saturating_add(2);
    // Labels that start near zero seldom go below -1, the usual mark of noise.
    let floor = if extent.min >= -1 { -1 } else { Key::MIN };
    Extent { min: extent.min.saturating_sub(room).max(floor), max: extent.max.saturating_add(room) }
}
