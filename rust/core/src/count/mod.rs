//! Counts two columns of keys into a table.
//!
//! Keys from small ranges index a grid of counters, and those from wider ranges are sorted by row.
//! All others are hashed: packed into one word where that pays, or else as they are.
//! Long stretches of equal neighbours are hashed whole, whatever their range.

mod banded;
mod grid;
mod hash;
mod merge;
mod partners;
mod sample;
mod stretches;
mod text;

pub use hash::intern::Interned;
use hash::{condensed, intern, packed};
pub use merge::merge;
use sample::Sample;
pub use text::{Dictionary, encode_texts};

use crate::exec::TASK_STEPS;
use crate::keys::{Extent, Key, Keys, Weights, read_all};
use crate::table::Table;
use crate::{Error, Result, Runner, memory};

/// From this length on, hashing whole stretches beats a grid.
const LONG_STRETCH: usize = 16;

/// A table, and what its rows and columns stand for. They come in no particular order.
pub struct Counted {
    /// The counts.
    pub table: Table,
    /// The key of each row, and of each column.
    pub keys: [Vec<Key>; 2],
}

/// How a table was counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each is named after its module")]
pub enum Method {
    Grid,
    Banded,
    Packed,
    Condensed,
}

/// Counts the items that have each pair of keys, or sums their weights.
pub fn count(
    truth: &dyn Keys,
    pred: &dyn Keys,
    weights: Option<Weights>,
    runner: Runner,
) -> Result<Counted> {
    Ok(count_by_any_method(truth, pred, weights, runner)?.0)
}

/// The same, with the method that suited the keys.
pub fn count_by_any_method(
    truth: &dyn Keys,
    pred: &dyn Keys,
    weights: Option<Weights>,
    runner: Runner,
) -> Result<(Counted, Method)> {
    for len in [pred.len(), weights.map_or(truth.len(), Weights::len)] {
        if len != truth.len() {
            return Err(Error::LengthMismatch(truth.len(), len));
        }
    }
    count_sampled(Sample::new([truth, pred], runner.level()), weights, runner)
}

/// Counts two columns of one length whose keys are known to lie from zero to below these ends.
pub(crate) fn count_codes(
    columns: [&dyn Keys; 2],
    ends: [usize; 2],
    runner: Runner,
) -> Result<Counted> {
    if columns[0].len() != columns[1].len() || ends.contains(&0) {
        return count(columns[0], columns[1], None, runner);
    }
    let extents = ends.map(|end| Extent { min: 0, max: end as Key - 1 });
    Ok(count_sampled(Sample { columns, extents }, None, runner)?.0)
}

fn count_sampled(
    sample: Sample,
    weights: Option<Weights>,
    runner: Runner,
) -> Result<(Counted, Method)> {
    let stretch = if weights.is_none() { sample.stretch_length(runner.level()) } else { 1 };
    let by_hash =
        || Ok((condensed::count(sample.columns, weights, stretch, runner)?, Method::Condensed));
    if stretch >= LONG_STRETCH {
        return by_hash();
    } else if let Some(counted) = grid::count(sample, weights, runner)? {
        return Ok((counted, Method::Grid));
    }
    if weights.is_none() && packed::suits(sample, runner.level())? {
        if let Some(counted) = banded::count(sample, runner)? {
            return Ok((counted, Method::Banded));
        } else if let Some(counted) = packed::count(sample, runner)? {
            return Ok((counted, Method::Packed));
        }
    }
    by_hash()
}

/// Numbers the distinct keys of one column.
pub fn encode(column: &dyn Keys, runner: Runner) -> Result<Interned> {
    // Interning reads each key more than once, so it needs a copy that no other thread can change.
    encode_keys(&read_all(column, runner)?, runner)
}

/// Numbers the distinct keys of a list.
pub(crate) fn encode_keys(keys: &[Key], runner: Runner) -> Result<Interned> {
    let parts = memory::collect(keys.chunks(TASK_STEPS))?;
    intern::intern(&parts, |&key| (key, 1.0), runner)
}
