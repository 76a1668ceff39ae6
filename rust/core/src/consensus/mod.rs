//! The partition that agrees best with many runs, on average.
//!
//! That is NP-hard, so this is a local search from the runs that agree best with the rest. It
//! keeps one table of the consensus against each run, and never visits pairs of items. One move
//! serves for everything: some items of a cluster go to another cluster, or to a new one. They may
//! be one item, items that all runs label alike, those that one run keeps together, or all.

mod favourites;
mod judge;
mod limits;
mod loss;
mod repair;
mod runs;
mod search;
mod smallest;
mod tables;
mod watch;

use std::cmp::Reverse;
use std::sync::atomic::AtomicUsize;

pub use limits::Limits;
use runs::Runs;
use search::{Found, Search, Start};

use crate::batch::EncodedLabels;
use crate::batch::pairwise::{Entries, Pairwise};
use crate::exec::Progress;
use crate::measures::{Measure, Options};
use crate::{Result, Runner, memory};

/// The labels, over all starts and distinct items, that may be searched: about a second's work.
const LABELS_OF_ALL_STARTS: usize = 1 << 21;
const MOST_STARTS: usize = 24;
/// From more items than this, a start of all singletons takes too long to gather.
const MOST_SINGLETONS: usize = 1 << 10;
/// Up to so many runs, all are ranked against all. Of more, only a sample is.
const MOST_RANKED: usize = 500;
const SAMPLED_RUNS: usize = 48;
/// So many runs leave few local optima. If this many starts end alike, no others are tried.
const FIRST_STARTS: usize = 4;
/// The share of the work that goes into choosing the starts, roughly.
const STEPS_OF_STARTS: [usize; 2] = [1, 3];

/// What is made as good as possible, as a mean over the runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Objective {
    /// The adjusted Rand index.
    Ari,
    /// The variation of information.
    Vi,
}

/// The cluster of each item, numbered by falling size and then by first item.
///
/// An item that no run labels gets -1, and so does one that is alone if the limits say so.
pub fn consensus(
    labelings: &[&EncodedLabels],
    objective: Objective,
    limits: Limits,
    progress: &Progress,
    runner: Runner,
) -> Result<Vec<i64>> {
    let ranked = best_first(labelings, objective, runner)?;
    let runs = Runs::new(labelings, ranked[0], runner)?;
    limits.check(runs.weights.iter().sum())?;
    progress.reach(STEPS_OF_STARTS[0], STEPS_OF_STARTS[1]);
    // As many as the size of the input allows, which no number of threads changes.
    let searches = (LABELS_OF_ALL_STARTS / runs.labels().max(1)).max(1);
    // Free searches mostly end alike, so under limits each start also goes there directly.
    let ways = if limits.are_set() { searches.min(4) } else { 1 };
    let starts = starts(&runs, &ranked, (searches / ways).min(MOST_STARTS));
    let best_of = |starts: &[Start], splitters: &[usize]| -> Result<(Found, bool)> {
        let found = runner.for_steps(64 * runs.labels()).map(0..ways * starts.len(), |i| {
            let report = |share: f64| {
                let [before, all] =
                    STEPS_OF_STARTS.map(|steps| (1000 * starts.len() * steps) as f64);
                let searched = (i as f64 + share) / (ways * starts.len()) as f64;
                progress.reach((before + (all - before) * searched) as usize, all as usize);
            };
            let mut search = Search::new(&runs, objective, starts[i / ways], runner)?;
            if i % ways < 2 {
                search.improve(splitters, report)?;
            }
            if limits.are_set() {
                search.repair(limits, splitters, i % ways % 2 == 1)?;
                search.improve(splitters, report)?;
            }
            Ok(search.finish())
        })?;
        let least = |own: &[Found]| own.iter().map(|x| x.loss).fold(f64::INFINITY, f64::min);
        let first = least(&found[..ways]);
        let are_alike = found.chunks(ways).all(|x| (least(x) - first).abs() <= 1e-12 * first.abs());
        let best =
            found.into_iter().reduce(|best, next| if next.loss < best.loss { next } else { best });
        Ok((best.expect("there is a start"), are_alike))
    };
    let is_many = labelings.len() > MOST_RANKED && starts.len() > FIRST_STARTS;
    let best = match is_many.then(|| best_of(&starts[..FIRST_STARTS], &ranked[..2])).transpose()? {
        Some((best, true)) => best,
        _ => best_of(&starts, &ranked)?.0,
    };
    numbered(best.clusters_of_items(&runs)?, limits.has_lone_items)
}

/// The runs, or a sample of them, from the one that agrees best with the others.
fn best_first(all: &[&EncodedLabels], objective: Objective, runner: Runner) -> Result<Vec<usize>> {
    let len = if all.len() > MOST_RANKED { SAMPLED_RUNS } else { all.len() };
    let position = |index: usize| index * all.len() / len;
    let runs = &memory::collect((0..len).map(|index| all[position(index)]))?;
    let (name, sign) = match objective {
        Objective::Ari => ("adjusted_rand_score", -1.0),
        Objective::Vi => ("variation_of_information", 1.0),
    };
    let measure = Measure::named(name, Options::default()).expect("both are measures");
    let mut scores = memory::zeroed(runs.len() * runs.len())?;
    let entries = Entries::StrictlyUpper;
    let matrix = Pairwise { rows: runs, cols: runs, entries, measure, least_overlap: 0 };
    matrix.run(&mut scores, &AtomicUsize::new(0), runner)?;
    let losses =
        memory::collect(scores.chunks(runs.len()).map(|row| sign * row.iter().sum::<f64>()))?;
    let mut ranked = memory::collect(0..runs.len())?;
    ranked.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
    memory::collect(ranked.into_iter().map(position))
}

fn starts(runs: &Runs, ranked: &[usize], wanted: usize) -> Vec<Start> {
    // The result must be no worse than the best run that labels every item.
    let first = ranked.iter().copied().find(|&run| runs.is_complete(run)).unwrap_or(ranked[0]);
    let others = ranked.iter().copied().filter(|&run| run != first);
    // The better half, spread out, since the very best runs are much alike.
    let spread = others.step_by((ranked.len() / (2 * wanted)).max(1));
    let mut starts: Vec<_> =
        [first].into_iter().chain(spread).take(wanted).map(Start::Run).collect();
    // This start takes several times as long as the others.
    if 2 * wanted > MOST_STARTS {
        starts.push(Start::Together);
    }
    if runs.units() <= MOST_SINGLETONS {
        starts.push(Start::Apart);
    }
    starts
}

fn numbered(clusters: Vec<Option<u32>>, marks_singletons: bool) -> Result<Vec<i64>> {
    let len = clusters.iter().flatten().max().map_or(0, |&last| last as usize + 1);
    // The size of each cluster, and its first item.
    let mut facts = memory::collect((0..len).map(|cluster| (Reverse(0), usize::MAX, cluster)))?;
    for (item, cluster) in clusters.iter().enumerate() {
        if let Some((size, first, _)) = cluster.map(|cluster| &mut facts[cluster as usize]) {
            (size.0, *first) = (size.0 + 1, item.min(*first));
        }
    }
    facts.sort_unstable();
    let mut labels: Vec<i64> = memory::zeroed(len)?;
    for (rank, &(Reverse(size), _, cluster)) in facts.iter().enumerate() {
        labels[cluster] = if size == 1u32 && marks_singletons { -1 } else { rank as i64 };
    }
    memory::collect(clusters.iter().map(|cluster| cluster.map_or(-1, |own| labels[own as usize])))
}
