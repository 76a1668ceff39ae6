"""Measures against their literal definitions."""

from functools import partial

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import matrix, seeded_matrix
from reference import oracle

ORACLES = {
    "element_centric_score": oracle.element_centric,
    "pair_sets_score": oracle.pair_sets_index,
    "normalized_clustering_accuracy_score": oracle.normalized_clustering_accuracy,
    "adjusted_pair_precision_score": lambda t: oracle.adjusted_pair_recall(oracle.transpose(t)),
    "adjusted_pair_recall_score": oracle.adjusted_pair_recall,
    "adjusted_fowlkes_mallows_score": oracle.adjusted_fowlkes_mallows,
    "standardized_rand_score": oracle.standardized_rand,
}
REDUCED = [
    (ps.reduced_mutual_info_score, oracle.reduced_mi),
    (ps.normalized_reduced_mutual_info_score, oracle.normalized_reduced_mi),
    (
        partial(ps.normalized_reduced_mutual_info_score, symmetric=True),
        partial(oracle.normalized_reduced_mi, symmetric=True),
    ),
]
HUGE = [
    [[10**15, 3], [1, 7]],
    [[2**52, 2**50], [2**49, 12345]],
    [[10**9, 10**9 + 5], [10**9, 10**9]],
]


@pytest.mark.parametrize("name", ORACLES)
def test_seeded_tables(name):
    # One oracle walks over the items.
    for counts in [*map(seeded_matrix, range(200)), *HUGE * (name != "element_centric_score")]:
        expected = float(ORACLES[name](counts))
        assert getattr(ps, name)(matrix(counts)) == approx(expected, abs=1e-13, rel=1e-15), counts


def test_reduced_mutual_information(thorough, monkeypatch):
    lengths, slow = {}, oracle.dm_length

    def remembered(t, bounds):
        return lengths[str(t)] if str(t) in lengths else lengths.setdefault(str(t), slow(t))

    monkeypatch.setattr(oracle, "dm_length", remembered)
    for counts in [*map(seeded_matrix, range(200) if thorough else range(5, 20)), HUGE[0]]:
        for ours, literal in REDUCED:
            assert ours(matrix(counts)) == approx(float(literal(counts)), abs=1e-10, rel=0), counts


def test_the_variance_is_that_of_all_shuffles():
    for counts in map(seeded_matrix, range(15)):
        assert oracle.pair_count_variance(counts) == oracle.pair_count_variance_enumerated(counts)


def test_cost_follows_the_cells():
    true = np.arange(600_000) // 3
    report = ps.compare(true, np.roll(true, 1), "all")
    assert report["element_centric_score"] == approx(5 / 9, rel=1e-14)
    assert report["normalized_clustering_accuracy_score"] == approx(2 / 3, rel=1e-5)


@pytest.mark.parametrize("shape", [(300, 300), (400, 250), (250, 400)])
@pytest.mark.parametrize("seed", range(3))
def test_a_crowded_matching_is_scipys(shape, seed):
    from scipy.optimize import linear_sum_assignment

    rng = np.random.default_rng(seed)
    true, pred = (rng.integers(0, lines, 9_000) for lines in shape)
    counts = np.zeros(shape)
    np.add.at(counts, (true, pred), 1)
    overlaps = 2 * counts / (counts.sum(1, keepdims=True) + counts.sum(0))
    best = overlaps[linear_sum_assignment(overlaps, maximize=True)].sum()
    found = ps.compare_entities(true, pred)
    recall = found["recall"][list(found["measure"]).index("ceaf_e")]
    assert recall == pytest.approx(best / len(counts), rel=1e-13)


@pytest.mark.parametrize("shape", [(400, 400), (400, 300)])
def test_crowded_objects_match_as_in_scipy(shape):
    from scipy.optimize import linear_sum_assignment

    rng = np.random.default_rng(0)
    true, pred = (rng.integers(0, lines, 9_000) for lines in shape)
    counts = np.zeros(shape)
    np.add.at(counts, (true, pred), 1)
    ious = counts / (counts.sum(1, keepdims=True) + counts.sum(0) - counts)
    best = ious[linear_sum_assignment(np.where(ious > 0, 400 + ious, 0), maximize=True)]
    found = ps.match_instances(true + 1, pred + 1, thresholds=1e-6)
    assert found["tp"][0] == np.count_nonzero(best)
    assert found["mean_matched_iou"][0] == pytest.approx(best[best > 0].mean(), rel=1e-10)
