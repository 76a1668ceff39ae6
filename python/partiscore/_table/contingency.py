"""The public table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Unpack

from numpy.typing import NDArray

from partiscore._counting.dispatch import count
from partiscore._counting.labelled import LabelledTable
from partiscore._counting.matrix import count_matrix
from partiscore._counting.sums import Sum, are_equal, stack
from partiscore._counting.tables import count_plain
from partiscore._inputs.contract import no_items_error
from partiscore._inputs.groups import read_groups
from partiscore._inputs.join import is_keyed
from partiscore._inputs.order import gather
from partiscore._inputs.request import WITH_OPTIONS, Advice, Request
from partiscore._partiscore import Table
from partiscore._support.aliases import Data, LabelOrList, Labels, Weights
from partiscore._support.display import Grid
from partiscore._support.errors import InvalidParameterError
from partiscore._support.extras import require
from partiscore._support.keywords import Align, Missing, Options, checks_keywords
from partiscore._support.kinds import is_dask_column
from partiscore._support.options import invalid
from partiscore._table.layout import Layout
from partiscore._table.storage import from_state, to_state

_MOST_SHOWN_LINES = 30

_DEFAULTS = {"missing": "raise", "image": False}
"""Of the options whose default is not None."""


class CellCounts(NamedTuple):
    """The true label, the predicted label and the count of each non-zero cell."""

    true: NDArray[Any]
    pred: NDArray[Any]
    counts: NDArray[Any]


class Contingency:
    """How many items have each pair of labels: an immutable, sparse table.

    Every measure takes a table in place of the labels, so the labels are counted once. Tables add
    by label, compare with `==`, and can be pickled.

    Read more in [Inputs](inputs.md).

    Parameters
    ----------
    labels_true, labels_pred : array-like, dict or sequence of sets
        The labels of the same items, in any equal shapes, or the members of each cluster.
    data : data frame, optional
        A frame, an `AnnData`, a dict of columns, or a table in DuckDB, Spark or Ibis. The labels
        and `sample_weight` are then names of its columns.
    missing : {"raise", "drop", "label", "singletons"}
        What becomes of items labelled None, NaN, NaT, NA, null or masked.
    missing_true, missing_pred : the same, optional
        The rule for one side, in place of `missing`.
    ignore_true, ignore_pred : label or list of labels, optional
        Items with these labels are left out.
    noise_true, noise_pred : label or list of labels, optional
        Each item with one of these labels is a cluster of its own.
    align : {"position", "id"}, optional
        How items are paired. Dicts are joined by id. Series whose indexes differ need a choice.
    sample_weight : array-like or dict, optional
        Finite, non-negative frequencies: a weight of 3 counts as three items.
    image : bool
        Every entry is an item, even in nested lists, or in an array that has a short axis or is
        one-hot. Those are otherwise refused.
    progress : bool, optional
        Show a bar. By default, one appears on long work in a terminal or notebook.

    Examples
    --------
    >>> table = ps.Contingency(["a", "a", "b", None], [1, 2, 2, 2], missing="drop")
    >>> table.to_dense()
    array([[1, 1],
           [0, 1]])
    >>> table.n_dropped
    1
    """

    __slots__ = ("__weakref__", "_laid_out", "_sum")

    @checks_keywords()
    def __init__(
        self,
        labels_true: Labels,
        labels_pred: Labels,
        *,
        data: Data = None,
        missing: Missing = "raise",
        missing_true: Missing | None = None,
        missing_pred: Missing | None = None,
        ignore_true: LabelOrList = None,
        ignore_pred: LabelOrList = None,
        noise_true: LabelOrList = None,
        noise_pred: LabelOrList = None,
        align: Align = None,
        sample_weight: Weights = None,
        image: bool = False,
        progress: bool | None = None,
    ) -> None:
        options = Options(
            missing=missing,
            missing_true=missing_true,
            missing_pred=missing_pred,
            ignore_true=ignore_true,
            ignore_pred=ignore_pred,
            noise_true=noise_true,
            noise_pred=noise_pred,
            align=align,
            sample_weight=sample_weight,
            image=image,
        )
        settings = {**options, "progress": progress, "data": data}
        is_plain = all(value is _DEFAULTS.get(name) for name, value in settings.items())
        counted = count_plain(labels_true, labels_pred) if is_plain else None
        self._hold(counted or count_two(labels_true, labels_pred, settings))

    @classmethod
    @checks_keywords(Options)
    def from_counts(
        cls,
        true: Any,
        pred: Any,
        counts: Any,
        *,
        data: Data = None,
        progress: bool | None = None,
        **options: Unpack[Options],
    ) -> Contingency:
        """Make a table from the rows of a `GROUP BY`. Repeated pairs add up.

        Parameters
        ----------
        true, pred, counts : array-like
            The two labels and the number of items of each row.
        data, progress, **options
            As for `Contingency`, except `sample_weight`.

        Examples
        --------
        >>> ps.Contingency.from_counts(["a", "b", "a"], [0, 1, 0], [2, 5, 1]).to_dense()
        array([[3, 0],
               [0, 5]])
        """
        if counts is None or options.get("sample_weight") is not None:
            problem = "takes its weights as counts, and no sample_weight beside them"
            way_out = "multiply the counts by the weights"
            raise InvalidParameterError.of("from_counts", problem, way_out)
        has_ids = any(is_keyed(each) or is_dask_column(each) for each in (true, pred, counts))
        if options.get("align") == "id" and not has_ids:
            options["align"] = None  # the rows of a table that was joined by id are already paired
        settings = {**options, "sample_weight": counts, "progress": progress, "data": data}
        request = Request.of({"true": true, "pred": pred}, settings, weights_name="counts")
        return wrap(count(request), cls)

    @classmethod
    def from_matrix(cls, matrix: Any) -> Contingency:
        """Make a table from a matrix of counts. Empty rows and columns are left out.

        Parameters
        ----------
        matrix : nested lists, array, SciPy sparse matrix or pandas crosstab
            Classes as rows and clusters as columns. They are labelled by position, or by a
            crosstab's own labels.

        Examples
        --------
        >>> ps.purity_score(ps.Contingency.from_matrix([[3, 1], [0, 4]]))
        0.875
        """
        return wrap(count_matrix(matrix, "matrix"), cls)

    @classmethod
    @checks_keywords(Options)
    def from_groups(cls, true_sets: Any, pred_sets: Any, **options: Unpack[Options]) -> Contingency:
        """Make a table from the members of each cluster.

        Parameters
        ----------
        true_sets, pred_sets : list or dict of collections
            The ids in each group, which is labelled by its position or its key. An id that only
            one side has is a missing label on the other.
        **options
            As for `Contingency`.

        Examples
        --------
        >>> ps.Contingency.from_groups([{"x", "y"}, {"z"}], [{"x"}, {"y", "z"}]).to_dense()
        array([[1, 1],
               [0, 1]])
        """
        given = {"true_sets": true_sets, "pred_sets": pred_sets}
        groups = {name: read_groups(sets, name) for name, sets in given.items()}
        return wrap(count(Request.of(groups, options)), cls)

    @classmethod
    def stack(cls, tables: Iterable[Contingency]) -> Contingency:
        """Put tables on the diagonal, for images or documents whose ids mean nothing across them.

        Adding such tables would merge object 1 of each image into one object.

        Parameters
        ----------
        tables : iterable of Contingency
            The parts. Each label becomes `(position, label)`.

        Examples
        --------
        >>> parts = [ps.Contingency([1, 1], [1, 1]), ps.Contingency([1, 1], [2, 2])]
        >>> ps.Contingency.stack(parts).true_labels.tolist()
        [(0, 1), (1, 1)]
        """
        parts = list(tables) if isinstance(tables, Iterable) else [None]
        labelled = [part._labelled for part in parts if isinstance(part, Contingency)]
        if len(labelled) < len(parts):
            raise invalid("stack", "tables", "an iterable of Contingency tables", tables)
        return wrap(stack(labelled or [cls([], [])._labelled]), cls)

    @property
    def n_samples(self) -> float:
        """The total of the table: an `int`, or a `float` for a table of fractions."""
        return self._amount(self._labelled.table.total)

    @property
    def n_dropped(self) -> float:
        """How many items, by weight, the options left out."""
        return self._amount(self._labelled.dropped)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of classes and clusters."""
        return self._layout.shape

    @property
    def true_labels(self) -> NDArray[Any]:
        """The label of each row: by category or sorted, then `None`, then the singletons."""
        return self._layout.labels[0].view()

    @property
    def pred_labels(self) -> NDArray[Any]:
        """The label of each column, in the same kind of order."""
        return self._layout.labels[1].view()

    def to_dense(self) -> NDArray[Any]:
        """Return the counts as an array, or raise `MemoryError` if that is too large."""
        return self._layout.dense(self._layout.dtype, "to_sparse(), or sparse=True")

    def to_sparse(self) -> Any:
        """Return the counts as a `scipy.sparse.csr_array`."""
        sparse = require("scipy.sparse", "sparse", "to_sparse")
        return self._layout.sparse(sparse.csr_array, self._layout.dtype)

    def to_counts(self) -> CellCounts:
        """Return the arrays `(true, pred, counts)` of the non-zero cells, row by row."""
        rows, cols, counts = self._layout.cells
        return CellCounts(
            gather(self.true_labels, rows), gather(self.pred_labels, cols), counts.copy()
        )

    def classes(self) -> dict[str, NDArray[Any]]:
        """Show how each true class was split.

        Returns
        -------
        dict of arrays
            `label`; `size`; `best_match`, the first of the clusters that hold most of it;
            `overlap` with that cluster; and `entropy`, its part of H(P|T) in nats. `share` is
            the overlap over its own size, and `share_of_match` over the cluster's. `best_f` is its
            best F-measure with any cluster. `n_led` counts the clusters whose best match it is: a
            class that leads none is lost.

        Examples
        --------
        >>> ps.Contingency(["a", "a", "a", "b"], [1, 2, 2, 3]).classes()["best_match"]
        array([2, 3])
        """
        return self._layout.summary(0)

    def clusters(self) -> dict[str, NDArray[Any]]:
        """Show what each predicted cluster merged: as `classes`, with parts of H(T|P)."""
        return self._layout.summary(1)

    def overlaps(self) -> dict[str, NDArray[Any]]:
        """List every class and cluster that share items, with the largest count first.

        Returns
        -------
        dict of arrays
            The labels `true` and `pred`; their `count`; its `share_of_class` and its
            `share_of_cluster`; and `iou`, its share of their union.

        Examples
        --------
        >>> ps.Contingency(["a", "a", "a", "b"], [1, 2, 2, 2]).overlaps()["iou"]
        array([0.5       , 0.3333..., 0.3333...])
        """
        return self._layout.overlaps()

    def __add__(self, other: Contingency) -> Contingency:
        if not isinstance(other, Contingency):
            return NotImplemented
        total = type(self).__new__(type(self))
        total._sum, total._laid_out = self._sum.plus(other._sum), None
        return total

    def __radd__(self, other: int) -> Contingency:
        """`sum` starts from zero."""
        return self if type(other) is int and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        """The same labels have the same counts. `n_dropped` is not compared."""
        if not isinstance(other, Contingency):
            return NotImplemented
        return are_equal(self._labelled, other._labelled)

    def __hash__(self) -> int:
        return hash((self.shape, self.n_samples))

    def __getstate__(self) -> dict[str, Any]:
        return to_state(self._labelled)

    def __setstate__(self, state: object) -> None:
        self._hold(from_state(state))

    def __repr__(self) -> str:
        return f"<Contingency: {describe(self)}>"

    def _repr_html_(self) -> str | None:
        if max(self.shape) > _MOST_SHOWN_LINES:
            return None
        lines = zip(self.true_labels, self.to_dense().tolist(), strict=True)
        rows = [[str(label), *(f"{count:,}" for count in counts)] for label, counts in lines]
        is_number = [False] + [True] * self.shape[1]
        return Grid([["", *map(str, self.pred_labels)], *rows], is_number, describe(self)).html()

    def _hold(self, labelled: LabelledTable) -> None:
        self._sum = Sum.of(labelled)
        self._laid_out: Layout | None = None

    @property
    def _labelled(self) -> LabelledTable:
        if len((waiting := self._sum).parts) > 1:
            # Threads that race here each store an equal sum.
            self._sum = waiting = waiting.merged()
        return waiting.parts[0]

    @property
    def _layout(self) -> Layout:
        if self._laid_out is None:
            self._laid_out = Layout(self._labelled)
        return self._laid_out

    def _amount(self, amount: float) -> float:
        return amount if self._labelled.table.fractional else int(amount)


def wrap(labelled: LabelledTable, kind: type[Contingency] = Contingency) -> Contingency:
    table = kind.__new__(kind)
    table._hold(labelled)
    return table


def labelled_of(table: Contingency) -> LabelledTable:
    return table._labelled


def layout_of(table: Contingency) -> Layout:
    return table._layout


def scorable(table: Contingency) -> Table:
    """The core's table, unless it is empty, which would score as perfect."""
    if not (counted := table._labelled.table).total:
        raise no_items_error()
    return counted


def describe(table: Contingency) -> str:
    return describe_counts(table.n_samples, *table.shape, table.n_dropped)


def describe_counts(n_samples: float, n_classes: int, n_clusters: int, n_dropped: float) -> str:
    amounts = [
        (n_samples, "item", "items"),
        (n_classes, "class", "classes"),
        (n_clusters, "cluster", "clusters"),
    ]
    if n_dropped:
        amounts.append((n_dropped, "item dropped", "items dropped"))
    return ", ".join(f"{n:,} {one if n == 1 else several}" for n, one, several in amounts)


def count_two(
    true: object, pred: object, options: Mapping[str, Any], advice: Advice = WITH_OPTIONS
) -> LabelledTable:
    """The table of `labels_true` and `labels_pred`, under the options of `Contingency`."""
    if not options and (counted := count_plain(true, pred)):
        return counted
    sources = {"labels_true": true, "labels_pred": pred}
    return count(Request.of(sources, options, advice=advice))
