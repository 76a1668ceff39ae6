//! Finds equal cells, within a table or between two.

use super::{Side, Table};
use crate::exec::Buckets;
use crate::{Result, Runner, memory};

impl Table {
    /// Whether two cells have the same row and column.
    pub fn has_repeats(&self, runner: Runner) -> Result<bool> {
        let cells = self.cells(runner)?.iter().map(|(lines, _)| lines.into());
        let rows = Buckets::new(self.sums(Side::True).len(), cells, runner)?;
        // One more than the last row in which each column was met.
        let mut met: Vec<u32> = memory::zeroed(self.sums(Side::Pred).len())?;
        let cells =
            (1..).zip(rows.iter()).flat_map(|(row, cols)| cols.iter().map(move |&col| (row, col)));
        for (step, (row, col)) in cells.enumerate() {
            runner.check_at(step)?;
            if std::mem::replace(&mut met[col as usize], row) == row {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the tables have the same cells, given the other's line for each line of this one.
    pub fn equals(&self, other: &Self, partners: [&[u32]; 2], runner: Runner) -> Result<bool> {
        let (own, others) = (self.cells(runner)?, other.cells(runner)?);
        let shape = Side::BOTH.map(|side| other.sums(side).len());
        let fits = |side: Side| {
            let partners = partners[side as usize];
            partners.len() == self.sums(side).len()
                && partners.iter().all(|&line| (line as usize) < shape[side as usize])
        };
        if own.counts.len() != others.counts.len() || !Side::BOTH.into_iter().all(fits) {
            return Ok(false);
        }
        let [own, others] = runner.for_steps(own.counts.len()).both(
            [(own, true), (others, false)],
            |(cells, is_own)| {
                let line = |lines: [u32; 2], side: usize| {
                    if is_own { partners[side][lines[side] as usize] } else { lines[side] }
                };
                Buckets::new(
                    shape[0],
                    cells.iter().map(|(lines, count)| (line(lines, 0), (line(lines, 1), count))),
                    runner,
                )
            },
        )?;
        let (mut counts, mut step) = (memory::zeroed::<f64>(shape[1])?, 0);
        for (own, others) in own.iter().zip(others.iter()) {
            others.iter().for_each(|&(col, count)| counts[col as usize] = count);
            for &(col, count) in own {
                step += 1;
                runner.check_at(step)?;
                if own.len() != others.len() || std::mem::take(&mut counts[col as usize]) != count {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
