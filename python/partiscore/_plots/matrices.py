"""Pictures of a table of counts, and of a matrix of scores."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from partiscore._inputs.forms import Array, as_objects, object_array
from partiscore._plots.axes import (
    MOST_NAMES,
    SCALE,
    axes_or_new,
    length_of,
    lines_length,
    name_ticks,
    naming_step,
    set_ticks,
    text_width,
    write_cells,
)
from partiscore._plots.names import ordered, reading_order, shortened
from partiscore._support.errors import ArgumentError
from partiscore._support.keywords import checks_keywords
from partiscore._support.kinds import is_frame, is_pandas_frame
from partiscore._support.options import invalid, one_of
from partiscore._table.contingency import Contingency, labelled_of, layout_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_MOST_NUMBERED_LINES = 20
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
    scale: Literal["linear", "log"] | None = None,
    cmap: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a table, with classes by size and each cluster beside the class that it best matches.

    Noise is gathered in a band named "other". Beyond 200 rows or columns, so are the lines of one
    item, and neighbours share a pixel, which shows their sum.

    Read more in [Pictures](plots.md).

    Parameters
    ----------
    table : Contingency or pandas crosstab
        A table with at least one item.
    normalize : {"true", "pred"}, optional
        Show each cell's share of its row, or of its column.
    order : {"label", "size"}, optional
        Sort both sides in this way instead. Ordered categories keep their order, but for "size".
    scale : {"linear", "log"}, optional
        Of the colours. By default it is linear, unless the counts differ more than a hundredfold.
    cmap : str or Colormap, optional
        The colours. The default runs from pale to dark blue.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    one_of("true", "pred").or_none().check("contingency", "normalize", normalize)
    one_of("label", "size").or_none().check("contingency", "order", order)
    one_of("linear", "log").or_none().check("contingency", "scale", scale)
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

    shown, labels = np.ma.masked_equal(image, 0), layout_of(table).labels
    texts = {
        (row, col): format(x, ".2f" if normalize else ",.0f" if x >= 100 else ".3g")
        for (row, col), x in np.ndenumerate(
            image if max(image.shape) <= _MOST_NUMBERED_LINES else []
        )
        if x
    }
    names = [own[side.named] for own, side in zip(labels, sides, strict=True)]
    ax = axes_or_new(ax, _size(names, image.shape, texts.values()))
    is_wide = not normalize and shown.max() > 100 * shown.min()
    is_log = scale == "log" or (is_wide and scale is None)
    limits: dict[str, Any] = (
        {"norm": "log"} if is_log else {"vmin": 0, "vmax": 1 if normalize else None}
    )
    unit = {None: "items", "true": "share of the class", "pred": "share of the cluster"}[normalize]
    _draw(ax, shown, cmap, unit, limits)
    write_cells(ax, texts, image.shape)
    sides[0].name(ax.yaxis, labels[0])
    sides[1].name(ax.xaxis, labels[1])
    for side, rule in zip(sides, (ax.axhline, ax.axvline), strict=True):
        if side.n_named and side.n_other:
            rule(side.n_named - 0.5, color="grey", linewidth=0.8)
    ax.set(
        xlabel=f"predicted cluster ({table.shape[1]:,})", ylabel=f"true class ({table.shape[0]:,})"
    )
    return ax


def _size(
    names: Sequence[Any], shape: tuple[int, ...], texts: Collection[str]
) -> tuple[float, float]:
    """Of a figure with room for the names of the rows and columns, and for the cells' texts."""
    left, below = (text_width(shortened(as_objects(own[:MOST_NAMES]))) for own in names)
    cell = max(text_width(texts, 7) + 0.16, 0.32) if texts else 0.2
    width, height = lines_length(shape[1], cell), lines_length(shape[0], 0.3 if texts else 0.2)
    # Before the layout is made, the axes have the default share of the figure.
    return max(left + 1.9 + max(width, 2.8), width / 0.62), max(
        below + 0.8 + max(height, 2.4), height / 0.8
    )


def _draw(ax: Axes, values: Array, cmap: Any, unit: str, limits: dict[str, Any]) -> None:
    colours = SCALE if cmap is None else cmap
    drawn = ax.imshow(values, colours, aspect="auto", interpolation="nearest", **limits)
    ax.figure.colorbar(drawn, ax=ax, label=unit, aspect=max(20, 8 * length_of(ax.yaxis)))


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
        step = naming_step(axis, self.named.size + bool(self.n_other))
        # A name just before the band of the others would run into theirs.
        lines = self.named[: self.named.size - (step // 2 if self.n_other else 0) : step]
        positions, names = self.pixels[lines].tolist(), shortened(as_objects(labels[lines]))
        if self.n_other:
            positions.append(self.n_named + (self.n_other - 1) / 2)
            names.append(
                f"other ({self.other_share:.0%})" if self.other_share >= 0.01 else "other (<1%)"
            )
        set_ticks(axis, positions, names)


def _order(table: Contingency, side: int, order: str | None, rows: _Side | None) -> Array:
    layout, categories = layout_of(table), ordered(labelled_of(table).axes[side].categories)
    if categories is not None and order != "size":
        return reading_order(layout.labels[side], categories)
    if order == "label":
        plain = layout.labels[side][: layout.plain_lines(side)]
        return np.append(reading_order(plain), np.arange(plain.size, table.shape[side]))
    if order == "size" or rows is None:
        return np.argsort(-layout.table.sums(side), kind="stable")
    best_match, overlap, *_ = layout.table.line_summaries(side)
    ranks = np.full(rows.pixels.size, rows.named.size)
    ranks[rows.named] = np.arange(rows.named.size)
    return np.lexsort((-overlap, ranks[best_match]))


@checks_keywords()
def similarity(
    matrix: Any,
    names: Sequence[Any] | None = None,
    *,
    vmin: float | None = None,
    vmax: float | None = None,
    cmap: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the result of `pairwise_scores`.

    Read more in [Pictures](plots.md).

    Parameters
    ----------
    matrix : 2-D array or data frame
        The scores.
    names : sequence, optional
        The name of each clustering of a square matrix. By default, a frame's own names.
    vmin, vmax : float, optional
        The ends of the scale of colours. By default, the least and the greatest score.
    cmap : str or Colormap, optional
        The colours. The default runs from pale to dark blue.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    scores = np.asarray(matrix)
    if scores.ndim != 2 or not scores.size or scores.dtype.kind not in "biuf":
        raise invalid("similarity", "matrix", "a non-empty 2-D array of scores", matrix)
    _check_scores(scores)
    if names is not None and scores.shape != (len(names), len(names)):
        rule = f"one name for each row and column of the {scores.shape} matrix"
        raise invalid("similarity", "names", rule, names)
    for name, limit in (("vmin", vmin), ("vmax", vmax)):
        if limit is not None and not isinstance(limit, Real):
            raise invalid("similarity", name, "a number", limit)
    both = _names_of(matrix, scores.shape) if names is None else [list(names)] * 2
    is_small = max(scores.shape) <= _MOST_NUMBERED_LINES
    texts = {(i, j): f"{x:.2f}" for (i, j), x in np.ndenumerate(scores if is_small else [])}
    ax = axes_or_new(ax, _size(list(map(object_array, both)), scores.shape, texts.values()))
    _draw(ax, scores, cmap, "score", {"vmin": vmin, "vmax": vmax})
    write_cells(ax, texts, scores.shape)
    for axis, own in zip((ax.yaxis, ax.xaxis), both, strict=True):
        name_ticks(axis, own)
    return ax


def _check_scores(scores: Array) -> None:
    """Whole numbers are labels or counts, unless they are the scores of all pairs of runs."""
    is_square = scores.shape[0] == scores.shape[1]
    are_whole = bool((scores == np.floor(scores))[~np.isnan(scores)].all())
    is_of_pairs = is_square and np.array_equal(scores, scores.T, equal_nan=True)
    if (
        are_whole
        and not is_of_pairs
        and (scores.dtype.kind != "f" or np.nanmax(scores, initial=0) > 1)
    ):
        way_out = "score the runs first, with pairwise_scores; for counts, use plot.contingency"
        raise ArgumentError.of("matrix", "holds whole numbers, as labels do", way_out)


def _names_of(matrix: Any, shape: tuple[int, ...]) -> list[list[Any]]:
    rows, cols = (list(range(size)) for size in shape)
    if is_frame(matrix):
        cols = list(getattr(matrix, "column_names", matrix.columns))
    if is_pandas_frame(matrix) and list(matrix.index) != rows:
        return [list(matrix.index), cols]
    return [cols if shape[0] == shape[1] else rows, cols]
