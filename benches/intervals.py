"""How often a 95% interval covers the mean score over fresh samples, in seeded simulations."""

from __future__ import annotations

import argparse
import warnings
from typing import Any

import numpy as np

import partiscore as ps
from timing import print_header, print_row

MEASURES = {
    "ARI": "ari",
    "AMI": "ami",
    "NMI": "nmi",
    "pair F": "pair_f_score",
    "B-cubed F": "bcubed_f_score",
    "purity": "purity_score",
}
Rng = np.random.Generator
Sample = tuple[Any, Any, dict[str, Any]]


def noisy(rng: Rng, true: Any, k: int, noise: Any) -> Any:
    return np.where(rng.random(true.size) < noise, rng.integers(0, k, true.size), true)


def items(rng: Rng, n: int, k: int, noise: float) -> Sample:
    true = rng.integers(0, k, n)
    return true, noisy(rng, true, k, noise), {}


def entities(rng: Rng) -> Sample:
    true = np.arange(300).repeat(1 + rng.poisson(2, 300))
    return true, noisy(rng, true, 300, 0.15), {"groups": true}


def no_difference(rng: Rng) -> Sample:
    true, pred, _ = items(rng, 500, 5, 0.4)
    return true, pred, {"versus": noisy(rng, true, 5, 0.4)}


def patients(rng: Rng, is_declared: bool) -> Sample:
    """Each of 30 groups has its own rate of errors."""
    groups, true = np.arange(30).repeat(100), rng.integers(0, 5, 3000)
    return (
        true,
        noisy(rng, true, 5, rng.beta(2, 3, 30)[groups]),
        {"groups": groups} if is_declared else {},
    )


def skewed(rng: Rng) -> Sample:
    true = (rng.random(200) < 0.1).astype(int)
    return true, noisy(rng, true, 2, 0.75), {}


CASES = {
    "independent, 20 classes, 1,000 items": lambda rng: items(rng, 1000, 20, 1),
    "moderate, 5 classes, 200 items": lambda rng: items(rng, 200, 5, 0.4),
    "ARI 0.95, 1,000 items": lambda rng: items(rng, 1000, 5, 0.025),
    "three records an entity, with `groups`": entities,
    "a paired difference of 0": no_difference,
    "30 groups, with `groups`": lambda rng: patients(rng, True),
    "the same, with `groups` left out": lambda rng: patients(rng, False),
    "weak, 2 classes of 90:10, 200 items": skewed,
}


def coverage(make: Any, replicates: int) -> Any:
    rng = np.random.default_rng(0)
    samples = [make(rng) for _ in range(replicates)]
    found = np.array([
        [ps.confidence_interval(true, pred, name, **options) for name in MEASURES.values()]
        for true, pred, options in samples
    ])  # fmt: skip
    fresh = [list(ps.compare(*make(rng)[:2], MEASURES).values()) for _ in range(5 * replicates)]
    mean = 0 if "versus" in samples[0][2] else np.mean(fresh, 0)
    return ((found[..., 1] <= mean) & (mean <= found[..., 2])).mean(0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=1000)
    replicates = parser.parse_args().replicates
    warnings.simplefilter("ignore", RuntimeWarning)  # bounds of NaN count as a miss
    print_header(["percent covered", *MEASURES])
    for title, make in CASES.items():
        print_row([title, *(f"{100 * share:.1f}" for share in coverage(make, replicates))])
