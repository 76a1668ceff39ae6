"""How well were the objects of an image found?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from partiscore._fields.masks import MaskOptions, read_images
from partiscore._inputs.counts import read_scores
from partiscore._partiscore import Objects
from partiscore._results.scoreboard import Scoreboard
from partiscore._support.aliases import LabelOrList, Labels, LabelsOrTable
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import invalid


@checks_keywords()
def match_instances(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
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
        A row for each `threshold`: `tp`, `fp`, `fn`, `precision`, `recall`, `f1`,
        `average_precision` (`tp / (tp + fp + fn)`), `mean_matched_iou`, `mean_true_iou` and
        `panoptic_quality`.

    See Also
    --------
    aggregated_jaccard_score, seg_score : One number, without a threshold.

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
    options = MaskOptions.of("match_instances", background, void, image, progress)
    objects = _pooled(labels_true, labels_pred, options, levels.tolist())
    scores = {
        name: np.array(column, np.int64 if name in ("tp", "fp", "fn") else np.float64)
        for name, column in objects.detections()
    }
    better = {name: "lower" if name in ("fp", "fn") else "higher" for name in scores}
    return Scoreboard({"threshold": levels, **scores}, better)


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
    thresholds: Sequence[float] = (),
    in_order: bool = False,
) -> Objects:
    objects = Objects(thresholds)
    for (image,) in read_images(true, {"labels_pred": pred}, options, in_order):
        objects.add(image.table, image.background, image.void)
    return objects
