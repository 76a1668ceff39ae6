"""Missing labels, ignored ones, noise, ids and weights."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given

import partiscore as ps
from helpers import cells, labelings
from partiscore import Contingency

TRUE, PRED = ["a", "a", None, "b", None], [0, 0, 0, -1, -1]


def test_missing_labels():
    with pytest.raises(ValueError, match=r"labels_true has missing labels.*missing='drop'"):
        Contingency(TRUE, PRED)
    dropped = Contingency(TRUE, PRED, missing="drop")
    assert (cells(dropped), dropped.n_dropped) == ([("a", 0, 2), ("b", -1, 1)], 2)
    assert Contingency(TRUE, PRED, missing="label").true_labels.tolist() == ["a", "b", None]
    assert Contingency(TRUE, PRED, missing="singletons").true_labels.tolist() == [
        "a",
        "b",
        None,
        None,
    ]


@pytest.mark.parametrize(
    "labels", [np.array([0, np.inf]), ["a", -np.inf], pd.Categorical([0, np.inf])]
)
def test_an_infinite_label_is_always_an_error(labels):
    with pytest.raises(ValueError, match="labels_pred has an infinite label"):
        Contingency([0, 1], labels, missing="drop")


def test_singletons_come_last_and_survive_a_round_trip():
    options = {"missing": "singletons", "noise_pred": -1}
    table = Contingency(TRUE, PRED, sample_weight=[1, 1, 2, 2, 1], **options)
    assert table.true_labels.tolist() == ["a", "b", None, None, None]
    assert table.pred_labels.tolist() == [0, -1, -1, -1]
    assert table.to_dense().tolist() == [
        [2, 0, 0, 0],
        [0, 1, 1, 0],
        [1, 0, 0, 0],
        [1, 0, 0, 0],
        [0, 0, 0, 1],
    ]
    assert Contingency.from_counts(*table.to_counts(), **options) == table
    assert ps.best_matching(table) == {0: "a"}


def test_singletons_are_scored_without_being_listed():
    table = Contingency.from_counts([0, 1], [0, -1], [10**15, 10**15], noise_pred=-1)
    assert table.shape == (2, 10**15 + 1)
    assert ps.pair_precision_score(table) == ps.purity_score(table) == 1
    assert ps.clustering_accuracy_score(table) == (10**15 + 1) / (2 * 10**15)
    with pytest.raises(MemoryError, match="too many singletons"):
        table.to_counts()


@pytest.mark.parametrize(
    ("labels", "ignored", "dropped"),
    [
        (np.array([0, 1, 255], "u1"), [0, 255], 2),
        (np.array([0, 1, 255], "u1"), [-1, 256, 0.5, "01"], 0),
        (np.array([0, 1, 255], "u1"), "1", 1),
        (np.array([0, 2**53, 2**53 + 1]), float(2**53), 1),
        (np.array([0, 1, 2**64 - 1], "u8"), np.array([2**64 - 1], "u8"), 1),
        (np.array([0.1, 1, 2], "f4"), 0.1, 1),
        (np.array(["a", "ab", "b"]), "ab", 1),
        ([(0, 1), (1, 0), (0, 1)], (0, 1), 2),
        ([1, "1", 2], {1, 2}, 2),
        ([-1, "-1", 2], -1, 2),
        ([-1.0, "-1.0", "a"], "-1", 2),
        (["-1", -1, "-10"], -1.0, 2),
        ([True, False, True], range(1), 1),
    ],
)
def test_ignored_labels_match_by_equality(labels, ignored, dropped):
    assert Contingency(labels, [0, 1, 2], ignore_true=ignored).n_dropped == dropped
    assert Contingency([0, 1, 2], labels, ignore_pred=ignored).n_samples == 3 - dropped


def test_an_ignored_item_may_lack_its_other_label():
    assert Contingency([0, 1], [None, 5], ignore_true=0).n_samples == 1


@given(labelings(count=3))
def test_weights_are_frequencies(triple):
    true, pred, weights = (np.array(each, int) for each in triple)
    options = {"ignore_true": 1, "noise_pred": 2}
    repeated = Contingency(true.repeat(weights), pred.repeat(weights), **options)
    for table in (
        Contingency(true, pred, sample_weight=weights.astype(float), **options),
        Contingency.from_counts(true, pred, pl.Series(weights), **options),
    ):
        assert (table, table.n_dropped, type(table.n_samples)) == (
            repeated,
            repeated.n_dropped,
            int,
        )


def test_series_with_different_indexes_need_a_choice():
    true = pd.Series([0, 0, 1, 1], index=list("wxyz"))
    pred = true.iloc[[0, 2, 1, 3]]
    with pytest.raises(ValueError, match=r"align='id'.*align='position'"):
        Contingency(true, pred)
    with pytest.raises(ValueError, match="sample_weight have different indexes"):
        Contingency(true, true, sample_weight=pred)
    assert ps.adjusted_rand_score(Contingency(true, pred, align="id")) == 1
    assert ps.adjusted_rand_score(Contingency(true, pred, align="position")) == -0.5
    assert ps.adjusted_rand_score(true, pred) == -0.5


def test_ids_on_one_side_only_are_missing():
    true, pred = {"x": 1, "y": 1, "z": 2}, pd.Series({"z": "b", "w": "b", "x": "a"})
    with pytest.raises(ValueError, match="an id that only the other side has"):
        Contingency(true, pred)
    weights = {"w": 1, "x": 2, "y": 3, "z": 4, "unused": 5}
    table = Contingency(true, pred, missing="label", sample_weight=weights)
    assert cells(table) == [(1, "a", 2), (1, None, 3), (2, "b", 4), (None, "b", 1)]


def test_groups():
    table = Contingency.from_groups(
        {"p": [1, 2], "q": {3}, "r": []}, [np.array([3, 2]), range(1, 2)]
    )
    assert cells(table) == [("p", 0, 1), ("p", 1, 1), ("q", 0, 1)]
    assert Contingency.from_groups([{1, 2, 3}], iter([{1}]), missing="singletons").shape == (1, 3)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Contingency({1: 0, 2: 1}, {3: 0, 4: 1}, missing="drop"),
        lambda: Contingency([0, 0], [0, 1], ignore_true=0),
        lambda: Contingency([0, 1], [0, 1], sample_weight=[0, 0]),
    ],
)
def test_an_emptied_table_adds_but_does_not_score(make):
    table, other = make(), Contingency([0, 1], [0, 1])
    assert table.shape == (0, 0)
    assert table + other == other
    for function in (ps.rand_score, ps.purity_score, ps.compare, ps.best_matching, ps.entropies):
        with pytest.raises(ValueError, match="no items are left"):
            function(table + table)


REPEATED = pd.Series([0, 1], index=[7, 7])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Contingency([0], [0], missing="skip"), "'missing' parameter"),
        (lambda: Contingency([0], [0], align="index"), "'align' parameter"),
        (
            lambda: Contingency([0], [0], ignore_true=[0, 1], noise_true=1),
            "both ignore_true and noise_true",
        ),
        (lambda: Contingency([0], [0], noise_pred=np.nan), "noise_pred names a missing value"),
        (lambda: Contingency([0], [0], ignore_pred=[[0]]), "'ignore_pred' parameter"),
        (lambda: Contingency({0: 0}, {0: 0}, align="position"), "contradicts align='position'"),
        (lambda: Contingency({0: 0}, [0]), "labels_pred has no ids"),
        (lambda: Contingency([0], [0], align="id"), "labels_true has no ids"),
        (lambda: Contingency(REPEATED, REPEATED, align="id"), "repeated id 7"),
        (lambda: Contingency({None: 0}, {0: 0}), "missing id"),
        (lambda: Contingency({0: 0}, {0: 0}, sample_weight={1: 1}), "one weight for every id"),
        (
            lambda: Contingency({0: 0, 1: 0}, {1: 0, 0: 0}, sample_weight=[1, 2]),
            "sample_weight has no ids",
        ),
        (lambda: Contingency({"a": {1, 2}}, {"a": {1}}), "from_groups"),
        (lambda: Contingency({1, 2}, [0, 1]), "Pass a list"),
        (lambda: Contingency([[0, 1], [2]], [0, 1]), "from_groups"),
        (lambda: Contingency([0], [0], sample_weight=[-1]), "sample_weight.*non-negative"),
        (lambda: Contingency([0], [0], sample_weight=[np.nan]), "sample_weight.*finite"),
        (
            lambda: Contingency([0], [0], sample_weight=["1"]),
            "sample_weight must hold only numbers",
        ),
        (lambda: Contingency([0], [0], sample_weight=pd.array([None], "Int64")), "sample_weight"),
        (lambda: Contingency([0], [0], sample_weight=np.ma.array([1], mask=True)), "sample_weight"),
        (lambda: Contingency([0], [0], sample_weight=[1, 1]), "inconsistent.*sample_weight"),
        (lambda: Contingency([0], [0], sample_weight=2), "sample_weight"),
        (
            lambda: Contingency([0, 0], [0, 0], sample_weight=[0.5, 0.5], noise_true=0),
            "sample_weight gives a fraction",
        ),
        (
            lambda: Contingency([0], [0], sample_weight=[0.5], noise_true=0),
            "sample_weight.*fraction",
        ),
        (lambda: Contingency.from_counts([0], [0], [np.inf]), "counts.*finite"),
        (lambda: Contingency.from_counts([0], [0], [1], sample_weight=[1]), "multiply the counts"),
        (
            lambda: Contingency.from_groups([{1, 2}, {2}], [{1, 2}]),
            "true_sets.*2; the groups overlap",
        ),
        (lambda: Contingency.from_groups([{1}], ["ab"]), "pred_sets must hold a collection"),
        (lambda: Contingency.from_matrix([1, 2]), "Expected 2D array for matrix"),
        (lambda: Contingency.from_matrix([[1, 2], [3]]), "matrix must be a regular array"),
        (lambda: Contingency.from_matrix([[1, -2]]), "matrix.*non-negative"),
        (lambda: ps.purity_score(np.eye(2)), "from_matrix"),
        (lambda: ps.purity_score(Contingency([0], [0]), [0]), "left out"),
        (lambda: ps.compare(Contingency([0], [0]), missing="drop"), "pass missing to Contingency"),
        (lambda: ps.compare([0], [0], measures=["purty"]), "such as 'purity_score'"),
        (lambda: ps.entropy(Contingency([0], [0])), "use entropies"),
        (lambda: ps.entropy([0, None]), "labels has missing"),
    ],
)
def test_errors_name_the_cause(make, words):
    with pytest.raises(ValueError, match=words):
        make()
