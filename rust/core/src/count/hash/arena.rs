//! Memory for the lists that the tasks of one step make.
//!
//! Allocated one by one, such lists are too small for huge pages, and the faults on their pages
//! can cost more than the counting. Here they share a few large allocations.

use std::slice::IterMut;
use std::sync::Mutex;

use bytemuck::Zeroable;

use crate::exec::lock;
use crate::{Result, memory};

/// The most that is reserved for lists to come. Untouched pages take no memory, but they do count
/// against a limit on address space.
const MOST_SPARE_BYTES: usize = 1 << 26;

/// Owns the memory of an arena.
pub(super) struct Store<T>(Vec<Vec<T>>);

impl<T> Store<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Clears the store, and opens it for at most this many lists, with at most this many values
    /// among them.
    pub fn open(&mut self, lists: usize, values: usize) -> Result<Arena<'_, T>> {
        self.0 = memory::collect((0..lists).map(|_| Vec::new()))?;
        Ok(Arena(Mutex::new(Room { free: &mut [], owners: self.0.iter_mut(), values })))
    }
}

/// Hands out lists to any thread.
pub(super) struct Arena<'a, T>(Mutex<Room<'a, T>>);

struct Room<'a, T> {
    /// The rest of the latest allocation.
    free: &'a mut [T],
    /// One for each list to come, should it need a new allocation.
    owners: IterMut<'a, Vec<T>>,
    /// The most that those lists hold.
    values: usize,
}

impl<'a, T: Zeroable + Copy> Arena<'a, T> {
    /// A list of zeros.
    pub fn zeroed(&self, len: usize) -> Result<&'a mut [T]> {
        let Room { free, owners, values } = &mut *lock(&self.0);
        let owner = owners.next().expect("the store was opened for this many lists");
        *values = values.saturating_sub(len);
        if free.len() < len {
            // The lists to come are probably about as long.
            let expected = (len + len / 8).saturating_mul(owners.len());
            *owner =
                memory::zeroed(len + expected.min(*values).min(MOST_SPARE_BYTES / size_of::<T>()))?;
            *free = owner;
        }
        Ok(free.split_off_mut(..len).expect("there is room"))
    }

    /// A copy of a list.
    pub fn copy(&self, values: &[T]) -> Result<&'a [T]> {
        let copy = self.zeroed(values.len())?;
        copy.copy_from_slice(values);
        Ok(copy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_long_list_does_not_reserve_as_much_for_every_other() {
        let mut store = Store::<u8>::new();
        let arena = store.open(1000, 5000 + 999).unwrap();
        let long = arena.copy(&[7; 5000]).unwrap();
        let short: Vec<_> = (0..999).map(|i| arena.copy(&[i as u8]).unwrap()).collect();
        assert_eq!(long, [7; 5000]);
        assert!(short.iter().enumerate().all(|(i, list)| *list == [i as u8]));
        assert_eq!(store.0.iter().map(Vec::len).sum::<usize>(), 5999);
    }

    #[test]
    fn a_loose_bound_reserves_no_more_than_the_spare_limit() {
        let mut store = Store::<u64>::new();
        store.open(1000, usize::MAX).unwrap().zeroed(1 << 16).unwrap();
        assert_eq!(store.0[0].len(), (1 << 16) + MOST_SPARE_BYTES / 8);
    }
}
