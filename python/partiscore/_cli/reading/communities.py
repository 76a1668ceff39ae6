"""Files of communities: one on each line, or a node and then its communities."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from partiscore._cli.messages import CommandError, say_warning

_NUMBER = re.compile(r"-?\d+")
_MARKS = re.compile(r'[,;|\[\]{}"]')
_SPACED_NAME = re.compile(r"[^\W\d] +\w|\w +[^\W\d]")
_LEAST_NODES = 6
_MOST_TITLE_LINES = 3


class CoverFile(NamedTuple):
    groups: list[list[str]]
    nodes: set[str]
    """Also those that are in no community."""


def read_communities(lines: Iterable[str], path: str, is_by_node: bool) -> CoverFile:
    rows, with_spaced_names = {}, []
    for number, line in enumerate(lines, 1):
        if (words := line.split()) and not words[0].startswith("#"):
            # A line may begin with the community's own name, as in the .cnl format.
            words = words[words[0].endswith((">", ":")) :]
            rows[number] = list(itertools.takewhile(lambda word: word != "#", words))
            if "\t" in line and _SPACED_NAME.search(line.partition(" #")[0]):
                with_spaced_names.append(number)
    if not any(rows.values()):
        raise CommandError(f"{path} has no communities")
    if ["(mclheader"] in rows.values():
        raise CommandError(f"{path} is in MCL's matrix format; convert it with mcxdump -icl")
    are_named = all(_is_name_and_numbers(words) for words in rows.values())
    if are_named and not is_by_node:
        raise CommandError(
            f"each line of {path} is a name and then numbers; end the name with a colon if it is "
            "the community's, or pass --by-node if it is a node's"
        )
    _check_words(rows, path)
    if with_spaced_names:
        say_warning(
            f"{path}, line {with_spaced_names[0]} has tabs, and spaces separate too; "
            "if a name holds a space, replace that with _"
        )
    if not is_by_node:
        groups = list(rows.values())
        nodes = set(itertools.chain(*groups))
        firsts = {words[0] for words in groups if words[1:]}
        if len(firsts) == len(groups) >= max(0.9 * len(nodes), _LEAST_NODES):
            say_warning(
                f"each line of {path} begins with another node, but is read as a community; "
                "pass --by-node if it holds a node and then its communities"
            )
        return CoverFile(groups, nodes)
    members: dict[str, list[str]] = {}
    for node, *communities in filter(None, rows.values()):
        for community in communities:
            members.setdefault(community, []).append(node)
    return CoverFile(list(members.values()), {words[0] for words in rows.values() if words})


def _is_name_and_numbers(words: list[str]) -> bool:
    are_numbers = [bool(_NUMBER.fullmatch(word)) for word in words]
    return len(words) > 1 and all(are_numbers[1:]) and words[0][0].isalpha()


def _check_words(rows: Mapping[int, list[str]], path: str) -> None:
    """Any word could be a node, so refuse only what is surely something else."""
    odd = {
        n: x for n, words in rows.items() if (x := [w for w in words if not _NUMBER.fullmatch(w)])
    }
    has_marks = [n for n, words in odd.items() if _MARKS.search(words[0])]
    is_listed = all(len(rows[n]) == 1 or rows[n][0][-1] in ",;|" for n in has_marks)
    if (
        has_marks
        and is_listed
        and 2 * len(has_marks) > sum(len(words) > 1 for words in rows.values())
    ):
        number, problem = has_marks[0], "holds separators; put blanks between the nodes"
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
