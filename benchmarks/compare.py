"""Time the default fit beside other libraries, and write the docs' tables and chart.

    C45_REFERENCE_DIR=... python benchmarks/compare.py [--rows ...] [--peers ...]

The folder holds letter and adult. A library that is not installed is left out. Each row
that is run replaces the same row of earlier runs, so a table can be made in parts.
"""

import argparse
import json
import math
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import compare_report
import numpy as np
import pandas as pd
from common import (
    MEASURED,
    as_codes,
    describe_machine,
    duration,
    interleave,
    reference_data,
)
from peers import OURS, TITLES, YARDSTICK, Peer, PeerError, command_for
from sklearn import datasets
from sklearn.model_selection import train_test_split
from suite.tables import synth, with_missing

from sklearn_c45 import C45Classifier

MAX_HELD_OUT = 5000


def classic(name):
    data = reference_data.load(name)
    return data.X, data.y


def synth_missing():
    X, y = synth()
    return with_missing(X, 0.1), y


ROWS = {
    "iris": lambda: datasets.load_iris(return_X_y=True),
    "breast_cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "digits": lambda: datasets.load_digits(return_X_y=True),
    "letter": lambda: classic("letter"),
    "adult": lambda: classic("adult"),
    "synth": synth,
    "synth-missing": synth_missing,
    "ten-classes": lambda: synth(n_classes=10),
    "wide": lambda: synth(2500, 2000),
    "million": lambda: synth(1_000_000),
}


def write_problem(X, y, path):
    """Return the request that loads the table, and the shape of its training part."""
    held_out = min(len(y) // 5, MAX_HELD_OUT)
    training, test = train_test_split(
        np.arange(len(y)), test_size=held_out, stratify=y, random_state=0
    )
    order = np.concatenate([training, test])
    np.column_stack([as_codes(X), y])[order].astype("<f8", copy=False).tofile(path)
    frame = pd.DataFrame(X)
    counts = [len(getattr(dtype, "categories", ())) for dtype in frame.dtypes]
    n_leaves = C45Classifier().fit(frame.iloc[training], y[training]).get_n_leaves()
    sizes = f"{len(y)} {len(training)} {y.max() + 1} {n_leaves}"
    request = f"load {sizes} {','.join(map(str, counts))} {path}"
    return request, [len(training), len(counts)]


class Entry:
    """One library's work on one row. After a failure it is asked nothing more."""

    def __init__(self, peer, request):
        self.peer, self.failure = peer, None
        self.ask(request)

    def ask(self, request):
        try:
            return None if self.failure else self.peer.ask(request)
        except TimeoutError:
            self.failure = f"over {self.peer.limit:g} s"
        except PeerError:
            self.failure = "failed"

    def take_turn(self):
        return float(self.ask("fit") or math.inf)

    def result(self, seconds):
        answer = self.ask("assess")
        if self.failure:
            return {"version": self.peer.version, "failure": self.failure}
        names = "accuracy", "leaves", "seconds_with_conversion"
        numbers = zip(names, map(float, answer.split()), strict=False)
        known = {name: number for name, number in numbers if not math.isnan(number)}
        return {"version": self.peer.version, "seconds": seconds, **known}


def measure(row, peers, budget):
    with tempfile.TemporaryDirectory() as folder:
        request, shape = write_problem(*ROWS[row](), Path(folder, "table"))
        entries = {name: Entry(peer, request) for name, peer in peers.items()}
        times = interleave([each.take_turn for each in entries.values()], budget=budget)
    results = {
        name: entry.result(seconds)
        for (name, entry), seconds in zip(entries.items(), times, strict=True)
    }
    for name, result in results.items():
        outcome = result.get("failure") or duration(result["seconds"])
        print(f"{row:14} {name:13} {outcome:>10}", flush=True)
    return {"shape": shape, "machine": describe_machine(), "results": results}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    others = [name for name in TITLES if name not in (OURS, YARDSTICK)]
    absent = [] if os.environ.get("C45_REFERENCE_DIR") else ["letter", "adult"]
    rows = [row for row in ROWS if row not in ["million", *absent]]
    add = parser.add_argument
    add(
        "--rows", nargs="*", choices=ROWS, default=rows, help="default: all but million"
    )
    add(
        "--peers", nargs="*", choices=others, default=others, help="beside scikit-learn"
    )
    add(
        "--budget", type=float, default=1.5, help="seconds after which none is repeated"
    )
    add("--limit", type=float, default=120, help="seconds after which a fit is stopped")
    add("--weka-jar", type=Path, default="/usr/share/java/weka.jar", help="of Weka 3.6")
    add("--rscript", default="Rscript", help="an Rscript that has the package C50")
    add("--output", type=Path, default=MEASURED, help="the folder to write to")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    arguments.output.mkdir(parents=True, exist_ok=True)
    store = arguments.output / "fit.json"
    rows = json.loads(store.read_text()) if store.exists() else {}
    with ExitStack() as servers:
        peers = {}
        for name in [OURS, YARDSTICK, *arguments.peers] if arguments.rows else []:
            command = command_for(name, arguments.weka_jar.resolve(), arguments.rscript)
            try:
                peers[name] = Peer(command, arguments.limit)
                servers.callback(peers[name].stop)
            except PeerError as error:
                print(f"Leaving out {name}: {error}")
        for row in arguments.rows:
            rows[row] = measure(row, peers, arguments.budget)
            rows = {name: rows[name] for name in ROWS if name in rows}
            store.write_text(json.dumps(rows, indent=1) + "\n")
    compare_report.write(rows, arguments.output)


if __name__ == "__main__":
    main()
