//! Counts two labelings of few clusters through a set of bits for each cluster.

use super::EncodedLabels;
use crate::exec::simd::Level;
use crate::table::{Cells, Profile, Sizes, Table, Treatment, sizes_of};
use crate::{Result, Runner, memory};

/// Past this many, a byte for each item is counted as fast.
const MOST_CLUSTERS: usize = 8;
/// The items of one vector of bits. Any order within it will do, so they take the cheapest.
const BLOCK: usize = 512;

pub(super) struct Bitsets<'a> {
    labeling: &'a EncodedLabels,
    /// The members of every cluster but the last, whose cells follow from the sizes.
    members: Vec<Vec<u64>>,
    sizes: Vec<u64>,
    /// The same by size, unless the options change any.
    histogram: Option<Sizes>,
}

impl<'a> Bitsets<'a> {
    pub fn new(labeling: &'a EncodedLabels, runner: Runner) -> Result<Option<Self>> {
        let level = runner.level();
        let is_few = (1..=MOST_CLUSTERS).contains(&labeling.len());
        let Some(codes) = labeling.codes.in_bytes().filter(|_| is_few) else { return Ok(None) };
        let (blocks, rest) = codes.as_chunks::<BLOCK>();
        let last: [i8; BLOCK] = std::array::from_fn(|i| rest.get(i).copied().unwrap_or(-1));
        let (mut members, mut sizes) = (Vec::new(), Vec::new());
        for code in 0..labeling.len() as i8 - 1 {
            let mut bits: Vec<u64> = memory::zeroed((blocks.len() + 1) * BLOCK / 64)?;
            let bytes: &mut [[u8; BLOCK / 8]] = bytemuck::cast_slice_mut(&mut bits);
            level.run(
                #[inline(always)]
                || {
                    for (bytes, block) in bytes.iter_mut().zip(blocks.iter().chain([&last])) {
                        for (bit, part) in block.as_chunks::<{ BLOCK / 8 }>().0.iter().enumerate() {
                            for (byte, &own) in bytes.iter_mut().zip(part) {
                                *byte |= if own == code { 1 << bit } else { 0 };
                            }
                        }
                    }
                },
            );
            sizes.push(in_both(&bits, &bits, level));
            members.push(bits);
        }
        sizes.push(codes.len() as u64 - sizes.iter().sum::<u64>());
        let sums: Vec<_> = sizes.iter().map(|&size| size as f64).collect();
        let histogram =
            (!labeling.has_exceptions()).then(|| sizes_of(&sums, runner)).transpose()?;
        Ok(Some(Self { labeling, members, sizes, histogram }))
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

    /// Writes the profile of their table, and returns whether that follows from the counts alone.
    pub fn fill_profile(&self, other: &Self, profile: &mut Profile, level: Level) -> bool {
        let (Some(rows), Some(cols)) = (&self.histogram, &other.histogram) else { return false };
        let (mut cells, mut len) = ([0.0; MOST_CLUSTERS * MOST_CLUSTERS], 0);
        self.for_each_cell(other, level, |_, count| {
            cells[len] = count;
            len += usize::from(count > 0.0);
        });
        profile.refill([rows, cols], &mut cells[..len]);
        true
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
