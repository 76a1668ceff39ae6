"""The objects of two masks, outlined by what became of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from partiscore._inputs.containers import is_array, to_host
from partiscore._inputs.forms import Array
from partiscore._objects.matches import object_matches
from partiscore._partiscore import OUTCOMES
from partiscore._plots.axes import TEXT, axes_or_new
from partiscore._support.aliases import LabelOrList, Labels
from partiscore._support.errors import ArgumentError
from partiscore._support.extras import require
from partiscore._support.keywords import checks_keywords

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_collections = require("matplotlib.collections", "plot", "partiscore.plot")
_colors = require("matplotlib.colors", "plot", "partiscore.plot")
_patches = require("matplotlib.patches", "plot", "partiscore.plot")

_COLOURS = (
    ["#009E73", "#56B4E9", "#CC79A7", "#E69F00"],
    ["#009E73", "#882288", "#0072B2", "#B2182B"],
)
"""Of each outcome, by side. The two sides of one error are a pale and a dark shade of one hue."""
_FILL = 0.45
_INCHES, _LEGEND_INCHES = 6, 1.9
_MOST_VECTOR_EDGES = 50_000


@checks_keywords()
def objects(
    labels_true: Labels,
    labels_pred: Labels,
    *,
    picture: Any = None,
    threshold: float = 0.5,
    background: LabelOrList = 0,
    void: LabelOrList = None,
    image: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Outline the objects of two flat masks by their outcome in `object_matches`.

    True objects without a match are filled too, so that the errors stand out.

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : 2-D array
        The two masks. Of a volume, pass one plane.
    picture : array, optional
        What was segmented, in grey or in colour, to draw on.
    threshold, background, void, image
        As for `object_matches`.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Examples
    --------
    >>> true = np.kron([[1, 0], [2, 3]], np.ones((9, 9), int))
    >>> ax = ps.plot.objects(true, np.kron([[5, 6], [7, 7]], np.ones((9, 9), int)), threshold=0.6)
    """
    masks = _flat(labels_true, "labels_true"), _flat(labels_pred, "labels_pred")
    found = object_matches(
        *masks, threshold=threshold, background=background, void=void, image=image
    )
    height, width = shape = masks[0].shape
    shown = None if picture is None else _checked_picture(picture, shape)
    scale = _INCHES / max(shape)
    ax = axes_or_new(ax, (max(width * scale, 1) + _LEGEND_INCHES, max(height * scale, 2.5)))
    if shown is not None:
        ax.imshow(shown, cmap="gray")
    fill, handles = np.zeros((*shape, 4), np.uint8), []
    for side, (mask, board) in enumerate(zip(masks, found, strict=True)):
        for outcome, colour in zip(OUTCOMES[side], _COLOURS[side], strict=True):
            labels = board["label"][board["outcome"] == outcome]
            is_filled, is_drawn = not side and outcome != "matched", side or outcome != "matched"
            face = _colors.to_rgba(colour, _FILL * is_filled)
            if labels.size and is_drawn:
                inside = np.isin(mask, labels)
                _outline(ax, mask, inside, colour, side)
                if is_filled:
                    fill[inside] = np.multiply(face, 255)
            if is_drawn:
                name = f"{outcome} ({labels.size:,})"
                handles.append(_patches.Patch(facecolor=face, edgecolor=colour, label=name))
    ax.imshow(fill, interpolation="nearest", zorder=1)
    headings = [_patches.Patch(visible=False, label=x) for x in ("True objects", "Predictions")]
    ax.legend(
        handles=[headings[0], *handles[:3], headings[1], *handles[3:]],
        title=f"At an IoU of {threshold:g}",
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=TEXT,
        title_fontsize=TEXT,
        alignment="left",
    )
    ax.set(xticks=[], yticks=[], xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
    return ax


def _flat(mask: Any, name: str) -> Array:
    pixels = to_host(mask) if is_array(mask) else np.asarray(mask)
    if (flat := pixels if pixels.ndim == 2 else pixels.squeeze()).ndim != 2:
        way_out = "pass one flat image, such as the plane volume[z]"
        raise ArgumentError.of(name, f"has the shape {pixels.shape}", way_out)
    return np.asarray(flat)


def _checked_picture(picture: Any, shape: tuple[int, ...]) -> Array:
    pixels = np.asarray(to_host(picture) if is_array(picture) else picture)
    if pixels.shape not in (shape, (*shape, 3), (*shape, 4)) or pixels.dtype.kind not in "biuf":
        problem = f"has the shape {pixels.shape}, and the masks {shape}"
        raise ArgumentError.of("picture", problem, "give it theirs, with any colours last")
    is_deep = pixels.ndim == 3 and pixels.dtype != np.uint8 and np.nanmax(pixels) > 1
    return pixels / np.nanmax(pixels) if is_deep else pixels


def _outline(ax: Axes, mask: Array, inside: Array, colour: str, side: int) -> None:
    """Along the edges of the pixels, so that two objects that touch have a line between them."""
    edges = []
    for axis in (0, 1):
        ids, chosen = (np.pad(np.moveaxis(x, axis, 0), [(1, 1), (0, 0)]) for x in (mask, inside))
        is_edge = (chosen[1:] != chosen[:-1]) | (chosen[1:] & (ids[1:] != ids[:-1]))
        across, along = np.nonzero(is_edge)
        ends = np.array([[along, across], [along + 1, across]]).transpose(2, 0, 1) - 0.5
        edges.append(ends[..., ::-1] if axis else ends)
    lines = _collections.LineCollection(
        np.concatenate(edges), colors=colour, linewidths=0.9, capstyle="projecting", zorder=2 + side
    )
    lines.set_rasterized(sum(map(len, edges)) > _MOST_VECTOR_EDGES)
    ax.add_collection(lines)
