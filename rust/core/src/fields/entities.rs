//! The scores of coreference and record linkage, where an item may be on one side only.

use crate::math::{ExactSum, f_measure, ratio};
use crate::stats::{Memo, Pairs, Stats, TableStats, matching};
use crate::table::{Entry, Fate, Side, Table};
use crate::{Error, Result, Runner, memory};

/// Precision, recall and F.
type Scores = [f64; 3];

/// The entities of one side.
#[derive(Clone, Copy)]
struct Totals {
    entities: f64,
    items: f64,
    /// The pairs of its items that are together, and those that are apart.
    pairs: [f64; 2],
}

/// MUC, B-cubed, CEAF-e, LEA, BLANC, exact and CoNLL.
///
/// `absent` is the row of the items that the truth lacks, and the column of those that the
/// prediction lacks.
pub fn entity_scores(
    table: &Table,
    absent: [Option<u32>; 2],
    runner: Runner,
) -> Result<[Scores; 7]> {
    if table.is_fractional() {
        return Err(Error::NeedsWholeWeights);
    }
    let [truth, pred] = [
        totals(table, Side::True, absent[0], runner)?,
        totals(table, Side::Pred, absent[1], runner)?,
    ];
    if truth.entities + pred.entities == 0.0 {
        return Err(Error::NoEntities);
    }
    let is_shared = |cell: &Entry| (0..2).all(|side| absent[side] != Some(cell.lines[side]));
    let (mut links, mut same) = (0.0, 0.0);
    let [mut cubed, mut resolved] = <[[ExactSum; 2]; 2]>::default();
    table.for_each_entry(runner, |cell| {
        if !is_shared(&cell) {
            return;
        }
        let Entry { count, sizes, copies, .. } = cell;
        let is_same = f64::from(sizes == [count; 2]);
        (links, same) = (links + copies * (count - 1.0), same + copies * is_same);
        for (side, size) in sizes.into_iter().enumerate() {
            cubed[side].add(copies * count * (count / size));
            resolved[side].add(
                copies * if size == 1.0 { is_same } else { count * ((count - 1.0) / (size - 1.0)) },
            );
        }
    })?;
    let memo = Memo::default();
    let similarity = |cell: Entry| {
        f64::from(is_shared(&cell)) * 2.0 * cell.count / (cell.sizes[0] + cell.sizes[1])
    };
    let matched = matching::of_cells(TableStats::new(table, &memo, runner), similarity)?.weight;

    let over = |found: [f64; 2], most: fn(Totals) -> f64| scores(found, [most(truth), most(pred)]);
    let muc = over([links; 2], |side| side.items - side.entities);
    let bcubed = over(cubed.map(|sum| sum.value()), |side| side.items);
    let ceaf = over([matched; 2], |side| side.entities);
    let lea = over(resolved.map(|sum| sum.value()), |side| side.items);
    let exact = over([same; 2], |side| side.entities);
    let shared = shared_pairs(table, absent, runner)?;
    let kinds = [shared.both, shared.neither]
        .into_iter()
        .enumerate()
        .filter(|&(kind, _)| truth.pairs[kind] > 0.0);
    let kinds: Vec<_> = kinds
        .map(|(kind, found)| scores([found; 2], [truth.pairs[kind], pred.pairs[kind]]))
        .collect();
    let blanc = if kinds.is_empty() { [f64::from(exact[2] == 1.0); 3] } else { mean(&kinds) };
    Ok([muc, bcubed, ceaf, lea, blanc, exact, mean(&[muc, bcubed, ceaf])])
}

/// From what was found of the truth and of the prediction, and the most that could be.
fn scores(found: [f64; 2], most: [f64; 2]) -> Scores {
    let [recall, precision] = [0, 1].map(|side| ratio(found[side], most[side]).min(1.0));
    [precision, recall, f_measure(precision, recall)]
}

fn mean(rows: &[Scores]) -> Scores {
    std::array::from_fn(|column| {
        rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64
    })
}

fn totals(table: &Table, side: Side, absent: Option<u32>, runner: Runner) -> Result<Totals> {
    let profile = table.profile(runner)?;
    let lacking =
        absent.and_then(|line| table.sums(side).get(line as usize)).copied().unwrap_or(0.0);
    let pairs_in = |size: f64| size as i128 * (size as i128 - 1) / 2;
    let within: i128 = profile.lines[side as usize]
        .iter()
        .map(|blocks| blocks.copies as i128 * pairs_in(blocks.size))
        .sum();
    let (items, together) = (table.total() - lacking, within - pairs_in(lacking));
    let entities = profile.shape[side as usize] - f64::from(lacking > 0.0);
    Ok(Totals { entities, items, pairs: [together as f64, (pairs_in(items) - together) as f64] })
}

/// The pairs of the items that both sides have.
fn shared_pairs(table: &Table, absent: [Option<u32>; 2], runner: Runner) -> Result<Pairs> {
    let pairs = |table: &Table| TableStats::new(table, &Memo::default(), runner).pairs();
    if absent == [None; 2] {
        return pairs(table);
    }
    let [rows, cols] = Side::BOTH.map(|side| {
        memory::collect((0..table.sums(side).len() as u32).map(|line| match line {
            _ if absent[side as usize] == Some(line) => Fate::Drop,
            _ if table.is_singletons(side, line) => Fate::Singletons,
            _ => Fate::Keep,
        }))
    });
    pairs(&table.edit([&rows?, &cols?], runner)?.table)
}
