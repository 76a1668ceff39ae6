"""`partiscore covers`: `compare_covers` on two files of communities."""

from __future__ import annotations

import numpy as np

import partiscore as ps
from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, in_own_words, reading, say, shown
from partiscore._cli.reading.communities import read_communities
from partiscore._cli.reading.files import lines_of


def run(arguments: Arguments) -> Outcome:
    paths, sides = arguments.files, []
    for path, side in zip(paths, ("true", "pred"), strict=True):
        is_by_node = None if arguments.by_node is None else arguments.by_node in (side, "both")
        with reading(path):
            lines = lines_of(path, arguments.encoding)
            sides.append(read_communities(lines, path, is_by_node, arguments.sep))
    true, pred = sides
    if true.nodes.isdisjoint(pred.nodes):
        raise CommandError(
            f"the files share no node: {paths[0]} has {shown(min(true.nodes))} and "
            f"{paths[1]} {shown(min(pred.nodes))}"
        )
    for (low, high), (first, second) in zip(
        (sides, sides[::-1]), (paths, paths[::-1]), strict=True
    ):
        is_numbered = "0" in low.nodes and all(node.isdecimal() for node in low.nodes)
        if is_numbered and {str(int(node) + 1) for node in low.nodes} == high.nodes:
            raise CommandError(
                f"{first} numbers the nodes from 0, and {second} from 1; number them alike"
            )
    n_items = len(true.nodes | pred.nodes) if arguments.n_items is None else arguments.n_items
    measures = arguments.named_measures
    if isinstance(measures, list):
        measures = [*measures, *(each.name for each in arguments.require)]
    with in_own_words({"groups_true": paths[0], "groups_pred": paths[1]}):
        report = ps.compare_covers(true.groups, pred.groups, measures, n_items=n_items)
    columns = {name: np.array([score]) for name, score in report.items()}
    outcome = Outcome.of(
        ps.Scoreboard(columns, dict.fromkeys(columns, "higher"), []), arguments.require
    )
    say(
        f"read {len(true.groups):,} and {len(pred.groups):,} communities of {n_items:,} nodes, "
        f"{len(true.nodes & pred.nodes):,} of them in both files"
    )
    return outcome
