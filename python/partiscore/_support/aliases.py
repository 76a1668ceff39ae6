"""What the public functions take. The manual's page on inputs has the whole list."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Protocol, TypeAlias


class Array(Protocol):
    """An array, a tensor or a column of any library, in memory or not."""

    @property
    def shape(self) -> Any: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> object: ...


class Clustering(Protocol):
    """igraph's."""

    @property
    def membership(self) -> Any: ...


class Communities(Protocol):
    """cdlib's."""

    @property
    def communities(self) -> Any: ...


class Frame(Protocol):
    """A data frame, or a table in an engine."""

    @property
    def columns(self) -> Any: ...


class Annotated(Protocol):
    """An `AnnData`."""

    @property
    def obs(self) -> Any: ...


class Counted(Protocol):
    """A `Contingency`."""

    def to_counts(self) -> Any: ...


Column: TypeAlias = Iterable[Any] | Array | ArrowStream | ArrowArray
"""A value for each item."""
Labels: TypeAlias = Column | Clustering | Communities | int
"""A label for each item, a dict by id, or a list of sets. With `data=`, the name of a column."""
LabelsOrTable: TypeAlias = Labels | Counted
"""The true `Labels`, or a `Contingency` in place of both sides."""
Clusterings: TypeAlias = Iterable[Any] | Array | Frame
"""Several `Labels`: the rows of an array, the columns of a frame, a sequence or a mapping."""
LabelOrList: TypeAlias = Hashable | Column
"""One label, a list of labels, or None."""
Weights: TypeAlias = Column | int | None
"""A number for each item, by position or by id. With `data=`, the name of a column."""
Data: TypeAlias = Frame | Annotated | dict[Any, Any] | None
"""What holds the columns that a call names."""
