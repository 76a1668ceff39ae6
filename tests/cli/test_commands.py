"""The flags that gate and report, and the commands of each field."""

import json
import signal
import struct
import subprocess
import sys
import time
import zlib

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

import partiscore as ps
from helpers import PRED, TRUE, N
from partiscore._cli.main import main
from partiscore._cli.messages import CommandError
from partiscore._cli.reading.communities import read_communities
from partiscore._cli.reading.conll import read_conll
from shell import NAMED, command, lines, refusal, rows

BATCH = [i % 12 for i in range(N)]
TABLE = {"a.csv": lines(TRUE, PRED, BATCH, header=("truth", "pred", "batch"))}


def records(board):
    return pd.DataFrame(board).to_dict("records")


@pytest.mark.parametrize(
    ("conditions", "status"),
    [(["ari>=0.5", "VI <= 1"], 0), (["ari>=0.5", "ari>=0.6"], 1), (["n_clusters<=29"], 1)],
)
def test_a_requirement_sets_the_status_and_adds_its_measure(tmp_path, conditions, status):
    flags = [word for each in conditions for word in ("--require", each)]
    done = command(tmp_path, TABLE, "a.csv", *NAMED, "--measures", "nmi", *flags)
    assert (done.returncode, "fails for prediction 'pred'" in done.stderr) == (status, bool(status))
    assert ("variation_of_information" in json.loads(done.stdout)[0]) == (not status)


def test_a_row_without_a_score_fails_the_gate(tmp_path):
    flags = ["--by", "t", "--ignore-true", "0", "--require", "rand_score>=0"]
    files = {"a.csv": lines(TRUE, PRED, TRUE, header=("truth", "pred", "t"))}
    done = command(tmp_path, files, "a.csv", *NAMED, *flags)
    assert done.returncode == 1
    assert "group '0': it is nan" in done.stderr


def test_intervals_are_those_of_the_library_and_groups_sort_as_numbers(tmp_path):
    groups = [i // 10 for i in range(N)]
    files = {"a.csv": lines(TRUE, PRED, groups, header=("truth", "pred", "g"))}
    found = rows(
        command(tmp_path, files, "a.csv", *NAMED, "--by", "g", "--interval", "--measures", "ari")
    )
    assert [row["group"] for row in found] == list(map(str, range(12)))
    bounds = [found[11][f"adjusted_rand_score_{end}"] for end in ("low", "high")]
    assert bounds == pytest.approx(ps.confidence_interval(TRUE[110:], PRED[110:])[1:3])


@pytest.mark.parametrize("flags", [[], ["--by", "batch", "--interval"], ["--measures", "all"]])
def test_the_table_fits_a_terminal(tmp_path, flags):
    printed = command(tmp_path, TABLE, "a.csv", *NAMED, *flags, form="table").stdout
    assert max(map(len, printed.splitlines())) <= 100
    assert "completeness" in printed


def test_the_report_stands_alone_and_keeps_labels_as_text(tmp_path):
    true = [f"<script>${t}$" for t in TRUE]
    files = {"a.csv": lines(true, [0] * N, PRED, header=("truth", "<b>bad", "pred"))}
    rows(command(tmp_path, files, "a.csv", "--true", "truth", "--pred", "*", "--report", "r.html"))
    page = (tmp_path / "r.html").read_text("utf-8")
    assert not any(text in page for text in ("<script", "<b>", "http://", "https://"))
    assert page.count("data:image/png") == 2
    assert page.index(">pred</td>") < page.index(">&lt;b&gt;bad</td>")


def test_a_file_may_have_the_name_of_a_command(tmp_path):
    assert rows(command(tmp_path, {"covers": TABLE["a.csv"]}, "covers", *NAMED))


def test_the_help_shows_each_command(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    printed = capsys.readouterr().out
    assert all(
        f"partiscore {x} " in printed for x in ("objects", "entities", "covers", "consensus")
    )


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGINT to send")
def test_ctrl_c_leaves_no_temporary_files(tmp_path, monkeypatch):
    import duckdb

    duckdb.sql("SELECT i AS truth, i // 2 AS pred FROM range(20000000) r(i)").write_parquet(
        str(tmp_path / "a.parquet")
    )
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    words = [
        sys.executable,
        "-m",
        "partiscore",
        tmp_path / "a.parquet",
        *NAMED,
        "--max-memory",
        "300MB",
    ]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(scratch.glob("*/*")):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")
    assert not any(scratch.iterdir())


MASK = np.kron(np.arange(12, dtype=np.uint16).reshape(3, 4), np.ones((5, 5), np.uint16))
SHIFTED = np.roll(MASK, 1, 1)


@pytest.fixture
def folders(tmp_path):
    for name in ("true", "pred"):
        (tmp_path / name).mkdir()
    for number, pred in (("007", SHIFTED), ("017", MASK * 300)):
        tifffile.imwrite(tmp_path / f"true/man_seg{number}.tif", MASK, compression="zlib")
        Image.fromarray(pred).save(tmp_path / f"pred/mask{number}_cp.png")
    (tmp_path / "true/notes.txt").write_text("not a mask")
    return tmp_path


def test_folders_of_masks_are_pooled_or_kept_apart(folders):
    pooled = ps.match_instances([ps.Contingency(MASK, x) for x in (SHIFTED, MASK)], void=3)
    assert rows(command(folders, {}, "objects", "true", "pred", "--void", 3)) == records(pooled)
    flags = ["--by-image", "--thresholds", 0.9, "--measures", "tp", "--require", "f1>=0"]
    assert rows(command(folders, {}, "objects", "true", "pred", *flags)) == [
        {"image": "man_seg007.tif", "threshold": 0.9, "tp": 0, "f1": 0},
        {"image": "man_seg017.tif", "threshold": 0.9, "tp": 11, "f1": 1},
    ]
    (folders / "pred/mask027_cp.png").write_bytes(b"")
    assert "mask027_cp.png has no partner" in refusal(
        command(folders, {}, "objects", "true", "pred")
    )


def png_of_size(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 0, 0, 0, 0)
    start = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header))
    return start + b"\0\0\0\0IDAT"


@pytest.mark.parametrize(
    ("name", "write", "words"),
    [
        ("b.npy", lambda path: np.save(path, MASK.T), "shape"),
        ("b.png", lambda path: Image.new("RGB", (20, 15)).save(path), "colour"),
        ("b.tif", lambda path: tifffile.imwrite(path, np.zeros((15, 20, 3), "u1")), "colour"),
        ("b.png", lambda path: path.write_bytes(png_of_size(2**30)), "more than memory"),
        ("b.png", lambda path: path.write_bytes(png_of_size(20)), "cannot read"),
        ("b.tif", lambda path: path.write_bytes(b"II*\0\x08\0\0\0\xff"), "b.tif"),
        ("b.jpg", lambda path: path.write_bytes(b"x"), "TIFF, PNG"),
    ],
)
def test_bad_masks(tmp_path, name, write, words):
    np.save(tmp_path / "a.npy", MASK)
    write(tmp_path / name)
    message = refusal(command(tmp_path, {}, "objects", "a.npy", name))
    assert words in message
    assert name in message


def conll(**documents):
    return "".join(
        f"#begin document ({name}); part 000\n"
        + "".join(f"{name} 0 {i} word {mark}\n" for i, mark in enumerate(marks.split()))
        + "\n#end document\n"
        for name, marks in documents.items()
    )


KEY = conll(a="(1 1) (1) (2) (2)", b="(1) (1|(2) 1) -")


def test_conll_counts_pairs_within_a_document(tmp_path):
    response = conll(b="(7) (7|(7) 7) -", a="(3 3) (3) (3)|(4) (4)")
    done = command(tmp_path, {"key": KEY, "response": response}, "entities", "key", "response")
    found = {row["measure"]: (row["precision"], row["recall"]) for row in rows(done)}
    assert found["muc"] == pytest.approx((2 / 4, 2 / 3))
    assert found["blanc"] == pytest.approx(((2 / 6 + 2 / 3) / 2, (2 / 3 + 2 / 6) / 2))
    assert (
        command(tmp_path, {}, "entities", "key", "response", "--require", "conll>=0.9").returncode
        == 1
    )


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (conll(a="(1 - - - -", b="- - - -"), "line 2: the bracket (1 is never closed"),
        (conll(a="- 1) - - -", b="- - - -"), "line 3: 1) closes no"),
        (conll(a="- - - - -"), "lacks 1 of the documents"),
        (conll(a="- x - - -", b="- - - -"), "last column is 'x'"),
        (KEY.removesuffix("#end document\n"), "cut short"),
        (TABLE["a.csv"], "does not begin with"),
    ],
)
def test_bad_conll(tmp_path, response, words):
    assert words in refusal(command(tmp_path, {"k": KEY, "r": response}, "entities", "k", "r"))


def test_entities_in_tables(tmp_path):
    files = {
        "t.csv": lines(range(N), TRUE, header=("id", "x")),
        "p.csv": lines(range(5, N + 5), PRED, header=("id", "x")),
    }
    expected = ps.compare_entities(
        dict(enumerate(TRUE)), dict(enumerate(PRED, 5)), noise_pred=3, missing="absent"
    )
    found = rows(
        command(
            tmp_path,
            files,
            "entities",
            *files,
            "--id",
            "id",
            "--noise-pred",
            3,
            "--missing",
            "absent",
        )
    )
    assert [row["f"] for row in found] == pytest.approx(expected["f"])
    found = rows(
        command(
            tmp_path, TABLE, "entities", "a.csv", *NAMED, "--by", "batch", "--measures", "bcubed"
        )
    )
    assert found[11]["f"] == pytest.approx(ps.bcubed_f_score(TRUE[11::12], PRED[11::12]))


COVERS = {
    "true": "# found\n0 1 2 3\n3 4 5\n\n5 6 7\n",
    "pred": "1> 0 1 2\n2> 2 3 4 5\n3> 4 5 6 7\n",
}


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("New York\tOslo\nRome\tBern\n", True),
        ("a\tb # two towns\nc\td\n", False),
        ("1\t2 3\n", True),
    ],
)
def test_spaces_in_names_between_tabs_are_noticed(tmp_path, text, warns):
    done = command(tmp_path, {"a": text}, "covers", "a", "a")
    assert ("line 1 has tabs" in done.stderr) == warns


def test_covers_by_community_and_by_node(tmp_path):
    true, pred = [{0, 1, 2, 3}, {3, 4, 5}, {5, 6, 7}], [{0, 1, 2}, {2, 3, 4, 5}, {4, 5, 6, 7}]
    expected = [pytest.approx(dict(ps.compare_covers(true, pred)))]
    assert rows(command(tmp_path, COVERS, "covers", *COVERS)) == expected
    by_node = {"true": "0 a\n1 a\n2 a\n3 a b\n4 b\n5 b c\n6 c\n7 c\n"}
    assert rows(command(tmp_path, by_node, "covers", *COVERS, "--by-node", "true")) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0,1,2\n3,4\n", "separators"),
        ("0, 1, 2\n3, 4\n", "separators"),
        ("My communities\n0 1 2\n3 4\n", "title"),
        ("0:0.5 1\n0:0.5 2\n", "share"),
        ("a b\nc d\n", "share no node"),
        ("# nothing\n", "no communities"),
    ],
)
def test_bad_covers(tmp_path, text, words):
    assert words in refusal(command(tmp_path, {**COVERS, "pred": text}, "covers", *COVERS))


@pytest.mark.parametrize(
    ("text", "parse"),
    [
        (KEY, lambda rows, seed: read_conll(rows, "file")),
        (
            "".join(COVERS.values()),
            lambda rows, seed: read_communities(rows, "file", seed % 2, None),
        ),
    ],
    ids=["conll", "communities"],
)
def test_the_parsers_give_only_their_own_errors(text, parse, thorough, capsys):
    rng, n_read = np.random.default_rng(0), 0
    pieces = [*"()|-#>:.,1é\0\t\n ", "", "#begin document", "#end document", "9" * 5000, "٣"]
    for seed in range(100_000 if thorough else 3000):
        mutated = text
        for at, length, piece in rng.integers(0, [len(text), 4, len(pieces)], (1 + seed % 4, 3)):
            mutated = mutated[:at] + pieces[piece] + mutated[at + length :]
        try:
            n_read += bool(parse(mutated.splitlines(), seed))
        except CommandError as error:
            assert str(error).startswith("file")  # noqa: PT017
    assert n_read > 100


PADDED = "id,c\n001,a\n002,a\n3,b\n4,b\n"
UNEQUAL = {"a": PADDED, "b": PADDED.replace("00", "")}


@pytest.mark.parametrize(
    ("words", "files", "said"),
    [
        ("entities a b --id id --missing absent", UNEQUAL, "in a but not in b: 2, such as '001'"),
        ("consensus a b --id id", UNEQUAL, "in b but not in a: 2, such as '1'"),
        (
            "entities a b --id id",
            {"a": PADDED, "b": PADDED[:-4]},
            "--missing",
        ),
        (
            "a b --true t --pred p",
            {"a": "i,t\n1,a\n2,a\n3,b\n", "b": "i,p\n3.0,b\n1.0,a\n2.0,a\n"},
            "--id",
        ),
        ("a b", {"a": "0\n1\n1\n2\n", "b": "7\n1\n1\n3\n"}, "--no-header"),
        ("a --true t --pred p", {"a": "t,p\na,1,9\na,1,8\nb,2,7\n"}, "one cell short"),
        ("covers a b", {"a": "1 2\n3 4\n", "b": "c0 1 2\nc1 3 4\n"}, "colon"),
        ("covers a b", {"a": "1 2\n", "b": "(mclheader\nmcltype matrix\n0 1 2 $\n"}, "mcxdump"),
        ("covers a b", {"a": "1 2\n3 4\n", "b": "0 1\n2 3\n"}, "from 0"),
    ],
)
def test_a_likely_misread_is_named(tmp_path, words, files, said):
    assert said in command(tmp_path, files, *words.split()).stderr


def test_other_spellings_give_the_clean_result(tmp_path):
    files = {
        "a": "1 2\n3 4\n",
        "b": "0: 1 2\n1: 3 4\n",
        "c": "t,p\na,1\na,1\nb,2\nc,-9.0\nd,-9.0\n",
    }
    assert rows(command(tmp_path, files, "covers", "a", "b"))[0]["omega"] == 1
    flags = ["--true", "t", "--na=-9", "--missing", "drop"]
    assert rows(command(tmp_path, {}, "c", *flags))[0]["n_samples"] == 3
    for folder, form in (("true", "s{}_gt.npy"), ("pred", "p{:03}.npy")):
        (tmp_path / folder).mkdir()
        for number in (2, 10):
            np.save(tmp_path / folder / form.format(number), np.arange(12).reshape(3, 4) // number)
    found = rows(
        command(tmp_path, {}, "objects", "true", "pred", "--by-image", "--thresholds", 0.9)
    )
    assert [(row["image"], row["f1"]) for row in found] == [("s2_gt.npy", 1), ("s10_gt.npy", 1)]
