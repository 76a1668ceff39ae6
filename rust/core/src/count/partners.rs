//! Counts on the spot the items that lie in their row's largest cell.
//!
//! Clusterings mostly agree, so that is most of them, and only the others need sorting.

use std::hint::select_unpredictable;

use super::sample::Sample;
use crate::exec::simd::Level;
use crate::keys::{Key, Reader};
use crate::{Result, memory};

/// Partners are guessed from one item in this many.
const ITEMS_PER_SAMPLED: usize = 16;
/// Rows must be this few for their counters to stay in the cache, and large enough to be sampled.
const MOST_ROWS: usize = 1 << 16;
const LEAST_ITEMS_PER_ROW: usize = 2 * ITEMS_PER_SAMPLED;

/// The column that a row's items seem to prefer, as an offset, and the items that were found there.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Partner {
    pub col: u32,
    pub items: u32,
}

/// One for each row, without items; or none at all, if they would not pay.
pub(super) fn guess(
    sample: Sample,
    firsts: [Key; 2],
    rows: usize,
    level: Level,
) -> Result<Vec<Partner>> {
    if rows > MOST_ROWS.min(sample.items() / LEAST_ITEMS_PER_ROW) || sample.is_whole() {
        return Ok(Vec::new());
    }
    let mut partners: Vec<Partner> = memory::zeroed(rows)?;
    let [mut truth, mut pred] = sample.columns.map(|column| Reader::new(column, level));
    let (mut sampled, mut agreed) = (0, 0);
    for block in sample.blocks(sample.items() / ITEMS_PER_SAMPLED) {
        for (truth, pred) in truth.read(block.clone()).iter().zip(pred.read(block)) {
            let Some(vote) = partners.get_mut(truth.wrapping_sub(firsts[0]) as usize) else {
                continue;
            };
            // Boyer and Moore's vote for a majority.
            let (col, is_open) = (pred.wrapping_sub(firsts[1]) as u32, vote.items == 0);
            agreed += usize::from(vote.col == col);
            vote.col = select_unpredictable(is_open, col, vote.col);
            vote.items = vote.items + 2 * u32::from(vote.col == col) - 1;
            sampled += 1;
        }
    }
    partners.truncate(if 4 * agreed < sampled { 0 } else { rows });
    partners.iter_mut().for_each(|partner| partner.items = 0);
    Ok(partners)
}
