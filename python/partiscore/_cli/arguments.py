"""The flags of every command."""

from __future__ import annotations

import argparse
import contextlib
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from partiscore import _partiscore
from partiscore._cli.gate import Requirement
from partiscore._support.keywords import Missing

GAPS = ["NA", "N/A", "NaN", "nan", "#N/A", "<NA>", "\\N"]

_ABOUT = {
    "": "Score clusterings in CSV, TSV, Parquet, .npy or .h5ad files against a truth.",
    "objects": "Match the objects of two masks, or of two folders of masks.",
    "entities": "Score record linkage or coreference, in tables or CoNLL-2012 files.",
    "covers": "Score communities that may overlap.",
    "consensus": "Find the one clustering that many runs agree on.",
}
_EXAMPLES = {
    "": [
        "cells.h5ad --true cell_type --pred 'leiden_*' --missing drop --report scores.html",
        "truth.csv linked.parquet --id record --noise-pred -1 --require 'ari>=0.9'",
        "true.npy pred.npy --ignore-true 0 --measures vi --interval",
    ],
    "objects": ["objects truth/ predicted/ --thresholds 0.5 0.75 --by-image"],
    "entities": ["entities key.conll response.conll --require 'conll>=0.7'"],
    "covers": ["covers community.dat found.cnl --by-node true"],
    "consensus": ["consensus cells.csv --id barcode --pred 'leiden_*' --format csv"],
}
COMMANDS = [name for name in _ABOUT if name]


@dataclass(frozen=True)
class Arguments:
    """A flag that a command lacks has its default."""

    files: list[str]
    format: str = "table"
    measures: list[str] | None = None
    require: Sequence[Requirement] = ()
    encoding: str = "utf-8"
    # Tables.
    true: str | None = None
    pred: Sequence[str] = ()
    id: str | None = None
    id_pred: str | None = None
    by: str | None = None
    weight: str | None = None
    missing: Missing | None = None
    ignore_true: Sequence[str] = ()
    noise_pred: Sequence[str] = ()
    no_header: bool = False
    sep: str | None = None
    comment: str = ""
    na: Sequence[str] = tuple(GAPS)
    max_memory: str | None = None
    # Each command's own.
    interval: bool = False
    report: str | None = None
    thresholds: list[float] | None = None
    background: Sequence[float | None] = (0,)
    void: Sequence[float | None] = ()
    by_image: bool = False
    by_node: str | None = None
    n_items: int | None = None
    measure: Literal["ari", "vi"] = "ari"


def parse_arguments(command: str, words: Sequence[str]) -> Arguments:
    shown = _EXAMPLES.values() if not command else [_EXAMPLES[command]]
    others = "".join(f"  {name:11}{_ABOUT[name]}\n" for name in COMMANDS)
    parser = argparse.ArgumentParser(
        prog=f"partiscore {command}".strip(),
        description=_ABOUT[command],
        epilog=f"other commands, each with its own --help:\n{others}\n" * (not command)
        + "examples:\n"
        + "".join(f"  partiscore {each}\n" for examples in shown for each in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    if command in ("objects", "covers"):
        add("files", nargs=2, metavar="PATH", help="the truth, and then the prediction")
    elif command == "consensus":
        add("files", nargs="+", metavar="FILE", help="the tables that hold the runs")
    else:
        add(
            "files", nargs="+", metavar="FILE", help="one file, or the truth's and then predictions"
        )
    if command not in ("objects", "covers"):
        _add_table_flags(parser.add_argument_group("tables").add_argument, command != "consensus")
    _add_own_flags(add, command)
    if command != "objects":
        add(
            "--encoding",
            type=_encoding,
            metavar="NAME",
            help="utf-8 (the default), utf-16 or latin-1",
        )
    if command != "consensus":
        add(
            "--measures",
            nargs="+",
            action="extend",
            type=str.lower,
            metavar="NAME",
            help="the scores to give, or all",
        )
        add(
            "--require",
            action="append",
            type=Requirement.parse,
            metavar="CONDITION",
            help="such as 'ari>=0.9'; the exit status is 1 unless it holds in every row",
        )
    add("--format", choices=["table", "csv", "json"], help="by default, a table")
    add("--version", action="version", version=f"partiscore {_partiscore.VERSION}")
    return Arguments(**vars(parser.parse_args(words)))


def _add_table_flags(add: Callable[..., object], has_truth: bool) -> None:
    column, label = {"metavar": "COLUMN"}, {"metavar": "LABEL", "action": "append"}
    add("--pred", nargs="+", action="extend", **column, help="names, or patterns such as 'run_*'")
    add("--id", **column, help="join the files on this column, and not by position")
    add("--id-pred", **column, help="the ids of the files after the first, if their name differs")
    if has_truth:
        add("--true", **column, help="the true labels; not needed if there is no other column")
        add("--by", **column, help="score each group of this column apart")
        add("--weight", **column, help="how many items each row stands for")
        rules = ["raise", "drop", "label", "singletons"]
        add("--missing", choices=rules, metavar="RULE", help="raise, drop, label or singletons")
        add("--ignore-true", **label, help="leave out the items with this true label")
    add("--noise-pred", **label, help="make each item with this label a cluster of its own")
    add("--no-header", action="store_true", help="the first row is data; columns are 1, 2, ...")
    add("--sep", type=_separator, help="a character, tab or space; by default, from the first row")
    add("--comment", type=_character, metavar="CHAR", help="the rest of a line after it is skipped")
    add(
        "--na",
        action="append",
        metavar="TEXT",
        help=f"what is missing besides an empty cell, in place of {' '.join(GAPS)}",
    )
    add("--max-memory", type=_size, metavar="SIZE", help="such as 500MB; the rest goes to disk")


def _add_own_flags(add: Callable[..., object], command: str) -> None:
    if not command:
        add("--interval", action="store_true", help="add the bounds of a 95%% interval")
        add("--report", metavar="FILE.html", help="also write a page of scores and pictures")
    elif command == "objects":
        label = {"metavar": "LABEL", "action": "append", "type": _pixel}
        add("--thresholds", nargs="+", type=float, metavar="T", help="by default, 0.5 to 0.95")
        add("--background", **label, help="what is no object: 0 by default, or none")
        add("--void", **label, help="the true label of unlabelled pixels")
        add("--by-image", action="store_true", help="score each pair of masks apart")
    elif command == "covers":
        add(
            "--by-node",
            choices=["true", "pred", "both"],
            help="the files whose lines hold a node and then its communities",
        )
        add("--n-items", type=int, metavar="N", help="the number of nodes, if some are in no file")
    elif command == "consensus":
        add("--measure", choices=["ari", "vi"], type=str.lower, help="by default, ari")


def _character(text: str) -> str:
    if len(text) != 1 or not text.isascii() or text in '"\r\n':
        rule = "one ASCII character other than a double quote or a line end"
        raise argparse.ArgumentTypeError(f"{text!r} is not {rule}")
    return text


def _separator(text: str) -> str:
    return _character({"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text))


def _encoding(text: str) -> str:
    names = {"utf8": "utf-8", "utf16": "utf-16", "latin1": "latin-1", "iso88591": "latin-1"}
    if (name := names.get(re.sub("[-_]", "", text.lower()))) is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not utf-8, utf-16 or latin-1")
    return name


def _size(text: str) -> str:
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]I?)B?", text.upper())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500MB or 2GB")
    return f"{found[1]}{found[2]}B"


def _pixel(text: str) -> float | None:
    if (number := as_number(text)) is None and text.lower() != "none":
        raise argparse.ArgumentTypeError(f"{text!r} is not a number, or none")
    return number


def as_number(text: str) -> float | None:
    """A whole number keeps all its digits."""
    with contextlib.suppress(ValueError):
        number = int(text) if text.lstrip("+-").isdigit() else float(text)
        return number if isinstance(number, int) or math.isfinite(number) else None
    return None
