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


def object_outcomes(
    own: Labels, other: Labels, threshold: float, words: str
) -> dict[Hashable, str]:
    """For a threshold above 0.5 and a background of 0. `words` are the three kinds of error."""
    several, shared_host, nothing = words.split()
    ours, theirs = ({k: x for k, x in members(side).items() if k} for side in (own, other))

    def lies_in(part: set[int], whole: set[int]) -> bool:
        return len(part & whole) > len(part - whole)

    found = {}
    for label, pixels in ours.items():
        hosts = [y for y in theirs.values() if lies_in(pixels, y)]
        if any(len(pixels & y) / len(pixels | y) >= threshold for y in theirs.values()):
            found[label] = "matched"
        elif sum(lies_in(y, pixels) for y in theirs.values()) >= 2:
            found[label] = several
        elif hosts and sum(lies_in(x, hosts[0]) for x in ours.values()) >= 2:
            found[label] = shared_host
        else:
            found[label] = nothing
    return found


def panoptic_counts(
    true: Labels, pred: Labels, classes: Any, crowds: Labels
) -> dict[Hashable, Any]:
    """tp, fp, fn and the total IoU of each class, where a true 0 is void."""
    trues, preds = members(true), members(pred)
    void, found = trues.pop(0, set()), {}
    for t in trues.keys() - set(crowds):
        found.setdefault(classes[0][t], np.zeros(4))[2] += 1
    for p in preds.keys() - {0}:
        kin = {t: x for t, x in trues.items() if classes[0][t] == classes[1][p]}
        ious = [
            len(x & preds[p]) / len(x | (preds[p] - void))
            for t, x in kin.items()
            if t not in crowds
        ]
        excusing = void.union(*(kin[t] for t in kin if t in crowds))
        if max(ious, default=0) > 0.5:
            found[classes[1][p]] += [1, 0, -1, max(ious)]
        elif len(preds[p] & excusing) <= len(preds[p] - excusing):
            found.setdefault(classes[1][p], np.zeros(4))[1] += 1
    return found


# Two releases


def carried_ids(old: Labels, new: Labels, first_id: int) -> dict[Hashable, Hashable]:
    cells, ids = Counter(shared(old, new)), {}

    def largest_part(side: int, label: Hashable) -> Any:
        own = [cell for cell in cells if cell[side] == label]
        return min(own, key=lambda cell: (-cells[cell], cell[1 - side]), default=None)

    for label in sorted(members(new)):
        cell = largest_part(1, label)
        keeps = cell is not None and largest_part(0, cell[0]) == cell
        ids[label], first_id = (cell[0], first_id) if keeps else (first_id, first_id + 1)
    return ids


def cluster_events(own: Labels, other: Labels, words: str) -> dict[Hashable, str]:
    """`words` are those for no partner, for one that is shared, and for several to itself."""
    none, shares, gathers = words.split()
    cells, ours, theirs, found = set(shared(own, other)), members(own), members(other), {}
    for label in sorted(ours):
        met = [y for x, y in cells if x == label]
        has_rivals = any(x != label and y in met for x, y in cells)
        if len(met) == 1 and not has_rivals:
            found[label] = "unchanged" if ours[label] == theirs[met[0]] else "resized"
        else:
            found[label] = {0: none, 1: shares}.get(
                len(met), "regrouped" if has_rivals else gathers
            )
    return found
