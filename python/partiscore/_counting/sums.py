"""Adds and compares tables by label."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum
from typing import NamedTuple

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import LabelledTable
from partiscore._inputs.axis import Axis
from partiscore._inputs.counts import blaming
from partiscore._inputs.forms import Array, as_objects, object_array
from partiscore._inputs.labels import Keys, from_array
from partiscore._inputs.values import concatenate
from partiscore._partiscore import Table

_LEAST_WAITING = 1 << 21
"""Cells that may wait to be merged, 32 MB of them, unless the total so far is larger."""
_CELLS_PER_TABLE = 1 << 10
"""What a waiting table is charged beyond its cells."""
_NEAR_THE_LIMIT = 2.0**52


class Sum(NamedTuple):
    """Tables that wait to be added, so that a long run of additions merges each cell few times."""

    parts: tuple[LabelledTable, ...]
    cells: int
    largest: int
    total: float

    @classmethod
    def of(cls, table: LabelledTable) -> Sum:
        cells = table.table.stored() + _CELLS_PER_TABLE
        return cls((table,), cells, cells, table.table.total)

    def plus(self, other: Sum) -> Sum:
        cells, largest = self.cells + other.cells, max(self.largest, other.largest)
        both = Sum(self.parts + other.parts, cells, largest, self.total + other.total)
        # A total that is too large must be refused now, and not when it is read.
        is_due = cells - largest >= max(largest, _LEAST_WAITING) or both.total > _NEAR_THE_LIMIT
        return both.merged() if is_due else both

    def merged(self) -> Sum:
        return self if len(self.parts) == 1 else Sum.of(add(self.parts))


def add(tables: Sequence[LabelledTable]) -> LabelledTable:
    """The sum of tables, by label."""
    unions = [Union([each.axes[side] for each in tables]) for side in (0, 1)]
    table, keys = _partiscore.merge(
        [each.table for each in tables],
        [each.keys for each in unions],
        [each.size for each in unions],
    )
    axes = unions[0].axis(keys[0]), unions[1].axis(keys[1])
    return LabelledTable(table, axes, fsum(each.dropped for each in tables))


def distinct(axes: Sequence[Axis]) -> Axis:
    """Each label of some axes, once."""
    union = Union(axes)
    return union.axis(from_array(union.keys).column.encode()[1])


def stack(tables: Sequence[LabelledTable]) -> LabelledTable:
    """The tables on the diagonal, with each label paired with the position of its table."""
    cells = [each.table.cells() for each in tables]
    lines, axes = [], []
    for side in (0, 1):
        parts = [each.axes[side] for each in tables]
        starts = np.cumsum([0, *map(len, parts)])
        lines.append(
            np.concatenate([c[side] + start for c, start in zip(cells, starts, strict=False)])
        )
        labels = [
            (position, None if is_missing else label)
            for position, axis in enumerate(parts)
            for label, is_missing in zip(as_objects(axis.values), axis.missing, strict=True)
        ]
        singletons = np.concatenate([axis.singletons for axis in parts])
        axes.append(Axis(object_array(labels), np.zeros(len(labels), bool), singletons))
    with blaming("tables"):
        table = Table(
            lines[0].astype(np.uint32),
            lines[1].astype(np.uint32),
            np.concatenate([counts for _, _, counts in cells]),
            [axis.singletons for axis in axes],
            any(each.table.fractional for each in tables),
        )
    return LabelledTable(table, (axes[0], axes[1]), fsum(each.dropped for each in tables))


def are_equal(first: LabelledTable, second: LabelledTable) -> bool:
    """Whether the same labels have the same counts."""
    if (first.table.total, first.table.shape()) != (second.table.total, second.table.shape()):
        return False
    partners = []
    for own, others in zip(first.axes, second.axes, strict=True):
        keys = Union([own, others]).keys
        lines = np.full(keys.max(initial=0) + 1, len(others), np.uint32)
        lines[keys[len(own) :]] = np.arange(len(others), dtype=np.uint32)
        partners.append(lines[keys[: len(own)]])
    return first.table.equals(second.table, partners)


class Union:
    """A key for each line of several axes: the code of its label, plus `size` for singletons."""

    keys: Keys
    size: int

    def __init__(self, axes: Sequence[Axis]) -> None:
        missing = np.concatenate([axis.missing for axis in axes])
        has_gaps = missing.any()
        present = concatenate([a.values[~a.missing] if has_gaps else a.values for a in axes])
        present_codes, values = _codes_of(present)
        self._missing_code, self._categories = values.size, axes[0].categories
        self._values = values if values.size else np.zeros(1, np.int64)
        codes = np.full(missing.size, self._missing_code, np.int64)
        codes[~missing] = present_codes
        groups = [axis.within for axis in axes if axis.within is not None]
        self._groups = Union(groups) if groups else None
        self.size = values.size + 1
        if self._groups is not None:
            codes += self._groups.keys * self.size
            self.size *= self._groups.size
        codes[np.concatenate([axis.singletons for axis in axes])] += self.size
        self.keys = codes

    def axis(self, keys: Keys) -> Axis:
        groups, codes = np.divmod(keys % self.size, self._missing_code + 1)
        within = None if self._groups is None else self._groups.axis(groups)
        values = self._values.take(codes, mode="clip")
        marks = codes == self._missing_code, keys >= self.size
        return Axis(values, *marks, within=within, categories=self._categories)


def _codes_of(labels: Array) -> tuple[Array, Array]:
    """A code for each label, and the label of each code. Close integers need no numbering."""
    if labels.dtype.kind in "iu" and labels.size:
        low = labels.min()
        if (span := int(labels.max()) - int(low) + 1) <= labels.size:
            # Both sums may wrap, and in the same way.
            codes = np.subtract(labels, low, dtype=np.int64, casting="unsafe")
            return codes, np.arange(span).astype(labels.dtype) + low
    return from_array(labels).factorize()[:2]
