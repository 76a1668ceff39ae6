"""Counts Dask collections where their chunks lie, on whatever scheduler is active."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from partiscore._counting.blocks import CountBlock, cut, shape_of, sliceable
from partiscore._counting.labelled import Labelled, add
from partiscore._inputs.containers import check_shapes
from partiscore._inputs.items import Sources
from partiscore._support.extras import is_instance, require

_FAN_IN = 8

Piece = tuple[Any, slice | None]
"""A chunk, and the part of it that is meant."""


def is_dask(source: object) -> bool:
    return _is_array(source) or _is_series(source)


def count_dask(sources: Sources, count: CountBlock, by_id: bool) -> Labelled:
    dask = require("dask", "dask", "counting Dask collections")
    if by_id:
        columns = _pieces_by_id(sources)
    elif any(_is_array(source) and source.ndim != 1 for source in sources.values()):
        columns = _pieces_of_volumes(sources)
    else:
        columns = _pieces_of_columns(sources, dask)
    counter = dask.delayed(_Counter(tuple(sources), count), name=None, traverse=False)
    tables = [counter(*itertools.chain(*pieces)) for pieces in zip(*columns, strict=True)]
    while len(tables) > 1:
        groups = (tables[i : i + _FAN_IN] for i in range(0, len(tables), _FAN_IN))
        tables = [dask.delayed(add)(group) for group in groups]
    total: Labelled = tables[0].compute()
    return total


class _Counter:
    """Counts one piece of each source, given as chunk, part, chunk, part and so on."""

    def __init__(self, names: Sequence[str], count: CountBlock) -> None:
        self._names, self._count = names, count

    def __call__(self, *pieces: Any) -> Labelled:
        parts = zip(self._names, pieces[::2], pieces[1::2], strict=True)
        return self._count({n: c if part is None else cut(c, (part,)) for n, c, part in parts})


def _is_array(source: object) -> bool:
    return is_instance(source, "dask.array", "Array")


def _is_series(source: object) -> bool:
    return is_instance(source, "dask.dataframe", "Series", "Index")


def _chunks(source: Any) -> list[Any]:
    # Optimised apart, two columns of one shuffled frame could come in different orders.
    chunks = source.to_delayed(optimize_graph=False)
    return list(chunks.ravel() if isinstance(chunks, np.ndarray) else chunks)


def _pieces_by_id(sources: Sources) -> list[list[Piece]]:
    """Hashing sends equal ids to the same partition on every side."""
    series = list(sources.values())
    if not all(map(_is_series, series)) or len({each.index.dtype for each in series}) > 1:
        raise ValueError(
            f"to join by id on Dask, {' and '.join(sources)} must be Dask Series whose indexes "
            "have one dtype; convert them, or use align='position'"
        )
    partitions = max(each.npartitions for each in series)
    frames = (
        each.to_frame("label").shuffle(on_index=True, npartitions=partitions) for each in series
    )
    return [[(chunk, None) for chunk in _chunks(frame["label"])] for frame in frames]


def _pieces_of_volumes(sources: Sources) -> list[list[Piece]]:
    dask_array = require("dask.array", "dask", "counting Dask arrays")
    arrays = {name: _with_known_chunks(sliceable(source)) for name, source in sources.items()}
    check_shapes({name: shape_of(array) for name, array in arrays.items()})
    chunks = next(array.chunks for array in arrays.values() if _is_array(array))
    aligned = (
        array.rechunk(chunks)
        if _is_array(array)
        else dask_array.from_array(array, chunks, name=False)
        for array in arrays.values()
    )
    return [[(chunk, None) for chunk in _chunks(array)] for array in aligned]


def _with_known_chunks(source: Any) -> Any:
    unknown = _is_array(source) and math.isnan(source.size)
    return source.copy().compute_chunk_sizes() if unknown else source


def _pieces_of_columns(sources: Sources, dask: Any) -> list[list[Piece]]:
    """Cut every column wherever any of them has the end of a chunk."""
    chunks = {name: _chunks(source) for name, source in sources.items() if is_dask(source)}
    (lengths,) = dask.compute({
        name: [dask.delayed(len)(chunk) for chunk in chunks[name]]
        if _is_series(sources[name]) or math.isnan(sources[name].size)
        else sources[name].chunks[0]
        for name in chunks
    })  # fmt: skip
    starts = {name: [0, *itertools.accumulate(lengths[name])] for name in chunks}
    check_shapes({n: (starts[n][-1],) if n in chunks else shape_of(s) for n, s in sources.items()})
    spans = list(itertools.pairwise(sorted(set(itertools.chain(*starts.values()))))) or [(0, 0)]

    def piece(name: str, start: int, end: int) -> Piece:
        if name not in chunks:
            return dask.delayed(cut(sources[name], (slice(start, end),)), traverse=False), None
        index = bisect.bisect_right(starts[name], start, hi=len(chunks[name])) - 1
        return chunks[name][index], slice(start - starts[name][index], end - starts[name][index])

    return [[piece(name, *span) for span in spans] for name in sources]
