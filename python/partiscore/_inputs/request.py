"""What a call asks to have counted: its sources of labels, and what to do with them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs import lookalikes
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.frames import EngineFrame, look_up
from partiscore._inputs.groups import Groups, as_groups, membership
from partiscore._inputs.policy import Policy
from partiscore._support.errors import InvalidParameterError
from partiscore._support.kinds import is_xarray
from partiscore._support.options import BOOLEAN
from partiscore._support.warn import PendingWarnings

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
WITH_MISSING = WITHOUT_OPTIONS._replace(for_missing=WITH_OPTIONS.for_missing)


class Request(NamedTuple):
    """Sources that have been recognised, but not yet read."""

    sources: Sources
    """The truth, the predictions, perhaps groups, and perhaps the weights."""
    policies: Mapping[str, Policy]
    """For each source of labels."""
    weights_name: str | None
    align: str | None
    advice: Advice
    is_like_sklearn: bool
    """Only flat labels then pass, and they pair by position."""
    n_sides: int | None = None
    """In a join, only the ids of this many first sources are items. By default, those of all."""
    own_axes: Mapping[str, list[int]] = {}
    """For each source whose named axes were put in another order, the order that undoes that."""
    progress: bool | None = False
    pending: PendingWarnings = PendingWarnings()
    """What only the sources as they were given could show."""
    frame: EngineFrame | None = None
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
        sides: tuple[str, str] = ("_true", "_pred"),
        weights_name: str = "sample_weight",
        is_like_sklearn: bool = False,
    ) -> Request:
        """`sides` ends the names of the options for the first source, and for the others."""
        align, weights = options.get("align"), options.get("sample_weight")
        first, other = (Policy.of(options, side, function) for side in sides)
        frame = None
        if (data := options.get("data")) is not None:
            named = labels if weights is None else {**labels, weights_name: weights}
            found, frame = look_up(data, named)
            labels, weights = {name: found[name] for name in labels}, found.get(weights_name)
            if frame and align is not None:
                way_out = "join in the engine, where a full join gives missing labels"
                raise InvalidParameterError.of("align", "does not apply to one frame", way_out)
        sources: dict[str, Any] = {}
        policies = {}
        for name, source in labels.items():
            own = other if sources else first
            is_grouping = name in (BY, "groups")
            policies[name] = Policy(missing=options.get("missing", "raise")) if is_grouping else own
            sources[name] = _recognise(source, name, is_like_sklearn)
        if weights is not None:
            sources[weights_name] = weights
        for name, source in () if is_like_sklearn else sources.items():
            if isinstance(source, (Groups, Mapping)):
                if align == "position":
                    raise ValueError(
                        f"{name} is keyed by id, which contradicts align='position'; "
                        "leave align out, or pass lists of labels"
                    )
                align = "id"
        progress = options.get("progress", False)
        BOOLEAN.or_none().check(function, "progress", progress)
        weighted = None if weights is None else weights_name
        pending = lookalikes.of_vertices(labels, is_joined=align == "id")
        request = cls(sources, policies, weighted, align, advice, is_like_sklearn)
        return _without_xarray(request._replace(progress=progress, pending=pending, frame=frame))

    @property
    def are_runs(self) -> bool:
        """Whether no source is the truth."""
        return not any(policy.side == "_true" for policy in self.policies.values())

    def each_prediction(self) -> Iterator[Request]:
        """The same request, for one prediction at a time."""
        truth, *others = self.policies
        groups = [BY] * (BY in others)
        for names in ([truth, name, *groups] for name in others if name != BY):
            sources = {n: x for n, x in self.sources.items() if n in (*names, self.weights_name)}
            yield self._replace(sources=sources, policies={n: self.policies[n] for n in names})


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
            raise ValueError(
                f"{first_name} and {name} have different coordinates; join them with "
                "xarray.align, or pair them in order by passing their .data"
            )
    sources = {**request.sources, **{name: array.data for name, array in named.items()}}
    return request._replace(sources=sources, own_axes=own_axes)
