//! The objective, and exactly what a move gains.

use super::Objective;
use super::runs::{Run, Runs};
use super::tables::{Group, Tables};
use crate::math::ExactSum;
use crate::{Result, memory};

/// A move must gain this much a run: above rounding, and below what is promised.
pub(super) const LEAST_GAIN: f64 = 3e-13;

/// The objective, with the table of `x ln x` that the variation of information needs.
pub(super) struct Loss {
    pub objective: Objective,
    logs: Vec<f64>,
}

impl Loss {
    pub fn new(objective: Objective, runs: &Runs) -> Result<Self> {
        let len = if objective == Objective::Vi { runs.unit_of.len() + 1 } else { 0 };
        let logs = memory::collect((0..len).map(|x| x as f64 * (x.max(1) as f64).ln()))?;
        Ok(Self { objective, logs })
    }

    /// What putting two blocks together adds to the pairs, or to the sum of `x ln x`.
    #[inline(always)]
    pub fn joining(&self, first: u32, second: u32) -> f64 {
        if self.objective == Objective::Ari {
            return f64::from(first) * f64::from(second);
        }
        // Only a bound asks for more items than there are.
        let log = |x: u32| self.logs.get(x as usize).copied().unwrap_or(f64::INFINITY);
        log(first.saturating_add(second)) - log(first) - log(second)
    }

    /// The sum of the distances to the runs, less a constant.
    pub fn of(&self, tables: &Tables) -> f64 {
        let runs = &tables.runs.runs;
        if self.objective == Objective::Ari {
            return runs
                .iter()
                .zip(&tables.pairs)
                .map(|(run, &pairs)| rand_distance(run, pairs))
                .sum();
        }
        let [mut sizes, mut cells] = <[ExactSum; 2]>::default();
        for (index, run) in runs.iter().enumerate() {
            let seen = (0..tables.sizes.len() as u32).map(|cluster| tables.seen(index, cluster));
            seen.for_each(|size| sizes.add(self.logs[size as usize] / run.items));
        }
        for (line, &run) in (0..).zip(&tables.runs.run_of_line) {
            let counts = tables.cells(line).iter().map(|cell| cell.count as usize);
            counts.for_each(|count| cells.add(self.logs[count] / runs[run as usize].items));
        }
        sizes.value() - 2.0 * cells.value()
    }

    /// Whether moving a group out of one cluster and into another is worth it.
    pub fn is_gain(
        &self,
        tables: &Tables,
        group: &Group,
        path: [u32; 2],
        sums: &mut Vec<f64>,
    ) -> bool {
        self.gain(tables, group, path, sums) > LEAST_GAIN * group.seen.len() as f64
    }

    pub fn gain(
        &self,
        tables: &Tables,
        group: &Group,
        [from, to]: [u32; 2],
        in_cells: &mut Vec<f64>,
    ) -> f64 {
        let change =
            |items, left, joined| self.joining(items, joined) - self.joining(items, left - items);
        in_cells.clear();
        in_cells.resize(group.seen.len(), 0.0);
        for &(run, line, items) in &group.shares {
            in_cells[run as usize] +=
                change(items, tables.count(line, from), tables.count(line, to));
        }
        self.gain_of(tables, in_cells, |run| {
            change(group.seen[run], tables.seen(run, from), tables.seen(run, to))
        })
    }

    /// What it gains to set each item of a whole cluster apart.
    pub fn gain_of_dissolving(&self, tables: &Tables, group: &Group) -> f64 {
        let within = |items: u32| match self.objective {
            Objective::Ari => f64::from(items) * (f64::from(items) - 1.0) / 2.0,
            Objective::Vi => self.logs[items as usize],
        };
        let mut in_cells = vec![0.0; group.seen.len()];
        group.shares.iter().for_each(|&(run, _, items)| in_cells[run as usize] -= within(items));
        self.gain_of(tables, &in_cells, |run| -within(group.seen[run]))
    }

    /// From what a change adds to the cells of each run's table, and to its clusters.
    #[inline(always)]
    fn gain_of(&self, tables: &Tables, in_cells: &[f64], in_sizes: impl Fn(usize) -> f64) -> f64 {
        let of_run = |(index, run): (usize, &Run)| {
            if self.objective == Objective::Vi {
                return (2.0 * in_cells[index] - in_sizes(index)) / run.items;
            }
            let [both, own] = tables.pairs[index];
            rand_distance(run, [both, own])
                - rand_distance(run, [both + in_cells[index], own + in_sizes(index)])
        };
        tables.runs.runs.iter().enumerate().map(of_run).sum()
    }
}

pub(super) fn all_pairs(run: &Run) -> f64 {
    run.items * (run.items - 1.0) / 2.0
}

/// The pairs on which a run and the consensus would disagree by chance.
pub(super) fn by_chance(run: &Run, own: f64) -> f64 {
    let all = all_pairs(run);
    (own * (all - run.together) + run.together * (all - own)) / all
}

/// One less ARI, from the pairs that are together in both, and in the consensus.
pub(super) fn rand_distance(run: &Run, [both, own]: [f64; 2]) -> f64 {
    let disagreements = (own - both) + (run.together - both);
    if disagreements == 0.0 { 0.0 } else { disagreements / by_chance(run, own) }
}
