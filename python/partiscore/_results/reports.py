"""The results that hold one score for each measure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from partiscore._measures.registry import FAMILIES, MEASURES
from partiscore._results.by_name import Scores
from partiscore._support.display import Grid
from partiscore._support.errors import ArgumentError
from partiscore._table.contingency import Contingency, describe


class NoTableError(ArgumentError, AttributeError):
    """Also an `AttributeError`, so that tools which look at every attribute pass over it."""


class Report(Scores):
    """The scores that `compare` returns: a read-only dict that also takes short names as keys.

    It prints as a table that says which way is better, and `pandas.Series` takes it as it is.
    """

    __slots__ = ("_description", "_measures", "_table")

    def __init__(
        self,
        table: Contingency | None,
        scores: Mapping[str, float],
        measures: Mapping[str, str] | None = None,
        description: str = "",
    ) -> None:
        super().__init__(scores)
        self._table, self._description = table, description
        self._measures = {key: name for key, name in (measures or {}).items() if key != name}

    @property
    def table(self) -> Contingency:
        """The table that was scored. A report that was made from an engine's summary has none."""
        if self._table is None:
            way_out = "fetch the cells with Contingency(labels_true, labels_pred, data=...)"
            raise NoTableError.of(
                "this report", "was made from a summary, and has no table", way_out
            )
        return self._table

    def __reduce__(self) -> tuple[Any, ...]:
        summarised = [self._description] if self._table is None else []
        return type(self), (self._table, dict(self), self._measures, *summarised)

    def __repr__(self) -> str:
        grid = self._grid()
        lines = zip(grid.rows, grid.lines([34, 12]), strict=True)
        return "\n".join([grid.caption, *(("  " if row[1:] else "\n") + x for row, x in lines)])

    def _grid(self) -> Grid:
        entries, rows = {key: MEASURES[self._measures.get(key, key)] for key in self}, []
        for family in FAMILIES:
            own = [
                [key, f"{self[key]:.6g}", f"{entry.better} is better" if entry.better else ""]
                for key, entry in entries.items()
                if entry.family == family
            ]
            rows += [[family.capitalize()], *own] if own else []
        caption = self._description if self._table is None else describe(self._table)
        return Grid(rows, [False, True, False], caption, has_header=False)


class CoverReport(Scores):
    """The scores of `compare_covers` or `compare_memberships`, in a read-only dict."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def __repr__(self) -> str:
        return "\n".join(self._grid().lines([19, 11]))

    def _grid(self) -> Grid:
        rows = [[name, f"{value:.6g}", "higher is better"] for name, value in self.items()]
        return Grid(rows, [False, True, False], has_header=False)


class Summary(Scores):
    """The totals of `cluster_changes`, in a read-only dict."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def __repr__(self) -> str:
        return "\n".join(self._grid().lines())

    def _grid(self) -> Grid:
        rows = [[key, format(x, ".6g" if isinstance(x, float) else "")] for key, x in self.items()]
        return Grid(rows, [False, True], has_header=False)


# Pickles name it, so it has a path that never moves.
Summary.__module__, Summary.__qualname__ = "partiscore", "_Summary"
