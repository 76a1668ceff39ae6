"""How well do two sets of overlapping groups agree?"""

from __future__ import annotations

import html
from collections.abc import Iterable
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._analysis.results import Scores
from partiscore._inputs.groups import Groups, read_groups
from partiscore._inputs.join import number_ids
from partiscore._measures.naming import is_open
from partiscore._support.extras import is_instance
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import Rule, integer, invalid
from partiscore._support.spelling import nearest
from partiscore._support.warn import warn

_OF_GROUPS = ["overlapping_nmi", "overlapping_nmi_lfk", "best_match_f"]
_OF_PAIRS = ["omega", "bcubed_precision", "bcubed_recall", "bcubed_f"]
_MEASURES = [*_OF_GROUPS[:2], _OF_PAIRS[0], _OF_GROUPS[2], *_OF_PAIRS[1:]]
_SAMPLED_PER_GROUP = 8
_N_ITEMS = Rule(
    "an int in the range [0, 2**53]", lambda n: integer(0).accepts(n) and n <= 2**53
).or_none()


class CoverReport(Scores):
    """The scores that `compare_covers` returns: a read-only dict that prints as a table."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def __repr__(self) -> str:
        return "\n".join(
            f"{name:<20}{value:>12.6g}  higher is better" for name, value in self.items()
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        rows = (
            f"<tr><td>{html.escape(name)}</td><td>{value:.6g}</td></tr>"
            for name, value in self.items()
        )
        return f"<table><caption>higher is better</caption>{''.join(rows)}</table>"


@checks_keywords()
def compare_covers(
    groups_true: Any,
    groups_pred: Any,
    measures: str | Iterable[str] | None = None,
    *,
    n_items: int | None = None,
) -> CoverReport:
    """Score groups that may overlap, such as the communities of a network.

    Empty groups are dropped, and repeated ones kept. Identical covers score 1.

    Parameters
    ----------
    groups_true, groups_pred : sequence of collections, cover or sparse matrix
        The ids in each group; a cover of cdlib or igraph; or a SciPy matrix of items by groups.
    measures : list of str, optional
        Some of "overlapping_nmi", "overlapping_nmi_lfk", "omega", "best_match_f",
        "bcubed_precision", "bcubed_recall" and "bcubed_f". By default, all. Omega and B-cubed are
        refused where very many items are each in many large groups.
    n_items : int, optional
        The number of items, if some are in no group. By default, those in any group.

    Returns
    -------
    CoverReport
        The scores, by name. Higher is better, up to 1.

    See Also
    --------
    compare : For groups that do not overlap.

    References
    ----------
    McDaid, Greene and Hurley (2011). Normalized mutual information to evaluate overlapping
    community finding algorithms. arXiv:1110.2515

    Lancichinetti, Fortunato and Kertész (2009). Detecting the overlapping and hierarchical
    community structure in complex networks. New Journal of Physics 11.

    Amigó, Gonzalo, Artiles and Verdejo (2009). A comparison of extrinsic clustering evaluation
    metrics based on formal constraints. Information Retrieval 12.

    Examples
    --------
    >>> true, pred = [{0, 1, 2, 3}, {3, 4, 5}, {5, 6, 7}], [{0, 1, 2}, {2, 3, 4, 5}, {4, 5, 6, 7}]
    >>> ps.compare_covers(true, pred, ["overlapping_nmi", "omega"])
    overlapping_nmi         0.557259  higher is better
    omega                   0.514851  higher is better
    """
    names = _named(measures)
    _N_ITEMS.check("compare_covers", "n_items", n_items)
    given = {"groups_true": groups_true, "groups_pred": groups_pred}
    covers = {name: _read_cover(source, name) for name, source in given.items()}
    if all(map(_is_sparse, given.values())) and groups_true.shape[0] != groups_pred.shape[0]:
        raise ValueError(
            f"groups_true has {groups_true.shape[0]} rows and groups_pred {groups_pred.shape[0]}; "
            "give both with items as rows and groups as columns"
        )
    ids: list[Any] = [cover.ids for cover in covers.values()]
    if not all(isinstance(each, np.ndarray) and np.can_cast(each.dtype, np.int64) for each in ids):
        numbered = number_ids({name: cover.ids for name, cover in covers.items()})
        ids = numbered.codes
        if ids[0].size and ids[1].size and _are_disjoint(ids, numbered.n_ids):
            first, second = (numbered.id_of(side[0]) for side in ids)
            if type(first) is not type(second):
                warn(
                    f"groups_true and groups_pred share no id: one has {first!r} and the other "
                    f"{second!r}; give both the same ids, in one type"
                )
    wanted = [not set(kind).isdisjoint(names) for kind in (_OF_GROUPS, _OF_PAIRS)]
    sizes = [cover.sizes.astype(np.uint64) for cover in covers.values()]
    scores = _partiscore.cover_scores(
        [np.ascontiguousarray(x, np.int64) for x in ids], sizes, n_items, wanted
    )
    found = dict(zip(_OF_GROUPS + _OF_PAIRS, scores, strict=True))
    return CoverReport({name: found[name] for name in names})


def _named(measures: Any) -> list[str]:
    if is_open(measures):
        return _MEASURES
    names = (
        list(measures)
        if isinstance(measures, Iterable) and not isinstance(measures, str)
        else [measures]
    )
    for name in names:
        if name not in _MEASURES:
            examples = ", ".join(map(repr, nearest(name, _MEASURES) or _MEASURES))
            raise invalid(
                "compare_covers", "measures", f"a measure of covers, such as {examples}", name
            )
    return names


def _is_sparse(source: object) -> bool:
    return is_instance(source, "scipy.sparse", "spmatrix", "sparray")


def _are_disjoint(codes: list[Any], n_ids: int) -> bool:
    is_true = np.zeros(n_ids, bool)
    is_true[codes[0]] = True
    return not is_true[codes[1]].any()


def _has_fewer_items_than_groups(groups: Groups) -> bool:
    """Real covers seldom do. Judged from the first members."""
    n_groups = groups.sizes.size
    try:
        return 0 < len(set(groups.ids[: _SAMPLED_PER_GROUP * n_groups])) < n_groups
    except TypeError:  # numbering the ids gives the clear error
        return False


def _read_cover(source: Any, name: str) -> Groups:
    if is_instance(source, "pandas", "DataFrame") or is_instance(source, "polars", "DataFrame"):
        raise invalid("compare_covers", name, "the ids in each group, not a frame", source)
    if not _is_sparse(source):
        groups = read_groups(source, name)
        sizes, sample = groups.sizes, groups.ids[:1000]
        if (
            sizes.size
            and sizes.min() == sizes.max() > 2
            and all(np.isscalar(x) and x in (0, 1) for x in sample)
        ):
            warn(
                f"{name} looks like a matrix of memberships, but each row is read as the ids of a "
                "group; pass scipy.sparse.csr_array(matrix), with items as rows"
            )
        if groups.names and _has_fewer_items_than_groups(groups):
            warn(
                f"{name} seems to give the groups of each id, but each value is read as the ids of "
                "a group; turn it round, or pass its values as a list if that is meant"
            )
        return groups
    if source.ndim != 2:
        raise invalid("compare_covers", name, "a matrix of items by groups", source)
    matrix = source.tocsc(copy=True)
    matrix.eliminate_zeros()
    if not ((matrix.data >= 1) & (matrix.data % 1 == 0)).all():
        raise ValueError(f"{name} has degrees of membership; make them hard, as in matrix > 0.5")
    return Groups(matrix.indices, np.diff(matrix.indptr), None)
