"""Adds and compares tables by label."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import fsum
from operator import or_

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import Axis, Labelled
from partiscore._inputs.counts import blaming
from partiscore._inputs.forms import Array, as_objects, object_array
from partiscore._inputs.labels import Keys, from_array
from partiscore._inputs.values import concatenate
from partiscore._partiscore import Column, Table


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
    had_items, doubts = any(t.had_items for t in tables), reduce(or_, (t.doubts for t in tables))
    return Labelled(table, axes, dropped, had_items, doubts).with_marks()


def stack(tables: Sequence[Labelled]) -> Labelled:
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
            (len(axes[0]), len(axes[1])),
            any(each.table.fractional for each in tables),
        )
    dropped, had_items = fsum(t.dropped for t in tables), any(t.had_items for t in tables)
    return Labelled(table, (axes[0], axes[1]), dropped, had_items).with_marks()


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
