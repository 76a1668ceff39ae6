"""Intervals, against a jackknife that really deletes every unit."""

from functools import partial

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import matrix, noisy_pair
from partiscore._measures.registry import MEASURES
from reference import oracle

pytestmark = pytest.mark.filterwarnings("ignore:leaving out any one unit")


def test_known_values():
    table = matrix([[20, 3, 2], [4, 15, 1], [0, 5, 10]])
    assert ps.confidence_interval(table)[1:3] == approx([0.165172669472, 0.620574656550], abs=1e-11)
    assert ps.confidence_interval(table, "ami")[1:3] == approx(
        [0.144686238467, 0.583430580676], abs=1e-11
    )


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("seed", range(4))
def test_every_measure_with_noise_weights_groups_and_a_second_prediction(name, seed):
    rng, entry = np.random.default_rng(seed), MEASURES[name]
    size = 12 if "reduced" in name else 45
    true, pred = noisy_pair(size, [2, 4, 25, 5][seed], seed)
    other = np.where(rng.random(size) < 0.5, pred, rng.integers(0, 3, size))
    groups, weights = rng.integers(0, [30, 9, 40, 30][seed], size), rng.integers(1, 3, size)
    options = {"sample_weight": weights, **({"noise_true": 0, "noise_pred": 1} if seed % 2 else {})}

    def items(labels, noise):
        repeated = labels.repeat(weights)
        return np.where(
            (repeated == noise) & bool(seed % 2), -1 - np.arange(repeated.size), repeated
        )

    for versus, units in ((None, None), (other, None), (None, groups), (other, groups)):
        expected = oracle.jackknife_interval(
            lambda t, p: entry.function(np.array(t), np.array(p)),
            items(true, 0),
            items(pred, 1),
            minus=None if versus is None else items(versus, 1),
            units=None if units is None else units.repeat(weights),
            level=0.9,
            bounds=entry.bounds if versus is None else (-np.inf, np.inf),
        )
        found = ps.confidence_interval(
            true, pred, name, versus=versus, groups=units, confidence_level=0.9, **options
        )
        assert found == approx(expected[:4], abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("giant", [0, 30_000])
def test_ami_where_sizes_are_crowded(giant):
    sizes = np.append(np.arange(40, 100), giant)
    true = np.arange(sizes.size).repeat(sizes)
    pred = np.where(np.random.default_rng(0).random(true.size) < 0.05, 3, np.roll(true, 9))
    groups = np.random.default_rng(1).integers(0, 25, true.size)
    score = lambda t, p: ps.adjusted_mutual_info_score(np.array(t), np.array(p))  # noqa: E731
    expected = oracle.jackknife_interval(score, true, pred, units=groups)
    assert ps.confidence_interval(true, pred, "ami", groups=groups) == approx(
        expected[:4], abs=1e-12
    )


@pytest.mark.parametrize("wrong", [1, 5, 70, 300, 500, 700, 10**4, 10**5])
@pytest.mark.parametrize("level", [0.1, 0.5, 0.95, 0.999999])
def test_the_quantile_at_any_degrees_of_freedom(wrong, level):
    right = 3 * wrong + 5
    total = right + wrong
    # Leaving out a right or a wrong item moves the purity by these multiples of one amount.
    changes, units = np.array([-wrong, right], float), np.array([right, wrong])
    freedom = (units @ changes**2) ** 2 / (units @ changes**4)
    found = ps.confidence_interval(
        matrix([[right], [wrong]]), "purity_score", confidence_level=level
    )
    reach = oracle.student_quantile(level, freedom) * np.hypot(found.standard_error, 2 / total)
    assert found.low == approx(max(0, right / total - reach), abs=1e-10 * reach)


def test_a_difference_is_on_the_items_that_both_keep():
    true, pred = noisy_pair(200, 4)
    other = np.where(np.arange(200) < 30, np.nan, np.roll(pred, 1))
    found = ps.confidence_interval(true, pred, versus=other, missing="drop")
    assert found == ps.confidence_interval(true[30:], pred[30:], versus=other[30:])
    assert found == ps.confidence_interval(
        np.where(np.arange(200) < 30, 9, true), pred, versus=other, ignore_true=9
    )


def test_perfect_agreement_has_no_width():
    with pytest.warns(RuntimeWarning, match="NaN"):
        found = ps.confidence_interval([0, 1, 2] * 20, [5, 6, 7] * 20)
    assert found == approx([1, np.nan, np.nan, 0], nan_ok=True)


def test_a_normalised_distance_stays_in_its_range():
    found = ps.confidence_interval(
        *noisy_pair(6, 5, noise=1),
        partial(ps.variation_of_information, normalize="log_k"),
        confidence_level=0.9999,
    )
    assert (found.low, found.high) == (0, 1)


TRUE, PRED = noisy_pair(9000, 900, noise=1)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ([TRUE[:4], PRED[:4]], {}, "at least 5 units"),
        ([TRUE, PRED], {"groups": TRUE % 4}, "at least 5 units"),
        ([TRUE, PRED], {"sample_weight": TRUE / 2}, "whole weights"),
        ([TRUE, PRED], {"sample_weight": TRUE / 2, "versus": TRUE}, "whole weights"),
        ([TRUE, PRED, "accuracy"], {}, "limit of 2,000"),
        ([TRUE, PRED], {"confidence_level": 95}, "confidence_level"),
        ([TRUE, PRED], {"groups": [None] * 9000, "missing": "label"}, "groups has missing"),
        ([TRUE, PRED], {"versus": PRED[1:]}, "labels_true and versus"),
        ([matrix([[9, 1], [1, 9]])], {"groups": TRUE}, "need the labels"),
        ([matrix([[2**50, 1], [1, 9]])], {}, r"2\*\*40"),
    ],
)
def test_errors_name_the_cause(arguments, options, words):
    with pytest.raises(ValueError, match=words):
        ps.confidence_interval(*arguments, **options)
