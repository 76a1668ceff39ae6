//! Intervals from the scores with each unit left out, and from the error that was not seen.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::math::Precise;

/// Scores that differ by no more than this differ by rounding.
const ROUNDING: f64 = 1e-14;

/// A score, and where its mean over fresh samples lies.
#[derive(Debug, Clone, Copy)]
pub struct Interval {
    /// The score of the sample.
    pub estimate: f64,
    /// The lower bound and the upper one.
    pub bounds: [f64; 2],
    /// The jackknife's standard error.
    pub standard_error: f64,
}

impl Interval {
    /// Fewer units say next to nothing about a variance.
    pub(crate) const LEAST_UNITS: f64 = 5.0;

    /// The bounds that allow for a unit which was not seen, as Wilson's do for a share. `steps`
    /// holds the largest fall and rise of the score from one more unit.
    pub(crate) fn allowing(estimate: f64, error: f64, steps: [f64; 2], quantile: f64) -> Self {
        let [fall, rise] = steps
            .map(|step| quantile * step / 2.0)
            .map(|shift| quantile * (shift + error.hypot(shift)));
        Self { estimate, bounds: [estimate - fall, estimate + rise], standard_error: error }
    }

    /// The same, with bounds that reach at least this far from the estimate.
    pub(crate) fn at_least(self, reach: f64) -> Self {
        let [low, high] = self.bounds;
        Self { bounds: [low.min(self.estimate - reach), high.max(self.estimate + reach)], ..self }
    }

    /// The same, with bounds that stay in a range.
    pub(crate) fn within(self, range: [f64; 2]) -> Self {
        Self { bounds: [self.bounds[0].max(range[0]), self.bounds[1].min(range[1])], ..self }
    }
}

/// What the jackknife says of a score's spread.
pub(crate) struct Spread<I> {
    /// Each distinct change that leaving out a unit makes, and the number of such units.
    changes: I,
    units: f64,
    mean: f64,
    squares: f64,
}

impl<I: Iterator<Item = (f64, f64)> + Clone> Spread<I> {
    pub(crate) fn of(changes: I, units: f64) -> Self {
        let extremes = |(least, most): (f64, f64), (each, _)| (least.min(each), most.max(each));
        let (least, most) = changes.clone().fold((f64::INFINITY, f64::NEG_INFINITY), extremes);
        let mut spread = Self { changes, units, mean: 0.0, squares: 0.0 };
        if most - least > ROUNDING {
            spread.mean = spread.sum(|change| change) / units;
            spread.squares = spread.sum(|change| change * change);
        }
        spread
    }

    pub(crate) fn standard_error(&self) -> f64 {
        (self.squares * (self.units - 1.0) / self.units).sqrt()
    }

    /// Where a few units carry all the variance, they are all the degrees of freedom there are.
    pub(crate) fn freedom(&self) -> f64 {
        let carriers = self.squares.powi(2) / self.sum(|change| change.powi(4));
        if self.squares > 0.0 { carriers.min(self.units - 1.0) } else { self.units - 1.0 }
    }

    /// Over all units, of a term in the change less its mean.
    fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        let terms = self.changes.clone().map(|(change, units)| units * term(change - self.mean));
        terms.map(Precise::from).sum::<Precise>().value()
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
