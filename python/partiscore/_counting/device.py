"""Counts integer labels where they lie on a device, with their own library's operations."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from partiscore._inputs.containers import to_host
from partiscore._inputs.forms import Array
from partiscore._inputs.request import Request
from partiscore._support.kinds import is_cupy_array, is_jax_array, is_torch_tensor

_LIBRARIES = {"torch": is_torch_tensor, "cupy": is_cupy_array, "jax.numpy": is_jax_array}
_LEAST_BINS = 1 << 16
"""So many counters cost a device nothing, however few the items."""


def condensed(request: Request) -> Request:
    """The request with the cells in place of the items, or as it is if they cannot be counted."""
    sources = list(request.sources.values())
    library = _library_of(sources[0])
    if library is None or request.align == "id" or len(request.policies) != 2:
        return request
    if not _are_countable(sources, library):
        return request
    if sources[0].ndim != 1 and (request.is_like_sklearn or not sources[0].ndim):
        return request
    try:
        cells = _count(library, *sources)
    except Exception:
        # Each library has its own errors for an operation, a layout or the memory that a device
        # lacks. The host can count anything.
        return request
    if cells is None or not cells[2].size:
        return request
    names = list(request.policies)
    weights_name = request.weights_name or "the counts"
    return request._replace(
        sources=dict(zip([*names, weights_name], cells, strict=True)), weights_name=weights_name
    )


def is_on_device(source: Any) -> bool:
    if is_jax_array(source):
        return all(device.platform != "cpu" for device in source.devices())
    return str(source.device) != "cpu"


def _library_of(source: object) -> Any:
    for module, is_its_array in () if isinstance(source, np.ndarray) else _LIBRARIES.items():
        if is_its_array(source) and is_on_device(source):
            return sys.modules[module]
    return None


def _dtype_name(source: Any) -> str:
    return str(source.dtype).removeprefix("torch.")


def _are_countable(sources: list[Any], library: Any) -> bool:
    """Two arrays of integers or booleans and perhaps a boolean mask, alike in shape and place."""
    first = sources[0]
    return (
        all(
            _library_of(x) is library and (x.shape, x.device) == (first.shape, first.device)
            for x in sources
        )
        and all(_dtype_name(x).startswith(("int", "uint", "bool")) for x in sources[:2])
        and all(_dtype_name(mask) == "bool" for mask in sources[2:])
        and math.prod(first.shape) > 0
    )


def _count(
    library: Any, true: Any, pred: Any, mask: Any = None
) -> tuple[Array, Array, Array] | None:
    # JAX's widest integers have 32 bits unless it is told otherwise, even beside labels that were
    # made with 64. A cast of equal width may wrap, and the cast back undoes that.
    if is_jax_array(true) and library.asarray(0).itemsize < max(true.itemsize, pred.itemsize):
        return None
    sides = [
        x.reshape(-1).long() if hasattr(x, "long") else x.reshape(-1).astype(int)
        for x in (true, pred)
    ]
    room, n_items = np.iinfo(_dtype_name(sides[0])).max, math.prod(true.shape)
    firsts = [int(side.min()) for side in sides]
    spans = [int(side.max()) - first + 1 for side, first in zip(sides, firsts, strict=True)]
    distinct = None
    if math.prod(spans) > room:
        distinct, sides = map(
            list, zip(*(library.unique(x, return_inverse=True) for x in sides), strict=True)
        )
        firsts, spans = [0, 0], list(map(len, distinct))
    if max(math.prod(spans), n_items) > room:
        return None
    keys = (sides[0] - firsts[0]) * spans[1] + (sides[1] - firsts[1])
    if mask is not None and not len(keys := keys[mask.reshape(-1)]):
        return None
    if math.prod(spans) <= max(n_items, _LEAST_BINS):
        counts = library.bincount(keys)
        (keys,) = library.where(counts > 0)
        counts = counts[keys]
    else:
        keys, counts = library.unique(keys, return_counts=True)
    lines = [keys // spans[1] + firsts[0], keys % spans[1] + firsts[1]]
    if distinct is not None:
        lines = [labels[line] for labels, line in zip(distinct, lines, strict=True)]
    rows, cols = (
        to_host(line).astype(_dtype_name(x)) for line, x in zip(lines, (true, pred), strict=True)
    )
    return rows, cols, to_host(counts)
