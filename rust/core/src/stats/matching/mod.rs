//! The heaviest one-to-one matching of a sparse table, in which lines may stay unmatched.
//!
//! This is the Hungarian method with shortest augmenting paths. Every seeker (a line of the
//! shorter side) has a profit and every target a price; both are non-negative, and together they
//! cover the weight of their edge. A search only ever touches the seeker's connected component.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::table::{Side, Table};
use crate::{Error, Result, Runner, memory};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Edge {
    weight: f64,
    target: u32,
    cell: u32,
}

/// The items that a cell contributes when it is matched.
pub(crate) fn matched_items(table: &Table, lines: [u32; 2], count: f64) -> f64 {
    let marked = Side::BOTH.map(|side| table.is_singletons(side, lines[side as usize]));
    if marked[0] == marked[1] { count } else { 1.0 }
}

/// The matched cells, as positions in the table's list.
pub(crate) fn heaviest_matching(table: &Table, runner: Runner) -> Result<Vec<usize>> {
    let graph = Graph::of(table, runner)?;
    let mut solver = Solver::new(&graph)?;
    // Most seekers get their heaviest edge without a contest.
    let mut waiting = Vec::new();
    for seeker in 0..graph.seekers() {
        runner.check_at(seeker)?;
        if !solver.take_heaviest(seeker) {
            memory::push(&mut waiting, seeker)?;
        }
    }
    for seeker in waiting {
        solver.augment(seeker, runner)?;
    }
    let mut matched = memory::with_capacity(graph.seekers())?;
    matched.extend(solver.choices.iter().filter(|e| e.target != NONE).map(|e| e.cell as usize));
    Ok(matched)
}

/// The edges of each seeker, side by side.
struct Graph {
    starts: Vec<u32>,
    edges: Vec<Edge>,
    targets: usize,
}

impl Graph {
    fn of(table: &Table, runner: Runner) -> Result<Self> {
        let cells = table.cells(runner)?;
        let mut lens = Side::BOTH.map(|side| table.sums(side).len());
        if lens[0].max(lens[1]) + cells.counts.len() >= NONE as usize {
            return Err(Error::TooManyLabels);
        }
        // The singletons in one cell are alike, so each such cell gets one new line for them all.
        let mut ends = memory::with_capacity(cells.counts.len())?;
        ends.extend(cells.iter().map(|(lines, _)| {
            Side::BOTH.map(|side| {
                let (line, len) = (lines[side as usize], &mut lens[side as usize]);
                if table.is_singletons(side, line) {
                    std::mem::replace(len, *len + 1) as u32
                } else {
                    line
                }
            })
        }));
        let (seeking, sought) = if lens[0] <= lens[1] { (0, 1) } else { (1, 0) };
        let mut starts: Vec<u32> = memory::zeroed(lens[seeking] + 2)?;
        for (cell, ends) in ends.iter().enumerate() {
            runner.check_at(cell)?;
            starts[ends[seeking] as usize + 2] += 1;
        }
        for seeker in 2..starts.len() {
            starts[seeker] += starts[seeker - 1];
        }
        let mut edges = memory::collect(ends.iter().map(|_| Edge::default()))?;
        for (cell, (ends, (lines, count))) in ends.iter().zip(cells.iter()).enumerate() {
            runner.check_at(cell)?;
            let cursor = &mut starts[ends[seeking] as usize + 1];
            let weight = matched_items(table, lines, count);
            edges[*cursor as usize] = Edge { weight, target: ends[sought], cell: cell as u32 };
            *cursor += 1;
        }
        starts.pop();
        Ok(Self { starts, edges, targets: lens[sought] })
    }

    fn seekers(&self) -> usize {
        self.starts.len() - 1
    }

    fn edges_of(&self, seeker: usize) -> &[Edge] {
        &self.edges[self.starts[seeker] as usize..self.starts[seeker + 1] as usize]
    }
}

#[derive(Clone, Copy)]
struct Target {
    price: f64,
    /// From the seeker whose search is under way; infinite between searches.
    distance: f64,
    holder: u32,
}

/// A target reached by a search, and the edge that led there.
#[derive(Clone, Copy)]
struct Visit {
    edge: Edge,
    /// The visit that reached the edge's seeker, or `NONE` for the first seeker.
    previous: u32,
    distance: f64,
}

struct Solver<'a> {
    graph: &'a Graph,
    profits: Vec<f64>,
    choices: Vec<Edge>,
    targets: Vec<Target>,
    visits: Vec<Visit>,
    /// Visits by distance, as bits. Ties go to the earliest, which keeps paths short.
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    steps: usize,
}

impl<'a> Solver<'a> {
    const UNMATCHED: Edge = Edge { weight: 0.0, target: NONE, cell: NONE };

    fn new(graph: &'a Graph) -> Result<Self> {
        let free = Target { price: 0.0, distance: f64::INFINITY, holder: NONE };
        Ok(Self {
            graph,
            profits: memory::zeroed(graph.seekers())?,
            choices: memory::collect((0..graph.seekers()).map(|_| Self::UNMATCHED))?,
            targets: memory::collect((0..graph.targets).map(|_| free))?,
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

    /// Sets a seeker's first profit, and returns whether one of its heaviest edges was free.
    fn take_heaviest(&mut self, seeker: usize) -> bool {
        let edges = self.graph.edges_of(seeker);
        let most = edges.iter().fold(0.0, |most, edge| edge.weight.max(most));
        self.profits[seeker] = most;
        let is_free =
            |edge: &&Edge| edge.weight == most && self.targets[edge.target as usize].holder == NONE;
        edges.iter().find(is_free).map(|&edge| self.choose(seeker, edge)).is_some()
    }

    /// Gives `root` its best outcome, moving other seekers along the cheapest path.
    fn augment(&mut self, root: usize, runner: Runner) -> Result<()> {
        let mut step = self.search(root, runner)?;
        self.profits[root] -= step.distance;
        for visit in &self.visits {
            let target = &mut self.targets[visit.edge.target as usize];
            let rise = step.distance - std::mem::replace(&mut target.distance, f64::INFINITY);
            if rise > 0.0 {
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
        let mut best = Visit { edge: Self::UNMATCHED, previous: NONE, distance: f64::INFINITY };
        let (mut seeker, mut previous, mut reached) = (root, NONE, 0.0);
        loop {
            let profit = self.profits[seeker].max(0.0);
            if reached + profit < best.distance {
                best = Visit { edge: Self::UNMATCHED, previous, distance: reached + profit };
            }
            for &edge in self.graph.edges_of(seeker) {
                self.steps += 1;
                runner.check_at(self.steps)?;
                if best.distance <= reached {
                    return Ok(best);
                }
                let target = &mut self.targets[edge.target as usize];
                let distance = reached + (profit - edge.weight + target.price).max(0.0);
                if distance >= best.distance.min(target.distance) {
                    continue;
                }
                let visit = Visit { edge, previous, distance };
                if target.holder == NONE {
                    best = visit;
                } else {
                    target.distance = distance;
                    self.queue.try_reserve(1)?;
                    self.queue.push(Reverse((distance.to_bits(), self.visits.len() as u32)));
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
