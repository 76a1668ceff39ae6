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
        api::fields::{cover_scores, entity_scores},
        api::interval::{interval_of_labelings, interval_of_table},
        api::items::spread,
        api::labeling::EncodedLabels,
        api::many::{count_many, score_groups},
        api::measure::{Measure, Spec, specs},
        api::memberships::membership_scores,
        api::objects::{Objects, Panoptic, object_outcomes},
        api::pairwise::pairwise,
        api::releases::{cluster_changes, draw_pairs, estimate_change},
        api::runs::{across_groups, cluster_stability, consensus_labels, item_stability},
        api::sample::Sample,
        api::summary::Summaries,
        api::sweeps::{Merges, Truth, components},
        api::table::{Table, count, count_integers, count_matrix, merge},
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
    const SAMPLE_MEASURES: [&str; 6] = partiscore_core::sample::SAMPLE_MEASURES;

    #[pymodule_export]
    const EVENTS: [[&str; 6]; 2] = partiscore_core::releases::EVENTS;

    #[pymodule_export]
    const PAIR_CHANGES: [&str; 3] = partiscore_core::releases::PAIR_CHANGES;

    #[pymodule_export]
    const ALONE: u32 = partiscore_core::batch::ALONE;

    #[pymodule_export]
    const ABSENT: u32 = partiscore_core::batch::ABSENT;

    #[pymodule_export]
    const OUTCOMES: [[&str; 4]; 2] = partiscore_core::objects::OUTCOMES;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
