"""Time `consensus_labels` beside R's salso, where that is installed, and count its true optima.

`micromamba create -n salso -c conda-forge r-salso` installs salso. Put its Rscript on the PATH.
"""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import partiscore as ps
import workloads
from timing import duration, print_header, print_row, timed

_LOSSES = {"ari": "omARI", "vi": "VI"}
_SCRIPT = """
paths <- commandArgs(TRUE)
runs <- as.matrix(read.table(paths[1])) + 1L
loss <- getExportedValue("salso", paths[3])()
seconds <- system.time(labels <- salso::salso(runs, loss = loss))[["elapsed"]]
writeLines(as.character(c(seconds, labels)), paths[2])
"""


def salso(runs: Any, measure: str) -> tuple[float, Any] | None:
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        script, source, result = (Path(folder, name) for name in ("salso.R", "runs", "labels"))
        script.write_text(_SCRIPT)
        np.savetxt(source, runs, "%d")
        if subprocess.call(["Rscript", script, source, result, _LOSSES[measure]]):
            return None
        seconds, *labels = np.loadtxt(result)
    return seconds, np.array(labels, int)


def race() -> None:
    runs = workloads.kmeans_runs(0, 20_000, 50)
    print_header(["measure", "tool", "time", "mean score against the runs"])
    for measure in _LOSSES:
        ours = timed(partial(ps.consensus_labels, runs, measure=measure))
        for tool, found in (("partiscore", ours), ("salso", salso(runs, measure))):
            if found:
                score = ps.compare_many(found[1], runs, [measure])[measure].mean()
                print_row([measure, tool, duration(found[0]), f"{score:.5f}"])


def true_optima(n_items: int = 8, n_cases: int = 300) -> None:
    partitions = [[0]]
    for _ in range(n_items - 1):
        partitions = [[*own, label] for own in partitions for label in range(max(own) + 2)]
    sizes = list(map(np.bincount, partitions))
    counts, smallest = np.array([[each.size, each.min()] for each in sizes]).T
    for measure, sign in (("ari", 1), ("vi", -1)):
        rng, n_best = np.random.default_rng(0), Counter()
        for _ in range(n_cases):
            runs = rng.integers(rng.integers(2, 6), size=(rng.integers(3, 9), n_items))
            k, least = int(rng.integers(2, 5)), int(rng.integers(2, 5))
            limits = {
                "no limit": ({}, counts > 0),
                "n_clusters": ({"n_clusters": k}, counts == k),
                "min_size": ({"min_size": least}, smallest >= least),
                "both": ({"n_clusters": k, "min_size": 2}, (counts == k) & (smallest >= 2)),
            }
            found = [ps.consensus_labels(runs, measure=measure, **x) for x, _ in limits.values()]
            scores = sign * ps.pairwise_scores(runs, [*partitions, *found], measure=measure).mean(0)
            every, own = np.split(scores, [len(partitions)])
            for score, (name, (_, is_allowed)) in zip(own, limits.items(), strict=True):
                n_best[name] += int(score >= every[is_allowed].max() - 1e-12)
        print(f"{measure}: the true optimum, of {n_cases} cases: {dict(n_best)}")


if __name__ == "__main__":
    race()
    true_optima()
