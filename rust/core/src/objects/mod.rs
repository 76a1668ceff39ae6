//! The objects of two masks: their matches, their errors and their classes.

mod detections;
mod outcomes;
mod overlaps;
mod panoptic;

pub use detections::Objects;
pub use outcomes::{OUTCOMES, Outcomes, outcomes};
pub use overlaps::Overlaps;
pub use panoptic::Panoptic;
