"""`partiscore entities`: `compare_entities` or `estimate_from_sample`, on tables or CoNLL files."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import partiscore as ps
from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, counted, in_own_words, reading, say
from partiscore._cli.reading.conll import as_scored, is_conll, read_conll
from partiscore._cli.reading.files import lines_of
from partiscore._cli.reading.rows import Workspace
from partiscore._cli.reading.tables import Paired, read_tables
from partiscore._fields.entities import score_documents
from partiscore._measures.naming import names_among
from partiscore._partiscore import ENTITY_MEASURES, SAMPLE_MEASURES
from partiscore._results.scoreboard import in_natural_order, stacked, with_columns
from partiscore._support.errors import ArgumentError


def run(arguments: Arguments) -> Outcome:
    if arguments.n_draws is not None and arguments.sampling != "size":
        raise CommandError("--n-draws goes with --sampling size")
    known, columns = ENTITY_MEASURES, ("f", "precision", "recall")
    if arguments.sampling:
        known, columns = SAMPLE_MEASURES, ("estimate", "low", "high")
    gated = [_row_and_column(each.name, columns) for each in arguments.require]
    with in_own_words():
        names = names_among(arguments.named_measures, known, "partiscore")
    with in_own_words({"measures": "--require"}):
        gated = [(names_among(row, known, "partiscore")[0], column) for row, column in gated]
    names = list(dict.fromkeys([*names, *(row for row, _ in gated)]))
    are_conll = [is_conll(path, arguments.encoding) for path in arguments.files]
    board = (_of_conll if any(are_conll) else _of_tables)(arguments, names)
    failures = [
        failure
        for requirement, (row, column) in zip(arguments.require, gated, strict=True)
        for failure in requirement.failures(board, column, board["measure"] == row)
    ]
    return Outcome(board, failures)


def _row_and_column(name: str, columns: tuple[str, ...]) -> tuple[str, str]:
    """Of a name such as "muc_precision". A bare one means the first column."""
    row, _, column = (name := name.removesuffix("_score")).rpartition("_")
    return (row, column) if column in columns else (name, columns[0])


def _of_tables(arguments: Arguments, names: list[str]) -> ps.Scoreboard:
    with Workspace(arguments.max_memory) as workspace:
        tables, what_was_read = read_tables(workspace, arguments)
        boards = {x: _score(each, x, names, arguments) for each in tables for x in each.predictions}
        notes = "".join(each.items.note for each in tables)
        say(f"{what_was_read}: {counted(tables[0].n_items(), 'item')}{notes}")
    first, *others = boards.values()
    return stacked([first, *others], "prediction", list(boards)) if others else first


def _score(table: Paired, prediction: str, names: list[str], arguments: Arguments) -> ps.Scoreboard:
    groups = dict(table.groups(prediction))
    with in_own_words(table.titles(prediction), table.items.note):
        if table.by and None in groups and arguments.missing not in ("label", "singletons"):
            if arguments.missing != "drop" or len(groups) == 1:
                raise ArgumentError.of("by", "", topic="missing")
            del groups[None]
        boards = [_score_group(given, names, arguments) for given in groups.values()]
    return (
        in_natural_order(stacked(boards, "group", list(groups)), "group") if table.by else boards[0]
    )


def _score_group(given: dict[str, Any], names: list[str], arguments: Arguments) -> ps.Scoreboard:
    if arguments.sampling is None:
        return ps.compare_entities(measures=names, **given)
    board = ps.estimate_from_sample(sampling=arguments.sampling, n_draws=arguments.n_draws, **given)
    rows = [board["measure"].tolist().index(name) for name in names]
    return with_columns(board, {key: column[rows] for key, column in board.items()})


def _of_conll(arguments: Arguments, names: list[str]) -> ps.Scoreboard:
    shared = ("format", "output", "measures", "require", "encoding")
    plain = replace(
        Arguments(arguments.files), **{flag: getattr(arguments, flag) for flag in shared}
    )
    if len(arguments.files) != 2 or arguments != plain:
        raise CommandError("CoNLL takes two files, the key and the response, and no flag of tables")
    sides = []
    for path in arguments.files:
        if not is_conll(path, arguments.encoding):
            raise CommandError(f"{path} does not begin with '#begin document', as the other does")
        with reading(path):
            sides.append(read_conll(lines_of(path, arguments.encoding), path))
    (key, response), paths = sides, arguments.files
    for own, other, path in ((key, response, paths[1]), (response, key, paths[0])):
        if absent := [name for name in own if name not in other]:
            raise CommandError(
                f"{path} lacks {len(absent)} of the documents, such as {absent[0]!r}"
            )
    for name in key:
        if key[name].n_tokens != response[name].n_tokens:
            raise CommandError(
                f"the document {name!r} has {key[name].n_tokens} tokens in {paths[0]} and "
                f"{response[name].n_tokens} in {paths[1]}; mentions go by position, "
                "so give both the same tokens"
            )
    n_mentions = [sum(len(each.mentions) for each in side.values()) for side in sides]
    board = score_documents([as_scored(key[name], response[name]) for name in key], names)
    mentions = f"{n_mentions[0]:,} and {n_mentions[1]:,} mentions"
    say(f"read {counted(len(key), 'document')}, with {mentions}")
    return board
