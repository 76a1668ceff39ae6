"""`partiscore entities`: `compare_entities` on tables, or on CoNLL-2012 files."""

from __future__ import annotations

from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, in_own_words, reading, say, say_warning
from partiscore._cli.reading.conll import is_conll, read_conll
from partiscore._cli.reading.files import open_text
from partiscore._cli.reading.pairs import Paired, in_natural_order, read_pairs
from partiscore._cli.reading.tables import connect
from partiscore._fields.entities import compare_entities, score_documents
from partiscore._measures.naming import names_among
from partiscore._partiscore import ENTITY_MEASURES
from partiscore._results.scoreboard import Scoreboard, stacked
from partiscore._support.errors import ArgumentError


def run(arguments: Arguments) -> Outcome:
    with in_own_words({}):
        given = "all" if arguments.measures == ["all"] else arguments.measures
        names = names_among(given, ENTITY_MEASURES, "partiscore")
        gated = [
            names_among(_row_of(x.name), ENTITY_MEASURES, "partiscore")[0]
            for x in arguments.require
        ]
    names = list(dict.fromkeys([*names, *gated]))
    are_conll = [is_conll(path, arguments.encoding) for path in arguments.files]
    board = (_of_conll if any(are_conll) else _of_tables)(arguments, names)
    failures = [
        failure
        for requirement, name in zip(arguments.require, gated, strict=True)
        for failure in requirement.failures(board, "f", board["measure"] == name)
    ]
    return Outcome(board, failures)


def _row_of(name: str) -> str:
    return name.removesuffix("_score").removesuffix("_f")


def _of_tables(arguments: Arguments, names: list[str]) -> Scoreboard:
    with connect(arguments) as database:
        pairs, what_was_read = read_pairs(database, arguments)
        boards = [_score(pair, names) for pair in pairs]
        for pair in pairs if arguments.missing is None else ():
            (gaps,) = pair.data.aggregate(
                'count(*) - count("true"), count(*) - count(pred)'
            ).fetchall()
            for role, n_gaps in zip(("true", "pred"), gaps, strict=True):
                if n_gaps:
                    say_warning(
                        f"{n_gaps:,} of the rows or ids have no label in "
                        f"{pair.columns[role].title}, and count as not found; --missing singletons "
                        "or drop chooses another rule"
                    )
    say(f"{what_was_read}: {pairs[0].n_items:,.15g} items")
    return boards[0] if len(boards) == 1 else stacked(boards, "prediction", [x.name for x in pairs])


def _score(pair: Paired, names: list[str]) -> Scoreboard:
    with in_own_words(pair.titles):
        if "by" not in pair.columns:
            return compare_entities("true", "pred", names, data=pair.data, **pair.options)
        groups, options = pair.groups(), {**pair.options, "sample_weight": "weight"}
        if None in groups and options.get("missing") not in ("label", "singletons"):
            if options.get("missing") != "drop" or len(groups) == 1:
                raise ArgumentError.of("by", "", topic="missing")
            del groups[None]
        keys = in_natural_order(list(groups))
        boards = [compare_entities("true", "pred", names, data=groups[x], **options) for x in keys]
        return stacked(boards, "group", keys)


def _of_conll(arguments: Arguments, names: list[str]) -> Scoreboard:
    plain = Arguments(
        arguments.files, arguments.format, arguments.measures, arguments.require, arguments.encoding
    )
    if len(arguments.files) != 2 or arguments != plain:
        raise CommandError("CoNLL takes two files, the key and the response, and no flag of tables")
    sides = []
    for path in arguments.files:
        if not is_conll(path, arguments.encoding):
            raise CommandError(f"{path} does not begin with '#begin document', as the other does")
        with reading(path), open_text(path, arguments.encoding) as lines:
            sides.append(read_conll(lines, path))
    (key, response), paths = sides, arguments.files
    for own, other, path in ((key, response, paths[1]), (response, key, paths[0])):
        if absent := [name for name in own if name not in other]:
            raise CommandError(
                f"{path} lacks {len(absent)} of the documents, such as {absent[0]!r}"
            )
    if unequal := [name for name in key if key[name].n_tokens != response[name].n_tokens]:
        say_warning(
            f"the document {unequal[0]!r} has {key[unequal[0]].n_tokens} tokens in {paths[0]} and "
            f"{response[unequal[0]].n_tokens} in {paths[1]}; mentions are compared by position"
        )
    n_mentions = [sum(len(each.entities) for each in side.values()) for side in sides]
    with in_own_words({}):
        board = score_documents([(key[x].entities, response[x].entities) for x in key], names)
    say(f"read {len(key):,} documents, with {n_mentions[0]:,} and {n_mentions[1]:,} mentions")
    return board
