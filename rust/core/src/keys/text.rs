//! Numbers the distinct strings of a column.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::BLOCK;
use crate::exec::{TASK_STEPS, ranges};
use crate::{Error, Result, Runner, memory};

/// Slots for short strings seen lately, which spare most items the dictionary.
const RECENT: usize = 1 << 11;

/// A column of byte strings.
pub trait Texts: Sync {
    /// The number of items.
    fn count(&self) -> usize;

    /// Writes the strings of the items from `start` on.
    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]);
}

/// Strings of one width, side by side.
pub struct FixedWidth<'a> {
    /// All the strings.
    pub bytes: &'a [u8],
    /// The length of each, which is not zero.
    pub width: usize,
}

impl Texts for FixedWidth<'_> {
    fn count(&self) -> usize {
        self.bytes.len() / self.width
    }

    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) {
        let source = self.bytes[start * self.width..].chunks_exact(self.width);
        texts.iter_mut().zip(source).for_each(|(text, bytes)| *text = bytes);
    }
}

/// Distinct strings, each with a code.
#[derive(Default)]
pub struct Dictionary {
    entries: HashTable<Entry>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

struct Entry {
    start: usize,
    end: usize,
    code: u32,
}

impl Dictionary {
    /// The string that has this code.
    pub fn text(&self, code: usize) -> Option<&[u8]> {
        let start = if code == 0 { 0 } else { *self.ends.get(code - 1)? };
        Some(&self.bytes[start..*self.ends.get(code)?])
    }

    #[inline]
    fn code(&mut self, text: &[u8]) -> Result<u32> {
        let found =
            self.entries.find(hash(text), |entry| self.bytes[entry.start..entry.end] == *text);
        found.map(|entry| entry.code).map_or_else(|| self.insert(text), Ok)
    }

    #[inline(never)]
    fn insert(&mut self, text: &[u8]) -> Result<u32> {
        let code = u32::try_from(self.ends.len()).map_err(|_| Error::TooManyLabels)?;
        let start = self.bytes.len();
        self.bytes.try_reserve(text.len())?;
        self.bytes.extend_from_slice(text);
        memory::push(&mut self.ends, self.bytes.len())?;
        let entry = Entry { start, end: self.bytes.len(), code };
        let rehash = |entry: &Entry| hash(&self.bytes[entry.start..entry.end]);
        self.entries.try_reserve(1, rehash)?;
        self.entries.insert_unique(rehash(&entry), entry, rehash);
        Ok(code)
    }
}

#[inline]
fn hash(text: &[u8]) -> u64 {
    FixedState::default().hash_one(text)
}

/// The length and both ends of a short string, which are all of it, in registers.
#[derive(Clone, Copy)]
struct Outline([u64; 3]);

impl Outline {
    const COMPLETE_UP_TO: usize = 16;
    const OF_NO_STRING: Self = Self([u64::MAX; 3]);

    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        let len = text.len() as u64;
        Self(if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
            [len, u64::from_le_bytes(first), u64::from_le_bytes(last)]
        } else if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
            [len, u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into()]
        } else {
            [len, text.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)), 0]
        })
    }

    #[inline(always)]
    fn is(self, other: Self) -> bool {
        (0..3).fold(0, |differences, i| differences | (self.0[i] ^ other.0[i])) == 0
    }

    #[inline(always)]
    fn slot(self) -> usize {
        let [len, first, last] = self.0;
        let mixed = (first ^ len).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ last;
        ((mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> (u64::BITS - RECENT.ilog2()))
            as usize
    }
}

/// One thread's own dictionary, and the codes that it wrote from it.
struct Share<'a> {
    dictionary: Dictionary,
    recent: Vec<(Outline, u32)>,
    written: Vec<&'a mut [u32]>,
}

impl Share<'_> {
    fn new() -> Result<Self> {
        let recent = memory::collect((0..RECENT).map(|_| (Outline::OF_NO_STRING, 0)))?;
        Ok(Self { dictionary: Dictionary::default(), recent, written: Vec::new() })
    }

    fn encode(&mut self, texts: &[&[u8]], codes: &mut [u32]) -> Result<()> {
        let recent = &mut self.recent[..RECENT];
        for (code, &text) in codes.iter_mut().zip(texts) {
            if text.len() > Outline::COMPLETE_UP_TO {
                *code = self.dictionary.code(text)?;
                continue;
            }
            let outline = Outline::of(text);
            let slot = &mut recent[outline.slot()];
            if !slot.0.is(outline) {
                *slot = (outline, self.dictionary.code(text)?);
            }
            *code = slot.1;
        }
        Ok(())
    }
}

/// The code of every item of the chunks, and the strings that the codes stand for.
pub fn encode_texts(chunks: &[&dyn Texts], runner: Runner) -> Result<(Vec<u32>, Dictionary)> {
    let mut spans = Vec::new();
    for &chunk in chunks {
        for items in ranges(0..chunk.count(), TASK_STEPS / 4) {
            memory::push(&mut spans, (chunk, items))?;
        }
    }
    let len = chunks.iter().map(|chunk| chunk.count()).sum();
    let mut codes = memory::zeroed(len)?;
    let outputs = memory::pieces(&mut codes, spans.iter().map(|(_, items)| items.len()));
    let shares = runner.for_steps(4 * len).fold(
        spans.iter().zip(outputs),
        Share::new,
        |share, ((chunk, items), codes)| {
            let mut buffer = [&[][..]; BLOCK];
            for (block, codes) in ranges(items.clone(), BLOCK).zip(codes.chunks_mut(BLOCK)) {
                let texts = &mut buffer[..block.len()];
                chunk.fill(block.start, texts);
                share.encode(texts, codes)?;
            }
            memory::push(&mut share.written, codes)
        },
    )?;
    let dictionary = merge(shares, runner)?;
    Ok((codes, dictionary))
}

/// Rewrites all codes in terms of the first share's dictionary.
fn merge(shares: Vec<Share>, runner: Runner) -> Result<Dictionary> {
    let mut shares = shares.into_iter();
    let mut merged = shares.next().map(|share| share.dictionary).unwrap_or_default();
    for Share { dictionary, written, .. } in shares {
        let mut renamed = memory::with_capacity(dictionary.ends.len())?;
        while let Some(text) = dictionary.text(renamed.len()) {
            runner.check_at(renamed.len())?;
            renamed.push(merged.code(text)?);
        }
        for codes in written {
            runner.check()?;
            codes.iter_mut().for_each(|code| *code = renamed[*code as usize]);
        }
    }
    merged.entries = HashTable::new();
    Ok(merged)
}
