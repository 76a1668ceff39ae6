"""Pictures of tables and of many clusterings. They need the extra `plot`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from partiscore._inputs.door import WITHOUT_OPTIONS
from partiscore._inputs.forms import Array, as_objects
from partiscore._measures.information import homogeneity_completeness_v_measure
from partiscore._support.extras import require
from partiscore._support.options import invalid
from partiscore._table.contingency import Contingency, count, layout_of, wrap

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

__all__ = ["consensus", "contingency", "similarity", "tradeoff"]

_pyplot = require("matplotlib.pyplot", "plot", "partiscore.plot")

_MOST_TICKS = 25
_LONGEST_NAME = 24
_MOST_NUMBERED_LINES = 12
_MOST_MARKERS = 40
_MOST_PIXELS = 200
"""Lines are pooled to this many, so that a single cell still shows at an ordinary size."""


def __dir__() -> list[str]:
    return __all__


def contingency(table: Contingency, *, ax: Axes | None = None) -> Axes:
    """Draw a table, with classes by size and each cluster beside the class that it best matches.

    Beyond 200 rows or columns, neighbours share a pixel, which shows their largest count.

    Parameters
    ----------
    table : Contingency
        A table with at least one item.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    if not isinstance(table, Contingency) or not table.n_samples:
        raise invalid("contingency", "table", "a Contingency with at least one item", table)
    layout = layout_of(table)
    row_order = np.argsort(-layout.table.sums(0), kind="stable")
    row_ranks = row_order.argsort()
    best_match, overlap, _ = layout.table.line_summaries(1)
    col_order = np.lexsort((-overlap, row_ranks[best_match]))
    rows, cols, counts = layout.cells
    height, width = table.shape
    image = np.zeros((min(height, _MOST_PIXELS), min(width, _MOST_PIXELS)))
    pixels = (
        row_ranks[rows] * len(image) // height,
        col_order.argsort()[cols] * image.shape[1] // width,
    )
    np.maximum.at(image, pixels, counts)

    ax = _axes(ax)
    wide_range = counts.max() > 100 * counts.min()
    drawn = ax.imshow(
        np.ma.masked_equal(image, 0),
        cmap="viridis_r",
        norm="log" if wide_range else None,
        aspect="auto",
        interpolation="nearest",
        extent=(-0.5, width - 0.5, height - 0.5, -0.5),
    )
    ax.figure.colorbar(drawn, ax=ax, label="items")
    if max(table.shape) <= _MOST_NUMBERED_LINES:
        for row, col, amount in zip(*pixels, counts, strict=True):
            colour = "white" if np.asarray(drawn.norm(amount)) > 0.45 else "black"
            ax.text(
                col, row, f"{amount:.4g}", ha="center", va="center", color=colour, size="x-small"
            )
    _name_ticks(ax.yaxis, table.true_labels[row_order])
    _name_ticks(ax.xaxis, table.pred_labels[col_order])
    ax.set(xlabel=f"predicted cluster ({width:,})", ylabel=f"true class ({height:,})")
    return ax


def similarity(matrix: Any, names: Sequence[Any] | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the result of `pairwise_scores`.

    Parameters
    ----------
    matrix : 2-D array
        The scores.
    names : sequence, optional
        The name of each clustering of a square matrix.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    scores = np.asarray(matrix)
    if scores.ndim != 2 or not scores.size or scores.dtype.kind not in "biuf":
        raise invalid("similarity", "matrix", "a non-empty 2-D array of scores", matrix)
    if names is not None and scores.shape != (len(names), len(names)):
        rule = f"one name for each row and column of the {scores.shape} matrix"
        raise invalid("similarity", "names", rule, names)
    ax = _axes(ax)
    ax.figure.colorbar(ax.imshow(scores, aspect="auto"), ax=ax, label="score")
    for axis, size in zip((ax.yaxis, ax.xaxis), scores.shape, strict=True):
        _name_ticks(axis, range(size) if names is None else list(names))
    return ax


def consensus(result: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the consensus index of each candidate, with one standard deviation on either side.

    Parameters
    ----------
    result : the result of `select_n_clusters`
        Its best candidate is ringed.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    if not all(hasattr(result, field) for field in ("best", "candidates", "index", "std")):
        raise invalid("consensus", "result", "the result of select_n_clusters", result)
    ax = _axes(ax)
    candidates = list(result.candidates)
    x, order = _place(ax, candidates)
    index, std = np.asarray(result.index), np.asarray(result.std)
    (line,) = ax.plot(x[order], index[order], marker=_marker(x), markersize=4)
    colour = line.get_color()
    ax.fill_between(
        x[order], (index - std)[order], (index + std)[order], color=colour, alpha=0.2, linewidth=0
    )
    best = candidates.index(result.best)
    ax.scatter(x[best], index[best], s=130, facecolors="none", edgecolors=colour, linewidths=1.5)
    ax.set(xlabel="candidate", ylabel="consensus index")
    return ax


def tradeoff(labels_true: Any, labelings: Mapping[Any, Any], *, ax: Axes | None = None) -> Axes:
    """Draw homogeneity, completeness and V-measure against the number of clusters.

    Parameters
    ----------
    labels_true : array-like
        The true labels.
    labelings : dict
        The predicted labels for each k.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    if not isinstance(labelings, Mapping) or not labelings:
        raise invalid("tradeoff", "labelings", "a non-empty dict of labels for each k", labelings)
    tables = (
        wrap(count({"labels_true": labels_true, f"labelings[{k!r}]": labels}, {}, WITHOUT_OPTIONS))
        for k, labels in labelings.items()
    )
    scores = np.array([homogeneity_completeness_v_measure(table) for table in tables])
    ax = _axes(ax)
    x, order = _place(ax, list(labelings))
    for name, curve in zip(("homogeneity", "completeness", "V-measure"), scores.T, strict=True):
        ax.plot(x[order], curve[order], marker=_marker(x), markersize=4, label=name)
    ax.set(xlabel="k", ylabel="score", ylim=(-0.02, 1.02))
    ax.legend()
    return ax


def _axes(ax: Axes | None) -> Axes:
    return _pyplot.subplots(layout="constrained")[1] if ax is None else ax


def _marker(x: Array) -> str:
    return "o" if x.size <= _MOST_MARKERS else ""


def _place(ax: Axes, candidates: list[Any]) -> tuple[Array, Array]:
    """The x of each candidate, and their order from left to right."""
    if all(isinstance(candidate, Real) for candidate in candidates):
        x = np.array(candidates, dtype=float)
        if ax.get_xscale() == "linear":
            ax.locator_params(axis="x", integer=not (x % 1).any())
    else:
        x = np.arange(len(candidates))
        _name_ticks(ax.xaxis, candidates)
    return x, x.argsort()


def _name_ticks(axis: Axis, labels: Sequence[Any] | Array) -> None:
    step = -(-len(labels) // _MOST_TICKS)
    shown = as_objects(labels[::step]) if isinstance(labels, np.ndarray) else labels[::step]
    names = [_shorten(" ".join(str(label).split())) for label in shown]
    upright = axis is axis.axes.xaxis and len(names) * (max(map(len, names)) + 1) > 60
    # Without these, a label such as "$5 to $10" would be typeset as mathematics.
    plain = {"parse_math": False, "usetex": False}
    positions = range(0, len(labels), step)
    axis.set_ticks(positions, names, rotation=90 if upright else 0, size="small", **plain)


def _shorten(name: str) -> str:
    """Cut the middle, since names often differ only at their ends."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
