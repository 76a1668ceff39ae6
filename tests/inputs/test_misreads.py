"""Ordinary inputs that are easily misread, by kind."""

import re
import subprocess
import sys
from types import SimpleNamespace

import dask
import dask.array as da
import dask.dataframe as dd
import h5py
import igraph
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray
import zarr

import partiscore as ps
from helpers import cells, run_python

pytestmark = pytest.mark.filterwarnings("error::partiscore.LabelWarning")

P = [0, 1, 0, 1]
HALVES, MIXED = [[0, 1, 2], [3, 4, 5]], [[0, 1, 3], [2, 4, 5]]


def ari(*labels, **options):
    return ps.adjusted_rand_score(ps.Contingency(*labels, **options))


# Something other than labels is scored as labels.


def test_lists_of_members():
    with pytest.warns(ps.LabelWarning, match="from_groups"):
        ps.compare(HALVES, MIXED)
    with pytest.raises(ValueError, match="from_groups"):
        ps.adjusted_rand_score(HALVES, MIXED)


def test_objects_like_those_of_igraph():
    class Clustering(list):
        def __init__(self, groups):
            super().__init__(groups)
            self.membership = [
                next(k for k, group in enumerate(groups) if i in group) for i in range(6)
            ]

    assert ari(Clustering(HALVES), Clustering(MIXED)) == pytest.approx(-1 / 9)


def test_sets_against_a_dict():
    assert ari(dict(enumerate("aaabbb")), [set(group) for group in MIXED]) == pytest.approx(-1 / 9)


def test_measurements():
    with pytest.warns(ps.LabelWarning):
        ps.compare(*np.random.default_rng(0).random((2, 60)))


def test_one_hot_rows():
    true = np.eye(3, dtype=int)[np.repeat([0, 1, 2], 4)]
    with pytest.warns(ps.LabelWarning, match="argmax"):
        ps.compare(true, np.roll(true, 1, axis=1))


def test_crosstab_with_totals():
    true = np.repeat([0, 1, 2], 4)
    with pytest.warns(ps.LabelWarning, match="margins"):
        ps.Contingency.from_matrix(pd.crosstab(true, true, margins=True))


def test_real_igraph_clusterings_and_objects_like_those_of_cdlib():
    graph = igraph.Graph(6)
    halves, mixed = (
        igraph.VertexClustering(graph, x) for x in ([0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1])
    )
    assert ps.adjusted_rand_score(halves, mixed) == pytest.approx(-1 / 9)
    assert ps.pairwise_scores([halves, mixed], measure="ari")[0, 1] == pytest.approx(-1 / 9)
    communities = SimpleNamespace(communities=MIXED)
    for true in (
        halves,
        pd.Series(list("aaabbb")),
        "aaabbb".replace("", " ").split(),
        {0: {0, 1, 2}, 1: {3, 4, 5}}.values(),
    ):
        assert ari(true, communities) == ari(communities, true) == pytest.approx(-1 / 9)
    with pytest.raises(ValueError, match="use Contingency or compare"):
        ps.adjusted_rand_score(halves, communities)
    with pytest.raises(ValueError, match="compare_covers"):
        ps.compare(halves, igraph.VertexCover(graph, [[0, 1, 2, 3], [3, 4, 5]]))


def test_a_column_named_like_an_attribute_is_not_one():
    labels = pd.Series([[0, 0], [1]], index=["membership", "communities"]).map(len)
    assert ps.Contingency(labels, labels).shape == (2, 2)


RNG = np.random.default_rng(0)
HOT = np.eye(3)[RNG.integers(0, 3, (12, 10))]


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ([(0, 1, 2), (3, 4, 5)], "from_groups"),
        (np.split(np.arange(6), 2), "from_groups"),
        (pd.Series(RNG.random(50), dtype="category"), "binning"),
        (da.from_array(RNG.random(600), 100), "binning"),
        (RNG.dirichlet([1, 1, 1], 40).round(2), "argmax"),
        (HOT[0].tolist(), "argmax"),
        (HOT, r"argmax\(axis=-1"),
        (np.asfortranarray(HOT.transpose(2, 0, 1)), r"argmax\(axis=0"),
        (RNG.integers(0, 3, (9, 9, 3), "u1"), "one id a pixel"),
        (da.from_array(RNG.integers(0, 3, (20, 20, 4), "u1"), (10, 10, 4)), "one id a pixel"),
    ],
)
def test_other_things_than_labels_warn_in_every_function(labels, words):
    for call in (ps.compare, ps.purity_score, lambda *pair: ps.pairwise_scores(pair)):
        with pytest.warns(ps.LabelWarning) as caught:
            call(labels, labels)
        assert any(re.search(words, str(warning.message)) for warning in caught)
        assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize(
    "labels",
    [
        np.arange(100),
        np.arange(100.0),
        [0.5, 1.5, 2.5],
        np.arange(400) % 8 / 8,
        np.eye(30, dtype=int),
        np.eye(30, 5, dtype=int)[[0] * 30],
        RNG.integers(0, 2, (50, 3)),
        np.zeros((4, 4, 3), "u1"),
        [[0, 0], [1, 1]],
        da.ones((9, 9, 11), dtype="u1", chunks=(9, 9, 8)),
    ],
)
def test_ordinary_labels_never_warn(labels):
    assert ps.compare(labels, labels, ignore_true=-1)["ari"] == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [set, list, np.array])
def test_groups_with_more_members_than_are_sampled_never_warn(kind):
    true, pred = ([kind(range(i, i + step)) for i in range(0, 24_000, step)] for step in (2, 4))
    assert ps.pair_precision_score(ps.Contingency.from_groups(true, pred)) == 1 / 3
    if kind is set:
        assert ps.compare(true, pred)["pair_recall_score"] == 1


def test_totals_under_any_name_but_not_by_chance():
    true = np.repeat([0, 1, 2], 4)
    with pytest.warns(ps.LabelWarning, match="margins"):
        ps.mutual_info_score(
            None, None, contingency=pd.crosstab(true, true, margins=True, margins_name="Total")
        )
    assert (
        ps.Contingency.from_matrix(pd.DataFrame(np.ones((2, 2)), ["a", "b"], ["a", "b"])).n_samples
        == 4
    )


# An option's label, or an id, does not match the same value in a column.


def test_noise_in_another_spelling():
    with pytest.warns(ps.LabelWarning, match="-1"):
        ps.compare([0, 0, 1, 2], ["0", "0", "-1", "-1"], noise_pred=-1)


@pytest.mark.parametrize(
    ("present", "given"),
    [
        (-1, "-1"),
        (b"-1", -1),
        (b"bg", "bg"),
        ("bg", b"bg"),
        ("-1.0", -1),
        (np.datetime64("2020-01-01", "ns"), "2020-01-01"),
    ],
)
def test_every_other_spelling(present, given):
    with pytest.warns(ps.LabelWarning, match="ignore_true"):
        assert ps.Contingency(np.array([present] * 4), P, ignore_true=given).n_dropped == 0


def test_a_spelling_is_judged_on_all_chunks():
    labels = da.from_array(np.array(["-1", "-1", -1, 0], object), 2)
    assert ps.Contingency(labels, P, noise_true=-1).shape == (3, 2)


def test_hdf5_strings(tmp_path):
    with h5py.File(tmp_path / "labels.h5", "w") as file:
        stored = file.create_dataset("labels", data=["bg", "a", "bg", "a"])
        assert ps.Contingency(stored, P, ignore_true=stored[0]).n_dropped == 2
        with pytest.warns(ps.LabelWarning, match="b'bg'"):
            ps.Contingency(stored, P, ignore_true="bg")


def test_ids_that_never_meet():
    with pytest.warns(ps.LabelWarning):
        ps.compare({1: "a", 2: "a", 3: "b"}, {"1": 0, "2": 1, "3": 0}, missing="label")


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(pd.to_datetime(["2020-01-01", "2020-01-02"] * 2).tz_localize("Europe/Paris")),
        pd.Series(np.array([1, 2, 1, 2], "M8[ns]")),
        pa.array(["bg", "a", "bg", "a"]),
    ],
)
def test_a_column_s_own_element_can_be_ignored(column):
    assert ps.Contingency(column, P, ignore_true=column[0]).n_dropped == 2


# A conversion loses something.


def test_times_of_day():
    assert ps.Contingency(pa.array([1, 2, 1, 2], pa.time64("ns")), P).shape == (2, 2)


def test_arrow_extension_types():
    flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1, 2, -1, 0], pa.int8()))
    assert ps.Contingency(flags, P).shape == (2, 2)


def test_null_weight():
    with pytest.raises(ValueError):
        ps.Contingency(
            P, P, sample_weight=pa.chunked_array([pa.array([5, None, 1, 1]).dictionary_encode()])
        )


def test_xarray():
    assert ps.adjusted_rand_score(xarray.DataArray(P), P) == 1


def test_xarray_pairs_axes_by_name():
    image = xarray.DataArray([[0, 0], [1, 1]], dims=["y", "x"], coords={"y": [5, 6]})
    assert ari(image, image.T) == ari(image.chunk(1), image) == 1
    assert ari(image, image.T, align="position") == -0.5
    with pytest.raises(ValueError, match="different coordinates"):
        ari(image, image[::-1])


def test_jax_arrays_on_several_devices():
    pytest.importorskip("jax")
    printed = run_python("""
        import jax, numpy as np, partiscore as ps
        mesh = jax.sharding.Mesh(np.array(jax.devices()), "x")
        sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("x"))
        labels = jax.device_put(np.arange(8) % 3, sharding)
        table = ps.Contingency(labels, labels, ignore_true=labels[0])
        print(len(labels.devices()), ps.rand_score(labels, labels), table.n_dropped)
    """, XLA_FLAGS="--xla_force_host_platform_device_count=2")  # fmt: skip
    assert printed == "2 1.0 3"


@pytest.mark.parametrize(
    "weights",
    [
        pl.Series([1, None]),
        pa.array([1.0, None]),
        pa.DictionaryArray.from_arrays([0, 1], [1, None]),
        pd.Series([1, None], dtype="category"),
        [1, np.ma.masked],
        da.from_array(np.ma.array([1, 1], mask=[0, 1])),
    ],
)
def test_a_gap_among_the_weights(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        ps.Contingency([0, 1], [0, 1], sample_weight=weights)


def test_nested_arrays_keep_masks_and_nanoseconds():
    rows = [np.ma.array([1, 1], mask=[0, 1]), np.ma.array([1, 2])]
    assert ps.Contingency(rows, [[0, 0], [1, 1]], missing="drop").n_dropped == 1
    with pytest.raises(ValueError, match="matrix"):
        ps.Contingency.from_matrix(rows)
    times = [np.array([1, 1], "M8[ns]")] * 2
    assert ps.Contingency(times, [[0, 0], [1, 1]], ignore_true=times[0][0]).n_dropped == 4


def test_sparse_integers_keep_their_digits():
    labels = pd.arrays.SparseArray(np.array([2**53, 2**53 + 1]), fill_value=np.nan)
    assert ps.Contingency(labels, [0, 0]).shape == (2, 1)


# Lazy inputs.


@pytest.mark.parametrize(
    "call",
    [
        lambda frame: ps.rand_score(frame.a, frame.b),
        lambda frame: ps.Contingency(frame.a, frame.b, sample_weight=frame.a + 1),
        lambda frame: ps.Contingency(frame.a, np.arange(40) % 3),
        lambda frame: ps.entropy(frame.a),
        lambda frame: ps.pairwise_scores(frame),
        lambda frame: ps.consensus_index([frame.a, frame.b]),
    ],
)
def test_each_partition_is_computed_once(call):
    made = []

    def part(number):
        made.append(number)
        return pd.DataFrame({"a": range(10), "b": number}, range(10 * number, 10 * number + 10))

    call(dd.from_delayed([dask.delayed(part)(i) for i in range(4)], meta={"a": int, "b": int}))
    assert sorted(made) == [0, 1, 2, 3]


def test_as_many_partitions_of_other_lengths():
    labels = pd.Series(np.arange(30) // 4)
    first, second = (
        dd.from_pandas(labels, 1).repartition(divisions=d)
        for d in ([0, 10, 20, 29], [0, 5, 15, 29])
    )
    assert ari(first, second) == 1


def test_columns_of_one_shuffled_dask_frame():
    keys, labels = np.random.default_rng(0).integers(0, 50, (2, 4000))
    frame = dd.from_pandas(
        pd.DataFrame({"key": keys, "a": labels, "b": labels}), npartitions=16
    ).shuffle("key")
    assert [ps.adjusted_rand_score(frame.a, frame.b) for _ in range(5)] == [1] * 5
    assert [ari(frame[["a"]], frame[["b"]]) for _ in range(5)] == [1] * 5


def test_a_large_chunk_is_read_once():
    reads = []

    class Store(zarr.storage.MemoryStore):
        async def get(self, key, *args, **kwargs):
            reads.append(key)
            return await super().get(key, *args, **kwargs)

    shape = (160, 512, 512)
    volume = zarr.create_array(Store(), shape=shape, chunks=shape, dtype="u1")
    volume[:] = 1
    reads.clear()
    ps.Contingency(volume, np.ones(shape, "u1"))
    assert len(reads) == 1


# Errors.


def test_malformed_arrow_is_refused():
    code = """
import numpy, partiscore, pyarrow as pa, pytest
offsets = pa.py_buffer(numpy.array([0, 2**30, 4], "i4"))
labels = pa.Array.from_buffers(pa.string(), 2, [None, offsets, pa.py_buffer(b"abcd")])
with pytest.raises(ValueError, match="labels_true"):
    partiscore.Contingency(labels, [0, 1])
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_way_out_exists():
    with pytest.raises(ValueError, match="Contingency"):
        ps.best_matching(["a", "a", None], [0, 1, 1])


@pytest.mark.parametrize(
    "call",
    [
        ps.purity_score,
        ps.entropies,
        ps.pair_counts,
    ],
)
def test_no_error_advises_an_option_that_the_function_lacks(call):
    for pair in ([[None, 1], [0, 1]], [pd.Series(P), pd.Series(P, list("abcd"))]):
        with pytest.raises(ValueError) as raised:
            call(*pair)
        assert not re.search(
            "missing=|align=", re.sub(r"Contingency\(.*?\)", "", str(raised.value))
        )


def test_the_error_of_an_arrow_stream_is_reported_as_such():
    class Spent:
        capsule = pa.chunked_array([P]).__arrow_c_stream__()

        def __arrow_c_stream__(self, requested_schema=None):
            return self.capsule

    assert ari(Spent(), P) == 1
    with pytest.raises(ValueError, match=r"labels_true.*already released"):
        ari(Spent(), P)


def test_a_consumed_arrow_array_is_refused():
    capsules = pa.array(P).__arrow_c_array__()
    pa.Array._import_from_c_capsule(*capsules)
    with pytest.raises(ValueError, match="consumed"):
        ari(SimpleNamespace(__arrow_c_array__=lambda: capsules), P)


# The options and the constructor that keep a recipe from misleading.


def test_each_side_has_its_own_rule_for_gaps():
    true, pred = ["a", "a", None, None], [0, None, 0, None]
    table = ps.Contingency(true, pred, missing_true="drop", missing_pred="singletons")
    assert (cells(table), table.n_dropped) == ([("a", 0, 1), ("a", None, 1)], 2)
    assert ps.Contingency(["a", None], [0, None], missing_true="drop").n_samples == 1
    with pytest.raises(ValueError, match="labels_pred has missing"):
        ps.Contingency(true, pred, missing="drop", missing_pred="raise")


def test_stacked_tables_keep_their_ids_apart():
    masks = [RNG.permutation(5).repeat(4) for _ in range(20)]
    tables = [ps.Contingency(np.arange(5).repeat(4), mask) for mask in masks]
    assert ps.pair_f_score(sum(tables)) < 0.5
    assert ps.pair_f_score(ps.Contingency.stack(iter(tables))) == 1
    part = ps.Contingency(
        ["a", None, "x"], [-1, -1, 0], missing="label", noise_pred=-1, ignore_true="x"
    )
    stacked = ps.Contingency.stack([part, part])
    assert set(stacked.true_labels) == {(0, "a"), (0, None), (1, "a"), (1, None)}
    assert (stacked.shape, stacked.n_dropped) == ((4, 4), 2)
    assert ps.Contingency.stack([]).shape == (0, 0)
