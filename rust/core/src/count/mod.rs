//! Counts two columns of keys into a table.
//!
//! Keys from small ranges index a grid of counters, and those from wider ranges are sorted by row.
//! All others are hashed: packed into one word where that pays, or else as they are.

mod banded;
mod grid;
mod hash;
mod merge;
mod sample;
mod text;

pub use hash::intern::Interned;
use hash::{condensed, intern, packed};
pub use merge::merge;
use sample::Sample;
pub use text::{Dictionary, encode_texts};

use crate::exec::TASK_STEPS;
use crate::keys::{Key, Keys, Weights, read_all};
use crate::table::Table;
use crate::{Error, Result, Runner, memory};

/// A table, and what its rows and columns stand for. They come in no particular order.
pub struct Counted {
    /// The counts.
    pub table: Table,
    /// The key of each row, and of each column.
    pub keys: [Vec<Key>; 2],
}

/// Counts the items that have each pair of keys, or sums their weights.
pub fn count(
    truth: &dyn Keys,
    pred: &dyn Keys,
    weights: Option<Weights>,
    runner: Runner,
) -> Result<Counted> {
    for len in [pred.len(), weights.map_or(truth.len(), Weights::len)] {
        if len != truth.len() {
            return Err(Error::LengthMismatch(truth.len(), len));
        }
    }
    let sample = Sample::new([truth, pred], runner.level());
    if let Some(counted) = grid::count(sample, weights, runner)? {
        return Ok(counted);
    }
    if weights.is_none() && packed::suits(sample, runner.level())? {
        for method in [banded::count, packed::count] {
            if let Some(counted) = method(sample, runner)? {
                return Ok(counted);
            }
        }
    }
    condensed::count([truth, pred], weights, runner)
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
