"""Things that look like labels, and labels that look like something else."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage

import partiscore as ps
from helpers import ARI, PRED, TRUE, N, flagged, run_python

RNG = np.random.default_rng(0)
SOFT = RNG.dirichlet(np.ones(3), N)


def three_objects(ids):
    mask = np.zeros((32, 32), np.int32)
    mask[:8, :8], mask[12:20, 12:20], mask[:6, 24:] = ids
    return mask


MASK, RENAMED = three_objects((1, 2, 3)), three_objects((3, 1, 2))
STACK = np.stack([k == MASK for k in (1, 2, 3)])
WITH_IDS = np.c_[np.arange(N), TRUE]

TOUCHING = np.stack([np.arange(144).reshape(12, 12) // 48 == k for k in range(3)])
DOTS = 255 * (np.add.outer(np.arange(20), 2 * np.arange(20)) % 7 == 0)

LOOK_ALIKES = {
    "two linkages": lambda: ps.compare(*(linkage(SOFT, how) for how in ("ward", "single"))),
    "ids and labels as lists": lambda: ps.purity_score(WITH_IDS.tolist(), WITH_IDS.tolist()),
    "ids and labels as rows": lambda: ps.pairwise_scores([WITH_IDS.T, WITH_IDS.T]),
    "ids beside labels that seldom repeat": lambda: ps.entropy(np.c_[range(N), RNG.permutation(N)]),
    "runs on both sides": lambda: ps.compare([TRUE, TRUE], [PRED, PRED]),
    "arrays of seeds": lambda: ps.consensus_index([np.array([TRUE] * 5), np.array([PRED] * 5)]),
    "channels first": lambda: ps.seg_score(*(np.stack([m, m > 0]) for m in (MASK, RENAMED))),
    "masks of objects that touch": lambda: ps.seg_score(TOUCHING, TOUCHING[::-1]),
    "a field of dots": lambda: ps.aggregated_jaccard_score(DOTS, DOTS),
    "a map of probabilities": lambda: ps.match_instances(MASK, MASK / 4),
    "paths of files": lambda: ps.seg_score([Path("a.tif")], [Path("b.tif")]),
    "ids and groups as covers": lambda: ps.compare_covers(WITH_IDS, WITH_IDS[::-1]),
    "id and label, from loadtxt": lambda: ps.compare(WITH_IDS, WITH_IDS[::-1]),
    "seeds nested under settings": lambda: ps.consensus_index(
        {0.5: [TRUE, TRUE], 1.0: [PRED, PRED]}
    ),
    "instance and type channels": lambda: ps.match_instances(
        *(np.stack([m, m > 0], -1) for m in (MASK, RENAMED))
    ),
    "a binary mask for each object": lambda: ps.match_instances(STACK, STACK[::-1]),
    "two binary masks": lambda: ps.match_instances(
        three_objects((1, 1, 1)), three_objects((1, 1, 0))
    ),
    "-1 for unlabelled pixels": lambda: ps.match_instances(three_objects((1, 2, -1)), MASK),
    "names of files": lambda: ps.match_instances(["a.tif", "b.tif"], ["c.tif", "d.tif"]),
    "soft memberships as covers": lambda: ps.compare_covers(SOFT, SOFT * (1 - 1e-9)),
    "each item's groups as covers": lambda: ps.compare_covers(
        [[t % 2] for t in TRUE], [[p % 2] for p in PRED]
    ),
}


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_a_look_alike_of_labels_is_flagged(name):
    assert flagged(LOOK_ALIKES[name])


def test_probabilities_are_not_told_to_flatten():
    with pytest.raises(ValueError, match="argmax"):
        ps.compare(TRUE, SOFT)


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
        ps.estimate_from_sample([*"aabbccddee"], [0, 0, 1, 1, 2, 3, 4, 4, 5, None])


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


def test_igraph_vertices_whose_names_are_not_their_positions():
    igraph = pytest.importorskip("igraph")
    edges = [(2, 3), (0, 2), (1, 2), (0, 1), (3, 5), (4, 5), (3, 4)]
    found = igraph.Graph.TupleList(edges).community_fastgreedy().as_clustering()
    assert flagged(lambda: ps.compare([{0, 1, 2}, {3, 4, 5}], found))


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
    "mask",
    [
        MASK,
        MASK.tolist(),
        np.stack([MASK, np.roll(MASK, 1, 0), MASK * (MASK < 3)], -1),
        np.pad(np.ones((6, 6), int), 3),
        np.pad(np.pad(np.zeros((4, 4), bool), 2, constant_values=True), 2),
        np.pad(np.ones((3, 6, 6), bool), 2),
    ],
)
def test_ordinary_masks_never_warn(mask):
    assert not flagged(lambda: (ps.match_instances(mask, mask), ps.compare(mask, mask)))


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
