"""Every cut and every threshold, against a fresh count."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import AgglomerativeClustering

import partiscore as ps
from helpers import assert_row, seeded_options, with_gaps
from partiscore._measures.registry import MEASURES
from reference import oracle

RUNNING = [name for name, entry in MEASURES.items() if entry.spec.has_running_update]
ANY_WEIGHTS = [name for name in RUNNING if not MEASURES[name].spec.needs_whole_counts]


def running_measures(options):
    weights = options["sample_weight"]
    return RUNNING if weights is None or weights.dtype.kind == "i" else ANY_WEIGHTS


def components(size, left, right):
    graph = coo_array(
        (np.ones(len(left)), (np.asarray(left, "i4"), np.asarray(right, "i4"))), shape=(size, size)
    )
    return connected_components(graph, directed=False)[1]


def cut(tree, n_clusters):
    size = len(tree) + 1
    made = size - n_clusters
    return components(2 * size, tree[:made, :2].ravel(), np.arange(size, size + made).repeat(2))[
        :size
    ]


def chain(size):
    tree = np.zeros((size - 1, 4))
    tree[:, 0], tree[:, 1] = np.arange(1, size), np.append(0, np.arange(size, 2 * size - 2))
    return tree


@pytest.mark.parametrize("seed", range(40))
def test_every_cut_is_a_fresh_count(seed):
    rng = np.random.default_rng(seed)
    true, options = with_gaps(rng, 20), seeded_options(rng, 20)
    tree = linkage(rng.integers(0, 4, (20, 2)), "centroid")  # with ties and inversions
    board = ps.compare_cuts(true, tree, running_measures(options), **options)
    assert board["n_clusters"].tolist() == list(range(20, 0, -1))
    assert board["height"].tolist() == [0, *tree[:, 2]]
    for row in range(20):
        assert_row(
            board,
            row,
            ps.Contingency(true, cut(tree, 20 - row), **options),
            running_measures(options),
        )
    listed = ps.compare_cuts(true, tree, "all", n_clusters=[3, 11, 3], **options)
    for row, k in enumerate([3, 11, 3]):
        assert_row(listed, row, ps.Contingency(true, cut(tree, k), **options), list(listed)[2:])


@pytest.mark.parametrize("seed", range(40))
def test_every_threshold_is_a_fresh_count(seed):
    rng = np.random.default_rng(seed)
    true, options = with_gaps(rng, 25), seeded_options(rng, 25)
    (left, right), scores = (
        rng.integers(0, 25, (2, 40)),
        rng.choice([-np.inf, -1, -0.0, 0, 0.3, 0.5, 2, np.inf], 40),
    )
    every = ps.compare_thresholds(true, left, right, scores, running_measures(options), **options)
    assert every["threshold"].tolist() == sorted(set(scores), reverse=True)
    listed = ps.compare_thresholds(
        true, left, right, scores, "all", thresholds=[0.4, 9, 0], **options
    )
    for board in (every, listed):
        for row, threshold in enumerate(board["threshold"]):
            clusters = components(25, left[scores >= threshold], right[scores >= threshold])
            assert board["n_clusters"][row] == clusters.max() + 1
            assert_row(board, row, ps.Contingency(true, clusters, **options), list(board)[2:])


@pytest.mark.parametrize("classes", ["few", "nearly singletons", "one giant", "long tail"])
def test_a_million_merges_do_not_drift(classes):
    size, rng = 10**6 + 1, np.random.default_rng(0)
    true = {
        "few": rng.integers(0, 50, size),
        "nearly singletons": np.arange(size).clip(3, size - 5),
        "one giant": np.arange(size) % 400_000 == 7,
        "long tail": rng.zipf(1.5, size),
    }[classes]
    measures = [name for name in RUNNING if name != "standardized_rand_score"]
    board = ps.compare_cuts(
        true, chain(size), measures, n_clusters=[size - 9, size - 200, 654_321, 100_000, 3, 2, 1]
    )
    for row, k in enumerate(board["n_clusters"]):
        assert_row(board, row, ps.Contingency(true, np.arange(size).clip(size - k)), measures)


def test_many_pairs_are_sorted_alike_on_any_threads():
    rng = np.random.default_rng(0)
    true, (left, right) = rng.integers(0, 9000, 30_000), rng.integers(0, 30_000, (2, 200_000))
    scores = rng.normal(size=200_000).round(3)
    board = ps.compare_thresholds(true, left, right, scores)
    assert board["threshold"].tolist() == np.unique(scores)[::-1].tolist()
    linked = scores >= board["threshold"][1500]
    assert_row(
        board,
        1500,
        ps.Contingency(true, components(30_000, left[linked], right[linked])),
        list(board)[2:],
    )
    ps.set_num_threads(1)
    assert ps.compare_thresholds(true, left, right, scores) == board


def test_ids_no_pairs_and_narrow_scores():
    true = {"r4": "b", "r1": "a", "r2": "a", "r3": "b"}
    pairs = pd.DataFrame(
        {"left": ["r1", "r3", "r2"], "right": ["r2", "r4", "r3"], "score": [0.9, 0.7, 0.1]}
    )
    for labels, options in ((true, {}), (pd.Series(true), {"align": "id"})):
        board = ps.compare_thresholds(
            labels,
            pairs["left"],
            pairs["right"],
            pairs["score"].astype("f4"),
            thresholds=0.7,
            **options,
        )
        assert (board["ari"].tolist(), board["threshold"].tolist()) == ([1], [0.7])
    assert ps.compare_thresholds([0, 1], [], [], [])["ari"].size == 0
    assert ps.compare_thresholds([0, 1], [], [], [], thresholds=[0.5])["n_clusters"].tolist() == [2]


def test_a_fitted_model_and_a_truth_by_leaf():
    X, true = np.array([[0], [5], [1], [7]]), list("abab")
    board = ps.compare_cuts(true, AgglomerativeClustering(compute_distances=True).fit(X))
    assert board == ps.compare_cuts(true, linkage(X, "ward"))
    assert board == ps.compare_cuts({3: "b", 0: "a", 2: "a", 1: "b"}, linkage(X, "ward"))
    assert np.isnan(ps.compare_cuts(true, AgglomerativeClustering().fit(X))["height"][1:]).all()
    assert ps.compare_cuts(["a"], np.zeros((0, 4)))["ari"].tolist() == [1]


@pytest.mark.parametrize("seed", range(20))
def test_dendrogram_purity(seed):
    rng = np.random.default_rng(seed)
    true, tree, weights = (
        rng.integers(0, 4, 14),
        linkage(rng.random((14, 2))),
        rng.integers(0, 3, 14),
    )
    nodes = oracle.linkage_nodes(tree)
    assert ps.dendrogram_purity_score(true, tree) == pytest.approx(
        oracle.dendrogram_purity(true, nodes), abs=1e-14
    )
    leaves = np.arange(14).repeat(weights * (true != 0))
    copies = [
        frozenset(np.flatnonzero(np.isin(leaves, list(node)))) for node in [*zip(range(14)), *nodes]
    ]
    classes = [-1 - i if label == 1 else label for i, label in enumerate(true[leaves])]
    found = ps.dendrogram_purity_score(
        true, tree, sample_weight=weights, ignore_true=0, noise_true=1
    )
    assert found == pytest.approx(oracle.dendrogram_purity(classes, copies), abs=1e-14)


TREE, TRUE = [[0, 1, 1, 2], [2, 3, 2, 3]], [0, 0, 1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda: ps.compare_cuts(TRUE, [[0, 1, 1, 2], [1, 3, 2, 3]]),
            "row 1 .*already been merged",
        ),
        (lambda: ps.compare_cuts(TRUE, [[0, 3, 1, 2], [1, 2, 2, 3]]), "row 0 .*neither an item"),
        (lambda: ps.compare_cuts(TRUE, [[0, 1, 1, 2], [-1, 3, 2, 3]]), "row 1 .*neither an item"),
        (lambda: ps.compare_cuts(TRUE, [[np.nan, 1, 1, 2], [2, 3, 2, 3]]), "row 0"),
        (lambda: ps.compare_cuts(TRUE, np.zeros((2, 3))), r"shape \(2, 3\)"),
        (lambda: ps.compare_cuts([0, 1], TREE), "join 3 items, but labels_true has 2"),
        (lambda: ps.compare_cuts(TRUE, AgglomerativeClustering()), "not fitted"),
        (lambda: ps.compare_cuts(TRUE, TREE, n_clusters=[4]), "from 1 to 3"),
        (lambda: ps.compare_cuts(TRUE, TREE, ["accuracy"]), "n_clusters="),
        (lambda: ps.compare_cuts(TRUE, TREE, noise_pred=-1), "no predicted labels"),
        (lambda: ps.compare_cuts(dict(zip((1, 2, 3), TRUE, strict=True)), TREE), "leaves' numbers"),
        (lambda: ps.compare_cuts([0, None, 1], TREE), "labels_true has missing"),
        (lambda: ps.compare_cuts(TRUE, TREE, ignore_true=[0, 1]), "no items are left"),
        (lambda: ps.dendrogram_purity_score([0, 1, 2], TREE), "no two items"),
        (lambda: ps.compare_thresholds(TRUE, [0, 1], [1, 3], [1, 1]), "right has 3 in row 1"),
        (lambda: ps.compare_thresholds(TRUE, [0, -1], [1, 2], [1, 1]), "left has -1 in row 1"),
        (lambda: ps.compare_thresholds(TRUE, [0, 0.5], [1, 2], [1, 1]), "left has 0.5 in row 1"),
        (lambda: ps.compare_thresholds(TRUE, ["a"], ["b"], [1]), "as a dict"),
        (lambda: ps.compare_thresholds({"a": 0}, ["a", "a"], ["a", "b"], [1, 1]), "'b' in row 1"),
        (lambda: ps.compare_thresholds(TRUE, [0, 1], [1, 2], [1, None]), "scores .* row 1"),
        (lambda: ps.compare_thresholds(TRUE, [0, 1], [1, 2], [1]), "left and scores"),
        (lambda: ps.compare_thresholds(TRUE, [0], [1], ["high"]), "scores must be"),
        (lambda: ps.compare_thresholds(TRUE, [0], [1], [1], ["set_f_score"]), "thresholds="),
    ],
)
def test_errors_name_the_row_at_fault(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()


def test_the_series_of_pairs_share_one_index():
    left, right, scores = map(pd.Series, ([0, 1, 2], [1, 2, 3], [0.9, 0.1, 0.8]))
    for pairs in ((left, right, scores.sort_values()), (left, right[::-1], scores)):
        with pytest.raises(ValueError, match="different indexes"):
            ps.compare_thresholds([0, 0, 1, 1], *pairs)
    scores.index = [7, 8, 9]
    board = ps.compare_thresholds([0, 0, 1, 1], left, right, scores, align="position")
    assert board.best("ari")["threshold"] == 0.8


@pytest.mark.filterwarnings("error")
def test_positions_that_could_be_ids():
    true, pairs = pd.Series(list("aabb"), [3, 0, 1, 2]), ([3, 1], [0, 2], [0.9, 0.9], ["ari"])
    with pytest.raises(ValueError, match="align="):
        ps.compare_thresholds(true, *pairs)
    assert ps.compare_thresholds(true, *pairs, align="id")["ari"] == [1]
    assert ps.compare_thresholds(true, *pairs, align="position")["ari"] == [-0.5]
    for index in (range(4), range(10, 14), list("wxyz")):
        assert ps.compare_thresholds(true.set_axis(index), *pairs)["ari"] == [-0.5]


@pytest.mark.parametrize("dtype", ["category", "Int64", "string[python]", "string[pyarrow]"])
def test_ids_in_bare_pandas_arrays(dtype):
    ids = pd.array([1, 2, 3] if dtype == "Int64" else list("xyz"), dtype)
    true = dict(zip(ids.tolist(), "aab", strict=True))
    assert ps.compare_thresholds(true, ids[:1], ids[1:2], [0.5])["ari"] == [1]
