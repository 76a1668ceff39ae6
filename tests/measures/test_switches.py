"""Each fast path against a plain one, on both sides of where it takes over."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment

import partiscore as ps
from helpers import cells
from partiscore import _partiscore


def heaviest(weights):
    return weights[linear_sum_assignment(weights, maximize=True)].sum()


@pytest.mark.parametrize(
    "kind", ["flat", "diagonal", "product", "fractions", "large", "few columns"]
)
@pytest.mark.parametrize("shape", [(60, 64), (60, 66), (150, 150), (300, 90)])
def test_a_dense_matching_is_exact(kind, shape):
    rng = np.random.default_rng(sum(shape))
    counts = 1 + rng.poisson(3, shape)
    matrix = {
        "flat": counts - 1,
        "diagonal": counts + 999 * np.eye(*shape, dtype=int),
        "product": np.outer(*map(np.arange, shape)) // 99 + counts,
        "fractions": rng.random(shape),
        "large": rng.integers(1, 10**6, shape),
        "few columns": counts + 9 * (np.arange(shape[1]) < 12),
    }[kind]
    table = ps.Contingency.from_matrix(matrix)
    assert ps.clustering_accuracy_score(table) == pytest.approx(
        heaviest(matrix) / matrix.sum(), rel=1e-14
    )
    assert table == ps.Contingency.from_matrix(sparse.coo_array(matrix))
    recalls = heaviest(matrix / matrix.sum(1, keepdims=True))
    assert ps.normalized_clustering_accuracy_score(table) == pytest.approx(
        (recalls - 1) / (shape[0] - 1)
    )


@pytest.mark.parametrize("spread", [0, 1e-12, 1e-6, 0.007, 0.009, 1])
def test_close_weights_are_matched_exactly(spread):
    rng = np.random.default_rng(0)
    (true, pred), weights = rng.integers(0, 1500, (2, 9000)), 1 + spread * rng.random(9000)
    matrix = sparse.coo_array((weights, (true, pred))).toarray()
    found = ps.compare(true, pred, ["accuracy"], sample_weight=weights)["accuracy"]
    assert found == pytest.approx(heaviest(matrix) / weights.sum(), rel=3e-15)


@pytest.mark.parametrize("level", _partiscore.instruction_levels())
@pytest.mark.parametrize(
    "measure", ["nmi", "ari", "ami", "vi", "purity_score", "homogeneity_score"]
)
def test_runs_of_few_clusters_score_as_single_pairs(level, measure):
    _partiscore.use_instructions(level)
    rng = np.random.default_rng(0)
    runs = [3 * rng.integers(-1, k - 1, 333).astype("i1") for k in (1, 2, 2, 3, 7, 8, 9)]
    for options in ({}, {"noise": -3}, {"ignore": 3}):
        sides = {f"{name}_{side}": x for name, x in options.items() for side in ("true", "pred")}
        expected = [[ps.compare(a, b, [measure], **sides)[measure] for b in runs] for a in runs]
        found = ps.pairwise_scores(runs, measure=measure, **options)
        assert found.tolist() == expected


@pytest.mark.parametrize("level", _partiscore.instruction_levels())
@pytest.mark.parametrize("length", [1, 3, 15, 40, 3000])
@pytest.mark.parametrize("kinds", ["u1 i8", "i2 u2", "i4 f4", "u8 f8"])
def test_stretches_of_any_width_are_counted_as_single_items(level, length, kinds):
    _partiscore.use_instructions(level)
    rng, size = np.random.default_rng(length), 70_001
    true, pred = (
        (rng.integers(0, 90, size) * (1 if kind[1] < "4" else 10**5))[
            (rng.random(size) < 0.5 / length).cumsum()
        ].astype(kind)
        for kind in kinds.split()
    )
    for step in (1, 2):
        order = rng.permutation(true[::step].size)
        shuffled = ps.Contingency(true[::step][order], pred[::step][order])
        assert cells(ps.Contingency(true[::step], pred[::step])) == cells(shuffled)


@pytest.mark.parametrize("filled", [1, 4, 40, 300])
def test_memberships_of_any_density(filled):
    rng = np.random.default_rng(filled)
    u, v = (rng.random((200, 300)) * (rng.random((200, 300)).argsort() < filled) for _ in range(2))
    u, v = (x / x.sum(1, keepdims=True) for x in (u, v))
    found = ps.compare_memberships(u, v)
    assert found == pytest.approx(ps.compare_memberships(*map(sparse.csr_array, (u, v))), abs=1e-12)
    assert found["accuracy"] == pytest.approx(
        heaviest(np.minimum(u[:, :, None], v[:, None]).sum(0)) / 200
    )
