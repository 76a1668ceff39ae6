//! Scores every step of a run of merges: the cuts of a tree, or the thresholds on scored pairs.

mod clusters;
mod plan;
mod sampled;
mod sums;
mod sweep;
mod truth;

pub use plan::{Merges, Thresholds, components};
pub use sampled::sweep_sample;
pub use sweep::{dendrogram_purity, sweep};
pub use truth::Truth;
