//! Statistics that follow a table through small changes, for sweeps and deletions.
//!
//! Each is a sum over blocks (rows, columns or cells) of a function of the size. The sums hold 30
//! digits, so they do not drift, and their differences keep the digits that matter.

use num_bigint::BigInt;

use super::chance::{self, Margin};
use super::{Entropies, Moments, Needs, Pairs, Shape, Split, Stats, Weight};
use crate::math::{Precise, Remembered};
use crate::table::{Blocks, Side};
use crate::{Error, Result};

/// A kind of block. The first two are numbered as the sides are.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Rows,
    Cols,
    Cells,
    /// The one block of all items.
    Whole,
}

impl From<Side> for Part {
    fn from(side: Side) -> Self {
        if side == Side::True { Self::Rows } else { Self::Cols }
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    blocks: f64,
    /// The blocks of one item.
    singles: f64,
    squares: Precise,
    /// Of `size ln size`.
    logs: Precise,
}

/// Recent values of `size ln size`.
pub(crate) struct Logs(Remembered<Precise>);

impl Logs {
    pub fn new() -> Result<Self> {
        Remembered::new(12).map(Self)
    }
}

/// The sums. Whoever changes the table keeps up the public ones, if they are needed.
#[derive(Clone, Default)]
pub(crate) struct Running {
    needs: Needs,
    fractional: bool,
    total: f64,
    parts: [Sums; 4],
    /// The ordered pairs and triples of each kind of block, if the moments are needed.
    tuples: Option<Box<[[BigInt; 2]; 4]>>,
    pub majority: [Precise; 2],
    pub bcubed: [Precise; 2],
    pub model_cost: [Precise; 2],
    /// The terms of the expected mutual information, over lines of more than one item.
    pub shared_terms: Precise,
    /// The weight of a matching that is held fixed.
    pub matched: f64,
    pub paired_minima: f64,
}

impl Running {
    /// The sums of an empty table.
    pub fn new(needs: Needs, fractional: bool) -> Self {
        Self {
            needs,
            fractional,
            tuples: needs.has(Needs::MOMENTS).then(Box::default),
            ..Self::default()
        }
    }

    /// Adds blocks of one size. Negative copies take them away, and empty blocks do not count.
    #[inline]
    pub fn add(&mut self, part: Part, size: f64, copies: f64, logs: &mut Logs) {
        if size == 0.0 {
            return;
        }
        let sums = &mut self.parts[part as usize];
        sums.blocks += copies;
        sums.singles += if size == 1.0 { copies } else { 0.0 };
        let times = |x: Precise| {
            if copies == 1.0 {
                x
            } else if copies == -1.0 {
                -x
            } else {
                x * copies
            }
        };
        if self.needs.has(Needs::PAIRS) {
            sums.squares += times(Precise::times(size, size));
        }
        if self.needs.has(Needs::ENTROPIES) && size != 1.0 {
            sums.logs += times(logs.0.get(size, |size| Precise::from(size).ln() * size));
        }
        if let Some(tuples) = &mut self.tuples {
            Moments::add_tuples(&mut tuples[part as usize], Blocks { size, copies });
        }
    }

    pub fn set_total(&mut self, total: f64, logs: &mut Logs) {
        self.add(Part::Whole, self.total, -1.0, logs);
        self.total = total;
        self.add(Part::Whole, total, 1.0, logs);
    }

    /// The number of blocks of a kind.
    pub fn blocks(&self, part: Part) -> f64 {
        self.parts[part as usize].blocks
    }

    /// The statistics as they stand, with those that several formulas read worked out once.
    pub fn snapshot(&self) -> Snapshot<'_> {
        let lines = [self.blocks(Part::Rows), self.blocks(Part::Cols)];
        let shape = Shape {
            total: self.total,
            lines,
            filled: self.blocks(Part::Cells),
            fractional: self.fractional,
        };
        let (entropies, mutual) = if self.needs.has(Needs::ENTROPIES) {
            self.information(shape)
        } else {
            Default::default()
        };
        let pairs = if self.needs.has(Needs::PAIRS) { self.pairs(shape) } else { [0.0; 4] };
        Snapshot { running: self, shape, entropies, mutual, pairs }
    }

    /// What the shape says is zero is exactly zero.
    fn information(&self, shape: Shape) -> (Entropies, f64) {
        let [rows, cols, cells, whole] = self.parts.each_ref().map(|sums| sums.logs);
        let per_item =
            |sum: Precise, is_zero| if is_zero { 0.0 } else { (sum.value() / self.total).max(0.0) };
        let lines = [rows, cols];
        let marginal = [0, 1].map(|side| per_item(whole - lines[side], shape.lines[side] <= 1.0));
        let conditional =
            [1, 0].map(|other| per_item(lines[other] - cells, shape.lines[other] == shape.filled));
        let is_trivial = shape.lines[0].min(shape.lines[1]) <= 1.0;
        (Entropies { marginal, conditional }, per_item((whole - rows) - (cols - cells), is_trivial))
    }

    fn pairs(&self, shape: Shape) -> [f64; 4] {
        let [rows, cols, cells, whole] = self.parts.each_ref().map(|sums| sums.squares);
        let half = |sum: Precise, is_zero| if is_zero { 0.0 } else { (sum.value() / 2.0).max(0.0) };
        let is_trivial = shape.lines[0].min(shape.lines[1]) <= 1.0;
        let all_singles = self.parts[Part::Cells as usize].singles == shape.filled;
        [
            if all_singles { 0.0 } else { (cells - self.total.into()).value() / 2.0 },
            half(cols - cells, shape.lines[1] == shape.filled),
            half(rows - cells, shape.lines[0] == shape.filled),
            half((whole - rows) - (cols - cells), is_trivial),
        ]
    }
}

/// Running sums at one moment, as measures read them.
pub(crate) struct Snapshot<'a> {
    running: &'a Running,
    shape: Shape,
    entropies: Entropies,
    mutual: f64,
    pairs: [f64; 4],
}

impl Stats for Snapshot<'_> {
    fn shape(&self) -> Result<Shape> {
        Ok(self.shape)
    }

    fn entropies(&self) -> Result<Entropies> {
        Ok(self.entropies)
    }

    fn mutual_information(&self) -> Result<f64> {
        Ok(self.mutual)
    }

    fn expected(&self) -> Result<Split> {
        let Running { total, parts, shared_terms, .. } = self.running;
        let whole = parts[Part::Whole as usize].logs;
        let margins = [0, 1].map(|side| {
            let Sums { singles, logs, .. } = parts[side];
            // N times this is (N - singles) ln N - Σ size ln size, and `whole` is N ln N.
            let larger = whole * (total - singles) - logs * *total;
            let larger_entropy = (larger.value() / (total * total)).max(0.0);
            Margin { entropy: self.entropies.marginal[side], singles, larger_entropy }
        });
        Ok(chance::assemble(margins, (shared_terms.value() / total).max(0.0), *total))
    }

    fn model_cost(&self, side: Side) -> Result<f64> {
        Ok(self.running.model_cost[side as usize].value())
    }

    fn pairs(&self) -> Result<Pairs> {
        let [both, pred_only, true_only, neither] = self.pairs;
        if both < 0.0 {
            return Err(Error::NegativePairs);
        }
        Ok(Pairs { both, pred_only, true_only, neither, exact: None })
    }

    fn moments(&self) -> Result<Moments> {
        let [rows, cols, [shared, _], whole] = *self.running.tuples.clone().unwrap_or_default();
        Ok(Moments { shared, tuples: [rows, cols, whole] })
    }

    fn majority(&self, side: Side) -> Result<f64> {
        Ok(self.running.majority[side as usize].value())
    }

    fn matched(&self, _: Weight) -> Result<f64> {
        Ok(self.running.matched)
    }

    fn paired_minima(&self) -> Result<f64> {
        Ok(self.running.paired_minima)
    }

    fn bcubed(&self, side: Side) -> Result<f64> {
        Ok(self.running.bcubed[side as usize].value())
    }
}
