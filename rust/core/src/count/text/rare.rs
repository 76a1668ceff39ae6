//! Numbers many distinct strings: by their hashes, which are then checked against the bytes.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::FixedState;

use super::{Dictionary, TASK_TEXTS, for_each_block};
use crate::count::encode_keys;
use crate::exec::simd::{bit_mask, prefetch, set_bits};
use crate::keys::{BLOCK, Key, Texts};
use crate::{Error, Result, Runner, memory};

/// Of a billion strings, two share a hash under one seed in forty. Only strings that change while
/// they are read fail under all of these.
const SEEDS: u64 = 8;
/// Strings that are copied in the time of a cache miss.
const AHEAD: usize = 16;

pub(super) fn encode(column: &dyn Texts, runner: Runner) -> Result<(Vec<u32>, Dictionary)> {
    encode_with(column, |seed, text| FixedState::with_seed(seed).hash_one(text), runner)
}

fn encode_with(
    column: &dyn Texts,
    hash: impl Fn(u64, &[u8]) -> u64 + Sync,
    runner: Runner,
) -> Result<(Vec<u32>, Dictionary)> {
    for seed in 0..SEEDS {
        let (mut codes, distinct) = number_hashes(column, |text| hash(seed, text), runner)?;
        let places = first_holders(&codes, distinct, runner)?;
        let dictionary = copy(&find_firsts(column, &codes, &places, runner)?, &places, runner)?;
        match check(column, &mut codes, &places, &dictionary, runner) {
            Err(Error::LabelsChanged) => {}
            checked => return checked.map(|()| (codes, dictionary)),
        }
    }
    Err(Error::LabelsChanged)
}

fn number_hashes(
    column: &dyn Texts,
    hash: impl Fn(&[u8]) -> u64 + Sync,
    runner: Runner,
) -> Result<(Vec<u32>, usize)> {
    let mut hashes: Vec<Key> = memory::zeroed(column.count())?;
    runner.map(hashes.chunks_mut(TASK_TEXTS).enumerate(), |(task, hashes)| {
        for_each_block(column, task * TASK_TEXTS, hashes, |_, texts, hashes| {
            hashes.iter_mut().zip(texts).for_each(|(key, text)| *key = hash(text) as Key);
            Ok(())
        })
    })?;
    let interned = encode_keys(&hashes, runner)?;
    Ok((interned.ids, interned.keys.len()))
}

/// Stands for an item: the earlier, the larger.
fn rank_of(item: usize) -> u64 {
    u64::MAX - item as u64
}

/// The rank of the first item of each code.
fn first_holders(codes: &[u32], distinct: usize, runner: Runner) -> Result<Vec<AtomicU64>> {
    let holders: Vec<AtomicU64> = memory::zeroed(distinct)?;
    runner.map(codes.chunks(TASK_TEXTS).enumerate(), |(task, codes)| {
        for (start, codes) in (task * TASK_TEXTS..).step_by(BLOCK).zip(codes.chunks(BLOCK)) {
            codes.iter().for_each(|&code| prefetch(&holders, code as usize));
            for (rank, holder) in
                (start..).map(rank_of).zip(codes.iter().map(|&code| &holders[code as usize]))
            {
                if holder.load(Relaxed) < rank {
                    holder.fetch_max(rank, Relaxed);
                }
            }
        }
        Ok(())
    })?;
    Ok(holders)
}

/// The strings that first appear in one task, with their codes.
struct Firsts<'a> {
    texts: Vec<(&'a [u8], u32)>,
    bytes: usize,
}

fn find_firsts<'a>(
    column: &'a dyn Texts,
    codes: &[u32],
    holders: &[AtomicU64],
    runner: Runner,
) -> Result<Vec<Firsts<'a>>> {
    runner.map(codes.chunks(TASK_TEXTS).enumerate(), |(task, codes)| {
        let (mut texts, mut buffer) = (Vec::new(), [&[][..]; BLOCK]);
        for (start, codes) in (task * TASK_TEXTS..).step_by(BLOCK).zip(codes.chunks(BLOCK)) {
            codes.iter().for_each(|&code| prefetch(holders, code as usize));
            column.fill(start, &mut buffer[..codes.len()])?;
            texts.try_reserve(codes.len())?;
            for (word, codes) in (0..).step_by(64).zip(codes.chunks(64)) {
                let firsts = bit_mask(codes.len(), |bit| {
                    holders[codes[bit] as usize].load(Relaxed) == rank_of(start + word + bit)
                });
                texts.extend(set_bits(firsts).map(|bit| (buffer[word + bit], codes[bit])));
            }
        }
        Ok(Firsts { bytes: texts.iter().map(|first| first.0.len()).sum(), texts })
    })
}

/// Copies the strings as they first appear, and writes the place of each code among them.
fn copy(tasks: &[Firsts], places: &[AtomicU64], runner: Runner) -> Result<Dictionary> {
    let (sizes, lens) = (tasks.iter().map(|t| t.bytes), tasks.iter().map(|t| t.texts.len()));
    let mut bytes: Vec<u8> = memory::zeroed(sizes.clone().sum())?;
    let mut ends = memory::zeroed(places.len())?;
    let limits =
        memory::running_sums(sizes.clone())?.into_iter().zip(memory::running_sums(lens.clone())?);
    let outputs = memory::pieces(&mut bytes, sizes).zip(memory::pieces(&mut ends, lens));
    runner.map(tasks.iter().zip(limits).zip(outputs), |((task, limit), (bytes, ends))| {
        let (first_byte, first_place, mut filled) =
            (limit.0 - bytes.len(), limit.1 - ends.len(), 0);
        for (index, &(text, code)) in task.texts.iter().enumerate() {
            task.texts.get(index + AHEAD).inspect(|later| prefetch(places, later.1 as usize));
            bytes[filled..][..text.len()].copy_from_slice(text);
            filled += text.len();
            ends[index] = first_byte + filled;
            places[code as usize].store((first_place + index) as u64, Relaxed);
        }
        Ok(())
    })?;
    Ok(Dictionary { bytes, ends })
}

/// Turns the codes into places, and fails unless every item equals its copy.
fn check(
    column: &dyn Texts,
    codes: &mut [u32],
    places: &[AtomicU64],
    dictionary: &Dictionary,
    runner: Runner,
) -> Result<()> {
    runner.map(codes.chunks_mut(TASK_TEXTS).enumerate(), |(task, codes)| {
        let mut copies = [&[][..]; BLOCK];
        for_each_block(column, task * TASK_TEXTS, codes, |_, texts, codes| {
            // Each step is a loop of its own, so that its cache misses overlap.
            codes.iter().for_each(|&code| prefetch(places, code as usize));
            for code in codes.iter_mut() {
                *code = places[*code as usize].load(Relaxed) as u32;
                dictionary.prefetch(*code as usize);
            }
            for (copy, &code) in copies.iter_mut().zip(&*codes) {
                *copy = dictionary.text(code as usize);
                prefetch(copy, 0);
                prefetch(copy, copy.len().saturating_sub(1));
            }
            if *texts == copies[..texts.len()] { Ok(()) } else { Err(Error::LabelsChanged) }
        })
    })?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::FixedWidth;

    #[test]
    fn strings_that_share_a_hash_stay_apart() {
        let column = FixedWidth { bytes: b"abaxab", width: 2 };
        let weak = |seed: u64, text: &[u8]| text[usize::from(seed > 1)].into();
        let (codes, dictionary) = encode_with(&column, weak, Runner::new(1)).unwrap();
        let texts: Vec<_> = codes.iter().map(|&code| dictionary.text(code as usize)).collect();
        assert_eq!(texts, [b"ab", b"ax", b"ab"]);
    }
}
