//! The sums of memberships in few clusters.
//!
//! A block of rows of both sides is copied side by side into the cache. The products are then
//! made tile by tile, with each tile's sums in registers. Every level adds in the same order.

use super::{Memberships, RowFacts, RowSums, Sums};
use crate::exec::{Progress, ranges};
use crate::{Result, Runner, memory};

/// The rows and columns of a tile: eight registers of AVX2.
const TILE: [usize; 2] = [4, 8];
const BLOCK_ROWS: usize = 64;
/// Each part has sums of its own, so their number must not depend on the threads.
const MOST_PARTS: usize = 64;
const VALUES_OF_ALL_PARTS: usize = 1 << 24;

/// The sums over some rows. A row of each matrix is `stride` long, with U's columns before V's.
struct Part {
    rows: RowSums,
    columns: Vec<f64>,
    /// At and above the diagonal.
    products: Vec<f64>,
    minima: Vec<f64>,
}

pub(super) fn sums(sides: [Memberships; 2], progress: &Progress, runner: Runner) -> Result<Sums> {
    let ([items, first], second) = (sides[0].shape, sides[1].shape[1]);
    let (width, stride) =
        (first + second, (first + second + TILE[1] - 1).next_multiple_of(TILE[1]));
    let parts = (VALUES_OF_ALL_PARTS / (2 * stride * stride)).clamp(1, MOST_PARTS);
    let tasks = ranges(0..items, items.div_ceil(parts).next_multiple_of(16 * BLOCK_ROWS).max(1));
    let parts = runner.for_steps(items * width * width / 16).map(tasks, |rows| {
        let [columns, products, minima, block] =
            [1, stride, stride, BLOCK_ROWS].map(|rows| memory::zeroed(rows * stride));
        let mut part = Part {
            rows: RowSums::default(),
            columns: columns?,
            products: products?,
            minima: minima?,
        };
        let mut block = block?;
        for rows in ranges(rows, BLOCK_ROWS) {
            runner.check()?;
            progress.reach(rows.end, items);
            let block = &mut block[..rows.len() * stride];
            let added = runner.level().run(
                #[inline(always)]
                || part.add_block(sides, rows.start, block, stride),
            );
            // As a value, so that the first bad row is reported, whichever thread meets one first.
            if let Err(error) = added {
                return Ok(Err(error));
            }
        }
        Ok(Ok(part))
    })?;
    let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;

    let total = |values: fn(&Part) -> &[f64], at: usize| {
        parts.iter().map(|part| values(part)[at]).sum::<f64>()
    };
    let spans = [0..first, first..width];
    let squares = |[rows, cols]: [usize; 2]| -> f64 {
        let entry =
            |row: usize, col: usize| total(|x| &x.products, row.min(col) * stride + row.max(col));
        spans[rows]
            .clone()
            .map(|row| spans[cols].clone().map(|col| entry(row, col).powi(2)).sum::<f64>())
            .sum()
    };
    let mut common = memory::with_capacity(first * second)?;
    for (row, col) in (0..first).flat_map(|row| (0..second).map(move |col| (row, col))) {
        let weight = total(|x| &x.minima, row * stride + first + col);
        common.extend((weight > 0.0).then_some(([row as u32, col as u32], weight)));
    }
    let mut rows = RowSums::default();
    parts.iter().for_each(|part| rows.add(part.rows));
    let columns =
        spans.clone().map(|span| span.map(|col| total(|x| &x.columns, col).powi(2)).sum());
    Ok(Sums { rows, columns, products: [[0, 0], [1, 1], [0, 1]].map(squares), common })
}

impl Part {
    #[inline(always)]
    fn add_block(
        &mut self,
        sides: [Memberships; 2],
        start: usize,
        block: &mut [f64],
        stride: usize,
    ) -> Result<()> {
        let (first, width) = (sides[0].shape[1], sides[0].shape[1] + sides[1].shape[1]);
        let mut rows = RowSums::default();
        for (row, values) in (start..).zip(block.chunks_exact_mut(stride)) {
            let (u, v) = values[..width].split_at_mut(first);
            for (side, values) in [(sides[0], &mut *u), (sides[1], &mut *v)] {
                if side.is_sparse() {
                    values.fill(0.0);
                }
                side.for_each_in(
                    row,
                    #[inline(always)]
                    |col, value| values[col] = value,
                );
            }
            rows.add_row(row, [facts_of(u), facts_of(v)])?;
            self.columns.iter_mut().zip(&*values).for_each(|(sum, value)| *sum += value);
        }
        self.rows.add(rows);
        for row in (0..width).step_by(TILE[0]) {
            for col in (row..width).step_by(TILE[1]) {
                add_tile(block, stride, [row, col], &mut self.products, |a, b| a * b);
            }
            for col in (first..width).step_by(TILE[1]).filter(|_| row < first) {
                add_tile(
                    block,
                    stride,
                    [row, col],
                    &mut self.minima,
                    |a, b| if a < b { a } else { b },
                );
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn facts_of(values: &[f64]) -> RowFacts {
    let (chunks, rest) = values.as_chunks::<4>();
    let (mut sums, mut squares, mut is_valid) = ([0.0; 4], [0.0; 4], true);
    let mut add = |lane: usize, value: f64| {
        (sums[lane], squares[lane]) = (sums[lane] + value, squares[lane] + value * value);
        is_valid &= value >= 0.0;
    };
    chunks.iter().for_each(|chunk| (0..4).for_each(|lane| add(lane, chunk[lane])));
    rest.iter().for_each(|&value| add(0, value));
    (sums.iter().sum(), squares.iter().sum(), is_valid)
}

#[inline(always)]
fn add_tile(
    block: &[f64],
    stride: usize,
    [row, col]: [usize; 2],
    sums: &mut [f64],
    term: impl Fn(f64, f64) -> f64,
) {
    let mut tile = [[0.0; TILE[1]]; TILE[0]];
    for values in block.chunks_exact(stride) {
        let (Some(left), Some(right)) = (
            values[row..].first_chunk::<{ TILE[0] }>(),
            values[col..].first_chunk::<{ TILE[1] }>(),
        ) else {
            unreachable!("the stride leaves room for a tile");
        };
        for i in 0..TILE[0] {
            for j in 0..TILE[1] {
                tile[i][j] += term(left[i], right[j]);
            }
        }
    }
    for (i, line) in tile.iter().enumerate() {
        // Stores of a known length are what lets the compiler keep the tile in vectors.
        let sums = &mut sums[(row + i) * stride + col..][..TILE[1]];
        let added: [f64; TILE[1]] = std::array::from_fn(|j| sums[j] + line[j]);
        sums.copy_from_slice(&added);
    }
}
