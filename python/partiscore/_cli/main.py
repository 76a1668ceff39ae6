"""Chooses the command, writes its result, and gives the exit status."""

from __future__ import annotations

import contextlib
import importlib
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from partiscore._cli.arguments import COMMANDS, Arguments, parse_arguments
from partiscore._cli.messages import say
from partiscore._cli.output import check_outputs, print_board, write_board


class _Terminated(BaseException):
    """SIGTERM, as an exception, so that temporary files are removed on the way out."""


def main(words: Sequence[str] | None = None) -> int:
    """Return 0, or 1 if a requirement fails, 2 on any error, and 128 plus the signal on one."""
    words = sys.argv[1:] if words is None else words
    if sys.stderr is None:
        # Or else argparse, and the next file that is opened, would take its place.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    is_command = bool(words) and words[0] in COMMANDS and not Path(words[0]).is_file()
    command = words[0] if is_command else ""
    arguments = parse_arguments(command, words[is_command:])
    try:
        with _unwinding_on_sigterm(), warnings.catch_warnings(action="ignore"):
            return _run(command or "compare", arguments)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except _Terminated:
        return 128 + signal.SIGTERM
    except Exception as error:  # status 1 must mean a failed requirement, and nothing else
        say(f"error: {str(error) or type(error).__name__}")
        return 2


def _run(command: str, arguments: Arguments) -> int:
    check_outputs(arguments, reads_tables=command != "objects")
    board, failures = importlib.import_module(f"partiscore._cli.commands.{command}").run(arguments)
    if arguments.output is not None:
        write_board(board, arguments.output)
    if arguments.output is None or arguments.format:
        print_board(board, arguments.format or "table")
    for failure in failures:
        say(failure)
    return int(bool(failures))


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    is_terminated = False

    def terminate(*_: object) -> None:
        nonlocal is_terminated
        is_terminated = True
        raise _Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
        if is_terminated:  # DuckDB puts an error of its own in place of ours
            raise _Terminated
