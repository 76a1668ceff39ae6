"""Sorts and reorders in steps that are short enough for Ctrl-C to be heard between them."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.forms import Array, object_array

_NUMBERS_AT_ONCE = 1 << 20
_OTHERS_AT_ONCE = 1 << 15
_SAMPLED_PER_BUCKET = 16


def sorting_order(values: Array) -> NDArray[np.intp]:
    """The order of `numpy.unique` or, for labels that do not compare, a fixed one by kind."""
    try:
        return _by_buckets(values)
    except TypeError:
        return _by_buckets(object_array([_mixed_key(label) for label in values]))


def gather(values: Array, positions: Array) -> Array:
    """`values[positions]`."""
    step, taken = _step(values), np.empty(positions.size, values.dtype)
    for start in range(0, positions.size, step):
        taken[start : start + step] = values[positions[start : start + step]]
    return taken


def _step(values: Array) -> int:
    return _NUMBERS_AT_ONCE if values.dtype.kind in "biufmM" else _OTHERS_AT_ONCE


def _by_buckets(values: Array) -> NDArray[np.intp]:
    step = _step(values)
    if values.size <= step:
        return _at_once(values)
    n_buckets = min(2 * values.size // step, 2**16)
    sample = values[
        np.random.default_rng(0).integers(values.size, size=_SAMPLED_PER_BUCKET * n_buckets)
    ]
    borders = sample[_at_once(sample)[_SAMPLED_PER_BUCKET::_SAMPLED_PER_BUCKET]]
    starts = range(0, values.size, step)
    buckets = np.concatenate(
        [borders.searchsorted(values[i : i + step]).astype(np.uint16) for i in starts]
    )
    order, ends = _grouped(buckets)
    for members in np.split(order, ends[:-1]):
        members[:] = members[_at_once(values[members])]
    return order


def _grouped(buckets: NDArray[np.uint16]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The positions of the items, bucket by bucket, and where each bucket ends."""
    sizes = np.bincount(buckets)
    order, cursors = np.empty(buckets.size, np.intp), sizes.cumsum() - sizes
    for start in range(0, buckets.size, _NUMBERS_AT_ONCE):
        part = buckets[start : start + _NUMBERS_AT_ONCE]
        counts = np.bincount(part, minlength=sizes.size)
        cursors += counts
        places = (cursors - counts.cumsum()).repeat(counts) + np.arange(part.size)
        order[places] = start + part.argsort(kind="stable")
    return order, cursors


def _at_once(values: Array) -> NDArray[np.intp]:
    if values.dtype.kind != "O":
        return np.argsort(values)
    labels = values.tolist()
    return np.array(sorted(range(len(labels)), key=labels.__getitem__), dtype=np.intp)


def _mixed_key(label: Any) -> tuple[str, Any]:
    if isinstance(label, Real):
        return "", label
    return ("str", label) if isinstance(label, str) else (type(label).__name__, repr(label))
