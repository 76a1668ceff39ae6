//! The table for a paper: how each prediction fares over groups that count alike.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::interval::student_quantile;
use crate::math::Precise;
use crate::{Result, Runner, memory};

/// The names of what [`across_groups`] gives for each prediction.
pub const ACROSS_GROUPS: [&str; 7] =
    ["mean", "low", "high", "mean_rank", "std", "median", "p_value"];

/// Differences this small are rounding.
const ROUNDING: f64 = 1e-14;

/// `scores` has a row for each group. `sign` is 1 if lower is better, and otherwise -1. The bounds
/// are kept within `range`.
pub fn across_groups(
    scores: &[f64],
    predictions: usize,
    sign: f64,
    range: [f64; 2],
    level: f64,
    runner: Runner,
) -> Result<Vec<[f64; 7]>> {
    let groups = scores.len() / predictions;
    let by_prediction =
        memory::collect((0..scores.len()).map(|i| scores[i % groups * predictions + i / groups]))?;
    let columns = memory::collect(by_prediction.chunks(groups))?;
    let moments =
        memory::collect(columns.iter().map(|own| mean_and_deviation(own.iter().copied())))?;
    let by_merit = |&a: &usize, &b: &usize| (sign * moments[a].0).total_cmp(&(sign * moments[b].0));
    let best = (0..predictions).min_by(by_merit).unwrap_or(0);
    let (ranks, p_values) = (mean_ranks(scores, predictions, sign)?, holm(&columns, best, runner)?);
    let quantile = student_quantile((1.0 - level) / 2.0, groups as f64 - 1.0);
    let mut rows = memory::with_capacity(predictions)?;
    for (index, own) in columns.iter().enumerate() {
        let (mean, deviation) = moments[index];
        let reach = quantile * deviation / (groups as f64).sqrt();
        let [low, high] = [mean - reach, mean + reach].map(|end| end.clamp(range[0], range[1]));
        let mut sorted = memory::collect(own.iter().copied())?;
        sorted.sort_unstable_by(f64::total_cmp);
        let median = (sorted[(groups - 1) / 2] + sorted[groups / 2]) / 2.0;
        rows.push([mean, low, high, ranks[index], deviation, median, p_values[index]]);
    }
    Ok(rows)
}

fn mean_and_deviation(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.clone().map(Precise::from).sum::<Precise>().value() / count;
    let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (count - 1.0)).sqrt())
}

fn mean_ranks(scores: &[f64], predictions: usize, sign: f64) -> Result<Vec<f64>> {
    let (mut ranks, mut order): (Vec<f64>, _) =
        (memory::zeroed(predictions)?, memory::collect(0..predictions)?);
    for row in scores.chunks(predictions) {
        order.sort_unstable_by(|&a, &b| (sign * row[a]).total_cmp(&(sign * row[b])));
        let mut passed = 0;
        for tied in order.chunk_by(|&a, &b| row[a] == row[b]) {
            let rank = passed as f64 + (tied.len() + 1) as f64 / 2.0;
            tied.iter().for_each(|&each| ranks[each] += rank);
            passed += tied.len();
        }
    }
    ranks.iter_mut().for_each(|sum| *sum /= (scores.len() / predictions) as f64);
    Ok(ranks)
}

/// The paired t test of each prediction against the best. The best was picked by the same scores,
/// so Holm's correction is over all pairs.
fn holm(columns: &[&[f64]], best: usize, runner: Runner) -> Result<Vec<f64>> {
    let (count, groups) = (columns.len(), columns[0].len() as f64);
    let mut p_values = memory::collect((0..count).map(|_| f64::NAN))?;
    let Ok(student) = StudentsT::new(0.0, 1.0, groups - 1.0) else { return Ok(p_values) };
    let mut tests = memory::with_capacity(count * (count - 1) / 2)?;
    for first in 0..count {
        runner.check()?;
        for second in 0..first {
            let differences = columns[first].iter().zip(columns[second]).map(|(a, b)| a - b);
            let (mean, deviation) = mean_and_deviation(differences);
            let t =
                if mean.abs() <= ROUNDING { 0.0 } else { mean.abs() * groups.sqrt() / deviation };
            let rival = [(first, second), (second, first)].into_iter().find(|pair| pair.0 == best);
            tests.push((t, rival.map(|pair| pair.1 as u32)));
        }
    }
    tests.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut corrected = 0f64;
    for (rank, &(t, rival)) in tests.iter().enumerate() {
        runner.check_at(rank)?;
        if corrected < 1.0 && t.is_finite() {
            corrected = corrected.max((tests.len() - rank) as f64 * 2.0 * student.sf(t)).min(1.0);
        }
        if let Some(rival) = rival {
            p_values[rival as usize] = corrected;
        }
    }
    Ok(p_values)
}
