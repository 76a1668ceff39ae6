//! The measures that match lines with their best counterparts.

use super::Value::{self, Real};
use super::spec::{DISTANCE, FROM_ZERO, SIMILARITY};
use super::{Normalize, Setting, Spec, share_of_bound, similarity};
use crate::Result;
use crate::stats::{Needs, Stats, Weight};
use crate::table::Side;

pub(super) const SPECS: &[Spec] = &[
    Spec {
        name: "purity_score",
        definition: "(1/N) Σ_columns max n",
        symmetric: false,
        needs: Needs::MAJORITY,
        formula: |s, _| purity(s, Side::Pred).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "inverse_purity_score",
        definition: "(1/N) Σ_rows max n",
        symmetric: false,
        needs: Needs::MAJORITY,
        formula: |s, _| purity(s, Side::True).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "misclassification_index",
        definition: "1 - purity",
        symmetric: false,
        needs: Needs::MAJORITY,
        formula: |s, _| Ok(Real(share_of_bound(minority(s, Side::Pred)?, s.shape()?.total))),
        ..DISTANCE
    },
    Spec {
        name: "set_f_score",
        definition: "Σ_rows (a/N) max f",
        symmetric: false,
        needs: Needs::CROSSINGS,
        formula: |s, _| similarity(s, s.best_f()?[1], s.shape()?.total).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "larsen_aone_score",
        definition: "(1/R) Σ_rows max f",
        symmetric: false,
        needs: Needs::CROSSINGS,
        formula: |s, _| similarity(s, s.best_f()?[0], s.shape()?.lines[0]).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "van_dongen_distance",
        definition: "2N - Σ_rows max n - Σ_columns max n; over 2N if `normalize`",
        range: FROM_ZERO,
        settings: &[Setting::Normalize],
        needs: Needs::MAJORITY,
        formula: |s, o| van_dongen(s, o.normalize),
        ..DISTANCE
    },
    Spec {
        name: "clustering_accuracy_score",
        definition: "Match(n) / N",
        needs: Needs::matching(Weight::Items),
        formula: |s, _| similarity(s, s.matched(Weight::Items)?, s.shape()?.total).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "normalized_clustering_accuracy_score",
        definition: "(Match(n / a) - 1) / (R - 1)",
        symmetric: false,
        range: [-1.0, 1.0],
        needs: Needs::matching(Weight::Recall),
        formula: |s, _| normalized_accuracy(s).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "pair_sets_score",
        definition: "(Match(n / max(a, b)) - E) / (max(R, C) - E), or 0 if that is less",
        needs: Needs::matching(Weight::Agreement),
        formula: |s, _| pair_sets(s).map(Real),
        ..SIMILARITY
    },
];

fn purity(stats: &dyn Stats, side: Side) -> Result<f64> {
    similarity(stats, stats.majority(side)?, stats.shape()?.total)
}

/// The items outside the largest cell of their line.
fn minority(stats: &dyn Stats, side: Side) -> Result<f64> {
    Ok((stats.shape()?.total - stats.majority(side)?).max(0.0))
}

fn van_dongen(stats: &dyn Stats, normalize: Normalize) -> Result<Value> {
    let (rows, cols) = (minority(stats, Side::True)?, minority(stats, Side::Pred)?);
    let shape = stats.shape()?;
    Ok(match normalize {
        Normalize::No if shape.fractional => Real(rows + cols),
        Normalize::No => Value::Count(rows as u128 + cols as u128),
        _ => Real(share_of_bound(rows + cols, 2.0 * shape.total)),
    })
}

fn normalized_accuracy(stats: &dyn Stats) -> Result<f64> {
    let recalls = stats.matched(Weight::Recall)?;
    similarity(stats, recalls - 1.0, stats.shape()?.lines[0] - 1.0)
}

fn pair_sets(stats: &dyn Stats) -> Result<f64> {
    let shape = stats.shape()?;
    let by_chance = stats.paired_minima()? / shape.total;
    let found = stats.matched(Weight::Agreement)?;
    similarity(stats, (found - by_chance).max(0.0), shape.lines[0].max(shape.lines[1]) - by_chance)
}
