"""Slow, literal definitions. They visit every pair of items, so keep N small.

Labels are sequences, with None for an item that a run does not label. Memberships are N × K arrays.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

Labels = Sequence[Hashable]


def members(labels: Labels) -> dict[Hashable, set[int]]:
    groups: dict[Hashable, set[int]] = {}
    for item, label in enumerate(labels):
        if label is not None:
            groups.setdefault(label, set()).add(item)
    return groups


def apart(labels: Labels, noise: Hashable) -> list[Hashable]:
    """Each noise item under a label of its own."""
    return [("noise", i) if x is not None and x == noise else x for i, x in enumerate(labels)]


def shared(first: Labels, second: Labels) -> list[tuple[Hashable, Hashable]]:
    return [(x, y) for x, y in zip(first, second, strict=True) if x is not None and y is not None]


# Consensus


def distance(first: Labels, second: Labels, measure: str) -> float:
    """Variation of information, or one less ARI, on the items that both label."""
    both = shared(first, second)
    if measure == "ari":
        pairs = [(p[0] == q[0], p[1] == q[1]) for p, q in combinations(both, 2)]
        wrong, (x, y) = sum(x != y for x, y in pairs), map(sum, zip(*pairs, strict=True))
        return wrong / (x + y - 2 * x * y / len(pairs)) if wrong else 0.0
    a, b = Counter(x for x, _ in both), Counter(y for _, y in both)
    return sum(n * math.log(a[x] * b[y] / n**2) for (x, y), n in Counter(both).items()) / len(both)


def loss(labels: Labels, runs: Sequence[Labels], measure: str) -> float:
    return fmean(distance(labels, run, measure) for run in runs)


def partitions(n: int) -> Iterator[list[int]]:
    if n == 0:
        yield []
        return
    for start in partitions(n - 1):
        for label in range(max(start, default=-1) + 2):
            yield [*start, label]


def neighbours(labels: Labels) -> Iterator[list[Hashable]]:
    """Every move of one item, to a new cluster too, and every merge of two clusters."""
    names = list(dict.fromkeys(labels))
    for item in range(len(labels)):
        for name in [*names, "new"]:
            yield [*labels[:item], name, *labels[item + 1 :]]
    for kept, gone in combinations(names, 2):
        yield [kept if x == gone else x for x in labels]


# Stability


def best_jaccards(labels: Labels, runs: Sequence[Labels]) -> dict[Hashable, list[float]]:
    """For each cluster, its best Jaccard index in each run that labels any of its items."""
    found: dict[Hashable, list[float]] = {label: [] for label in members(labels)}
    for run in runs:
        both = shared(labels, run)
        theirs = members([y for _, y in both]).values()
        for label, ours in members([x for x, _ in both]).items():
            found[label].append(max(len(ours & other) / len(ours | other) for other in theirs))
    return found


def item_stability(labels: Labels, runs: Sequence[Labels]) -> list[float]:
    seen: list[list[float]] = [[] for _ in labels]
    for run in runs:
        both = shared(labels, run)
        a, b, n = Counter(x for x, _ in both), Counter(y for _, y in both), Counter(both)
        for item, (x, y) in enumerate(zip(labels, run, strict=True)):
            if x is not None and y is not None:
                seen[item].append(n[x, y] / max(a[x], b[y]))
    return [fmean(values) if values else math.nan for values in seen]


# Rare classes


def balanced_ari(true: Labels, pred: Labels) -> Fraction:
    size = Counter(true)
    tp = a = b = m = Fraction(0)
    for (t, p), (u, q) in combinations(zip(true, pred, strict=True), 2):
        weight = Fraction(1, size[t] * (size[u] - (t == u)))
        tp += weight * (t == u and p == q)
        a += weight * (t == u)
        b += weight * (p == q)
        m += weight
    if tp == a == b:
        return Fraction(1)
    below = (a + b) / 2 - a * b / m
    return (tp - a * b / m) / below if below else Fraction(0)


# Memberships


def membership_accuracy(u: Any, v: Any) -> float:
    common = np.minimum(u[:, :, None], v[:, None, :]).sum(0)
    matched = common[linear_sum_assignment(common, maximize=True)].sum()
    return float(matched / np.maximum(u.sum(1), v.sum(1)).sum())


def expected_ari(u: Any, v: Any) -> float:
    pairs = np.triu_indices(len(u), 1)
    a, b = (u @ u.T)[pairs], (v @ v.T)[pairs]
    chance = a.sum() * b.mean()
    return float((a @ b - chance) / ((a.sum() + b.sum()) / 2 - chance))


def fuzzy_ari(u: Any, v: Any) -> float:
    n = len(u)
    a, b = (x * x.sum() / (x * x).sum() for x in (u @ u.T, v @ v.T))
    off = (a.sum() - a.trace()) * (b.sum() - b.trace())
    chance = a.trace() * b.trace() / n + off / (n * (n - 1))
    return float(((a * b).sum() - chance) / ((a.sum() + b.sum()) / 2 - chance))


# Objects


def matches_with_void(
    true: Labels, pred: Labels, void: Hashable, threshold: float
) -> tuple[int, int, int, float]:
    """tp, fp, fn and the total IoU, for a threshold above 0.5 and a background of 0."""
    trues, preds = members(true), members(pred)
    hidden = trues.pop(void, set())
    trues.pop(0, None), preds.pop(0, None)
    ious = {
        (t, p): len(x & y) / len(x | (y - hidden))
        for t, x in trues.items()
        for p, y in preds.items()
    }
    matched = {p: iou for (_, p), iou in ious.items() if iou >= threshold}
    false = [p for p, y in preds.items() if p not in matched and 2 * len(y & hidden) <= len(y)]
    return len(matched), len(false), len(trues) - len(matched), sum(matched.values())
