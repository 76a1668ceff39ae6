"""Every container with every type of label, through every entry point, against Python's `==`."""

import datetime as dt
import decimal
import pickle
import uuid
import zoneinfo
from collections import Counter

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray
import zarr

import partiscore as ps

PARIS = zoneinfo.ZoneInfo("Europe/Paris")
DAYS = [dt.datetime(2020, 1, day) for day in (1, 2, 3)]

# Three labels, their Arrow type, and their NumPy type if there is one.
KINDS = {
    "bool": ([False, True, True], pa.bool_(), "?"),
    "int8": ([-128, -1, 127], pa.int8(), "i1"),
    "int64": ([2**53, 2**53 + 1, -(2**63)], pa.int64(), "i8"),
    "uint64": ([2**64 - 1, 2**64 - 2, 0], pa.uint64(), "u8"),
    "float32": ([2.0**100, -1.0, 0.0], pa.float32(), "f4"),
    "float64": ([1e300, 1.0, 2.0**60], pa.float64(), "f8"),
    "str": (["", "é", "a label of more than sixteen bytes"], pa.string(), "U"),
    "str view": (["a", "ab", "a label of more than sixteen bytes"], pa.string_view(), None),
    "bytes": ([b"a", b"\xff", b"1"], pa.binary(), "S"),
    "decimal": ([decimal.Decimal(x) for x in ("0.1", "1.0", "-1.0")], pa.decimal128(5, 1), None),
    "date": ([day.date() for day in DAYS], pa.date32(), "M8[D]"),
    "date64": ([day.date() for day in DAYS], pa.date64(), None),
    "datetime": (DAYS, pa.timestamp("us"), "M8[s]"),
    "zoned": (
        [day.replace(tzinfo=PARIS) for day in DAYS],
        pa.timestamp("us", "Europe/Paris"),
        None,
    ),
    "nanoseconds": ([pd.Timestamp(n) for n in (1, 2, 1000)], pa.timestamp("ns"), "M8[ns]"),
    "zoned nanoseconds": (
        [pd.Timestamp(n, tz="Asia/Tokyo") for n in (1, 2, 1000)],
        pa.timestamp("ns", "Asia/Tokyo"),
        None,
    ),
    "duration": ([pd.Timedelta(n) for n in (1, 2, 1000)], pa.duration("ns"), "m8[ns]"),
    "time": ([dt.time(0), dt.time(0, 0, 0, 1), dt.time(23)], pa.time64("ns"), None),
    "uuid": ([uuid.UUID(int=n) for n in range(3)], pa.uuid(), None),
}


def arrow(labels, kind):
    _, arrow_type, _ = KINDS[kind]
    if kind == "uuid":
        return pa.ExtensionArray.from_storage(
            arrow_type, pa.array([x and x.bytes for x in labels], pa.binary(16))
        )
    return pa.array(labels, arrow_type)


def numpy(labels, kind):
    filled = [KINDS[kind][0][0] if x is None else x for x in labels]
    array = np.array([getattr(x, "asm8", x) for x in filled], KINDS[kind][2] or object)
    return np.ma.array(array, mask=[x is None for x in labels]) if None in labels else array


def unmasked(make):
    return lambda labels, kind: None if None in labels else make(numpy(labels, kind))


def arrow_backed(labels, kind):
    return (
        None
        if kind == "str view"
        else pd.Series(pd.arrays.ArrowExtensionArray(arrow(labels, kind)))
    )


def dictionary(labels, kind):
    values = list(dict.fromkeys(x for x in labels if x is not None))
    codes = pa.array([None if x is None else values.index(x) for x in labels], pa.int8())
    return None if kind == "uuid" else pa.DictionaryArray.from_arrays(codes, arrow(values, kind))


def polars(labels, kind):
    # Polars has neither type, and its elements have no nanoseconds.
    is_lossy = kind in ("uuid", "date64", "duration") or "nano" in kind
    return None if is_lossy else pl.from_arrow(arrow(labels, kind))


CONTAINERS = {
    "list": lambda labels, kind: labels,
    "objects": lambda labels, kind: np.array(labels, object),
    "numpy": numpy,
    "list of numpy": unmasked(list),
    "xarray": unmasked(lambda x: None if x.dtype == "M8[D]" else xarray.DataArray(x)),
    "zarr": unmasked(lambda x: zarr.array(x, chunks=5) if x.dtype.kind in "biuf" else None),
    "dask array": lambda labels, kind: da.from_array(numpy(labels, kind), 5),
    "pandas": lambda labels, kind: pd.Series(
        labels, dtype={"int64": "Int64", "uint64": "UInt64", "int8": "Int8"}.get(kind)
    ),
    "pandas category": lambda labels, kind: pd.Series(
        pd.Series(labels, dtype=object), dtype="category"
    ),
    "pandas arrow": arrow_backed,
    "dask series": lambda labels, kind: (
        dd.from_pandas(pd.Series(labels, dtype=object), 3) if "str" in kind else None
    ),
    "arrow": arrow,
    "arrow chunks": lambda labels, kind: pa.chunked_array(
        [arrow(labels, kind)[:5], arrow(labels, kind)[5:]]
    ),
    "arrow dictionary": dictionary,
    "list of arrow": lambda labels, kind: list(arrow(labels, kind)),
    "polars": polars,
}


def elements(column):
    column = column.compute() if hasattr(column, "dask") else column
    return [
        column[position]
        for position in range(column.shape[0] if hasattr(column, "shape") else len(column))
    ]


CASES = [
    (container, kind, has_nulls)
    for container, make in CONTAINERS.items()
    for kind, (labels, _, _) in KINDS.items()
    for has_nulls in (False, True)
    if make([*labels, *[None] * has_nulls], kind) is not None
]


@pytest.mark.parametrize(("container", "kind", "has_nulls"), CASES)
def test_labels_are_equal_where_python_says_so(container, kind, has_nulls):
    rng = np.random.default_rng([len(container), len(kind), has_nulls])
    choices = [*KINDS[kind][0], *[None] * has_nulls]
    labels = [choices[i] for i in [*range(len(choices)), *rng.integers(0, len(choices), 9)]]
    column, other = CONTAINERS[container](labels, kind), rng.integers(0, 3, len(labels))
    codes = np.array([labels.index(label) for label in labels])
    expected = ps.compare(codes, other)

    table = ps.Contingency(column, other, missing="label")
    assert ps.compare(table) == expected
    assert (
        table == ps.Contingency(labels, other, missing="label") == pickle.loads(pickle.dumps(table))
    )
    assert (table + ps.Contingency(labels, other, missing="label")).shape == table.shape
    assert ps.compare(other, column, missing="drop").table.n_dropped == labels.count(None)
    assert ps.Contingency.from_counts(column, other, np.ones(len(labels)), missing="label") == table
    assert ps.pairwise_scores([column, other], missing="label")[0, 1] == expected["ami"]
    for entry, answer in [
        (lambda: ps.adjusted_rand_score(column, other), expected["ari"]),
        (lambda: ps.purity_score(column, other), expected["purity_score"]),
        (lambda: ps.entropy(column), ps.entropy(codes)),
        (
            lambda: sorted(ps.contingency_matrix(column, other).sum(1)),
            sorted(Counter(labels).values()),
        ),
    ]:
        if has_nulls:
            with pytest.raises(ValueError, match="missing labels"):
                entry()
        else:
            assert entry() == answer

    own = elements(column)
    for element, label in zip(own[:3], labels, strict=False):
        for form in (element, [element], label):
            assert ps.Contingency(
                column, other, missing="label", ignore_true=form
            ).n_dropped == labels.count(label)
        noisy = ps.Contingency(other, column, missing="label", noise_pred=element)
        assert noisy.shape[1] == table.shape[0] + labels.count(label) - 1

    if container not in (
        "zarr",
        "xarray",
    ):  # their elements are arrays, which no dict takes as keys
        by_element = {own[0]: "a", own[1]: "b"}
        by_label = pd.Series(["b", "a"], pd.Index(labels[1::-1]))
        assert ps.Contingency(by_element, by_label).to_dense().tolist() == [[1, 0], [0, 1]]
