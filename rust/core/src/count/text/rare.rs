//! Numbers many distinct strings: by their hashes, which are then checked against the bytes.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::quality::FixedState;

use super::dictionary::Page;
use super::{Dictionary, Picked, TASK_TEXTS, for_each_block};
use crate::count::encode_keys;
use crate::exec::simd::prefetch;
use crate::keys::{BLOCK, Key, Texts};
use crate::{Error, Result, Runner, memory};

/// Of a billion strings, two share a hash under one seed in forty. Only strings that change while
/// they are read fail under all of these.
const SEEDS: u64 = 8;
const PAGE_TEXTS: usize = 1 << 13;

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
        let pages = copy_one_of_each(column, &codes, distinct, runner)?;
        match check(column, &mut codes, &pages, runner) {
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

fn copy_one_of_each(
    column: &dyn Texts,
    codes: &[u32],
    distinct: usize,
    runner: Runner,
) -> Result<Vec<Page>> {
    let holders: Vec<AtomicUsize> = memory::zeroed(distinct)?;
    runner.map(codes.chunks(TASK_TEXTS).enumerate(), |(task, codes)| {
        for (item, &code) in (task * TASK_TEXTS..).zip(codes) {
            holders[code as usize].store(item, Relaxed);
        }
        Ok(())
    })?;
    runner.map(holders.chunks(PAGE_TEXTS), |holders| {
        let items = memory::collect(holders.iter().map(|holder| holder.load(Relaxed)))?;
        let (picked, mut texts) =
            (Picked { column, items: &items }, memory::collect(items.iter().map(|_| &[][..]))?);
        picked.fill(0, &mut texts)?;
        Page::of(&texts)
    })
}

/// Fails unless every item is the string of its code.
fn check(column: &dyn Texts, codes: &mut [u32], pages: &[Page], runner: Runner) -> Result<()> {
    runner.map(codes.chunks_mut(TASK_TEXTS).enumerate(), |(task, codes)| {
        let mut copies = [&[][..]; BLOCK];
        for_each_block(column, task * TASK_TEXTS, codes, |_, texts, codes| {
            // Fetched in a loop of their own, so that the cache misses overlap.
            for (copy, &code) in copies.iter_mut().zip(&*codes) {
                *copy = pages[code as usize / PAGE_TEXTS].text(code as usize % PAGE_TEXTS);
                prefetch(copy, 0);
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
