"""pandas columns, read without a detour through objects or floats."""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore._inputs.arrow import from_arrow
from partiscore._inputs.forms import Array
from partiscore._inputs.labels import Keys, Labels, from_array
from partiscore._partiscore import Column
from partiscore._support.extras import is_instance


def is_series(source: object) -> bool:
    return is_instance(source, "pandas", "Series")


def holds_objects(source: Any) -> bool:
    """Whether this is a Series whose items could be collections."""
    return is_series(source) and source.dtype.kind == "O" and isinstance(source.dtype, np.dtype)


def is_pandas_column(source: object) -> bool:
    return is_instance(source, "pandas", "Series", "Index") or is_instance(
        source, "pandas.api.extensions", "ExtensionArray"
    )


def from_pandas(source: Any) -> Labels:
    if isinstance(source.dtype, np.dtype):
        return from_array(source.to_numpy())
    array = getattr(source, "array", source)
    if is_instance(array, "pandas", "Categorical"):
        return _from_categories(array.codes, array.categories)
    if is_instance(array, "pandas.arrays", "ArrowExtensionArray"):
        return from_arrow(array.__arrow_array__()) or from_array(array.to_numpy(object))
    if is_instance(array, "pandas.arrays", "IntegerArray", "FloatingArray", "BooleanArray"):
        values = array.to_numpy(array.dtype.numpy_dtype, na_value=False)
        return from_array(values, gaps if (gaps := array.isna()).any() else None)
    if is_instance(array, "pandas.arrays", "DatetimeArray"):
        return from_array(np.asarray(array.tz_convert(None)))
    if is_instance(array, "pandas.arrays", "NumpyExtensionArray"):
        return from_array(np.asarray(array))
    if is_instance(array, "pandas.arrays", "SparseArray"):
        dense = np.asarray(array)
        # Integers beside a fill value of NaN would have become floats.
        return from_array(
            dense if dense.dtype == array.sp_values.dtype else np.asarray(array, object)
        )
    codes, distinct = array.factorize()
    return from_array(np.asarray(distinct, dtype=object)).take(codes)


def _from_categories(codes: Array, categories: Any) -> Labels:
    """The code -1 is a missing label."""
    if categories.dtype == object and categories.inferred_type != "string":
        # pandas tells apart forms of one value, such as a zoned time and its time in UTC.
        return from_pandas(categories).take(codes)

    def decode(keys: Keys) -> Array:
        return from_pandas(categories.take(keys)).per_item()[0]

    return Labels(Column.from_codes(codes, -1), decode, categories.dtype.kind == "f")
