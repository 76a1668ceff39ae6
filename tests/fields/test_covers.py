"""Groups that overlap."""

import pickle
from types import SimpleNamespace

import igraph
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from pytest import approx  # noqa: PT013

import partiscore as ps
from helpers import noisy_pair
from reference import oracle

TRUE, PRED = [[0, 1, 2, 3], [3, 4, 5], [5, 6, 7]], [[0, 1, 2], [2, 3, 4, 5], [4, 5, 6, 7]]


def literal(true, pred, n_items=None):
    scores = [
        oracle.overlapping_nmi(true, pred, form=form, n_items=n_items) for form in ("max", "lfk")
    ]
    scores += [oracle.omega_index(true, pred, n_items=n_items), oracle.best_match_f1(true, pred)]
    return [float(score) for score in (*scores, *oracle.extended_bcubed(true, pred))]


def test_every_score_is_its_definition():
    for seed in range(400):
        rng = np.random.default_rng(seed)
        size, n_items = rng.choice([1, 4, 8, 12]), rng.choice([None, None, 12, 16])
        true, pred = (
            [
                rng.integers(0, size, rng.integers(0, 2 * size)).tolist()
                for _ in range(rng.integers(0, 5))
            ]
            for _ in range(2)
        )
        filled = [list(filter(None, side)) for side in (true, pred)]
        if any(2 * len(set(map(frozenset, side))) < len(side) for side in filled):
            continue  # mostly copies, which are refused
        found = list(ps.compare_covers(true, pred, n_items=n_items).values())
        assert found == approx(literal(true, pred, n_items), abs=1e-12), (true, pred, n_items)


def by_visiting_all_pairs(true, pred):
    """Omega and B-cubed precision and recall, from two matrices of memberships."""
    bits = [side @ 2 ** np.arange(side.shape[1]) for side in (true, pred)]
    t, p = np.indices((25, 25)).reshape(2, -1)
    ones = np.zeros(1, np.int16)
    for _ in range(24):
        ones = np.concatenate([ones, ones + 1])
    partners = np.array(
        [
            np.bincount(25 * ones[bits[0] & a] + ones[bits[1] & b], minlength=t.size)
            for a, b in zip(*bits, strict=True)
        ]
    )
    selves = np.bincount(25 * true.sum(1) + pred.sum(1), minlength=t.size)
    pairs = (partners.sum(0) - selves) / (len(true) * (len(true) - 1))
    by_chance = np.bincount(t, pairs) @ np.bincount(p, pairs)
    scores = [(pairs[t == p].sum() - by_chance) / (1 - by_chance)]
    for own, side in ((p, pred), (t, true)):
        covered = partners[side.any(1)]
        scores.append(np.mean(covered @ (np.minimum(t, p) / own.clip(1)) / (covered @ (own > 0))))
    return scores


@pytest.mark.parametrize(
    ("seed", "size", "n_groups"),
    [*((seed, 700, (9, 12)) for seed in range(4)), (4, 9000, (22, 24))],
)
def test_items_in_few_groups_and_in_many(seed, size, n_groups):
    """Large groups make subsets the cheaper way for some items, and many items make blocks."""
    rng = np.random.default_rng(seed)
    chances = rng.choice([0.1, 0.25, 0.9], size, p=[0.6, 0.37, 0.03])
    if size > 700:
        chances = chances.clip(0.2, 0.5)
    inside = [rng.random((size, n)) < chances[:, None] for n in n_groups]
    inside[1][:, :6] = inside[0][:, :6] ^ (rng.random((size, 6)) < 0.05)
    expected = by_visiting_all_pairs(*inside)
    for threads in (1, 3):
        ps.set_num_threads(threads)
        found = ps.compare_covers(
            *map(scipy.sparse.csr_array, inside),
            ["omega", "bcubed_precision", "bcubed_recall"],
            n_items=size,
        )
        assert list(found.values()) == approx(expected, abs=1e-13)


def test_known_values():
    expected = [0.557258960754, 0.561895054787, 52 / 101, 6 / 7, 37 / 48, 85 / 96]
    assert list(ps.compare_covers(TRUE, PRED).values())[:6] == approx(expected, abs=1e-12)
    disjoint = ps.compare_covers([[0]], [range(1, 61)], n_items=100)
    assert disjoint["overlapping_nmi"] == approx(0.013727540179, abs=1e-12)


def test_on_partitions_omega_is_ari_and_the_three_bcubeds_are_equal():
    labels = noisy_pair(20_000, 40)
    groups = [[np.flatnonzero(side == k) for k in range(40)] for side in labels]
    covers, report, entities = (
        ps.compare_covers(*groups),
        ps.compare(*labels),
        ps.compare_entities(*labels),
    )
    assert covers["omega"] == approx(report["ari"], abs=1e-14)
    for part in ("precision", "recall", "f"):
        assert [covers[f"bcubed_{part}"], entities[part][1]] == approx(
            [report[f"bcubed_{part}_score"]] * 2, abs=1e-14
        )


def test_every_form_of_a_cover_and_the_report():
    expected = ps.compare_covers(TRUE, PRED)
    for form in (
        lambda groups: [{f"node {i}" for i in group} for group in groups],
        lambda groups: [np.array(group) * 10**15 for group in groups],
        lambda groups: igraph.VertexCover(igraph.Graph(8), groups),
        lambda groups: SimpleNamespace(communities=groups),
        lambda groups: dict(enumerate(groups)),
        lambda groups: scipy.sparse.coo_array([[i in group for group in groups] for i in range(8)]),
    ):
        assert ps.compare_covers(form(TRUE), form(PRED)) == expected
    assert pd.Series(expected).to_dict() == pickle.loads(pickle.dumps(expected))
    with pytest.raises(TypeError, match="read-only"):
        expected["omega"] = 1


def test_entangled_covers_are_refused_for_the_pair_measures_only():
    rng = np.random.default_rng(0)
    true, pred = ([np.flatnonzero(rng.random(100_000) < 0.6) for _ in range(25)] for _ in range(2))
    with pytest.raises(ValueError, match="limit of 1e11"):
        ps.compare_covers(true, pred)
    assert ps.compare_covers(true, pred, "best_match_f")["best_match_f"] == approx(0.6, abs=0.01)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ps.compare_covers(TRUE, PRED, n_items=7), "n_items is 7, but the groups hold 8"),
        (lambda: ps.compare_covers(TRUE, PRED, ["omega_index"]), "such as 'omega'"),
        (lambda: ps.compare_covers([0, 1], PRED), "groups_true must hold a collection"),
        (lambda: ps.compare_covers(TRUE, [[0, None]]), "missing id"),
        (lambda: ps.compare_covers(scipy.sparse.eye(3) / 2, PRED), "degrees of membership"),
    ],
)
def test_errors_name_the_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_unhashable_ids_in_named_groups_name_their_argument():
    with pytest.raises(ValueError, match="ids of groups_true"):
        ps.compare_covers({"a": [[1, 2]]}, [{1}])
