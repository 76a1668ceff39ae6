"""Labels that say nothing of some items, which must still be counted: a sample, or a release."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from partiscore._inputs.axis import Axis
from partiscore._inputs.policy import Policy
from partiscore._inputs.values import Mask
from partiscore._partiscore import ABSENT, ALONE


def keeping_all(policy: Policy) -> Policy:
    """Its missing and ignored labels then stay in the table, and escape the rules as noise does."""
    return replace(policy, missing="label", ignore=(), noise=(*policy.noise, *policy.ignore))


def is_absent(axis: Axis, policy: Policy) -> Mask:
    return axis.missing | axis.is_among(policy.ignore)


def marked_codes(is_alone: Mask, absent: Mask | None = None) -> NDArray[np.uint32]:
    """The number of each line, or one of the core's two marks."""
    codes = np.arange(is_alone.size, dtype=np.uint32)
    codes[is_alone] = ALONE
    if absent is not None:
        codes[absent] = ABSENT
    return codes
