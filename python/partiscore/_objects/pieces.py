"""Whether the pixels of one id lie in separate pieces, which is the mark of a binary mask."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._inputs.contract import slabs
from partiscore._inputs.forms import Array


def has_pieces(mask: Any, label: Any) -> bool:
    """Pixels that meet even at a corner are in one piece."""
    mask = mask if hasattr(mask, "shape") else np.asarray(mask)
    # With a margin, no line of pixels runs on into the next.
    strides = np.cumprod([1, *(length + 1 for length in mask.shape[:0:-1])])[::-1]
    starts, ends = _stretches(mask, label, int(strides[0]))
    links: list[tuple[Array, Array]] = []
    for steps in itertools.product((-1, 0, 1), repeat=len(strides) - 1):
        offset = int(np.dot(steps, strides[:-1]))
        # Of two stretches that touch, one is the first that the other touches in that line.
        nearest = np.searchsorted(ends, starts + offset).clip(max=starts.size - 1)
        touches = (starts[nearest] <= ends + offset) & (ends[nearest] >= starts + offset)
        links.append((np.flatnonzero(touches), nearest[touches]))
    pairs = [np.concatenate(side).astype(np.int64) for side in zip(*links, strict=True)]
    return bool(_partiscore.components(starts.size, pairs).any())


def _stretches(mask: Any, label: Any, stride: int) -> tuple[Array, Array]:
    """Where each stretch of the label starts, and where it has ended."""
    edges, done = [], 0
    for slab in slabs(mask):
        inside = np.pad(np.ma.filled(slab == label, False), [(0, 0), *[(0, 1)] * (slab.ndim - 1)])
        edges.append(np.flatnonzero(np.diff(inside.ravel(), prepend=False, append=False)) + done)
        done += len(slab) * stride
    found = np.concatenate(edges)
    return found[::2], found[1::2]
