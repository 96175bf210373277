"""Compare each estimator's defaults with scikit-learn's, on generated tables.

    python benchmarks/default_quality.py [--seeds 5] [--estimators tree] [--cases plain]

Each case changes one thing in the customers of tests/support/business_tables.py.
scikit-learn gets it one-hot, with gaps filled and flagged. Scores are on 4,000 held-out
rows, and are means over the seeds. The last lines list every case that is far behind.
"""

import argparse
import warnings
from functools import cache

import numpy as np
from common import business_tables, markdown_table

MAX_ERROR_BEHIND, MAX_AUC_BEHIND = 0.03, 0.03


@cache
def measure(make, case, n_seeds, encode=False):
    """Return the mean scores, and whether any fit warned that it lost a signal."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scores = [
            business_tables.held_out_quality(
                make(), business_tables.CASES[case].make(seed), encode
            )
            for seed in range(n_seeds)
        ]
    warned = any("tell the classes apart" in str(each.message) for each in caught)
    return business_tables.Quality(*np.mean(scores, axis=0)), warned


def cells(*qualities):
    errors, aucs, losses = zip(*qualities, strict=True)
    return [
        " / ".join(f"{100 * error:.1f}" for error in errors),
        " / ".join(f"{auc:.3f}" for auc in aucs),
        " / ".join(f"{loss:.2f}" for loss in losses),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=5)
    for name, known in (
        ("--estimators", business_tables.ESTIMATORS),
        ("--cases", business_tables.CASES),
    ):
        parser.add_argument(name, nargs="+", choices=known, default=known, metavar="")
    arguments = parser.parse_args()
    header = ["Case", "Error, %", "AUC", "Log-loss"]
    single_tree, _ = business_tables.ESTIMATORS["tree"]
    behind = []
    for name in arguments.estimators:
        make_ours, make_theirs = business_tables.ESTIMATORS[name]
        rows, scores = [], []
        for case in arguments.cases:
            ours, warned = measure(make_ours, case, arguments.seeds)
            theirs, _ = measure(make_theirs, case, arguments.seeds, encode=True)
            scores.append(
                (ours, theirs, measure(single_tree, case, arguments.seeds)[0])
            )
            rows.append([case, *cells(*scores[-1])])
            if (
                ours.error > theirs.error + MAX_ERROR_BEHIND
                or ours.auc < theirs.auc - MAX_AUC_BEHIND
            ):
                note = " (warns)" * warned
                behind.append([f"{name}: {case}{note}", *cells(ours, theirs)])
        rows.append(["Mean", *cells(*np.mean(scores, axis=0))])
        print(f"## {name} / scikit-learn's / our single tree\n")
        print(markdown_table(header, rows), flush=True)
    print("## Far behind: ours / scikit-learn's\n")
    print(markdown_table(header, behind))


if __name__ == "__main__":
    main()
