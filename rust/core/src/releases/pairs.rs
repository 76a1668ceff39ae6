//! Draws pairs of items, each by how much it weighs in the change of B-cubed precision.

use std::ops::Range;

use crate::batch::ABSENT;
use crate::exec::sorted;
use crate::math::Precise;
use crate::{Error, Result, Runner, memory};

/// Whether a pair is together only in the old release, only in the new one, or in both.
pub const PAIR_CHANGES: [&str; 3] = ["split", "merged", "kept"];

/// Pairs to be judged.
pub struct Pairs {
    /// The positions of the items of each.
    pub items: [Vec<u32>; 2],
    /// A position in [`PAIR_CHANGES`].
    pub change: Vec<u8>,
    /// What it adds to the estimate if its items are the same thing.
    pub weight: Vec<f64>,
    /// The known part of the change, from pairing each item with itself.
    pub base: f64,
}

/// An item that the change touches, with its two clusters, each named by its first item.
type Touched = [u32; 3];

/// One pair for each two random numbers in [0, 1), given the two clusters of each item.
pub fn draw_pairs(clusters: [&[u32]; 2], randoms: &[[f64; 2]], runner: Runner) -> Result<Pairs> {
    let (touched, shared) = touched_items(clusters, runner)?;
    let orders = runner.at_most(1).map(0..2, |side| {
        let mut order = sorted(touched.len(), |at| Ok(touched[at]), |x| key(x, side), runner)?;
        order.chunk_by_mut(|a, b| a[..2] == b[..2]).for_each(<[_]>::sort_unstable);
        Ok(order)
    })?;
    let lines =
        |cell: &Touched| [0, 1].map(|side| span(&orders[side], |each| each[side].cmp(&cell[side])));
    let (mut choices, mut total) = (Vec::new(), Precise::ZERO);
    for (step, cell) in orders[0].chunk_by(|a, b| a[..2] == b[..2]).enumerate() {
        runner.check_at(step)?;
        let (n, [a, b]) = (cell.len() as f64, lines(&cell[0]).map(|line| line.len() as f64));
        let weights = [(a - n) / a, (b - n) / b, (n - 1.0) * (a - b).abs() / (a * b)];
        for (change, weight) in weights.into_iter().enumerate().filter(|each| each.1 > 0.0) {
            total += Precise::times(n, weight);
            memory::push(&mut choices, (total.value(), cell, change))?;
        }
    }
    let [rows, cols] = [0, 1].map(|x| orders[x].chunk_by(|a, b| a[x] == b[x]).count() as f64);
    let len = randoms.len();
    let mut pairs = Pairs {
        items: [memory::with_capacity(len)?, memory::with_capacity(len)?],
        change: memory::with_capacity(len)?,
        weight: memory::with_capacity(len)?,
        base: (cols - rows) / shared,
    };
    for (step, &[for_cell, for_items]) in randoms.iter().enumerate() {
        runner.check_at(step)?;
        let at = choices.partition_point(|choice| choice.0 <= for_cell * total.value());
        let (_, cell, change) = choices[at.min(choices.len() - 1)];
        let (lines, side) = (lines(&cell[0]), change % 2);
        let own = span(&orders[side], |each| key(each, side).cmp(&key(&cell[0], side)));
        // One random number picks both the item and its partner.
        let (item, for_partner) = pick(for_items, cell.len());
        let (among, but) = if change == 2 {
            (own.clone(), own.start + item..own.start + item + 1)
        } else {
            (lines[side].clone(), own)
        };
        let partner = among.start + pick(for_partner, among.len() - but.len()).0;
        let partner = if partner < but.start { partner } else { partner + but.len() };
        let is_gain = change == 1 || (change == 2 && lines[0].len() > lines[1].len());
        pairs.items[0].push(cell[item][2]);
        pairs.items[1].push(orders[side][partner][2]);
        pairs.change.push(change as u8);
        pairs.weight.push(if is_gain { 1.0 } else { -1.0 } * total.value() / shared);
    }
    Ok(pairs)
}

/// The items whose two clusters differ, and the number of items that both releases have.
fn touched_items(clusters: [&[u32]; 2], runner: Runner) -> Result<(Vec<Touched>, f64)> {
    if clusters[0].len() != clusters[1].len() {
        return Err(Error::LengthMismatch(clusters[0].len(), clusters[1].len()));
    } else if clusters[0].len() >= ABSENT as usize {
        return Err(Error::TooManyItems);
    }
    let mut items = memory::with_capacity(clusters[0].len())?;
    let [old, new] = clusters.map(|all| {
        let last = all.iter().filter(|&&cluster| cluster < ABSENT).max();
        memory::collect((0..last.map_or(0, |&last| last + 1)).map(|_| u32::MAX))
    });
    let mut firsts = [old?, new?];
    for item in (0..clusters[0].len()).filter(|&item| clusters.iter().all(|x| x[item] != ABSENT)) {
        runner.check_at(item)?;
        let [old, new] = [0, 1].map(|side| {
            firsts[side].get_mut(clusters[side][item] as usize).map_or(item as u32, |first| {
                *first = (*first).min(item as u32);
                *first
            })
        });
        items.push([old, new, item as u32]);
    }
    let (shared, mut is_changed) = (items.len(), memory::zeroed::<bool>(clusters[0].len())?);
    // A cluster is unchanged just if each of its items has the same first item in both releases.
    for &[old, new, _] in items.iter().filter(|item| item[0] != item[1]) {
        (is_changed[old as usize], is_changed[new as usize]) = (true, true);
    }
    items.retain(|item| is_changed[item[0] as usize]);
    match (shared, items.len()) {
        (0, _) => Err(Error::NoSharedItems),
        (_, 0) => Err(Error::EqualReleases),
        _ => Ok((items, shared as f64)),
    }
}

/// Sorts by the cluster of one side, and then by that of the other.
fn key(item: &Touched, side: usize) -> u64 {
    u64::from(item[side]) << 32 | u64::from(item[1 - side])
}

fn span(order: &[Touched], compare: impl Fn(&Touched) -> std::cmp::Ordering) -> Range<usize> {
    order.partition_point(|x| compare(x).is_lt())..order.partition_point(|x| compare(x).is_le())
}

/// One of so many choices, and a fresh random number from the digits that are left.
fn pick(random: f64, choices: usize) -> (usize, f64) {
    let scaled = random * choices as f64;
    ((scaled as usize).min(choices - 1), scaled.fract())
}
