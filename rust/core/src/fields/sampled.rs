//! Estimates the scores on all records from a truth that covers only some whole entities.

use crate::math::{Precise, ratio};
use crate::stats::Interval;
use crate::table::{Side, Table};
use crate::{Error, Result, Runner, memory};

/// How the entities were drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sampling {
    /// Each with the same chance.
    Uniform,
    /// With a chance in proportion to their size, by drawing records.
    BySize,
}

/// What one entity adds above and below the line of each score.
type Terms = [[f64; 2]; 4];

const NAMES: [&str; 4] = ["pair_precision", "pair_recall", "bcubed_precision", "bcubed_recall"];

/// The interval of each score, under its name. The records of the rows that are marked as
/// `unsampled` count only in the sizes of the clusters.
pub fn estimates(
    table: &Table,
    unsampled: &[bool],
    sampling: Sampling,
    level: f64,
    runner: Runner,
) -> Result<[(&'static str, Interval); 4]> {
    if table.is_fractional() {
        return Err(Error::NeedsWholeWeights);
    } else if unsampled.len() != table.sums(Side::True).len() {
        return Err(Error::MalformedTable("there is not one mark for each row"));
    }
    // Each row, and after those each cell of singletons, with the number of entities that it is.
    let mut units: Vec<(Terms, f64)> = memory::zeroed(unsampled.len())?;
    let mut room = Ok(());
    table.for_each_entry(runner, |cell| {
        let (row, n, [a, b]) = (cell.lines[0], cell.count, cell.sizes);
        if unsampled[row as usize] {
            return;
        }
        let weight = if sampling == Sampling::BySize { n / a } else { n };
        let terms = [[n - 1.0, b - 1.0], [n - 1.0, a - 1.0], [n / b, 1.0], [n / a, 1.0]]
            .map(|pair| pair.map(|x| x * weight));
        if table.is_singletons(Side::True, row) {
            room = room.clone().and(memory::push(&mut units, (terms, cell.copies)));
        } else {
            let (sums, entities) = &mut units[row as usize];
            sums.as_flattened_mut()
                .iter_mut()
                .zip(terms.as_flattened())
                .for_each(|(sum, term)| *sum += cell.copies * term);
            *entities = 1.0;
        }
    })?;
    room?;
    units.retain(|unit| unit.1 > 0.0);
    let entities: f64 = units.iter().map(|unit| unit.1).sum();
    if entities < Interval::LEAST_UNITS {
        return Err(Error::TooFewEntities(entities as u64));
    }
    Ok(std::array::from_fn(|score| {
        let sums = [0, 1].map(|part| {
            units
                .iter()
                .map(|(terms, copies)| Precise::times(terms[score][part], *copies))
                .sum::<Precise>()
        });
        let less = |terms: [f64; 2]| {
            ratio((sums[0] - terms[0].into()).value(), (sums[1] - terms[1].into()).value()).min(1.0)
        };
        let without = units.iter().map(|(terms, copies)| (less(terms[score]), *copies));
        (NAMES[score], Interval::of(less([0.0; 2]), without, 0.0, level, [0.0, 1.0]))
    }))
}
