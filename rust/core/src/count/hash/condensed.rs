//! Counts any keys, weighted or not.
//!
//! Each task's items are condensed in cache and split by hash. Each partition is then tallied
//! into cells, and last the keys of the cells are numbered as rows and columns. Tasks have a
//! fixed length, so fractional weights are added in one order on any number of threads.

use std::ops::Range;

use super::arena::{Arena, Store};
use super::partition::{Batch, Part, partitions_for, tally_partitions};
use super::tabulate::tabulate;
use super::tally::Tally;
use crate::count::Counted;
use crate::count::stretches::{SPAN, Stretches};
use crate::exec::ranges;
use crate::exec::simd::Level;
use crate::keys::{BLOCK, Key, Keys, Reader, WeightCheck, Weights};
use crate::{Result, Runner};

type Pair = (Key, Key);

/// Items condensed together: enough to meet repeats, and few enough to stay in cache.
pub(super) const TASK_ITEMS: usize = 1 << 16;
/// Items between merges into cells, unless cells are many. This bounds the working space.
const ROUND: usize = 1 << 25;
/// Parts of the cells so far that enter a round together, to keep its batches few.
const PARTS_PER_BATCH: usize = 32;
/// After this many distinct pairs, a task shows whether its pairs repeat enough to tally them.
const TRIAL: usize = 1 << 12;
/// A task grows with the stretches of equal neighbours, up to this many times.
const MOST_GROWTH: usize = 8;

/// `stretch` is the usual number of neighbours that share both keys. It is 1 if there are weights.
pub(in crate::count) fn count(
    columns: [&dyn Keys; 2],
    weights: Option<Weights>,
    stretch: usize,
    runner: Runner,
) -> Result<Counted> {
    count_in_rounds(columns, weights, stretch, ROUND, runner)
}

fn count_in_rounds(
    columns: [&dyn Keys; 2],
    weights: Option<Weights>,
    stretch: usize,
    least_round: usize,
    runner: Runner,
) -> Result<Counted> {
    let items = columns[0].len();
    let growth = stretch.min(MOST_GROWTH);
    let runner = runner.for_steps(2 * items / growth);
    let mut check = WeightCheck::default();
    let mut cell_store = Store::new();
    let mut parts: Vec<Part<Pair>> = Vec::new();
    let mut done = 0;
    while done < items {
        let cells: usize = parts.iter().map(|part| part.len()).sum();
        let round = done..items.min(done + least_round.max(8 * cells));
        done = round.end;
        let most_entries = cells + round.len();
        let partitions = partitions_for(most_entries);
        let tasks = ranges(round, TASK_ITEMS * growth);
        let mut batch_store = Store::new();
        let earlier = parts.chunks(PARTS_PER_BATCH);
        let arena = batch_store.open(earlier.len() + tasks.len(), most_entries)?;
        let mut batches = runner.map(earlier, |parts| {
            let len = parts.iter().map(|part| part.len()).sum();
            Batch::new(parts.iter().copied().flatten().copied(), len, partitions, &arena)
        })?;
        cell_store.clear();
        let condensed = runner.map_with(
            tasks,
            || Ok(Condenser { tally: Tally::new(), untallied: Vec::new() }),
            |condenser, items| {
                let check = if stretch > 1 {
                    condenser.read_stretches(columns, items, runner.level())?
                } else {
                    condenser.read(columns, weights, items, runner.level())?
                };
                Ok((condenser.batch(partitions, &arena)?, check))
            },
        )?;
        batches.try_reserve(condensed.len())?;
        for (batch, batch_check) in condensed {
            check.merge(batch_check)?;
            batches.push(batch);
        }
        parts = tally_partitions(&batches, partitions, &mut cell_store, runner)?;
    }
    tabulate(&parts, |pair, side| [pair.0, pair.1][side as usize], check.fractional, runner)
}

/// Sums repeated pairs within a task, for as long as that pays.
struct Condenser {
    tally: Tally<Pair>,
    untallied: Vec<(Pair, f64)>,
}

impl Condenser {
    fn read(
        &mut self,
        columns: [&dyn Keys; 2],
        weights: Option<Weights>,
        items: Range<usize>,
        level: Level,
    ) -> Result<WeightCheck> {
        self.tally.reset(items.len())?;
        self.untallied.clear();
        let (mut check, mut tallied) = (WeightCheck::default(), 0);
        let (mut truth, mut pred) =
            (Reader::new(columns[0], level), Reader::new(columns[1], level));
        let (mut buffer, mut weight_buffer) = ([((0, 0), 0.0); BLOCK], [0.0; BLOCK]);
        for block in ranges(items, BLOCK) {
            let (truth, pred) = (truth.read(block.clone()), pred.read(block.clone()));
            let distinct = self.tally.entries().len();
            let repeats_pay = distinct < TRIAL || 8 * distinct < 7 * tallied;
            let len = match weights {
                Some(weights) => weigh(
                    truth,
                    pred,
                    weights.read(block, &mut weight_buffer, level),
                    &mut check,
                    &mut buffer,
                )?,
                None if repeats_pay => {
                    let pairs = truth.iter().zip(pred).zip(&mut buffer);
                    pairs.for_each(|((&t, &p), entry)| *entry = ((t, p), 1.0));
                    truth.len()
                }
                None => {
                    self.untallied.try_reserve(BLOCK)?;
                    self.untallied.extend(truth.iter().zip(pred).map(|(&t, &p)| ((t, p), 1.0)));
                    continue;
                }
            };
            self.tally.add(&buffer[..len], drop)?;
            tallied += len;
        }
        Ok(check)
    }

    fn read_stretches(
        &mut self,
        columns: [&dyn Keys; 2],
        items: Range<usize>,
        level: Level,
    ) -> Result<WeightCheck> {
        self.tally.reset(items.len())?;
        let mut stretches = Stretches::new();
        level.run(
            #[inline(always)]
            || -> Result<()> {
                for span in ranges(items, SPAN) {
                    self.tally.add(stretches.add(columns, span, level), drop)?;
                }
                self.tally.add(stretches.rest(), drop)
            },
        )?;
        Ok(WeightCheck::default())
    }

    fn batch<'a>(
        &self,
        partitions: usize,
        arena: &Arena<'a, (Pair, f64)>,
    ) -> Result<Batch<'a, (Pair, f64)>> {
        let tallied = self.tally.entries();
        let entries = tallied.iter().chain(&self.untallied).copied();
        Batch::new(entries, tallied.len() + self.untallied.len(), partitions, arena)
    }
}

/// Writes the items that have weight, and returns their number.
fn weigh(
    truth: &[Key],
    pred: &[Key],
    weights: &[f64],
    check: &mut WeightCheck,
    entries: &mut [(Pair, f64); BLOCK],
) -> Result<usize> {
    check.admit_all(weights)?;
    let mut len = 0;
    for ((&truth, &pred), &weight) in truth.iter().zip(pred).zip(weights) {
        entries[len] = ((truth, pred), weight);
        len += usize::from(weight > 0.0);
    }
    Ok(len)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::Numbers;

    #[test]
    fn cells_carry_over_between_rounds() {
        let column =
            |modulus: Key| Numbers((0..350_000).map(|i| i % modulus).collect::<Vec<Key>>());
        let runner = Runner::new(3);
        let counted = count_in_rounds([&column(7), &column(5000)], None, 1, 1000, runner).unwrap();
        assert_eq!(counted.table.cells(runner).unwrap().counts, [10.0; 35_000]);
    }
}
