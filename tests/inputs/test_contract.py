"""What is refused, with each way out that its message names; and what must never be."""

import re
import uuid

import dask.array as da
import dask.dataframe as dd
import duckdb
import igraph
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import zarr
from scipy import ndimage, sparse
from sklearn.metrics import adjusted_rand_score as sklearn_ari

import partiscore as ps
from helpers import ARI, PRED, TRUE, N

RNG = np.random.default_rng(0)
T, P, ITEMS, IDS = np.array(TRUE), np.array(PRED), np.arange(N), [f"r{i}" for i in range(N)]
HOT = np.eye(30, dtype=int)
MASK = np.kron(np.arange(16).reshape(4, 4), np.pad(np.ones((6, 6), int), 1))
RENAMED, FEWER = np.where(MASK, 16 - MASK, 0), MASK * (MASK < 10)
COLOURS = np.array([[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255]])
RUNS = np.where(RNG.random((40, N)) < 0.1, RNG.integers(0, 4, (40, N)), ITEMS % 4)
NOISY = np.where(ITEMS < 90, -1, RUNS)
PAIRED = np.r_[np.arange(20).repeat(2), 20 + np.arange(80)]
UNMATCHED, PARTIAL = np.where(PAIRED < 20, PAIRED, -1), np.where(T % 2, np.nan, T)
HALVES, MIXED = [[0, 1, 2], [3, 4, 5]], [[0, 3, 1], [2, 4, 5]]
SPANS = [[[0, 1], [5, 5]], [[8, 9], [12, 12]]]
TOTALS = pd.crosstab(T, P, margins=True)
FROM_ONE = pd.Series([0, 0, 1, 1, 2], range(1, 6))
ABSTAINING = {"picky": np.where(ITEMS < 12, T, np.nan), "full": P}
GRID = pd.Series(
    ITEMS[:9] // 3, pd.MultiIndex.from_product([range(3)] * 2, names=["source", "row"])
)
BY_ID = pd.Series(T, IDS)
HIDDEN = np.where(np.arange(32) < 8, -1, MASK)


def ari(*labels, **options):
    return ps.compare(*labels, measures=["ari"], **options)["ari"]


def f1(*masks, **options):
    return ps.match_instances(*masks, thresholds=0.5, **options)["f1"][0]


def bcubed(*labels, column="f", **options):
    return ps.compare_entities(*labels, ["bcubed"], **options)[column][0]


def omega(*covers):
    return ps.compare_covers(*covers, "omega")["omega"]


def sets(groups):
    return list(map(set, groups))


def shuffled():
    frame = pd.DataFrame({"k": RNG.integers(0, 500, 4000), "t": np.arange(4000) % 20})
    return dd.from_pandas(frame.assign(p=frame.t + 1), 8).shuffle("k", shuffle_method="disk")


def by_name(order, name=lambda i: f"n{i}"):
    graph = igraph.Graph(len(order), vertex_attrs={"name": list(map(name, order))})
    return igraph.VertexClustering(graph, [i // 6 for i in order])


def linked(**options):
    return ps.compare_thresholds(FROM_ONE, [1, 3], [2, 4], [1, 1], ["ari"], **options)["ari"][0]


def n_found(runs, **options):
    return len(set(ps.consensus_labels(runs, **options)))


def best(runs, **options):
    return ps.compare_many(T, runs, ["ari"], **options).best("ari")["ari"]


def stability(**options):
    runs = [np.where(k == ITEMS % 5, -1, ITEMS % 4) for k in range(5)]
    return ps.cluster_stability(ITEMS % 4, runs, **options)["jaccard"].min()


ORDER = [5, 0, 7, 2, 9, 4, 6, 1, 8, 3, 10, 11]
NUMBERED = by_name(ORDER, int)

# The call that is refused, and then the words of each way out with that call and its right score.
REFUSED = {
    "probabilities": (
        lambda: ari(T % 2, T % 2 * 0.8 + ITEMS / 1000),
        ("bin", lambda: ari(T % 2, T % 2 * 0.8 + ITEMS / 1000 > 0.5), 1),
    ),
    "rounded doses": (
        lambda: ari(T, P / 10),
        (r"astype\(str\)", lambda: ari(T, (P / 10).astype(str)), ARI),
    ),
    "a switch for noise": (
        lambda: n_found(NOISY, noise=True),
        ("such as -1", lambda: n_found(NOISY, noise=-1), 5),
        (r"or \[\]", lambda: ari(T, P, noise_pred=[]), ARI),
    ),
    "a switch for what to ignore": (
        lambda: ari(T, P, ignore_pred=True),
        (r"or \[\]", lambda: ari(T, P, ignore_pred=[]), ARI),
    ),
    "a switch in an engine": (
        lambda: ari("t", "t", data=pl.LazyFrame({"t": T}), noise_pred=True),
        (r"or \[\]", lambda: ari("t", "t", data=pl.LazyFrame({"t": T}), noise_pred=[]), 1),
    ),
    "a mask for what to ignore": (
        lambda: ari(T, P, ignore_true=ITEMS > 3),
        (r"labels\[mask == 0\]", lambda: ari(T[ITEMS <= 3], P[ITEMS <= 3]), 1),
    ),
    "a mask of integers for noise": (
        lambda: n_found(NOISY, noise=(ITEMS < 90).astype(int)),
        ("each label once", lambda: n_found(NOISY, noise=-1), 5),
        (r"labels\[mask == 0\]", lambda: n_found(list(NOISY[:, ITEMS >= 90])), 4),
    ),
    "an iterator for noise": (
        lambda: n_found(NOISY, noise=iter([-1])),
        ("a list of labels", lambda: n_found(NOISY, noise=[-1]), 5),
    ),
    "a test for what to ignore": (
        lambda: ari(T, P, ignore_true=lambda label: label > 0),
        ("a list of labels", lambda: ari(T, P, ignore_true=[99]), ARI),
    ),
    "levels in another order": (
        lambda: ari(GRID, GRID.swaplevel(), align="id"),
        (
            r"reorder_levels\(\['source', 'row'\]\)",
            lambda: ari(GRID, GRID.swaplevel().reorder_levels(["source", "row"]), align="id"),
            1,
        ),
    ),
    "levels in another order, sorted alike": (lambda: ari(GRID, GRID.swaplevel().sort_index()),),
    "a run whose ids are spelt in another way": (
        lambda: n_found([BY_ID, BY_ID, BY_ID.add_suffix("-1")], align="id"),
        ("spell the ids alike", lambda: n_found([BY_ID] * 3, align="id"), 20),
        ("leave it out", lambda: n_found([BY_ID] * 2, align="id"), 20),
    ),
    "pairs whose ids are of another type": (
        lambda: ps.labels_from_pairs(["1"], ["2"], [1, 2, 3]),
        ("one type", lambda: ps.labels_from_pairs([1], [2], [1, 2, 3]).max(), 1),
    ),
    "ids whose parts differ in type": (
        lambda: bcubed([{("d", 1), ("d", 2)}], [{("d", "1"), ("d", "2")}]),
        ("one type", lambda: bcubed(*[[{("d", "1"), ("d", "2")}]] * 2), 1),
    ),
    "members as tuples, beside sets": (
        lambda: ari([(0, 1), (2,), (3,), (4,)], [{0, 1}, {2, 3}], missing="drop"),
        ("pass sets", lambda: ari(sets([(0, 1), (2, 3)]), [{0, 1}, {2, 3}]), 1),
    ),
    "a column vector": (
        lambda: ari(T[:, None], P),
        ("squeeze", lambda: ari(T[:, None].squeeze(), P), ARI),
    ),
    "several columns of groups": (
        lambda: ps.compare_many(T, [P], by=pd.DataFrame({"a": T * 0, "b": T * 0})),
        (
            "their frame as data=",
            lambda: ps.compare_many("t", "p", by=["a", "a"], data={"t": T, "p": P, "a": T * 0})[
                "ari"
            ][0],
            ARI,
        ),
    ),
    "pairs by the names of their columns": (
        lambda: ps.compare_thresholds("t", "left", "right", "score", data={"t": T}),
        (
            r"pairs\['left'\]",
            lambda: ps.compare_thresholds("t", [0], [1], [1], ["ari"], data={"t": [0, 0, 1]})[
                "ari"
            ][0],
            1,
        ),
    ),
    "soft rows": (
        lambda: ari(HOT[T] * 0.7 + 0.01, HOT[P] * 0.7 + 0.01),
        ("argmax", lambda: ari(T, (HOT[P] * 0.7 + 0.01).argmax(1)), ARI),
        ("compare_memberships", lambda: ps.compare_memberships(T, HOT[P])["expected_ari"], ARI),
    ),
    "a topic with its probability": (
        lambda: ari(T, [(p, 0.5) for p in PRED]),
        ("labels_pred holds fractions.*str", lambda: ari(T, [str((p, 0.5)) for p in PRED]), ARI),
    ),
    "members as lists": (
        lambda: ari(HALVES, MIXED),
        ("sets", lambda: ari(sets(HALVES), sets(MIXED)), -1 / 9),
        ("from_groups", lambda: ari(ps.Contingency.from_groups(HALVES, MIXED)), -1 / 9),
        ("image=True", lambda: ari(HALVES, MIXED, image=True), 1),
    ),
    "members as tuples": (
        lambda: ari(list(map(tuple, HALVES)), list(map(tuple, MIXED))),
        ("sets", lambda: ari(sets(HALVES), sets(MIXED)), -1 / 9),
        ("str", lambda: ari(list(map(str, HALVES)), list(map(str, MIXED))), 1),
    ),
    "one-hot": (
        lambda: ari(HOT[T], HOT[P]),
        (r"argmax\(axis=1\)", lambda: ari(HOT[T].argmax(axis=1), HOT[P].argmax(axis=1)), ARI),
        ("image=True", lambda: ari(HOT, HOT, image=True), 1),
    ),
    "one-hot against labels": (lambda: ari(T, HOT[P]), ("argmax", lambda: ari(T, P), ARI)),
    "colours": (
        lambda: ari(COLOURS[MASK % 4], COLOURS[3 - MASK % 4]),
        ("image=True", lambda: ari(np.stack([MASK] * 3), np.stack([RENAMED] * 3), image=True), 1),
    ),
    "a batch beside the label": (
        lambda: ari(np.c_[ITEMS % 3, T], np.c_[ITEMS % 3, P]),
        ("one column", lambda: ari(np.c_[ITEMS, T][:, 1], np.c_[ITEMS, P][:, 1]), ARI),
    ),
    "runs as columns": (
        lambda: ps.consensus_labels(RUNS.T),
        (r"labelings\.T", lambda: ari(ps.consensus_labels(RUNS.T.T), ITEMS % 4), 1),
        (r"list\(labelings\)", lambda: len(ps.consensus_labels(list(RUNS[:10].T))), 10),
    ),
    "pairs that are also ids": (
        linked,
        ("align='id'", lambda: linked(align="id"), 1),
        ("align='position'", lambda: linked(align="position"), -0.25),
    ),
    "vertices that fit both ways": (
        lambda: ari(np.arange(12) // 6, NUMBERED),
        (
            r"set\(graph.vs\[each\]\['name'\]\)",
            lambda: ari(T[:12], [set(NUMBERED.graph.vs[x]["name"]) for x in NUMBERED]),
            1,
        ),
        (r"set\(each\)", lambda: ari(T[ORDER], [set(x) for x in NUMBERED]), 1),
    ),
    "ids of two types": (
        lambda: bcubed({1: "a", 2: "a"}, {"1": 0, "2": 0}, missing="singletons"),
        ("one type", lambda: bcubed({1: "a", 2: "a"}, {1: 0, 2: 0}), 1),
    ),
    "arrays of a shuffled frame": (
        lambda: (lambda x: ps.adjusted_rand_score(x.t.values, x.p.values))(shuffled()),
        ("Series", lambda: (lambda x: ari(x.t, x.p))(shuffled()), 1),
        ("persist", lambda: (lambda x: ari(x.t.values, x.p.values))(shuffled().persist()), 1),
    ),
    "-1 in runs": (
        lambda: n_found(NOISY),
        ("noise=-1", lambda: (ps.consensus_labels(NOISY, noise=-1) == -1).sum(), 90),
        ("ignore=-1", lambda: (ps.consensus_labels(NOISY, ignore=-1) == -1).sum(), 90),
        (r"noise=\[\]", lambda: n_found([ITEMS % 2 * 2 - 1] * 3, noise=[]), 2),
    ),
    "-1 as text, beside another ignored label": (
        lambda: ps.consensus_index(NOISY.astype(str), ignore="3"),
        ("ignore=-1", lambda: ps.consensus_index([["-1", *"aab"], [*"ccd", "-1"]], ignore=-1), 0),
    ),
    "-1 in a stability": (stability, ("ignore=-1", lambda: stability(ignore=-1), 1)),
    "-1 in settings": (
        lambda: ps.compare_settings({1: [UNMATCHED] * 2}),
        (
            "noise_pred=-1",
            lambda: ps.compare_settings({1: [UNMATCHED] * 2}, noise_pred=-1)["n_clusters"][0],
            20,
        ),
    ),
    "-1 in entities": (
        lambda: bcubed(PAIRED, UNMATCHED),
        ("noise_pred=-1", lambda: bcubed(PAIRED, UNMATCHED, noise_pred=-1), 1),
    ),
    "a partial truth": (
        lambda: bcubed(PARTIAL, T),
        ("'absent'", lambda: bcubed(PARTIAL, T, column="precision", missing="absent"), 0.5),
        ("'drop'", lambda: bcubed(PARTIAL, T, missing="drop"), 1),
        ("'singletons'", lambda: bcubed(PARTIAL, T, column="recall", missing="singletons"), 1),
        (
            "estimate_from_sample",
            lambda: ps.estimate_from_sample(PARTIAL, T, sampling="uniform")["estimate"][0],
            1,
        ),
    ),
    "a partial truth in a sweep": (
        lambda: ps.compare_thresholds([0, 0, None], [0], [1], [0.5]),
        (
            "'drop'.*estimate_from_sample",
            lambda: ps.compare_thresholds([0, 0, None], [0], [1], [0.5], missing="drop")["ari"][0],
            1,
        ),
    ),
    "a corpus of documents": (
        lambda: ps.compare_entities([SPANS, SPANS[:1]], [SPANS, SPANS[1:]]),
        (
            "document, start, end",
            lambda: bcubed(*[[[(d, *x) for x in e] for d in "ab" for e in SPANS]] * 2),
            1,
        ),
    ),
    "pairs that chain": (
        lambda: ps.compare_entities([(0, 1), (1, 2), (0, 2), (3, 4)], [[0, 1, 2], [3, 4]]),
        (
            "labels_from_pairs",
            lambda: bcubed(ps.labels_from_pairs([0, 1, 3], [1, 2, 4], 5), [[0, 1, 2], [3, 4]]),
            1,
        ),
    ),
    "totals": (
        lambda: ps.Contingency.from_matrix(TOTALS.to_numpy()),
        ("margins=False", lambda: ari(ps.Contingency.from_matrix(pd.crosstab(T, P))), ARI),
        ("cut them off", lambda: ari(ps.Contingency.from_matrix(TOTALS.iloc[:-1, :-1])), ARI),
    ),
    "one named total": (
        lambda: ps.Contingency.from_matrix(TOTALS.iloc[:, :-1]),
        ("from_counts", lambda: ari(ps.Contingency.from_counts(T, P, np.ones(N))), ARI),
    ),
    "binary masks": (
        lambda: f1(MASK > 0, FEWER > 0),
        ("ndimage.label", lambda: f1(*(ndimage.label(x > 0)[0] for x in (MASK, FEWER))), 0.75),
        ("image=True", lambda: f1(MASK > 0, FEWER > 0, image=True), 1),
    ),
    "binary masks as tables": (
        lambda: f1([ps.Contingency(MASK > 0, FEWER > 0)]),
        ("image=True", lambda: f1([ps.Contingency(MASK == 5, FEWER == 5)], image=True), 1),
    ),
    "a table without its background": (
        lambda: f1(ps.Contingency(MASK, FEWER, ignore_true=0)),
        ("without ignore_true", lambda: f1(ps.Contingency(MASK, FEWER)), 0.75),
    ),
    "a small batch": (
        lambda: f1(np.stack([MASK] * 2), np.stack([MASK, RENAMED])),
        (r"list\(batch\)", lambda: f1([MASK] * 2, list(np.stack([MASK, RENAMED]))), 1),
    ),
    "ids and classes on an inner axis": (
        lambda: f1(*(np.stack([x, x % 3])[None] for x in (MASK, FEWER))),
        ("one column or channel", lambda: f1(MASK[None, None], FEWER[None, None]), 0.75),
    ),
    "-1 in a mask": (
        lambda: f1(HIDDEN, MASK),
        ("void=", lambda: f1(HIDDEN, MASK, void=-1), 1),
        ("background=", lambda: f1(HIDDEN, MASK, background=[0, -1]), 24 / 27),
    ),
    "names of files": (
        lambda: f1(["a.tif", "b.tif"], ["c.tif", "d.tif"]),
        ("background=", lambda: f1([*"-aab"], [*"-ccd"], background="-"), 1),
    ),
    "each id's groups": (
        lambda: omega(*({i: [x] for i, x in enumerate(side)} for side in (TRUE, PRED))),
        ("ids of each group", lambda: omega(np.split(ITEMS, 20), np.split(ITEMS, 30)), ARI),
    ),
    "a dense cover": (
        lambda: omega(HOT[T], HOT[P]),
        ("csr_array", lambda: omega(sparse.csr_array(HOT[T]), sparse.csr_array(HOT[P])), ARI),
        (
            r"list\(groups_true\)",
            lambda: omega(list(ITEMS.reshape(20, 6)), np.split(ITEMS, 30)),
            ARI,
        ),
    ),
    "labels as a column of memberships": (
        lambda: ps.compare_memberships(T[:, None] % 2, 1 - T[:, None] % 2),
        ("flat", lambda: ps.compare_memberships(T % 2, 1 - T % 2)["accuracy"], 1),
        ("1 - p", lambda: ps.compare_memberships(T % 2, np.c_[T % 2, 1 - T % 2])["accuracy"], 1),
    ),
    "a row of NaN": (
        lambda: ps.compare_memberships(T, np.where(T[:, None], HOT[T], np.nan)),
        (
            "'drop'",
            lambda: ps.compare_memberships(T, np.where(T[:, None], HOT[T], np.nan), missing="drop")[
                "accuracy"
            ],
            1,
        ),
    ),
    "a run that abstains": (
        lambda: best(ABSTAINING, missing="drop"),
        ("missing_pred='singletons'", lambda: best(ABSTAINING, missing_pred="singletons"), ARI),
    ),
    "a run whose noise is ignored": (
        lambda: best([np.where(ITEMS < 12, T, -1), P], ignore_pred=-1),
        ("noise_pred", lambda: best([np.where(ITEMS < 12, T, -1), P], noise_pred=-1), ARI),
    ),
}

SCORED = {
    "a drop-in by position": (lambda: ps.adjusted_rand_score(pd.Series(T, IDS), pd.Series(P)), ARI),
    "a drop-in on no items": (lambda: ps.adjusted_rand_score([], []), 1),
    "a drop-in on sums by chance": (
        lambda: ps.mutual_info_score(None, None, contingency=np.outer([1, 1, 2], [1, 1, 2])),
        0,
    ),
    "-1 as a class": (lambda: ari(T - 1, P - 1), ARI),
    "-1 in pairwise scores": (lambda: ps.pairwise_scores([T - 1, P - 1], measure="ari")[0, 1], ARI),
    "whole floats": (lambda: ari(T * 1.0, P * 1.0), ARI),
    "doses as categories": (lambda: ari(pd.Categorical(PAIRED + 0.5), PAIRED), 1),
    "doses as a dictionary": (lambda: ari(pa.array(T / 4).dictionary_encode(), P), ARI),
    "resolutions as groups": (lambda: len(ps.compare_many(T, [P], by=T % 2 + 0.5)["group"]), 2),
    "tuples as labels": (lambda: ari([("a", t) for t in TRUE], [(p, p) for p in PRED]), ARI),
    "all singletons": (lambda: ari(ITEMS, ITEMS[::-1]), 1),
    "column vectors": (lambda: ari(T[:, None], P[:, None]), ARI),
    "images": (lambda: ari(MASK, RENAMED), 1),
    "binary images": (lambda: ari(MASK > 0, MASK == 0), 1),
    "noise as text": (lambda: ari(PAIRED, UNMATCHED.astype(str), noise_pred=-1), 1),
    "noise in Arrow text": (lambda: ari(PAIRED, pa.array(UNMATCHED.astype(str)), noise_pred=-1), 1),
    "-1 is not 255": (lambda: ari(T, (P - 1).astype("u1"), noise_pred=-1), ARI),
    "a UUID's text": (
        lambda: ari(range(4), [uuid.UUID(int=10)] * 4, noise_pred=str(uuid.UUID(int=10)).upper()),
        1,
    ),
    "absent records": (
        lambda: bcubed({1: "a", 2: "a"}, {1: 0}, column="recall", missing="absent"),
        0.25,
    ),
    "no mention found": (lambda: bcubed([[(0, 1), (3, 4)]], [[(7, 8), (9, 9)]]), 0),
    "links as entities": (
        lambda: bcubed(
            *(pd.MultiIndex.from_arrays([IDS[:20], np.roll(IDS[20:40], k)]) for k in (0, 1))
        ),
        0.5,
    ),
    "named vertices": (lambda: ari(by_name(range(12)), by_name(ORDER)), 1),
    "named vertices and a dict": (
        lambda: ari({f"n{i}": i // 6 for i in range(12)}, by_name(ORDER)),
        1,
    ),
    "named vertices and a list": (lambda: ari(T[ORDER], by_name(ORDER)), 1),
    "named vertices as covers": (lambda: omega(by_name(range(12)), by_name(ORDER).as_cover()), 1),
    "an object cut in two": (
        lambda: f1(MASK == 5, (MASK == 5) * (1 + (np.arange(32) > 13))),
        2 / 3,
    ),
    "lists of images": (lambda: f1([MASK, MASK], [MASK, RENAMED]), 1),
    "0 as void and as nothing": (
        lambda: f1([1] * 6 + [2] * 6 + [0], [1] * 5 + [0] + [2] * 7, void=0),
        1,
    ),
    "a class named All": (
        lambda: ps.purity_score(
            ps.Contingency.from_matrix(pd.DataFrame([[5, 3]] * 2, ["Some", "All"]))
        ),
        0.5,
    ),
    "rounded shares": (
        lambda: (lambda x: ps.compare_memberships(x, x[:, ::-1])["fuzzy_ari"])(
            RNG.dirichlet([1] * 7, 200).round(2)
        ),
        1,
    ),
    "a column of vectors": (
        lambda: ps.compare_memberships(T, pd.Series(list(HOT[T])))["accuracy"],
        1,
    ),
    "a Polars column of vectors": (
        lambda: ps.compare_memberships(T, pl.Series(HOT[T].tolist()))["accuracy"],
        1,
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_each_way_out_of_a_refusal_gives_the_right_score(name):
    call, *ways_out = REFUSED[name]
    with pytest.raises(ValueError) as caught:
        call()
    assert caught.value.argument
    for words, mended, expected in ways_out:
        assert re.search(words, str(caught.value))
        assert mended() == pytest.approx(expected, abs=1e-9), words


@pytest.mark.parametrize("name", SCORED)
def test_a_good_input_is_scored(name):
    call, expected = SCORED[name]
    assert call() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "call",
    [
        ari,
        ps.purity_score,
        ps.entropies,
        ps.relabel,
        ps.item_agreement,
        ps.compare_entities,
        ps.compare_memberships,
        ps.seg_score,
        lambda *x: ps.entropy(x[0]),
        lambda *x: ps.compare_many(x[0], x),
        lambda *x: ps.pairwise_scores(x),
        lambda *x: ps.consensus_labels(x),
        lambda *x: ps.adjusted_rand_score(ps.Contingency(*x)),
    ],
)
def test_no_items_is_no_score(call):
    for empty in ([], np.zeros(0, int)):
        with pytest.raises(ValueError, match=r"no items|neither side"):
            call(empty, empty)


@pytest.mark.parametrize(
    "stored", [lambda x: da.from_array(x, 7), lambda x: zarr.array(x, chunks=(7, 7))]
)
def test_arrays_in_parts_follow_the_same_rules(stored):
    for bad, words in ((HOT[T], "one-hot"), (HOT[T][:, :3], "short axis"), (MASK / 2, "fractions")):
        with pytest.raises(ValueError, match=words):
            ari(stored(bad), stored(bad))
    with pytest.raises(ValueError, match="binary mask"):
        f1(stored(MASK), stored(MASK > 0))
    # Parts of these are one-hot, or have a short axis.
    assert ari(*[stored(np.eye(30, dtype=int) + (np.arange(30) == 29) * HOT[0][:, None])] * 2) == 1


@pytest.mark.parametrize("measure", ["bcubed", "ceaf_e"], ids=["summary", "cells"])
def test_engines_follow_the_same_rules(measure):
    frame = duckdb.sql("SELECT i // 2 AS t, i / 4 AS share, (i - 1)::TEXT AS p FROM range(9) r(i)")
    with pytest.raises(ValueError, match="labels_pred holds fractions"):
        ps.compare_entities("t", "share", measure, data=frame)
    with pytest.raises(ValueError, match="noise_pred=-1"):
        ps.compare_entities("t", "p", measure, data=frame)


FLAT = [
    list,
    tuple,
    np.array,
    pd.Series,
    pd.Categorical,
    pd.Index,
    pl.Series,
    pa.array,
    lambda x: dict(enumerate(x)),
    lambda x: da.from_array(np.array(x), 11),
    lambda x: np.array(x)[:, None],
    lambda x: np.array(x)[None, :, None],
]
KINDS = [int, float, str, lambda x: x > 0, lambda x: x - 1, lambda x: f"{x / 10}"]


@pytest.mark.parametrize("seed", range(150))
def test_no_good_input_is_refused(seed):
    rng = np.random.default_rng(seed)
    shape = [rng.choice([1, 2, 3, 5, 40, 700])], rng.integers(5, 12, rng.integers(2, 4))
    for size in shape:
        n_labels = rng.choice([1, 2, 3, 50, 10**9], 2)
        sides = [rng.integers(0, k, size) for k in n_labels]
        if len(size) > 1:
            given, layout = sides, [np.asarray, np.asfortranarray, da.from_array, zarr.array]
            given = list(map(layout[seed % 4], sides))
        else:
            kind, hold = KINDS[rng.integers(len(KINDS))], FLAT[seed % len(FLAT)]
            sides = [np.array([kind(x) for x in side.tolist()]) for side in sides]
            given = [hold(side.tolist()) for side in sides]
        expected = sklearn_ari(*(np.unique(x, return_inverse=True)[1].ravel() for x in sides))
        assert ari(*given) == pytest.approx(expected, abs=1e-12)
        assert ps.pairwise_scores(given, measure="ari")[0, 1] == pytest.approx(expected, abs=1e-12)
