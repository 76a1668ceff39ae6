//! Columns of strings, which are numbered before they are counted.

use crate::{Result, memory};

/// A column of byte strings.
pub trait Texts: Sync {
    /// The number of items.
    fn count(&self) -> usize;

    /// Writes the strings of the items from `start` on, or fails if their source is malformed.
    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) -> Result<()>;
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

    fn fill<'a>(&'a self, start: usize, texts: &mut [&'a [u8]]) -> Result<()> {
        let source = self.bytes[start * self.width..].chunks_exact(self.width);
        texts.iter_mut().zip(source).for_each(|(text, bytes)| *text = bytes);
        Ok(())
    }
}

/// Several columns of strings, one after another.
pub struct ChunkedTexts<'a> {
    chunks: &'a [Box<dyn Texts + Send>],
    ends: Vec<usize>,
}

impl<'a> ChunkedTexts<'a> {
    /// Joins the chunks end to end.
    pub fn new(chunks: &'a [Box<dyn Texts + Send>]) -> Result<Self> {
        Ok(Self { chunks, ends: memory::running_sums(chunks.iter().map(|chunk| chunk.count()))? })
    }
}

impl Texts for ChunkedTexts<'_> {
    fn count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn fill<'a>(&'a self, mut start: usize, mut texts: &mut [&'a [u8]]) -> Result<()> {
        while !texts.is_empty() {
            let index = self.ends.partition_point(|&end| end <= start);
            let (chunk, left) = (&self.chunks[index], self.ends[index] - start);
            let (head, tail) = texts.split_at_mut(left.min(texts.len()));
            chunk.fill(chunk.count() - left, head)?;
            start += head.len();
            texts = tail;
        }
        Ok(())
    }
}
