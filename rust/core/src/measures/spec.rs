//! What is known of a measure, beside its formula.

use super::{Options, Setting};
use crate::Result;
use crate::stats::{Needs, Stats};

/// A result: an exact count where there is one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    /// A score, or an amount from a table of fractions.
    Real(f64),
    /// A number of items or pairs.
    Count(u128),
}

impl Value {
    /// The nearest float.
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Real(value) => value,
            Self::Count(count) => nearest_float(count),
        }
    }
}

/// Out of line, or the compiler would make this slow conversion for every value.
#[cold]
#[inline(never)]
fn nearest_float(count: u128) -> f64 {
    count as f64
}

/// Which way a measure improves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Better {
    /// A similarity.
    Higher,
    /// A distance.
    Lower,
}

/// One measure. Python's registry, and the manual's tables, are made from these.
pub struct Spec {
    /// The name of its Python function.
    pub name: &'static str,
    /// Its formula, in the manual's notation.
    pub definition: &'static str,
    /// Which way is better, if either.
    pub better: Option<Better>,
    /// Whether swapping the sides changes nothing, with the default options.
    pub symmetric: bool,
    /// Its least and greatest values, with the default options.
    pub range: [f64; 2],
    /// The options that it reads.
    pub settings: &'static [Setting],
    /// The statistics that it reads.
    pub needs: Needs,
    pub(super) formula: fn(&dyn Stats, Options) -> Result<Value>,
}

/// A symmetric score from 0 to 1, without options: what a spec is where it says nothing else.
pub(super) const SIMILARITY: Spec = Spec {
    name: "",
    definition: "",
    better: Some(Better::Higher),
    symmetric: true,
    range: [0.0, 1.0],
    settings: &[],
    needs: Needs::CELLS,
    formula: |_, _| unreachable!("every spec has its own formula"),
};

/// The same for a distance.
pub(super) const DISTANCE: Spec = Spec { better: Some(Better::Lower), ..SIMILARITY };

pub(super) const FROM_ZERO: [f64; 2] = [0.0, f64::INFINITY];
pub(super) const UP_TO_ONE: [f64; 2] = [f64::NEG_INFINITY, 1.0];
