"""The one way from a request to its tables, wherever the labels lie."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from partiscore._counting.blocks import count_blocks, shape_of, wants_blocks
from partiscore._counting.dask import count_dask, wants_dask
from partiscore._counting.device import condensed
from partiscore._counting.engine import fetch_cells
from partiscore._counting.labelled import Axis, LabelledTable
from partiscore._counting.sums import add, distinct
from partiscore._counting.tables import Batch, count_columns
from partiscore._inputs.columns import read_columns
from partiscore._inputs.containers import Shape
from partiscore._inputs.lazy import computed
from partiscore._inputs.lookalikes import check_measurements
from partiscore._inputs.request import Request, Sources
from partiscore._support.warn import PendingWarnings


def count(request: Request) -> LabelledTable:
    """The table of two sources of labels."""
    (batch,) = count_batches(request)
    return batch.tables[0]


def count_batches(request: Request) -> Iterator[Batch]:
    """The table of each prediction."""
    return warning_of_mistakes(_where_they_lie(request), request)


def warning_of_mistakes(batches: Iterable[Batch], request: Request) -> Iterator[Batch]:
    """The same batches. After the last, whatever looks like a mistake is warned of."""
    truth, *predictions = request.policies
    names, pending = iter(predictions), PendingWarnings()
    for batch in batches:
        for counted, name in zip(batch.tables, names, strict=False):
            found, table = counted.pending, counted.table
            for axis, own in zip(counted.axes, (truth, name), strict=True):
                if axis.may_be_real and not request.is_like_sklearn:
                    n_items = table.stored() if table.fractional else table.total
                    found |= check_measurements(axis.values, n_items, own)
            pending |= found.about_one_table()
        yield batch
    pending.warn()


def _where_they_lie(request: Request) -> Iterable[Batch]:
    if request.frame:
        return (x for each in request.each_prediction() for x in _of_engine(each))
    if not request.is_like_sklearn:
        if wants_dask(request):
            return [count_dask(request, _counter_of_parts(request), _add)]
        if request.align != "id" and any(map(wants_blocks, request.sources.values())):
            return [count_blocks(request, _counter_of_parts(request), _add)]
    return _in_memory(condensed(request))


def _of_engine(request: Request) -> Iterator[Batch]:
    for batch in _in_memory(fetch_cells(request)):
        # A query that found no rows is no perfect score.
        yield batch._replace(tables=[replace(each, had_items=True) for each in batch.tables])


def _in_memory(request: Request, whole: Shape = ()) -> Iterator[Batch]:
    """`whole` is the shape of the volume that the sources are a part of, if they are."""
    requests: Iterable[Request] = [request]
    if request.align == "id":
        # An id that only one prediction has is no item of the others, so each has its own join.
        requests = request._replace(sources=computed(request.sources), n_sides=2).each_prediction()
    for columns in map(read_columns, requests):
        if whole and columns.shape[-1:] != whole[-1:]:
            # The edge of a volume can have the shape of a colour image.
            columns = columns._replace(pending=PendingWarnings())
        yield from count_columns(columns)


def _counter_of_parts(request: Request) -> Callable[[Sources], Batch]:
    first = next(iter(request.sources.values()))
    shape = shape_of(first) if getattr(first, "ndim", 1) > 1 else ()
    return partial(_count_part, request._replace(sources={}), shape)


def _count_part(request: Request, whole: Shape, part: Sources) -> Batch:
    batches = list(_in_memory(request._replace(sources=part), whole))
    return Batch([table for batch in batches for table in batch.tables], _all_groups(batches))


def _add(parts: list[Batch]) -> Batch:
    tables = zip(*(part.tables for part in parts), strict=True)
    return Batch(list(map(add, tables)), _all_groups(parts))


def _all_groups(batches: Sequence[Batch]) -> Axis | None:
    groups = [batch.groups for batch in batches if batch.groups is not None]
    return distinct(groups) if groups else None
