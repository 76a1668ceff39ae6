//! What leaving out each sampled unit takes from one table, or from two tables of the same items.

use hashbrown::HashMap;

use super::EncodedLabels;
use crate::count::{Counted, count, encode_keys};
use crate::exec::{Buckets, sorted};
use crate::keys::{Key, Numbers, Weights};
use crate::stats::Needs;
use crate::table::{Cells, Table, Treatment};
use crate::{Error, Result, Runner, memory};

/// Items that lie in one cell of each table: the two cells, and the number of items.
pub(super) type Removal = ([u32; 2], u64);

/// The distinct deletions, each with the number of units that make it.
pub struct Units {
    removals: Vec<Removal>,
    /// Where the removals of each deletion end.
    ends: Vec<usize>,
    pub(super) copies: Vec<f64>,
    pub(super) are_groups: bool,
}

impl Units {
    /// Each item of a table is a unit. Cells that the measure cannot tell apart are one deletion.
    pub fn of_table(table: &Table, needs: Needs, runner: Runner) -> Result<Self> {
        let cells = table.cells(runner)?;
        if [Needs::MAJORITY, Needs::BCUBED, Needs::CROSSINGS, Needs::CELLS]
            .iter()
            .any(|&need| needs.has(need))
        {
            let removals =
                memory::collect((0..cells.counts.len() as u32).map(|cell| ([cell; 2], 1)))?;
            return Self::of_items(removals, memory::collect(cells.counts.iter().copied())?);
        }
        let (mut alike, mut cell, mut room) = (HashMap::new(), 0, Ok(()));
        table.for_each_entry(runner, |entry| {
            room = room.clone().and_then(|()| alike.try_reserve(1));
            if room.is_ok() {
                let sizes = (entry.count as u64, entry.sizes[0] as u64, entry.sizes[1] as u64);
                alike.entry(sizes).or_insert((cell, 0.0)).1 += entry.count * entry.copies;
            }
            cell += 1;
        })?;
        room?;
        // By their sizes, so that the result depends on no order of the cells.
        let mut alike = memory::collect(alike.into_iter())?;
        alike.sort_unstable_by_key(|each| each.0);
        let removals = memory::collect(alike.iter().map(|&(_, (cell, _))| ([cell; 2], 1)))?;
        Self::of_items(removals, memory::collect(alike.iter().map(|each| each.1.1))?)
    }

    /// The tables of one or two predictions, on the items that all labelings keep, and the units:
    /// the groups if there are any, and else the items.
    pub fn of_labelings(
        truth: &EncodedLabels,
        predictions: &[&EncodedLabels],
        groups: Option<&EncodedLabels>,
        weights: Option<Weights>,
        runner: Runner,
    ) -> Result<(Vec<Table>, Self)> {
        let labelings: Vec<_> =
            [truth].into_iter().chain(predictions.iter().copied()).chain(groups).collect();
        let (codes, weights) = kept_items(&labelings, weights, runner)?;
        // An atom is the items that have the same label in the truth and in every prediction.
        let mut atoms = number_pairs(&codes[0], &codes[1], runner)?;
        if predictions.len() > 1 {
            atoms = number_pairs(&atoms.0, &codes[2], runner)?;
        }
        let (mut holders, mut sizes): (Vec<usize>, Vec<f64>) =
            (memory::zeroed(atoms.1)?, memory::zeroed(atoms.1)?);
        for (item, (&atom, weight)) in atoms.0.iter().zip(&weights).enumerate() {
            runner.check_at(item)?;
            holders[atom as usize] = item;
            sizes[atom as usize] += weight;
        }
        let of_atoms = |codes: &[u32]| memory::collect(holders.iter().map(|&item| codes[item]));
        let (mut tables, mut cells) = (Vec::new(), Vec::new());
        for (&pred, pred_codes) in predictions.iter().zip(&codes[1..]) {
            let lines = [of_atoms(&codes[0])?, of_atoms(pred_codes)?];
            let (table, cell_of_atom) = tabulate([truth, pred], &lines, &sizes, runner)?;
            tables.push(table);
            cells.push(cell_of_atom);
        }
        let cells_of = |atom: usize| [cells[0][atom], cells[cells.len() - 1][atom]];
        let units = if groups.is_some() {
            let (groups, atoms) = (Numbers(&codes[codes.len() - 1][..]), Numbers(atoms.0));
            Self::of_groups(
                count(&groups, &atoms, Some(Weights::Plain(&weights)), runner)?,
                cells_of,
                runner,
            )
        } else {
            Self::of_items(memory::collect((0..atoms.1).map(|atom| (cells_of(atom), 1)))?, sizes)
        };
        Ok((tables, units?))
    }

    fn of_items(removals: Vec<Removal>, copies: Vec<f64>) -> Result<Self> {
        Ok(Self {
            ends: memory::collect(1..removals.len() + 1)?,
            removals,
            copies,
            are_groups: false,
        })
    }

    /// From the table of groups against atoms.
    fn of_groups(
        counted: Counted,
        cells_of: impl Fn(usize) -> [u32; 2],
        runner: Runner,
    ) -> Result<Self> {
        let (cells, [groups, atoms]) = (counted.table.cells(runner)?, &counted.keys);
        let by_atom = sorted(
            cells.counts.len(),
            |cell| Ok(cell as u32),
            |&cell| cells.lines[1][cell as usize].into(),
            runner,
        )?;
        let removals = memory::collect(by_atom.iter().map(|&cell| {
            let [group, atom] = cells.lines.each_ref().map(|lines| lines[cell as usize]);
            (group, (cells_of(atoms[atom as usize] as usize), cells.counts[cell as usize] as u64))
        }))?;
        let by_group = Buckets::new(groups.len(), removals.iter().copied(), runner)?;
        let mut units = Self {
            removals: memory::with_capacity(removals.len())?,
            ends: Vec::new(),
            copies: Vec::new(),
            are_groups: true,
        };
        let mut known = HashMap::new();
        for (step, removals) in by_group.iter().enumerate() {
            runner.check_at(step)?;
            known.try_reserve(1)?;
            let index = *known.entry(removals).or_insert(units.ends.len());
            if index == units.ends.len() {
                units.removals.extend_from_slice(removals);
                memory::push(&mut units.ends, units.removals.len())?;
                memory::push(&mut units.copies, 0.0)?;
            }
            units.copies[index] += 1.0;
        }
        Ok(units)
    }

    pub(super) fn deletion(&self, index: usize) -> &[Removal] {
        &self.removals[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

/// The codes and the weights of the items that have weight, and that no labeling drops.
fn kept_items(
    labelings: &[&EncodedLabels],
    weights: Option<Weights>,
    runner: Runner,
) -> Result<(Vec<Vec<u32>>, Vec<f64>)> {
    let mut codes = runner.map(labelings.iter(), |labeling| labeling.to_codes(runner))?;
    let items = codes[0].len();
    let (mut weights, fractional) = match weights {
        Some(weights) => weights.read_all(items, runner)?,
        None => (memory::collect((0..items).map(|_| 1.0))?, false),
    };
    if fractional {
        return Err(Error::NeedsWholeWeights);
    }
    for (labeling, codes) in labelings.iter().zip(&codes) {
        if codes.len() != items {
            return Err(Error::LengthMismatch(items, codes.len()));
        }
        let items = weights.iter_mut().zip(codes);
        items
            .filter(|item| labeling.treatment((*item.1).into()) == Treatment::Drop)
            .for_each(|item| *item.0 = 0.0);
    }
    for codes in &mut codes {
        runner.check()?;
        let mut weights = weights.iter();
        codes.retain(|_| weights.next().is_some_and(|&weight| weight > 0.0));
    }
    weights.retain(|&weight| weight > 0.0);
    Ok((codes, weights))
}

/// The number of each pair among the distinct pairs, and how many those are.
fn number_pairs(first: &[u32], second: &[u32], runner: Runner) -> Result<(Vec<u32>, usize)> {
    let width = second.iter().max().map_or(1, |&last| u64::from(last) + 1);
    let keys =
        first.iter().zip(second).map(|(&a, &b)| (u64::from(a) * width + u64::from(b)) as Key);
    let interned = encode_keys(&memory::collect(keys)?, runner)?;
    Ok((interned.ids, interned.keys.len()))
}

/// The table of atoms with these codes and sizes, and the cell of each atom.
fn tabulate(
    sides: [&EncodedLabels; 2],
    codes: &[Vec<u32>; 2],
    sizes: &[f64],
    runner: Runner,
) -> Result<(Table, Vec<u32>)> {
    let (cell_of_atom, len) = number_pairs(&codes[0], &codes[1], runner)?;
    let mut cells = Cells::zeroed(len)?;
    for (atom, &cell) in cell_of_atom.iter().enumerate() {
        runner.check_at(atom)?;
        (0..2).for_each(|side| cells.lines[side][cell as usize] = codes[side][atom]);
        cells.counts[cell as usize] += sizes[atom];
    }
    let is_singletons =
        |side: usize, code: u32| sides[side].treatment(code.into()) == Treatment::Singletons;
    Ok((
        Table::of_lines(cells, sides.map(EncodedLabels::len), is_singletons, false, runner)?.0,
        cell_of_atom,
    ))
}
