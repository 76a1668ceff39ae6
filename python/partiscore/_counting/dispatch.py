"""The way from a request to its tables, wherever the labels lie."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from partiscore._counting.blocks import count_blocks, wants_blocks
from partiscore._counting.dask import count_dask, wants_dask
from partiscore._counting.device import condensed
from partiscore._counting.engine import fetch_cells
from partiscore._counting.labelled import LabelledTable
from partiscore._counting.sums import add, distinct
from partiscore._counting.tables import Batch, count_columns
from partiscore._inputs.axis import Axis
from partiscore._inputs.columns import read_columns
from partiscore._inputs.contract import check_one_hot, check_tuples
from partiscore._inputs.lazy import computed
from partiscore._inputs.request import Request, Sources


def count(request: Request) -> LabelledTable:
    """The table of two sources of labels."""
    (batch,) = count_batches(request)
    return batch.tables[0]


def count_batches(request: Request) -> Iterator[Batch]:
    """The table of each prediction."""
    truth, *predictions = request.policies
    names = iter(predictions)
    for batch in _where_they_lie(request):
        for counted, name in zip(batch.tables, names, strict=False):
            check_table(counted, (truth, name), request)
        yield batch


def check_table(counted: LabelledTable, names: Iterable[str], request: Request) -> None:
    """The rules that no part of the labels can settle alone."""
    if request.is_like_sklearn:
        return
    axes = dict(zip(names, counted.axes, strict=True))
    check_tuples(axes, counted.table.total)
    for side, (name, axis) in enumerate(axes.items()):
        if (len(axis) <= 2 or axis.within) and not request.is_image:
            is_whole = not (request.weights_name or counted.dropped or axis.within)
            sizes = counted.table.sums(side) if is_whole else None
            check_one_hot(request.sources[name], sizes, name, request.is_mask)


def _where_they_lie(request: Request) -> Iterable[Batch]:
    if request.frame:
        return (x for each in request.each_prediction() for x in _in_memory(fetch_cells(each)))
    if not request.is_like_sklearn:
        count_part = partial(_count_part, request._replace(sources={}))
        if wants_dask(request):
            return [count_dask(request, count_part, _add)]
        if request.align != "id" and any(map(wants_blocks, request.sources.values())):
            return [count_blocks(request, count_part, _add)]
    return _in_memory(condensed(request))


def _in_memory(request: Request) -> Iterator[Batch]:
    requests: Iterable[Request] = [request]
    if request.align == "id":
        # An id that only one prediction has is no item of the others, so each has its own join.
        requests = request._replace(sources=computed(request.sources), n_sides=2).each_prediction()
    for columns in map(read_columns, requests):
        yield from count_columns(columns)


def _count_part(request: Request, part: Sources) -> Batch:
    batches = list(_in_memory(request._replace(sources=part)))
    return Batch([table for batch in batches for table in batch.tables], _all_groups(batches))


def _add(parts: list[Batch]) -> Batch:
    tables = zip(*(part.tables for part in parts), strict=True)
    return Batch(list(map(add, tables)), _all_groups(parts))


def _all_groups(batches: Sequence[Batch]) -> Axis | None:
    groups = [batch.groups for batch in batches if batch.groups is not None]
    return distinct(groups) if groups else None
