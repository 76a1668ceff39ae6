"""Files of communities: one on each line, or a node and then its communities."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from partiscore._cli.messages import CommandError
from partiscore._cli.reading.headings import as_compared

_NUMBER = re.compile(r"-?\d+")
_MARKS = re.compile(r'[,;\[\]{}"]')
_COMMENT = re.compile(r"^\s*#.*|\s#(\s.*|$)")
_IN_BRACKETS = re.compile(r"^[\[{]([^][{}]*)[]}],?$")
"""As a list or a set is printed."""
_INNER_SPACE = re.compile(r"\S +\S")
_MOST_TITLE_LINES = 3


class CoverFile(NamedTuple):
    groups: list[list[str]]
    nodes: set[str]
    """Also those that are in no community."""


def read_communities(
    lines: Iterable[str], path: str, is_by_node: bool | None, sep: str | None
) -> CoverFile:
    """`is_by_node` is None if the user has not said."""
    rows = {}
    for number, line in enumerate(lines, 1):
        line = _IN_BRACKETS.sub(r"\1", _COMMENT.sub("", line).strip())
        if not (is_by_node or sep) and "\t" in line and _INNER_SPACE.search(line):
            raise CommandError(
                f"{path}, line {number} has tabs, and spaces between them; pass --sep tab if a "
                "name may hold a space, or --sep space if both separate"
            )
        if words := [
            x for word in line.split(None if sep == " " else sep) if (x := as_compared(word))
        ]:
            # A line may begin with the community's own name, as in the .cnl format.
            rows[number] = words[1:] if words[0].endswith((">", ":")) else words
    if not any(rows.values()):
        raise CommandError(f"{path} has no communities")
    if ["(mclheader"] in rows.values():
        raise CommandError(f"{path} is in MCL's matrix format; convert it with mcxdump -icl")
    if not is_by_node and all(map(_is_name_and_numbers, rows.values())):
        raise CommandError(
            f"each line of {path} is a name and then numbers; end the name with a colon if it is "
            "the community's, or pass --by-node if it is a node's"
        )
    _check_words(rows, path)
    lengths = set(map(len, rows.values()))
    if is_by_node is None and len(lengths) == 1 and len(rows) > lengths.pop():
        raise CommandError(
            f"{path} looks like a table, with as many words in each line; name it in --by-node if "
            "each line holds a node and then its communities, or pass --by-node none if each line "
            "is a community"
        )
    if not is_by_node:
        groups = list(rows.values())
        return CoverFile(groups, set(itertools.chain(*groups)))
    members: dict[str, list[str]] = {}
    for node, *communities in filter(None, rows.values()):
        for community in communities:
            members.setdefault(community, []).append(node)
    return CoverFile(list(members.values()), {words[0] for words in rows.values() if words})


def _is_name_and_numbers(words: list[str]) -> bool:
    are_numbers = [bool(_NUMBER.fullmatch(word)) for word in words]
    return len(words) > 1 and all(are_numbers[1:]) and words[0][0].isalpha()


def _span_brackets(words: list[str]) -> bool:
    """Whether one opens a bracket that another closes."""
    depths = {sum(map(x.count, "([{")) - sum(map(x.count, ")]}")) for x in words}
    return min(depths) < 0 < max(depths)


def _check_words(rows: Mapping[int, list[str]], path: str) -> None:
    """Any word could be a node, so refuse only what is surely something else."""
    odd = {
        n: x for n, words in rows.items() if (x := [w for w in words if not _NUMBER.fullmatch(w)])
    }
    has_marks = [n for n, words in odd.items() if _MARKS.search(words[0])]
    is_listed = all(len(rows[n]) == 1 or rows[n][0][-1] in ",;" for n in has_marks)
    if (
        has_marks
        and is_listed
        and 2 * len(has_marks) > sum(len(words) > 1 for words in rows.values())
    ):
        number, problem = has_marks[0], "holds separators; name the separator with --sep"
    elif opened := [n for n, words in odd.items() if _span_brackets(words)]:
        way_out = "list only the nodes or, if it is part of a name, pass --sep"
        number, problem = opened[0], f"lies in or before brackets; {way_out}"
    elif shares := [
        n for n, words in odd.items() if re.fullmatch(r"(\d+:)?-?\d*\.\d+(e.*)?", words[0])
    ]:
        number, problem = shares[0], "is a share or a float; give only nodes and communities"
    elif odd and len(odd) < len(rows) and len(odd) <= _MOST_TITLE_LINES:
        number, problem = (
            next(iter(odd)),
            "is no number, unlike the other nodes; begin a title with #",
        )
    else:
        return
    raise CommandError(f"{path}, line {number}: {odd[number][0][:40]!r} {problem}")
