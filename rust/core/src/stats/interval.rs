//! Student's intervals, from the scores with each unit left out.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::math::Precise;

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
pub(crate) fn student_quantile(tail: f64, freedom: f64) -> f64 {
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
