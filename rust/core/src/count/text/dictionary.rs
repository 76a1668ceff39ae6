//! Distinct strings, each with a code.

use crate::exec::simd::prefetch;
use crate::{Error, Result, memory};

/// Strings side by side.
#[derive(Default)]
pub(super) struct Page {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Page {
    pub fn with_capacity(texts: usize, bytes: usize) -> Result<Self> {
        Ok(Self { bytes: memory::with_capacity(bytes)?, ends: memory::with_capacity(texts)? })
    }

    /// Starts to fetch where a string lies.
    #[inline]
    pub fn prefetch(&self, index: usize) {
        prefetch(&self.ends, index);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn push(&mut self, text: &[u8]) -> Result<()> {
        self.bytes.try_reserve(text.len())?;
        self.bytes.extend_from_slice(text);
        memory::push(&mut self.ends, self.bytes.len())
    }

    #[inline]
    pub fn text(&self, index: usize) -> &[u8] {
        let start = self.ends.get(index.wrapping_sub(1)).copied().unwrap_or(0);
        &self.bytes[start..self.ends[index]]
    }
}

/// A copy of the distinct strings of a column, in pages that threads can fill at once.
pub struct Dictionary {
    pages: Vec<Page>,
    /// The code after the last of each page.
    ends: Vec<usize>,
}

impl Dictionary {
    pub(super) fn new(pages: Vec<Page>) -> Result<Self> {
        let ends = memory::running_sums(pages.iter().map(Page::len))?;
        if ends.last().is_some_and(|&len| len >= u32::MAX as usize) {
            return Err(Error::TooManyLabels);
        }
        Ok(Self { pages, ends })
    }

    /// Adds the strings of another dictionary, and returns the code of its first.
    pub(super) fn append(&mut self, other: Self) -> Result<u32> {
        let first = self.ends.last().copied().unwrap_or(0) as u32;
        self.pages.try_reserve(other.pages.len())?;
        self.pages.extend(other.pages);
        *self = Self::new(std::mem::take(&mut self.pages))?;
        Ok(first)
    }

    /// The string that has this code.
    pub fn text(&self, code: usize) -> Option<&[u8]> {
        let index = self.ends.partition_point(|&end| end <= code);
        let page = self.pages.get(index)?;
        Some(page.text(code + page.len() - self.ends[index]))
    }
}
