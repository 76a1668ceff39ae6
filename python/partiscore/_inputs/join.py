"""Pairs the items of several sources by id."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.arrow import is_arrow
from partiscore._inputs.containers import FOR_MEMBERS, naming, not_flat, read
from partiscore._inputs.contract import check_id_types
from partiscore._inputs.counts import Counts, read_counts
from partiscore._inputs.forms import Array, as_objects, object_array
from partiscore._inputs.groups import Groups
from partiscore._inputs.labels import LabelColumn, from_array, from_strings
from partiscore._inputs.values import Mask, concatenate
from partiscore._support.errors import ArgumentError
from partiscore._support.kinds import (
    is_arrow_backed,
    is_multi_index,
    is_numpy_backed,
    is_pandas_column,
    is_polars_series,
    is_series,
)


class Numbered(NamedTuple):
    """Several lists of ids, numbered together from zero."""

    codes: list[Array]
    n_ids: int
    labels: LabelColumn
    keys: Array

    def id_of(self, code: int) -> Any:
        return as_objects(self.labels.decode(self.keys[[code]]))[0]


class Joined(NamedTuple):
    labels: dict[str, LabelColumn]
    weights: Counts | None
    places: list[Array]
    """For each source of labels, where each of its items now lies."""
    unweighted: Mask | None = None


def is_keyed(source: object) -> bool:
    return isinstance(source, (Groups, Mapping)) or is_series(source)


def ids_of(source: Any) -> Any:
    if isinstance(source, Groups):
        return source.ids
    return list(source) if isinstance(source, Mapping) else source.index


def number_ids(sources: Mapping[str, Any]) -> Numbered:
    """Equal ids get equal codes, whatever holds them."""
    strings = [_strings_of(ids) for ids in sources.values()]
    with naming(f"the ids of {' or '.join(sources)}"):
        labels = None if any(each is None for each in strings) else from_strings(strings)
    if labels is not None:
        lengths = list(map(len, sources.values()))
    else:
        arrays = [id_array(ids, name) for name, ids in sources.items()]
        labels, lengths = from_array(concatenate(arrays)), list(map(len, arrays))
    codes, keys = labels.column.encode()
    return Numbered(np.split(codes, np.cumsum(lengths[:-1], dtype=int)), keys.size, labels, keys)


def _strings_of(ids: Any) -> Any:
    """The ids in a form that the core may be able to read as strings, or None."""
    if is_pandas_column(ids):
        ids = None if is_multi_index(ids) else getattr(ids, "array", ids)
        if is_arrow_backed(ids):
            return ids.__arrow_array__()
        ids = np.asarray(ids) if is_numpy_backed(ids) else None
    if isinstance(ids, np.ndarray):
        return ids.tolist() if ids.dtype == object and ids.ndim == 1 else None
    is_column = is_arrow(ids) and hasattr(ids, "__len__") and not is_polars_series(ids)
    return ids if type(ids) is list or is_column else None


def id_array(ids: Any, name: str) -> Array:
    if isinstance(ids, list) and ids and isinstance(ids[0], list):
        ids = object_array(ids)  # an error that calls them unhashable
    if is_pandas_column(ids) and isinstance(ids.dtype, np.dtype):
        ids = np.asarray(ids)
    if type(ids) is np.ndarray and ids.dtype.kind in "iu" and ids.ndim == 1:
        return ids
    labels, shape = read(ids, f"the ids of {name}")
    values, missing = labels.per_item()
    if len(shape) != 1:
        raise not_flat(f"the ids of {name}", shape)
    if missing.any():
        problem = f"has a missing id at position {missing.argmax()}"
        raise ArgumentError.of(name, problem, "leave that item out, or give it an id")
    return values


def join(sources: Mapping[str, Any], weights: tuple[str, Any] | None, n_sides: int) -> Joined:
    """The items are the ids of the first sources. An id that a source lacks is missing there."""
    labels = {name: _labels_of(source, name) for name, source in sources.items()}
    by_position = _ids_are_positions(sources)
    ids = {
        name: ids_of(source) if is_keyed(source) else np.arange(len(labels[name].column))
        for name, source in sources.items()
    }
    if weights and is_keyed(weights[1]):
        ids[weights[0]] = ids_of(weights[1])
    numbered = number_ids(ids)
    holders = [
        _holders(numbered, codes, name, sources.get(name))
        for name, codes in zip(ids, numbered.codes, strict=True)
    ]
    places = numbered.codes[: len(sources)]
    _check_types(numbered, holders, list(sources))
    if len(ids) > n_sides:
        is_item = np.any([each >= 0 for each in holders[:n_sides]], axis=0)
        holders, ranks = [each[is_item] for each in holders], is_item.cumsum() - 1
        places = [ranks[codes] for codes in places]
    spread = {name: labels[name].take(held) for name, held in zip(labels, holders, strict=False)}
    if weights is None:
        return Joined(spread, None, places)
    name, source = weights
    if is_keyed(source):
        weighed, size = holders[-1], len(ids[name])
    elif by_position or all(np.array_equal(codes, places[0]) for codes in places):
        plain = next((i for i, each in enumerate(sources.values()) if not is_keyed(each)), 0)
        weighed, size = holders[plain], places[plain].size
    else:
        problem = "has no ids, and the labels differ in their order or their ids"
        raise ArgumentError.of(name, problem, "give the weights as a dict or a Series")
    counts, shape = read_counts(
        list(source.values()) if isinstance(source, Mapping) else source, name
    )
    if shape != (size,):
        raise ArgumentError.of(name, "must have one weight for every id of either side")
    if not (unweighted := weighed < 0).any():
        return Joined(spread, counts[weighed], places)
    return Joined(spread, np.append(counts, 1)[weighed], places, unweighted)


def _ids_are_positions(sources: Mapping[str, Any]) -> bool:
    """A plain sequence has ids only beside groups, whose members are then its positions."""
    plain = [name for name, source in sources.items() if not is_keyed(source)]
    if plain and not any(isinstance(source, Groups) for source in sources.values()):
        way_out = "give both sides as dicts or pandas Series, or both as arrays in the same order"
        raise ArgumentError.of(plain[0], "has no ids to join by", way_out)
    for name in plain:
        own = sources[name]
        are_tuples = isinstance(own, (list, tuple)) and own and all(type(x) is tuple for x in own)
        if are_tuples and len(set(own)) == len(own):
            raise ArgumentError.of(name, "holds tuples that never repeat", FOR_MEMBERS)
    return bool(plain)


def _labels_of(source: Any, name: str) -> LabelColumn:
    if isinstance(source, Groups):
        return source.labels()
    labels, shape = read(
        object_array(source.values()) if isinstance(source, Mapping) else source, name
    )
    if len(shape) != 1:
        raise ArgumentError.of(name, f"must be 1D to be joined by id: shape is {shape!r}")
    return labels


def _holders(numbered: Numbered, codes: Array, name: str, source: object) -> Array:
    """The item that has each id, or -1."""
    holders = np.full(numbered.n_ids, -1, np.min_scalar_type(-1 - codes.size))
    holders[codes] = np.arange(codes.size, dtype=holders.dtype)
    if np.count_nonzero(holders >= 0) < codes.size:
        advice = "give each item one id of its own, or pass plain arrays, which pair by position"
        owners = np.arange(codes.size)
        if isinstance(source, Groups):
            # An id that is repeated within one group counts once.
            advice = (
                "the groups overlap, so keep each id in one group only, or use compare_covers; "
                "if they are pairs that chain, link them with labels_from_pairs"
            )
            owners = np.arange(source.sizes.size).repeat(source.sizes)
        if not (clashes := owners != owners[holders[codes]]).any():
            return holders
        repeated = numbered.id_of(int(codes[clashes.argmax()]))
        raise ArgumentError.of(name, f"has the repeated id {repeated!r}", advice)
    return holders


def _check_types(numbered: Numbered, holders: Sequence[Array], names: Sequence[str]) -> None:
    for other, name in enumerate(names[1:], 1):
        codes = numbered.codes[0], numbered.codes[other]
        is_shared = (holders[0][codes[1][:64]] >= 0).any() or (holders[0][codes[1]] >= 0).any()
        if codes[0].size and codes[1].size and not is_shared:
            check_id_types([names[0], name], [numbered.id_of(side[0]) for side in codes])
