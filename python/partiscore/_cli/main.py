"""The arguments, the call, and what is said on standard error."""

from __future__ import annotations

import argparse
import contextlib
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._analysis.many import compare_many
from partiscore._analysis.scoreboard import Scoreboard
from partiscore._cli.counts import Counts, count_files
from partiscore._cli.files import LIKELY_CAUSES, InputError
from partiscore._cli.output import write
from partiscore._inputs.forms import Array
from partiscore._support.extras import require

_EXAMPLES = """\
examples:
  partiscore cells.h5ad --true cell_type --pred 'leiden_*' --missing drop
  partiscore truth.csv linked.parquet --id record --noise-pred -1 --format json
  partiscore runs.tsv.gz --true class --pred kmeans ward --by batch --measures ari ami
  partiscore true.npy pred.npy --ignore-true 0 --measures vi

Column names match in any letter case. Spaces round a name or a label do not count, and an empty
cell, NA, N/A or NaN is missing. Labels in CSV are text, so 1.1 is not 1.10."""

_IN_FLAGS = {
    r"^Input contains \w+\. ": "",
    r" \(None, NaN, NaT.*?\)": " (empty, NA, N/A, NaN, or an id that only the other file has)",
    r"missing='drop', 'label' or 'singletons'": "--missing drop, label or singletons",
    r"The 'measures' parameter of compare_many": "--measures",
    r"predictions\[\d+\] \((.*?)\)(?= (has|looks) )": r"column \1",
    r"\b(ignore|noise)_(true|pred)=": r"--\1-\2 ",
    r"^by has": "the column of --by has",
    r"the options and the weights with which they were counted": "--missing and --ignore-true",
}


def main(words: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(words)
    if len(arguments.files) > 2:
        parser.error("give one file, or the truth's and then the prediction's")
    try:
        board = _score(arguments, _count(arguments))
    except (ValueError, ImportError, MemoryError) as error:
        _say(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    with contextlib.suppress(BrokenPipeError):
        write(board, arguments.format, sys.stdout)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="partiscore",
        description="Score clusterings in CSV, TSV, Parquet, .npy or .h5ad files against a truth.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="one file, or the truth's and then the prediction's",
    )
    add("--true", metavar="COLUMN", help="the true labels; not needed if there is no other column")
    add(
        "--pred",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="the predictions: names, or patterns such as 'run_*'",
    )
    add("--id", metavar="COLUMN", help="join two files on this column, and not by position")
    add("--by", metavar="COLUMN", help="score each group of this column apart")
    add(
        "--measures",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="such as ari, ami, nmi, vi or accuracy; or all",
    )
    add(
        "--missing",
        choices=["raise", "drop", "label", "singletons"],
        default="raise",
        metavar="RULE",
        help="raise (the default), drop, label or singletons",
    )
    add(
        "--ignore-true",
        action="append",
        metavar="LABEL",
        help="leave out the items with this true label",
    )
    add(
        "--noise-pred",
        action="append",
        metavar="LABEL",
        help="make each item with this predicted label a cluster of its own",
    )
    add(
        "--no-header",
        action="store_true",
        help="the first row is data; columns are named 1, 2, ...",
    )
    add("--format", choices=["table", "csv", "json"], default="table", help="by default, a table")
    add("--version", action="version", version=f"partiscore {_partiscore.VERSION}")
    return parser


def _count(arguments: argparse.Namespace) -> Counts:
    duckdb = require("duckdb", "cli", "the partiscore command")
    settings = {
        "autoinstall_known_extensions": False,
        "threads": _partiscore.get_num_threads(),
        "temp_directory": "",
    }
    try:
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_progress_bar = false")
            return count_files(database, arguments)
    except InputError:
        raise
    except (duckdb.Error, OSError, ValueError, EOFError) as error:
        raise InputError(
            f"cannot read {' or '.join(arguments.files)}: {_cause(str(error))}"
        ) from None


def _cause(message: str) -> str:
    """DuckDB goes on to advise options of its own, which the command does not have."""
    if "invalid unicode" in message.lower():
        return "its encoding is not UTF-8; save it as UTF-8"
    if "sniff" in message.lower():
        return (
            f"its rows do not fit one layout. The cause may be {LIKELY_CAUSES}, "
            "an unclosed quote, mixed line endings, or no rows"
        )
    first = " ".join(re.split(r"\n\n|Possible", message)[0].split())
    return (
        f"{first}; the cause may be a ragged row"
        if "Expected Number of Columns" in first
        else first
    )


def _score(arguments: argparse.Namespace, counts: Counts) -> Scoreboard:
    n_runs = len(counts.columns) - 1 - bool(arguments.by)
    true, *runs = (column.name for column in counts.columns[: 1 + n_runs])
    measures = [name.lower() for name in arguments.measures or ()]
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            board = compare_many(
                counts.labels[0],
                dict(zip(runs, counts.labels[1:], strict=False)),
                "all" if measures == ["all"] else measures or None,
                by=counts.labels[-1] if arguments.by else None,
                missing=arguments.missing,
                ignore_true=_spellings(arguments.ignore_true, counts.labels[:1]),
                noise_pred=_spellings(arguments.noise_pred, counts.labels[1 : 1 + n_runs]),
                sample_weight=counts.weights,
            )
    except ValueError as error:
        raise InputError(_in_flags(str(error), true)) from None
    n_items = counts.weights.sum()
    dropped = n_items - board["n_samples"].reshape(len(runs), -1).sum(1)
    amounts = " to ".join(dict.fromkeys(f"{n:,}" for n in (dropped.min(), dropped.max())))
    groups = f" by {counts.columns[-1].name!r}" if arguments.by else ""
    _say(
        f"read {true!r} against {', '.join(map(repr, runs))}{groups}: "
        f"{n_items:,} items, {amounts} dropped"
    )
    for warning in caught:
        _say(f"warning: {_in_flags(str(warning.message), true)}")
    return board


def _spellings(given: list[str] | None, columns: Sequence[Array]) -> list[Any]:
    """Each label as text, as a number, and as a column of floats writes it, such as -1.0."""
    texts = [text.strip() for text in given or ()]
    numbers = {text: number for text in texts if (number := _number(text)) is not None}
    labels = [*texts, *numbers.values()]
    for column in columns:
        present = set(column.tolist()) - {None} if numbers and column.dtype == object else set()
        if absent := {x for text, x in numbers.items() if text not in present and x % 1 == 0}:
            labels += sorted(text for text in present if "." in text and _number(text) in absent)
    return labels


def _number(text: str) -> float | None:
    with contextlib.suppress(ValueError):
        number = int(text) if text.lstrip("+-").isdigit() else float(text)
        return number if isinstance(number, int) or np.isfinite(number) else None
    return None


def _in_flags(message: str, true: str) -> str:
    """A message of the library, in the words of the command."""
    for pattern, replacement in _IN_FLAGS.items():
        message = re.sub(pattern, replacement, message)
    return message.replace("labels_true", f"column {true!r}")


def _say(message: str) -> None:
    print(f"partiscore: {message}", file=sys.stderr)
