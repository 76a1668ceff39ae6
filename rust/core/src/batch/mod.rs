//! Many tables in one call: all pairs, one truth against many predictions, and deletions.

mod deletion;
mod groups;
mod items;
mod jackknife;
mod labeling;
pub mod pairwise;
mod units;

pub use groups::{Scored, count_many, pair_labelings, score_groups};
pub use items::spread;
pub use jackknife::interval;
pub use labeling::Labeling;
pub use units::Units;
