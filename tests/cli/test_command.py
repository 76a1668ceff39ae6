"""The command, on files as people save them."""

import gzip
import json

import anndata
import numpy as np
import pandas as pd
import pytest

import partiscore as ps
import shell
from helpers import run_python
from partiscore._cli.main import main

FRAME = pd.DataFrame(
    {
        "id": list("pqrstu"),
        "truth": ["a", "a", "b b", "b b", None, "é"],
        "run_1": ["1.1", "1.1", "1.10", "-1", "-1", "-1"],
        "run_2": [0, 1, 1, 1, 0, 2],
    }
)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
FLAGS = ["--true", "truth", "--pred", "run_*", "--missing", "drop", "--noise-pred", "-1"]
EXPECTED = pd.DataFrame(
    ps.compare_many(
        FRAME["truth"], FRAME[["run_1", "run_2"]], missing="drop", noise_pred=["-1", -1]
    )
).to_dict("records")


@pytest.fixture(params=["in memory", "in DuckDB"])
def run(capsys, tmp_path, monkeypatch, request):
    if request.param == "in DuckDB":
        monkeypatch.setattr("partiscore._cli.reading.rows._USUAL_MEMORY", 0)
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0, **files):
        for name, content in files.items():
            (tmp_path / f"{name}.csv").write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        form = [] if "--format" in words else ["--format", "json"]
        found = main([*words, *form])
        out, err = capsys.readouterr()
        assert found == status, err
        assert len(err.splitlines()) == 1 or "formula" in err
        return err if status else json.loads(out) if form else out

    return run


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\nr", "\n\n,,,\nr") + ",,,\n\n",
        "\n\n" + CLEAN,
        CLEAN.replace("truth", " TRUTH"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",,", ",N/A,"),
        "Results of the runs\n" + CLEAN,
        "Title,,,\n" + CLEAN,
    ],
)
def test_every_way_of_saving_scores_alike(run, text):
    assert run("a.csv", *FLAGS, a=text) == EXPECTED


def test_every_format_scores_alike(run, tmp_path):
    FRAME.to_parquet("it's [1].parquet")
    FRAME[:2].to_parquet("it's 1.parquet")
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(CLEAN.replace(",", "\t").encode()))
    obs = pd.DataFrame(
        {
            name: pd.Categorical(
                FRAME[name].to_numpy(object),
                pd.Index(FRAME[name].dropna().unique().tolist(), object),
            )
            for name in ("truth", "run_1")
        },
        pd.Index(FRAME["id"].tolist(), object),
    )
    anndata.AnnData(obs=obs.assign(run_2=FRAME["run_2"].to_numpy())).write_h5ad("a.h5ad")
    for path in ("it's [1].parquet", "a.tsv.gz", "a.h5ad"):
        assert run(path, *FLAGS) == EXPECTED
    shuffled = FRAME.drop(columns="truth")[::-1].to_csv(index=False)
    assert (
        run(
            "a.csv",
            "b.csv",
            "--id",
            "ID",
            *FLAGS[2:],
            a=FRAME[["id", "truth"]].to_csv(index=False),
            b=shuffled,
        )
        == EXPECTED
    )


def test_arrays_and_bare_columns(run):
    true = np.array([[0, 1, 1], [2, 2, 2]], ">u2")
    np.save("true.npy", true)
    np.save("pred.npy", np.asfortranarray(true * -1.0))
    (row,) = run("true.npy", "pred.npy", "--image", "--ignore-true", "0", "--measures", "ARI")
    assert row == {"prediction": "pred", "n_samples": 5, "n_clusters": 2, "adjusted_rand_score": 1}
    (row,) = run(
        "a.csv", "b.csv", "--no-header", "--missing", "drop", a="x\n\nx\ny\n\n", b="1\n2\n1\n2\n"
    )
    assert (row["n_samples"], row["adjusted_rand_score"]) == (3, 1)


def test_names_are_never_code(run):
    text = 'class,"=cmd()","x""; DROP TABLE t; --",batch\na,1,1,@one\nb,2,1,-1\n'
    printed = run(
        "a.csv",
        "--true",
        "class",
        "--pred",
        "*",
        "--by",
        "batch",
        "--measures",
        "nmi",
        "--format",
        "csv",
        a=text,
    )
    assert printed.splitlines()[1:4] == [
        "'=cmd(),-1,1,1,1.0",
        "'=cmd(),'@one,1,1,1.0",
        '"x""; DROP TABLE t; --",-1,1,1,1.0',
    ]


TWO = ["a.csv", "b.csv"]


@pytest.mark.parametrize(
    ("words", "files", "message"),
    [
        (["a.csv", *FLAGS], {"a": CLEAN.encode("latin-1")}, "not UTF-8"),
        (["a.csv", *FLAGS], {"a": CLEAN.encode("utf-16")}, "not UTF-8"),
        (["a.csv", *FLAGS], {"a": CLEAN.replace("1.10,", "1.10,7,")}, "ragged row"),
        (["a.csv", *FLAGS], {"a": CLEAN + "v,a,1,1\n" * 30_000 + "w,a\n"}, "ragged row"),
        (["a.csv", *FLAGS], {"a": CLEAN.splitlines()[0]}, "no rows"),
        (["a.csv", *FLAGS], {"a": ""}, "no rows"),
        (["absent.csv"], {}, "not a file"),
        (["a.csv", "--true", "trut"], {"a": CLEAN}, "did you mean 'truth'"),
        (["a.csv", "--true", "truth"], {"a": CLEAN}, "name those to score with --pred"),
        (["a.csv", *FLAGS[:4]], {"a": CLEAN}, "--missing drop"),
        (["a.csv", *FLAGS, "--measures", "purty"], {"a": CLEAN}, "'purity_score'"),
        (TWO, {"a": "id,x\n1,a\n2,b\n", "b": "id,y\n2,b\n1,a\n"}, "--id"),
        (TWO, {"a": "x\na\na\n", "b": "y\na\n"}, "2 rows and b.csv has 1"),
        (TWO, {"a": "1\n1\n2\n", "b": "5\n5\n6\n"}, "--no-header"),
        (TWO, {"a": "Title\nid,x\n1,a\n", "b": "Title\nid,y\n1,a\n"}, "a title"),
        ([*TWO, "--id", "id"], {"a": "id,x\n1,a\n1,a\n", "b": "id,y\n1,a\n"}, "repeated id '1'"),
        ([*TWO, "--id", "id"], {"a": "id,x\n01,a\n", "b": "id,y\n1,a\n"}, "share no id"),
    ],
)
def test_bad_input_gets_one_plain_message(run, words, files, message):
    assert message in run(*words, status=2, **files)


def test_the_module_runs_and_names_a_missing_extra():
    printed = run_python("""
        import runpy, sys
        sys.modules["pyarrow"], sys.stderr, sys.argv = None, sys.stdout, ["partiscore", "a.parquet"]
        try:
            runpy.run_module("partiscore", run_name="__main__")
        except SystemExit as stop:
            print(stop.code)
    """)
    assert printed.endswith("partiscore[cli]\n2")


@pytest.mark.parametrize("form", ["{:d}", "{:.1f}", "{:.18e}"])
def test_a_whole_number_in_a_flag_finds_a_column_of_floats(run, form):
    rows = [(0, 0), (0, 0), (1, -1), (1, -1), (255, 0)]
    text = "t,p,q\n" + "".join(f"{form.format(t)},{form.format(p)},{p}\n" for t, p in rows)
    flags = ["--true", "t", "--pred", "p", "q", "--noise-pred", "-1", "--ignore-true", "255"]
    assert [row["adjusted_rand_score"] for row in run("a.csv", *flags, a=text)] == [4 / 7] * 2


def test_a_label_that_is_there_as_typed_is_the_only_one_meant(run):
    flags = ["--true", "t", "--pred", "p", "--ignore-true", "1"]
    assert run("a.csv", *flags, a="t,p\n1,a\n1.0,a\n1.1,b\n")[0]["n_samples"] == 2


def test_the_rows_of_a_large_file_keep_their_order(tmp_path):
    labels = np.random.default_rng(0).integers(20, size=400_000)
    np.save(tmp_path / "b.npy", labels)
    (tmp_path / "a.csv").write_text("t,note\n" + "".join(f"{x},{'x' * 120}\n" for x in labels))
    ps.set_num_threads(4)
    for _ in range(3):  # it is a race between threads
        shell.right(shell.command(tmp_path, {}, "a.csv", "b.npy", "--true", "t"), 1)


def test_a_report_replaces_no_table(tmp_path):
    table = "truth,pred\n0,0\n0,1\n1,1\n"
    files = dict.fromkeys(["truth.csv", "a.csv"], table)
    assert ".html" in shell.refusal(
        shell.command(tmp_path, files, "--report", *files, *shell.NAMED)
    )
    (tmp_path / "r.html").hardlink_to(tmp_path / "a.csv")
    done = shell.command(tmp_path, {}, "a.csv", *shell.NAMED, "--report", "r.html")
    assert "also an input" in shell.refusal(done)
    assert [(tmp_path / name).read_text() for name in files] == [table] * 2
