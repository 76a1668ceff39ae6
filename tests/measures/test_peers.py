"""Agreement with other libraries, once units and argument order are matched."""

import genieclust.compare_partitions as genie
import igraph
import numpy as np
import pytest
import skimage.metrics
from pytest import approx  # noqa: PT013
from scipy.optimize import linear_sum_assignment

import partiscore as ps
from helpers import matrix, noisy_pair


@pytest.fixture(params=range(3))
def pair(request):
    true, pred = noisy_pair(2000, 12, seed=request.param)
    return true // 2, pred


def test_igraph(pair):
    for method, function in {
        "vi": ps.variation_of_information,
        "nmi": ps.normalized_mutual_info_score,
        "split-join": ps.van_dongen_distance,
        "rand": ps.rand_score,
        "adjusted_rand": ps.adjusted_rand_score,
    }.items():
        theirs = igraph.compare_communities(*(labels.tolist() for labels in pair), method)
        assert function(*pair) == approx(theirs, abs=1e-12)


def test_scikit_image(pair):
    bits = ps.entropies(*pair, base=2)
    theirs = skimage.metrics.variation_of_information(*pair)
    assert [bits.pred_given_true, bits.true_given_pred] == approx(theirs, abs=1e-12)
    table = ps.Contingency(*pair, ignore_true=0)
    error, *shares = skimage.metrics.adapted_rand_error(*pair)
    assert ps.pair_f_score(table) == approx(1 - error, abs=1e-12)
    # What scikit-image calls precision is normalised by the true pairs.
    assert [ps.pair_recall_score(table), ps.pair_precision_score(table)] == approx(
        shares, abs=1e-12
    )


def test_genieclust(pair):
    for theirs, ours in (
        (genie.adjusted_rand_score, ps.adjusted_rand_score),
        (genie.rand_score, ps.rand_score),
        (genie.fm_score, ps.fowlkes_mallows_score),
        (genie.mi_score, ps.mutual_info_score),
        (genie.normalized_mi_score, ps.normalized_mutual_info_score),
        (genie.adjusted_mi_score, ps.adjusted_mutual_info_score),
    ):
        assert ours(*pair) == approx(theirs(*pair), abs=1e-10)
    square = pair[0], pair[1] // 2
    rescaled = (6 * ps.clustering_accuracy_score(*square) - 1) / 5
    assert rescaled == approx(genie.normalized_pivoted_accuracy(*square), abs=1e-12)


@pytest.mark.parametrize("seed", range(40))
def test_scipy_assignment(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(20, 200, 2)
    counts = rng.integers(1, rng.choice([2, 4, 1000]), shape) * (
        rng.random(shape) < rng.choice([0.02, 0.1, 1])
    )
    counts = counts * rng.random(shape) if seed % 3 == 0 else counts
    best = counts[linear_sum_assignment(counts, maximize=True)].sum()
    assert ps.clustering_accuracy_score(matrix(counts)) == approx(best / counts.sum(), rel=1e-13)
    matching = ps.best_matching(matrix(counts))
    assert len(set(matching.values())) == len(matching)
    assert counts[list(matching.values()), list(matching)].sum() == approx(best, rel=1e-13)


def test_the_matching_is_not_greedy():
    assert ps.clustering_accuracy_score(matrix([[3, 2], [2, 0]])) == 4 / 7
    assert ps.best_matching(matrix([[3, 2], [2, 0]])) == {0: 1, 1: 0}
