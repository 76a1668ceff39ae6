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
from partiscore._inputs.labels import Decoder, Keys, Labels
from partiscore._inputs.suspects import Doubts
from partiscore._inputs.values import Mask
from partiscore._partiscore import Table

KEEP, SINGLETONS, DROP = (_partiscore.fate_codes()[x] for x in ("Keep", "Singletons", "Drop"))
"""What can become of the items of a row or column, as the core numbers it."""

Fates = NDArray[np.uint8]

_MOST_DECODED_AT_ONCE = 1 << 10
"""More strings than this cost more to make than scores do, and so wait until they are asked for."""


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

    @classmethod
    def of(cls, labels: Labels, keys: Keys) -> Axis:
        marks = labels.is_missing(keys), np.zeros(keys.size, bool)
        if labels.is_text and keys.size > _MOST_DECODED_AT_ONCE:
            return cls(keys, *marks, labels.decode)
        return cls(labels.decode(keys), *marks)

    def __len__(self) -> int:
        return self.missing.size

    @cached_property
    def values(self) -> Array:
        return self.coded if self.decode is None else self.decode(self.coded)

    def take(self, lines: Array) -> Axis:
        within = None if self.within is None else self.within.take(lines)
        return Axis(
            self.coded[lines], self.missing[lines], self.singletons[lines], self.decode, within
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Axis, (self.values, self.missing, self.singletons, None, self.within)


@dataclass(frozen=True, eq=False)
class Labelled:
    table: Table
    axes: tuple[Axis, Axis]
    dropped: float = 0.0
    had_items: bool = False
    """Whether the input had items, which tells an emptied table from that of an empty input."""
    doubts: Doubts = field(default_factory=Doubts)
    orders: tuple[Any, Any] = (None, None)
    """The ordered categories of each side, for plots. They are not stored."""

    def __reduce__(self) -> tuple[Any, ...]:
        """For Dask's workers. What users store has a format of its own."""
        cells = self.table.cells(), self.table.fractional
        return _rebuild, (*cells, self.axes, self.dropped, self.had_items, self.doubts)

    def edit(self, fates: Sequence[Fates]) -> Labelled:
        """Drop lines, or mark them as singletons."""
        if not any(side.any() for side in fates):
            return self
        table, origins, dropped = self.table.edit(fates[0], fates[1])
        true, pred = (
            replace(axis, singletons=side == SINGLETONS).take(kept)
            for axis, side, kept in zip(self.axes, fates, origins, strict=True)
        )
        return replace(self, table=table, axes=(true, pred), dropped=self.dropped + dropped)


def _rebuild(cells: Any, fractional: bool, axes: tuple[Axis, Axis], *rest: Any) -> Labelled:
    rows, cols, counts = (np.require(each, requirements="A") for each in cells)  # as received
    return Labelled(
        Table(rows, cols, counts, [axis.singletons for axis in axes], fractional), axes, *rest
    )
