"""Check each row of "From other tools" in docs/objects.md, against each tool that is installed."""

from __future__ import annotations

import contextlib
import io
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import partiscore as ps
import workloads
from timing import print_header, print_row

Check = tuple[str, Any, Any]
PAIRS = [workloads.masks(seed, 150 + 60 * seed) for seed in range(4)]
TRUE, PRED = map(list, zip(*PAIRS, strict=True))
THRESHOLDS = (0.5, 0.75, 0.9)


def stardist() -> Iterator[Check]:
    from stardist.matching import matching, matching_dataset

    names = {
        name: name for name in ("tp", "fp", "fn", "precision", "recall", "f1", "panoptic_quality")
    }
    names |= {
        "average_precision": "accuracy",
        "mean_matched_iou": "mean_matched_score",
        "mean_true_iou": "mean_true_score",
    }

    def both(board: ps.Scoreboard, theirs: Any) -> tuple[Any, Any]:
        return [board[x] for x in names], [[getattr(y, x) for y in theirs] for x in names.values()]

    board = ps.match_instances(*PAIRS[0], thresholds=THRESHOLDS)
    yield "`matching`", *both(board, matching(*PAIRS[0], THRESHOLDS))
    board = ps.match_instances(TRUE, PRED, thresholds=THRESHOLDS)
    yield (
        "`matching_dataset`",
        *both(board, matching_dataset(TRUE, PRED, THRESHOLDS, show_progress=False)),
    )
    theirs = matching_dataset(TRUE, PRED, 0.5, by_image=True, show_progress=False)
    yield (
        "`by_image`",
        ps.match_instances(TRUE, PRED, thresholds=0.5, by_image=True)["f1"].mean(),
        theirs.f1,
    )


def cellpose() -> Iterator[Check]:
    from cellpose import metrics

    # It needs ids without holes.
    true, pred = (
        [np.unique(x, return_inverse=True)[1].reshape(x.shape) for x in side]
        for side in (TRUE, PRED)
    )
    board = ps.match_instances(true, pred, thresholds=THRESHOLDS, by_image=True)
    yield (
        "`average_precision`",
        board["average_precision"],
        metrics.average_precision(true, pred)[0].ravel(),
    )
    found = ps.object_matches(true[0], pred[0], threshold=1e-9).true
    matches = zip(
        *(found[x][found["outcome"] == "matched"] for x in ("label", "partner")), strict=True
    )
    shared = sum(((true[0] == a) & (pred[0] == b)).sum() for a, b in matches)
    described = shared / ((true[0] > 0) | (pred[0] > 0)).sum()
    yield (
        "its own AJI, as described",
        described,
        metrics.aggregated_jaccard_index(true[:1], pred[:1]),
    )


def scikit_image() -> Iterator[Check]:
    from skimage import metrics

    pair, names = PAIRS[0], ["vi_split", "vi_merge"]
    board, table = (
        ps.match_instances(*pair, "all", thresholds=0.5),
        ps.Contingency(*pair, ignore_true=0),
    )
    ours = [
        board["adapted_rand_error"][0],
        ps.pair_recall_score(table),
        ps.pair_precision_score(table),
    ]
    yield "`adapted_rand_error`", ours, metrics.adapted_rand_error(*pair)
    theirs = metrics.variation_of_information(*pair, ignore_labels=[0])
    yield "`variation_of_information`", [board[x][0] for x in names], theirs
    board = ps.match_instances(*pair, names, thresholds=0.5, background=None)
    yield (
        "the same, on all pixels",
        [board[x][0] for x in names],
        metrics.variation_of_information(*pair),
    )


def hotcoco() -> Iterator[Check]:
    from hotcoco.panoptic import pq_compute

    rng, (true, pred) = np.random.default_rng(0), workloads.scenes()
    true = [np.where(np.isin(mask, rng.integers(1, 26, 3)), 0, mask) for mask in true]
    classes = [dict(enumerate(rng.integers(1, 6, 26).tolist())) for _ in true]
    guesses = [{**own, int(rng.integers(1, 26)): 1, int(rng.integers(1, 26)): 2} for own in classes]
    drawn = (rng.choice(np.unique(mask)[1:], 3).tolist() for mask in true)
    crowds = [
        list({own[x]: x for x in ids}.values()) for own, ids in zip(classes, drawn, strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        paths = (
            as_coco(Path(folder, "true"), true, classes, crowds),
            as_coco(Path(folder, "pred"), pred, guesses, [[]] * len(pred)),
        )
        theirs = pq_compute(*paths)["All"]
    board = ps.panoptic_quality(true, pred, classes, guesses, void=0, crowd=crowds)
    names = ["pq", "sq", "rq"]
    yield (
        "panoptic quality of 100 scenes",
        [board[x].mean() for x in names],
        [theirs[x] for x in names],
    )


def as_coco(folder: Path, masks: Any, classes: Any, crowds: Any) -> str:
    from PIL import Image

    folder.mkdir()
    annotations, images = [], []
    for number, (mask, kinds, crowd) in enumerate(zip(masks, classes, crowds, strict=True)):
        Image.fromarray(np.dstack([mask, mask * 0, mask * 0]).astype(np.uint8)).save(
            folder / f"{number}.png"
        )
        segments = [
            {"id": label, "category_id": kinds[label], "iscrowd": int(label in crowd), "area": area}
            for label, area in enumerate(np.bincount(mask.ravel()).tolist())
            if label and area
        ]
        annotations.append(
            {"image_id": number, "file_name": f"{number}.png", "segments_info": segments}
        )
        images.append({"id": number, "height": mask.shape[0], "width": mask.shape[1]})
    categories = [{"id": kind, "name": str(kind), "isthing": kind % 2} for kind in range(1, 6)]
    content = {"annotations": annotations, "images": images, "categories": categories}
    folder.with_suffix(".json").write_text(json.dumps(content))
    return str(folder.with_suffix(".json"))


if __name__ == "__main__":
    print_header(["tool", "check", "largest difference"])
    largest = 0.0
    for tool in (stardist, cellpose, scikit_image, hotcoco):
        try:
            for title, ours, theirs in tool():
                largest = max(largest, difference := np.abs(np.subtract(ours, theirs)).max())
                print_row([tool.__name__, title, f"{difference:.0e}"])
        except ImportError as error:
            print_row([tool.__name__, f"not checked, for lack of {error.name}", ""])
    raise SystemExit(int(largest > 1e-6))  # StarDist and Cellpose work in float32
