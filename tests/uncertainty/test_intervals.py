"""Intervals, against a jackknife that really deletes every unit."""

from functools import partial

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import matrix, noisy_pair
from partiscore._measures.registry import MEASURES
from reference import oracle


def of_lists(function):
    return lambda true, pred: function(np.array(true), np.array(pred))


def steps_of(score, true, pred, cells):
    """The largest fall and rise from one more item in any of these cells."""
    changes = [score([*true, t], [*pred, p]) - score(true, pred) for t, p in cells]
    return np.array([max(0, -min(changes)), max(0, *changes)])


def expected_interval(entry, true, preds, units, cells_of, level=0.9):
    score = of_lists(entry.function)
    estimate, error, freedom, count = oracle.jackknife(score, true, preds, units)
    first, *second = (steps_of(score, true, x, cells_of(true, x)) for x in preds)
    steps = first + sum(x[::-1] for x in second)
    cells = (len(set(true)) - 1) * (min(len(set(x)) for x in preds) - 1)
    grain, quantile = (
        1 / len(true) / max(1, cells) ** 0.5,
        oracle.student_quantile(level, count - 1),
    )
    reaches = np.array([oracle.reach(x, np.hypot(error, 3 * grain), quantile) for x in steps])
    if units is not None:
        reaches = reaches.clip(oracle.student_quantile(level, freedom) * np.hypot(error, 2 * grain))
    least, most = entry.bounds
    limits = (least - most, most - least) if second else (least, most)
    return [estimate, *np.clip(estimate + reaches * [-1, 1], *limits), error]


def eight_cells(true, pred):
    """For labels whose sizes have no ties."""
    rows, cols = (np.argsort(-np.bincount(x)) for x in (true, pred))
    return [
        (row, col)
        for row in rows[[0, -1]]
        for col in (*cols[[0, 1, -1]], np.bincount(pred[true == row]).argmax())
    ]


def distinct_sizes(rng):
    """A truth and two predictions whose best matching no deletion of a group changes."""
    true = np.arange(4).repeat([34, 25, 17, 9])
    while True:
        preds = [np.where(rng.random(85) < 0.15, rng.integers(0, 4, 85), true) for _ in range(2)]
        if all(len(set(np.bincount(x))) == 4 for x in preds):
            return true, *preds


@pytest.mark.parametrize("name", MEASURES)
def test_the_bounds_of_every_measure_follow_the_formula(name):
    rng = np.random.default_rng(len(name))
    (true, pred, other), groups = distinct_sizes(rng), rng.permutation(85) % 30
    for versus, units in ((None, None), (other, None), (None, groups), (other, groups)):
        preds = [pred] if versus is None else [pred, versus]
        found = ps.confidence_interval(
            true, pred, name, versus=versus, groups=units, confidence_level=0.9
        )
        assert found == approx(
            expected_interval(MEASURES[name], true, preds, units, eight_cells), abs=1e-9
        )


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("seed", range(4))
def test_every_standard_error_with_noise_weights_groups_and_a_second_prediction(name, seed):
    rng, entry = np.random.default_rng(seed), MEASURES[name]
    size = 12 if "reduced" in name else 45
    true, pred = noisy_pair(size, [2, 4, 25, 5][seed], seed)
    other = np.where(rng.random(size) < 0.5, pred, rng.integers(0, 3, size))
    n_groups = [30, 9, 40, 30][seed]
    if entry.spec.needs_matching:
        true, pred, other = (np.append(x, [0, 0, 1, 2, 3]) for x in distinct_sizes(rng))
        size, n_groups = true.size, 60
    groups, weights = rng.integers(0, n_groups, size), rng.integers(1, 3, size)
    # A true singleton has a recall of 1, so deleting it would change the best matching.
    noise = (9 if "normalized_clustering" in name else 0, 0 if entry.spec.needs_matching else 1)
    options = dict(zip(["noise_true", "noise_pred"], noise, strict=True)) if seed % 2 else {}

    def items(labels, side):
        repeated = labels.repeat(weights)
        return np.where(
            (repeated == noise[side]) & bool(options), -1 - np.arange(repeated.size), repeated
        )

    for versus, units in ((None, None), (other, None), (None, groups), (other, groups)):
        preds = [items(x, 1) for x in (pred, versus) if x is not None]
        repeated = None if units is None else units.repeat(weights)
        expected = oracle.jackknife(of_lists(entry.function), items(true, 0), preds, repeated)
        found = ps.confidence_interval(
            true, pred, name, versus=versus, groups=units, sample_weight=weights, **options
        )
        assert [found.estimate, found.standard_error] == approx(expected[:2], abs=1e-9)
        assert found.low <= found.estimate <= found.high


@pytest.mark.parametrize("giant", [0, 30_000])
def test_ami_where_sizes_are_crowded(giant):
    sizes = np.append(np.arange(40, 100), giant)
    true = np.arange(sizes.size).repeat(sizes)
    pred = np.where(np.random.default_rng(0).random(true.size) < 0.05, 3, np.roll(true, 9))
    groups = np.random.default_rng(1).integers(0, 25, true.size)
    expected = oracle.jackknife(of_lists(ps.adjusted_mutual_info_score), true, [pred], groups)
    found = ps.confidence_interval(true, pred, "ami", groups=groups)
    assert [found.estimate, found.standard_error] == approx(expected[:2], abs=1e-12)


@pytest.mark.parametrize("wrong", [1, 5, 70, 240, 260, 700, 10**4, 10**5])
@pytest.mark.parametrize("level", [0.1, 0.5, 0.95, 0.999999])
def test_the_quantile_at_any_degrees_of_freedom(wrong, level):
    right, total = 3 * wrong + 5, 4 * wrong + 5
    found = ps.confidence_interval(
        matrix([[right], [wrong]]), "purity_score", confidence_level=level
    )
    fall, error = right / total - right / (total + 1), np.hypot(found.standard_error, 3 / total)
    reach = oracle.reach(fall, error, oracle.student_quantile(level, total - 1))
    assert found.low == approx(max(0, right / total - reach), abs=1e-9 * reach)


@pytest.mark.parametrize(
    ("size", "shares", "wrong"),
    [(100, [0.2] * 5, 0.02), (1000, [0.5] * 2, 0.002), (100, [0.95, 0.05], 0.9)],
)
def test_coverage_near_perfect_agreement_and_near_chance(size, shares, wrong):
    rng, found = np.random.default_rng(7), []
    for _ in range(500):
        true, redrawn = rng.choice(len(shares), (2, size), p=shares)
        found.append(
            ps.confidence_interval(true, np.where(rng.random(size) < wrong, redrawn, true))
        )
    estimate, low, high, _ = np.transpose(found)
    assert np.mean((low <= estimate.mean()) & (estimate.mean() <= high)) >= 0.93


def test_a_matching_is_held_at_any_size():
    true, pred = noisy_pair(30_000, 300, noise=0.5)
    found = ps.confidence_interval(true, pred, "accuracy")
    assert found.standard_error == approx((found.estimate * (1 - found.estimate) / 29_999) ** 0.5)


@pytest.mark.parametrize("name", ["ari", "ami", "bcubed_f_score", "purity_score"])
def test_the_bounds_follow_no_order_or_name(name):
    rng = np.random.default_rng(0)
    for seed in range(20):
        (true, pred), order = noisy_pair(40, 4, seed), rng.permutation(40)
        renamed = rng.permutation(4)[true[order]], rng.permutation(4)[pred[order]]
        assert ps.confidence_interval(*renamed, name) == approx(
            ps.confidence_interval(true, pred, name)
        )


def test_a_difference_is_on_the_items_that_both_keep():
    true, pred = noisy_pair(200, 4)
    other = np.where(np.arange(200) < 30, np.nan, np.roll(pred, 1))
    found = ps.confidence_interval(true, pred, versus=other, missing="drop")
    assert found == ps.confidence_interval(true[30:], pred[30:], versus=other[30:])
    assert found == ps.confidence_interval(
        np.where(np.arange(200) < 30, 9, true), pred, versus=other, ignore_true=9
    )


def test_a_perfect_sample_allows_for_the_error_that_it_did_not_hold():
    labels = np.arange(600) % 4
    assert ps.confidence_interval(labels, labels) == approx([1, 0.982, 1, 0], abs=5e-4)
    assert ps.confidence_interval([0] * 9, [0] * 9).low < 0.5


def test_an_image_needs_its_units():
    mask, tiles = np.arange(100).reshape(10, 10) // 30, np.arange(100).reshape(10, 10) % 10
    with pytest.raises(ValueError, match="groups="):
        ps.confidence_interval(mask, mask.T)
    flat = ps.confidence_interval(mask.ravel(), mask.T.ravel(), groups=tiles.ravel())
    assert ps.confidence_interval(mask, mask.T, groups=tiles) == flat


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
        ([TRUE, PRED, "set_f_score"], {}, "limit of 2,000"),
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
