"""The reader for each kind of container that holds labels."""

from __future__ import annotations

import contextlib
import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import replace
from typing import Any

import numpy as np

from partiscore._inputs.arrow import from_arrow, is_arrow
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.forms import Array, as_objects, with_gaps
from partiscore._inputs.labels import (
    Categories,
    LabelColumn,
    NestedLabelsError,
    from_array,
    from_objects,
)
from partiscore._inputs.pandas import from_pandas
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import (
    is_category_type,
    is_cupy_array,
    is_frame,
    is_masked_array,
    is_pandas_column,
    is_pyarrow_dictionary_type,
    is_series,
    is_torch_tensor,
)

Shape = tuple[int, ...]
Read = tuple[LabelColumn, Shape]
Reader = Callable[[Any], Read | None]

FOR_MEMBERS = "if these are the members of each cluster, pass sets or use Contingency.from_groups"
_DLPACK_CPU = 1

_READERS: list[tuple[Callable[[object], bool], Reader]] = []


def _reads(accepts: Callable[[object], bool]) -> Callable[[Reader], Reader]:
    """Register a reader. They are tried in order, and one that gives None leaves it to the next."""

    def register(reader: Reader) -> Reader:
        _READERS.append((accepts, reader))
        return reader

    return register


def read(source: object, name: str) -> Read:
    """The labels in row-major order, and their shape."""
    if type(source) is np.ndarray and source.ndim == 1 and source.dtype.kind in "iu":
        return from_array(source), source.shape  # a consensus may have thousands of these
    refuse_engine(source, name)
    if is_frame(source):
        way_out = "pick one of its columns or, if they hold probabilities, use compare_memberships"
        raise ArgumentError.of(name, f"must be 1D: shape is {source.shape!r}", way_out)
    with naming(name):
        for accepts, reader in _READERS:
            if accepts(source) and (found := reader(source)):
                return found
    raise _not_array_like(source, name)


@_reads(lambda source: isinstance(source, np.ndarray))
def _read_numpy(array: Array) -> Read | None:
    if not array.ndim:
        return None
    has_mask = is_masked_array(array) and np.ma.is_masked(array)
    mask = np.ma.getmaskarray(array).reshape(-1) if has_mask else None
    return from_array(np.asarray(array).reshape(-1), mask), array.shape


@_reads(is_pandas_column)
def _read_pandas(source: Any) -> Read:
    return _flat(from_pandas(source), source)


@_reads(is_arrow)
def _read_arrow(source: Any) -> Read | None:
    if (labels := from_arrow(source)) is None and not hasattr(source, "__array__"):
        raise TypeError("its Arrow type is not one of labels; pass a column of numbers or strings")
    return None if labels is None else _flat(labels, source)


@_reads(lambda source: isinstance(source, range))
def _read_range(source: range) -> Read | None:
    with contextlib.suppress(OverflowError):
        return _read_numpy(np.fromiter(source, np.int64, len(source)))
    return None


@_reads(lambda x: isinstance(x, (Sequence, ValuesView)) and not isinstance(x, (str, bytes)))
def _read_sequence(source: Any) -> Read:
    items = source if type(source) is list else list(source)
    if not is_nested(items):
        return from_objects(items), (len(items),)
    # As objects, since NumPy would merge labels to find one type for them.
    array = np.array(unnested(items), dtype=object)
    return from_objects(array.reshape(-1)), array.shape


@_reads(lambda source: True)
def _read_tensor(source: Any) -> Read | None:
    return _read_numpy(to_host(source))


def _flat(labels: LabelColumn, source: Any) -> Read:
    dtype = getattr(source, "dtype", None)
    if is_category_type(dtype):
        categories = Categories(dtype.categories, getattr(dtype, "ordered", True), dtype)
        labels = replace(labels, categories=categories)
    elif not is_series(source) and is_pyarrow_dictionary_type(getattr(source, "type", None)):
        labels = replace(labels, categories=Categories())
    return labels, (len(labels.column),)


def is_array(item: object) -> bool:
    return hasattr(item, "__array__") and not isinstance(item, np.generic)


def is_nested(source: object) -> bool:
    """Whether this is a sequence of lists or of arrays."""
    if not isinstance(source, (list, tuple)) or not source:
        return False
    return isinstance(source[0], list) or is_array(source[0])


def shape_of(source: Any) -> Shape:
    """Without reading it."""
    if hasattr(source, "shape"):
        return tuple(source.shape)
    if is_nested(source):
        return (len(source), *shape_of(source[0]))
    return (len(source),) if hasattr(source, "__len__") else ()


def listed(source: Any, name: str) -> Any:
    """An array, a tensor or a column as nested lists that lose nothing. A gap becomes None."""
    if getattr(source, "ndim", None) == 0 and not isinstance(source, np.generic):
        return listed(to_host(source).reshape(1), name)[0]
    if type(source) is np.ndarray and source.dtype.kind not in "mM":
        return source.tolist()
    labels, shape = read(source, name)
    return as_objects(with_gaps(*labels.per_item())).reshape(shape).tolist()


def unnested(item: Any) -> Any:
    """Nested lists in which every array has become lists too."""
    if is_array(item):
        return listed(item, "an inner array")
    return [unnested(x) for x in item] if isinstance(item, list) and is_nested(item) else item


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


def check_shapes(shapes: Mapping[str, Shape]) -> None:
    (first, expected), *others = shapes.items()
    for name, shape in others:
        if shape == expected:
            continue
        both = f"{first} and {name}"
        if len(shape) == len(expected) == 1:
            wording = "Found input variables with inconsistent numbers of samples: {1}; {0} {2}"
            lengths = f"[{expected[0]}, {shape[0]}]"
            raise ArgumentError.of(both, lengths, "need one entry for each item", wording=wording)
        way_out = "they must be equal, so take the argmax of one-hot or soft assignments"
        if [x for x in shape if x != 1] == [x for x in expected if x != 1]:
            way_out = "they must be equal, so drop the axes of length 1 with squeeze()"
        raise ArgumentError.of(first, f"has shape {expected} and {name} {shape}", way_out)


def not_flat(name: str, shape: Shape, way_out: str = "flatten it") -> ArgumentError:
    return ArgumentError.of(name, f"must be 1D: shape is {shape!r}", way_out)


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Add the argument's name to a complaint about what it holds."""
    try:
        yield
    except (TypeError, NestedLabelsError) as error:
        way_out = f"give one hashable label for each item; {FOR_MEMBERS}"
        problem = f"cannot be read as labels: {error}"
        raise InvalidParameterError.of(name, problem, way_out) from error
    except ValueError as error:
        if type(error) is not ValueError:
            raise
        raise ArgumentError.of(name, f"cannot be read: {error}") from error


def _not_array_like(source: object, name: str) -> InvalidParameterError:
    way_out = ""
    if isinstance(source, Mapping):
        way_out = "To join labels by id, use Contingency or compare."
    elif hasattr(source, "communities"):
        way_out = "To score communities, use Contingency or compare."
    elif isinstance(source, (Set, Iterator)):
        way_out = "Pass a list, in the order of the items."
    elif isinstance(source, str):
        way_out = "To name a column of labels, pass its frame as data= to a call such as compare."
    problem = f"must be an array-like. Got {reprlib.repr(source)} instead."
    return InvalidParameterError.of(name, problem, way_out, wording="The {!r} parameter {} {}")
