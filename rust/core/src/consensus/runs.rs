//! The runs, item by item. Items that all runs label alike are one *unit*.

use hashbrown::HashMap;

use crate::batch::EncodedLabels;
use crate::exec::{Buckets, ranges};
use crate::keys::{BLOCK, Reader};
use crate::table::Treatment;
use crate::{Error, Result, Runner, memory};

/// In place of a line: the run does not label the item, or has it in a cluster of its own.
pub(super) const UNSEEN: u32 = u32::MAX;
pub(super) const ALONE: u32 = u32::MAX - 1;

const ITEMS_PER_TASK: usize = 16 * BLOCK;

/// What is fixed of one run.
pub(super) struct Run {
    /// The items that it labels.
    pub items: f64,
    /// The pairs of them that it puts together.
    pub together: f64,
    /// Its position among the runs that have gaps, if it has any.
    pub gapped: Option<usize>,
}

/// A *line* is a cluster of one run, under a number that no other run uses.
pub(super) struct Runs {
    pub runs: Vec<Run>,
    /// For each unit, its line in each run.
    lines: Vec<u32>,
    /// The items of each unit.
    pub weights: Vec<u32>,
    /// The items of each line.
    pub line_sizes: Vec<u32>,
    pub run_of_line: Vec<u32>,
    /// The unit of each item, or `UNSEEN` if no run labels it.
    pub unit_of: Vec<u32>,
}

impl Runs {
    /// Units and lines are numbered along the clusters of the `first` run, so that neighbours in
    /// the consensus are mostly neighbours in memory.
    pub fn new(labelings: &[&EncodedLabels], first: usize, runner: Runner) -> Result<Self> {
        let (width, items) = (labelings.len(), labelings[0].codes.len());
        if items.saturating_mul(width) >= ALONE as usize {
            return Err(Error::TooManyItems);
        }
        let (mut runs, mut line_of, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, labeling) in labelings.iter().enumerate() {
            let (run, lines) = number_lines(labeling, &mut sizes, runner)?;
            if run.items < 2.0 {
                return Err(Error::TooFewLabelled(index));
            }
            memory::push(&mut runs, run)?;
            memory::push(&mut line_of, lines)?;
        }
        let by_item = transposed(labelings, &line_of, runner)?;
        let codes = labelings[first].to_codes(runner)?;
        let clusters: Buckets<u32> =
            Buckets::new(labelings[first].len(), codes.iter().copied().zip(0..), runner)?;

        let (mut known, mut unit_of) = (HashMap::new(), memory::zeroed(items)?);
        let (mut lines, mut weights) =
            (memory::with_capacity(by_item.len())?, memory::with_capacity(items)?);
        let mut renamed = memory::collect(sizes.iter().map(|_| UNSEEN))?;
        let mut line_sizes = memory::with_capacity(sizes.len())?;
        let mut run_of_line = memory::with_capacity(sizes.len())?;
        for (cluster, members) in clusters.iter().enumerate() {
            runner.check_at(cluster)?;
            // Clearing costs as much as the largest cluster so far.
            if known.capacity() > 8 * members.len().max(16) {
                known = HashMap::new()
            } else {
                known.clear()
            }
            for (step, &item) in members.iter().enumerate() {
                runner.check_at(64 * step + 63)?;
                let row = &by_item[item as usize * width..][..width];
                let next = weights.len() as u32;
                known.try_reserve(1)?;
                let unit = match row {
                    _ if row.iter().all(|&line| line == UNSEEN) => UNSEEN,
                    _ if row.contains(&ALONE) => next,
                    _ => *known.entry(row).or_insert(next),
                };
                unit_of[item as usize] = unit;
                if unit == next {
                    weights.push(0);
                    lines.extend(row.iter().zip(0..).map(|(&line, run)| {
                        match renamed.get_mut(line as usize) {
                            Some(name) if *name == UNSEEN => {
                                *name = line_sizes.len() as u32;
                                line_sizes.push(sizes[line as usize]);
                                run_of_line.push(run);
                                *name
                            }
                            name => name.map_or(line, |name| *name),
                        }
                    }));
                }
                if let Some(weight) = weights.get_mut(unit as usize) {
                    *weight += 1;
                }
            }
        }
        let labelled = f64::from(weights.iter().sum::<u32>());
        for (position, run) in runs.iter_mut().filter(|run| run.items < labelled).enumerate() {
            run.gapped = Some(position);
        }
        Ok(Self { runs, lines, weights, line_sizes, run_of_line, unit_of })
    }

    pub fn units(&self) -> usize {
        self.weights.len()
    }

    /// The size of the input, once equal items are taken together.
    pub fn labels(&self) -> usize {
        self.lines.len()
    }

    pub fn is_complete(&self, run: usize) -> bool {
        self.runs[run].gapped.is_none()
    }

    /// The line of a unit in each run.
    #[inline]
    pub fn lines_of(&self, unit: u32) -> &[u32] {
        &self.lines[unit as usize * self.runs.len()..][..self.runs.len()]
    }
}

/// A run's totals, and the line of each of its codes. The sizes of its lines are appended.
fn number_lines(
    labeling: &EncodedLabels,
    sizes: &mut Vec<u32>,
    runner: Runner,
) -> Result<(Run, Vec<u32>)> {
    let mut run = Run { items: 0.0, together: 0.0, gapped: None };
    sizes.try_reserve(labeling.len())?;
    let line = |(code, size): (usize, u64)| {
        let treatment = labeling.treatment(code as i64);
        run.items += if treatment == Treatment::Drop { 0.0 } else { size as f64 };
        match treatment {
            Treatment::Drop => UNSEEN,
            Treatment::Keep if size > 1 => {
                run.together += (size * (size - 1) / 2) as f64;
                sizes.push(size as u32);
                sizes.len() as u32 - 1
            }
            _ => ALONE,
        }
    };
    let lines = memory::collect(labeling.sizes(runner)?.into_iter().enumerate().map(line))?;
    Ok((run, lines))
}

/// For each item, its line in each run.
fn transposed(
    labelings: &[&EncodedLabels],
    line_of: &[Vec<u32>],
    runner: Runner,
) -> Result<Vec<u32>> {
    let (width, items) = (labelings.len(), labelings[0].codes.len());
    let mut by_item = memory::zeroed(items * width)?;
    let tasks = ranges(0..items, ITEMS_PER_TASK).zip(by_item.chunks_mut(ITEMS_PER_TASK * width));
    runner.for_steps(items * width).map(tasks, |(items, rows)| {
        for (block, rows) in ranges(items, BLOCK).zip(rows.chunks_mut(BLOCK * width)) {
            for (run, labeling) in labelings.iter().enumerate() {
                let mut reader = Reader::new(&*labeling.codes, runner.level());
                for (row, &code) in rows.chunks_mut(width).zip(reader.read(block.clone())) {
                    row[run] = line_of[run][code as usize];
                }
            }
        }
        Ok(())
    })?;
    Ok(by_item)
}
