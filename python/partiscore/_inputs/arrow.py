"""Columns that have the Arrow PyCapsule interface."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._inputs.forms import times_of_day
from partiscore._inputs.labels import (
    LabelColumn,
    from_array,
    from_dictionary,
    from_numbers,
    from_objects,
)
from partiscore._support.extras import check_version
from partiscore._support.kinds import is_polars_object_type, is_polars_series, is_pyarrow_column


def is_arrow(source: object) -> bool:
    return any(hasattr(source, name) for name in ("__arrow_c_stream__", "__arrow_c_array__"))


def from_arrow(source: Any) -> LabelColumn | None:
    """The labels of a column, or None if Arrow does not give one, as for a table."""
    if is_polars_series(source) and _is_encoded_by_polars(source.dtype):
        check_version("polars", f"reading a column of {source.dtype.base_type()}")
    # Polars exports its objects as their addresses.
    is_opaque = is_polars_object_type(getattr(source, "dtype", None))
    if not is_opaque and (labels := _read_in_place(source)):
        return labels
    if is_pyarrow_column(source):
        is_exact = not hasattr(source.type, "run_end_type")
        return from_objects(source.to_pylist() if is_exact else list(source))
    for method in ("to_pylist", "to_list"):
        if hasattr(source, method):
            return from_objects(getattr(source, method)())
    return None


def _is_encoded_by_polars(dtype: Any) -> bool:
    """Older releases export these as their bare integers, and then fail."""
    return bool(dtype.is_temporal()) or dtype.base_type().__name__ in ("Categorical", "Enum")


def _read_in_place(source: object) -> LabelColumn | None:
    if (imported := _partiscore.read_arrow(source)) is None:
        return None
    column, strings, kind, extension = imported
    if strings is not None:
        make = _uuid if extension == "arrow.uuid" else bytes.decode if kind == "str" else bytes
        return from_dictionary(column, strings, make)
    if kind.startswith("time["):
        spans = from_numbers(column, np.dtype(kind.replace("time", "m8")))
        decode = spans.decode_present
        return replace(spans, decode_present=lambda keys: times_of_day(decode(keys)))
    if kind == "date64" or extension == "arrow.bool8":
        # Several stored values stand for one label.
        stored, meant = ("M8[ms]", "M8[D]") if kind == "date64" else ("i1", "?")
        values, missing = from_numbers(column, np.dtype(stored)).per_item()
        return from_array(values.astype(meant), missing)
    return from_numbers(column, np.dtype(kind))


def _uuid(data: bytes) -> Any:
    import uuid  # slow to import, and seldom needed

    return uuid.UUID(bytes=data)
