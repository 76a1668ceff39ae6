//! A hash table that sums weights by key, and numbers the keys as they first appear.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use crate::keys::Key;
use crate::{Error, Result};

/// A key of a tally: one label, or a pair.
pub(super) trait Hashed: Copy + Eq + Zeroable + Send + Sync {
    /// The high bits choose a partition, and the low bits a slot.
    fn hash(self) -> u64;
}

#[inline(always)]
fn mix(value: u64, odd: u64) -> u64 {
    let product = u128::from(value) * u128::from(odd);
    product as u64 ^ (product >> 64) as u64
}

impl Hashed for (Key, Key) {
    /// Two rounds, because one leaves patterns in keys such as the multiples of 2^32.
    #[inline(always)]
    fn hash(self) -> u64 {
        let first = mix(self.0 as u64, 0x9E37_79B9_7F4A_7C15);
        mix(first ^ self.1 as u64, 0xD6E8_FEB8_6659_FD93)
    }
}

impl Hashed for Key {
    #[inline(always)]
    fn hash(self) -> u64 {
        (self, 0).hash()
    }
}

/// What a tally adds up.
pub(super) trait Weighted: Copy + Zeroable + Send + Sync {
    type Key: Hashed;

    fn split(self) -> (Self::Key, f64);
}

impl<K: Hashed> Weighted for (K, f64) {
    type Key = K;

    #[inline(always)]
    fn split(self) -> Self {
        self
    }
}

/// A bare key counts once.
impl Weighted for Key {
    type Key = Self;

    #[inline(always)]
    fn split(self) -> (Self, f64) {
        (self, 1.0)
    }
}

/// Open addressing, kept so sparse that a probe seldom takes a second step.
pub(super) struct Tally<K> {
    /// One more than a position in `entries`, or zero. The length is a power of two.
    slots: Vec<u32>,
    /// The first `len` are in use.
    entries: Vec<(K, f64)>,
    len: usize,
}

impl<K: Hashed> Tally<K> {
    const SLOTS_PER_ENTRY: usize = 4;
    /// The room of a new tally: many items may still have few keys.
    const FIRST_ROOM: usize = 1 << 10;

    pub fn new() -> Self {
        Self { slots: Vec::new(), entries: Vec::new(), len: 0 }
    }

    /// Empties the tally for at most `items`, with room for as many keys as it last had.
    pub fn reset(&mut self, items: usize) -> Result<()> {
        let room = std::mem::take(&mut self.len).max(Self::FIRST_ROOM).min(items);
        self.resize((room + 1).next_power_of_two())
    }

    pub fn entries(&self) -> &[(K, f64)] {
        &self.entries[..self.len]
    }

    /// Adds to the sums of some keys, and reports the position of each in `entries`.
    #[inline(always)]
    pub fn add(
        &mut self,
        mut items: &[impl Weighted<Key = K>],
        mut report: impl FnMut(u32),
    ) -> Result<()> {
        while !items.is_empty() {
            let room = self.slots.len() / Self::SLOTS_PER_ENTRY;
            if self.len + room / 8 >= room {
                self.resize(2 * room)?;
                continue;
            }
            let (now, later) = items.split_at(items.len().min(room - self.len));
            let (slots, entries, mut len) = (&mut self.slots[..], &mut self.entries[..], self.len);
            let mask = slots.len() - 1;
            for (key, weight) in now.iter().map(|item| item.split()) {
                // Whether a key is new cannot be predicted, so no branch depends on it: the key
                // goes into the next free entry, which is kept only if its slot was empty.
                entries[len] = (key, 0.0);
                let mut slot = key.hash() as usize & mask;
                let position = loop {
                    let found = slots[slot] as usize;
                    let position = select_unpredictable(found == 0, len, found.wrapping_sub(1));
                    if entries[position].0 == key {
                        break position;
                    }
                    slot = (slot + 1) & mask;
                };
                entries[position].1 += weight;
                slots[slot] = position as u32 + 1;
                len += usize::from(position == len);
                report(position as u32);
            }
            (self.len, items) = (len, later);
        }
        Ok(())
    }

    #[cold]
    fn resize(&mut self, room: usize) -> Result<()> {
        u32::try_from(room).map_err(|_| Error::TooManyLabels)?;
        if room > self.entries.len() {
            self.entries.try_reserve_exact(room - self.entries.len())?;
            self.entries.resize(room, (K::zeroed(), 0.0));
        }
        let slots = room * Self::SLOTS_PER_ENTRY;
        self.slots.clear();
        self.slots.try_reserve(slots)?;
        self.slots.resize(slots, 0);
        for (position, (key, _)) in (1..).zip(&self.entries[..self.len]) {
            let mut slot = key.hash() as usize & (slots - 1);
            while self.slots[slot] != 0 {
                slot = (slot + 1) & (slots - 1);
            }
            self.slots[slot] = position;
        }
        Ok(())
    }
}
