//! Reads NumPy arrays, Arrow columns and Python objects as columns of keys.

pub mod arrow;
pub mod column;
pub mod ndarray;
pub mod objects;

pub use column::Column;
