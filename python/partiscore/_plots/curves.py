"""Pictures of scores along a sweep, or across runs."""

from __future__ import annotations

from collections.abc import Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from partiscore._analysis.scoreboard import Scoreboard, best_row, directions, key_of
from partiscore._inputs.containers import is_frame
from partiscore._inputs.door import WITHOUT_OPTIONS
from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.labelings import named_labelings
from partiscore._measures.information import homogeneity_completeness_v_measure
from partiscore._measures.naming import find
from partiscore._plots.axes import (
    COLOURS,
    PLAIN,
    axes_or_new,
    marker_for,
    name_ticks,
    place,
    shorten,
)
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import invalid
from partiscore._table.contingency import count, wrap

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROW_NAMES = ["prediction", "measure", "threshold", "n_clusters"]
_NO_SCORES = {*_ROW_NAMES, "group", "height", "n_samples", "tp", "fp", "fn", "low", "high"}
_MARKERS, _DASHES = "osD^v<>P", ["-", "--", "-.", ":"]
_MOST_POINTS = 4000
_MOST_LINEAR_CUTS = 50
_RING: dict[str, Any] = {"s": 130, "facecolors": "none", "linewidths": 1.5, "zorder": 3}


@checks_keywords()
def scores(board: Any, measures: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw a scoreboard: curves for a sweep, or dots for named runs. Each best score is ringed.

    With groups, each run shows their mean, with a faint dot for each group.

    Parameters
    ----------
    board : Scoreboard or data frame
        The result of any call that gives one, or a frame made from it.
    measures : list, optional
        The columns to draw. By default, all scores.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    board = _as_board(board)
    rows = next(name for name in _ROW_NAMES if name in board)
    if measures is None:
        keys = [key for key in directions(board) if key not in _NO_SCORES]
    else:
        keys = [
            key_of(board, each)
            for each in (
                [measures] if isinstance(measures, str) or callable(measures) else measures
            )
        ]
    ax = axes_or_new(ax, (7.5, 4.8))
    if rows in ("prediction", "measure"):
        _draw_dots(ax, board, rows, keys)
    else:
        _draw_curves(ax, board, rows, keys)
    legend = ax.legend(
        ax.lines[-len(keys) :] if keys else [],
        [shorten(key, 32) for key in keys],
        loc="upper left",
        bbox_to_anchor=(1, 1),
        fontsize="small",
        frameon=False,
    )
    for text in legend.get_texts():
        text.set(**PLAIN)
    return ax


def _as_board(board: Any) -> Scoreboard:
    if not isinstance(board, Scoreboard) and (is_frame(board) or isinstance(board, Mapping)):
        columns = _columns_of(board)
        better = {
            key: entry.better if (entry := find(key)) else "higher"
            for key, column in columns.items()
            if key not in _NO_SCORES and column.dtype.kind == "f"
        }
        board = Scoreboard(columns, better)
    if not isinstance(board, Scoreboard) or not any(
        len(board.get(name, ())) for name in _ROW_NAMES
    ):
        raise invalid("scores", "board", "a Scoreboard with at least one row", board)
    return board


def _columns_of(frame: Any) -> dict[str, Array]:
    keys, sources = named_labelings(frame, "scores", "board")
    return dict(zip(keys, map(np.asarray, sources.values()), strict=True))


def _best(board: Scoreboard, key: str) -> list[int]:
    has_best = directions(board).get(key) and not np.isnan(board[key]).all()
    return [best_row(board, key)] if has_best else []


def _draw_curves(ax: Axes, board: Scoreboard, rows: str, keys: list[str]) -> None:
    x = board[rows]
    order = np.argsort(x, kind="stable")
    is_log = rows == "n_clusters" and x.max() > _MOST_LINEAR_CUTS
    # Evenly by row, and more closely at both ends, where a sweep's rows lie furthest apart.
    ends = np.geomspace(1, x.size, _MOST_POINTS // 4).astype(int) - 1
    picked = np.concatenate(
        [np.arange(0, x.size, -(-2 * x.size // _MOST_POINTS)), ends, x.size - 1 - ends]
    )
    for index, key in enumerate(keys):
        best, colour = _best(board, key), COLOURS[index % len(COLOURS)]
        shown = order[np.union1d(picked, np.flatnonzero(np.isin(order, best)))]
        style: dict[str, Any] = {
            "color": colour,
            "linestyle": _DASHES[index % len(_DASHES)],
            "markersize": 4,
        }
        ax.plot(
            x[shown],
            board[key][shown],
            marker=marker_for(x, _MARKERS[index % len(_MARKERS)]),
            **style,
        )
        ax.scatter(x[best], board[key][best], edgecolors=colour, **_RING)
    ax.set(
        xscale="log" if is_log else "linear",
        ylabel="score",
        xlabel="clusters" if rows == "n_clusters" else rows,
    )
    if rows == "n_clusters" and not is_log:
        ax.locator_params(axis="x", integer=True)


def _draw_dots(ax: Axes, board: Scoreboard, rows: str, keys: list[str]) -> None:
    names, y = as_objects(board[rows]), np.arange(len(board[rows]))
    if "group" in board:
        positions: dict[Any, int] = {}
        y = np.array([positions.setdefault(name, len(positions)) for name in names])
        names = np.fromiter(positions, object, len(positions))
    offsets = np.linspace(-0.2, 0.2, len(keys)) if len(keys) > 1 else [0.0]
    for index, (key, offset) in enumerate(zip(keys, offsets, strict=False)):
        values, colour = board[key].astype(float), COLOURS[index % len(COLOURS)]
        if "group" in board:
            ax.scatter(values, y + offset, s=8, color=colour, alpha=0.35, linewidths=0)
            is_known = ~np.isnan(values)
            with np.errstate(invalid="ignore"):
                values = np.bincount(y, np.where(is_known, values, 0)) / np.bincount(y, is_known)
        if key == "estimate" and "low" in board:
            ax.hlines(y + offset, board["low"], board["high"], color=colour)
        heights = np.arange(names.size) + offset
        ax.plot(
            values,
            heights,
            _MARKERS[index % len(_MARKERS)],
            color=colour,
            markersize=5 if names.size < 100 else 1.5,
        )
        if rows == "prediction":
            best = _best(Scoreboard({key: values}, directions(board)), key)
            ax.scatter(values[best], heights[best], edgecolors=colour, **_RING)
    name_ticks(ax.yaxis, names)
    ax.set(xlabel="score", ylim=(names.size - 0.5, -0.5), axisbelow=True)
    ax.grid(axis="y", color="0.9")


def consensus(result: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the consensus index of each candidate, with one standard deviation on either side.

    Parameters
    ----------
    result : the result of `select_n_clusters`
        Or a frame of its fields. Its best candidate is ringed.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    if (
        is_frame(result)
        and {"candidates", "index", "std"} <= (columns := _columns_of(result)).keys()
    ):
        best = columns.pop("best", columns["candidates"][[np.nanargmax(columns["index"])]])[0]
        result = SimpleNamespace(best=best, **columns)
    if not all(hasattr(result, field) for field in ("best", "candidates", "index", "std")):
        raise invalid("consensus", "result", "the result of select_n_clusters", result)
    ax = axes_or_new(ax)
    candidates = list(result.candidates)
    x, order = place(ax, candidates)
    index, std = np.asarray(result.index), np.asarray(result.std)
    (line,) = ax.plot(x[order], index[order], marker=marker_for(x), markersize=4)
    colour = line.get_color()
    ax.fill_between(
        x[order], (index - std)[order], (index + std)[order], color=colour, alpha=0.2, linewidth=0
    )
    chosen = candidates.index(result.best)
    ax.scatter(x[chosen], index[chosen], edgecolors=colour, **_RING)
    ax.set(xlabel="candidate", ylabel="consensus index")
    return ax


def tradeoff(labels_true: Any, labelings: Any, *, ax: Axes | None = None) -> Axes:
    """Draw homogeneity, completeness and V-measure against the number of clusters.

    Parameters
    ----------
    labels_true : array-like
        The true labels.
    labelings : dict or data frame
        The predicted labels for each k.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    if is_frame(labelings):
        keys, sources = named_labelings(labelings, "tradeoff", "labelings")
        labelings = dict(zip(keys, sources.values(), strict=True))
    if not isinstance(labelings, Mapping) or not labelings:
        raise invalid("tradeoff", "labelings", "a non-empty dict of labels for each k", labelings)
    tables = (
        wrap(count({"labels_true": labels_true, f"labelings[{k!r}]": labels}, {}, WITHOUT_OPTIONS))
        for k, labels in labelings.items()
    )
    curves = np.array([homogeneity_completeness_v_measure(table) for table in tables])
    ax = axes_or_new(ax)
    x, order = place(ax, list(labelings))
    for name, curve, colour in zip(
        ("homogeneity", "completeness", "V-measure"), curves.T, COLOURS, strict=False
    ):
        ax.plot(
            x[order], curve[order], marker=marker_for(x), markersize=4, label=name, color=colour
        )
    ax.set(xlabel="k", ylabel="score", ylim=(-0.02, 1.02))
    ax.legend()
    return ax
