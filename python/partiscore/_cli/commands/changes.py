"""`partiscore changes`: `cluster_changes` on two tables, in DuckDB so that they may be large."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import partiscore as ps
from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, counted, in_own_words, say
from partiscore._cli.output import write_batches
from partiscore._cli.reading.choice import read_sides
from partiscore._cli.reading.cleaning import Column
from partiscore._cli.reading.pairing import pair
from partiscore._cli.reading.rows import Workspace
from partiscore._cli.reading.tables import describe_files, noise_of

_ROWS_AT_ONCE = 1 << 17


def run(arguments: Arguments) -> Outcome:
    if arguments.write_items and arguments.new_ids is None:
        raise CommandError("--write-items needs --new-ids: the first unused id, or a new prefix")
    with Workspace(arguments.max_memory) as workspace:
        # The labels of noise are named for both releases.
        flags = replace(arguments, ignore_true=arguments.noise_pred)
        sides = read_sides(workspace, flags, lists_items=bool(arguments.write_items))
        if len(sides[1].predictions) > 1:
            raise CommandError("--pred matches several columns; name that of the new release")
        old, new, ids = sides[0].true[0], sides[1].predictions[0], sides[1].written
        more = ["f1.number AS number", *(f"f1.{x.key} AS id{i}" for i, x in enumerate(ids))]
        items = pair(sides, {"old": old, "new": new}, arguments, more=more)
        data = (
            items.data
            if hasattr(items.data, "aggregate")
            else workspace.database.from_arrow(items.data)
        )
        noise = noise_of([old, new]) if arguments.noise_pred else None
        new_ids: Any = arguments.new_ids
        are_integers = ["INT" in str(kind) for kind in data.types[:2]]
        if re.fullmatch(r"-?\d+", new_ids or ""):
            if not are_integers[0]:
                cause = "text, as are numbers with leading zeros or past 2**63 in a text file"
                raise CommandError(f"{old} holds {cause}; give --new-ids a prefix such as r2-")
            new_ids = int(new_ids)
        with in_own_words({"labels_old": old, "labels_new": new}):
            changes = ps.cluster_changes("old", "new", new_ids=new_ids, noise=noise, data=data)
        row = {key: np.array([value]) for key, value in changes.summary.items()}
        rates = dict.fromkeys(["ids_changed", "split_rate", "merge_rate"], "lower")
        outcome = Outcome.of(ps.Scoreboard(row, rates, []), arguments.require)
        files = describe_files(sides)
        say(f"read {old} against {new}{files}: {counted(items.n_rows, 'item')}{items.note}")
        if arguments.write_new or arguments.write_items:
            changes.new.create(clusters := workspace.new_name())
            _write(workspace.database.table(clusters).order("label"), arguments.write_new)
        _write(changes.old.order("label"), arguments.write_old)
        if arguments.write_items:
            rows = _stable_ids(data, clusters, ids, is_text=not all(are_integers))
            _write(rows, arguments.write_items, _headings(ids))
    return outcome


def _stable_ids(data: Any, clusters: str, ids: Sequence[Column], is_text: bool) -> Any:
    """In the order of the new file. Noise is in no cluster, and keeps its label."""
    own = "coalesce(id::VARCHAR, new::VARCHAR)" if is_text else "coalesce(id, new)"
    listed = "".join(f"id{i}, " for i in range(len(ids)))
    source = f"items LEFT JOIN {clusters} ON new = label WHERE number NOT NULL"
    return data.query("items", f"SELECT {listed}{own} FROM {source} ORDER BY number")


def _headings(ids: Sequence[Column]) -> list[str]:
    return [*(f"id_{x.name}" if x.name == "stable_id" else x.name for x in ids), "stable_id"]


def _write(relation: Any, name: str | None, headings: list[str] | None = None) -> None:
    if name:
        write_batches(relation.to_arrow_reader(_ROWS_AT_ONCE), name, headings)
