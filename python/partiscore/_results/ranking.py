"""Which row is best, and when none may be called so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.values import narrowest
from partiscore._support.errors import ArgumentError

Columns = Mapping[str, Array]

GROUP = "group"
TIE = 1e-12
"""Consensus indexes this close differ only by rounding."""
_LEAST_SHARE = 0.99
"""Of another prediction's items."""


def numbered(columns: Columns, keys: Sequence[str]) -> tuple[Array, list[tuple[Any, ...]]]:
    """A number for the values that each row has in some columns, and those of each number."""
    if not keys:
        return np.zeros(len(next(iter(columns.values()))), np.intp), [()]
    places: dict[tuple[Any, ...], int] = {}
    rows = zip(*(as_objects(columns[key]) for key in keys), strict=True)
    return np.array([places.setdefault(row, len(places)) for row in rows], np.intp), list(places)


def rivals(columns: Columns, keys: Sequence[str], rival: str | None) -> tuple[Array, Array]:
    """The number of each row's prediction, and their names. Two may have one name."""
    if rival is None:
        return numbered(columns, [])[0], np.array([None])
    if len(keys) == 1:
        return np.arange(len(columns[rival])), columns[rival]
    seen, places, numbers = Counter[int](), dict[tuple[Any, int], int](), []
    for row, name in zip(numbered(columns, keys)[0], as_objects(columns[rival]), strict=True):
        seen[row] += 1
        numbers.append(places.setdefault((name, seen[row]), len(places)))
    return np.array(numbers, np.intp), narrowest([name for name, _ in places])


def abstention(columns: Columns, keys: Sequence[str], rival: str | None) -> ArgumentError | None:
    """The reason that no prediction may be called best, if there is one."""
    if rival is None or "n_samples" not in columns.keys() or not len(columns[rival]):  # noqa: SIM118
        return None
    numbers, names = rivals(columns, keys, rival)
    totals, where = np.bincount(numbers, columns["n_samples"]), "items"
    if _are_alike(totals) and GROUP in keys:
        totals, where = _mean_percentages(columns, keys, rival), "items in 100 of the mean group"
    if _are_alike(totals):
        return None
    least, most = (as_objects(names[[row]])[0] for row in (totals.argmin(), totals.argmax()))
    problem = (
        f"was scored on {totals.min():,.10g} {where} and {most!r} on {totals.max():,.10g}, so it "
        "could win by leaving out the hard ones"
    )
    way_out = (
        "score them all on the same items, with missing_pred='singletons' for gaps, or with "
        "noise_pred in place of ignore_pred"
    )
    return ArgumentError.of(f"{rival} {least!r}", problem, way_out, "abstention")


def _are_alike(amounts: Array) -> bool:
    return bool(amounts.min() >= _LEAST_SHARE * amounts.max())


def _mean_percentages(columns: Columns, keys: Sequence[str], rival: str) -> Array:
    """Of each group's items, for each prediction. In a ranking, a small group counts in full."""
    rows = np.flatnonzero(ranked_rows(columns, keys, rival, "n_samples"))
    sizes, contests = columns["n_samples"][rows], _contests(columns, keys, rival)[rows]
    most = np.zeros(contests.max(initial=0) + 1)
    np.maximum.at(most, contests, sizes)
    numbers, names = rivals(columns, keys, rival)
    shares = np.bincount(numbers[rows], sizes / most[contests], names.size)
    n_groups = max(rows.size // names.size, 1)
    return np.asarray(100 * shares / n_groups).round(4)


def _contests(columns: Columns, keys: Sequence[str], rival: str | None) -> Array:
    return numbered(columns, [each for each in keys if each != rival])[0]


def best_row(columns: Columns, key: str, better: str) -> int:
    merits = columns[key] if better == "higher" else -columns[key]
    if np.isnan(merits).all():
        raise ArgumentError.of("no row", f"has a value of {key!r}", "so none is best")
    if key == "consensus_index":
        # A coarse clustering is stable too easily.
        return int(np.where(merits >= np.nanmax(merits) - TIE, columns["n_clusters"], -1).argmax())
    return int(np.nanargmax(merits))


def ranked_rows(columns: Columns, keys: Sequence[str], rival: str | None, key: str) -> Array:
    """Which rows count in a ranking over groups.

    A group is left out if it has one item, or if any prediction has no score in it.
    """
    is_scored, sizes = ~np.isnan(columns[key].astype(float)), dict(columns).get("n_samples")
    if sizes is not None:
        is_scored &= sizes > (1 if sizes.dtype.kind == "i" else 0)
    contests = _contests(columns, keys, rival)
    n_scored = np.bincount(contests, is_scored)
    is_ranked: Array = n_scored[contests] == rivals(columns, keys, rival)[1].size
    return is_ranked


def by_group(
    columns: Columns, keys: Sequence[str], rival: str | None, key: str
) -> Iterator[tuple[dict[str, Any], Array, Array]]:
    """For each value of the other keys: the predictions, and a row of scores for each group."""
    others = [each for each in keys if each not in (rival, GROUP)]
    (parts, values), (groups, _) = numbered(columns, others), numbered(columns, [GROUP])
    (numbers, names), is_ranked = (
        rivals(columns, keys, rival),
        ranked_rows(columns, keys, rival, key),
    )
    for part, own in enumerate(values):
        rows = np.flatnonzero((parts == part) & is_ranked)
        in_order = rows[np.lexsort((numbers[rows], groups[rows]))]
        scores = columns[key][in_order].astype(float).reshape(-1, names.size)
        yield dict(zip(others, own, strict=True)), names, scores
