"""What is said on standard error, in the command's own words."""

from __future__ import annotations

import contextlib
import re
import sys
import warnings
from collections.abc import Iterator, Mapping

from partiscore._inputs.engines import duckdb_interrupts
from partiscore._support.errors import ArgumentError
from partiscore._support.warn import LabelWarning

_WAYS_OUT = {
    "missing": "choose --missing drop, label or singletons",
    "nothing left": "check --missing, --ignore-true, --na and --weight",
}
_MISSING = "has missing labels (empty, NA or the like, or an id that only the other file has)"
_FLAGS = {
    "measures": "--measures",
    "sample_weight": "--weight",
    "thresholds": "--thresholds",
    "n_items": "--n-items",
    "missing=": "--missing ",
    "background=": "--background",
    "void=": "--void",
}


class CommandError(Exception):
    """The message is for the person at the shell."""


def say(message: str) -> None:
    print("partiscore:", *message.splitlines(), file=sys.stderr)


def say_warning(message: str) -> None:
    say(f"warning: {message}")


@contextlib.contextmanager
def reading(*paths: str) -> Iterator[None]:
    """Name the files in whatever error a library raises about them."""
    try:
        with duckdb_interrupts():
            yield
    except (CommandError, ImportError):
        raise
    except Exception as error:
        raise CommandError(f"cannot read {' or '.join(paths)}: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    """DuckDB goes on to advise options of its own, which the command does not have."""
    message = str(error) or type(error).__name__
    line = "".join(f" at line {x}" for x in re.findall(r"CSV Error on Line: (\d+)", message)[:1])
    if isinstance(error, UnicodeError) or re.search(r"(?i)invalid unicode|\bencoded\b", message):
        return "its text is not UTF-8, or not in the encoding given; name its own with --encoding"
    if "Python objects in dtype" in message:
        return "it holds pickled objects, which are never opened; save the labels as a plain array"
    if isinstance(error, EOFError):
        return "it is cut short; copy or make it again"
    if "Out of Memory" in message:
        return "the work does not fit in memory, even with a temporary folder; raise --max-memory"
    if "unterminated quote" in message:
        return f"it has a stray or unclosed quote{line}; quote that whole cell, and double its own"
    if "Expected Number of Columns" in message:
        return (
            f"it has a ragged row{line} (too many or too few cells, or only spaces), or a title "
            "above its header; mend that line, name the columns, or give --sep or --comment"
        )
    if "state machine" in message:
        return "it has mixed line endings, or a stray quote; save it again"
    return " ".join(re.split(r"\n\n|Possible", message)[0].split())


@contextlib.contextmanager
def in_own_words(names: Mapping[str, str]) -> Iterator[None]:
    """Word the library's errors and warnings, given what each of its arguments stands for here."""
    words = {**_FLAGS, **names}
    # A plain word, such as "by", is an argument only in the field of an error.
    marked = sorted((word for word in words if not word.isalpha()), key=len, reverse=True)
    arguments = re.compile("|".join(map(re.escape, marked)))

    def worded(text: str) -> str:
        # In one pass, so that no name of the user's is taken for an argument.
        return arguments.sub(lambda found: words[found[0]], text)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield
        except ArgumentError as error:
            problem = _MISSING if error.topic == "missing" else error.problem
            way_out = _WAYS_OUT.get(error.topic, error.way_out)
            start = (
                f"{words.get(error.argument, error.argument)} {problem}"
                if error.argument
                else str(error)
            )
            raise CommandError("; ".join(filter(None, [start, way_out]))) from None
        except ValueError as error:
            raise CommandError(worded(str(error))) from None
    shown = (x for x in caught if issubclass(x.category, (LabelWarning, RuntimeWarning)))
    for message in dict.fromkeys(str(each.message) for each in shown):
        say_warning(worded(message))
