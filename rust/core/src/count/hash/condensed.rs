//! Counts any keys, weighted or not.
//!
//! Each stretch of items is condensed in cache and split by hash. Each partition is then tallied
//! into cells, and last the keys of the cells are numbered as rows and columns. Stretches have a
//! fixed length, so fractional weights are added in one order on any number of threads.

use std::ops::Range;

use super::arena::{Arena, Store};
use super::partition::{Batch, Part, partitions_for, tally_partitions};
use super::tabulate::tabulate;
use super::tally::Tally;
use crate::count::Counted;
use crate::exec::ranges;
use crate::exec::simd::{Level, bit_mask, set_bits};
use crate::keys::{BLOCK, Key, Keys, LOOK_AHEAD, Reader, WeightCheck, Weights};
use crate::{Result, Runner};

type Pair = (Key, Key);

/// Items condensed together: enough to meet repeats, and few enough to stay in cache.
pub(super) const STRETCH: usize = 1 << 16;
/// Items between merges into cells, unless cells are many. This bounds the working space.
const ROUND: usize = 1 << 25;
/// Parts of the cells so far that enter a round together, to keep its batches few.
const PARTS_PER_BATCH: usize = 32;
/// After this many distinct pairs, a stretch shows whether its pairs repeat enough to tally them.
const TRIAL: usize = 1 << 12;
/// Items compared with their neighbours at a time, one to a bit.
const WORD: usize = 64;

pub(in crate::count) fn count(
    columns: [&dyn Keys; 2],
    weights: Option<Weights>,
    runner: Runner,
) -> Result<Counted> {
    count_in_rounds(columns, weights, ROUND, runner)
}

fn count_in_rounds(
    columns: [&dyn Keys; 2],
    weights: Option<Weights>,
    least_round: usize,
    runner: Runner,
) -> Result<Counted> {
    let items = columns[0].len();
    let runner = runner.for_steps(2 * items);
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
        let stretches = ranges(round, STRETCH);
        let mut batch_store = Store::new();
        let earlier = parts.chunks(PARTS_PER_BATCH);
        let arena = batch_store.open(earlier.len() + stretches.len(), most_entries)?;
        let mut batches = runner.map(earlier, |parts| {
            let len = parts.iter().map(|part| part.len()).sum();
            Batch::new(parts.iter().copied().flatten().copied(), len, partitions, &arena)
        })?;
        cell_store.clear();
        let condensed = runner.map_with(
            stretches,
            || Ok(Condenser { tally: Tally::new(), untallied: Vec::new() }),
            |condenser, items| {
                let check = condenser.read(columns, weights, items, runner.level())?;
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

/// Sums repeated pairs within a stretch, for as long as that pays.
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
                None if repeats_pay => level.run(
                    #[inline(always)]
                    || find_runs(truth, pred, &mut buffer, level),
                ),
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

/// Writes the runs of equal pairs with their lengths, and returns their number.
#[inline(always)]
fn find_runs<'a>(
    truth: &'a [Key],
    pred: &'a [Key],
    runs: &mut [(Pair, f64); BLOCK],
    level: Level,
) -> usize {
    let (mut start, mut len) = (0, 0);
    for word in ranges(0..truth.len(), WORD) {
        // The last word has no next item, so it looks back by one, and ends a run in any case.
        let window = |keys: &'a [Key], from: usize| keys.get(from..)?.first_chunk();
        let is_last = word.end == truth.len();
        let from = word.start.wrapping_sub(is_last.into());
        let changes = match (window(truth, from), window(pred, from)) {
            (Some(truth), Some(pred)) => {
                level.changes([truth, pred], LOOK_AHEAD) >> u32::from(is_last)
            }
            _ => bit_mask(word.len() - 1, |i| {
                (truth[word.start + i], pred[word.start + i])
                    != (truth[word.start + i + 1], pred[word.start + i + 1])
            }),
        };
        for end in
            set_bits(changes | u64::from(is_last) << (word.len() - 1)).map(|bit| word.start + bit)
        {
            runs[len] = ((truth[end], pred[end]), f64::from((end + 1 - start) as u32));
            (start, len) = (end + 1, len + 1);
        }
    }
    len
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
        let counted = count_in_rounds([&column(7), &column(5000)], None, 1000, runner).unwrap();
        assert_eq!(counted.table.cells(runner).unwrap().counts, [10.0; 35_000]);
    }
}
