//! The scores that a field reports, in which some lines of the table are no clusters: the
//! background of an image, or the items that one side lacks.

mod entities;
mod objects;

pub use entities::{ENTITY_MEASURES, entity_scores, entity_scores_of_summary};
pub use objects::Objects;
