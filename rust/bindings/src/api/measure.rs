//! A measure with its options.

use partiscore_core::measures::{self, Average, Normalize, Options};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Python has already checked the options, in the words that its users know.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Measure(pub measures::Measure);

#[pymethods]
impl Measure {
    #[new]
    #[pyo3(signature = (name, *, average_method="arithmetic", beta=1.0, base=None, normalize=None))]
    fn new(
        name: &str,
        average_method: &str,
        beta: f64,
        base: Option<f64>,
        normalize: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let unknown = |word: &str| PyValueError::new_err(format!("unknown name {word:?}"));
        let average = match average_method {
            "min" => Average::Min,
            "geometric" => Average::Geometric,
            "arithmetic" => Average::Arithmetic,
            "max" => Average::Max,
            "joint" => Average::Joint,
            other => return Err(unknown(other)),
        };
        let normalize = match normalize {
            Some(normalize) if normalize.eq("log_k")? => Normalize::ByClusters,
            Some(normalize) if normalize.is_truthy()? => Normalize::ByItems,
            _ => Normalize::No,
        };
        let options = Options { average, beta, unit: unit_of(base), normalize };
        measures::Measure::named(name, options).map(Self).ok_or_else(|| unknown(name))
    }
}

/// The nats in one unit of information.
pub fn unit_of(base: Option<f64>) -> f64 {
    base.map_or(1.0, f64::ln)
}
