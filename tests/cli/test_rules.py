"""The command's rules: it is right or refuses, and it loses nothing of the user's."""

import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import time
from decimal import Decimal

import anndata
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import partiscore as ps
from helpers import PRED, TRUE, N
from partiscore._cli.reading import files as file_reading
from shell import NAMED, command, lines, refusal, right, rows

T, P, IDS = np.array(TRUE), np.array(PRED), [f"r{i}" for i in range(N)]
ORDER, HEADER = np.random.default_rng(0).permutation(N), ("truth", "pred")
TABLE, WITH_IDS = lines(TRUE, PRED, header=HEADER), lines(IDS, TRUE, header=("id", "truth"))
COMMAND = [sys.executable, "-m", "partiscore"]
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}


def one(text, *flags, name="a.csv"):
    return {name: text}, name, *(flags or NAMED)


def two(first, second, *flags):
    return {"a.csv": first, "b.csv": second}, "a.csv", "b.csv", *flags


def covers(true, pred):
    return {"a.txt": true, "b.txt": pred}, "covers", "a.txt", "b.txt"


def conll(*sides, words="a b c d e f"):
    tokens = (
        "".join(f"{w}\t{m}\n" for w, m in zip(words.split() * 2, side.split(), strict=False))
        for side in sides
    )
    files = {
        name: f"#begin document (x); part 000\n{each}\n#end document\n"
        for name, each in zip(("key", "got"), tokens, strict=True)
    }
    return files, "entities", "key", "got", "--measures", "muc"


def clstr(labels):
    groups = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return "".join(
        f">Cluster {k}\n" + "".join(f"{j}\t90aa, >s{i}... at 95.00%\n" for j, i in enumerate(x))
        for k, x in enumerate(groups)
    )


SHARES = [f"{x:.6f} {1 - x:.6f}" for x in [0.5, 0.5, *np.random.default_rng(0).random(N)]]
CROSSTAB = (
    pd.crosstab(T, P, rownames=["truth"], colnames=["pred"], margins=True).stack().rename("n")
)
READ = {
    "two carriage returns": one(TABLE.replace("\n", "\r\r\n")),
    "mixed line ends, and a line of blanks": one(
        TABLE.replace("\n", "\r\n", 9).replace("\n5,8\n", "\n  \n5,8\n", 1)
    ),
    "Excel's own encoding": one(
        lines([f"a\u2013{t}" for t in T], P, header=HEADER).encode("cp1252"),
        *NAMED,
        "--encoding",
        "cp1252",
    ),
    "a long cell that is not used": one(
        lines(T, P, ["x" * 3_000_000, *"y" * (N - 1)], header=(*HEADER, "text"))
    ),
    "addresses of two lines": one(
        lines(['"1 Elm St,\nTown"'] * N, T, P, header=("address", *HEADER))
    ),
    "1 and 1.00": one(lines(T, [f"{p}{'.00' * (i % 2)}" for i, p in enumerate(P)], header=HEADER)),
    "subclusters": one(
        lines(T, [["1", "1.0", "1.1", "1.10"][p] if p < 4 else p for p in P], header=HEADER)
    ),
    "a no-break space": one(
        lines(["B" + " \u00a0"[i % 2] + str(t) for i, t in enumerate(T)], P, header=HEADER)
    ),
    "NULL": one(TABLE + "NULL,0\n#REF!,1\n", *NAMED, "--missing", "drop"),
    "no noise in this run": one(TABLE, *NAMED, "--noise-pred", -1),
    "pandas' header of numbers": one(lines(T, P, header=(0, 1)), "--true", 0, "--pred", 1),
    "ids in one order": two(WITH_IDS, lines(IDS, ORDER, P, header=("id", "rank", "pred")), *NAMED),
    "other ids, by position": two(
        WITH_IDS, lines(range(N), P, header=("row", "pred")), *NAMED, "--by-position"
    ),
    "a header on one side": two(
        lines(T), lines(P, T, header=("pred", "other")), "--pred", "pred", "--no-header-true"
    ),
    "an id of two columns": two(
        lines(T % 2, np.arange(N) // 12 * 6 + np.arange(N) % 6, T, header=("source", "n", "truth")),
        lines(
            *(x[ORDER] for x in (T % 2, np.arange(N) // 12 * 6 + np.arange(N) % 6, P)),
            header=("source", "n", "pred"),
        ),
        *("--id", "source", "--id", "n"),
    ),
    "a row of 16 MB": one(
        lines(T, P, ["x" * 16_000_000, *"y" * (N - 1)], header=(*HEADER, "text"))
    ),
    "a quoted cell of many blocks": one(
        lines(T, P, ['"' + "word,\n" * 1_500_000 + '"', *"y" * (N - 1)], header=(*HEADER, "text"))
    ),
    "Markdown": one("| truth | pred |\n|---|:-:|\n" + lines([""] * N, T, P, [""] * N, sep="|")),
    "psql": one(f" truth | pred\n-------+-----\n{lines(T, P, sep=' | ')}({N} rows)\n\n"),
    "sqlcmd": two(
        f"truth\n-----\n{lines(T)}\n({N} rows affected)\n", f"pred\n----\n{lines(P)}({N} rows)\n"
    ),
    "dashes as labels": one(lines(*(np.where(x, x, "--") for x in (T, P)), header=HEADER)),
    "ids as the command writes them": two(
        lines([f"'+{x}" for x in IDS], T, header=("id", "truth")),
        lines([f"+{x}" for x in IDS], P, header=("id", "pred")),
        *("--id", "id"),
    ),
    "signs as labels": one(lines(*(np.where(x, x, "--+") for x in (T, P)), header=HEADER)),
    "a table in a frame": one(
        f"+---+---+\n|truth|pred|\n+---+---+\n{lines([''] * N, T, P, [''] * N, sep='|')}+---+---+\n"
    ),
    "dashes that are missing": one(
        TABLE.replace("\n", "\n-,-\n", 1), *NAMED, "--na", "-", "--missing", "drop"
    ),
    "round ids and labels from R": two(
        lines(np.arange(N) + 99_990, T + 1_199_998, header=("id", "truth"))
        .replace("100000,", "1e+05,")
        .replace("1200000", "1.2e+06", 3),
        lines(ORDER + 99_990, P[ORDER], header=("id", "pred")),
        *("--id", "id"),
    ),
    "a name like a round number": one(
        lines(T, [["1e+05", "100000", "x"][p] if p < 3 else p for p in P], header=HEADER)
    ),
    "a word among numbers": one(lines(T, np.where(P[0] == P, "none", P), header=HEADER)),
    "other columns of one name": two(
        lines(T, ORDER * 7, T % 2, T, header=("truth", "reads", "batch", "old")),
        lines(P, ORDER * 7 + 1, T % 2, P, header=("pred", "reads", "batch", "old")),
        *NAMED,
    ),
    "NumPy's savetxt": two(lines(T), lines([f"{p:.18e}" for p in P]), "--no-header"),
    **{
        f"R's row names and one column, by {sep!r}": two(
            lines(IDS, T, header=("id", "truth")),
            "pred\n" + lines(map(form.format, IDS), P, sep=sep),
            *NAMED,
        )
        for sep, form in [("\t", "{}"), (",", "{}"), (";", '"{}"'), (" ", '"{}"')]
    },
    "R's row names as ids": two(
        lines(IDS, T, header=("id", "truth")),
        "pred\n" + lines(np.array(IDS)[ORDER], P[ORDER], sep="\t"),
        *("--id", "id", "--id-pred", "index"),
    ),
    "R's row names between spaces": two(
        "truth\n" + lines(IDS, T, sep=" "), "pred\n" + lines(IDS, P, sep=" "), *NAMED, "--sep", " "
    ),
    "one column of names with commas": two(
        "truth\n" + lines(["T cell"] * N, T), "pred\n" + lines(P, ["naive"] * N), *NAMED
    ),
    "a pandas index": two(
        lines(range(N), T, header=("", "x")), lines(range(N), P, header=("", "y"))
    ),
    "CD-HIT": ({"a.clstr": clstr(T), "b.clstr": clstr(P)}, "a.clstr", "b.clstr", "--id", "id"),
}
REFUSED = {
    "shuffled ids with a suffix": (
        two(WITH_IDS, lines([f"r{i}-1" for i in ORDER], P[ORDER], header=("id", "pred")), *NAMED),
        "--id",
    ),
    "shuffled ids behind row numbers": (
        two(
            lines(range(N), IDS, T, header=("", "id", "truth")),
            lines(range(N), np.array(IDS)[ORDER], P[ORDER], header=("", "id", "pred")),
            *NAMED,
        ),
        "--id",
    ),
    "other ids behind row numbers": (
        two(
            lines(range(N), IDS, T, header=("", "barcode", "truth")),
            lines(range(N), [f"s_r{i}" for i in ORDER], P[ORDER], header=("", "cell", "pred")),
            *NAMED,
        ),
        "--id",
    ),
    "a shuffled key of two columns": (
        two(
            lines(T, np.arange(N) // 10, np.arange(N) % 10, header=("truth", "sample", "spot")),
            lines(P[ORDER], ORDER // 10, ORDER % 10, header=("pred", "sample", "spot")),
            *NAMED,
        ),
        "the same values in different orders",
    ),
    "groups in another order": (
        two(
            lines(T, np.arange(N) // 10, header=("truth", "sample")),
            lines(P[ORDER], ORDER // 10, header=("pred", "sample")),
            *("--by", "sample"),
        ),
        "the same values in different orders",
    ),
    "numbers as ids, one row apart": (
        two(
            lines(T, range(N), header=("truth", "id")),
            lines(P, range(1, N + 1), header=("pred", "id")),
            *NAMED,
        ),
        "--id",
    ),
    **{
        f"whole lines as labels, {name}": (two(WITH_IDS, text, *NAMED), "read as one column")
        for name, text in {
            "between spaces": "pred\n" + lines(IDS, P, sep=" "),
            "under a title": "pred\n" + lines(IDS[1:], P[1:], header=("id", "pred")),
            "of three cells": "pred\n" + lines(IDS, T, P),
        }.items()
    },
    "R's row names in another order": (
        two(WITH_IDS, "pred\n" + lines(np.array(IDS)[ORDER], P[ORDER]), *NAMED),
        "--id",
    ),
    "ids that one of three files lacks": (
        (
            {"a": WITH_IDS, "b": WITH_IDS.replace("r7,", "x,"), "c": WITH_IDS},
            *("a", "b", "c", "--id", "id"),
        ),
        "ids in a but not in b: 1, such as 'r7'; ids in b but not in a: 1, such as 'x'",
    ),
    "a second header": (
        one("NAME,truth,pred\nTYPE,group,group\n" + lines(IDS, [f"t{t}" for t in T], P)),
        "first row of column 'pred' of a.csv has 'group' above whole numbers",
    ),
    "probabilities": (one(lines(T, np.linspace(0, 1, N), header=HEADER)), "pred"),
    "rows above the header": (
        one(lines(T[:20], P[:20]) + lines(T[20:], P[20:], header=HEADER)),
        "header",
    ),
    "a quote left open": (one(TABLE.replace("\n5,8\n", '\n5,"8\n', 1)), "quot"),
    "stray quotes in a TSV": (
        one(
            lines(
                ['"' if i in (3, 90) else "w" for i in range(N)],
                T,
                P,
                sep="\t",
                header=("w", *HEADER),
            ),
            name="a.tsv",
        ),
        "quot",
    ),
    "a flag in another case": (
        one(TABLE + "Unknown,0\n", *NAMED, "--ignore-true", "unknown"),
        "Unknown",
    ),
    "a row of totals": (
        one(
            lines([*T, "Total"], [*P, "Total"], [1] * N + [N], header=(*HEADER, "n")),
            *NAMED,
            "--weight",
            "n",
        ),
        "otal",
    ),
    "a spreadsheet's sums of the labels": (
        one(lines([*IDS, "Summe"], [*T, T.sum()], [*P, P.sum()], header=("id", *HEADER)) + ",,\n"),
        "last row of column 'truth' of a.csv adds up",
    ),
    "the sum of one run": (
        (
            {"a.csv": lines([*T, ""], [*P, P.sum()], header=HEADER)},
            *("consensus", "a.csv", "--pred", "*"),
        ),
        "last row of column 'pred' of a.csv adds up",
    ),
    "the margins of a crosstab": (
        one(CROSSTAB.to_csv(), *NAMED, "--weight", "n"),
        "rows with 'All'",
    ),
    "a total in the first row": (
        one(f"truth,pred,n\nTotal,Total,{N}\n" + lines(T, P, [1] * N), *NAMED, "--weight", "n"),
        "rows with 'Total'",
    ),
    "subtotals": (
        one("truth,pred,n\na,x,1\na,Sum,1\nb,y,2\nb,Sum,2\nSum,Sum,3\n", *NAMED, "--weight", "n"),
        "rows with 'Sum' in column 'pred'",
    ),
    "a point for thousands": (
        one("truth,pred,n\na,0,1.200\na,1,300\nb,1,40\n", *NAMED, "--weight", "n"),
        "write 1200 or, if it is a fraction, 1.2000",
    ),
    "a row of single dashes": (
        one(TABLE.replace("\n", "\n-,-\n", 1)),
        "first row of a.csv holds only dashes",
    ),
    "ids that a spreadsheet rounded": (one(TABLE + "3,1.23457E+15\n"), "spreadsheet cut off"),
    "a flag without the zero of its label": (
        one(TABLE + "77.0,0\nother,0\n", *NAMED, "--ignore-true", "77"),
        "which has '77.0'",
    ),
    "ids that differ by a zero": (
        two("id,truth\n05,a\n16,b\n", "id,pred\n5,a\n16,b\n", "--id", "id", *NAMED),
        "in a.csv but not in b.csv: 1, such as '05'",
    ),
    "an empty run": (
        ({"a.csv": "x,y\n0,\n0,\n1,\n"}, "consensus", "a.csv", "--pred", "x", "y"),
        "column 'y' of a.csv labels fewer",
    ),
    "the subtotals of a pivot table": (
        one(
            "truth,pred,n\na,x,1\na Total,,1\nb,y,2\nb Total,,2\nGrand Total,,3\n",
            *NAMED,
            "--weight",
            "n",
        ),
        "add up the others",
    ),
    "named lists": ((*covers(*["0: [1, 2, 3]\n1: [4, 5]\n"] * 2), "--sep", ","), "before brackets"),
    "a list of lists": ((*covers(*["[[1, 2, 3], [4, 5]]\n"] * 2), "--sep", ","), "before brackets"),
    "a matrix of shares": (
        two(lines(SHARES), lines(SHARES[:2] + SHARES[:1:-1]), "--no-header"),
        "--sep",
    ),
    "two separators": (one("a,b;c\n1,1;1\n1,2;2\n", "--pred", "*c"), "--sep"),
    "stray quotes in a CSV": (
        one(lines(['"' if i in (3, 90) else "w" for i in range(N)], T, P, header=("w", *HEADER))),
        "line 5",
    ),
    "a quote after a blank": (one(TABLE.replace("\n5,8\n", '\n5, "8"\n', 1)), "row 33"),
    "a header of numbers": (two(lines(T + 1), lines(P + 50)), "--no-header"),
    "unnamed ids": (two(lines(T, header=["truth"]), lines(IDS, header=["id"])), "no label repeats"),
    "a gap as noise": (one(TABLE, *NAMED, "--noise-pred", "NA"), "means missing"),
    "a line of JSON": (one('[{"truth": 1, "pred": 2}, {"truth": 1, "pred": 3}]'), "JSON"),
    "a line past the limit": (one(TABLE + "1," + "x" * (17 << 20) + "\n"), "16 MB"),
    "-1 in a consensus": (
        ({"a.csv": lines(T - 1, P, header=HEADER)}, "consensus", "a.csv", "--pred", "*"),
        "--noise-pred -1",
    ),
    "ranking a run that abstains": (
        one(
            lines(T, P, np.where(T > 3, "", T.astype(str)), T % 2, header=(*HEADER, "few", "b")),
            *NAMED,
            "few",
            "--by",
            "b",
            "--missing",
            "drop",
            "--across-groups",
        ),
        "singletons",
    ),
    "a partial truth": (
        (
            {"a.csv": lines(["" if t % 5 else t for t in T], P, header=HEADER)},
            "entities",
            "a.csv",
            *NAMED,
        ),
        "--missing",
    ),
    "a table as communities": (
        covers(lines(T * 6, range(N), sep="\t"), lines(P * 4, range(N), sep="\t")),
        "--by-node",
    ),
    "lists within cells": (
        covers(*["Group\tone\ttwo\nG0\ta, b\tc, d\nG1\te\tf, g\n"] * 2),
        "--sep",
    ),
    "from 0 and from 1": (covers("0 1 2\n3 4 5\n", "1 2 3\n4 5 6\n"), "0"),
    "other tokens": (conll("(1) - (1) (2) - (2)", "- (1) - (1) (2) - (2)"), "token"),
}


@pytest.mark.parametrize("case", READ.values(), ids=list(READ))
def test_read(tmp_path, case):
    right(command(tmp_path, *case))


@pytest.mark.parametrize(("case", "expected"), REFUSED.values(), ids=list(REFUSED))
def test_refused(tmp_path, case, expected):
    assert expected in refusal(command(tmp_path, *case))


def test_a_range_index_in_parquet(tmp_path):
    pd.DataFrame({"truth": T}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"pred": P}).iloc[ORDER].to_parquet(tmp_path / "b.parquet")
    assert "--id" in refusal(command(tmp_path, {}, "a.parquet", "b.parquet"))


def test_a_folder_of_parquet_parts(tmp_path):
    for k in range(3):
        pd.DataFrame({"truth": T[k::3], "pred": P[k::3]}).to_parquet(tmp_path / f"part-{k}.parquet")
    right(command(tmp_path, {"_SUCCESS": ""}, tmp_path, *NAMED))


def test_a_lone_word_is_a_label_if_its_row_is_like_others(tmp_path):
    pred = ["none", *map(str, P[1:])]
    result = command(tmp_path, *one(lines(T, pred, header=HEADER)))
    right(result, ps.adjusted_rand_score(T, pred))


def test_parts_of_any_name_type_and_place(tmp_path):
    folder, elsewhere = tmp_path / "table", tmp_path / "elsewhere"
    for each in (folder, elsewhere):
        each.mkdir()
    (folder / "linked").symlink_to(elsewhere)
    (folder / "README").write_text("Clusters.")
    names = ["a.parquet", "000000_0", "b.parquet.gzip", "linked/c.parquet"]
    for k, (name, kind) in enumerate(zip(names, ["int8", float, "int64", float], strict=True)):
        columns = {"truth": T[k::4].astype(str if k % 2 else int), "pred": P[k::4].astype(kind)}
        pd.DataFrame(columns).to_parquet(folder / name)
    right(command(tmp_path, {}, "table", *NAMED))
    (tmp_path / "link.csv").symlink_to(folder / "a.parquet")
    causes = {
        "table/s.parquet": "a part of",
        "elsewhere/c.parquet": "an input",
        "link.csv": "an input",
    }
    for output, cause in causes.items():
        assert cause in refusal(command(tmp_path, {}, "table", *NAMED, "--output", output))
    (elsewhere / "back").symlink_to(folder)
    assert "remove the link" in refusal(command(tmp_path, {}, "table", *NAMED))


def test_hashes_are_written_as_ids(tmp_path):
    ids = pa.array([2**64 - 1, 2**63, 3], "uint64")
    pq.write_table(pa.table({"id": ids, "a": [0, 0, 1]}), tmp_path / "a.parquet")
    flags = "--id", "id", "--pred", "a", "--output", "b.parquet"
    assert rows(command(tmp_path, {}, "consensus", "a.parquet", "a.parquet", *flags))
    assert pq.read_table(tmp_path / "b.parquet")["id"].chunk(0) == ids


def test_conll_as_the_reference_scorer_reads_it(tmp_path):
    right(
        command(
            tmp_path, *conll("(1) (1) (1) (2) (2) -", "(1) (1) (2) (2) (2) -", words="a b #c d e f")
        ),
        2 / 3,
        "f",
    )
    right(
        command(tmp_path, *conll("(1) (1) (1)|(2) (2) (2) -", "(1) (1) (2) (2) (2) -")),
        1,
        "precision",
    )
    right(
        command(tmp_path, *conll("(1) (1) (1) (2) (2) -", "(1) (1) (2) (2) (2) (1)|(2)")),
        2 / 5,
        "precision",
    )


def test_a_report_by_sample_does_not_pool_cluster_ids(tmp_path):
    text = lines("AABBAABB", "00111100", "xxxxyyyy", header=(*HEADER, "sample"))
    rows(command(tmp_path, *one(text), "--by", "sample", "--report", "r.html"))
    assert "0.5000" not in (tmp_path / "r.html").read_text()


def run(folder, *words, **settings):
    (folder / "a.csv").write_text(TABLE)
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
    return subprocess.run(
        [*COMMAND, "a.csv", *NAMED, *words], cwd=folder, text=True, env=ENV, **settings
    )


def test_a_failed_write_leaves_the_old_report(tmp_path):
    def small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    run(tmp_path, "--report", "r.html")
    old = (tmp_path / "r.html").read_bytes()
    assert run(tmp_path, "--report", "r.html", preexec_fn=small_files).returncode == 2
    assert (tmp_path / "r.html").read_bytes() == old


def test_a_full_disk_and_a_closed_pipe(tmp_path):
    with open("/dev/full", "w") as full:
        assert run(tmp_path, stdout=full).returncode == 2
    reader, writer = os.pipe()
    os.close(reader)
    assert "BrokenPipe" not in run(tmp_path, stdout=writer).stderr
    os.close(writer)


def test_exact_ids_in_parquet(tmp_path):
    ids = ["@a", "+44", "=b", "c"]
    files = {"runs.csv": lines(ids, "0011", "1100", header=("id", "x", "y"))}
    assert (
        command(
            tmp_path,
            files,
            "consensus",
            "runs.csv",
            "--id",
            "id",
            "--pred",
            "*",
            "--output",
            "out.parquet",
        ).returncode
        == 0
    )
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert list(found["id"]) == ids
    assert ps.adjusted_rand_score(found["consensus"], [0, 0, 1, 1]) == 1


def test_a_flag_that_may_not_repeat(tmp_path):
    done = run(tmp_path, "--true", "pred")
    assert (done.returncode, done.stderr) == (
        2,
        "partiscore: error: --true is given twice; give it once\n",
    )


def test_nothing_is_said_among_the_scores_with_standard_error_closed(tmp_path):
    done = run(
        tmp_path, "--format", "json", "--require", "ari>=0.9", preexec_fn=lambda: os.close(2)
    )
    assert (done.returncode, len(json.loads(done.stdout))) == (1, 1)


def test_a_report_needs_no_backend(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    words = [*COMMAND, "a.csv", *NAMED, "--report", "r.html"]
    subprocess.run(words, cwd=tmp_path, env=ENV | {"MPLBACKEND": "absent"}, check=True)


def test_sigterm_removes_the_temporary_folder(tmp_path):
    ids = np.arange(3_000_000)
    pq.write_table(
        pa.table({"id": ids, "truth": ids // 3, "pred": ids // 4}), tmp_path / "a.parquet"
    )
    (spill := tmp_path / "spill").mkdir()
    words = [*COMMAND, "a.parquet", "a.parquet", "--id", "id", *NAMED, "--max-memory", "200MB"]
    with subprocess.Popen(words, cwd=tmp_path, env=ENV | {"TMPDIR": str(spill)}) as process:
        while not list(spill.glob("partiscore-*/*")) and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
    assert (process.returncode, list(spill.iterdir())) == (143, [])


def test_control_characters_reach_no_terminal(tmp_path):
    text = lines(T, P, ["\x1b[2Ja", "b\x07"] * (N // 2), header=("truth", "p\x1b", "by"))
    done = command(
        tmp_path, *one(text, "--true", "truth", "--pred", "p*", "--by", "by"), form="table"
    )
    assert (done.returncode, "\\x1b[2Ja" in done.stdout) == (0, True)
    assert not {"\x1b", "\x07"} & set(done.stdout + done.stderr)


def test_a_report_calls_no_run_best_that_abstains(tmp_path):
    text = lines(T, P, np.where(T > 3, "", T.astype(str)), header=(*HEADER, "few"))
    rows(command(tmp_path, *one(text, *NAMED, "few", "--missing", "drop", "--report", "r.html")))
    assert "No prediction is called best" in (tmp_path / "r.html").read_text("utf-8")


def test_groups_of_two_columns_and_their_ranking(tmp_path):
    frame = pd.DataFrame({"truth": T, "pred": P, "same": T, "a": ORDER % 2, "b": ORDER % 3 * 5 + 5})
    given = one(frame.to_csv(), *NAMED, "same", "--by", "a", "--by", "b", "--measures", "ari")
    expected = ps.compare_many("truth", ["pred", "same"], "ari", data=frame, by=["a", "b"])
    found = pd.DataFrame(rows(command(tmp_path, *given, "--interval")))
    assert list(found["adjusted_rand_score"]) == pytest.approx(expected["ari"])
    assert found["group"][:3].tolist() == [["0", "5"], ["0", "10"], ["0", "15"]]
    assert (found["adjusted_rand_score_low"] < found["adjusted_rand_score"]).all()
    ranked = pd.DataFrame(rows(command(tmp_path, *given, "--across-groups")))
    assert list(ranked["mean"]) == pytest.approx(expected.across_groups("ari")["mean"])


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_an_output_in_each_format(tmp_path, suffix):
    found = pd.DataFrame(rows(command(tmp_path, *one(TABLE), "--output", f"out.{suffix}")))
    pd.testing.assert_frame_equal(getattr(pd, f"read_{suffix}")(tmp_path / f"out.{suffix}"), found)
    assert "also an input" in refusal(command(tmp_path, *one(TABLE), "--output", "a.csv"))


def test_wide_decimals_stay_apart(tmp_path):
    wide = pa.array([Decimal(10**45 + p) for p in PRED], pa.decimal256(50))
    pq.write_table(pa.table({"truth": T, "pred": wide}), tmp_path / "a.parquet")
    right(command(tmp_path, {}, "a.parquet", *NAMED))


def test_anndata_in_zarr_and_under_zstd(tmp_path):
    obs = pd.DataFrame({"truth": pd.Categorical(T), "pred": P}, pd.Index(IDS, dtype=object))
    anndata.AnnData(obs=obs).write_zarr(tmp_path / "a.zarr")
    right(command(tmp_path, {}, "a.zarr", *NAMED))
    zstd = pytest.importorskip("hdf5plugin").FILTERS["zstd"]
    anndata.AnnData(obs=obs).write_h5ad(tmp_path / "a.h5ad", compression=zstd)
    subprocess.run([*COMMAND, "a.h5ad", *NAMED], cwd=tmp_path, check=True)


def test_whole_numbers_that_turn_out_to_be_subclusters(tmp_path, monkeypatch):
    monkeypatch.setattr(file_reading, "_BLOCK", 64)
    labels = [f"{p // 2}{'.0' * (p % 2)}" for p in P[:-4]] + ["last"] * 4
    right(command(tmp_path, *one(lines(T, labels, header=HEADER))))


def saved(folder, frame, rng):
    """In one of the supported forms. Returns its name and the flags that it needs."""
    if rng.random() < 0.2:
        (folder / "parts").mkdir()
        for number, part in enumerate(np.array_split(np.arange(len(frame)), 12)):
            frame.iloc[part].to_parquet(
                folder / f"parts/{number}.parquet", index=False, row_group_size=90
            )
        return ["parts"]
    sep, encoding = rng.choice([*",;|\t "]), rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    ending, quoting = rng.choice(["\n", "\r\n", "\r", "\r\r\n"]), int(rng.choice([0, 1, 2]))
    data = (
        frame.to_csv(index=False, sep=sep, quoting=quoting).replace("\n", ending).encode(encoding)
    )
    name = f"a.txt{rng.choice(['', '.gz', '.zst'])}"
    squeeze = {".gz": gzip.compress, ".zst": lambda x: pa.compress(x, "zstd", asbytes=True)}
    (folder / name).write_bytes(squeeze.get(name[5:], bytes)(data))
    return [name, *([] if encoding.startswith("utf-8") else ["--encoding", encoding])]


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("seed", range(30))
def test_every_form_of_one_table_gives_its_scores_and_its_order(
    tmp_path, monkeypatch, seed, threads
):
    monkeypatch.setattr(file_reading, "_BLOCK", 5000)
    ps.set_num_threads(threads)
    rng, names = (
        np.random.default_rng(seed),
        np.array(["B cell", "é;t", 'a"b', "x,y|z", "007", "7"]),
    )
    true = rng.integers(0, 6, 3000)
    pred = np.where(rng.random(3000) < 0.3, rng.integers(0, 40, 3000), true)
    frame = pd.DataFrame(
        {"id": [f"r{i}" for i in rng.permutation(3000)], "truth": names[true], "pred": pred}
    )
    name, *flags = saved(tmp_path, frame, rng)
    if seed % 2:
        monkeypatch.setattr("partiscore._cli.reading.rows._USUAL_MEMORY", 100_000)
    np.save(tmp_path / "pred.npy", pred)
    expected = ps.adjusted_rand_score(true, pred)
    right(command(tmp_path, {}, name, *NAMED, *flags), expected)
    right(command(tmp_path, {}, name, "pred.npy", *NAMED, *flags), expected)
    found = rows(command(tmp_path, {}, "consensus", name, "--id", "id", "--pred", "pred", *flags))
    assert [row["id"] for row in found] == frame["id"].tolist()
    assert ps.adjusted_rand_score([row["consensus"] for row in found], pred) == 1


def test_ids_of_one_name_that_differ_forbid_pairing_by_position(tmp_path):
    other = [f"{IDS[i]}-1" for i in ORDER]
    files, *words = two(WITH_IDS, lines(P[ORDER], other, header=("pred", "id")), *NAMED)
    assert "--by-position" in refusal(command(tmp_path, files, *words))


@pytest.mark.parametrize("spelling", ["-1.0", "-1.00", "-1,0"])
def test_minus_one_is_found_in_text_as_floats_print_it(tmp_path, spelling):
    pred = [spelling if p < 3 else f"c{p}" for p in P]
    done = command(tmp_path, *one(lines(T, pred, sep=";", header=HEADER)), "--noise-pred", -1)
    right(done, ps.compare(T, P, noise_pred=[0, 1, 2])["ari"])


@pytest.mark.parametrize("last", ["1.2000", "0.125", "2.718", "1.2345E+11"])
def test_weights_that_are_surely_fractions(tmp_path, last):
    text = f"truth,pred,n\nALL,0,1.125\nALL,1,300\nb,1,{last}\n"
    (row,) = rows(command(tmp_path, *one(text), "--weight", "n", "--measures", "nmi"))
    assert row["n_samples"] == pytest.approx(301.125 + float(last))


def test_a_partitioned_folder_has_no_order(tmp_path):
    pd.DataFrame({"id": IDS, "truth": T, "day": P % 2}).to_parquet(
        tmp_path / "parts", partition_cols=["day"]
    )
    assert "--id" in refusal(
        command(tmp_path, {"b.csv": lines(P, header=["pred"])}, "parts", "b.csv", *NAMED)
    )
    files = {"b.csv": lines(IDS, P, header=("id", "pred"))}
    right(command(tmp_path, files, "parts", "b.csv", *NAMED, "--id", "id"))


def test_communities_as_python_prints_them(tmp_path):
    printed = covers("[1, 2, 3]\n[4, 5, 6]\n[7, 8]\n", "{1, 2, 3}\n{4, 5}\n{6, 7, 8}\n")
    plain = covers("1 2 3\n4 5 6\n7 8\n", "1 2 3\n4 5\n6 7 8\n")
    assert rows(command(tmp_path, *printed, "--sep", ",")) == rows(command(tmp_path, *plain))


def test_conll_documents_may_share_no_mention(tmp_path):
    right(command(tmp_path, *conll("(1) (1) - - - -", "- - (1) (1) - -")), 0, "f")


@pytest.mark.parametrize(
    "pred", [[4, 4, 3, 3, 14], [1] * 20 + [21], [5] * 40 + [1] * 40 + [200], [20] + [1] * 20]
)
def test_a_large_label_is_no_total(tmp_path, pred):
    true = np.arange(len(pred)) // 3
    result = command(tmp_path, *one(lines(true, pred, header=HEADER)))
    right(result, ps.adjusted_rand_score(true, pred))


def test_a_leukaemia_is_no_total(tmp_path):
    text = "truth,pred,n\nALL,0,30\nALL,1,20\nAML,0,5\nAML,1,45\n"
    expected = ps.adjusted_rand_score(ps.Contingency.from_matrix([[30, 20], [5, 45]]))
    right(command(tmp_path, *one(text), "--weight", "n"), expected)
