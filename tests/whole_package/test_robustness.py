"""Ctrl-C, a lack of memory, many threads and many fits leave the process sound."""

import ctypes
import gc
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from isolation import MARKS, isolated, spare_memory, spare_seconds
from numpy.testing import assert_array_equal
from shipping import mixed_table
from sklearn.base import clone

import sklearn_c45 as c45
from sklearn_c45 import C45Classifier

pytestmark = MARKS

M_MMAP_THRESHOLD = -3

ESTIMATORS = {
    "tree": C45Classifier(),
    "grouped": C45Classifier(categorical_split="grouped", pruning="cost_complexity"),
    "rules": c45.C45RuleClassifier(random_state=0),
    "boosting": c45.C45BoostingClassifier(2),
    "forest": c45.C45ForestClassifier(2, random_state=0),
    "search": c45.C45GridSearchCV(param_grid={"min_cases": [2, 5]}, cv=2),
}


@pytest.fixture(params=ESTIMATORS)
def estimator(request):
    return clone(ESTIMATORS[request.param])


def press_ctrl_c(seconds):
    """Interrupt the main thread once the process has worked for this long."""
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        time.sleep(0.01)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def interrupt(model):
    X, y = mixed_table()
    expected = model.fit(X, y).predict_proba(X)
    before = pickle.dumps(model)
    # A chain of 10,000 tests: one call of a kernel would far outlast the cap on time.
    x = np.arange(1_000_000, dtype=float)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press_ctrl_c, args=[0.6]).start()
    with spare_seconds(5), pytest.raises(KeyboardInterrupt):
        model.fit(np.c_[x, x], x // 100 % 2)
    assert pickle.dumps(model) == before
    assert_array_equal(model.fit(X, y).predict_proba(X), expected)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_fit_and_keeps_the_last_model(estimator, n_jobs):
    isolated(interrupt, estimator.set_params(n_jobs=n_jobs))


def leave_only_small_blocks():
    """Return blocks that cut up the allocator's reserve, which the cap does not count.

    Small requests must still succeed: NumPy can crash if it is refused a small buffer.
    """
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**17)
    blocks = [bytearray(100_000) for _ in range(400)]
    with spare_memory(0), suppress(MemoryError):
        while True:
            blocks.append(bytearray(100_000))
    return blocks[::2]


def starve(model):
    """Fit with ever more memory, so that one allocation after another fails."""
    X, y = mixed_table(40_000)
    X["number"] += np.random.default_rng(0).random(len(y))
    before = pickle.dumps(model.fit(X[:100], y[:100]))
    _held = leave_only_small_blocks()
    n_failures = 0
    for megabytes in np.geomspace(0.5, 1000, 40):
        try:
            with spare_memory(megabytes):
                model.fit(X, y)
            break
        except MemoryError:
            n_failures += 1
            assert pickle.dumps(model) == before
    assert n_failures > 3, n_failures
    assert_array_equal(model.predict_proba(X), clone(model).fit(X, y).predict_proba(X))


def test_a_failed_allocation_raises_and_keeps_the_last_model(estimator):
    isolated(starve, estimator)


def test_many_threads_predict_with_one_model(estimator):
    X, y = mixed_table(3000)
    model = estimator.fit(X, y)
    parts = [X[start::8] for start in range(8)]
    expected = list(map(model.predict_proba, parts))
    # A fresh copy has yet to fill its caches, and the threads race to do so.
    fresh, start = pickle.loads(pickle.dumps(model)), threading.Barrier(8)

    def predict(rows):
        start.wait()
        return [fresh.predict_proba(rows) for _ in range(5)]

    with ThreadPoolExecutor(8) as threads:
        for results, alone in zip(threads.map(predict, parts), expected, strict=True):
            assert_array_equal(results, [alone] * 5)


def bytes_in_use():
    """Return what glibc's malloc has handed out, which covers NumPy and C++."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    fields = [("counts", ctypes.c_size_t * 10)]
    mallinfo.restype = type("Info", (ctypes.Structure,), {"_fields_": fields})
    counts = mallinfo().counts
    return counts[4] + counts[7]  # In mapped regions, and in the heap


def growth(model, n_fits):
    """Return the bytes and Python objects that each fit leaves behind."""
    X, y = mixed_table(40)
    X = X[["number", "text", "flag"]].to_numpy()
    levels = []
    for _ in range(5):
        for _ in range(n_fits // 5):
            model.fit(X, y).predict_proba(X)
        # Python's cache of methods keeps up to 4,096 of their names alive.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        gc.collect()
        levels.append((bytes_in_use(), sys.getallocatedblocks()))
    # Other caches fill once, but a leak shows in every round.
    return np.diff(levels, axis=0).min(axis=0) / (n_fits // 5)


def test_many_fits_leak_nothing(estimator):
    n_fits = 1000 if isinstance(estimator, C45Classifier) else 150
    n_bytes, n_objects = isolated(growth, estimator, n_fits)
    # One leaked allocation takes at least 32 bytes.
    assert n_bytes < 30
    assert n_objects < 0.9
