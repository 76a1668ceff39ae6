//! The sums of memberships in many clusters, of which each item has few.

use super::{MOST_STEPS, Memberships, RowSums, SAMPLED_ROWS, Sums};
use crate::exec::{Buckets, Progress, ranges};
use crate::math::ExactSum;
use crate::stats::matching::Link;
use crate::{Error, Result, Runner, memory};

/// Listing an entry by column, and fetching its row again, costs about this many steps.
const STEPS_PER_ENTRY: usize = 32;
const COLUMNS_PER_TASK: usize = 64;
/// Rows are added in blocks, so that rounding does not grow with their number.
const BLOCK_ROWS: usize = 1 << 10;

/// The entries of each row, or of each column: the other index, and the value.
type Entries = Buckets<(u32, f64)>;

pub(super) fn sums(sides: [Memberships; 2], progress: &Progress, runner: Runner) -> Result<Sums> {
    let (rows, lengths) = checked_rows(sides, runner)?;
    let [u, v] =
        [columns_of(sides[0], lengths[0], runner)?, columns_of(sides[1], lengths[1], runner)?];
    let column_sum = |entries: &[(u32, f64)]| ExactSum::of(entries.iter().map(|entry| entry.1));
    let columns =
        [&u, &v].map(|side| ExactSum::of(side.iter().map(|entries| column_sum(entries).powi(2))));
    let mut products = [0.0; 3];
    let mut common = Vec::new();
    for (step, (left, right)) in
        [(&u, sides[0]), (&v, sides[1]), (&u, sides[1])].into_iter().enumerate()
    {
        (products[step], common) =
            product(left, right, step == 2, runner.for_steps(8 * (lengths[0] + lengths[1])))?;
        progress.reach(step + 1, 3);
    }
    Ok(Sums { rows, columns, products, common })
}

/// What [`sums`] would cost, judged by some rows.
pub(super) fn guess_steps(sides: [Memberships; 2]) -> f64 {
    let items = sides[0].shape[0];
    let rows = (0..items).step_by(items.div_ceil(SAMPLED_ROWS).max(1));
    let steps = rows.clone().map(|row| {
        let mut filled = [0; 2];
        (0..2).for_each(|x| sides[x].for_each_in(row, |_, y| filled[x] += usize::from(y != 0.0)));
        steps_of_row(sides, filled) + (STEPS_PER_ENTRY * (filled[0] + filled[1])) as f64
    });
    steps.sum::<f64>() * items as f64 / rows.len().max(1) as f64
}

/// Each entry meets a whole row, and a dense row is read with its zeros.
fn steps_of_row(sides: [Memberships; 2], filled: [usize; 2]) -> f64 {
    let [u, v] = [0, 1].map(|x| if sides[x].is_sparse() { filled[x] } else { sides[x].shape[1] });
    (filled[0] * (u + v) + filled[1] * v) as f64
}

/// The sums over the rows, and how many entries of each side are not zero.
fn checked_rows(sides: [Memberships; 2], runner: Runner) -> Result<(RowSums, [usize; 2])> {
    let (mut all, mut lengths, mut steps) = (RowSums::default(), [0; 2], 0.0);
    u32::try_from(sides[0].shape[0]).map_err(|_| Error::TooManyItems)?;
    for block in ranges(0..sides[0].shape[0], BLOCK_ROWS) {
        runner.check()?;
        let mut sums = RowSums::default();
        for row in block {
            let (mut facts, mut filled) = ([(0.0, 0.0, true); 2], [0; 2]);
            for (side, (sum, squares, is_valid)) in facts.iter_mut().enumerate() {
                sides[side].for_each_in(row, |_, value| {
                    (*sum, *squares, *is_valid) =
                        (*sum + value, *squares + value * value, *is_valid && value >= 0.0);
                    filled[side] += usize::from(value != 0.0);
                });
                lengths[side] += filled[side];
            }
            sums.add_row(row, facts)?;
            steps += steps_of_row(sides, filled);
        }
        all.add(sums);
    }
    if steps > MOST_STEPS { Err(Error::TooManyMemberships(steps)) } else { Ok((all, lengths)) }
}

fn columns_of(side: Memberships, len: usize, runner: Runner) -> Result<Entries> {
    let mut entries = memory::with_capacity(len)?;
    for row in 0..side.shape[0] {
        runner.check_at(64 * row + 63)?;
        // Bounded, since another thread may write to the values.
        side.for_each_in(row, |col, value| {
            if value > 0.0 && value <= 2.0 && entries.len() < len {
                entries.push((col as u32, (row as u32, value)));
            }
        });
    }
    Buckets::new(side.shape[1], entries.iter().copied(), runner)
}

/// The sum of the squares of a product, row by row, and perhaps what its clusters have in common.
fn product(
    left: &Entries,
    right: Memberships,
    has_links: bool,
    runner: Runner,
) -> Result<(f64, Vec<Link>)> {
    let width = right.shape[1];
    let parts = runner.map_with(
        ranges(0..left.len(), COLUMNS_PER_TASK),
        || Ok((memory::zeroed::<[f64; 2]>(width)?, memory::with_capacity::<u32>(width)?)),
        |(sums, met), clusters| {
            let (mut squares, mut links) = (0.0, Vec::new());
            for cluster in clusters {
                for (step, &(item, own)) in left[cluster].iter().enumerate() {
                    runner.check_at(64 * step + 63)?;
                    right.for_each_in(item as usize, |col, value| {
                        if value > 0.0 {
                            let [product, least] = &mut sums[col];
                            met.extend((*least == 0.0).then_some(col as u32));
                            (*product, *least) = (*product + own * value, *least + own.min(value));
                        }
                    });
                }
                links.try_reserve(met.len() * usize::from(has_links))?;
                for col in met.drain(..) {
                    let [product, least] = std::mem::take(&mut sums[col as usize]);
                    squares += product * product;
                    links.extend(has_links.then_some(([cluster as u32, col], least)));
                }
            }
            Ok((squares, links))
        },
    )?;
    let squares = parts.iter().map(|part| part.0).sum();
    Ok((squares, memory::joined(memory::collect(parts.into_iter().map(|part| part.1))?)?))
}
