//! Distinct strings, each with a code.

use crate::exec::simd::prefetch;
use crate::exec::sorted;
use crate::keys::Key;
use crate::{Error, Result, Runner, memory};

/// So few strings are compared as they are, in milliseconds.
const FEW_STRINGS: usize = 1 << 12;
/// The bytes of a string that a sorting key holds. Its last byte says how many are left.
const KEY_BYTES: usize = 7;

/// A copy of the distinct strings of a column, side by side. One large buffer gets huge pages,
/// which lookups at random need.
#[derive(Default)]
pub struct Dictionary {
    pub(super) bytes: Vec<u8>,
    pub(super) ends: Vec<usize>,
}

impl Dictionary {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Starts to fetch where a string lies.
    #[inline]
    pub(super) fn prefetch(&self, code: usize) {
        prefetch(&self.ends, code);
    }

    pub(super) fn push(&mut self, text: &[u8]) -> Result<()> {
        self.bytes.try_reserve(text.len())?;
        self.bytes.extend_from_slice(text);
        memory::push(&mut self.ends, self.bytes.len())
    }

    /// Adds the strings of another dictionary, and returns the code of its first.
    pub(super) fn append(&mut self, other: &Self) -> Result<u32> {
        let (first, start) = (self.len(), self.bytes.len());
        if first + other.len() >= u32::MAX as usize {
            return Err(Error::TooManyLabels);
        }
        self.bytes.try_reserve_exact(other.bytes.len())?;
        self.ends.try_reserve_exact(other.len())?;
        self.bytes.extend_from_slice(&other.bytes);
        self.ends.extend(other.ends.iter().map(|end| start + end));
        Ok(first as u32)
    }

    /// The string that has this code, or an empty one if there is none.
    #[inline]
    pub fn text(&self, code: usize) -> &[u8] {
        let start = self.ends.get(code.wrapping_sub(1)).copied().unwrap_or(0);
        self.ends.get(code).map_or(&[], |&end| &self.bytes[start..end])
    }

    /// The positions of some codes, in the order of their strings' bytes.
    pub fn sorting_order(&self, codes: &[Key], runner: Runner) -> Result<Vec<i64>> {
        let mut order = memory::collect((0..codes.len()).map(|at| at as i64))?;
        // Stretches of the order whose strings agree in their first bytes.
        let (mut unsorted, mut steps) = (vec![(0..codes.len(), 0)], 0);
        while let Some((stretch, depth)) = unsorted.pop() {
            let rest = |at: i64| self.text(codes[at as usize] as usize).get(depth..).unwrap_or(&[]);
            let (mut start, part) = (stretch.start, &mut order[stretch]);
            if part.len() <= FEW_STRINGS {
                part.sort_unstable_by_key(|&at| rest(at));
                steps += part.len();
                if steps > FEW_STRINGS {
                    steps = runner.check().map(|()| 0)?;
                }
                continue;
            }
            let entry = |index: usize| Ok((sorting_key(rest(part[index])), part[index]));
            let entries = sorted(part.len(), entry, |entry| entry.0, runner)?;
            part.iter_mut().zip(&entries).for_each(|(at, entry)| *at = entry.1);
            for tied in entries.chunk_by(|first, second| first.0 == second.0) {
                if tied.len() > 1 && usize::from(tied[0].0 as u8) > KEY_BYTES {
                    memory::push(&mut unsorted, (start..start + tied.len(), depth + KEY_BYTES))?;
                }
                start += tied.len();
            }
        }
        Ok(order)
    }
}

fn sorting_key(text: &[u8]) -> u64 {
    let (mut key, len) = ([0; 8], text.len().min(KEY_BYTES));
    key[..len].copy_from_slice(&text[..len]);
    key[KEY_BYTES] = text.len().min(KEY_BYTES + 1) as u8;
    u64::from_be_bytes(key)
}
