"""`--report`: one page to send to a colleague, which needs no network and no script."""

from __future__ import annotations

import base64
import html
import io
import math
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._cli.arguments import Arguments
from partiscore._cli.messages import CommandError
from partiscore._cli.reading.pairs import Paired
from partiscore._results.scoreboard import Scoreboard, directions, grid_of, short_name, stacked
from partiscore._support.extras import require
from partiscore._table.contingency import Contingency, describe

_WORST_CLASSES = 10
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 68rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem } h2 { font-size: 1.2rem; margin-top: 2.2rem }
.wide { overflow: auto; max-height: 32rem }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .55rem; white-space: nowrap; border-bottom: 1px solid #ddd }
th { position: sticky; top: 0; background: #f1f3f5 }
img { max-width: 100% } figure { margin: 0 }
footer { margin-top: 2rem; color: #555; font-size: .875rem }
"""


def check_report(path: str, inputs: Sequence[str]) -> None:
    """Before any work is done."""
    require("matplotlib", "plot", "--report").use("agg")
    if not Path(path).absolute().parent.is_dir() or Path(path).is_dir():
        raise CommandError(f"--report: {path} is not a file in a folder that exists")
    if Path(path).exists() and any(Path(x).exists() and Path(x).samefile(path) for x in inputs):
        raise CommandError(f"--report: {path} is also an input; give the report its own name")
    if Path(path).suffix.lower() != ".html":
        raise CommandError(f"--report: {path} does not end in .html; name the page after the flag")


def write_report(
    arguments: Arguments, what_was_read: str, pairs: Sequence[Paired], boards: Sequence[Scoreboard]
) -> None:
    from partiscore._plots.flow import flow_of_table
    from partiscore._plots.matrices import contingency

    better = directions(boards[0])
    key = next((name for name in better if better[name]), next(iter(better)))
    sign, name = (1 if better[key] == "lower" else -1), short_name(key)
    means = [np.ma.masked_invalid(board[key]).mean() for board in boards]
    order = np.argsort(sign * np.ma.filled(np.ma.array(means), np.nan), kind="stable")
    ranked = stacked([boards[i] for i in order], "prediction", [pairs[i].name for i in order])
    best = pairs[order[0]]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the scores have had theirs
        table = Contingency("true", "pred", data=best.data, **best.options)
        pictures = flow_of_table(table, [best.columns["true"].name, best.name]), contingency(table)
        flow, cells = map(_as_png, pictures)
    over_groups = " Each prediction is ranked by its mean over the groups." * ("group" in ranked)
    parts = [
        _text(
            "h1",
            f"{best.columns['true'].name} against {len(pairs)} prediction{'s' * (len(pairs) > 1)}",
        ),
        _text("p", f"From {', '.join(arguments.files)}, partiscore {what_was_read}."),
        _text("h2", f"The scores, ranked by {name}"),
        _text("p", f"The best prediction is {best.name}.{over_groups}"),
        _table(ranked),
        _text("h2", f"From the classes to {best.name}"),
        _text("p", "Each ribbon holds the items of one class that went to one cluster."),
        f'<figure><img alt="Ribbons from the classes to the clusters" src="{flow}"></figure>',
        _text("h2", "The table"),
        _text("p", f"The items of each class in each cluster: {describe(table)}."),
        f'<figure><img alt="The items of each class in each cluster" src="{cells}"></figure>',
        _text("h2", "The classes that fared worst"),
        _text(
            "p",
            "share is the part of a class that lies in its best match, and best_f is 1 only if a "
            "cluster holds that class and nothing else. A class whose n_led is 0 is lost: it is "
            "the largest class in no cluster.",
        ),
        _table(_worst_classes(table)),
        _text("footer", f"partiscore {_partiscore.VERSION}"),
    ]
    page = (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{_text('title', f'partiscore: {best.name}')}<style>{_STYLE}</style></head>"
        f"<body>{''.join(parts)}</body></html>"
    )
    try:
        Path(str(arguments.report)).write_text(page, "utf-8")
    except OSError as error:
        raise CommandError(f"cannot write {arguments.report}: {error.strerror}") from None


def _text(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>"


def _table(board: Scoreboard) -> str:
    grid = grid_of(board, math.inf)
    headings = [heading.replace("_score", "") for heading in grid.rows[0]]
    return f'<div class="wide">{grid._replace(rows=[headings, *grid.rows[1:]]).html()}</div>'


def _worst_classes(table: Contingency) -> Scoreboard:
    classes = table.classes()
    worst = np.lexsort((-classes["size"], classes["best_f"]))[:_WORST_CLASSES]
    names = ["label", "size", "best_match", "share", "best_f", "n_led"]
    return Scoreboard(
        {x: classes[x][worst] for x in names}, {"share": "higher", "best_f": "higher"}
    )


def _as_png(ax: Any) -> str:
    data = io.BytesIO()
    ax.figure.savefig(data, format="png", dpi=110)
    sys.modules["matplotlib.pyplot"].close(ax.figure)
    return f"data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}"
