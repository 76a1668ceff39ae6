//! The measures made of mutual information and its bounds.
//!
//! Each bound is the mutual information plus a gap, and the gap comes from the conditional
//! entropies. So nothing cancels, and no score can leave its range.

use super::Value::Real;
use super::spec::{DISTANCE, FROM_ZERO, SIMILARITY, UP_TO_ONE};
use super::{
    Average, Normalize, Setting, Spec, share_of_bound, similarity, unbounded_below, weighted_mean,
};
use crate::math::Precise;
use crate::stats::description::urn_saving;
use crate::stats::{Needs, SizeStats, Split, Stats};
use crate::table::{Blocks, Side};
use crate::{Error, Result};

pub(super) const SPECS: &[Spec] = &[
    Spec {
        name: "mutual_info_score",
        definition: "I",
        range: FROM_ZERO,
        settings: &[Setting::Base],
        needs: Needs::ENTROPIES,
        formula: |s, o| Ok(Real(s.mutual_information()? / o.unit)),
        ..SIMILARITY
    },
    Spec {
        name: "expected_mutual_information",
        definition: "EMI, the mean of I over all shuffles",
        better: None,
        range: FROM_ZERO,
        settings: &[Setting::Base],
        needs: Needs::CHANCE,
        formula: |s, o| Ok(Real(s.expected()?.mutual / o.unit)),
        ..SIMILARITY
    },
    Spec {
        name: "homogeneity_score",
        definition: "h = 1 - H(T|P) / H(T); 1 if R = 1",
        symmetric: false,
        needs: Needs::ENTROPIES,
        formula: |s, _| explained(s, Side::True).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "completeness_score",
        definition: "c = 1 - H(P|T) / H(P); 1 if C = 1",
        symmetric: false,
        needs: Needs::ENTROPIES,
        formula: |s, _| explained(s, Side::Pred).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "v_measure_score",
        definition: "(1 + β) h c / (β h + c)",
        settings: &[Setting::Beta],
        needs: Needs::ENTROPIES,
        formula: |s, o| v_measure(s, o.beta).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "normalized_mutual_info_score",
        definition: "I / B, by default arithmetic",
        settings: &[Setting::Bound],
        needs: Needs::ENTROPIES,
        formula: |s, o| share_with(s, |split| gap(split, o.average)).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "adjusted_mutual_info_score",
        definition: "(I - EMI) / (B - EMI), by default arithmetic",
        range: UP_TO_ONE,
        settings: &[Setting::Mean],
        needs: Needs::CHANCE,
        formula: |s, o| adjusted_mutual(s, o.average).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "reduced_mutual_info_score",
        definition: "RMI = (L(the row sums as one column) - L(table)) / N",
        symmetric: false,
        range: [f64::NEG_INFINITY, f64::INFINITY],
        settings: &[Setting::Base],
        needs: Needs::WHOLE_SIZES,
        formula: |s, o| Ok(Real(reduced_mutual(s)? / o.unit)),
        ..SIMILARITY
    },
    Spec {
        name: "normalized_reduced_mutual_info_score",
        definition: "RMI(T, P) / RMI(T, T)",
        symmetric: false,
        range: UP_TO_ONE,
        settings: &[Setting::Symmetric],
        needs: Needs::WHOLE_SIZES,
        formula: |s, o| normalized_reduced_mutual(s, o.symmetric).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "information_distance",
        definition: "B - I, by default max",
        range: FROM_ZERO,
        settings: &[Setting::Bound, Setting::Base],
        needs: Needs::ENTROPIES,
        formula: |s, o| Ok(Real(distance(s, o.average)? / o.unit)),
        ..DISTANCE
    },
    Spec {
        name: "normalized_information_distance",
        definition: "1 - I / B, by default max",
        settings: &[Setting::Bound],
        needs: Needs::ENTROPIES,
        formula: |s, o| normalized_distance(s, o.average).map(Real),
        ..DISTANCE
    },
    Spec {
        name: "adjusted_information_distance",
        definition: "1 - AMI, by default max",
        range: FROM_ZERO,
        settings: &[Setting::Mean],
        needs: Needs::CHANCE,
        formula: |s, o| adjusted_distance(s, o.average).map(Real),
        ..DISTANCE
    },
    Spec {
        name: "variation_of_information",
        definition: "H(T|P) + H(P|T)",
        range: FROM_ZERO,
        settings: &[Setting::Scale, Setting::Base],
        needs: Needs::ENTROPIES,
        formula: |s, o| variation(s, o.normalize, o.unit).map(Real),
        ..DISTANCE
    },
    Spec {
        name: "normalized_variation_of_information",
        definition: "1 - I / H(T,P)",
        needs: Needs::ENTROPIES,
        formula: |s, _| normalized_distance(s, Average::Joint).map(Real),
        ..DISTANCE
    },
    Spec {
        name: "cluster_entropy",
        definition: "H(T|P) / ln R; 0 if R = 1",
        symmetric: false,
        needs: Needs::ENTROPIES,
        formula: |s, _| cluster_entropy(s).map(Real),
        ..DISTANCE
    },
    Spec {
        name: "dom_q0",
        definition: "H(T|P) + cost(column sums)",
        symmetric: false,
        range: FROM_ZERO,
        settings: &[Setting::Base],
        needs: Needs::MODEL_COST,
        formula: |s, o| Ok(Real(dom_q0(s)? / o.unit)),
        ..DISTANCE
    },
    Spec {
        name: "dom_q2_score",
        definition: "cost(row sums) / Q0; 1 if R = 1",
        symmetric: false,
        needs: Needs::MODEL_COST,
        formula: |s, _| dom_q2(s).map(Real),
        ..SIMILARITY
    },
];

/// The bound less the mutual information.
fn gap(split: Split, average: Average) -> f64 {
    let (mutual, [x, y]) = (split.mutual, split.conditional);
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

/// The mutual information as a share of itself plus a gap.
fn share_with(stats: &dyn Stats, gap: impl FnOnce(Split) -> f64) -> Result<f64> {
    let (mutual, conditional) = (stats.mutual_information()?, stats.entropies()?.conditional);
    similarity(stats, mutual, mutual + gap(Split { mutual, conditional }))
}

/// The share of one side's entropy that the other explains: homogeneity, or completeness.
fn explained(stats: &dyn Stats, side: Side) -> Result<f64> {
    if stats.shape()?.lines[side as usize] == 1.0 {
        return Ok(1.0);
    }
    share_with(stats, |split| split.conditional[side as usize])
}

fn v_measure(stats: &dyn Stats, beta: f64) -> Result<f64> {
    share_with(stats, |split| weighted_mean(split.conditional[0], split.conditional[1], beta))
}

fn distance(stats: &dyn Stats, average: Average) -> Result<f64> {
    // Only the geometric gap uses the mutual information, and only beside a larger term.
    let entropies = stats.entropies()?;
    Ok(gap(Split { mutual: entropies.difference(), conditional: entropies.conditional }, average))
}

fn normalized_distance(stats: &dyn Stats, average: Average) -> Result<f64> {
    let (gap, mutual) = (distance(stats, average)?, stats.entropies()?.difference());
    if gap + mutual == 0.0 {
        return Ok(1.0 - similarity(stats, 0.0, 0.0)?);
    }
    Ok(gap / (gap + mutual))
}

/// The adjusted mutual information, where an edge rule gives it.
fn adjusted_by_rule(stats: &dyn Stats) -> Result<Option<f64>> {
    let shape = stats.shape()?;
    // Against one cluster, or all singletons, every shuffle has the same mutual information.
    let is_trivial = shape.lines.iter().any(|&lines| lines == 1.0 || lines == shape.total);
    Ok(if shape.is_identical() { Some(1.0) } else { is_trivial.then_some(0.0) })
}

fn adjusted_distance(stats: &dyn Stats, average: Average) -> Result<f64> {
    match adjusted_by_rule(stats)? {
        Some(score) => Ok(1.0 - score),
        None => Ok(distance(stats, average)? / gap(stats.expected()?, average)),
    }
}

fn adjusted_mutual(stats: &dyn Stats, average: Average) -> Result<f64> {
    if let Some(score) = adjusted_by_rule(stats)? {
        return Ok(score);
    }
    let expected = stats.expected()?;
    let room = gap(expected, average);
    // Of the two forms, the one that subtracts the smaller numbers keeps more digits.
    if stats.entropies()?.difference().max(expected.mutual) < room / 4.0 {
        return Ok((stats.mutual_information()? - expected.mutual) / room);
    }
    Ok(1.0 - distance(stats, average)? / room)
}

fn variation(stats: &dyn Stats, normalize: Normalize, unit: f64) -> Result<f64> {
    let (distance, shape) = (distance(stats, Average::Joint)?, stats.shape()?);
    let (total, [rows, cols]) = (shape.total, shape.lines);
    match normalize {
        Normalize::No => Ok(distance / unit),
        Normalize::ByItems if shape.fractional => {
            // Parts smaller than one item can take the distance past ln N.
            if total > 1.0 { Ok(distance / total.ln()) } else { Err(Error::TotalTooSmall) }
        }
        Normalize::ByItems => Ok(share_of_bound(distance, total.ln())),
        Normalize::ByClusters => Ok(share_of_bound(distance, 2.0 * rows.max(cols).ln())),
    }
}

fn cluster_entropy(stats: &dyn Stats) -> Result<f64> {
    Ok(share_of_bound(stats.entropies()?.conditional[0], stats.shape()?.lines[0].ln()))
}

fn cost_per_item(stats: &dyn Stats, side: Side) -> Result<f64> {
    let shape = stats.shape()?;
    Ok(if shape.lines[0] > 1.0 { stats.model_cost(side)? / shape.total } else { 0.0 })
}

fn dom_q0(stats: &dyn Stats) -> Result<f64> {
    Ok(stats.entropies()?.conditional[0] + cost_per_item(stats, Side::Pred)?)
}

fn dom_q2(stats: &dyn Stats) -> Result<f64> {
    if stats.shape()?.lines[0] == 1.0 {
        return Ok(1.0);
    }
    similarity(stats, cost_per_item(stats, Side::True)?, dom_q0(stats)?)
}

/// The nats by which the other side shortens the description of one, and a copy of itself would.
fn savings(stats: &dyn Stats, side: Side) -> Result<[Precise; 2]> {
    let SizeStats { profile, runner, .. } = stats.sizes()?;
    let (own, other) = (&profile.lines[side as usize], &profile.lines[side.other() as usize]);
    let saving = |coarse: &[Blocks], fine: &[Blocks]| {
        urn_saving(coarse, fine, profile.shape[side as usize], runner)
    };
    let unaided = saving(&[Blocks { size: stats.shape()?.total, copies: 1.0 }], own)?;
    Ok([saving(other, &profile.cells)? - unaided, saving(own, own)? - unaided])
}

fn reduced_mutual(stats: &dyn Stats) -> Result<f64> {
    Ok(savings(stats, Side::True)?[0].value() / stats.shape()?.total.max(1.0))
}

fn normalized_reduced_mutual(stats: &dyn Stats, symmetric: bool) -> Result<f64> {
    let first = savings(stats, Side::True)?;
    let second = if symmetric { savings(stats, Side::Pred)? } else { [Precise::ZERO; 2] };
    unbounded_below(stats, (first[0] + second[0]).value(), (first[1] + second[1]).value())
}
