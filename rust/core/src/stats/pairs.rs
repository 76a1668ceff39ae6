//! Pairs of items, by where they are together.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{Stats, TableStats};
use crate::math::{ExactSum, Precise, cross, wide_cross};
use crate::table::{Blocks, Entry, Profile, Side, Sizes};
use crate::{Error, Result, memory};

/// Unordered pairs, by whether each side puts the two items together.
#[derive(Clone, Copy)]
pub struct Pairs {
    /// True positives.
    pub both: f64,
    /// False positives.
    pub pred_only: f64,
    /// False negatives.
    pub true_only: f64,
    /// True negatives.
    pub neither: f64,
    /// The same four, if they are known as integers.
    pub exact: Option<[i128; 4]>,
}

impl Pairs {
    /// How far agreement exceeds chance, times the number of pairs.
    pub(crate) fn determinant(self) -> f64 {
        match self.exact {
            Some([tp, fp, fn_, tn]) => wide_cross(tp, tn, fp, fn_),
            None => cross(self.both, self.neither, self.pred_only, self.true_only),
        }
    }

    /// The pairs that the truth puts together, and those that the prediction does.
    pub(crate) fn together(self) -> [f64; 2] {
        [self.both + self.true_only, self.both + self.pred_only]
    }

    /// The pairs that the truth keeps apart, and those that the prediction does.
    pub(crate) fn apart(self) -> [f64; 2] {
        [self.neither + self.pred_only, self.neither + self.true_only]
    }

    pub(crate) fn disagreements(self) -> f64 {
        self.pred_only + self.true_only
    }
}

pub(super) fn count(stats: TableStats) -> Result<Pairs> {
    if stats.table.is_fractional() {
        fractional_pairs(stats)
    } else {
        Ok(whole_pairs(stats.sizes()?.profile, stats.table.total()))
    }
}

pub(super) fn whole_pairs(profile: &Profile, total: f64) -> Pairs {
    let within = |blocks: &Blocks| {
        let size = i128::from(blocks.size as i64);
        i128::from(blocks.copies as i64) * size * (size - 1) / 2
    };
    let [tp, truth, pred]: [i128; 3] = [&profile.cells, &profile.lines[0], &profile.lines[1]]
        .map(|sizes| sizes.iter().map(within).sum());
    let all = within(&Blocks { size: total, copies: 1.0 });
    let exact = [tp, pred - tp, truth - tp, all - truth - pred + tp];
    let [both, pred_only, true_only, neither] = exact.map(|count| count as f64);
    Pairs { both, pred_only, true_only, neither, exact: Some(exact) }
}

fn fractional_pairs(stats: TableStats) -> Result<Pairs> {
    let pairs = |cell: Entry| cell.count * (cell.count - 1.0) / 2.0;
    let both = stats.sum_cells(|cell| pairs(cell).max(0.0))?
        - stats.sum_cells(|cell| (-pairs(cell)).max(0.0))?;
    if both < 0.0 {
        return Err(Error::NegativePairs);
    }
    // The other three are sums of products of cells, which differences of squares would lose
    // beside a giant cluster. Each cell is paired with those before it in its row and column.
    let mut seen = stats.table.zeroed_lines()?;
    let [mut true_only, mut pred_only, mut neither] = <[ExactSum; 3]>::default();
    let mut all_seen = 0.0;
    stats.table.for_each_entry(stats.runner, |entry| {
        let count = entry.count * entry.copies;
        let among_copies = count * (entry.copies - 1.0) / 2.0;
        let [in_row, in_col] = Side::BOTH.map(|side| {
            let line = entry.lines[side as usize];
            let seen = &mut seen[side as usize][line as usize];
            let pairs = count * std::mem::replace(seen, *seen + count) + among_copies;
            if stats.table.is_singletons(side, line) { 0.0 } else { pairs }
        });
        true_only.add(in_row);
        pred_only.add(in_col);
        neither.add((count * all_seen + among_copies - in_row - in_col).max(0.0));
        all_seen += count;
    })?;
    let (true_only, pred_only, neither) = (true_only.value(), pred_only.value(), neither.value());
    Ok(Pairs { both, pred_only, true_only, neither, exact: None })
}

/// The ordered pairs, weighted so that every class counts alike.
pub(crate) fn balanced_pairs(stats: TableStats) -> Result<Pairs> {
    /// Sums of 30 digits leave no more than this share of their terms where they should cancel.
    const ROUNDING: f64 = 1e-24;
    let table = stats.table;
    let mut shares = memory::collect(table.sums(Side::Pred).iter().map(|_| Precise::ZERO))?;
    let (mut both, mut squares) = (Precise::ZERO, Precise::ZERO);
    table.for_each_entry(stats.runner, |cell| {
        let ([_, col], [a, _], n) = (cell.lines, cell.sizes, cell.count);
        if !table.is_singletons(Side::Pred, col) {
            let share = Precise::from(n) / a.into();
            shares[col as usize] += share * cell.copies;
            squares += share * share * cell.copies;
            both += share * (n - 1.0) / (a - 1.0).max(1.0).into();
        }
    })?;
    let across = shares.iter().map(|&sum| sum * sum).sum::<Precise>();
    let rows = &stats.profile()?.lines[0];
    let classes: f64 = rows.iter().map(|blocks| blocks.copies).sum();
    let larger: f64 = rows.iter().filter(|blocks| blocks.size > 1.0).map(|b| b.copies).sum();
    let less = |whole: Precise, part: Precise| {
        Some((whole - part).value()).filter(|&rest| rest > ROUNDING * whole.value()).unwrap_or(0.0)
    };
    Ok(Pairs {
        both: both.value(),
        pred_only: less(across, squares),
        true_only: less(larger.into(), both),
        neither: less(Precise::times(classes, classes - 1.0) + squares, across),
        exact: None,
    })
}

/// Exact counts of pairs and triples, in which the variance of the shared pairs cancels badly.
#[derive(Clone, Default)]
pub struct Moments {
    /// The ordered pairs within cells.
    pub(super) shared: BigInt,
    /// The ordered pairs and triples within rows, within columns, and among all items.
    pub(super) tuples: [[BigInt; 2]; 3],
}

impl Moments {
    pub(super) fn of(profile: &Profile, total: f64) -> Self {
        let sum = |sizes: &Sizes| {
            let mut sums = Default::default();
            sizes.iter().for_each(|&blocks| Self::add_tuples(&mut sums, blocks));
            sums
        };
        let everything = vec![Blocks { size: total, copies: 1.0 }];
        let [shared, _] = sum(&profile.cells);
        Self { shared, tuples: [&profile.lines[0], &profile.lines[1], &everything].map(sum) }
    }

    /// Adds the ordered pairs and triples within some blocks. Negative copies take them away.
    pub(super) fn add_tuples(sums: &mut [BigInt; 2], blocks: Blocks) {
        let size = blocks.size as i64;
        let pairs = BigInt::from(blocks.copies as i64) * size * (size - 1);
        sums[1] += &pairs * (size - 2);
        sums[0] += pairs;
    }

    /// How many standard deviations the shared pairs lie above their mean over all shuffles.
    pub(crate) fn z_score(&self) -> f64 {
        // Two pairs coincide, share one item, or are disjoint.
        let [truth, pred, all] = self.tuples.each_ref().map(|[ordered_pairs, triples]| {
            let pairs: BigInt = ordered_pairs / 2;
            let disjoint = &pairs * (&pairs - 1) - triples;
            [pairs, triples.clone(), disjoint]
        });
        // Where all items have none of a kind, neither has a side, and the term is zero.
        let [pairs, triples, disjoint] = all.map(|count| count.max(1.into()));
        let [x, y, z] = [0, 1, 2].map(|kind| &truth[kind] * &pred[kind]);
        let common = &triples * &disjoint;
        let variance = &x * (&pairs - &x) * &common + pairs.pow(2) * (y * disjoint + z * triples);
        let excess = &self.shared / 2 * pairs - x;
        let [excess, common, variance] =
            [excess, common, variance].map(|n: BigInt| n.to_f64().unwrap_or(f64::NAN));
        if variance == 0.0 { 0.0 } else { excess * (common / variance).sqrt() }
    }
}
