//! What one labeling brings to each of its tables, when it is scored against many others.

use std::cell::{RefCell, RefMut};

use super::nodes::{self, Node};
use super::{entropy_part, split_singles};
use crate::math::Remembered;
use crate::stats::entropy::information;
use crate::table::Sizes;
use crate::{Result, memory};

/// Keeps what follows from the sizes of one side, for as long as those stay the same.
#[derive(Default)]
pub(crate) struct MarginCache(RefCell<Option<KnownMargin>>);

pub(crate) struct KnownMargin {
    sizes: Sizes,
    /// The entropy, times the total.
    pub information: f64,
    pub(super) larger_entropy: f64,
    pub(super) nodes: Vec<Node>,
    /// For a line of the other side, by its size, the sum of its terms over this side.
    pub(super) sums: Remembered<f64>,
}

impl MarginCache {
    pub(crate) fn of(&self, sizes: &Sizes, total: f64) -> Result<RefMut<'_, KnownMargin>> {
        let mut known = self.0.borrow_mut();
        if known.as_ref().is_none_or(|margin| margin.sizes != *sizes) {
            *known = Some(KnownMargin {
                sizes: memory::collect(sizes.iter().copied())?,
                information: information(sizes, total),
                larger_entropy: entropy_part(split_singles(sizes).1, total),
                nodes: nodes::of(split_singles(sizes).1)?,
                sums: Remembered::new(7)?,
            });
        }
        Ok(RefMut::map(known, |known| known.as_mut().expect("it has just been made")))
    }
}
