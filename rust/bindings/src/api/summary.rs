//! Scores from the sums that an engine returns.

use numpy::PyReadonlyArray1;
use partiscore_core::stats::{Kind, Part, Summary};
use partiscore_core::table::{Blocks, Side};
use partiscore_core::{Error, batch, fields, memory};
use pyo3::prelude::*;

use super::many::columns_of;
use super::measure::{Measure, measures_of};
use crate::convert::{Vector, to_vec};
use crate::runtime::{exception, run};

/// The kinds, each at the position that is its code in Python.
const KINDS: [Kind; 6] = [
    Kind::Lines(Side::True),
    Kind::Lines(Side::Pred),
    Kind::Cells,
    Kind::Crossings,
    Kind::Absent(Side::True),
    Kind::Absent(Side::Pred),
];

/// The parts of the summaries of some groups, group after group.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Summaries {
    parts: Vec<Part>,
    ends: Vec<i64>,
}

#[pymethods]
impl Summaries {
    /// From a column for each field of a part, and where the parts of each group end.
    #[new]
    #[pyo3(signature = (ends, *, kind, size, copies, shared, most, squares, best_f, same))]
    #[allow(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        ends: Vec<i64>,
        kind: Vec<usize>,
        size: PyReadonlyArray1<f64>,
        copies: PyReadonlyArray1<f64>,
        shared: PyReadonlyArray1<f64>,
        most: PyReadonlyArray1<f64>,
        squares: PyReadonlyArray1<f64>,
        best_f: PyReadonlyArray1<f64>,
        same: PyReadonlyArray1<f64>,
    ) -> PyResult<Self> {
        let columns = [size, copies, shared, most, squares, best_f, same];
        let columns = columns.iter().map(to_vec).collect::<PyResult<Vec<_>>>()?;
        let fits = columns.iter().all(|column| column.len() == kind.len())
            && kind.iter().all(|&code| code < KINDS.len())
            && ends.is_sorted()
            && ends.iter().all(|&end| (0..=kind.len() as i64).contains(&end));
        if !fits {
            return Err(exception(Error::MalformedTable("the columns of its summary do not fit")));
        }
        let part = |row: usize| {
            let [size, copies, shared, most, squares, best_f, same] =
                std::array::from_fn(|field| columns[field][row]);
            let blocks = Blocks { size, copies };
            Part { kind: KINDS[kind[row]], blocks, shared, most, squares, best_f, same }
        };
        Ok(Self { parts: memory::collect((0..kind.len()).map(part)).map_err(exception)?, ends })
    }

    /// Columns with an entry for each group: its items, classes and clusters, and each measure.
    fn scores<'py>(
        &self,
        py: Python<'py>,
        measures: Vec<PyRef<Measure>>,
    ) -> PyResult<Vec<Vector<'py, f64>>> {
        let (measures, mut start) = (measures_of(&measures), 0);
        let of_group =
            |&end: &i64| &self.parts[std::mem::replace(&mut start, end as usize)..end as usize];
        let groups = memory::collect(self.ends.iter().map(of_group)).map_err(exception)?;
        let rows = run(py, |runner| batch::score_summaries(&groups, &measures, runner))?;
        columns_of(py, &rows, measures.len())
    }

    /// Precision, recall and F of each measure of entities, for parts that are all of one group.
    fn entity_scores(&self, names: Vec<String>) -> PyResult<Vec<(&'static str, [f64; 3])>> {
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let score = |summary| fields::entity_scores_of_summary(&summary, &names);
        Summary::new(&self.parts).and_then(score).map_err(exception)
    }
}
