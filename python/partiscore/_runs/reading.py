"""The request of a call on runs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._counting.items import read_items
from partiscore._inputs.columns import Columns
from partiscore._inputs.forms import Array
from partiscore._inputs.policy import Policy, as_labels
from partiscore._inputs.request import RUNS, Request, Sources
from partiscore._support.errors import ArgumentError


def read_all(
    runs: Sources,
    options: Mapping[str, Any],
    function: str,
    judged: Mapping[str, Any] = {},
    needs_rule: bool = True,
) -> Columns:
    """`judged` holds the clustering that the runs judge, whose `unassigned` items stand alone."""
    request = Request.of({**judged, **runs}, options, function, sides=RUNS, needs_rule=needs_rule)
    own = Policy("", "drop", noise=as_labels(options.get("unassigned"), function, "unassigned"))
    columns = read_items(request._replace(policies=request.policies | dict.fromkeys(judged, own)))
    if needs_rule and columns.places is not None and len(columns.places) > 1:
        _check_shared_ids(dict(zip(columns.labels, columns.places, strict=True)), columns.n_items)
    return columns


def _check_shared_ids(places: Mapping[str, Array], n_items: int) -> None:
    """A run whose ids are spelt in another way would pass for a sample of other items."""
    n_holders = np.bincount(np.concatenate(list(places.values())), minlength=n_items)
    for name, own in places.items():
        if own.size and n_holders[own].max() == 1:
            way_out = "spell the ids alike in all, or leave it out"
            raise ArgumentError.of(name, "shares no id with any other clustering", way_out)
