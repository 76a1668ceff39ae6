//! A table of the strings that a sample meets, in which a short string is a few integers.

use std::hash::BuildHasher;

use bytemuck::Zeroable;
use foldhash::fast::FixedState;

use super::Dictionary;
use crate::keys::Texts;
use crate::{Result, memory};

/// Items sampled at a time. Sampling ends once so many bring next to no new strings.
const ROUND: usize = 1 << 10;
/// A string that the table lacks costs about ten times as much, so this share does not show.
const MISSES_PER_ROUND: usize = ROUND / 128;
/// The table of more strings than this would outgrow the cache.
const MOST_STRINGS: usize = 1 << 16;
/// Sampling runs on one thread, so it takes no more than one item in this many.
const ITEMS_PER_SAMPLED: usize = 8;
/// So sparse that a probe seldom takes a second step, which the processor would not foresee.
const SLOTS_PER_STRING: usize = 4;
const LEAST_SLOTS: usize = 1 << 10;
/// Factors that are tried on a small table, for one under which no two strings collide.
const FACTORS: usize = 24;
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// The length and both ends of a short string, which are all of it. A long one has its hash.
#[derive(Clone, Copy, Zeroable)]
struct Outline {
    words: [u64; 2],
    /// One more than the length, so that an empty slot matches nothing.
    len: u32,
    code: u32,
}

impl Outline {
    const COMPLETE_UP_TO: usize = 16;

    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        let words = if text.len() > Self::COMPLETE_UP_TO {
            [FixedState::default().hash_one(text), 0]
        } else if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
            [first, last].map(u64::from_le_bytes)
        } else if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
            [first, last].map(|half| u32::from_le_bytes(half).into())
        } else if let (Some(&first), Some(&last)) = (text.first(), text.last()) {
            [u16::from_le_bytes([first, text[text.len() / 2]]).into(), last.into()]
        } else {
            [0; 2]
        };
        Self { words, len: text.len().min(Self::COMPLETE_UP_TO + 1) as u32 + 1, code: 0 }
    }

    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        let words = (self.words[0] ^ other.words[0]) | (self.words[1] ^ other.words[1]);
        words | u64::from(self.len ^ other.len) == 0
    }

    #[inline(always)]
    fn slot(&self, factor: u64, slots: usize) -> usize {
        // The two words overlap, and turned by whole bytes their equal parts could cancel.
        let mixed = self.words[0].wrapping_add(self.words[1].rotate_left(27)) ^ u64::from(self.len);
        (mixed.wrapping_mul(factor) >> ((slots as u64).leading_zeros() + 1)) as usize & (slots - 1)
    }
}

pub(super) struct Common {
    /// The length is a power of two.
    slots: Vec<Outline>,
    /// Odd.
    factor: u64,
    pub dictionary: Dictionary,
}

impl Common {
    /// Returns `None` if the strings are too many for a table to pay.
    pub fn sampled(column: &dyn Texts) -> Result<Option<Self>> {
        let len = column.count();
        let slots = (SLOTS_PER_STRING * len + 2).next_power_of_two().min(LEAST_SLOTS);
        let mut common = Self {
            slots: memory::zeroed(slots)?,
            factor: GOLDEN,
            dictionary: Dictionary::default(),
        };
        let mut texts = [&[][..]; ROUND];
        if len <= ROUND {
            column.fill(0, &mut texts[..len])?;
            texts[..len].iter().try_for_each(|text| common.insert(text))?;
            return Ok(Some(common));
        }
        let (mut position, mut sampled) = (0u64, 0);
        loop {
            for text in texts.chunks_mut(1) {
                // Steps of the golden ratio spread evenly, and fall in with no cycle of the labels.
                position = position.wrapping_add(GOLDEN);
                column.fill(((u128::from(position) * len as u128) >> 64) as usize, text)?;
            }
            let known = common.dictionary.len();
            texts.iter().try_for_each(|text| common.insert(text))?;
            sampled += ROUND;
            let (distinct, new) = (common.dictionary.len(), common.dictionary.len() - known);
            // Among k equally common strings, a sample of s has about s² / 2k repeats.
            let is_hopeless = 4 * (sampled - distinct + 8) * MOST_STRINGS < sampled * sampled;
            if new <= MISSES_PER_ROUND
                || is_hopeless
                || distinct >= MOST_STRINGS
                || sampled * ITEMS_PER_SAMPLED >= len
            {
                common.avoid_collisions()?;
                return Ok((new < ROUND / 2).then_some(common));
            }
        }
    }

    /// Writes the code of each string, and reports the positions of those that have none.
    #[inline(always)]
    pub fn encode(
        &self,
        texts: &[&[u8]],
        codes: &mut [u32],
        mut on_miss: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let (slots, factor) = (&self.slots[..], self.factor);
        assert!(slots.len() > 1);
        for (index, (code, text)) in codes.iter_mut().zip(texts).enumerate() {
            if text.len() <= Outline::COMPLETE_UP_TO {
                let outline = Outline::of(text);
                let slot = &slots[outline.slot(factor, slots.len())];
                if slot.is(&outline) {
                    *code = slot.code;
                    continue;
                }
            }
            match self.code(text) {
                Some(found) => *code = found,
                None => on_miss(index)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn code(&self, text: &[u8]) -> Option<u32> {
        let (outline, mask) = (Outline::of(text), self.slots.len() - 1);
        let mut index = outline.slot(self.factor, self.slots.len());
        loop {
            let slot = &self.slots[index & mask];
            if slot.is(&outline)
                && (text.len() <= Outline::COMPLETE_UP_TO
                    || self.dictionary.text(slot.code as usize) == text)
            {
                return Some(slot.code);
            }
            if slot.len == 0 {
                return None;
            }
            index = index.wrapping_add(1);
        }
    }

    fn insert(&mut self, text: &[u8]) -> Result<()> {
        if self.code(text).is_some() {
            return Ok(());
        }
        if SLOTS_PER_STRING * self.dictionary.len() >= self.slots.len() {
            let larger = memory::zeroed(2 * self.slots.len())?;
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|slot| slot.len > 0).for_each(|slot| self.place(slot));
        }
        self.place(Outline { code: self.dictionary.len() as u32, ..Outline::of(text) });
        self.dictionary.push(text)
    }

    fn avoid_collisions(&mut self) -> Result<()> {
        if self.slots.len() > LEAST_SLOTS {
            return Ok(());
        }
        let outlines =
            memory::collect((0..self.dictionary.len()).map(|code| Outline {
                code: code as u32,
                ..Outline::of(self.dictionary.text(code))
            }))?;
        let collisions = |&factor: &u64| {
            let mut is_taken = [false; LEAST_SLOTS];
            outlines
                .iter()
                .filter(|each| {
                    std::mem::replace(&mut is_taken[each.slot(factor, self.slots.len())], true)
                })
                .count()
        };
        let factors =
            std::iter::successors(Some(GOLDEN), |factor| Some(factor.wrapping_mul(GOLDEN)));
        self.factor = factors.take(FACTORS).min_by_key(collisions).unwrap_or(GOLDEN);
        self.slots.fill(Outline::zeroed());
        outlines.into_iter().for_each(|outline| self.place(outline));
        Ok(())
    }

    fn place(&mut self, outline: Outline) {
        let mask = self.slots.len() - 1;
        let mut index = outline.slot(self.factor, self.slots.len());
        while self.slots[index].len != 0 {
            index = (index + 1) & mask;
        }
        self.slots[index] = outline;
    }
}
