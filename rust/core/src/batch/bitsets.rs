//! Counts two labelings of few clusters through a set of bits for each cluster.

use super::EncodedLabels;
use crate::exec::simd::{Level, mask_of_flags};
use crate::table::{Cells, Table, Treatment};
use crate::{Result, Runner, memory};

/// Past this many, a byte for each item is counted as fast.
const MOST_CLUSTERS: usize = 8;

/// A small table, with its empty cells.
pub(super) type Counts = [[u64; MOST_CLUSTERS]; MOST_CLUSTERS];

pub(super) struct Bitsets<'a> {
    pub labeling: &'a EncodedLabels,
    /// The members of every cluster but the last, whose cells follow from the sizes.
    members: Vec<Vec<u64>>,
    pub sizes: Vec<u64>,
}

impl<'a> Bitsets<'a> {
    pub fn new(labeling: &'a EncodedLabels, level: Level) -> Result<Option<Self>> {
        let is_few = (1..=MOST_CLUSTERS).contains(&labeling.len());
        let Some(codes) = labeling.codes.in_bytes().filter(|_| is_few) else { return Ok(None) };
        let (words, rest) = codes.as_chunks::<64>();
        let last: [i8; 64] = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(-1));
        let (mut members, mut sizes) = (Vec::new(), Vec::new());
        for code in 0..labeling.len() as i8 - 1 {
            let mut bits: Vec<u64> = memory::zeroed(words.len() + 1)?;
            level.run(
                #[inline(always)]
                || {
                    for (bits, word) in bits.iter_mut().zip(words.iter().chain([&last])) {
                        let mut flags = [0; 64];
                        (0..64).for_each(|i| flags[i] = u8::from(word[i] == code));
                        *bits = mask_of_flags(&flags);
                    }
                },
            );
            sizes.push(in_both(&bits, &bits, level));
            members.push(bits);
        }
        sizes.push(codes.len() as u64 - sizes.iter().sum::<u64>());
        Ok(Some(Self { labeling, members, sizes }))
    }

    /// The two must have the same items.
    pub fn counts(&self, other: &Self, level: Level) -> Counts {
        let (mut counts, [last_row, last_col]) =
            (Counts::default(), [self, other].map(|x| x.members.len()));
        counts[last_row][..=last_col].copy_from_slice(&other.sizes);
        for (row, own) in self.members.iter().enumerate() {
            for (col, others) in other.members.iter().enumerate() {
                counts[row][col] = in_both(own, others, level);
            }
            counts[row][last_col] = self.sizes[row] - counts[row].iter().sum::<u64>();
            (0..=last_col).for_each(|col| counts[last_row][col] -= counts[row][col]);
        }
        counts
    }

    /// Their table, under the treatments of both.
    pub fn table(&self, other: &Self, runner: Runner) -> Result<Table> {
        let (sides, counts) = ([self.labeling, other.labeling], self.counts(other, runner.level()));
        let is =
            |side: usize, code: u32, treatment| sides[side].treatment(code.into()) == treatment;
        let mut cells = Cells::with_capacity(sides[0].len() * sides[1].len())?;
        for (row, counts) in (0..).zip(&counts[..sides[0].len()]) {
            for (col, &count) in (0..).zip(&counts[..sides[1].len()]) {
                if count > 0 && !is(0, row, Treatment::Drop) && !is(1, col, Treatment::Drop) {
                    cells.push([row, col], count as f64);
                }
            }
        }
        let is_singletons = |side, code| is(side, code, Treatment::Singletons);
        Ok(Table::of_lines(cells, sides.map(EncodedLabels::len), is_singletons, false, runner)?.0)
    }
}

fn in_both(first: &[u64], second: &[u64], level: Level) -> u64 {
    level.run(
        #[inline(always)]
        || first.iter().zip(second).map(|(a, b)| u64::from((a & b).count_ones())).sum(),
    )
}
