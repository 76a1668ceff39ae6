"""Look for cliffs: time the exact AMI from 100 items up, on every shape of integer labels.

A case fails if a peer is faster.
"""

from __future__ import annotations

import argparse
import itertools
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import partiscore as ps
import workloads
from peers import PEERS, Scorer
from timing import best_times, capped, duration, print_header, print_row
from workloads import Pair

TURNS = 3
# Each peer, and the call of ours that must be faster.
RIVALS = {
    "scikit-learn ARI": ps.adjusted_mutual_info_score,
    "Polars count": ps.adjusted_mutual_info_score,
    "genieclust AMI": ps.adjusted_mutual_info_score,
    "genieclust ARI": ps.adjusted_rand_score,
}
CLUSTERS: dict[str, Callable[[int], int]] = {
    "2": lambda n: 2,
    "100": lambda n: 100,
    "10,000": lambda n: 10_000,
    "√N": math.isqrt,
    "N/30": lambda n: n // 30,
    "N": lambda n: n,
}
DTYPES = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.uint64]

Times = dict[tuple[str, str], list[float]]


def _one_dominant(true: Any, pred: Any, k: int) -> Pair:
    kept = np.random.default_rng(1).random(true.size) < 0.1
    return true * kept, pred * kept


def _cast(dtype: type[np.integer], true: Any, pred: Any, k: int) -> Pair | None:
    return (true.astype(dtype), pred.astype(dtype)) if k <= np.iinfo(dtype).max else None


# Each makes its form of labels in k clusters, or None if it cannot hold them.
FORMS: dict[str, Callable[[Any, Any, int], Pair | None]] = {
    "shuffled": lambda true, pred, k: (true, pred),
    "negative": lambda true, pred, k: (true - k, pred - k),
    "multiples of 2^32": lambda true, pred, k: (true << 32, pred << 32),
    "one dominant": _one_dominant,
    **{np.dtype(dtype).name: partial(_cast, dtype) for dtype in DTYPES},
    "sorted": lambda true, pred, k: np.divmod(np.sort(true * k + pred), k),
}


def our_times(measure: Scorer, pairs: list[Pair]) -> list[float]:
    """The best time on each pair. They take turns, so that a slow spell is no cliff."""
    calls = [partial(measure, *pair) for pair in pairs]
    turns = [[best_times(call, seconds=0.1, rounds=1)[0] for call in calls] for _ in range(TURNS)]
    return list(map(min, zip(*turns, strict=True)))


def faster_rivals(pair: Pair, ami_time: float) -> Iterator[str]:
    for title, measure in RIVALS.items():
        # The slack covers the start of a new process, and of the peer's threads.
        race = partial(capped, partial(PEERS[title].run, *pair), id, 1.2 * ami_time + 0.1, 0.02)
        theirs = race().seconds
        # No measure here costs more than AMI, so only a peer that beats AMI needs a second look.
        if theirs < ami_time:
            # The machine's speed drifts, so both sides are timed again, one after the other.
            (ours,) = our_times(measure, [pair])
            theirs = min(theirs, race().seconds)
            if theirs < ours:
                yield f"{title} took {duration(theirs)}, and we took {duration(ours)}"


def cases(clusters: str, sizes: list[int]) -> Iterator[tuple[str, list[Pair]]]:
    """Each form, with its labels at every size that it can hold."""
    ks = list(map(CLUSTERS[clusters], sizes))
    rng = np.random.default_rng(0)
    labels = [(*workloads.balanced(rng, n, k), k) for n, k in zip(sizes, ks, strict=True)]
    for form, make in FORMS.items():
        if pairs := list(filter(None, itertools.starmap(make, labels))):
            yield form, pairs
        # The largest labels take gigabytes, so they go before the next are made.
        pairs.clear()


def draw(sizes: list[int], times: Times, path: str) -> None:
    _, ax = plt.subplots(figsize=(7, 4.2), layout="constrained")
    for clusters in CLUSTERS:
        every_form = [t for (k, _), t in times.items() if k == clusters and len(t) == len(sizes)]
        (line,) = ax.loglog(sizes, times[clusters, "shuffled"], "o-", ms=4, label=clusters)
        spread = np.min(every_form, axis=0), np.max(every_form, axis=0)
        ax.fill_between(sizes, *spread, color=line.get_color(), alpha=0.15, linewidth=0)
    ax.set(xlabel="items, N", ylabel="seconds for the exact AMI")
    ax.grid(alpha=0.3)
    ax.legend(title="clusters")
    plt.savefig(path, dpi=100)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=7, help="the last power of ten")
    parser.add_argument("--plot", help="where to save a picture of the times")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--plain", action="store_true", help="only shuffled int64 labels")
    args = parser.parse_args()
    sizes = [10**power for power in range(2, args.largest + 1)]
    times: Times = {}
    faults = []
    print_header(["clusters", "form", "most growth", *(f"{n:.0e}" for n in sizes)])
    for clusters in CLUSTERS:
        for form, pairs in itertools.islice(cases(clusters, sizes), 1 if args.plain else None):
            series = times[clusters, form] = our_times(ps.adjusted_mutual_info_score, pairs)
            growth = [b / a for a, b in itertools.pairwise(series)]
            print_row([clusters, form, f"{max(growth, default=1):.1f}", *map(duration, series)])
            for step, n in enumerate(sizes[: len(series)]):
                lines = [] if args.alone else list(faster_rivals(pairs[step], series[step]))
                faults += [f"{clusters} clusters, {form}, {n:,} items: {line}" for line in lines]
    if args.plot:
        draw(sizes, times, args.plot)
    print("", *faults or ([] if args.alone else ["No peer was faster."]), sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
