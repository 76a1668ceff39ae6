//! The table of a dense matrix of small whole counts.

use super::Table;
use super::grid::{Grid, Layer};
use crate::exec::ranges;
use crate::keys::{BLOCK, WeightCheck, Weights};
use crate::{Error, Result, Runner};

/// At most one entry in this many may be too large for a counter.
const ENTRIES_PER_LARGE: usize = 16;

impl Table {
    /// From the entries row by row, with the position of each line that is not empty. There is
    /// none if the entries do not suit a grid, and must be counted as weights.
    pub fn from_matrix(
        entries: Weights,
        shape: [usize; 2],
        runner: Runner,
    ) -> Result<Option<(Self, [Vec<u32>; 2])>> {
        let (len, level) = (entries.len(), runner.level());
        if shape[0].checked_mul(shape[1]) != Some(len) {
            return Err(Error::MalformedTable("the entries do not fit the shape"));
        } else if len == 0 || len > u32::MAX as usize {
            return Ok(None);
        }
        let (mut layer, mut check) = (Layer::new(len)?, WeightCheck::default());
        let suits = level.run(
            #[inline(always)]
            || {
                let (mut buffer, mut large) = ([0.0; BLOCK], 0);
                for block in ranges(0..len, BLOCK) {
                    runner.check_at(block.end - 1)?;
                    let counts = entries.read(block.clone(), &mut buffer, level);
                    check.admit_all(counts)?;
                    large += layer.set(block.start, counts)?;
                    if check.fractional || large > len / ENTRIES_PER_LARGE {
                        return Ok(false);
                    }
                }
                Ok::<_, Error>(true)
            },
        )?;
        suits.then(|| Grid::into_table(vec![layer], shape, runner)).transpose()
    }
}
