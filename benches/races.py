"""Each speed target: our call, the other call, and the least ratio of its time to ours."""

from __future__ import annotations

import contextlib
import io
import itertools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
from genieclust import compare_partitions as genie
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist

import partiscore as ps
import workloads
from partiscore._cli.main import main
from timing import Call

Race = tuple[str, Call, Call, float]


def bincount(true: Any, pred: Any, weights: Any = None) -> Any:
    return np.bincount(true * (pred.max() + 1) + pred, weights)


def group_by(true: Any, pred: Any) -> Any:
    return pl.DataFrame({"true": true, "pred": pred}).group_by("true", "pred").len()


def table_ami(*labels: Any, **options: Any) -> float:
    return ps.adjusted_mutual_info_score(ps.Contingency(*labels, **options))


def _bincount_codes(true: Any, pred: Any) -> Any:
    return bincount(true.cat.codes.to_numpy(np.int64), pred.cat.codes.to_numpy())


_RIVALS: dict[str, tuple[Callable[[Any, Any], Any], dict[str, float]]] = {
    "genieclust's AMI": (genie.adjusted_mi_score, {"tiny": 25}),
    "NumPy reading both arrays": (
        lambda *pair: [x.max() for x in pair],
        {"dense": 0.8, "volume": 0.8},
    ),
    "`bincount`": (bincount, {"wide": 2.3, "staircase": 2}),
    "`bincount` of the codes": (_bincount_codes, {"categorical": 3}),
    "Polars `group_by`": (group_by, {"zipf": 4, "entities": 4.5}),
    "`pandas.factorize`": (
        lambda *pair: [pd.factorize(x) for x in pair],
        {"strings": 12, "arrow_strings": 8},
    ),
    "our NMI": (
        ps.normalized_mutual_info_score,
        dict.fromkeys(["dense", "wide", "zipf", "staircase", "entities", "volume"], 0.8),
    ),
}


def _on_labels(name: str, seed: int, scale: float) -> Iterator[Race]:
    pair = workloads.make(name, seed)
    ami = partial(ps.adjusted_mutual_info_score, *pair)
    accuracy = partial(ps.clustering_accuracy_score, *pair)
    for title, (rival, targets) in _RIVALS.items():
        if name in targets:
            yield f"AMI against {title}", ami, partial(rival, *pair), targets[name]
    if name in ("dense", "zipf", "entities"):
        yield "`compare` against our AMI", partial(ps.compare, *pair), ami, 1 / 1.5
    if name == "tiny":
        ari = partial(ps.adjusted_rand_score, *pair)
        yield "ARI against genieclust's ARI", ari, partial(genie.adjusted_rand_score, *pair), 1
    if name == "wide":
        solve = partial(linear_sum_assignment, ps.contingency_matrix(*pair), maximize=True)
        yield "accuracy against SciPy's solver", accuracy, solve, 1
    if name == "entities":
        yield "accuracy against our AMI", accuracy, ami, 0.1
        yield "`compare_entities` against our AMI", partial(ps.compare_entities, *pair), ami, 0.05
    if name == "dense":
        for function in (ps.relabel, ps.item_agreement):
            yield f"`{function.__name__}` against our AMI", partial(function, *pair), ami, 0.1


RACES: dict[str, Callable[[int, float], Iterator[Race]]] = {
    name: partial(_on_labels, name) for name in workloads.WORKLOADS
}
"""Each takes a seed, and a factor on its size where it can grow."""


def race(make: Callable[[int, float], Iterator[Race]]) -> Callable[[int, float], Iterator[Race]]:
    RACES[make.__name__] = make
    return make


@race
def ensemble(seed: int, scale: float) -> Iterator[Race]:
    runs = workloads.ensemble(seed)
    yield (
        "all-pairs AMI against `bincount`",
        lambda: ps.pairwise_scores(runs),
        lambda: [bincount(*pair) for pair in itertools.combinations(runs, 2)],
        1.7,
    )


@race
def totals(seed: int, scale: float) -> Iterator[Race]:
    matrix = ps.contingency_matrix(*workloads.make("dense", seed))
    large, small = (
        lambda counts=counts: ps.compare(ps.Contingency.from_matrix(counts))
        for counts in (matrix * 10**8, matrix)
    )
    yield "`compare` of 10^15 items against 10^7", large, small, 0.8


@race
def weighted(seed: int, scale: float) -> Iterator[Race]:
    rng = np.random.default_rng(seed)
    true, pred = workloads.balanced(rng, int(1e7 * scale), 100)
    weights = rng.random(true.size)
    yield (
        "V-measure against `bincount`",
        lambda: ps.v_measure_score(ps.Contingency(true, pred, sample_weight=weights)),
        partial(bincount, true, pred, weights),
        2,
    )


@race
def gaps(seed: int, scale: float) -> Iterator[Race]:
    rng = np.random.default_rng(seed)
    true, pred = workloads.balanced(rng, int(1e7 * scale), 100)
    half = np.where(rng.random(true.size) < 0.5, np.nan, true)
    ours = partial(table_ami, half, pred, missing="drop")
    yield "AMI with NaN against without", ours, partial(table_ami, true, pred), 0.5


@race
def uuid_labels(seed: int, scale: float) -> Iterator[Race]:
    rng = np.random.default_rng(seed)
    names = pl.Series(workloads.uuids(rng, int(7e5 * scale)), dtype=pl.String)
    codes = workloads.balanced(rng, int(2e6 * scale), len(names))
    # Through a list, so that equal strings do not share their bytes.
    pair = [pl.Series(names.gather(each).to_list(), dtype=pl.String) for each in codes]
    yield "table and AMI against Polars", partial(table_ami, *pair), partial(group_by, *pair), 1.5


@race
def uuid_join(seed: int, scale: float) -> Iterator[Race]:
    rng, n = np.random.default_rng(seed), int(1e6 * scale)
    ids, order, (true, pred) = (
        workloads.uuids(rng, n),
        rng.permutation(n),
        workloads.balanced(rng, n, 1000),
    )
    given = (true, ids), (pred[order], ids[order])
    sides = [pd.Series(labels, pd.Index(index, dtype="string[pyarrow]")) for labels, index in given]
    left, right = (
        pl.DataFrame({"id": pl.Series(side.index), name: side.to_numpy()})
        for side, name in zip(sides, "ab", strict=True)
    )
    yield (
        "join and AMI against Polars",
        partial(table_ami, *sides, align="id"),
        lambda: left.join(right, on="id", how="full").group_by("a", "b").len(),
        1.5,
    )


@race
def string_ids(seed: int, scale: float) -> Iterator[Race]:
    rng, n = np.random.default_rng(seed), int(1e6 * scale)
    ids, order, (true, pred) = (
        workloads.uuids(rng, n),
        rng.permutation(n),
        workloads.balanced(rng, n, n // 3),
    )
    given = (ids, true.tolist()), (ids[order], pred[order].tolist())
    dicts = [dict(zip(*each, strict=True)) for each in given]
    groups = [pd.Series(ids).groupby(labels).indices for labels in (true, pred)]
    groups = [[set(ids[members]) for members in side.values()] for side in groups]

    def loop_over_dicts(true: Any, pred: Any) -> Any:
        return Counter((label, pred[key]) for key, label in true.items())

    def loop_over_groups() -> Any:
        cluster_of = {key: label for label, group in enumerate(groups[1]) for key in group}
        return Counter(
            (label, cluster_of[key]) for label, group in enumerate(groups[0]) for key in group
        )

    yield "dicts against a loop", partial(table_ami, *dicts), partial(loop_over_dicts, *dicts), 1
    yield (
        "groups against a loop",
        lambda: ps.adjusted_mutual_info_score(ps.Contingency.from_groups(*groups)),
        loop_over_groups,
        1,
    )


@race
def batches(seed: int, scale: float) -> Iterator[Race]:
    true, pred = np.random.default_rng(seed).integers(0, 1000, (2, int(300 * scale), 1000))
    tables = list(map(ps.Contingency, true, pred))
    yield (
        "`sum` and ARI against Polars",
        lambda: ps.adjusted_rand_score(sum(tables)),
        partial(group_by, true.ravel(), pred.ravel()),
        1,
    )


@race
def tangled(seed: int, scale: float) -> Iterator[Race]:
    pair = np.random.default_rng(seed).integers(0, int(9e4 * scale), (2, int(3e5 * scale)))
    accuracy = partial(ps.clustering_accuracy_score, *pair)
    yield "accuracy against our AMI", accuracy, partial(table_ami, *pair), 0.03


@race
def resolutions(seed: int, scale: float) -> Iterator[Race]:
    true, runs, batch = workloads.resolutions(seed)
    yield (
        "`compare_many` against `bincount`",
        partial(ps.compare_many, true, runs, ["ari", "nmi"], by=batch),
        lambda: [bincount(rows, run) for rows in [batch * 30 + true] for run in runs.values()],
        2,
    )


@race
def cuts(seed: int, scale: float) -> Iterator[Race]:
    true, tree = workloads.tree(seed)
    every_cut = partial(ps.compare_cuts, true, tree)
    yield (
        "every cut against one `fcluster`",
        every_cut,
        partial(fcluster, tree, 50, "maxclust"),
        0.3,
    )
    yield (
        "a chain against a balanced tree",
        partial(ps.compare_cuts, true, workloads.chain(true.size)),
        every_cut,
        0.2,
    )


@race
def thresholds(seed: int, scale: float) -> Iterator[Race]:
    true, left, right, scores = workloads.scored_pairs(seed)

    def one_threshold() -> Any:
        kept = np.argsort(scores)[scores.size // 2 :]
        links = sparse.coo_array(
            (np.ones(kept.size, bool), (left[kept], right[kept])), shape=(true.size,) * 2
        )
        return sparse.csgraph.connected_components(links, directed=False)

    every = partial(ps.compare_thresholds, true, left, right, scores, ["pair_f_score", "ari"])
    yield "every threshold against one", every, one_threshold, 0.5


@race
def interval(seed: int, scale: float) -> Iterator[Race]:
    pair = workloads.make("wide", seed)
    yield (
        "AMI's interval against our AMI",
        partial(ps.confidence_interval, *pair, "ami"),
        partial(table_ami, *pair),
        0.02,
    )


@race
def instances(seed: int, scale: float) -> Iterator[Race]:
    true, pred = workloads.masks(seed)
    yield (
        "ten thresholds against Polars",
        partial(ps.match_instances, true, pred),
        partial(group_by, true.ravel(), pred.ravel()),
        4,
    )


@race
def covers(seed: int, scale: float) -> Iterator[Race]:
    true, pred = workloads.covers(seed)

    def members(groups: list[Any]) -> Any:
        starts = np.cumsum([0, *map(len, groups)])
        return sparse.csr_array((np.ones(starts[-1], np.int32), np.concatenate(groups), starts))

    ours = partial(ps.compare_covers, true, pred, ["overlapping_nmi"])
    yield "NMI against SciPy's overlaps", ours, lambda: members(true) @ members(pred).T, 1


@race
def small_runs(seed: int, scale: float) -> Iterator[Race]:
    runs = workloads.ensemble(seed, runs=300, n=2_000)

    def count_all() -> object:
        return [np.bincount(20 * a + b) for a, b in itertools.combinations(runs, 2)]

    yield "all-pairs AMI against `bincount`", partial(ps.pairwise_scores, runs), count_all, 2


@race
def report(seed: int, scale: float) -> Iterator[Race]:
    pair = workloads.make("tiny", seed)
    ami = partial(ps.adjusted_mutual_info_score, *pair)
    yield "`compare` against our AMI", partial(ps.compare, *pair), ami, 0.25


@race
def names(seed: int, scale: float) -> Iterator[Race]:
    rng, n = np.random.default_rng(seed), 1_000_000
    true, pred = pl.Series(workloads.uuids(rng, n), dtype=pl.String), rng.integers(1_000, size=n)
    yield (
        "sorted labels against Polars",
        lambda: ps.Contingency(true, pred).true_labels,
        lambda: true.unique().sort().to_list(),
        1,
    )


@race
def crowded(seed: int, scale: float) -> Iterator[Race]:
    from ortools.graph.python.linear_sum_assignment import SimpleLinearSumAssignment

    n = int(200_000 * scale)
    true, pred = np.random.default_rng(seed).integers(n // 30, size=(2, n))
    cells = ps.Contingency(true, pred).to_sparse().tocoo()
    sizes = np.bincount(true)[cells.row] + np.bincount(pred)[cells.col]
    costs = (-2e9 * cells.data / sizes).astype(np.int64)

    def solve() -> object:
        solver = SimpleLinearSumAssignment()
        solver.add_arcs_with_cost(cells.row, cells.col, costs)
        return solver.solve()

    yield (
        "`compare_entities` against OR-Tools",
        partial(ps.compare_entities, true, pred),
        solve,
        0.5,
    )


@race
def engine(seed: int, scale: float) -> Iterator[Race]:
    with duckdb.connect() as database:
        database.sql(workloads.records_sql(5_000_000 + seed)).create("records")
        records, measures = database.table("records"), ["ari", "ami", "bcubed_f_score"]
        yield (
            "three scores against DuckDB's `GROUP BY`",
            partial(ps.compare, "entity", "linked", measures, data=records),
            lambda: records.aggregate("count(*) AS n", "entity, linked").max("n").fetchall(),
            0.2,
        )


@race
def consensus(seed: int, scale: float) -> Iterator[Race]:
    runs = workloads.kmeans_runs(seed, int(100_000 * scale))
    wide = runs.astype(np.int64)

    def count_all() -> object:
        return [np.bincount(20 * a + b) for a, b in itertools.combinations(wide, 2)]

    yield (
        "labels against `bincount` of all pairs",
        partial(ps.consensus_labels, runs),
        count_all,
        0.5,
    )


@race
def linkers(seed: int, scale: float) -> Iterator[Race]:
    runs = workloads.linkage_runs(seed)[1]

    def count_all() -> object:
        return [len(group_by(*pair)) for pair in itertools.combinations(runs, 2)]

    yield "labels against Polars on all pairs", partial(ps.consensus_labels, runs), count_all, 0.5


@race
def memberships(seed: int, scale: float) -> Iterator[Race]:
    true, pred = workloads.memberships(seed, int(1_000_000 * scale))
    yield (
        "three scores against three products",
        partial(ps.compare_memberships, true, pred),
        lambda: [a.T @ b for a, b in ((true, true), (pred, pred), (true, pred))],
        0.5,
    )


@race
def command(seed: int, scale: float) -> Iterator[Race]:
    rng = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/labels.parquet"
        pl.DataFrame(workloads.balanced(rng, 50_000_000, 100), ["a", "b"]).write_parquet(path)

        def ours() -> None:
            with (
                contextlib.redirect_stdout(io.StringIO()),
                contextlib.redirect_stderr(io.StringIO()),
            ):
                assert main([path, "--true", "a", "--pred", "b"]) == 0

        def theirs() -> Any:
            return duckdb.read_parquet(path).aggregate("a, b, count(*)").fetchnumpy()

        yield "Parquet against DuckDB's `GROUP BY`", ours, theirs, 1 / 1.5


@race
def two_way_runs(seed: int, scale: float) -> Iterator[Race]:
    runs = workloads.ensemble(seed, 200, int(20_000 * scale), 2).astype(np.int8)

    def product() -> object:
        return (members := runs.astype(np.float32)) @ members.T

    yield (
        "all-pairs NMI against one product",
        partial(ps.pairwise_scores, runs, measure="nmi"),
        product,
        0.7,
    )


@race
def dense_matching(seed: int, scale: float) -> Iterator[Race]:
    import lap

    k = int(1_000 * scale**0.5)
    counts = bincount(*workloads.balanced(np.random.default_rng(seed), 10 * k * k, k)).reshape(k, k)
    yield (
        "the accuracy of a matrix against `lapjv`",
        lambda: ps.clustering_accuracy_score(ps.Contingency.from_matrix(counts)),
        lambda: lap.lapjv(-counts.astype(float)),
        0.4,
    )


@race
def close_weights(seed: int, scale: float) -> Iterator[Race]:
    rng, n = np.random.default_rng(seed), int(400_000 * scale)
    accuracy, spread = (
        partial(ps.compare, *rng.integers(0, n // 8, (2, n)), ["accuracy"]),
        rng.random(n),
    )
    close, far = (partial(accuracy, sample_weight=x) for x in (1 + 1e-6 * spread, spread))
    yield "accuracy under close weights against spread ones", close, far, 0.33


@race
def wide_memberships(seed: int, scale: float) -> Iterator[Race]:
    wider, wide = (workloads.memberships(seed, int(1_000 * scale), k) for k in (1_025, 1_024))
    calls = (partial(ps.compare_memberships, *each) for each in (wider, wide))
    yield "1,025 clusters against 1,024", *calls, 0.7


@race
def scenes(seed: int, scale: float) -> Iterator[Race]:
    true, pred = workloads.scenes(seed, int(100 * scale))
    yield (
        "matching against reading once",
        lambda: ps.match_instances(map(ps.Contingency, true, pred), thresholds=0.5),
        lambda: [each.max() for each in (*true, *pred)],
        0.4,
    )


@race
def object_rows(seed: int, scale: float) -> Iterator[Race]:
    pair = workloads.masks(seed, int(2048 * scale**0.5))
    count = partial(group_by, *map(np.ravel, pair))
    yield "each object against Polars `group_by`", partial(ps.object_matches, *pair), count, 5


@race
def changes(seed: int, scale: float) -> Iterator[Race]:
    _, *pair = workloads.releases(seed, int(5_000_000 * scale))
    ours = partial(ps.cluster_changes, *pair, new_ids=10**9)
    yield "every change against Polars `group_by`", ours, partial(group_by, *pair), 1


@race
def many_draws(seed: int, scale: float) -> Iterator[Race]:
    runs = workloads.noisy_runs(seed, 100, int(1_000 * scale), 5, 0.1)

    def tree() -> object:
        return fcluster(linkage(pdist(np.transpose(runs), "hamming"), "average"), 5, "maxclust")

    yield "labels against SciPy's tree", partial(ps.consensus_labels, runs), tree, 0.1


@race
def noisy_consensus(seed: int, scale: float) -> Iterator[Race]:
    calls = (
        partial(
            ps.consensus_labels,
            workloads.noisy_runs(seed, int(40_000 * scale), 10, 20, 0.02, share),
            noise=-1,
        )
        for share in (0.3, 0)
    )
    yield "runs with noise against clean ones", *calls, 0.1


def hard_consensus(name: str, n: int) -> Call:
    """Shapes whose time has no peer, and must only grow about as fast as their items."""
    shape, options = {
        "noise": ((5, 20, 0.02, 0.3), {"noise": -1}),
        "gaps": ((20, 20, 0.1, 0.2), {"ignore": -1}),
        "few_runs": ((5, 100, 0.2), {}),
        "giant_cluster": ((5, n // 3, 0.1, 0.3), {"noise": []}),
        "min_size": ((5, n // 3, 0.1, 0.3), {"noise": [], "min_size": 3}),
        "n_clusters": ((5, 20, 0.02, 0.3), {"noise": -1, "n_clusters": 7}),
    }[name]
    return partial(ps.consensus_labels, workloads.noisy_runs(0, n, *shape), **options)


HARD_SHAPES = ["noise", "gaps", "few_runs", "giant_cluster", "min_size", "n_clusters"]
