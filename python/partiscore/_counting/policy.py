"""Counts items, and applies `missing`, `ignore_*` and `noise_*` to the table's lines."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._counting.labelled import DROP, KEEP, SINGLETONS, Axis, Fates, Labelled, add
from partiscore._inputs.containers import to_host
from partiscore._inputs.counts import blaming
from partiscore._inputs.items import Items
from partiscore._inputs.labels import Keys, Labels
from partiscore._inputs.values import as_objects, has_infinity, is_among, is_missing
from partiscore._support.options import MISSING, invalid

FATE_OF_MISSING = {"raise": KEEP, "label": KEEP, "drop": DROP, "singletons": SINGLETONS}

_MISSING_ADVICE = (
    "or an id that only the other side has); choose missing='drop', 'label' or 'singletons'"
)


@dataclass(frozen=True)
class Policy:
    """What to do with special labels. The pairs are for the true side and the predicted one."""

    missing: str = "raise"
    ignore: tuple[tuple[Any, ...], ...] = ((), ())
    noise: tuple[tuple[Any, ...], ...] = ((), ())

    @classmethod
    def of(cls, missing: str, ignore: Iterable[Any], noise: Iterable[Any]) -> Policy:
        MISSING.check("Contingency", "missing", missing)
        sides = ("true", "pred")
        ignored, noisy = (
            tuple(_listed(f"{option}_{s}", x) for s, x in zip(sides, given, strict=True))
            for option, given in (("ignore", ignore), ("noise", noise))
        )
        for side, left_out, kept_apart in zip(sides, ignored, noisy, strict=True):
            if both := set(left_out) & set(kept_apart):
                raise ValueError(
                    f"the label {both.pop()!r} is in both ignore_{side} and noise_{side}; "
                    "its items can be left out or kept apart, so name it in only one"
                )
        return cls(missing, ignored, noisy)

    def count(self, items: Items) -> Labelled:
        with blaming(items.names[-1]):
            counted = self._apply(_count(items))
        if self.missing == "raise":
            for axis, name in zip(counted.axes, items.names, strict=False):
                if axis.missing.any():
                    raise missing_error(name, _MISSING_ADVICE)
        if counted.table.fractional and items.weights is not None and _has_singletons(counted):
            # Two halves add up to a whole, so the sums cannot show this.
            fractions = items._replace(weights=(items.weights % 1 != 0).astype(np.float64))
            if _has_singletons(self._apply(_count(fractions))):
                raise ValueError(
                    f"{items.names[-1]} gives a fraction to an item that is made a singleton; "
                    "give such items whole weights, or leave them out"
                )
        return counted

    def _apply(self, counted: Labelled) -> Labelled:
        if any(np.count_nonzero(axis.missing) > 1 for axis in counted.axes):
            counted = add([counted])
        return counted.edit([self._fates(axis, side) for side, axis in enumerate(counted.axes)])

    def _fates(self, axis: Axis, side: int) -> Fates:
        fates = np.zeros(axis.values.size, np.uint8)
        for labels, fate in ((self.noise[side], SINGLETONS), (self.ignore[side], DROP)):
            if labels:
                fates[is_among(axis.values, labels)] = fate
        fates[axis.missing] = FATE_OF_MISSING[self.missing]
        return fates


def missing_error(name: str, advice: str) -> ValueError:
    return ValueError(
        f"Input contains NaN. {name} has missing labels (None, NaN, NaT, NA, null, masked, {advice}"
    )


def check_finite(values: Any, name: str) -> None:
    if has_infinity(values):
        raise ValueError(
            f"Input contains infinity. {name} has an infinite label; "
            "replace it with a finite one, or with NaN to mark it as missing"
        )


def axis_of(labels: Labels, keys: Keys) -> Axis:
    return Axis(labels.decode(keys), labels.is_missing(keys), np.zeros(keys.size, bool))


def _count(items: Items) -> Labelled:
    table, keys = _partiscore.count(items.true.column, items.pred.column, items.weights)
    axes = axis_of(items.true, keys[0]), axis_of(items.pred, keys[1])
    for labels, axis, name in zip((items.true, items.pred), axes, items.names, strict=False):
        if labels.may_be_real:
            check_finite(axis.values, name)
    return Labelled(table, axes, had_items=len(items.true.column) > 0)


def _has_singletons(counted: Labelled) -> bool:
    return any(axis.singletons.any() for axis in counted.axes)


def _listed(option: str, given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    if hasattr(given, "__array__") and not isinstance(given, np.generic):
        labels = tuple(as_objects(to_host(given).reshape(-1)))
    elif isinstance(given, Iterable) and not isinstance(given, (str, bytes)):
        labels = tuple(given)
    else:
        labels = (given,)
    if not all(isinstance(label, Hashable) for label in labels):
        raise invalid("Contingency", option, "a label or a list of labels", given)
    if any(map(is_missing, labels)):
        raise ValueError(
            f"{option} names a missing value; use missing='drop' or missing='singletons' for those"
        )
    # A tuple is a list of labels, unless the labels are themselves tuples.
    return (*labels, given) if isinstance(given, tuple) and given else labels
