//! What the parts of the matching share.

use bytemuck::Zeroable;

/// In place of a line, or of a step.
pub(super) const NONE: u32 = u32::MAX;

/// An edge, as its seeker sees it.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Edge {
    /// Below 2^61.
    pub weight: i64,
    pub target: u32,
    /// The caller's name for the edge.
    pub id: u32,
}

impl Edge {
    /// The target of a seeker's edge, and the edge as that sees it.
    pub fn reversed((seeker, edge): (usize, Self)) -> (u32, Self) {
        (edge.target, Self { target: seeker as u32, ..edge })
    }
}
