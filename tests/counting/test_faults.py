"""Nothing here may crash, hang or give a wrong number in silence."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import partiscore as ps
from helpers import noisy_pair, run_python

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")


@posix_only
def test_a_child_forked_after_and_during_parallel_calls():
    printed = run_python("""
        import os, threading, numpy as np, partiscore as ps
        ps.set_num_threads(4)
        pair = np.random.default_rng(0).integers(0, 5000, (2, 1_000_000))
        expected, done = ps.adjusted_mutual_info_score(*pair), threading.Event()

        def keep_busy():
            while not done.is_set():
                ps.adjusted_mutual_info_score(*pair)

        threading.Thread(target=keep_busy).start()
        for _ in range(5):
            if not os.fork():
                os._exit(ps.adjusted_mutual_info_score(*pair) != expected)
            print(os.wait()[1], end="")
        done.set()
    """)
    assert printed == "00000"


def test_joblib_workers_share_the_cores():
    threads = joblib.Parallel(2)(joblib.delayed(ps.get_num_threads)() for _ in range(2))
    assert threads == [max(1, joblib.cpu_count() // 2)] * 2


def test_eight_threads_at_once():
    pairs = [noisy_pair(200_000, 10**power) for power in range(1, 5)] * 4
    shared = ps.Contingency(*pairs[3])
    with ThreadPoolExecutor(8) as pool:
        reports = list(pool.map(lambda pair: (ps.compare(shared), ps.compare(*pair)), pairs))
    assert reports == [(ps.compare(*pairs[3]), ps.compare(*pair)) for pair in pairs]


@posix_only
@pytest.mark.parametrize(
    ("setup", "call", "native"),
    [
        ("x = np.broadcast_to(np.int8(1), 2**45)", "ps.rand_score(x, x)", "count_integers"),
        ("x = list(zip(range(3 * 10**6)))", "ps.Contingency(x, x)", "encode_objects"),
        ("x = rng.integers(0, 2**62, (2, 2 * 10**7))", "ps.rand_score(*x)", "count_integers"),
        (
            "x = np.arange(1, 10**5); table = ps.Contingency.from_counts(x, x // 2, x)",
            "ps.reduced_mutual_info_score(table)",
            "score",
        ),
        (
            "table = ps.Contingency(*rng.integers(0, 10**6, (2, 6 * 10**6)))",
            "ps.pair_sets_score(table)",
            "score",
        ),
        ("runs = rng.integers(0, 99, (2000, 5000))", "ps.pairwise_scores(runs)", "pairwise"),
    ],
    ids=["grid", "objects", "hashing", "description", "matching", "pairwise"],
)
def test_ctrl_c_stops_the_call_and_the_next_one_works(setup, call, native):
    """Without polling, a handler runs at most once for a native call: when that returns."""
    printed = run_python(f"""
        import signal, sys, numpy as np, partiscore as ps
        ps.set_num_threads(2)
        rng, heard = np.random.default_rng(0), None
        {setup}

        def watch(frame, event, function):
            global heard
            if event.startswith("c_") and function.__name__ == {native!r}:
                heard = 0 if event == "c_call" else None

        def on_alarm(number, frame):
            global heard
            if heard is not None:
                heard += 1
                if heard == 3:
                    raise KeyboardInterrupt

        signal.signal(signal.SIGALRM, on_alarm)
        signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
        sys.setprofile(watch)
        try:
            {call}
        except KeyboardInterrupt:
            signal.setitimer(signal.ITIMER_REAL, 0)
            print(ps.rand_score(np.arange(10**6), np.arange(10**6)))
    """)
    assert printed == "1.0"


@linux_only
@pytest.mark.parametrize(
    "call",
    [
        "ps.adjusted_mutual_info_score(ids, ids)",
        "ps.compare(ids, ids, measures='all')",
        "ps.rand_score(names, names)",
        "ps.rand_score(objects, objects)",
        "ps.pairwise_scores([ids, ids])",
        "ps.contingency_matrix(ids[:9000], ids[:9000])",
    ],
)
def test_a_cap_on_memory_raises_memory_error(call):
    printed = run_python(f"""
        import resource, numpy as np, partiscore as ps
        ids = np.random.default_rng(0).integers(0, 2**62, 10**6)
        names = ids.astype("S19")
        objects = names.astype(object)
        outcomes = set()
        for megabytes in (2, 5, 11, 23, 37, 64, 8000):
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20, -1))
            try:
                {call}
                outcomes.add("done")
            except MemoryError:
                outcomes.add("refused")
        print(sorted(outcomes))
    """)
    assert printed == "['done', 'refused']"


@linux_only
def test_memory_for_the_stack_of_a_thread_and_no_more():
    printed = run_python("""
        import os, resource, numpy as np, partiscore as ps
        labels = np.arange(300_000) % 3
        ps.set_num_threads(2)
        statuses = set()
        for pages in range(80):
            if not (child := os.fork()):
                used = int(open("/proc/self/statm").read().split()[0])
                cap = (used + pages) * resource.getpagesize() + 2 * 2**20
                resource.setrlimit(resource.RLIMIT_AS, (cap, -1))
                os._exit(ps.rand_score(labels, labels) != 1)
            statuses.add(os.waitpid(child, 0)[1])
        print(statuses)
    """, OPENBLAS_NUM_THREADS="1")  # fmt: skip
    assert printed == "{0}"


def test_a_huge_dense_matrix_points_to_sparse():
    labels = np.arange(2_000_000)
    with pytest.raises(MemoryError, match="sparse=True"):
        ps.contingency_matrix(labels, labels)
    assert ps.contingency_matrix(labels, labels, sparse=True).nnz == labels.size


def test_another_thread_writes_to_the_labels():
    true, pred = noisy_pair(400_000, 20)
    versions, done = [true.copy(), true << 40, -true, true * 50], threading.Event()

    def overwrite():
        while not done.is_set():
            for version in versions:
                true[:] = version

    writer = threading.Thread(target=overwrite)
    writer.start()
    try:
        for _ in range(25):
            assert ps.Contingency(true, pred).n_samples == true.size
            assert 0 <= ps.pairwise_scores([true], [pred], measure="nmi")[0, 0] <= 1
    finally:
        done.set()
        writer.join()


class Hostile:
    def __init__(self, on_hash=int, on_eq=int):
        self.on_hash, self.on_eq = on_hash, on_eq

    def __hash__(self):
        self.on_hash()
        return 0

    def __eq__(self, other):
        self.on_eq()
        return False


@pytest.mark.parametrize("method", ["on_hash", "on_eq"])
def test_an_error_in_a_label_reaches_the_caller(method):
    with pytest.raises(ZeroDivisionError):
        ps.rand_score([Hostile(**{method: lambda: 1 / 0}) for _ in range(2)], [0, 1])


def test_a_label_that_empties_its_own_list():
    labels = []
    labels += [Hostile(on_hash=labels.clear) for _ in range(99)]
    with pytest.raises(IndexError):
        ps.rand_score(labels, range(99))


@pytest.mark.parametrize("label", [{}, [0], np.zeros(2), (0, [1])])
def test_unhashable_labels(label):
    with pytest.raises(TypeError, match=r"labels_pred cannot be read.*unhashable"):
        ps.rand_score([0, 1], ["a", label])
