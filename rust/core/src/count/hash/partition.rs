//! Splits weighted keys by hash, so that each part can be tallied in cache by one thread.

use std::ops::Range;

use super::arena::{Arena, Store};
use super::tally::{Hashed, Tally, Weighted};
use crate::exec::simd::prefetch;
use crate::exec::{TASK_STEPS, ranges};
use crate::{Result, Runner, memory};

/// With fewer entries, a partition does not repay setting it up.
const LEAST_ENTRIES: usize = 1 << 10;
/// Many partitions slow the sorting, and large ones the tallies, so the two grow together: a
/// partition has this many times as many entries as there are partitions.
const ENTRIES_PER_PARTITION_COUNT: usize = 16;
/// With more, a batch holds too few entries of each partition to read them efficiently.
const MOST_PARTITIONS: usize = 1 << 11;

/// How many entries ahead their places in a batch are fetched.
const LOOK_AHEAD: usize = 16;
/// Cache lines of the next part that are fetched ahead.
const PREFETCHED: usize = 12;
const LINE_BYTES: usize = 64;

/// Distinct keys with their sums.
pub(super) type Part<'a, K> = &'a [(K, f64)];

/// How many partitions suit `entries`.
pub(super) fn partitions_for(entries: usize) -> usize {
    let balanced = (entries / ENTRIES_PER_PARTITION_COUNT).isqrt();
    balanced.min(entries / LEAST_ENTRIES).clamp(1, MOST_PARTITIONS)
}

#[inline(always)]
pub(super) fn partition_of(key: impl Hashed, partitions: usize) -> usize {
    (((key.hash() >> 32) * partitions as u64) >> 32) as usize
}

/// Some entries, ordered by partition and otherwise as they came.
pub(super) struct Batch<'a, T> {
    entries: &'a [T],
    starts: Vec<u32>,
}

impl<'a, T: Weighted> Batch<'a, T> {
    /// A counting sort of `len` entries, fewer than 2^32.
    pub fn new(
        source: impl Iterator<Item = T> + Clone,
        len: usize,
        partitions: usize,
        arena: &Arena<'a, T>,
    ) -> Result<Self> {
        // Shifted up by one, so that the cursors of the second pass end as the starts.
        let mut starts: Vec<u32> = memory::zeroed(partitions + 2)?;
        let mut homes: Vec<u16> = memory::zeroed(len)?;
        let (counts, destinations) = (&mut starts[2..], &mut homes[..]);
        source.clone().enumerate().for_each(move |(index, entry)| {
            let partition = partition_of(entry.split().0, partitions);
            destinations[index] = partition as u16;
            counts[partition] += 1;
        });
        for partition in 2..starts.len() {
            starts[partition] += starts[partition - 1];
        }
        let entries = arena.zeroed(len)?;
        let (cursors, sorted, destinations) = (&mut starts[1..], &mut entries[..], &homes[..]);
        source.enumerate().for_each(move |(index, entry)| {
            if let Some(&later) = destinations.get(index + LOOK_AHEAD) {
                prefetch(sorted, cursors[usize::from(later)] as usize);
            }
            let cursor = &mut cursors[usize::from(destinations[index])];
            let position = std::mem::replace(cursor, *cursor + 1);
            sorted[position as usize] = entry;
        });
        Ok(Self { entries, starts })
    }

    /// The entries of some partitions, batch by batch.
    pub fn parts(batches: &[Self], partitions: &Range<usize>) -> impl Iterator<Item = &'a [T]> {
        (0..batches.len()).map(move |index| {
            // A part is too short for the processor to notice that it is being read in order.
            let next = batches.get(index + 1).map_or(&[][..], |batch| batch.part(partitions));
            let lines = (0..next.len()).step_by(LINE_BYTES / size_of::<T>());
            lines.take(PREFETCHED).for_each(|entry| prefetch(next, entry));
            batches[index].part(partitions)
        })
    }

    /// The entries of a range of partitions.
    pub fn part(&self, partitions: &Range<usize>) -> &'a [T] {
        &self.entries[self.starts[partitions.start] as usize..self.starts[partitions.end] as usize]
    }
}

/// Tallies the entries of some partitions. `report` gets the position of each, batch after batch.
#[inline(always)]
pub(super) fn tally_parts<T: Weighted>(
    tally: &mut Tally<T::Key>,
    batches: &[Batch<T>],
    partitions: &Range<usize>,
    mut report: impl FnMut(u32),
    runner: Runner,
) -> Result<()> {
    let mut unchecked = 0;
    for part in Batch::parts(batches, partitions) {
        tally.add(part, &mut report)?;
        // One frequent key can make a partition of any length.
        unchecked += part.len();
        if unchecked > TASK_STEPS {
            runner.check()?;
            unchecked = 0;
        }
    }
    Ok(())
}

/// The distinct keys of all batches with their sums, in parts.
pub(super) fn tally_partitions<'a, T: Weighted>(
    batches: &[Batch<T>],
    partitions: usize,
    store: &'a mut Store<(T::Key, f64)>,
    runner: Runner,
) -> Result<Vec<Part<'a, T::Key>>> {
    let entries = batches.iter().map(|batch| batch.entries.len()).sum();
    // Where condensing left little, neighbouring partitions are taken together.
    let groups = ranges(0..partitions, (partitions / partitions_for(entries)).max(1));
    let arena = store.open(groups.len(), entries)?;
    runner.for_steps(4 * entries).map_with(
        groups,
        || Ok(Tally::new()),
        |tally, group| {
            tally.reset(entries)?;
            tally_parts(tally, batches, &group, drop, runner)?;
            arena.copy(tally.entries())
        },
    )
}
