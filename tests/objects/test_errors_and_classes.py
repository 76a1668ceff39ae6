"""What became of each object, panoptic quality, and several models over a set of images."""

from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from skimage import metrics

import partiscore as ps
from reference import definitions


def scene(seed, size=72):
    """Stretches of one id, whose ends and names differ between the two masks."""
    rng = np.random.default_rng(seed)
    ends = [np.flatnonzero(rng.random(size) < 0.15)]
    ends.append(
        np.sort(
            [
                *ends[0][rng.random(ends[0].size) < 0.7] + rng.integers(0, 2),
                *rng.integers(0, size, 3),
            ]
        )
    )
    masks = [rng.integers(0, 12, x.size + 1)[x.searchsorted(np.arange(size))] for x in ends]
    masks[0][:2] = masks[1][:2] = 12, 13
    return masks


def by_label(board, column):
    return dict(zip(board["label"].tolist(), board[column].tolist(), strict=True))


@pytest.mark.parametrize("seed", range(60))
def test_outcomes_follow_their_definition(seed):
    (true, pred), threshold = scene(seed), [0.51, 0.75][seed % 2]
    found = ps.object_matches(true, pred, threshold=threshold)
    sides = (
        (found.true, true, pred, "split merged missed"),
        (found.pred, pred, true, "merger fragment false"),
    )
    for board, own, other, words in sides:
        assert by_label(board, "outcome") == definitions.object_outcomes(
            own.tolist(), other.tolist(), threshold, words
        )
        for label, size, _, partner, iou in zip(*board.values(), strict=True):
            ious = [
                ((own == label) & (other == x)).sum() / ((own == label) | (other == x)).sum()
                for x in range(1, 14)
            ]
            assert (size, iou, partner) == ((own == label).sum(), max(ious), np.argmax([0, *ious]))


@pytest.mark.parametrize("threshold", [0.05, 0.3, 0.5, 0.8])
@pytest.mark.parametrize("void", [None, 3, 0])
def test_the_rows_add_up_to_the_totals(threshold, void):
    true, pred = (
        [x.reshape(8, 9) for x in side] for side in zip(*map(scene, range(20)), strict=True)
    )
    found = ps.object_matches(true, pred, threshold=threshold, void=void)
    totals = ps.match_instances(true, pred, thresholds=threshold, void=void, by_image=True)
    for board, unmatched in zip(found, ("fn", "fp"), strict=True):
        is_matched = board["outcome"] == "matched"
        assert np.bincount(board["image"], is_matched).tolist() == totals["tp"].tolist()
        assert np.bincount(board["image"], ~is_matched).tolist() == totals[unmatched].tolist()
        assert np.bincount(board["image"], is_matched * board["iou"]) == approx(
            totals["mean_matched_iou"] * totals["tp"]
        )


@pytest.mark.parametrize("seed", range(30))
def test_panoptic_quality_follows_its_definition(seed):
    rng, given, expected = np.random.default_rng(seed), [], {}
    for true, pred in map(scene, range(3 * seed, 3 * seed + 3)):
        classes = [
            dict(enumerate(rng.choice(["cat", "dog", "sky"], 14, p=[0.7, 0.2, 0.1]).tolist()))
            for _ in range(2)
        ]
        crowds = [x for x in np.unique(true).tolist() if x and rng.random() < 0.2]
        for name, counts in definitions.panoptic_counts(
            true.tolist(), pred.tolist(), classes, crowds
        ).items():
            expected[name] = expected.get(name, 0) + counts
        true, pred = true.reshape(8, 9), pred.reshape(8, 9)
        given.append((true, pred, classes[0], np.vectorize(classes[1].get)(pred), crowds))
    *lists, crowds = map(list, zip(*given, strict=True))
    board = ps.panoptic_quality(*lists, void=0, crowd=crowds)
    tp, fp, fn, total = np.transpose([expected[name] for name in sorted(expected)])
    assert board["class"].tolist() == sorted(expected)
    assert [board[x].tolist() for x in ("tp", "fp", "fn")] == [
        tp.tolist(),
        fp.tolist(),
        fn.tolist(),
    ]
    assert board["pq"] == approx(total / (tp + fp / 2 + fn / 2))
    assert board["pq"] == approx(board["sq"] * board["rq"])


def data_set():
    true, pred = (
        [x.reshape(8, 9) for x in side] for side in zip(*map(scene, range(6)), strict=True)
    )
    return true, {"rough": pred, "close": [np.roll(x, 1) for x in true]}


def test_several_models_are_each_scored_as_one_is():
    true, models = data_set()
    board = ps.match_instances(
        iter(true),
        {k: iter(x) for k, x in models.items()},
        "all",
        by_image=True,
        thresholds=[0.5, 0.7],
    )
    assert list(board)[:3] == ["prediction", "group", "threshold"]
    for row in pd.DataFrame(board).to_dict("records"):
        pair = true[row["group"]], models[row["prediction"]][row["group"]]
        expected = {
            k: x[0] for k, x in ps.match_instances(*pair, thresholds=row["threshold"]).items()
        }
        expected |= {
            "seg_score": ps.seg_score(*pair),
            "aggregated_jaccard_score": ps.aggregated_jaccard_score(*pair),
        }
        expected["vi_split"], expected["vi_merge"] = metrics.variation_of_information(
            *pair, ignore_labels=[0]
        )
        expected["adapted_rand_error"] = metrics.adapted_rand_error(*pair)[0]
        assert {key: row[key] for key in expected} == approx(expected)
    pooled = ps.match_instances(true, models, ["vi_split"], thresholds=0.5)
    assert pooled["vi_split"] == approx(board["vi_split"].reshape(2, -1).mean(1))


def test_models_are_ranked_and_thresholds_are_not():
    true, models = data_set()
    assert ps.match_instances(true, models, thresholds=0.5).best("f1")["prediction"] == "close"
    with pytest.raises(ValueError, match="thresholds="):
        ps.match_instances(true, models).best("f1")
    ranked = ps.match_instances(true, models, by_image=True, thresholds=[0.5, 0.6]).across_groups(
        "f1"
    )
    assert list(zip(ranked["prediction"], ranked["threshold"], strict=True)) == [
        (name, level) for level in (0.5, 0.6) for name in ("close", "rough")
    ]
    (ax,) = np.ravel(ps.plot.scores(ps.match_instances(true, models), "f1"))
    assert [len(line.get_xdata()) for line in ax.lines] == [10, 10]
    assert not any(len(each.get_offsets()) for each in ax.collections)
    plt.close("all")


def test_the_picture_counts_and_outlines_each_outcome():
    true, pred = (np.kron(x.reshape(8, 9), np.ones((2, 2), int)) for x in scene(3))
    found, ax = ps.object_matches(true, pred), ps.plot.objects(true, pred, picture=true * 0.5)
    counts = Counter(
        [*found.pred["outcome"], *(x for x in found.true["outcome"] if x != "matched")]
    )
    assert {f"{name} ({n})" for name, n in counts.items()} <= {
        x.get_text() for x in ax.get_legend().texts
    }
    assert len(ax.collections) == len(counts)
    square = np.pad([[1]], [(1, 4), (3, 2)])
    (lines,) = ps.plot.objects(square, square).collections
    assert {tuple(x) for x in np.concatenate(lines.get_segments())} == {
        (x, y) for x in (2.5, 3.5) for y in (0.5, 1.5)
    }
    plt.close("all")


TRUE, PRED = (x.reshape(8, 9) for x in scene(0))
CLASSES = dict.fromkeys(range(14), "cell")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ps.panoptic_quality(TRUE, PRED, CLASSES, {}), "classes_pred has no class"),
        (lambda: ps.panoptic_quality(TRUE, PRED, CLASSES, CLASSES, crowd=[99]), "crowd names 99"),
        (lambda: ps.panoptic_quality([TRUE], [PRED], CLASSES, CLASSES), "pass a list"),
        (
            lambda: ps.match_instances([TRUE] * 2, {"a": [PRED] * 2, "b": [PRED]}),
            r"\['b'\] has 1 images",
        ),
        (lambda: ps.panoptic_quality(TRUE, PRED, CLASSES, CLASSES, crowd={12: False}), "flags"),
        (lambda: ps.panoptic_quality(TRUE, PRED, CLASSES, PRED * 0), "one type"),
        (lambda: ps.object_matches(TRUE, {"a": PRED}), "only match_instances"),
        (lambda: ps.match_instances(TRUE, PRED, ["dice"]), "seg_score"),
        (lambda: ps.object_matches(TRUE, PRED, threshold=0), "threshold"),
        (lambda: ps.plot.objects(*[np.stack([TRUE] * 6)] * 2), "plane"),
        (lambda: ps.plot.objects(TRUE, PRED, picture=TRUE.T), "picture has the shape"),
    ],
)
def test_errors_name_the_cause(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()
