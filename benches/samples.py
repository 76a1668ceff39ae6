"""How often the bounds of `estimate_from_sample` hold the score on all records."""

from __future__ import annotations

import argparse
import itertools
from typing import Any

import numpy as np

import partiscore as ps
from timing import print_header, print_row

N_ENTITIES = 5_000
Rng = np.random.Generator


def population(rng: Rng, sizes: str, errors: str) -> tuple[Any, Any]:
    """The true entity of each record, and the predicted one."""
    counts = 1 + rng.poisson(2, N_ENTITIES) if sizes == "Poisson" else rng.zipf(2.2, N_ENTITIES)
    true = np.arange(N_ENTITIES).repeat(np.minimum(counts, 2_000))
    rate = 0.15 if errors == "common" else 0.005
    merged = np.where(
        rng.random(N_ENTITIES) < rate,
        rng.integers(0, N_ENTITIES, N_ENTITIES),
        np.arange(N_ENTITIES),
    )
    if errors == "a giant cluster":
        merged[rng.random(N_ENTITIES) < 0.02] = 0
    is_cut = (rng.random(N_ENTITIES) < rate)[true] & (rng.random(true.size) < 0.5)
    return true, merged[true] + N_ENTITIES * is_cut


def draw(rng: Rng, true: Any, design: str, amount: int) -> tuple[Any, dict[str, Any]]:
    """Which entities are labelled, and the options that say how they were drawn."""
    if design == "uniform":
        return rng.choice(N_ENTITIES, amount, replace=False), {"sampling": "uniform"}
    if design == "size":
        return true[rng.integers(0, true.size, amount)], {"sampling": "size", "n_draws": amount}
    weights = np.sqrt(np.bincount(true))
    chances = np.minimum(amount * weights / weights.sum(), 1)
    return np.flatnonzero(rng.random(N_ENTITIES) < chances), {"sampling": chances[true]}


def lowest_coverage(design: str, sizes: str, errors: str, amount: int, replicates: int) -> float:
    """Of the six measures."""
    rng = np.random.default_rng(amount)
    true, pred = population(rng, sizes, errors)
    whole = ps.estimate_from_sample(true, pred, sampling="uniform")["measure"]
    real, hits = np.array(list(ps.compare(true, pred, whole.tolist()).values())), 0
    for _ in range(replicates):
        chosen, options = draw(rng, true, design, amount)
        board = ps.estimate_from_sample(
            np.ma.array(true, mask=~np.isin(true, chosen)), pred, **options
        )
        hits += (board["low"] <= real) & (real <= board["high"])
    return float(np.min(hits)) / replicates


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=1000)
    replicates, designs = parser.parse_args().replicates, ["size", "uniform", "chances"]
    print_header(["sizes", "errors", "drawn", *designs])
    kinds = ["Poisson", "Zipf"], ["rare", "common", "a giant cluster"], [60, 400]
    for setting in itertools.product(*kinds):
        found = (lowest_coverage(design, *setting, replicates) for design in designs)
        print_row([*map(str, setting), *(f"{share:.1%}" for share in found)])
