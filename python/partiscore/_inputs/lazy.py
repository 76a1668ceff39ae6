"""Dask collections, which must be computed together to stay aligned."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._support.errors import ArgumentError
from partiscore._support.kinds import is_dask_array, is_dask_column, is_dask_frame

_SHUFFLE = re.compile(r"^zpartd-|(task|simple)shuffle-|^shuffle-barrier-")
"""The tasks that a frame's shuffle has: on disk, as tasks, and from peer to peer."""


def chunks_of(source: Any) -> list[Any]:
    # Optimised apart, two columns of one shuffled frame could come in different orders.
    chunks = source.to_delayed(optimize_graph=False)
    return list(chunks.ravel() if isinstance(chunks, np.ndarray) else chunks)


def check_shuffles(sources: Mapping[str, Any]) -> None:
    """Dask gives each array of a shuffled frame its own shuffle, whose order is its own too."""
    if "dask.dataframe" not in sys.modules or not any(map(is_dask_array, sources.values())):
        return
    found = {name: _shuffles(source) for name, source in sources.items() if is_dask_column(source)}
    shuffled = {own: name for name, own in found.items() if own}
    if len(shuffled) > 1 and any(is_dask_array(sources[name]) for name in shuffled.values()):
        both = " and ".join(list(shuffled.values())[:2])
        problem = "come from separate shuffles, so their items do not pair up"
        way_out = "pass the frame's Series and not their arrays, or call persist() on it first"
        raise ArgumentError.of(both, problem, way_out)


def _shuffles(source: Any) -> frozenset[str]:
    names = {key[0] if isinstance(key, tuple) else key for key in source.__dask_graph__()}
    return frozenset(name for name in map(str, names) if _SHUFFLE.search(name))


def computed(sources: Mapping[str, Any]) -> Mapping[str, Any]:
    """The sources in memory, from one pass over all that are lazy. A frame becomes an array."""
    if "dask" not in sys.modules:
        return sources
    lazy = {
        name: source if is_dask_array(source) else chunks_of(source)
        for name, source in sources.items()
        if is_dask_column(source) or is_dask_frame(source)
    }
    if not lazy:
        return sources
    check_shuffles(sources)
    (results,) = sys.modules["dask"].compute(lazy)
    for name, parts in results.items():
        if isinstance(parts, list):
            # Unlike pandas' own, this unites the categories of the parts.
            whole = sys.modules["dask.dataframe"].dispatch.concat(parts)
            results[name] = _as_array(whole) if is_dask_frame(sources[name]) else whole
    return {**sources, **results}


def _as_array(frame: Any) -> Any:
    is_plain = len(set(frame.dtypes)) == 1 and isinstance(frame.dtypes.iloc[0], np.dtype)
    return (frame if is_plain else frame.astype(object)).to_numpy()
