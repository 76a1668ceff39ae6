"""Sorts and reorders in steps that are short enough for Ctrl-C to be heard between them."""

from __future__ import annotations

import re
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._inputs.forms import Array, object_array

_NUMBERS_AT_ONCE = 1 << 20
_OTHERS_AT_ONCE = 1 << 15
_MOST_READ_AS_NUMBERS = 100_000
_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)", re.ASCII)


def sorting_order(values: Array) -> NDArray[np.intp]:
    """The order of `numpy.unique` or, for labels that do not compare, a fixed one by kind."""
    try:
        return _in_order(values)
    except TypeError:
        return _in_order(object_array([_mixed_key(label) for label in values]))


def gather(values: Array, positions: Array) -> Array:
    """`values[positions]`."""
    step, taken = _step(values), np.empty_like(values, shape=positions.size)
    for start in range(0, positions.size, step):
        taken[start : start + step] = values[positions[start : start + step]]
    return taken


def _step(values: Array) -> int:
    return _NUMBERS_AT_ONCE if values.dtype.kind in "biufmM" else _OTHERS_AT_ONCE


def _in_order(values: Array) -> NDArray[np.intp]:
    kind, is_long = values.dtype.kind, values.size > _step(values)
    if is_long and kind in "iufmM":
        return _partiscore.sorting_order(_rising_bits(values))
    if kind != "O" and not (is_long and kind == "U"):
        return np.argsort(values)
    labels = values.tolist()
    if is_long and (strings := _partiscore.read_strings([labels])):
        # UTF-8 keeps the order of the code points.
        return strings[1].sorting_order(strings[0].to_keys())
    return np.array(sorted(range(len(labels)), key=labels.__getitem__), dtype=np.intp)


def _rising_bits(values: Array) -> NDArray[np.uint64]:
    if values.dtype.kind == "u":
        return values.astype(np.uint64)
    if values.dtype.kind != "f":
        return values.astype(np.int64, copy=False).view(np.uint64) ^ np.uint64(2**63)
    bits = values.astype(np.float64).view(np.uint64)
    return np.where(np.signbit(values), ~bits, bits ^ np.uint64(2**63))


def _mixed_key(label: Any) -> tuple[str, Any]:
    if isinstance(label, Real):
        return "", label
    return ("str", label) if isinstance(label, str) else (type(label).__name__, repr(label))


def natural_order(labels: Array) -> NDArray[np.intp]:
    """The same, but numbers within text sort as numbers, so that "c2" comes before "c10"."""
    names = labels[: _MOST_READ_AS_NUMBERS + 1].tolist()
    if len(names) > _MOST_READ_AS_NUMBERS or not all(isinstance(x, str) for x in names):
        return sorting_order(labels)
    keys = [[float(x) if i % 2 else x for i, x in enumerate(_NUMBER.split(name))] for name in names]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def inverse(order: NDArray[np.intp]) -> NDArray[np.uint32]:
    ranks = np.empty(order.size, np.uint32)
    ranks[order] = np.arange(order.size, dtype=np.uint32)
    return ranks
