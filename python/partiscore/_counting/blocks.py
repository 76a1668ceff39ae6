"""Counts arrays that may not fit in memory, one block at a time."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from partiscore._counting.tables import Batch
from partiscore._inputs.containers import Shape, check_shapes, shape_of, to_host, unnested
from partiscore._inputs.request import Request, Sources
from partiscore._support.kinds import is_jax_array, is_series, is_stored_array
from partiscore._support.progress import progress_bar

_BLOCK_ITEMS = 1 << 22
"""Enough to keep threads busy; two int64 blocks and their working space take about 200 MB."""


def wants_blocks(source: object) -> bool:
    """Whether reading the whole of an array would load or copy it."""
    if isinstance(source, np.ndarray):
        scattered = source.ndim > 1 and not source.flags.forc
        return source.size > _BLOCK_ITEMS and (scattered or isinstance(source, np.memmap))
    return is_stored_array(source)


def count_blocks(
    request: Request, count: Callable[[Sources], Batch], add: Callable[[list[Batch]], Batch]
) -> Batch:
    sources = {name: sliceable(source) for name, source in request.sources.items()}
    shapes = {name: shape_of(source) for name, source in sources.items()}
    check_shapes(shapes)
    shape = next(iter(shapes.values()))
    if not math.prod(shape) or not shape:
        return count({name: np.asarray(source) for name, source in sources.items()})
    steps = _block_shape(shape, sources.values())
    cuts = [
        [slice(i, i + step) for i in range(0, n, step)]
        for n, step in zip(shape, steps, strict=True)
    ]
    tables: list[Batch] = []
    distinct = {id(source): source for source in sources.values()}
    with progress_bar(request.progress, math.prod(map(len, cuts)), "block") as report:
        for done, block in enumerate(itertools.product(*cuts), 1):
            parts = {key: cut(source, block) for key, source in distinct.items()}
            tables.append(count({name: parts[id(source)] for name, source in sources.items()}))
            # Like carries in binary: each cell is merged only log(blocks) times.
            for _ in range((done & -done).bit_length() - 1):
                tables[-2:] = [add(tables[-2:])]
            report(done)
    return add(tables) if len(tables) > 1 else tables[0]


def sliceable(source: Any) -> Any:
    """Nested lists as an array; anything else can be cut as it is."""
    if is_jax_array(source):
        return to_host(source)  # JAX may narrow the integers of a slice
    nested = isinstance(source, list) and source and isinstance(source[0], list)
    return np.array(unnested(source), dtype=object) if nested else source


def cut(source: Any, block: tuple[slice, ...]) -> Any:
    return (source.iloc if is_series(source) else source)[block if block[1:] else block[0]]


def _chunk_shape(source: Any) -> Shape:
    try:
        return tuple(getattr(source, "chunks", None) or ())
    except NotImplementedError:  # Zarr, where the chunks differ in size
        return tuple(map(max, source.read_chunk_sizes))


def _block_shape(shape: Shape, sources: Iterable[Any]) -> list[int]:
    """Whole storage chunks where possible, so that each is decompressed once."""
    steps = [1] * len(shape)
    axes = range(len(shape))[::-1]
    stored = list(filter(wants_blocks, sources))
    if any(isinstance(source, np.ndarray) and source.flags.fnc for source in stored):
        axes = range(len(shape))
    for chunks in sorted(filter(None, map(_chunk_shape, stored)), key=math.prod, reverse=True):
        # However large a chunk is, reading any of it takes memory for all of it.
        room = max(8 * _BLOCK_ITEMS, math.prod(steps), math.prod(chunks))
        for cover in (math.lcm, max):
            wider = [min(cover(s, c), n) for s, c, n in zip(steps, chunks, shape, strict=True)]
            if math.prod(wider) <= room:
                steps = wider
                break
    for axis in axes:
        steps[axis] = min(shape[axis], steps[axis] * max(1, _BLOCK_ITEMS // math.prod(steps)))
    return steps
