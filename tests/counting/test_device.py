"""The path for labels on a device, on whatever device each library has here, the CPU included."""

import numpy as np
import pytest

import partiscore as ps
from helpers import cells, noisy_pair
from partiscore._counting import device


@pytest.fixture(params=["jax.numpy", "torch", "cupy"])
def send(request, monkeypatch):
    library = pytest.importorskip(request.param)
    monkeypatch.setattr(device, "is_on_device", lambda source: True)
    has_gpu = request.param == "torch" and library.cuda.is_available()
    return (lambda x: library.asarray(x, device="cuda")) if has_gpu else library.asarray


@pytest.fixture
def fetched(monkeypatch):
    """The sizes of the arrays that come back to the host."""
    sizes, to_host = [], device.to_host
    monkeypatch.setattr(device, "to_host", lambda x: sizes.append(np.prod(x.shape)) or to_host(x))
    return sizes


@pytest.mark.parametrize(
    ("dtype", "names"),
    [
        ("?", [False, True]),
        ("i1", [-128, 0, 127]),
        ("u1", [0, 1, 255]),
        ("i4", [-1, 0, 40_000]),
        ("i4", [-(2**31), 0, 2**31 - 1]),
        ("u4", [0, 2**31, 2**32 - 1]),
    ],
)
def test_the_device_gives_the_table_of_the_host(send, fetched, dtype, names):
    true, pred = (np.array(names, dtype)[x] for x in noisy_pair(600, len(names)))
    assert ps.adjusted_mutual_info_score(send(true), send(pred)) == ps.adjusted_mutual_info_score(
        true, pred
    )
    assert 0 < max(fetched) <= len(names) ** 2
    true, pred, mask = (x.reshape(20, 30) for x in (true, pred, np.arange(600) % 7 > 0))
    options = {"ignore_true": names[0], "noise_pred": names[1]}
    expected = ps.Contingency(true, pred, sample_weight=mask, **options)
    fetched.clear()
    found = ps.Contingency(send(true), send(pred), sample_weight=send(mask), **options)
    assert (cells(found), found.n_dropped) == (cells(expected), expected.n_dropped)
    assert found.true_labels.dtype == expected.true_labels.dtype
    assert 0 < max(fetched) < true.size


def test_what_cannot_be_counted_there_is_copied(send, fetched):
    true, pred = (x.astype("i4") for x in noisy_pair(100, 4))
    weights = np.arange(100, dtype="f4") / 4
    assert ps.Contingency(send(true.astype("f4")), send(pred)) == ps.Contingency(true, pred)
    assert ps.Contingency(send(true), pred) == ps.Contingency(true, pred)
    assert ps.Contingency(send(true), send(pred), sample_weight=send(weights)) == ps.Contingency(
        true, pred, sample_weight=weights
    )
    with pytest.raises(ValueError, match="no items are left"):
        ps.compare(send(true), send(pred), sample_weight=send(true < 0))
    with pytest.raises(ValueError, match="must be 1D"):
        ps.rand_score(send(true.reshape(10, 10)), send(pred.reshape(10, 10)))
    assert not fetched


def test_one_hot_rows_are_noticed_there_too(send):
    hot = send(np.eye(3, dtype="i4")[np.arange(40) % 3])
    with pytest.raises(ValueError, match="argmax"):
        ps.compare(hot, hot)
