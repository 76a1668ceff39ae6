"""Tells the members of entities from their labels. Entities are never images."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sized, ValuesView
from typing import Any

from partiscore._inputs.groups import Groups, as_groups, read_groups
from partiscore._inputs.join import is_keyed
from partiscore._inputs.pandas import holds_objects
from partiscore._support.errors import ArgumentError
from partiscore._support.kinds import is_multi_index, is_series


def read_entities(given: Mapping[str, Any]) -> dict[str, Any]:
    """The same sources, with the members of entities as groups."""
    sources = {name: list(x) if isinstance(x, Iterator) else x for name, x in given.items()}
    for name, source in sources.items():
        if groups := read_groups(source, name) if _is_nested(source) else as_groups(source, name):
            sources[name] = _with_flat_mentions(groups, name)
    tuples = [name for name, source in sources.items() if _are_unique_tuples(source)]
    others = [source for name, source in sources.items() if name not in tuples]
    for name in tuples:
        if not any(_has_the_same_items(sources[name], other) for other in others):
            sources[name] = _with_flat_mentions(read_groups(sources[name], name), name)
    has_ids = any(map(is_keyed, sources.values()))
    return {
        name: read_groups(x, name) if has_ids and isinstance(x, list) and not x else x
        for name, x in sources.items()
    }


def _values_of(source: Any) -> Any:
    """Those of a container of Python objects."""
    if holds_objects(source) or is_multi_index(source):
        return source
    if isinstance(source, Mapping):
        return source.values()
    return source if isinstance(source, (list, tuple, ValuesView)) else ()


def _is_nested(source: Any) -> bool:
    first = next(iter(_values_of(source)), None)
    return isinstance(first, (list, set, frozenset)) or getattr(first, "ndim", 0) == 1


def _are_unique_tuples(source: Any) -> bool:
    values = _values_of(source)
    if not len(values) or not all(isinstance(each, tuple) for each in values):
        return False
    try:
        return len(set(values)) == len(values)
    except TypeError:  # lists within, which only mentions may be
        return True


def _has_the_same_items(source: Any, other: Any) -> bool:
    """Beside labels for the very same items, tuples are labels too."""
    if isinstance(source, Mapping) or isinstance(other, Mapping):
        ids, others = (
            x.keys() if is_series(x) or isinstance(x, Mapping) else () for x in (source, other)
        )
        return any(each in others for each in ids)
    return isinstance(other, Sized) and len(other) == len(source)


def _with_flat_mentions(groups: Groups, name: str) -> Groups:
    ids = groups.ids
    if isinstance(ids, list) and tuple in set(map(type, ids)):
        nested = (x for x in ids if type(x) is tuple and x and all(type(y) is tuple for y in x))
        if next(nested, None):
            way_out = (
                "if it is a corpus of documents, make one list of all entities, with each mention "
                "as (document, start, end)"
            )
            raise ArgumentError.of(name, "has mentions that are themselves lists of spans", way_out)
    return groups
