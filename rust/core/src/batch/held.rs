//! The weight of a matching that stays fixed while its table loses or gains a few items.

use crate::math::Precise;
use crate::stats::running::Running;
use crate::stats::{TableStats, Weight, matching};
use crate::table::{Blocks, Cells, Entry, Loss, Profile, Side, Table, paired_minima};
use crate::{Result, memory};

pub(super) struct HeldMatching<'a> {
    table: &'a Table,
    cells: &'a Cells,
    profile: &'a Profile,
    weight: Weight,
    total: f64,
    is_matched: Vec<bool>,
    /// The matched cell of each line that is no line of singletons.
    partners: [Vec<Option<u32>>; 2],
}

impl<'a> HeldMatching<'a> {
    pub fn new(table: &'a Table, stats: TableStats, weight: Weight) -> Result<Self> {
        let (cells, profile) = (table.cells(stats.runner)?, table.profile(stats.runner)?);
        let found = matching::of_cells(stats, |cell| weight.of(cell))?;
        let mut is_matched: Vec<bool> = memory::zeroed(cells.counts.len())?;
        let [rows, cols] =
            Side::BOTH.map(|side| memory::collect(table.sums(side).iter().map(|_| None)));
        let mut partners = [rows?, cols?];
        for &cell in &found.links {
            is_matched[cell as usize] = true;
            for (side, line) in Side::BOTH.into_iter().zip(cells.lines_of(cell)) {
                partners[side as usize][line as usize] =
                    (!table.is_singletons(side, line)).then_some(cell);
            }
        }
        Ok(Self { table, cells, profile, weight, total: found.weight, is_matched, partners })
    }

    pub fn has(&self, cell: u32) -> bool {
        self.is_matched.get(cell as usize).is_some_and(|&is_matched| is_matched)
    }

    /// `touched` has the lines that lose items, and `changes` what that does to the sizes.
    pub fn update(
        &self,
        running: &mut Running,
        removed: &[Loss],
        touched: &[Vec<(u32, f64)>; 2],
        changes: &[Vec<Blocks>; 2],
    ) -> Result<()> {
        let mut affected = memory::with_capacity(3 * removed.len())?;
        let mut total = Precise::from(self.total);
        for loss in removed {
            if self.marks(loss.lines) == [true; 2] {
                total -= loss.items.into();
            } else if self.has(loss.cell) {
                affected.push(loss.cell);
            }
        }
        for (partners, lines) in self.partners.iter().zip(touched) {
            affected.extend(lines.iter().filter_map(|line| *partners.get(line.0 as usize)?));
        }
        affected.sort_unstable();
        affected.dedup();
        for cell in affected {
            let lines = self.cells.lines_of(cell);
            let of_cell = removed.binary_search_by_key(&cell, |loss| loss.cell);
            let of_lines = [0, 1].map(|side| {
                let found = touched[side].binary_search_by_key(&lines[side], |line| line.0);
                found.map_or(0.0, |at| touched[side][at].1)
            });
            let after = self.weigh(cell, of_cell.map_or(0.0, |at| removed[at].items), of_lines);
            total += Precise::from(after) - self.weigh(cell, 0.0, [0.0; 2]).into();
        }
        running.matched = total.value();
        if self.weight == Weight::Agreement {
            let [rows, cols] =
                [0, 1].map(|side| changed(&self.profile.lines[side], &changes[side]));
            running.paired_minima = paired_minima(&rows?, &cols?);
        }
        Ok(())
    }

    fn marks(&self, lines: [u32; 2]) -> [bool; 2] {
        Side::BOTH.map(|side| self.table.is_singletons(side, lines[side as usize]))
    }

    /// The weight of a cell, once it and its two lines have lost so many items.
    fn weigh(&self, cell: u32, lost: f64, lost_by_lines: [f64; 2]) -> f64 {
        let (lines, left) = (self.cells.lines_of(cell), self.cells.counts[cell as usize] - lost);
        let marks = self.marks(lines);
        let sizes = [0, 1].map(|side| {
            let size = self.table.sum(Side::BOTH[side], lines[side]) - lost_by_lines[side];
            if marks[side] { 1.0 } else { size }
        });
        let count = if marks.contains(&true) { 1.0 } else { left };
        if left > 0.0 { self.weight.of(Entry { lines, sizes, count, copies: 1.0 }) } else { 0.0 }
    }
}

/// The sizes, after some blocks have gone and others have come.
fn changed(sizes: &[Blocks], changes: &[Blocks]) -> Result<Vec<Blocks>> {
    let mut all = memory::with_capacity(sizes.len() + changes.len())?;
    all.extend(sizes);
    for &change in changes {
        match all.binary_search_by(|blocks: &Blocks| blocks.size.total_cmp(&change.size)) {
            Ok(at) => all[at].copies += change.copies,
            Err(at) => all.insert(at, change),
        }
    }
    all.retain(|blocks| blocks.size > 0.0 && blocks.copies > 0.0);
    Ok(all)
}
