//! The measures made of mutual information and its bounds.
//!
//! Each bound is the mutual information plus a gap, and the gap comes from the conditional
//! entropies. So nothing cancels, and no score can leave its range.

use super::{Average, Normalize, Scorer, share_of_bound, weighted_mean};
use crate::table::Side;
use crate::{Error, Result};

/// The joint entropy in its three parts, as observed or as expected by chance.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Split {
    pub mutual: f64,
    /// H(T|P) and H(P|T).
    pub conditional: [f64; 2],
}

impl Split {
    /// The bound less the mutual information.
    fn gap(self, average: Average) -> f64 {
        let (mutual, [x, y]) = (self.mutual, self.conditional);
        match average {
            Average::Min => x.min(y),
            Average::Arithmetic => weighted_mean(x, y, 1.0),
            Average::Max => x.max(y),
            Average::Joint => x + y,
            Average::Geometric => {
                let sum = (mutual + x).sqrt() * (mutual + y).sqrt() + mutual;
                if sum == 0.0 { 0.0 } else { mutual / sum * (x + y) + x.min(y) / sum * x.max(y) }
            }
        }
    }
}

impl Scorer<'_> {
    fn observed(self) -> Result<Split> {
        Ok(Split { mutual: self.mutual_information()?, conditional: self.entropies()?.conditional })
    }

    /// The mutual information as a share of itself plus a gap.
    fn share_with(self, gap: impl FnOnce(Split) -> f64) -> Result<f64> {
        let observed = self.observed()?;
        self.similarity(observed.mutual, observed.mutual + gap(observed))
    }

    /// The share of one side's entropy that the other explains: homogeneity, or completeness.
    pub(super) fn explained(self, side: Side) -> Result<f64> {
        if self.profile()?.shape[side as usize] == 1.0 {
            return Ok(1.0);
        }
        self.share_with(|split| split.conditional[side as usize])
    }

    pub(super) fn v_measure(self, beta: f64) -> Result<f64> {
        self.share_with(|split| weighted_mean(split.conditional[0], split.conditional[1], beta))
    }

    pub(super) fn normalized_mutual(self, average: Average) -> Result<f64> {
        self.share_with(|split| split.gap(average))
    }

    pub(super) fn distance(self, average: Average) -> Result<f64> {
        // Only the geometric gap uses the mutual information, and only beside a larger term.
        let entropies = self.entropies()?;
        Ok(Split { mutual: entropies.difference(), conditional: entropies.conditional }
            .gap(average))
    }

    pub(super) fn normalized_distance(self, average: Average) -> Result<f64> {
        let (gap, mutual) = (self.distance(average)?, self.entropies()?.difference());
        if gap + mutual == 0.0 {
            return Ok(1.0 - self.similarity(0.0, 0.0)?);
        }
        Ok(gap / (gap + mutual))
    }

    /// One less the adjusted mutual information.
    pub(super) fn adjusted_distance(self, average: Average) -> Result<f64> {
        let total = self.whole_total()?;
        if self.identical()? {
            return Ok(0.0);
        }
        // Against one cluster, or all singletons, every shuffle has the same mutual information.
        if self.profile()?.shape.iter().any(|&lines| lines == 1.0 || lines == total) {
            return Ok(1.0);
        }
        Ok(self.distance(average)? / self.expected()?.gap(average))
    }

    pub(super) fn variation(self, normalize: Normalize, unit: f64) -> Result<f64> {
        let (distance, total) = (self.distance(Average::Joint)?, self.table.total());
        let [rows, cols] = self.profile()?.shape;
        match normalize {
            Normalize::No => Ok(distance / unit),
            Normalize::ByItems if self.table.is_fractional() => {
                // Parts smaller than one item can take the distance past ln N.
                if total > 1.0 { Ok(distance / total.ln()) } else { Err(Error::TotalTooSmall) }
            }
            Normalize::ByItems => Ok(share_of_bound(distance, total.ln())),
            Normalize::ByClusters => Ok(share_of_bound(distance, 2.0 * rows.max(cols).ln())),
        }
    }

    pub(super) fn cluster_entropy(self) -> Result<f64> {
        Ok(share_of_bound(self.entropies()?.conditional[0], self.profile()?.shape[0].ln()))
    }
}
