"""The core's table together with the labels of its rows and columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._inputs.forms import Array
from partiscore._inputs.labels import Decoder, Keys, LabelColumn
from partiscore._inputs.values import Mask
from partiscore._partiscore import Table
from partiscore._support.warn import PendingWarnings

KEEP, SINGLETONS, DROP = (_partiscore.treatment_codes()[x] for x in ("Keep", "Singletons", "Drop"))
"""What can become of the items of a row or column, as the core numbers it."""

Treatments = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Axis:
    """The lines of one side, in the table's own order."""

    coded: Array
    """The labels, or their keys if there is a decoder."""
    missing: Mask
    singletons: Mask
    """A marked line stands for one line for each of its items."""
    decode: Decoder | None = None
    within: Axis | None = None
    """The group of each line, where a line is a label within a group."""
    may_be_real: bool = True

    @classmethod
    def of(cls, labels: LabelColumn, keys: Keys) -> Axis:
        """Labels can cost more to make than scores do, and so wait until they are asked for."""
        marks = labels.is_missing(keys), np.zeros(keys.size, bool)
        return cls(keys, *marks, labels.decode, None, labels.may_be_real)

    def __len__(self) -> int:
        return self.missing.size

    @cached_property
    def values(self) -> Array:
        return self.coded if self.decode is None else self.decode(self.coded)

    def take(self, lines: Array) -> Axis:
        within = None if self.within is None else self.within.take(lines)
        marks = self.missing[lines], self.singletons[lines]
        return Axis(self.coded[lines], *marks, self.decode, within, self.may_be_real)

    def __reduce__(self) -> tuple[Any, ...]:
        return Axis, (self.values, self.missing, self.singletons, None, self.within)


@dataclass(frozen=True, eq=False)
class LabelledTable:
    table: Table
    axes: tuple[Axis, Axis]
    dropped: float = 0.0
    had_items: bool = False
    """Whether the input had items, which tells an emptied table from that of an empty input."""
    pending: PendingWarnings = field(default_factory=PendingWarnings)
    orders: tuple[Any, Any] = (None, None)
    """The ordered categories of each side, for plots. They are not stored."""

    def __reduce__(self) -> tuple[Any, ...]:
        """For Dask's workers. What users store has a format of its own."""
        cells = self.table.cells(), self.table.fractional
        return _rebuild, (*cells, self.axes, self.dropped, self.had_items, self.pending)

    def edit(self, treatments: Sequence[Treatments]) -> LabelledTable:
        """Drop lines, or mark them as singletons."""
        if not any(side.any() for side in treatments):
            return self
        table, origins, dropped = self.table.edit(treatments[0], treatments[1])
        true, pred = (
            replace(axis, singletons=side == SINGLETONS).take(kept)
            for axis, side, kept in zip(self.axes, treatments, origins, strict=True)
        )
        return replace(self, table=table, axes=(true, pred), dropped=self.dropped + dropped)


def _rebuild(cells: Any, fractional: bool, axes: tuple[Axis, Axis], *rest: Any) -> LabelledTable:
    rows, cols, counts = (np.require(each, requirements="A") for each in cells)  # as received
    return LabelledTable(
        Table(rows, cols, counts, [axis.singletons for axis in axes], fractional), axes, *rest
    )
