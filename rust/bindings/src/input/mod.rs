//! Reads NumPy arrays, Arrow columns and Python objects as columns of keys.

pub mod arrow;
pub mod column;
pub mod ndarray;
pub mod objects;
pub mod text;
mod weights;

pub use column::Column;
pub use weights::WeightArray;

/// Objects between two checks for signals.
const CHECK_EVERY: usize = 1 << 14;
