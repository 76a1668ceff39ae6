"""Counts Dask collections where their chunks lie, on whatever scheduler is active."""

from __future__ import annotations

import bisect
import contextlib
import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from partiscore._counting.blocks import cut, sliceable, wants_blocks
from partiscore._counting.tables import Batch
from partiscore._inputs.containers import check_shapes, shape_of
from partiscore._inputs.lazy import check_shuffles, chunks_of
from partiscore._inputs.request import Request, Sources
from partiscore._support.errors import ArgumentError
from partiscore._support.extras import require
from partiscore._support.kinds import is_dask_array, is_dask_column, is_dask_frame, is_dask_series

_FAN_IN = 8

Piece = tuple[Any, slice | None]
"""A chunk, and the part of it that is meant."""


def wants_dask(request: Request) -> bool:
    """Whether to count chunk by chunk, rather than to compute everything first."""
    sources = request.sources.values()
    lazy = list(filter(is_dask_column, sources))
    if not lazy or any(map(is_dask_frame, sources)):
        return False
    # Beside labels that are in memory, a pass to learn the lengths of chunks gains nothing.
    in_memory = any(not is_dask_column(each) and not wants_blocks(each) for each in sources)
    return not (in_memory and any(map(_has_unknown_lengths, lazy)))


def count_dask(
    request: Request, count: Callable[[Sources], Batch], add: Callable[[list[Batch]], Batch]
) -> Batch:
    """Count the sources part by part, and add up the results in a tree."""
    dask, sources = require("dask", "dask", "counting Dask collections"), request.sources
    check_shuffles(sources)
    run = partial(_run, dask, list(sources), count, add)
    if request.align == "id":
        return run(_pieces_by_id(sources))
    if all(map(is_dask_column, sources.values())) and any(
        map(_has_unknown_lengths, sources.values())
    ):
        # Columns of one frame pair up chunk by chunk, which takes no pass to find out.
        chunks = [chunks_of(source) for source in sources.values()]
        grids = {
            getattr(source, "numblocks", (len(each),))
            for source, each in zip(sources.values(), chunks, strict=True)
        }
        if len(grids) == 1:
            # If they do not, their lengths differ. Any other fault recurs below.
            with contextlib.suppress(ValueError):
                return run([[(chunk, None) for chunk in each] for each in chunks])
    if any(is_dask_array(source) and source.ndim != 1 for source in sources.values()):
        return run(_pieces_of_volumes(sources))
    return run(_pieces_of_columns(sources, dask))


def _has_unknown_lengths(source: Any) -> bool:
    return is_dask_series(source) or math.isnan(source.size)


def _run(
    dask: Any,
    names: Sequence[str],
    count: Callable[[Sources], Batch],
    add: Callable[[list[Batch]], Batch],
    columns: list[list[Piece]],
) -> Batch:
    counter = dask.delayed(partial(_count_pieces, names, count), name=None, traverse=False)
    adder = dask.delayed(add, name=None, traverse=False)
    results = [counter(*itertools.chain(*pieces)) for pieces in zip(*columns, strict=True)]
    while len(results) > 1:
        results = [adder(results[i : i + _FAN_IN]) for i in range(0, len(results), _FAN_IN)]
    total: Batch = results[0].compute()
    return total


def _count_pieces(names: Sequence[str], count: Callable[[Sources], Batch], *pieces: Any) -> Batch:
    """Count one piece of each source, given as chunk, part, chunk, part and so on."""
    given = zip(names, pieces[::2], pieces[1::2], strict=True)
    return count({name: x if part is None else cut(x, (part,)) for name, x, part in given})


def _pieces_by_id(sources: Sources) -> list[list[Piece]]:
    """Hashing sends equal ids to the same partition on every side."""
    series = list(sources.values())
    if not all(map(is_dask_series, series)) or len({each.index.dtype for each in series}) > 1:
        problem = "must be Dask Series whose indexes have one dtype, to be joined by id on Dask"
        raise ArgumentError.of(
            " and ".join(sources), problem, "convert them, or compute them first"
        )
    partitions = max(each.npartitions for each in series)
    frames = (
        each.to_frame("label").shuffle(on_index=True, npartitions=partitions) for each in series
    )
    return [[(chunk, None) for chunk in chunks_of(frame["label"])] for frame in frames]


def _pieces_of_volumes(sources: Sources) -> list[list[Piece]]:
    dask_array = require("dask.array", "dask", "counting Dask arrays")
    arrays = {name: _with_known_chunks(sliceable(source)) for name, source in sources.items()}
    check_shapes({name: shape_of(array) for name, array in arrays.items()})
    chunks = next(array.chunks for array in arrays.values() if is_dask_array(array))
    aligned = (
        array.rechunk(chunks)
        if is_dask_array(array)
        else dask_array.from_array(array, chunks, name=False)
        for array in arrays.values()
    )
    return [[(chunk, None) for chunk in chunks_of(array)] for array in aligned]


def _with_known_chunks(source: Any) -> Any:
    unknown = is_dask_array(source) and math.isnan(source.size)
    return source.copy().compute_chunk_sizes() if unknown else source


def _pieces_of_columns(sources: Sources, dask: Any) -> list[list[Piece]]:
    """Cut every column wherever any of them has the end of a chunk."""
    chunks = {name: chunks_of(source) for name, source in sources.items() if is_dask_column(source)}
    (lengths,) = dask.compute({
        name: [dask.delayed(len)(chunk) for chunk in chunks[name]]
        if is_dask_series(sources[name]) or math.isnan(sources[name].size)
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
