"""Arrays on disk, and Dask."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import h5py
import numpy as np
import pandas as pd
import pytest
import zarr
from dask.distributed import Client, LocalCluster

import partiscore as ps
from helpers import noisy_pair
from partiscore import Contingency
from partiscore._counting import blocks

TRUE, PRED = noisy_pair(6000, 30)
OPTIONS = {"ignore_true": 0, "noise_pred": 1}
WHOLE = Contingency(TRUE, PRED, sample_weight=PRED % 3, **OPTIONS)


def assert_whole(true, pred, weights, **options):
    table = Contingency(true, pred, sample_weight=weights, **OPTIONS, **options)
    assert (table, table.n_dropped) == (WHOLE, WHOLE.n_dropped)


@pytest.mark.parametrize("shape", [(6000,), (10, 20, 30)])
def test_arrays_on_disk_are_read_in_blocks(shape, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_ITEMS", 500)
    sizes, cut = [], blocks.cut
    monkeypatch.setattr(blocks, "cut", lambda *a: sizes.append(np.size(part := cut(*a))) or part)
    true, pred = TRUE.reshape(shape), PRED.reshape(shape)
    np.save(tmp_path / "true.npy", np.asfortranarray(true))
    with h5py.File(tmp_path / "labels.h5", "w") as file:
        for stored in (
            np.load(tmp_path / "true.npy", mmap_mode="r"),
            file.create_dataset("plain", data=true.astype(">i2")),
            file.create_dataset("chunked", data=true, chunks=(7,) * len(shape)),
            zarr.create_array(
                tmp_path / "true.zarr", data=true, chunks=tuple(min(n // 3, 400) for n in shape)
            ),
        ):
            assert_whole(stored, pred.tolist() if pred.ndim == 1 else pred, pred % 3)
        with pytest.raises(ValueError, match="labels_true"):
            Contingency(file["plain"], PRED[:5])
    assert 0 < max(sizes) <= 500


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(params=["threads", "cluster"])
def scheduler(request):
    chosen = request.getfixturevalue("client") if request.param == "cluster" else "threads"
    with dask.config.set(scheduler=chosen):
        yield


def series(labels, partitions, **options):
    return dd.from_pandas(pd.Series(labels, **options), partitions, sort=False)


@pytest.mark.usefixtures("scheduler")
def test_arrays_with_different_chunks():
    assert_whole(da.from_array(TRUE, 250), da.from_array(PRED, 1700), PRED % 3)
    true, pred = TRUE.reshape(60, 100), PRED.reshape(60, 100)
    assert_whole(da.from_array(true, (7, 100)), da.from_array(pred, (60, 30)), pred % 3)
    pred = da.from_array(PRED, 1000)
    assert_whole(TRUE.tolist(), pred[pred >= 0], pred % 3)
    assert Contingency(da.zeros(0), da.zeros(0)).n_samples == 0


@pytest.mark.usefixtures("scheduler")
def test_series_by_position_and_by_id():
    true = series(TRUE, 3, dtype="category")
    assert_whole(true, series(PRED, 5, dtype="Int64"), da.from_array(PRED % 3, 2500))
    order = np.random.default_rng(0).permutation(6000)
    shuffled = series(PRED[order], 4, index=order)
    assert_whole(true, shuffled, shuffled % 3, align="id")
    with pytest.raises(ValueError, match="different indexes"):
        Contingency(true, shuffled)
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        Contingency(true, series(PRED[1:], 3))


@pytest.mark.usefixtures("scheduler")
def test_columns_of_a_shuffled_frame_stay_paired():
    frame = dd.from_pandas(pd.DataFrame({"true": TRUE, "pred": PRED, "key": range(6000)}), 4)
    frame = frame.shuffle("key", ignore_index=True)
    assert_whole(frame["true"], frame["pred"], frame["pred"] % 3)


def test_workers_use_one_thread_each(client):
    assert set(client.run(ps.get_num_threads).values()) == {1}


def test_a_worker_killed_in_mid_run_changes_nothing(client, tmp_path):
    marker, parent = tmp_path / "killed", os.getpid()

    def die_once(block, block_id=None):
        if block_id == (12,) and os.getpid() != parent and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    true = da.from_array(TRUE, 250).map_blocks(die_once, dtype=TRUE.dtype)
    with client.as_current():
        assert_whole(true, PRED, PRED % 3)
    assert marker.exists()
