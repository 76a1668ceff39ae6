"""The nodes of a flow: which clusters get one, in what order, and in what colour."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.labels import Categories
from partiscore._plots.axes import COLOURS, look_alike
from partiscore._plots.names import reading_order, shortened

GREY = "#999999"
_PALETTE = [
    *(colour for colour in COLOURS if colour != "#000000"),
    *"""#7B3294 #8C510A #A6D854 #B2182B #17307A #FBB4AE #00CED1 #556B2F #E7298A #C2A5F0 #D8B365
    #004D40 #FF6F61 #B3E5FC #4A1020 #9E9D24 #7FFFD4""".split(),  # noqa: SIM905
]
_PASSES = 6


class Stage(NamedTuple):
    """The nodes of one clustering: its largest clusters, then the others, then the unlabelled."""

    node_of: Array
    """The node of each label."""
    names: list[str]
    labels: Array
    """Of the nodes that are one cluster each."""
    is_ordered: bool

    @classmethod
    def of(
        cls,
        labels: Array,
        sizes: Array,
        unlabelled: Array,
        categories: Categories | None,
        most: int,
        rest: str = "missing",
    ) -> Stage:
        present = np.flatnonzero(~unlabelled & (sizes > 0))
        n_kept = present.size if present.size <= most else most - 1
        kept = present[np.argsort(-sizes[present], kind="stable")[:n_kept]]
        kept = kept[reading_order(labels[kept], categories)]
        own = as_objects(labels[kept])
        names = shortened(own)
        if n_kept < present.size:
            names.append(f"other ({present.size - n_kept:,})")
        node_of = np.where(unlabelled, len(names), n_kept)
        node_of[kept] = np.arange(n_kept)
        if sizes[unlabelled].any():
            names.append(rest)
        return cls(node_of, names, own, categories is not None)


def untangled(stages: Sequence[Stage], shares: list[Array]) -> list[Array]:
    """Move each node towards its items next door, back and forth, and keep the best order."""
    best = orders = [np.arange(len(stage.names)) for stage in stages]
    forth = [(i + 1, i, share) for i, share in enumerate(shares)]
    back = [(i, i + 1, share.T) for i, share in enumerate(shares)][::-1]
    for moved, fixed, share in (forth + back) * _PASSES:
        if not stages[moved].is_ordered:
            # Squared, so that a node follows its main ribbon rather than many thin ones.
            weights, free = share[orders[fixed]] ** 2, len(stages[moved].labels)
            places = (np.arange(len(weights)) @ weights / weights.sum(0))[:free]
            orders = list(orders)
            orders[moved] = np.append(
                places.argsort(kind="stable"), np.arange(free, weights.shape[1])
            )
            best = min(best, orders, key=lambda each: _crossings(each, shares))
    return best


def _crossings(orders: list[Array], shares: list[Array]) -> float:
    """The share of pairs of items whose ribbons cross."""
    ordered = [share[orders[i]][:, orders[i + 1]] for i, share in enumerate(shares)]
    return float(
        sum((x[1:, :-1] * x[:, ::-1].cumsum(0).cumsum(1)[:-1, ::-1][:, 1:]).sum() for x in ordered)
    )


def colours_of(
    stages: Sequence[Stage], shares: list[Array], given: Mapping[Any, Any]
) -> list[list[Any]]:
    """A cluster passes its colour to the next if each is the other's largest part."""
    first = int(np.argmax([sum(label in given for label in stage.labels) for stage in stages]))
    palette = [x for x in _PALETTE if not any(look_alike(x, own) for own in given.values())]
    palette = palette or _PALETTE
    unused = itertools.cycle(palette)

    def filled(stage: Stage, known: list[Any]) -> list[Any]:
        taken = {colour for colour in known if isinstance(colour, str) and colour in palette}
        free = (x for x in unused if x not in taken or len(taken) >= len(palette))
        own = [next(free) if colour is None else colour for colour in known]
        return own + [GREY] * (len(stage.names) - len(own))

    colours = {first: filled(stages[first], [given.get(x) for x in stages[first].labels])}
    forth = [(i + 1, i, shares[i]) for i in range(first, len(shares))]
    for new, old, share in forth + [(i, i + 1, shares[i].T) for i in range(first)][::-1]:
        inherited = [
            colours[old][source]
            if source < len(stages[old].labels) and share[source].argmax() == node
            else None
            for node, source in enumerate(share.argmax(0)[: len(stages[new].labels)])
        ]
        colours[new] = filled(stages[new], inherited)
    return [colours[i] for i in range(len(stages))]
