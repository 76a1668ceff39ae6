"""What counts as labels. Each rule goes by type, by shape or by an exact test.

The manual's page on inputs has the same rules. Masks, covers, entities, memberships and matrices
are also checked by the calls that take them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from partiscore._inputs.axis import Axis
from partiscore._inputs.containers import FOR_MEMBERS, is_nested, shape_of, to_host
from partiscore._inputs.forms import Array, is_boolean
from partiscore._inputs.policy import Policy
from partiscore._inputs.values import Mask, has_infinity, kind_of
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import is_dask_frame, is_frame, is_series

SHORT_AXIS = range(2, 5)
"""The lengths of an axis that holds channels, or a few things side by side."""
_FOR_IMAGES = "if every entry is an item, pass image=True"
_ITEMS_AT_ONCE = 1 << 22


def check_finite(axis: Axis, name: str) -> None:
    if axis.may_be_real and has_infinity(axis.values):
        raise infinite_error(name)


def infinite_error(name: str) -> ArgumentError:
    way_out = "replace it with a finite one, or with NaN to mark it as missing"
    wording = "Input contains infinity. {} {}; {}"
    return ArgumentError.of(name, "has an infinite label", way_out, wording=wording)


def check_labels(axis: Axis, is_cluster: Mask, name: str, policy: Policy) -> None:
    """A fraction is no label, and a -1 that decides the answer needs a rule."""
    may_be_fraction = axis.may_be_real and not (policy.takes_fractions or axis.categories)
    if may_be_fraction and has_fraction(axis.values[is_cluster]):
        raise fraction_error(name)
    if policy.refuses_minus_one and (axis.is_among([-1, "-1"]) & is_cluster).any():
        raise minus_one_error(name, policy)


def has_fraction(values: Array) -> bool:
    if values.dtype.kind != "O":
        return values.dtype.kind == "f" and bool((values != np.floor(values)).any())
    return _has_fraction_among(values.tolist())


def _has_fraction_among(labels: list[Any]) -> bool:
    """Tuples are searched a level at a time, which needs no call for each."""
    types, reals = set(map(type, labels)), (float, np.floating)
    has_reals = any(issubclass(kind, reals) for kind in types)
    if has_reals and any(x % 1 > 0 for x in labels if isinstance(x, reals)):
        return True
    return any(issubclass(kind, tuple) for kind in types) and _has_fraction_among(
        [part for x in labels if isinstance(x, tuple) for part in x]
    )


def fraction_error(name: str) -> ArgumentError:
    way_out = (
        "for probabilities, take the argmax or use compare_memberships; for measurements, bin "
        "them; if they are labels, make them text or a category: in pandas, astype('category') "
        "keeps the gaps, which astype(str) does not"
    )
    return ArgumentError.of(name, "holds fractions, which are no labels", way_out, "fraction")


def minus_one_error(name: str, policy: Policy) -> ArgumentError:
    noise, ignore = f"noise{policy.side}", f"ignore{policy.side}"
    way_out = (
        f"pass {noise}=-1 if each such item stands alone, {ignore}=-1 to leave them out, or "
        f"{noise}=[] if -1 is a cluster"
    )
    return ArgumentError.of(
        name, "has the label -1, which may mean no cluster", way_out, "minus one"
    )


def check_switch(policy: Policy, holds_booleans: Callable[[], bool]) -> None:
    """True equals 1, so as a switch it would name a cluster."""
    for option, labels in (("noise", policy.noise), ("ignore", policy.ignore)):
        if any(map(is_boolean, labels)) and not holds_booleans():
            way_out = "name the label, such as -1, or [] if there is none"
            raise InvalidParameterError.of(
                option + policy.side, "is a switch, not a label", way_out
            )


def check_image(source: object, name: str, is_mask: bool = False) -> None:
    """Only an array is an image, and only if none of its axes is short."""
    if is_frame(source) or not (is_nested(source) or getattr(source, "ndim", 1) > 1):
        return
    if is_dask_frame(source) and len(source.columns) > 1:
        raise ArgumentError.of(name, "is a frame, not a label for each item", "pick a column")
    shape = (1, 1) if is_dask_frame(source) else shape_of(source)
    axes = [length for length in shape if length != 1]
    if len(axes) < 3 if is_mask else len(shape) < 2:
        return
    if is_nested(source):
        way_out = (
            f"{FOR_MEMBERS}; for one-hot rows, take the argmax; for several runs, use "
            f"compare_many; {_FOR_IMAGES}"
        )
        raise ArgumentError.of(
            name, "is a nested list, not a label for each item", way_out, "image"
        )
    if len(axes) > 1 and any(length in SHORT_AXIS for length in axes):
        problem = f"has the shape {shape}, whose short axis may hold channels or several columns"
        for_batches = "for several images, pass list(batch); " if is_mask else ""
        way_out = (
            f"pass one column or channel, or the argmax of classes; {for_batches}{_FOR_IMAGES}"
        )
        raise ArgumentError.of(name, problem, way_out, "image")


def check_one_hot(source: Any, sizes: Array | None, name: str, is_mask: bool) -> None:
    """For a source of at most two labels. Their `sizes`, if known, clear nearly every image."""
    if getattr(source, "ndim", 1) < 2 or is_dask_frame(source):
        return
    shape = tuple(source.shape)
    axes = [axis for axis, length in enumerate(shape) if length > 1]
    for axis in axes if len(axes) >= (3 if is_mask else 2) else ():
        if sizes is not None and math.prod(shape) // shape[axis] not in sizes:
            continue
        line = source[tuple(slice(None if each == axis else 1) for each in range(len(shape)))]
        across = next(each for each in axes if each != axis)
        if _is_one_hot(to_host(line), axis) and all(
            _is_one_hot(part, axis) for part in slabs(source, across)
        ):
            way_out = f"take argmax(axis={axis}) for one label an item; {_FOR_IMAGES}"
            raise ArgumentError.of(name, f"is one-hot along axis {axis}", way_out, "image")


def _is_one_hot(array: Array, axis: int) -> bool:
    if array.dtype.kind not in "biuf":
        return False
    return bool(((array == 1).sum(axis) == 1).all() and ((array == 0) | (array == 1)).all())


def slabs(source: Any, axis: int = 0) -> Iterator[Array]:
    """An array that may not fit in memory, in parts along one axis."""
    length = source.shape[axis]
    step = max(1, _ITEMS_AT_ONCE * length // max(math.prod(source.shape), 1))
    for start in range(0, length, step):
        yield to_host(source[(*[slice(None)] * axis, slice(start, start + step))])


def check_tuples(axes: Mapping[str, Axis], n_items: float) -> None:
    """Tuples that never repeat are no labels."""
    if len(axes) > 1 and n_items and all(are_unique_tuples(x, n_items) for x in axes.values()):
        way_out = f"{FOR_MEMBERS}; if they are labels, convert each with str"
        raise ArgumentError.of(
            " and ".join(list(axes)[:2]), "are tuples that never repeat", way_out
        )


def are_unique_tuples(axis: Axis, n_items: float) -> bool:
    if len(axis) != n_items or axis.categories or not axis.may_be_real:
        return False
    return all(isinstance(label, tuple) for label in axis.values)


def check_one_grouping(by: object) -> None:
    if is_frame(by) or is_nested(by):
        way_out = "pass one column or, for several, their frame as data= and their names as by"
        raise ArgumentError.of("by", "is a frame or a nested list", way_out)


def check_runs(labelings: object, name: str) -> None:
    """An array has a run in each row, but a frame's `to_numpy()` has one in each column."""
    shape: tuple[int, ...] = getattr(labelings, "shape", ())
    if len(shape) == 2 and shape[0] > shape[1]:
        way_out = f"pass {name}.T if each column is a run, or list({name}) if each row is"
        raise ArgumentError.of(name, f"has more rows than columns, {tuple(shape)}", way_out)


def check_levels(sources: Mapping[str, Any]) -> None:
    """pandas joins the levels of indexes by name, but compares and assigns them in order."""
    first: dict[frozenset[Any], tuple[str, list[Any]]] = {}
    for name, source in sources.items():
        if is_series(source) and len(levels := list(source.index.names)) > 1:
            other, order = first.setdefault(frozenset(levels), (name, levels))
            if levels != order and len(levels) == len(order):
                problem = "have the levels of their indexes in different orders"
                way_out = f"call reorder_levels({order}) on the second"
                raise ArgumentError.of(f"{other} and {name}", problem, way_out)


def check_coordinates(arrays: Mapping[str, Any], sources: Mapping[str, Any]) -> None:
    """The coordinates of a flat xarray are ids, as the index of a Series is."""
    series = {name: x for name, x in sources.items() if is_series(x)}
    for (name, array), (other, own) in itertools.product(arrays.items(), series.items()):
        index = getattr(array, "indexes", {}).get(array.dims[0]) if array.ndim == 1 else None
        if index is not None and not index.equals(own.index):
            way_out = f"pass {name}.to_series() to join by id, or {name}.data to pair in order"
            raise ArgumentError.of(f"{name} and {other}", "have different ids", way_out)


def check_id_types(names: Sequence[str], examples: Sequence[Any]) -> None:
    """For two sides that share no id, given an id of each."""
    if _kinds_in(examples[0]) != _kinds_in(examples[1]):
        problem = f"have ids of different types, such as {examples[0]!r} and {examples[1]!r}"
        raise ArgumentError.of(" and ".join(names), problem, "convert both to one type")


def _kinds_in(own_id: object) -> object:
    return tuple(map(_kinds_in, own_id)) if isinstance(own_id, tuple) else kind_of(type(own_id))


def no_items_error() -> ArgumentError:
    way_out = (
        "check that the labels are not empty, the options and the weights with which they were "
        "counted, and that both sides use the same ids"
    )
    problem = "are left to score: there were none, or every one was dropped or has no weight"
    return ArgumentError.of("no items", problem, way_out, "nothing left")
