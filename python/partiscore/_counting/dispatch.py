"""Chooses where the sources are counted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from partiscore._counting.blocks import count_blocks, shape_of, wants_blocks
from partiscore._counting.dask import count_dask, wants_dask
from partiscore._counting.device import condensed
from partiscore._counting.labelled import Labelled
from partiscore._counting.policy import Policy
from partiscore._counting.sums import add
from partiscore._counting.tables import count_columns, doubt_measurements
from partiscore._inputs.containers import Shape
from partiscore._inputs.door import Request, Sources, enter
from partiscore._inputs.suspects import Doubts


def count_request(request: Request, policies: Sequence[Policy]) -> Labelled:
    """The table of two sources of labels. Whatever is doubtful about them is warned of."""
    sources = request.sources
    if wants_dask(request):
        counted = count_dask(request, _counter_of_parts(request, policies), add)
    elif request.align != "id" and any(map(wants_blocks, sources.values())):
        counted = count_blocks(sources, _counter_of_parts(request, policies))
    else:
        counted = count_columns(enter(condensed(request)), policies, request.caller)
    doubts_of(counted, list(sources)).warn()
    return replace(counted, doubts=Doubts())


def doubts_of(counted: Labelled, names: Sequence[str]) -> Doubts:
    """Those of its parts, and those that only a finished table can raise."""
    doubts, table = counted.doubts, counted.table
    for axis, name in zip(counted.axes, names, strict=False):
        doubts |= doubt_measurements(
            axis, table.stored() if table.fractional else table.total, name
        )
    return doubts


def _counter_of_parts(request: Request, policies: Sequence[Policy]) -> partial[Labelled]:
    first = next(iter(request.sources.values()))
    shape = shape_of(first) if getattr(first, "ndim", 1) > 1 else ()
    return partial(_count_part, request._replace(sources={}), policies, shape)


def _count_part(
    request: Request, policies: Sequence[Policy], whole: Shape, part: Sources
) -> Labelled:
    columns = enter(request._replace(sources=part))
    if len(columns.shape) > 1 and columns.shape[-1:] != whole[-1:]:
        # The edge of a volume can have the shape of a colour image.
        columns = columns._replace(doubts=Doubts())
    return count_columns(columns, policies, request.caller)
