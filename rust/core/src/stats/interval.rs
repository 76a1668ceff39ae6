//! Student's intervals: from the scores with each unit left out, or from those of several groups.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::math::Precise;
use crate::{Result, memory};

/// Scores that differ by no more than this differ by rounding.
const ROUNDING: f64 = 1e-14;

/// A score, and where its mean over fresh samples lies.
#[derive(Debug, Clone, Copy)]
pub struct Interval {
    /// The score of the sample.
    pub estimate: f64,
    /// The bounds, which are NaN if no deletion changes the score.
    pub bounds: [f64; 2],
    /// The jackknife's standard error.
    pub standard_error: f64,
}

impl Interval {
    /// Fewer units say next to nothing about a variance.
    pub(crate) const LEAST_UNITS: f64 = 5.0;

    /// `without` gives each distinct score with a unit left out, and the number of such units.
    /// The standard error is widened by `floor`, and the bounds are kept within `range`.
    pub(crate) fn of(
        estimate: f64,
        without: impl Iterator<Item = (f64, f64)> + Clone,
        floor: f64,
        level: f64,
        range: [f64; 2],
    ) -> Self {
        let sum = |term: &dyn Fn(f64) -> f64| {
            without
                .clone()
                .map(|(score, units)| Precise::from(units * term(score - estimate)))
                .sum::<Precise>()
                .value()
        };
        let extremes = |(least, most): (f64, f64), (score, _)| (least.min(score), most.max(score));
        let (least, most) = without.clone().fold((f64::INFINITY, f64::NEG_INFINITY), extremes);
        if most - least <= ROUNDING {
            return Self { estimate, bounds: [f64::NAN; 2], standard_error: 0.0 };
        }
        let units = sum(&|_| 1.0);
        let mean = sum(&|change| change) / units;
        let [squares, fourths] = [2, 4].map(|power| sum(&|change| (change - mean).powi(power)));
        let standard_error = (squares * (units - 1.0) / units).sqrt();
        // Where a few units carry all the variance, they are all the degrees of freedom there are.
        let freedom = (squares * squares / fourths).min(units - 1.0);
        let reach = student_quantile((1.0 - level) / 2.0, freedom) * standard_error.hypot(floor);
        let bounds = [(estimate - reach).max(range[0]), (estimate + reach).min(range[1])];
        Self { estimate, bounds, standard_error }
    }
}

/// The value that Student's t exceeds with this probability.
fn student_quantile(tail: f64, freedom: f64) -> f64 {
    /// From here on the crate's incomplete beta function loses digits, and Fisher's series about
    /// the normal quantile has them all.
    const NEARLY_NORMAL: f64 = 1000.0;
    if freedom < NEARLY_NORMAL {
        return StudentsT::new(0.0, 1.0, freedom).map_or(f64::NAN, |t| -t.inverse_cdf(tail));
    }
    let z = -Normal::standard().inverse_cdf(tail);
    let series: [(&[f64], f64); 4] = [
        (&[79.0, 776.0, 1482.0, -1920.0, -945.0], 92160.0),
        (&[3.0, 19.0, 17.0, -15.0], 384.0),
        (&[5.0, 16.0, 3.0], 96.0),
        (&[1.0, 1.0], 4.0),
    ];
    let term = |(powers, divisor): (&[f64], f64)| {
        powers.iter().fold(0.0, |sum, c| sum * z * z + c) / divisor
    };
    z * (1.0 + series.into_iter().fold(0.0, |sum, each| (sum + term(each)) / freedom))
}

/// For each prediction, its mean over some groups, the bounds of Student's interval, and its mean
/// rank. `scores` has a row for each group. `sign` is 1 if lower is better, and otherwise -1.
pub fn across_groups(
    scores: &[f64],
    predictions: usize,
    sign: f64,
    level: f64,
) -> Result<Vec<[f64; 4]>> {
    let groups = (scores.len() / predictions) as f64;
    let (mut ranks, mut order): (Vec<f64>, _) =
        (memory::zeroed(predictions)?, memory::collect(0..predictions)?);
    for row in scores.chunks(predictions) {
        order.sort_unstable_by(|&a, &b| (sign * row[a]).total_cmp(&(sign * row[b])));
        let mut passed = 0;
        for tied in order.chunk_by(|&a, &b| row[a] == row[b]) {
            tied.iter()
                .for_each(|&each| ranks[each] += passed as f64 + (tied.len() + 1) as f64 / 2.0);
            passed += tied.len();
        }
    }
    let quantile = student_quantile((1.0 - level) / 2.0, groups - 1.0);
    memory::collect(ranks.iter().enumerate().map(|(prediction, ranks)| {
        let own = || scores.iter().skip(prediction).step_by(predictions);
        let mean = own().map(|&score| Precise::from(score)).sum::<Precise>().value() / groups;
        let squares: f64 = own().map(|score| (score - mean).powi(2)).sum();
        let reach = quantile * (squares / (groups * (groups - 1.0))).sqrt();
        [mean, mean - reach, mean + reach, ranks / groups]
    }))
}
