"""Which setting is best, once its seeds are averaged?"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from partiscore._counting.items import encode_each
from partiscore._inputs.columns import read_columns
from partiscore._inputs.request import Request, Sources
from partiscore._inputs.runs import several_runs
from partiscore._inputs.values import narrowest
from partiscore._measures.naming import Measures, choose_all
from partiscore._results.scoreboard import Scoreboard
from partiscore._runs.pairwise import pair_scores, similarity
from partiscore._scoring.many import score_predictions
from partiscore._support.aliases import Labels
from partiscore._support.errors import InvalidParameterError
from partiscore._support.keywords import Options, Unpack, checks_keywords
from partiscore._support.kinds import is_pandas_frame
from partiscore._support.options import invalid
from partiscore._support.progress import progress_bar

_FUNCTION = "compare_settings"
_MEASURES = ["adjusted_rand_score", "adjusted_mutual_info_score"]


@checks_keywords(Options)
def compare_settings(
    runs: Any,
    labels_true: Labels | None = None,
    measures: Measures = None,
    *,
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
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.
    **options
        As for `Contingency`. `noise_pred`, `ignore_pred` and `align` apply to the consensus index
        too.

    Returns
    -------
    Scoreboard
        A row for each `setting`: `n_runs`; their mean `n_clusters`, noise aside; and their
        `consensus_index`, which is NaN for one run or if all are trivial. With a truth, also each
        measure's mean, and its sample standard deviation as `<key>_std`.

    See Also
    --------
    consensus_labels : One clustering from the runs of the best setting.

    Examples
    --------
    >>> runs = {0.5: [[0, 0, 1, 1], [1, 1, 0, 0]], 2.0: [[0, 0, 1, 2], [0, 1, 2, 2]]}
    >>> ps.compare_settings(runs, ["a", "a", "b", "b"], ["ari"])
    setting  n_runs  n_clusters  consensus_index     ari  ari_std
        0.5       2           2           1.0000  1.0000   0.0000
          2       2           3          -0.2000  0.5714   0.0000
    """
    of_index = {"noise_pred", "ignore_pred", "align"}
    if labels_true is None and (
        unused := [*options.keys() - of_index, *["measures"] * (measures is not None)]
    ):
        raise InvalidParameterError.of(
            unused[0], "needs labels_true", "pass a truth, or leave it out"
        )
    chosen, settings = choose_all(measures, _FUNCTION, _MEASURES), _settings_of(runs)
    rules = {name: value for name, value in options.items() if name in of_index}
    rows, scores = [], []
    with progress_bar(progress, len(settings), "setting") as report:
        for setting, own in settings.items():
            named = several_runs(own, _FUNCTION, f"runs[{setting!r}]").sources
            rows.append(_agreement(named, {**rules, "missing": "drop"}))
            if labels_true is not None:
                request = Request.of({"labels_true": labels_true, **named}, options, _FUNCTION)
                scores.append(score_predictions(request, list(named), chosen, measures))
            report(len(rows))
    n_runs, n_clusters, index = map(np.array, zip(*rows, strict=True))
    columns = {"setting": narrowest(list(settings)), "n_runs": n_runs, "n_clusters": n_clusters}
    summaries = {"consensus_index": index}
    better: dict[str, str | None] = {"consensus_index": "higher"}
    for key in (key for key in chosen if scores and all(key in board for board in scores)):
        if key in columns or key in summaries or f"{key}_std" in chosen:
            raise ValueError(f"measures has the key {key!r}, which another column has; rename it")
        summaries[key] = np.array([board[key].mean() for board in scores])
        deviations = (x[key].std(ddof=1) if x[key].size > 1 else np.nan for x in scores)
        summaries[f"{key}_std"] = np.fromiter(deviations, float)
        better |= {key: chosen[key].entry.better, f"{key}_std": None}
    return Scoreboard({**columns, **summaries}, better)


def _settings_of(runs: Any) -> Mapping[Any, Any]:
    if is_pandas_frame(runs) and runs.columns.nlevels == 2:
        settings = dict.fromkeys(runs.columns.get_level_values(0).tolist())
        runs = {setting: runs.xs(setting, axis=1, level=0) for setting in settings}
    if not isinstance(runs, Mapping) or not runs:
        rule = "a dict of each setting's runs, or a frame whose columns are (setting, seed)"
        raise invalid(_FUNCTION, "runs", rule, runs)
    return runs


def _agreement(named: Sources, options: Mapping[str, Any]) -> tuple[int, float, float]:
    """The number of runs, their mean number of clusters, and their consensus index."""
    request = Request.of(named, options, _FUNCTION, sides=("_pred", "_pred"))
    encoded = encode_each(read_columns(request))
    counts, are_trivial = zip(*(run.clusters() for run in encoded), strict=True)
    index = np.nan
    if len(encoded) > 1 and not all(are_trivial):
        formula = similarity(None, {}, _FUNCTION)
        index = pair_scores([run.labels for run in encoded], formula).mean()
    return len(encoded), float(np.mean(counts)), index
