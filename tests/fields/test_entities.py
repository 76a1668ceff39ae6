"""Entities against a whole truth."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import noisy_pair, seeded_matrix
from reference import oracle

ORACLES = [
    oracle.muc,
    oracle.bcubed,
    oracle.ceaf_e,
    oracle.lea,
    oracle.blanc,
    oracle.exact_clusters,
    oracle.conll,
]


def scores_of(board):
    return np.array(list(board.values())[1:]).T


@pytest.mark.parametrize("absent", [False, True])
def test_every_score_is_its_definition(absent):
    for counts in map(seeded_matrix, range(200)):
        true, pred = oracle.groups(counts, absent)
        if not true and not pred:
            continue
        expected = np.array([literal(counts, absent) for literal in ORACLES], float)
        labels = [
            [None if absent and not line else line for line in side]
            for side in zip(*oracle.items(counts), strict=True)
        ]
        for given in ([list(map(list, true)), list(map(list, pred))], labels):
            assert scores_of(ps.compare_entities(*given, missing="absent")) == approx(
                expected, abs=1e-12
            ), counts


def test_options_replace_absence():
    true, pred = noisy_pair(90, 12)
    apart = [np.where(side == 0, -2 - np.arange(90), side) for side in (true, pred)]
    expected = scores_of(ps.compare_entities(*apart))
    gaps = [np.ma.masked_equal(side, 0) for side in (true, pred)]
    assert scores_of(ps.compare_entities(*gaps, missing="singletons")) == approx(expected)
    assert scores_of(ps.compare_entities(true, pred, noise_true=0, noise_pred=0)) == approx(
        expected
    )
    assert scores_of(
        ps.compare_entities(*gaps, missing="absent", missing_pred="singletons")
    ) == approx(scores_of(ps.compare_entities(gaps[0], apart[1], missing="absent")))


def test_mentions_as_spans_and_named_entities():
    true = {"Ada": [(0, 1), (5, 6)], "Bo": [(8, 9)]}
    assert ps.compare_entities(true, [[(8, 9)], [(5, 6), (0, 1)]])["f"].tolist() == [1] * 7


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ps.compare_entities([[1, 2], [2]], [[1]]), "repeated id 2.*compare_covers"),
        (lambda: ps.compare_entities([], []), "neither side"),
        (lambda: ps.compare_entities([0], [0], sample_weight=[0.5]), "whole weights"),
    ],
)
def test_errors_name_the_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(
    "true",
    [
        [(1, 2, 3), (4, 5)],
        pd.Series([{1, 2, 3}, {4, 5}], ["a", "b"]),
        pd.Series([[1, 2, 3], [4, 5]]),
        {"a": np.arange(1, 4), "b": np.arange(4, 6)}.values(),
    ],
)
def test_every_form_of_groups(true):
    pred = pd.Series([{1, 2}, {3, 4, 5}])
    assert ps.compare_entities(true, pred)["f"][-1] == approx(11 / 15)
    assert ps.compare(pred, pred[::-1])["ari"] == 1


def test_tuples_that_repeat_are_labels_beside_groups():
    assert ps.compare_entities([("x", 1), ("x", 1), ("x", 2)], [[0, 1], [2]])["f"][-1] == 1
