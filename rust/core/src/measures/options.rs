//! The options that measures take.

/// Which bound on mutual information normalises it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Average {
    /// The smaller entropy.
    Min,
    /// The geometric mean of the entropies.
    Geometric,
    /// The arithmetic mean of the entropies.
    #[default]
    Arithmetic,
    /// The larger entropy.
    Max,
    /// The joint entropy.
    Joint,
}

/// What a distance is divided by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Normalize {
    /// Nothing.
    #[default]
    No,
    /// Its bound for this number of items.
    ByItems,
    /// Its bound for this number of clusters.
    ByClusters,
}

/// The options of all measures. Each measure reads only its own.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// The bound of the normalised and adjusted measures.
    pub average: Average,
    /// How much more completeness or recall counts; not negative.
    pub beta: f64,
    /// The natural logarithm of the base in which information is given.
    pub unit: f64,
    /// The scale of a distance.
    pub normalize: Normalize,
    /// Whether to count both directions.
    pub symmetric: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (average, normalize) = Default::default();
        Self { average, beta: 1.0, unit: 1.0, normalize, symmetric: false }
    }
}

/// An option that a measure reads, and the values that it takes there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// `average`, but not the joint entropy.
    Mean,
    /// `average`.
    Bound,
    /// `beta`. The measure is symmetric only where that is 1.
    Beta,
    /// `unit`.
    Base,
    /// `normalize`, by the number of items or not at all.
    Normalize,
    /// `normalize`, by either bound.
    Scale,
    /// `symmetric`, which makes the measure so.
    Symmetric,
}
