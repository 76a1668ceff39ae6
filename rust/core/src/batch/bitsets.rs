//! Counts two labelings of few clusters through a set of bits for each cluster.

use super::EncodedLabels;
use crate::exec::simd::{Level, mask_of_flags};
use crate::table::{Cells, Table, Treatment};
use crate::{Result, Runner, memory};

/// Past this many, a byte for each item is counted as fast.
const MOST_CLUSTERS: usize = 8;

pub(super) struct Bitsets<'a> {
    labeling: &'a EncodedLabels,
    /// The members of every cluster but the last, whose cells follow from the sizes.
    members: Vec<Vec<u64>>,
    sizes: Vec<u64>,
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

    /// Visits the lines and the count of every cell, empty or not. The two have the same items.
    #[inline(always)]
    fn for_each_cell(&self, other: &Self, level: Level, mut visit: impl FnMut([u32; 2], f64)) {
        let mut in_cols = [0; MOST_CLUSTERS];
        for (row, own) in self.members.iter().enumerate() {
            let mut left = self.sizes[row];
            for (col, in_col) in in_cols[..other.sizes.len()].iter_mut().enumerate() {
                let count = other.members.get(col).map_or(left, |bits| in_both(own, bits, level));
                (left, *in_col) = (left - count, *in_col + count);
                visit([row as u32, col as u32], count as f64);
            }
        }
        for (col, size) in other.sizes.iter().enumerate() {
            visit([self.members.len() as u32, col as u32], (size - in_cols[col]) as f64);
        }
    }

    /// Their table, under the treatments of both.
    pub fn table(&self, other: &Self, runner: Runner) -> Result<Table> {
        let sides = [self.labeling, other.labeling];
        let is =
            |side: usize, code: u32, treatment| sides[side].treatment(code.into()) == treatment;
        let mut cells = Cells::with_capacity(sides[0].len() * sides[1].len())?;
        self.for_each_cell(other, runner.level(), |lines, count| {
            if count > 0.0 && (0..2).all(|side| !is(side, lines[side], Treatment::Drop)) {
                cells.push(lines, count);
            }
        });
        if !sides.iter().any(|side| side.has_exceptions()) {
            let sums =
                [self, other].map(|each| each.sizes.iter().map(|&size| size as f64).collect());
            return Table::from_parts(cells, sums, false);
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
