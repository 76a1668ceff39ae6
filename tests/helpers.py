import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import partiscore as ps

DATA = Path(__file__).parent / "data"
MEANS = ["min", "geometric", "arithmetic", "max"]
BOUNDS = [*MEANS, "joint"]

matrix = ps.Contingency.from_matrix


def stored(name):
    return json.loads((DATA / f"{name}.json").read_text())


@st.composite
def labelings(draw, count=2, min_size=0, max_size=40):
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
