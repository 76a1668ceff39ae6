"""The same labels give the same table, whatever holds them."""

import datetime
import decimal
import enum

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given

import partiscore as ps
from helpers import cells, labelings, noisy_pair, run_python


def exporter(source, *methods):
    """Has only some of the methods of an object, as a foreign library's type would."""

    def forward(name):
        return lambda _, *arguments, **options: getattr(source, name)(*arguments, **options)

    return type("Exporter", (), {name: forward(name) for name in methods})()


class OnDevice:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, *, dl_device=None, **options):
        assert dl_device == (1, 0), "only a copy on the host can be read"
        return self.array.__dlpack__(**options)


def unaligned(x):
    packed = np.zeros(len(x), [("pad", "u1"), ("label", "i8")])
    packed["label"] = x
    packed.flags.writeable = False
    return packed["label"]


def chunked(x, kind, encode=lambda chunk: chunk):
    """Slices with offsets, an empty chunk, and perhaps a dictionary for each."""
    parts = [x[:3], [], x[3:]]
    return pa.chunked_array([encode(pa.array([None, *part, None], kind))[1:-1] for part in parts])


def masked(x, dtype):
    return np.ma.array([0 if v is None else v for v in x], dtype, mask=[v is None for v in x])


WIDTHS = [
    "i1",
    "i2",
    "i4",
    "i8",
    "u1",
    "u2",
    "u4",
    "u8",
    "f2",
    "f4",
    "f8",
    "g",
    ">i4",
    ">u8",
    ">f8",
]
INTEGERS = [
    tuple,
    *[lambda x, dtype=dtype: np.array(x, dtype) for dtype in WIDTHS],
    lambda x: np.array(x[::-1], int)[::-1],
    lambda x: np.array(x, "i2").repeat(3)[::3],
    lambda x: np.frombuffer(b"\0" + np.array(x, "i8").tobytes(), "i8", offset=1),
    lambda x: exporter(np.array(x, int), "__dlpack__", "__dlpack_device__"),
    lambda x: pd.Index(x, dtype=int),
    lambda x: pd.arrays.SparseArray(x, dtype=int),
    unaligned,
]
INTEGERS_WITH_GAPS = [
    list,
    lambda x: np.array(x, object),
    lambda x: np.array(x, float),
    lambda x: masked(x, "u1"),
    lambda x: masked(x, "f4"),
    lambda x: masked(x, object),
    *[
        lambda x, dtype=dtype: pd.Series(x, dtype=dtype)
        for dtype in ("Int64", "UInt8", "Float32", "category", "int32[pyarrow]", object)
    ],
    *[
        lambda x, dtype=dtype: pl.Series(x, dtype=dtype)
        for dtype in (pl.Int8, pl.UInt64, pl.Int128, pl.Object)
    ],
    lambda x: chunked(x, pa.uint16()),
    lambda x: chunked(x, pa.float64()),
    lambda x: chunked(x, pa.int64(), lambda chunk: chunk.dictionary_encode()),
    lambda x: pa.array(x, pa.decimal128(5)),
    lambda x: exporter(pa.array(x, pa.int8()), "__arrow_c_array__"),
]
STRINGS_WITH_GAPS = [
    list,
    lambda x: masked(x, "U30"),
    lambda x: masked(x, ">U30")[::1],
    *[
        lambda x, dtype=dtype: pd.Series(x, dtype=dtype)
        for dtype in ("str", "string[python]", "string[pyarrow]", "category", object)
    ],
    *[lambda x, dtype=dtype: pl.Series(x, dtype=dtype) for dtype in (pl.String, pl.Categorical)],
    lambda x: pl.Series(x, dtype=pl.Enum(["unused", *sorted(set(x) - {None})])),
    *[
        lambda x, kind=kind: chunked(x, kind)
        for kind in (pa.string(), pa.large_string(), pa.string_view())
    ],
    lambda x: chunked(x, pa.string(), lambda chunk: chunk.dictionary_encode()),
    lambda x: chunked(x, pa.string(), lambda chunk: chunk.dictionary_encode("encode")),
    lambda x: exporter(chunked(x, pa.string()), "__arrow_c_stream__"),
]
if np.lib.NumpyVersion(np.__version__) >= "2.1.0":
    INTEGERS.append(lambda x: OnDevice(np.array(x, int)))
    STRINGS_WITH_GAPS.append(lambda x: np.array(x, np.dtypes.StringDType(na_object=None)))


def assert_all_agree(labels, other, containers, missing="label"):
    expected = ps.Contingency(labels, other, missing=missing)
    for position, container in enumerate(containers):
        table = ps.Contingency(container(labels), other, missing=missing)
        assert cells(table) == cells(expected), position
        assert table == expected, position


@given(labelings())
def test_integers(pair):
    assert_all_agree(*pair, INTEGERS + INTEGERS_WITH_GAPS)
    assert_all_agree([label or None for label in pair[0]], pair[1], INTEGERS_WITH_GAPS)


@given(labelings())
def test_strings(pair):
    names = [None if label == 1 else "é€" * (label % 9) + str(label or "") for label in pair[0]]
    assert_all_agree(names, pair[1], STRINGS_WITH_GAPS)
    assert_all_agree(names, pair[1], STRINGS_WITH_GAPS, missing="singletons")


def test_long_columns_cross_blocks_and_threads():
    true, pred = noisy_pair(70_000, 90)
    labels = [label or None for label in true.tolist()]
    assert_all_agree(labels, pred, INTEGERS_WITH_GAPS)
    assert_all_agree([label and f"type {label}" for label in labels], pred, STRINGS_WITH_GAPS)


def test_booleans_and_bytes():
    flags = [
        pa.array,
        pl.Series,
        lambda x: pd.array(x, "boolean"),
        lambda x: chunked(x, pa.bool_()),
    ]
    assert_all_agree([True, None, False, True, False], range(5), flags)
    assert ps.Contingency(np.array([1, 2, 0], "u1").view(bool), [0, 0, 0]).shape == (2, 1)
    kinds = [pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(2)]
    blobs = [np.array, *[lambda x, kind=kind: chunked(x, kind) for kind in kinds]]
    assert_all_agree([b"ab", b"\xff\xfe", b"ab", b"cd"], range(4), blobs)


def test_times():
    times = [datetime.datetime(2020, 1, day) for day in (2, 1, 2)] + [None]
    expected = ps.Contingency(times, range(4), missing="label")
    arrays = [np.array(times, dtype) for dtype in ("M8[s]", "M8[ns]", ">M8[ms]")]
    zoned = pd.Series(times).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    for column in [
        *arrays,
        pd.Series(times),
        pl.Series(times),
        pa.array(times),
        zoned,
        pa.array(zoned),
    ]:
        assert ps.Contingency(column, range(4), missing="label") == expected
        assert ps.Contingency(column, range(4), missing="drop", ignore_true=times[0]).n_samples == 1


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@pytest.mark.parametrize(
    "two",
    [
        [Colour.RED, Colour.BLUE],
        [("a", 1), ("a", 2)],
        [2**53, 2**53 + 1],
        [-1, 2**64 - 1],
        [2**53 + 1, float(2**53)],
        ["a", "a\0"],
        ["a", b"a"],
        [decimal.Decimal(10**23), 1e23],
        pd.period_range("2020", periods=2),
        pd.cut([1, 9], 2),
        pd.MultiIndex.from_tuples([(0, 1), (1, 0)]),
        pd.to_timedelta([1, 2]),
        pa.array([datetime.time(1), datetime.time(2)]),
        pl.Series([datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)]),
        np.array([(0, 1), (1, 0)], "i4,i4"),
        np.array([0, 1], "M8[ns]"),
    ],
    ids=lambda two: type(two).__name__,
)
def test_distinct_labels_stay_distinct(two):
    table = ps.Contingency(two, [0, 0])
    assert (table + table).to_dense().tolist() == [[2], [2]]


def test_a_gap_never_takes_the_key_of_a_label():
    extremes = [-(2**63), 2**63 - 1, 0, 1, 2, None]
    for column in (
        pa.array(extremes),
        pd.array(extremes, "Int64"),
        pa.array(extremes).dictionary_encode(),
    ):
        assert ps.Contingency(column, [0] * 6, missing="label").shape == (6, 1)


def test_every_kind_of_missing_is_one_label():
    gaps = [
        None,
        float("nan"),
        float("nan"),
        np.float32("nan"),
        pd.NA,
        pa.scalar(None, pa.int64()),
        pd.NaT,
        np.datetime64("NaT", "s"),
    ]
    for labels in (
        gaps,
        pa.array([None, np.nan] * 4),
        pa.nulls(8),
        pd.Categorical([None] * 8),
    ):
        assert cells(ps.Contingency(labels, [0] * 8, missing="label")) == [(None, 0, 8)]


def test_volumes_in_any_layout():
    true, pred = (labels.reshape(4, 5, 6) for labels in noisy_pair(120, 5))
    weights = np.arange(120).reshape(4, 5, 6)
    expected = ps.Contingency(true.ravel(), pred.ravel(), sample_weight=weights.ravel())
    layouts = [
        np.asarray,
        np.asfortranarray,
        np.ndarray.tolist,
        list,
        lambda x: x.repeat(2, 1)[:, ::2],
    ]
    for first in layouts:
        for second in layouts:
            assert (
                ps.Contingency(first(true), second(pred), sample_weight=first(weights), image=True)
                == expected
            )
    with pytest.raises(
        ValueError, match=r"labels_true has shape \(4, 5, 6\) and labels_pred \(6, 5, 4\)"
    ):
        ps.Contingency(true, pred.T, image=True)


def test_polars_needs_no_pyarrow():
    printed = run_python("""
        import sys
        sys.modules["pyarrow"] = None
        import polars as pl, partiscore as ps
        labels = pl.Series(["a", None, "b"])
        weights = pl.Series([1, 2, 3])
        categories = labels.cast(pl.Categorical)
        print(ps.Contingency(labels, categories, missing="drop", sample_weight=weights))
    """)
    assert printed == "<Contingency: 4 items, 2 classes, 2 clusters, 2 items dropped>"


def test_more_than_2_to_the_32_items_in_one_cell():
    labels = np.broadcast_to(np.int8(1), 2**32 + 5)
    assert cells(ps.Contingency(labels, labels)) == [(1, 1, 2**32 + 5)]


@pytest.mark.parametrize("noise", [0, 0.3, 1])
def test_large_clusters_that_mostly_agree_are_counted_right(noise):
    rng = np.random.default_rng(0)
    true = rng.zipf(1.2, 400_000) % 9_000 - 5
    pred = np.where(rng.random(true.size) < noise, rng.permutation(true), true) * 7 % 9_001
    table = ps.Contingency(true, pred).to_sparse().tocoo()
    cells, counts = np.unique(true * 10_000 + pred, return_counts=True)
    rows, cols = np.unique(true)[table.row], np.unique(pred)[table.col]
    assert np.array_equal(rows * 10_000 + cols, cells)
    assert np.array_equal(table.data, counts)
