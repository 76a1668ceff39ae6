//! Turns weighted links into the solver's edges.
//!
//! Where lines have many links, it solves for the few best of each, and then checks the rest
//! against the profits and prices. If those cover every link, the matching is the heaviest of all.

use super::edge::Edge;
use super::solver::Solution;
use super::sparse::solve;
use crate::exec::Buckets;
use crate::{Error, Result, Runner, memory};

/// Weights are rounded to this many bits below the leading bit of the largest. That keeps whole
/// counts exact, and makes the optimum one number, whichever of several matchings is found.
const WEIGHT_BITS: i32 = 59;
/// The links of each line that are tried first, if lines have this many times as many.
const FEW: usize = 8;
const MANY_TIMES: usize = 8;
/// After so many tries, all links go to the solver.
const MOST_TRIES: usize = 4;

/// A row and a column, and the weight of matching them. A link of no weight is never matched.
pub(crate) type Link = ([u32; 2], f64);

/// Distinct links, which come in the same order every time.
pub(crate) trait Links {
    fn len(&self) -> usize;
    fn for_each(&self, runner: Runner, visit: impl FnMut(Link)) -> Result<()>;
}

impl Links for Vec<Link> {
    fn len(&self) -> usize {
        self.len()
    }

    fn for_each(&self, _: Runner, visit: impl FnMut(Link)) -> Result<()> {
        self.iter().copied().for_each(visit);
        Ok(())
    }
}

/// A heaviest matching.
pub(crate) struct Matching {
    /// The positions of its links.
    pub links: Vec<u32>,
    pub weight: f64,
}

/// A link with its position. Its first end is that of the side with fewer lines.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Chosen {
    ends: [u32; 2],
    weight: f64,
    id: u32,
}

/// The heaviest matching of links between this many rows and columns.
pub(crate) fn heaviest(links: &impl Links, lines: [usize; 2], runner: Runner) -> Result<Matching> {
    if lines[0] + lines[1] >= u32::MAX as usize {
        return Err(Error::TooManyLabels);
    } else if links.len() >= u32::MAX as usize {
        return Err(Error::TooManyItems);
    }
    let is_swapped = lines[0] > lines[1];
    let problem = Problem {
        links,
        is_swapped,
        lines: [lines[0].min(lines[1]), lines[0].max(lines[1])],
        runner,
    };
    if links.len() > MANY_TIMES * FEW * problem.lines[0]
        && let Some(matching) = problem.of_few()?
    {
        return Ok(matching);
    }
    let mut all = memory::with_capacity(links.len())?;
    problem.for_each(|link| all.extend((link.weight > 0.0).then_some(link)))?;
    let unit = Unit::of(&all);
    unit.matching(&problem.solve(&all, unit)?)
}

struct Problem<'a, L> {
    links: &'a L,
    is_swapped: bool,
    lines: [usize; 2],
    runner: Runner<'a>,
}

impl<L: Links> Problem<'_, L> {
    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(Chosen)) -> Result<()> {
        let (mut id, is_swapped) = (0, self.is_swapped);
        self.links.for_each(
            self.runner,
            #[inline(always)]
            move |([row, col], weight)| {
                visit(Chosen {
                    ends: if is_swapped { [col, row] } else { [row, col] },
                    weight,
                    id,
                });
                id += 1;
            },
        )
    }

    fn solve(&self, chosen: &[Chosen], unit: Unit) -> Result<Solution> {
        let edge = |x: &Chosen| Edge { weight: unit.whole(x.weight), target: x.ends[1], id: x.id };
        let edges = chosen.iter().map(|link| (link.ends[0], edge(link)));
        solve(&Buckets::new(self.lines[0], edges, self.runner)?, self.lines[1], self.runner)
    }

    fn of_few(&self) -> Result<Option<Matching>> {
        // From the heaviest down. No link that is left out is heavier than its line's last.
        let mut best: Vec<[Chosen; FEW]> = memory::zeroed(self.lines[0])?;
        let lines = &mut best[..];
        self.for_each(
            #[inline(always)]
            move |link| {
                let own = &mut lines[link.ends[0] as usize];
                if link.weight > own[FEW - 1].weight {
                    let mut place = FEW - 1;
                    while place > 0 && own[place - 1].weight < link.weight {
                        (own[place], place) = (own[place - 1], place - 1);
                    }
                    own[place] = link;
                }
            },
        )?;
        let mut chosen = memory::collect(best.as_flattened().iter().copied())?;
        chosen.retain(|link| link.weight > 0.0);
        let (unit, most) = (Unit::of(&chosen), self.links.len() / 4);
        for _ in 0..MOST_TRIES {
            let (found, before) = (self.solve(&chosen, unit)?, chosen.len());
            let mut lines = best.iter().zip(&found.profits);
            if !lines.all(|(own, &profit)| unit.whole(own[FEW - 1].weight) <= profit) {
                chosen.try_reserve(most)?;
                self.for_each(|link| {
                    let covered =
                        found.profits[link.ends[0] as usize] + found.prices[link.ends[1] as usize];
                    chosen.extend(
                        (unit.whole(link.weight) > covered && chosen.len() <= most).then_some(link),
                    );
                })?;
            }
            if chosen.len() > most {
                break;
            } else if chosen.len() == before {
                return unit.matching(&found).map(Some);
            }
        }
        Ok(None)
    }
}

/// The leading bit of the largest weight.
#[derive(Clone, Copy)]
struct Unit(f64);

impl Unit {
    const SCALE: f64 = (1u64 << WEIGHT_BITS) as f64;

    fn of(links: &[Chosen]) -> Self {
        let largest = links.iter().fold(f64::MIN_POSITIVE, |most, link| link.weight.max(most));
        Self(f64::from_bits(largest.to_bits() >> 52 << 52))
    }

    #[inline]
    fn whole(self, weight: f64) -> i64 {
        ((weight / self.0 * Self::SCALE) as i64).max((weight > 0.0).into())
    }

    fn matching(self, solution: &Solution) -> Result<Matching> {
        let total: i128 = solution.edges.iter().map(|edge| i128::from(edge.weight)).sum();
        let links = memory::collect(solution.edges.iter().map(|edge| edge.id))?;
        Ok(Matching { links, weight: total as f64 / Self::SCALE * self.0 })
    }
}
