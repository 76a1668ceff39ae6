"""Many measures from one count."""

from __future__ import annotations

import html
from collections.abc import Iterator, Mapping
from typing import Any

from partiscore._analysis.results import Scores
from partiscore._measures.naming import Measures, choose_all, is_open, names_measures
from partiscore._measures.registry import FAMILIES, MEASURES
from partiscore._measures.tables import table_with_options
from partiscore._support.keywords import Options, Unpack, checks_keywords
from partiscore._table.contingency import Contingency, describe, scorable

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


class Report(Scores):
    """The scores that `compare` returns: a read-only dict that also takes short names as keys.

    It prints as a table that says which way is better, and `pandas.Series` takes it as it is.
    """

    __slots__ = ("_measures", "_table")

    def __init__(
        self,
        table: Contingency,
        scores: Mapping[str, float],
        measures: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(scores)
        self._table = table
        self._measures = {key: name for key, name in (measures or {}).items() if key != name}

    @property
    def table(self) -> Contingency:
        """The table that was scored."""
        return self._table

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._table, dict(self), self._measures)

    def __repr__(self) -> str:
        lines = [describe(self._table)]
        width = max(36, *(len(key) + 1 for key in ["", *self]))
        for family, rows in self._groups():
            lines += ["", family]
            lines += [f"  {key:<{width}}{value:>12}  {hint}".rstrip() for key, value, hint in rows]
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        left = 'style="text-align:left"'
        body = []
        for family, rows in self._groups():
            body.append(f'<tr><th colspan="3" {left}>{family}</th></tr>')
            body += [
                f"<tr><td {left}>{html.escape(key)}</td><td>{value}</td><td {left}>{hint}</td></tr>"
                for key, value, hint in rows
            ]
        return f"<table><caption>{describe(self._table)}</caption>{''.join(body)}</table>"

    def _groups(self) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
        entries = {key: MEASURES[self._measures.get(key, key)] for key in self}
        for family in FAMILIES:
            rows = [
                (key, f"{self[key]:.6g}", f"{entry.better} is better" if entry.better else "")
                for key, entry in entries.items()
                if entry.family == family
            ]
            if rows:
                yield family.capitalize(), rows


@checks_keywords(Options)
def compare(
    labels_true: Any,
    labels_pred: Any = None,
    measures: Measures = None,
    **options: Unpack[Options],
) -> Report:
    """Count the labels once, and compute many measures.

    Parameters
    ----------
    labels_true, labels_pred : array-like or dict
        The labels of the same items, or one `Contingency` in place of both.
    measures : list, dict or "all", optional
        Each a measure's function, a `functools.partial` of it with options, its name, or one of
        "ari", "ami", "nmi", "nid", "nvi", "vi", "fmi" and "accuracy". A dict gives the keys of
        the result. "all" is every single-number measure that is defined for the table. The
        default is a fixed set of 33 that cost little more than counting.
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
        labels_pred, measures = None, labels_pred
    chosen = choose_all(measures, "compare", _DEFAULT)
    table = table_with_options(labels_true, labels_pred, options, "compare")
    counted, scores = scorable(table), {}
    for key, each in chosen.items():
        try:
            scores[key] = float(counted.score(each.formula))
        except ValueError:
            # Only a table of fractions leaves measures undefined.
            if not (counted.fractional and is_open(measures)):
                raise
    return Report(table, scores, {key: chosen[key].entry.name for key in scores})
