"""The stored form of a table: builtin values only, so that no NumPy version is implied.

Version 1 is a dict:

- `version`: 1
- `rows`, `cols`: the line of each non-zero cell, as bytes of little-endian uint32
- `counts`: the count of each, as bytes of little-endian float64
- `fractional`: bool
- `had_items`: bool, whether any item was counted or dropped; it is not read
- `dropped`: float
- `axes`: for rows and for columns, a dict of `dtype` (a NumPy type string, or "object"),
  `values` (bytes, or a list of objects), `missing` and `singletons` (one byte a line),
  and, only where the labels were categories, `order`: the lines in that order, as uint32

A new version adds a step that turns the previous state into its own, and a fixture to the tests.
"""

from __future__ import annotations

import pickle
from typing import Any

import numpy as np

from partiscore._counting.labelled import LabelledTable
from partiscore._inputs.axis import Axis
from partiscore._inputs.forms import PLAIN_TYPES, Array, is_missing, object_array
from partiscore._inputs.labels import Categories, from_array
from partiscore._inputs.values import has_infinity
from partiscore._partiscore import Table

_VERSION = 1
_HASHED_AT_ONCE = 1 << 16
_MOST_DROPPED = 2.0**128
"""Beyond any real sum of tables, and far from an overflow when more are added."""


class StoredTableError(pickle.UnpicklingError, ValueError):
    """A stored table cannot be opened."""


def to_state(source: LabelledTable) -> dict[str, Any]:
    rows, cols, counts = source.table.cells()
    return {
        "version": _VERSION,
        "rows": _little_endian(rows).tobytes(),
        "cols": _little_endian(cols).tobytes(),
        "counts": _little_endian(counts).tobytes(),
        "fractional": source.table.fractional,
        "had_items": bool(source.table.total or source.dropped),
        "dropped": source.dropped,
        "axes": [_axis_state(axis) for axis in source.axes],
    }


def from_state(state: Any) -> LabelledTable:
    version = state.get("version") if isinstance(state, dict) else None
    if type(version) is int and version > _VERSION:
        raise StoredTableError(
            f"this Contingency was stored in format version {version}, and this partiscore reads "
            f"up to version {_VERSION}; upgrade to a newer partiscore"
        )
    try:
        _require(type(version) is int and version == _VERSION, "it has no known format version")
        return _read(state)
    except (KeyError, TypeError, ValueError) as error:
        raise StoredTableError(
            f"this stored Contingency is malformed ({error}); count the labels again"
        ) from error


def _little_endian(array: Array) -> Array:
    return array.astype(array.dtype.newbyteorder("<"), copy=False)


def _native(data: object, stored: np.dtype[Any]) -> Array:
    if not isinstance(data, bytes):
        raise TypeError("an array is not stored as bytes")
    return np.frombuffer(data, stored).astype(stored.newbyteorder("="), copy=False)


def _axis_state(axis: Axis) -> dict[str, Any]:
    objects = axis.values.dtype.kind == "O"
    values = _little_endian(axis.values)
    state = {
        "dtype": "object" if objects else values.dtype.str,
        "values": values.tolist() if objects else values.tobytes(),
        "missing": axis.missing.tobytes(),
        "singletons": axis.singletons.tobytes(),
    }
    if axis.categories and axis.categories.labels is not None:
        state["order"] = axis.order().astype("<u4").tobytes()
    return state


def _read_axis(state: Any) -> Axis:
    _require(isinstance(state, dict), "an axis is not a dict")
    if state["dtype"] == "object":
        _require(isinstance(state["values"], list), "the labels are not a list")
        values = object_array(state["values"])
    else:
        kinds = {order + kind for order in "<|" for kind in "biufmMSU"}
        _require(str(state["dtype"])[:2] in kinds and "," not in state["dtype"], "unknown type")
        values = _native(state["values"], np.dtype(state["dtype"]))
        _check_meaning(values)
    missing, singletons = (
        _native(state[k], np.dtype("u1")) != 0 for k in ("missing", "singletons")
    )
    _require(values.size == missing.size == singletons.size, "the marks do not fit the labels")
    for is_marked in (False, True):
        _require(np.count_nonzero(missing & (singletons == is_marked)) <= 1, "a label repeats")
        _check_labels(values[~missing & (singletons == is_marked)])
    if "order" not in state:
        return Axis(values, missing, singletons)
    order = _native(state["order"], np.dtype("<u4"))
    _require(np.array_equal(np.sort(order), np.arange(values.size)), "the order lacks a line")
    return Axis(values, missing, singletons, categories=Categories(values[order[~missing[order]]]))


def _check_labels(values: Array) -> None:
    """The array is reordered."""
    if values.dtype.kind in "biufmM":
        values.sort()
        has_gaps, repeats = (values != values).any(), (values[1:] == values[:-1]).any()
    elif values.dtype.kind == "O":
        # By Python's own equality, since a table may hold two forms of one value.
        distinct: set[Any] = set()
        for start in range(0, values.size, _HASHED_AT_ONCE):
            distinct.update(values[start : start + _HASHED_AT_ONCE])
        has_gaps, repeats = (
            any(type(x) not in PLAIN_TYPES and is_missing(x) for x in values),
            len(distinct) < values.size,
        )
    else:
        has_gaps, repeats = False, from_array(values).column.encode()[1].size < values.size
    _require(not has_gaps and not has_infinity(values), "a label is NaN or infinite")
    _require(not repeats, "a label repeats")


def _check_meaning(values: Array) -> None:
    """NumPy views any bytes as text or times, and fails only when they are used."""
    if values.dtype.kind == "U":
        _require((values.view(np.uint32) < 0x110000).all(), "bad text")
    elif values.dtype.kind in "mM":
        unit, step = np.datetime_data(values.dtype)
        has_unit = values.dtype.kind == "m" or unit != "generic" or np.isnat(values).all()
        _require(step > 0 and has_unit, "times have no unit")


def _read(state: dict[str, Any]) -> LabelledTable:
    true, pred = map(_read_axis, state["axes"])
    rows, cols = (_native(state[key], np.dtype("<u4")) for key in ("rows", "cols"))
    counts = _native(state["counts"], np.dtype("<f8"))
    fractional, had_items, dropped = state["fractional"], state["had_items"], state["dropped"]
    _require(type(fractional) is type(had_items) is bool, "a flag is not a bool")
    _require(type(dropped) is float and 0 <= dropped < _MOST_DROPPED, "bad number of dropped items")
    table = Table(rows, cols, counts, (true.singletons, pred.singletons), fractional)
    _require(table.fractional == fractional, "a table of whole counts has a fraction")
    _require(fractional or dropped.is_integer(), "a table of whole counts dropped a fraction")
    _require(not table.has_repeats(), "a cell repeats")
    return LabelledTable(table, (true, pred), dropped)


def _require(condition: Any, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
