"""Arrays of distinct labels, and how they compare. Labels are equal only where Python says so."""

from __future__ import annotations

import contextlib
import datetime
import functools
import math
import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from enum import Enum
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.forms import (
    PLAIN_TYPES,
    Array,
    are_plain,
    as_objects,
    comparable,
    object_array,
)
from partiscore._support.kinds import is_pyarrow_scalar

Mask = NDArray[np.bool_]

_NEGATIVE = re.compile(r"(-[1-9]\d{0,18})(\.0)?", re.ASCII)
_NATIVE_TYPES: dict[type, Any] = {bool: np.bool_, int: np.int64, float: np.float64}


def merge_forms(objects: list[Any], types: set[type]) -> tuple[list[Any], Array | None]:
    """The labels that unequal objects stand for, and the position of each object among them.

    A missing object has the position -1. There are no positions if nothing was merged or missing.
    """
    if are_plain(objects, types):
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
        if set(map(type, values)) <= {*PLAIN_TYPES, tuple}:
            return False
        return any(
            isinstance(x, (float, np.floating, Decimal)) and abs(x) == math.inf for x in values
        )
    return values.dtype.kind == "f" and bool(np.isinf(values).any())


def kind_of(kind: type) -> type:
    """Labels of two kinds are never equal."""
    kinds = (Number, str, bytes, tuple, datetime.datetime)
    return Number if kind is np.bool_ else next((x for x in kinds if issubclass(kind, x)), kind)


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
    """Which of the values equal one of the wanted labels, once those are cast to their type."""
    if values.dtype.kind in "biuf":
        held = _numbers_for(values.dtype, *wanted)
        return np.asarray(values == held[0]) if held.size == 1 else np.isin(values, held)
    labels = as_objects(values)
    if not are_plain(labels, types := set(map(type, labels))):
        labels = object_array(list(map(comparable, labels)))
        types = set(map(type, labels))
    chosen = {*wanted, *with_casts(wanted, set(map(kind_of, types)))}
    return np.fromiter(map(chosen.__contains__, labels), bool, values.size)


@functools.lru_cache(maxsize=32, typed=True)
def _numbers_for(dtype: np.dtype[Any], *wanted: Any) -> Array:
    """Each run of a consensus, and each image of a data set, asks the same."""
    return np.unique(np.array(held_by(dtype, with_casts(wanted, {Number})), dtype))


def with_casts(labels: Sequence[Any], kinds: Collection[type] = ()) -> list[Any]:
    """The labels, and the casts of each that is of none of the kinds which a column holds."""
    forms = list(map(comparable, labels))
    forms += [x for form in forms for x in _spellings_of_mark(form)]
    return forms + [x for form in forms if kind_of(type(form)) not in kinds for x in _casts(form)]


def _spellings_of_mark(label: Any) -> list[Any]:
    """A negative number marks noise however it is written, even in a column of mixed types.

    Other numbers do not: "1.0" may be a subcluster of "1".
    """
    found = isinstance(label, (str, Number)) and _NEGATIVE.fullmatch(str(label))
    return [int(found[1]), found[1], f"{found[1]}.0"] if found else []


def _casts(label: Any) -> list[Any]:
    """The label in every other type that loses nothing of it."""
    if isinstance(label, (tuple, Enum)):
        return []
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    meanings = _parsed(text) if isinstance(label, (str, bytes)) else [label]
    for each in list(meanings):
        if type(each) is datetime.date:
            meanings.append(datetime.datetime.combine(each, datetime.time()))
        elif type(each) is datetime.datetime and each.time() == datetime.time():
            meanings.append(each.date())
    texts = [text, *(str(x) for x in meanings if hasattr(x, "urn"))]
    if isinstance(label, datetime.datetime):
        texts.append(label.isoformat())
    elif isinstance(label, (float, np.floating)) and label % 1 == 0:
        texts.append(str(int(label)))
    return [*meanings, *texts, *(x.encode(errors="replace") for x in texts)]


def _parsed(text: str) -> list[Any]:
    """The values that are written in just this way, so "7" is a number and "007" is not."""
    import uuid  # slow to import, and seldom needed

    parsers: list[Callable[[str], Any]] = [
        *(int, float, Decimal, uuid.UUID),
        *(kind.fromisoformat for kind in (datetime.date, datetime.datetime, datetime.time)),
    ]
    found = []
    for parse in parsers:
        with contextlib.suppress(ValueError, ArithmeticError):
            if str(value := parse(text)) in (text, text.lower(), text.replace("T", " ")):
                found.append(comparable(value))
    return [value for value in found if value is not None]


def held_by(dtype: np.dtype[Any], wanted: Sequence[Any]) -> list[Any]:
    """Those of some labels that a type of numbers can hold, as it holds them."""
    found = []
    for label in map(comparable, wanted):
        is_plain_float = type(label) is float
        if not isinstance(label, (Number, np.bool_)) or isinstance(label, np.timedelta64):
            continue
        number = label.item() if isinstance(label, np.generic) else label
        with contextlib.suppress(TypeError, ValueError, OverflowError), np.errstate(all="ignore"):
            cast = np.array(number).astype(dtype).item()
            # 0.1 is how one writes the nearest label of a narrower float.
            if cast == number or (is_plain_float and dtype.kind == "f"):
                found.append(cast)
    return found
