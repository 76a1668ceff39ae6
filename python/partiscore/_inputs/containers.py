"""Finds the reader for whatever holds the labels."""

from __future__ import annotations

import contextlib
import reprlib
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any

import numpy as np

from partiscore._inputs.arrow import from_arrow, is_arrow
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.labels import LabelColumn, NestedLabelsError, from_array, from_objects
from partiscore._inputs.pandas import from_pandas
from partiscore._support.errors import InvalidParameterError
from partiscore._support.kinds import (
    is_category_type,
    is_cupy_array,
    is_frame,
    is_masked_array,
    is_pandas_column,
    is_series,
    is_torch_tensor,
)

Shape = tuple[int, ...]

FOR_MEMBERS = (
    "if these are the members of each cluster, use Contingency.from_groups or, in a call that "
    "takes no table, a list of sets"
)
_DLPACK_CPU = 1


def read(source: Any, name: str) -> tuple[LabelColumn, Shape]:
    """The labels in row-major order, and their shape."""
    refuse_engine(source, name)
    if is_frame(source):
        raise ValueError(
            f"{name} must be 1D: shape is {source.shape!r}; pick one of its columns or, if they "
            "hold probabilities, use compare_memberships"
        )
    with naming(name):
        if labels := _read_column(source):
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


def is_array(item: object) -> bool:
    return hasattr(item, "__array__") and not isinstance(item, np.generic)


def listed(source: Any, name: str) -> Any:
    """An array, a tensor or a column as nested lists that lose nothing. A gap becomes None."""
    if getattr(source, "ndim", None) == 0 and not isinstance(source, np.generic):
        return listed(to_host(source).reshape(1), name)[0]
    if type(source) is np.ndarray and source.dtype.kind not in "mM":
        return source.tolist()
    labels, shape = read(source, name)
    values, missing = labels.per_item()
    return np.where(missing, np.array(None), as_objects(values)).reshape(shape).tolist()


def category_order(source: Any) -> Any:
    """The categories of a column that declares their order, which plots then keep."""
    dtype = None if isinstance(source, np.ndarray) else getattr(source, "dtype", None)
    is_ordered = is_category_type(dtype) and getattr(dtype, "ordered", True)
    return getattr(dtype, "categories", None) if is_ordered else None


def to_host(source: Any) -> Array:
    """An array or a tensor as a NumPy array. One on a device is copied."""
    if isinstance(source, np.ndarray):
        return source
    if is_torch_tensor(source):
        tensor = source.detach().cpu()
        narrow = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy lacks bfloat16
        return np.asarray(tensor.float() if narrow else tensor)
    if is_series(source):
        # Asking a Series for an attribute that it lacks, as NumPy does, hashes its whole index.
        return np.asarray(source.array)
    if is_cupy_array(source):
        return np.asarray(source.get())
    has_dlpack = hasattr(source, "__dlpack_device__")
    if hasattr(source, "__array__") or not has_dlpack:
        # DLPack comes second: it has no form for nulls, or for an array on several devices.
        try:
            array: Array = np.asanyarray(source)
            return array
        except (TypeError, RuntimeError):
            if not has_dlpack:
                raise
    if source.__dlpack_device__()[0] == _DLPACK_CPU:
        return np.from_dlpack(source)
    return np.from_dlpack(source, device="cpu")


def check_shapes(shapes: Mapping[str, Shape], likely_causes: Sequence[str] = ()) -> None:
    (first, expected), *others = shapes.items()
    for name, shape in others:
        if shape == expected:
            continue
        if len(shape) == len(expected) == 1:
            raise ValueError(
                f"Found input variables with inconsistent numbers of samples: "
                f"[{expected[0]}, {shape[0]}]; {first} and {name} need one entry for each item"
            )
        complaint = f"{first} has shape {expected} and {name} {shape}; they must be equal"
        raise ValueError(". Also, ".join([complaint, *likely_causes]))


def _has_mask(array: Array) -> bool:
    return is_masked_array(array) and np.ma.is_masked(array)


def _read_column(source: Any) -> LabelColumn | None:
    if is_pandas_column(source):
        return from_pandas(source)
    if isinstance(source, (np.ndarray, list)) or not is_arrow(source):
        return None
    if (labels := from_arrow(source)) is None and not hasattr(source, "__array__"):
        raise TypeError("its Arrow type is not one of labels; pass a column of numbers or strings")
    return labels


def _read_sequence(items: list[Any]) -> tuple[LabelColumn, Shape]:
    if not items or not (isinstance(items[0], list) or is_array(items[0])):
        return from_objects(items), (len(items),)
    # As objects, since NumPy would merge labels to find one type for them.
    array = np.array(unnested(items), dtype=object)
    return from_objects(array.reshape(-1)), array.shape


def unnested(item: Any) -> Any:
    """Nested lists in which every array has become lists too."""
    if is_array(item):
        return listed(item, "an inner array")
    is_nested = isinstance(item, list) and item and (isinstance(item[0], list) or is_array(item[0]))
    return [unnested(inner) for inner in item] if is_nested else item


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Add the argument's name to a complaint about what it holds."""
    try:
        yield
    except (TypeError, NestedLabelsError) as error:
        raise InvalidParameterError(
            f"{name} cannot be read as labels: {error}. Give one hashable label for each item; "
            + FOR_MEMBERS
        ) from error
    except ValueError as error:
        if type(error) is not ValueError:
            raise
        raise ValueError(f"{name} cannot be read: {error}") from error


def _not_array_like(source: object, name: str) -> InvalidParameterError:
    advice = ""
    if isinstance(source, Mapping):
        advice = " To join labels by id, use Contingency or compare."
    elif hasattr(source, "communities"):
        advice = " To score communities, use Contingency or compare."
    elif isinstance(source, (Set, Iterator)):
        advice = " Pass a list, in the order of the items."
    return InvalidParameterError(
        f"The {name!r} parameter must be an array-like. Got {reprlib.repr(source)} instead.{advice}"
    )
