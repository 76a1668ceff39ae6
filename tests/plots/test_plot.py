from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import partiscore as ps
from helpers import matrix, noisy_pair
from partiscore import plot


@pytest.fixture
def ax():
    figure, axes = plt.subplots()
    yield axes
    figure.canvas.draw()
    plt.close(figure)


def names(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def test_best_matches_lie_on_the_diagonal(ax):
    assert plot.contingency(matrix([[0, 1, 5], [9, 0, 0], [1, 7, 0]]), ax=ax) is ax
    assert ax.images[0].get_array().diagonal().tolist() == [9, 7, 5]
    assert (names(ax.yaxis), names(ax.xaxis)) == (["1", "2", "0"], ["0", "1", "2"])


def test_a_huge_table_is_pooled(ax):
    plot.contingency(ps.Contingency(*noisy_pair(300_000, 100_000)), ax=ax)
    assert ax.images[0].get_array().shape == (200, 200)
    assert len(names(ax.xaxis)) <= 25


def test_labels_are_plain_and_short(ax):
    labels = [r"$\nonsense{$", "long " * 30 + "end"]
    assert plot.similarity(np.eye(2), labels, ax=ax) is ax
    assert names(ax.yaxis) == [labels[0], "long long long …ng long long end"]


def test_consensus_curve(ax):
    result = SimpleNamespace(
        best=2, candidates=[3, 1, 2], index=[0.5, np.nan, 0.9], std=[0.1, np.nan, 0]
    )
    assert plot.consensus(result, ax=ax) is ax
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), [np.nan, 0.9, 0.5])
    assert ax.collections[-1].get_offsets().tolist() == [[2, 0.9]]


def test_tradeoff(ax):
    assert plot.tradeoff([0, 0, 1, 1], {4: [0, 1, 2, 3], 1: [0] * 4}, ax=ax) is ax
    curves = [line.get_ydata() for line in ax.lines]
    np.testing.assert_allclose(curves, [[0, 1], [1, 0.5], [0, 2 / 3]])


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (plot.contingency, [np.eye(2)]),
        (plot.similarity, [np.eye(2), ["one"]]),
        (plot.consensus, [0.5]),
        (plot.flow, [[[0, 1]]]),
        (plot.scores, [{"ari": [1.0]}]),
        (plot.tradeoff, [[0], {}]),
    ],
)
def test_bad_arguments(function, arguments):
    with pytest.raises(ValueError, match=f"parameter of {function.__name__}"):
        function(*arguments)


def test_noise_is_drawn_as_other_however_many_clusters(ax):
    true = np.arange(60_000) // 3
    plot.contingency(
        ps.Contingency(true, np.where(np.arange(60_000) % 3, true, -1), noise_pred=-1), ax=ax
    )
    image = ax.images[0].get_array()
    assert (names(ax.xaxis)[-1], image[:, -1].sum(), image[:, :185].sum()) == (
        "other (33%)",
        20_000,
        40_000,
    )


def test_orders_shares_and_colours(ax):
    layers = pd.Categorical(list("bbbaac"), list("cab"), ordered=True)
    table = ps.Contingency(layers, [2, 2, 1, 1, 1, 0])
    for order, rows, cols in (
        (None, "cab", "012"),
        ("label", "cab", "012"),
        ("size", "bac", "120"),
    ):
        plot.contingency(table, order=order, normalize="true", cmap="Greys", ax=ax)
        assert (names(ax.yaxis), names(ax.xaxis)) == (list(rows), list(cols))
        assert ax.images[-1].get_array().sum(1).tolist() == [1, 1, 1]
    plot.contingency(pd.crosstab(layers, np.array([2, 2, 1, 1, 1, 0])), normalize="pred", ax=ax)
    assert (ax.images[0].cmap.name, ax.images[-1].get_array().sum(0).tolist()) == (
        "Greys",
        [1, 1, 1],
    )


def nodes(ax, x):
    """The names of one clustering, from the top down."""
    return [
        text.get_text()
        for text in sorted(ax.texts, key=lambda text: text.xy[1])
        if round(text.xy[0]) == x
    ]


def test_ribbons_of_renamed_clusters_do_not_cross(ax):
    first = np.arange(6).repeat([5, 1, 3, 2, 8, 4])
    frame = pd.DataFrame(
        {"a": first, "$b": np.array(list("ueaoiy"))[first], "c": (first * 5 + 2) % 6}
    )
    assert plot.flow(frame, ax=ax) is ax
    assert [nodes(ax, x) for x in range(3)] == [list("012345"), list("ueaoiy"), list("210543")]
    assert (len(ax.collections), names(ax.xaxis)) == (12, ["a", "$b", "c"])


def test_a_flow_shows_what_it_folds_away_and_keeps_ordered_categories(ax):
    stages = pd.Categorical.from_codes(
        np.arange(40_000) % 4 - 1, ["late", "early", "mid"], ordered=True
    )
    plot.flow({"stage": stages, "entity": np.arange(40_000) // 2}, ax=ax)
    assert nodes(ax, 0) == ["late", "early", "mid", "missing"]
    assert nodes(ax, 1)[-1] == "other (19,977)"
    assert sum(bar.get_height() for bar in ax.patches) == pytest.approx(2)


def test_runs_are_dots_with_the_best_ringed(ax):
    true = [0, 0, 1, 1] * 2
    board = ps.compare_many(
        true, {"bad": [0, 1] * 4, "good": true}, ["ari", "vi"], by=[0] * 4 + [1] * 4
    )
    for form in (board, pd.DataFrame(board)):
        ax.clear()
        assert plot.scores(form, ax=ax) is ax
        assert (names(ax.yaxis), ax.lines[0].get_xdata().tolist()) == (["good", "bad"], [1, -0.5])
        assert [ring.get_offsets()[0, 0] for ring in ax.collections[1::2]] == [1, 0]


def test_a_long_sweep_is_thinned_but_keeps_its_peak(ax):
    items = np.arange(30_000)
    board = ps.compare_thresholds(
        items // 3, items[:-1], items[1:], (items[1:] % 3 > 0) + items[1:] / 1e6
    )
    plot.scores(board, ["ari"], ax=ax)
    assert len(ax.lines[0].get_xdata()) < 5000
    assert max(ax.lines[0].get_ydata()) == 1
    assert ax.collections[0].get_offsets().tolist() == [[board.best("ari")["threshold"], 1]]


def test_the_other_plots_take_frames(ax):
    runs = pd.DataFrame({"one": [0, 0, 0, 0], "two": [0, 0, 1, 1]})
    plot.tradeoff([0, 0, 1, 1], runs, ax=ax)
    assert names(ax.xaxis) == ["one", "two"]
    plot.similarity(pd.DataFrame(np.eye(2), columns=["p", "q"]), ax=ax)
    assert names(ax.yaxis) == ["p", "q"]
    plot.consensus(pd.DataFrame({"candidates": [2, 3], "index": [0.1, 0.9], "std": 0.0}), ax=ax)
    assert ax.collections[-1].get_offsets().tolist() == [[3, 0.9]]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("ending", ["-positive, alpha-beta T cell", " and so on" * 9])
def test_long_names_stay_distinct(ending):
    labels = [
        f"central memory of type CD{n}{ending}" for n in (4, 8, "4" + "x" * 40, "4" + "x" * 41)
    ]
    shown = names(plot.contingency(ps.Contingency(labels, range(4))).yaxis)
    assert len(set(shown)) == 4
    assert max(map(len, shown)) <= 38


def test_every_cluster_is_named_and_text_sorts_as_numbers():
    clusters = [str(i) for i in range(37)]
    ax = plot.contingency(ps.Contingency(np.arange(370) % 10, clusters * 10), order="label")
    assert names(ax.xaxis) == clusters


def rings(ax):
    hollow = [each for each in ax.collections if not len(each.get_facecolors())]
    return [x for each in hollow for x in each.get_offsets()[:, 0]]


def test_a_ring_needs_a_known_direction():
    board = ps.compare_many([0, 0, 1, 1], {"bad": [0, 1, 0, 1], "good": [0, 0, 1, 1]}, {"d": "vi"})
    assert rings(plot.scores(board)) == [0]
    assert rings(plot.scores(pd.DataFrame(board))) == []


def test_both_matrices_share_a_scale_and_a_frame_keeps_its_names():
    frame = pd.DataFrame(np.ones((2, 3)), ["coarse", "fine"], [*"abc"])
    ax, other = plot.similarity(frame, vmin=0, vmax=2), plot.contingency(frame, scale="log")
    assert (names(ax.yaxis), names(ax.xaxis)) == (["coarse", "fine"], [*"abc"])
    assert (ax.images[0].get_clim(), ax.images[0].cmap) == ((0, 2), other.images[0].cmap)
    assert type(other.images[0].norm).__name__ == "LogNorm"


def test_tradeoff_takes_options_and_calls_only_k_k():
    runs = [[0, 0, 1, 1, 1], [0, 1, 2, 3, 3]]
    for settings, title in (((0.5, 1.5), "setting"), ((2, 4), "k")):
        ax = plot.tradeoff(
            [0, 0, 1, 1, None], dict(zip(settings, runs, strict=True)), missing="drop"
        )
        assert (ax.get_xlabel(), ax.lines[1].get_ydata().tolist()) == (title, [1, 0.5])


def colours(ax, x):
    bars = sorted((bar for bar in ax.patches if round(bar.get_x()) == x), key=lambda b: b.get_y())
    return dict(zip(nodes(ax, x), (bar.get_facecolor() for bar in bars), strict=True))


def test_colour_follows_a_cluster_and_never_repeats_in_a_column():
    first = np.arange(400) % 20
    split = np.where(np.arange(400) % 100 == 0, 20, 19 - first)
    ax = plot.flow({"a": first, "b": split})
    left, right = colours(ax, 0), colours(ax, 1)
    assert all(left[str(i)] == right[str(19 - i)] for i in range(20))
    assert len(set(right.values())) == 21
    ax = plot.flow({"a": first, "b": split}, colors={20: "red", 19: "blue"}, max_clusters=21)
    assert (colours(ax, 1)["20"], colours(ax, 0)["0"]) == ((1, 0, 0, 1), (0, 0, 1, 1))
    assert nodes(plot.flow({"a": first, "b": split}, max_clusters=3), 0)[-1] == "other (18)"


def seeded_runs():
    rng = np.random.default_rng(0)
    kinds = np.array([f"CD{i}+/CD45RA+ naive cytotoxic T cell of the blood" for i in range(12)])
    true = rng.integers(0, 12, 2000)
    noisy = lambda k: np.where(rng.random(2000) < 0.3, rng.integers(0, k, 2000), true % k)  # noqa: E731
    settings = {k: {f"leiden_{k}_seed{i}": noisy(k) for i in range(3)} for k in (4, 8, 12, 20, 40)}
    return (
        kinds[true],
        settings,
        pd.DataFrame({k: x for own in settings.values() for k, x in own.items()}),
    )


def test_measures_get_a_panel_each_or_a_heat_map_and_settings_their_spread():
    true, settings, runs = seeded_runs()
    first = plot.scores(ps.compare_many(true, runs, ["ari", "bcubed_f_score"]))
    assert [ax.get_xlabel() for ax in first.figure.axes] == ["ARI", "B-cubed F"]
    assert (np.diff(first.lines[0].get_xdata()) <= 0).all()
    assert plot.scores(ps.compare_many(true, runs)).images[0].get_array().shape == (15, 8)
    board = ps.compare_settings(settings, true, ["ari"])
    ax = plot.scores(board, "ari")
    assert ax.lines[0].get_xdata().tolist() == list(settings)
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == max(
        board["ari"] + board["adjusted_rand_score_std"]
    )


def test_stability_is_sorted():
    ax = plot.stability(ps.cluster_stability([0, 0, 1, 1, 1], [[0, 1, 2, 2, 2]]))
    assert (names(ax.yaxis), [bar.get_width() for bar in ax.patches]) == (
        ["1 (3)", "0 (2)"],
        [1, 0.5],
    )


@pytest.mark.parametrize(
    "draw",
    [
        lambda true, runs: plot.contingency(ps.Contingency(true, runs.iloc[:, -1])),
        lambda true, runs: plot.contingency(ps.Contingency(true, runs.iloc[:, 6])),
        lambda true, runs: plot.flow(runs.iloc[:, ::6].assign(truth=true)),
        lambda true, runs: plot.scores(ps.compare_many(true, runs)),
        lambda true, runs: plot.scores(ps.compare_many(true, runs, ["ari", "vi", "ami"])),
        lambda true, runs: plot.similarity(ps.pairwise_scores(runs), runs.columns),
        lambda true, runs: plot.stability(ps.cluster_stability(true, runs)),
        lambda true, runs: plot.tradeoff(true, runs),
    ],
)
def test_no_text_overlaps_or_is_cut_off(draw):
    true, _, runs = seeded_runs()
    ax = draw(true, runs)
    ax.figure.canvas.draw()
    texts = [*ax.texts, ax.xaxis.label, ax.yaxis.label]
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        texts += [text for place, text in ticks if low <= place <= high]
    boxes = [text.get_window_extent().padded(-0.5) for text in texts if text.get_text()]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.get_points())
