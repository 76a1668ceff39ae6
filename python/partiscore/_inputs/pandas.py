"""pandas columns, read without a detour through objects or floats."""

from __future__ import annotations

from typing import Any

import numpy as np

from partiscore._inputs.labels import Keys, Labels, from_array, from_arrow
from partiscore._inputs.values import Array
from partiscore._partiscore import Column
from partiscore._support.extras import is_instance


def is_series(source: object) -> bool:
    return is_instance(source, "pandas", "Series")


def is_pandas_column(source: object) -> bool:
    return is_instance(source, "pandas", "Series", "Index") or is_instance(
        source, "pandas.api.extensions", "ExtensionArray"
    )


def from_pandas(source: Any) -> Labels:
    if isinstance(source.dtype, np.dtype):
        return from_array(np.asarray(source))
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
    if is_instance(array, "pandas.arrays", "NumpyExtensionArray", "SparseArray"):
        return from_array(np.asarray(array))
    codes, distinct = array.factorize()
    return _from_categories(codes, np.asarray(distinct, dtype=object))


def _from_categories(codes: Array, categories: Any) -> Labels:
    """A negative code is a missing label."""

    def decode(keys: Keys) -> Array:
        if not len(categories):
            return keys
        positions, values, _ = from_pandas(categories.take(np.maximum(keys, 0))).factorize()
        return values[positions]

    textual = is_instance(categories.dtype, "pandas", "StringDtype")
    may_be_real = categories.dtype.kind in "fO" and not textual
    return Labels(Column.from_numbers(codes), decode, lambda keys: keys < 0, may_be_real)
