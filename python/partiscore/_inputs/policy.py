"""What `missing`, `ignore_*` and `noise_*` ask for."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from partiscore._inputs.containers import is_array, listed, to_host
from partiscore._inputs.forms import comparable
from partiscore._support.options import ALIGN, MISSING, invalid


@dataclass(frozen=True)
class Policy:
    """What to do with the special labels of one side."""

    side: str = ""
    """The end of the names of its options: "_true", "_pred" or nothing."""
    missing: str = "raise"
    ignore: tuple[Any, ...] = ()
    noise: tuple[Any, ...] = ()
    noise_name: str = "noise"

    @classmethod
    def of(cls, options: Mapping[str, Any], side: str, function: str) -> Policy:
        if options.keys() <= {"progress", "data"}:
            return cls(side)
        missing, own_missing = options.get("missing", "raise"), options.get(f"missing{side}")
        MISSING.check(function, "missing", missing)
        MISSING.or_none().check(function, f"missing{side}", own_missing)
        ALIGN.check(function, "align", options.get("align"))
        ignore, noise = (
            as_labels(options.get(option), function, option)
            for option in (f"ignore{side}", f"noise{side}")
        )
        if both := set(map(comparable, ignore)) & set(map(comparable, noise)):
            raise ValueError(
                f"the label {both.pop()!r} is in both ignore{side} and noise{side}; "
                "its items can be left out or kept apart, so name it in only one"
            )
        return cls(side, own_missing or missing, ignore, noise)


def as_labels(given: Any, function: str, option: str) -> tuple[Any, ...]:
    """The labels that an option names."""
    if given is None:
        return ()
    if is_array(given):
        flat = to_host(given).reshape(-1) if getattr(given, "ndim", 1) > 1 else given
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
