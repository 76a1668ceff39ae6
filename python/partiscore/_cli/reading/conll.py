"""The mentions of CoNLL-2012 files, read as the reference scorer reads them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from partiscore._cli.messages import CommandError, reading
from partiscore._cli.reading.files import open_text

Mention = tuple[int, int]
"""Its first and last tokens, counted through the document."""

_BEGIN = re.compile(r"#\s*begin\s+document\b(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end\s+document\b", re.IGNORECASE)
_BRACKET = re.compile(r"\((\d+)\)|\((\d+)|(\d+)\)")


class Document(NamedTuple):
    mentions: list[tuple[Mention, int]]
    """Each with its entity, entity by entity. One may be given twice."""
    n_tokens: int


def is_conll(path: str, encoding: str) -> bool:
    if Path(path).suffix.lower() in (".parquet", ".pq", ".npy", ".h5ad") or Path(path).is_dir():
        return False
    with reading(path), open_text(path, encoding, "replace") as text:
        return bool(_BEGIN.match(text.read(4096).lstrip()))


def read_conll(lines: Iterable[str], path: str) -> dict[str, Document]:
    documents: dict[str, Document] = {}
    name, tokens = None, list[tuple[int, str]]()
    for number, line in enumerate(map(str.strip, lines), 1):
        if begin := _BEGIN.match(line):
            if name is not None:
                raise CommandError(f"{path}, line {number}: the document {name!r} has not ended")
            name, tokens = " ".join(begin[1].split()), []
            if name in documents:
                raise CommandError(f"{path}, line {number}: the document {name!r} begins again")
        elif line and name is None and not (line.startswith("#") and not _END.match(line)):
            raise CommandError(f"{path}, line {number}: this lies outside any '#begin document'")
        elif name is not None and _END.match(line):
            documents[name], name = _document(tokens, path), None
        elif line and name is not None:
            # To the scorer a comment is a token too, so "#" may be a word.
            last = line.split()[-1]
            tokens.append((number, "-" if line[0] == "#" and not _BRACKET.search(last) else last))
    if name is not None:
        raise CommandError(f"{path} is cut short: the document {name!r} has no '#end document'")
    return documents


def _document(tokens: Sequence[tuple[int, str]], path: str) -> Document:
    """From the line and the last column of each token."""
    mentions: dict[str, list[Mention]] = {}
    opened: dict[str, list[tuple[int, int]]] = {}
    for place, (number, column) in enumerate(tokens):
        if column in ("-", "_"):
            continue
        if _BRACKET.sub("", column).strip("|"):
            raise CommandError(
                f"{path}, line {number}: the last column is {column[:40]!r}, but must be '-' or "
                "brackets such as (1|(2)"
            )
        # The scorer takes whole mentions first, then those that open, and then those that close.
        found = _BRACKET.findall(column)
        whole, opening, closing = ([x[kind] for x in found if x[kind]] for kind in range(3))
        for entity in whole:
            mentions.setdefault(entity, []).append((place, place))
        for entity in opening:
            mentions.setdefault(entity, [])
            opened.setdefault(entity, []).append((place, number))
        for entity in closing:
            if not opened.get(entity):
                raise CommandError(f"{path}, line {number}: {entity}) closes no open bracket")
            mentions[entity].append((opened[entity].pop()[0], place))
    for entity, starts in opened.items():
        if starts:
            raise CommandError(
                f"{path}, line {starts[0][1]}: the bracket ({entity} is never closed"
            )
    listed = [(span, code) for code, spans in enumerate(mentions.values()) for span in spans]
    return Document(listed, len(tokens))


def as_scored(key: Document, response: Document) -> tuple[dict[Any, int], dict[Any, int]]:
    """The entity of each mention, where one that is given twice counts as it does in the scorer.

    In the key the last copy can be found, and the others are missed. In the response only the first
    copy counts, unless the key lacks the mention: then every copy is false.
    """
    # A third number, unless it is 0, keeps a copy from matching any other mention.
    true: dict[Any, int] = {}
    pred: dict[Any, int] = {}
    for number, (span, entity) in enumerate(reversed(key.mentions)):
        true[*span, -1 - number if (*span, 0) in true else 0] = entity
    for number, (span, entity) in enumerate(response.mentions):
        pred.setdefault((*span, 0 if (*span, 0) in true else 1 + number), entity)
    return true, pred
