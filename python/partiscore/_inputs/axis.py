"""The distinct labels of one side, and their order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.containers import listed
from partiscore._inputs.forms import Array, as_objects, comparable
from partiscore._inputs.labels import Categories, Decoder, Keys, LabelColumn, TextDecoder, decoded
from partiscore._inputs.order import gather, sorting_order
from partiscore._inputs.values import Mask, is_among, with_casts


@dataclass(frozen=True, eq=False)
class Axis:
    """The lines of one side, in the table's own order."""

    coded: Array
    """The labels, or their keys if there is a decoder."""
    missing: Mask
    singletons: Mask
    """A marked line stands for one line for each of its items."""
    decode: Decoder | None = None
    within: Axis | None = None
    """The group of each line, where a line is a label within a group."""
    may_be_real: bool = True
    categories: Categories | None = None

    @classmethod
    def of(cls, labels: LabelColumn, keys: Keys) -> Axis:
        """Labels can cost more to make than scores do, and so wait until they are asked for."""
        marks = labels.is_missing(keys), np.zeros(keys.size, bool)
        return cls(keys, *marks, labels.decode_present, None, labels.may_be_real, labels.categories)

    def __len__(self) -> int:
        return self.missing.size

    @cached_property
    def values(self) -> Array:
        """What a missing line holds is arbitrary."""
        return self.coded if self.decode is None else decoded(self.decode, self.coded, self.missing)

    def take(self, lines: Array) -> Axis:
        within = None if self.within is None else self.within.take(lines)
        marks = self.missing[lines], self.singletons[lines]
        facts = self.may_be_real, self.categories
        return Axis(self.coded[lines], *marks, self.decode, within, *facts)

    def is_among(self, labels: Sequence[Any]) -> Mask:
        """Which lines an option's labels name."""
        found = np.zeros(len(self), bool)
        if not labels:
            return found
        if not self.missing.any() and not isinstance(self.decode, TextDecoder):
            return is_among(self.values, labels)
        lines = np.flatnonzero(~self.missing)
        if isinstance(self.decode, TextDecoder) and self.decode.make is bytes.decode:
            # Only strings of the right length need to be made.
            texts = [x for x in with_casts(labels) if isinstance(x, str)]
            lengths = [len(x.encode(errors="replace")) for x in texts]
            lines = lines[np.isin(self.decode.lengths(self.coded[lines]), lengths)]
        found[lines] = is_among(self.take(lines).values, labels)
        return found

    def order(self) -> NDArray[np.intp]:
        """The labels by category or sorted, then the missing one; then the singletons likewise."""
        sorts_by_value = self.categories is None and not isinstance(self.decode, TextDecoder)
        if sorts_by_value and not (self.missing.any() or self.singletons.any()):
            return sorting_order(self.values)
        pieces = []
        for group in (~self.singletons, self.singletons):
            present = np.flatnonzero(group & ~self.missing)
            if isinstance(self.decode, TextDecoder):
                present = present[self.decode.strings.sorting_order(self.coded[present])]
            else:
                present = present[sorting_order(gather(self.values, present))]
            if self.categories and self.categories.labels is not None:
                ranks = category_ranks(self.values[present], self.categories)
                present = present[np.argsort(ranks, kind="stable")]
            pieces += [present, np.flatnonzero(group & self.missing)]
        return np.concatenate(pieces)

    def sorted_order(self) -> NDArray[np.intp]:
        """The same, whatever the categories say."""
        return (replace(self, categories=None) if self.categories else self).order()

    def __reduce__(self) -> tuple[Any, ...]:
        marks = self.missing, self.singletons
        return Axis, (self.values, *marks, None, self.within, True, self.categories)


def category_ranks(values: Array, categories: Categories) -> Array:
    """The position of each label among the categories. One that is none of them comes last."""
    known = {comparable(x): i for i, x in enumerate(listed(categories.labels, "the categories"))}
    return np.array([known.get(comparable(x), len(known)) for x in as_objects(values)], np.int64)
