"""How well do two sets of overlapping groups agree?"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._inputs.containers import is_array
from partiscore._inputs.contract import check_id_types, has_fraction
from partiscore._inputs.forms import Array
from partiscore._inputs.groups import Groups, read_groups
from partiscore._inputs.join import number_ids
from partiscore._inputs.vertices import by_vertex_names
from partiscore._measures.naming import names_among
from partiscore._partiscore import COVER_MEASURES
from partiscore._results.reports import CoverReport
from partiscore._support.errors import ArgumentError
from partiscore._support.keywords import checks_keywords
from partiscore._support.kinds import is_frame, is_sparse
from partiscore._support.options import Rule, integer, invalid

_FOR_MATRICES = (
    "for a matrix of items by groups, pass scipy.sparse.csr_array(matrix), or use "
    "compare_memberships if it is soft"
)
_N_ITEMS = Rule(
    "an int in the range [0, 2**53]", lambda n: integer(0).accepts(n) and n <= 2**53
).or_none()


@checks_keywords()
def compare_covers(
    groups_true: Any,
    groups_pred: Any,
    measures: str | Iterable[str] | None = None,
    *,
    n_items: int | None = None,
) -> CoverReport:
    """Score groups that may overlap, such as the communities of a network.

    Empty groups are dropped. Repeated ones are kept, unless most groups are repeats.
    Identical covers score 1.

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
    covers |= by_vertex_names(given, covers, as_groups=True)
    if all(map(is_sparse, given.values())) and groups_true.shape[0] != groups_pred.shape[0]:
        problem = f"has {groups_true.shape[0]} rows and groups_pred {groups_pred.shape[0]}"
        way_out = "give both with items as rows and groups as columns"
        raise ArgumentError.of("groups_true", problem, way_out)
    ids: list[Any] = [cover.ids for cover in covers.values()]
    if not all(isinstance(each, np.ndarray) and np.can_cast(each.dtype, np.int64) for each in ids):
        numbered = number_ids({name: cover.ids for name, cover in covers.items()})
        ids = numbered.codes
        if numbered.labels.may_be_real and has_fraction(numbered.labels.decode(numbered.keys)):
            problem = "hold fractions, which are no ids"
            raise ArgumentError.of(" or ".join(given), problem, _FOR_MATRICES)
        if ids[0].size and ids[1].size and _are_disjoint(ids, numbered.n_ids):
            check_id_types(list(given), [numbered.id_of(side[0]) for side in ids])
    members = [np.ascontiguousarray(x, np.int64) for x in ids]
    for (name, cover), own in zip(covers.items(), members, strict=True):
        _check_copies(own, cover.sizes, name)
    sizes = [cover.sizes.astype(np.uint64) for cover in covers.values()]
    scores = _partiscore.cover_scores(members, sizes, n_items, names)
    return CoverReport(zip(names, scores, strict=True))


def _are_disjoint(codes: list[Any], n_ids: int) -> bool:
    is_true = np.zeros(n_ids, bool)
    is_true[codes[0]] = True
    return not is_true[codes[1]].any()


def _check_copies(ids: Array, sizes: Array, name: str) -> None:
    """The rows of a matrix, and the groups of each id, repeat as real groups never do."""
    starts = (sizes.cumsum() - sizes)[sizes > 0]
    # Groups whose least ids differ are no copies, which clears nearly every cover at once.
    least = np.sort(np.minimum.reduceat(ids, starts))  # np.unique hashes, which is slower
    if 2 * (1 + np.count_nonzero(least[1:] != least[:-1])) >= starts.size:
        return
    if 2 * len({frozenset(group.tolist()) for group in np.split(ids, starts[1:])}) < starts.size:
        way_out = (
            "if it gives the groups of each id, turn it round to give the ids of each group; "
            f"{_FOR_MATRICES}; if the copies are meant, keep one of each"
        )
        raise ArgumentError.of(name, "holds groups that are mostly copies of another", way_out)


def _read_cover(source: Any, name: str) -> Groups:
    if is_frame(source):
        raise invalid("compare_covers", name, "the ids in each group, not a frame", source)
    if is_array(source) and getattr(source, "ndim", 1) > 1:
        way_out = f"if each row holds the ids of a group, pass list({name}); {_FOR_MATRICES}"
        raise ArgumentError.of(name, "is a dense array", way_out)
    if not is_sparse(source):
        return read_groups(source, name, may_have_spans=False)
    if source.ndim != 2:
        raise invalid("compare_covers", name, "a matrix of items by groups", source)
    matrix = source.tocsc(copy=True)
    matrix.eliminate_zeros()
    if not ((matrix.data >= 1) & (matrix.data % 1 == 0)).all():
        way_out = "use compare_memberships, or make them hard, as in matrix > 0.5"
        raise ArgumentError.of(name, "has degrees of membership", way_out)
    return Groups(matrix.indices, np.diff(matrix.indptr), None)
