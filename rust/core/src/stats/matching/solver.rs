//! The Hungarian method with shortest augmenting paths, in integers.
//!
//! Every seeker (a line of one side) has a profit and every target a price; both are non-negative,
//! and together they cover the weight of their edge. A search only ever touches the seeker's
//! connected component.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bytemuck::Zeroable;

use super::greedy::leaves_first;
use crate::exec::Buckets;
use crate::{Result, Runner, memory};

const NONE: u32 = u32::MAX;
const FAR: i64 = i64::MAX;

/// An edge, as its seeker sees it.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Edge {
    /// Positive, and below 2^61.
    pub weight: i64,
    pub target: u32,
    /// The caller's name for the edge.
    pub id: u32,
}

/// The edges of a heaviest matching, given those of each seeker.
pub(super) fn solve(graph: &Buckets<Edge>, targets: usize, runner: Runner) -> Result<Vec<Edge>> {
    let mut solver = Solver::new(graph, targets)?;
    // Most seekers get their heaviest edge without a contest.
    let mut tied = Vec::new();
    for seeker in 0..graph.len() {
        runner.check_at(seeker)?;
        if solver.take_only_heaviest(seeker) > 1 {
            memory::push(&mut tied, seeker)?;
        }
    }
    solver.break_ties(&tied, runner)?;
    for seeker in 0..graph.len() {
        if solver.choices[seeker].target == NONE && solver.profits[seeker] > 0 {
            solver.augment(seeker, runner)?;
        }
    }
    solver.choices.retain(|edge| edge.target != NONE);
    Ok(solver.choices)
}

#[derive(Clone, Copy)]
struct Target {
    price: i64,
    /// From the seeker whose search is under way; `FAR` between searches.
    distance: i64,
    holder: u32,
}

/// A target reached by a search, and the edge that led there.
#[derive(Clone, Copy)]
struct Visit {
    edge: Edge,
    /// The visit that reached the edge's seeker, or `NONE` for the first seeker.
    previous: u32,
    distance: i64,
}

struct Solver<'a> {
    graph: &'a Buckets<Edge>,
    profits: Vec<i64>,
    choices: Vec<Edge>,
    targets: Vec<Target>,
    visits: Vec<Visit>,
    /// Visits by distance. Ties go to the earliest, which keeps paths short.
    queue: BinaryHeap<Reverse<(i64, u32)>>,
    steps: usize,
}

impl<'a> Solver<'a> {
    const UNMATCHED: Edge = Edge { weight: 0, target: NONE, id: NONE };

    fn new(graph: &'a Buckets<Edge>, targets: usize) -> Result<Self> {
        let free = Target { price: 0, distance: FAR, holder: NONE };
        Ok(Self {
            graph,
            profits: memory::zeroed(graph.len())?,
            choices: memory::collect((0..graph.len()).map(|_| Self::UNMATCHED))?,
            targets: memory::collect((0..targets).map(|_| free))?,
            visits: Vec::new(),
            queue: BinaryHeap::new(),
            steps: 0,
        })
    }

    fn choose(&mut self, seeker: usize, edge: Edge) {
        self.choices[seeker] = edge;
        if let Some(target) = self.targets.get_mut(edge.target as usize) {
            target.holder = seeker as u32;
        }
    }

    /// Sets a seeker's first profit, and returns the number of its heaviest edges. If that is
    /// one, the seeker takes it, unless another has.
    fn take_only_heaviest(&mut self, seeker: usize) -> usize {
        self.profits[seeker] = self.graph[seeker].iter().map(|edge| edge.weight).max().unwrap_or(0);
        let mut heaviest = self.heaviest(seeker);
        let (first, others) = (heaviest.next(), heaviest.count());
        if let Some(edge) = first.filter(|&edge| others == 0 && self.is_free(edge)) {
            self.choose(seeker, edge);
        }
        1 + others
    }

    fn heaviest(&self, seeker: usize) -> impl Iterator<Item = Edge> + use<'a> {
        let (graph, most): (&'a Buckets<Edge>, _) = (self.graph, self.profits[seeker]);
        graph[seeker].iter().copied().filter(move |edge| edge.weight == most)
    }

    fn is_free(&self, edge: Edge) -> bool {
        self.targets[edge.target as usize].holder == NONE
    }

    /// Matches as many as it easily can of the seekers that have several heaviest edges. A blind
    /// choice would leave paths to be repaired that run through much of a tangled table.
    fn break_ties(&mut self, tied: &[usize], runner: Runner) -> Result<()> {
        let (mut links, mut edges) = (Vec::new(), Vec::new());
        for (index, &seeker) in tied.iter().enumerate() {
            runner.check_at(index)?;
            for edge in self.heaviest(seeker).filter(|&edge| self.is_free(edge)) {
                memory::push(&mut links, [index as u32, edge.target])?;
                memory::push(&mut edges, edge)?;
            }
        }
        for link in leaves_first(&links, [tied.len(), self.targets.len()], runner)? {
            self.choose(tied[links[link as usize][0] as usize], edges[link as usize]);
        }
        Ok(())
    }

    /// Gives `root` its best outcome, moving other seekers along the cheapest path.
    fn augment(&mut self, root: usize, runner: Runner) -> Result<()> {
        let mut step = self.search(root, runner)?;
        self.profits[root] -= step.distance;
        for visit in &self.visits {
            let target = &mut self.targets[visit.edge.target as usize];
            let rise = step.distance - std::mem::replace(&mut target.distance, FAR);
            if rise > 0 {
                target.price += rise;
                self.profits[target.holder as usize] -= rise;
            }
        }
        // Backwards, so each target still has its old holder when the path reaches it.
        while let Some(&previous) = self.visits.get(step.previous as usize) {
            self.choose(self.targets[previous.edge.target as usize].holder as usize, step.edge);
            step = previous;
        }
        self.choose(root, step.edge);
        Ok(())
    }

    /// Dijkstra's search. Returns the last step: to a free target, or a seeker's giving up.
    fn search(&mut self, root: usize, runner: Runner) -> Result<Visit> {
        self.visits.clear();
        self.queue.clear();
        let mut best = Visit { edge: Self::UNMATCHED, previous: NONE, distance: FAR };
        let (mut seeker, mut previous, mut reached) = (root, NONE, 0);
        loop {
            let profit = self.profits[seeker];
            if reached + profit < best.distance {
                best = Visit { edge: Self::UNMATCHED, previous, distance: reached + profit };
            }
            for &edge in &self.graph[seeker] {
                self.steps += 1;
                runner.check_at(self.steps)?;
                if best.distance <= reached {
                    return Ok(best);
                }
                let target = &mut self.targets[edge.target as usize];
                let distance = reached + (profit - edge.weight + target.price);
                if distance >= best.distance.min(target.distance) {
                    continue;
                }
                let visit = Visit { edge, previous, distance };
                if target.holder == NONE {
                    best = visit;
                } else {
                    target.distance = distance;
                    self.queue.try_reserve(1)?;
                    self.queue.push(Reverse((distance, self.visits.len() as u32)));
                    memory::push(&mut self.visits, visit)?;
                }
            }
            match self.nearest_visit() {
                Some((index, target)) if target.distance < best.distance => {
                    (seeker, previous, reached) = (target.holder as usize, index, target.distance);
                }
                _ => return Ok(best),
            }
        }
    }

    /// The nearest queued visit that no later one has bettered, and its target.
    fn nearest_visit(&mut self) -> Option<(u32, Target)> {
        std::iter::from_fn(|| self.queue.pop()).find_map(|Reverse((_, index))| {
            let visit = self.visits[index as usize];
            let target = self.targets[visit.edge.target as usize];
            (visit.distance == target.distance).then_some((index, target))
        })
    }
}
