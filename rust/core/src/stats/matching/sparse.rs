//! Chooses the prices from which the solver starts. No choice can make a matching less than exact.

use super::auction;
use super::edge::Edge;
use super::solver::{Solution, solve_from, solve_plainly};
use crate::exec::Buckets;
use crate::{Result, Runner, memory};

/// The base that the auction sees, as a multiple of the weights' largest remainder.
const SMALL_BASE: i64 = 32;
const SAMPLED_WEIGHTS: usize = 255;

/// The heaviest matching, given the edges of each seeker.
pub(super) fn solve(graph: &Buckets<Edge>, targets: usize, runner: Runner) -> Result<Solution> {
    if let Some(solution) = solve_plainly(graph, targets, runner)? {
        return Ok(solution);
    }
    let all =
        graph.iter().enumerate().flat_map(|(seeker, own)| own.iter().map(move |&x| (seeker, x)));
    let graphs = [graph, &Buckets::new(targets, all.map(Edge::reversed), runner)?];
    let weights = || graph.values().iter().map(|edge| edge.weight);
    let mut sample = memory::collect(weights().step_by(weights().len().div_ceil(SAMPLED_WEIGHTS)))?;
    sample.sort_unstable();
    let base = sample[sample.len() / 2].max(1);
    let multiple = |weight: i64| (weight + base / 2) / base;
    let remainder = weights().map(|x| (x - multiple(x) * base).abs()).max().unwrap_or(0);
    if remainder == 0 || remainder > base / (4 * SMALL_BASE) {
        let (least, largest) = (weights().min().unwrap_or(0), weights().max().unwrap_or(0));
        let spread = if least < largest { largest - least } else { largest };
        return solve_from(graphs, &auction::prices(graphs, spread, runner)?, runner);
    }
    // The weights lie close to multiples of one base, as those of objects do, and an auction would
    // spend most of its rounds on ties. So it sees a small base. What that cuts off is a problem
    // in whole multiples, whose prices add to its own.
    let cut = |weight: i64| multiple(weight) * (base - SMALL_BASE * remainder);
    let [seekers, sought] =
        graphs.map(|x| x.map(|&edge| Edge { weight: edge.weight - cut(edge.weight), ..edge }));
    let mut prices = auction::prices([&seekers?, &sought?], remainder, runner)?;
    let multiples = graph.map(|&edge| Edge { weight: cut(edge.weight), ..edge })?;
    let of_multiples = solve(&multiples, targets, runner)?.prices;
    prices.iter_mut().zip(of_multiples).for_each(|(price, more)| *price += more);
    solve_from(graphs, &prices, runner)
}
