"""`partiscore consensus`: `consensus_labels` and `item_stability` on the runs in some tables."""

from __future__ import annotations

import itertools

import numpy as np

from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, in_own_words, say, say_warning
from partiscore._cli.reading.choice import choose_columns, describe_files, side_by_side
from partiscore._cli.reading.labels import flagged_labels
from partiscore._cli.reading.tables import connect
from partiscore._inputs.values import narrowest
from partiscore._results.scoreboard import Scoreboard
from partiscore._runs.consensus import consensus_labels, item_stability


def run(arguments: Arguments) -> Outcome:
    with connect(arguments) as database:
        choices = [
            choose_columns(database, arguments, i, False, True) for i in range(len(arguments.files))
        ]
        columns = [(i, column) for i, choice in enumerate(choices) for column in choice.predictions]
        noise = flagged_labels(
            database, [x for _, x in columns], arguments.noise_pred, "--noise-pred"
        )
        cells = [f"f{i}.c{column.number} AS run{n}" for n, (i, column) in enumerate(columns)]
        ids, order = choices[0].rows.ids, ""
        if arguments.id is not None:
            cells.append("id" if len(choices) > 1 else f"id{ids[0]} AS id")
            if len(choices) > 1:
                order = f" ORDER BY {', '.join(f'f{i}.place' for i in range(len(choices)))}"
        items = side_by_side(database, choices, arguments, is_numbered=True)
        table = database.sql(f"SELECT {', '.join(cells)} FROM {items}{order}").to_arrow_table()
    if not table.num_rows:
        raise CommandError(f"{arguments.files[0]} has no rows")
    runs = table.columns[: len(columns)]
    marks = list(dict.fromkeys(itertools.chain(*noise)))
    with in_own_words({f"labelings[{n}]": column.title for n, (_, column) in enumerate(columns)}):
        labels = consensus_labels(runs, measure=arguments.measure, noise=marks)
        found = {"consensus": labels, "stability": item_stability(labels, runs, noise=marks)}
    n_gaps = sum(run.null_count for run in runs)
    gaps = f", with {n_gaps:,} labels missing" * (n_gaps > 0)
    if (n_unseen := np.count_nonzero(np.isnan(found["stability"]))) > 0:
        say_warning(f"no run has a label for {n_unseen:,} of the rows, which get -1")
    say(
        f"read {len(runs):,} run{'s' * (len(runs) > 1)} of {labels.size:,} items"
        f"{describe_files(choices)}{gaps}: the consensus has {labels.max() + 1:,} clusters"
    )
    keys = {}
    if arguments.id is not None:
        name = choices[0].rows.file.headings.name(ids[0])
        keys["id" if name in found else name] = narrowest(table["id"].to_pylist())
    return Outcome(Scoreboard({**keys, **found}, {"stability": "higher"}, list(keys)))
