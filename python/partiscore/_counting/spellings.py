"""Notices an option's label that is absent while another spelling of it is present."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from partiscore._counting.labelled import Axis
from partiscore._inputs.forms import as_objects, comparable
from partiscore._inputs.values import is_among
from partiscore._support.warn import PendingWarnings

_MOST_CHECKED_LABELS = 8
"""Of a longer list, which names objects rather than a background, only the first are checked."""


def check_spelling(axis: Axis, labels: tuple[Any, ...], option: str) -> PendingWarnings:
    values = axis.values[~axis.missing] if axis.missing.any() else axis.values
    raised, cleared = {}, set()
    for label in labels[:_MOST_CHECKED_LABELS]:
        topic, spellings = f"{option}={label!r}", list(_other_spellings(comparable(label)))
        # A list that has several spellings covers them all.
        if is_among(values, [label, *(x for x in spellings if x in labels)]).any():
            cleared.add(topic)
        elif spellings and (found := is_among(values, spellings)).any():
            present = as_objects(values[found])[0]
            raised[topic] = (
                f"{topic} matches no label, but {present!r} is among them; "
                f"pass {option}={present!r} if that is meant"
            )
    return PendingWarnings(raised, frozenset(cleared))


def watched_labels(labels: tuple[Any, ...]) -> list[Any]:
    """All that `check_spelling` looks for."""
    first = labels[:_MOST_CHECKED_LABELS]
    return [*first, *(other for label in first for other in _other_spellings(comparable(label)))]


def _other_spellings(label: Any) -> Iterator[Any]:
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    spellings: list[Any] = [text]
    with contextlib.suppress(ValueError, OverflowError):
        number = float(text)
        if number.is_integer():
            spellings += [str(int(number)), str(number)]
        spellings += [int(text) if text.lstrip("+-").isdigit() else number]
    spellings += [x.encode(errors="replace") for x in spellings if isinstance(x, str)]
    with contextlib.suppress(ValueError, OverflowError):
        if text[:4].isdigit() and text[4:5] == "-" and "+" not in text:
            day_or_time = np.datetime64(text[:26])
            spellings += [comparable(day_or_time), comparable(day_or_time.astype("M8[us]"))]
    return (
        spelling for spelling in spellings if type(spelling) is not type(label) or spelling != label
    )
