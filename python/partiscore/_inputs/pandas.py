"""pandas columns, read without a detour through objects or floats."""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore._inputs.arrow import from_arrow
from partiscore._inputs.forms import Array
from partiscore._inputs.labels import Keys, LabelColumn, from_array
from partiscore._partiscore import Column
from partiscore._support.kinds import (
    is_arrow_backed,
    is_categorical,
    is_datetime_array,
    is_nullable_array,
    is_numpy_backed,
    is_pandas_sparse,
    is_series,
)


def holds_objects(source: Any) -> bool:
    """Whether this is a Series whose items could be collections."""
    return is_series(source) and source.dtype.kind == "O" and isinstance(source.dtype, np.dtype)


def from_pandas(source: Any) -> LabelColumn:
    if isinstance(source.dtype, np.dtype):
        return from_array(source.to_numpy())
    array = getattr(source, "array", source)
    if is_categorical(array):
        return _from_categories(array.codes, array.categories)
    if is_arrow_backed(array):
        return from_arrow(array.__arrow_array__()) or from_array(array.to_numpy(object))
    if is_nullable_array(array):
        values = array.to_numpy(array.dtype.numpy_dtype, na_value=False)
        return from_array(values, gaps if (gaps := array.isna()).any() else None)
    if is_datetime_array(array):
        return from_array(np.asarray(array.tz_convert(None)))
    if is_numpy_backed(array):
        return from_array(np.asarray(array))
    if is_pandas_sparse(array):
        dense = np.asarray(array)
        # Integers beside a fill value of NaN would have become floats.
        return from_array(
            dense if dense.dtype == array.sp_values.dtype else np.asarray(array, object)
        )
    codes, distinct = array.factorize()
    return from_array(np.asarray(distinct, dtype=object)).take(codes)


def _from_categories(codes: Array, categories: Any) -> LabelColumn:
    """The code -1 is a missing label."""
    if categories.dtype == object and categories.inferred_type != "string":
        # pandas tells apart forms of one value, such as a zoned time and its time in UTC.
        return from_pandas(categories).take(codes)

    def decode(keys: Keys) -> Array:
        return from_pandas(categories.take(keys)).per_item()[0]

    return LabelColumn(Column.from_codes(codes, -1), decode, categories.dtype.kind == "f")
