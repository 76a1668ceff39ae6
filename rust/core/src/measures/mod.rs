//! The measures: one file a family, in which each formula stands beside its [`Spec`].

mod information;
mod items;
mod matching;
mod options;
mod pairs;
mod spec;

pub use options::{Average, Normalize, Options, Setting};
pub use spec::{Better, Spec, Value};

use crate::stats::Stats;
use crate::{Error, Result};

/// Every measure, under the name of its family.
pub const FAMILIES: [(&str, &[Spec]); 4] = [
    ("information", information::SPECS),
    ("pairs", pairs::SPECS),
    ("matching", matching::SPECS),
    ("items", items::SPECS),
];

/// A measure with its options.
#[derive(Clone, Copy)]
pub struct Measure {
    /// What is known of it.
    pub spec: &'static Spec,
    options: Options,
}

impl Measure {
    /// The measure of this name, if there is one.
    pub fn named(name: &str, options: Options) -> Option<Self> {
        let mut specs = FAMILIES.iter().flat_map(|family| family.1);
        specs.find(|spec| spec.name == name).map(|spec| Self { spec, options })
    }

    /// Its value for some statistics.
    pub fn score(&self, stats: &dyn Stats) -> Result<Value> {
        if self.spec.needs.whole_counts() && stats.shape()?.fractional {
            return Err(Error::NeedsWholeCounts);
        }
        (self.spec.formula)(stats, self.options)
    }

    /// Its value, or NaN where the fractions of this one table leave it undefined.
    pub(crate) fn score_or_nan(&self, stats: &dyn Stats) -> Result<f64> {
        match self.score(stats) {
            Err(Error::NegativePairs | Error::TotalTooSmall) => Ok(f64::NAN),
            score => score.map(Value::as_f64),
        }
    }

    /// Its least and greatest values, for whole counts.
    pub fn range(&self) -> [f64; 2] {
        if self.options.normalize == Normalize::No { self.spec.range } else { [0.0, 1.0] }
    }

    /// Whether swapping the sides changes nothing.
    pub fn is_symmetric(&self) -> bool {
        self.spec.settings.iter().fold(self.spec.symmetric, |symmetric, setting| match setting {
            Setting::Beta => symmetric && self.options.beta == 1.0,
            Setting::Symmetric => self.options.symmetric,
            _ => symmetric,
        })
    }
}

/// A similarity: 1 for identical partitions, and otherwise 0 where the denominator is.
fn similarity(stats: &dyn Stats, numerator: f64, denominator: f64) -> Result<f64> {
    Ok(unbounded_below(stats, numerator, denominator)?.max(-1.0))
}

/// The same, for a score that can fall below -1.
fn unbounded_below(stats: &dyn Stats, numerator: f64, denominator: f64) -> Result<f64> {
    if stats.shape()?.is_identical() {
        return Ok(1.0);
    }
    Ok(if denominator == 0.0 { 0.0 } else { (numerator / denominator).min(1.0) })
}

/// The mean of `first` and `second`, with `second` weighted `ratio` times as much.
fn weighted_mean(first: f64, second: f64, ratio: f64) -> f64 {
    // In this form a ratio of zero or of infinity is no special case.
    first / (1.0 + ratio) + second / (1.0 + 1.0 / ratio)
}

/// A distance over its upper bound, which may be zero.
fn share_of_bound(distance: f64, bound: f64) -> f64 {
    if distance == 0.0 { 0.0 } else { (distance / bound).min(1.0) }
}
