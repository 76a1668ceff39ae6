"""igraph numbers vertices as it meets them, so a clustering of named ones goes by name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from partiscore._inputs.containers import listed
from partiscore._inputs.groups import Groups, attribute, membership, read_groups
from partiscore._inputs.join import ids_of, is_keyed
from partiscore._support.errors import ArgumentError
from partiscore._support.kinds import is_igraph


def by_vertex_names(
    given: Mapping[str, Any], recognised: Mapping[str, Any], as_groups: bool = False
) -> dict[str, Any]:
    """Those of the given sources that go by name, each as a dict or as groups."""
    named = {name: found for name, source in given.items() if (found := _names_of(source))}
    if not named:
        return {}
    first, (key, names) = next(iter(named.items()))
    others = [source for name, source in recognised.items() if name not in named]
    keyed = [ids_of(source) for source in others if is_keyed(source)]
    ids = {x for each in keyed for x in (each if isinstance(each, list) else listed(each, "ids"))}
    positions = range(len(names))
    if not keyed:
        # The items of a plain sequence are known by their positions.
        ids = set(positions) if others else set()
    fits_positions = bool(others) and ids <= set(positions)
    if fits_positions and ids <= set(names) and names != list(positions):
        way_out = (
            f"to go by name, pass [set(graph.vs[each][{key!r}]) for each in it]; to go by "
            "position, pass [set(each) for each in it]"
        )
        raise ArgumentError.of(first, "has vertices whose names are also positions", way_out)
    are_alike = all(own == names for _, own in named.values())
    if are_alike and (fits_positions or not others):
        return {}
    return {name: _keyed(given[name], name, own, as_groups) for name, (_, own) in named.items()}


def _names_of(source: object) -> tuple[str, list[Any]] | None:
    graph = attribute(source, "graph")
    if not is_igraph(graph) or attribute(source, "communities") is not None:
        return None
    keys = {"name", "_nx_name"} & {*graph.vs.attributes()}
    return (min(keys), graph.vs[min(keys)]) if keys else None


def _keyed(source: Any, name: str, names: list[Any], as_groups: bool) -> dict[Any, Any] | Groups:
    if len(set(names)) < len(names):
        raise ArgumentError.of(name, "has vertices that share a name", "pass its membership")
    if not as_groups and (labels := membership(source)) is not None:
        return dict(zip(names, labels, strict=True))
    groups = read_groups(source, name)
    return replace(groups, ids=[names[vertex] for vertex in groups.ids])
