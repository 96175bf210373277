"""Print how time and memory grow when an awkward table grows tenfold. Linux only.

python benchmarks/scaling.py [tree | rules | boosting | forest | search]
"""

import multiprocessing
import signal
import sys
import time
from itertools import pairwise

from common import awkward_tables as tables
from common import megabytes, reset_peak_memory

import sklearn_c45 as c45

ESTIMATORS = {
    "tree": c45.C45Classifier(),
    "rules": c45.C45RuleClassifier(),
    "boosting": c45.C45BoostingClassifier(),
    "forest": c45.C45ForestClassifier(10, random_state=0),
    "search": c45.C45GridSearchCV(),
}
TABLES = {
    "rows": (tables.noisy, 10_000),
    "classes": (tables.many_classes, 1000),
    "distinct strings": (tables.distinct_strings, 100_000),
    "categories, 60% missing": (tables.mostly_missing_categories, 100),
    "sparse columns": (tables.wide_sparse, 10_000),
    "tests in a chain": (tables.chain, 500),
    "tests in a chain, 10% missing": (tables.chain_with_missing, 100),
}


def measure(estimator, name, size):
    X, y = TABLES[name][0](size)
    before, times = reset_peak_memory(), [time.process_time()]
    # The handler runs exactly where Ctrl-C would be noticed.
    signal.signal(signal.SIGPROF, lambda *_: times.append(time.process_time()))
    signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
    estimator.fit(X, y)
    signal.setitimer(signal.ITIMER_PROF, 0)
    times.append(time.process_time())
    print(
        f"{size:9,} {name:30} {times[-1] - times[0]:6.2f} s",
        f"{megabytes('VmHWM') - before:5.0f} MB",
        f"  Ctrl-C within {max(b - a for a, b in pairwise(times)):.2f} s",
        flush=True,
    )


if __name__ == "__main__":
    estimator = ESTIMATORS[sys.argv[1] if len(sys.argv) > 1 else "tree"]
    for name, (_, size) in TABLES.items():
        for factor in (1, 10):
            process = multiprocessing.get_context("fork").Process(
                target=measure, args=(estimator, name, size * factor)
            )
            process.start()
            process.join()
