"""How well were the objects of an image found?"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from partiscore._counting.labelled import DROP, KEEP
from partiscore._inputs.counts import read_scores
from partiscore._inputs.forms import Array
from partiscore._measures.naming import names_among
from partiscore._objects.masks import Image, MaskOptions, read_images
from partiscore._partiscore import Measure, Objects
from partiscore._results.ranking import GROUP
from partiscore._results.scoreboard import Scoreboard, stacked
from partiscore._results.scores import SHARE, Score
from partiscore._support.aliases import LabelOrList, Labels, LabelsOrTable
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import BOOLEAN, invalid

COUNTS = {
    "tp": Score("higher", (0, np.inf), is_detail=True),
    **dict.fromkeys(["fp", "fn"], Score("lower", (0, np.inf), is_detail=True)),
}
DETECTIONS = [name for name, _ in Objects([]).detections()]
_OF_PIXELS = {
    **dict.fromkeys(["vi_split", "vi_merge"], Score("lower", (0, np.inf))),
    "adapted_rand_error": Score("lower", SHARE),
}
OBJECT_MEASURES = [*DETECTIONS, "seg_score", "aggregated_jaccard_score", *_OF_PIXELS]


@checks_keywords()
def match_instances(
    labels_true: LabelsOrTable,
    labels_pred: Labels | Mapping[Any, Labels] | None = None,
    measures: str | Iterable[str] | None = None,
    *,
    by_image: bool = False,
    thresholds: Any = None,
    background: LabelOrList = 0,
    void: LabelOrList = None,
    image: bool = False,
    progress: bool | None = None,
) -> Scoreboard:
    """Match predicted objects with true ones by their intersection over union (IoU).

    At each threshold, the matching has the most one-to-one matches whose IoU reaches it, and of
    those the largest total IoU. Two empty masks score 1.

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object; or two lists of them, a data set, which
        is pooled with its ids kept apart. In place of both, a `Contingency` or an iterable of them.
        `labels_pred` may also be a dict of several predictions, under their names.
    measures : list of str or "all", optional
        The columns to give. Besides the default ones, there are `seg_score`,
        `aggregated_jaccard_score`, `vi_split`, `vi_merge` and `adapted_rand_error`. The last three
        leave out the true background, and are means over the images.
    by_image : bool
        Score each image apart, under its position in the key column `group`.
    thresholds : float or list of float, optional
        Each above 0 and at most 1. The default is 0.5, 0.55, ..., 0.95.
    background : label, list of labels or None
        What is no object. None makes every label an object.
    void : label or list of labels, optional
        The true label of unlabelled pixels. They count in no union, and a prediction that lies
        mostly in them is not false.
    image : bool
        Take the masks as they are, even with a short axis, negative ids or one id in pieces.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.

    Returns
    -------
    Scoreboard
        A row for each `threshold`, and for each `prediction` of a dict: `tp`, `fp`, `fn`,
        `precision`, `recall`, `f1`, `average_precision` (`tp / (tp + fp + fn)`),
        `mean_matched_iou`, `mean_true_iou` and `panoptic_quality`.

    See Also
    --------
    object_matches : What became of each object.
    panoptic_quality : For objects that have classes.

    References
    ----------
    Kirillov, He, Girshick, Rother and Dollár (2019). Panoptic segmentation. CVPR.

    Examples
    --------
    >>> ps.match_instances([0, 1, 1, 1, 2], [0, 7, 7, 0, 0], thresholds=[0.5, 0.75])["f1"]
    array([0.6666..., 0.        ])
    """
    given = np.arange(10, 20) / 20 if thresholds is None else thresholds
    levels = read_scores([given] if np.isscalar(given) else given, "thresholds").astype(np.float64)
    if not ((levels > 0) & (levels <= 1)).all():
        raise invalid("match_instances", "thresholds", "floats in the range (0.0, 1.0]", thresholds)
    function = "match_instances"
    BOOLEAN.check(function, "by_image", by_image)
    names = DETECTIONS if measures is None else names_among(measures, OBJECT_MEASURES, function)
    options = MaskOptions.of(function, background, void, image, progress)
    keys = _names_of_predictions(labels_pred)
    sources = {"labels_pred": labels_pred}
    if keys and isinstance(labels_pred, Mapping):
        sources = {f"labels_pred[{key!r}]": labels_pred[key] for key in keys}
    groups: list[list[_Pool]] = []
    for images in read_images(labels_true, sources, options, "aggregated_jaccard_score" in names):
        if by_image or not groups:
            groups.append([_Pool(levels, names) for _ in sources])
        for pool, each in zip(groups[-1], images, strict=True):
            pool.add(each)
    boards = [_board(pools, levels, names, by_image) for pools in zip(*groups, strict=True)]
    return stacked(boards, "prediction", keys) if keys else boards[0]


def _names_of_predictions(pred: object) -> list[Any]:
    """None, unless this is a dict of masks or of data sets, and not one of labels."""
    if not isinstance(pred, Mapping):
        return []
    first = next(iter(pred.values()), None)
    return list(pred) if isinstance(first, Iterable) and not isinstance(first, (str, bytes)) else []


class _Pool:
    """The scores of some images."""

    def __init__(self, levels: Array, names: Sequence[str]) -> None:
        self._objects, self._wants_pixels = Objects(levels.tolist()), _OF_PIXELS.keys() & names
        self._of_pixels: list[list[float]] = []

    def add(self, image: Image) -> None:
        self._objects.add(image.marked)
        if self._wants_pixels and not (outside := image.background[0] | image.void).all():
            rows, cols = np.where(outside, DROP, KEEP), np.full(len(image.axes[1]), KEEP)
            table = image.table.edit(rows.astype(np.uint8), cols.astype(np.uint8))[0]
            *_, merge, split = table.entropies(2)
            self._of_pixels.append([split, merge, 1 - table.score(Measure("pair_f_score"))])

    def scores(self) -> dict[str, Any]:
        """Each is a number, or one for each threshold."""
        means = np.mean(self._of_pixels, 0) if self._of_pixels else np.full(len(_OF_PIXELS), np.nan)
        return {
            **dict(self._objects.detections()),
            "seg_score": self._objects.seg(),
            "aggregated_jaccard_score": self._objects.aggregated_jaccard(),
            **dict(zip(_OF_PIXELS, means, strict=True)),
        }


def _board(pools: Sequence[_Pool], levels: Array, names: list[str], by_image: bool) -> Scoreboard:
    keys = {GROUP: np.arange(len(pools)).repeat(levels.size)} if by_image else {}
    keys["threshold"] = np.tile(levels, len(pools))
    found = [pool.scores() for pool in pools]
    columns = {
        name: np.array([np.broadcast_to(each[name], levels.size) for each in found])
        .astype(np.int64 if name in COUNTS else float)
        .ravel()
        for name in names
    }
    scores = {name: (COUNTS | _OF_PIXELS).get(name, Score("higher", SHARE)) for name in names}
    return Scoreboard({**keys, **columns}, scores, list(keys), is_ranked=False)


@checks_keywords()
def aggregated_jaccard_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    background: LabelOrList = 0,
    image: bool = False,
    progress: bool | None = None,
) -> float:
    """The aggregated Jaccard index (AJI), from 0 to 1.

    Each true object takes the prediction of best IoU, which others may take too. The sum of their
    intersections is divided by that of their unions and of the sizes of all unused objects.

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object; or two lists of them, a data set, which
        is pooled with its ids kept apart. In place of both, a `Contingency` or an iterable of them.
    background : label, list of labels or None
        What is no object. None makes every label an object.
    image : bool
        Take the masks as they are, even with a short axis, negative ids or one id in pieces.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.

    Returns
    -------
    float
        1 for two empty masks.

    See Also
    --------
    match_instances : Detection scores at each threshold.

    References
    ----------
    Kumar and others (2017). A dataset and a technique for generalized nuclear segmentation for
    computational pathology. IEEE Transactions on Medical Imaging 36.

    Examples
    --------
    >>> ps.aggregated_jaccard_score([0, 1, 1, 1, 2], [0, 7, 7, 0, 0])
    0.5
    """
    options = MaskOptions.of("aggregated_jaccard_score", background, None, image, progress)
    return _pooled(labels_true, labels_pred, options, in_order=True).aggregated_jaccard()


@checks_keywords()
def seg_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    background: LabelOrList = 0,
    image: bool = False,
    progress: bool | None = None,
) -> float:
    """The Cell Tracking Challenge's SEG, from 0 to 1.

    The mean over true objects of the IoU with the prediction that covers more than half of it,
    or 0 if there is none.

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object; or two lists of them, a data set, which
        is pooled with its ids kept apart. In place of both, a `Contingency` or an iterable of them.
    background : label, list of labels or None
        What is no object. None makes every label an object.
    image : bool
        Take the masks as they are, even with a short axis, negative ids or one id in pieces.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.

    Returns
    -------
    float
        1 for two empty masks.

    See Also
    --------
    match_instances : Scores that also count false objects.

    References
    ----------
    Maška and others (2014). A benchmark for comparison of cell tracking algorithms.
    Bioinformatics 30.

    Examples
    --------
    >>> ps.seg_score([0, 1, 1, 1, 2], [0, 7, 7, 0, 0])
    0.3333...
    """
    options = MaskOptions.of("seg_score", background, None, image, progress)
    return _pooled(labels_true, labels_pred, options).seg()


def _pooled(
    true: Any,
    pred: Any,
    options: MaskOptions,
    in_order: bool = False,
) -> Objects:
    objects = Objects([])
    for (image,) in read_images(true, {"labels_pred": pred}, options, in_order):
        objects.add(image.marked)
    return objects
