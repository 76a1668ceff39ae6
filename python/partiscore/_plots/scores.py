"""Pictures of a scoreboard: curves along a sweep, and dots or a heat map across runs."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from partiscore._inputs.forms import Array, as_objects
from partiscore._plots.axes import (
    COLOURS,
    MOST_NAMES,
    PLAIN,
    RING,
    SCALE,
    TEXT,
    are_numbers,
    axes_or_new,
    lines_length,
    marker_for,
    name_ticks,
    new_panels,
    scale_for,
    set_ticks,
    text_width,
    write_cells,
    write_note,
)
from partiscore._plots.names import shortened
from partiscore._plots.series import Series, as_board, read_picture
from partiscore._support.keywords import checks_keywords

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS, _DASHES = "osD^v<>P", ["-", "--", "-.", ":"]
_MOST_POINTS = 4000
_MOST_PANELS_IN_A_ROW = 4


@checks_keywords()
def scores(board: Any, measures: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw a scoreboard: curves for a sweep or for settings, and dots for runs, the best on top.

    Each measure gets a panel, and more than four measures of runs make a heat map. Models along
    thresholds are a curve each. The best score is ringed where one can fairly be called so.
    Deviations and intervals are drawn and named. With groups, each run shows the mean that
    `across_groups` gives, with a faint dot for each group.

    Read more in [Pictures](plots.md).

    Parameters
    ----------
    board : Scoreboard or data frame
        The result of any call that gives one, or a frame made from it.
    measures : list, optional
        The columns to draw. By default, all scores.
    ax : Axes, optional
        Where to draw all the measures together. By default, on a new figure.

    Returns
    -------
    Axes
        The first panel, whose `figure` holds the rest.
    """
    kind, names, series, note, n_items = read_picture(as_board(board, "scores"), measures)
    is_numbered = names.dtype.kind in "iuf" or are_numbers(names)
    spreads = dict.fromkeys(each.spread_name for each in series if each.spread)
    if kind in ("threshold", "n_clusters", "setting") and is_numbered:
        drawn = _curves(kind, names.astype(float), series, ax)
        return write_note(drawn, [*(f"Band: {x}." for x in spreads), note], ax is None)
    order = np.arange(names.size)
    if is_numbered:
        order = np.argsort(names, kind="stable")
    elif n_items is not None:
        order = np.argsort(-n_items, kind="stable")
    elif ranking := [each for each in series if each.best]:
        order = np.argsort(-ranking[0].merits(), kind="stable")
    names, series = as_objects(names[order]), [each.take(order) for each in series]
    if ax is None and len(series) > _MOST_PANELS_IN_A_ROW:
        return write_note(_heat_map(names, series), [note], True)
    notes = [*(f"Bars: {x}." for x in spreads), note]
    if any(each.parts for each in series):
        notes.insert(0, "Large dots: the mean. Faint dots: each group.")
    return write_note(_dots(names, series, ax), notes, ax is None)


def _curves(kind: str, x: Array, series: list[Series], ax: Axes | None) -> Axes:
    captions = list(dict.fromkeys(each.caption for each in series))
    lines = list(dict.fromkeys(each.line for each in series))
    n_rows = math.ceil(len(captions) / _MOST_PANELS_IN_A_ROW)
    n_cols = math.ceil(len(captions) / n_rows)
    size = (6, 4) if len(captions) == 1 else (3.2 * n_cols, 2.8 * n_rows)
    panels = new_panels(len(captions), n_cols, size) if ax is None else [ax] * len(captions)
    order = np.argsort(x, kind="stable")
    # Evenly by row, and more closely at both ends, where a sweep's rows lie furthest apart.
    ends = np.geomspace(1, x.size, _MOST_POINTS // 4).astype(int) - 1
    evenly = np.arange(0, x.size, -(-2 * x.size // _MOST_POINTS))
    picked = np.concatenate([evenly, ends, x.size - 1 - ends])
    for index, each in enumerate(series):
        panel = panels[captions.index(each.caption)]
        colour, marker, dashes = _style(index if ax else lines.index(each.line))
        shown = order[np.union1d(picked, np.flatnonzero(np.isin(order, each.best)))]
        marker = marker_for(x, marker)
        panel.plot(x[shown], each.values[shown], ls=dashes, c=colour, marker=marker, ms=4)
        if each.spread:
            low, high = (bound[shown] for bound in each.spread)
            panel.fill_between(x[shown], low, high, color=colour, alpha=0.2, linewidth=0)
        panel.scatter(x[each.best], each.values[each.best], edgecolors=colour, **RING)
        scale_for(panel, x, may_be_log=kind != "threshold")
        panel.set_xlabel("clusters" if kind == "n_clusters" else kind)
        panel.set_ylabel("score" if ax and len(captions) > 1 else each.caption, **PLAIN)
        panel.margins(0.07)
    if ax is not None:
        return _with_legend(ax, series)
    if lines != [None]:
        legend = panels[0].legend(panels[0].lines, shortened(lines), fontsize=TEXT, frameon=False)
        for text in legend.get_texts():
            text.set(**PLAIN)
    return panels[0]


def _dots(names: Array, series: list[Series], ax: Axes | None) -> Axes:
    rows, panels, offsets = np.arange(names.size), [ax] * len(series), np.zeros(len(series))
    if ax is None:
        width = _names_width(names) + 0.4 + max(2.5 * len(series), 4)
        size = width, 1.2 + lines_length(names.size, 0.21)
        panels = [*new_panels(len(series), len(series), size, sharey=True)]
    elif len(series) > 1:
        offsets = np.linspace(-0.2, 0.2, len(series))
    for index, (panel, each) in enumerate(zip(filter(None, panels), series, strict=True)):
        (colour, marker, _), y = _style(index if ax else 0), rows + offsets[index]
        if each.parts:
            panel.scatter(each.parts[0], y[each.parts[1]], 8, colour, alpha=0.35, linewidths=0)
        if each.spread:
            panel.hlines(y, *each.spread, color=colour)
        panel.plot(each.values, y, marker, c=colour, ms=5 if names.size < 100 else 1.5)
        panel.scatter(each.values[each.best], y[each.best], edgecolors=colour, **RING)
        title = "score" if ax and len(series) > 1 else each.title
        is_lower = each.better == "lower" and title != "score"
        panel.set_xlabel(
            title.replace(" of ", " of\n") + ("\n(lower is better)" if is_lower else ""), **PLAIN
        )
        panel.set(ylim=(names.size - 0.4, -0.6 - names.size / 100), axisbelow=True, xmargin=0.1)
        panel.locator_params(axis="x", nbins=4)
        panel.grid(axis="y", color="0.9")
    first = next(filter(None, panels))
    name_ticks(first.yaxis, names)
    return first if ax is None else _with_legend(ax, series)


def _heat_map(names: Array, series: list[Series]) -> Axes:
    titles = [each.caption for each in series]
    width = _names_width(names) + 1.7 + 0.55 * len(series)
    ax = axes_or_new(
        None, (width, text_width(titles) + 0.5 + max(lines_length(names.size, 0.21), 2))
    )
    merits = np.ma.masked_invalid([each.merits() for each in series]).T
    most, ranges = merits.max(0), merits.max(0) - merits.min(0)
    shades = 1 - (most - merits) / (ranges + (ranges == 0))
    drawn = ax.imshow(shades, SCALE, aspect="auto", interpolation="nearest", vmin=0, vmax=1)
    bar = ax.figure.colorbar(drawn, ax=ax, label="within each column", aspect=30)
    bar.set_ticks([0, 1], labels=["worst", "best"], size=TEXT)
    name_ticks(ax.yaxis, names)
    set_ticks(ax.xaxis, range(len(series)), titles)
    texts = {
        (row, col): format(value, ".3f" if abs(value) < 100 else ".2g")
        for col, each in enumerate(series)
        for row, value in enumerate(each.values[: MOST_NAMES + 1])
    }
    write_cells(ax, texts if names.size <= MOST_NAMES else {}, merits.shape)
    for col, each in enumerate(series):
        for row in each.best:
            ax.bar(col, 0.9, 0.94, row - 0.45, fill=False, edgecolor="white", linewidth=1.2)
    ax.set(xlim=(-0.5, len(series) - 0.5), ylim=(names.size - 0.5, -0.5))
    return ax


def _names_width(names: Array) -> float:
    return text_width(shortened(names[:: math.ceil(names.size / MOST_NAMES)]))


def _style(index: int) -> tuple[str, str, str]:
    return (
        COLOURS[index % len(COLOURS)],
        _MARKERS[index % len(_MARKERS)],
        _DASHES[index % len(_DASHES)],
    )


def _with_legend(ax: Axes, series: list[Series]) -> Axes:
    lines = ax.lines[-len(series) :]
    titles = [x.caption if x.line is None else f"{x.line}: {x.caption}" for x in series]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    for text in ax.legend(lines, titles, **place, fontsize=TEXT, frameon=False).get_texts():
        text.set(**PLAIN)
    return ax
