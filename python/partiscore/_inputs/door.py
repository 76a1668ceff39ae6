"""The one way in: from any number of containers to aligned columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs import suspects
from partiscore._inputs.containers import Shape, check_shapes, is_frame, naming, read, to_host
from partiscore._inputs.counts import Counts, read_counts
from partiscore._inputs.forms import Array
from partiscore._inputs.groups import Groups, as_groups, membership
from partiscore._inputs.join import join
from partiscore._inputs.labels import Labels
from partiscore._inputs.lazy import computed
from partiscore._inputs.pandas import is_series
from partiscore._inputs.suspects import Doubts
from partiscore._support.extras import is_instance

Sources = Mapping[str, Any]
"""Containers under the names of their arguments."""


class Caller(NamedTuple):
    """What a kind of function takes, and so which ways out its errors may name."""

    for_missing: str
    for_indexes: str
    is_like_sklearn: bool = False
    """Only flat labels then pass, and they pair by position."""


WITH_OPTIONS = Caller(
    "choose missing='drop', 'label' or 'singletons'",
    "pass align='id' to join them by index, or align='position' to pair them in order",
)
WITH_TABLE = Caller(
    "leave them out, or score Contingency(labels_true, labels_pred, missing='drop')",
    "score Contingency(labels_true, labels_pred, align='id') to join them by index, or pass "
    "their values as arrays to pair them in order",
)
WITHOUT_OPTIONS = Caller(
    "leave those items out, or give them a label",
    "join them by id with pandas.concat(axis=1), or pair them in order with to_numpy()",
)
WITH_MISSING = WITHOUT_OPTIONS._replace(for_missing=WITH_OPTIONS.for_missing)
LIKE_SKLEARN = WITH_TABLE._replace(is_like_sklearn=True)


class Request(NamedTuple):
    """Sources that have been recognised, but not yet read."""

    sources: Sources
    """The labels, and then perhaps the weights."""
    weights_name: str | None
    align: str | None
    caller: Caller
    n_sides: int | None = None
    """In a join, only the ids of this many first sources are items. By default, those of all."""
    own_axes: Mapping[str, list[int]] = {}
    """For each source whose named axes were put in another order, the order that undoes that."""

    @classmethod
    def of(
        cls,
        labels: Sources,
        caller: Caller,
        align: str | None = None,
        weights: Any = None,
        weights_name: str = "sample_weight",
    ) -> Request:
        sources = {name: _recognise(source, name, caller) for name, source in labels.items()}
        if weights is not None:
            sources[weights_name] = weights
        for name, source in () if caller.is_like_sklearn else sources.items():
            if isinstance(source, (Groups, Mapping)):
                if align == "position":
                    raise ValueError(
                        f"{name} is keyed by id, which contradicts align='position'; "
                        "leave align out, or pass lists of labels"
                    )
                align = "id"
        request = cls(sources, None if weights is None else weights_name, align, caller)
        return _without_xarray(request)


class Columns(NamedTuple):
    """Flat columns of one length."""

    labels: list[Labels]
    names: list[str]
    weights: Counts | None = None
    weights_name: str | None = None
    doubts: Doubts = Doubts()
    shape: Shape = ()
    """Of the sources, if they were paired by position."""
    is_transposed: bool = False
    places: list[Array] | None = None
    """If they were joined by id, where each item of each source now lies."""

    def restore(self, values: Array, source: int) -> Array:
        """Put a value for each item into the order and shape of one source."""
        if self.places is not None:
            return values[self.places[source]]
        return values.reshape(self.shape, order="F" if self.is_transposed else "C")


def enter(request: Request) -> Columns:
    """Read the sources, and pair their items."""
    sources = dict(computed(request.sources))
    weights_name, is_flat = request.weights_name, request.caller.is_like_sklearn
    if request.align is None and not is_flat:
        check_indexes(sources, request.caller)
    weights = None if weights_name is None else (weights_name, sources.pop(weights_name))
    if request.align == "id":
        joined = join(sources, weights, request.n_sides or len(sources))
        doubts = joined.doubts | suspects.of_sources(sources, ())
        return Columns(
            joined.labels, list(sources), joined.weights, weights_name, doubts, places=joined.places
        )
    return _by_position(sources, weights, is_flat)


def _recognise(source: Any, name: str, caller: Caller) -> Any:
    if isinstance(source, (np.ndarray, Groups)):
        return source
    if (labels := membership(source)) is not None:
        return labels
    return source if caller.is_like_sklearn else as_groups(source, name) or source


def _without_xarray(request: Request) -> Request:
    """An array with named axes is paired by those names, as its own library would."""
    named = {
        n: s
        for n, s in request.sources.items()
        if is_instance(s, "xarray", "DataArray", "Variable")
    }
    if not named:
        return request
    (first_name, first), *_ = named.items()
    own_axes = {}
    for name, array in named.items() if request.align != "position" else ():
        if set(array.dims) == set(first.dims):
            named[name] = array.transpose(*first.dims)
            own_axes[name] = list(map(first.dims.index, array.dims))
        indexes = [getattr(each, "indexes", {}) for each in (first, array)]
        shared = () if request.caller.is_like_sklearn else indexes[0].keys() & indexes[1].keys()
        if not all(indexes[0][axis].equals(indexes[1][axis]) for axis in shared):
            raise ValueError(
                f"{first_name} and {name} have different coordinates; join them with "
                "xarray.align, or pair them in order by passing their .data"
            )
    sources = {**request.sources, **{name: array.data for name, array in named.items()}}
    return request._replace(sources=sources, own_axes=own_axes)


def check_indexes(sources: Sources, caller: Caller) -> None:
    """Refuse Series whose indexes differ, since their positions may not be the same items."""
    indexes = [(name, source.index) for name, source in sources.items() if is_series(source)]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise ValueError(
                f"{indexes[0][0]} and {name} have different indexes; {caller.for_indexes}"
            )


def _by_position(
    sources: dict[str, Any], weights: tuple[str, Any] | None, is_flat: bool
) -> Columns:
    hosted: dict[int, Any] = {}
    for name, source in sources.items():
        if (
            len(getattr(source, "shape", ())) > 1
            and not is_frame(source)
            and hasattr(source, "__array__")
        ):
            with naming(name):
                sources[name] = hosted[id(source)] = (
                    hosted[id(source)] if id(source) in hosted else to_host(source)
                )
    everything = [*sources.values(), *(weights[1:] if weights else ())]
    # Any common order of the items will do, and this one needs no copy.
    is_transposed = all(
        isinstance(each, np.ndarray) and each.ndim > 1 and each.flags.f_contiguous
        for each in everything
    )

    def oriented(source: Any) -> Any:
        return source.T if is_transposed else source

    labels, shapes = [], {}
    known: dict[int, tuple[Labels, Shape]] = {}
    for name, source in sources.items():
        if (
            is_flat
            and isinstance(source, (list, tuple))
            and source
            and isinstance(source[0], tuple)
        ):
            raise _not_flat(name, (len(source), len(source[0])), source)
        if id(source) not in known:
            known[id(source)] = read(oriented(source), name)
        column, shape = known[id(source)]
        shapes[name] = shape = shape[::-1] if is_transposed else shape
        if is_flat and len(shape) != 1:
            raise _not_flat(name, shape, source)
        labels.append(column)
    counts, weights_name = None, None
    if weights:
        weights_name = weights[0]
        counts, shape = read_counts(oriented(weights[1]), weights_name)
        shapes[weights_name] = shape[::-1] if is_transposed else shape
    check_shapes(shapes)
    doubts = Doubts() if is_flat else suspects.of_sources(sources, shapes[name])
    return Columns(labels, list(sources), counts, weights_name, doubts, shapes[name], is_transposed)


def _not_flat(name: str, shape: Shape, source: Any) -> ValueError:
    advice = "flatten it, or use Contingency"
    if suspects.looks_like_members(source):
        advice = "if it lists the members of each cluster, use Contingency.from_groups"
    return ValueError(f"{name} must be 1D: shape is {shape!r}; {advice}")
