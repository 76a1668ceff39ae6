"""Pairs the items of the two sides by id."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.containers import read, to_host
from partiscore._inputs.counts import Counts, read_counts
from partiscore._inputs.items import Items, Sources
from partiscore._inputs.labels import Labels, from_array, from_codes
from partiscore._inputs.pandas import is_series
from partiscore._inputs.values import Array, as_objects, concatenate, object_array
from partiscore._support.options import InvalidParameterError


class Keyed(NamedTuple):
    """Values under distinct ids."""

    ids: Array
    values: Any


def is_keyed(source: object) -> bool:
    return isinstance(source, (Keyed, Mapping)) or is_series(source)


def from_groups(groups: Any, name: str) -> Keyed:
    """Each member under the name of its group, or else under the group's position."""
    named = isinstance(groups, Mapping) or is_series(groups)
    if isinstance(groups, (str, bytes)) or not (named or _is_iterable(groups)):
        raise InvalidParameterError(f"{name} must be a list or a dict of groups of ids")
    members: list[Any] = []
    labels: list[Any] = []
    for label, group in groups.items() if named else enumerate(groups):
        if isinstance(group, (str, bytes)) or not _is_iterable(group):
            raise InvalidParameterError(
                f"{name} must hold a collection of ids for each group, but holds a "
                f"{type(group).__name__}; for one label an item, use Contingency itself"
            )
        members.extend(as_objects(to_host(group)) if hasattr(group, "__array__") else group)
        labels.extend([label] * (len(members) - len(labels)))
    advice = "the groups overlap, so keep each id in one group only"
    return Keyed(_distinct_ids(object_array(members), name, advice), object_array(labels))


def by_id(sources: Sources) -> Items:
    names = tuple(sources)
    keyed = [_keyed(sources[name], name) for name in names[:2]]
    weights = sources[names[2]] if names[2:] else None
    if is_keyed(weights):
        keyed.append(_keyed(weights, names[2]))
    positions, n_ids = _positions([each.ids for each in keyed])
    labelled = np.zeros(n_ids, dtype=bool)
    labelled[positions[0]] = labelled[positions[1]] = True
    true, pred = (_spread(keyed[i].values, names[i], positions[i], labelled) for i in (0, 1))
    if weights is None:
        return Items(true, pred, None, names)
    if not is_keyed(weights):
        if not np.array_equal(positions[0], positions[1]):
            raise ValueError(
                f"{names[2]} has no ids, and the labels differ in their order or their ids; "
                "give the weights as a dict or a Series"
            )
        return Items(true, pred, _spread_weights(weights, names[2], positions[0], labelled), names)
    return Items(
        true, pred, _spread_weights(keyed[2].values, names[2], positions[2], labelled), names
    )


def _is_iterable(value: object) -> bool:
    return isinstance(value, Iterable) or (
        hasattr(value, "__getitem__") and hasattr(value, "__len__")
    )


def _keyed(source: Any, name: str) -> Keyed:
    if isinstance(source, Keyed):
        return source
    advice = "give each item one id of its own, or use align='position'"
    if isinstance(source, Mapping):
        ids = _distinct_ids(object_array(source.keys()), name, advice)
        return Keyed(ids, object_array(source.values()))
    if is_series(source):
        return Keyed(_distinct_ids(source.index, name, advice), source)
    raise ValueError(
        f"{name} has no ids to join by; give both sides as dicts or pandas Series, "
        "or both as arrays in the same order"
    )


def _distinct_ids(source: Any, name: str, advice: str) -> Array:
    codes, ids, missing = read(source, f"the ids of {name}")[0].factorize()
    if missing.any():
        raise ValueError(f"{name} has a missing id; leave that item out, or give it an id")
    if ids.size < codes.size:
        repeated = as_objects(ids[[np.bincount(codes).argmax()]])[0]
        raise ValueError(f"{name} has the repeated id {repeated!r}; {advice}")
    return ids[codes]


def _positions(ids: Sequence[Array]) -> tuple[list[NDArray[np.uint32]], int]:
    """Where each id lies among all ids, and the number of those."""
    codes, keys = from_array(concatenate(ids)).column.encode()
    return np.split(codes, np.cumsum([each.size for each in ids[:-1]])), keys.size


def _spread(source: Any, name: str, positions: Array, labelled: Array) -> Labels:
    codes, values, missing = read(source, name)[0].factorize()
    spread = np.full(labelled.size, values.size)
    spread[positions] = codes
    filler = values[:1] if values.size else np.zeros(1, np.int64)
    return from_codes(spread[labelled], concatenate([values, filler]), np.append(missing, True))


def _spread_weights(source: Any, name: str, positions: Array, labelled: Array) -> Counts:
    weights, shape = read_counts(source, name)
    given = np.zeros(labelled.size, dtype=bool)
    given[positions] = True
    if shape != positions.shape or (labelled & ~given).any():
        raise ValueError(f"{name} must have one weight for every id of either side")
    spread = np.zeros(labelled.size)
    spread[positions] = weights
    return spread[labelled]
