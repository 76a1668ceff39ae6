//! The scores of record linkage and coreference, where one side may lack some items.

mod entities;

pub use entities::{ENTITY_MEASURES, entity_scores, entity_scores_of_summary};
