"""What all pictures share: new axes, colours, and labels that stay legible and plain."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from partiscore._inputs.containers import listed
from partiscore._inputs.forms import Array, as_objects, comparable
from partiscore._support.extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_pyplot = require("matplotlib.pyplot", "plot", "partiscore.plot")
_ticker = require("matplotlib.ticker", "plot", "partiscore.plot")

MOST_TICKS = 25
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
"""Okabe and Ito's, which readers with any common colour blindness can tell apart."""
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Without these, a label such as "$5 to $10" would be typeset as mathematics."""

_MOST_MARKERS = 40


def axes_or_new(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    return _pyplot.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def marker_for(x: Array, marker: str = "o") -> str:
    return marker if x.size <= _MOST_MARKERS else ""


def place(ax: Axes, candidates: list[Any]) -> tuple[Array, Array]:
    """The x of each candidate, and their order from left to right."""
    if all(isinstance(candidate, Real) for candidate in candidates):
        x = np.array(candidates, dtype=float)
        locator = ax.xaxis.get_major_locator()
        if isinstance(locator, _ticker.MaxNLocator):
            locator.set_params(integer=not (x % 1).any())
    else:
        x = np.arange(len(candidates))
        name_ticks(ax.xaxis, candidates)
    return x, x.argsort()


def name_ticks(axis: Axis, labels: Sequence[Any] | Array) -> None:
    """Name every position, or as many evenly spaced ones as fit."""
    step = max(1, -(-len(labels) // MOST_TICKS))
    shown = as_objects(labels[::step]) if isinstance(labels, np.ndarray) else labels[::step]
    set_ticks(axis, range(0, len(labels), step), [shorten(label) for label in shown])


def set_ticks(axis: Axis, positions: Sequence[float], names: Sequence[str]) -> None:
    upright = axis is axis.axes.xaxis and len(names) * (max(map(len, names), default=0) + 1) > 60
    axis.set_ticks(positions, names, rotation=90 if upright else 0, size="small", **PLAIN)


def shorten(label: object, longest: int = 24) -> str:
    """Cut the middle, since names often differ only at their ends."""
    name, half = " ".join(str(label).split()), longest // 2
    return name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}"


def ranks_among(labels: Array, categories: Any) -> Array:
    """The position of each label among ordered categories, and one past them for any other."""
    known = {comparable(x): rank for rank, x in enumerate(listed(categories, "the categories"))}
    return np.array([known.get(comparable(label), len(known)) for label in as_objects(labels)], int)
