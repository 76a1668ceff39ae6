//! The scores that ask how many true and predicted groups each pair of items shares.
//!
//! All sums are in integers, so they do not depend on how the work is shared out.

use std::ops::Range;

use bytemuck::Zeroable;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::Covers;
use super::signatures::Signatures;
use super::subsets::{self, DENOMINATOR};
use crate::exec::ranges;
use crate::math::{ExactSum, f_measure, ratio};
use crate::{Result, Runner, memory};

/// Shares are held in units of this.
const ONE: u64 = 1 << 63;
const SIGNATURES_PER_TASK: usize = 8;
/// The tallies of this many signatures stay in cache.
const SIGNATURES_PER_BLOCK: usize = 1 << 12;
/// Finding a group's holders within a block pays only if it leaves about this many.
const HOLDERS_PER_SEARCH: usize = 48;

/// For one item and each side: the items that share a group of that side with it, and the sum of
/// the shares of those groups that the other side matches.
#[derive(Clone, Copy, Zeroable)]
struct Partners {
    count: [u64; 2],
    shares: [u128; 2],
}

impl Partners {
    /// One partner that shares these groups. `unit` gives the share of one group among some.
    #[inline]
    fn one(shared: [usize; 2], unit: impl Fn(usize) -> u64) -> Self {
        let least = shared[0].min(shared[1]) as u64;
        let share = |own: usize| u128::from(unit(own) * least);
        Self { count: shared.map(|own| (own > 0).into()), shares: shared.map(share) }
    }

    #[inline]
    fn add(&mut self, other: Self, times: u64) {
        for side in 0..2 {
            self.count[side] += other.count[side] * times;
            self.shares[side] += other.shares[side] * u128::from(times);
        }
    }
}

fn unit_share(groups: usize) -> u64 {
    ONE / groups.max(1) as u64
}

struct Tally {
    partners: Vec<Partners>,
    /// For each side, the ordered pairs by the number of its groups that they share.
    pairs: [Vec<u64>; 2],
    /// The ordered pairs for which those two numbers differ.
    unequal: u64,
}

impl Tally {
    fn new(signatures: &Signatures) -> Result<Self> {
        let most = signatures.most_groups() + 1;
        Ok(Self {
            partners: memory::zeroed(signatures.items.len())?,
            pairs: [memory::zeroed(most)?, memory::zeroed(most)?],
            unequal: 0,
        })
    }

    #[inline]
    fn add_pairs(&mut self, shared: [usize; 2], pairs: u64) {
        self.pairs[0][shared[0]] += pairs;
        self.pairs[1][shared[1]] += pairs;
        self.unequal += if shared[0] == shared[1] { 0 } else { pairs };
    }

    fn merge(&mut self, other: Self) {
        self.partners.iter_mut().zip(other.partners).for_each(|(own, more)| own.add(more, 1));
        for (own, more) in self.pairs.iter_mut().zip(other.pairs) {
            own.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
        self.unequal += other.unequal;
    }
}

/// Omega, and B-cubed precision, recall and F.
pub(super) fn scores(covers: &Covers, runner: Runner) -> Result<[f64; 4]> {
    let signatures = Signatures::of(covers, runner)?;
    let mut tally = meet_directly(&signatures, runner)?;
    let shared = subsets::count(&signatures, runner)?;
    for (t, row) in shared.pairs.iter().enumerate() {
        row.iter()
            .enumerate()
            .filter(|each| *each.1 > 0)
            .for_each(|(p, &pairs)| tally.add_pairs([t, p], pairs as u64));
    }
    let (mut sums, mut covered) = (<[ExactSum; 2]>::default(), [0.0; 2]);
    for (signature, &items) in signatures.items.iter().enumerate() {
        runner.check_at(signature)?;
        let (sizes, mut partners) = (signatures.sizes(signature), tally.partners[signature]);
        tally.add_pairs(sizes, items * (items - 1));
        partners.add(Partners::one(sizes, unit_share), items);
        for side in (0..2).filter(|&side| sizes[side] > 0) {
            let [count, shares] = shared.partners[signature][side].map(|sum| sum as f64);
            let shares = shares / DENOMINATOR as f64 + partners.shares[side] as f64 / ONE as f64;
            sums[side].add(items as f64 * (shares / (count + partners.count[side] as f64)));
            covered[side] += items as f64;
        }
    }
    let [recall, precision] = [0, 1].map(|side| ratio(sums[side].value(), covered[side]).min(1.0));
    Ok([omega(&tally, covers.items), precision, recall, f_measure(precision, recall)])
}

/// Pairs each direct signature with every other that shares a group, through the groups' holders.
fn meet_directly(signatures: &Signatures, runner: Runner) -> Result<Tally> {
    let Signatures { groups, items, holders, is_direct, .. } = signatures;
    let start = || {
        Ok((
            Tally::new(signatures)?,
            memory::zeroed::<[u32; 2]>(items.len())?,
            memory::zeroed::<u32>(items.len() + 1)?,
        ))
    };
    let units = memory::collect((0..signatures.most_groups() + 1).map(unit_share))?;
    let mut direct = memory::with_capacity(items.len())?;
    direct.extend((0..items.len()).filter(|&own| is_direct[own]));
    let blocks = blocks_for(signatures, &direct);
    let tasks = ranges(0..items.len(), items.len().div_ceil(blocks).max(1)).flat_map(|block| {
        direct.chunks(SIGNATURES_PER_TASK * blocks).map(move |some| (block.clone(), some))
    });
    let mut parts = runner.for_steps(signatures.steps).fold(
        tasks,
        start,
        |(tally, shared, met), (block, some)| {
            for &own in some {
                let (mut len, mut partners) = (0, Partners::zeroed());
                for &group in &groups[own] {
                    let side = signatures.side(group);
                    for &other in within(&holders[group as usize], &block) {
                        met[len] = other;
                        len += usize::from(shared[other as usize] == [0; 2]);
                        shared[other as usize][side] += 1;
                    }
                }
                for other in met[..len].iter().map(|&other| other as usize) {
                    let shared = std::mem::take(&mut shared[other]).map(|count| count as usize);
                    if other == own {
                        continue;
                    }
                    let one = Partners::one(shared, |groups| units[groups]);
                    partners.add(one, items[other]);
                    // A signature that is not direct never comes to meet this one.
                    if !is_direct[other] {
                        tally.partners[other].add(one, items[own]);
                    }
                    tally.add_pairs(
                        shared,
                        items[own] * items[other] * (2 - u64::from(is_direct[other])),
                    );
                }
                tally.partners[own].add(partners, 1);
            }
            Ok(())
        },
    )?;
    let mut tally = parts.swap_remove(0).0;
    parts.into_iter().for_each(|part| tally.merge(part.0));
    Ok(tally)
}

/// Into how many blocks to cut the partners, so that large groups do not sweep the cache.
fn blocks_for(signatures: &Signatures, direct: &[usize]) -> usize {
    let groups = direct.iter().flat_map(|&own| &signatures.groups[own]);
    let holders: usize =
        groups.clone().map(|&group| signatures.holders[group as usize].len()).sum();
    let worth_searching = holders / (HOLDERS_PER_SEARCH * groups.count().max(1));
    worth_searching.min(signatures.items.len() / SIGNATURES_PER_BLOCK).max(1)
}

fn within<'a>(holders: &'a [u32], block: &Range<usize>) -> &'a [u32] {
    let before = |bound| holders.partition_point(|&each| (each as usize) < bound);
    &holders[before(block.start)..before(block.end)]
}

fn omega(tally: &Tally, items: u64) -> f64 {
    if tally.unequal == 0 {
        return 1.0;
    }
    let all = BigInt::from(items) * (items - 1);
    // The pairs that share nothing on a side were not all met, and are the rest.
    let [truth, pred] = tally.pairs.each_ref().map(|pairs| &pairs[1..]);
    let [true_rest, pred_rest] = [truth, pred].map(|pairs| &all - pairs.iter().sum::<u64>());
    let alike: BigInt = truth.iter().zip(pred).map(|(&a, &b)| BigInt::from(a) * b).sum();
    let unequal_by_chance = &all * &all - alike - true_rest * pred_rest;
    let [above, below] = [&unequal_by_chance - all * tally.unequal, unequal_by_chance]
        .map(|n| n.to_f64().unwrap_or(f64::NAN));
    above / below
}
