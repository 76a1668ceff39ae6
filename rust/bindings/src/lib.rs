//! The Python extension: buffers in, errors mapped, the GIL released, and signals checked.

mod api;
mod convert;
mod input;
mod runtime;

// `input::objects` borrows the items of lists and arrays, which only the GIL makes safe.
#[pyo3::pymodule(gil_used = false)]
mod _partiscore {
    #[pymodule_export]
    use crate::{
        api::fields::{Objects, cover_scores, entity_scores, sample_estimates},
        api::interval::{interval_of_labelings, interval_of_table},
        api::items::spread,
        api::labeling::EncodedLabels,
        api::many::{count_many, score_groups},
        api::measure::{Measure, Spec, specs},
        api::memberships::membership_scores,
        api::pairwise::pairwise,
        api::runs::{across_groups, cluster_stability, consensus_labels, item_stability},
        api::summary::Summaries,
        api::sweeps::{Merges, Truth, components},
        api::table::{Table, count, count_integers, merge},
        convert::treatment_codes,
        input::arrow::read_arrow,
        input::column::{Column, floats_of, sorting_order},
        input::objects::encode_objects,
        input::text::{Dictionary, read_fixed_width, read_strings},
        runtime::{
            CountError, NeedsCellsError, get_num_threads, instruction_levels, instructions,
            set_num_threads, use_instructions,
        },
    };

    #[pymodule_export]
    const COVER_MEASURES: [&str; 7] = partiscore_core::cover::COVER_MEASURES;

    #[pymodule_export]
    const ENTITY_MEASURES: [&str; 7] = partiscore_core::fields::ENTITY_MEASURES;

    #[pymodule_export]
    const MEMBERSHIP_MEASURES: [&str; 3] = partiscore_core::memberships::MEMBERSHIP_MEASURES;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
