//! The measures, and what is known of each.

use partiscore_core::measures::{self, Average, Better, FAMILIES, Normalize, Options};
use partiscore_core::stats::Needs;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The core's `Spec`, in Python's types.
#[pyclass(frozen, get_all, module = "partiscore._partiscore")]
pub struct Spec {
    name: &'static str,
    family: &'static str,
    definition: &'static str,
    better: Option<&'static str>,
    symmetric: bool,
    bounds: (f64, f64),
    settings: Vec<String>,
    needs_whole_counts: bool,
    has_running_update: bool,
    needs_majority: bool,
    needs_bcubed: bool,
    needs_crossings: bool,
    needs_cells: bool,
    needs_matching: bool,
}

/// Every measure, family by family.
#[pyfunction]
pub fn specs() -> Vec<Spec> {
    let convert = |family, spec: &measures::Spec| Spec {
        name: spec.name,
        family,
        definition: spec.definition,
        better: spec.better.map(|way| if way == Better::Higher { "higher" } else { "lower" }),
        symmetric: spec.symmetric,
        bounds: spec.range.into(),
        settings: spec.settings.iter().map(|setting| format!("{setting:?}")).collect(),
        needs_whole_counts: spec.needs.whole_counts(),
        has_running_update: spec.needs.has_running_update(),
        needs_majority: spec.needs.has(Needs::MAJORITY),
        needs_bcubed: spec.needs.has(Needs::BCUBED),
        needs_crossings: spec.needs.has(Needs::CROSSINGS),
        needs_cells: spec.needs.has(Needs::CELLS),
        needs_matching: spec.needs.has(Needs::MATCHING),
    };
    let of_family =
        |(family, specs): (_, &'static [_])| specs.iter().map(move |s| convert(family, s));
    FAMILIES.into_iter().flat_map(of_family).collect()
}

/// A measure with options, which Python has already checked in the words that its users know.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Measure(pub measures::Measure);

#[pymethods]
impl Measure {
    #[new]
    #[pyo3(signature = (
        name, *, average_method="arithmetic", beta=1.0, base=None, normalize=None, symmetric=false
    ))]
    fn new(
        name: &str,
        average_method: &str,
        beta: f64,
        base: Option<f64>,
        normalize: Option<&Bound<PyAny>>,
        symmetric: bool,
    ) -> PyResult<Self> {
        let average = match average_method {
            "min" => Average::Min,
            "geometric" => Average::Geometric,
            "arithmetic" => Average::Arithmetic,
            "max" => Average::Max,
            "joint" => Average::Joint,
            other => return Err(unknown(other)),
        };
        let normalize = normalize.map_or(Ok(Normalize::No), normalize_of)?;
        let options = Options { average, beta, unit: unit_of(base), normalize, symmetric };
        measures::Measure::named(name, options).map(Self).ok_or_else(|| unknown(name))
    }

    #[getter]
    fn symmetric(&self) -> bool {
        self.0.is_symmetric()
    }

    #[getter]
    fn bounds(&self) -> (f64, f64) {
        self.0.range().into()
    }
}

/// The core's measures.
pub fn measures_of(measures: &[PyRef<Measure>]) -> Vec<measures::Measure> {
    measures.iter().map(|measure| measure.0).collect()
}

fn normalize_of(option: &Bound<PyAny>) -> PyResult<Normalize> {
    match option.extract() {
        Ok("log_n") => Ok(Normalize::ByItems),
        Ok("log_k") => Ok(Normalize::ByClusters),
        Ok(other) => Err(unknown(other)),
        Err(_) => Ok(if option.extract()? { Normalize::ByItems } else { Normalize::No }),
    }
}

fn unknown(word: &str) -> PyErr {
    PyValueError::new_err(format!("unknown name {word:?}"))
}

/// The nats in one unit of information.
pub fn unit_of(base: Option<f64>) -> f64 {
    base.map_or(1.0, f64::ln)
}
