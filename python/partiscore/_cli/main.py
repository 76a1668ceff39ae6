"""Chooses the command, writes its result, and gives the exit status."""

from __future__ import annotations

import contextlib
import importlib
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from partiscore._cli.arguments import COMMANDS, parse_arguments
from partiscore._cli.messages import CommandError, say
from partiscore._cli.output import write_board


def main(words: Sequence[str] | None = None) -> int:
    """Return 0, or 1 if a requirement fails, 2 on bad input, and 130 on Ctrl-C."""
    words = sys.argv[1:] if words is None else words
    is_command = bool(words) and words[0] in COMMANDS and not Path(words[0]).is_file()
    command = words[0] if is_command else ""
    arguments = parse_arguments(command, words[is_command:])
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console or a pipe on Windows may not have the letters of a label.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        module = importlib.import_module(f"partiscore._cli.commands.{command or 'compare'}")
        board, failures = module.run(arguments)
        with contextlib.suppress(BrokenPipeError):
            write_board(board, arguments.format, sys.stdout)
    except (CommandError, ImportError, MemoryError) as error:
        say(f"error: {str(error) or 'there is not enough memory'}")
        return 2
    except KeyboardInterrupt:
        return 130
    for failure in failures:
        say(failure)
    return int(bool(failures))
