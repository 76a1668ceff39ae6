//! Bertsekas's auction, which finds nearly right prices where many lines contest the same partners.
//!
//! It only gives the solver a better start, so nothing here can make a matching less than exact.

use std::collections::VecDeque;

use super::edge::{Edge, NONE};
use crate::exec::Buckets;
use crate::{Result, Runner, memory};

/// Each round's least bid is this many times smaller than the last one's.
const SCALING: i64 = 6;
/// The last round's bids, over all seekers, are about this many times below the weights' spread.
const FINENESS: i64 = 512;

/// One side's lines: the share of its edge's weight that each gets, and its partner.
struct Lines {
    values: Vec<i64>,
    partners: Vec<u32>,
}

/// The price of each target. `graphs` has the edges of the seekers, and then those of the targets.
/// Differences of about `spread` decide between the edges.
pub(super) fn prices(graphs: [&Buckets<Edge>; 2], spread: i64, runner: Runner) -> Result<Vec<i64>> {
    let [seekers, targets] = graphs.map(|graph| -> Result<Lines> {
        let partners = memory::collect((0..graph.len()).map(|_| NONE))?;
        Ok(Lines { values: memory::zeroed(graph.len())?, partners })
    });
    let (mut seekers, mut targets) = (seekers?, targets?);
    let largest = graphs[0].values().iter().map(|edge| edge.weight).max().unwrap_or(0);
    let mut least_bid = largest / SCALING / SCALING;
    while least_bid > spread / (FINENESS * graphs[0].len() as i64) {
        seekers.values.fill(largest);
        seekers.partners.fill(NONE);
        targets.partners.fill(NONE);
        bid(graphs[0], &mut seekers, &mut targets, least_bid, runner)?;
        // Targets that were left at too high a price now bid for seekers.
        bid(graphs[1], &mut targets, &mut seekers, least_bid, runner)?;
        least_bid /= SCALING;
    }
    Ok(targets.values)
}

/// Lets lines bid until each has a partner, or wants nothing.
fn bid(
    graph: &Buckets<Edge>,
    own: &mut Lines,
    other: &mut Lines,
    least_bid: i64,
    runner: Runner,
) -> Result<()> {
    let mut waiting = memory::collect(0..graph.len() as u32)?;
    waiting.retain(|&line| own.partners[line as usize] == NONE && own.values[line as usize] > 0);
    let (mut waiting, mut steps) = (VecDeque::from(waiting), 0);
    while let Some(line) = waiting.pop_front() {
        steps += 1;
        runner.check_at(steps)?;
        // Staying unmatched is worth zero.
        let (mut best, mut second, mut chosen) = (0, 0, NONE);
        for edge in &graph[line as usize] {
            let worth = edge.weight - other.values[edge.target as usize];
            second = second.max(worth.min(best));
            chosen = std::hint::select_unpredictable(worth > best, edge.target, chosen);
            best = best.max(worth);
        }
        if best <= least_bid {
            (own.values[line as usize], own.partners[line as usize]) = (0, NONE);
            continue;
        }
        let kept = (second - least_bid).max(0);
        (own.values[line as usize], own.partners[line as usize]) = (kept, chosen);
        other.values[chosen as usize] += best - kept;
        let outbid = std::mem::replace(&mut other.partners[chosen as usize], line);
        if outbid != NONE {
            waiting.push_back(outbid);
        }
    }
    Ok(())
}
