//! Renumbers the lines of one side, so that none is empty.

use crate::exec::TASK_STEPS;
use crate::exec::simd::{prefetch, set_bits};
use crate::{Result, Runner, memory};

/// Lines marked in one word.
const WORD: usize = u32::BITS as usize;
/// How many cells ahead to fetch what belongs to their lines: enough to cover the latency of memory.
const LOOK_AHEAD: usize = 32;

/// The lines that have a cell. At two bits a line, this stays in cache far longer than their sums.
pub(crate) struct Occupied {
    /// A mark for each line, and the number of marks in earlier words.
    words: Vec<(u32, u32)>,
    len: usize,
}

impl Occupied {
    /// Replaces each of `lines`, which are below `span`, by its rank among those that occur.
    pub fn renumber(lines: &mut [u32], span: usize, runner: Runner) -> Result<Self> {
        let mut words: Vec<(u32, u32)> = memory::zeroed(span.div_ceil(WORD))?;
        for lines in lines.chunks(TASK_STEPS) {
            runner.check()?;
            lines.iter().for_each(|&line| words[line as usize / WORD].0 |= bit(line));
        }
        let mut len = 0;
        for (marks, earlier) in &mut words {
            *earlier = len as u32;
            len += marks.count_ones() as usize;
        }
        if len < span {
            runner.for_steps(lines.len() / 4).map(lines.chunks_mut(TASK_STEPS), |lines| {
                runner.level().run(
                    #[inline(always)]
                    || {
                        for line in lines {
                            let (marks, earlier) = words[*line as usize / WORD];
                            *line = earlier + (marks & (bit(*line) - 1)).count_ones();
                        }
                    },
                );
                Ok(())
            })?;
        }
        Ok(Self { words, len })
    }

    /// For each line, something made from its old number.
    pub fn origins<T>(&self, make: impl Fn(u32) -> T) -> Result<Vec<T>> {
        let mut origins = memory::with_capacity(self.len)?;
        for (word, &(marks, _)) in self.words.iter().enumerate() {
            set_bits(marks.into()).for_each(|i| origins.push(make((word * WORD + i) as u32)));
        }
        Ok(origins)
    }

    /// The sum of each line, given the renumbered line and the count of each cell.
    pub fn sums(
        &self,
        lines: &[u32],
        mut counts: impl Iterator<Item = f64>,
        runner: Runner,
    ) -> Result<Vec<f64>> {
        let mut sums: Vec<f64> = memory::zeroed(self.len)?;
        for lines in lines.chunks(TASK_STEPS) {
            runner.check()?;
            for ((cell, &line), count) in lines.iter().enumerate().zip(&mut counts) {
                if let Some(&later) = lines.get(cell + LOOK_AHEAD) {
                    prefetch(&sums, later as usize);
                }
                sums[line as usize] += count;
            }
        }
        Ok(sums)
    }
}

#[inline(always)]
fn bit(line: u32) -> u32 {
    1 << (line % u32::BITS)
}
