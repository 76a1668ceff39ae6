"""Race each field's own tool, and check that its answer is ours."""

from __future__ import annotations

from typing import Any

import networkit
import numpy as np
from stardist.matching import matching

import partiscore as ps
import workloads
from timing import Call, best_times, duration, print_header, print_row


def race(title: str, ours: Call, theirs: Call) -> None:
    difference = np.abs(np.subtract(ours(), theirs())).max()
    times = best_times(ours, theirs, rounds=1)
    print_row([title, *map(duration, times), f"{times[1] / times[0]:.0f}", f"{difference:.0e}"])


def as_cover(groups: list[Any], n_nodes: int) -> Any:
    cover = networkit.Cover(n_nodes)
    cover.setUpperBound(len(groups))
    for number, group in enumerate(groups):
        for node in group.tolist():
            cover.addToSubset(number, node)
    return cover


def main() -> None:
    print_header(["race", "ours", "theirs", "ratio", "largest difference"])
    masks, thresholds = workloads.masks(), (0.5, 0.75, 0.9)
    race(
        "F1 at three thresholds against StarDist",
        lambda: ps.match_instances(*masks, thresholds=thresholds)["f1"],
        lambda: [each.f1 for each in matching(*masks, thresh=thresholds)],
    )
    n_nodes = 500_000
    groups, graph = workloads.covers(n=n_nodes), networkit.Graph(n_nodes)
    covers = [as_cover(side, n_nodes) for side in groups]
    race(
        "overlapping NMI against networkit, given its own covers",
        lambda: ps.compare_covers(*groups, "overlapping_nmi")["overlapping_nmi"],
        lambda: 1 - networkit.community.OverlappingNMIDistance().getDissimilarity(graph, *covers),
    )


if __name__ == "__main__":
    main()
