"""One value has many forms. This gives each label the one in which it is compared."""

from __future__ import annotations

import datetime
import itertools
import operator
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._support.kinds import is_pandas_time, is_pyarrow_scalar

Array = NDArray[Any]

PLAIN_TYPES = {str, bytes, int, bool}
"""These are never missing, and have no other form."""
_PLAIN_UNLESS_NAN = {float, *(np.dtype(code).type for code in "?bhilqBHILQefdSU")}
_TYPED_BY_POLARS = {bool, int, float, datetime.date, datetime.datetime, datetime.timedelta}


def are_plain(labels: Iterable[Any], types: set[type]) -> bool:
    """Whether each label is its own comparable form. `types` are those of the labels."""
    if types != {tuple}:
        return types <= PLAIN_TYPES
    parts = list(itertools.chain.from_iterable(labels))
    others = set(map(type, parts)) - PLAIN_TYPES
    return not others or (others <= _PLAIN_UNLESS_NAN and not any(map(operator.ne, parts, parts)))


def comparable(label: Any) -> Any:
    """A Python object that equals every other form of the label. A zoned time becomes UTC."""
    if type(label) in PLAIN_TYPES:
        return label
    if isinstance(label, tuple):
        return tuple(map(comparable, label))  # a NaN within it would equal no other
    if is_missing(label):
        return None
    if is_pyarrow_scalar(label):
        return _of_arrow(label)
    if is_pandas_time(label):
        label = label.asm8
    if isinstance(label, (np.datetime64, np.timedelta64)):
        return as_objects(np.array([label]))[0]
    if isinstance(label, datetime.datetime) and (offset := label.utcoffset()) is not None:
        return label.replace(tzinfo=None) - offset
    return label.item() if isinstance(label, np.void) else label


def is_missing(label: Any) -> bool:
    """Whether an object is None, NaN, NaT, NA, null or masked."""
    if isinstance(label, Decimal):
        return label.is_nan()
    if isinstance(label, (float, complex, np.inexact, np.datetime64, np.timedelta64)):
        return bool(label != label)
    if is_pyarrow_scalar(label):
        return not label.is_valid or _of_arrow(label) is None
    pandas = sys.modules.get("pandas")
    return label is None or (pandas is not None and (label is pandas.NA or label is pandas.NaT))


def is_boolean(label: object) -> bool:
    return isinstance(label, (bool, np.bool_))


def object_array(items: Any) -> Array:
    """A 1-D array of the items as they are, even if they are sequences."""
    return np.fromiter(items, dtype=object, count=len(items))


def as_objects(values: Array) -> Array:
    """The labels of a 1-D array as Python objects, or as NumPy's where those lose digits."""
    if values.dtype.kind not in "mM":
        return values.astype(object)
    # NumPy turns what Python's own types cannot hold, such as nanoseconds, into integers.
    is_fine = np.datetime_data(values.dtype)[0] in ("ns", "ps", "fs", "as")
    micro = values.astype(f"{values.dtype.kind}8[us]") if values.size and is_fine else values
    plain = micro.astype(object)
    exact = (micro == values) & np.array([not isinstance(x, int) for x in plain], dtype=bool)
    return np.where(exact, plain, object_array(values))


@Sequence.register
class GappedArray(np.ndarray):
    """Objects of one plain type, and None.

    Polars finds the type of a sequence's values, but leaves those of an array opaque.
    """

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar or not array.ndim else np.asarray(array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def for_frames(column: Array) -> Array:
    """A column of a result, in a form that every library of frames can store."""
    if type(column) is not np.ndarray or column.dtype.kind != "O" or column.ndim != 1:
        return column
    first = type(next((x for x in column if x is not None), 0))
    is_plain = first in _TYPED_BY_POLARS and set(map(type, column)) <= {first, type(None)}
    return column.view(GappedArray) if is_plain else column


def with_gaps(values: Array, missing: NDArray[np.bool_]) -> Array:
    """The labels, with None for each that is missing."""
    return np.where(missing, np.array(None), as_objects(values)) if missing.any() else values


def times_of_day(since_midnight: Array) -> Array:
    """As `datetime.time`. One that has nanoseconds stays the time since midnight."""
    midnight, day = datetime.datetime.min, datetime.timedelta(days=1)
    return object_array([
        (midnight + x).time() if isinstance(x, datetime.timedelta) and x * 0 <= x < day else x
        for x in as_objects(since_midnight)
    ])  # fmt: skip


def _of_arrow(scalar: Any) -> Any:
    """What a column of the scalar's type decodes to."""
    kind, types = scalar.type, sys.modules["pyarrow"].types
    if types.is_timestamp(kind):
        return comparable(np.datetime64(scalar.value, kind.unit))
    if types.is_duration(kind):
        return comparable(np.timedelta64(scalar.value, kind.unit))
    if types.is_time(kind):
        return times_of_day(np.array([scalar.value], f"m8[{kind.unit}]"))[0]
    is_storage = getattr(kind, "extension_name", "arrow.uuid") not in ("arrow.bool8", "arrow.uuid")
    is_wrapped = is_storage or types.is_dictionary(kind) or types.is_run_end_encoded(kind)
    return comparable(scalar.value if is_wrapped else scalar.as_py())
