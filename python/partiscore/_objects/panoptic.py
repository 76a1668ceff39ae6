"""How well were the objects of each class found?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._counting.dispatch import count
from partiscore._inputs.forms import Array, as_objects, comparable
from partiscore._inputs.order import sorting_order
from partiscore._inputs.policy import as_labels
from partiscore._inputs.request import Request
from partiscore._inputs.values import Mask, narrowest
from partiscore._objects.masks import Image, MaskOptions, is_data_set, read_entries
from partiscore._objects.scores import COUNTS
from partiscore._partiscore import Panoptic
from partiscore._results.scoreboard import Scoreboard
from partiscore._results.scores import SHARE, Score
from partiscore._support.aliases import LabelOrList, Labels
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.keywords import checks_keywords
from partiscore._support.kinds import is_series
from partiscore._table.layout import Layout

_FUNCTION = "panoptic_quality"


@checks_keywords()
def panoptic_quality(
    labels_true: Labels,
    labels_pred: Labels,
    classes_true: Any,
    classes_pred: Any,
    *,
    background: LabelOrList = 0,
    void: LabelOrList = None,
    crowd: Any = None,
    image: bool = False,
    progress: bool | None = None,
) -> Scoreboard:
    """Panoptic quality for each class. The mean of the column `pq` is the published score.

    A match needs one class, and an intersection over union above 0.5.

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks of one shape. For a data set, these two, the classes and `crowd` are each a list
        with an entry for each image.
    classes_true, classes_pred : dict or array-like
        The class of each id, or a mask of classes, in which an object has its commonest. A
        class of 0 is a class like any other.
    background, void, image, progress
        As for `match_instances`. COCO's masks need `void=0`.
    crowd : list of labels, optional
        The true ids of crowds, which are never matched or missed. A prediction without a match is
        not false if more than half of it lies in void and in crowds of its own class.

    Returns
    -------
    Scoreboard
        A row for each `class` that has an object: `tp`, `fp`, `fn`, the mean IoU of the matches
        `sq`, the F1 score `rq`, and their product `pq`.

    See Also
    --------
    match_instances : Without classes, at several thresholds.

    References
    ----------
    Kirillov, He, Girshick, Rother and Dollár (2019). Panoptic segmentation. CVPR.

    Examples
    --------
    >>> true, pred = [1, 1, 1, 1, 2, 2, 2, 2, 3, 3], [1, 1, 1, 2, 2, 2, 2, 2, 3, 3]
    >>> classes = {1: "cat", 2: "cat", 3: "dog"}, {1: "cat", 2: "dog", 3: "dog"}
    >>> ps.panoptic_quality(true, pred, *classes)["pq"]
    array([0.5       , 0.6666...])
    """
    options = MaskOptions.of(_FUNCTION, background, void, image, progress)
    more = {"classes_true": classes_true, "classes_pred": classes_pred, "crowd": crowd}
    is_several, pooled, codes = is_data_set(labels_true), Panoptic(), dict[Any, int]()
    entries = read_entries(
        labels_true, {"labels_pred": labels_pred}, options, False, is_several, more
    )
    for number, (given, (found,)) in enumerate(entries):
        where = f" of image {number}" if is_several else ""
        classes = [_codes(found, side, given, codes, where) for side in (0, 1)]
        pooled.add(found.marked, classes, _crowds(found, given["crowd"], where))
    columns = {
        name: np.array(column[: len(codes)], np.int64 if name in COUNTS else float)
        for name, column in pooled.scores()
    }
    if len({isinstance(each, str) for each in codes}) > 1:
        problem = "hold both text and other classes, which can never match"
        raise ArgumentError.of("classes_true and classes_pred", problem, "give all one type")
    order = sorting_order(labels := narrowest(list(codes)))
    rows = order[np.any([columns[name] for name in COUNTS], axis=0)[order]]
    scores = {name: COUNTS.get(name, Score("higher", SHARE)) for name in columns}
    shown = {name: column[rows] for name, column in {"class": labels, **columns}.items()}
    return Scoreboard(shown, scores, ["class"])


def _codes(
    image: Image, side: int, given: Mapping[str, Any], codes: dict[Any, int], where: str
) -> Array:
    """The number of the class of each line. New classes are added to `codes`."""
    end = ("true", "pred")[side]
    name, is_object = f"classes_{end}", ~(image.background[side] | (False if side else image.void))
    classes = _by_id(given[f"labels_{end}"], given[name], end)
    found = np.zeros(is_object.size, np.uint32)
    for line, label in zip(
        np.flatnonzero(is_object), as_objects(image.axes[side].values[is_object]), strict=True
    ):
        if (own := comparable(classes.get(label))) is None:
            problem = f"has no class for the object {label!r}{where}"
            raise ArgumentError.of(name, problem, "give each object one, or name it in background=")
        found[line] = codes.setdefault(own, len(codes))
    return found


def _by_id(mask: Any, classes: Any, end: str) -> Mapping[Any, Any]:
    if isinstance(classes, Mapping) or is_series(classes):
        return dict(classes.items())
    if classes is None or np.isscalar(classes):
        way_out = "give a dict of id to class, or a mask of classes"
        raise InvalidParameterError.of(f"classes_{end}", f"is {classes!r}", way_out)
    sources = {f"labels_{end}": mask, f"classes_{end}": classes}
    layout = Layout(count(Request.of(sources, {"image": True, "missing": "drop"}, _FUNCTION)))
    commonest = layout.labels[1][layout.table.line_summaries(0)[0]]
    return dict(zip(as_objects(layout.labels[0]), as_objects(commonest), strict=True))


def _crowds(image: Image, crowd: Any, where: str) -> Mask:
    ids = as_labels(list(crowd) if isinstance(crowd, tuple) else crowd, _FUNCTION, "crowd")
    if isinstance(crowd, Mapping) or any(isinstance(x, (bool, np.bool_)) for x in ids):
        raise InvalidParameterError.of("crowd", "holds flags", "list the ids of the crowds")
    axis, is_object = image.axes[0], ~(image.background[0] | image.void)
    for label in ids:
        if not (axis.is_among([label]) & is_object).any():
            problem = f"names {label!r}, which is no object in labels_true{where}"
            raise ArgumentError.of("crowd", problem, "list only ids of the true mask")
    return axis.is_among(ids)
