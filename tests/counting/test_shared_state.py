"""Python threads that share a table or a list. Only free-threaded Python runs them all at once."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import partiscore as ps


def test_eight_threads_share_one_table():
    def all_of(table):
        return dict(ps.compare(table, "all")), table.to_dense().tolist(), list(table.true_labels)

    def shared(table):
        start.wait()
        return all_of(table)

    rng, start = np.random.default_rng(0), threading.Barrier(8)
    with ThreadPoolExecutor(8) as pool:
        for _ in range(10):
            true, pred = rng.integers(30, size=(2, 4, 500))
            table = sum(map(ps.Contingency, true.astype(str), pred))
            expected = all_of(ps.Contingency(true.astype(str), pred, image=True))
            assert list(pool.map(shared, [table] * 8)) == [expected] * 8


@pytest.mark.parametrize(
    "make", [lambda i: f"label {i % 99}", lambda i: 2**40 + i % 99, lambda i: (i % 99,)]
)
def test_a_list_that_another_thread_changes_cannot_crash_a_call(make):
    labels, pred, done = list(map(make, range(20_000))), np.arange(20_000) % 7, threading.Event()

    def change():
        while not done.is_set():
            for i in range(0, 20_000, 7):
                labels[i] = make(i + 1)
            del labels[10_000:]
            labels.extend(list(map(make, range(10_000))))

    with ThreadPoolExecutor(1) as pool:
        changing = pool.submit(change)
        try:
            for _ in range(30):
                with contextlib.suppress(ValueError, IndexError):  # it had another length just then
                    assert ps.Contingency(labels, pred).n_samples == 20_000
        finally:
            done.set()
        changing.result()
    assert ps.Contingency(labels, pred).n_samples == 20_000
