"""Pictures of a table of counts, and of a matrix of scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from partiscore._inputs.containers import is_frame
from partiscore._inputs.forms import Array, as_objects
from partiscore._plots.axes import (
    MOST_TICKS,
    axes_or_new,
    name_ticks,
    ranks_among,
    set_ticks,
    shorten,
)
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import invalid, one_of
from partiscore._table.contingency import Contingency, labelled_of, layout_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_MOST_NUMBERED_LINES = 12
_MOST_PIXELS = 200
"""Lines are pooled to this many, so that a single cell still shows at an ordinary size."""
_PIXELS_PER_OTHER = 14
"""The band of the other lines is one pixel in this many."""


@checks_keywords()
def contingency(
    table: Any,
    *,
    normalize: Literal["true", "pred"] | None = None,
    order: Literal["label", "size"] | None = None,
    cmap: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a table, with classes by size and each cluster beside the class that it best matches.

    Noise is gathered in a band named "other". Beyond 200 rows or columns, so are the lines of one
    item, and neighbours share a pixel, which shows their sum.

    Parameters
    ----------
    table : Contingency or pandas crosstab
        A table with at least one item.
    normalize : {"true", "pred"}, optional
        Show each cell's share of its row, or of its column.
    order : {"label", "size"}, optional
        Sort both sides in this way instead. Ordered categories keep their order, but for "size".
    cmap : str or Colormap, optional
        The colours. The default is a reversed viridis.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    one_of("true", "pred").or_none().check("contingency", "normalize", normalize)
    one_of("label", "size").or_none().check("contingency", "order", order)
    table = Contingency.from_matrix(table) if is_frame(table) else table
    if not isinstance(table, Contingency) or not table.n_samples:
        raise invalid("contingency", "table", "a Contingency with at least one item", table)
    sides = [_Side.of(table, 0, _order(table, 0, order, None))]
    sides.append(_Side.of(table, 1, _order(table, 1, order, sides[0])))
    rows, cols, counts = layout_of(table).cells
    image = np.zeros([side.n_named + side.n_other for side in sides])
    np.add.at(image, (sides[0].pixels[rows], sides[1].pixels[cols]), counts)
    if normalize:
        totals = image.sum(int(normalize == "true"), keepdims=True)
        image /= np.where(totals, totals, 1)
    image[sides[0].n_named :] = image[sides[0].n_named : sides[0].n_named + 1]
    image[:, sides[1].n_named :] = image[:, sides[1].n_named : sides[1].n_named + 1]

    ax, shown = axes_or_new(ax), np.ma.masked_equal(image, 0)
    is_wide = not normalize and shown.max() > 100 * shown.min()
    scale: dict[str, Any] = (
        {"norm": "log"} if is_wide else {"vmin": 0, "vmax": 1 if normalize else None}
    )
    drawn = ax.imshow(
        shown,
        "viridis_r" if cmap is None else cmap,
        aspect="auto",
        interpolation="nearest",
        **scale,
    )
    unit = {None: "items", "true": "share of the class", "pred": "share of the cluster"}[normalize]
    ax.figure.colorbar(drawn, ax=ax, label=unit)
    if max(image.shape) <= _MOST_NUMBERED_LINES:
        for row, col in np.argwhere(image):
            amount = image[row, col]
            is_dark = (
                np.dot(np.ravel(drawn.to_rgba(np.array([amount])))[:3], [0.3, 0.59, 0.11]) < 0.5
            )
            text = format(amount, ".2f" if normalize else ",.0f" if amount >= 100 else ".3g")
            ax.text(
                col,
                row,
                text,
                ha="center",
                va="center",
                color="white" if is_dark else "black",
                size="x-small",
            )
    sides[0].name(ax.yaxis, table.true_labels)
    sides[1].name(ax.xaxis, table.pred_labels)
    for side, rule in zip(sides, (ax.axhline, ax.axvline), strict=True):
        if side.n_named and side.n_other:
            rule(side.n_named - 0.5, color="grey", linewidth=0.8)
    ax.set(
        xlabel=f"predicted cluster ({table.shape[1]:,})", ylabel=f"true class ({table.shape[0]:,})"
    )
    return ax


class _Side(NamedTuple):
    """Where the lines of one side are drawn."""

    pixels: Array
    """The pixel of each line. The others all have the first of their band."""
    named: Array
    """The lines that are not among the others, in order."""
    n_named: int
    n_other: int
    other_share: float

    @classmethod
    def of(cls, table: Contingency, side: int, order: Array) -> _Side:
        layout = layout_of(table)
        sizes, n_plain = layout.table.sums(side), layout.plain_lines(side)
        is_other = np.arange(sizes.size) >= n_plain
        if n_plain > _MOST_PIXELS and isinstance(table.n_samples, int) and sizes.max() > 1:
            is_other |= sizes == 1
        named = order[~is_other[order]]
        n_other = (
            -(-min(max(named.size, 1), _MOST_PIXELS) // _PIXELS_PER_OTHER) if is_other.any() else 0
        )
        n_named = min(named.size, _MOST_PIXELS - n_other)
        pixels = np.full(sizes.size, n_named)
        pixels[named] = np.arange(named.size) * n_named // max(named.size, 1)
        return cls(pixels, named, n_named, n_other, sizes[is_other].sum() / sizes.sum())

    def name(self, axis: Axis, labels: Array) -> None:
        step = max(1, -(-self.named.size // (MOST_TICKS - bool(self.n_other))))
        lines = self.named[::step]
        positions, names = (
            self.pixels[lines].tolist(),
            list(map(shorten, as_objects(labels[lines]))),
        )
        if self.n_other:
            positions.append(self.n_named + (self.n_other - 1) / 2)
            names.append(
                f"other ({self.other_share:.0%})" if self.other_share >= 0.01 else "other (<1%)"
            )
        set_ticks(axis, positions, names)


def _order(table: Contingency, side: int, order: str | None, rows: _Side | None) -> Array:
    layout, categories = layout_of(table), labelled_of(table).orders[side]
    if categories is not None and order != "size":
        return np.argsort(ranks_among(layout.labels[side], categories), kind="stable")
    if order == "label":
        return np.arange(table.shape[side])
    if order == "size" or rows is None:
        return np.argsort(-layout.table.sums(side), kind="stable")
    best_match, overlap, _ = layout.table.line_summaries(side)
    ranks = np.full(rows.pixels.size, rows.named.size)
    ranks[rows.named] = np.arange(rows.named.size)
    return np.lexsort((-overlap, ranks[best_match]))


def similarity(matrix: Any, names: Sequence[Any] | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the result of `pairwise_scores`.

    Parameters
    ----------
    matrix : 2-D array or data frame
        The scores.
    names : sequence, optional
        The name of each clustering of a square matrix. By default, a frame's columns.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    scores = np.asarray(matrix)
    if scores.ndim != 2 or not scores.size or scores.dtype.kind not in "biuf":
        raise invalid("similarity", "matrix", "a non-empty 2-D array of scores", matrix)
    if names is None and hasattr(matrix, "columns") and len(set(scores.shape)) == 1:
        names = list(getattr(matrix, "column_names", matrix.columns))
    if names is not None and scores.shape != (len(names), len(names)):
        rule = f"one name for each row and column of the {scores.shape} matrix"
        raise invalid("similarity", "names", rule, names)
    ax = axes_or_new(ax)
    ax.figure.colorbar(ax.imshow(scores, aspect="auto"), ax=ax, label="score")
    for axis, size in zip((ax.yaxis, ax.xaxis), scores.shape, strict=True):
        name_ticks(axis, range(size) if names is None else list(names))
    return ax
