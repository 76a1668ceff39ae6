"""The words in a picture: labels that stay short and distinct, and measures as people say them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import numpy as np

from partiscore._inputs.containers import listed
from partiscore._inputs.forms import Array, as_objects, comparable
from partiscore._inputs.order import sorting_order
from partiscore._results.scoreboard import short_name

_LONGEST = 32
_MOST_READ_AS_NUMBERS = 100_000
_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)", re.ASCII)
_SPELLINGS = {
    **{word: word.upper() for word in "ari ami nmi nid nvi vi fmi f f1 q0 q2".split()},  # noqa: SIM905
    **{word: word.title() for word in "rand jaccard fowlkes mallows mirkin hubert dom".split()},  # noqa: SIM905
    "bcubed": "B-cubed",
    "iou": "IoU",
    "info": "information",
}


def shortened(labels: Iterable[Any]) -> list[str]:
    """Long names lose their middle, unless that is where they differ."""
    whole = [" ".join(str(label).split()) for label in labels]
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
    return "…" * (start > 0) + rest[:_LONGEST] + "…" * (len(rest) > _LONGEST)


def measure_title(key: str) -> str:
    words = short_name(key).removesuffix("_score").replace("v_measure", "V-measure").split("_")
    return _cut(" ".join(_SPELLINGS.get(word, word) for word in words), 48)


def reading_order(labels: Array, categories: Any = None) -> Array:
    """That of ordered categories, if there are any. Else numbers within text sort as numbers."""
    if categories is not None:
        known = {comparable(x): rank for rank, x in enumerate(listed(categories, "the categories"))}
        ranks = [known.get(comparable(label), len(known)) for label in as_objects(labels)]
        return np.argsort(ranks, kind="stable")
    names = as_objects(labels[: _MOST_READ_AS_NUMBERS + 1])
    if len(names) > _MOST_READ_AS_NUMBERS or not all(isinstance(x, str) for x in names):
        return sorting_order(labels)
    keys = [[float(x) if i % 2 else x for i, x in enumerate(_NUMBER.split(name))] for name in names]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
