//! Keeps the statistics of a table up to date through merges, and scores them on the way.

use super::clusters::{Clusters, Column};
use super::truth::NOISE;
use super::{Merges, Truth};
use crate::exec::Progress;
use crate::math::{ExactSum, Precise, Remembered, ln_binomial};
use crate::measures::Measure;
use crate::stats::chance::SmoothTerms;
use crate::stats::description::model_cost;
use crate::stats::running::{Logs, Part, Running};
use crate::stats::{Memo, Needs, TableStats};
use crate::{Error, Result, Runner, memory};

/// How many merges ahead their clusters are fetched: enough to cover the latency of memory.
const LOOK_AHEAD: usize = 8;
/// Merges between two checks for an interrupt, which take a few milliseconds.
const CHECK_EVERY: usize = 1 << 12;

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
    if !stops.is_sorted() || stops.last().is_some_and(|&last| last as usize > merges.pairs.len()) {
        return Err(Error::MalformedInput("the stops do not fit the merges"));
    }
    if truth.fractional && measures.iter().any(|measure| measure.spec.needs.whole_counts()) {
        return Err(Error::NeedsWholeCounts);
    }
    let mut columns =
        runner.at_most(1).map(measures.iter(), |_| memory::with_capacity(stops.len()))?;
    let (mut slow, mut fast): (Vec<_>, Vec<_>) =
        measures.iter().zip(&mut columns).partition(|each| each.0.spec.needs.table());
    let mut state = State::new(
        truth,
        fast.iter().fold(Needs::default(), |needs, each| needs | each.0.spec.needs),
        runner,
    )?;
    let mut made = 0;
    for (row, &stop) in stops.iter().enumerate() {
        while made < stop as usize {
            if made % CHECK_EVERY == 0 {
                runner.check()?;
                progress.reach(row, stops.len());
            }
            merges.pairs.get(made + LOOK_AHEAD).inspect(|&&later| state.clusters.prefetch(later));
            state.merge(merges.pairs[made])?;
            made += 1;
        }
        let snapshot = state.sums.running.snapshot();
        for (measure, column) in &mut fast {
            column.push(measure.score_or_nan(&snapshot)?);
        }
        if !slow.is_empty() {
            runner.check()?;
            progress.reach(row, stops.len());
            let (table, memo) =
                (truth.table(merges.labels(made, runner)?, runner)?, Memo::default());
            for (measure, column) in &mut slow {
                column.push(measure.score_or_nan(&TableStats::new(&table, &memo, runner))?);
            }
        }
    }
    Ok(columns)
}

/// Over the pairs of one class, the mean share of that class in their lowest common node.
pub fn dendrogram_purity(truth: &Truth, merges: &Merges, runner: Runner) -> Result<f64> {
    check_lengths(truth, merges)?;
    if truth.fractional {
        return Err(Error::NeedsWholeWeights);
    }
    let pairs_in = |size: f64| size * (size - 1.0).max(0.0) / 2.0;
    let (mut clusters, mut shares) = (Clusters::new(truth)?, ExactSum::default());
    // The copies that a weight stands for meet in their own leaf.
    let items = truth.classes.iter().zip(&truth.weights);
    items.filter(|item| *item.0 != NOISE).for_each(|item| shares.add(pairs_in(*item.1)));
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
}

impl<'a> State<'a> {
    fn new(truth: &'a Truth, needs: Needs, runner: Runner) -> Result<Self> {
        let (clusters, mut sums) = (Clusters::new(truth)?, Sums::new(truth, needs, runner)?);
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
        Ok(Self { clusters, sums })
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

/// The running sums, and what it takes to keep them.
struct Sums<'a> {
    truth: &'a Truth,
    needs: Needs,
    running: Running,
    logs: Logs,
    costs: Remembered<f64>,
    terms: Option<SmoothTerms>,
    /// The largest cell of each class, if that is needed.
    most: Vec<f64>,
}

impl<'a> Sums<'a> {
    /// The sums of the classes and of the noise, with no other cell and no cluster yet.
    fn new(truth: &'a Truth, needs: Needs, runner: Runner) -> Result<Self> {
        let (mut running, mut logs) = (Running::new(needs, truth.fractional), Logs::new()?);
        let classes = truth.class_sizes()?;
        running.set_total(truth.total, &mut logs);
        classes
            .iter()
            .for_each(|blocks| running.add(Part::Rows, blocks.size, blocks.copies, &mut logs));
        running.add(Part::Cells, 1.0, truth.noise, &mut logs);
        (running.majority[0], running.bcubed[0]) = (truth.noise.into(), truth.noise.into());
        if needs.has(Needs::MODEL_COST) {
            running.model_cost[0] =
                model_cost(&classes, running.blocks(Part::Rows), runner)?.into();
        }
        let terms = needs
            .has(Needs::CHANCE)
            .then(|| SmoothTerms::new(&classes, truth.total))
            .transpose()?;
        let most = memory::zeroed(if needs.has(Needs::MAJORITY) { truth.sizes.len() } else { 0 })?;
        Ok(Self { truth, needs, running, logs, costs: Remembered::new(10)?, terms, most })
    }

    /// Adds items of one weight, each as a cluster.
    fn add_items(&mut self, size: f64, classes: &[u32]) {
        let mut cells = 0.0;
        for &class in classes.iter().filter(|&&class| class != NOISE) {
            self.grow_row(class, size, size * size);
            cells += 1.0;
        }
        self.running.add(Part::Cells, size, cells, &mut self.logs);
        self.add_columns(Column { size, most: size, squares: size * size }, cells);
        self.add_columns(Column { size, most: 1.0, squares: size }, classes.len() as f64 - cells);
    }

    fn join_cells(&mut self, class: u32, n: f64, m: f64) {
        for (size, copies) in [(n, -1.0), (m, -1.0), (n + m, 1.0)] {
            self.running.add(Part::Cells, size, copies, &mut self.logs);
        }
        self.grow_row(class, n + m, 2.0 * n * m);
    }

    /// A class has a new cell, and the sum of the squares of its cells has risen.
    fn grow_row(&mut self, class: u32, cell: f64, squares: f64) {
        if let Some(most) = self.most.get_mut(class as usize).filter(|most| cell > **most) {
            self.running.majority[0] += Precise::plus(cell, -std::mem::replace(most, cell));
        }
        if self.needs.has(Needs::BCUBED) {
            self.running.bcubed[0] += (squares / self.truth.sizes[class as usize]).into();
        }
    }

    fn add_columns(&mut self, column: Column, copies: f64) {
        let (running, size) = (&mut self.running, column.size);
        if size == 0.0 {
            return;
        }
        running.add(Part::Cols, size, copies, &mut self.logs);
        if self.needs.has(Needs::MAJORITY) {
            running.majority[1] += Precise::times(column.most, copies);
        }
        if self.needs.has(Needs::BCUBED) {
            running.bcubed[1] += Precise::times(column.squares / size, copies);
        }
        if self.needs.has(Needs::MODEL_COST) {
            let others = running.blocks(Part::Rows) - 1.0;
            running.model_cost[1] +=
                Precise::times(self.costs.get(size, |size| ln_binomial(size, others)), copies);
        }
        if let Some(terms) = self.terms.as_mut().filter(|_| size > 1.0) {
            running.shared_terms += Precise::times(terms.of(size), copies);
        }
    }
}
