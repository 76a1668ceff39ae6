"""Files as people save them. Each stands for its kind."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import partiscore as ps
from helpers import PRED, TRUE, N
from shell import NAMED, command, lines, right, right_or_names, rows

IDS = [f"c{i}" for i in range(N)]
HEADER = ("truth", "pred")


def test_a_tsv_whose_ids_hold_bars(tmp_path):
    """As MMseqs writes it: representative, member."""
    ids = [f"sp|Q{i:05d}|P{i}_HUMAN" for i in range(N)]
    files = {
        name: lines([ids[k] for k in side], ids, sep="\t")
        for name, side in (("a.tsv", TRUE), ("b.tsv", PRED))
    }
    right(command(tmp_path, files, *files, "--no-header", "--true", 1, "--pred", 1))


def test_a_tsv_whose_labels_hold_semicolons(tmp_path):
    text = lines([f"Bacteria;Firmicutes;g{t}" for t in TRUE], PRED, sep="\t", header=HEADER)
    right(command(tmp_path, {"a.tsv": text}, "a.tsv", *NAMED))


def test_two_separators_and_no_header(tmp_path):
    text = lines([f"c{t}" for t in TRUE], [f"{p},0" for p in PRED], sep=";")
    right_or_names(
        command(tmp_path, {"a.csv": text}, "a.csv", "--no-header", "--true", 1, "--pred", 2),
        "--sep",
    )


def test_id_and_label_with_a_space_between(tmp_path):
    files = {"a.txt": lines(range(N), TRUE, sep=" "), "b.txt": lines(range(N), PRED, sep=" ")}
    right_or_names(command(tmp_path, files, *files, "--no-header"), "--sep")
    right(command(tmp_path, files, *files, "--no-header", "--id", 1))


def test_lfr_against_infomap(tmp_path):
    found = "# v2.16\n# node_id module flow\n" + lines(
        range(N)[::-1], PRED[::-1], [0.01] * N, sep=" "
    )
    files = {
        "community.dat": lines(range(N), [f"{t} " for t in TRUE], sep="\t"),
        "found.clu": found,
    }
    right(command(tmp_path, files, *files, "--no-header", "--comment", "#", "--id", 1, "--pred", 2))


@pytest.mark.parametrize(("sep", "q"), [("\t", ""), (" ", '"')])
def test_r_write_table_has_a_header_one_short(tmp_path, sep, q):
    text = lines(
        [q + i + q for i in IDS],
        [f"{q}B {t}{q}" for t in TRUE],
        PRED,
        sep=sep,
        header=[q + h + q for h in HEADER],
    )
    right(command(tmp_path, {"meta.txt": text}, "meta.txt", *NAMED))


def test_seurat_metadata_against_two_files_from_10x(tmp_path):
    clusters = lines(IDS[::-1], PRED[::-1], header=("Barcode", "Cluster"))
    files = {
        "meta.csv": lines(IDS, TRUE, header=('""', '"truth"')),
        "k1.csv": clusters,
        "k2.csv": clusters,
    }
    done = command(tmp_path, files, *files, "--id", "index", "--id-pred", "Barcode")
    right(done)
    assert len({row["prediction"] for row in rows(done)}) == 2


def test_shuffled_ids_are_noticed_when_one_differs(tmp_path):
    order = np.random.default_rng(0).permutation(N)
    shuffled = lines(
        np.array(["other", *IDS[1:]])[order], np.array(PRED)[order], header=("id", "pred")
    )
    files = {"t.csv": lines(IDS, TRUE, header=("id", "truth")), "p.csv": shuffled}
    right_or_names(command(tmp_path, files, *files, *NAMED), "--id")


def test_stray_quotes_in_a_tsv_lose_no_rows(tmp_path):
    notes = [{1: '"Odd name', 70: 'disk 12"'}.get(i, "x") for i in range(N)]
    text = lines(TRUE, PRED, notes, sep="\t", header=(*HEADER, "note"))
    right_or_names(command(tmp_path, {"a.tsv": text}, "a.tsv", *NAMED), "quot")


@pytest.mark.parametrize("gap", ["nan", "#N/A"])
def test_other_spellings_of_a_gap(tmp_path, gap):
    text = lines([*TRUE, 0, 1], [*PRED, gap, gap], header=HEADER)
    right(command(tmp_path, {"a.csv": text}, "a.csv", *NAMED, "--missing", "drop"))


def test_na_can_be_a_label(tmp_path):
    pd.DataFrame({"truth": [str(t or "NA") for t in TRUE], "pred": PRED}).to_parquet(
        tmp_path / "a.parquet"
    )
    right(command(tmp_path, {}, "a.parquet", *NAMED, "--na", ""))


def test_whole_numbers_in_two_spellings(tmp_path):
    """Chunks appended by pandas, which writes floats where a chunk has a gap."""
    text = lines(TRUE, [float(p) if i % 2 else p for i, p in enumerate(PRED)], header=HEADER)
    right_or_names(command(tmp_path, {"a.csv": text}, "a.csv", *NAMED), ".0")


def test_a_flag_on_booleans(tmp_path):
    np.save(tmp_path / "t.npy", np.array(TRUE) > 9)
    np.save(tmp_path / "p.npy", PRED)
    assert (
        rows(command(tmp_path, {}, "t.npy", "p.npy", "--ignore-true", 0))[0]["n_samples"] == N // 2
    )


def test_a_flag_that_matches_nothing(tmp_path):
    text = lines([*TRUE, "Unknown", "Unknown"], [*PRED, 0, 1], header=HEADER)
    right_or_names(
        command(tmp_path, {"a.csv": text}, "a.csv", *NAMED, "--ignore-true", "unknown"), "unknown"
    )


def test_two_columns_of_one_name(tmp_path):
    text = lines(TRUE, TRUE, PRED, header=(*HEADER, "pred"))
    assert command(tmp_path, {"a.csv": text}, "a.csv", *NAMED).returncode == 2


def test_a_title_as_excel_saves_it(tmp_path):
    right(
        command(
            tmp_path, {"a.csv": "Table S1,\n" + lines(TRUE, PRED, header=HEADER)}, "a.csv", *NAMED
        )
    )


def test_utf16(tmp_path):
    files = {
        "a.txt": lines([f"é{t}" for t in TRUE], PRED, sep="\t", header=HEADER).encode("utf-16")
    }
    right_or_names(command(tmp_path, files, "a.txt", *NAMED), "--encoding")
    right(command(tmp_path, files, "a.txt", *NAMED, "--encoding", "utf-16"))


def test_a_workbook_is_not_blamed_on_ragged_rows(tmp_path):
    pd.DataFrame({"truth": TRUE, "pred": PRED}).to_excel(tmp_path / "a.xlsx", index=False)
    right_or_names(command(tmp_path, {}, "a.xlsx", *NAMED), "CSV")


@pytest.mark.parametrize("tenths", [3, 5, 7, 9])
def test_a_truncated_archive(tmp_path, tenths):
    text = "truth,pred\n" + "".join(f"{i % 977},{i * i % 1013}\n" for i in range(200_000))
    data = pa.compress(text.encode(), "zstd", asbytes=True)
    assert (
        command(
            tmp_path, {"a.csv.zst": data[: len(data) * tenths // 10]}, "a.csv.zst", *NAMED
        ).returncode
        == 2
    )


def test_a_link_keeps_its_suffix(tmp_path):
    (tmp_path / "a.csv.gz").symlink_to("3fa9c1")
    right(
        command(
            tmp_path,
            {"3fa9c1": gzip.compress(lines(TRUE, PRED, header=HEADER).encode())},
            "a.csv.gz",
            *NAMED,
        )
    )


def test_an_h5ad_of_the_old_layout(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        file["X"], file["var"] = np.zeros((N, 1), "f4"), np.array([(b"g",)], [("index", "S4")])
        file["obs"] = np.array(
            [*zip(IDS, TRUE, PRED, strict=True)], [("index", "S8"), ("truth", "i1"), ("pred", "i1")]
        )
        file["uns/truth_categories"] = np.array([f"k{i}" for i in range(20)], "S")
    right(command(tmp_path, {}, "old.h5ad", *NAMED))


def test_large_ids_beside_a_gap_in_an_h5ad(tmp_path):
    anndata = pytest.importorskip("anndata")
    truth = pd.Categorical.from_codes([*TRUE, -1], [2**60 + t for t in range(20)])
    obs = pd.DataFrame(
        {"truth": truth, "pred": [*PRED, 0]}, index=pd.Index([*IDS, "z"], dtype=object)
    )
    anndata.AnnData(obs=obs).write_h5ad(tmp_path / "a.h5ad")
    right(command(tmp_path, {}, "a.h5ad", *NAMED, "--missing", "drop"))


def test_a_name_is_not_rewritten_in_a_message(tmp_path):
    text = lines([*TRUE, 0], [*PRED, ""], header=("truth", "labels_true_old"))
    done = command(
        tmp_path, {"a.csv": text}, "a.csv", "--true", "truth", "--pred", "labels_true_old"
    )
    assert "'labels_true_old'" in done.stderr


def test_weights(tmp_path):
    weights = [1 + i % 7 for i in range(N)]
    files = {"a.csv": lines(TRUE, PRED, weights, header=(*HEADER, "length"))}
    right(
        command(tmp_path, files, "a.csv", *NAMED, "--weight", "length"),
        ps.compare(TRUE, PRED, sample_weight=weights)["ari"],
    )


CLEAN = lines(TRUE, PRED, header=HEADER)


@pytest.mark.parametrize(
    "text",
    [
        lines(TRUE, PRED, [""] * N, header=HEADER),
        lines(TRUE, PRED, [""] * N, header=(*HEADER, "")),
        lines(range(N), TRUE, PRED, header=("", *HEADER)),
        lines([f"{t:4}" for t in TRUE], [f"{p:4} " for p in PRED], sep=" ", header=HEADER),
        lines(TRUE, PRED, ['"two\nlines"'] * N, header=(*HEADER, '"a\nnote"')),
        'sep=,\n\n"Table 1: labels, all"\n' + CLEAN,
        CLEAN.replace("\n9,14\n", "\ntruth,pred\n9,14\n", 1),
        CLEAN.replace("\n", "\r"),
    ],
)
def test_more_ways_of_saving_one_table(tmp_path, text):
    done = command(tmp_path, {"a.csv": text}, "a.csv", *NAMED)
    right(done)
    assert (rows(done)[0]["n_samples"], "warning" in done.stderr) == (N, False)


@pytest.mark.parametrize("name", ["index", ""])
def test_the_names_of_a_column_without_a_heading(tmp_path, name):
    files = {
        "t.csv": lines(IDS, TRUE, header=("", "x")),
        "p.csv": lines(IDS[::-1], PRED[::-1], header=("", "y")),
    }
    right(command(tmp_path, files, *files, "--id", name))


@pytest.mark.parametrize(
    ("name", "content", "flags", "words"),
    [
        ("a.csv.gz", gzip.compress(CLEAN.encode() * 50)[:-30], NAMED, "cut short"),
        ("a.csv", CLEAN + '1,"2\n', NAMED, "quote"),
        ("a.csv", "Table S1,\n" + CLEAN, ["--true", "Table S1"], "no heading"),
        ("a.feather", b"ARROW1\0\0", NAMED, "Feather"),
        ("a.png", b"\x89PNG\r\n", NAMED, "partiscore objects"),
        ("a.parquet", CLEAN, NAMED, "cannot read a.parquet"),
        ("a.h5ad", CLEAN, NAMED, "cannot read a.h5ad"),
        ("a.npy", CLEAN, NAMED, "cannot read a.npy"),
        (
            "a.csv",
            lines(TRUE, PRED, ["1;5"] * N, header=(*HEADER, "w")),
            [*NAMED, "--weight", "w"],
            "'1;5'",
        ),
        (
            "a.csv",
            lines(TRUE, PRED, [-1] * N, header=(*HEADER, "w")),
            [*NAMED, "--weight", "w"],
            "column 'w'",
        ),
    ],
)
def test_what_is_refused(tmp_path, name, content, flags, words):
    done = command(tmp_path, {name: content}, name, *flags)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert words in done.stderr
    assert name in done.stderr


def test_a_column_that_is_not_used_blocks_nothing(tmp_path):
    anndata, h5py = pytest.importorskip("anndata"), pytest.importorskip("h5py")
    frame = pd.DataFrame({"truth": TRUE, "pred": PRED, "odd": TRUE}, pd.Index(IDS, dtype=object))
    anndata.AnnData(obs=frame).write_h5ad(tmp_path / "a.h5ad")
    with h5py.File(tmp_path / "a.h5ad", "a") as file:
        file["obs/odd"].attrs["encoding-type"] = "of a later version"
    frame.assign(odd=[[{"x": 1}]] * N).to_parquet(tmp_path / "a.parquet")
    for name in ("a.h5ad", "a.parquet"):
        right(command(tmp_path, {}, name, *NAMED))
    assert "'odd' in a.h5ad" in command(tmp_path, {}, "a.h5ad", *NAMED, "odd").stderr


def written(rng, table):
    """As pandas or the csv module writes it, in one of their dialects."""
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    if rng.random() < 0.5:
        settings = {
            "sep": rng.choice([*",;|\t "]),
            "index": rng.random() < 0.5,
            "quoting": int(quoting),
        }
        return pd.DataFrame(table[1:], columns=table[0]).to_csv(
            **settings, index_label=[None, False][rng.integers(2)]
        )
    stream = io.StringIO()
    escapes = {"doublequote": False, "escapechar": "\\"} if rng.random() < 0.2 else {}
    csv.writer(stream, rng.choice(csv.list_dialects()), **escapes).writerows(table)
    return stream.getvalue()


def test_random_labels_in_every_dialect_are_right_or_refused(tmp_path, thorough):
    n_right, n_cases = 0, 2000 if thorough else 80
    for seed in range(n_cases):
        rng = np.random.default_rng(seed)
        letters = [*"ab", *rng.choice([*",;|\t \"'é#\\"], 3)]
        names = sorted({"x" + "".join(rng.choice(letters, 3)).strip() for _ in range(9)})
        names = [name for name in names if not name.endswith('"')] or ["x"]
        names += [
            name[1:].strip() for name in names if name[1:].strip(' \t\n"')[:1] == name[1:2] != ""
        ][:2]
        true, pred = (rng.choice(names, 30).tolist() for _ in range(2))
        text = written(rng, [HEADER, *zip(true, pred, strict=True)])
        done = command(tmp_path, {"a.txt": text}, "a.txt", *NAMED, "--measures", "ari")
        if done.returncode == 2:
            assert "quote" in done.stderr or "ragged" in done.stderr, (seed, done.stderr)
        else:
            right(done, ps.adjusted_rand_score(true, pred))
            assert rows(done)[0]["n_samples"] == 30
            n_right += 1
    assert n_right > 0.85 * n_cases


@pytest.mark.parametrize("top", ["# a\n", "\n# a\n\n# b\n", "  # a\n", "# a\nTitle # b\n# c\n"])
@pytest.mark.parametrize("sep", [",", " ", "   "])
def test_comments_above_the_header_cost_no_row(tmp_path, top, sep):
    text = top + lines(IDS, TRUE, PRED, sep=sep, header=HEADER)
    right(command(tmp_path, {"a.txt": text}, "a.txt", *NAMED, "--comment", "#"))


@pytest.mark.parametrize("sep", [",", " ", "\t"])
def test_comments_after_the_cells_cost_no_row(tmp_path, sep):
    text = lines(IDS, TRUE, [f"{label} # a note" for label in PRED], sep=sep, header=HEADER)
    right(command(tmp_path, {"a.txt": text}, "a.txt", *NAMED, "--comment", "#"))


@pytest.mark.parametrize("sep", [",", " ", "   ", "\t"])
def test_the_mark_of_comments_is_text_between_quotes(tmp_path, sep):
    text = lines(IDS, TRUE, [f'"no#{label}"' for label in PRED], sep=sep, header=HEADER)
    right(command(tmp_path, {"a.txt": text}, "a.txt", *NAMED, "--comment", "#"))


@pytest.mark.parametrize("end", [" ", " # a note"])
def test_a_space_after_every_row_is_no_column(tmp_path, end):
    text = lines(TRUE, [f"{label}{end}" for label in PRED], sep=" ", header=["truth", "pred"])
    right(command(tmp_path, {"a.txt": text}, "a.txt", *NAMED, "--comment", "#"))
