"""The request of a call on runs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from partiscore._counting.items import read_items
from partiscore._inputs.columns import Columns
from partiscore._inputs.policy import Policy, as_labels
from partiscore._inputs.request import RUNS, Request, Sources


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
    return read_items(request._replace(policies=request.policies | dict.fromkeys(judged, own)))
