"""Makes the values in `small_tables.json` and `hard_cases.json` from their tables.

    python -m reference.generate    # in tests/; writes both files again

The tests check that the stored values are what this gives.
"""

import json
from collections import Counter
from fractions import Fraction
from pathlib import Path

import mpmath as mp

from reference import oracle

DATA = Path(__file__).parents[1] / "data"
MEANS = ["min", "geometric", "arithmetic", "max"]


def expected_term(a, b, total):
    """The expectation of n ln(n / mean), over all counts that have any weight."""
    mean = mp.mpf(a) * b / total
    reach = 60 + int(15 * mp.sqrt(mean * (total - a) * (total - b) / total**2))
    first, last = max(1, a + b - total, int(mean) - reach), min(a, b, int(mean) + reach)
    chance = mp.binomial(a, first) * mp.binomial(total - a, b - first) / mp.binomial(total, b)
    term = 0
    for n in range(first, last + 1):
        term += chance * n * mp.log(n / mean)
        chance = chance * ((a - n) * (b - n)) / ((n + 1) * (total - a - b + n + 1))
    return term


class Exact:
    """A table of `[matrix, repeats]` blocks along the diagonal, by the sizes of its parts."""

    def __init__(self, blocks):
        self.rows, self.cols, self.cells = Counter(), Counter(), Counter()
        for matrix, repeats in blocks:
            rows, cols, _ = oracle.margins(matrix)
            cells = [n for row in matrix for n in row]
            for sizes, found in ((self.rows, rows), (self.cols, cols), (self.cells, cells)):
                for size in filter(None, found):
                    sizes[size] += repeats
        self.total = n = sum(size * copies for size, copies in self.cells.items())
        parts = self.rows, self.cols, self.cells
        self.x, self.y, self.joint = (
            mp.fsum(c * s * mp.log(mp.mpf(n) / s) for s, c in sizes.items()) / n for sizes in parts
        )
        self.mutual = self.x + self.y - self.joint
        self.expected = self.over_lines(lambda a, b: expected_term(a, b, n)) / n
        self.a, self.b, self.tp, self.m = (
            mp.mpf(sum(c * s * (s - 1) // 2 for s, c in sizes.items()))
            for sizes in (*parts, {n: 1})
        )

    def over_lines(self, term):
        pairs = ((a, i, b, j) for a, i in self.rows.items() for b, j in self.cols.items())
        return mp.fsum(i * j * term(a, b) for a, i, b, j in pairs)

    def bound(self, average_method):
        x, y = self.x, self.y
        means = dict(zip(MEANS, [min(x, y), mp.sqrt(x * y), (x + y) / 2, max(x, y)], strict=True))
        return means.get(average_method, self.joint)

    def nmi(self, average_method):
        return self.mutual / self.bound(average_method)

    def ami(self, average_method):
        return (self.mutual - self.expected) / (self.bound(average_method) - self.expected)

    def ari(self):
        a, b, tp, m = self.a, self.b, self.tp, self.m
        return 2 * (m * tp - a * b) / (m * (a + b) - 2 * a * b)


def formulas(matrix):
    """Each function of a small table, as its textbook formula."""
    t = Exact([[matrix, 1]])
    n, x, y, joint, mutual, a, b, tp, m = t.total, t.x, t.y, t.joint, t.mutual, t.a, t.b, t.tp, t.m
    rows, cols, _ = oracle.margins(matrix)
    r, c, vi, cells = len(rows), len(cols), joint - mutual, oracle.cells(matrix)
    by_row, by_col = (sum(map(max, lines)) for lines in (matrix, oracle.transpose(matrix)))
    best_f = [
        max(mp.mpf(2 * k) / (sum(row) + s) for k, s in zip(row, cols, strict=True))
        for row in matrix
    ]
    recall, precision = (
        mp.fsum(mp.mpf(cell[0]) ** 2 / cell[i] for cell in cells) / n for i in (1, 2)
    )
    row_cost, col_cost = (
        mp.fsum(mp.log(mp.binomial(s + r - 1, r - 1)) for s in sizes) / n for sizes in (rows, cols)
    )

    def tight(p, q):
        return (
            mp.mpf(p * q)
            / n**2
            * mp.log(mp.mpf(n * (p - 1) * (q - 1)) / ((n - 1) * p * q) + mp.mpf(n) / (p * q))
        )

    return {
        "entropies": lambda: [x, y, joint, joint - y, joint - x],
        "mutual_info_score": lambda base=mp.e: mutual / mp.log(base),
        "expected_mutual_information": lambda: t.expected,
        "expected_mutual_information_bounds": lambda: [
            t.over_lines(tight),
            mp.log(mp.mpf(n + r * c - r - c) / (n - 1)),
        ],
        "homogeneity_score": lambda: mutual / x,
        "completeness_score": lambda: mutual / y,
        "v_measure_score": lambda beta: (1 + beta) * mutual / (x + beta * y),
        "normalized_mutual_info_score": t.nmi,
        "adjusted_mutual_info_score": t.ami,
        "information_distance": lambda average_method: t.bound(average_method) - mutual,
        "normalized_information_distance": lambda average_method="max": 1 - t.nmi(average_method),
        "adjusted_information_distance": lambda average_method: 1 - t.ami(average_method),
        "variation_of_information": lambda normalize=None: (
            vi / {None: 1, "log_n": mp.log(n), "log_k": 2 * mp.log(max(r, c))}[normalize]
        ),
        "normalized_variation_of_information": lambda: vi / joint,
        "cluster_entropy": lambda: (joint - y) / mp.log(r),
        "dom_q0": lambda: joint - y + col_cost,
        "dom_q2_score": lambda: row_cost / (joint - y + col_cost),
        "pair_counts": lambda: [int(k) for k in (tp, b - tp, a - tp, m - a - b + tp)],
        "pair_precision_score": lambda: tp / b,
        "pair_recall_score": lambda: tp / a,
        "pair_f_score": lambda beta: (1 + beta**2) * tp / (beta**2 * a + b),
        "rand_score": lambda: (m - a - b + 2 * tp) / m,
        "adjusted_rand_score": t.ari,
        "pair_jaccard_score": lambda: tp / (a + b - tp),
        "fowlkes_mallows_score": lambda: tp / mp.sqrt(a * b),
        "hubert_gamma_score": lambda: (m * tp - a * b) / mp.sqrt(a * b * (m - a) * (m - b)),
        "mirkin_distance": lambda normalize=False: 2 * (a + b - 2 * tp) / n ** (2 * normalize),
        "purity_score": lambda: by_col / n,
        "inverse_purity_score": lambda: by_row / n,
        "misclassification_index": lambda: (n - by_col) / n,
        "set_f_score": lambda: mp.fdot(rows, best_f) / n,
        "larsen_aone_score": lambda: mp.fsum(best_f) / r,
        "van_dongen_distance": lambda normalize=False: (
            (2 * n - by_row - by_col) / (2 * n) ** normalize
        ),
        "clustering_accuracy_score": lambda: oracle.heaviest(matrix) / Fraction(n),
        "bcubed_precision_score": lambda: precision,
        "bcubed_recall_score": lambda: recall,
        "bcubed_f_score": lambda: 2 * precision * recall / (precision + recall),
    }


def _rounded(value):
    if isinstance(value, list):
        return [_rounded(each) for each in value]
    return value if isinstance(value, int) else float(value)


def small_table(case):
    known = formulas(case["table"])
    values = [
        [name, options, _rounded(known[name](**options))] for name, options, _ in case["expected"]
    ]
    return {**case, "expected": values}


def hard_case(case):
    exact = Exact(case["blocks"])
    return {
        "n_samples": exact.total,
        "mutual_info_score": float(exact.mutual),
        "expected_mutual_information": float(exact.expected),
        "normalized_mutual_info_score": {mean: float(exact.nmi(mean)) for mean in MEANS},
        "adjusted_mutual_info_score": {mean: float(exact.ami(mean)) for mean in MEANS},
        "adjusted_rand_score": float(exact.ari()),
        "blocks": case["blocks"],
    }


if __name__ == "__main__":
    for stem, make in (("small_tables", small_table), ("hard_cases", hard_case)):
        path = DATA / f"{stem}.json"
        lines = [
            f"{json.dumps(k)}: {json.dumps(make(v))}"
            for k, v in json.loads(path.read_text()).items()
        ]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
