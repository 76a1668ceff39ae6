//! The calls that Python makes on columns and tables.

pub mod measure;
pub mod pairwise;
pub mod table;
