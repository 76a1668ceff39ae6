"""The core's table together with the labels of its rows and columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._inputs.axis import Axis
from partiscore._partiscore import Table

KEEP, SINGLETONS, DROP = (_partiscore.treatment_codes()[x] for x in ("Keep", "Singletons", "Drop"))
"""What can become of the items of a row or column, as the core numbers it."""

Treatments = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class LabelledTable:
    table: Table
    axes: tuple[Axis, Axis]
    dropped: float = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        """For Dask's workers. What users store has a format of its own."""
        cells = self.table.cells(), self.table.fractional
        return _rebuild, (*cells, self.axes, self.dropped)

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
