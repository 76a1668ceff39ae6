"""Objects in masks."""

import weakref

import dask.array as da
import numpy as np
import pytest
import zarr
from pytest import approx  # noqa: PT013
from scipy import ndimage

import partiscore as ps
from helpers import matrix
from partiscore._inputs import contract
from partiscore._objects.pieces import has_pieces
from reference import definitions, oracle

THRESHOLDS = [0.05, 0.1, 0.2, 1 / 3, 0.5, 0.55, 0.75, 1]


def overlaps(seed):
    """Row 0 and column 0 are the background."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 7, 2)
    counts = rng.integers(0, rng.choice([2, 3, 6]), shape) * (
        rng.random(shape) < rng.uniform(0.1, 0.7)
    )
    counts[0, 0] = seed % 2 if counts.any() else 1
    return counts if counts.any() else counts + 1


def masks(counts):
    return [lines.ravel().repeat(counts.ravel()) for lines in np.indices(counts.shape)]


def test_every_score_is_its_definition():
    for counts in map(overlaps, range(300)):
        board, table = (
            ps.match_instances(*masks(counts), thresholds=THRESHOLDS, image=True),
            counts.tolist(),
        )
        for row, threshold in enumerate(THRESHOLDS):
            found = [column[row] for column in board.values()]
            assert found == approx(
                [threshold, *oracle.iou_matching(table, threshold)], abs=1e-12
            ), table
        assert ps.aggregated_jaccard_score(matrix(counts), image=True) == approx(
            oracle.aggregated_jaccard(table), abs=1e-12
        )
        assert ps.seg_score(*masks(counts), image=True) == approx(oracle.seg(table), abs=1e-12)


def test_a_data_set_is_pooled_one_table_at_a_time():
    images, alive = [masks(overlaps(seed)) for seed in range(20)], weakref.WeakSet()

    def table_of(image):
        assert not alive
        alive.add(table := ps.Contingency(*image))
        return table

    apart = [
        np.concatenate(
            [np.where(image[side], image[side] + 10 * i, 0) for i, image in enumerate(images)]
        )
        for side in (0, 1)
    ]
    for function in (ps.seg_score, ps.aggregated_jaccard_score):
        assert function(map(table_of, images)) == approx(function(*apart), abs=1e-14)
    pooled, whole = ps.match_instances(map(table_of, images)), ps.match_instances(*apart)
    np.testing.assert_allclose(list(pooled.values()), list(whole.values()), atol=1e-14)
    assert pooled["threshold"].tolist() == [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95]


def test_volumes_backgrounds_and_noise():
    true = np.arange(6**3).reshape(6, 6, 6) // 20
    pred = np.roll(true, 2)
    assert ps.match_instances(
        zarr.array(true, chunks=4), da.from_array(pred, 3)
    ) == ps.match_instances(true, pred)
    assert ps.match_instances(true - 1, pred - 1, background=-1) == ps.match_instances(true, pred)
    assert ps.match_instances(true, pred, background=None) == ps.match_instances(true + 1, pred + 1)
    assert ps.seg_score(ps.Contingency([0, 1, 2], [0, -1, -1], noise_pred=-1)) == 1


TRUE = np.arange(100).reshape(10, 10) // 25


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ps.match_instances(TRUE, TRUE[1:]), r"shape \(10, 10\)"),
        (lambda: ps.match_instances(TRUE, TRUE, thresholds=0), "thresholds"),
        (lambda: ps.match_instances(TRUE, TRUE, thresholds=[0.5, 50]), "thresholds"),
        (lambda: ps.seg_score(ps.Contingency.stack([ps.Contingency(TRUE, TRUE)])), "its parts"),
        (lambda: ps.seg_score(TRUE), "two masks"),
        (lambda: ps.seg_score(iter([])), "no image or table"),
    ],
)
def test_errors_name_the_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("seed", range(40))
def test_void_follows_its_definition(seed):
    rng = np.random.default_rng(seed)
    true = np.sort(rng.integers(0, 9, 80))
    pred = np.where(rng.random(80) < 0.15, rng.integers(0, 11, 80), true)
    true = np.where((rng.random(80) < 0.2) | (true == 3), -1, true)
    for threshold in (0.51, 0.8):
        row = ps.match_instances(true, pred, thresholds=threshold, void=-1).best("f1")
        tp, fp, fn, total = definitions.matches_with_void(true, pred, -1, threshold)
        assert (row["tp"], row["fp"], row["fn"]) == (tp, fp, fn)
        assert row["panoptic_quality"] == pytest.approx(total / (tp + (fp + fn) / 2))


def test_gaps_in_a_mask_are_told_of_the_background():
    with pytest.raises(ValueError, match="the background's label"):
        ps.seg_score(np.ma.masked_equal(TRUE, 0), TRUE)


def test_a_list_of_images_is_a_data_set():
    truths, predictions = [TRUE, TRUE[:7]], [TRUE.T, TRUE[3:]]
    expected = ps.match_instances(map(ps.Contingency, truths, predictions))
    assert ps.match_instances(truths, predictions) == expected
    assert ps.match_instances(iter(truths), (x.tolist() for x in predictions)) == expected
    with pytest.raises(ValueError, match="labels_pred has 1 images, but labels_true has more"):
        ps.match_instances(truths, predictions[:1])


@pytest.mark.parametrize("shape", [(9,), (6, 7), (1, 8), (5, 5, 6), (3, 4, 3, 4)])
def test_pieces_are_those_of_scipy(shape, monkeypatch):
    monkeypatch.setattr(contract, "_ITEMS_AT_ONCE", 8)
    rng, found = np.random.default_rng(len(shape)), set()
    for _ in range(300):
        mask = rng.random(shape) < rng.uniform(0.02, 0.9)
        if n_pieces := ndimage.label(mask, np.ones([3] * mask.ndim))[1]:
            assert has_pieces(mask, True) == (n_pieces > 1), mask
            found.add(n_pieces > 1)
    assert found == {True, False}
