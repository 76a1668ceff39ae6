"""`partiscore objects`: `match_instances` on two masks, or on two folders of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from partiscore._cli.arguments import Arguments
from partiscore._cli.gate import Outcome
from partiscore._cli.messages import CommandError, in_own_words, say
from partiscore._cli.reading.masks import pair_masks, read_mask
from partiscore._fields.objects import MaskPair, match_instances
from partiscore._measures.naming import names_among
from partiscore._partiscore import Objects
from partiscore._results.scoreboard import Scoreboard, key_columns, stacked, with_columns
from partiscore._support.progress import progress_bar


def run(arguments: Arguments) -> Outcome:
    known = [name for name, _ in Objects([]).detections()]
    with in_own_words({}):
        given = "all" if arguments.measures == ["all"] else arguments.measures
        names = names_among(given, known, "partiscore")
        gated = [names_among(x.name, known, "partiscore")[0] for x in arguments.require]
    paths = pair_masks(*arguments.files)
    with progress_bar(None, len(paths), "image") as show:
        masks = (_read_pair(*pair, partial(show, done)) for done, pair in enumerate(paths))
        if arguments.by_image:
            boards = [_score([x], pair, arguments) for x, pair in zip(masks, paths, strict=True)]
            board = stacked(boards, "image", [Path(true).name for true, _ in paths])
        else:
            board = _score(masks, arguments.files, arguments)
    say(f"read {len(paths):,} pair{'s' * (len(paths) > 1)} of masks")
    board = with_columns(board, {key: board[key] for key in (*key_columns(board), *names, *gated)})
    pairs = zip(arguments.require, gated, strict=True)
    return Outcome(
        board, [x for requirement, key in pairs for x in requirement.failures(board, key)]
    )


def _read_pair(true: str, pred: str, show: Callable[[], object]) -> MaskPair:
    show()
    pair = MaskPair(read_mask(true), read_mask(pred))
    if pair.true.shape != pair.pred.shape:
        shapes = f"{true} has shape {pair.true.shape} and {pred} {pair.pred.shape}"
        raise CommandError(f"{shapes}; they must be equal")
    for path, mask in zip((true, pred), pair, strict=True):
        if mask.dtype.kind not in "biuf" or (
            mask.dtype.kind == "f" and not np.isfinite(mask).all()
        ):
            raise CommandError(f"{path} holds something other than numbers; give each pixel an id")
    return pair


def _score(masks: Iterable[MaskPair], paths: Sequence[str], arguments: Arguments) -> Scoreboard:
    background, void = (
        [x for x in each if x is not None] for each in (arguments.background, arguments.void)
    )
    with in_own_words({"labels_true": paths[0], "labels_pred": paths[1]}):
        return match_instances(
            masks, thresholds=arguments.thresholds, background=background, void=void, progress=False
        )
