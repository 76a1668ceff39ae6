"""Check each speed target, as the ratio of two times taken in turn on two idle cores."""

from __future__ import annotations

import argparse
import sys

import numpy as np

from races import HARD_SHAPES, RACES, hard_consensus
from timing import best_times, duration, print_header, print_row, timed

_MOST_GROWTH = 1.5
"""Ten times the size may cost this many times the other side's own growth."""


def growth(names: list[str]) -> bool:
    print_header(["workload", "race", "our growth", "their growth", "ratio", "at most"])
    all_met = True
    for name in names:
        if name in HARD_SHAPES:
            small, large = (timed(hard_consensus(name, n))[0] for n in (10**5, 10**6))
            title = f"a consensus, in {duration(small)} and {duration(large)}"
            ratio = large / small / 10
            print_row([f"`{name}`", title, f"{10 * ratio:.1f}", "10", f"{ratio:.2f}", _MOST_GROWTH])
            all_met &= ratio <= _MOST_GROWTH
            continue
        small, large = (
            {title: best_times(*calls) for title, *calls, _ in RACES[name](0, scale)}
            for scale in (1, 10)
        )
        for title, times in small.items():
            ours, theirs = np.divide(large[title], times)
            print_row(
                [
                    f"`{name}`",
                    title,
                    f"{ours:.1f}",
                    f"{theirs:.1f}",
                    f"{ours / theirs:.2f}",
                    _MOST_GROWTH,
                ]
            )
            all_met &= ours / theirs <= _MOST_GROWTH
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=1, help="how many seeds to try")
    parser.add_argument("--growth", action="store_true", help="time ten times the size too")
    args = parser.parse_args()
    if args.growth:
        return int(not growth(args.names or [*RACES, *HARD_SHAPES]))
    print_header(["workload", "race", "ours", "theirs", "ratio", "target"])
    all_met = True
    for name in args.names or RACES:
        times: dict[tuple[str, float], list[list[float]]] = {}
        for seed in range(args.seeds):
            for title, ours, theirs, target in RACES[name](seed, 1):
                times.setdefault((title, target), []).append(best_times(ours, theirs))
        for (title, target), by_seed in times.items():
            ratios = [theirs / ours for ours, theirs in by_seed]
            spread = " to ".join(dict.fromkeys(f"{r:.2f}" for r in (min(ratios), max(ratios))))
            verdict = f"{target:.2g}" + ("" if min(ratios) >= target else " (short)")
            medians = map(duration, np.median(by_seed, axis=0))
            print_row([f"`{name}`", title, *medians, spread, verdict])
            all_met &= min(ratios) >= target
    return int(not all_met)


if __name__ == "__main__":
    sys.exit(main())
