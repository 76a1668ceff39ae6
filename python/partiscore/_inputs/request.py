"""What a call asks to have counted: its sources of labels, and what to do with them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.contract import (
    check_coordinates,
    check_image,
    check_levels,
    check_one_grouping,
)
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.frames import Frame
from partiscore._inputs.groups import Groups, as_groups, membership
from partiscore._inputs.policy import Policy
from partiscore._inputs.vertices import by_vertex_names
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.kinds import is_xarray
from partiscore._support.options import BOOLEAN, invalid
from partiscore._support.threadpoolctl import announce_threads

Sources = Mapping[str, Any]
"""Containers under the names of their arguments."""

BY = "by"
"""The name of the source that puts the items into groups."""


class Advice(NamedTuple):
    """The ways out that a kind of function has, and that its errors may name."""

    for_missing: str
    for_indexes: str


WITH_OPTIONS = Advice(
    "choose missing='drop', 'label' or 'singletons'",
    "pass align='id' to join them by index, or align='position' to pair them in order",
)
WITH_TABLE = Advice(
    "leave them out, or score Contingency(labels_true, labels_pred, missing='drop')",
    "score Contingency(labels_true, labels_pred, align='id') to join them by index, or pass "
    "their values as arrays to pair them in order",
)
WITHOUT_OPTIONS = Advice(
    "leave those items out, or give them a label",
    "join them by id with pandas.concat(axis=1), or pair them in order with to_numpy()",
)

TWO_SIDES, RUNS = ("_true", "_pred"), ("", "")
"""What ends the names of the options for the first source, and for the others."""


class Request(NamedTuple):
    """Sources that have been recognised, but not yet read."""

    sources: Sources
    """The truth, the predictions, perhaps groups, and perhaps the weights."""
    policies: dict[str, Policy]
    """For each source of labels."""
    weights_name: str | None
    align: str | None
    advice: Advice
    is_like_sklearn: bool
    """Only flat labels then pass, and they pair by position."""
    is_image: bool = False
    """Whether every entry is known to be an item."""
    is_mask: bool = False
    by_parts: tuple[str, ...] = ()
    """The sources that stand in for `BY`, where the groups are tuples."""
    n_sides: int | None = None
    """In a join, only the ids of this many first sources are items. By default, those of all."""
    own_axes: Mapping[str, list[int]] = {}
    """For each source whose named axes were put in another order, the order that undoes that."""
    progress: bool | None = False
    frame: Frame | None = None
    """One in an engine. The sources are then positions among its columns."""
    for_many_cells: str = "score it with compare(..., data=), which fetches only a summary"
    """The way out, if the engine holds more cells than may be fetched."""

    @classmethod
    def of(
        cls,
        labels: Sources,
        options: Mapping[str, Any] = {},
        function: str = "Contingency",
        advice: Advice = WITH_OPTIONS,
        *,
        sides: tuple[str, str] = TWO_SIDES,
        weights_name: str = "sample_weight",
        needs_rule: bool = False,
        is_like_sklearn: bool = False,
        is_mask: bool = False,
    ) -> Request:
        """`needs_rule` says that a -1 would decide the answer."""
        announce_threads()
        progress, is_image = options.get("progress", False), options.get("image", False)
        BOOLEAN.or_none().check(function, "progress", progress)
        BOOLEAN.check(function, "image", is_image)
        first, other = (Policy.of(options, side, function, needs_rule) for side in sides)
        if is_like_sklearn:
            first = other = Policy(takes_fractions=True)
        policies = {name: other if index else first for index, name in enumerate(labels)}
        for name in policies.keys() & (BY, "groups"):
            policies[name] = Policy(missing=options.get("missing", "raise"), takes_fractions=True)

        weights, align = options.get("sample_weight"), options.get("align")
        given = dict(labels) if weights is None else {**labels, weights_name: weights}
        weighted = None if weights is None else weights_name
        request = cls(given, policies, weighted, align, advice, is_like_sklearn, is_image, is_mask)
        request = request._replace(progress=progress)
        if (data := options.get("data")) is not None:
            request = _looked_up(request, Frame.of(data), function)
        elif BY in labels and not is_image:
            check_one_grouping(labels[BY])
        return request if request.frame else _without_xarray(_recognised(request))

    def each_prediction(self) -> Iterator[Request]:
        """The same request, for one prediction at a time."""
        truth, *others = self.policies
        groups = [name for name in others if name == BY]
        for prediction in (name for name in others if name != BY):
            names = [truth, prediction, *(self.by_parts or groups), self.weights_name]
            yield self._replace(
                sources={name: self.sources[name] for name in names if name is not None},
                policies={name: self.policies[name] for name in (truth, prediction, *groups)},
            )


def _looked_up(request: Request, frame: Frame, function: str) -> Request:
    """With columns in place of their names."""
    names, parts = dict(request.sources), {}
    if isinstance(names.get(BY), list):
        parts = {f"{BY}[{i}]": name for i, name in enumerate(names.pop(BY))}
        if not parts:
            raise invalid(function, BY, "the name of a column, or a list of them", [])
    if frame.engine and request.align is not None:
        way_out = "join in the engine, where a full join gives missing labels"
        raise InvalidParameterError.of("align", "does not apply to one frame", way_out)
    sources = {argument: frame.column(name, argument) for argument, name in (names | parts).items()}
    in_engine = frame if frame.engine else None
    return request._replace(sources=sources, by_parts=tuple(parts), frame=in_engine)


def _recognised(request: Request) -> Request:
    """With each clustering as labels or as groups, and with the way to pair the items."""
    if all(type(x) is np.ndarray and x.ndim == 1 for x in request.sources.values()):
        return request
    given = {name: x for name, x in request.sources.items() if name != request.weights_name}
    found = {name: _recognise(x, name, request.is_like_sklearn) for name, x in given.items()}
    if request.is_like_sklearn:
        return request._replace(sources={**request.sources, **found})
    if request.align != "position":
        check_levels(request.sources)
        found |= by_vertex_names(given, found)
    for name, source in () if request.is_image else found.items():
        check_image(source, name, request.is_mask)
    sources, align = {**request.sources, **found}, request.align
    for name, source in sources.items():
        if isinstance(source, (Groups, Mapping)):
            if align == "position":
                problem = "is keyed by id, which contradicts align='position'"
                raise ArgumentError.of(name, problem, "leave align out, or pass lists of labels")
            align = "id"
    return request._replace(sources=sources, align=align)


def _recognise(source: Any, name: str, is_like_sklearn: bool) -> Any:
    if isinstance(source, (np.ndarray, Groups)):
        return source
    refuse_engine(source, name)
    if isinstance(source, Iterator) and not is_like_sklearn:
        # Sets have no order to lose. Any other iterator is refused when it is read.
        return as_groups(list(source), name) or source
    if (labels := membership(source)) is not None:
        return labels
    return source if is_like_sklearn else as_groups(source, name) or source


def _without_xarray(request: Request) -> Request:
    """An array with named axes is paired by those names, as its own library would."""
    named = {n: s for n, s in request.sources.items() if is_xarray(s)}
    if not named:
        return request
    (first_name, first), *_ = named.items()
    own_axes = {}
    for name, array in named.items() if request.align != "position" else ():
        if set(array.dims) == set(first.dims):
            named[name] = array.transpose(*first.dims)
            own_axes[name] = list(map(first.dims.index, array.dims))
        indexes = [getattr(each, "indexes", {}) for each in (first, array)]
        shared = () if request.is_like_sklearn else indexes[0].keys() & indexes[1].keys()
        if not all(indexes[0][axis].equals(indexes[1][axis]) for axis in shared):
            way_out = "join them with xarray.align, or pair them in order by passing their .data"
            raise ArgumentError.of(
                f"{first_name} and {name}", "have different coordinates", way_out
            )
    if request.align is None and not request.is_like_sklearn:
        check_coordinates(named, request.sources)
    sources = {**request.sources, **{name: array.data for name, array in named.items()}}
    return request._replace(sources=sources, own_axes=own_axes)
