"""A column of keys together with the way back from keys to labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._inputs.forms import Array, object_array
from partiscore._inputs.values import Mask, merge_forms, narrowest
from partiscore._partiscore import Column, Dictionary

Keys = NDArray[np.int64]
Decoder = Callable[[Keys], Array]

_SAMPLED_OBJECTS = 1 << 10
_DECODED_AT_ONCE = 1 << 16
"""Strings that are made in milliseconds, so that Ctrl-C is heard between the batches."""


class NestedLabelsError(ValueError):
    """The items are arrays or lists, so the labels have more dimensions than were read."""


class Categories(NamedTuple):
    """A column's own word that its values are labels, whatever they look like."""

    labels: Any = None
    """In their order, if they have one."""
    is_ordered: bool = False
    """Whether that order means something, so that plots keep it too."""
    dtype: Any = None


@dataclass(frozen=True)
class LabelColumn:
    """Flat labels. Counting gives distinct keys, and only those are ever decoded."""

    column: Column
    decode_present: Decoder
    """The labels of some keys, none of them the key for gaps. It keeps no input alive."""
    may_be_real: bool = False
    """Whether decoding could reveal an infinite or a continuous value."""
    categories: Categories | None = None

    @property
    def decode(self) -> Decoder:
        """The labels of some keys. What it gives for the missing one is arbitrary."""
        gap_key = self.column.gap_key
        return (
            self.decode_present
            if gap_key is None
            else lambda keys: decoded(self.decode_present, keys, keys == gap_key)
        )

    def is_missing(self, keys: Keys) -> Mask:
        gap_key = self.column.gap_key
        return np.zeros(keys.size, bool) if gap_key is None else keys == gap_key

    def factorize(self) -> tuple[NDArray[np.uint32], Array, Mask]:
        """Each item's code, the label of each code, and which of those is missing."""
        codes, keys = self.column.encode()
        return codes, self.decode(keys), self.is_missing(keys)

    def per_item(self) -> tuple[Array, Mask]:
        """The label of each item, and which are missing."""
        codes, values, missing = self.factorize()
        return values[codes], missing[codes]

    def take(self, positions: Array) -> LabelColumn:
        """The items at some positions. A negative position is a missing label."""
        return replace(self, column=self.column.take(positions))


def decoded(decode_present: Decoder, keys: Keys, missing: Mask) -> Array:
    if (present := ~missing).all():
        return decode_present(keys)
    found = decode_present(keys[present])
    values = np.zeros(keys.size, found.dtype)
    values[present] = found
    return values


def from_array(array: Array, mask: Mask | None = None) -> LabelColumn:
    """The labels of a 1-D array, of which those under the mask are missing."""
    dtype = array.dtype.newbyteorder("=") if array.dtype.kind in "biufmMSU" else array.dtype
    if dtype.kind in "biumM" or (dtype.kind == "f" and dtype.itemsize in (4, 8)):
        return from_numbers(Column.from_numbers(array, mask), dtype)
    if dtype == np.float16:
        return from_array(array.astype(np.float32), mask)
    if dtype.kind in "SU" and dtype.itemsize:
        data = np.ascontiguousarray(array, dtype).view(np.uint8)
        column, strings = _partiscore.read_fixed_width(data, dtype.itemsize, mask)
        return LabelColumn(column, lambda keys: strings.texts(keys)[0].view(dtype))
    objects = array.astype(object, copy=False)
    if hasattr(dtype, "na_object"):
        gaps = np.fromiter((x is dtype.na_object for x in objects), bool, objects.size)
        mask = gaps if mask is None else mask | gaps
    return from_objects(objects if mask is None else np.where(mask, np.array(None), objects))


def from_objects(items: list[Any] | Array) -> LabelColumn:
    if _is_many_strings(items) and (labels := from_strings([list(items)])):
        return labels
    codes, distinct = _partiscore.encode_objects(items)
    if distinct is None:
        return from_array(codes)
    types = set(map(type, distinct))
    if any(issubclass(kind, frozenset) for kind in types):
        raise TypeError("a frozenset is a group of items, not a label")
    if any(hasattr(kind, "__array__") and not issubclass(kind, np.generic) for kind in types):
        raise NestedLabelsError("the items are arrays or tensors")
    distinct, positions = merge_forms(distinct, types)
    if positions is None:
        return from_codes(codes, narrowest(distinct))
    return from_codes(positions[codes], narrowest(distinct), gap_code=-1)


def _is_many_strings(items: list[Any] | Array) -> bool:
    """The core numbers those faster than a dict does, and on every thread."""
    if len(items) < 16 * _SAMPLED_OBJECTS:
        return False
    sample = items[:: len(items) // _SAMPLED_OBJECTS]
    return set(map(type, sample)) == {str} and len(set(map(id, sample))) > 0.9 * len(sample)


def from_codes(codes: Array, values: Array, gap_code: int | None = None) -> LabelColumn:
    """Labels given as positions in distinct `values`."""
    return LabelColumn(Column.from_codes(codes, gap_code), values.take, values.dtype.kind in "fO")


def from_strings(sources: list[Any]) -> LabelColumn | None:
    """Lists and Arrow columns, end to end, or None unless they hold nothing but `str`."""
    found = _partiscore.read_strings(sources)
    return None if found is None else from_dictionary(*found, bytes.decode)


def from_dictionary(
    column: Column, strings: Dictionary, make: Callable[[bytes], Any]
) -> LabelColumn:
    """Labels that are made from the bytes of a dictionary."""
    return LabelColumn(column, TextDecoder(strings, make))


@dataclass(frozen=True)
class TextDecoder:
    """Its labels sort as their bytes do, so the core can order them before any is made."""

    strings: Dictionary
    make: Callable[[bytes], Any]

    def __call__(self, keys: Keys) -> Array:
        values = np.empty(keys.size, object)
        for first in range(0, keys.size, _DECODED_AT_ONCE):
            part = slice(first, first + _DECODED_AT_ONCE)
            values[part] = self._labels(keys[part])
        return values

    def _labels(self, keys: Keys) -> Array:
        if self.make is bytes.decode:
            return self.strings.strings(keys)
        data, ends = self.strings.texts(keys)
        blob, spans = data.tobytes(), pairwise([0, *ends.tolist()])
        return object_array([self.make(blob[i:j]) for i, j in spans])

    def lengths(self, keys: Keys) -> Array:
        """In bytes."""
        return np.diff(self.strings.texts(keys)[1].astype(np.int64), prepend=0)


def from_numbers(column: Column, dtype: np.dtype[Any]) -> LabelColumn:
    gap_key, swapped_key = column.gap_key, column.swapped_key

    def decode(keys: Keys) -> Array:
        if swapped_key is not None and gap_key is not None:
            keys = np.where(keys == swapped_key, gap_key, keys)
        if dtype.kind == "f":
            return _partiscore.floats_of(keys).astype(dtype, copy=False)
        return keys.view(dtype) if dtype.kind in "mM" else keys.astype(dtype, copy=False)

    return LabelColumn(column, decode, may_be_real=dtype.kind == "f")
