"""The flags of every command."""

from __future__ import annotations

import argparse
import codecs
import contextlib
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import partiscore as ps
from partiscore._cli.gate import Requirement

GAPS = (
    *("NA", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "\\N", "NULL", "Null", "null"),
    *("#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"),
)

_ABOUT = {
    "": "Score clusterings in text, Parquet, .npy or AnnData files against a truth.",
    "objects": "Match the objects of masks, or of folders of masks.",
    "entities": "Score record linkage or coreference, in tables or CoNLL-2012 files.",
    "covers": "Score communities that may overlap.",
    "consensus": "Find the one clustering that many runs agree on.",
    "changes": "Say what changed between two releases, and carry their ids over.",
}
_EXAMPLES = {
    "": [
        "cells.h5ad --true cell_type --pred 'leiden_*' --missing drop --report scores.html",
        "truth.csv linked.parquet --id record --noise-pred -1 --require 'ari>=0.9'",
        "true.npy pred.npy --ignore-true 0 --measures vi --interval",
    ],
    "objects": ["objects truth/ cellpose/ stardist/ --thresholds 0.5 --report masks.html"],
    "entities": ["entities key.conll response.conll --require 'conll>=0.7'"],
    "covers": ["covers community.dat found.cnl --by-node true"],
    "consensus": ["consensus cells.csv --id barcode --pred 'leiden_*' --output consensus.csv"],
    "changes": ["changes monday.csv tuesday.csv --id record --new-ids 9000 --write-items ids.csv"],
}
COMMANDS = [name for name in _ABOUT if name]
Add = Callable[..., object]


@dataclass(frozen=True)
class Arguments:
    """A flag that a command lacks has its default."""

    files: list[str]
    format: str | None = None
    output: str | None = None
    measures: list[str] | None = None
    require: Sequence[Requirement] = ()
    encoding: str = "utf-8"
    # Tables.
    true: str | None = None
    pred: Sequence[str] = ()
    id: Sequence[str] = ()
    id_pred: Sequence[str] = ()
    by_position: bool = False
    by: Sequence[str] = ()
    weight: str | None = None
    missing: str | None = None
    ignore_true: Sequence[str] = ()
    noise_pred: Sequence[str] = ()
    no_header: bool = False
    no_header_true: bool = False
    no_header_pred: bool = False
    sep: str | None = None
    comment: str = ""
    na: Sequence[str] = GAPS
    max_memory: int | None = None
    image: bool = False
    # Each command's own.
    interval: bool = False
    across_groups: bool = False
    report: str | None = None
    thresholds: list[float] | None = None
    background: Sequence[float | None] = (0,)
    void: Sequence[float | None] = ()
    by_image: bool = False
    write_true: str | None = None
    write_pred: str | None = None
    sampling: Literal["uniform", "size"] | None = None
    n_draws: int | None = None
    by_node: str | None = None
    n_items: int | None = None
    measure: Literal["ari", "vi"] = "ari"
    n_clusters: int | None = None
    min_size: int = 1
    new_ids: str | None = None
    write_items: str | None = None
    write_new: str | None = None
    write_old: str | None = None

    @property
    def named_measures(self) -> Any:
        """As the library takes them."""
        return "all" if self.measures == ["all"] else self.measures

    def outputs(self) -> dict[str, str]:
        """The file of each flag that writes one."""
        flags = (x for x in vars(self) if x in ("output", "report") or x.startswith("write_"))
        named = {f"--{flag.replace('_', '-')}": getattr(self, flag) for flag in flags}
        return {flag: name for flag, name in named.items() if name is not None}


class _Once(argparse.Action):
    """The last of two values would win in silence."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        if hasattr(namespace, self.dest):
            parser.exit(2, f"partiscore: error: {flag} is given twice; give it once\n")
        setattr(namespace, self.dest, True if self.nargs == 0 else values)


def parse_arguments(command: str, words: Sequence[str]) -> Arguments:
    shown = [_EXAMPLES[command]] if command else _EXAMPLES.values()
    epilog = "examples:\n" + "".join(f"  partiscore {x}\n" for examples in shown for x in examples)
    if not command:
        others = "".join(f"  {name:11}{_ABOUT[name]}\n" for name in COMMANDS)
        epilog = f"other commands, each with its own --help:\n{others}\n{epilog}"
    parser = argparse.ArgumentParser(
        prog=f"partiscore {command}".strip(),
        description=_ABOUT[command],
        epilog=epilog,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
    )
    parser.register("action", None, _Once)
    add = parser.add_argument
    about = {"consensus": "the tables of runs", "changes": "the old release, and then the new"}
    n_files = 2 if command in ("covers", "changes") else "+"
    add("files", nargs=n_files, metavar="FILE", help=about.get(command, "the truth comes first"))
    if command not in ("objects", "covers"):
        _add_table_flags(parser.add_argument_group("tables").add_argument, command)
    _add_own_flags(add, command)
    if command != "objects":
        add("--encoding", type=_encoding, metavar="NAME", help="by default, utf-8")
    if command not in ("consensus", "changes"):
        names = {"nargs": "+", "action": "extend", "type": str.lower, "metavar": "NAME"}
        add("--measures", **names, help="the scores to give, or all")  # type: ignore[arg-type]
    if command != "consensus":
        about_require = "such as 'ari>=0.9'; the exit status is 1 unless it holds in every row"
        add(
            "--require", action="append", type=Requirement.parse, metavar="TEST", help=about_require
        )
    add("--format", choices=["table", "csv", "json"], help="of standard output; by default, table")
    add("--output", metavar="FILE", help="write the result as .csv, .json or .parquet")
    add("--version", action="version", version=f"partiscore {ps.__version__}")
    return Arguments(**vars(parser.parse_args(words)))


def _add_table_flags(add: Add, command: str) -> None:
    column, label = {"metavar": "COLUMN"}, {"metavar": "LABEL", "action": "append"}
    columns = {**column, "action": "append"}
    add("--pred", nargs="+", action="extend", **column, help="names, or patterns such as 'run_*'")
    add("--id", **columns, help="join the files on this column; repeat it for a key of several")
    add("--id-pred", **columns, help="the ids of the files after the first, if their name differs")
    add("--by-position", nargs=0, help="pair the rows in order, whatever their other columns hold")
    if command != "consensus":
        add("--true", **column, help="the true labels; not needed if there is no other column")
    if command in ("", "entities"):
        add("--by", **columns, help="score each group of this column apart; it may repeat")
        add("--weight", **column, help="how many items each row stands for")
        rules = ["raise", "drop", "label", "singletons", *(["absent"] if command else [])]
        add("--missing", choices=rules, metavar="RULE", help=", ".join(rules))
        add("--ignore-true", **label, help="leave out the items with this true label")
    add("--noise-pred", **label, help="make each item with this label a cluster of its own")
    add("--no-header", nargs=0, help="the first row is data; columns are 1, 2, ...")
    add("--no-header-true", nargs=0, help="the same, for the first file alone")
    add("--no-header-pred", nargs=0, help="the same, for the files after the first")
    add("--sep", type=_separator, help="a character, tab or space; by default, from the first row")
    add("--comment", type=_character, metavar="CHAR", help="the rest of a line after it is skipped")
    gaps = f"what is missing besides an empty cell, in place of {' '.join(GAPS)}"
    add("--na", action="append", metavar="TEXT", help=gaps)
    add("--max-memory", type=_size, metavar="SIZE", help="such as 500MB; the rest goes to disk")
    add("--image", nargs=0, help="every entry of an array is an item, whatever its shape")


def _add_own_flags(add: Add, command: str) -> None:
    file, number = {"metavar": "FILE"}, {"type": int, "metavar": "N"}
    if command in ("", "objects"):
        add("--report", metavar="FILE.html", help="also write a page of scores and pictures")
        add("--across-groups", nargs=0, help="rank the predictions over the groups, or the images")
    if not command:
        add("--interval", nargs=0, help="add the bounds of a 95%% interval")
    elif command == "objects":
        label = {"metavar": "LABEL", "action": "append", "type": _pixel}
        add("--thresholds", nargs="+", type=float, metavar="T", help="by default, 0.5 to 0.95")
        add("--background", **label, help="what is no object: 0 by default, or none")
        add("--void", **label, help="the true label of unlabelled pixels")
        add("--by-image", nargs=0, help="score each image apart")
        add("--missing", choices=["raise", "drop"], help="drop leaves out images without a truth")
        add("--image", nargs=0, help="score the masks as they are, whatever they look like")
        add("--write-true", **file, help="write what became of each true object")
        add("--write-pred", **file, help="write what became of each predicted object")
    elif command == "entities":
        add("--sampling", choices=["uniform", "size"], help="how the labelled entities were drawn")
        add("--n-draws", **number, help="with --sampling size, how many records were drawn")
    elif command == "covers":
        sides = ["true", "pred", "both", "none"]
        add(
            "--by-node", choices=sides, help="the files whose lines hold a node and its communities"
        )
        add("--sep", type=_separator, help="a character, tab or space; by default, any blanks")
        add("--n-items", **number, help="the number of nodes, if some are in no file")
    elif command == "consensus":
        add("--measure", choices=["ari", "vi"], type=str.lower, help="by default, ari")
        add("--n-clusters", **number, help="exactly so many clusters")
        add("--min-size", **number, help="no cluster of fewer items")
    else:
        add("--new-ids", metavar="ID", help="the first unused id or, for text, a new prefix")
        add("--write-items", **file, help="write each item's stable id")
        add("--write-new", **file, help="write a row for each new cluster")
        add("--write-old", **file, help="write a row for each old cluster")


def _character(text: str) -> str:
    if len(text) != 1 or not text.isascii() or text in '"\r\n':
        rule = "one ASCII character other than a double quote or a line end"
        raise argparse.ArgumentTypeError(f"{text!r} is not {rule}")
    return text


def _separator(text: str) -> str:
    return _character({"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text))


def _encoding(text: str) -> str:
    try:
        "a".encode(text)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"{text!r} is no encoding, such as cp1252") from None
    return codecs.lookup(text).name


def _size(text: str) -> int:
    """In bytes."""
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])(I?)B?", text.upper())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500MB or 2GB")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** " KMGT".index(found[2]))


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
