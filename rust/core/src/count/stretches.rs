//! Finds the stretches of neighbours that share both keys, as the pixels of a mask mostly do.

use std::ops::Range;

use crate::exec::simd::{Aligned, Level, mask_of_flags, prefetch};
use crate::keys::{Key, Keys, LINE};

/// Items compared at a time. Those of both columns stay in the first-level cache.
pub(super) const SPAN: usize = 1 << 9;

const AT_ONCE: usize = 12;

/// Enough for the cells that one row of an image meets.
const RECENT_BITS: u32 = 10;

type Entry = ((Key, Key), f64);

/// One thread's working space.
pub(super) struct Stretches {
    flags: Aligned<[u8; SPAN]>,
    ends: [u16; SPAN + AT_ONCE],
    keys: [[Key; SPAN]; 2],
    /// The next row mostly meets the same cells, so their sums wait here, one to a place.
    recent: [Entry; 1 << RECENT_BITS],
    displaced: [Entry; SPAN],
}

impl Stretches {
    pub fn new() -> Self {
        let empty = ((0, 0), 0.0);
        Self {
            flags: Aligned([0; SPAN]),
            ends: [0; SPAN + AT_ONCE],
            keys: [[0; SPAN]; 2],
            recent: [empty; 1 << RECENT_BITS],
            displaced: [empty; SPAN],
        }
    }

    /// The sums that still wait.
    pub fn rest(&mut self) -> &[Entry] {
        let mut len = 0;
        for at in 0..self.recent.len() {
            self.recent[len] = self.recent[at];
            len += usize::from(self.recent[at].1 > 0.0);
        }
        &self.recent[..len]
    }

    /// Adds up the stretches among at most `SPAN` items, and returns the sums that they displace.
    #[inline(always)]
    pub fn add(&mut self, columns: [&dyn Keys; 2], items: Range<usize>, level: Level) -> &[Entry] {
        let flags = &mut self.flags.0;
        flags.fill(0);
        // The very last item has no next one.
        let compared = items.len() - usize::from(items.end == columns[0].len());
        columns.iter().for_each(|x| x.flag_changes(items.start, &mut flags[..compared], level));
        flags[items.len() - 1] = 1;
        let mut len = 0;
        for (word, flags) in flags.as_chunks().0.iter().enumerate() {
            // A fixed number are written at a time, since a loop over the bits is mispredicted.
            let mut mask = mask_of_flags(flags);
            let end = len + mask.count_ones() as usize;
            while len < end {
                for place in &mut self.ends[len..len + AT_ONCE] {
                    *place = (64 * word) as u16 + mask.trailing_zeros() as u16;
                    mask &= mask.wrapping_sub(1);
                }
                len += AT_ONCE;
            }
            len = end;
        }
        for (column, keys) in columns.iter().zip(&mut self.keys) {
            column.gather(items.start, &self.ends[..len], keys, level);
        }
        let (mut start, mut displaced) = (0, 0);
        // Wide keys come from memory while this loop works, or else it would wait for them.
        let (wide, mut ahead) =
            (columns.map(|x| x.in_place().unwrap_or_default()), items.end + SPAN);
        let step = if wide.iter().any(|keys| keys.is_empty()) { 0 } else { LINE };
        for ((&last, &truth), &pred) in
            self.ends[..len].iter().zip(&self.keys[0]).zip(&self.keys[1])
        {
            let mixed = (truth as u64)
                .wrapping_mul(0x9E37_79B9_7F4A_7C15)
                .wrapping_add((pred as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93));
            let entry = &mut self.recent[(mixed >> (u64::BITS - RECENT_BITS)) as usize];
            if entry.0 != (truth, pred) {
                self.displaced[displaced % SPAN] = std::mem::replace(entry, ((truth, pred), 0.0));
                displaced += usize::from(self.displaced[displaced % SPAN].1 > 0.0);
            }
            entry.1 += f64::from(last + 1 - start);
            wide.iter().for_each(|keys| prefetch(keys, ahead));
            (start, ahead) = (last + 1, ahead + step);
        }
        &self.displaced[..displaced]
    }
}
