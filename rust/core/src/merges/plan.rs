//! Turns a linkage, or scored pairs, into merges and the points between them to score.

use crate::exec::simd::prefetch;
use crate::exec::{descending, sorted};
use crate::keys::Key;
use crate::{Error, Result, Runner, memory};

/// How many pairs ahead their items are fetched: enough to cover the latency of memory.
const LOOK_AHEAD: usize = 16;
const MERGED: u32 = u32::MAX;

/// Merges in order. A cluster goes by one of its items, and the second cluster joins the first.
pub struct Merges {
    pub(super) items: usize,
    pub(super) pairs: Vec<[u32; 2]>,
}

impl Merges {
    /// The merges of SciPy's linkage, given the first two entries of each row.
    pub fn of_linkage(children: &[[f64; 2]], runner: Runner) -> Result<Self> {
        let items = checked_items(children.len() + 1)?;
        let mut names = memory::with_capacity(2 * items - 1)?;
        names.extend(0..items as u32);
        let mut pairs = memory::with_capacity(children.len())?;
        for (row, children) in children.iter().enumerate() {
            runner.check_at(row)?;
            let mut take = |child: f64| {
                let name = names.get_mut(child as usize).filter(|_| child as usize as f64 == child);
                match name.map(|name| std::mem::replace(name, MERGED)) {
                    None => Err(Error::BadRow(
                        row,
                        "names a node that is neither an item nor an earlier row",
                    )),
                    Some(MERGED) => {
                        Err(Error::BadRow(row, "names a node that has already been merged"))
                    }
                    Some(name) => Ok(name),
                }
            };
            let pair = [take(children[0])?, take(children[1])?];
            names.push(pair[0]);
            pairs.push(pair);
        }
        Ok(Self { items, pairs })
    }

    pub(super) fn check_stops(&self, stops: &[u32]) -> Result<()> {
        if !stops.is_sorted() || stops.last().is_some_and(|&last| last as usize > self.pairs.len())
        {
            return Err(Error::MalformedInput("the stops do not fit the merges"));
        }
        Ok(())
    }

    /// The cluster of each item, once this many merges are made.
    pub(super) fn labels(&self, made: usize, runner: Runner) -> Result<Vec<u32>> {
        let mut labels = memory::collect(0..self.items as u32)?;
        // Backwards, so that the cluster that was joined already has its last name.
        for (step, &[kept, joined]) in self.pairs[..made].iter().rev().enumerate() {
            runner.check_at(step)?;
            labels[joined as usize] = labels[kept as usize];
        }
        Ok(labels)
    }
}

/// Scored pairs, linked from the highest score down.
pub struct Thresholds {
    /// The links that join two clusters.
    pub merges: Merges,
    /// Each distinct score.
    pub scores: Vec<f64>,
    /// The merges made once the pairs of that score are linked.
    pub made: Vec<u32>,
}

impl Thresholds {
    /// Links pairs of positions among this many items.
    pub fn new(items: usize, ends: [&[Key]; 2], scores: &[f64], runner: Runner) -> Result<Self> {
        let items = checked_items(items)?;
        if let Some(ends) = ends.iter().find(|ends| ends.len() != scores.len()) {
            return Err(Error::LengthMismatch(ends.len(), scores.len()));
        }
        let pair = |row: usize| match (ends.map(|ends| ends[row] as u64), scores[row]) {
            (ends, _) if ends[0].max(ends[1]) >= items as u64 => {
                Err(Error::BadRow(row, "has a position out of range"))
            }
            (_, score) if score.is_nan() => Err(Error::BadRow(row, "has a score that is NaN")),
            (ends, score) => Ok((descending(score), ends.map(|end| end as u32))),
        };
        let pairs = sorted(scores.len(), pair, |pair| pair.0, runner)?;
        let distinct = pairs.chunk_by(|a, b| a.0 == b.0).count();
        let (mut scores, mut made) =
            (memory::with_capacity(distinct)?, memory::with_capacity(distinct)?);
        let mut merges = memory::with_capacity(pairs.len().min(items))?;
        let mut forest = Forest::new(items)?;
        for (index, &(key, ends)) in pairs.iter().enumerate() {
            runner.check_at(index)?;
            if let Some((_, later)) = pairs.get(index + LOOK_AHEAD) {
                later.iter().for_each(|&item| prefetch(&forest.0, item as usize));
            }
            merges.extend(forest.link(ends));
            if pairs.get(index + 1).is_none_or(|next| next.0 != key) {
                scores.push(score_of(key));
                made.push(merges.len() as u32);
            }
        }
        Ok(Self { merges: Merges { items, pairs: merges }, scores, made })
    }
}

/// The connected component of each item, numbered in the order of their first items.
pub fn components(items: usize, ends: [&[Key]; 2], runner: Runner) -> Result<Vec<i64>> {
    let mut forest = Forest::new(checked_items(items)?)?;
    for (row, (&left, &right)) in ends[0].iter().zip(ends[1]).enumerate() {
        runner.check_at(row)?;
        if (left as u64).max(right as u64) >= items as u64 {
            return Err(Error::BadRow(row, "has a position out of range"));
        }
        forest.link([left as u32, right as u32]);
    }
    let (mut labels, mut next) = (memory::collect((0..items).map(|_| -1))?, 0);
    for item in 0..items {
        runner.check_at(item)?;
        let root = forest.root(item as u32) as usize;
        if labels[root] < 0 {
            (labels[root], next) = (next, next + 1);
        }
        labels[item] = labels[root];
    }
    Ok(labels)
}

fn score_of(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 1 { key } else { !key ^ 1 << 63 })
}

fn checked_items(items: usize) -> Result<usize> {
    if items <= i32::MAX as usize { Ok(items) } else { Err(Error::TooManyItems) }
}

/// The parent of each item or, for a root, minus the size of its tree.
struct Forest(Vec<i32>);

impl Forest {
    fn new(items: usize) -> Result<Self> {
        memory::collect((0..items).map(|_| -1)).map(Self)
    }

    fn root(&mut self, item: u32) -> u32 {
        let mut root = item;
        while let Ok(parent) = u32::try_from(self.0[root as usize]) {
            root = parent;
        }
        if root != item {
            self.0[item as usize] = root as i32;
        }
        root
    }

    /// The larger and the smaller of the clusters that this joins, if there are two.
    fn link(&mut self, ends: [u32; 2]) -> Option<[u32; 2]> {
        let [a, b] = ends.map(|item| self.root(item));
        let [large, small] = if self.0[a as usize] <= self.0[b as usize] { [a, b] } else { [b, a] };
        (a != b).then(|| {
            self.0[large as usize] += std::mem::replace(&mut self.0[small as usize], large as i32);
            [large, small]
        })
    }
}
