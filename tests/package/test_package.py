"""The package as a whole: its names, its imports, and its threads."""

import graphlib
import re
from pathlib import Path

import pytest
import threadpoolctl

import partiscore as ps
from helpers import run_python
from partiscore._measures.registry import MEASURES

ROOT = Path(__file__).parents[2]
OPTIONAL = "scipy sklearn pandas polars pyarrow dask joblib tqdm matplotlib threadpoolctl".split()  # noqa: SIM905


def test_the_public_names():
    others = """
        Bounds CellCounts Contingency Entropies PairCounts Report Selection
        best_matching compare consensus_index contingency_matrix entropies entropy
        expected_mutual_information_bounds get_num_threads homogeneity_completeness_v_measure
        list_measures pair_confusion_matrix pair_counts pairwise_scores patch_sklearn
        Interval Scoreboard compare_cuts compare_many compare_thresholds confidence_interval
        dendrogram_purity_score CoverReport aggregated_jaccard_score compare_covers compare_entities
        estimate_from_sample match_instances seg_score item_agreement relabel make_scorer
        cluster_stability consensus_labels item_stability compare_settings compare_memberships
        Changes cluster_changes estimate_change sample_changes ObjectMatches object_matches
        panoptic_quality
        labels_from_pairs select_n_clusters set_num_threads show_versions unpatch_sklearn
    """
    public = {name for name in dir(ps) if name[0] != "_"} - {"plot", "study"}
    assert public == set(ps.__all__) == {*MEASURES, *others.split()}
    assert dir(ps.plot) == [
        "consensus",
        "contingency",
        "flow",
        "objects",
        "scores",
        "similarity",
        "stability",
        "tradeoff",
    ]
    assert dir(ps.study) == ["parametric_table", "property_rates"]


def documented_folders(part):
    """The rank of each folder of one part in the table of `docs/architecture.md`."""
    table = (ROOT / "docs/architecture.md").read_text("utf-8").split(f"| **`{part}`**")[1]
    rows = re.split(r"\n\n|\| \*\*", table)[0].splitlines()[1:]
    names = [name for row in rows for name in re.findall(r"`(\w+)`", row.split("|")[1])]
    assert set(names) == {x.name for x in (ROOT / part).iterdir() if x.is_dir()} - {"__pycache__"}
    return {name: rank for rank, name in enumerate(names)}


@pytest.mark.parametrize(
    ("part", "files", "mention"),
    [
        ("python/partiscore", "*.py", r"(?:from|import) partiscore\.(\w+)"),
        ("rust/core/src", "*.rs", r"\bcrate::(\w+)"),
        ("rust/bindings/src", "*.rs", r"\bcrate::(\w+)"),
    ],
)
def test_a_folder_imports_only_from_those_above_it(part, files, mention):
    ranks, n_imports = documented_folders(part), 0
    for folder, rank in ranks.items():
        for path in (ROOT / part / folder).rglob(files):
            for used in ranks.keys() & re.findall(mention, path.read_text("utf-8")):
                assert ranks[used] <= rank, f"{path} imports {used}"
                n_imports += used != folder
    assert n_imports


def test_no_modules_import_each_other():
    root, needs = ROOT / "python", {}
    for path in root.glob("partiscore/_*/**/*.py"):
        module = ".".join(path.relative_to(root).with_suffix("").parts)
        needs[module] = re.findall(
            r"^from (partiscore\.\S+)", path.read_text("utf-8"), re.MULTILINE
        )
    assert "partiscore._counting.dispatch" in needs["partiscore._table.contingency"]
    graphlib.TopologicalSorter(needs).prepare()


def test_scoring_imports_no_optional_package():
    printed = run_python(f"""
        import sys, partiscore as ps
        ps.compare(["a", None], [0.0, 1.0], missing="label").table.to_dense()
        print([name for name in {OPTIONAL} if name in sys.modules])
    """)
    assert printed == "[]"


@pytest.mark.parametrize(
    ("call", "extra"),
    [
        ("import partiscore.plot", "plot"),
        ("ps.patch_sklearn()", "sklearn"),
        ("ps.contingency_matrix([0], [0], sparse=True)", "sparse"),
        ("ps.Contingency([0], [0]).to_sparse()", "sparse"),
        ("ps.pairwise_scores([[0]], progress=True)", "progress"),
        ("ps.select_n_clusters(print, [[0], [1]], [2])", "select"),
    ],
)
def test_a_missing_extra_is_named(call, extra):
    printed = run_python(f"""
        import sys
        sys.modules.update(dict.fromkeys({OPTIONAL}))
        import partiscore as ps
        try:
            {call}
        except ImportError as error:
            print(error)
    """)
    assert f"partiscore[{extra}]" in printed


@pytest.mark.parametrize(
    ("environment", "threads"),
    [
        ({"PARTISCORE_NUM_THREADS": "5", "OMP_NUM_THREADS": "3"}, "5"),
        ({"OMP_NUM_THREADS": "3,1"}, "3"),
        ({"PARTISCORE_NUM_THREADS": "many", "OMP_NUM_THREADS": "3"}, "3"),
    ],
)
def test_threads_from_the_environment(environment, threads):
    assert (
        run_python("import partiscore as ps; print(ps.get_num_threads())", **environment) == threads
    )


@pytest.mark.parametrize("n", [0, -1, 1.5, True, 10**30])
def test_bad_thread_counts(n):
    with pytest.raises(ValueError, match="'n' parameter"):
        ps.set_num_threads(n)


@pytest.mark.parametrize(
    "start",
    [
        "import threadpoolctl, partiscore",
        "import partiscore, threadpoolctl; partiscore.entropy([0])",
    ],
)
def test_threadpoolctl_sees_the_threads_after_the_import_or_a_call(start):
    listing = "print([pool['user_api'] for pool in threadpoolctl.threadpool_info()])"
    assert run_python(f"{start}; {listing}").count("partiscore") == 1


def test_importing_adds_no_import_hook():
    listing = "print([type(finder).__module__ for finder in sys.meta_path])"
    assert "partiscore" not in run_python(f"import sys, partiscore; {listing}")


def test_only_the_drop_in_functions_can_warn():
    files = (ROOT / "python/partiscore").rglob("*.py")
    assert [x.name for x in files if "warnings.warn" in x.read_text("utf-8")] == ["drop_in.py"]


def test_threadpoolctl_limits_and_restores():
    ps.entropy([0])
    ps.set_num_threads(3)
    with threadpoolctl.threadpool_limits(1):
        assert ps.get_num_threads() == 1
    assert ps.get_num_threads() == 3


def test_show_versions(capsys):
    ps.show_versions()
    printed = capsys.readouterr().out
    assert all(words in printed for words in (ps.__version__, "numpy", "threads", "vector"))
