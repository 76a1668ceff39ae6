"""The one way in: from any number of containers to aligned columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.combined import combined
from partiscore._inputs.containers import (
    FOR_MEMBERS,
    Shape,
    check_shapes,
    is_array,
    naming,
    not_flat,
    read,
    to_host,
)
from partiscore._inputs.counts import Counts, read_counts
from partiscore._inputs.forms import Array, as_objects
from partiscore._inputs.groups import Groups
from partiscore._inputs.join import ids_of, join
from partiscore._inputs.labels import LabelColumn
from partiscore._inputs.lazy import computed
from partiscore._inputs.request import BY, Advice, Request, Sources
from partiscore._inputs.values import Mask
from partiscore._support.errors import ArgumentError
from partiscore._support.kinds import is_frame, is_pandas_frame, is_series

_FOR_SKLEARN = f"flatten it, or take the argmax of one-hot rows; {FOR_MEMBERS}"


class Columns(NamedTuple):
    """Flat columns of one length."""

    request: Request
    labels: dict[str, LabelColumn]
    weights: Counts | None = None
    shape: Shape = ()
    """Of the sources, if they were paired by position."""
    is_transposed: bool = False
    places: list[Array] | None = None
    """If they were joined by id, where each item of each source now lies."""
    unweighted: Mask | None = None
    """The items that the weights lack, if any. Each weighs 1, and must be dropped."""

    @property
    def n_items(self) -> int:
        return len(next(iter(self.labels.values())).column)

    def restore(self, values: Array, source: int) -> Array:
        """Put a value for each item into the order and shape of one source."""
        if self.places is not None:
            return values[self.places[source]]
        return values.reshape(self.shape, order="F" if self.is_transposed else "C")

    def is_flat_like(self, name: str) -> bool:
        """Whether `like_source` gives a column, and not an image or a dict."""
        return len(self.shape) < 2 and not isinstance(self.request.sources[name], (Mapping, Groups))

    def like_source(self, values: Array, name: str) -> Any:
        """The same, and under the source's index or ids if it has any."""
        values, source = (
            self.restore(values, list(self.labels).index(name)),
            self.request.sources[name],
        )
        if axes := self.request.own_axes.get(name):
            return values.transpose(axes)
        if is_series(source):
            values = np.asarray(values)
            return type(source)(values, index=source.index, name=source.name, copy=False)
        if isinstance(source, (Mapping, Groups)):
            ids = ids_of(source)
            ids = ids if isinstance(ids, list) else as_objects(ids)
            return dict(zip(ids, as_objects(values), strict=True))
        return values


def read_columns(request: Request) -> Columns:
    """Read the sources, and pair their items."""
    sources = dict(computed(request.sources))
    if request.align is None and not request.is_like_sklearn:
        check_indexes(sources, request.advice)
    weights = None if (name := request.weights_name) is None else (name, sources.pop(name))
    if request.align == "id":
        joined = join(sources, weights, request.n_sides or len(sources))
        columns = Columns(request, joined.labels, joined.weights, places=joined.places)
        columns = columns._replace(unweighted=joined.unweighted)
    else:
        columns = _by_position(request, sources, weights)
    if request.by_parts:
        columns.labels[BY] = combined([columns.labels.pop(name) for name in request.by_parts])
    return columns


def check_indexes(sources: Sources, advice: Advice) -> None:
    """Refuse Series whose indexes differ, since their positions may not be the same items."""
    indexes = [(name, x.index) for name, x in sources.items() if is_series(x) or is_pandas_frame(x)]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            both = f"{indexes[0][0]} and {name}"
            raise ArgumentError.of(both, "have different indexes", advice.for_indexes)


def _by_position(
    request: Request, sources: dict[str, Any], weights: tuple[str, Any] | None
) -> Columns:
    is_flat = request.is_like_sklearn
    hosted: dict[int, Any] = {}
    for name, source in sources.items():
        if len(getattr(source, "shape", ())) > 1 and is_array(source) and not is_frame(source):
            if id(source) not in hosted:
                with naming(name):
                    hosted[id(source)] = to_host(source)
            sources[name] = hosted[id(source)]
    everything = [*sources.values(), *(weights[1:] if weights else ())]
    # Any common order of the items will do, and this one needs no copy.
    is_transposed = all(
        isinstance(each, np.ndarray) and each.ndim > 1 and each.flags.f_contiguous
        for each in everything
    )

    def oriented(source: Any) -> Any:
        return source.T if is_transposed else source

    labels, shapes = {}, {}
    known: dict[int, tuple[LabelColumn, Shape]] = {}
    for name, source in sources.items():
        is_listed = is_flat and isinstance(source, (list, tuple))
        if is_listed and source and isinstance(source[0], tuple):
            raise not_flat(name, (len(source), len(source[0])), _FOR_SKLEARN)
        if id(source) not in known:
            known[id(source)] = read(oriented(source), name)
        labels[name], shape = known[id(source)]
        shapes[name] = shape = shape[::-1] if is_transposed else shape
        if is_flat and len(shape) != 1:
            raise not_flat(name, shape, _FOR_SKLEARN)
    counts = None
    if weights:
        counts, shape = read_counts(oriented(weights[1]), weights[0])
        shapes[weights[0]] = shape[::-1] if is_transposed else shape
    check_shapes(shapes)
    return Columns(request, labels, counts, shapes[name], is_transposed)
