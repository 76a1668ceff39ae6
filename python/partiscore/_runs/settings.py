"""Which setting is best, once its seeds are averaged?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np

from partiscore._counting.items import encode_each, read_items
from partiscore._inputs.request import Request, Sources
from partiscore._inputs.runs import read_runs
from partiscore._inputs.values import narrowest
from partiscore._measures.naming import Measures, choose_all
from partiscore._results.scoreboard import Scoreboard, taken_key_error
from partiscore._results.scores import Score
from partiscore._runs.pairwise import pair_scores, similarity
from partiscore._scoring.many import score_predictions
from partiscore._support.aliases import Data, Labels
from partiscore._support.errors import InvalidParameterError
from partiscore._support.keywords import Options, checks_keywords
from partiscore._support.kinds import is_pandas_frame
from partiscore._support.options import invalid
from partiscore._support.progress import progress_bar

_FUNCTION = "compare_settings"
_OF_THE_INDEX = {"noise_pred", "ignore_pred", "missing", "missing_pred", "align", "image"}
_MEASURES = ["adjusted_rand_score", "adjusted_mutual_info_score"]


@checks_keywords(Options)
def compare_settings(
    runs: Any,
    labels_true: Labels | None = None,
    measures: Measures = None,
    *,
    data: Data = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Scoreboard:
    """Score each setting of a clusterer over all of its runs.

    Read more in [What do my runs agree on?](consensus.md)

    Parameters
    ----------
    runs : mapping or data frame
        The runs of each setting, each as for `pairwise_scores`; or a pandas frame whose columns
        have two levels, the setting and the seed.
    labels_true : array-like or dict, optional
        The truth, if there is one.
    measures : list, dict or "all", optional
        As for `compare`, against the truth. The default is ARI and AMI.
    data : data frame, optional
        A frame or an `AnnData`. The truth is then the name of a column, and the runs of each
        setting are names or patterns.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`. All that concern the runs apply to the consensus index too, which
        drops gaps by default. A -1 in a run needs `noise_pred` or `ignore_pred`.

    Returns
    -------
    Scoreboard
        A row for each `setting`: `n_runs`; their mean `n_samples`; their mean `n_clusters`, noise
        aside; and their `consensus_index`, which is NaN for one run or if all are trivial. With a
        truth, also each measure's mean, and its sample standard deviation as `<key>_std`.

    See Also
    --------
    consensus_labels : One clustering from the runs of the best setting.

    Examples
    --------
    >>> runs = {0.5: [[0, 0, 1, 1], [1, 1, 0, 0]], 2.0: [[0, 0, 1, 2], [0, 1, 2, 2]]}
    >>> ps.compare_settings(runs, ["a", "a", "b", "b"], ["ari"])
    setting  n_runs  n_samples  n_clusters  consensus_index     ari  ari_std
        0.5       2          4           2           1.0000  1.0000   0.0000
          2       2          4           3          -0.2000  0.5714   0.0000
    """
    unused = [*options.keys() - _OF_THE_INDEX, *([] if measures is None else ["measures"])]
    if labels_true is None and unused:
        way_out = "pass a truth, or leave it out"
        raise InvalidParameterError.of(unused[0], "needs labels_true", way_out)
    chosen, settings = choose_all(measures, _FUNCTION, _MEASURES), _settings_of(runs)
    rules = {name: value for name, value in options.items() if name in _OF_THE_INDEX}
    taken, rows, boards = [labels_true, options.get("sample_weight")], [], []
    with progress_bar(progress, len(settings), "setting") as report:
        for setting, own in settings.items():
            named = read_runs(own, _FUNCTION, f"runs[{setting!r}]", data, taken).sources
            rows.append(_agreement(named, {"missing": "drop", **rules, "data": data}))
            if labels_true is not None:
                sources = {"labels_true": labels_true, **named}
                request = Request.of(sources, {**options, "data": data}, _FUNCTION)
                boards.append(score_predictions(request, list(named), chosen, measures))
            report(len(rows))
    names = ["n_runs", "n_samples", "n_clusters", "consensus_index"]
    columns = {"setting": narrowest(list(settings))}
    columns |= dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
    if boards:
        columns["n_samples"] = np.array([board["n_samples"].mean() for board in boards])
    scores = {"consensus_index": Score("higher", (-np.inf, 1.0))}
    for key in (key for key in chosen if boards and all(key in board for board in boards)):
        if key in columns or f"{key}_std" in chosen:
            raise taken_key_error(key)
        columns[key] = np.array([board[key].mean() for board in boards])
        deviations = (x[key].std(ddof=1) if x[key].size > 1 else np.nan for x in boards)
        columns[f"{key}_std"] = np.fromiter(deviations, float)
        scores[key] = Score.of(chosen[key])._replace(deviation=f"{key}_std")
        scores[f"{key}_std"] = Score(None, is_detail=True)
    return Scoreboard(columns, scores, ["setting"])


def _settings_of(runs: Any) -> Mapping[Any, Any]:
    if is_pandas_frame(runs) and runs.columns.nlevels == 2:
        settings = dict.fromkeys(runs.columns.get_level_values(0).tolist())
        runs = {setting: runs.xs(setting, axis=1, level=0) for setting in settings}
    if not isinstance(runs, Mapping) or not runs:
        rule = "a dict of each setting's runs, or a frame whose columns are (setting, seed)"
        raise invalid(_FUNCTION, "runs", rule, runs)
    return runs


def _agreement(named: Sources, options: Mapping[str, Any]) -> tuple[int, float, float, float]:
    """The number of runs, their mean numbers of items and clusters, and their consensus index."""
    request = Request.of(named, options, _FUNCTION, sides=("_pred", "_pred"), needs_rule=True)
    encoded = encode_each(read_items(request))
    counts, are_trivial = zip(*(run.clusters() for run in encoded), strict=True)
    index = np.nan
    if len(encoded) > 1 and not all(are_trivial):
        formula = similarity(None, {}, _FUNCTION)
        index = pair_scores([run.labels for run in encoded], formula).mean()
    n_samples = float(np.mean([run.n_labelled() for run in encoded]))
    return len(encoded), n_samples, float(np.mean(counts)), index
