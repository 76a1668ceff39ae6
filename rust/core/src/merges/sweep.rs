//! Makes the merges, and scores the statistics on the way.

use super::clusters::Clusters;
use super::sums::Sums;
use super::{Merges, Truth};
use crate::batch::ALONE;
use crate::exec::Progress;
use crate::math::ExactSum;
use crate::measures::Measure;
use crate::stats::running::Running;
use crate::stats::{Memo, Needs, TableStats};
use crate::{Error, Result, Runner, memory};

/// How many merges ahead their clusters are fetched: enough to cover the latency of memory.
pub(super) const LOOK_AHEAD: usize = 8;
/// Merges between two checks for an interrupt, which take a few milliseconds.
const CHECK_EVERY: usize = 1 << 12;

/// The sums at this many stops stay in cache until they are scored.
const BATCH_STOPS: usize = 1 << 12;
const TASK_STOPS: usize = 1 << 7;
/// Scoring a row costs about as much as counting this many items.
const STEPS_PER_STOP: usize = 64;

/// For each measure, its score once each of the rising numbers of merges in `stops` is made.
///
/// A measure that has no running update is computed from a fresh table at each stop.
pub fn sweep(
    truth: &Truth,
    merges: &Merges,
    stops: &[u32],
    measures: &[Measure],
    progress: &Progress,
    runner: Runner,
) -> Result<Vec<Vec<f64>>> {
    check_lengths(truth, merges)?;
    merges.check_stops(stops)?;
    if truth.fractional && measures.iter().any(|measure| measure.spec.needs.whole_counts()) {
        return Err(Error::NeedsWholeCounts);
    }
    let mut columns =
        runner.at_most(1).map(measures.iter(), |_| memory::with_capacity(stops.len()))?;
    let (mut slow, mut fast): (Vec<_>, Vec<_>) =
        measures.iter().zip(&mut columns).partition(|each| !each.0.spec.needs.has_running_update());
    let mut state = State::new(
        truth,
        fast.iter().fold(Needs::default(), |needs, each| needs | each.0.spec.needs),
        runner,
    )?;
    let formulas = memory::collect(fast.iter().map(|each| each.0))?;
    // The merges must run in order, but the other threads can meanwhile score the batch before.
    let (stops_in_all, has_slow) = (stops.len(), !slow.is_empty());
    let mut batches = stops.chunks(BATCH_STOPS).enumerate();
    let (mut ready, mut next): (Vec<Running>, _) = Default::default();
    loop {
        runner.check()?;
        let advance = batches.next().map(|(batch, stops)| {
            progress.reach(if has_slow { 0 } else { batch * BATCH_STOPS }, stops_in_all);
            Task::Advance(&mut state, stops, &mut next)
        });
        let is_last = advance.is_none();
        let mut tasks = memory::with_capacity(1 + BATCH_STOPS / TASK_STOPS)?;
        tasks.extend(advance.into_iter().chain(ready.chunks(TASK_STOPS).map(Task::Score)));
        let runner = runner.for_steps(STEPS_PER_STOP * stops_in_all);
        for rows in runner.map(tasks.into_iter(), |task| task.run(merges, &formulas, runner))? {
            for (index, (_, column)) in fast.iter_mut().enumerate() {
                column.extend(rows.iter().skip(index).step_by(formulas.len()));
            }
        }
        if is_last {
            break;
        }
        std::mem::swap(&mut ready, &mut next);
    }
    for (row, &stop) in stops.iter().enumerate().filter(|_| has_slow) {
        runner.check()?;
        progress.reach(row, stops.len());
        let (table, memo) =
            (truth.table(merges.labels(stop as usize, runner)?, runner)?, Memo::default());
        for (measure, column) in &mut slow {
            column.push(measure.score_or_nan(&TableStats::new(&table, &memo, runner))?);
        }
    }
    Ok(columns)
}

enum Task<'a, 'b> {
    /// Makes the merges up to each stop, and keeps the sums there.
    Advance(&'a mut State<'b>, &'a [u32], &'a mut Vec<Running>),
    Score(&'a [Running]),
}

impl Task<'_, '_> {
    /// Returns the scores, row by row.
    fn run(self, merges: &Merges, measures: &[&Measure], runner: Runner) -> Result<Vec<f64>> {
        let mut scores = Vec::new();
        match self {
            Self::Advance(state, stops, kept) => {
                kept.clear();
                kept.try_reserve(stops.len())?;
                for &stop in stops {
                    state.advance(&merges.pairs, stop as usize, runner)?;
                    kept.push(state.sums.running.clone());
                }
            }
            Self::Score(rows) => {
                scores.try_reserve_exact(rows.len() * measures.len())?;
                for snapshot in rows.iter().map(Running::snapshot) {
                    for measure in measures {
                        scores.push(measure.score_or_nan(&snapshot)?);
                    }
                }
            }
        }
        Ok(scores)
    }
}

/// Over the pairs of one class, the mean share of that class in their lowest common node.
pub fn dendrogram_purity(truth: &Truth, merges: &Merges, runner: Runner) -> Result<f64> {
    check_lengths(truth, merges)?;
    if truth.fractional {
        return Err(Error::NeedsWholeWeights);
    }
    let pairs_in = |size: f64| size * (size - 1.0).max(0.0) / 2.0;
    let (mut clusters, mut shares) =
        (Clusters::new(&truth.classes, &truth.weights)?, ExactSum::default());
    // The copies that a weight stands for meet in their own leaf.
    let items = truth.classes.iter().zip(&truth.weights);
    items.filter(|item| *item.0 != ALONE).for_each(|item| shares.add(pairs_in(*item.1)));
    for (step, &pair) in merges.pairs.iter().enumerate() {
        runner.check_at(step)?;
        let size = clusters.column(pair[0]).size + clusters.column(pair[1]).size;
        clusters.merge(pair, |_, n, m| shares.add(n * m * ((n + m) / size)))?;
    }
    let pairs = ExactSum::of(truth.sizes.iter().copied().map(pairs_in));
    if pairs == 0.0 { Err(Error::NoPairs) } else { Ok((shares.value() / pairs).min(1.0)) }
}

fn check_lengths(truth: &Truth, merges: &Merges) -> Result<()> {
    let items = truth.classes.len();
    if items == merges.items { Ok(()) } else { Err(Error::LengthMismatch(items, merges.items)) }
}

struct State<'a> {
    clusters: Clusters,
    sums: Sums<'a>,
    made: usize,
}

impl<'a> State<'a> {
    fn new(truth: &'a Truth, needs: Needs, runner: Runner) -> Result<Self> {
        let (clusters, mut sums) =
            (Clusters::new(&truth.classes, &truth.weights)?, Sums::new(truth, needs, runner)?);
        // Neighbours of one weight, which are mostly all the items, enter together.
        let mut first = 0;
        for (step, run) in truth.weights.chunk_by(|a, b| a == b).enumerate() {
            runner.check_at(step)?;
            let (size, classes) = (run[0], &truth.classes[first..first + run.len()]);
            first += run.len();
            if size > 0.0 {
                sums.add_items(size, classes);
            }
        }
        Ok(Self { clusters, sums, made: 0 })
    }

    fn advance(&mut self, pairs: &[[u32; 2]], stop: usize, runner: Runner) -> Result<()> {
        while self.made < stop {
            if self.made.is_multiple_of(CHECK_EVERY) {
                runner.check()?;
            }
            pairs.get(self.made + 2 * LOOK_AHEAD).inspect(|&&later| self.clusters.prefetch(later));
            pairs.get(self.made + LOOK_AHEAD).inspect(|&&soon| self.clusters.prefetch_maps(soon));
            self.merge(pairs[self.made])?;
            self.made += 1;
        }
        Ok(())
    }

    fn merge(&mut self, pair: [u32; 2]) -> Result<()> {
        let old = pair.map(|cluster| self.clusters.column(cluster));
        self.clusters.merge(pair, |class, n, m| self.sums.join_cells(class, n, m))?;
        self.sums.add_columns(old[0], -1.0);
        self.sums.add_columns(old[1], -1.0);
        self.sums.add_columns(self.clusters.column(pair[0]), 1.0);
        Ok(())
    }
}
