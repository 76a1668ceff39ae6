import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import partiscore as ps

DATA = Path(__file__).parent / "data"
MEANS = ["min", "geometric", "arithmetic", "max"]
BOUNDS = [*MEANS, "joint"]

N = 120
TRUE = [i // 6 for i in range(N)]
PRED = [i // 4 for i in range(N)]
ARI = 0.5697758496023138  # scikit-learn

matrix = ps.Contingency.from_matrix


def stored(name):
    return json.loads((DATA / f"{name}.json").read_text())


@st.composite
def labelings(draw, count=2, min_size=1, max_size=40):
    size = draw(st.integers(min_size, max_size))
    labels = [st.integers(0, draw(st.sampled_from([0, 1, 3, 7, 60]))) for _ in range(count)]
    return [draw(st.lists(label, min_size=size, max_size=size)) for label in labels]


def noisy_pair(n, k, seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    true = rng.integers(0, k, n)
    return true, np.where(rng.random(n) < noise, rng.integers(0, k, n), true)


def seeded_matrix(seed):
    """A small table. Low seeds give every kind of degenerate one."""
    degenerate = [
        [[1]], [[5]], [[1, 1]], [[1], [1]], [[1, 1, 1]], [[3], [2], [2]], [[1, 0], [0, 1]],
        [[4, 0], [0, 2]], [[1, 1], [1, 1]], [[1, 1, 0], [0, 0, 1]], [[1, 0], [1, 0], [0, 1]],
        [[2, 1], [1, 0]], [[3, 6], [2, 4]], [[1, 1], [1, 0]], [[2, 2, 0, 0], [0, 0, 2, 2]],
    ]  # fmt: skip
    if seed < len(degenerate):
        return degenerate[seed]
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 6, 2)
    counts = rng.integers(0, rng.choice([2, 4, 12]), shape) * (
        rng.random(shape) < rng.uniform(0.3, 1)
    )
    counts[0, 0] += 1
    return counts[counts.any(1)][:, counts.any(0)].tolist()


def seeded_options(rng, size):
    """Options for the truth, as `with_gaps` makes it."""
    weights = [None, rng.integers(0, 4, size), rng.uniform(0.2, 3, size)][rng.integers(3)]
    may_be_noise = weights is None or weights.dtype.kind == "i"
    return {
        "missing": rng.choice(["drop", "label", "singletons"][: 2 + may_be_noise]).item(),
        "ignore_true": [None, 1][rng.integers(2)],
        "noise_true": [None, 2][rng.integers(1 + may_be_noise)],
        "sample_weight": weights,
    }


def with_gaps(rng, size):
    return np.where(
        rng.random(size) < 0.1, np.nan, rng.integers(0, rng.choice([1, 3, 5, 30]), size)
    )


def assert_row(board, row, table, measures):
    """A row of a scoreboard is a fresh count. NaN stands for what that would refuse."""
    for name in measures:
        try:
            expected = ps.compare(table, [name])[name]
        except ValueError:
            expected = np.nan
        assert board[name][row] == pytest.approx(expected, abs=1e-12, rel=1e-12, nan_ok=True), (
            name,
            row,
        )


def cells(table):
    true, pred, counts = table.to_counts()
    return list(zip(true.tolist(), pred.tolist(), counts.tolist(), strict=True))


def run_python(code, **environment):
    """Run code in a new interpreter, and return what it printed."""
    kept = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        capture_output=True,
        text=True,
        timeout=240,
        env={**kept, **environment},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
