"""How often a 95% interval covers the mean score over fresh samples, in seeded simulations."""

from __future__ import annotations

import argparse
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import partiscore as ps
from timing import print_header, print_row

MEASURES = ["ari", "ami", "nmi", "bcubed_f_score", "accuracy"]
ROUNDING = 1e-12
Rng = np.random.Generator


class Setting(NamedTuple):
    n_items: int
    n_clusters: int
    is_skewed: bool
    wrong: float
    """The share of the items whose predicted label is drawn anew."""

    def draw(self, rng: Rng) -> list[Any]:
        """The truth, a prediction, and a rival that errs half as often."""
        shares = 1 / np.arange(1, self.n_clusters + 1) ** (1.5 if self.is_skewed else 0)
        true, *others = rng.choice(self.n_clusters, (3, self.n_items), p=shares / shares.sum())
        rates = zip(others, [self.wrong, self.wrong / 2], strict=True)
        return [true, *(np.where(rng.random(self.n_items) < rate, x, true) for x, rate in rates)]


def settings() -> Iterator[Setting]:
    for n in (30, 70, 200, 600, 2_000, 10_000):
        clusters = sorted({2, round(n**0.25) + 1, round(n**0.5), n // 3})
        wrong = [1, 0.8, 0.3, 0.04, 1.5 / n, 0]
        yield from itertools.starmap(
            Setting, itertools.product([n], clusters, [False, True], wrong)
        )


def summary(found: Any) -> list[float]:
    """The share covered and the median width, from the intervals of many samples."""
    estimate, low, high = np.transpose(found)[:3]
    is_covered = (low - ROUNDING <= estimate.mean()) & (estimate.mean() <= high + ROUNDING)
    return [is_covered.mean(), np.median(high - low)]


def grid(replicates: int, measures: list[str]) -> dict[str, dict[str, list[float]]]:
    """Each setting also tries the difference between two predictions, by each measure in turn."""
    found: dict[str, dict[str, list[float]]] = {name: {} for name in [*measures, "difference"]}
    for seed, setting in enumerate(settings()):
        rng, rows = np.random.default_rng(seed), []
        for _ in range(replicates):
            true, pred, rival = setting.draw(rng)
            table, compared = ps.Contingency(true, pred), MEASURES[seed % len(MEASURES)]
            rows.append([ps.confidence_interval(table, name) for name in measures])
            if compared in measures:
                rows[-1].append(ps.confidence_interval(true, pred, compared, versus=rival))
        for name, intervals in zip(found, np.swapaxes(rows, 0, 1), strict=False):
            found[name][repr(setting)] = summary(intervals)
    return found


def groups(replicates: int) -> None:
    """Each of 30 groups has its own rate of errors."""
    rng, units, rows = np.random.default_rng(0), np.arange(30).repeat(100), []
    for _ in range(replicates):
        true, other = rng.integers(0, 5, (2, units.size))
        pred = np.where(rng.random(units.size) < rng.beta(2, 3, 30)[units], other, true)
        rows.append([ps.confidence_interval(true, pred, groups=each) for each in (units, None)])
    declared, hidden = (summary(each)[0] for each in np.swapaxes(rows, 0, 1))
    print(f"\n30 groups, ARI: {declared:.1%} covered with groups=, and {hidden:.1%} without")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=1000)
    parser.add_argument("--measures", nargs="+", default=MEASURES, choices=MEASURES)
    parser.add_argument("--save", type=Path, help="write each setting's coverage and width")
    arguments = parser.parse_args()
    results = grid(arguments.replicates, arguments.measures)
    if arguments.save:
        arguments.save.write_text(json.dumps(results))
    print_header(["measure", "settings", "lowest", "at 93% or more", "median", "the lowest at"])
    for title, own in results.items():
        covered = np.array([coverage for coverage, _ in own.values()])
        shares = (covered.min(), (covered >= 0.93).mean(), np.median(covered))
        print_row(
            [title, str(covered.size), *(f"{x:.1%}" for x in shares), list(own)[covered.argmin()]]
        )
    groups(arguments.replicates)
