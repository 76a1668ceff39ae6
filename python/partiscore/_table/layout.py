"""The table as users see it: labels in order, and every singleton on a line of its own."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._counting.labelled import LabelledTable
from partiscore._inputs.axis import Axis
from partiscore._inputs.forms import Array, as_objects, for_frames
from partiscore._inputs.labels import TextDecoder
from partiscore._inputs.order import gather, inverse, sorting_order
from partiscore._partiscore import Table
from partiscore._support.errors import ArgumentError

_MOST_LINES = 2**32 - 2
_WORKING_BYTES_PER_CELL = 64


class Layout:
    """Scores need no order, so all of this is computed on first use."""

    def __init__(self, source: LabelledTable) -> None:
        self._source = source
        self.shape = source.table.shape()
        self.dtype = np.dtype(np.float64 if source.table.fractional else np.int64)

    @cached_property
    def _orders(self) -> list[NDArray[np.intp]]:
        if max(self.shape) > min(_MOST_LINES, physical_memory() // _WORKING_BYTES_PER_CELL):
            raise MemoryError(
                f"a table of shape {self.shape} has too many singletons to list; "
                "its scores need no list, and ignore_true or ignore_pred leaves them out"
            )
        return [axis.order() for axis in self._source.axes]

    @cached_property
    def labels(self) -> list[Array]:
        """The label of each row, and of each column."""
        labels = []
        for side, (axis, order) in enumerate(zip(self._source.axes, self._orders, strict=True)):
            if axis.singletons.any():
                copies = np.where(axis.singletons, self._source.table.sums(side), 1)
                order = order.repeat(copies[order].astype(np.intp))
            is_text = isinstance(axis.decode, TextDecoder) and not axis.singletons.any()
            values = axis.take(order).values if is_text else gather(axis.values, order)
            if axis.missing.any():
                values = values if values.dtype.kind == "O" else as_objects(values)
                values[axis.missing[order]] = None
            values.flags.writeable = False
            labels.append(for_frames(values))
        return labels

    @property
    def axes(self) -> tuple[Axis, Axis]:
        """Those of `table`."""
        rows, cols = (
            Axis(labels, np.zeros(labels.size, bool), np.zeros(labels.size, bool))
            for labels in self.labels
        )
        return rows, cols

    def plain_lines(self, side: int) -> int:
        """How many lines come before the singletons."""
        return int(np.count_nonzero(~self._source.axes[side].singletons))

    @cached_property
    def cells(self) -> tuple[Array, Array, Array]:
        """The row, column and count of each non-zero cell, row by row."""
        rows, cols, counts = self._source.table.cells()
        lines = [gather(inverse(self._orders[0]), rows), gather(inverse(self._orders[1]), cols)]
        order = sorting_order(lines[0].astype(np.uint64) << np.uint64(32) | lines[1])
        lines, counts = [gather(side, order) for side in lines], gather(counts, order)
        apart = (lines[0] >= self.plain_lines(0)) | (lines[1] >= self.plain_lines(1))
        if apart.any():
            copies = np.where(apart, counts, 1).astype(np.intp)
            lines = [_renumber(lines[i].repeat(copies), self.plain_lines(i)) for i in (0, 1)]
            counts = np.where(apart, 1, counts).repeat(copies)
        return lines[0], lines[1], counts.astype(self.dtype, copy=False)

    @cached_property
    def table(self) -> Table:
        """A core table whose lines and cells are in this order."""
        rows, cols, counts = self.cells
        fractional = self._source.table.fractional
        marks = [np.zeros(lines, bool) for lines in self.shape]
        return Table(rows, cols, counts.astype(np.float64), marks, fractional)

    def dense(self, dtype: Any, advice: str) -> Array:
        size = self.shape[0] * self.shape[1] * np.dtype(dtype).itemsize
        refusal = MemoryError(
            f"a dense matrix of shape {self.shape} needs {size / 2**30:,.1f} GiB, "
            f"which is more memory than there is; use {advice}"
        )
        if size > physical_memory():
            raise refusal
        try:
            matrix = np.zeros(self.shape, dtype)
        except MemoryError:
            raise refusal from None
        rows, cols, counts = self.cells
        matrix[rows, cols] = _cast(counts, matrix.dtype)
        return matrix

    def sparse(self, csr_type: Any, dtype: Any) -> Any:
        rows, cols, counts = self.cells
        index = np.int32 if max(*self.shape, counts.size) < 2**31 else np.int64
        starts = np.append(0, np.bincount(rows, minlength=self.shape[0]).cumsum())
        arrays = _cast(counts, np.dtype(dtype)), cols.astype(index), starts.astype(index)
        return csr_type(arrays, shape=self.shape)

    def summary(self, side: int) -> dict[str, Array]:
        best_match, overlap, entropy, best_f = self.table.line_summaries(side)
        leaders = self.table.line_summaries(1 - side)[0]
        return {
            "label": gather(self.labels[side], np.arange(self.shape[side])),
            "size": self.table.sums(side).astype(self.dtype),
            "best_match": gather(self.labels[1 - side], best_match),
            "overlap": overlap.astype(self.dtype),
            "entropy": entropy,
            "share": overlap / self.table.sums(side),
            "share_of_match": overlap / gather(self.table.sums(1 - side), best_match),
            "best_f": best_f,
            "n_led": np.bincount(leaders, minlength=self.shape[side]),
        }

    def overlaps(self) -> dict[str, Array]:
        order = np.argsort(-self.cells[2], kind="stable")
        rows, cols, counts = (gather(each, order) for each in self.cells)
        classes, clusters = gather(self.table.sums(0), rows), gather(self.table.sums(1), cols)
        return {
            "true": gather(self.labels[0], rows),
            "pred": gather(self.labels[1], cols),
            "count": counts,
            "share_of_class": np.divide(counts, classes),
            "share_of_cluster": np.divide(counts, clusters),
            "iou": counts / (classes - counts + clusters),
        }


def physical_memory() -> int:
    """Bytes of memory. Windows does not say, but it never grants more than it has."""
    if not hasattr(os, "sysconf"):
        return np.iinfo(np.intp).max
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _cast(counts: Array, dtype: np.dtype[Any]) -> Array:
    if dtype.kind in "iu" and counts.dtype.kind == "f" and (counts % 1).any():
        raise ArgumentError.of(
            f"dtype={dtype}", "cannot hold the table's fractions", "use dtype=float"
        )
    if dtype.kind in "iuf":
        largest = np.finfo(dtype).max if dtype.kind == "f" else np.iinfo(dtype).max
        if (count := float(counts.max(initial=0))) > float(largest):
            problem = f"cannot hold the count {count:.0f}"
            raise ArgumentError.of(f"dtype={dtype}", problem, "use a wider dtype")
    return counts.astype(dtype)


def _renumber(lines: Array, plain: int) -> Array:
    """Give each cell of the lines from `plain` on a line of its own."""
    cells = np.flatnonzero(lines >= plain)
    lines[cells[np.argsort(lines[cells], kind="stable")]] = np.arange(plain, plain + cells.size)
    return lines
