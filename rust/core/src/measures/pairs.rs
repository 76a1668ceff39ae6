//! The measures that count pairs of items.

use super::Value::{self, Real};
use super::spec::{DISTANCE, FROM_ZERO, SIMILARITY, UP_TO_ONE};
use super::{Normalize, Setting, Spec, share_of_bound, similarity, unbounded_below, weighted_mean};
use crate::Result;
use crate::stats::{Needs, Pairs, Stats, balanced_pairs};
use crate::table::Side;

pub(super) const SPECS: &[Spec] = &[
    Spec {
        name: "pair_precision_score",
        definition: "TP / B",
        symmetric: false,
        needs: Needs::PAIRS,
        formula: |s, _| pair_f(s, 0.0).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "pair_recall_score",
        definition: "TP / A",
        symmetric: false,
        needs: Needs::PAIRS,
        formula: |s, _| pair_f(s, f64::INFINITY).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "pair_f_score",
        definition: "(1 + β²) TP / (β² A + B)",
        settings: &[Setting::Beta],
        needs: Needs::PAIRS,
        formula: |s, o| pair_f(s, o.beta).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "adjusted_pair_precision_score",
        definition: "(TP / B - A / M) / (1 - A / M)",
        symmetric: false,
        range: UP_TO_ONE,
        needs: Needs::PAIRS,
        formula: |s, _| adjusted_wallace(s, Side::Pred).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "adjusted_pair_recall_score",
        definition: "(TP / A - B / M) / (1 - B / M)",
        symmetric: false,
        range: UP_TO_ONE,
        needs: Needs::PAIRS,
        formula: |s, _| adjusted_wallace(s, Side::True).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "rand_score",
        definition: "(TP + TN) / M",
        needs: Needs::PAIRS,
        formula: |s, _| rand(s).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "adjusted_rand_score",
        definition: "2 (M TP - A B) / (M (A + B) - 2 A B)",
        range: [-0.5, 1.0],
        needs: Needs::PAIRS,
        formula: |s, _| adjusted_rand(s, s.pairs()?).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "balanced_adjusted_rand_score",
        definition: "ARI, where a pair weighs 1 / (a (a - 1)) within a class and 1 / (a a') across two",
        symmetric: false,
        range: [-1.0, 1.0],
        needs: Needs::WHOLE_CELLS,
        formula: |s, _| adjusted_rand(s, balanced_pairs(s.table()?)?).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "standardized_rand_score",
        definition: "(TP - A B / M) / √Var(TP); 0 if Var(TP) = 0",
        range: [f64::NEG_INFINITY, f64::INFINITY],
        needs: Needs::MOMENTS,
        formula: |s, _| Ok(Real(s.moments()?.z_score())),
        ..SIMILARITY
    },
    Spec {
        name: "pair_jaccard_score",
        definition: "TP / (TP + FP + FN)",
        needs: Needs::PAIRS,
        formula: |s, _| jaccard(s).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "fowlkes_mallows_score",
        definition: "TP / √(A B)",
        needs: Needs::PAIRS,
        formula: |s, _| fowlkes_mallows(s).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "adjusted_fowlkes_mallows_score",
        definition: "(TP - A B / M) / (√(A B) - A B / M)",
        range: [-1.0, 1.0],
        needs: Needs::PAIRS,
        formula: |s, _| adjusted_fowlkes_mallows(s).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "hubert_gamma_score",
        definition: "(M TP - A B) / √(A B (M - A)(M - B))",
        range: [-1.0, 1.0],
        needs: Needs::PAIRS,
        formula: |s, _| hubert_gamma(s).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "mirkin_distance",
        definition: "2 (FP + FN); over N² if `normalize`",
        range: FROM_ZERO,
        settings: &[Setting::Normalize],
        needs: Needs::PAIRS,
        formula: |s, o| mirkin(s, o.normalize),
        ..DISTANCE
    },
];

/// Precision when `beta` is zero, and recall when it is infinite.
fn pair_f(stats: &dyn Stats, beta: f64) -> Result<f64> {
    let pairs = stats.pairs()?;
    let errors = weighted_mean(pairs.pred_only, pairs.true_only, beta * beta);
    similarity(stats, pairs.both, pairs.both + errors)
}

/// The share of one side's pairs that the other has too, beyond the share that chance gives.
fn adjusted_wallace(stats: &dyn Stats, side: Side) -> Result<f64> {
    let pairs = stats.pairs()?;
    let most = pairs.together()[side as usize] * pairs.apart()[side.other() as usize];
    unbounded_below(stats, pairs.determinant(), most)
}

fn rand(stats: &dyn Stats) -> Result<f64> {
    let pairs = stats.pairs()?;
    let agreements = pairs.both + pairs.neither;
    similarity(stats, agreements, agreements + pairs.disagreements())
}

fn adjusted_rand(stats: &dyn Stats, pairs: Pairs) -> Result<f64> {
    let (together, apart) = (pairs.together(), pairs.apart());
    similarity(stats, 2.0 * pairs.determinant(), together[0] * apart[1] + together[1] * apart[0])
}

fn jaccard(stats: &dyn Stats) -> Result<f64> {
    let pairs = stats.pairs()?;
    similarity(stats, pairs.both, pairs.both + pairs.disagreements())
}

fn fowlkes_mallows(stats: &dyn Stats) -> Result<f64> {
    let pairs = stats.pairs()?;
    if pairs.both == 0.0 {
        return Ok(0.0);
    }
    let [truth, pred] = pairs.together();
    similarity(stats, pairs.both, (truth * pred).sqrt())
}

fn adjusted_fowlkes_mallows(stats: &dyn Stats) -> Result<f64> {
    let pairs = stats.pairs()?;
    let (together, apart) = (pairs.together(), pairs.apart());
    let all = (pairs.both + pairs.neither) + pairs.disagreements();
    let mean = (together[0] * together[1]).sqrt();
    // M² - A B as a sum, since M - √(A B) would cancel beside a giant cluster.
    let room = (together[0] * apart[1] + together[1] * apart[0]) + apart[0] * apart[1];
    similarity(stats, pairs.determinant() * (all + mean), mean * room)
}

fn hubert_gamma(stats: &dyn Stats) -> Result<f64> {
    let pairs = stats.pairs()?;
    let (together, apart) = (pairs.together(), pairs.apart());
    let variances = (together[0] * apart[0]) * (together[1] * apart[1]);
    similarity(stats, pairs.determinant(), variances.sqrt())
}

fn mirkin(stats: &dyn Stats, normalize: Normalize) -> Result<Value> {
    let pairs = stats.pairs()?;
    let distance = 2.0 * pairs.disagreements();
    Ok(match (normalize, pairs.exact) {
        (Normalize::No, Some([_, fp, fn_, _])) => Value::Count(2 * (fp + fn_) as u128),
        (Normalize::No, None) => Real(distance),
        _ => Real(share_of_bound(distance, stats.shape()?.total.powi(2))),
    })
}
