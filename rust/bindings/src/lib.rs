//! The Python extension: buffers in, errors mapped, the GIL released, and signals checked.

mod api;
mod convert;
mod input;
mod runtime;

// `input::objects` borrows the items of lists and arrays, which only the GIL makes safe.
#[pyo3::pymodule(gil_used = true)]
mod _partiscore {
    #[pymodule_export]
    use crate::{
        api::fields::{Objects, cover_scores, entity_scores, sample_estimates},
        api::interval::{interval_of_labelings, interval_of_table},
        api::items::spread,
        api::labeling::Labeling,
        api::many::{count_many, score_groups},
        api::measure::{Measure, Spec, specs},
        api::pairwise::pairwise,
        api::sweeps::{Merges, Truth},
        api::table::{Table, count, count_integers, merge},
        convert::fate_codes,
        input::arrow::read_arrow,
        input::column::{Column, floats_of},
        input::objects::encode_objects,
        input::text::{Dictionary, read_fixed_width, read_strings},
        runtime::{
            CountError, get_num_threads, instruction_levels, instructions, set_num_threads,
            use_instructions,
        },
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
