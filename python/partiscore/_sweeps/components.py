"""Which clusters do my pairs make?"""

from __future__ import annotations

from collections.abc import KeysView, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partiscore import _partiscore
from partiscore._inputs.containers import shape_of
from partiscore._inputs.lazy import computed
from partiscore._inputs.positions import find_ids, read_pairs, read_positions
from partiscore._support.aliases import Column
from partiscore._support.errors import InvalidParameterError
from partiscore._support.keywords import checks_keywords
from partiscore._support.options import integer, invalid, real

_FUNCTION = "labels_from_pairs"


@checks_keywords()
def labels_from_pairs(
    left: Column,
    right: Column,
    items: int | Column,
    *,
    scores: Column | None = None,
    threshold: float | None = None,
) -> NDArray[np.int64]:
    """Turn linked pairs into labels: the connected components.

    Read more in [Were the entities resolved?](entities.md)

    Parameters
    ----------
    left, right : array-like
        The two items of each pair.
    items : int or array-like
        The number of items, if the pairs hold positions; or else the id of every item.
    scores : array-like, optional
        The score of each pair.
    threshold : float, optional
        With `scores`, a pair links its items if its score is at least this.

    Returns
    -------
    ndarray
        A label for each of `items`, from 0 in the order in which the clusters first appear.

    See Also
    --------
    compare_thresholds : The scores at every threshold, in one pass.

    Examples
    --------
    >>> ps.labels_from_pairs(["a", "c"], ["c", "d"], ["a", "b", "c", "d"])
    array([0, 1, 0, 0])
    """
    real("(-inf, inf)", lambda x: True).or_none().check(_FUNCTION, "threshold", threshold)
    if (scores is None) != (threshold is None):
        way_out = "pass both, or neither to link every pair"
        raise InvalidParameterError.of("scores and threshold", "go together", way_out)
    ends, strengths = read_pairs(left, right, scores)
    if isinstance(items, Integral):
        integer(0).check(_FUNCTION, "items", items)
        n_items, for_ids = int(items), "list them all in items"
        positions = [read_positions(x, name, n_items, for_ids) for name, x in ends.items()]
    else:
        ids: Any = computed({"items": items})["items"]
        if isinstance(ids, (str, set, frozenset)) or not shape_of(ids):
            raise invalid(_FUNCTION, "items", "a count, or a list of all ids", items)
        n_items = shape_of(ids)[0]
        ids = list(ids) if isinstance(ids, (Mapping, KeysView)) else ids
        positions = find_ids(ids, "items", ends, np.arange(n_items), "add it there")
    if strengths is not None and threshold is not None:
        with np.errstate(over="ignore"):
            positions = [end[strengths >= strengths.dtype.type(threshold)] for end in positions]
    return _partiscore.components(n_items, positions)
