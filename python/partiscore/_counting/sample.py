"""Reads a truth that covers only some whole entities, and how those were drawn."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from partiscore._counting.dispatch import count
from partiscore._counting.items import encode_each
from partiscore._counting.labelled import DROP, SINGLETONS, Treatments
from partiscore._counting.partial import is_absent, keeping_all, marked_codes
from partiscore._inputs.axis import Axis
from partiscore._inputs.columns import Columns
from partiscore._inputs.counts import blaming, read_scores
from partiscore._inputs.forms import Array
from partiscore._inputs.policy import Policy
from partiscore._inputs.request import Request
from partiscore._partiscore import ABSENT, Sample
from partiscore._support.errors import ArgumentError, InvalidParameterError
from partiscore._support.options import integer, invalid

_TRUTH, _CHANCES = "labels_true", "sampling"
_DESIGNS = (
    "'size' with n_draws=, if records were drawn and their entities labelled; 'uniform', if "
    "entities were drawn with equal chances; or a column with the chance of each record's entity"
)


class _Side(NamedTuple):
    lines: Array
    """The line of each entry: an item, or a cell."""
    axis: Axis
    treatments: Treatments


class SampleRequest(NamedTuple):
    request: Request
    """It drops no record for its truth, since each counts in the size of its cluster."""
    policies: Mapping[str, Policy]
    """As they were asked for."""
    n_draws: int | None

    @classmethod
    def of(
        cls,
        labels: Mapping[str, Any],
        sampling: Any,
        n_draws: int | None,
        options: Mapping[str, Any],
        function: str,
    ) -> SampleRequest:
        is_named = isinstance(sampling, str) and sampling in ("uniform", "size")
        if not is_named and (
            sampling is None or (np.isscalar(sampling) and options.get("data") is None)
        ):
            raise invalid(function, "sampling", _DESIGNS, sampling)
        if is_named and sampling == "size":
            if n_draws is None:
                way_out = "pass the number of records that were drawn, repeats included"
                raise InvalidParameterError.of("sampling='size'", "needs n_draws", way_out)
            integer(1).check(function, "n_draws", n_draws)
        elif n_draws is not None:
            raise InvalidParameterError.of("n_draws", "goes with sampling='size'", "leave it out")
        if options.get("missing_true") is not None:
            problem = "takes no missing_true: a record without a true label lies outside the sample"
            raise InvalidParameterError.of(function, problem, "leave it out")
        sources = labels if is_named else {**labels, _CHANCES: sampling}
        request = Request.of(sources, options, function, needs_rule=True)
        policies = {
            name: replace(policy, missing="label") if policy.missing == "raise" else policy
            for name, policy in request.policies.items()
        }
        policies[_TRUTH] = keeping_all(request.policies[_TRUTH])
        if not is_named:
            policies[_CHANCES] = Policy(missing="label", takes_fractions=True)
        changed = request._replace(policies=policies, n_sides=len(labels))
        return cls(changed, request.policies, n_draws)

    def of_cells(self) -> tuple[Sample, list[Array]]:
        """The sample and the clusters of one prediction, from their table."""
        counted = count(self.request)
        *lines, counts = counted.table.cells()
        if counted.table.fractional:
            problem = "must be whole, since they count records"
            raise ArgumentError.of("sample_weight", problem, "round them, or leave them out")
        sides = {
            name: _Side(own, axis, axis.singletons * np.uint8(SINGLETONS))
            for name, own, axis in zip(self.policies, lines, counted.axes, strict=True)
        }
        return self._sample(sides, counts)

    def of_items(self, columns: Columns) -> tuple[Sample, list[Array]]:
        """The sample, and the clusters of each prediction."""
        encoded = zip(columns.labels, encode_each(columns), strict=True)
        sides = {name: _Side(x.labels.codes(), x.axis, x.treatments) for name, x in encoded}
        return self._sample(sides, columns.weights)

    def _sample(self, sides: dict[str, _Side], records: Array | None) -> tuple[Sample, list[Array]]:
        truth, given = sides.pop(_TRUTH), sides.pop(_CHANCES, None)
        unsampled = is_absent(truth.axis, self.policies[_TRUTH])
        entities = marked_codes(truth.treatments == SINGLETONS, unsampled)[truth.lines]
        for side in sides.values():
            if (is_dropped := side.treatments == DROP).any():
                records = np.where(is_dropped[side.lines], 0, 1 if records is None else records)
        clusters = [self._clusters(name, x, entities, records) for name, x in sides.items()]
        chances = None
        if given is not None:
            known, is_known = np.full(len(given.axis), np.nan), ~given.axis.missing
            known[is_known] = read_scores(given.axis.values[is_known], _CHANCES)
            chances = known[given.lines]
        with blaming("sample_weight"):
            return Sample(entities, records, self.n_draws, chances), clusters

    def _clusters(self, name: str, side: _Side, entities: Array, records: Array | None) -> Array:
        is_lacking = side.axis.missing & (self.policies[name].missing == "raise")
        if is_lacking.any():
            is_missed = is_lacking[side.lines] & (entities != ABSENT)
            if missed := is_missed.sum() if records is None else records[is_missed].sum():
                way_out = (
                    "it must cover all records, so add them; or pass missing_pred='singletons' if "
                    "they are unmatched, or missing_pred='drop' if they are newer than it"
                )
                raise ArgumentError.of(
                    name, f"misses {missed:,.0f} of the sampled records", way_out
                )
        codes: Array = marked_codes(is_lacking | (side.treatments == SINGLETONS))[side.lines]
        return codes
