//! The ratio estimates of a sample, with their bounds.

use super::Sample;
use crate::batch::{ABSENT, ALONE};
use crate::exec::sorted;
use crate::math::{Precise, f_measure, ratio};
use crate::stats::{Interval, student_quantile};
use crate::{Error, Result, Runner, memory};

/// Two precisions, each followed by its recall, and then their two F-measures.
pub const SAMPLE_MEASURES: [&str; 6] =
    ["pair_precision", "pair_recall", "bcubed_precision", "bcubed_recall", "pair_f", "bcubed_f"];

/// What one entity adds above and below the line of each of the four ratios.
type Terms = [[f64; 2]; 4];

/// The interval of each measure for one prediction, or for the first's less the second's.
pub fn estimates(
    sample: &Sample,
    predictions: &[&[u32]],
    level: f64,
    runner: Runner,
) -> Result<[Interval; 6]> {
    let entities = &sample.entities;
    let mut sampled = memory::collect(0..entities.len() as u32)?;
    sampled.retain(|&entry| entities[entry as usize] != ABSENT);
    let by_entity = |&entry: &u32| entities[entry as usize].into();
    let sampled = sorted(sampled.len(), |at| Ok(sampled[at]), by_entity, runner)?;
    let entity = |entry: &u32| entities[*entry as usize];
    let units = sampled.chunk_by(|a, b| entity(a) == entity(b) && entity(a) != ALONE);
    let all = runner
        .at_most(1)
        .map(predictions.iter(), |clusters| Ratios::new(sample, clusters, units.clone(), runner))?;
    let signed = |each: &dyn Fn(&Ratios) -> [f64; 6]| {
        let (first, second) = (each(&all[0]), all.get(1).map_or([0.0; 6], each));
        std::array::from_fn::<_, 6, _>(|score| first[score] - second[score])
    };
    let found = signed(&|each| each.scores(Terms::default()));
    let (mut variances, mut count) = ([0.0; 6], 0.0);
    for (unit, entries) in units.enumerate() {
        runner.check_at(unit)?;
        let first = entries[0] as usize;
        let copies = if entities[first] == ALONE { sample.records[first] } else { 1.0 };
        let unseen = if sample.has_chances { 1.0 - 1.0 / sample.weights[first] } else { 1.0 };
        let without = signed(&|each| each.scores(each.terms[unit]));
        (0..6).for_each(|x| variances[x] += copies * unseen * (without[x] - found[x]).powi(2));
        count += copies;
    }
    let quantile = student_quantile((1.0 - level) / 2.0, count - 1.0);
    let steps: Vec<_> = all.iter().map(|each| each.steps(sample)).collect();
    let mut intervals: [Interval; 6] = std::array::from_fn(|x| {
        let ([fall, rise], other) = (steps[0][x], steps.get(1).map_or([0.0; 2], |each| each[x]));
        let steps = [fall + other[1], rise + other[0]];
        Interval::allowing(found[x], variances[x].sqrt(), steps, quantile)
            .within([if all.len() == 1 { 0.0 } else { -1.0 }, 1.0])
    });
    if all.len() == 1 {
        let [lows, highs] =
            [0, 1].map(|end| with_f(std::array::from_fn(|x| intervals[x].bounds[end])));
        (4..6).for_each(|x| intervals[x].bounds = [lows[x], highs[x]]);
    }
    Ok(intervals)
}

/// The ratios of one prediction.
struct Ratios {
    /// Those of each entity, or of each record of an entry whose records are alone.
    terms: Vec<Terms>,
    sums: [[Precise; 2]; 4],
    /// The size of the cluster of a random pair, and that of a random record.
    usual_sizes: [f64; 2],
}

impl Ratios {
    fn new<'a>(
        sample: &Sample,
        clusters: &[u32],
        units: impl Iterator<Item = &'a [u32]>,
        runner: Runner,
    ) -> Result<Self> {
        if clusters.len() != sample.entities.len() {
            return Err(Error::LengthMismatch(sample.entities.len(), clusters.len()));
        }
        let last = clusters.iter().filter(|&&cluster| cluster != ALONE).max();
        let len = last.map_or(0, |&last| last as usize + 1);
        let (mut sizes, mut shared): (Vec<f64>, Vec<f64>) =
            (memory::zeroed(len)?, memory::zeroed(len)?);
        for (&cluster, records) in clusters.iter().zip(&sample.records) {
            sizes.get_mut(cluster as usize).into_iter().for_each(|size| *size += records);
        }
        let (mut terms, mut sums) = (Vec::new(), [[Precise::ZERO; 2]; 4]);
        for (step, entries) in units.enumerate() {
            runner.check_at(step)?;
            let (entity, weight) =
                (sample.entities[entries[0] as usize], sample.weights[entries[0] as usize]);
            let parts = entries
                .iter()
                .map(|&x| (clusters[x as usize] as usize, sample.records[x as usize]));
            for (cluster, records) in parts.clone().filter(|part| part.0 < len) {
                shared[cluster] += records;
            }
            let (a, mut own, mut copies) = (sample.size_of(entity), Terms::default(), 1.0);
            for (cluster, mut records) in parts.clone() {
                let (mut n, b) =
                    if cluster < len { (shared[cluster], sizes[cluster]) } else { (1.0, 1.0) };
                if entity == ALONE {
                    (n, copies, records) = (1.0, records, 1.0);
                }
                let each = [[n - 1.0, b - 1.0], [n - 1.0, a - 1.0], [n / b, 1.0], [n / a, 1.0]];
                let pairs = own.as_flattened_mut().iter_mut().zip(each.as_flattened());
                pairs.for_each(|(sum, term)| *sum += weight * records * term);
            }
            parts.filter(|part| part.0 < len).for_each(|part| shared[part.0] = 0.0);
            let pairs = sums.as_flattened_mut().iter_mut().zip(own.as_flattened());
            pairs.for_each(|(sum, &term)| *sum += Precise::times(term, copies));
            memory::push(&mut terms, own)?;
        }
        let [pairs, triples] =
            [1, 2].map(|power| sizes.iter().map(|b| b.powi(power) * (b - 1.0)).sum::<f64>());
        let usual_sizes = [ratio(triples, pairs), 1.0 + pairs / sample.total].map(|x| x.max(2.0));
        Ok(Self { terms, sums, usual_sizes })
    }

    /// The scores without the entity that has these terms.
    fn scores(&self, terms: Terms) -> [f64; 6] {
        with_f(std::array::from_fn(|score| {
            let [above, below] =
                [0, 1].map(|x| (self.sums[score][x] - terms[score][x].into()).value());
            ratio(above, below).min(1.0)
        }))
    }

    /// The fall and the rise of each score from one more entity that is all wrong, or all right.
    fn steps(&self, sample: &Sample) -> [[f64; 2]; 6] {
        let ([of_pairs, of_records], scores) = (self.usual_sizes, self.scores(Terms::default()));
        let added = [
            of_pairs * (of_pairs - 1.0) * sample.weight_of_size(of_pairs),
            of_records * sample.weight_of_size(of_records),
        ];
        let [lows, highs] = [0.0, 1.0].map(|extreme| {
            with_f(std::array::from_fn(|x| {
                let share = added[x / 2] / (added[x / 2] + self.sums[x][1].value());
                scores[x] + share * (extreme - scores[x])
            }))
        });
        std::array::from_fn(|x| [scores[x] - lows[x], highs[x] - scores[x]])
    }
}

fn with_f([a, b, c, d]: [f64; 4]) -> [f64; 6] {
    [a, b, c, d, f_measure(a, b), f_measure(c, d)]
}
