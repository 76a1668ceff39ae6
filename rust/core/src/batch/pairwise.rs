//! Scores many pairs of labelings of the same items.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::EncodedLabels;
use super::bitsets::Bitsets;
use super::groups::STEPS_PER_TABLE;
use crate::measures::{Measure, Value};
use crate::stats::chance::{MarginCache, TermCache};
use crate::stats::{Memo, Needs, SizeStats, SizesAlone, TableStats};
use crate::table::Profile;
use crate::{Error, Result, Runner, memory};

/// The most pairs that a thread takes at a time.
const PAIRS_PER_TASK: usize = 16;
/// Tasks should be at least this many, to keep all threads busy to the end.
const LEAST_TASKS: usize = 256;
/// A thread remembers the sizes of its row, and of this many columns.
const MOST_MARGINS: usize = 1 << 10;

/// With fewer partners than this, a labeling's sets of bits cost more than they save.
const LEAST_PARTNERS: usize = 3;

/// Which entries of the matrix are computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entries {
    /// Every one.
    All,
    /// The upper triangle and the diagonal, for a symmetric measure. The rest mirror them.
    Upper,
    /// The same without the diagonal, which is left at zero.
    StrictlyUpper,
}

/// A matrix of scores to compute.
pub struct Pairwise<'a> {
    /// The labelings taken as the truth, one for each row.
    pub rows: &'a [&'a EncodedLabels],
    /// The labelings taken as the prediction, one for each column.
    pub cols: &'a [&'a EncodedLabels],
    /// Anything but `All` needs the columns to be the rows.
    pub entries: Entries,
    /// The measure.
    pub measure: Measure,
    /// A pair that shares fewer items is an error.
    pub least_overlap: usize,
}

/// One thread's working space.
struct Scratch {
    terms: TermCache,
    /// That of the row, and those of some columns.
    margins: Vec<MarginCache>,
    profile: Profile,
}

impl<'a> Pairwise<'a> {
    /// Fills `scores`, row by row, and counts the finished pairs in `done`.
    pub fn run(&self, scores: &mut [f64], done: &AtomicUsize, runner: Runner) -> Result<()> {
        let width = self.cols.len();
        if scores.is_empty() {
            return Ok(());
        }
        let items = self.rows[0].codes.len();
        let pairs = scores.len();
        let pairs_per_task = (pairs / LEAST_TASKS).clamp(1, PAIRS_PER_TASK);
        let tasks = scores.chunks_mut(width).enumerate().flat_map(|(row, scores)| {
            let first = self.first_col(row);
            let pieces = scores[first..].chunks_mut(pairs_per_task);
            (first..)
                .step_by(pairs_per_task)
                .zip(pieces)
                .map(move |(col, scores)| (row, col, scores))
        });
        // Each pair may use threads too, but gets only those that the other pairs leave idle.
        let across = runner.for_steps(pairs.saturating_mul(items + STEPS_PER_TABLE)).at_most(pairs);
        let has_partners = self.rows.len().min(width) >= LEAST_PARTNERS;
        let bitsets = |side: &[&'a EncodedLabels]| {
            runner.for_steps(side.len() * items / 8).map(side.iter(), |&each| {
                let is_worth = has_partners && each.codes.len() == items;
                if is_worth { Bitsets::new(each, runner) } else { Ok(None) }
            })
        };
        let of_rows = bitsets(self.rows)?;
        let own_cols = (self.entries == Entries::All).then(|| bitsets(self.cols)).transpose()?;
        let of_cols = own_cols.as_ref().unwrap_or(&of_rows);
        let with_terms = if self.measure.spec.needs.has(Needs::CHANCE) { pairs } else { 0 };
        across.fold(
            tasks,
            || {
                let caches = (0..1 + width.min(MOST_MARGINS)).map(|_| MarginCache::default());
                let (terms, margins) =
                    (TermCache::for_tables(with_terms)?, memory::collect(caches)?);
                Ok(Scratch { terms, margins, profile: Profile::default() })
            },
            |scratch, (row, first, scores)| {
                for (col, score) in (first..).zip(&mut *scores) {
                    let sets = of_rows[row].as_ref().zip(of_cols[col].as_ref());
                    *score = self.score([row, col], sets, scratch, runner)?.as_f64();
                }
                done.fetch_add(scores.len(), Relaxed);
                Ok(())
            },
        )?;
        if self.entries != Entries::All {
            for row in 1..width {
                runner.check()?;
                (0..row).for_each(|col| scores[row * width + col] = scores[col * width + row]);
            }
        }
        Ok(())
    }

    fn score(
        &self,
        [row, col]: [usize; 2],
        sets: Option<(&Bitsets, &Bitsets)>,
        Scratch { terms, margins, profile }: &mut Scratch,
        runner: Runner,
    ) -> Result<Value> {
        let (margins, items) =
            ([&margins[0], &margins[1 + col % MOST_MARGINS]], self.rows[row].codes.len());
        if let Some((own, other)) = sets
            && items >= self.least_overlap
            && self.measure.spec.needs.may_follow_from_sizes()
            && own.fill_profile(other, profile, runner.level())
        {
            let (terms, margins) = (Some(&*terms), Some(margins));
            let sizes = SizeStats { profile, total: items as f64, runner, terms, margins };
            match self.measure.score(&SizesAlone::new(sizes)) {
                Err(Error::NeedsTable) => {}
                score => return score,
            }
        }
        let table = match sets {
            Some((own, other)) => own.table(other, runner)?,
            None => {
                runner.check()?;
                self.rows[row].against(self.cols[col], runner)?.table
            }
        };
        let (shared, needed) = (table.total() as usize, self.least_overlap);
        if shared < needed {
            return Err(Error::NoOverlap { first: row, second: col, shared, needed });
        }
        let memo = Memo::default();
        self.measure
            .score(&TableStats::new(&table, &memo, runner).sharing(terms).sharing_margins(margins))
    }

    fn first_col(&self, row: usize) -> usize {
        match self.entries {
            Entries::All => 0,
            Entries::Upper => row,
            Entries::StrictlyUpper => row + 1,
        }
    }
}
