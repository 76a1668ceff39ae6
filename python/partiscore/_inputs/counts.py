"""Weights and counts. The core checks their values as it reads them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.arrow import is_arrow
from partiscore._inputs.containers import Shape, is_array, read, to_host, unnested
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.forms import Array, with_gaps
from partiscore._partiscore import CountError
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import is_frame, is_pandas_column

Counts = NDArray[Any]
"""Flat numbers of any type that the core reads in place."""

_LARGEST_TOTAL = 2**53


def read_counts(source: Any, name: str) -> tuple[Counts, Shape]:
    """The counts in row-major order, and their shape."""
    refuse_engine(source, name)
    if isinstance(source, (list, tuple)):
        try:
            items = unnested(list(source))
            has_masked = any(issubclass(kind, np.ndarray) for kind in set(map(type, items)))
            array = np.asanyarray(list(map(unnested, items)) if has_masked else items)
        except ValueError as error:
            raise ArgumentError.of(name, f"must be a regular array of numbers: {error}") from error
    elif is_array(source) and not _may_hide_gaps(source):
        array = to_host(source)
    else:
        labels, shape = read(source, name)
        codes, values, missing = labels.factorize()
        array = with_gaps(values, missing)[codes].reshape(shape)
    return _as_numbers(array, name).reshape(-1), array.shape


def read_scores(source: Any, name: str) -> Array:
    """Flat real numbers, with NaN for a gap. Floats keep their own width."""
    refuse_engine(source, name)
    if (
        is_array(source)
        and not _may_hide_gaps(source)
        and not np.ma.is_masked(array := to_host(source))
    ):
        values = np.asarray(array)
    else:
        labels, shape = read(source, name)
        values, missing = labels.per_item()
        if values.dtype.kind in "biufO":
            values = np.where(missing, np.nan, values)
        values = values.reshape(shape)
    is_real = values.dtype.kind in "biuf" or all(
        isinstance(x, (Real, Decimal)) for x in values.flat
    )
    if values.ndim != 1 or not is_real:
        raise InvalidParameterError.of(name, "must be a flat list of numbers")
    return values if values.dtype.kind == "f" else values.astype(np.float64)


def _may_hide_gaps(source: Any) -> bool:
    """Whether `__array__` could give a number where a column is null, or is encoded."""
    if is_pandas_column(source):
        return not isinstance(source.dtype, np.dtype) and bool(source.isna().any())
    if is_frame(source) or not is_arrow(source):
        return False
    nulls = getattr(source, "null_count", 1)
    is_encoded = hasattr(kind := getattr(source, "type", None), "value_type") or hasattr(
        kind, "storage_type"
    )
    return is_encoded or bool(nulls() if callable(nulls) else nulls)


def _as_numbers(array: Array, name: str) -> Counts:
    numeric = array.dtype.kind in "biuf" or (
        array.dtype.kind == "O"
        and all(issubclass(kind, (Real, Decimal)) for kind in set(map(type, array.flat)))
    )
    if not numeric or np.ma.is_masked(array):
        problem = "must hold only numbers, none of them missing"
        raise InvalidParameterError.of(name, problem, "correct or leave out the others")
    # The core would round the first kind, and read the second as negative.
    if array.size and (array.dtype.kind == "O" or (array.dtype.kind, array.itemsize) == ("u", 8)):
        largest = max(map(abs, array.flat)) if array.dtype.kind == "O" else int(array.max())
        if largest > _LARGEST_TOTAL:
            problem = f"holds {largest}, which is past the limit of 2**53"
            raise ArgumentError.of(name, problem, "scale the counts down")
    is_read_in_place = array.dtype.kind in "biu" or array.dtype.char in "fd"
    return np.asarray(array, None if is_read_in_place else np.float64)


@contextlib.contextmanager
def blaming(name: str) -> Iterator[None]:
    """Add the argument's name to the core's complaint about its values."""
    try:
        yield
    except CountError as error:
        raise ArgumentError.of(name, str(error), wording="{}: {}") from None
