//! Entropies and mutual information, as sums of terms that are never negative.

use std::array::from_fn;
use std::sync::LazyLock;

use super::{SizeStats, Stats, TableStats};
use crate::math::{CompensatedSum, ExactSum, Precise, cross, deviance, ln_ratio, mutual_deviances};
use crate::table::{Blocks, Side};
use crate::{Error, Result, memory};

/// Mutual information below this share of an entropy would lose two digits as a difference.
const SMALL_SHARE: f64 = 1.0 / 64.0;

/// The entropies of a table, in nats.
#[derive(Debug, Clone, Copy, Default)]
pub struct Entropies {
    /// H(T) and H(P).
    pub marginal: [f64; 2],
    /// H(T|P) and H(P|T).
    pub conditional: [f64; 2],
}

/// The joint entropy in its three parts, as observed or as expected by chance.
#[derive(Debug, Clone, Copy, Default)]
pub struct Split {
    /// The mutual information.
    pub mutual: f64,
    /// H(T|P) and H(P|T).
    pub conditional: [f64; 2],
}

impl Entropies {
    /// H(T, P), by a route that treats both sides alike.
    pub fn joint(&self) -> f64 {
        (self.marginal[0] + self.conditional[1]).max(self.marginal[1] + self.conditional[0])
    }

    /// Mutual information, with the absolute error of the smaller entropy.
    pub(crate) fn difference(&self) -> f64 {
        let least = |pair: [f64; 2]| pair[0].min(pair[1]);
        (least(self.marginal) - least(self.conditional)).max(0.0)
    }

    /// The same, if that is a small relative error too.
    pub(super) fn safe_difference(&self) -> Option<f64> {
        let least = SMALL_SHARE * self.marginal[0].min(self.marginal[1]);
        Some(self.difference()).filter(|&difference| difference >= least)
    }
}

/// The marginal and conditional entropies.
pub(super) fn entropies(stats: TableStats) -> Result<Entropies> {
    if !stats.table.is_fractional() {
        return of_sizes(stats.sizes()?);
    }
    let (profile, total) = (stats.profile()?, stats.table.total());
    let of_side = |side: Side| -> Result<[f64; 2]> {
        let mut all = Line::default();
        let own = &profile.lines[side as usize];
        own.iter().for_each(|blocks| all.add(blocks.size, blocks.copies, total));
        Ok([all.information(), ExactSum::of(line_information(stats, side.other())?)])
    };
    Ok(per_item([of_side(Side::True)?, of_side(Side::Pred)?], total))
}

/// The same for whole counts.
pub(super) fn of_sizes(SizeStats { profile, total, margins, .. }: SizeStats) -> Result<Entropies> {
    let [rows, cols] = &profile.lines;
    let conditional = refinements([cols, rows], &profile.cells);
    let of_side = |side: usize| -> Result<[f64; 2]> {
        let marginal = match margins {
            Some(margins) => margins[side].of(&profile.lines[side], total)?.information,
            None => information(&profile.lines[side], total),
        };
        Ok([marginal, conditional[side]])
    };
    Ok(per_item([of_side(0)?, of_side(1)?], total))
}

/// The entropy of lines of these sizes, times their total.
pub(super) fn information(sizes: &[Blocks], total: f64) -> f64 {
    refinements([&[Blocks { size: total, copies: 1.0 }]], sizes)[0]
}

fn per_item(sides: [[f64; 2]; 2], total: f64) -> Entropies {
    if total == 0.0 {
        return Entropies::default();
    }
    let [marginal, conditional] = [0, 1].map(|kind| sides.map(|side| side[kind] / total));
    Entropies { marginal, conditional }
}

/// For each line of a side, its sum times the entropy of its cells.
pub(super) fn line_information(stats: TableStats, side: Side) -> Result<Vec<f64>> {
    let sums = stats.table.sums(side);
    let mut lines = memory::collect(sums.iter().map(|_| Line::default()))?;
    stats.table.for_each_entry(stats.runner, |entry| {
        let line = entry.lines[side as usize];
        if !stats.table.is_singletons(side, line) {
            lines[line as usize].add(entry.count, entry.copies, entry.sizes[side as usize]);
        }
    })?;
    memory::collect(lines.iter().map(Line::information))
}

/// Mutual information, with a small relative error however small it is.
pub(super) fn mutual_information(stats: TableStats) -> Result<f64> {
    stats.entropies()?.safe_difference().map_or_else(|| mean_deviance(stats), Ok)
}

/// The same from the sizes alone, by sums of 30 digits, unless even those cancel.
pub(super) fn mutual_of_sizes(sizes: SizeStats, entropies: Entropies) -> Result<f64> {
    /// The sums are good to 1e-29 an item, which leaves 14 digits of this.
    const LEAST: f64 = 1e-15;
    if let Some(difference) = entropies.safe_difference() {
        return Ok(difference);
    }
    let logs = |sizes: &[Blocks]| {
        let of_blocks = |b: &Blocks| Precise::from(b.size).ln() * (b.size * b.copies);
        sizes.iter().map(of_blocks).sum::<Precise>()
    };
    let (profile, whole) = (sizes.profile, [Blocks { size: sizes.total, copies: 1.0 }]);
    let [rows, cols] = &profile.lines;
    let sum = (logs(&whole) - logs(rows)) - (logs(cols) - logs(&profile.cells));
    Some(sum.value() / sizes.total).filter(|&mutual| mutual >= LEAST).ok_or(Error::NeedsCells)
}

/// The deviance of all cells from independence, over the total. An empty cell's is its mean.
fn mean_deviance(stats: TableStats) -> Result<f64> {
    let total = stats.table.total();
    // A power of two, which scales exactly and keeps products of small fractions in range.
    let scale = (-total.log2().floor()).min(1000.0).exp2();
    let (mut deviances, mut means, mut products) = (ExactSum::default(), ExactSum::default(), 0);
    stats.table.for_each_entry(stats.runner, |entry| {
        let [count, a, b, n] =
            [entry.count, entry.sizes[0], entry.sizes[1], total].map(|x| x * scale);
        let mean = (a * b / n).max(f64::MIN_POSITIVE);
        deviances.add(entry.copies * deviance(count, mean, cross(count, n, a, b) / n));
        means.add(entry.copies * mean);
        products += u128::from(entry.sizes[0] as u64)
            * u128::from(entry.sizes[1] as u64)
            * u128::from(entry.copies as u64);
    })?;
    let profile = stats.profile()?;
    let empty_share = if !stats.table.is_fractional() {
        ((total as u128).pow(2) - products) as f64 / (total * total)
    } else if profile.filled < profile.shape[0] * profile.shape[1] {
        (1.0 - means.value() / (total * scale)).max(0.0)
    } else {
        0.0
    };
    Ok(deviances.value() / (total * scale) + empty_share)
}

/// `Σ b ln b - Σ n ln n`, where cutting blocks of the `coarse` sizes `b` gave the `fine` sizes `n`.
///
/// The two sums cancel, so this integrates instead. With `D(t) = Σ (b - t)₊ - Σ (n - t)₊`, the
/// difference is `∫ D(t) / t dt`. `D` is never negative, and is linear between neighbouring
/// sizes, with whole values there that are exact. Several coarse lists share the steps.
fn refinements<const N: usize>(mut coarse: [&[Blocks]; N], mut fine: &[Blocks]) -> [f64; N] {
    let larger = |size: f64, sizes: &&[Blocks]| match sizes.last() {
        Some(last) if last.size > size => last.size,
        _ => size,
    };
    let take = |sizes: &mut &[Blocks], size: f64| match sizes.split_last() {
        Some((last, rest)) if last.size == size => {
            *sizes = rest;
            last.copies
        }
        _ => 0.0,
    };
    let mut integrals: [CompensatedSum; N] = from_fn(|_| Default::default());
    let (mut upper, mut heights, mut slopes) = (0.0, [0.0; N], [0.0; N]);
    loop {
        let size = coarse.iter().fold(larger(0.0, &fine), larger);
        if size == 0.0 {
            break;
        } else if upper > 0.0 {
            let width = upper - size;
            let [down, up] = step_deviances(upper, size);
            for i in 0..N {
                let height = heights[i] + slopes[i] * width;
                integrals[i].add((height * down + heights[i] * up) / width);
                heights[i] = height;
            }
        }
        let in_fine = take(&mut fine, size);
        (0..N).for_each(|i| slopes[i] += take(&mut coarse[i], size) - in_fine);
        upper = size;
    }
    // Below the smallest size, D falls straight to D(0) = 0.
    from_fn(|i| {
        integrals[i].add(heights[i]);
        integrals[i].value()
    })
}

/// The deviance of each of two whole sizes from the other. Small tables ask for the same few.
#[inline(always)]
fn step_deviances(upper: f64, lower: f64) -> [f64; 2] {
    const SIZES: usize = 256;
    const WIDTHS: usize = 8;
    static SMALL: LazyLock<[[[f64; 2]; WIDTHS]; SIZES]> = LazyLock::new(|| {
        from_fn(|lower| from_fn(|width| mutual_deviances((lower + width) as f64, lower as f64)))
    });
    if lower < SIZES as f64 && upper - lower < WIDTHS as f64 {
        return SMALL[lower as usize][(upper - lower) as usize];
    }
    mutual_deviances(upper, lower)
}

/// Sums `n ln(sum / n)` over the parts `n` of a sum, which may be rounded.
///
/// A part that is most of the sum is held back, and its term is formed from the other parts.
#[derive(Default)]
struct Line {
    majority: f64,
    others: f64,
    terms: f64,
}

impl Line {
    fn add(&mut self, part: f64, copies: f64, sum: f64) {
        if part > 0.75 * sum {
            self.majority = part;
        } else {
            self.others += copies * part;
            self.terms += copies * part * ln_ratio(sum, part);
        }
    }

    fn information(&self) -> f64 {
        if self.majority == 0.0 {
            return self.terms;
        }
        self.terms + self.majority * (self.others / self.majority).ln_1p()
    }
}
