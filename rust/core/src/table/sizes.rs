//! The sizes of the blocks of a partition, without their names or their order.

use std::iter::Peekable;

use crate::exec::TASK_STEPS;
use crate::math::ExactSum;
use crate::{Result, Runner, memory};

/// Blocks of one size.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Blocks {
    /// The items in each.
    pub size: f64,
    /// How many there are.
    pub copies: f64,
}

/// Distinct sizes, rising. N whole items have at most √(2N) of them.
pub type Sizes = Vec<Blocks>;

/// The sizes in a list, which are all positive.
pub(crate) fn sizes_of(list: &[f64], runner: Runner) -> Result<Sizes> {
    /// So few sizes are sorted faster than a counter could be set up and read.
    const FEW: usize = 32;
    if let Some(few) = [0.0; FEW].get_mut(..list.len()) {
        few.copy_from_slice(list);
        return grouped(few, 0);
    }
    let counters = runner.for_steps(list.len()).fold(
        list.chunks(TASK_STEPS),
        || Ok(SizeCounter::new()),
        |counter, sizes| sizes.iter().try_for_each(|&size| counter.add(size)),
    )?;
    let mut all = SizeCounter::new();
    counters.iter().try_for_each(|counter| all.merge(counter))?;
    all.finish()
}

/// The sizes of blocks, of which those that are marked fall apart into single items.
pub(crate) fn sizes_apart(blocks: impl Iterator<Item = (f64, bool)>) -> Result<Sizes> {
    let mut counter = SizeCounter::new();
    for (size, marked) in blocks {
        if marked { counter.add_small(1, size as u64) } else { counter.add(size)? }
    }
    counter.finish()
}

/// Pairs the blocks of two partitions from the largest down, and sums the smaller of each pair.
pub(crate) fn paired_minima(first: &[Blocks], second: &[Blocks]) -> f64 {
    let mut sides = [first, second].map(|sizes| sizes.iter().rev().copied().peekable());
    let mut sum = ExactSum::default();
    while let [Some(a), Some(b)] = sides.each_mut().map(Peekable::peek_mut) {
        let pairs = a.copies.min(b.copies);
        sum.add(pairs * a.size.min(b.size));
        (a.copies, b.copies) = (a.copies - pairs, b.copies - pairs);
        for side in &mut sides {
            side.next_if(|blocks| blocks.copies == 0.0);
        }
    }
    sum.value()
}

/// Sorts a list and groups its equal sizes, with room for `spare` more.
fn grouped(list: &mut [f64], spare: usize) -> Result<Sizes> {
    let groups = groups_of(list);
    let mut sizes = memory::with_capacity(groups.clone().count() + spare)?;
    sizes.extend(groups);
    Ok(sizes)
}

#[inline]
pub(super) fn groups_of(list: &mut [f64]) -> impl Iterator<Item = Blocks> + Clone {
    // Positive floats are ordered as their bits are.
    list.sort_unstable_by_key(|size| size.to_bits());
    list.chunk_by(|a, b| a == b).map(|equal| Blocks { size: equal[0], copies: equal.len() as f64 })
}

/// Collects sizes in any order.
pub(crate) struct SizeCounter {
    /// Copies of each small whole size, which is where nearly all blocks of a large table fall.
    small: [u64; Self::SMALL],
    others: Vec<f64>,
}

impl SizeCounter {
    const SMALL: usize = 128;

    pub fn new() -> Self {
        Self { small: [0; Self::SMALL], others: Vec::new() }
    }

    /// Adds one block. An empty one is passed over.
    #[inline(always)]
    pub fn add(&mut self, size: f64) -> Result<()> {
        let whole = size as u32;
        match self.small.get_mut(whole as usize) {
            Some(copies) if f64::from(whole) == size => *copies += 1,
            _ => memory::push(&mut self.others, size)?,
        }
        Ok(())
    }

    /// The same, without the way through a float.
    #[inline(always)]
    pub fn add_whole(&mut self, size: u16) -> Result<()> {
        match self.small.get_mut(usize::from(size)) {
            Some(copies) => *copies += 1,
            None => memory::push(&mut self.others, size.into())?,
        }
        Ok(())
    }

    /// Adds blocks of a size below 128.
    #[inline(always)]
    pub fn add_small(&mut self, size: usize, copies: u64) {
        self.small[size] += copies;
    }

    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.small.iter_mut().zip(other.small).for_each(|(copies, more)| *copies += more);
        self.others.try_reserve(other.others.len())?;
        self.others.extend(&other.others);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Sizes> {
        self.small[0] = 0;
        let distinct = self.small.iter().filter(|&&copies| copies > 0).count();
        let mut sizes = grouped(&mut self.others, distinct)?;
        let small = (0u32..).zip(&self.small).filter(|(_, copies)| **copies > 0).take(distinct);
        sizes.extend(
            small.map(|(size, &copies)| Blocks { size: size.into(), copies: copies as f64 }),
        );
        sizes.sort_unstable_by_key(|blocks| blocks.size.to_bits());
        Ok(sizes)
    }
}
