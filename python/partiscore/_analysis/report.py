"""Many measures from one count."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

from partiscore._measures.registry import ALIASES, MEASURES, Entry, Family, look_up
from partiscore._measures.tables import given_table
from partiscore._support.options import InvalidParameterError
from partiscore._table.contingency import Contingency, describe, scorable

_COSTLY = "clustering_accuracy_score"


class Report(Mapping[str, float]):
    """The scores that `compare` returns, keyed by the names of their functions.

    It prints as a table that says which way is better.
    """

    __slots__ = ("_scores", "_table")

    def __init__(self, table: Contingency, scores: Mapping[str, float]) -> None:
        self._table, self._scores = table, dict(scores)

    @property
    def table(self) -> Contingency:
        """The table that was scored."""
        return self._table

    def __getitem__(self, name: str) -> float:
        return self._scores[ALIASES.get(name, name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._table, self._scores)

    def __repr__(self) -> str:
        lines = [describe(self._table)]
        for family, rows in self._groups():
            lines += [
                "",
                family,
                *(f"  {name:<36}{value:>12}  {hint}".rstrip() for name, value, hint in rows),
            ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        left = 'style="text-align:left"'
        body = []
        for family, rows in self._groups():
            body.append(f'<tr><th colspan="3" {left}>{family}</th></tr>')
            body += [
                f"<tr><td {left}>{n}</td><td>{v}</td><td {left}>{h}</td></tr>" for n, v, h in rows
            ]
        return f"<table><caption>{describe(self._table)}</caption>{''.join(body)}</table>"

    def _groups(self) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
        for family in get_args(Family):
            entries = [MEASURES[name] for name in self if MEASURES[name].family == family]
            if entries:
                yield family.capitalize(), [_row(entry, self[entry.name]) for entry in entries]


def _row(entry: Entry, value: float) -> tuple[str, str, str]:
    return entry.name, f"{value:.6g}", f"{entry.better} is better" if entry.better else ""


def compare(
    labels_true: Any,
    labels_pred: Any = None,
    measures: str | Iterable[str] | None = None,
    **options: Any,
) -> Report:
    """Count the labels once, and compute many measures, each with its default options.

    Parameters
    ----------
    labels_true, labels_pred : array-like or dict
        The labels of the same items, or one `Contingency` in place of both.
    measures : list of str or "all", optional
        Names of functions, or "ari", "ami", "nmi", "nid", "nvi" and "vi". "all" is every
        single-number measure that is defined for the table. The default is the same without
        `clustering_accuracy_score`, whose cost can outgrow that of counting.
    **options
        As for `Contingency`.

    Examples
    --------
    >>> ps.compare([0, 0, 1, 1], [0, 0, 1, 2], measures=["nid", "purity_score"])
    4 items, 2 classes, 3 clusters
    <BLANKLINE>
    Information
      normalized_information_distance         0.333333  lower is better
    <BLANKLINE>
    Matching
      purity_score                                   1  higher is better
    """
    named = _named(measures)
    table = given_table(labels_true, labels_pred)
    if table and options:
        raise InvalidParameterError(
            f"compare takes no options with a table, which is already counted; "
            f"pass {next(iter(options))} to Contingency"
        )
    table = table or Contingency(labels_true, labels_pred, **options)
    counted = scorable(table)
    if named is not None:
        return Report(table, {entry.name: float(counted.score(entry.default)) for entry in named})
    scores = {}
    for name, entry in MEASURES.items():
        if name != _COSTLY or measures is not None:
            # Only a table of fractions leaves measures undefined.
            with (
                contextlib.suppress(ValueError) if counted.fractional else contextlib.nullcontext()
            ):
                scores[name] = float(counted.score(entry.default))
    return Report(table, scores)


def _named(measures: Any) -> list[Entry] | None:
    if measures is None or (isinstance(measures, str) and measures == "all"):
        return None
    several = isinstance(measures, Iterable) and not isinstance(measures, str)
    return [look_up(name, "compare", "measures") for name in (measures if several else [measures])]
