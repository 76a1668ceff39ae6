"""`--report`: one page to send to a colleague, which needs no network and no script."""

from __future__ import annotations

import base64
import html
import io
import math
import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

import partiscore as ps
from partiscore._cli.arguments import Arguments
from partiscore._cli.messages import counted
from partiscore._cli.output import written_aside
from partiscore._cli.reading.tables import Paired
from partiscore._results.by_name import short_name
from partiscore._results.scoreboard import grid_of, scores_of, with_columns
from partiscore._support.display import printable
from partiscore._support.errors import ArgumentError
from partiscore._support.extras import require
from partiscore._table.contingency import describe

_WORST_CLASSES, _LARGEST_OVERLAPS = 10, 200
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


def start_report(arguments: Arguments) -> None:
    """Before any work is done. Matplotlib would not even load under a backend that it lacks."""
    if arguments.report is not None:
        os.environ.pop("MPLBACKEND", None)
        require("matplotlib", "plot", "--report").use("agg")


def text(tag: str, words: str) -> str:
    return f"<{tag}>{html.escape(printable(words))}</{tag}>"


def table(board: ps.Scoreboard, rows: Any = slice(None)) -> str:
    shown = with_columns(board, {key: column[rows] for key, column in board.items()})
    return f'<div class="wide">{grid_of(shown, math.inf).html()}</div>'


def picture(ax: Any, description: str) -> str:
    data = io.BytesIO()
    ax.figure.savefig(data, format="png", dpi=110)
    sys.modules["matplotlib.pyplot"].close(ax.figure)
    source = f"data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}"
    return f'<figure><img alt="{html.escape(printable(description))}" src="{source}"></figure>'


def write_page(path: str, title: str, parts: Sequence[str]) -> None:
    page = (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{text('title', f'partiscore: {title}')}<style>{_STYLE}</style></head><body>"
        f"{text('h1', title)}{''.join(parts)}{text('footer', f'partiscore {ps.__version__}')}"
        "</body></html>"
    )
    with written_aside(path) as aside:
        aside.write_text(page, "utf-8")


def write_table_report(
    arguments: Arguments, what_was_read: str, tables: Sequence[Paired], board: ps.Scoreboard
) -> None:
    scores = scores_of(board)
    key = next((name for name in scores if scores[name].better), next(iter(scores)))
    sign = 1 if scores[key].better == "lower" else -1
    parts, name = _ranking(board, key, sign)
    holder = next(each for each in tables if name in each.predictions)
    groups, subject, group = dict(holder.groups(name)), name, None
    if holder.by:
        # A cluster's id means nothing outside its group, so the pictures show one group.
        rows = np.flatnonzero((board["prediction"] == name) & (board["n_samples"] > 0))
        group = board["group"].item(rows[np.nan_to_num(sign * board[key][rows]).argmax()])
        subject = f"{name} in its worst group, {printable(group)}"
    truth = holder.columns["true"].name
    parts += _details(ps.Contingency(**groups[group]), truth, name, subject)
    title = f"{truth} against {counted(sum(len(x.predictions) for x in tables), 'prediction')}"
    source = text("p", f"From {', '.join(arguments.files)}, partiscore {what_was_read}.")
    write_page(str(arguments.report), title, [source, *parts])


def _ranking(board: ps.Scoreboard, key: str, sign: int) -> tuple[list[str], str]:
    """The part of the page that ranks the predictions, and the one to look at."""
    is_grouped = "group" in board
    try:
        if is_grouped:
            ranked = board.across_groups(key)
            best = ranked.best("mean")["prediction"]
        else:
            best = board.best(key)["prediction"]
    except ArgumentError as error:
        reason = text("p", f"No prediction is called best: {error.argument} {error.problem}.")
        fullest = board["prediction"][board["n_samples"].argmax()]
        return [text("h2", "The scores"), reason, table(board)], fullest
    parts = [text("h2", f"The scores, ranked by {short_name(key)}")]
    if not is_grouped:
        order = np.argsort(sign * board[key], kind="stable")
        return [*parts, text("p", f"The best prediction is {best}."), table(board, order)], best
    verdict = text("p", f"The best prediction is {best}, by its mean over the groups.")
    return [
        *parts,
        verdict,
        table(ranked),
        text("h2", "The scores in each group"),
        table(board),
    ], best


def _details(counts: ps.Contingency, truth: str, name: str, subject: str) -> list[str]:
    from partiscore._plots.flow import flow_of_table

    classes, overlaps = counts.classes(), counts.overlaps()
    worst = np.lexsort((-classes["size"], classes["best_f"]))[:_WORST_CLASSES]
    shown = {
        key: classes[key] for key in ("label", "size", "best_match", "share", "best_f", "n_led")
    }
    largest = {key: overlaps[key] for key in ("true", "pred", "count")}
    return [
        text("h2", f"From the classes to {subject}"),
        text("p", "Each ribbon holds the items of one class that went to one cluster."),
        picture(flow_of_table(counts, [truth, name]), "Ribbons from the classes to the clusters"),
        text("h2", "The table"),
        text("p", f"The items of each class in each cluster: {describe(counts)}."),
        picture(ps.plot.contingency(counts), "The items of each class in each cluster"),
        text("p", "These are its largest cells, with their names in full."),
        table(ps.Scoreboard(largest, {}), slice(_LARGEST_OVERLAPS)),
        text("h2", "The classes that fared worst"),
        text(
            "p",
            "share is the part of a class that lies in its best match, and best_f is 1 only if a "
            "cluster holds that class and nothing else. A class whose n_led is 0 is lost: it is "
            "the largest class in no cluster.",
        ),
        table(ps.Scoreboard(shown, {"share": "higher", "best_f": "higher"}), worst),
    ]
