"""Arrays of distinct labels, and how they compare. Labels are equal only where Python says so."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._support.extras import is_instance

Array = NDArray[Any]
Mask = NDArray[np.bool_]

_NEVER_MISSING = {str, bytes, int, bool, tuple}
_NATIVE_TYPES: dict[type, Any] = {bool: np.bool_, int: np.int64, float: np.float64}


def object_array(items: Any) -> Array:
    """A 1-D array of the items as they are, even if they are sequences."""
    return np.fromiter(items, dtype=object, count=len(items))


def as_objects(values: Array) -> Array:
    """The labels as Python objects."""
    objects = values.astype(object)
    if values.dtype.kind not in "mM":
        return objects
    # NumPy turns what Python's own types cannot hold, such as nanoseconds, into integers.
    micro = (
        values.astype(f"{values.dtype.kind}8[us]") if values.size and _is_fine(values) else values
    )
    plain = micro.astype(object)
    exact = (micro == values) & np.array([not isinstance(x, int) for x in plain], dtype=bool)
    return np.where(exact, plain, object_array(values))


def _is_fine(times: Array) -> bool:
    return np.datetime_data(times.dtype)[0] in ("ns", "ps", "fs", "as")


def is_missing(label: Any) -> bool:
    """Whether an object is None, NaN, NaT, NA or null."""
    if isinstance(label, Decimal):
        return label.is_nan()
    if isinstance(label, (float, complex, np.inexact, np.datetime64, np.timedelta64)):
        return bool(label != label)
    if is_instance(label, "pyarrow", "Scalar"):
        return not label.is_valid
    pandas = sys.modules.get("pandas")
    return label is None or (pandas is not None and (label is pandas.NA or label is pandas.NaT))


def classify(objects: list[Any], types: set[type]) -> tuple[Array, Mask]:
    """Distinct objects as an array, of a native type if they share one, and which are missing."""
    values = object_array(objects)
    missing = np.zeros(len(objects), dtype=bool)
    if not types <= _NEVER_MISSING:
        missing[:] = [type(x) not in _NEVER_MISSING and is_missing(x) for x in objects]
        types = set(map(type, values[~missing]))
        values[missing] = 0
    if len(types) == 1 and (native := _NATIVE_TYPES.get(types.pop())):
        with contextlib.suppress(OverflowError):
            values = values.astype(native)
    return values, missing


def has_infinity(values: Array) -> bool:
    if values.dtype.kind == "O":
        if set(map(type, values)) <= _NEVER_MISSING:
            return False
        return any(
            isinstance(x, (float, np.floating, Decimal)) and abs(x) == math.inf for x in values
        )
    return values.dtype.kind == "f" and bool(np.isinf(values).any())


def concatenate(arrays: Sequence[Array]) -> Array:
    """Join arrays in a type that changes no label."""
    filled = [array for array in arrays if array.size] or arrays[:1]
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
        chosen = set(wanted)
        chosen.update(as_objects(np.array([x]))[0] for x in wanted if isinstance(x, np.generic))
        return np.fromiter(map(chosen.__contains__, as_objects(values)), bool, values.size)
    found = []
    for label in wanted:
        number = label.item() if isinstance(label, np.generic) else label
        with contextlib.suppress(TypeError, ValueError, OverflowError), np.errstate(all="ignore"):
            cast = np.array(number).astype(values.dtype).item()
            # 0.1 is how one writes the nearest label of a narrower float.
            if cast == number or (type(label) is float and values.dtype.kind == "f"):
                found.append(cast)
    return np.isin(values, np.array(found, dtype=values.dtype))


def sorting_order(values: Array) -> NDArray[np.intp]:
    """The order of `numpy.unique` or, for labels that do not compare, a fixed one by kind."""
    if values.dtype.kind != "O":
        return np.argsort(values)
    labels = values.tolist()
    try:
        order = sorted(range(len(labels)), key=labels.__getitem__)
    except TypeError:
        order = sorted(range(len(labels)), key=lambda i: _mixed_key(labels[i]))
    return np.array(order, dtype=np.intp)


def _mixed_key(label: Any) -> tuple[str, Any]:
    if isinstance(label, Real):
        return "", label
    return ("str", label) if isinstance(label, str) else (type(label).__name__, repr(label))
