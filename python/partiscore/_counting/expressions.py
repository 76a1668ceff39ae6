"""The pieces of a query, written with only what every engine and dialect has."""

from __future__ import annotations

import datetime
import functools
import math
import operator
import sys
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from partiscore._inputs.values import held_by, kind_of, with_casts
from partiscore._support.extras import require

_LARGEST = sys.float_info.max
_ALL_WHOLE = 2.0**52
"""Past this every float is whole, and some engines round through integers."""

_PYTHON_TYPES: dict[str, type] = {
    "Binary": bytes,
    "Date": datetime.date,
    "Datetime": datetime.datetime,
    "Duration": datetime.timedelta,
    "Time": datetime.time,
}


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


def is_nan(number: Any) -> Any:
    """Some engines have no test for it. In the others it is either unequal or greatest."""
    wide = number.cast(narwhals().Float64)
    return (wide != wide) | ((wide > _LARGEST) & (wide * -1 > _LARGEST))


def is_finite(number: Any) -> Any:
    return number.cast(narwhals().Float64).abs() <= _LARGEST


def is_fraction(number: Any) -> Any:
    within = number.cast(narwhals().Float64).clip(-_ALL_WHOLE, _ALL_WHOLE)
    return within.floor() != within


def is_among(column: str, dtype: Any, labels: Sequence[Any], has_fixed_scale: bool) -> Any:
    """The test for some labels, or None if the column's type can hold none of them."""
    nw, kind = narwhals(), type(dtype).__name__
    values = nw.col(column)
    if not labels:
        return None
    if kind in ("Decimal", "Int128", "UInt128"):
        # As text, since some engines would take a literal for a float.
        numbers = _exact_numbers(labels, dtype, has_fixed_scale or kind != "Decimal")
        tests = [values == nw.lit(text).cast(own) for text, own in numbers]
    elif kind == "Boolean" or dtype.is_numeric():
        numpy_type = np.dtype("bool" if kind == "Boolean" else kind.lower())
        held = held_by(numpy_type, with_casts(labels, {kind_of(int)}))
        values = values.cast(nw.Float64) if dtype.is_float() else values
        tests = [values.is_in(held)] if held else []
    elif kind in _PYTHON_TYPES:
        if has_fixed_scale and getattr(dtype, "time_unit", "") in ("s", "ms"):
            # Or else a finer label would be rounded to fit the column, or refused.
            finer = nw.Datetime("us", dtype.time_zone) if kind == "Datetime" else nw.Duration("us")
            values = values.cast(finer)
        tests = _of_times_or_bytes(values, dtype, with_casts(labels, {_PYTHON_TYPES[kind]}))
    else:
        # A type of the engine's own, such as a UUID, goes by its text.
        forms = with_casts(labels, {str} if kind != "Unknown" else ())
        texts = list(dict.fromkeys(str(x) for x in forms if isinstance(x, str)))
        values = values if kind == "String" else values.cast(nw.String)
        tests = [values.is_in(texts)] if texts else []
    return functools.reduce(operator.or_, tests) if tests else None


def _exact_numbers(labels: Sequence[Any], dtype: Any, is_fixed: bool) -> Iterator[tuple[str, Any]]:
    """Those that a type holds, each with that type. If its scale is not fixed, it may grow."""
    for label in with_casts(labels, {kind_of(int)}):
        number = label.item() if isinstance(label, np.number) else label
        if not isinstance(number, (int, float, Decimal)) or not math.isfinite(number):
            continue
        # 0.1 is how one writes the decimal of that name.
        exact = Decimal(repr(number) if isinstance(number, float) else number)
        digits = -int(exact.as_tuple().exponent)
        own = dtype if is_fixed else narwhals().Decimal(38, min(max(digits, dtype.scale), 38))
        scale = getattr(own, "scale", 0)
        limit = 10 ** (own.precision - scale) if hasattr(own, "precision") else 2**127
        if abs(exact) < limit and (scaled := Fraction(exact) * 10**scale).denominator == 1:
            yield format(Decimal(f"{scaled}e-{scale}"), "f"), own


def _of_times_or_bytes(values: Any, dtype: Any, forms: list[Any]) -> list[Any]:
    nw, kind = narwhals(), type(dtype).__name__
    held: list[Any] = [x for x in forms if type(x) is _PYTHON_TYPES[kind]]
    if getattr(dtype, "time_zone", None):
        held = [x.replace(tzinfo=datetime.UTC) for x in held]
    tests = [values.is_in(held)] if held else []
    if kind == "Datetime" and dtype.time_unit == "ns" and not dtype.time_zone:
        # Python's own times end at microseconds.
        finer = [str(x).replace("T", " ") for x in forms if isinstance(x, np.datetime64)]
        tests += [values.cast(nw.String).is_in([*finer, *(x.rstrip("0") for x in finer)])]
    return tests
