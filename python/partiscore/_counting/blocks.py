"""Counts arrays that may not fit in memory, one block at a time."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from partiscore._counting.labelled import Labelled
from partiscore._counting.sums import add
from partiscore._inputs.containers import Shape, check_shapes, unnested
from partiscore._inputs.door import Sources
from partiscore._inputs.pandas import is_series
from partiscore._support.extras import is_instance
from partiscore._support.progress import progress_bar

CountBlock = Callable[[Sources], Labelled]

_BLOCK_ITEMS = 1 << 22
"""Enough to keep threads busy; two int64 blocks and their working space take about 200 MB."""


def wants_blocks(source: object) -> bool:
    """Whether reading the whole of an array would load or copy it."""
    if isinstance(source, np.ndarray):
        scattered = source.ndim > 1 and not source.flags.forc
        return source.size > _BLOCK_ITEMS and (scattered or isinstance(source, np.memmap))
    return is_instance(source, "h5py", "Dataset") or is_instance(source, "zarr", "Array")


def count_blocks(sources: Sources, count: CountBlock) -> Labelled:
    sources = {name: sliceable(source) for name, source in sources.items()}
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
    tables: list[Labelled] = []
    distinct = {id(source): source for source in sources.values()}
    with progress_bar(None, math.prod(map(len, cuts)), "block") as report:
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
    nested = isinstance(source, list) and source and isinstance(source[0], list)
    return np.array(unnested(source), dtype=object) if nested else source


def shape_of(source: Any) -> Shape:
    if hasattr(source, "shape"):
        return tuple(source.shape)
    return (len(source),) if hasattr(source, "__len__") else ()


def cut(source: Any, block: tuple[slice, ...]) -> Any:
    return (source.iloc if is_series(source) else source)[block if block[1:] else block[0]]


def _block_shape(shape: Shape, sources: Iterable[Any]) -> list[int]:
    """Whole storage chunks where possible, so that each is decompressed once."""
    steps = [1] * len(shape)
    axes = range(len(shape))[::-1]
    stored = list(filter(wants_blocks, sources))
    if any(isinstance(source, np.ndarray) and np.isfortran(source) for source in stored):
        axes = range(len(shape))
    chunkings = [source.chunks for source in stored if getattr(source, "chunks", None)]
    for chunks in sorted(chunkings, key=math.prod, reverse=True):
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
