"""The core's table together with the labels of its rows and columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._inputs.labels import Keys, from_array
from partiscore._inputs.values import Array, Mask, concatenate
from partiscore._partiscore import Column, Table

KEEP, SINGLETONS, DROP = range(3)
"""What can become of the items of a row or column, as the core numbers it."""

Fates = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Axis:
    """The lines of one side, in the table's own order."""

    values: Array
    missing: Mask
    singletons: Mask
    """A marked line stands for one line for each of its items."""

    def take(self, lines: Array) -> Axis:
        return Axis(self.values[lines], self.missing[lines], self.singletons[lines])


@dataclass(frozen=True, eq=False)
class Labelled:
    table: Table
    axes: tuple[Axis, Axis]
    dropped: float = 0.0
    had_items: bool = False
    """Whether the input had items, which tells an emptied table from that of an empty input."""

    def edit(self, fates: Sequence[Fates]) -> Labelled:
        """Drop lines, or mark them as singletons."""
        if not any(side.any() for side in fates):
            return self
        table, origins, dropped = self.table.edit(fates[0], fates[1])
        true, pred = (
            replace(axis, singletons=side == SINGLETONS).take(kept)
            for axis, side, kept in zip(self.axes, fates, origins, strict=True)
        )
        return Labelled(table, (true, pred), self.dropped + dropped, self.had_items)

    def with_marks(self) -> Labelled:
        """Tell a fresh core table which lines the axes mark as singletons."""
        return self.edit([axis.singletons.astype(np.uint8) for axis in self.axes])


def add(tables: Sequence[Labelled]) -> Labelled:
    """The sum of tables, by label. All missing labels of a side become one."""
    cells: list[tuple[Array, ...]] = [each.table.cells() for each in tables]
    unions = [Union([each.axes[side] for each in tables]) for side in (0, 1)]
    true, pred = (
        np.concatenate([keys[lines[side]] for keys, lines in zip(union.keys, cells, strict=True)])
        for side, union in enumerate(unions)
    )
    table, keys = _partiscore.count(
        Column.from_numbers(true),
        Column.from_numbers(pred),
        np.concatenate([counts for _, _, counts in cells]),
        fractional=any(each.table.fractional for each in tables),
    )
    axes = unions[0].axis(keys[0]), unions[1].axis(keys[1])
    dropped = fsum(each.dropped for each in tables)
    return Labelled(table, axes, dropped, any(each.had_items for each in tables)).with_marks()


def are_equal(first: Labelled, second: Labelled) -> bool:
    """Whether the same labels have the same counts."""
    if (first.table.total, first.table.shape()) != (second.table.total, second.table.shape()):
        return False
    row_keys, col_keys = (Union(axes).keys for axes in zip(first.axes, second.axes, strict=True))

    def in_order(which: int, table: Table) -> list[Array]:
        rows, cols, counts = table.cells()
        columns = [row_keys[which][rows], col_keys[which][cols], counts]
        order = np.lexsort(columns[:2])
        return [column[order] for column in columns]

    return all(map(np.array_equal, in_order(0, first.table), in_order(1, second.table)))


class Union:
    """One key for each label of several axes: twice its code, plus one for singletons."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        present = concatenate([axis.values[~axis.missing] for axis in axes])
        present_codes, values, _ = from_array(present).factorize()
        self._missing_code = values.size
        self._values = values if values.size else np.zeros(1, np.int64)
        codes = np.full(sum(axis.values.size for axis in axes), self._missing_code, np.int64)
        codes[~np.concatenate([axis.missing for axis in axes])] = present_codes
        keys = 2 * codes + np.concatenate([axis.singletons for axis in axes])
        self.keys = np.split(keys, np.cumsum([axis.values.size for axis in axes[:-1]], dtype=int))

    def axis(self, keys: Keys) -> Axis:
        codes = keys // 2
        values = self._values.take(codes, mode="clip")
        return Axis(values, codes == self._missing_code, keys % 2 == 1)
