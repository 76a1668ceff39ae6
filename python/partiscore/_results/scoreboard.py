"""Scores in rows and columns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._inputs.forms import Array, as_objects, for_frames, object_array
from partiscore._inputs.order import inverse, natural_order
from partiscore._inputs.values import concatenate, narrowest
from partiscore._measures.naming import Chosen, Named
from partiscore._results import ranking
from partiscore._results.by_name import Row, Shown, key_for, short_name
from partiscore._results.ranking import GROUP
from partiscore._results.scores import Score, inferred
from partiscore._support.display import Grid, printable
from partiscore._support.errors import ArgumentError
from partiscore._support.options import LEVEL, invalid
from partiscore._support.spelling import suggestion

_MOST_SHOWN_ROWS = 30
_SHOWN_AT_EACH_END = 5

DEFAULT_MEASURES = [
    "adjusted_rand_score",
    "adjusted_mutual_info_score",
    "homogeneity_score",
    "completeness_score",
    "v_measure_score",
    "pair_precision_score",
    "pair_recall_score",
    "pair_f_score",
]


class Scoreboard(Shown[Array]):
    """A dict of NumPy columns of one length, which also takes the short names of measures as keys.

    `pandas.DataFrame`, `polars.DataFrame` and `pyarrow.table` take it as it is. It prints as a
    table.
    """

    __slots__ = ("_is_ranked", "_keys", "_scores")

    def __init__(
        self,
        columns: Mapping[str, Array],
        better: Mapping[str, Any],
        keys: Sequence[str] | None = None,
        is_ranked: bool | None = None,
    ) -> None:
        super().__init__({name: for_frames(column) for name, column in columns.items()})
        # A stored board may have only its directions, and its keys are then the first columns.
        ways = {key: x for key, x in better.items() if x is None or isinstance(x, str)}
        known = inferred(ways, list(self))
        self._scores: dict[str, Score] = {
            key: known.get(key) or (x if isinstance(x, Score) else Score(**x))
            for key, x in better.items()
        }
        groups = [key for key in list(self)[1:] if key == GROUP and key not in better]
        self._keys = [*list(self)[:1], *groups] if keys is None else list(keys)
        # Whether the rows that the first key tells apart compete with each other.
        self._is_ranked = "tp" not in better if is_ranked is None else is_ranked

    def best(self, measure: Named) -> dict[str, Any]:
        """Return the row in which a measure is best, and the first of them on a tie.

        It is an error if one prediction was scored on under 99% as many items as another. On a tie
        in the consensus index, more clusters win.

        Parameters
        ----------
        measure : str or callable
            A column of scores. Its own direction says whether higher or lower is better.

        Examples
        --------
        >>> runs = {"coarse": [0, 0, 0, 1], "fine": [0, 0, 1, 2]}
        >>> ps.compare_many([0, 0, 1, 1], runs, ["vi"]).best("vi")["prediction"]
        'fine'
        """
        key = key_of(self, measure)
        _check_one_contest(self, key)
        if error := abstention(self):
            raise error
        row = ranking.best_row(self, key, _direction(self, key))
        return Row({name: as_objects(column[row : row + 1])[0] for name, column in self.items()})

    def across_groups(
        self, measure: Named | Iterable[Named], *, confidence_level: float = 0.95
    ) -> Scoreboard:
        """Rank the predictions of a board that has groups, with every group alike.

        Groups of one item are left out, and so are those in which any prediction has no score.
        It is an error if one prediction was scored on under 99% as many items as another, in all
        or in the mean group.

        Parameters
        ----------
        measure : str, callable or list
            A column of scores. A list gives a ranking for each, under the key `measure`.
        confidence_level : float
            Between 0 and 1.

        Returns
        -------
        Scoreboard
            A row for each `prediction`, the best first: `n_groups`, its `mean`, the bounds `low`
            and `high` of Student's interval over the groups, its `mean_rank`, where 1 is best,
            and its `std` and `median`. `p_value` is that of the paired t test against the best,
            after Holm's correction over all pairs of predictions.

        Examples
        --------
        >>> runs = {"a": [0, 0, 1, 0, 0, 1], "b": [0, 1, 1, 0, 0, 1]}
        >>> board = ps.compare_many([0, 0, 1] * 2, runs, ["ari"], by=[0, 0, 0, 1, 1, 1])
        >>> board.across_groups("ari")["mean_rank"]
        array([1.25, 1.75])
        """
        LEVEL.check("across_groups", "confidence_level", confidence_level)
        if GROUP not in key_columns(self):
            way_out = "make it with compare_many(..., by=), or match_instances(..., by_image=True)"
            raise ArgumentError.of("this scoreboard", "has no groups", way_out)
        if error := abstention(self):
            raise error
        if isinstance(measure, str) or not isinstance(measure, Iterable):
            return _across_groups(self, key_of(self, measure), confidence_level)
        if not (keys := list(dict.fromkeys(key_of(self, each) for each in measure))):
            raise invalid("across_groups", "measure", "at least one column of scores", measure)
        boards = [_across_groups(self, key, confidence_level) for key in keys]
        return stacked(boards, "measure", keys, is_ranked=False)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Mapping)
            and self.keys() == other.keys()
            and all(
                np.array_equal(x, other[key], equal_nan=x.dtype.kind == "f")
                for key, x in self.items()
            )
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        scores = {key: score._asdict() for key, score in self._scores.items()}
        return type(self), (dict(self), scores, self._keys, self._is_ranked)

    def __repr__(self) -> str:
        grid = self._grid()
        return "\n".join([*grid.lines(), *filter(None, [grid.caption])])

    def _grid(self) -> Grid:
        return grid_of(self, _MOST_SHOWN_ROWS)


def board_of(
    columns: Mapping[str, Array],
    keys: Sequence[str],
    chosen: Mapping[str, Chosen],
    values: list[Array],
) -> Scoreboard:
    """Some columns, of which `keys` name the rows, and then one for each measure."""
    if taken := columns.keys() & chosen.keys():
        raise taken_key_error(taken.pop())
    scores = {key: Score.of(each) for key, each in chosen.items()}
    return Scoreboard({**columns, **dict(zip(chosen, values, strict=True))}, scores, keys, True)


def estimates_board(
    measures: Sequence[str], rows: Array, limits: tuple[float, float], level: float
) -> Scoreboard:
    """From the estimate and the two bounds of each measure."""
    detail = Score("higher", limits, is_detail=True)
    scores = {
        "estimate": Score("higher", limits, ("low", "high"), level),
        "low": detail,
        "high": detail,
    }
    columns = dict(zip(scores, rows.T.copy(), strict=True))
    return Scoreboard({"measure": np.array(measures, object), **columns}, scores, ["measure"])


def taken_key_error(key: str) -> ArgumentError:
    return ArgumentError.of(
        "measures", f"has the key {key!r}, which another column has", "rename it"
    )


def stacked(
    boards: Sequence[Scoreboard], key: str, names: Sequence[Any], is_ranked: bool = True
) -> Scoreboard:
    """The rows of several boards, with a key that names the board of each.

    If the boards compete, that key comes first. Otherwise it follows their own first key.
    """
    whole, lengths = joined(boards), [len(next(iter(board.values()))) for board in boards]
    columns = {**whole, key: narrowest(list(names)).repeat(lengths)}
    keys = [name for name in whole._keys if name != key]
    keys.insert(int(not is_ranked and rival_of(whole) is not None), key)
    in_order = {name: columns[name] for name in (*keys, *columns)}
    return Scoreboard(in_order, whole._scores, keys, is_ranked or whole._is_ranked)


def joined(boards: Sequence[Scoreboard]) -> Scoreboard:
    """The rows of several boards, in the columns that all have."""
    first = boards[0]
    shared = [name for name in first if all(dict.__contains__(board, name) for board in boards)]
    columns = {name: concatenate([np.asarray(board[name]) for board in boards]) for name in shared}
    scores = {
        name: _in_common([board._scores[name] for board in boards])
        for name in first._scores
        if name in columns
    }
    return Scoreboard(columns, scores, first._keys, first._is_ranked)


def in_natural_order(board: Scoreboard, key: str) -> Scoreboard:
    """Within each rival, the rows by one key, in which numbers in text sort as numbers."""
    if key not in key_columns(board):
        return board
    codes, values = ranking.numbered(board, [key])
    ranks = inverse(natural_order(object_array([printable(value) for (value,) in values])))
    contests = ranking.numbered(board, [x for x in key_columns(board)[:1] if x != key])[0]
    is_missing = np.array([value is None for (value,) in values])
    order = np.lexsort((ranks[codes], is_missing[codes], contests))
    return with_columns(board, {name: column[order] for name, column in board.items()})


def _in_common(scores: list[Score]) -> Score:
    if len(set(scores)) == 1:
        return scores[0]
    better = scores[0].better if len({score.better for score in scores}) == 1 else None
    return scores[0]._replace(better=better, limits=(-math.inf, math.inf), subject="")


def with_columns(
    board: Scoreboard, columns: Mapping[str, Array], scores: Mapping[str, Score] = {}
) -> Scoreboard:
    """The same kind of board, with other columns."""
    kept = {key: score for key, score in {**board._scores, **scores}.items() if key in columns}
    return Scoreboard(columns, kept, board._keys, board._is_ranked)


def scores_of(board: Scoreboard) -> Mapping[str, Score]:
    return board._scores


def key_columns(board: Scoreboard) -> list[str]:
    """The columns that name the rows."""
    return [key for key in board._keys if key in board]


def rival_of(board: Scoreboard) -> str | None:
    """The key whose values compete, if any do."""
    return next(iter(key_columns(board)), None) if board._is_ranked else None


def abstention(board: Scoreboard) -> ArgumentError | None:
    """Why no row may be called best, if one could win by abstaining."""
    return ranking.abstention(board, key_columns(board), rival_of(board))


def key_of(board: Scoreboard, measure: Any) -> str:
    """The column that a key, a short name or a function stands for."""
    if (key := key_for(measure, board.keys())) is None:
        name = getattr(measure, "__name__", measure)
        hint = suggestion(name, board) or f"; the scores are {list(board._scores)}"
        raise KeyError(f"there is no column {name!r}{hint}")
    return key


def _direction(board: Scoreboard, key: str) -> str:
    if (better := board._scores.get(key, Score(None)).better) is None:
        problem = f"is better for {key!r}"
        raise ArgumentError.of("neither way", problem, "name a similarity or a distance")
    return better


def _check_one_contest(board: Scoreboard, key: str) -> None:
    """Refuse a board whose rows differ in more than their rivals."""
    for name in key_columns(board):
        if name == GROUP:
            way_out = f"aggregate first, as in board.across_groups({key!r}).best('mean')"
            raise ArgumentError.of("this scoreboard", "has a row for each group", way_out)
        if name != rival_of(board) and len(set(board[name].tolist())) > 1:
            way_out = (
                "make it for one, as with thresholds=0.5"
                if name == "threshold"
                else f"make it for one {name}"
            )
            problem = f"has rows for several values of {name!r}, which do not compete"
            raise ArgumentError.of("this scoreboard", problem, way_out)


def _across_groups(board: Scoreboard, key: str, level: float) -> Scoreboard:
    better, limits, rival = _direction(board, key), board._scores[key].limits, rival_of(board)
    parts = []
    for own, names, scores in ranking.by_group(board, key_columns(board), rival, key):
        if not scores.size:
            problem = f"of two or more items has a value of {key!r} for every prediction"
            raise ArgumentError.of("no group", problem, "leave some out")
        is_lower = better == "lower"
        found = dict(_partiscore.across_groups(scores.ravel(), names.size, is_lower, limits, level))
        order = np.argsort(found["mean"] if is_lower else -found["mean"], kind="stable")
        columns = {} if rival is None else {rival: names}
        columns |= {name: narrowest([value] * names.size) for name, value in own.items()}
        columns |= {"n_groups": np.full(names.size, len(scores)), **found}
        parts.append({name: column[order] for name, column in columns.items()})
    detail = Score(better, limits, subject=key, is_detail=True)
    described = {
        "mean": Score(better, limits, ("low", "high"), level, subject=key),
        **dict.fromkeys(["low", "high", "median"], detail),
        "mean_rank": Score("lower", is_detail=True),
        **dict.fromkeys(["std", "p_value"], Score(None, is_detail=True)),
    }
    joined = {name: concatenate([part[name] for part in parts]) for name in parts[0]}
    keys = [name for name in key_columns(board) if name != GROUP]
    return Scoreboard(joined, described, keys, board._is_ranked)


def grid_of(board: Scoreboard, most_rows: float) -> Grid:
    n_rows = max(map(len, board.values()), default=0)
    is_long, columns = n_rows > most_rows, []
    for key, values in board.items():
        short = short_name(key)
        parts = [values[:_SHOWN_AT_EACH_END], values[-_SHOWN_AT_EACH_END:]] if is_long else [values]
        is_score = key in board._scores and values.dtype.kind == "f"
        form = ".4f" if is_score else f".{_digits(parts) if key in board._keys else 6}g"
        head, *tail = ([_cell(x, form) for x in as_objects(part)] for part in parts)
        columns.append(
            [key if short in set(board) else short, *head, *(["...", *tail[0]] if tail else [])]
        )
    is_number = [values.dtype.kind in "iuf" for values in board.values()]
    return Grid(list(zip(*columns, strict=True)), is_number, f"{n_rows:,} rows" if is_long else "")


def _digits(parts: list[Array]) -> int:
    """Enough to tell apart the rows that these values name."""
    distinct = {x for part in parts for x in as_objects(part) if isinstance(x, float) and x == x}
    return next(
        (n for n in range(6, 17) if len({f"{x:.{n}g}" for x in distinct}) == len(distinct)), 17
    )


def _cell(value: object, form: str) -> str:
    if isinstance(value, float):
        return format(value, form)
    return printable(value)
