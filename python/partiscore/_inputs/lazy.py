"""Dask collections, which must be computed together to stay aligned."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._support.kinds import is_dask_array, is_dask_column, is_dask_frame


def chunks_of(source: Any) -> list[Any]:
    # Optimised apart, two columns of one shuffled frame could come in different orders.
    chunks = source.to_delayed(optimize_graph=False)
    return list(chunks.ravel() if isinstance(chunks, np.ndarray) else chunks)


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
