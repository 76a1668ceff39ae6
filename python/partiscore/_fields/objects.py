"""How well were the objects of an image found?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np

from partiscore._counting.labelled import Axis
from partiscore._counting.spellings import check_spelling
from partiscore._inputs import lookalikes
from partiscore._inputs.containers import is_array
from partiscore._inputs.counts import read_scores
from partiscore._inputs.forms import comparable
from partiscore._inputs.policy import as_labels
from partiscore._inputs.request import WITH_TABLE
from partiscore._inputs.values import Mask, is_among
from partiscore._partiscore import Objects, Table
from partiscore._results.scoreboard import Scoreboard
from partiscore._support.aliases import LabelOrList, Labels, LabelsOrTable
from partiscore._support.errors import InvalidParameterError
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import invalid
from partiscore._support.progress import progress_bar
from partiscore._support.warn import PendingWarnings
from partiscore._table.contingency import (
    Contingency,
    count_two,
    labelled_of,
    layout_of,
    scorable,
    wrap,
)

_ADVICE = WITH_TABLE._replace(
    for_missing="give them the background's label or, if they are unknown and not background, "
    "score Contingency(labels_true, labels_pred, missing='drop')"
)
_LEAST_PIXELS = 64
"""In anything smaller, one object beside several is no sign of a binary mask."""


class MaskPair(NamedTuple):
    """An image of a data set whose pixels are still there to be checked."""

    true: Labels
    pred: Labels


@checks_keywords()
def match_instances(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    thresholds: Any = None,
    background: LabelOrList = 0,
    void: LabelOrList = None,
    progress: bool | None = None,
) -> Scoreboard:
    """Match predicted objects with true ones by their intersection over union (IoU).

    At each threshold, the matching has the most one-to-one matches whose IoU reaches it, and of
    those the largest total IoU. Two empty masks score 1.

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object. In place of both, a `Contingency`, or
        an iterable of them: a data set, which is pooled with its ids kept apart.
    thresholds : float or list of float, optional
        Each above 0 and at most 1. The default is 0.5, 0.55, ..., 0.95.
    background : label, list of labels or None
        What is no object. None makes every label an object.
    void : label or list of labels, optional
        The true label of unlabelled pixels. They count in no union, and a prediction that lies
        mostly in them is not false.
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
    masks = labels_true, labels_pred
    objects = _pooled("match_instances", masks, background, progress, levels.tolist(), void)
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
    progress: bool | None = None,
) -> float:
    """The aggregated Jaccard index (AJI), from 0 to 1.

    Each true object takes the prediction of best IoU, which others may take too. The sum of their
    intersections is divided by that of their unions and of the sizes of all unused objects.

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object. In place of both, a `Contingency`, or
        an iterable of them: a data set, which is pooled with its ids kept apart.
    background : label, list of labels or None
        What is no object. None makes every label an object.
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
    function, masks = "aggregated_jaccard_score", (labels_true, labels_pred)
    return _pooled(function, masks, background, progress, in_order=True).aggregated_jaccard()


@checks_keywords()
def seg_score(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    background: LabelOrList = 0,
    progress: bool | None = None,
) -> float:
    """The Cell Tracking Challenge's SEG, from 0 to 1.

    The mean over true objects of the IoU with the prediction that covers more than half of it,
    or 0 if there is none.

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape, with an id for each object. In place of both, a `Contingency`, or
        an iterable of them: a data set, which is pooled with its ids kept apart.
    background : label, list of labels or None
        What is no object. None makes every label an object.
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
    return _pooled("seg_score", (labels_true, labels_pred), background, progress).seg()


def _pooled(
    function: str,
    masks: tuple[LabelsOrTable, Labels],
    background: LabelOrList,
    progress: bool | None,
    thresholds: Sequence[float] = (),
    void: LabelOrList = None,
    in_order: bool = False,
) -> Objects:
    labels, unknown = (
        as_labels(background, function, "background"),
        as_labels(void, function, "void"),
    )
    if both := set(map(comparable, labels)) & set(map(comparable, unknown)):
        raise ValueError(
            f"the label {both.pop()!r} is in both background and void; name it in only one, and "
            "pass background=None if nothing else is background"
        )
    objects, pending, n_tables = Objects(thresholds), _check_lists_of_images(*masks), 0
    for table, pixels in _tables(*masks, progress):
        counted, axes = scorable(table), labelled_of(table).axes
        if _is_stacked(axes):
            raise ValueError(
                f"{function} cannot tell the background of a stacked table; pass its parts"
            )
        if in_order or any(axis.singletons.any() for axis in axes):
            counted, axes = layout_of(table).table, layout_of(table).axes
        marks = [is_among(axis.values, labels) & ~axis.missing for axis in axes]
        is_void = is_among(axes[0].values, unknown) & ~axes[0].missing
        objects.add(counted, marks, is_void)
        pending |= _warnings(table, counted, axes, [marks[0] | is_void, marks[1]], labels, pixels)
        pending |= check_spelling(axes[0], unknown, "void").about_one_table()
        n_tables += 1
        del table, counted, pixels  # before the next is made
    if not n_tables:
        raise ValueError("labels_true holds no table; a generator of them can be used only once")
    pending.warn()
    return objects


def _tables(
    labels_true: Labels, labels_pred: Labels, progress: bool | None
) -> Iterator[tuple[Contingency, MaskPair]]:
    if labels_pred is not None and not isinstance(labels_true, Contingency):
        yield _counted(MaskPair(labels_true, labels_pred), progress)
        return
    is_several = isinstance(labels_true, Iterable) and not is_array(labels_true)
    total = len(labels_true) if isinstance(labels_true, Sized) and is_several else None
    with progress_bar(progress if is_several else False, total, "image") as report:
        done = 0
        for table in labels_true if is_several else [labels_true]:
            if not isinstance(table, (Contingency, MaskPair)) or labels_pred is not None:
                raise InvalidParameterError(
                    "pass two masks as labels_true and labels_pred, or as labels_true alone a "
                    "Contingency or an iterable of them, such as map(Contingency, truths, "
                    "predictions)"
                )
            yield (
                _counted(table, False)
                if isinstance(table, MaskPair)
                else (table, MaskPair(None, None))
            )
            del table
            report(done := done + 1)  # enumerate would hold on to the table


def _counted(masks: MaskPair, progress: bool | None) -> tuple[Contingency, MaskPair]:
    return wrap(count_two(*masks, {"progress": progress}, _ADVICE)), masks


def _is_stacked(axes: Iterable[Axis]) -> bool:
    return all(
        len(axis)
        and axis.may_be_real
        and all(
            type(label) is tuple and len(label) == 2 and type(label[0]) is int
            for label in axis.values
        )
        for axis in axes
    )


def _check_lists_of_images(*masks: Any) -> PendingWarnings:
    if not all(
        isinstance(x, (list, tuple)) and len(x) > 1 and getattr(x[0], "ndim", 0) > 1 for x in masks
    ):
        return PendingWarnings()
    advice = "for a data set, pass map(Contingency, truths, predictions)"
    if len({getattr(image, "shape", None) for image in masks[0]}) > 1:
        raise ValueError(f"labels_true is a list of images of different shapes; {advice}")
    return PendingWarnings({
        "lists": "two lists of images are scored as one volume, in which an id is one object "
        f"throughout; {advice}"
    })  # fmt: skip


def _warnings(
    table: Contingency,
    counted: Table,
    axes: tuple[Axis, Axis],
    marks: list[Mask],
    labels: tuple[Any, ...],
    masks: MaskPair,
) -> PendingWarnings:
    raised = {}
    spelling = [check_spelling(axis, labels, "background").about_one_table() for axis in axes]
    if labels and table.n_dropped and not all(side.any() for side in marks):
        raised["ignored"] = (
            "the background seems to have been left out of this table, which shrinks the objects "
            "that reach into it; keep its items in the table, and name its label in background="
        )
    for side, name in enumerate(["labels_true", "labels_pred"]):
        # The singletons come last, and were asked for.
        n_plain = np.count_nonzero(~labelled_of(table).axes[side].singletons)
        ids, n_met = axes[side].values[:n_plain][~(marks[side] | axes[side].missing)[:n_plain]], 0
        if ids.size == 1 and ids.dtype == bool:
            n_met = int(np.count_nonzero(~marks[1 - side]))
        elif ids.size == 1 and counted.total >= _LEAST_PIXELS:
            rows, cols, _ = counted.cells()
            n_met = int(np.count_nonzero(~marks[0][rows] & ~marks[1][cols]))
        if not spelling[side].raised and (
            found := lookalikes.of_objects(ids, labels, masks[side], n_met)
        ):
            raised[name] = f"{name} looks like {found}"
    return PendingWarnings(raised) | spelling[0] | spelling[1]
