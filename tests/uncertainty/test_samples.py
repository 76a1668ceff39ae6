"""Estimates from a labelled sample, for one result, for two, and along a sweep."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import noisy_pair
from reference import oracle
from shell import command, lines, refusal, rows

N, DRAWS = 120, 25
SAMPLE = {i: i // 2 for i in range(12)}
UNIFORM = {"sampling": "uniform"}


def with_f(ratios):
    return np.append(ratios, [2 * p * r / (p + r or 1) for p, r in (ratios[:2], ratios[2:])])


def design(name, true):
    """Its options, the chance of each record's entity, and that of an entity of any size."""
    if name == "uniform":
        return UNIFORM, np.zeros(N), lambda size: 0
    if name == "size":
        chance = lambda size: 1 - (1 - size / N) ** DRAWS  # noqa: E731
        return (
            {"sampling": "size", "n_draws": DRAWS},
            chance((true == true[:, None]).sum(0)),
            chance,
        )
    return {"sampling": (chances := 1 / (1 + np.maximum(true, 0) % 3))}, chances, None


def by_definition(true, pred, weights, chance_of):
    """The six scores, their changes without each entity, and their falls and rises."""
    ratios = lambda weights: np.array(oracle.sampled_ratios(true, pred, weights))  # noqa: E731
    scores = with_f(np.divide(*ratios(weights).T))
    changes = [with_f(np.divide(*ratios({**weights, x: 0}).T)) - scores for x in weights]
    b = np.unique(pred, return_counts=True)[1]
    sizes = np.maximum([b**2 @ (b - 1) / (b @ (b - 1)), b @ b / N], 2)
    own = [1 / (chance_of(x) or 1) if chance_of else np.mean([*weights.values()]) for x in sizes]
    added = np.repeat([sizes[0] * (sizes[0] - 1) * own[0], sizes[1] * own[1]], 2)
    share = added / (added + ratios(weights)[:, 1])
    lows, highs = (with_f(scores[:4] + share * (end - scores[:4])) for end in (0, 1))
    return scores, np.array(changes), np.array([scores - lows, highs - scores])


@pytest.mark.parametrize("has_rival", [False, True])
@pytest.mark.parametrize("name", ["uniform", "size", "chances"])
@pytest.mark.parametrize("seed", range(4))
def test_estimates_and_bounds_follow_the_formula(name, seed, has_rival):
    true, pred = noisy_pair(N, 30, seed)
    rival, known = np.where(np.arange(N) % 5, pred, 1), np.where(true < 12, true, np.nan)
    apart = lambda labels, noise: np.where(labels == noise, -2 - np.arange(N), labels)  # noqa: E731
    entities = apart(true, 2)
    options, chances, chance_of = design(name, entities)
    unseen = {
        x: 1 - chance for x, chance in zip(entities[true < 12], chances[true < 12], strict=True)
    }
    weights = {x: 1 / ((1 - miss) or 1) for x, miss in unseen.items()}
    scores, changes, steps = by_definition(entities, apart(pred, 1), weights, chance_of)
    if has_rival:
        other = by_definition(entities, apart(rival, 1), weights, chance_of)
        scores, changes, steps = scores - other[0], changes - other[1], steps + other[2][::-1]
    errors, quantile = (
        np.sqrt([*unseen.values()] @ changes**2),
        oracle.student_quantile(0.95, len(weights) - 1),
    )
    bounds = np.clip(
        scores + [[-1], [1]] * np.vectorize(oracle.reach)(steps, errors, quantile), -has_rival, 1
    )
    bounds = bounds if has_rival else [with_f(each[:4]) for each in bounds]
    board = ps.estimate_from_sample(
        known, pred, versus=rival if has_rival else None, noise_true=2, noise_pred=1, **options
    )
    assert np.array([board["estimate"], board["low"], board["high"]]) == approx(
        np.array([scores, *bounds]), abs=1e-12
    )
    assert board["measure"][4:].tolist() == ["pair_f", "bcubed_f"]


def test_columns_in_a_frame_and_in_an_engine():
    true, pred = noisy_pair(N, 30)
    frame = pd.DataFrame({"t": np.where(true < 12, true, -1), "p": pred, "v": true, "c": 0.25})
    known = np.where(true < 12, true, np.nan)
    found = ps.estimate_from_sample("t", "p", sampling="c", versus="v", ignore_true=-1, data=frame)
    assert found == ps.estimate_from_sample(known, pred, sampling=[0.25] * N, versus=true)
    found = ps.estimate_from_sample("t", "p", ignore_true=-1, data=duckdb.from_df(frame), **UNIFORM)
    assert found["low"] == approx(ps.estimate_from_sample(known, pred, **UNIFORM)["low"])


def test_a_false_merge_with_an_unsampled_record_shows():
    board = ps.estimate_from_sample(SAMPLE, {**SAMPLE, 12: 0, 13: 0, 14: None}, **UNIFORM)
    assert board["estimate"][:2].tolist() == [0.75, 1]
    assert board["low"][1] < 1


def test_large_entities_that_every_draw_would_reach():
    entity = np.arange(5010).repeat(np.where(np.arange(5010) < 10, 1000, 2))
    linked = np.where(entity < 10, 9000 + np.arange(entity.size) // 250, entity)
    is_known = np.isin(entity, np.random.default_rng(5).choice(entity, 400))
    board = ps.estimate_from_sample(
        np.ma.array(entity, mask=~is_known), linked, sampling="size", n_draws=400
    )
    assert 0.55 < board["low"][3] < ps.bcubed_recall_score(entity, linked) < board["high"][3] < 0.7


def test_false_merges_that_most_samples_miss():
    rng, entity = np.random.default_rng(0), np.arange(15_000) // 3
    linked = np.where(entity % 500 == 1, entity - 1, entity)
    samples = (np.isin(entity, rng.choice(5000, 60, replace=False)) for _ in range(100))
    lows = [
        ps.estimate_from_sample(np.ma.array(entity, mask=~x), linked, **UNIFORM)["low"][0]
        for x in samples
    ]
    assert 0.7 < min(lows) <= max(lows) < ps.pair_precision_score(entity, linked)


@pytest.mark.parametrize("name", ["uniform", "size", "chances"])
@pytest.mark.parametrize("seed", range(4))
def test_a_sweep_gives_the_estimates_of_each_threshold(name, seed):
    rng, true = np.random.default_rng(seed), noisy_pair(N, 30, seed)[0]
    (left, right), scores = rng.integers(0, N, (2, 150)), rng.integers(0, 12, 150)
    known = np.where(true < 12, true, np.nan)
    options = {**design(name, true)[0], "noise_true": 2}
    if seed % 2 and name != "size":
        options["sample_weight"] = rng.integers(0, 3, N)
    board = ps.compare_thresholds(known, left, right, scores, **options)
    for row, threshold in enumerate(board["threshold"]):
        labels = ps.labels_from_pairs(left, right, N, scores=scores, threshold=threshold)
        expected = ps.estimate_from_sample(known, labels, **options)["estimate"][[0, 1, 4]]
        assert [board[f"pair_{x}"][row] for x in ("precision", "recall", "f")] == approx(
            expected, abs=1e-12
        )


@pytest.mark.parametrize(
    ("true", "pred", "options", "words"),
    [
        (SAMPLE, {0: 0, 99: 0}, UNIFORM, "misses 11 of the sampled"),
        ({0: 0}, SAMPLE, UNIFORM, "at least 5 sampled"),
        (SAMPLE, SAMPLE, {}, "sampling"),
        (SAMPLE, SAMPLE, {"sampling": "record"}, "'sampling'.*'size' with n_draws"),
        (SAMPLE, SAMPLE, {"sampling": "size"}, "needs n_draws"),
        (SAMPLE, SAMPLE, {"sampling": "size", "n_draws": 5}, "n_draws is 5, but 6"),
        (SAMPLE, SAMPLE, {**UNIFORM, "n_draws": 9}, "goes with"),
        (SAMPLE, SAMPLE, {**UNIFORM, "missing_true": "drop"}, "no missing_true"),
        (SAMPLE, SAMPLE, {"sampling": dict.fromkeys(SAMPLE, 0)}, r"holds 0 .*\(0, 1\]"),
        (SAMPLE, SAMPLE, {"sampling": dict.fromkeys(SAMPLE, 1.5)}, "holds 1.5"),
        (SAMPLE, SAMPLE, {"sampling": {0: 0.5}}, "holds NaN"),
        (SAMPLE, SAMPLE, {"sampling": {i: 1 / (i + 1) for i in SAMPLE}}, "for one entity"),
    ],
)
def test_errors_name_the_cause(true, pred, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        ps.estimate_from_sample(true, pred, **options)


def test_a_sweep_gives_no_other_estimates():
    with pytest.raises(ValueError, match="a sample does not give"):
        ps.compare_thresholds(SAMPLE, [0], [1], [1], ["ari"], **UNIFORM)


def test_the_command_and_its_gate(tmp_path):
    files = {
        "true.csv": lines(SAMPLE, SAMPLE.values(), header=("id", "entity")),
        "pred.csv": lines(range(14), [*SAMPLE.values(), 0, 0], header=("id", "cluster")),
    }
    words = "entities", *files, "--id", "id"
    assert "--sampling" in refusal(command(tmp_path, files, *words))
    words += "--sampling", "uniform"
    assert (
        rows(command(tmp_path, files, *words, "--require", "pair_precision>=0.7"))[0]["estimate"]
        == 0.75
    )
    assert command(tmp_path, files, *words, "--require", "pair_precision_low>=0.7").returncode == 1
