//! The measures that give each item a score, and take the mean.

use super::Value::Real;
use super::spec::SIMILARITY;
use super::{Setting, Spec, similarity, weighted_mean};
use crate::Result;
use crate::stats::{Needs, Stats};
use crate::table::Side;

pub(super) const SPECS: &[Spec] = &[
    Spec {
        name: "bcubed_precision_score",
        definition: "P = (1/N) Σ n² / b",
        symmetric: false,
        needs: Needs::BCUBED,
        formula: |s, _| bcubed(s, Side::Pred).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "bcubed_recall_score",
        definition: "R = (1/N) Σ n² / a",
        symmetric: false,
        needs: Needs::BCUBED,
        formula: |s, _| bcubed(s, Side::True).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "bcubed_f_score",
        definition: "(1 + β²) P R / (β² P + R)",
        settings: &[Setting::Beta],
        needs: Needs::BCUBED,
        formula: |s, o| bcubed_f(s, o.beta).map(Real),
        ..SIMILARITY
    },
    Spec {
        name: "element_centric_score",
        definition: "(1/N) Σ n² / max(a, b)",
        needs: Needs::CROSSINGS,
        formula: |s, _| element_centric(s).map(Real),
        ..SIMILARITY
    },
];

/// Precision for the predicted side, and recall for the true one.
fn bcubed(stats: &dyn Stats, side: Side) -> Result<f64> {
    similarity(stats, stats.bcubed(side)?, stats.shape()?.total)
}

fn bcubed_f(stats: &dyn Stats, beta: f64) -> Result<f64> {
    let (precision, recall) = (bcubed(stats, Side::Pred)?, bcubed(stats, Side::True)?);
    similarity(stats, precision * recall, weighted_mean(recall, precision, beta * beta))
}

fn element_centric(stats: &dyn Stats) -> Result<f64> {
    similarity(stats, stats.agreement()?, stats.shape()?.total)
}
