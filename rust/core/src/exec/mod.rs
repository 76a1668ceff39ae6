//! How work uses the machine: threads, interrupts, memory and vector instructions.

mod buckets;
pub mod memory;
mod runner;
pub mod simd;
mod sort;
mod team;
pub mod threads;

pub(crate) use buckets::Buckets;
pub use runner::{Progress, Runner, Watch};
pub(crate) use runner::{TASK_STEPS, lock, ranges};
pub use sort::sorting_order;
pub(crate) use sort::{descending, sorted};
pub use team::Team;
