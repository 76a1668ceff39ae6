//! Makes the merges, and estimates the pair scores on the way from a labelled sample.

use super::Merges;
use super::clusters::Clusters;
use super::sweep::LOOK_AHEAD;
use crate::batch::ALONE;
use crate::exec::simd::prefetch;
use crate::math::{f_measure, ratio};
use crate::sample::Sample;
use crate::{Error, Result, Runner, memory};

/// Precision, recall and F, once each of the rising numbers of merges in `stops` is made.
///
/// Every sum only grows, so plain floats keep their digits.
pub fn sweep_sample(
    sample: &Sample,
    merges: &Merges,
    stops: &[u32],
    runner: Runner,
) -> Result<[Vec<f64>; 3]> {
    if sample.entities.len() != merges.items {
        return Err(Error::LengthMismatch(sample.entities.len(), merges.items));
    }
    merges.check_stops(stops)?;
    let mut clusters = Clusters::new(&sample.entities, &sample.records)?;
    let mut of_entity: Vec<f64> = memory::zeroed(sample.sizes.len())?;
    // What the sampled records of each cluster count for.
    let mut counted =
        memory::collect(sample.records.iter().zip(&sample.weights).map(|(n, w)| n * w))?;
    let (mut shared, mut predicted, mut real) = (0.0, 0.0, 0.0);
    for (item, &entity) in sample.entities.iter().enumerate().filter(|x| counted[x.0] > 0.0) {
        let within = counted[item] * (sample.records[item] - 1.0);
        predicted += within;
        if entity != ALONE {
            of_entity[entity as usize] = sample.weights[item];
            shared += within;
            real += counted[item] * (sample.size_of(entity) - 1.0);
        }
    }
    let [a, b, c] = [(); 3].map(|()| memory::with_capacity(stops.len()));
    let (mut columns, mut made) = ([a?, b?, c?], 0);
    for &stop in stops {
        for step in std::mem::replace(&mut made, stop as usize)..made {
            runner.check_at(step)?;
            if let Some(&later) = merges.pairs.get(step + LOOK_AHEAD) {
                clusters.prefetch(later);
                later.iter().for_each(|&cluster| prefetch(&counted, cluster as usize));
            }
            let pair = merges.pairs[step];
            let (sizes, [kept, joined]) =
                (pair.map(|x| clusters.column(x).size), pair.map(|x| x as usize));
            predicted += counted[kept] * sizes[1] + counted[joined] * sizes[0];
            counted[kept] += counted[joined];
            clusters
                .merge(pair, |entity, n, m| shared += 2.0 * n * m * of_entity[entity as usize])?;
        }
        let [precision, recall] = [predicted, real].map(|pairs| ratio(shared, pairs).min(1.0));
        let scores = [precision, recall, f_measure(precision, recall)];
        columns.iter_mut().zip(scores).for_each(|(column, score)| column.push(score));
    }
    Ok(columns)
}
