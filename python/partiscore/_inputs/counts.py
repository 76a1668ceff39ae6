"""Weights and counts. The core checks their values as it reads them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.containers import Shape, read, to_host
from partiscore._inputs.values import Array, as_objects
from partiscore._partiscore import CountError
from partiscore._support.options import InvalidParameterError

Counts = NDArray[np.float64]

_LARGEST_TOTAL = 2**53


def read_counts(source: Any, name: str) -> tuple[Counts, Shape]:
    """The counts in row-major order, and their shape."""
    if hasattr(source, "__array__") or isinstance(source, (list, tuple)):
        try:
            array = to_host(source)
        except ValueError as error:
            raise ValueError(f"{name} must be a regular array of numbers: {error}") from error
    else:
        labels, shape = read(source, name)
        codes, values, missing = labels.factorize()
        array = np.where(missing, np.array(None), as_objects(values))[codes].reshape(shape)
    return _as_floats(array, name).reshape(-1), array.shape


def _as_floats(array: Array, name: str) -> Counts:
    numeric = array.dtype.kind in "biuf" or (
        array.dtype.kind == "O"
        and all(issubclass(kind, (Real, Decimal)) for kind in set(map(type, array.flat)))
    )
    if not numeric or np.ma.is_masked(array):
        raise InvalidParameterError(
            f"{name} must hold only numbers, none of them missing; correct or leave out the others"
        )
    # Checked first, because 2**53 + 1 would round to the limit.
    if array.dtype.kind in "iuO" and array.size:
        largest = max(map(abs, array.flat)) if array.dtype.kind == "O" else int(array.max())
        if largest > _LARGEST_TOTAL:
            raise ValueError(f"{name}: {largest} is past the limit of 2**53; scale the counts down")
    return np.require(np.asarray(array), np.float64, ["C_CONTIGUOUS", "ALIGNED"])


@contextlib.contextmanager
def blaming(name: str) -> Iterator[None]:
    """Add the argument's name to the core's complaint about its values."""
    try:
        yield
    except CountError as error:
        raise ValueError(f"{name}: {error}") from None
