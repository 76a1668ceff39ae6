"""Ordinary inputs that are easily misread, by kind."""

import re
import subprocess
import sys
from types import SimpleNamespace

import dask
import dask.array as da
import dask.dataframe as dd
import duckdb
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
from helpers import ARI, PRED, TRUE, N, cells, run_python

RNG = np.random.default_rng(0)
P = [0, 1, 0, 1]
HALVES, MIXED = [[0, 1, 2], [3, 4, 5]], [[0, 1, 3], [2, 4, 5]]


def ari(*labels, **options):
    return ps.adjusted_rand_score(ps.Contingency(*labels, **options))


# Something other than labels is scored as labels.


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


@pytest.mark.parametrize("kind", [set, list, np.array])
def test_groups_with_many_members(kind):
    true, pred = ([kind(range(i, i + step)) for i in range(0, 24_000, step)] for step in (2, 4))
    assert ps.pair_precision_score(ps.Contingency.from_groups(true, pred)) == 1 / 3
    if kind is set:
        assert ps.compare(true, pred)["pair_recall_score"] == 1


# An option's label, or an id, does not match the same value in a column.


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
    assert ps.Contingency(np.array([present] * 4), P, ignore_true=given).n_dropped == 4


def test_hdf5_strings(tmp_path):
    with h5py.File(tmp_path / "labels.h5", "w") as file:
        stored = file.create_dataset("labels", data=["bg", "a", "bg", "a"])
        assert ps.Contingency(stored, P, ignore_true=stored[0]).n_dropped == 2
        assert ps.Contingency(stored, P, ignore_true="bg").n_dropped == 2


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
    assert ari(image, image.T, image=True) == ari(image.chunk(1), image, image=True) == 1
    assert ari(image, image.T, image=True, align="position") == -0.5
    with pytest.raises(ValueError, match="different coordinates"):
        ari(image, image[::-1], image=True)


def test_a_series_and_an_xarray_must_agree_on_their_ids():
    series = pd.Series([*"aabb"], [*"wxyz"])
    shuffled = series[[*"wyxz"]].to_xarray()
    for sides in [(series, shuffled), (shuffled, series)]:
        with pytest.raises(ValueError, match="to_series"):
            ari(*sides)
    assert ari(series, shuffled.to_series(), align="id") == ari(series, series.to_xarray()) == 1
    assert ari(series, shuffled, align="position") == ari(series, shuffled.data) == -0.5


@pytest.mark.parametrize(
    "labels",
    [
        pd.MultiIndex.from_arrays([[np.nan, np.nan, np.nan, 1, 1], [*"aabbb"]]),
        [(float("nan"), "a"), (float("nan"), "a"), (None, "b"), (1, "b"), (1, "b")],
        list(zip(np.float32([np.nan, np.nan, np.nan, 1, 1]), np.array([*"aabbb"]), strict=True)),
        [((pd.NA,), "a"), ((float("nan"),), "a"), "b", (1, "b"), (1, "b")],
    ],
)
def test_the_gaps_within_tuples_are_equal(labels):
    assert ari([0, 0, 1, 2, 2], labels) == 1
    assert ps.Contingency([0, 0, 1, 2, 2], labels, ignore_pred=[labels[0]]).n_samples == 3


@pytest.mark.parametrize("label", [(1, 0.5), ("a", (np.float32(0.5),)), 0.5])
def test_a_fraction_is_found_at_any_depth_of_tuples(label):
    with pytest.raises(ValueError, match="fractions"):
        ari([0, 0, 1, 1], [label, label, "b", (2.0, ("b",))])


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
    assert ps.Contingency(rows, [[0, 0], [1, 1]], missing="drop", image=True).n_dropped == 1
    with pytest.raises(ValueError, match="matrix"):
        ps.Contingency.from_matrix(rows)
    times = [np.array([1, 1], "M8[ns]")] * 2
    assert (
        ps.Contingency(times, [[0, 0], [1, 1]], ignore_true=times[0][0], image=True).n_dropped == 4
    )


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


def test_noise_is_not_a_stable_cluster():
    runs = [[-1] * 8 + [0, 0, 1, 1], [-1] * 8 + [0, 1, 0, 1]]
    table = ps.Contingency(*runs, noise_true=-1, noise_pred=-1)
    assert ps.consensus_index(runs, measure="ari", noise=-1) == ps.adjusted_rand_score(table) < 0


@pytest.mark.parametrize(
    ("true", "pred", "muc"),
    [
        ([(1, 2), (3, 4, 5)], [(1, 2, 3), (4, 5)], 2 / 3),
        ([[[0, 1], [5, 5]], [[3, 3], [7, 7]]], [[[0, 1], [5, 5], [3, 3], [7, 7]]], 0.8),
        ([[(0, 0), (3, 3)]], [[(0, 0), (3, 3), (3, 3)]], 1),
    ],
    ids=["tuples", "spans from JSON", "a mention twice"],
)
def test_entities_as_people_hold_them(true, pred, muc):
    assert ps.compare_entities(true, pred)["f"][0] == pytest.approx(muc)


def test_entities_from_a_table():
    assert ps.compare_entities(ps.Contingency(TRUE, PRED)) == ps.compare_entities(TRUE, PRED)


def test_sampled_records_newer_than_the_prediction_may_be_dropped():
    with pytest.raises(ValueError, match="drop"):
        ps.estimate_from_sample(
            [*"aabbccddee"], [0, 0, 1, 1, 2, 3, 4, 4, 5, None], sampling="uniform"
        )


def test_a_dropped_id_needs_no_weight():
    true, pred = {"a": 1, "b": 1, "c": 2}, {"a": 5, "b": 5, "c": 6, "z": 7}
    assert (
        ps.Contingency(true, pred, missing="drop", sample_weight={"a": 9, "b": 4, "c": 7}).n_samples
        == 20
    )


def test_only_one_run_has_a_fractional_weight():
    true, pred = dict(enumerate(TRUE)), dict(enumerate(PRED))
    runs, weights = {"plain": pred, "extra": {**pred, N: 0}}, {**dict.fromkeys(true, 1), N: 0.5}
    board = ps.compare_many(true, runs, sample_weight=weights, missing="label")
    assert board["n_samples"].tolist() == [N, N + 0.5]


def test_close_thresholds_print_apart():
    board = ps.compare_thresholds(
        [0, 0, 1, 1], [0, 2, 1], [1, 3, 2], [0.99999999, 0.9999999, 0.9999998]
    )
    assert len({line.split()[0] for line in repr(board).splitlines()[1:]}) == 3


def test_ibis_columns_run_as_separate_queries():
    ibis = pytest.importorskip("ibis")
    frame = ibis.memtable(pd.DataFrame({"t": TRUE, "p": PRED}))
    with pytest.raises(TypeError, match="data="):
        ps.adjusted_rand_score(frame.t, frame.p)


def test_a_relation_is_pointed_to_data():
    relation = duckdb.sql("SELECT i % 4 AS t, i % 2 AS p FROM range(8) r(i)")
    with pytest.raises(TypeError, match="data="):
        ps.compare(relation["t"], relation["p"])


def test_networkx_results_that_are_iterators():
    nx = pytest.importorskip("networkx")
    graph = nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(4))
    assert ps.compare([0] * 4 + [1] * 4, nx.connected_components(graph))["ari"] == 1


def test_zarr_with_a_rectilinear_grid():
    zarr = pytest.importorskip("zarr", "3.2")
    with zarr.config.set({"array.rectilinear_chunks": True}):
        labels = zarr.create_array({}, shape=(N,), dtype="i4", chunks=[[50, 70]])
        labels[:] = TRUE
        assert ps.compare(labels, PRED)["ari"] == pytest.approx(ARI)


@pytest.mark.skipif(not hasattr(np.dtypes, "StringDType"), reason="NumPy 2 brought it")
def test_the_na_object_of_numpy_strings_is_missing():
    gap = object()
    labels = np.array(["a", "a", gap, gap], np.dtypes.StringDType(na_object=gap))
    assert ps.Contingency(labels, [0, 0, 1, 2], missing="drop").n_samples == 2


@pytest.mark.parametrize(
    "true",
    [[(1, 2), (3, 4, 5)], {"a": (1, 2), "b": (3, 4, 5, 5)}, iter([[1, 2], [3, 4, 5]])],
)
def test_tuples_are_entities_beside_a_dict(true):
    pred = {1: "x", 2: "x", 3: "x", 4: "y", 5: "y"}
    assert ps.compare_entities(true, pred, ["muc"])["f"].tolist() == [2 / 3]


def test_tuples_under_the_other_sides_ids_stay_labels():
    assert ps.compare_entities({1: ("a", 7), 2: ("b", 8)}, {1: 0, 2: 1}, "exact")["f"] == 1


def test_an_id_twice_in_one_group_counts_once():
    assert ps.Contingency.from_groups([[1, 1, 2]], [[1], [2, 2]]).n_samples == 2
    with pytest.raises(ValueError, match="repeated id 2"):
        ps.Contingency.from_groups([[1, 1, 2], [2]], [[1], [2]])


@pytest.mark.parametrize(
    "call", [ps.compare, lambda *x, **y: ps.confidence_interval(*x, versus=x[1], **y)]
)
def test_an_id_that_is_scored_needs_a_weight(call):
    labels = dict(enumerate(TRUE))
    with pytest.raises(ValueError, match="one weight for every id"):
        call(labels, labels, missing="drop", sample_weight=dict.fromkeys(range(1, N), 1))


def test_only_near_spellings_are_suggested():
    with pytest.raises(AttributeError, match=r"'silhouette_score'$"):
        ps.silhouette_score  # noqa: B018
    with pytest.raises(AttributeError, match="did you mean 'adjusted_rand_score'"):
        ps.adjusted_rand_index  # noqa: B018


def test_covers_with_one_item_in_every_group_are_refused_at_once():
    true, pred = ([[0, i + shift] for i in range(1, 200_000)] for shift in (0, 1))
    with pytest.raises(ValueError, match="past the limit"):
        ps.compare_covers(true, pred, "overlapping_nmi")
    assert ps.compare_covers(true, pred, ["bcubed_f_score"]).keys() == {"bcubed_f"}


def test_jax_arrays_that_a_device_cannot_count():
    pytest.importorskip("jax", "0.8")
    printed = run_python("""
        import jax, numpy as np, partiscore as ps
        from partiscore._counting import device
        device.is_on_device = lambda source: True
        mesh = jax.make_mesh((2,), ("x",))
        sharded = jax.device_put(np.arange(8) % 3, jax.NamedSharding(mesh, jax.P("x")))
        with jax.enable_x64():
            wide = jax.numpy.asarray(np.arange(8) % 3 << 32)
        print(ps.adjusted_rand_score(sharded, sharded), ps.Contingency(wide, wide).shape)
    """, XLA_FLAGS="--xla_force_host_platform_device_count=2")  # fmt: skip
    assert printed == "1.0 (3, 3)"


def test_the_matrix_is_of_the_kind_that_scikit_learn_gives():
    pytest.importorskip("jax")
    pytest.importorskip("scipy", "1.14")  # or scikit-learn refuses to dispatch
    printed = run_python("""
        import jax, sklearn.metrics.cluster as sk, sklearn, partiscore as ps
        labels = jax.numpy.asarray([0, 1, 1])
        for dispatch in (False, True):
            sklearn.set_config(array_api_dispatch=dispatch)
            theirs, ours = (x.contingency_matrix(labels, labels, eps=1) for x in (sk, ps))
            print(type(ours) is type(theirs), ours.tolist() == theirs.tolist())
    """, SCIPY_ARRAY_API="1")  # fmt: skip
    assert printed.split() == ["True"] * 4
