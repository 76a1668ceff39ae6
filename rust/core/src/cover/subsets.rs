//! Finds what signatures of few groups share, without visiting their pairs.
//!
//! A pair that shares t true and p predicted groups is met once in each subset of those groups.
//! So a sum over partners of any function of (t, p) is a sum over subsets, of the items in the
//! whole subset times a finite difference of that function. It alternates, and so is in integers.

use super::signatures::{MOST_GROUPS, Signatures};
use crate::{Result, Runner, memory};

const SIZES: usize = MOST_GROUPS + 1;
/// The least multiple of every number of groups, by which each share is whole.
pub(super) const DENOMINATOR: i64 = 720_720;

type Grid<T> = [[T; SIZES]; SIZES];

/// What the signatures that are not direct share with each other.
pub(super) struct Shared {
    /// For each signature and side, its partners in other signatures and the sum of their shares
    /// in `DENOMINATOR`ths. The sums on the way may wrap, but the last fits.
    pub partners: Vec<[[i64; 2]; 2]>,
    /// The ordered pairs by the groups that they share. Until the end, by the subsets that they do.
    pub pairs: Box<Grid<i128>>,
}

pub(super) fn count(signatures: &Signatures, runner: Runner) -> Result<Shared> {
    let of_pair = |shared: [usize; 2], side: usize| match shared[side] as i64 {
        0 => [0, 0],
        own => [1, DENOMINATOR / own * shared[0].min(shared[1]) as i64],
    };
    let mut differences: Box<Grid<[[i64; 2]; 2]>> = Box::default();
    for (large, small, sign) in nested_sizes() {
        let sums = differences[large[0]][large[1]].as_flattened_mut();
        let terms = [of_pair(small, 0), of_pair(small, 1)];
        sums.iter_mut().zip(terms.as_flattened()).for_each(|(sum, term)| *sum += sign * term);
    }
    let start =
        || Ok(Shared { partners: memory::zeroed(signatures.items.len())?, pairs: Box::default() });
    let mut parts = runner.for_steps(signatures.steps).fold(
        0..signatures.holders.len() as u32,
        start,
        |shared, group| {
            let holders = &signatures.holders[group as usize];
            let mut entries = memory::with_capacity(holders.len())?;
            entries.extend(
                holders
                    .iter()
                    .filter(|&&each| !signatures.is_direct[each as usize])
                    .map(|&each| (group, each)),
            );
            Walk { signatures, differences: &differences, shared, runner, steps: 0 }
                .visit(&entries, [0; 2])
        },
    )?;
    let mut all = parts.swap_remove(0);
    for part in parts {
        let sums = all.partners.as_flattened_mut().as_flattened_mut();
        sums.iter_mut()
            .zip(part.partners.as_flattened().as_flattened())
            .for_each(|(sum, more)| *sum = sum.wrapping_add(*more));
        all.pairs
            .as_flattened_mut()
            .iter_mut()
            .zip(part.pairs.as_flattened())
            .for_each(|(sum, more)| *sum += more);
    }
    let by_subsets = std::mem::take(&mut all.pairs);
    for (large, small, sign) in nested_sizes().filter(|each| each.1 != [0; 2]) {
        all.pairs[small[0]][small[1]] += i128::from(sign) * by_subsets[large[0]][large[1]];
    }
    Ok(all)
}

/// Each pair of sizes, each pair that is no larger, and its factor in a finite difference.
fn nested_sizes() -> impl Iterator<Item = ([usize; 2], [usize; 2], i64)> {
    let signed = |n: usize, k: usize| {
        (0..n - k).fold(1, |product, i| -product * (n - i) as i64 / (i + 1) as i64)
    };
    let larger = (0..SIZES).flat_map(|j| (0..SIZES - j).map(move |k| [j, k]));
    larger.flat_map(move |[j, k]| {
        (0..=j)
            .flat_map(move |t| (0..=k).map(move |p| ([j, k], [t, p], signed(j, t) * signed(k, p))))
    })
}

struct Walk<'a> {
    signatures: &'a Signatures,
    differences: &'a Grid<[[i64; 2]; 2]>,
    shared: &'a mut Shared,
    runner: Runner<'a>,
    steps: usize,
}

impl Walk<'_> {
    /// Visits a subset, and all that extend it by later groups. The entries are its last group
    /// with each signature that holds all of it, and `sizes` counts its other groups.
    fn visit(&mut self, entries: &[(u32, u32)], mut sizes: [usize; 2]) -> Result<()> {
        // A signature that is alone in a subset is alone in every larger one.
        let [(last, _), _, ..] = *entries else { return Ok(()) };
        let Signatures { groups, items, .. } = self.signatures;
        sizes[self.signatures.side(last)] += 1;
        let total: u64 = entries.iter().map(|entry| items[entry.1 as usize]).sum();
        let (difference, mut pairs, mut extended) =
            (self.differences[sizes[0]][sizes[1]], 0, Vec::new());
        for &(_, signature) in entries {
            self.steps += 1;
            self.runner.check_at(self.steps)?;
            let (own, groups) = (items[signature as usize], &groups[signature as usize]);
            let sums = self.shared.partners[signature as usize].as_flattened_mut();
            for (sum, factor) in sums.iter_mut().zip(difference.as_flattened()) {
                *sum = sum.wrapping_add(factor.wrapping_mul((total - own) as i64));
            }
            pairs += own * (total - own);
            extended.try_reserve(groups.len())?;
            extended.extend(
                groups
                    .iter()
                    .rev()
                    .take_while(|&&group| group > last)
                    .map(|&group| (group, signature)),
            );
        }
        self.shared.pairs[sizes[0]][sizes[1]] += i128::from(pairs);
        extended.sort_unstable_by_key(|entry| entry.0);
        extended.chunk_by(|a, b| a.0 == b.0).try_for_each(|entries| self.visit(entries, sizes))
    }
}
