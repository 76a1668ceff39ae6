"""What `missing`, `ignore_*` and `noise_*` ask for."""

from __future__ import annotations

import inspect
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from partiscore._inputs.containers import is_array, listed, to_host
from partiscore._inputs.forms import comparable, is_boolean
from partiscore._inputs.values import with_casts
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.options import ALIGN, MISSING, MISSING_OR_ABSENT, invalid


@dataclass(frozen=True)
class Policy:
    """What to do with the special labels of one side."""

    side: str = ""
    """The end of the names of its options: "_true", "_pred" or nothing."""
    missing: str = "raise"
    ignore: tuple[Any, ...] = ()
    noise: tuple[Any, ...] = ()
    refuses_minus_one: bool = False
    takes_fractions: bool = False

    @classmethod
    def of(
        cls, options: Mapping[str, Any], side: str, function: str, needs_rule: bool = False
    ) -> Policy:
        """`needs_rule` says that in this call a -1 would decide the answer."""
        if options.keys() <= {"progress", "data"}:
            return cls(side, refuses_minus_one=needs_rule)
        missing, own_missing = options.get("missing", "raise"), options.get(f"missing{side}")
        rule = MISSING_OR_ABSENT if function == "compare_entities" else MISSING
        rule.check(function, "missing", missing)
        rule.or_none().check(function, f"missing{side}", own_missing)
        ALIGN.check(function, "align", options.get("align"))
        given = {name: options.get(name) for name in (f"ignore{side}", f"noise{side}")}
        ignore, noise = (as_labels(labels, function, name) for name, labels in given.items())
        if ignore and noise and (both := set(with_casts(ignore)) & set(map(comparable, noise))):
            way_out = "its items can be left out or kept apart, so name it in only one"
            problem = f"is in both {' and '.join(given)}"
            raise ArgumentError.of(f"the label {both.pop()!r}", problem, way_out)
        # Leaving out some other label says nothing of -1.
        has_rule = given[f"noise{side}"] is not None or (
            given[f"ignore{side}"] is not None and not ignore
        )
        return cls(side, own_missing or missing, ignore, noise, needs_rule and not has_rule)


def as_labels(given: Any, function: str, option: str) -> tuple[Any, ...]:
    """The labels that an option names."""
    if given is None:
        return ()
    # An iterator would be spent on the first of several runs, and a test would match nothing.
    if isinstance(given, Iterator) or inspect.isroutine(given):
        raise invalid(function, option, "a label or a list of labels", given)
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
    if sum(map(is_boolean, labels)) > 1 or (len(labels) > 2 and set(labels) <= {0, 1}):
        way_out = "name each label once or, to leave out a mask's items, pass labels[mask == 0]"
        raise InvalidParameterError.of(option, "is a mask, not a list of labels", way_out)
    if any(comparable(label) is None for label in labels):
        way_out = "give Contingency missing='drop' or missing='singletons' for those"
        raise ArgumentError.of(option, "names a missing value", way_out)
    # A tuple is a list of labels, unless the labels are themselves tuples.
    is_label = isinstance(given, tuple) and given and not any(map(is_array, given))
    return (*labels, given) if is_label else tuple(labels)
