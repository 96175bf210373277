"""Measure what compare.py does not, beside scikit-learn, and write the docs' tables.

    python benchmarks/targets.py [shapes] [predict] [text] [threads] [memory]

Each section writes a table of its own. The last one needs Linux and 8 GB.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import polars as pl
from common import (
    MEASURED,
    as_codes,
    best_times,
    describe_machine,
    duration,
    figure,
    markdown_table,
    megabytes,
    reset_peak_memory,
    scikit_learn_tree,
    version_of,
)
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from suite.tables import CONTAINERS, SHAPES, synth, with_text

from sklearn_c45 import C45Classifier

BESIDE = "sklearn-c45", "scikit-learn", "Faster by"


def race(first, second, **options):
    """Return the cells for two times, and for how much faster the first is."""
    times = best_times(first, second, **options)
    return [*map(duration, times), f"{figure(times[1] / times[0])}×"]


def shapes(n_rows, seed):
    yield [f"`fit`, {n_rows:,} rows", *BESIDE, "Leaves", "scikit-learn's"]
    for name, draw in SHAPES.items():
        X, y, weights = draw(n_rows, seed)
        ours, theirs = C45Classifier(), scikit_learn_tree()
        times = race(
            partial(ours.fit, X, y, weights),
            partial(theirs.fit, as_codes(X), y, weights),
            budget=1,
        )
        yield [name, *times, *(f"{tree.get_n_leaves():,}" for tree in (ours, theirs))]


def predict(n_rows, seed):
    yield ["Call", *BESIDE]
    X, y = synth(2 * n_rows, seed=seed)
    for fitted_on, cases in {
        "C order": ["C order", "Fortran order", "float32"],
        "10% missing": ["10% missing"],
        "CSR": ["CSR"],
    }.items():
        training = CONTAINERS[fitted_on](X[:n_rows]), y[:n_rows]
        if fitted_on == "CSR":
            training = training[0].toarray(), training[1]  # Quicker for scikit-learn
        models = C45Classifier().fit(*training), scikit_learn_tree().fit(*training)
        batches = {
            f"{n_rows:,} rows, {case}": CONTAINERS[case](X[n_rows:]) for case in cases
        }
        if fitted_on == "C order":
            batches["one row"] = X[-1:]
        for name, rows in batches.items():
            for method in "predict", "predict_proba":
                calls = (partial(getattr(model, method), rows) for model in models)
                yield [f"`{method}`, {name}", *race(*calls, rounds=3)]


def text(n_rows, seed):
    yield ["Call", "sklearn-c45", "`OrdinalEncoder` and tree", "Faster by"]
    X, y = synth(n_rows, seed=seed)
    frame = with_text(X, seed=seed)
    words = frame.select_dtypes(exclude="number").columns.tolist()
    for library, X in {"pandas": frame, "polars": pl.from_pandas(frame)}.items():
        encoder = make_column_transformer(
            (OrdinalEncoder(), words), remainder="passthrough"
        )
        models = C45Classifier(), make_pipeline(encoder, scikit_learn_tree())
        fits = (partial(model.fit, X, y) for model in models)
        yield [f"`fit`, {n_rows:,} rows, {library}", *race(*fits, budget=1)]
        for name, rows in {f"{n_rows:,} rows": X, "one row": X[:1]}.items():
            calls = (partial(model.predict, rows) for model in models)
            yield [f"`predict`, {name}, {library}", *race(*calls, rounds=3)]


def threads(n_rows, seed):
    X, y = synth(10 * n_rows, seed=seed)
    yield [f"{len(y):,} rows", "Two threads", "One thread", "Faster by"]
    models = C45Classifier(n_jobs=2), C45Classifier(n_jobs=1)
    for method, arguments in {"fit": (X, y), "predict": (X,)}.items():
        calls = (partial(getattr(model, method), *arguments) for model in models)
        yield [f"`{method}`", *race(*calls, clock=time.perf_counter, budget=4)]


def measure_large_fit(n_rows, seed):
    """Return the row of the table for one size."""
    X, y = synth(n_rows, seed=seed)
    before, start = reset_peak_memory(), time.process_time()
    C45Classifier().fit(X, y)
    seconds, peak = time.process_time() - start, (megabytes("VmHWM") - before) * 2**20
    grown = C45Classifier(pruning=None, collapse=False, n_jobs=-1).fit(X, y).tree_
    levels = grown.weighted_n_node_samples[grown.feature >= 0].sum() / n_rows
    return [
        f"{n_rows:,}",
        duration(seconds),
        f"{levels:.1f}",
        f"{seconds / (X.size * levels) * 1e9:.2f} ns",
        f"{peak / 1e6:,.0f} MB",
        f"{peak / X.nbytes:.2f}",
    ]


def memory(n_rows, seed):
    yield ["Rows", "`fit`", "Levels", "A cell at a level", "Peak", "Peak / table"]
    for size in 10 * n_rows, 100 * n_rows:
        # In a new process, where no memory that was freed earlier can be reused.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            yield pool.submit(measure_large_fit, size, seed).result()


# Each yields its header, then its rows.
SECTIONS = {each.__name__: each for each in (shapes, predict, text, threads, memory)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default: all")
    add(
        "--rows",
        type=int,
        default=100_000,
        help="threads take 10×, memory 10× and 100×",
    )
    add("--seed", type=int, default=0, help="from which the tables are drawn")
    add("--output", type=Path, default=MEASURED, help="the folder to write to")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section is called {unknown.pop()}")
    arguments.output.mkdir(parents=True, exist_ok=True)
    versions = ", ".join(map(version_of, ["sklearn-c45", "scikit-learn"]))
    note = f"Seed {arguments.seed}. {describe_machine()}, {versions}.\n"
    for name in arguments.sections or SECTIONS:
        lines = []
        for line in SECTIONS[name](arguments.rows, arguments.seed):
            print(f"{line[0]:48}", *(f"{cell:>13}" for cell in line[1:]), flush=True)
            lines.append(line)
        table = markdown_table(lines[0], lines[1:])
        (arguments.output / f"{name}.md").write_text(f"{table}\n{note}", "utf-8")
        print()


if __name__ == "__main__":
    main()
