//! The scores that a field reports, in which some lines of the table are no clusters: the
//! background of an image, the items that one side lacks, or the records outside a sample.

mod entities;
mod objects;
mod sampled;

pub use entities::{ENTITY_MEASURES, entity_scores, entity_scores_of_summary};
pub use objects::Objects;
pub use sampled::{Sampling, estimates};
