"""Scores in rows and columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from partiscore import _partiscore
from partiscore._inputs.forms import Array, as_objects, object_array
from partiscore._inputs.values import concatenate, narrowest
from partiscore._measures.naming import ALIASES, Chosen, Named, find
from partiscore._results.by_name import ByName, Shown, long_name
from partiscore._support.display import Grid
from partiscore._support.options import LEVEL
from partiscore._support.spelling import suggestion

_MOST_SHOWN_ROWS = 30
_SHOWN_AT_EACH_END = 5
_SHORT_NAMES = {name: short for short, name in ALIASES.items()}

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

    __slots__ = ("_better", "_keys")

    def __init__(
        self,
        columns: Mapping[str, Array],
        better: Mapping[str, str | None],
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(columns)
        self._better = dict(better)
        # Boards that were stored without their keys have them in front.
        is_grouped = "group" in list(self)[1:] and "group" not in better
        self._keys = [*list(self)[:1], *["group"] * is_grouped] if keys is None else list(keys)

    def best(self, measure: Named) -> dict[str, Any]:
        """Return the row in which a measure is best, and the first of them on a tie.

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
        row = best_row(self, key_of(self, measure))
        return ByName({name: as_objects(column[row : row + 1])[0] for name, column in self.items()})

    def across_groups(self, measure: Named, *, confidence_level: float = 0.95) -> Scoreboard:
        """Rank the predictions of a board that was made with `by=`, with every group alike.

        Groups in which any prediction has no score are left out.

        Parameters
        ----------
        measure : str or callable
            A column of scores.
        confidence_level : float
            Between 0 and 1.

        Returns
        -------
        Scoreboard
            A row for each `prediction`, the best first: `n_groups`, its `mean`, the bounds `low`
            and `high` of Student's interval over the groups, and its `mean_rank`, where 1 is best.

        Examples
        --------
        >>> runs = {"a": [0, 0, 1, 0, 0, 1], "b": [0, 1, 1, 0, 0, 1]}
        >>> board = ps.compare_many([0, 0, 1] * 2, runs, ["ari"], by=[0, 0, 0, 1, 1, 1])
        >>> board.across_groups("ari")["mean_rank"]
        array([1.25, 1.75])
        """
        LEVEL.check("across_groups", "confidence_level", confidence_level)
        if key_columns(self) != ["prediction", "group"]:
            raise ValueError("this scoreboard has no groups; make it with compare_many(..., by=)")
        key = key_of(self, measure)
        better, (names, scores) = _direction(self, key), _by_group(self, key)
        if not (scores := scores[~np.isnan(scores).any(1)]).size:
            raise ValueError(
                f"no group has a value of {key!r} for every prediction; leave some out"
            )
        is_lower = better == "lower"
        found = dict(
            _partiscore.across_groups(scores.ravel(), names.size, is_lower, confidence_level)
        )
        order = np.argsort(found["mean"] if is_lower else -found["mean"], kind="stable")
        columns = {"prediction": names, "n_groups": np.full(names.size, len(scores)), **found}
        ways = {"mean": better, "low": better, "high": better, "mean_rank": "lower"}
        return Scoreboard({name: column[order] for name, column in columns.items()}, ways)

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
        return type(self), (dict(self), self._better, self._keys)

    def __repr__(self) -> str:
        grid = self._grid()
        return "\n".join([*grid.lines(), *filter(None, [grid.caption])])

    def _grid(self) -> Grid:
        return grid_of(self, _MOST_SHOWN_ROWS)


def board_of(
    columns: Mapping[str, Array], chosen: Mapping[str, Chosen], scores: list[Array]
) -> Scoreboard:
    """The columns that name the rows, and then one for each measure."""
    if taken := columns.keys() & chosen.keys():
        raise ValueError(
            f"measures has the key {taken.pop()!r}, which another column has; rename it"
        )
    better = {key: each.entry.better for key, each in chosen.items()}
    return Scoreboard({**columns, **dict(zip(chosen, scores, strict=True))}, better)


def stacked(boards: Sequence[Scoreboard], key: str, names: Sequence[Any]) -> Scoreboard:
    """The rows of several boards, with a first column that names the board of each."""
    first, lengths = boards[0], [len(next(iter(board.values()))) for board in boards]
    shared = [name for name in first if name != key and all(name in board for board in boards)]
    columns = {name: concatenate([board[name] for board in boards]) for name in shared}
    keys = [key, *(name for name in first._keys if name != key)]
    return Scoreboard({key: object_array(names).repeat(lengths), **columns}, first._better, keys)


def with_columns(board: Scoreboard, columns: Mapping[str, Array]) -> Scoreboard:
    """The same kind of board, with other columns. One that is new counts as a score."""
    better = {
        key: board._better.get(key) for key in columns if key in board._better or key not in board
    }
    return Scoreboard(columns, better, board._keys)


def directions(board: Scoreboard) -> Mapping[str, str | None]:
    """Which way is better, for each column of scores."""
    return board._better


def key_columns(board: Scoreboard) -> list[str]:
    """The columns that name the rows."""
    return [key for key in board._keys if key in board]


def key_of(board: Scoreboard, measure: Any) -> str:
    """The column that a key, a short name or a function stands for."""
    if isinstance(measure, str) and measure in set(board):
        return measure
    key = entry.name if (entry := find(measure)) else long_name(measure)
    if key not in board:
        hint = suggestion(key, board)
        raise KeyError(
            f"there is no column {key!r}{hint or f'; the scores are {list(directions(board))}'}"
        )
    return str(key)


def _direction(board: Scoreboard, key: str) -> str:
    if (better := directions(board).get(key)) is None:
        raise ValueError(f"neither way is better for {key!r}; name a similarity or a distance")
    return better


def _by_group(board: Scoreboard, key: str) -> tuple[Array, Array]:
    """The predictions, and their scores with a row for each group."""
    rows: dict[Any, int] = {}
    cols: dict[tuple[Any, int], int] = {}
    repeats, places = Counter[tuple[Any, Any]](), []
    for pair in zip(as_objects(board["prediction"]), as_objects(board["group"]), strict=True):
        # Two columns of a frame may have one name.
        repeats[pair] += 1
        places.append(
            (
                rows.setdefault(pair[1], len(rows)),
                cols.setdefault((pair[0], repeats[pair]), len(cols)),
            )
        )
    scores = np.full((len(rows), len(cols)), np.nan)
    scores[tuple(np.array(places, int).reshape(-1, 2).T)] = board[key]
    return narrowest([name for name, _ in cols]), scores


def best_row(board: Scoreboard, key: str) -> int:
    if "group" in key_columns(board):
        raise ValueError(
            "this scoreboard has a row for each group, so aggregate first, as in "
            f"board.across_groups({key!r}).best('mean')"
        )
    better = _direction(board, key)
    if np.isnan(board[key]).all():
        raise ValueError(f"no row has a value of {key!r}, so none is best")
    return int(np.nanargmax(board[key]) if better == "higher" else np.nanargmin(board[key]))


def grid_of(board: Scoreboard, most_rows: float) -> Grid:
    n_rows = max(map(len, board.values()), default=0)
    is_long, columns = n_rows > most_rows, []
    for key, values in board.items():
        short = short_name(key)
        parts = [values[:_SHOWN_AT_EACH_END], values[-_SHOWN_AT_EACH_END:]] if is_long else [values]
        is_score = key in directions(board) and values.dtype.kind == "f"
        form = ".4f" if is_score else f".{_digits(parts) if key in board._keys else 6}g"
        head, *tail = ([_cell(x, form) for x in as_objects(part)] for part in parts)
        columns.append(
            [key if short in set(board) else short, *head, *(["...", *tail[0]] if tail else [])]
        )
    is_number = [values.dtype.kind in "iuf" for values in board.values()]
    return Grid(list(zip(*columns, strict=True)), is_number, f"{n_rows:,} rows" if is_long else "")


def short_name(key: str) -> str:
    """Also of a column that belongs to a measure, such as its deviation."""
    name, _, end = key.rpartition("_")
    return f"{_SHORT_NAMES[name]}_{end}" if name in _SHORT_NAMES else _SHORT_NAMES.get(key, key)


def _digits(parts: list[Array]) -> int:
    """Enough to tell apart the rows that these values name."""
    distinct = {x for part in parts for x in as_objects(part) if isinstance(x, float) and x == x}
    return next(
        (n for n in range(6, 17) if len({f"{x:.{n}g}" for x in distinct}) == len(distinct)), 17
    )


def _cell(value: object, form: str) -> str:
    if isinstance(value, float):
        return format(value, form)
    return " ".join(str(value).split())
