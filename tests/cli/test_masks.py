"""Files of masks are read as they declare, or refused."""

import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

from partiscore._cli.reading import masks
from shell import command, refusal, right, rows

MASK = np.kron(np.arange(12).reshape(3, 4), np.ones((4, 4))).astype("u1")
VOLUME = np.stack([MASK, MASK, *[MASK * 0] * 4])
GREY = {"photometric": "minisblack"}


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("flat.npy", MASK)
    np.save("volume.npy", VOLUME)
    return lambda *words: command(tmp_path, {}, "objects", *words, "--thresholds", 0.5)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_grey_palette_holds_the_ids_and_a_coloured_one_does_not(score, name):
    image = Image.fromarray(11 - MASK, "P")
    image.putpalette([grey for grey in range(11, -1, -1) for _ in "rgb"])
    image.save(name)
    right(score("flat.npy", name), 11, "tp")
    image = Image.fromarray(MASK, "P")
    image.putpalette([x for i in range(12) for x in (200 - i, i, 0)])
    image.save(name)
    right(score("flat.npy", name), 11, "tp")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_orientation_is_obeyed(score, orientation):
    from PIL import ImageOps

    image = Image.fromarray(MASK)
    image.getexif()[274] = orientation
    image.save("a.png", exif=image.getexif())
    tifffile.imwrite("a.tif", MASK, extratags=[(274, "H", 1, orientation)])
    np.save("shown.npy", np.asarray(ImageOps.exif_transpose(image)))
    assert [row["f1"] for row in rows(score("shown.npy", "a.png", "a.tif"))] == [1, 1]


def test_declared_axes_are_put_in_order_and_may_be_short(score):
    tifffile.imwrite("a.tif", VOLUME[1:4], metadata={"axes": "ZYX"}, **GREY)
    tifffile.imwrite("b.tif", VOLUME[1:4].T, metadata={"axes": "XYZ"}, **GREY)
    right(done := score("a.tif", "b.tif"), 1, "f1")
    assert "3 x 12 x 16" in done.stderr


def test_each_frame_is_an_image(score):
    for name, frames in (("a.tif", [MASK] * 6), ("b.tif", [MASK, MASK * 2] * 3)):
        tifffile.imwrite(name, np.array(frames), imagej=True, metadata={"axes": "TYX"})
    right(score("a.tif", "b.tif"), 66, "tp")
    assert rows(score("a.tif", "b.tif", "--by-image"))[5]["image"] == "a.tif, frame 5"


def test_appended_planes_are_a_volume(score):
    for plane in VOLUME:
        tifffile.imwrite("a.tif", plane, append=True)
    right(score("volume.npy", "a.tif"), 11, "tp")


def test_lossy_compression_and_missing_planes_are_refused(score, tmp_path):
    Image.fromarray(MASK).save("a.tif", compression="jpeg")
    assert "lossy" in refusal(score("flat.npy", "a.tif"))
    tifffile.imwrite("b.ome.tif", VOLUME[:5], metadata={"axes": "ZYX"}, **GREY)
    (path := tmp_path / "b.ome.tif").write_bytes(
        path.read_bytes().replace(b'SizeZ="5"', b'SizeZ="6"')
    )
    assert "lacks planes" in refusal(score("volume.npy", "b.ome.tif"))


def test_nifti_in_any_orientation(score):
    image = nibabel.Nifti1Image(VOLUME, np.diag([1, 2, 3, 1]))
    image.to_filename("a.nii.gz")
    image.as_reoriented([[2, -1], [0, 1], [1, -1]]).to_filename("b.nii")
    nibabel.Nifti1Image(VOLUME, np.eye(4)).to_filename("c.nii")
    right(score("a.nii.gz", "b.nii"), 1, "f1")
    assert "different grids" in refusal(score("a.nii.gz", "c.nii"))
    assert "save both as NIfTI" in refusal(score("a.nii.gz", "volume.npy"))


def test_the_limit_counts_both_masks(score, monkeypatch):
    tifffile.imwrite("a.tif", MASK)
    monkeypatch.setattr(masks, "physical_memory", lambda: 1.5 * MASK.nbytes)
    assert "more than memory holds" in refusal(score("a.tif", "a.tif"))


@pytest.fixture
def folders(score, tmp_path):
    for folder, stem, numbers in (
        ("true", "man_seg", (2, 5)),
        ("good", "mask", range(8)),
        ("bad", "m", range(8)),
    ):
        (tmp_path / folder).mkdir()
        for number in numbers:
            np.save(
                f"{folder}/{stem}{number:03}.npy",
                MASK // 2 if folder == "bad" and number > 3 else MASK,
            )
    return lambda *words: score("true", "bad", "good", "--missing", "drop", *words)


def test_a_truth_for_only_some_files(score, folders):
    assert "--missing drop" in refusal(score("true", "good"))
    found = rows(folders("--measures", "seg_score"))
    assert [(row["prediction"], row["seg_score"] == 1) for row in found] == [
        ("bad", False),
        ("good", True),
    ]
    assert rows(folders("--measures", "f1", "--across-groups"))[0]["prediction"] == "good"


def test_the_report_and_the_tables_of_objects(folders, tmp_path):
    rows(folders("--report", "a.html", "--write-true", "t.csv", "--write-pred", "p.parquet"))
    page = (tmp_path / "a.html").read_text()
    assert "on which good fared worst" in page
    assert page.count("<img") == 4
    errors = pd.read_csv("t.csv").query("outcome != 'matched'")
    assert set(zip(errors["prediction"], errors["image"], strict=True)) == {
        ("bad", "man_seg005.npy")
    }
    assert len(pd.read_parquet("p.parquet")) == 3 * 11 + 5
