"""How well were records, or mentions, resolved into entities?"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Unpack, cast

import numpy as np

from partiscore import _partiscore
from partiscore._counting.dispatch import count
from partiscore._counting.labelled import LabelledTable
from partiscore._counting.summary import needing_cells, summarise
from partiscore._counting.summary_query import Sums
from partiscore._inputs.entities import read_entities
from partiscore._inputs.groups import Groups
from partiscore._inputs.request import WITH_OPTIONS, Request
from partiscore._measures.naming import names_among, names_measures
from partiscore._measures.tables import given_table, table_with_options
from partiscore._partiscore import ENTITY_MEASURES, NeedsCellsError
from partiscore._results.scoreboard import Scoreboard
from partiscore._results.scores import SHARE, Score
from partiscore._support.aliases import Data, Labels, LabelsOrTable
from partiscore._support.errors import ArgumentError
from partiscore._support.keywords import EntityOptions, checks_keywords
from partiscore._table.contingency import Contingency, count_two, scorable

_HEADINGS = ["precision", "recall", "f"]
_ADVICE = WITH_OPTIONS._replace(
    for_missing="choose missing='singletons' if those items are unmatched, 'absent' if that side "
    "lacks them, or 'drop'"
)


@checks_keywords(EntityOptions)
def compare_entities(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    measures: str | Iterable[str] | None = None,
    *,
    data: Data = None,
    progress: bool | None = None,
    **options: Unpack[EntityOptions],
) -> Scoreboard:
    """Compute the scores of coreference and record linkage.

    An item that one side lacks, or leaves without a label, needs a rule. Under `missing="absent"`,
    which is the default for lists of members, it counts in the other side's sizes but is never
    found. A label of -1 needs `noise_pred` or `ignore_pred`.

    Read more in [Were the entities resolved?](entities.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like, dict or groups
        Labels, or the members of each entity. Here lists of lists are groups, and so are tuples
        that never repeat. A mention may be a flat list. Or one `Contingency` in place of both,
        whose own rules then stand.
    measures : list of str, optional
        The rows to compute. By default, all. Only "ceaf_e" and "conll" need a matching, and so
        all cells of an engine.
    data : data frame, optional
        A frame, an `AnnData`, a dict of columns, or a table in DuckDB, Spark or Ibis. The labels
        and `sample_weight` are then names of its columns.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`. `missing` may also be "absent". Weights must be whole.

    Returns
    -------
    Scoreboard
        The `precision`, `recall` and `f` of each `measure`: "muc", "bcubed", "ceaf_e", "lea",
        "blanc", "exact" and "conll", the mean of the first three.

    See Also
    --------
    estimate_from_sample : For a truth that covers only some entities.

    References
    ----------
    Pradhan, Luo, Recasens, Hovy, Ng and Strube (2014). Scoring coreference partitions of predicted
    mentions: a reference implementation. ACL.

    Moosavi and Strube (2016). Which coreference evaluation metric do you trust? ACL.

    Examples
    --------
    >>> ps.compare_entities([["a", "b", "c"], ["d", "e"]], [["a", "b"], ["c", "d", "x"]])
    measure  precision  recall       f
    muc         0.3333  0.3333  0.3333
    bcubed      0.5333  0.4333  0.4782
    ...
    """
    function = "compare_entities"
    if isinstance(labels_true, Contingency) and measures is None and names_measures(labels_pred):
        labels_pred, measures = None, cast(Any, labels_pred)
    names = names_among(measures, ENTITY_MEASURES, function)
    if data is None and given_table(labels_true, labels_pred):
        table = scorable(table_with_options(labels_true, None, options, function, progress))
        return _board(_partiscore.entity_scores([(table, [None, None])], names))
    given = {"labels_true": labels_true, "labels_pred": labels_pred}
    sources = read_entities(given) if data is None else given
    rule = "absent" if any(isinstance(x, Groups) for x in sources.values()) else "raise"
    settings = {"missing": rule, **options, "progress": progress, "data": data}
    request = Request.of(sources, settings, function, _ADVICE, needs_rule=True)
    true_lacks, pred_lacks = (policy.missing == "absent" for policy in request.policies.values())
    slow = [name for name in names if name in ("ceaf_e", "conll")]
    if request.frame and not slow:
        crossings = not {"lea", "exact"}.isdisjoint(names)
        sums = Sums(squares=True, crossings=crossings, absent=(true_lacks, pred_lacks))
        try:
            return _board(summarise(request, sums).parts.entity_scores(names))
        except NeedsCellsError:
            way_out = "round the weights, or leave them out"
            raise ArgumentError.of("sample_weight", "needs whole weights here", way_out) from None
    counted = count(needing_cells(request, slow))
    absent = _absent_lines(counted, (true_lacks, pred_lacks))
    return _board(_partiscore.entity_scores([(counted.table, absent)], names))


def score_documents(documents: Iterable[tuple[Labels, Labels]], names: Sequence[str]) -> Scoreboard:
    """The scores of a corpus, in which no pair reaches from one document into another."""
    counted = (count_two(true, pred, {"missing": "label"}) for true, pred in documents)
    tables = [(each.table, _absent_lines(each, (True, True))) for each in counted]
    return _board(_partiscore.entity_scores(tables, names))


def _absent_lines(counted: LabelledTable, may_lack: tuple[bool, bool]) -> list[int | None]:
    return [
        int(axis.missing.argmax()) if is_meant and axis.missing.any() else None
        for axis, is_meant in zip(counted.axes, may_lack, strict=True)
    ]


def _board(rows: list[tuple[str, list[float]]]) -> Scoreboard:
    columns = {key: np.array([row[i] for _, row in rows]) for i, key in enumerate(_HEADINGS)}
    names = np.array([name for name, _ in rows], object)
    return Scoreboard({"measure": names, **columns}, dict.fromkeys(columns, Score("higher", SHARE)))
