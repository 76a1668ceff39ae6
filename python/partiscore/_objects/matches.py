"""Which objects were missed, split or merged?"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from partiscore._inputs.forms import Array
from partiscore._inputs.values import concatenate, narrowest
from partiscore._objects.masks import Image, MaskOptions, is_data_set, read_images
from partiscore._partiscore import OUTCOMES, object_outcomes
from partiscore._results.scoreboard import Scoreboard
from partiscore._results.scores import SHARE, Score
from partiscore._support.aliases import LabelOrList, Labels, LabelsOrTable
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import real

_THRESHOLD = real("(0.0, 1.0]", lambda x: 0 < x <= 1)


class ObjectMatches(NamedTuple):
    """What `object_matches` returns: the rows of the `true` objects, and those of the `pred`."""

    true: Scoreboard
    pred: Scoreboard


@checks_keywords()
def object_matches(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    *,
    threshold: float = 0.5,
    background: LabelOrList = 0,
    void: LabelOrList = None,
    image: bool = False,
    progress: bool | None = None,
) -> ObjectMatches:
    """Say what became of each object: its match, or which kind of error it is.

    An object lies in another if more than half of its pixels do. A true object without a match is
    "split" if two or more predictions lie in it, or else "merged" if it lies in a prediction in
    which another lies too, or else "missed". A prediction is likewise a "merger", a "fragment" or
    "false".

    Read more in [Were the objects found?](objects.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like
        Two masks, or a data set, as for `match_instances`.
    threshold : float
        The least IoU of a match. The matches are those of `match_instances`.
    background, void, image, progress
        As for `match_instances`. A prediction that void excuses has no row.

    Returns
    -------
    ObjectMatches
        Two scoreboards, `true` and `pred`, with a row for each object: its `image` in a data set,
        its `label`, `size`, `outcome`, `partner` and `iou`. Without a match, the partner is the
        object of best IoU, or the background's label if it meets none.

    See Also
    --------
    match_instances : The totals.

    Examples
    --------
    >>> found = ps.object_matches([1, 1, 2, 2, 3, 3, 0, 4], [7, 7, 7, 7, 7, 7, 0, 8])
    >>> found.true["outcome"].tolist(), found.pred["outcome"].tolist()
    (['merged', 'merged', 'merged', 'matched'], ['merger', 'matched'])
    """
    _THRESHOLD.check("object_matches", "threshold", threshold)
    options = MaskOptions.of("object_matches", background, void, image, progress)
    is_several, nothing = is_data_set(labels_true), next(iter(options.background), None)
    images = read_images(labels_true, {"labels_pred": labels_pred}, options, True, is_several)
    sides = zip(*(_rows(each, threshold, nothing) for (each,) in images), strict=True)
    boards = []
    for parts in sides:
        lengths = [part["size"].size for part in parts]
        keys = {"image": np.arange(len(parts)).repeat(lengths)} if is_several else {}
        columns = {name: concatenate([part[name] for part in parts]) for name in parts[0]}
        scores = {"iou": Score("higher", SHARE)}
        boards.append(Scoreboard({**keys, **columns}, scores, [*keys, "label"], False))
    return ObjectMatches(*boards)


def _rows(image: Image, threshold: float, nothing: object) -> list[dict[str, Array]]:
    sides = []
    for side, (lines, outcome, partners, iou) in enumerate(
        object_outcomes(image.marked, threshold)
    ):
        others = image.axes[1 - side].values
        if (partners < 0).any():
            at = np.flatnonzero(image.background[1 - side])[:1]
            others = concatenate([others, others[at] if at.size else narrowest([nothing])])
        sizes = image.table.sums(side)[lines]
        sides.append({
            "label": image.axes[side].values[lines],
            "size": sizes if image.table.fractional else sizes.astype(np.int64),
            "outcome": np.array(OUTCOMES[side], object)[outcome],
            "partner": others[partners],
            "iou": iou,
        })  # fmt: skip
    return sides
