"""Takes apart whatever holds several clusterings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.engines import refuse_engine
from partiscore._support.kinds import is_dask_frame, is_frame, is_pandas_frame, is_pyarrow_table
from partiscore._support.options import invalid
from partiscore._support.warn import LabelWarning, warn

_FEW_ITEMS, _RUNS_PER_ITEM = 32, 20


class Runs(NamedTuple):
    keys: list[Any]
    """The key, the column name or the position of each."""
    sources: dict[str, Any]
    """Each under the name that an error would give it."""


def read_runs(labelings: Any, function: str, name: str) -> Runs:
    refuse_engine(labelings, name)
    if is_pyarrow_table(labelings):
        keyed = list(zip(labelings.column_names, labelings.columns, strict=True))
    elif isinstance(labelings, Mapping) or is_pandas_frame(labelings):
        keyed = list(labelings.items())
    elif is_dask_frame(labelings):
        keyed = [(key, labelings[key]) for key in labelings.columns]
    elif is_frame(labelings):
        keyed = list(zip(labelings.columns, labelings.get_columns(), strict=True))
    elif (
        isinstance(labelings, Iterable)
        and not isinstance(labelings, (str, bytes, set))
        and getattr(labelings, "ndim", None) != 0
    ):
        rows = list(np.asarray(labelings) if isinstance(labelings, np.matrix) else labelings)
        return Runs(list(range(len(rows))), {f"{name}[{i}]": x for i, x in enumerate(rows)})
    else:
        raise invalid(function, name, "a 2-D array, a sequence, a mapping or a frame", labelings)
    # With the position, since the columns of a frame may share a name.
    sources = {f"{name}[{i}] ({key!r})": labels for i, (key, labels) in enumerate(keyed)}
    return Runs([key for key, _ in keyed], sources)


def several_runs(labelings: Any, function: str, name: str) -> Runs:
    """The same, where no run, or the labels of one run in place of the runs, is an error."""
    runs = read_runs(labelings, function, name)
    if not runs.keys or any(map(np.isscalar, runs.sources.values())):
        rule = "a list, a dict or a frame of at least one run, each with a label for every item"
        raise invalid(function, name, rule, labelings)
    shape: Any = labelings.shape if isinstance(labelings, np.ndarray) else ()
    if len(shape) == 2 and shape[1] <= min(_FEW_ITEMS, shape[0] // _RUNS_PER_ITEM):
        warn(
            f"{name} is read as {shape[0]:,} runs of {shape[1]} items, since an array has a run "
            "in each row; pass its transpose if the runs are its columns",
            LabelWarning,
        )
    return runs
