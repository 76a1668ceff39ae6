//! How work uses the machine: threads, interrupts, memory and vector instructions.

mod buckets;
pub mod memory;
mod runner;
pub mod simd;
mod team;
pub mod threads;

pub(crate) use buckets::Buckets;
pub use runner::{Runner, Watch};
pub(crate) use runner::{TASK_STEPS, lock, ranges};
pub use team::Team;
