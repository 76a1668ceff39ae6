//! Scores a table with a few items left out, or one put in, by updating its statistics.

use hashbrown::HashMap;

use super::held::HeldMatching;
use crate::exec::{Buckets, descending, sorted};
use crate::math::{Precise, ln_binomial};
use crate::measures::Measure;
use crate::stats::chance::{LineTerms, TermCache, cell_term};
use crate::stats::description::model_cost;
use crate::stats::running::{Logs, Part, Running};
use crate::stats::{Memo, Needs, Stats, TableStats};
use crate::table::{Blocks, Cells, Loss, Profile, Side, Table};
use crate::{Result, Runner, memory};

/// A deletion of more than one item in this many gets a fresh table. There are few such, and the
/// update of the correction for chance would not be exact for them.
const ITEMS_PER_UPDATED: f64 = 16.0;

/// A table of whole counts, ready to be scored without any of its parts.
pub(super) struct Deleter<'a> {
    table: &'a Table,
    cells: &'a Cells,
    profile: &'a Profile,
    measure: Measure,
    base: Running,
    /// The sum of the squares of the cells of each line, if B-cubed is needed.
    squares: [Vec<Precise>; 2],
    /// The cells of each line from the largest down, if majorities are needed.
    ranked: Vec<Buckets<u32>>,
    held: Option<HeldMatching<'a>>,
    /// The score of the whole table.
    pub estimate: f64,
}

/// What one thread remembers from one deletion to the next.
pub(super) struct Scratch {
    logs: Logs,
    terms: TermCache,
    /// By the total that is left: all terms of the whole table's sizes, and those of a row and of
    /// a column.
    chance: HashMap<u64, (f64, [LineTerms; 2])>,
    /// By the classes that are left: the model cost of the whole table's rows and columns.
    costs: HashMap<u64, [f64; 2]>,
    by_line: Vec<Loss>,
    /// The lines of each side that lose items, rising, with those items.
    touched: [Vec<(u32, f64)>; 2],
    /// The lines of each side that go, with negative copies, and those that come in their place.
    changes: [Vec<Blocks>; 2],
}

impl Scratch {
    pub fn new(deletions: usize) -> Result<Self> {
        let (chance, costs, by_line, touched, changes) = Default::default();
        Ok(Self {
            logs: Logs::new()?,
            terms: TermCache::for_tables(deletions)?,
            chance,
            costs,
            by_line,
            touched,
            changes,
        })
    }
}

impl<'a> Deleter<'a> {
    pub fn new(table: &'a Table, measure: Measure, runner: Runner) -> Result<Self> {
        let (needs, memo) = (measure.spec.needs, Memo::default());
        let stats = TableStats::new(table, &memo, runner);
        let (cells, profile) = (table.cells(runner)?, table.profile(runner)?);
        let (mut base, mut logs) = (Running::new(needs, false), Logs::new()?);
        for (part, sizes) in [
            (Part::Rows, &profile.lines[0]),
            (Part::Cols, &profile.lines[1]),
            (Part::Cells, &profile.cells),
        ] {
            sizes.iter().for_each(|blocks| base.add(part, blocks.size, blocks.copies, &mut logs));
        }
        let held =
            needs.weight().map(|weight| HeldMatching::new(table, stats, weight)).transpose()?;
        let estimate = match &held {
            Some(held) => {
                let mut whole = base.clone();
                whole.set_total(table.total(), &mut logs);
                held.update(&mut whole, &[], &Default::default(), &Default::default())?;
                measure.score(&whole.snapshot())?
            }
            None => measure.score(&stats)?,
        };
        let (estimate, squares, ranked) = (estimate.as_f64(), Default::default(), Vec::new());
        let mut deleter =
            Self { table, cells, profile, measure, base, squares, ranked, held, estimate };
        for side in Side::BOTH {
            let (lines, len) = (&cells.lines[side as usize], table.sums(side).len());
            if needs.has(Needs::BCUBED) {
                deleter.base.bcubed[side as usize] = stats.bcubed(side)?.into();
                let mut squares = memory::collect((0..len).map(|_| Precise::ZERO))?;
                for (cell, (ends, count)) in cells.iter().enumerate() {
                    runner.check_at(cell)?;
                    squares[ends[side as usize] as usize] += deleter.squares_of(ends, count);
                }
                deleter.squares[side as usize] = squares;
            }
            if needs.has(Needs::MAJORITY) {
                deleter.base.majority[side as usize] = stats.majority(side)?.into();
                let with_key =
                    |cell: usize| Ok((descending(deleter.size_of_cell(cell as u32)), cell as u32));
                let order = sorted(lines.len(), with_key, |cell| cell.0, runner)?;
                let entries = order.iter().map(|&(_, cell)| (lines[cell as usize], cell));
                deleter.ranked.push(Buckets::new(len, entries, runner)?);
            }
        }
        Ok(deleter)
    }

    /// Whether a cell is matched, if the measure has a matching.
    pub fn is_matched(&self, cell: u32) -> bool {
        self.held.as_ref().is_some_and(|held| held.has(cell))
    }

    /// The score without some items of each of some distinct cells, which are in rising order.
    pub fn score(&self, removed: &[Loss], scratch: &mut Scratch, runner: Runner) -> Result<f64> {
        let (needs, items) =
            (self.measure.spec.needs, removed.iter().map(|loss| loss.items).sum::<f64>());
        let is_large = items * ITEMS_PER_UPDATED > self.table.total();
        if self.held.is_none() && (is_large || !needs.has_running_update()) {
            let (table, memo) = (self.table.without(removed, runner)?, Memo::default());
            return Ok(self.measure.score(&TableStats::new(&table, &memo, runner))?.as_f64());
        }
        let (mut running, total) = (self.base.clone(), self.table.total() - items);
        running.set_total(total, &mut scratch.logs);
        for &loss in removed {
            for blocks in shrunk(self.count(loss), loss.items, self.is_apart(loss.lines)) {
                running.add(Part::Cells, blocks.size, blocks.copies, &mut scratch.logs);
            }
        }
        for side in Side::BOTH {
            self.shrink_lines(side, removed, &mut running, scratch)?;
        }
        if let Some(held) = &self.held {
            held.update(&mut running, removed, &scratch.touched, &scratch.changes)?;
        }
        if needs.has(Needs::MODEL_COST) {
            running.model_cost = self.model_costs(running.blocks(Part::Rows), scratch, runner)?;
        }
        if needs.has(Needs::CHANCE) {
            running.shared_terms = self.shared_terms(total, scratch)?;
        }
        Ok(self.measure.score(&running.snapshot())?.as_f64())
    }

    fn shrink_lines(
        &self,
        side: Side,
        removed: &[Loss],
        running: &mut Running,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Scratch { by_line, touched, changes, logs, .. } = scratch;
        let index = side as usize;
        let (touched, changes) = (&mut touched[index], &mut changes[index]);
        by_line.clear();
        by_line.try_reserve(removed.len())?;
        by_line.extend(removed);
        by_line.sort_unstable_by_key(|loss| (loss.lines[index], loss.cell));
        touched.clear();
        changes.clear();
        changes.try_reserve(2 * removed.len())?;
        for losses in by_line.chunk_by(|a, b| a.lines[index] == b.lines[index]) {
            let (line, items) = (losses[0].lines[index], losses.iter().map(|x| x.items).sum());
            let (size, is_apart) =
                (self.table.sum(side, line), self.table.is_singletons(side, line));
            memory::push(touched, (line, items))?;
            changes.extend(shrunk(size, items, is_apart));
            if let Some(ranked) = self.ranked.get(index) {
                let ranked = if size > 0.0 { &ranked[line as usize] } else { &[] };
                let fall = if is_apart { items } else { self.fall_of_most(ranked, losses) };
                running.majority[index] -= fall.into();
            }
            if !self.squares[index].is_empty() {
                let squares = self.squares[index].get(line as usize).copied().unwrap_or_default();
                running.bcubed[index] -= if is_apart {
                    items.into()
                } else {
                    self.fall_of_bcubed(squares, [size, size - items], losses)
                };
            }
        }
        changes.sort_unstable_by_key(|blocks| blocks.size.to_bits());
        changes.dedup_by(|next, kept| {
            kept.copies += if next.size == kept.size { next.copies } else { 0.0 };
            next.size == kept.size
        });
        changes
            .iter()
            .for_each(|blocks| running.add(side.into(), blocks.size, blocks.copies, logs));
        Ok(())
    }

    fn fall_of_most(&self, ranked: &[u32], losses: &[Loss]) -> f64 {
        let size = |cell: Option<&u32>| cell.map_or(0.0, |&cell| self.size_of_cell(cell));
        let untouched =
            ranked.iter().find(|&cell| losses.binary_search_by_key(cell, |x| x.cell).is_err());
        let left = losses.iter().map(|&x| self.size_of(x.lines, self.count(x) - x.items));
        size(ranked.first()) - left.fold(size(untouched), f64::max)
    }

    fn fall_of_bcubed(&self, squares: Precise, [old, new]: [f64; 2], losses: &[Loss]) -> Precise {
        let lost = losses.iter().map(|&loss| {
            let count = self.count(loss);
            self.squares_of(loss.lines, count) - self.squares_of(loss.lines, count - loss.items)
        });
        squares / old.max(1.0).into() - (squares - lost.sum()) / new.max(1.0).into()
    }

    fn model_costs(
        &self,
        classes: f64,
        scratch: &mut Scratch,
        runner: Runner,
    ) -> Result<[Precise; 2]> {
        if !scratch.costs.contains_key(&(classes as u64)) {
            let [rows, cols] =
                self.profile.lines.each_ref().map(|sizes| model_cost(sizes, classes, runner));
            scratch.costs.try_reserve(1)?;
            scratch.costs.insert(classes as u64, [rows?, cols?]);
        }
        Ok([0, 1].map(|side| {
            let changes = scratch.changes[side]
                .iter()
                .map(|b| Precise::times(b.copies, ln_binomial(b.size, classes - 1.0)));
            changes.sum::<Precise>() + scratch.costs[&(classes as u64)][side].into()
        }))
    }

    /// The sum is linear in the rows and in the columns, so it expands in their changes.
    fn shared_terms(&self, total: f64, scratch: &mut Scratch) -> Result<Precise> {
        if !scratch.chance.contains_key(&(total as u64)) {
            let [rows, cols] =
                [1, 0].map(|other| LineTerms::new(&self.profile.lines[other], total));
            let lines = [rows?, cols?];
            scratch.chance.try_reserve(1)?;
            scratch.chance.insert(total as u64, (lines[0].of_all(&lines[1]), lines));
        }
        let (all, lines) = scratch.chance.get_mut(&(total as u64)).expect("it was just put there");
        let mut change = 0.0;
        for (terms, changes) in lines.iter_mut().zip(&scratch.changes) {
            change +=
                changes.iter().map(|blocks| blocks.copies * terms.of(blocks.size)).sum::<f64>();
        }
        for row in &scratch.changes[0] {
            let term = |col: &Blocks| {
                col.copies * cell_term(row.size, col.size, total, Some(&scratch.terms))
            };
            change += row.copies * scratch.changes[1].iter().map(term).sum::<f64>();
        }
        Ok(Precise::plus(*all, change))
    }

    fn count(&self, loss: Loss) -> f64 {
        self.cells.counts.get(loss.cell as usize).copied().unwrap_or(0.0)
    }

    /// Whether each item of a cell is a cell of its own.
    fn is_apart(&self, lines: [u32; 2]) -> bool {
        Side::BOTH.iter().any(|&side| self.table.is_singletons(side, lines[side as usize]))
    }

    /// The size of the largest cell that this many items of a stored cell make.
    fn size_of(&self, lines: [u32; 2], items: f64) -> f64 {
        if self.is_apart(lines) { items.min(1.0) } else { items }
    }

    fn size_of_cell(&self, cell: u32) -> f64 {
        self.size_of(self.cells.lines_of(cell), self.cells.counts[cell as usize])
    }

    fn squares_of(&self, lines: [u32; 2], items: f64) -> Precise {
        Precise::times(self.size_of(lines, items), items)
    }
}

/// The blocks that go and that come when a block loses items.
fn shrunk(size: f64, items: f64, is_apart: bool) -> [Blocks; 2] {
    let [old, new] =
        if is_apart { [(1.0, -items), (0.0, 0.0)] } else { [(size, -1.0), (size - items, 1.0)] };
    [old, new].map(|(size, copies)| Blocks { size, copies })
}
