"""Categorical in, categorical out."""

from __future__ import annotations

import sys
from typing import Any

from partiscore._inputs.containers import listed
from partiscore._inputs.forms import Array
from partiscore._inputs.labels import Categories
from partiscore._support.kinds import is_polars_enum_type, is_series


def as_categorical(codes: Any, dtype: Any) -> Any:
    """An array or a Series of codes, with -1 for a gap, in a type of pandas or Polars."""
    if is_polars_enum_type(dtype):
        if is_series(codes):
            return as_categorical(
                codes, sys.modules["pandas"].CategoricalDtype(dtype.categories, True)
            )
        polars = sys.modules["polars"]
        return (
            dtype.categories.cast(dtype).gather(polars.Series(codes).replace(-1, None)).rename("")
        )
    values = sys.modules["pandas"].Categorical.from_codes(codes, dtype=dtype)
    return type(codes)(values, codes.index, name=codes.name) if is_series(codes) else values


def with_more_categories(categories: Categories, labels: Array) -> Categories:
    """The new ones come last."""
    dtype, every = (
        categories.dtype,
        [*listed(categories.labels, "the categories"), *labels.tolist()],
    )
    if not labels.size:
        return categories
    wider = type(dtype)(every) if is_polars_enum_type(dtype) else type(dtype)(every, dtype.ordered)
    return categories._replace(labels=wider.categories, dtype=wider)
