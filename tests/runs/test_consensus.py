"""The consensus and the stabilities, against their literal definitions."""

import numpy as np
import pandas as pd
import pytest

import partiscore as ps
from helpers import noisy_pair
from reference import definitions
from shell import command, lines, rows


def seeded_runs(seed, n):
    """With gaps and noise or without, and often with items that all runs label alike."""
    rng = np.random.default_rng(seed)
    k, error = rng.choice([1, 2, 4, n]), rng.choice([0.1, 0.4, 1])
    base, gaps, noise = rng.integers(0, k, n), rng.choice([0, 0, 0.25]), rng.choice([0, 0, 0.3])
    items = rng.integers(0, n, n) if seed % 3 == 0 else np.arange(n)
    runs = []
    for _ in range(rng.integers(1, 7)):
        run = np.where(rng.random(n) < error, rng.integers(0, rng.integers(1, k + 2), n), base)
        run = np.where(rng.random(n) < noise, -1, run).astype(object)
        run[rng.random(n) < gaps] = None
        run = run[items]
        run[:2] = base[:2]
        runs.append(run.tolist())
    return runs, {"noise": -1} if noise else {}


def assert_local_optimum(runs, options, measure):
    found = ps.consensus_labels(runs, measure=measure, **options)
    labels, runs = (
        definitions.apart(found.tolist(), -1),
        [definitions.apart(run, -1) for run in runs],
    )
    loss = definitions.loss(labels, runs, measure)
    rivals = [*definitions.neighbours(labels), *(run for run in runs if None not in run)]
    assert min(definitions.loss(each, runs, measure) for each in rivals) >= loss - 1e-12
    is_unseen = np.array([set(own) == {None} for own in zip(*runs, strict=True)])
    sizes = np.bincount(found[found >= 0])
    assert (found[is_unseen] == -1).all()
    assert (sizes > 1).all() if options else (found[~is_unseen] >= 0).all()
    firsts = [(-size, found.tolist().index(label)) for label, size in enumerate(sizes)]
    assert firsts == sorted(firsts)


@pytest.mark.parametrize("measure", ["ari", "vi"])
def test_no_move_no_merge_and_no_run_is_better(measure, thorough):
    for seed in range(3000 if thorough else 120):
        assert_local_optimum(*seeded_runs(seed, 2 + seed % 14), measure)


def loss_of(labels, runs, measure):
    """Quick enough for many items. The scores have their own tests."""
    board = ps.compare_many(labels, runs, [measure], missing="drop", noise_true=-1, noise_pred=-1)
    return board[measure].mean() * (-1 if measure == "ari" else 1)


@pytest.mark.parametrize("measure", ["ari", "vi"])
@pytest.mark.parametrize("seed", range(6))
def test_the_shortcuts_for_giant_clusters_miss_no_move(measure, seed):
    """Lines that meet hundreds of clusters are read only in part."""
    rng, n = np.random.default_rng(seed), 500
    true = np.where(rng.random(n) < 0.3, rng.integers(0, 3, n), rng.integers(3, 200, n))
    runs = [np.where(rng.random(n) < 0.25, rng.permutation(true), true) * 1.0 for _ in range(4)]
    runs += [true % 2 * 1.0 for _ in range(1 + seed % 3 * 2)]
    for run in runs[: seed // 3 * 3]:
        run[rng.random(n) < 0.2] = rng.choice([np.nan, -1])
    labels = ps.consensus_labels(runs, measure=measure, noise=-1)
    labels = np.where(labels < 0, n + np.arange(n), labels)
    loss = loss_of(labels, runs, measure)
    for item in rng.choice(n, 40):
        votes = sum(run == run[item] for run in runs)
        for other in np.argsort(-votes)[:4]:
            for moved in (np.arange(n) == item, labels == labels[item]):
                assert (
                    loss_of(np.where(moved, labels[other], labels), runs, measure) >= loss - 1e-12
                )


@pytest.mark.parametrize("measure", ["ari", "vi"])
@pytest.mark.parametrize("run", [[0] * 9, [*range(9)], [0, 0, 0, 1, 1, 2, 0, 3, 1]])
def test_identical_runs_return_themselves(measure, run):
    assert ps.consensus_labels([run] * 3, measure=measure).tolist() == run


@pytest.mark.parametrize("measure", ["ari", "vi"])
@pytest.mark.parametrize("k", [12, 4000])
def test_any_number_of_threads_gives_one_consensus(measure, k):
    rng = np.random.default_rng(0)
    true = rng.integers(0, k, 12_000)
    runs = [np.where(rng.random(true.size) < 0.25, rng.permutation(true), true) for _ in range(9)]
    found = []
    for threads in (1, 2, 5):
        ps.set_num_threads(threads)
        found.append(ps.consensus_labels(runs, measure=measure).tolist())
    assert found[0] == found[1] == found[2]
    assert ps.adjusted_rand_score(true, found[0]) > max(
        ps.adjusted_rand_score(true, run) for run in runs
    )


def test_the_consensus_keeps_the_index_the_ids_or_the_shape():
    frame = pd.DataFrame({"a": [1, 1, 2], "b": [*"xxy"]}, [*"pqr"])
    assert ps.consensus_labels(frame).to_dict() == {"p": 0, "q": 0, "r": 1}
    assert ps.item_stability(ps.consensus_labels(frame), frame).index.equals(frame.index)
    assert ps.consensus_labels([{"p": 1, "q": 1}, [{"r"}, {"p", "q"}]]) == {"p": 0, "q": 0, "r": 1}
    assert ps.consensus_labels(np.zeros((3, 2, 5)), image=True).shape == (2, 5)


@pytest.mark.parametrize(
    ("runs", "options", "words"),
    [
        ([], {}, "at least 1"),
        ([0, 1, 1], {}, "a single run"),
        ([[0, 1], [0, 1, 1]], {}, "inconsistent numbers"),
        ([[0, 1, 1], [None, 5, 1]], {"ignore": 5}, r"labelings\[1\] labels fewer than two"),
        ([[], []], {}, "no items"),
        ([[0, 1]], {"measure": "ami"}, "'ari' or 'vi'"),
    ],
)
def test_bad_runs(runs, options, words):
    with pytest.raises(ValueError, match=words):
        ps.consensus_labels(runs, **options)


@pytest.mark.parametrize("seed", range(60))
def test_stability_follows_its_definition(seed):
    (labels, *runs), options = seeded_runs(seed, 25)
    runs.append(seeded_runs(seed + 1, 25)[0][0])
    options = {"noise": [], **options}
    plain = [definitions.apart(run, options.get("noise")) for run in runs]
    own = definitions.apart(labels, -1)
    expected = definitions.item_stability(own, plain)
    assert ps.item_stability(labels, runs, **options) == pytest.approx(
        expected, abs=1e-12, nan_ok=True
    )
    board, jaccards = (
        ps.cluster_stability(labels, runs, **options),
        definitions.best_jaccards(own, plain),
    )
    assert board["label"].tolist() == sorted(set(labels) - {None, -1})
    for label, size, *scores in zip(*board.values(), strict=True):
        found = np.array(jaccards[label])
        means = np.mean([found, found > 0.75, found <= 0.5], 1) if found.size else [np.nan] * 3
        assert (size, scores) == (labels.count(label), pytest.approx(means, abs=1e-12, nan_ok=True))


def test_another_label_may_mark_the_unassigned():
    labels, runs = ["a", "a", "?", "?"], [[0, 0, 1, 1]]
    assert ps.cluster_stability(labels, runs, unassigned="?")["label"].tolist() == ["a"]
    assert ps.item_stability(labels, runs, unassigned="?").tolist() == [1, 1, 0.5, 0.5]


def test_the_command_joins_the_runs_of_every_file(tmp_path):
    first, second = noisy_pair(40, 3)
    ids = [f"c{i}" for i in range(40)]
    files = {
        "a.csv": lines(ids, first, second, header=("cell", "run_1", "run_2")),
        "b.csv": lines(["new", *ids[::-1]], [-1, *second[::-1]], header=("cell", "run_3")),
    }
    runs = [[*first, None], [*second, None], [*second, -1]]
    labels = ps.consensus_labels(runs, noise=-1)
    expected = {
        "cell": [*ids, "new"],
        "consensus": labels,
        "stability": ps.item_stability(labels, runs, noise=-1),
    }
    flags = ["--id", "cell", "--pred", "run_*", "--noise-pred", -1]
    found = rows(command(tmp_path, files, "consensus", *files, *flags))
    assert found == pd.DataFrame(expected).to_dict("records")
    assert command(tmp_path, {}, "consensus", "a.csv", "--id", "cell").returncode == 2


@pytest.mark.parametrize("measure", ["ari", "vi"])
@pytest.mark.parametrize("seed", range(4))
def test_few_large_clusters_reach_a_local_optimum(seed, measure):
    rng = np.random.default_rng(seed)
    true = rng.integers(0, 4, 60)
    runs = np.where(rng.random((7, 60)) < 0.5, rng.integers(0, 4, (7, 60)), true).tolist()
    runs[0][:seed] = [None] * seed
    assert_local_optimum(runs, {}, measure)


@pytest.mark.parametrize("measure", ["ari", "vi"])
def test_no_item_of_seventy_large_clusters_gains_by_a_move(measure):
    """Their pulls are added as vectors, in several blocks."""
    rng, n = np.random.default_rng(0), 8000
    place = rng.random(n) ** 1.5 * 70
    runs = [(place + rng.normal(0, 0.4, n)).clip(0, 69).astype(int) for _ in range(6)]
    labels = ps.consensus_labels(runs, measure=measure)
    loss, order = loss_of(labels, runs, measure), np.argsort(place)
    assert labels.max() > 32
    for item, neighbour in zip(order[:-60:20], order[60::20], strict=True):
        moved = np.where(np.arange(n) == item, labels[neighbour], labels)
        assert loss_of(moved, runs, measure) >= loss - 1e-12


def is_allowed(labels, n_clusters, min_size, has_noise):
    sizes = [len(x) for x in definitions.members(labels).values() if len(x) > has_noise]
    return min(sizes, default=min_size) >= min_size and n_clusters in (None, len(sizes))


@pytest.mark.parametrize("measure", ["ari", "vi"])
def test_under_limits_no_allowed_move_or_merge_is_better(measure, thorough):
    for seed in range(3000 if thorough else 150):
        rng, (runs, options) = np.random.default_rng(seed), seeded_runs(seed, 6 + seed % 10)
        is_seen = [set(own) != {None} for own in zip(*runs, strict=True)]
        runs = [[x for x, seen in zip(run, is_seen, strict=True) if seen] for run in runs]
        n_clusters, min_size = rng.choice([None, 1, 2, 3, 4]), int(rng.integers(1, 4))
        limits = {"n_clusters": n_clusters, "min_size": min_size}
        if (n_clusters or (not options)) * max(min_size, 1 + bool(options)) > len(runs[0]):
            with pytest.raises(ValueError, match="ask for fewer clusters"):
                ps.consensus_labels(runs, **limits, **options)
            continue
        labels = definitions.apart(
            ps.consensus_labels(runs, measure=measure, **limits, **options).tolist(), -1
        )
        assert is_allowed(labels, n_clusters, min_size, bool(options))
        runs = [definitions.apart(run, -1) for run in runs]
        rivals = [
            x
            for x in definitions.neighbours(labels)
            if is_allowed(x, n_clusters, min_size, bool(options))
        ]
        loss = definitions.loss(labels, runs, measure)
        assert all(definitions.loss(each, runs, measure) >= loss - 1e-12 for each in rivals), seed


@pytest.mark.parametrize("noise", [[], -1])
@pytest.mark.parametrize(
    ("n_clusters", "min_size"), [(3, 1), (None, 150), (40, 20), (1400, 2), (10, 300)]
)
def test_limits_are_met_on_many_items(n_clusters, min_size, noise):
    true = np.random.default_rng(0).geometric(0.2, 3000)
    runs = [np.where(np.random.default_rng(i).random(3000) < 0.1, -1, true) for i in range(6)]
    labels = ps.consensus_labels(runs, n_clusters=n_clusters, min_size=min_size, noise=noise)
    assert is_allowed(definitions.apart(labels.tolist(), -1), n_clusters, min_size, noise == -1)


@pytest.mark.parametrize("measure", ["ari", "vi"])
@pytest.mark.parametrize("noise", [[], -1])
def test_lines_of_thousands_of_clusters_hide_no_move(measure, noise):
    """The last pass must read what the quick ones skip."""
    rng, n = np.random.default_rng(1), 6000
    true = rng.integers(0, 4 if noise else n // 3, n)
    runs = [
        np.where(
            rng.random(n) < 0.45, -1, np.where(rng.random(n) < 0.3, rng.permutation(true), true)
        )
        for _ in range(5)
    ]
    labels = ps.consensus_labels(runs, measure=measure, noise=noise)
    labels = np.where(labels < 0, n + np.arange(n), labels)
    runs = [np.where(run < 0, -1 if noise else n, run) for run in runs]
    loss, sizes = loss_of(labels, runs, measure), np.bincount(labels)
    for item in np.argsort(sizes[labels] + rng.random(n))[:60]:
        votes = sum((run == run[item]) & (run >= 0) for run in runs) * (labels != labels[item])
        for other in np.argsort(sizes[labels] / n - votes)[:3]:
            assert (
                loss_of(np.where(np.arange(n) == item, labels[other], labels), runs, measure)
                >= loss - 2e-12
            )


@pytest.mark.parametrize("measure", ["ari", "vi"])
@pytest.mark.parametrize(("n_clusters", "min_size"), [(2, 1), (40, 1), (None, 3), (3, 90)])
def test_limits_hide_no_move_among_many_lone_items(n_clusters, min_size, measure):
    rng, n = np.random.default_rng(2), 400
    runs = list(np.where(rng.random((3, n)) < 0.4, -1, np.arange(n) % 4))
    limits = {"n_clusters": n_clusters, "min_size": min_size}
    labels = ps.consensus_labels(runs, measure=measure, noise=-1, **limits)
    labels = np.where(labels < 0, n + np.arange(n), labels)
    loss, sizes = loss_of(labels, runs, measure), np.bincount(labels)
    for item in np.argsort(sizes[labels] * rng.random(n))[::20]:
        for cluster in np.unique(labels):
            moved = np.where(np.arange(n) == item, cluster, labels)
            if is_allowed(moved.tolist(), n_clusters, min_size, True):
                assert loss_of(moved, runs, measure) >= loss - 2e-12


def test_clusters_that_nothing_joins_are_merged_evenly():
    runs = [np.arange(20_000) // 5] * 3
    assert set(np.bincount(ps.consensus_labels(runs, n_clusters=100))) == {200}
    assert set(np.bincount(ps.consensus_labels(runs, min_size=8))) == {10}


def test_thousands_of_runs():
    rng, true = np.random.default_rng(0), np.arange(50) % 5
    runs = list(np.where(rng.random((3000, 50)) < 0.4, rng.integers(0, 5, (3000, 50)), true))
    assert ps.consensus_labels(runs).tolist() == true.tolist()


def test_the_commands_limits_and_lone_items(tmp_path):
    runs = [[0, 0, 0, 1, 1, 1, 2, 2, -1]] * 2
    files = {"a.csv": lines(*runs, header="ab")}

    def consensus(*flags):
        result = command(tmp_path, files, "consensus", "a.csv", "--pred", "*", *flags)
        return [row["consensus"] for row in rows(result)]

    assert consensus("--noise-pred", -1, "--min-size", 3) == [0, 0, 0, 1, 1, 1, -1, -1, -1]
    assert set(consensus("--noise-pred", "", "--n-clusters", 2)) == {0, 1}


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_no_item_gains_among_many_clusters_that_all_lines_meet(gaps):
    """Every move of every item is tried, so no shortcut of the search may have hidden one."""
    rng, n, k = np.random.default_rng(0), 12_000, 100
    true = rng.integers(0, k, n)
    runs = np.where(rng.random((5, n)) < 0.3, rng.integers(0, k, (5, n)), true)
    runs[rng.random(runs.shape) < gaps] = -1
    runs[0] = np.where(runs[0] < 0, true, runs[0])
    labels = ps.consensus_labels(runs, ignore=-1)
    # The exact ARI after each item's move to each cluster, from the pairs that it makes and breaks.
    after, before = np.zeros((n, labels.max() + 2)), 0
    for run in runs:
        is_seen = run >= 0
        cells = np.zeros((k, after.shape[1]))
        np.add.at(cells, (run[is_seen], labels[is_seen]), 1)
        sizes, is_own = cells.sum(0), np.arange(after.shape[1]) == labels[:, None]
        both, own, together, every = (
            (x * (x - 1) / 2).sum() for x in (cells, sizes, cells.sum(1), sizes.sum())
        )
        moves = is_seen[:, None] & ~is_own
        in_both = both + moves * (cells[run] - cells[run, labels][:, None] + 1)
        in_own = own + moves * (sizes - sizes[labels][:, None] + 1)
        by_chance = in_own * together / every
        scores = (in_both - by_chance) / ((in_own + together) / 2 - by_chance)
        after, before = after + scores, before + scores[0, labels[0]]
    assert before / 5 == pytest.approx(
        ps.pairwise_scores([labels], runs, measure="ari", ignore=-1).mean()
    )
    assert (after - before).max() <= 5e-12
