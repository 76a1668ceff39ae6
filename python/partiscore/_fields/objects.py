"""How well were the objects of an image found?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from partiscore._analysis.scoreboard import Scoreboard
from partiscore._counting.labelled import Axis
from partiscore._counting.policy import as_labels, doubt_spelling
from partiscore._inputs.containers import is_array
from partiscore._inputs.counts import read_scores
from partiscore._inputs.door import WITH_TABLE
from partiscore._inputs.forms import as_objects
from partiscore._inputs.suspects import Doubts
from partiscore._inputs.values import Mask, is_among
from partiscore._partiscore import Objects, Table
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import InvalidParameterError, invalid
from partiscore._table.contingency import Contingency, count, labelled_of, layout_of, scorable, wrap

_COLUMNS = [
    "tp",
    "fp",
    "fn",
    "precision",
    "recall",
    "f1",
    "average_precision",
    "mean_matched_iou",
    "mean_true_iou",
    "panoptic_quality",
]
_CALLER = WITH_TABLE._replace(
    for_missing="give them the background's label or, if they are unknown and not background, "
    "score Contingency(labels_true, labels_pred, missing='drop')"
)
_LEAST_PIXELS = 64
"""In anything smaller, one object beside several is no sign of a binary mask."""


@checks_keywords()
def match_instances(
    labels_true: Any, labels_pred: Any = None, *, thresholds: Any = None, background: Any = 0
) -> Scoreboard:
    """Match predicted objects with true ones by their intersection over union (IoU).

    At each threshold, the matching has the most one-to-one matches whose IoU reaches it, and of
    those the largest total IoU. Two empty masks score 1.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object. In place of both, a `Contingency`, or
        an iterable of them: a data set, which is pooled with its ids kept apart.
    thresholds : float or list of float, optional
        Each above 0 and at most 1. The default is 0.5, 0.55, ..., 0.95.
    background : label, list of labels or None
        What is no object. None makes every label an object.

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
    objects = _pooled("match_instances", labels_true, labels_pred, background, levels.tolist())
    columns = np.array(objects.detections()).reshape(-1, len(_COLUMNS)).T.copy()
    scores = dict(zip(_COLUMNS, [*columns[:3].astype(np.int64), *columns[3:]], strict=True))
    better = {name: "lower" if name in ("fp", "fn") else "higher" for name in _COLUMNS}
    return Scoreboard({"threshold": levels, **scores}, better)


@checks_keywords()
def aggregated_jaccard_score(
    labels_true: Any, labels_pred: Any = None, *, background: Any = 0
) -> float:
    """The aggregated Jaccard index (AJI), from 0 to 1.

    Each true object takes the prediction of best IoU, which others may take too. The sum of their
    intersections is divided by that of their unions and of the sizes of all unused objects.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object. In place of both, a `Contingency`, or
        an iterable of them: a data set, which is pooled with its ids kept apart.
    background : label, list of labels or None
        What is no object. None makes every label an object.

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
    function = "aggregated_jaccard_score"
    return _pooled(
        function, labels_true, labels_pred, background, [], in_order=True
    ).aggregated_jaccard()


@checks_keywords()
def seg_score(labels_true: Any, labels_pred: Any = None, *, background: Any = 0) -> float:
    """The Cell Tracking Challenge's SEG, from 0 to 1.

    The mean over true objects of the IoU with the prediction that covers more than half of it,
    or 0 if there is none.

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object. In place of both, a `Contingency`, or
        an iterable of them: a data set, which is pooled with its ids kept apart.
    background : label, list of labels or None
        What is no object. None makes every label an object.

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
    return _pooled("seg_score", labels_true, labels_pred, background, []).seg()


def _pooled(
    function: str,
    labels_true: Any,
    labels_pred: Any,
    background: Any,
    thresholds: list[float],
    in_order: bool = False,
) -> Objects:
    labels, objects = as_labels(background, function, "background"), Objects(thresholds)
    doubts, n_tables = _doubt_lists_of_images(labels_true, labels_pred), 0
    for table in _tables(labels_true, labels_pred):
        counted, axes = scorable(table), labelled_of(table).axes
        if _is_stacked(axes):
            raise ValueError(
                f"{function} cannot tell the background of a stacked table; pass its parts"
            )
        if in_order or any(axis.singletons.any() for axis in axes):
            counted, axes = layout_of(table).table, layout_of(table).axes
        marks = [is_among(axis.values, labels) & ~axis.missing for axis in axes]
        objects.add(counted, marks)
        doubts |= _doubts(table, counted, axes, marks, labels)
        n_tables += 1
        del table, counted  # before the next is made
    if not n_tables:
        raise ValueError("labels_true holds no table; a generator of them can be used only once")
    doubts.warn()
    return objects


def _tables(labels_true: Any, labels_pred: Any) -> Iterator[Contingency]:
    if labels_pred is not None and not isinstance(labels_true, Contingency):
        yield wrap(count({"labels_true": labels_true, "labels_pred": labels_pred}, {}, _CALLER))
        return
    is_several = isinstance(labels_true, Iterable) and not is_array(labels_true)
    for table in labels_true if is_several else [labels_true]:
        if not isinstance(table, Contingency) or labels_pred is not None:
            raise InvalidParameterError(
                "pass two masks as labels_true and labels_pred, or as labels_true alone a "
                "Contingency or an iterable of them, such as map(Contingency, truths, predictions)"
            )
        yield table
        del table


def _is_stacked(axes: Iterable[Axis]) -> bool:
    return all(
        len(axis)
        and axis.coded.dtype == object
        and all(
            type(label) is tuple and len(label) == 2 and type(label[0]) is int
            for label in axis.values
        )
        for axis in axes
    )


def _doubt_lists_of_images(*masks: Any) -> Doubts:
    if not all(
        isinstance(x, (list, tuple)) and len(x) > 1 and getattr(x[0], "ndim", 0) > 1 for x in masks
    ):
        return Doubts()
    advice = "for a data set, pass map(Contingency, truths, predictions)"
    if len({getattr(image, "shape", None) for image in masks[0]}) > 1:
        raise ValueError(f"labels_true is a list of images of different shapes; {advice}")
    return Doubts({
        "lists": "two lists of images are scored as one volume, in which an id is one object "
        f"throughout; {advice}"
    })  # fmt: skip


def _doubts(
    table: Contingency,
    counted: Table,
    axes: tuple[Axis, Axis],
    marks: list[Mask],
    labels: tuple[Any, ...],
) -> Doubts:
    raised = {}
    if labels and table.n_dropped and not all(side.any() for side in marks):
        raised["ignored"] = (
            "the background seems to have been left out of this table, which shrinks the objects "
            "that reach into it; keep its items in the table, and name its label in background="
        )
    for side, name in enumerate(["labels_true", "labels_pred"]):
        if _is_binary(counted, axes[side], marks, side):
            raised[name] = (
                f"{name} looks like a binary mask, and is scored as one object against several; "
                "give each object an id, as scipy.ndimage.label does"
            )
    spelling = [doubt_spelling(axis, labels, "background").about_one_table() for axis in axes]
    return Doubts(raised) | spelling[0] | spelling[1]


def _is_binary(counted: Table, axis: Axis, marks: list[Mask], side: int) -> bool:
    """Whether a side has one object, with a binary mask's value, over several of the other's."""
    if np.count_nonzero(~marks[side]) != 1 or np.count_nonzero(~marks[1 - side]) < 2:
        return False
    (label,) = as_objects(axis.values[~marks[side]])
    if label is True:
        return True
    rows, cols, _ = counted.cells()
    met = np.count_nonzero(~marks[0][rows] & ~marks[1][cols])
    return bool(label in (1, 255) and met > 1 and counted.total >= _LEAST_PIXELS)
