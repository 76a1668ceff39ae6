"""A scoreboard as a picture needs it: rows with names, and series of values along them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.forms import Array
from partiscore._inputs.runs import named_columns
from partiscore._measures.naming import find
from partiscore._plots.names import measure_title
from partiscore._results import ranking
from partiscore._results.ranking import GROUP
from partiscore._results.scoreboard import (
    Scoreboard,
    abstention,
    key_columns,
    key_of,
    rival_of,
    scores_of,
)
from partiscore._results.scores import Score
from partiscore._support.options import invalid

_KEYS_OF_FRAMES = ["prediction", "setting", "label", "class", GROUP, "threshold", "measure"]
_FACTS_OF_FRAMES = {"n_clusters", "n_samples", "height"}


class Series(NamedTuple):
    title: str
    """Of its panel."""
    values: Array
    """One for each row of the picture."""
    better: str | None
    best: list[int]
    """The row that is ringed, if one is."""
    line: Any = None
    """Its name, where a panel has several."""
    spread: tuple[Array, Array] | None = None
    spread_name: str = ""
    parts: tuple[Array, Array] | None = None
    """Where a value is a mean over groups, each group's score and its row."""

    @property
    def caption(self) -> str:
        return f"{self.title} (lower is better)" if self.better == "lower" else self.title

    def merits(self) -> Array:
        """Higher is better, as far as that is known."""
        return -self.values if self.better == "lower" else self.values

    def take(self, order: Array) -> Series:
        places = order.argsort()
        spread = self.spread and (self.spread[0][order], self.spread[1][order])
        parts = self.parts and (self.parts[0], places[self.parts[1]])
        best = places[self.best].tolist()
        return self._replace(values=self.values[order], best=best, spread=spread, parts=parts)


class Picture(NamedTuple):
    kind: str
    """The key whose values are the rows."""
    names: Array
    series: list[Series]
    note: str
    """Why no best is marked."""
    n_items: Array | None


def columns_of(frame: Any) -> dict[str, Array]:
    return {key: np.asarray(column) for key, column in named_columns(frame) or []}


def as_board(board: Any, function: str) -> Scoreboard:
    """A frame no longer knows its directions, so only measures under their own names have one."""
    if not isinstance(board, Scoreboard) and (columns := columns_of(board)):
        keys = [name for name in _KEYS_OF_FRAMES if name in columns]
        keys = keys or [name for name in columns if name == "n_clusters"]
        better = {
            key: entry.better if (entry := find(key)) else None
            for key, column in columns.items()
            if key not in {*keys, *_FACTS_OF_FRAMES} and column.dtype.kind == "f"
        }
        is_ranked = keys[:1] == ["prediction"] or not {"tp", GROUP} & columns.keys()
        board = Scoreboard(columns, better, keys, is_ranked)
    if not isinstance(board, Scoreboard) or not any(len(board[k]) for k in key_columns(board)):
        raise invalid(function, "board", "a Scoreboard with at least one row", board)
    return board


def read_picture(board: Scoreboard, measures: Any) -> Picture:
    """One key gives the rows, rivals along thresholds are lines, and the other keys are panels."""
    if measures is None:
        chosen = [key for key, score in scores_of(board).items() if not score.is_detail]
    else:
        is_one = isinstance(measures, str) or callable(measures)
        chosen = [key_of(board, each) for each in ([measures] if is_one else measures)]
    if not chosen:
        raise invalid("scores", "measures", "at least one column of scores", measures)
    keys, rival = key_columns(board), rival_of(board)
    is_sweep = "threshold" in keys and board["threshold"].min() < board["threshold"].max()
    kind = "threshold" if is_sweep else keys[0]
    rows, names = ranking.rivals(board, keys, kind)
    unfair = abstention(board)
    # Different measures are no rivals, and a threshold of IoU is never best.
    may_ring = kind == rival != "measure" and not unfair
    series = [
        each._replace(best=_best(board, key, each) if may_ring else [])
        for key in chosen
        for each in _series(board, key, kind, rows, names.size)
    ]
    if not unfair:
        return Picture(kind, names, series, "", None)
    note = f"No best is marked: {unfair.argument} {unfair.problem}."
    return Picture(kind, names, series, note, np.bincount(rows, board["n_samples"]))


def _best(board: Scoreboard, key: str, series: Series) -> list[int]:
    if not series.better or np.isnan(series.values).all():
        return []
    return [ranking.best_row({**board, key: series.values}, key, series.better)]


def _series(board: Scoreboard, key: str, kind: str, rows: Array, n_rows: int) -> Iterator[Series]:
    score, keys, rival = scores_of(board).get(key, Score(None)), key_columns(board), rival_of(board)
    others = [name for name in keys if name not in (kind, GROUP)]
    parts, values = ranking.numbered(board, others)
    scores, has_groups = board[key].astype(float), GROUP in keys and kind != GROUP
    if has_groups:
        is_ranked = ranking.ranked_rows(board, keys, rival, key)
        scores[~is_ranked] = np.nan
    low, high, spread_name = _spread(board, key, score)
    for part, own in enumerate(values):
        named = dict(zip(others, own, strict=True))
        line, picked = named.pop(rival or "", None), np.flatnonzero(parts == part)

        def along(column: Array, picked: Array = picked) -> Array:
            known = picked[~np.isnan(column[picked])]
            with np.errstate(invalid="ignore"):
                sums = np.bincount(rows[known], column[known], n_rows)
                return sums / np.bincount(rows[known], minlength=n_rows)

        series = Series(_title(board, key, score, named), along(scores), score.better, [], line)
        if has_groups:
            yield series._replace(parts=(scores[picked], rows[picked]))
        elif spread_name:
            yield series._replace(spread=(along(low), along(high)), spread_name=spread_name)
        else:
            yield series


def _title(board: Scoreboard, key: str, score: Score, named: Mapping[str, Any]) -> str:
    title = measure_title(str(key))
    if subject := named.get("measure") or score.subject:
        words = [measure_title(str(subject)), title]
        title = " ".join(words[::-1] if key in ("mean", "median") else words)
    varied = [name for name in named if name != "measure" and len(set(board[name].tolist())) > 1]
    return ", ".join([title, *(f"{name} {named[name]}" for name in varied)])


def _spread(board: Scoreboard, key: str, score: Score) -> tuple[Array, Array, str]:
    values = board[key]
    if score.deviation in board.keys():  # noqa: SIM118
        deviation = board[str(score.deviation)]
        return values - deviation, values + deviation, "one standard deviation on either side"
    if score.bounds and set(score.bounds) <= board.keys():
        low, high = score.bounds
        return board[low], board[high], f"{100 * score.level:g}% confidence interval"
    return values, values, ""
