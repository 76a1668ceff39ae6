//! Distinct strings, each with a code.

use crate::exec::simd::prefetch;
use crate::{Error, Result, memory};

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
}
