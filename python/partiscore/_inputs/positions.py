"""References to items, by position or by id."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.containers import read
from partiscore._inputs.forms import as_objects
from partiscore._inputs.join import ids_of, number_ids
from partiscore._support.kinds import is_series
from partiscore._support.warn import PendingWarnings

Positions = NDArray[np.int64]

_SAMPLED_PAIRS = 64


def read_positions(source: Any, name: str, n_items: int) -> Positions:
    labels, shape = read(source, name)
    if len(shape) != 1:
        raise ValueError(f"{name} must be 1D: shape is {shape!r}")
    dtype = getattr(source, "dtype", None)
    is_plain = (
        (type(source) is np.ndarray or is_series(source))
        and isinstance(dtype, np.dtype)
        and dtype.kind in "iu"
    )
    values, missing = (np.asarray(source), np.zeros(0, bool)) if is_plain else labels.per_item()
    if missing.any():
        raise ValueError(f"{name} has no value in row {missing.argmax()}; leave that pair out")
    if values.dtype.kind == "O" and set(map(type, values)) == {int, float}:
        values = values.astype(np.float64)
    if values.size and values.dtype.kind not in "iuf":
        raise ValueError(
            f"{name} must hold positions, but row 0 has {as_objects(values[:1])[0]!r}; "
            "for ids, give labels_true as a dict, or as a Series with align='id'"
        )
    has_fractions = values.dtype.kind == "f" and (values != values.round()).any()
    if values.size and (has_fractions or values.min() < 0 or values.max() >= n_items):
        row = ((values < 0) | (values >= n_items) | (values != values.round())).argmax()
        raise ValueError(
            f"{name} has {values[row]} in row {row}, which is no position among the {n_items} "
            "items of labels_true; count from 0 or, for ids, give labels_true as a dict"
        )
    return np.require(values, np.int64, ["C_CONTIGUOUS", "ALIGNED"])


def check_positions(labels: Any, references: Sequence[Positions]) -> PendingWarnings:
    """Warn of positions that could as well be ids in the index of a Series, and of other items."""
    if not is_series(labels) or labels.index.dtype.kind not in "iu":
        return PendingWarnings()
    sample = np.concatenate([each[:: each.size // _SAMPLED_PAIRS + 1] for each in references])
    ids = np.asarray(labels.index)
    if (ids[sample] == sample).all() or not np.isin(sample, ids).all():
        return PendingWarnings()
    return PendingWarnings({
        "positions": "left and right are read as positions, but are also ids in the index of "
        "labels_true; choose align='id' or align='position'"
    })  # fmt: skip


def find_ids(keyed: Any, references: Mapping[str, Any], places: Any) -> list[Positions]:
    """The place of the item that each reference names, given the places of the keyed items."""
    numbered = number_ids({"labels_true": ids_of(keyed), **references})
    place_of = np.full(numbered.n_ids, -1)
    place_of[numbered.codes[0]] = places
    found = [place_of[codes] for codes in numbered.codes[1:]]
    for name, codes, positions in zip(references, numbered.codes[1:], found, strict=True):
        if (positions < 0).any():
            row = int(positions.argmin())
            raise ValueError(
                f"{name} has the id {numbered.id_of(codes[row])!r} in row {row}, which labels_true "
                "lacks; add it there, with None if its label is unknown, and choose missing='drop'"
            )
    return found
