//! One truth against many predictions, within each group of items.
//!
//! A row stands for a class within a group, so one count gives the tables of all groups.

use super::EncodedLabels;
use crate::count::{Counted, count};
use crate::exec::simd::Level;
use crate::exec::{Buckets, ranges};
use crate::keys::{BLOCK, Extent, Key, Keys, Reader, Weights};
use crate::measures::Measure;
use crate::stats::chance::TermCache;
use crate::stats::{Memo, Part, Shape, Stats, Summary, TableStats};
use crate::table::{Side, Table};
use crate::{Error, Result, Runner, memory};

/// Setting up and scoring a table costs about as much as counting this many items.
pub(super) const STEPS_PER_TABLE: usize = 4096;

/// Two columns as one, whose key is a row and a column of a grid.
struct Paired<'a> {
    columns: [&'a dyn Keys; 2],
    firsts: [Key; 2],
    width: Key,
}

impl Keys for Paired<'_> {
    fn len(&self) -> usize {
        self.columns[0].len()
    }

    fn fill(&self, start: usize, keys: &mut [Key], level: Level) {
        self.columns[0].fill(start, keys, level);
        let mut second = Reader::new(self.columns[1], level);
        for (block, keys) in ranges(start..start + keys.len(), BLOCK).zip(keys.chunks_mut(BLOCK)) {
            for (key, col) in keys.iter_mut().zip(second.read(block)) {
                let row = key.wrapping_sub(self.firsts[0]);
                *key = row.wrapping_mul(self.width).wrapping_add(col.wrapping_sub(self.firsts[1]));
            }
        }
    }
}

/// Encodes the pairs of keys of two columns, and returns both keys of each code too.
pub fn pair_labelings(
    columns: [&dyn Keys; 2],
    runner: Runner,
) -> Result<(EncodedLabels, [Vec<Key>; 2])> {
    if columns[0].len() != columns[1].len() {
        return Err(Error::LengthMismatch(columns[0].len(), columns[1].len()));
    }
    let extents = [Extent::of(columns[0], runner)?, Extent::of(columns[1], runner)?];
    if extents[0]
        .span()
        .checked_mul(extents[1].span())
        .is_none_or(|cells| cells > u32::MAX as usize * (u32::MAX as usize - 1))
    {
        let (first, second) =
            (EncodedLabels::new(columns[0], runner)?, EncodedLabels::new(columns[1], runner)?);
        let (paired, mut keys) = pair_labelings([&*first.0.codes, &*second.0.codes], runner)?;
        for (codes, own) in keys.iter_mut().zip([first.1, second.1]) {
            codes.iter_mut().for_each(|code| *code = own[*code as usize]);
        }
        return Ok((paired, keys));
    }
    let (firsts, width) = (extents.map(|extent| extent.min), extents[1].span().max(1) as u64);
    let (paired, keys) =
        EncodedLabels::new(&Paired { columns, firsts, width: width as Key }, runner)?;
    let rows = memory::collect(
        keys.iter().map(|&key| firsts[0].wrapping_add((key as u64 / width) as Key)),
    )?;
    let cols = memory::collect(
        keys.iter().map(|&key| firsts[1].wrapping_add((key as u64 % width) as Key)),
    )?;
    Ok((paired, [rows, cols]))
}

/// The table of each prediction. The keys of the rows are the truth's codes.
pub fn count_many(
    truth: &EncodedLabels,
    predictions: &[&dyn Keys],
    weights: Option<Weights>,
    runner: Runner,
) -> Result<Vec<Counted>> {
    let steps = predictions.len().saturating_mul(truth.codes.len() + STEPS_PER_TABLE);
    // Each count may use threads too, but gets only those that the others leave idle.
    runner.for_steps(steps).map(predictions.iter(), |&pred| {
        let Counted { table, keys } = count(&*truth.codes, pred, weights, runner)?;
        Ok(Counted { table: table.compact(runner)?, keys })
    })
}

/// What is reported of one table.
pub struct Scored {
    /// The number of items.
    pub total: f64,
    /// The numbers of classes and clusters.
    pub lines: [f64; 2],
    /// The value of each measure.
    pub scores: Vec<f64>,
}

impl Scored {
    fn of(stats: &dyn Stats, measures: &[Measure]) -> Result<Self> {
        let mut scores = memory::with_capacity(measures.len())?;
        for measure in measures {
            scores.push(measure.score_or_nan(stats)?);
        }
        let Shape { total, lines, .. } = stats.shape()?;
        Ok(Self { total, lines, scores })
    }
}

/// Scores the summary of each group.
pub fn score_summaries(
    groups: &[&[Part]],
    measures: &[Measure],
    runner: Runner,
) -> Result<Vec<Scored>> {
    runner.for_steps(groups.len() * STEPS_PER_TABLE).map_with(
        groups.iter(),
        || TermCache::for_tables(groups.len()),
        |terms, parts| Scored::of(&Summary::new(parts)?.stats(runner).sharing(terms), measures),
    )
}

/// Scores each group of each table, given the group of each of the table's rows.
pub fn score_groups(
    tables: &[(&Table, Vec<u32>)],
    groups: usize,
    measures: &[Measure],
    runner: Runner,
) -> Result<Vec<Scored>> {
    let lines: usize = tables.iter().map(|table| table.1.len()).sum();
    let parts = tables.len() * groups;
    let runner = runner.for_steps(parts * STEPS_PER_TABLE + 16 * lines);
    let by_group = runner.map(tables.iter(), |(table, group_of)| {
        if group_of.len() != table.sums(Side::True).len()
            || group_of.iter().any(|&group| group as usize >= groups)
        {
            return Err(Error::MalformedTable("a row has no group"));
        }
        let rows = &table.cells(runner)?.lines[0];
        u32::try_from(rows.len()).map_err(|_| Error::TooManyItems)?;
        let stretches = rows.chunk_by(|a, b| a == b).scan(0, |end, row| {
            let start = std::mem::replace(end, *end + row.len() as u32);
            Some((group_of[row[0] as usize], [start, *end]))
        });
        (groups > 1).then(|| Buckets::new(groups, stretches, runner)).transpose()
    })?;
    runner.map_with(
        0..parts,
        || Ok((TermCache::for_tables(parts)?, Vec::new())),
        |(terms, ranks), index| {
            let whole = tables[index / groups].0;
            let part = by_group[index / groups]
                .as_ref()
                .map(|cells| whole.part(&cells[index % groups], ranks, runner))
                .transpose()?;
            let (table, memo) = (part.as_ref().unwrap_or(whole), Memo::default());
            Scored::of(&TableStats::new(table, &memo, runner).sharing(terms), measures)
        },
    )
}
