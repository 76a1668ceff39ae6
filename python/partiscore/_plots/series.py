"""A scoreboard as a picture needs it: rows with names, and a series of values for each measure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.forms import Array, as_objects, object_array
from partiscore._inputs.runs import read_runs
from partiscore._measures.naming import find
from partiscore._plots.names import measure_title
from partiscore._results.scoreboard import Scoreboard, directions, key_columns, key_of
from partiscore._support.kinds import is_frame
from partiscore._support.options import invalid

_ROW_NAMES = ["prediction", "measure", "setting", "label", "image", "threshold", "n_clusters"]
_NO_SCORES = {*_ROW_NAMES, *"group height n_samples tp fp fn low high mean_rank".split()}  # noqa: SIM905
_SPREADS = ("_std", "_low", "_high")


class Series(NamedTuple):
    title: str
    values: Array
    better: str | None
    spread: tuple[Array, Array] | None = None
    parts: tuple[Array, Array] | None = None
    """Where a value is a mean over groups, each group's score and its row."""

    @property
    def caption(self) -> str:
        return self.title + " (lower is better)" * (self.better == "lower")

    def merits(self) -> Array:
        """Higher is better, as far as that is known."""
        return -self.values if self.better == "lower" else self.values

    def best(self) -> list[int]:
        is_known = self.better and not np.isnan(self.values).all()
        return [int(np.nanargmax(self.merits()))] if is_known else []

    def take(self, order: Array) -> Series:
        spread = self.spread and (self.spread[0][order], self.spread[1][order])
        parts = self.parts and (self.parts[0], order.argsort()[self.parts[1]])
        return self._replace(values=self.values[order], spread=spread, parts=parts)


def columns_of(frame: Any, function: str) -> dict[str, Array]:
    keys, sources = read_runs(frame, function, "board")
    return dict(zip(keys, map(np.asarray, sources.values()), strict=True))


def as_board(board: Any, function: str) -> Scoreboard:
    """A frame no longer knows its directions, so only measures under their own names have one."""
    if not isinstance(board, Scoreboard) and (is_frame(board) or isinstance(board, Mapping)):
        columns = columns_of(board, function)
        better = {
            key: entry.better if (entry := find(key)) else None
            for key, column in columns.items()
            if key not in _NO_SCORES and column.dtype.kind == "f"
        }
        keys = [name for name in _ROW_NAMES if name in columns][:1]
        board = Scoreboard(columns, better, [*keys, "group"] if keys else [])
    if not isinstance(board, Scoreboard) or not any(len(board[k]) for k in key_columns(board)):
        raise invalid(function, "board", "a Scoreboard with at least one row", board)
    return board


def read_series(board: Scoreboard, measures: Any) -> tuple[str, Array, list[Series]]:
    """What kind of thing the rows are, their names, and the measures to draw."""
    if measures is None:
        spreads = {f"{key}{end}" for key in board for end in _SPREADS}
        keys = [key for key in directions(board) if key not in _NO_SCORES | spreads]
    else:
        is_one = isinstance(measures, str) or callable(measures)
        keys = [key_of(board, each) for each in ([measures] if is_one else measures)]
    if not keys:
        raise invalid("scores", "measures", "at least one column of scores", measures)
    kind = key_columns(board)[0]
    series = [
        Series(
            measure_title(str(key)),
            board[key].astype(float),
            # Different measures are no rivals.
            None if kind == "measure" else directions(board).get(key),
            _spread(board, key),
        )
        for key in keys
    ]
    if "group" not in key_columns(board):
        return kind, board[kind], series
    places: dict[Any, int] = {}
    rows = np.array([places.setdefault(name, len(places)) for name in as_objects(board[kind])])
    return kind, object_array(list(places)), [_mean_over_groups(each, rows) for each in series]


def _spread(board: Scoreboard, key: str) -> tuple[Array, Array] | None:
    if (deviation := dict.get(board, f"{key}_std")) is not None:
        return board[key] - deviation, board[key] + deviation
    start = "" if key in ("estimate", "mean") else f"{key}_"
    has_bounds = {f"{start}low", f"{start}high"} <= board.keys()
    return (board[f"{start}low"], board[f"{start}high"]) if has_bounds else None


def _mean_over_groups(series: Series, rows: Array) -> Series:
    is_known = ~np.isnan(series.values)
    with np.errstate(invalid="ignore"):
        means = np.bincount(rows, np.nan_to_num(series.values)) / np.bincount(rows, is_known)
    return series._replace(values=means, spread=None, parts=(series.values, rows))
