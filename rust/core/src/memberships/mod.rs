//! Scores soft memberships: two matrices U and V of items by clusters.
//!
//! UUᵀ holds the chance that two items share a cluster, and is never formed. Every score comes
//! from sums over the rows, and from the small products UᵀU, VᵀV and UᵀV.

mod dense;
mod sparse;

use crate::exec::Progress;
use crate::stats::matching::{Link, heaviest};
use crate::{Error, Result, Runner};

/// The names of the scores, in the order in which they are reported.
pub const MEMBERSHIP_MEASURES: [&str; 3] = ["fuzzy_ari", "expected_ari", "accuracy"];

/// A row may add up to this, which leaves room for probabilities that were rounded.
const MOST_IN_A_ROW: f64 = 1.05 + 1e-6;
/// A difference below this share of its terms is rounding.
const ROUNDING: f64 = 1e-12;
/// Some minutes of work.
const MOST_STEPS: f64 = 1e11;
/// The rows from which the cost of the sparse route is judged.
const SAMPLED_ROWS: usize = 256;
/// Dense products do this many terms in the time of one sparse step.
const TERMS_PER_STEP: f64 = 12.0;
/// Dense products need the square of the width. Past this, that must not outgrow the input.
const MOST_FREE_WIDTH: usize = 1 << 13;

/// The values of a matrix, where they lie.
#[derive(Clone, Copy)]
pub enum Values<'a> {
    /// Row by row, or column by column.
    Narrow(&'a [f32], Order),
    /// The same, in full precision.
    Wide(&'a [f64], Order),
    /// Where each row starts, and the column and the value of each entry. No entry repeats.
    Sparse(&'a [usize], &'a [u32], &'a [f64]),
}

/// Which neighbours lie side by side.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Order {
    ByRow,
    ByColumn,
}

/// The memberships of one side.
#[derive(Clone, Copy)]
pub struct Memberships<'a> {
    /// Their values.
    pub values: Values<'a>,
    /// The numbers of items and clusters.
    pub shape: [usize; 2],
}

impl Memberships<'_> {
    fn is_sparse(&self) -> bool {
        matches!(self.values, Values::Sparse(..))
    }

    /// Visits the column and the value of each entry of a row.
    #[inline(always)]
    fn for_each_in(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        #[inline(always)]
        fn of_dense<T: Copy + Into<f64>>(
            values: &[T],
            order: Order,
            shape: [usize; 2],
            row: usize,
            mut visit: impl FnMut(usize, f64),
        ) {
            if order == Order::ByRow {
                let own = values[row * shape[1]..][..shape[1]].iter();
                own.enumerate().for_each(|(col, &value)| visit(col, value.into()));
            } else {
                (0..shape[1]).for_each(|col| visit(col, values[col * shape[0] + row].into()));
            }
        }
        match self.values {
            Values::Narrow(values, order) => of_dense(values, order, self.shape, row, visit),
            Values::Wide(values, order) => of_dense(values, order, self.shape, row, visit),
            Values::Sparse(starts, cols, values) => {
                (starts[row]..starts[row + 1]).for_each(|at| visit(cols[at] as usize, values[at]));
            }
        }
    }

    fn is_well_formed(&self) -> bool {
        let [rows, width] = self.shape;
        match self.values {
            Values::Narrow(values, _) => values.len() == rows * width,
            Values::Wide(values, _) => values.len() == rows * width,
            Values::Sparse(starts, cols, values) => {
                starts.len() == rows + 1
                    && starts.is_sorted()
                    && [cols.len(), values.len()] == [starts[rows]; 2]
                    && cols.iter().all(|&col| (col as usize) < width)
            }
        }
    }
}

/// What one row adds up to, what its squares do, and whether no value is negative or NaN.
type RowFacts = (f64, f64, bool);

/// Sums over the rows.
#[derive(Clone, Copy, Default)]
struct RowSums {
    /// Of the squared lengths `d` of each side's rows.
    lengths: [f64; 2],
    /// Of `d_u d_v`.
    length_products: f64,
    /// Of the larger of the two rows' sums.
    mass: f64,
}

impl RowSums {
    #[inline(always)]
    fn add_row(&mut self, row: usize, facts: [RowFacts; 2]) -> Result<()> {
        for (side, (sum, _, is_valid)) in ["true", "pred"].into_iter().zip(facts) {
            if !is_valid || sum > MOST_IN_A_ROW {
                let problem = if is_valid {
                    "adds up to more than 1"
                } else {
                    "has a negative or missing value"
                };
                return Err(Error::BadMembership { side, row, problem });
            }
        }
        let [u, v] = facts;
        self.add(Self { lengths: [u.1, v.1], length_products: u.1 * v.1, mass: u.0.max(v.0) });
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.lengths = [0, 1].map(|side| self.lengths[side] + other.lengths[side]);
        self.length_products += other.length_products;
        self.mass += other.mass;
    }
}

/// All that the scores are made of.
struct Sums {
    rows: RowSums,
    /// The sum of the squares of each side's column sums.
    columns: [f64; 2],
    /// The sums of the squares of UᵀU, VᵀV and UᵀV.
    products: [f64; 3],
    /// For each two clusters, the sum over the items of the lesser membership.
    common: Vec<Link>,
}

/// The scores, in the order of [`MEMBERSHIP_MEASURES`].
pub fn compare_memberships(
    sides: [Memberships; 2],
    progress: &Progress,
    runner: Runner,
) -> Result<[f64; 3]> {
    let ([items, other_items], widths) =
        (sides.map(|side| side.shape[0]), sides.map(|side| side.shape[1]));
    if items != other_items {
        return Err(Error::LengthMismatch(items, other_items));
    } else if !sides.iter().all(Memberships::is_well_formed) {
        return Err(Error::MalformedInput("the entries do not fit the shape"));
    }
    let width = widths[0] + widths[1];
    let dense_steps = (width as f64).powi(2) * (items as f64 / TERMS_PER_STEP + 1.0);
    let fits = width <= MOST_FREE_WIDTH.max(items) && dense_steps <= MOST_STEPS;
    let is_dense = fits && dense_steps <= sparse::guess_steps(sides);
    let gather = if is_dense { dense::sums } else { sparse::sums };
    let Sums { rows, columns: [su, sv], products: [uu, vv, x], common } =
        gather(sides, progress, runner)?;

    let matched = heaviest(&common, widths, runner)?.weight;
    let is_equal = matched >= rows.mass * (1.0 - ROUNDING);
    let adjusted = |found: f64, most: f64, chance: f64, scale: f64| {
        let score = (found - chance) / (most - chance);
        if most - chance > ROUNDING * scale { score.min(1.0) } else { f64::from(is_equal) }
    };
    let (n, [tu, tv]) = (items as f64, rows.lengths);
    let chance = (su - tu) * (sv - tv) / (n * (n - 1.0)).max(1.0);
    let expected =
        adjusted(x - rows.length_products, ((su - tu) + (sv - tv)) / 2.0, chance, su + sv);
    let (cu, cv) = (su / uu, sv / vv);
    let most = (cu * su + cv * sv) / 2.0;
    let fuzzy = adjusted(cu * cv * x, most, cu * cv * (chance + tu * tv / n), most);
    Ok([fuzzy, expected, if is_equal { 1.0 } else { matched / rows.mass }])
}
