//! Numbers the distinct strings of a column.
//!
//! Strings that a sample meets are looked up in a small table that all threads share. The others
//! are numbered by their hashes. Either way, the codes do not depend on the number of threads.

mod common;
mod dictionary;
mod rare;

pub use dictionary::Dictionary;

use crate::exec::{TASK_STEPS, ranges};
use crate::keys::{BLOCK, Texts};
use crate::{Result, Runner, memory};
use common::Common;

/// A string costs about as much as this many numbers on a grid.
const STEPS_PER_TEXT: usize = 4;
const TASK_TEXTS: usize = TASK_STEPS / STEPS_PER_TEXT;

/// The code of every item, and the strings that the codes stand for.
pub fn encode_texts(column: &dyn Texts, runner: Runner) -> Result<(Vec<u32>, Dictionary)> {
    let runner = runner.for_steps(STEPS_PER_TEXT * column.count());
    let Some(common) = Common::sampled(column)? else { return rare::encode(column, runner) };
    let mut codes = memory::zeroed(column.count())?;
    let missed = runner.map(codes.chunks_mut(TASK_TEXTS).enumerate(), |(task, codes)| {
        let mut missed = Vec::new();
        for_each_block(column, task * TASK_TEXTS, codes, |start, texts, codes| {
            common.encode(texts, codes, |index| memory::push(&mut missed, start + index))
        })?;
        Ok(missed)
    })?;
    let mut dictionary = common.dictionary;
    let mut items = memory::with_capacity(missed.iter().map(Vec::len).sum())?;
    items.extend(missed.into_iter().flatten());
    if !items.is_empty() {
        let (later_codes, later) = rare::encode(&Picked { column, items: &items }, runner)?;
        let first = dictionary.append(&later)?;
        items.iter().zip(later_codes).for_each(|(&item, code)| codes[item] = first + code);
    }
    Ok((codes, dictionary))
}

/// Visits the strings from `start` on, block by block, each block with its share of `outputs`.
#[inline(always)]
fn for_each_block<T>(
    column: &dyn Texts,
    start: usize,
    outputs: &mut [T],
    mut visit: impl FnMut(usize, &[&[u8]], &mut [T]) -> Result<()>,
) -> Result<()> {
    let mut buffer = [&[][..]; BLOCK];
    for (block, outputs) in
        ranges(start..start + outputs.len(), BLOCK).zip(outputs.chunks_mut(BLOCK))
    {
        let texts = &mut buffer[..block.len()];
        column.fill(block.start, texts)?;
        visit(block.start, texts, outputs)?;
    }
    Ok(())
}

/// Some items of a column.
struct Picked<'a> {
    column: &'a dyn Texts,
    items: &'a [usize],
}

impl Texts for Picked<'_> {
    fn count(&self) -> usize {
        self.items.len()
    }

    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) -> Result<()> {
        let mut wanted = texts.chunks_mut(1).zip(&self.items[start..]);
        wanted.try_for_each(|(text, &item)| self.column.fill(item, text))
    }
}
