"""How well do two sets of overlapping groups agree?"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._inputs import lookalikes
from partiscore._inputs.groups import Groups, read_groups
from partiscore._inputs.join import number_ids
from partiscore._measures.naming import names_among
from partiscore._partiscore import COVER_MEASURES
from partiscore._results.by_name import Scores
from partiscore._support.display import Grid
from partiscore._support.errors import ArgumentError
from partiscore._support.keywords import checks_keywords
from partiscore._support.kinds import is_frame, is_sparse
from partiscore._support.options import Rule, integer, invalid
from partiscore._support.warn import warn

_N_ITEMS = Rule(
    "an int in the range [0, 2**53]", lambda n: integer(0).accepts(n) and n <= 2**53
).or_none()


class CoverReport(Scores):
    """The scores of `compare_covers` or `compare_memberships`, in a read-only dict."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)

    def __repr__(self) -> str:
        return "\n".join(self._grid().lines([19, 11]))

    def _grid(self) -> Grid:
        rows = [[name, f"{value:.6g}", "higher is better"] for name, value in self.items()]
        return Grid(rows, [False, True, False], has_header=False)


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

    Read more in [Were the communities found?](communities.md)

    Parameters
    ----------
    groups_true, groups_pred : sequence of collections, cover or sparse matrix
        The ids in each group; a cover of cdlib or igraph; or a SciPy matrix of items by groups.
    measures : list of str, optional
        Some of "overlapping_nmi", "overlapping_nmi_lfk", "omega", "best_match_f",
        "bcubed_precision", "bcubed_recall" and "bcubed_f". By default, all. A name may end in
        "_score", as those of `compare` do. Covers whose items are each in very many groups are
        refused.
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
    names = names_among(measures, COVER_MEASURES, "compare_covers")
    _N_ITEMS.check("compare_covers", "n_items", n_items)
    given = {"groups_true": groups_true, "groups_pred": groups_pred}
    covers = {name: _read_cover(source, name) for name, source in given.items()}
    lookalikes.of_vertices(given, is_joined=True).warn()
    if all(map(is_sparse, given.values())) and groups_true.shape[0] != groups_pred.shape[0]:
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
    members = [np.ascontiguousarray(x, np.int64) for x in ids]
    sizes = [cover.sizes.astype(np.uint64) for cover in covers.values()]
    scores = _partiscore.cover_scores(members, sizes, n_items, names)
    return CoverReport(zip(names, scores, strict=True))


def _are_disjoint(codes: list[Any], n_ids: int) -> bool:
    is_true = np.zeros(n_ids, bool)
    is_true[codes[0]] = True
    return not is_true[codes[1]].any()


def _read_cover(source: Any, name: str) -> Groups:
    if is_frame(source):
        raise invalid("compare_covers", name, "the ids in each group, not a frame", source)
    if not is_sparse(source):
        groups = read_groups(source, name, may_have_spans=False)
        if found := lookalikes.of_cover(source, groups):
            warn(f"{name} is read as the ids of each group, but looks like {found}")
        return groups
    if source.ndim != 2:
        raise invalid("compare_covers", name, "a matrix of items by groups", source)
    matrix = source.tocsc(copy=True)
    matrix.eliminate_zeros()
    if not ((matrix.data >= 1) & (matrix.data % 1 == 0)).all():
        way_out = "use compare_memberships, or make them hard, as in matrix > 0.5"
        raise ArgumentError.of(name, "has degrees of membership", way_out)
    return Groups(matrix.indices, np.diff(matrix.indptr), None)
