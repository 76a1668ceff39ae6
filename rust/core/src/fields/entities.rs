//! The scores of coreference and record linkage, where an item may be on one side only.

use crate::math::{ExactSum, f_measure, ratio};
use crate::stats::{Kind, Memo, Pairs, Part, Stats, Summary, TableStats, matching};
use crate::table::{Blocks, Entry, Side, Table, Treatment};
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

/// The names of the measures, in the order in which they are reported.
pub const ENTITY_MEASURES: [&str; 7] =
    ["muc", "bcubed", "ceaf_e", "lea", "blanc", "exact", "conll"];

/// Sums over the cells of the items that both sides have.
struct Overlaps {
    /// Of `n - 1`.
    links: f64,
    /// The entities that are the same on both sides.
    same: f64,
    /// Of `n² / size`, for the sizes of each side.
    cubed: [f64; 2],
    /// Of `n (n - 1) / (size - 1)`, and 1 for an entity of one item on both sides.
    resolved: [f64; 2],
}

/// What the scores are made of. Whatever is costly is asked for only if a score needs it.
trait Entities {
    fn totals(&self, side: Side) -> Result<Totals>;
    fn overlaps(&self) -> Result<Overlaps>;
    /// The pairs of the items that both sides have.
    fn shared_pairs(&self) -> Result<Pairs>;
    /// The heaviest one-to-one matching by `2n / (a + b)`.
    fn matched(&self) -> Result<f64>;
}

/// The scores of the measures that have these names.
///
/// Each document is a table, with the row of the items that the truth lacks and the column of
/// those that the prediction lacks. No pair reaches from one document into another.
pub fn entity_scores(
    documents: &[(&Table, [Option<u32>; 2])],
    names: &[&str],
    runner: Runner,
) -> Result<Vec<(&'static str, Scores)>> {
    if documents.iter().any(|document| document.0.is_fractional()) {
        return Err(Error::NeedsWholeWeights);
    }
    let counted = documents.iter().map(|&(table, absent)| Counted { table, absent, runner });
    named_scores(&memory::collect(counted)?, names)
}

/// The same from a summary.
pub fn entity_scores_of_summary(
    summary: &Summary,
    names: &[&str],
) -> Result<Vec<(&'static str, Scores)>> {
    named_scores(std::slice::from_ref(summary), names)
}

fn named_scores(
    documents: &[impl Entities],
    names: &[&str],
) -> Result<Vec<(&'static str, Scores)>> {
    let totals = |side| -> Result<Totals> {
        let [entities, items, together, apart] = sum_over(documents, |document| {
            document.totals(side).map(|x| [x.entities, x.items, x.pairs[0], x.pairs[1]])
        })?;
        Ok(Totals { entities, items, pairs: [together, apart] })
    };
    let [truth, pred] = [totals(Side::True)?, totals(Side::Pred)?];
    if truth.entities + pred.entities == 0.0 {
        return Err(Error::NoEntities);
    }
    let [links, same, sums @ ..] = sum_over(documents, |document| {
        let Overlaps { links, same, cubed, resolved } = document.overlaps()?;
        Ok([links, same, cubed[0], cubed[1], resolved[0], resolved[1]])
    })?;
    let (cubed, resolved) = ([sums[0], sums[1]], [sums[2], sums[3]]);
    let over = |found: [f64; 2], most: fn(Totals) -> f64| scores(found, [most(truth), most(pred)]);
    let muc = over([links; 2], |side| side.items - side.entities);
    let bcubed = over(cubed, |side| side.items);
    let exact = over([same; 2], |side| side.entities);
    let is_matched = names.contains(&"ceaf_e") || names.contains(&"conll");
    let [matched] = sum_over(documents, |x| Ok([if is_matched { x.matched()? } else { 0.0 }]))?;
    let ceaf = over([matched; 2], |side| side.entities);
    let blanc = || -> Result<Scores> {
        let shared =
            sum_over(documents, |x| x.shared_pairs().map(|pairs| [pairs.both, pairs.neither]))?;
        let kinds = shared.into_iter().enumerate();
        let kinds: Vec<_> = kinds
            .filter(|&(kind, _)| truth.pairs[kind] > 0.0)
            .map(|(kind, found)| scores([found; 2], [truth.pairs[kind], pred.pairs[kind]]))
            .collect();
        // A truth without pairs has at most one item in a document, which the prediction has alone or not.
        let is_equal = [truth.items, pred.items] == [cubed[0]; 2];
        Ok(if kinds.is_empty() { [f64::from(is_equal); 3] } else { mean(&kinds) })
    };
    let row = |name: &&str| {
        Ok(match *name {
            "muc" => ("muc", muc),
            "bcubed" => ("bcubed", bcubed),
            "ceaf_e" => ("ceaf_e", ceaf),
            "lea" => ("lea", over(resolved, |side| side.items)),
            "blanc" => ("blanc", blanc()?),
            "exact" => ("exact", exact),
            "conll" => ("conll", mean(&[muc, bcubed, ceaf])),
            _ => return Err(Error::MalformedInput("a measure of entities is unknown")),
        })
    };
    names.iter().map(row).collect()
}

fn sum_over<T, const N: usize>(
    documents: &[T],
    terms: impl Fn(&T) -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    documents.iter().try_fold([0.0; N], |sums, document| {
        terms(document).map(|terms| std::array::from_fn(|i| sums[i] + terms[i]))
    })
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

impl Totals {
    /// Of lines of these sizes, one of which holds the `lacking` items of the other side alone.
    fn of(sizes: &[Blocks], lacking: f64) -> Self {
        let pairs_in = |size: f64| size as i128 * (size as i128 - 1) / 2;
        let within: i128 = sizes.iter().map(|b| b.copies as i128 * pairs_in(b.size)).sum();
        let items = sizes.iter().map(|b| b.copies * b.size).sum::<f64>() - lacking;
        let entities = sizes.iter().map(|b| b.copies).sum::<f64>() - f64::from(lacking > 0.0);
        let together = within - pairs_in(lacking);
        Self { entities, items, pairs: [together as f64, (pairs_in(items) - together) as f64] }
    }
}

/// A table, with the line of each side that holds the items which that side lacks.
struct Counted<'a> {
    table: &'a Table,
    absent: [Option<u32>; 2],
    runner: Runner<'a>,
}

impl Counted<'_> {
    fn is_shared(&self, cell: &Entry) -> bool {
        (0..2).all(|side| self.absent[side] != Some(cell.lines[side]))
    }
}

impl Entities for Counted<'_> {
    fn totals(&self, side: Side) -> Result<Totals> {
        let sum = |line: u32| self.table.sums(side).get(line as usize).copied();
        let lacking = self.absent[side as usize].and_then(sum).unwrap_or(0.0);
        Ok(Totals::of(&self.table.profile(self.runner)?.lines[side as usize], lacking))
    }

    fn overlaps(&self) -> Result<Overlaps> {
        let (mut links, mut same) = (0.0, 0.0);
        let [mut cubed, mut resolved] = <[[ExactSum; 2]; 2]>::default();
        self.table.for_each_entry(self.runner, |cell| {
            if !self.is_shared(&cell) {
                return;
            }
            let Entry { count, sizes, copies, .. } = cell;
            let is_same = f64::from(sizes == [count; 2]);
            (links, same) = (links + copies * (count - 1.0), same + copies * is_same);
            for (side, size) in sizes.into_iter().enumerate() {
                let found =
                    if size == 1.0 { is_same } else { count * ((count - 1.0) / (size - 1.0)) };
                cubed[side].add(copies * count * (count / size));
                resolved[side].add(copies * found);
            }
        })?;
        let [cubed, resolved] = [cubed, resolved].map(|sums| sums.map(|sum| sum.value()));
        Ok(Overlaps { links, same, cubed, resolved })
    }

    fn shared_pairs(&self) -> Result<Pairs> {
        let &Self { table, absent, runner } = self;
        let pairs = |table: &Table| TableStats::new(table, &Memo::default(), runner).pairs();
        if absent == [None; 2] {
            return pairs(table);
        }
        let [rows, cols] = Side::BOTH.map(|side| {
            memory::collect((0..table.sums(side).len() as u32).map(|line| match line {
                _ if absent[side as usize] == Some(line) => Treatment::Drop,
                _ if table.is_singletons(side, line) => Treatment::Singletons,
                _ => Treatment::Keep,
            }))
        });
        pairs(&table.edit([&rows?, &cols?], runner)?.table)
    }

    fn matched(&self) -> Result<f64> {
        let memo = Memo::default();
        let similarity = |cell: Entry| f64::from(self.is_shared(&cell)) * cell.f_measure();
        Ok(matching::of_cells(TableStats::new(self.table, &memo, self.runner), similarity)?.weight)
    }
}

impl Entities for Summary<'_> {
    fn totals(&self, side: Side) -> Result<Totals> {
        Ok(Totals::of(self.lines(side), self.sum(Kind::Absent(side), |part| part.blocks.size)))
    }

    fn overlaps(&self) -> Result<Overlaps> {
        let links = self.sum(Kind::Cells, |part| part.blocks.copies * (part.shared - 1.0).max(0.0));
        let singles =
            self.sum(Kind::Crossings, |part| part.same * f64::from(part.blocks.size == 1.0));
        let within = |&Part { blocks, shared, squares, .. }: &Part| {
            ratio((squares - blocks.copies * shared).max(0.0), blocks.size - 1.0)
        };
        let lines = Side::BOTH.map(Kind::Lines);
        Ok(Overlaps {
            links,
            same: self.sum(Kind::Crossings, |part| part.same),
            cubed: lines.map(|kind| self.sum(kind, |part| part.squares / part.blocks.size)),
            resolved: lines.map(|kind| self.sum(kind, within) + singles),
        })
    }

    fn shared_pairs(&self) -> Result<Pairs> {
        Summary::shared_pairs(self)
    }

    fn matched(&self) -> Result<f64> {
        Err(Error::NeedsCells)
    }
}
