//! The Python extension: buffers in, errors mapped, the GIL released, and signals checked.

mod api;
mod convert;
mod input;
mod runtime;

#[pyo3::pymodule]
mod _partiscore {
    #[pymodule_export]
    use crate::{
        api::measure::Measure,
        api::pairwise::{Labeling, pairwise},
        api::table::{Table, count, count_integers},
        input::arrow::read_arrow,
        input::column::{Column, floats_of},
        input::objects::encode_objects,
        runtime::{
            CountError, get_num_threads, instruction_levels, instructions, set_num_threads,
            use_instructions,
        },
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
