"""What the scripts share: the real data, the yardstick, timing and tables."""

import importlib.metadata
import os
import platform
import sys
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

REPOSITORY = Path(__file__).resolve().parents[1]
MEASURED = REPOSITORY / "docs" / "measured"

# The scripts get their data as the tests do.
sys.path += [str(REPOSITORY / "tests"), str(REPOSITORY / "tests" / "support")]
import awkward_tables as awkward_tables  # noqa: E402
import business_tables as business_tables  # noqa: E402
import reference_data as reference_data  # noqa: E402
from isolation import megabytes  # noqa: E402

# A quick call is repeated for this long, so that it is timed with warm caches.
SECONDS_A_TURN = 0.05


def scikit_learn_tree():
    """Return the tree of scikit-learn's that is most like C4.5's."""
    return DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=2, random_state=0
    )


def as_codes(X):
    """Return an array of floats, with codes for categories and NaN for missing."""
    if not isinstance(X, pd.DataFrame):
        return X
    columns = [
        column.cat.codes.where(column.notna()) if column.dtype == "category" else column
        for _, column in X.items()
    ]
    return np.column_stack(columns).astype(float)


def take_turn(call, clock=time.process_time):
    """Return the least seconds that a call takes, among those that fit in a turn."""
    timer = timeit.Timer(call, timer=clock)
    times = [timer.timeit(1)]
    # Reading the processor's clock takes a tenth as long as predicting one row.
    batch = max(1, int(SECONDS_A_TURN / 100 / max(times[0], 1e-6)))
    spent = times[0]
    while spent < SECONDS_A_TURN:
        times.append(timer.timeit(batch) / batch)
        spent += times[-1] * batch
    return min(times)


def interleave(turns, rounds=5, budget=2.0):
    """Return the least result of each turn. A turn returns the seconds it measured.

    They are taken in rotation, so that a busy machine slows all alike. Each stops once
    its results add up to the budget.
    """
    results = [[] for _ in turns]
    for _ in range(rounds):
        for turn, seconds in zip(turns, results, strict=True):
            if not seconds or sum(seconds) < budget:
                seconds.append(turn())
    return list(map(min, results))


def best_times(*calls, clock=time.process_time, **options):
    """Return the least seconds that each call takes."""
    turns = [lambda call=call: take_turn(call, clock) for call in calls]
    return interleave(turns, **options)


def reset_peak_memory():
    """Return the megabytes in use, from which megabytes("VmHWM") now starts again."""
    Path("/proc/self/clear_refs").write_text("5")
    return megabytes("VmRSS")


def figure(number):
    """Write a number with two significant digits, or with all its whole ones."""
    if number >= 9.95:
        return f"{number:,.0f}"
    return f"{number:#.2g}"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e6)} µs"


def markdown_table(header, rows):
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, rule, *rows))


def describe_machine():
    processor = platform.processor() or platform.machine()
    if sys.platform == "linux":
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                processor = line.partition(":")[2].strip()
    return (
        f"{processor}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}"
    )


def version_of(distribution):
    return f"{distribution} {importlib.metadata.version(distribution)}"
