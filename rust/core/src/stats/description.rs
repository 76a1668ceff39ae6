//! The lengths of descriptions of one clustering, given the other.

use crate::math::{ExactSum, Precise, ln_binomial};
use crate::table::Blocks;
use crate::{Result, Runner};

/// The scan of `ln α` takes steps of this length, far shorter than any bend of the curve.
const SCAN_STEP: f64 = 0.5;
/// The curve is flat at its top, so this error in `ln α` is below rounding in the height.
const TOLERANCE: f64 = 1e-8;
/// Past this multiple of the largest size, α saves less than 1e-14 an item.
const FLAT_FROM: f64 = 1e7;

/// Dom's cost of stating how blocks of these sizes are spread over the classes.
pub(crate) fn model_cost(sizes: &[Blocks], classes: f64, runner: Runner) -> Result<f64> {
    let mut cost = ExactSum::default();
    for (step, blocks) in sizes.iter().enumerate() {
        runner.check_at(step)?;
        cost.add(blocks.copies * ln_binomial(blocks.size, classes - 1.0));
    }
    Ok(cost.value())
}

/// The most nats that a symmetric Pólya urn for each cluster saves over naming classes at random.
///
/// The clusters have the `coarse` sizes, and their non-zero cells the `fine` ones.
pub(crate) fn urn_saving(
    coarse: &[Blocks],
    fine: &[Blocks],
    classes: f64,
    runner: Runner,
) -> Result<Precise> {
    let blocks = |sizes: &[Blocks]| sizes.iter().map(|b| b.copies).sum::<f64>();
    let items: f64 = coarse.iter().map(|b| b.copies * b.size).sum();
    if classes <= 1.0 || blocks(coarse) == blocks(fine) {
        // Pure clusters are best described as α tends to 0: only each first item costs anything.
        return Ok(Precise::from(classes.max(1.0)).ln() * (items - blocks(coarse)));
    }
    let saving = |ln_alpha: f64| {
        runner.check()?;
        let alpha = ln_alpha.exp();
        Ok(log_rise(fine, alpha.into()) - log_rise(coarse, Precise::times(classes, alpha)))
    };
    // Below this α, one mixed cluster costs more than all the others can gain.
    let least = -(2.0 * classes * items).ln();
    let most = (FLAT_FROM * coarse[coarse.len() - 1].size).ln();
    // As α tends to infinity, the urn draws at random and saves nothing.
    let mut best = Precise::ZERO;
    let mut heights = [saving(least - SCAN_STEP)?, saving(least)?];
    for step in 0..((most - least) / SCAN_STEP) as u32 {
        let middle = least + f64::from(step) * SCAN_STEP;
        let next = saving(middle + SCAN_STEP)?;
        if heights[1] >= heights[0] && heights[1] > next {
            let top = peak(middle - SCAN_STEP, middle + SCAN_STEP, saving)?;
            best = if top > best { top } else { best };
        }
        heights = [heights[1], next];
    }
    Ok(best)
}

/// The sum over all blocks of `ln(α (α + 1) ... (α + size - 1) / α^size)`.
fn log_rise(sizes: &[Blocks], alpha: Precise) -> Precise {
    let (at_alpha, ln_alpha) = (alpha.ln_gamma(), alpha.ln());
    let of_size = |size: f64| (alpha + size.into()).ln_gamma() - at_alpha - ln_alpha * size;
    sizes.iter().filter(|b| b.size > 1.0).map(|b| of_size(b.size) * b.copies).sum()
}

/// The height of a curve's one peak between two points, by golden sections.
fn peak(mut from: f64, mut to: f64, curve: impl Fn(f64) -> Result<Precise>) -> Result<Precise> {
    let shorter = (3.0 - 5f64.sqrt()) / 2.0;
    let mut inner = from + shorter * (to - from);
    let mut height = curve(inner)?;
    // `inner` always lies nearer to `from`, which may be either end.
    while (to - from).abs() > TOLERANCE {
        let probe = inner + shorter * (to - inner);
        let probed = curve(probe)?;
        if probed > height {
            (from, inner, height) = (inner, probe, probed);
        } else {
            (from, to) = (probe, from);
        }
    }
    Ok(height)
}
