"""`partiscore covers`: `compare_covers` on two files of communities."""

from __future__ import annotations

import numpy as np

from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, in_own_words, reading, say, say_warning
from partiscore._cli.reading.communities import read_communities
from partiscore._cli.reading.files import check_text, open_text
from partiscore._fields.covers import compare_covers
from partiscore._measures.naming import names_among
from partiscore._partiscore import COVER_MEASURES
from partiscore._results.scoreboard import Scoreboard


def run(arguments: Arguments) -> Outcome:
    with in_own_words({}):
        given = "all" if arguments.measures == ["all"] else arguments.measures
        names = names_among(given, COVER_MEASURES, "partiscore")
        gated = [names_among(x.name, COVER_MEASURES, "partiscore")[0] for x in arguments.require]
    paths, sides = arguments.files, []
    for path, side in zip(paths, ("true", "pred"), strict=True):
        with reading(path):
            check_text(path)
            with open_text(path, arguments.encoding) as lines:
                sides.append(read_communities(lines, path, arguments.by_node in (side, "both")))
    true, pred = sides
    if true.nodes.isdisjoint(pred.nodes):
        raise CommandError(
            f"the files share no node: {paths[0]} has {min(true.nodes)!r} and "
            f"{paths[1]} {min(pred.nodes)!r}"
        )
    if true.nodes ^ pred.nodes == {"0", str(len(true.nodes))}:
        say_warning(
            f"one of {paths[0]} and {paths[1]} seems to number its nodes from 0, and the other "
            "from 1; number them alike"
        )
    n_items = len(true.nodes | pred.nodes) if arguments.n_items is None else arguments.n_items
    with in_own_words({"groups_true": paths[0], "groups_pred": paths[1]}):
        report = compare_covers(true.groups, pred.groups, [*names, *gated], n_items=n_items)
    say(
        f"read {len(true.groups):,} and {len(pred.groups):,} communities of {n_items:,} nodes, "
        f"{len(true.nodes & pred.nodes):,} of them in both files"
    )
    columns = {name: np.array([score]) for name, score in report.items()}
    board = Scoreboard(columns, dict.fromkeys(columns, "higher"), keys=[])
    pairs = zip(arguments.require, gated, strict=True)
    return Outcome(
        board, [x for requirement, key in pairs for x in requirement.failures(board, key)]
    )
