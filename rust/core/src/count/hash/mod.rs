//! Counts keys that no grid can hold, by splitting them into partitions that fit the cache.

mod arena;
pub(super) mod condensed;
pub(super) mod intern;
pub(super) mod packed;
mod partition;
mod tabulate;
mod tally;
