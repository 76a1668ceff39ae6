//! Replaces many sizes by a few, for sums of a function that is smooth in the size.
//!
//! Over a range of sizes, the function equals its interpolating polynomial to rounding. Summing
//! the polynomial over the sizes is a weighted sum of its values at the nodes.

use std::f64::consts::PI;

use crate::table::Blocks;
use crate::{Result, memory};

/// The interpolation error allowed, relative to the function.
const TOLERANCE: f64 = 1e-15;
/// Enough nodes to meet the tolerance over a whole octave.
const MOST_NODES: usize = 17;

/// A size, and how many times its term counts. The weight can be negative.
#[derive(Clone, Copy, PartialEq, PartialOrd, Default)]
pub(super) struct Node {
    pub size: f64,
    pub weight: f64,
}

/// The nodes of both sides, in an order that does not depend on which is the truth.
pub(super) fn of_both(sizes: [&[Blocks]; 2]) -> Result<[Vec<Node>; 2]> {
    let (first, second) = (of(sizes[0])?, of(sizes[1])?);
    Ok(if first <= second { [first, second] } else { [second, first] })
}

/// The weighted sum of `term` over one outer node and all inner ones.
#[inline]
pub(super) fn sum(outer: &Node, inner: &[Node], term: impl Fn(f64, f64) -> f64) -> f64 {
    outer.weight * inner.iter().map(|node| node.weight * term(outer.size, node.size)).sum::<f64>()
}

pub(super) fn of(mut sizes: &[Blocks]) -> Result<Vec<Node>> {
    let mut nodes = memory::with_capacity(sizes.len())?;
    while let Some(first) = sizes.first() {
        let (octave, rest) = sizes.split_at(sizes.partition_point(|b| b.size <= 2.0 * first.size));
        let (low, high) = (first.size, octave[octave.len() - 1].size);
        let needed = nodes_needed(low, high);
        if octave.len() <= needed {
            nodes.extend(octave.iter().map(|b| Node { size: b.size, weight: b.copies }));
        } else {
            let start = nodes.len();
            nodes.extend(
                chebyshev_integers(low, high, needed).map(|size| Node { size, weight: 0.0 }),
            );
            weigh(&mut nodes[start..], octave);
        }
        sizes = rest;
    }
    Ok(nodes)
}

/// The functions summed behave like `x ln x`, whose singularity at zero sets how fast the
/// Chebyshev coefficients fall. The other one, at the total, is no nearer while more than two
/// sizes share the range.
fn nodes_needed(low: f64, high: f64) -> usize {
    let decay = (high.sqrt() - low.sqrt()) / (high.sqrt() + low.sqrt());
    let meets_tolerance = |&n: &usize| decay.powi(n as i32) <= TOLERANCE * (n * (n - 1)) as f64;
    (4..MOST_NODES).find(meets_tolerance).unwrap_or(MOST_NODES)
}

/// Chebyshev points, rounded, and moved apart where they would coincide.
fn chebyshev_integers(low: f64, high: f64, count: usize) -> impl Iterator<Item = f64> {
    let last = (count - 1) as f64;
    (0..count).map(move |index| {
        let index = index as f64;
        let point = low + (high - low) * (1.0 - (PI * index / last).cos()) / 2.0;
        point.round().clamp(low + index, high - (last - index))
    })
}

/// Adds up the Lagrange basis polynomials over the sizes.
fn weigh(nodes: &mut [Node], sizes: &[Blocks]) {
    let mut sums = [0.0; MOST_NODES];
    for blocks in sizes {
        let products = products(blocks.size, nodes);
        sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += blocks.copies * product);
    }
    for index in 0..nodes.len() {
        nodes[index].weight = sums[index] / products(nodes[index].size, nodes)[index];
    }
}

/// The product of the distances to all other nodes, from the products before and after each.
#[inline]
fn products(x: f64, nodes: &[Node]) -> [f64; MOST_NODES] {
    let mut products = [0.0; MOST_NODES];
    let mut running = 1.0;
    for (product, node) in products.iter_mut().zip(nodes) {
        *product = running;
        running *= x - node.size;
    }
    running = 1.0;
    for (product, node) in products.iter_mut().zip(nodes).rev() {
        *product *= running;
        running *= x - node.size;
    }
    products
}

/// The polynomial that meets a function at the nodes of a range.
#[derive(Clone, Copy)]
pub(super) struct Interpolant([Node; MOST_NODES]);

impl Interpolant {
    pub fn new(low: f64, high: f64, function: impl Fn(f64) -> f64) -> Self {
        let mut sizes = chebyshev_integers(low, high, MOST_NODES);
        let nodes =
            [(); MOST_NODES].map(|()| Node { size: sizes.next().unwrap_or(high), weight: 0.0 });
        Self(std::array::from_fn(|index| {
            let size = nodes[index].size;
            Node { size, weight: function(size) / products(size, &nodes)[index] }
        }))
    }

    pub fn at(&self, size: f64) -> f64 {
        self.0
            .iter()
            .zip(products(size, &self.0))
            .map(|(node, product)| node.weight * product)
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::super::term::expected_deviance;
    use super::*;

    #[test]
    fn nodes_are_distinct_in_any_range_with_room_for_them() {
        for count in 4..=MOST_NODES {
            for width in count..200 {
                let nodes: Vec<_> =
                    chebyshev_integers(200.0, (200 + width) as f64, count).collect();
                assert!(nodes.is_sorted_by(|a, b| a < b), "{nodes:?}");
            }
        }
    }

    /// One size holds nearly all the weight, so its own interpolation error shows undiluted.
    #[test]
    fn a_sum_over_nodes_is_the_sum_over_sizes() {
        for (low, step, len) in
            [(18, 1, 19), (40, 1, 41), (900, 7, 20), (5000, 100, 51), (10_000, 1, 5)]
        {
            let size_at = |i: u32| f64::from(low + step * i);
            let least_total: f64 = (0..len).map(size_at).sum();
            for (total, heavy) in [least_total, 1e6, 1e9, 1e15]
                .into_iter()
                .flat_map(|t| (0..len).map(move |h| (t, h)))
            {
                let copies = |i| if i == heavy { 1e6 } else { 1.0 };
                let sizes: Vec<_> =
                    (0..len).map(|i| Blocks { size: size_at(i), copies: copies(i) }).collect();
                let nodes = of(&sizes).unwrap();
                assert!(nodes.len() < sizes.len());
                let others = (1..120).map(|i| 1.35f64.powi(i).ceil()).take_while(|&b| b < total);
                for other in others.chain([total - 1.0]) {
                    let term = |a, b| expected_deviance(a, b, total);
                    let direct: f64 = sizes.iter().map(|b| b.copies * term(other, b.size)).sum();
                    let nodal = sum(&Node { size: other, weight: 1.0 }, &nodes, term);
                    assert!(
                        (nodal / direct - 1.0).abs() < 1e-13,
                        "{low} {total} {heavy} {other}: {nodal} {direct}"
                    );
                }
            }
        }
    }
}
