"""Arrays of distinct labels, and how they compare. Labels are equal only where Python says so."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.forms import PLAIN_TYPES, Array, as_objects, comparable, object_array
from partiscore._support.kinds import is_pyarrow_scalar

Mask = NDArray[np.bool_]

_NATIVE_TYPES: dict[type, Any] = {bool: np.bool_, int: np.int64, float: np.float64}


def merge_forms(objects: list[Any], types: set[type]) -> tuple[list[Any], Array | None]:
    """The labels that unequal objects stand for, and the position of each object among them.

    A missing object has the position -1. There are no positions if nothing was merged or missing.
    """
    if types <= PLAIN_TYPES:
        return objects, None
    labels: list[Any] = []
    known = {None: -1}
    positions = np.empty(len(objects), np.int64)
    for index, label in enumerate(objects):
        form = comparable(label)
        positions[index] = position = known.setdefault(form, len(labels))
        if position == len(labels):
            labels.append(form if is_pyarrow_scalar(label) else label)
    return labels, None if len(labels) == len(objects) else positions


def narrowest(labels: list[Any]) -> Array:
    """Labels as an array, of a native type if they share one."""
    values, types = object_array(labels), set(map(type, labels))
    if len(types) == 1 and (native := _NATIVE_TYPES.get(types.pop())):
        with contextlib.suppress(OverflowError):
            return values.astype(native)
    return values


def has_infinity(values: Array) -> bool:
    if values.dtype.kind == "O":
        if set(map(type, values)) <= PLAIN_TYPES:
            return False
        return any(
            isinstance(x, (float, np.floating, Decimal)) and abs(x) == math.inf for x in values
        )
    return values.dtype.kind == "f" and bool(np.isinf(values).any())


def concatenate(arrays: Sequence[Array]) -> Array:
    """Join arrays in a type that changes no label."""
    filled = [array for array in arrays if array.size] or arrays[:1]
    if len({array.dtype for array in filled}) == 1:
        return np.concatenate(filled)
    kinds = {array.dtype.kind for array in filled}
    if len(kinds) == 1 or kinds == {"i", "u"}:
        with contextlib.suppress(TypeError, OverflowError):
            common = np.result_type(*filled)
            if all(_survives(array, common) for array in filled):
                return np.concatenate(filled, dtype=common)
    return np.concatenate([as_objects(array) for array in filled])


def _survives(array: Array, common: np.dtype[Any]) -> bool:
    if common.kind in "mM":
        return bool(
            (array.astype(common).astype(array.dtype).view(np.int64) == array.view(np.int64)).all()
        )
    return common.kind != "f" or array.dtype.kind == "f"


def is_among(values: Array, wanted: Sequence[Any]) -> Mask:
    """Which of the values equal one of the wanted labels."""
    if values.dtype.kind not in "biuf":
        chosen = {*wanted, *map(comparable, wanted)}
        labels = as_objects(values)
        forms = labels if set(map(type, labels)) <= PLAIN_TYPES else map(comparable, labels)
        return np.fromiter(map(chosen.__contains__, forms), bool, values.size)
    return np.isin(values, np.array(held_by(values.dtype, wanted), dtype=values.dtype))


def held_by(dtype: np.dtype[Any], wanted: Sequence[Any]) -> list[Any]:
    """Those of some labels that a type of numbers can hold, as it holds them."""
    found = []
    for label in map(comparable, wanted):
        if isinstance(label, (np.datetime64, np.timedelta64, tuple)):
            continue
        number = label.item() if isinstance(label, np.generic) else label
        with contextlib.suppress(TypeError, ValueError, OverflowError), np.errstate(all="ignore"):
            cast = np.array(number).astype(dtype).item()
            # 0.1 is how one writes the nearest label of a narrower float.
            if cast == number or (type(label) is float and dtype.kind == "f"):
                found.append(cast)
    return found
