"""The benchmarks still run, on their smallest inputs. No time is asserted."""

import importlib
import json
import pkgutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

pytest.importorskip("matplotlib")
pytest.importorskip("polars")
pytest.importorskip("pyarrow")

FOLDER = Path(__file__).parents[2] / "benchmarks"
SUITE = [module.name for module in pkgutil.iter_modules([FOLDER / "suite"])]


def run(script, *arguments):
    command = [sys.executable, FOLDER / script, *arguments]
    return subprocess.check_output(command, encoding="utf-8", errors="replace")


@pytest.mark.parametrize("name", sorted(set(SUITE) - {"tables"}))
def test_every_asv_benchmark_runs_at_its_first_size(name, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    module = importlib.import_module(f"suite.{name}")
    groups = [each for each in vars(module).values() if hasattr(each, "param_names")]
    assert groups
    for group in groups:
        sizes, *others = group.params
        for parameters in product(sizes[:1], *others):
            benchmark = group()
            benchmark.setup(*parameters)
            for method in vars(group):
                if method.startswith("time_"):
                    getattr(benchmark, method)(*parameters)
            if hasattr(benchmark, "teardown"):
                benchmark.teardown(*parameters)


def test_comparison_adds_to_earlier_rows_and_leaves_out_an_absent_library(tmp_path):
    earlier = {"scikit-learn": {"version": "0", "failure": "over 1 s"}}
    row = {"shape": [10, 2], "machine": "an abacus", "results": earlier}
    (tmp_path / "fit.json").write_text(json.dumps({"wide": row}))
    options = ["--rows", "iris", "--peers", "c50", "--rscript", tmp_path / "absent"]
    printed = run("compare.py", *options, "--output", tmp_path)
    assert "Leaving out c50" in printed
    rows = json.loads((tmp_path / "fit.json").read_text())
    assert list(rows) == ["iris", "wide"]
    assert set(rows["iris"]["results"]) == {"sklearn-c45", "scikit-learn"}
    assert all(each["accuracy"] > 0.8 for each in rows["iris"]["results"].values())
    table = (tmp_path / "fit.md").read_text("utf-8")
    assert "| wide (10 × 2) | not run | over 1 s |" in table
    assert "iris (120 × 4)" in (tmp_path / "fit.svg").read_text("utf-8")


def test_targets_writes_only_the_chosen_section(tmp_path):
    run("targets.py", "threads", "--rows", "100", "--output", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["threads.md"]
    assert "| 1,000 rows |" in (tmp_path / "threads.md").read_text("utf-8")


def test_default_quality_prints_the_chosen_cases():
    printed = run("default_quality.py", "--cases", "n_rows=100", "--seeds", "1")
    assert printed.count("| n_rows=100 |") == 5
