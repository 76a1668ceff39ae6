"""Scores in rows and columns."""

from __future__ import annotations

import html
from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._analysis.results import ByName
from partiscore._inputs.forms import Array, as_objects
from partiscore._measures.naming import ALIASES, Chosen, Named, find
from partiscore._support.spelling import suggestion

_MOST_SHOWN_ROWS = 30
_SHOWN_AT_EACH_END = 5
_SHORT_NAMES = {name: short for short, name in ALIASES.items()}

DEFAULT_MEASURES = [
    "adjusted_rand_score",
    "adjusted_mutual_info_score",
    "homogeneity_score",
    "completeness_score",
    "v_measure_score",
    "pair_precision_score",
    "pair_recall_score",
    "pair_f_score",
]


class Scoreboard(ByName[Array]):
    """A dict of NumPy columns of one length, which also takes the short names of measures as keys.

    `pandas.DataFrame`, `polars.DataFrame` and `pyarrow.table` take it as it is. It prints as a
    table.
    """

    __slots__ = ("_better",)

    def __init__(self, columns: Mapping[str, Array], better: Mapping[str, str | None]) -> None:
        super().__init__(columns)
        self._better = dict(better)

    def best(self, measure: Named) -> dict[str, Any]:
        """Return the row in which a measure is best, and the first of them on a tie.

        Parameters
        ----------
        measure : str or callable
            A column of scores. Its own direction says whether higher or lower is better.

        Examples
        --------
        >>> runs = {"coarse": [0, 0, 0, 1], "fine": [0, 0, 1, 2]}
        >>> ps.compare_many([0, 0, 1, 1], runs, ["vi"]).best("vi")["prediction"]
        'fine'
        """
        row = best_row(self, key_of(self, measure))
        return ByName({name: as_objects(column[row : row + 1])[0] for name, column in self.items()})

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Mapping)
            and self.keys() == other.keys()
            and all(
                np.array_equal(x, other[key], equal_nan=x.dtype.kind == "f")
                for key, x in self.items()
            )
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self), self._better)

    def __repr__(self) -> str:
        return as_text(self, _MOST_SHOWN_ROWS)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        columns, note = _shown(self, _MOST_SHOWN_ROWS)
        rows = [
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for index, row in enumerate(zip(*columns, strict=True))
            for tag in ["td" if index else "th"]
        ]
        return (
            f"<table><caption>{note}</caption>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
        )


def board_of(
    columns: Mapping[str, Array], chosen: Mapping[str, Chosen], scores: list[Array]
) -> Scoreboard:
    """The columns that name the rows, and then one for each measure."""
    if taken := columns.keys() & chosen.keys():
        raise ValueError(
            f"measures has the key {taken.pop()!r}, which another column has; rename it"
        )
    better = {key: each.entry.better for key, each in chosen.items()}
    return Scoreboard({**columns, **dict(zip(chosen, scores, strict=True))}, better)


def directions(board: Scoreboard) -> Mapping[str, str | None]:
    """Which way is better, for each column of scores."""
    return board._better


def key_of(board: Scoreboard, measure: Any) -> str:
    """The column that a key, a short name or a function stands for."""
    if isinstance(measure, str) and measure in set(board):
        return measure
    key = entry.name if (entry := find(measure)) else measure
    if key not in board:
        hint = suggestion(key, board)
        raise KeyError(
            f"there is no column {key!r}{hint or f'; the scores are {list(directions(board))}'}"
        )
    return str(key)


def best_row(board: Scoreboard, key: str) -> int:
    if "group" in board and "group" not in directions(board):
        raise ValueError(
            "this scoreboard has a row for each group, so aggregate first, as in "
            f"pd.DataFrame(board).groupby('prediction')[{key!r}].mean()"
        )
    if (better := directions(board).get(key)) is None:
        raise ValueError(f"neither way is better for {key!r}; name a similarity or a distance")
    if np.isnan(board[key]).all():
        raise ValueError(f"no row has a value of {key!r}, so none is best")
    return int(np.nanargmax(board[key]) if better == "higher" else np.nanargmin(board[key]))


def as_text(board: Scoreboard, most_rows: float) -> str:
    columns, note = _shown(board, most_rows)
    justified = [
        [
            (str.rjust if values.dtype.kind in "iuf" else str.ljust)(cell, max(map(len, cells)))
            for cell in cells
        ]
        for cells, values in zip(columns, board.values(), strict=True)
    ]
    lines = ["  ".join(row).rstrip() for row in zip(*justified, strict=True)]
    return "\n".join([*lines, note] if note else lines)


def _shown(board: Scoreboard, most_rows: float) -> tuple[list[list[str]], str]:
    """The heading and the cells of each column, and a note if rows are left out."""
    n_rows = max(map(len, board.values()), default=0)
    is_long, columns = n_rows > most_rows, []
    for key, values in board.items():
        short = _SHORT_NAMES.get(key, key)
        parts = [values[:_SHOWN_AT_EACH_END], values[-_SHOWN_AT_EACH_END:]] if is_long else [values]
        is_score = key in directions(board) and values.dtype.kind == "f"
        head, *tail = ([_cell(x, is_score) for x in as_objects(part)] for part in parts)
        columns.append(
            [key if short in set(board) else short, *head, *(["...", *tail[0]] if tail else [])]
        )
    return columns, f"{n_rows:,} rows" if is_long else ""


def _cell(value: object, is_score: bool) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if is_score else f"{value:.6g}"
    return " ".join(str(value).split())
