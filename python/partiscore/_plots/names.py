"""The words in a picture: labels that stay short and distinct, and measures as people say them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import numpy as np

from partiscore._inputs.axis import category_ranks
from partiscore._inputs.forms import Array
from partiscore._inputs.labels import Categories
from partiscore._inputs.order import natural_order
from partiscore._results.by_name import short_name
from partiscore._support.display import printable

_LONGEST = 32
_IN_CAPITALS = "ari ami nmi nid nvi vi fmi f f1 q0 q2 pq sq rq seg muc lea"
_OF_PEOPLE = "rand jaccard fowlkes mallows mirkin hubert dom"
_SPELLINGS = {
    **{word: word.upper() for word in _IN_CAPITALS.split()},
    **{word: word.title() for word in _OF_PEOPLE.split()},
    "bcubed": "B-cubed",
    "iou": "IoU",
    "info": "information",
}


def shortened(labels: Iterable[Any]) -> list[str]:
    """Long names lose their middle, unless that is where they differ."""
    whole = [printable(label) for label in labels]
    alike, short = defaultdict(set), {}
    for name in whole:
        alike[_cut(name)].add(name)
    for cut, names in alike.items():
        start = len(list(takewhile(lambda x: len(set(x)) == 1, zip(*names, strict=False))))
        for number, name in enumerate(sorted(names), 1):
            short[name] = cut if len(names) == 1 else _around(name, start)
            if any(short.get(other) == short[name] for other in names - {name}):
                short[name] += f" ({number})"
    return [short[name] for name in whole]


def _cut(name: str, longest: int = _LONGEST) -> str:
    return name if len(name) <= longest else f"{name[: longest // 2 - 1]}…{name[-longest // 2 :]}"


def _around(name: str, place: int) -> str:
    start = max(place - _LONGEST // 2, 0)
    rest = name[start:]
    before, after = "…" if start else "", "…" if len(rest) > _LONGEST else ""
    return f"{before}{rest[:_LONGEST]}{after}"


def measure_title(key: str) -> str:
    words = short_name(key).removesuffix("_score").replace("v_measure", "V-measure").split("_")
    return printable(" ".join(_SPELLINGS.get(word, word) for word in words))


def reading_order(labels: Array, categories: Categories | None = None) -> Array:
    """That of ordered categories, if there are any. Else numbers within text sort as numbers."""
    if categories is None:
        return natural_order(labels)
    return np.argsort(category_ranks(labels, categories), kind="stable")


def ordered(categories: Categories | None) -> Categories | None:
    """Those whose order means something. Other clusters may be moved to untangle a picture."""
    return categories if categories and categories.is_ordered else None
