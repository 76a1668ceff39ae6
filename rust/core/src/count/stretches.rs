//! Finds the stretches of neighbours that share both keys, as the pixels of a mask mostly do.

use std::ops::Range;

use crate::exec::simd::{Aligned, Level, mask_of_flags, set_bits};
use crate::keys::{Key, Keys};

/// Items compared at a time. Those of both columns stay in the first-level cache.
pub(super) const SPAN: usize = 1 << 10;

/// One thread's working space.
pub(super) struct Stretches {
    flags: Aligned<[u8; SPAN]>,
    ends: [u16; SPAN],
    keys: [[Key; SPAN]; 2],
    found: [((Key, Key), f64); SPAN],
}

impl Stretches {
    pub fn new() -> Self {
        Self {
            flags: Aligned([0; SPAN]),
            ends: [0; SPAN],
            keys: [[0; SPAN]; 2],
            found: [((0, 0), 0.0); SPAN],
        }
    }

    /// The keys and the length of each stretch among at most `SPAN` items.
    #[inline(always)]
    pub fn find(
        &mut self,
        columns: [&dyn Keys; 2],
        items: Range<usize>,
        level: Level,
    ) -> &[((Key, Key), f64)] {
        let flags = &mut self.flags.0;
        flags.fill(0);
        // The very last item has no next one.
        let compared = items.len() - usize::from(items.end == columns[0].len());
        columns.iter().for_each(|x| x.flag_changes(items.start, &mut flags[..compared], level));
        flags[items.len() - 1] = 1;
        let mut len = 0;
        for (word, flags) in flags.as_chunks().0.iter().enumerate() {
            for bit in set_bits(mask_of_flags(flags)) {
                self.ends[len % SPAN] = (64 * word + bit) as u16;
                len += 1;
            }
        }
        for (column, keys) in columns.iter().zip(&mut self.keys) {
            column.gather(items.start, &self.ends[..len], keys, level);
        }
        let mut start = 0;
        for (i, found) in self.found[..len].iter_mut().enumerate() {
            let end = self.ends[i] + 1;
            (*found, start) = (((self.keys[0][i], self.keys[1][i]), f64::from(end - start)), end);
        }
        &self.found[..len]
    }
}
