"""Many measures from one count."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Unpack, cast

from partiscore._counting.dispatch import count
from partiscore._counting.summary import Summary, needing_cells, scores_in_engine
from partiscore._inputs.contract import no_items_error
from partiscore._inputs.forms import Array
from partiscore._inputs.request import Request
from partiscore._measures.naming import Measures, choose_all, is_open, names_measures
from partiscore._measures.tables import table_with_options
from partiscore._results.reports import Report
from partiscore._support.aliases import Data, Labels, LabelsOrTable
from partiscore._support.keywords import Options, checks_keywords
from partiscore._table.contingency import Contingency, describe_counts, scorable, wrap

# Programs rely on these keys and their order, so a new measure does not join them.
_DEFAULT = """
    adjusted_mutual_info_score normalized_mutual_info_score homogeneity_score completeness_score
    v_measure_score mutual_info_score expected_mutual_information adjusted_rand_score rand_score
    fowlkes_mallows_score normalized_information_distance adjusted_information_distance
    information_distance variation_of_information normalized_variation_of_information
    cluster_entropy dom_q0 dom_q2_score purity_score inverse_purity_score misclassification_index
    set_f_score larsen_aone_score van_dongen_distance bcubed_precision_score bcubed_recall_score
    bcubed_f_score pair_precision_score pair_recall_score pair_f_score pair_jaccard_score
    hubert_gamma_score mirkin_distance
""".split()  # noqa: SIM905


@checks_keywords(Options)
def compare(
    labels_true: LabelsOrTable,
    labels_pred: Labels | None = None,
    measures: Measures = None,
    *,
    data: Data = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Report:
    """Count the labels once, and compute many measures.

    Read more in [Which measure?](which-measure.md)

    Parameters
    ----------
    labels_true, labels_pred : array-like or dict
        The labels of the same items, or one `Contingency` in place of both.
    measures : list, dict or "all", optional
        Each a measure's function, a `functools.partial` of it with options, its name, or one of
        "ari", "ami", "nmi", "nid", "nvi", "vi", "fmi" and "accuracy". A dict gives the keys of
        the result. "all" is every single-number measure that is defined for the table. The
        default is a fixed set of 33 that cost little more than counting.
    data : data frame, optional
        A frame, an `AnnData`, a dict of columns, or a table in DuckDB, Spark or Ibis. The labels
        and `sample_weight` are then names of its columns.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`.

    Returns
    -------
    Report
        The scores, by the names of their functions.

    See Also
    --------
    list_measures : The names, directions and ranges.

    Examples
    --------
    >>> ps.compare([0, 0, 1, 1], [0, 0, 1, 2], measures=["nid", "purity_score"])
    4 items, 2 classes, 3 clusters
    <BLANKLINE>
    Information
      normalized_information_distance         0.333333  lower is better
    <BLANKLINE>
    Matching
      purity_score                                   1  higher is better
    """
    if isinstance(labels_true, Contingency) and measures is None and names_measures(labels_pred):
        labels_pred, measures = None, cast(Measures, labels_pred)
    chosen = choose_all(measures, "compare", _DEFAULT)
    renamed = {} if is_open(measures) else {key: each.entry.name for key, each in chosen.items()}
    if data is None:
        table = table_with_options(labels_true, labels_pred, options, "compare", progress)
    else:
        sources = {"labels_true": labels_true, "labels_pred": labels_pred}
        request = Request.of(sources, {**options, "progress": progress, "data": data}, "compare")
        specs = [each.entry.spec for each in chosen.values()]
        if found := scores_in_engine(request, specs, [each.formula for each in chosen.values()]):
            return _of_summary(*found, {key: renamed.get(key, key) for key in chosen})
        table = wrap(count(needing_cells(request, [x.name for x in specs if x.needs_cells])))
    counted, scores = scorable(table), {}
    for key, each in chosen.items():
        try:
            scores[key] = float(counted.score(each.formula))
        except ValueError:
            # Only a table of fractions leaves measures undefined.
            if not (counted.fractional and is_open(measures)):
                raise
    return Report(table, scores, renamed)


def _of_summary(summary: Summary, columns: list[Array], measures: Mapping[str, str]) -> Report:
    n_samples, n_classes, n_clusters, *scores = (float(column[0]) for column in columns)
    if not n_samples:
        raise no_items_error()
    counts = int(n_samples), int(n_classes), int(n_clusters), summary.n_dropped
    return Report(
        None, dict(zip(measures, scores, strict=True)), measures, describe_counts(*counts)
    )
