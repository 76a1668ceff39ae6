//! Karp and Sipser's matching, which on a sparse graph is all but the largest.

use crate::exec::Buckets;
use crate::{Result, Runner, memory};

/// The positions of matched links. A line with one link left always takes it, which is never
/// wrong, and only when there is no such line is a link chosen blindly.
pub(super) fn leaves_first(
    links: &[[u32; 2]],
    lines: [usize; 2],
    runner: Runner,
) -> Result<Vec<u32>> {
    if links.is_empty() {
        return Ok(Vec::new());
    }
    let both_ways = links.iter().zip(0..).flat_map(|(&[row, col], link)| {
        let col = col + lines[0] as u32;
        [(row, [col, link]), (col, [row, link])]
    });
    let graph: Buckets<[u32; 2]> = Buckets::new(lines[0] + lines[1], both_ways, runner)?;
    // The unmatched neighbours of each line, and zero once it is matched itself.
    let mut degrees = memory::collect(graph.iter().map(|links| links.len() as u32))?;
    let mut leaves = memory::with_capacity(graph.len())?;
    leaves.extend((0..graph.len()).filter(|&line| degrees[line] == 1));
    let (mut matched, mut rows) = (memory::with_capacity(lines[0])?, 0..lines[0]);
    while let Some(line) = leaves.pop().or_else(|| rows.next()) {
        if degrees[line] == 0 {
            continue;
        }
        runner.check_at(matched.len())?;
        let open = graph[line].iter().filter(|link| degrees[link[0] as usize] > 0);
        let Some(&[partner, link]) = open.min_by_key(|link| degrees[link[0] as usize]) else {
            continue;
        };
        matched.push(link);
        (degrees[line], degrees[partner as usize]) = (0, 0);
        for &[neighbour, _] in graph[line].iter().chain(&graph[partner as usize]) {
            let degree = &mut degrees[neighbour as usize];
            *degree = degree.saturating_sub(1);
            if *degree == 1 {
                leaves.push(neighbour as usize);
            }
        }
    }
    Ok(matched)
}
