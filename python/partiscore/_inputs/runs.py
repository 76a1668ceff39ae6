"""Takes apart whatever holds several clusterings."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.containers import is_array
from partiscore._inputs.contract import check_runs
from partiscore._inputs.engines import refuse_engine
from partiscore._inputs.frames import Frame
from partiscore._support.kinds import is_dask_frame, is_frame, is_pandas_frame, is_pyarrow_table
from partiscore._support.options import invalid

_EXPECTED = "a list, a dict or a frame of runs, each with a label for every item"


class Runs(NamedTuple):
    keys: list[Any]
    """The key, the column name or the position of each."""
    sources: dict[str, Any]
    """Each under the name that an error would give it."""


def read_runs(
    labelings: Any,
    function: str,
    name: str,
    data: object = None,
    taken: Iterable[Any] = (),
    least: int = 1,
) -> Runs:
    """With `data`, the runs are names or patterns, and no pattern matches what is `taken`."""
    refuse_engine(labelings, name)
    if data is not None and not isinstance(labelings, Mapping):
        labelings = _by_their_names(labelings, Frame.of(data), name, taken)
    if (keyed := named_columns(labelings)) is not None:
        # With the position, since the columns of a frame may share a name.
        sources = {f"{name}[{i}] ({key!r})": labels for i, (key, labels) in enumerate(keyed)}
        runs = Runs([key for key, _ in keyed], sources)
    elif _is_several(labelings) and not isinstance(labelings, set):
        check_runs(labelings, name)
        rows = list(np.asarray(labelings) if isinstance(labelings, np.matrix) else labelings)
        runs = Runs(list(range(len(rows))), {f"{name}[{i}]": x for i, x in enumerate(rows)})
    else:
        raise invalid(function, name, f"{_EXPECTED}, or names of columns of data=", labelings)
    if data is None and any(map(np.isscalar, runs.sources.values())):
        raise invalid(
            function, name, f"{_EXPECTED}; put a single run in a list, or use compare", labelings
        )
    if len(runs.keys) < least:
        raise invalid(function, name, f"{_EXPECTED}, and at least {least} of them", labelings)
    return runs


def named_columns(frame: Any) -> list[tuple[Any, Any]] | None:
    """Those of a frame or a mapping."""
    if is_pyarrow_table(frame):
        return list(zip(frame.column_names, frame.columns, strict=True))
    if isinstance(frame, Mapping) or is_pandas_frame(frame):
        return list(frame.items())
    if is_dask_frame(frame):
        return [(key, frame[key]) for key in frame.columns]
    return list(zip(frame.columns, frame.get_columns(), strict=True)) if is_frame(frame) else None


def _is_several(value: Any) -> bool:
    is_one = isinstance(value, (str, bytes)) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_one


def _by_their_names(
    names: Any, frame: Frame, argument: str, taken: Iterable[Any]
) -> dict[Any, Any]:
    listed = list(names) if _is_several(names) and not is_frame(names) else [names]
    parts = [x for each in taken for x in (each if isinstance(each, list) else [each])]
    others = {
        y for x in parts if isinstance(x, Hashable) and not is_array(x) for y in frame.like(x)
    }
    return {x: x for name in listed for x in frame.matches(name, argument, others)}
