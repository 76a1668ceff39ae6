//! How many clusters a consensus may have, and how small they may be.

use crate::{Error, Result};

/// What the clusters must keep to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Exactly so many.
    pub clusters: Option<u32>,
    /// None with fewer items.
    pub min_size: u32,
    /// Whether an item that is alone is in no cluster. It then counts for neither limit.
    pub has_lone_items: bool,
}

impl Limits {
    /// Any partition will do.
    pub const NONE: Self = Self { clusters: None, min_size: 1, has_lone_items: false };

    /// The size of the smallest cluster that may be.
    pub(super) fn least(self) -> u32 {
        self.min_size.max(1 + u32::from(self.has_lone_items))
    }

    /// Whether so many items together are a cluster.
    #[inline]
    pub(super) fn counts(self, size: u32) -> bool {
        size > u32::from(self.has_lone_items)
    }

    #[inline]
    pub(super) fn is_too_small(self, size: u32) -> bool {
        self.counts(size) && size < self.min_size
    }

    #[inline]
    pub(super) fn are_set(self) -> bool {
        self.clusters.is_some() || self.counts(self.min_size.saturating_sub(1))
    }

    /// Whether some items may go from a cluster of one size to a cluster of another.
    #[inline]
    pub(super) fn allow(self, items: u32, [from, to]: [u32; 2]) -> bool {
        let count = |sizes: [u32; 2]| sizes.iter().filter(|&&size| self.counts(size)).count();
        let after = [from - items, to.saturating_add(items)];
        !after.iter().any(|&size| self.is_too_small(size))
            && (self.clusters.is_none() || count(after) == count([from, to]))
    }

    pub(super) fn check(self, items: u32) -> Result<()> {
        let clusters = self.clusters.unwrap_or((!self.has_lone_items).into());
        if u64::from(clusters) * u64::from(self.least()) > items.into() {
            return Err(Error::LimitsTooTight { clusters, size: self.least(), items });
        }
        Ok(())
    }
}
