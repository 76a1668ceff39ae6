"""Signs that a legal input is not what was meant. Each is judged from a small sample."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from partiscore._inputs.containers import FOR_MEMBERS, is_array
from partiscore._inputs.forms import Array
from partiscore._support.warn import warn

_LEAST_ROWS = 8
"""Anything smaller could be a toy image."""
_SAMPLED_ROWS = 64
_SAMPLED_MEMBERS = 10_000


@dataclass(frozen=True)
class Doubts:
    """What the parts of an input suggest. A doubt that any part clears is no doubt."""

    raised: Mapping[str, str] = field(default_factory=dict)
    """The warning for each topic."""
    cleared: frozenset[str] = frozenset()

    def __or__(self, other: Doubts) -> Doubts:
        if not (other.raised or other.cleared):
            return self
        return Doubts({**other.raised, **self.raised}, self.cleared | other.cleared)

    def messages(self) -> list[str]:
        return [message for topic, message in self.raised.items() if topic not in self.cleared]

    def about_one_table(self) -> Doubts:
        """What stands, which another table then cannot clear."""
        return Doubts({message: message for message in self.messages()})

    def warn(self) -> None:
        for message in self.messages():
            warn(message)


def looks_like_members(source: object) -> bool:
    """Whether these are nested lists or tuples in which no value repeats."""
    rows = source.values() if isinstance(source, Mapping) else source
    if not isinstance(source, (list, tuple, Mapping)) or not source:
        return False
    members = list(itertools.islice(_flatten(rows), _SAMPLED_MEMBERS))
    try:
        return None not in members and len(set(members)) == len(members) > 0
    except (TypeError, ValueError):
        return False


def _flatten(rows: Any) -> Iterator[Any]:
    for row in rows:
        if isinstance(row, np.ndarray) and row.ndim == 1:
            row = row[:_SAMPLED_MEMBERS].tolist()
        if not isinstance(row, (list, tuple)):
            yield None
            return
        yield from row


def of_sources(sources: Mapping[str, Any], shape: Sequence[int]) -> Doubts:
    """Doubts about sources of labels that all have this shape."""
    raised = {}
    if len(sources) > 1 and all(map(looks_like_members, sources.values())):
        raised["members"] = (
            f"{' and '.join(sources)} are nested lists in which no value repeats, and are scored "
            f"as one label for each entry; {FOR_MEMBERS}"
        )
    for name, source in sources.items() if len(shape) > 1 else ():
        if _is_colour(source, shape):
            raised[f"shape of {name}"] = (
                f"{name} looks like a colour image, and each channel is scored as an item; give "
                "one id a pixel, such as image[..., :3].astype(int) @ [65536, 256, 1]"
            )
        elif (axis := _class_axis(source, shape)) is not None:
            raised[f"shape of {name}"] = (
                f"{name} looks like one-hot or soft assignments, and each entry is scored as an "
                f"item; take argmax(axis={axis}) for one label an item"
            )
    return Doubts(raised)


def _is_colour(source: Any, shape: Sequence[int]) -> bool:
    is_image = len(shape) > 2 and shape[-1] in (3, 4) and min(shape[-3:-1]) >= _LEAST_ROWS
    return is_image and str(getattr(source, "dtype", "")).endswith("uint8")


def _class_axis(source: Any, shape: Sequence[int]) -> int | None:
    """An axis along which the entries are shares that add up to 1."""
    if isinstance(source, list) and len(shape) == 2 and not is_array(source[0]):
        source = np.array(source[:: max(1, shape[0] // _SAMPLED_ROWS)], object)
        if not set(map(type, source.flat)) <= {bool, int, float}:
            return None
    elif not isinstance(source, np.ndarray) or source.dtype.kind not in "biuf":
        return None
    for axis in (-1, 0, 1) if len(shape) > 2 else (-1,):
        rows = np.moveaxis(np.asarray(source), axis, -1)
        count = rows.size // max(shape[axis], 1)
        if shape[axis] < 2 or count < _LEAST_ROWS:
            continue
        # One row clears nearly every real image, and may be long.
        if _are_shares(rows[(0,) * (rows.ndim - 1)][None]):
            picked = np.linspace(0, count - 1, min(count, _SAMPLED_ROWS)).astype(np.intp)
            sample = rows[np.unravel_index(picked, rows.shape[:-1])]
            if _are_shares(sample) and not _is_thin_line(sample.astype(float), shape):
                return axis
    return None


def _are_shares(rows: Array) -> bool:
    rows = rows.astype(float)
    return bool(((rows >= 0) & (rows <= 1)).all() and np.allclose(rows.sum(-1), 1, atol=1e-2))


def _is_thin_line(rows: Array, shape: Sequence[int]) -> bool:
    """A binary image can have one pixel in each row: along a column, or across a square."""
    is_hard = bool((rows % 1 == 0).all())
    return is_hard and (np.ptp(rows.argmax(-1)) == 0 or tuple(shape) == (shape[0], shape[0]))
