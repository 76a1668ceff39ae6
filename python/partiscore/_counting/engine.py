"""Counts in an engine: the query for the cells, and the way to fetch them."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, cast

import numpy as np

from partiscore._inputs.forms import Array, comparable
from partiscore._inputs.frames import EngineFrame
from partiscore._inputs.request import Request
from partiscore._inputs.values import held_by
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.extras import require
from partiscore._support.kinds import is_polars_series

TRUE, PRED, GROUP = "label_true", "label_pred", "label_group"
"""The columns of labels. No name that a user chose gets past `Engine.pick`."""

WHOLE, FRACTION, BAD, TOO_LARGE = range(4)
"""What the worst weight of a cell is."""

MOST_ITEMS = 2**53
MOST_CELLS = 100_000_000

_PYTHON_TYPES: dict[str, type] = {
    "String": str,
    "Binary": bytes,
    "Date": datetime.date,
    "Datetime": datetime.datetime,
    "Duration": datetime.timedelta,
    "Time": datetime.time,
}


class Cells(NamedTuple):
    """A query with the columns of labels, their count `n`, and with weights their `worst`."""

    request: Request
    frame: Any
    arguments: dict[str, str]
    """The source that each column of labels comes from."""
    types: Mapping[str, Any]

    @classmethod
    def of(cls, request: Request) -> Cells:
        """For a request of one prediction."""
        nw = narwhals()
        engine, native = cast(EngineFrame, request.frame)
        arguments = dict(zip((TRUE, PRED, GROUP), request.policies, strict=False))
        positions = {column: request.sources[name] for column, name in arguments.items()}
        if request.weights_name is not None:
            positions["weight"] = request.sources[request.weights_name]
        items = nw.from_native(engine.pick(native, positions))
        types = dict(items.collect_schema())
        for column, name in arguments.items():
            if types[column].is_nested() or types[column] == nw.Object:
                way_out = "give one plain label for each row, or explode the column first"
                raise InvalidParameterError.of(name, f"holds {types[column]}", way_out)
            if types[column].is_float():
                items = items.with_columns(
                    nw.when(~nw.col(column).is_nan()).then(nw.col(column)).alias(column)
                )
        sums = {"n": nw.len()}
        if request.weights_name is not None:
            items = items.with_columns(**_checked_weights(types["weight"], request.weights_name))
            sums = {"n": nw.col("weight").sum(), "worst": nw.col("worst").max()}
        cells = items.group_by(*arguments).agg(**sums)
        # Floats hold every count that is allowed, and their sums and squares never wrap.
        return cls(request, cells.with_columns(nw.col("n").cast(nw.Float64)), arguments, types)

    def fetch(self, query: Any) -> Any:
        return cast(EngineFrame, self.request.frame).engine.fetch(query.to_native())

    def is_among(self, column: str, labels: Sequence[Any]) -> Any:
        """The test for some labels, or None if the column's type can hold none of them."""
        nw, dtype = narwhals(), self.types[column]
        values = nw.col(column)
        if dtype in (nw.Categorical, nw.Enum):
            values, dtype = values.cast(nw.String), nw.String()
        elif dtype.is_float():
            values = values.cast(nw.Float64)
        held = _literals(labels, dtype)
        return values.is_in(held) if held else None

    def check_weights(self, worst: int, total: int) -> None:
        name = self.request.weights_name or "data"
        if worst == BAD:
            problem = (
                "must be finite and non-negative, but holds a negative, missing or infinite weight"
            )
            raise ArgumentError.of(name, problem, "correct or leave out those items")
        if worst == TOO_LARGE or total > MOST_ITEMS:
            problem = "has a total above 2**53, past which counts are not exact"
            raise ArgumentError.of(name, problem, "scale the counts down")


def narwhals() -> Any:
    return require("narwhals", "engines", "scoring in an engine")


def first_that_holds(choices: Sequence[tuple[Any, Any]], otherwise: Any) -> Any:
    """SQL's CASE. A test that is None never holds."""
    nw = narwhals()
    chosen = nw.lit(otherwise) if isinstance(otherwise, (int, float)) else otherwise
    for test, value in reversed(choices):
        if test is not None:
            chosen = nw.when(test).then(value).otherwise(chosen)
    return chosen


def _checked_weights(dtype: Any, name: str) -> dict[str, Any]:
    nw = narwhals()
    if not (dtype.is_numeric() or dtype == nw.Boolean):
        raise InvalidParameterError.of(
            name, f"must hold only numbers, but holds {dtype}", "cast it"
        )
    given = nw.col("weight").cast(nw.Int32) if dtype == nw.Boolean else nw.col("weight")
    weight = given.cast(nw.Float64)
    is_bad = weight.is_null() | ~weight.is_finite() | (weight < 0)
    # As a float, 2**53 + 1 would pass.
    is_large = (given if dtype in (nw.Int64, nw.UInt64) else weight) > MOST_ITEMS
    has_fraction = None if dtype.is_integer() else weight != weight.floor()
    return {
        "worst": first_that_holds(
            [(is_bad, BAD), (is_large, TOO_LARGE), (has_fraction, FRACTION)], WHOLE
        ),
        "weight": first_that_holds([(is_bad | is_large, 0.0)], weight),
    }


def _literals(labels: Sequence[Any], dtype: Any) -> list[Any]:
    """Those of some labels that a type can hold. An engine would convert the others, or fail."""
    kind, forms = type(dtype).__name__, list(dict.fromkeys(map(comparable, labels)))
    forms = [x.item() if isinstance(x, (np.number, np.bool_, np.character)) else x for x in forms]
    if kind in ("Decimal", "Int128", "UInt128"):
        numbers = [Decimal(x) for x in forms if isinstance(x, (int, float, Decimal))]
        numbers = [x for x in numbers if abs(x) < 2**127]
        scale = getattr(dtype, "scale", 0)
        exact = [x for x in numbers if (Fraction(x) * 10**scale).denominator == 1]
        if kind != "Decimal":
            return list(map(int, exact))
        return [
            Decimal(f"{Fraction(x) * 10**scale}e-{scale}")
            for x in exact
            if abs(x) < 10 ** (dtype.precision - scale)
        ]
    if kind == "Boolean" or dtype.is_numeric():
        return held_by(np.dtype("bool" if kind == "Boolean" else kind.lower()), labels)
    if kind not in _PYTHON_TYPES:
        return [x for x in forms if not isinstance(x, (Real, str, bytes, tuple))]
    held: list[Any] = [x for x in forms if type(x) is _PYTHON_TYPES[kind]]
    if getattr(dtype, "time_zone", None):
        return [x.replace(tzinfo=datetime.UTC) for x in held]
    return held


def fetch_cells(request: Request) -> Request:
    """The same request of one prediction, with the cells as its items."""
    cells = Cells.of(request)
    n_cells = int(cells.fetch(cells.frame.select(n=narwhals().len()))["n"].to_numpy()[0])
    if n_cells > MOST_CELLS:
        problem = f"has {n_cells:,} cells, past the {MOST_CELLS:,} that may leave the engine"
        raise ArgumentError.of("data", problem, request.for_many_cells)
    found = cells.fetch(cells.frame)
    sources = {name: found[column] for column, name in cells.arguments.items()}
    counts = np.array(found["n"].to_numpy())
    if request.weights_name is not None:
        worst = found["worst"].to_numpy()
        cells.check_weights(BAD if BAD in worst else worst.max(initial=WHOLE), 0)
        # Fractions that add up to a whole still make a table of fractions, so keep a half apart.
        if (split := np.flatnonzero((worst == FRACTION) & (counts % 1 == 0))).size:
            rows = np.append(np.arange(counts.size), split)
            sources = {name: _take(column, rows) for name, column in sources.items()}
            counts[split] -= 0.5
            counts = np.append(counts, np.full(split.size, 0.5))
    weights_name = request.weights_name or "the counts"
    sources[weights_name] = counts
    return request._replace(sources=sources, weights_name=weights_name, frame=None)


def _take(column: Any, rows: Array) -> Any:
    return column.gather(rows) if is_polars_series(column) else column.take(rows)
