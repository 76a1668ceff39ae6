"""Finds the reader for whatever holds the labels."""

from __future__ import annotations

import contextlib
import reprlib
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any

import numpy as np

from partiscore._inputs.labels import (
    Labels,
    NestedLabelsError,
    from_array,
    from_arrow,
    from_objects,
)
from partiscore._inputs.pandas import from_pandas, is_pandas_column
from partiscore._inputs.values import Array
from partiscore._support.extras import is_instance
from partiscore._support.options import InvalidParameterError

Shape = tuple[int, ...]

_DLPACK_CPU = 1


def read(source: Any, name: str) -> tuple[Labels, Shape]:
    """The labels in row-major order, and their shape."""
    if is_frame(source):
        raise ValueError(f"{name} must be 1D: shape is {source.shape!r}; pick one of its columns")
    with _naming(name):
        labels = _read_column(source)
        if labels is not None:
            return labels, (len(labels.column),)
        if isinstance(source, range):
            with contextlib.suppress(OverflowError):
                source = np.fromiter(source, np.int64, len(source))
        if isinstance(source, (Sequence, ValuesView)) and not isinstance(source, (str, bytes)):
            return _read_sequence(source if type(source) is list else list(source))
        array = to_host(source)
        if array.ndim:
            mask = np.ma.getmaskarray(array).reshape(-1) if _has_mask(array) else None
            return from_array(np.asarray(array).reshape(-1), mask), array.shape
    raise _not_array_like(source, name)


def read_flat(source: Any, name: str) -> Labels:
    """Labels that must have one dimension."""
    if isinstance(source, (list, tuple)) and source and isinstance(source[0], tuple):
        shape: Shape = (len(source), len(source[0]))
    else:
        labels, shape = read(source, name)
        if len(shape) == 1:
            return labels
    raise ValueError(f"{name} must be 1D: shape is {shape!r}; flatten it, or use Contingency")


def is_frame(source: object) -> bool:
    return (
        is_instance(source, "pandas", "DataFrame")
        or is_instance(source, "polars", "DataFrame")
        or is_instance(source, "pyarrow", "Table", "RecordBatch")
    )


def to_host(source: Any) -> Array:
    """An array or a tensor as a NumPy array. One on a device is copied."""
    if isinstance(source, np.ndarray):
        return source
    if is_instance(source, "torch", "Tensor"):
        tensor = source.detach().cpu()
        narrow = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy lacks bfloat16
        return np.asarray(tensor.float() if narrow else tensor)
    if hasattr(source, "__dlpack_device__") and not hasattr(source, "__arrow_c_array__"):
        if source.__dlpack_device__()[0] != _DLPACK_CPU:
            return np.from_dlpack(source, device="cpu")
        if not hasattr(source, "__array__"):
            return np.from_dlpack(source)
    array: Array = np.asanyarray(source)
    return array


def check_shapes(shapes: Mapping[str, Shape]) -> None:
    (first, expected), *others = shapes.items()
    for name, shape in others:
        if shape == expected:
            continue
        if len(shape) == len(expected) == 1:
            raise ValueError(
                f"Found input variables with inconsistent numbers of samples: "
                f"[{expected[0]}, {shape[0]}]; {first} and {name} need one entry for each item"
            )
        raise ValueError(f"{first} has shape {expected} and {name} {shape}; they must be equal")


def _has_mask(array: Array) -> bool:
    return is_instance(array, "numpy.ma", "MaskedArray") and np.ma.is_masked(array)


def _read_column(source: Any) -> Labels | None:
    if is_pandas_column(source):
        return from_pandas(source)
    if not (hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__")):
        return None
    # Polars exports its objects as their addresses.
    opaque = is_instance(getattr(source, "dtype", None), "polars", "Object")
    try:
        if not opaque and (labels := from_arrow(source)) is not None:
            return labels
    except ValueError:
        # Some 1.x releases of Polars fail in their own stream on categories and times.
        if not is_instance(source, "polars", "Series"):
            raise
    for method in ("to_pylist", "to_list"):
        if hasattr(source, method):
            return from_objects(getattr(source, method)())
    raise TypeError("its Arrow type is not one of labels; pass a column of numbers or strings")


def _read_sequence(items: list[Any]) -> tuple[Labels, Shape]:
    if items and (isinstance(items[0], list) or _is_array(items[0])):
        return _read_nested(items)
    return from_objects(items), (len(items),)


def _is_array(item: object) -> bool:
    return hasattr(item, "__array__") and not isinstance(item, np.generic)


def _read_nested(rows: list[Any]) -> tuple[Labels, Shape]:
    """As objects, since NumPy would merge labels to find one type for them."""
    lists = [to_host(row).tolist() if _is_array(row) else row for row in rows]
    array = np.array(lists, dtype=object)
    return from_objects(array.reshape(-1)), array.shape


@contextlib.contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, NestedLabelsError) as error:
        raise InvalidParameterError(
            f"{name} cannot be read as labels: {error}. Give one hashable label for each item; "
            "if these are the members of each cluster, use Contingency.from_groups"
        ) from error


def _not_array_like(source: object, name: str) -> InvalidParameterError:
    advice = ""
    if isinstance(source, Mapping):
        advice = " To join labels by id, use Contingency or compare."
    elif isinstance(source, (Set, Iterator)):
        advice = " Pass a list, in the order of the items."
    return InvalidParameterError(
        f"The {name!r} parameter must be an array-like. Got {reprlib.repr(source)} instead.{advice}"
    )
