//! Everything that can go wrong, in words that suit the library's users.

/// The result of any fallible operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a table could not be made or scored.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("not enough memory for the table and its working space")]
    OutOfMemory,
    #[error("interrupted")]
    Interrupted,
    #[error("inconsistent numbers of samples: [{0}, {1}]")]
    LengthMismatch(usize, usize),
    #[error("must be finite and non-negative, but holds {0}; correct or leave out those items")]
    BadWeight(f64),
    #[error("the total is above 2**53, past which counts are not exact; scale the counts down")]
    TotalTooLarge,
    #[error("more than 2**32 - 2 distinct labels on one side; score a sample of the items")]
    TooManyLabels,
    #[error("more entries than 32 bits can index; score a sample of the items")]
    TooManyItems,
    #[error("this measure needs the whole table, and cannot be updated step by step")]
    NeedsTable,
    #[error("this needs the cells of the table, which a summary does not have")]
    NeedsCells,
    #[error(
        "the sums that the engine gave for rows, columns and cells disagree; if it tells labels or \
         groups apart by a collation, convert them to plain text first"
    )]
    UnequalTotals,
    #[error("its buffers are malformed: {0}; check the program that made them")]
    MalformedInput(&'static str),
    #[error("the labels changed while they were read; pass a copy")]
    LabelsChanged,
    #[error("row {0} {1}")]
    BadRow(usize, &'static str),
    #[error("no items are left to score: every one was dropped or has no weight")]
    NoItems,
    #[error("no two items share a class, so there is no pair to score")]
    NoPairs,
    #[error("an interval needs at least 5 units (items, or groups), but there are {0}; add more")]
    TooFewUnits(u64),
    #[error(
        "past 2**40 items, leaving one out changes a score by less than its rounding; \
         pass the units that were sampled as groups"
    )]
    TooManyUnits,
    #[error(
        "this measure is computed anew for each distinct deletion, of which there are {0}, past \
         the limit of 2,000; choose a pair, entropy or B-cubed measure, or pass fewer groups"
    )]
    TooManyDeletions(usize),
    #[error("this needs whole weights, which count items; round the weights, or leave them out")]
    NeedsWholeWeights,
    #[error("neither side has an entity, so there is nothing to score")]
    NoEntities,
    #[error("an estimate needs at least 5 sampled entities, but labels_true has {0}; label more")]
    TooFewEntities(u64),
    #[error("sampling holds {0} for a labelled record; give each one's chance, in (0, 1]")]
    BadChance(f64),
    #[error(
        "sampling holds both {0:.6} and {1:.6} for one entity; give each record its entity's \
         chance of being in the sample"
    )]
    UnequalChances(f64, f64),
    #[error(
        "n_draws is {draws}, but {entities} entities were sampled; give the number of records \
         that were drawn, repeats included"
    )]
    TooFewDraws { draws: u64, entities: u64 },
    #[error(
        "the two releases share no item; give each item the same id in both, or its two labels \
         at the same position"
    )]
    NoSharedItems,
    #[error(
        "the two releases group their shared items alike, so there is no pair to judge, and \
         neither is better"
    )]
    EqualReleases,
    #[error(
        "the limits ask for {clusters} cluster(s) of at least {size} item(s), but the runs label \
         only {items}; ask for fewer clusters or smaller ones"
    )]
    LimitsTooTight { clusters: u32, size: u32, items: u32 },
    #[error("n_items is {given}, but the groups hold {seen} items; raise it, or leave it out")]
    TooFewItems { given: u64, seen: u64 },
    #[error(
        "{0} would take {1:.0e} steps on these covers, past the limit of 1e11, since some items \
         are in very many groups; leave those items out, or name only the other measures"
    )]
    TooEntangled(&'static str, f64),
    #[error("labelings[{0}] labels fewer than two items; leave that run out")]
    TooFewLabelled(usize),
    #[error(
        "memberships_{side} {problem} in row {row}; pass probabilities, such as the softmax of \
         scores or logits, with a row for each item"
    )]
    BadMembership { side: &'static str, row: usize, problem: &'static str },
    #[error(
        "these memberships would take {0:.0e} steps, past the limit of 1e11, since items are each \
         in very many clusters; set the smallest values to zero, and pass a sparse matrix"
    )]
    TooManyMemberships(f64),
    #[error("the cells do not describe a table: {0}")]
    MalformedTable(&'static str),
    #[error(
        "an item that is made a singleton has a fractional weight; give such items whole \
         weights, or leave them out"
    )]
    FractionalSingleton,
    #[error(
        "this measure needs whole counts, but the table was given fractions; use whole weights, \
         or a measure that does not correct for chance, such as NMI"
    )]
    NeedsWholeCounts,
    #[error(
        "this table of fractions has a negative number of pairs, as a table of probabilities \
         does; multiply it by the number of items"
    )]
    NegativePairs,
    #[error(
        "normalize='log_n' needs a total above 1; multiply the table of fractions by the number \
         of items, or use normalize='log_k'"
    )]
    TotalTooSmall,
    #[error(
        "labelings {first} and {second} both label {shared} item(s), and at least {needed} are \
         needed; leave one of them out, or drop less by `missing` and `ignore`"
    )]
    NoOverlap { first: usize, second: usize, shared: usize, needed: usize },
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

impl From<hashbrown::TryReserveError> for Error {
    fn from(_: hashbrown::TryReserveError) -> Self {
        Self::OutOfMemory
    }
}
