//! Numbers many distinct strings: by their hashes, which are then checked against the bytes.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::FixedState;

use super::dictionary::Page;
use super::{Dictionary, TASK_TEXTS, for_each_block};
use crate::count::encode_keys;
use crate::exec::simd::prefetch;
use crate::keys::{BLOCK, Key, Texts};
use crate::{Error, Result, Runner, memory};

/// Of a billion strings, two share a hash under one seed in forty. Only strings that change while
/// they are read fail under all of these.
const SEEDS: u64 = 8;
/// Marks an entry that has become the page and the position of its string.
const COPIED: u64 = 1 << 63;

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
        let pages = copy_firsts(column, &codes, &places, runner)?;
        match check(column, &mut codes, &places, &pages, runner) {
            Err(Error::LabelsChanged) => {}
            checked => return checked.and(Dictionary::new(pages)).map(|texts| (codes, texts)),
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
    COPIED - 1 - item as u64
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

/// A page for each task, of the strings that first appear there. Their holders become their places.
fn copy_firsts(
    column: &dyn Texts,
    codes: &[u32],
    holders: &[AtomicU64],
    runner: Runner,
) -> Result<Vec<Page>> {
    let scratch = || memory::collect((0..TASK_TEXTS.min(column.count())).map(|_| &[][..]));
    runner.map_with(codes.chunks(TASK_TEXTS).enumerate(), scratch, |texts, (task, codes)| {
        column.fill(task * TASK_TEXTS, &mut texts[..codes.len()])?;
        let mut firsts = memory::with_capacity(codes.len())?;
        for (start, block) in (0..).step_by(BLOCK).zip(codes.chunks(BLOCK)) {
            block.iter().for_each(|&code| prefetch(holders, code as usize));
            let is_first = |&index: &usize| {
                holders[codes[index] as usize].load(Relaxed) == rank_of(task * TASK_TEXTS + index)
            };
            firsts.extend((start..start + block.len()).filter(is_first));
        }
        let mut page = Page::with_capacity(
            firsts.len(),
            firsts.iter().map(|&index| texts[index].len()).sum(),
        )?;
        for index in firsts {
            holders[codes[index] as usize]
                .store(COPIED | (task * TASK_TEXTS + page.len()) as u64, Relaxed);
            page.push(texts[index])?;
        }
        Ok(page)
    })
}

/// Numbers the strings as they first appear, and fails unless every item equals its copy.
fn check(
    column: &dyn Texts,
    codes: &mut [u32],
    places: &[AtomicU64],
    pages: &[Page],
    runner: Runner,
) -> Result<()> {
    let ends = memory::running_sums(pages.iter().map(Page::len))?;
    runner.map(codes.chunks_mut(TASK_TEXTS).enumerate(), |(task, codes)| {
        let (mut found, mut copies) = ([(0, 0); BLOCK], [&[][..]; BLOCK]);
        for_each_block(column, task * TASK_TEXTS, codes, |_, texts, codes| {
            // Each step is a loop of its own, so that its cache misses overlap.
            codes.iter().for_each(|&code| prefetch(places, code as usize));
            for (found, code) in found.iter_mut().zip(codes.iter_mut()) {
                let place = (places[*code as usize].load(Relaxed) & !COPIED) as usize;
                let (page, index) = (place / TASK_TEXTS, place % TASK_TEXTS);
                pages[page].prefetch(index);
                (*found, *code) = ((page, index), (ends[page] - pages[page].len() + index) as u32);
            }
            for (copy, &(page, index)) in copies.iter_mut().zip(&found[..codes.len()]) {
                *copy = pages[page].text(index);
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
        let texts: Vec<_> =
            codes.iter().map(|&code| dictionary.text(code as usize).unwrap()).collect();
        assert_eq!(texts, [b"ab", b"ax", b"ab"]);
    }
}
