//! A parallel sort that can be interrupted.

use bytemuck::Zeroable;

use super::{Buckets, TASK_STEPS, ranges};
use crate::{Result, Runner, memory};

/// A bucket of about this many values is sorted within the second-level cache.
const BUCKET_VALUES: usize = 1 << 13;
const MOST_BUCKETS: usize = 1 << 11;
const SAMPLED_PER_BUCKET: usize = 8;
const SEARCHED_TOGETHER: usize = 64;

/// The values `make(0..len)` by rising key. The order of equal keys does not depend on threads.
pub(crate) fn sorted<T: Copy + Zeroable + Send + Sync>(
    len: usize,
    make: impl Fn(usize) -> Result<T> + Sync,
    key: impl Fn(&T) -> u64 + Sync,
    runner: Runner,
) -> Result<Vec<T>> {
    let runner = runner.for_steps(8 * len);
    let buckets = (len / BUCKET_VALUES + 1).next_power_of_two().min(MOST_BUCKETS);
    let sampled = (buckets - 1) * SAMPLED_PER_BUCKET;
    // An error here recurs below.
    let key_at = |index| make(index * len / sampled).map_or(0, |value| key(&value));
    let mut sample = memory::collect((0..sampled).map(key_at))?;
    sample.sort_unstable();
    let borders = memory::collect(
        sample.into_iter().skip(SAMPLED_PER_BUCKET / 2).step_by(SAMPLED_PER_BUCKET),
    )?;
    let stretches = runner.map_with(
        ranges(0..len, TASK_STEPS),
        || memory::with_capacity(TASK_STEPS.min(len)),
        |homed, stretch| {
            homed.clear();
            for index in stretch {
                homed.push((0, make(index)?));
            }
            // Several searches go down a level together, so that none waits for its own loads.
            for some in homed.chunks_mut(SEARCHED_TOGETHER) {
                for step in (0..buckets.ilog2()).rev().map(|level| 1u32 << level) {
                    for (home, value) in &mut *some {
                        *home +=
                            step * u32::from(borders[(*home + step - 1) as usize] < key(value));
                    }
                }
            }
            Buckets::new(buckets, homed.iter().copied(), runner)
        },
    )?;
    let mut values = memory::zeroed(len)?;
    let lengths =
        (0..buckets).map(|bucket| stretches.iter().map(|stretch| stretch[bucket].len()).sum());
    runner.map(memory::pieces(&mut values, lengths).enumerate(), |(bucket, values)| {
        let mut filled = 0;
        for part in stretches.iter().map(|stretch| &stretch[bucket]) {
            values[filled..][..part.len()].copy_from_slice(part);
            filled += part.len();
        }
        values.sort_unstable_by_key(&key);
        Ok(())
    })?;
    Ok(values)
}

/// A key that falls as a float rises. Both zeros share one.
#[inline]
pub(crate) fn descending(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value < 0.0 { bits } else { !bits ^ 1 << 63 }
}

/// The positions of the keys, from the least key up.
pub fn sorting_order(keys: &[u64], runner: Runner) -> Result<Vec<i64>> {
    let entries = sorted(keys.len(), |at| Ok([keys[at], at as u64]), |entry| entry[0], runner)?;
    memory::collect(entries.iter().map(|entry| entry[1] as i64))
}
