"""Takes apart whatever holds several clusterings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._inputs.containers import is_frame
from partiscore._inputs.lazy import is_dask_frame
from partiscore._support.extras import is_instance
from partiscore._support.options import invalid


class Labelings(NamedTuple):
    keys: list[Any]
    """The key, the column name or the position of each."""
    sources: dict[str, Any]
    """Each under the name that an error would give it."""


def named_labelings(labelings: Any, function: str, name: str) -> Labelings:
    if is_instance(labelings, "pyarrow", "Table", "RecordBatch"):
        keyed = list(zip(labelings.column_names, labelings.columns, strict=True))
    elif isinstance(labelings, Mapping) or is_instance(labelings, "pandas", "DataFrame"):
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
        return Labelings(list(range(len(rows))), {f"{name}[{i}]": x for i, x in enumerate(rows)})
    else:
        raise invalid(function, name, "a 2-D array, a sequence, a mapping or a frame", labelings)
    # With the position, since the columns of a frame may share a name.
    sources = {f"{name}[{i}] ({key!r})": labels for i, (key, labels) in enumerate(keyed)}
    return Labelings([key for key, _ in keyed], sources)
