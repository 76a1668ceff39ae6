"""What is said on standard error, in the command's own words."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator, Mapping

from partiscore._support.display import printable
from partiscore._support.errors import ArgumentError, Topic

_LONGEST_MESSAGE, _LONGEST_CELL = 900, 40
_MISSING = "has missing labels (empty, NA or the like, or an id that only another file has)"
_WAYS_OUT: dict[Topic, str] = {
    "abstention": "score them all on the same items, with --missing singletons or --noise-pred",
    "fraction": "give each item, or pixel, a whole id",
    "image": "save one label for each item, or pass --image if every entry is an item",
    "mask": "give each object an id, and name what is none with --background or --void; or pass "
    "--image to score the masks as they are",
    "minus one": "pass --noise-pred -1 if each such item stands alone, or --noise-pred '' if -1 is "
    "a cluster; if a truth is given and has it, pass --ignore-true -1 or --ignore-true ''",
    "missing": "choose --missing drop, label or singletons",
    "missing truth": "choose --missing drop, label or singletons; if only a sample of the entities "
    "is labelled, use partiscore entities --sampling",
    "nothing left": "check --missing, --ignore-true, --na and --weight",
}


class CommandError(Exception):
    """The message is for the person at the shell."""


def say(message: str) -> None:
    """On one line. With standard error closed, nothing is said."""
    line = printable(message)
    if len(line) > _LONGEST_MESSAGE:
        line = f"{line[: _LONGEST_MESSAGE // 2]} ... {line[-_LONGEST_MESSAGE // 2 :]}"
    if sys.stderr is not None:
        with contextlib.suppress(OSError, ValueError):
            print("partiscore:", line, file=sys.stderr, flush=True)


def shown(cell: object) -> str:
    """A cell of a file, as a message quotes it."""
    text = str(cell)
    return repr(text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}...")


def counted(amount: float, noun: str) -> str:
    return f"{amount:,.15g} {noun}" if amount == 1 else f"{amount:,.15g} {noun}s"


@contextlib.contextmanager
def reading(path: str) -> Iterator[None]:
    """Name the file in whatever error a library raises about it."""
    try:
        yield
    except (CommandError, ImportError, MemoryError):
        raise
    except UnicodeError:
        raise CommandError(
            f"cannot read {path}: it is no text, or not UTF-8 or the encoding given; name the "
            "encoding of all the files with --encoding, or save them as UTF-8"
        ) from None
    except Exception as error:
        if isinstance(error, EOFError) or "Truncated" in str(error):
            raise CommandError(f"{path} is cut short; copy or make it again") from None
        # Past its first sentence, a library advises options that the command does not have.
        cause = getattr(error, "strerror", None) or str(error).split("\n")[0].split(". ")[0]
        raise CommandError(f"cannot read {path}: {cause or type(error).__name__}") from None


@contextlib.contextmanager
def in_own_words(titles: Mapping[str, object] = {}, unpaired: str = "") -> Iterator[None]:
    """Word the library's errors, given what its arguments stand for and which ids are alone."""
    try:
        yield
    except ArgumentError as error:
        is_flag = error.argument.isidentifier() and error.argument not in titles
        flag = f"--{error.argument.replace('_', '-')}" if is_flag else error.argument
        title, problem = titles.get(error.argument, flag), error.problem
        if error.topic in ("missing", "missing truth"):
            row = getattr(title, "first_gap", None)
            problem = _MISSING if row is None else f"{_MISSING}, first in row {row:,}"
            problem += unpaired
        way_out = _WAYS_OUT.get(error.topic, error.way_out)
        message = f"{title} {problem}; {way_out}"
        raise CommandError(message.rstrip("; ")) from None
