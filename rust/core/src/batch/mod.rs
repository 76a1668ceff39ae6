//! Many tables in one call: all pairs, one truth against many predictions, and deletions.

mod additions;
mod bitsets;
mod deletion;
mod groups;
mod held;
mod items;
mod jackknife;
mod labeling;
pub mod pairwise;
mod stability;
mod units;

pub use groups::{Scored, count_many, pair_labelings, score_groups, score_summaries};
pub use items::spread;
pub use jackknife::interval;
pub use labeling::{ABSENT, ALONE, EncodedLabels};
pub use stability::{cluster_stability, item_stability};
pub use units::Units;
