"""What changed between two releases, and which ids carry over?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from partiscore._counting.dispatch import count
from partiscore._inputs.forms import Array
from partiscore._inputs.request import RUNS, WITH_OPTIONS, Request
from partiscore._partiscore import EVENTS
from partiscore._releases.clusters import Clusters, Releases, with_all_items
from partiscore._releases.ids import NewIds
from partiscore._releases.query import changes_in_engine
from partiscore._results.reports import Summary
from partiscore._results.scoreboard import Scoreboard
from partiscore._support.aliases import Data, LabelOrList, Labels
from partiscore._support.keywords import Align, checks_keywords

_SUMMARY = [
    *("n_shared", "n_added", "n_removed"),
    *("unchanged", "resized", "split", "merged", "regrouped", "removed", "new"),
    *("ids_changed", "split_rate", "merge_rate", "next_id"),
]


class Changes(NamedTuple):
    """What `cluster_changes` returns: a `summary`, and the `new` and the `old` clusters."""

    summary: Mapping[str, float]
    new: Any
    old: Any


@checks_keywords()
def cluster_changes(
    labels_old: Labels,
    labels_new: Labels,
    *,
    new_ids: NewIds | None = None,
    noise: LabelOrList = None,
    ignore: LabelOrList = None,
    align: Align = None,
    data: Data = None,
) -> Changes:
    """Say what became of each cluster between two releases, and carry the ids over.

    A new cluster takes an old id if the items that the two share are the largest part of both.
    On a tie, the smaller label wins. Every other new cluster gets a fresh id.

    Read more in [What changed?](changes.md)

    Parameters
    ----------
    labels_old, labels_new : array-like or dict
        The labels of the same items. A missing label means that the release lacks the item.
    new_ids : int or str, optional
        For integer ids, the first that no release has used. For text, a prefix that no release
        has used, which is put before the new label. Without it, the result has no ids.
    noise : label or list, optional
        The labels of items that are in a release, but in no cluster.
    ignore : label or list, optional
        Further labels which mean that a release lacks the item.
    align : {"position", "id"}, optional
        As for `Contingency`. Two dicts always join by id.
    data : data frame, optional
        As for `Contingency`. In an engine, only the summary reaches Python.

    Returns
    -------
    Changes
        `summary` counts the items and the events, and has `ids_changed`, `split_rate`,
        `merge_rate` and, for integer ids, `next_id`. `new` has a row for each new cluster:
        `label`, `event`, `size`, `n_added`, `n_sources`, `kept` and `id`. `old` has one for each
        old cluster: `label`, `event`, `size`, `n_removed`, `n_parts`, `kept` and `successor`.
        Both are scoreboards or, in an engine, its lazy frames in no order.

    See Also
    --------
    relabel : With `method="stable"`, the id of each item.
    sample_changes : Pairs to judge, which tell whether the new release is better.

    Examples
    --------
    >>> changes = ps.cluster_changes([7, 7, 7, 8, 8], [0, 0, 1, 2, 2], new_ids=100)
    >>> changes.new["event"].tolist(), changes.new["id"].tolist()
    (['split', 'split', 'unchanged'], [7, 100, 8])
    >>> changes.summary["next_id"]
    101
    """
    options = {"noise": noise, "ignore": ignore, "align": align, "data": data}
    request = request_of(labels_old, labels_new, options, "cluster_changes")
    if request.frame:
        summary, new, old = changes_in_engine(request, new_ids)
    else:
        releases = Releases.of(count(with_all_items(request)), request.policies)
        summary, new, old = _in_memory(releases, new_ids)
    return Changes(Summary({key: summary[key] for key in _SUMMARY if key in summary}), new, old)


def request_of(old: Labels, new: Labels, options: Mapping[str, Any], function: str) -> Request:
    labels = {"labels_old": old, "labels_new": new}
    return Request.of(labels, options, function, WITH_OPTIONS, sides=RUNS, needs_rule=True)


def _in_memory(releases: Releases, new_ids: NewIds | None) -> tuple[dict[str, Any], Any, Any]:
    old, new = releases.old, releases.new
    events = np.bincount(old.event, minlength=len(EVENTS[0])).tolist()
    summary = {
        **dict(zip(["n_shared", "n_removed", "n_added"], releases.n_items, strict=True)),
        **dict(zip(EVENTS[0], events, strict=True)),
        "new": new.event.size - int(np.count_nonzero(new.event)),
        "ids_changed": releases.ids_changed,
        "split_rate": old.rate,
        "merge_rate": new.rate,
    }
    of_new = _columns(new, EVENTS[1], "n_added", "n_sources")
    of_old = _columns(old, EVENTS[0], "n_removed", "n_parts")
    if new_ids is not None:
        own, of_new["id"], after = releases.ids(new_ids)
        successors = of_new["id"][old.best] if new.labels.size else own
        of_old["successor"] = np.where(old.event == 0, own, successors)
        summary |= {} if after is None else {"next_id": after}
    return (
        summary,
        Scoreboard(of_new, {}, ["label"], False),
        Scoreboard(of_old, {}, ["label"], False),
    )


def _columns(clusters: Clusters, events: list[str], unshared: str, met: str) -> dict[str, Array]:
    return {
        "label": clusters.labels,
        "event": np.array(events, object)[clusters.event],
        "size": clusters.size,
        unshared: clusters.unshared,
        met: clusters.partners,
        "kept": clusters.kept,
    }
