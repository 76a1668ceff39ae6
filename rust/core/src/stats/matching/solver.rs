//! The Hungarian method with shortest augmenting paths, in integers.
//!
//! Every seeker (a line of one side) has a profit and every target a price; both are non-negative,
//! and together they cover the weight of their edge. A search only ever touches the seeker's
//! connected component.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::edge::{Edge, NONE};
use super::greedy::leaves_first;
use crate::exec::Buckets;
use crate::{Result, Runner, memory};

const FAR: i64 = i64::MAX;
/// Searches that have read each edge this often are crowded, and start again from better prices.
const STEPS_PER_EDGE: usize = 6;

/// A heaviest matching, and the proof that it is one.
pub(super) struct Solution {
    pub edges: Vec<Edge>,
    pub profits: Vec<i64>,
    pub prices: Vec<i64>,
}

/// The solution from prices of zero, given the edges of each seeker; or nothing if it is crowded.
pub(super) fn solve_plainly(
    graph: &Buckets<Edge>,
    targets: usize,
    runner: Runner,
) -> Result<Option<Solution>> {
    let mut solver = Solver::new(graph, &memory::zeroed(targets)?)?;
    solver.take_uncontested(runner)?;
    if !solver.augment_all(STEPS_PER_EDGE * graph.values().len(), runner)? {
        return Ok(None);
    }
    let edges = solver.matched().map(|each| each.1).try_fold(Vec::new(), pushed)?;
    Ok(Some(Solution { edges, prices: solver.prices()?, profits: solver.profits }))
}

/// The solution from any prices. `graphs` has the edges of the seekers, and those of the targets.
pub(super) fn solve_from(
    graphs: [&Buckets<Edge>; 2],
    prices: &[i64],
    runner: Runner,
) -> Result<Solution> {
    let mut solver = Solver::new(graphs[0], prices)?;
    solver.take_uncontested(runner)?;
    solver.augment_all(usize::MAX, runner)?;
    // A target that is left with a price now seeks, until it has a partner or asks for nothing.
    let mut back = Solver::new(graphs[1], &solver.profits)?;
    back.profits = solver.prices()?;
    solver
        .matched()
        .map(Edge::reversed)
        .for_each(|(target, edge)| back.choose(target as usize, edge));
    back.augment_all(usize::MAX, runner)?;
    let edges = back.matched().map(|each| Edge::reversed(each).1).try_fold(Vec::new(), pushed)?;
    Ok(Solution { edges, profits: back.prices()?, prices: back.profits })
}

fn pushed(mut edges: Vec<Edge>, edge: Edge) -> Result<Vec<Edge>> {
    memory::push(&mut edges, edge)?;
    Ok(edges)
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

    fn new(graph: &'a Buckets<Edge>, prices: &[i64]) -> Result<Self> {
        let free = |&price| Target { price, distance: FAR, holder: NONE };
        Ok(Self {
            graph,
            profits: memory::zeroed(graph.len())?,
            choices: memory::collect((0..graph.len()).map(|_| Self::UNMATCHED))?,
            targets: memory::collect(prices.iter().map(free))?,
            visits: Vec::new(),
            queue: BinaryHeap::new(),
            steps: 0,
        })
    }

    /// Most seekers get their best edge without a contest.
    fn take_uncontested(&mut self, runner: Runner) -> Result<()> {
        let mut tied = Vec::new();
        for seeker in 0..self.graph.len() {
            runner.check_at(seeker)?;
            if self.take_only_best(seeker) > 1 {
                memory::push(&mut tied, seeker)?;
            }
        }
        self.break_ties(&tied, runner)
    }

    /// Gives every seeker its outcome, unless that takes more than so many steps.
    fn augment_all(&mut self, most_steps: usize, runner: Runner) -> Result<bool> {
        for seeker in 0..self.graph.len() {
            if self.choices[seeker].target == NONE && self.profits[seeker] > 0 {
                if self.steps > most_steps {
                    return Ok(false);
                }
                self.augment(seeker, runner)?;
            }
        }
        Ok(true)
    }

    fn prices(&self) -> Result<Vec<i64>> {
        memory::collect(self.targets.iter().map(|target| target.price))
    }

    fn matched(&self) -> impl Iterator<Item = (usize, Edge)> {
        self.choices.iter().copied().enumerate().filter(|each| each.1.target != NONE)
    }

    fn choose(&mut self, seeker: usize, edge: Edge) {
        self.choices[seeker] = edge;
        if let Some(target) = self.targets.get_mut(edge.target as usize) {
            target.holder = seeker as u32;
        }
    }

    /// Sets a seeker's first profit, and returns the number of its best edges. If that is
    /// one, the seeker takes it, unless another has.
    fn take_only_best(&mut self, seeker: usize) -> usize {
        self.profits[seeker] =
            self.graph[seeker].iter().fold(0, |most, &edge| self.worth(edge).max(most));
        let mut best = self.best(seeker);
        let (first, others) = (best.next(), best.count());
        if let Some(edge) = first.filter(|&edge| others == 0 && self.is_free(edge)) {
            self.choose(seeker, edge);
        }
        1 + others
    }

    fn worth(&self, edge: Edge) -> i64 {
        edge.weight - self.targets[edge.target as usize].price
    }

    fn best(&self, seeker: usize) -> impl Iterator<Item = Edge> {
        self.graph[seeker]
            .iter()
            .copied()
            .filter(move |&edge| self.worth(edge) == self.profits[seeker])
    }

    fn is_free(&self, edge: Edge) -> bool {
        self.targets[edge.target as usize].holder == NONE
    }

    /// Matches as many as it easily can of the seekers that have several best edges. A blind
    /// choice would leave paths to be repaired that run through much of a tangled table.
    fn break_ties(&mut self, tied: &[usize], runner: Runner) -> Result<()> {
        let (mut links, mut edges) = (Vec::new(), Vec::new());
        for (index, &seeker) in tied.iter().enumerate() {
            runner.check_at(index)?;
            for edge in self.best(seeker).filter(|&edge| self.is_free(edge)) {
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
