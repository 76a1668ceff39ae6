//! The calls that Python makes on columns and tables.

pub mod fields;
pub mod interval;
pub mod items;
pub mod labeling;
pub mod many;
pub mod measure;
pub mod memberships;
pub mod objects;
pub mod pairwise;
pub mod releases;
pub mod runs;
pub mod sample;
pub mod summary;
pub mod sweeps;
pub mod table;
