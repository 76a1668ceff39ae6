//! Counting, and the table that it gives.

use numpy::prelude::*;
use numpy::{PyReadonlyArray1, PyUntypedArray};
use partiscore_core::keys::{Key, Keys};
use partiscore_core::measures::Value;
use partiscore_core::stats::{self, Memo, Stats, TableStats};
use partiscore_core::table::{self, Cells, Edited};
use partiscore_core::{Result, count as counting, memory};
use pyo3::prelude::*;

use super::measure::{Measure, unit_of};
use crate::convert::{Vector, number, side_of, to_numpy, to_vec, treatments_of};
use crate::input::ndarray;
use crate::input::{Column, WeightArray};
use crate::runtime::run;
use partiscore_core::count::Counted;

type LineColumns<'py> = (Vector<'py, u32>, Vector<'py, f64>, Vector<'py, f64>, Vector<'py, f64>);

/// A table without labels, and what has been computed from it.
#[pyclass(frozen, module = "partiscore._partiscore")]
pub struct Table {
    pub table: table::Table,
    memo: Memo,
}

impl From<table::Table> for Table {
    fn from(table: table::Table) -> Self {
        Self { table, memo: Memo::default() }
    }
}

/// The table, and the keys of its rows and columns. One that is to be kept is made compact.
#[pyfunction]
#[pyo3(signature = (truth, pred, weights=None, *, keep=true))]
pub fn count<'py>(
    py: Python<'py>,
    truth: &Column,
    pred: &Column,
    weights: Option<WeightArray>,
    keep: bool,
) -> PyResult<(Table, [Vector<'py, Key>; 2])> {
    let weights = weights.as_ref().map(WeightArray::view);
    let (table, keys) = run(py, |runner| {
        let Counted { table, keys } = counting::count(&*truth.keys, &*pred.keys, weights, runner)?;
        Ok((if keep { table.compact(runner)? } else { table }, keys))
    })?;
    Ok((table.into(), keys.map(|keys| keys.into_pyarray(py))))
}

/// The table of a flat matrix, and the position of each of its rows and columns, if its counts
/// are small and whole.
#[pyfunction]
pub fn count_matrix<'py>(
    py: Python<'py>,
    entries: WeightArray,
    shape: [usize; 2],
) -> PyResult<Option<(Table, [Vector<'py, u32>; 2])>> {
    let entries = entries.view();
    let found = run(py, |runner| table::Table::from_matrix(entries, shape, runner))?;
    Ok(found.map(|(table, lines)| (table.into(), lines.map(|lines| lines.into_pyarray(py)))))
}

/// The sum of tables, given the keys of all their rows and of all their columns. A line whose key
/// reaches `singletons_from` stands for singletons.
#[pyfunction]
pub fn merge<'py>(
    py: Python<'py>,
    tables: Vec<PyRef<Table>>,
    keys: [PyReadonlyArray1<Key>; 2],
    singletons_from: [Key; 2],
) -> PyResult<(Table, [Vector<'py, Key>; 2])> {
    let tables: Vec<_> = tables.iter().map(|each| &each.table).collect();
    let keys = [keys[0].as_slice()?, keys[1].as_slice()?];
    let (table, keys) = run(py, |runner| {
        let Counted { table, keys } = counting::merge(&tables, keys, runner)?;
        let marks = |side: usize| {
            memory::collect(keys[side].iter().map(|&key| key >= singletons_from[side]))
        };
        Ok((table.with_singletons([marks(0)?, marks(1)?], runner)?, keys))
    })?;
    Ok((table.into(), keys.map(|keys| keys.into_pyarray(py))))
}

/// The table of two plain 1-D integer arrays of one length, or `None` for anything else.
///
/// Such arrays need no checks, and small ones are counted faster than Python could look at them.
#[pyfunction]
pub fn count_integers(truth: &Bound<PyAny>, pred: &Bound<PyAny>) -> PyResult<Option<Table>> {
    let integers = |labels: &Bound<PyAny>| -> Option<Box<dyn Keys>> {
        let array = labels.cast_exact::<PyUntypedArray>().ok()?;
        matches!(array.dtype().kind(), b'i' | b'u').then(|| ndarray::keys_of(array))?
    };
    match (integers(truth), integers(pred)) {
        (Some(rows), Some(cols)) if rows.len() == cols.len() && !rows.is_empty() => {
            run(truth.py(), |runner| {
                Ok(Some(counting::count(&*rows, &*cols, None, runner)?.table.into()))
            })
        }
        _ => Ok(None),
    }
}

impl Table {
    pub fn compute<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(TableStats) -> Result<T> + Send,
    ) -> PyResult<T> {
        run(py, |runner| work(TableStats::new(&self.table, &self.memo, runner)))
    }
}

#[pymethods]
impl Table {
    /// A table of cells, with a mark for each row and column that stands for singletons.
    #[new]
    fn new(
        rows: PyReadonlyArray1<u32>,
        cols: PyReadonlyArray1<u32>,
        counts: PyReadonlyArray1<f64>,
        singletons: [PyReadonlyArray1<bool>; 2],
        fractional: bool,
    ) -> PyResult<Self> {
        let py = rows.py();
        let cells = Cells { lines: [to_vec(&rows)?, to_vec(&cols)?], counts: to_vec(&counts)? };
        let marks = [to_vec(&singletons[0])?, to_vec(&singletons[1])?];
        run(py, |runner| {
            let table = table::Table::from_cells(
                cells,
                marks.each_ref().map(Vec::len),
                fractional,
                runner,
            )?;
            Ok(table.with_singletons(marks, runner)?.into())
        })
    }

    fn has_repeats(&self, py: Python) -> PyResult<bool> {
        run(py, |runner| self.table.has_repeats(runner))
    }

    /// Whether the cells are the other's, given its row and its column for each of these.
    fn equals(
        &self,
        py: Python,
        other: &Self,
        partners: [PyReadonlyArray1<u32>; 2],
    ) -> PyResult<bool> {
        let partners = [to_vec(&partners[0])?, to_vec(&partners[1])?];
        run(py, |runner| self.table.equals(&other.table, [&partners[0], &partners[1]], runner))
    }

    /// The cells that are stored, in which a line of singletons is one line.
    fn stored(&self) -> usize {
        self.table.stored()
    }

    #[getter]
    fn total(&self) -> f64 {
        self.table.total()
    }

    #[getter]
    fn fractional(&self) -> bool {
        self.table.is_fractional()
    }

    /// The numbers of rows and columns, with singletons taken apart.
    fn shape(&self, py: Python) -> PyResult<(u64, u64)> {
        let [rows, cols] = run(py, |runner| Ok(self.table.profile(runner)?.shape))?;
        Ok((rows as u64, cols as u64))
    }

    fn sums<'py>(&self, py: Python<'py>, axis: usize) -> PyResult<Vector<'py, f64>> {
        to_numpy(py, self.table.sums(side_of(axis)).iter().copied())
    }

    /// The row, the column and the count of each cell.
    fn cells<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Vector<'py, u32>, Vector<'py, u32>, Vector<'py, f64>)> {
        let cells = run(py, |runner| self.table.cells(runner))?;
        let lines = |side: usize| to_numpy(py, cells.lines[side].iter().copied());
        Ok((lines(0)?, lines(1)?, to_numpy(py, cells.counts.iter().copied())?))
    }

    /// The new table, the old positions of its rows and columns, and the items left out.
    fn edit<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray1<u8>,
        cols: PyReadonlyArray1<u8>,
    ) -> PyResult<(Self, [Vector<'py, u32>; 2], f64)> {
        let (rows, cols) = (treatments_of(&rows)?, treatments_of(&cols)?);
        let Edited { table, origins, dropped } =
            run(py, |runner| self.table.edit([&rows, &cols], runner))?;
        Ok((table.into(), origins.map(|origins| origins.into_pyarray(py)), dropped))
    }

    fn score(&self, py: Python, measure: &Measure) -> PyResult<Py<PyAny>> {
        number(py, self.compute(py, |stats| measure.0.score(&stats))?)
    }

    fn entropies(&self, py: Python, base: Option<f64>) -> PyResult<[f64; 5]> {
        let entropies = self.compute(py, |stats| stats.entropies())?;
        let ([truth, pred], [true_given_pred, pred_given_true]) =
            (entropies.marginal, entropies.conditional);
        Ok([truth, pred, entropies.joint(), true_given_pred, pred_given_true]
            .map(|nats| nats / unit_of(base)))
    }

    fn expected_mutual_bounds(&self, py: Python, base: Option<f64>) -> PyResult<[f64; 2]> {
        Ok(self.compute(py, stats::expected_mutual_bounds)?.map(|nats| nats / unit_of(base)))
    }

    fn pair_counts(&self, py: Python) -> PyResult<Vec<Py<PyAny>>> {
        let pairs = self.compute(py, |stats| stats.pairs())?;
        let rounded =
            [pairs.both, pairs.pred_only, pairs.true_only, pairs.neither].map(Value::Real);
        let counts = pairs.exact.map_or(rounded, |exact| exact.map(|n| Value::Count(n as u128)));
        counts.into_iter().map(|count| number(py, count)).collect()
    }

    /// The agreement of an item of each cell.
    fn agreements<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py, f64>> {
        Ok(self.compute(py, stats::agreements)?.into_pyarray(py))
    }

    /// The matched cells, as positions in `cells`.
    fn best_matching<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py, u32>> {
        Ok(self.compute(py, stats::best_matching)?.into_pyarray(py))
    }

    /// The best match, the overlap, the entropy and the best F-measure of each row or column.
    fn line_summaries<'py>(&self, py: Python<'py>, axis: usize) -> PyResult<LineColumns<'py>> {
        let lines = self.compute(py, |table| stats::line_summaries(table, side_of(axis)))?;
        Ok((
            to_numpy(py, lines.iter().map(|line| line.best_match))?,
            to_numpy(py, lines.iter().map(|line| line.overlap))?,
            to_numpy(py, lines.iter().map(|line| line.entropy))?,
            to_numpy(py, lines.iter().map(|line| line.best_f))?,
        ))
    }
}
