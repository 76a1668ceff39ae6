//! The table of a dense matrix of counts.

use super::{Cells, Table};
use crate::exec::ranges;
use crate::keys::{BLOCK, WeightCheck, Weights};
use crate::{Error, Result, Runner, memory};

/// Each band has column sums of its own, so their number must not depend on the threads.
const MOST_BANDS: usize = 16;

impl Table {
    /// From the entries row by row. It also gives the position of each line that is not empty.
    pub fn from_matrix(
        entries: Weights,
        shape: [usize; 2],
        runner: Runner,
    ) -> Result<(Self, [Vec<u32>; 2])> {
        let ([height, width], level) = (shape, runner.level());
        if entries.len() != height * width || height.max(width) >= u32::MAX as usize {
            return Err(Error::MalformedTable("the entries do not fit the shape"));
        }
        let (runner, band_rows) =
            (runner.for_steps(entries.len() / 2), height.div_ceil(MOST_BANDS).max(1));
        let bands = ranges(0..height, band_rows);
        let lengths = runner.map(bands.clone(), |rows| {
            level.run(
                #[inline(always)]
                || {
                    let (mut filled, mut buffer) = (0, [0.0; BLOCK]);
                    for (step, block) in
                        ranges(rows.start * width..rows.end * width, BLOCK).enumerate()
                    {
                        runner.check_at(step * BLOCK + BLOCK - 1)?;
                        filled += entries
                            .read(block, &mut buffer, level)
                            .iter()
                            .filter(|&&x| x != 0.0)
                            .count();
                    }
                    Ok(filled)
                },
            )
        })?;
        let (mut cells, mut row_sums) =
            (Cells::zeroed(lengths.iter().sum())?, memory::zeroed(height)?);
        let tasks =
            bands.zip(cells.pieces(lengths.iter().copied())).zip(row_sums.chunks_mut(band_rows));
        let parts = runner.map(tasks, |((rows, ([out_rows, out_cols], counts)), row_sums)| {
            level.run(
                #[inline(always)]
                || {
                    let (mut col_sums, mut check) =
                        (memory::zeroed::<f64>(width)?, WeightCheck::default());
                    let (mut len, mut buffer, mut kept) =
                        (0, [0.0; BLOCK], ([0; BLOCK], [0.0; BLOCK]));
                    for (row, row_sum) in rows.zip(row_sums) {
                        runner.check_at(row * BLOCK + BLOCK - 1)?;
                        for cols in ranges(0..width, BLOCK) {
                            let block = entries.read(
                                row * width + cols.start..row * width + cols.end,
                                &mut buffer,
                                level,
                            );
                            check.admit_all(block)?;
                            col_sums[cols.clone()]
                                .iter_mut()
                                .zip(block)
                                .for_each(|(sum, x)| *sum += x);
                            *row_sum += super::sum_in_lanes(block);
                            let mut filled = 0;
                            for (col, &count) in cols.zip(block) {
                                (kept.0[filled % BLOCK], kept.1[filled % BLOCK]) =
                                    (col as u32, count);
                                filled += usize::from(count != 0.0);
                            }
                            let places = len..len + filled;
                            out_rows
                                .get_mut(places.clone())
                                .ok_or(Error::LabelsChanged)?
                                .fill(row as u32);
                            out_cols[places.clone()].copy_from_slice(&kept.0[..filled]);
                            counts[places].copy_from_slice(&kept.1[..filled]);
                            len += filled;
                        }
                    }
                    if len == counts.len() {
                        Ok((col_sums, check))
                    } else {
                        Err(Error::LabelsChanged)
                    }
                },
            )
        })?;
        let (mut sums, mut check) = ([row_sums, memory::zeroed(width)?], WeightCheck::default());
        for (col_sums, part_check) in parts {
            sums[1].iter_mut().zip(col_sums).for_each(|(sum, more): (&mut f64, _)| *sum += more);
            check.merge(part_check)?;
        }
        if sums.iter().flatten().any(|&sum| sum == 0.0) {
            return Self::of_lines(cells, shape, |_, _| false, check.fractional, runner);
        }
        let [rows, cols] = shape.map(|len| memory::collect(0..len as u32));
        Ok((Self::from_parts(cells, sums, check.fractional)?, [rows?, cols?]))
    }
}
