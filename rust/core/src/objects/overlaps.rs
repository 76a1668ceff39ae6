//! How the objects of one image overlap, by their intersection over union.

use crate::stats::matching::{Link, heaviest};
use crate::table::{Side, Table};
use crate::{Error, Result, Runner, memory};

/// A true object and a predicted one that meet.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    pub lines: [u32; 2],
    pub shared: f64,
    /// Without the pixels in void.
    pub union: f64,
}

impl Overlap {
    pub fn iou(self) -> f64 {
        self.shared / self.union
    }
}

/// The objects of a table without singletons.
pub struct Overlaps<'a> {
    pub(super) table: &'a Table,
    pub(super) is_object: [Vec<bool>; 2],
    /// The pixels of each column that lie in void.
    pub(super) hidden: Vec<f64>,
    pub(super) all: Vec<Overlap>,
}

impl<'a> Overlaps<'a> {
    /// Given which of its lines are background, and which rows are void.
    pub fn new(
        table: &'a Table,
        background: [&[bool]; 2],
        void: &[bool],
        runner: Runner,
    ) -> Result<Self> {
        let (sizes, cells) = (Side::BOTH.map(|side| table.sums(side)), table.cells(runner)?);
        if (0..2).any(|x| background[x].len() != sizes[x].len()) || void.len() != sizes[0].len() {
            return Err(Error::MalformedTable("there is not one mark for each row and column"));
        }
        let is_object = [
            memory::collect(background[0].iter().zip(void).map(|(a, b)| !(a | b)))?,
            memory::collect(background[1].iter().map(|marked| !marked))?,
        ];
        let mut hidden: Vec<f64> = memory::zeroed(sizes[1].len())?;
        for ([row, col], count) in cells.iter() {
            hidden[col as usize] += if void[row as usize] { count } else { 0.0 };
        }
        let mut all = memory::with_capacity(cells.counts.len())?;
        table.for_each_entry(runner, |cell| {
            let ([row, col], [a, b], shared) =
                (cell.lines.map(|x| x as usize), cell.sizes, cell.count);
            if is_object[0][row] && is_object[1][col] {
                let union = (a - shared + (b - hidden[col])).max(shared);
                all.push(Overlap { lines: cell.lines, shared, union });
            }
        })?;
        Ok(Self { table, is_object, hidden, all })
    }

    pub(super) fn size(&self, side: usize, line: usize) -> f64 {
        self.table.sums(Side::BOTH[side])[line]
    }

    /// The pixels that do not lie in void.
    pub(super) fn visible(&self, side: usize, line: usize) -> f64 {
        self.size(side, line) - if side == 1 { self.hidden[line] } else { 0.0 }
    }

    pub(super) fn objects(&self, side: usize) -> impl Iterator<Item = usize> {
        (0..self.is_object[side].len()).filter(move |&line| self.is_object[side][line])
    }

    /// Whether a prediction lies mostly in void, which excuses it if it has no match.
    pub(super) fn is_hidden(&self, col: usize) -> bool {
        2.0 * self.hidden[col] > self.size(1, col)
    }

    /// The most matches whose IoU reaches a threshold, with the largest total IoU of so many.
    pub(super) fn matches(&self, threshold: f64, runner: Runner) -> Result<Vec<Link>> {
        let mut passing = memory::with_capacity(self.all.len())?;
        passing.extend(self.all.iter().map(|x| (x.lines, x.iou())).filter(|x| x.1 >= threshold));
        if passing.iter().all(|link| link.1 > 0.5) {
            // No object can share more than half with two others.
            return Ok(passing);
        }
        // One more match outweighs any total of IoUs.
        let lines = self.is_object.each_ref().map(Vec::len);
        let bonus = passing.len().min(lines[0]).min(lines[1]) as f64;
        let weighted = memory::collect(passing.iter().map(|&(ends, iou)| (ends, bonus + iou)))?;
        let matched = heaviest(&weighted, lines, runner)?.links;
        memory::collect(matched.iter().map(|&link| passing[link as usize]))
    }
}
