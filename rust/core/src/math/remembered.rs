//! Remembers the recent values of a costly function of a size.

use crate::{Result, memory};

/// A new value evicts the one in its slot.
pub(crate) struct Remembered<V> {
    slots: Vec<(f64, V)>,
}

impl<V: Copy + Default> Remembered<V> {
    /// With `2^bits` slots, for a function that is zero at zero.
    pub fn new(bits: u32) -> Result<Self> {
        Ok(Self { slots: memory::collect((0..1usize << bits).map(|_| (0.0, V::default())))? })
    }

    #[inline]
    pub fn get(&mut self, size: f64, compute: impl FnOnce(f64) -> V) -> V {
        let index = (size.to_bits() >> 20).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        let mask = self.slots.len() - 1;
        let slot = &mut self.slots[index as usize & mask];
        if slot.0 != size {
            *slot = (size, compute(size));
        }
        slot.1
    }
}
