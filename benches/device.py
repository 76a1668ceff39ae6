"""Time AMI on labels that lie on a GPU, beside copying them to the host first."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

import partiscore as ps
import workloads
from timing import best_times, duration, print_header, print_row


def movers(library: str) -> tuple[Callable, Callable]:
    """The way to the device, and the way back."""
    module = importlib.import_module(library)
    if library == "torch":
        return lambda x: module.from_numpy(x).cuda(), lambda x: x.cpu().numpy()
    if library == "jax":
        module.config.update("jax_enable_x64", True)
        # JAX keeps the host's copy of an array, so each copy needs a new one.
        return module.device_put, lambda x: np.asarray(x + 0)
    return module.asarray, module.asnumpy


def copied_first(to_host: Callable, *labels: object) -> float:
    return ps.adjusted_mutual_info_score(*map(to_host, labels))


def main(libraries: list[str]) -> None:
    print_header(["workload", "library", "on the device", "copied first", "already on the host"])
    for name in ("tiny", "dense", "wide", "zipf", "entities", "volume"):
        labels = [side.astype(np.int64) for side in workloads.make(name)]
        on_host = partial(ps.adjusted_mutual_info_score, *labels)
        for library in libraries or ["torch", "cupy", "jax"]:
            to_device, to_host = movers(library)
            moved = list(map(to_device, labels))
            on_device = partial(ps.adjusted_mutual_info_score, *moved)
            assert abs(on_device() - on_host()) < 1e-12
            times = best_times(on_device, partial(copied_first, to_host, *moved), on_host)
            print_row([f"`{name}`", library, *map(duration, times)])


if __name__ == "__main__":
    main(sys.argv[1:])
