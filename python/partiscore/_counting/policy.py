"""What `missing`, `ignore_*` and `noise_*` do to the lines of a side."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from partiscore._counting.labelled import DROP, KEEP, SINGLETONS, Axis, Fates
from partiscore._inputs.containers import is_array, listed
from partiscore._inputs.forms import as_objects, comparable
from partiscore._inputs.suspects import Doubts
from partiscore._inputs.values import is_among
from partiscore._support.options import ALIGN, MISSING, invalid

_FATE_OF_MISSING = {"raise": KEEP, "label": KEEP, "drop": DROP, "singletons": SINGLETONS}
_MOST_DOUBTED_LABELS = 8
"""Of a longer list, which names objects rather than a background, only the first are checked."""


@dataclass(frozen=True)
class Policy:
    """What to do with the special labels of one side."""

    side: str = ""
    missing: str = "raise"
    ignore: tuple[Any, ...] = ()
    noise: tuple[Any, ...] = ()

    @classmethod
    def of(cls, options: Mapping[str, Any], side: str, function: str) -> Policy:
        """The policy of the side "true" or "pred", from the options of `Contingency`."""
        missing, own_missing = options.get("missing", "raise"), options.get(f"missing_{side}")
        MISSING.check(function, "missing", missing)
        MISSING.or_none().check(function, f"missing_{side}", own_missing)
        ALIGN.check(function, "align", options.get("align"))
        ignore, noise = (
            as_labels(options.get(option), function, option)
            for option in (f"ignore_{side}", f"noise_{side}")
        )
        if both := set(map(comparable, ignore)) & set(map(comparable, noise)):
            raise ValueError(
                f"the label {both.pop()!r} is in both ignore_{side} and noise_{side}; "
                "its items can be left out or kept apart, so name it in only one"
            )
        return cls(side, own_missing or missing, ignore, noise)

    def fates(self, axis: Axis) -> tuple[Fates, Doubts]:
        fates, doubts = np.full(len(axis), KEEP, np.uint8), Doubts()
        for option, labels, fate in (
            ("noise", self.noise, SINGLETONS),
            ("ignore", self.ignore, DROP),
        ):
            if labels:
                fates[is_among(axis.values, labels)] = fate
                doubts |= doubt_spelling(axis, labels, f"{option}_{self.side}")
        fates[axis.missing] = _FATE_OF_MISSING[self.missing]
        return fates, doubts


def both_policies(options: Mapping[str, Any], function: str) -> tuple[Policy, Policy]:
    return Policy.of(options, "true", function), Policy.of(options, "pred", function)


def as_labels(given: Any, function: str, option: str) -> tuple[Any, ...]:
    """The labels that an option names."""
    if given is None:
        return ()
    if is_array(given):
        flat = given.reshape(-1) if getattr(given, "ndim", 1) > 1 else given
        labels = listed(flat, option) if getattr(given, "ndim", 1) else [given]
    elif isinstance(given, Iterable) and not isinstance(given, (str, bytes, Enum)):
        labels = list(given)
    else:
        labels = [given]
    labels = [
        listed(x, option) if is_array(x) else x.item() if isinstance(x, np.void) else x
        for x in labels
    ]
    if not all(isinstance(label, Hashable) for label in labels):
        raise invalid(function, option, "a label or a list of labels", given)
    if any(comparable(label) is None for label in labels):
        raise ValueError(
            f"{option} names a missing value; give Contingency missing='drop' or "
            "missing='singletons' for those"
        )
    # A tuple is a list of labels, unless the labels are themselves tuples.
    is_label = isinstance(given, tuple) and given and not any(map(is_array, given))
    return (*labels, given) if is_label else tuple(labels)


def doubt_spelling(axis: Axis, labels: tuple[Any, ...], option: str) -> Doubts:
    """Doubt each label that is absent while another spelling of it is present."""
    values = axis.values[~axis.missing] if axis.missing.any() else axis.values
    raised, cleared = {}, set()
    for label in labels[:_MOST_DOUBTED_LABELS]:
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
    return Doubts(raised, frozenset(cleared))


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
