"""What all pictures share: figures as large as their content, colours, and ticks that fit."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from partiscore._inputs.forms import Array, as_objects
from partiscore._plots.names import shortened
from partiscore._support.extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_pyplot = require("matplotlib.pyplot", "plot", "partiscore.plot")
_colors = require("matplotlib.colors", "plot", "partiscore.plot")
_ticker = require("matplotlib.ticker", "plot", "partiscore.plot")

COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
"""Okabe and Ito's, which readers with any common colour blindness can tell apart."""
SCALE = _colors.ListedColormap(_pyplot.get_cmap("Blues")(np.linspace(0.1, 1, 256)), "pale to dark")
"""The most is darkest. A stray item is pale, and only an empty cell is white."""
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Without these, a label such as "$5 to $10" would be typeset as mathematics."""
RING: dict[str, Any] = {"s": 130, "facecolors": "none", "linewidths": 1.5, "zorder": 3}
TEXT = 8.5
"""The size of names, in points."""
LINE = 0.19
"""The room for one name beside the next, in inches."""
MOST_NAMES = 80

_SMALLEST_TEXT = 6
_SAMPLED_NAMES = 25
"""Where not all can be named, so many give the idea."""
_MOST_MARKERS = 40
_LEAST_CONTRAST = 0.55
"""Black and white are 3 apart."""
_WIDEST_LINEAR = 20


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6, 4)) -> Axes:
    return new_panels(1, 1, size)[0] if ax is None else ax


def new_panels(n_panels: int, n_cols: int, size: tuple[float, float], **shared: bool) -> list[Axes]:
    shape = math.ceil(n_panels / n_cols), n_cols
    panels = _pyplot.subplots(*shape, figsize=size, layout="constrained", squeeze=False, **shared)
    for spare in panels[1].flat[n_panels:]:
        spare.remove()
    return list(panels[1].flat[:n_panels])


def text_width(names: Iterable[str], size: float = TEXT) -> float:
    """Of the longest, in inches, roughly."""
    return max(map(len, names), default=0) * size * 0.62 / 72


def length_of(axis: Axis) -> float:
    """In inches."""
    box = axis.axes.get_window_extent()
    return float((box.width if axis is axis.axes.xaxis else box.height) / axis.axes.figure.dpi)


def lines_length(n_lines: int, room: float = LINE) -> float:
    """The inches for a row of so many lines, or for a sample of their names."""
    return room * n_lines if n_lines <= MOST_NAMES else LINE * _SAMPLED_NAMES


def look_alike(first: Any, second: Any) -> bool:
    """By a weighted distance between two colours that is close to the eye's."""
    a, b = (np.array(_colors.to_rgb(each)) for each in (first, second))
    red = (a[0] + b[0]) / 2
    return bool(np.dot([2 + red, 4, 3 - red], (a - b) ** 2) < _LEAST_CONTRAST**2)


def marker_for(x: Array, marker: str = "o") -> str:
    return marker if x.size <= _MOST_MARKERS else ""


def are_numbers(values: Iterable[Any]) -> bool:
    return all(isinstance(x, Real) and not isinstance(x, bool) for x in values)


def place(ax: Axes, candidates: list[Any], may_be_log: bool = False) -> tuple[Array, Array]:
    """The x of each candidate, and their order from left to right."""
    if not are_numbers(candidates):
        name_ticks(ax.xaxis, candidates)
        return np.arange(len(candidates)), np.arange(len(candidates))
    x = np.array(candidates, dtype=float)
    scale_for(ax, x, may_be_log)
    return x, x.argsort()


def scale_for(ax: Axes, x: Array, may_be_log: bool) -> None:
    if may_be_log and 0 < _WIDEST_LINEAR * x.min() < x.max():
        ax.set_xscale("log")
        if x.max() < 1e4 * x.min():
            ax.xaxis.set_major_locator(_ticker.LogLocator(subs=(1, 3)))
            ax.xaxis.set_major_formatter("{x:g}")
            ax.xaxis.set_minor_formatter(_ticker.NullFormatter())
    elif isinstance(locator := ax.xaxis.get_major_locator(), _ticker.MaxNLocator):
        locator.set_params(integer=not (x % 1).any())


def naming_step(axis: Axis, n_lines: int) -> int:
    """One if every line's name fits."""
    room = max(int(length_of(axis) * 72 / (1.2 * _SMALLEST_TEXT)), 1)
    n_named = n_lines if n_lines <= min(MOST_NAMES, room) else min(_SAMPLED_NAMES - 1, room)
    return math.ceil(n_lines / max(n_named, 1)) or 1


def name_ticks(axis: Axis, labels: Sequence[Any] | Array) -> None:
    """Name every position, or as many evenly spaced ones as fit."""
    step = naming_step(axis, len(labels))
    shown = as_objects(labels[::step]) if isinstance(labels, np.ndarray) else labels[::step]
    set_ticks(axis, range(0, len(labels), step), shortened(shown))


def set_ticks(
    axis: Axis, positions: Sequence[float], names: Sequence[str], n_gaps: float = 0
) -> None:
    """The names share the axis evenly, or in so many parts."""
    room = length_of(axis) / (n_gaps or max(len(names), 1))
    is_upright = axis is axis.axes.xaxis and text_width(names) > 0.85 * room
    size = min(max(room * 72 / 1.2, _SMALLEST_TEXT), TEXT)
    axis.set_ticks(positions, names, rotation=90 if is_upright else 0, size=size, **PLAIN)


def write_note(ax: Axes, sentences: Iterable[str], is_own_figure: bool) -> Axes:
    """Say what a picture's marks mean, below a figure of our own or above the user's axes."""
    if text := " ".join(filter(None, sentences)):
        width = ax.figure.bbox.width / ax.figure.dpi if is_own_figure else length_of(ax.xaxis)
        wrapped = textwrap.fill(text, max(int(width / text_width("x")), 20))
        if is_own_figure:
            ax.figure.supxlabel(wrapped, size=TEXT, color="0.25", **PLAIN)
        else:
            ax.set_title(wrapped, loc="right", size=TEXT, color="0.25", **PLAIN)
    return ax


def write_cells(ax: Axes, texts: dict[tuple[int, int], str], shape: tuple[int, ...]) -> None:
    """Write on the cells of the last image, if there is room."""
    width, height = length_of(ax.xaxis) / shape[1], length_of(ax.yaxis) / shape[0]
    if text_width(texts.values(), 7) > width or height < 9 / 72:
        return
    colours: Any = ax.images[-1].to_rgba(np.ma.array(ax.images[-1].get_array()))
    for (row, col), text in texts.items():
        *shades, opacity = colours[row, col]
        colour = "white" if opacity and np.dot(shades, [0.3, 0.59, 0.11]) < 0.5 else "black"
        ax.text(col, row, text, ha="center", va="center", color=colour, size=7)
