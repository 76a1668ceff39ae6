//! Tables made from tables.

use super::{Cells, Occupied, Side, Table, WeightCheck};
use crate::math::ExactSum;
use crate::{Error, Result, Runner, memory};

/// What becomes of the items of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// They stay together.
    Keep,
    /// They are left out.
    Drop,
    /// Each is a line of its own.
    Singletons,
}

/// A table after its lines have met their fates.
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

    /// Applies a fate to every row and every column. Lines that end up empty disappear.
    pub fn edit(&self, fates: [&[Fate]; 2], runner: Runner) -> Result<Edited> {
        if Side::BOTH.iter().any(|&side| fates[side as usize].len() != self.sums(side).len()) {
            return Err(Error::MalformedTable("there is not one label for each row and column"));
        }
        let old = self.cells(runner)?;
        let mut cells = Cells::with_capacity(old.counts.len())?;
        let mut dropped = ExactSum::default();
        for (step, ([row, col], count)) in old.iter().enumerate() {
            runner.check_at(step)?;
            let cell_fates = [fates[0][row as usize], fates[1][col as usize]];
            if cell_fates.contains(&Fate::Drop) {
                dropped.add(count);
                continue;
            }
            if cell_fates.contains(&Fate::Singletons) && count.fract() != 0.0 {
                return Err(Error::FractionalSingleton);
            }
            cells.push([row, col], count);
        }
        let mut sums: [Vec<f64>; 2] = Default::default();
        let mut origins: [Vec<u32>; 2] = Default::default();
        let mut singletons: [Vec<bool>; 2] = Default::default();
        for side in 0..2 {
            let lines = &mut cells.lines[side];
            let occupied = Occupied::renumber(lines, fates[side].len(), runner)?;
            sums[side] = occupied.sums(lines, cells.counts.iter().copied(), runner)?;
            origins[side] = occupied.origins(|line| line)?;
            let marks =
                origins[side].iter().map(|&line| fates[side][line as usize] == Fate::Singletons);
            if marks.clone().any(|marked| marked) {
                singletons[side] = memory::collect(marks)?;
            }
        }
        let table = Self { singletons, ..Self::from_parts(cells, sums, self.fractional)? };
        Ok(Edited { table, origins, dropped: dropped.value() })
    }
}
