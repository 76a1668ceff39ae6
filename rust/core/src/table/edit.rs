//! Tables made from tables.

use super::{Cells, Occupied, Side, Table};
use crate::keys::WeightCheck;
use crate::math::ExactSum;
use crate::{Error, Result, Runner, memory};

/// What becomes of the items of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// They stay together.
    Keep,
    /// They are left out.
    Drop,
    /// Each is a line of its own.
    Singletons,
}

/// The items that a cell loses or, if they are negative, gains.
#[derive(Clone, Copy)]
pub(crate) struct Loss {
    /// Its position, or [`Loss::NEW`] for a cell that is empty so far.
    pub cell: u32,
    pub lines: [u32; 2],
    pub items: f64,
}

impl Loss {
    pub const NEW: u32 = u32::MAX;
}

/// A table after its lines have met their treatments.
pub struct Edited {
    /// The new table.
    pub table: Table,
    /// The old position of each of its rows, and of each of its columns.
    pub origins: [Vec<u32>; 2],
    /// The items left out.
    pub dropped: f64,
}

impl Table {
    /// A table of distinct cells, which must leave no row or column of `shape` empty.
    pub fn from_cells(
        cells: Cells,
        shape: [usize; 2],
        fractional: bool,
        runner: Runner,
    ) -> Result<Self> {
        let malformed = |reason| Err(Error::MalformedTable(reason));
        let len = cells.counts.len();
        if cells.lines.iter().any(|lines| lines.len() != len) || shape[0].max(shape[1]) > len {
            return malformed("the numbers of rows, columns and counts do not fit each other");
        }
        let mut check = WeightCheck::default();
        let mut sums: [Vec<f64>; 2] = [memory::zeroed(shape[0])?, memory::zeroed(shape[1])?];
        for (step, (lines, count)) in cells.iter().enumerate() {
            runner.check_at(step)?;
            check.admit(count)?;
            for (sums, line) in sums.iter_mut().zip(lines) {
                match sums.get_mut(line as usize) {
                    Some(sum) if count > 0.0 => *sum += count,
                    _ => return malformed("a cell is empty or lies outside the table"),
                }
            }
        }
        if sums.iter().flatten().any(|&sum| sum == 0.0) {
            return malformed("a row or column is empty");
        }
        Self::from_parts(cells, sums, fractional || check.fractional)
    }

    /// A table of distinct, positive cells, and the old number of each of its lines. Lines below
    /// `spans` that have no cell disappear.
    pub(crate) fn of_lines(
        mut cells: Cells,
        spans: [usize; 2],
        is_singletons: impl Fn(usize, u32) -> bool,
        fractional: bool,
        runner: Runner,
    ) -> Result<(Self, [Vec<u32>; 2])> {
        let (mut sums, mut origins, mut singletons): ([_; 2], [_; 2], [_; 2]) = Default::default();
        for side in 0..2 {
            let lines = &mut cells.lines[side];
            let occupied = Occupied::renumber(lines, spans[side], runner)?;
            sums[side] = occupied.sums(lines, cells.counts.iter().copied(), runner)?;
            origins[side] = occupied.origins(|line| line)?;
            let marks = origins[side].iter().map(|&line| is_singletons(side, line));
            if marks.clone().any(|marked| marked) {
                singletons[side] = memory::collect(marks)?;
            }
        }
        Ok((Self { singletons, ..Self::from_parts(cells, sums, fractional)? }, origins))
    }

    /// The same table, with a mark for each line that stands for singletons.
    pub fn with_singletons(self, marks: [Vec<bool>; 2], runner: Runner) -> Result<Self> {
        if Side::BOTH.iter().any(|&side| marks[side as usize].len() != self.sums(side).len()) {
            return Err(Error::MalformedTable("there is not one label for each row and column"));
        }
        let singletons = marks.map(|marks| if marks.contains(&true) { marks } else { Vec::new() });
        let table = Self { singletons, profile: Default::default(), ..self };
        let mut is_whole = true;
        if table.fractional && table.has_singletons() {
            table.for_each_entry(runner, |entry| is_whole &= entry.copies.fract() == 0.0)?;
        }
        if is_whole { Ok(table) } else { Err(Error::FractionalSingleton) }
    }

    /// The same table in memory that follows its non-zero cells, fit to be kept.
    pub fn compact(mut self, runner: Runner) -> Result<Self> {
        self.cells(runner)?;
        self.profile(runner)?;
        self.grid = None;
        Ok(self)
    }

    /// The same table, known to have been made from fractions.
    pub fn into_fractional(self) -> Self {
        Self { fractional: true, ..self }
    }

    /// The table of some of the cells. Its cost follows their number, however many lines there are.
    ///
    /// Each stretch that is picked, from its first cell to past its last, lies in one row.
    /// `ranks` is working space that holds only zeros, before and after.
    pub(crate) fn part(
        &self,
        picked: &[[u32; 2]],
        ranks: &mut Vec<u32>,
        runner: Runner,
    ) -> Result<Self> {
        let all = self.cells(runner)?;
        let stretches = picked.iter().map(|&[start, end]| start as usize..end as usize);
        let mut counts = memory::with_capacity(stretches.clone().map(|cells| cells.len()).sum())?;
        stretches.clone().for_each(|cells| counts.extend_from_slice(&all.counts[cells]));
        let (mut lines, mut sums, mut singletons): ([_; 2], [_; 2], [_; 2]) = Default::default();
        for side in 0..2 {
            runner.check()?;
            if ranks.len() < self.sums[side].len() {
                *ranks = memory::zeroed(self.sums[side].len())?;
            }
            let most = counts.len().min(self.sums[side].len());
            let (mut olds, mut own_sums) = (memory::with_capacity(most)?, memory::zeroed(most)?);
            let mut line_of = |old: u32| {
                if ranks[old as usize] == 0 {
                    olds.push(old);
                    ranks[old as usize] = olds.len() as u32;
                }
                ranks[old as usize] - 1
            };
            let mut own = memory::with_capacity(counts.len())?;
            for cells in stretches.clone() {
                let (old_lines, counts) = (&all.lines[side][cells.clone()], &all.counts[cells]);
                if side == 0 {
                    let line = line_of(old_lines[0]);
                    let sum: &mut f64 = &mut own_sums[line as usize];
                    *sum = counts.iter().fold(*sum, |sum, count| sum + count);
                    own.resize(own.len() + counts.len(), line);
                } else {
                    own.extend(old_lines.iter().zip(counts).map(|(&old, count)| {
                        let line = line_of(old);
                        own_sums[line as usize] += count;
                        line
                    }));
                }
            }
            own_sums.truncate(olds.len());
            lines[side] = own;
            olds.iter().for_each(|&old| ranks[old as usize] = 0);
            if !self.singletons[side].is_empty() {
                singletons[side] =
                    memory::collect(olds.iter().map(|&old| self.singletons[side][old as usize]))?;
            }
            sums[side] = own_sums;
        }
        Ok(Self { singletons, ..Self::from_parts(Cells { lines, counts }, sums, self.fractional)? })
    }

    /// The table less some items of some cells. A cell past the last is new, and its row or column
    /// may be the one past the last.
    pub(crate) fn without(&self, removed: &[Loss], runner: Runner) -> Result<Self> {
        let all = self.cells(runner)?;
        let mut counts = memory::collect(all.counts.iter().copied())?;
        let mut cells = Cells::with_capacity(counts.len() + removed.len())?;
        for loss in removed {
            match counts.get_mut(loss.cell as usize) {
                Some(count) => *count -= loss.items,
                None => cells.push(loss.lines, -loss.items),
            }
        }
        all.iter()
            .zip(counts)
            .filter(|cell| cell.1 > 0.0)
            .for_each(|((lines, _), count)| cells.push(lines, count));
        let is_singletons = |side: usize, line| self.is_singletons(Side::BOTH[side], line);
        let spans = self.sums.each_ref().map(|sums| sums.len() + 1);
        Ok(Self::of_lines(cells, spans, is_singletons, self.fractional, runner)?.0)
    }

    /// Applies a treatment to every row and every column. Lines that end up empty disappear.
    pub fn edit(&self, treatments: [&[Treatment]; 2], runner: Runner) -> Result<Edited> {
        if Side::BOTH.iter().any(|&side| treatments[side as usize].len() != self.sums(side).len()) {
            return Err(Error::MalformedTable("there is not one label for each row and column"));
        }
        let old = self.cells(runner)?;
        let mut cells = Cells::with_capacity(old.counts.len())?;
        let mut dropped = ExactSum::default();
        for (step, ([row, col], count)) in old.iter().enumerate() {
            runner.check_at(step)?;
            let cell_treatments = [treatments[0][row as usize], treatments[1][col as usize]];
            if cell_treatments.contains(&Treatment::Drop) {
                dropped.add(count);
                continue;
            }
            if cell_treatments.contains(&Treatment::Singletons) && count.fract() != 0.0 {
                return Err(Error::FractionalSingleton);
            }
            cells.push([row, col], count);
        }
        let is_singletons =
            |side: usize, line: u32| treatments[side][line as usize] == Treatment::Singletons;
        let (table, origins) = Self::of_lines(
            cells,
            treatments.map(<[_]>::len),
            is_singletons,
            self.fractional,
            runner,
        )?;
        Ok(Edited { table, origins, dropped: dropped.value() })
    }
}
