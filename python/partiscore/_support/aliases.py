"""What the public functions take. The manual's page on inputs has the whole list."""

from __future__ import annotations

from typing import Any, TypeAlias

# Any library's container may hold labels, so a narrower type would refuse programs that work.
Labels: TypeAlias = Any
"""A label for each item: a sequence, an array, a column, a dict by id, or a list of sets."""
LabelsOrTable: TypeAlias = Any
"""The true `Labels`, or a `Contingency` in place of both sides."""
Clusterings: TypeAlias = Any
"""Several `Labels`: the rows of an array, the columns of a frame, a sequence or a mapping."""
LabelOrList: TypeAlias = Any
"""One label, a list of labels, or None."""
Weights: TypeAlias = Any
"""A number for each item, by position or by id, or None."""
