//! Numbers the distinct keys of a list, and sums the weights of each.

use super::arena::Store;
use super::partition::{Batch, partition_of, partitions_for, tally_parts};
use super::tally::Tally;
use crate::exec::simd::prefetch;
use crate::exec::{TASK_STEPS, ranges};
use crate::keys::{Extent, Key};
use crate::table::Occupied;
use crate::{Error, Result, Runner, memory};

/// A range of keys is indexed directly up to this many values an entry: its index then takes no
/// more memory than the keys.
const DIRECT_SPAN_PER_ENTRY: usize = 32;
/// Past this the index outgrows the cache, and hashing, which uses every thread, is about as fast.
const MOST_DIRECT_SPAN: usize = 1 << 22;
/// So few entries are not worth partitions: one tally holds them in the second-level cache.
const MOST_UNPARTITIONED: usize = 1 << 15;
/// Ids in a cache line.
const IDS_PER_LINE: usize = 16;

/// A list of keys, renumbered from zero.
pub struct Interned {
    /// For each entry of the list, the position of its key in `keys`.
    pub ids: Vec<u32>,
    /// The distinct keys.
    pub keys: Vec<Key>,
    /// The sum of the weights of each key.
    pub sums: Vec<f64>,
}

/// Interns the entries of all `parts`, in order. Every weight is positive.
pub(in crate::count) fn intern<T: Sync, P: AsRef<[T]> + Sync>(
    parts: &[P],
    entry: impl Fn(&T) -> (Key, f64) + Sync + Copy,
    runner: Runner,
) -> Result<Interned> {
    let len = total_len(parts);
    let most_span = len.saturating_mul(DIRECT_SPAN_PER_ENTRY).min(MOST_DIRECT_SPAN);
    let mut extent = Extent::EMPTY;
    for part in parts {
        runner.check()?;
        extent =
            part.as_ref().iter().fold(extent, |extent, value| extent.including(entry(value).0));
        if extent.span() > most_span {
            return if len <= MOST_UNPARTITIONED {
                by_one_tally(parts, len, entry)
            } else {
                by_partitions(parts, len, entry, runner.for_steps(4 * len))
            };
        }
    }
    by_offset(parts, len, entry, extent, runner)
}

fn total_len<T>(parts: &[impl AsRef<[T]>]) -> usize {
    parts.iter().map(|part| part.as_ref().len()).sum()
}

fn by_offset<T, P: AsRef<[T]>>(
    parts: &[P],
    len: usize,
    entry: impl Fn(&T) -> (Key, f64),
    extent: Extent,
    runner: Runner,
) -> Result<Interned> {
    let mut ids = memory::with_capacity(len)?;
    for part in parts {
        runner.check()?;
        ids.extend(part.as_ref().iter().map(|value| (entry(value).0 - extent.min) as u32));
    }
    let occupied = Occupied::renumber(&mut ids, extent.span(), runner)?;
    let weights = parts.iter().flat_map(AsRef::as_ref).map(|value| entry(value).1);
    let sums = occupied.sums(&ids, weights, runner)?;
    let keys = occupied.origins(|offset| extent.min + Key::from(offset))?;
    Ok(Interned { ids, keys, sums })
}

fn by_one_tally<T, P: AsRef<[T]>>(
    parts: &[P],
    len: usize,
    entry: impl Fn(&T) -> (Key, f64),
) -> Result<Interned> {
    let (mut entries, mut ids) = (memory::with_capacity(len)?, memory::with_capacity(len)?);
    parts.iter().for_each(|part| entries.extend(part.as_ref().iter().map(&entry)));
    let mut tally = Tally::new();
    tally.reset(len)?;
    tally.add(&entries, |id| ids.push(id))?;
    let keys = memory::collect(tally.entries().iter().map(|&(key, _)| key))?;
    let sums = memory::collect(tally.entries().iter().map(|&(_, sum)| sum))?;
    Ok(Interned { ids, keys, sums })
}

/// The keys of one partition.
struct Share<'a> {
    entries: &'a [(Key, f64)],
    /// Positions in `entries`, batch after batch.
    ids: &'a [u32],
    /// Where in `ids` each batch starts.
    starts: Vec<usize>,
}

fn by_partitions<T: Sync, P: AsRef<[T]> + Sync>(
    parts: &[P],
    len: usize,
    entry: impl Fn(&T) -> (Key, f64) + Sync + Copy,
    runner: Runner,
) -> Result<Interned> {
    let partitions = partitions_for(len);
    let groups = memory::collect(parts.chunks((parts.len() * TASK_STEPS / len).max(1)))?;
    let entries_of = |group: usize| groups[group].iter().flat_map(AsRef::as_ref).map(entry);
    let lengths = memory::collect(groups.iter().map(|group| total_len(group)))?;
    let (mut batch_store, mut entry_store, mut id_store) =
        (Store::new(), Store::new(), Store::new());
    let arena = batch_store.open(groups.len(), len)?;
    let batches = runner.map(0..groups.len(), |group| {
        Batch::new(entries_of(group), lengths[group], partitions, &arena)
    })?;
    let (entry_arena, id_arena) =
        (entry_store.open(partitions, len)?, id_store.open(partitions, len)?);
    let shares = runner.map_with(
        ranges(0..partitions, 1),
        || Ok(Tally::new()),
        |tally, partition| {
            let mut len = 0;
            let starts = memory::collect(batches.iter().map(|batch| {
                let start = len;
                len += batch.part(&partition).len();
                start
            }))?;
            tally.reset(len)?;
            let (ids, mut filled) = (id_arena.zeroed(len)?, 0);
            let report = |id| (ids[filled], filled) = (id, filled + 1);
            tally_parts(tally, &batches, &partition, report, runner)?;
            Ok(Share { entries: entry_arena.copy(tally.entries())?, ids, starts })
        },
    )?;
    drop(batches);
    drop(batch_store);

    let mut distinct = 0;
    let first_ids = memory::collect(shares.iter().map(|share| {
        distinct += share.entries.len();
        (distinct - share.entries.len()) as u32
    }))?;
    if distinct >= u32::MAX as usize {
        return Err(Error::TooManyLabels);
    }
    // A second walk meets the entries of each partition in the order in which they were tallied.
    let mut ids = memory::zeroed(len)?;
    runner.map(memory::pieces(&mut ids, lengths.into_iter()).enumerate(), |(group, ids)| {
        let mut unread = memory::collect(shares.iter().map(|s| s.ids[s.starts[group]..].iter()))?;
        entries_of(group).enumerate().for_each(|(index, (key, _))| {
            let partition = partition_of(key, partitions);
            prefetch(unread[partition].as_slice(), IDS_PER_LINE);
            let id = unread[partition].next().expect("each entry was tallied");
            ids[index] = first_ids[partition] + id;
        });
        Ok(())
    })?;
    let (keys, sums) = concatenate(&shares, distinct, runner)?;
    Ok(Interned { ids, keys, sums })
}

fn concatenate(shares: &[Share], len: usize, runner: Runner) -> Result<(Vec<Key>, Vec<f64>)> {
    let (mut keys, mut sums) = (memory::zeroed(len)?, memory::zeroed(len)?);
    let lengths = || shares.iter().map(|share| share.entries.len());
    let outputs = memory::pieces(&mut keys, lengths()).zip(memory::pieces(&mut sums, lengths()));
    runner.for_steps(len).map(shares.iter().zip(outputs), |(share, (keys, sums))| {
        for (&entry, (key, sum)) in share.entries.iter().zip(keys.iter_mut().zip(sums)) {
            (*key, *sum) = entry;
        }
        Ok(())
    })?;
    Ok((keys, sums))
}
