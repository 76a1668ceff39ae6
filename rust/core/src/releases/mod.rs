//! Two releases of a clustering: what became of each cluster, and whether the change is a gain.

mod events;
mod judged;
mod pairs;

pub use events::{Changes, Clusters, EVENTS, changes};
pub use judged::estimate_change;
pub use pairs::{PAIR_CHANGES, Pairs, draw_pairs};
