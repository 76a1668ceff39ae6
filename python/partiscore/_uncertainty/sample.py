"""What would the scores be on all records, if only some entities are labelled?"""

from __future__ import annotations

from typing import Literal, Unpack

import numpy as np

from partiscore._counting.items import read_items
from partiscore._counting.sample import SampleRequest
from partiscore._inputs.entities import read_entities
from partiscore._partiscore import SAMPLE_MEASURES
from partiscore._results.scoreboard import Scoreboard, estimates_board
from partiscore._results.scores import SHARE
from partiscore._support.aliases import Data, Labels
from partiscore._support.keywords import Options, checks_keywords
from partiscore._support.options import LEVEL


@checks_keywords(Options)
def estimate_from_sample(
    labels_true: Labels,
    labels_pred: Labels,
    *,
    sampling: Literal["uniform", "size"] | Labels,
    n_draws: int | None = None,
    versus: Labels | None = None,
    confidence_level: float = 0.95,
    data: Data = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Scoreboard:
    """Estimate the scores on all records, from a truth that covers only some whole entities.

    The other records are not dropped, which would hide false merges with them: they count in the
    sizes of the predicted clusters.

    Read more in [Were the entities resolved?](entities.md)

    Parameters
    ----------
    labels_true : array-like, dict or groups
        The entity of every record of each sampled entity. Elsewhere it is missing or absent.
    labels_pred : array-like, dict or groups
        The predicted entity of all records.
    sampling : {"uniform", "size"} or array-like
        Whether entities were drawn with equal chances, or reached by drawing records. Or a column
        that gives each labelled record its entity's chance of being in the sample.
    n_draws : int, optional
        For "size", the number of records that were drawn, repeats included.
    versus : array-like, dict or groups, optional
        A second prediction. The rows are then the first's scores less the second's.
    confidence_level : float
        Between 0 and 1.
    data : data frame, optional
        As for `Contingency`. `versus` and a column of chances are then names too.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`. `missing` applies to the prediction alone, and `ignore_true` names
        labels that mean "not sampled". Weights must be whole.

    Returns
    -------
    Scoreboard
        The `estimate`, `low` and `high` of each `measure`: "pair_precision", "pair_recall",
        "bcubed_precision", "bcubed_recall", "pair_f" and "bcubed_f".

    See Also
    --------
    compare_entities : For a truth that covers all records.

    References
    ----------
    Binette, York, Hickerson, Baek, Madhavan and Jones (2023). Estimating the performance of entity
    resolution algorithms: lessons learned through PatentsView.org. The American Statistician 77.

    Examples
    --------
    >>> true = [*"aabbccddee", None, None]
    >>> pred = [0, 0, 1, 1, 2, 3, 4, 4, 5, 5, 5, 6]
    >>> ps.estimate_from_sample(true, pred, sampling="uniform")["estimate"][:2]
    array([0.8, 0.8])
    """
    function = "estimate_from_sample"
    LEVEL.check(function, "confidence_level", confidence_level)
    given = {"labels_true": labels_true, "labels_pred": labels_pred}
    if versus is not None:
        given["versus"] = versus
    sources = read_entities(given) if data is None else given
    settings = {**options, "progress": progress, "data": data}
    asked = SampleRequest.of(sources, sampling, n_draws, settings, function)
    is_table = len(asked.policies) == 2
    sample, clusters = asked.of_cells() if is_table else asked.of_items(read_items(asked.request))
    found = np.array(sample.estimates(clusters, confidence_level))
    limits = SHARE if versus is None else (-1.0, 1.0)
    return estimates_board(SAMPLE_MEASURES, found[:, :3], limits, confidence_level)
