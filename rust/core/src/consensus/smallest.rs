//! The smallest cluster, while items move.
//!
//! Under limits, items that fit nowhere do least harm there. A pass judges them against tables
//! that stand still, so all would pick the same one, and it would take a pass to fill each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tables::Tables;
use crate::Result;

/// Sizes and their clusters. An entry is stale once its cluster has another size.
#[derive(Default)]
pub(super) struct Smallest(BinaryHeap<Reverse<(u32, u32)>>);

impl Smallest {
    pub fn note(&mut self, cluster: u32, size: u32) -> Result<()> {
        self.0.try_reserve(1)?;
        self.0.push(Reverse((size, cluster)));
        Ok(())
    }

    /// Of those that were noted at their present size.
    pub fn other_than(&mut self, own: u32, tables: &Tables) -> Option<u32> {
        let (mut set_aside, mut found) = (None, None);
        while let Some(&Reverse((size, cluster))) = self.0.peek() {
            if tables.size(cluster) == size {
                if cluster != own {
                    found = Some(cluster);
                    break;
                }
                set_aside = Some(Reverse((size, cluster)));
            }
            self.0.pop();
        }
        self.0.extend(set_aside);
        found
    }
}
