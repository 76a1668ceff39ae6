//! Many tables in one call.

mod labeling;
pub mod pairwise;

pub use labeling::Labeling;
