"""Measure peak memory, each case in a new process. It reads /proc, so it needs Linux."""

from __future__ import annotations

import argparse
import ctypes
import multiprocessing
import pickle
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import zarr
from dask.distributed import Client

import partiscore as ps
import workloads
from timing import Call, duration, print_header, print_row, timed

BILLION, CHUNK, CLUSTERS = 10**9, 2**22, 1000


def megabytes(field: str) -> float:
    return (
        int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 976.5625
    )


def beyond_input(call: Call) -> tuple[float, str]:
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed earlier would be reused unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = megabytes("VmRSS")
    return timed(call)[0], f"{megabytes('VmHWM') - before:,.1f} MB beyond the input"


def in_memory(name: str) -> tuple[float, str]:
    pair = workloads.make(name)
    seconds, peak = beyond_input(lambda: ps.adjusted_mutual_info_score(*pair))
    return seconds, f"{peak} of {2 * pair[0].nbytes / 1e6:,.0f} MB"


def all_pairs(runs: int) -> tuple[float, str]:
    labelings = workloads.ensemble(runs=runs, n=2000)
    seconds, peak = beyond_input(lambda: ps.pairwise_scores(labelings))
    return seconds, f"{peak} of {labelings.nbytes / 1e6:.1f} MB; result {8e-6 * runs**2:.1f} MB"


def of_race(name: str, side: int) -> tuple[float, str]:
    from races import RACES  # its peers would swell the peaks of whole processes

    return beyond_input(next(RACES[name](0, 1))[side])


def weighted() -> tuple[float, str]:
    rng = np.random.default_rng(0)
    pair, weights = workloads.balanced(rng, 10**7, 1000), rng.random(10**7)
    return beyond_input(lambda: ps.v_measure_score(ps.Contingency(*pair, sample_weight=weights)))


def unpickling() -> tuple[float, str]:
    stored = pickle.dumps(
        ps.Contingency(*np.random.default_rng(0).integers(0, 550_000, (2, 10**7)))
    )
    seconds, peak = beyond_input(lambda: pickle.loads(stored))
    return seconds, f"{peak} of {len(stored) / 1e6:,.0f} MB"


def thresholds() -> tuple[float, str]:
    given = workloads.scored_pairs(n=10**7)
    seconds, peak = beyond_input(lambda: ps.compare_thresholds(*given))
    return seconds, f"{peak} of {sum(each.nbytes for each in given) / 1e6:,.0f} MB"


def coauthors() -> tuple[float, str]:
    covers = workloads.coauthors()
    return beyond_input(lambda: ps.compare_covers(*covers))


def lazy_labels() -> tuple[Any, Any]:
    rng = da.random.default_rng(0)
    true, shift = (rng.integers(0, k, BILLION, np.int16, chunks=CHUNK) for k in (CLUSTERS, 3))
    return true, true + shift


def on_dask() -> tuple[float, str]:
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        seconds, report = timed(lambda: ps.compare(*lazy_labels()))
        peaks = [megabytes("VmHWM"), *client.run(megabytes, "VmHWM").values()]
    return seconds, f"{max(peaks):,.0f} MB in the largest process; AMI {report['ami']:.9f}"


def in_zarr(paths: list[str]) -> tuple[float, str]:
    seconds, report = timed(lambda: ps.compare(*map(zarr.open_array, paths)))
    return seconds, f"{megabytes('VmHWM'):,.0f} MB in all; AMI {report['ami']:.9f}"


def measure(title: str, case: Any, *arguments: Any) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        seconds, peak = process.submit(case, *arguments).result()
    print_row([title, duration(seconds), peak])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--billion", action="store_true", help="add Dask and Zarr (3 GB of disk)")
    billion = parser.parse_args().billion
    print_header(["case", "time", "peak memory"])
    for name in ("dense", "wide", "zipf", "staircase", "entities", "volume"):
        measure(f"`{name}`", in_memory, name)
    for runs in (100, 1000):
        measure(f"all pairs of {runs:,} runs", all_pairs, runs)
    measure("10 million weighted items in 1,000 clusters", weighted)
    for name in ("uuid_labels", "uuid_join"):
        measure(f"`{name}`", of_race, name, 1)
        measure(f"`{name}` in Polars", of_race, name, 2)
    measure("unpickling 10 million cells", unpickling)
    measure("every threshold of 30 million pairs", thresholds)
    measure("all scores of covers of 300,000 nodes", coauthors)
    if billion:
        measure("a billion labels made in Dask", on_dask)
        with tempfile.TemporaryDirectory() as folder:
            paths = [f"{folder}/true.zarr", f"{folder}/pred.zarr"]
            for labels, path in zip(lazy_labels(), paths, strict=True):
                labels.to_zarr(path)
            measure("a billion labels in Zarr", in_zarr, paths)


if __name__ == "__main__":
    main()
