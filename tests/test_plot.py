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
    assert names(ax.yaxis) == [labels[0], "long long l…ong long end"]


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
    assert nodes(ax, 1)[-1] == "other (19,985)"
    assert sum(bar.get_height() for bar in ax.patches) == pytest.approx(2)


def test_runs_are_dots_with_the_best_ringed(ax):
    true = [0, 0, 1, 1] * 2
    board = ps.compare_many(
        true, {"bad": [0, 1] * 4, "good": true}, ["ari", "vi"], by=[0] * 4 + [1] * 4
    )
    for form in (board, pd.DataFrame(board)):
        ax.clear()
        assert plot.scores(form, ax=ax) is ax
        assert (names(ax.yaxis), ax.lines[0].get_xdata().tolist()) == (["bad", "good"], [-0.5, 1])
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
