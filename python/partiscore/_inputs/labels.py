"""A column of keys together with the way back from keys to labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._inputs.values import Array, Mask, classify, object_array
from partiscore._partiscore import Column

Keys = NDArray[np.int64]

_NAT_KEY = np.iinfo(np.int64).min


class NestedLabelsError(ValueError):
    """The items are arrays or lists, so the labels have more dimensions than were read."""


@dataclass(frozen=True)
class Labels:
    """Flat labels. Counting gives distinct keys, and only those are ever decoded."""

    column: Column
    decode: Callable[[Keys], Array]
    """The labels of some keys. What it gives for a missing one is arbitrary."""
    is_missing: Callable[[Keys], Mask]
    may_be_real: bool
    """Whether decoding could reveal an infinite or a continuous value."""

    def factorize(self) -> tuple[NDArray[np.uint32], Array, Mask]:
        """Each item's code, the label of each code, and which of those are missing."""
        codes, keys = self.column.encode()
        return codes, self.decode(keys), self.is_missing(keys)


def from_array(array: Array, mask: Mask | None = None) -> Labels:
    """The labels of a 1-D array, of which those under the mask are missing."""
    dtype = array.dtype.newbyteorder("=") if array.dtype.kind in "biufmMSU" else array.dtype
    if dtype.kind in "mM":
        return _numbers(Column.from_numbers(array.view(array.dtype.byteorder + "i8"), mask), dtype)
    if dtype.kind in "biu" or (dtype.kind == "f" and dtype.itemsize in (4, 8)):
        return _numbers(Column.from_numbers(array, mask), dtype)
    if dtype == np.float16:
        return from_array(array.astype(np.float32), mask)
    if dtype.kind in "SU" and dtype.itemsize:
        data = np.ascontiguousarray(array, dtype).view(np.uint8)
        column = Column.from_fixed_width(data, dtype.itemsize, mask)
        return Labels(column, lambda keys: _fixed(column, keys, dtype), _gaps(column), False)
    objects = array.astype(object, copy=False)
    return from_objects(objects if mask is None else np.where(mask, np.array(None), objects))


def from_objects(items: list[Any] | Array) -> Labels:
    codes, distinct = _partiscore.encode_objects(items)
    if distinct is None:
        return from_array(codes)
    types = set(map(type, distinct))
    if any(issubclass(kind, frozenset) for kind in types):
        raise TypeError("a frozenset is a group of items, not a label")
    if any(hasattr(kind, "__array__") and not issubclass(kind, np.generic) for kind in types):
        raise NestedLabelsError("the items are arrays or tensors")
    return from_codes(codes, *classify(distinct, types))


def from_codes(codes: Array, values: Array, missing: Mask) -> Labels:
    """Labels given as positions in `values`."""
    column = Column.from_numbers(codes)
    return Labels(column, values.take, missing.take, values.dtype.kind in "fO")


def from_arrow(source: object) -> Labels | None:
    """The labels of an Arrow column, or None if its type is not read in place."""
    imported = _partiscore.read_arrow(source)
    if imported is None:
        return None
    column, kind = imported
    if kind not in ("str", "bytes"):
        return _numbers(column, np.dtype(kind))

    def decode(keys: Keys) -> Array:
        data, ends = column.texts(keys)
        blob = data.tobytes()
        texts = [blob[start:end] for start, end in pairwise([0, *ends.tolist()])]
        return object_array([text.decode() for text in texts] if kind == "str" else texts)

    return Labels(column, decode, _gaps(column), False)


def _numbers(column: Column, dtype: np.dtype[Any]) -> Labels:
    gaps = _gaps(column)
    if dtype.kind == "f":

        def decode(keys: Keys) -> Array:
            return np.where(gaps(keys), np.nan, _partiscore.floats_of(keys)).astype(dtype)

        return Labels(column, decode, lambda keys: np.isnan(decode(keys)), True)
    if dtype.kind in "mM":
        return Labels(column, lambda k: k.view(dtype), lambda k: gaps(k) | (k == _NAT_KEY), False)
    return Labels(column, lambda keys: keys.astype(dtype, copy=False), gaps, False)


def _gaps(column: Column) -> Callable[[Keys], Mask]:
    gap_key = column.gap_key
    return lambda keys: np.zeros(keys.size, bool) if gap_key is None else keys == gap_key


def _fixed(column: Column, keys: Keys, dtype: np.dtype[Any]) -> Array:
    return column.texts(np.where(_gaps(column)(keys), 0, keys))[0].view(dtype)
