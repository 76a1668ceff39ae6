"""`partiscore consensus`: `consensus_labels` and `item_stability` on the runs in some tables."""

from __future__ import annotations

import numpy as np

import partiscore as ps
from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, counted, in_own_words, say
from partiscore._cli.reading.choice import read_sides
from partiscore._cli.reading.pairing import ids_as_written, pair
from partiscore._cli.reading.rows import Workspace
from partiscore._cli.reading.tables import describe_files, noise_of


def run(arguments: Arguments) -> Outcome:
    with Workspace(arguments.max_memory) as workspace:
        sides = read_sides(workspace, arguments, has_truth=False, lists_items=True)
        runs = {
            f"labelings[{i}]": x
            for i, x in enumerate(x for side in sides for x in side.predictions)
        }
        items = pair(sides, runs, arguments, in_order=True, more=ids_as_written(sides))
    labelings, noise = items.data.columns[: len(runs)], None
    for column, own in zip(runs.values(), labelings, strict=True):
        if len(own) - own.null_count < 2:
            raise CommandError(f"{column} labels fewer than two items; leave it out of --pred")
    if arguments.noise_pred:
        noise = noise_of(list(runs.values()))
    with in_own_words(runs):
        labels = ps.consensus_labels(
            labelings,
            measure=arguments.measure,
            n_clusters=arguments.n_clusters,
            min_size=arguments.min_size,
            noise=noise,
        )
        found = {
            "consensus": labels,
            "stability": ps.item_stability(labels, labelings, noise=noise),
        }
    amounts = {
        "labels are missing": sum(each.null_count for each in labelings),
        "items are in no cluster, and get -1": np.count_nonzero(labels < 0),
    }
    say(
        f"read {counted(len(runs), 'run')} of {counted(labels.size, 'item')}{describe_files(sides)}"
        f": the consensus has {counted(labels.max() + 1, 'cluster')}"
        + "".join(f"; {n:,} of the {what}" for what, n in amounts.items() if n)
        + items.note
    )
    names = [f"id_{x.name}" if x.name in found else x.name for x in sides[0].ids]
    ids = zip(names, items.data.columns[len(runs) :], strict=True)
    keys = {name: np.array(column.to_pylist(), object) for name, column in ids}
    return Outcome(ps.Scoreboard({**keys, **found}, {"stability": "higher"}, list(keys)))
