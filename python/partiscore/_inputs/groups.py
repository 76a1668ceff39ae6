"""Clusterings that are given as the members of each cluster."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sized
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from partiscore._inputs.containers import is_array, listed
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.forms import Array
from partiscore._inputs.labels import Categories, LabelColumn, from_array, from_objects
from partiscore._inputs.pandas import holds_objects
from partiscore._support.errors import InvalidParameterError
from partiscore._support.kinds import is_series


@dataclass(frozen=True)
class Groups:
    """The members of all groups, end to end. A tuple would pass for a sequence of labels."""

    ids: list[Any] | Array
    sizes: Array
    names: list[Any] | None
    """Without names, the groups are labelled by position."""

    def labels(self) -> LabelColumn:
        """The group of each member."""
        positions = np.arange(self.sizes.size).repeat(self.sizes)
        if self.names is None:
            return from_array(positions)
        return replace(from_objects(self.names).take(positions), categories=Categories())


def attribute(source: object, name: str) -> Any:
    """An attribute of a library's own clustering. On an array or a frame it could be a column."""
    return None if is_array(source) else getattr(source, name, None)


def membership(source: object) -> Any:
    """The labels of an object such as igraph's clustering, if it has one for each item."""
    labels = attribute(source, "membership")
    if not isinstance(labels, Collection) or isinstance(labels, (str, Mapping)):
        return None
    first = next(iter(labels), None)
    return None if isinstance(first, Collection) and not isinstance(first, str) else labels


def as_groups(source: Any, name: str) -> Groups | None:
    """The groups, if the source can mean nothing else."""
    if isinstance(source, Groups):
        return source
    if attribute(source, "communities") is not None or attribute(source, "membership") is not None:
        return read_groups(source, name)
    if is_array(source) and not holds_objects(source):
        return None
    if isinstance(source, Mapping) or not isinstance(source, Collection):
        return None
    sets = (set, frozenset)
    if isinstance(next(iter(source), None), sets) and all(isinstance(x, sets) for x in source):
        return read_groups(source, name)
    return None


def read_groups(source: Any, name: str, may_have_spans: bool = True) -> Groups:
    refuse_engine(source, name)
    if (communities := attribute(source, "communities")) is not None:
        source = communities
    is_named = isinstance(source, Mapping) or is_series(source)
    if isinstance(source, (str, bytes)) or not (is_named or _is_iterable(type(source))):
        raise InvalidParameterError.of(name, "must be a list or a dict of groups of ids")
    names = list(source.keys()) if is_named else None
    groups = list(source.values() if isinstance(source, Mapping) else source)
    types = set(map(type, groups))
    for kind in types:
        if issubclass(kind, (str, bytes, np.generic)) or not _is_iterable(kind):
            problem = f"must hold a collection of ids for each group, but holds a {kind.__name__}"
            way_out = "for one label an item, use Contingency itself"
            raise InvalidParameterError.of(name, problem, way_out)
    if types == {np.ndarray} and {(g.dtype, g.ndim) for g in groups} == {(groups[0].dtype, 1)}:
        ids: Any = np.concatenate(groups)
    else:
        if not types <= {list, tuple, set, frozenset}:
            groups = [listed(g, name) if is_array(g) else list(g) for g in groups]
        ids = list(chain.from_iterable(groups))
        if may_have_spans and not {list, np.ndarray}.isdisjoint(map(type, ids)):
            ids = list(map(_hashable, ids))
    return Groups(ids, np.fromiter(map(len, groups), np.int64, len(groups)), names)


def _hashable(member: Any) -> Any:
    """A span such as [start, end], as JSON gives it, is the id (start, end)."""
    member = member.tolist() if isinstance(member, np.ndarray) else member
    return tuple(map(_hashable, member)) if isinstance(member, list) else member


def _is_iterable(kind: type) -> bool:
    return issubclass(kind, Iterable) or (hasattr(kind, "__getitem__") and issubclass(kind, Sized))
