//! How well the clusters and the items of one labeling recur in many runs.

use super::{EncodedLabels, spread};
use crate::count::Counted;
use crate::exec::Progress;
use crate::{Result, Runner, memory};

/// Hennig's bounds on the Jaccard index: above the first a cluster is recovered, and at or below
/// the second it is dissolved.
const RECOVERED: f64 = 0.75;
const DISSOLVED: f64 = 0.5;

/// For each code of the labels, its mean Jaccard index and the shares of the runs in which it is
/// recovered and dissolved. All are NaN if no run labels any of its items.
pub fn cluster_stability(
    labels: &EncodedLabels,
    runs: &[&EncodedLabels],
    progress: &Progress,
    runner: Runner,
) -> Result<Vec<[f64; 3]>> {
    // The three sums, and the runs that they are over.
    let mut sums: Vec<[f64; 4]> = memory::zeroed(labels.len())?;
    for (done, run) in runs.iter().enumerate() {
        runner.check()?;
        let Counted { table, keys } = labels.against(run, runner)?;
        let mut bests: Vec<f64> = memory::zeroed(keys[0].len())?;
        table.for_each_entry(runner, |cell| {
            let best = &mut bests[cell.lines[0] as usize];
            *best = best.max(cell.count / (cell.sizes[0] + cell.sizes[1] - cell.count));
        })?;
        for (&code, best) in keys[0].iter().zip(bests) {
            let terms = [best, f64::from(best > RECOVERED), f64::from(best <= DISSOLVED), 1.0];
            sums[code as usize].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        progress.reach(done + 1, runs.len());
    }
    memory::collect(sums.iter().map(|&[sums @ .., runs]| sums.map(|sum| sum / runs)))
}

/// For each item, its mean agreement over the runs that label it, or NaN.
pub fn item_stability(
    labels: &EncodedLabels,
    runs: &[&EncodedLabels],
    progress: &Progress,
    runner: Runner,
) -> Result<Vec<f64>> {
    let mut sums: Vec<[f64; 2]> = memory::zeroed(labels.codes.len())?;
    for (done, run) in runs.iter().enumerate() {
        runner.check()?;
        let Counted { table, keys } = labels.against(run, runner)?;
        let cells = table.cells(runner)?;
        let codes = |side: usize| {
            memory::collect(cells.lines[side].iter().map(|&line| keys[side][line as usize]))
        };
        let mut bits = memory::with_capacity(cells.counts.len())?;
        table.for_each_entry(runner, |cell| bits.push(cell.agreement().to_bits() as i64))?;
        // No agreement is zero, so that marks an item which is in no cell.
        let found =
            spread([&*labels.codes, &*run.codes], [&codes(0)?, &codes(1)?], &bits, 0, runner)?;
        for ([sum, seen], bits) in sums.iter_mut().zip(found) {
            (*sum, *seen) = (*sum + f64::from_bits(bits as u64), *seen + f64::from(bits != 0));
        }
        progress.reach(done + 1, runs.len());
    }
    memory::collect(sums.iter().map(|[sum, seen]| sum / seen))
}
