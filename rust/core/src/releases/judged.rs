//! Estimates from pairs that someone has judged.

use statrs::distribution::{ContinuousCDF, Normal};

/// Each measure with its estimate and its two bounds. Each pair is given as its position in
/// `PAIR_CHANGES`, its weight, and whether its items are the same thing.
pub fn estimate_change(
    pairs: impl Iterator<Item = (u8, f64, bool)> + Clone,
    base: f64,
    level: f64,
) -> [(&'static str, [f64; 3]); 3] {
    let z = -Normal::standard().inverse_cdf((1.0 - level) / 2.0);
    let count = |test: &dyn Fn(u8, f64, bool) -> bool| {
        pairs.clone().filter(|&(change, weight, is_same)| test(change, weight, is_same)).count()
            as f64
    };
    let (all, scale) = (count(&|_, _, _| true), pairs.clone().fold(0.0, |x, p| p.1.abs().max(x)));
    let [gains, losses] =
        [1.0, -1.0].map(|sign| count(&|_, weight, same| same && sign * weight > 0.0));
    // Bonett and Price (2012) add one pair of each sign.
    let [up, down] = [gains, losses].map(|count| (count + 1.0) / (all + 2.0));
    let reach = z * ((up + down - (up - down).powi(2)) / (all + 2.0)).sqrt();
    let change = [(gains - losses) / all, up - down - reach, up - down + reach];
    let good = |kind: u8, verdict: bool| {
        let good = count(&|change, _, is_same| change == kind && is_same == verdict);
        wilson(good, count(&|change, _, _| change == kind), z)
    };
    [
        ("bcubed_precision_change", change.map(|x| base + scale * x.clamp(-1.0, 1.0))),
        ("good_splits", good(0, false)),
        ("good_merges", good(1, true)),
    ]
}

/// Of no trials the share is NaN, and its bounds are 0 and 1.
fn wilson(hits: f64, trials: f64, z: f64) -> [f64; 3] {
    let reach = z * (hits * (trials - hits) / trials.max(1.0) + z * z / 4.0).sqrt();
    let [low, high] = [-reach, reach].map(|reach| (hits + z * z / 2.0 + reach) / (trials + z * z));
    [hits / trials, if hits == 0.0 { 0.0 } else { low }, if hits == trials { 1.0 } else { high }]
}
