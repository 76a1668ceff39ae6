"""Every public call that reads labels, through every option that it shares with the others.

Each option is checked against the same call on labels that were edited by hand.
"""

import inspect
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage

import partiscore as ps
from partiscore._measures.registry import MEASURES

RNG, N = np.random.default_rng(0), 90
TRUE = RNG.integers(0, 9, N)
PRED = np.where(RNG.random(N) < 0.3, RNG.integers(0, 9, N), TRUE)
ITEMS = np.arange(N)
SPECIAL = 3


def chain(items):
    """Pairs that join the clusters of PRED, however many items are left out."""
    order = np.argsort(PRED[items], kind="stable")
    return order[:-1], order[1:], 1.0 * (np.diff(PRED[items][order]) == 0)


def cut(true, pred, items, **options):
    tree, k = linkage(2.0 ** PRED[items, None], "single"), len(set(PRED[items]))
    return ps.compare_cuts(true, tree, ["ami"], n_clusters=k, **options)["ami"]


def threshold(true, pred, items, **options):
    return ps.compare_thresholds(true, *chain(items), ["ami"], thresholds=1, **options)["ami"]


def purity(true, pred, items, **options):
    """Of a tree that takes in one item after another, and so survives leaving some out."""
    tree = linkage(2.0 ** items[:, None], "single")
    return ps.dendrogram_purity_score(true, tree, **options)


def scorer(true, pred, items, **options):
    return ps.make_scorer("ami", **options)(SimpleNamespace(predict=lambda X: pred), None, true)


def from_counts(true, pred, items, sample_weight=None, **options):
    counts = np.ones(len(true)) if sample_weight is None else sample_weight
    if isinstance(true, pd.Series):
        counts = pd.Series(counts, true.index)
    return ps.compare(ps.Contingency.from_counts(true, pred, counts, **options))


def in_order(values):
    return np.array(values.sort_index() if isinstance(values, pd.Series) else values)


def rates(old, new, **options):
    summary = ps.cluster_changes(old, new, **options).summary
    return [summary[key] for key in ("n_shared", "split_rate", "merge_rate")]


def of_ordinary_items(call):
    """A value for each item, of those that no option touches."""

    def values(true, pred, items, **options):
        found = in_order(call(true, pred, **options))
        first = np.unique(items, return_index=True)[1]
        return found[first[(TRUE[items[first]] != SPECIAL) & (PRED[items[first]] != SPECIAL)]]

    return values


def selection(runs, **options):
    queue, X = iter(runs), np.zeros((len(runs[0]), 1))
    return ps.select_n_clusters(
        lambda *_: next(queue), X, [1], n_runs=2, fraction=1, **options
    ).index


def plain(call):
    return lambda true, pred, items, **options: call(true, pred, **options)


def of_runs(call):
    return lambda true, pred, items, **options: call([true, pred], **options)


def consensus(true, pred, items, **options):
    """The size of each item's cluster, for the items that no option touches."""
    labels = in_order(ps.consensus_labels([pred, pred], **options))[PRED[items] != SPECIAL]
    return np.bincount(labels)[labels]


def stability(true, pred, items, **options):
    return ps.cluster_stability(true // 2, [pred], **options)["jaccard"]


def item_stability(true, pred, items, **options):
    return in_order(ps.item_stability(true // 2, [pred], **options))[PRED[items] != SPECIAL]


def settings(true, pred, **options):
    return ps.compare_settings({"one": [pred, pred]}, true, **options)["ami"]


def memberships(true, pred, items, **options):
    """Here noise is in no cluster, so it scores as singletons do only by pairs."""
    return ps.compare_memberships(true, pred, **options)["expected_ari"]


TRUTH = "missing missing_true ignore_true noise_true align sample_weight"
BOTH = f"{TRUTH} missing_pred ignore_pred noise_pred"
CALLS = {
    "Contingency": (
        plain(lambda *x, **y: ps.compare(ps.Contingency(*x, **y), "all")),
        f"{BOTH} progress",
    ),
    "from_counts": (from_counts, f"{BOTH} progress"),
    "compare": (plain(ps.compare), f"{BOTH} progress"),
    "compare_many": (plain(lambda t, p, **y: ps.compare_many(t, [p, p], **y)), f"{BOTH} progress"),
    "compare_entities": (plain(ps.compare_entities), f"{BOTH} progress"),
    "confidence_interval": (plain(ps.confidence_interval), f"{BOTH} progress"),
    "make_scorer": (scorer, BOTH),
    "item_agreement": (of_ordinary_items(ps.item_agreement), BOTH),
    # Here a label that is not sampled is missing, and neither option has the shared meaning.
    "estimate_from_sample": (
        plain(partial(ps.estimate_from_sample, sampling="uniform")),
        "noise_true missing_pred ignore_pred noise_pred align sample_weight progress",
    ),
    "relabel": (of_ordinary_items(lambda *x, **y: is_right(ps.relabel(*x, **y))), BOTH),
    "compare_cuts": (cut, f"{TRUTH} progress"),
    "compare_thresholds": (threshold, f"{TRUTH} progress"),
    "dendrogram_purity_score": (purity, TRUTH),
    "pairwise_scores": (
        of_runs(lambda *x, **y: ps.pairwise_scores(*x, **y)[0, 1]),
        "missing noise ignore align progress",
    ),
    "consensus_index": (of_runs(ps.consensus_index), "missing noise ignore align progress"),
    "consensus_labels": (consensus, "noise ignore align progress"),
    "cluster_stability": (stability, "noise ignore align progress"),
    "item_stability": (item_stability, "noise ignore align progress"),
    "compare_settings": (plain(settings), f"{BOTH} progress"),
    "compare_memberships": (memberships, "noise progress"),
    "select_n_clusters": (of_runs(selection), "noise ignore progress"),
    "match_instances": (plain(ps.match_instances), "background progress"),
    "aggregated_jaccard_score": (plain(ps.aggregated_jaccard_score), "background progress"),
    "object_matches": (
        plain(lambda *x, **y: ps.object_matches(*x, **y).true["iou"]),
        "background progress",
    ),
    "panoptic_quality": (
        plain(lambda t, p, **y: ps.panoptic_quality(t, p, t * 0, p * 0, **y)),
        "background progress",
    ),
    "cluster_changes": (plain(rates), "noise ignore align"),
    "sample_changes": (
        plain(lambda *x, **y: abs(ps.sample_changes(*x, 1, **y)["weight"])),
        "noise ignore align",
    ),
    "seg_score": (plain(ps.seg_score), "background progress"),
}


OF_ONE_RUN = ["consensus_labels", "cluster_stability", "item_stability"]


def is_right(classes):
    """A number for each class, whatever type holds it."""
    return pd.Series(classes, dtype=float).where(lambda x: x < 9).fillna(-1)


def apart(labels):
    return np.where(labels == SPECIAL, 100 + ITEMS, labels)


def cases(option):
    """The labels and the options of a call, and the labels and items that must give the same."""
    kind, _, side = option.partition("_")
    sides = [side != "pred", side != "true"]
    is_special = [
        (x == SPECIAL) & is_meant for x, is_meant in zip((TRUE, PRED), sides, strict=True)
    ]
    kept = ITEMS[~(is_special[0] | is_special[1])]
    dropped = TRUE[kept], PRED[kept], kept
    single = (
        *(apart(x) if is_meant else x for x, is_meant in zip((TRUE, PRED), sides, strict=True)),
        ITEMS,
    )
    whole = TRUE, PRED, ITEMS
    if kind == "missing":
        gaps = [
            np.where(marks, np.nan, x) for x, marks in zip((TRUE, PRED), is_special, strict=True)
        ]
        for rule, same in (
            ("drop", dropped),
            ("label", whole),
            ("singletons", single),
            ("raise", None),
        ):
            yield gaps, {option: rule}, same
    elif kind in ("ignore", "noise"):
        for form in (SPECIAL, [SPECIAL, 77]):
            yield (TRUE, PRED), {option: form}, dropped if kind == "ignore" else single
    elif kind == "sample":
        items = ITEMS.repeat(ITEMS % 3 + 1)
        yield (TRUE, PRED), {option: ITEMS % 3 + 1}, (TRUE[items], PRED[items], items)
    elif kind == "align":
        yield (pd.Series(TRUE), pd.Series(PRED)[::-1]), {option: "id"}, whole
        yield (pd.Series(TRUE), pd.Series(PRED, ITEMS + 5)), {option: "position"}, whole
    elif kind == "background":
        yield (TRUE + 1, PRED + 1), {option: 1}, whole
    else:
        yield from (((TRUE, PRED), {option: shown}, whole) for shown in (True, False))


def numbers(result):
    values = result.values() if isinstance(result, dict) else [result]
    return np.concatenate([x.ravel() for x in map(np.asarray, values) if x.dtype != object])


@pytest.mark.parametrize(
    ("name", "option"), [(name, each) for name, (_, own) in CALLS.items() for each in own.split()]
)
def test_an_option_means_the_same_in_every_call(name, option):
    call, own = CALLS[name]
    # A call that reads only one side's labels names its option without the side.
    side = "_true" if "missing_true" in own and "_pred" not in own and option == "missing" else ""
    side = "_pred" if name in OF_ONE_RUN and option not in ("progress", "align") else side
    for labels, given, same in cases(option + side):
        options = {option: given[option + side]}
        if same is None:
            with pytest.raises(ValueError, match=r"missing labels|misses"):
                call(*labels, ITEMS, **options)
        else:
            found, expected = call(*labels, ITEMS, **options), call(*same)
            assert numbers(found) == pytest.approx(numbers(expected), abs=1e-12), options


def test_no_call_that_has_a_shared_option_is_left_out():
    shared = {*BOTH.split(), "noise", "ignore", "background", "progress", "options"}
    for name in set(ps.__all__) - set(MEASURES):
        public = getattr(ps, name)
        if inspect.isfunction(public) or public is ps.Contingency:
            own = shared & set(inspect.signature(public).parameters)
            own -= {"missing"} if name == "compare_memberships" else set()  # rows of NaN
            assert own - {"options"} <= set(CALLS[name][1].split()) if own else name not in CALLS


FRAME = pd.DataFrame({"t": TRUE, "p": PRED, "q": PRED // 2})
TREE, PAIRS = linkage(2.0 ** ITEMS[:, None], "single"), chain(ITEMS)
WITH_COLUMNS = {
    **dict.fromkeys(
        [*MEASURES, "compare", "compare_entities", "confidence_interval", "relabel"],
        lambda t, p, q: [t, p],
    ),
    **dict.fromkeys(
        ["item_agreement", "Contingency", "cluster_changes", "compare_memberships"],
        lambda t, p, q: [t, p],
    ),
    **dict.fromkeys(
        ["best_matching", "entropies", "pair_counts", "expected_mutual_information_bounds"],
        lambda t, p, q: [t, p],
    ),
    **dict.fromkeys(
        ["compare_many", "cluster_stability", "item_stability"], lambda t, p, q: [t, [p, q]]
    ),
    **dict.fromkeys(
        ["pairwise_scores", "consensus_index", "consensus_labels"], lambda t, p, q: [[t, p, q]]
    ),
    **dict.fromkeys(["compare_cuts", "dendrogram_purity_score"], lambda t, p, q: [t, TREE]),
    "compare_thresholds": lambda t, p, q: [t, *PAIRS],
    "compare_settings": lambda t, p, q: [{"one": [p, q]}, t],
    "estimate_from_sample": lambda t, p, q: [t, p],
    "sample_changes": lambda t, p, q: [t, p, 9],
    "entropy": lambda t, p, q: [t],
}
NEEDED = {"estimate_from_sample": {"sampling": "uniform"}, "sample_changes": {"random_state": 0}}
TAKE_NO_COLUMNS = """
    match_instances object_matches panoptic_quality aggregated_jaccard_score seg_score
    compare_covers select_n_clusters labels_from_pairs estimate_change list_measures make_scorer
    patch_sklearn unpatch_sklearn get_num_threads set_num_threads show_versions
"""


def test_every_call_that_reads_columns_takes_them_by_name():
    from sklearn import metrics

    calls = {name for name in ps.__all__ if inspect.isfunction(getattr(ps, name))} | {"Contingency"}
    # The drop-in functions keep the signatures of scikit-learn.
    for name in calls - set(TAKE_NO_COLUMNS.split()) - set(dir(metrics.cluster)) | {"entropy"}:
        call, options = getattr(ps, name), NEEDED.get(name, {})
        found = call(*WITH_COLUMNS[name](*FRAME), data=FRAME, **options)
        expected = call(*WITH_COLUMNS[name](FRAME["t"], FRAME["p"], FRAME["q"]), **options)
        if name == "compare_many":
            found, expected = (x["ari"] for x in (found, expected))
        assert repr(found) == repr(expected), name
