//! Values grouped by a small number, side by side in one allocation.

use std::ops::Index;

use bytemuck::Zeroable;

use crate::{Error, Result, Runner, memory};

/// A list of lists.
pub(crate) struct Buckets<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Zeroable> Buckets<T> {
    /// A stable counting sort of values by their bucket, which is below `len`.
    pub fn new(
        len: usize,
        entries: impl Iterator<Item = (u32, T)> + Clone,
        runner: Runner,
    ) -> Result<Self> {
        // Shifted up by one, so that the cursors of the second pass end as the starts.
        let mut starts: Vec<u32> = memory::zeroed(len + 2)?;
        let mut total = 0;
        entries.clone().try_for_each(|(bucket, _)| {
            starts[bucket as usize + 2] += 1;
            total += 1;
            if total < u32::MAX as usize {
                runner.check_at(total)
            } else {
                Err(Error::TooManyItems)
            }
        })?;
        for bucket in 2..starts.len() {
            starts[bucket] += starts[bucket - 1];
        }
        let mut values = memory::zeroed(total)?;
        entries.enumerate().try_for_each(|(step, (bucket, value))| {
            let cursor = &mut starts[bucket as usize + 1];
            values[*cursor as usize] = value;
            *cursor += 1;
            runner.check_at(step)
        })?;
        starts.pop();
        Ok(Self { starts, values })
    }
}

impl<T> Buckets<T> {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Those of all buckets.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The same buckets, with other values.
    pub fn map<U>(&self, change: impl Fn(&T) -> U) -> Result<Buckets<U>> {
        let starts = memory::collect(self.starts.iter().copied())?;
        Ok(Buckets { starts, values: memory::collect(self.values.iter().map(change))? })
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|ends| &self.values[ends[0] as usize..ends[1] as usize])
    }
}

impl<T> Index<usize> for Buckets<T> {
    type Output = [T];

    #[inline]
    fn index(&self, bucket: usize) -> &[T] {
        &self.values[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}
