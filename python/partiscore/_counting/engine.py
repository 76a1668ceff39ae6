"""Counts in an engine: the query for the cells, and the way to fetch them."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from partiscore._counting.expressions import (
    first_that_holds,
    is_among,
    is_finite,
    is_fraction,
    is_nan,
    narwhals,
)
from partiscore._counting.labelled import DROP, KEEP, SINGLETONS
from partiscore._inputs.containers import listed
from partiscore._inputs.contract import check_switch
from partiscore._inputs.engines import Engine
from partiscore._inputs.forms import Array
from partiscore._inputs.request import Request
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import is_polars_series

TRUE, PRED = "label_true", "label_pred"
"""The columns of labels. No name that a user chose gets past `Engine.pick`."""

MISSING, INFINITE, NOT_WHOLE, MINUS_ONE = range(3, 7)
"""What a label can be besides KEEP, SINGLETONS and DROP. The items of these are kept."""

WHOLE, FRACTION, BAD, TOO_LARGE = range(4)
"""What the worst weight of a cell is."""

MOST_ITEMS = 2**53
MOST_CELLS = 100_000_000


class Cells(NamedTuple):
    """A query with the columns of labels, their count `n`, and with weights their `worst`."""

    request: Request
    engine: Engine
    frame: Any
    arguments: dict[str, str]
    """The source that each column of labels comes from."""
    types: Mapping[str, Any]

    @classmethod
    def of(cls, request: Request) -> Cells:
        """For a request of one prediction."""
        assert request.frame
        assert request.frame.engine
        nw, engine = narwhals(), request.frame.engine
        true, pred, *by = request.policies
        groups = {f"label_group{i}": name for i, name in enumerate(request.by_parts or by)}
        arguments = {TRUE: true, PRED: pred, **groups}
        positions = {column: request.sources[name] for column, name in arguments.items()}
        if request.weights_name is not None:
            positions["weight"] = request.sources[request.weights_name]
        items = nw.from_native(engine.pick(request.frame.native, positions))
        types = dict(items.collect_schema())
        for column, name in arguments.items():
            if types[column].is_nested() or types[column] == nw.Object:
                way_out = "give one plain label for each row, or explode the column first"
                raise InvalidParameterError.of(name, f"holds {types[column]}", way_out)
            if types[column].is_float() or types[column].is_decimal():
                label = nw.col(column)
                items = items.with_columns(nw.when(~is_nan(label)).then(label).alias(column))
        cells = cls(request, engine, None, arguments, types)
        if len(groups) > 1:
            if not engine.keeps_collations:
                items = cells.in_one_spelling(items, groups)
            # As in memory, a group that lacks any of its parts is missing as a whole.
            is_whole = reduce(operator.and_, (~nw.col(x).is_null() for x in groups))
            items = items.with_columns(**{x: nw.when(is_whole).then(nw.col(x)) for x in groups})
        sums = {"n": nw.len()}
        if request.weights_name is not None:
            items = items.with_columns(**_checked_weights(types["weight"], request.weights_name))
            sums = {"n": nw.col("weight").sum(), "worst": nw.col("worst").max()}
        # Floats hold every count that is allowed, and their sums and squares never wrap.
        frame = items.group_by(*arguments).agg(**sums).with_columns(nw.col("n").cast(nw.Float64))
        rules = {f"{side}_rule": cells._rule(side) for side in (TRUE, PRED)}
        return cells._replace(frame=frame.with_columns(**rules))

    @property
    def groups(self) -> list[str]:
        return list(self.arguments)[2:]

    def fetch(self, query: Any) -> Any:
        return self.engine.fetch(query.to_native())

    def in_one_spelling(self, query: Any, columns: Iterable[str]) -> Any:
        """A collation, or an interval, lets each cell show another spelling of one label."""
        nw = narwhals()
        texts = [x for x in columns if self.types[x] in (nw.String, nw.Duration)]
        if not texts or self.engine.package == "polars":
            return query
        return query.with_columns(**{x: nw.col(x).min().over(x) for x in texts})

    def check_weights(self, worst: Array, total: int) -> None:
        name = self.request.weights_name or "data"
        if BAD in worst:
            problem = (
                "must be finite and non-negative, but holds a negative, missing or infinite weight"
            )
            raise ArgumentError.of(name, problem, "correct or leave out those items")
        if TOO_LARGE in worst or total > MOST_ITEMS:
            problem = "has a total above 2**53, past which counts are not exact"
            raise ArgumentError.of(name, problem, "scale the counts down")

    def _rule(self, side: str) -> Any:
        """What becomes of each label. The options are applied here, and nowhere else."""
        nw, policy = narwhals(), self.request.policies[self.arguments[side]]
        label, dtype = nw.col(side), self.types[side]
        check_switch(policy, lambda: bool(dtype == nw.Boolean))
        is_float = dtype.is_float()
        named = partial(is_among, side, dtype, has_fixed_scale=self.engine.package != "ibis")
        choices = [
            (
                label.is_null(),
                {"drop": DROP, "singletons": SINGLETONS}.get(policy.missing, MISSING),
            ),
            (~is_finite(label) if is_float else None, INFINITE),
            (named(policy.ignore), DROP),
            (named(policy.noise), SINGLETONS),
            (is_fraction(label) if is_float else None, NOT_WHOLE),
            (named([-1]) if policy.refuses_minus_one else None, MINUS_ONE),
        ]
        return first_that_holds(choices, KEEP).cast(nw.Int32)


def _checked_weights(dtype: Any, name: str) -> dict[str, Any]:
    nw = narwhals()
    if not (dtype.is_numeric() or dtype == nw.Boolean):
        raise InvalidParameterError.of(
            name, f"must hold only numbers, but holds {dtype}", "cast it"
        )
    given = nw.col("weight").cast(nw.Int32) if dtype == nw.Boolean else nw.col("weight")
    weight = given.cast(nw.Float64)
    is_bad = weight.is_null() | ~is_finite(weight) | (weight < 0)
    # As a float, 2**53 + 1 would pass.
    is_large = (given if dtype in (nw.Int64, nw.UInt64) else weight) > MOST_ITEMS
    has_fraction = None if dtype.is_integer() else is_fraction(weight)
    return {
        "worst": first_that_holds(
            [(is_bad, BAD), (is_large, TOO_LARGE), (has_fraction, FRACTION)], WHOLE
        ),
        "weight": first_that_holds([(is_bad | is_large, 0.0)], weight),
    }


def fetch_cells(request: Request) -> Request:
    """The same request of one prediction, with the cells as its items."""
    cells = Cells.of(request)
    # A count beforehand would read the source twice, and a stream can be read only once.
    found = cells.fetch(cells.in_one_spelling(cells.frame, cells.arguments).head(MOST_CELLS + 1))
    if len(found) > MOST_CELLS:
        problem = f"has more than the {MOST_CELLS:,} cells that may leave the engine"
        raise ArgumentError.of("data", problem, request.for_many_cells)
    sources = {name: found[column] for column, name in cells.arguments.items()}
    policies = dict(request.policies)
    for side in (TRUE, PRED):
        name, rule = cells.arguments[side], found[f"{side}_rule"].to_numpy()
        ignore, noise = (_labels_at(found[side], rule == x, name) for x in (DROP, SINGLETONS))
        policies[name] = replace(policies[name], ignore=ignore, noise=noise)
    counts = np.array(found["n"].to_numpy())
    if request.weights_name is not None:
        cells.check_weights(worst := found["worst"].to_numpy(), 0)
        # Fractions that add up to a whole still make a table of fractions, so keep a half apart.
        if (split := np.flatnonzero((worst == FRACTION) & (counts % 1 == 0))).size:
            rows = np.append(np.arange(counts.size), split)
            sources = {name: _take(column, rows) for name, column in sources.items()}
            counts[split] -= 0.5
            counts = np.append(counts, np.full(split.size, 0.5))
    weights_name = request.weights_name or "the counts"
    sources[weights_name] = counts
    return request._replace(
        sources=sources, policies=policies, weights_name=weights_name, frame=None
    )


def _labels_at(column: Any, rows: Array, name: str) -> tuple[Any, ...]:
    if not rows.any():
        return ()
    return tuple(set(listed(_take(column, np.flatnonzero(rows)).unique(), name)) - {None})


def _take(column: Any, rows: Array) -> Any:
    return column.gather(rows) if is_polars_series(column) else column.take(rows)
