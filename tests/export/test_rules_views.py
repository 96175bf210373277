"""A rule set as a frame, text, a page, explanations and a file."""

import copy
import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from sklearn_c45 import (
    C45RuleClassifier,
    explain,
    export_html,
    export_text,
    load_model,
    save_model,
)


@pytest.fixture(scope="module")
def walks():
    X = pd.DataFrame({"degrees": np.arange(80) // 2, "sky": ["sun", "<i>rain"] * 40})
    fine = (X["degrees"] > 10) & (X["degrees"] <= 25) & (X["sky"] == "sun")
    return X, C45RuleClassifier().fit(X, np.where(fine, "walk", "<b>home"))


def test_a_rule_has_its_figures_and_one_condition_for_each_column(walks):
    _, model = walks
    [rule] = [rule for rule in model.rules_ if rule.prediction == "walk"]
    [interval] = [c for c in rule.conditions if c.feature == 0]
    assert (len(rule.conditions), interval.low, interval.high) == (2, 10, 25)
    assert (rule.label, rule.cover, rule.errors, rule.decided) == (1, 15, 0, 15)
    assert rule.confidence == pytest.approx(0.25 ** (1 / 15))
    assert rule.lift == pytest.approx(rule.confidence / (15 / 80))


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_a_frame_has_a_row_for_each_position_that_apply_gives(walks, backend):
    X, model = walks
    frame = model.rules_.to_frame(backend, feature_names=["t", "s"])
    assert type(frame).__module__.startswith(backend)
    frame = frame if backend == "pandas" else frame.to_pandas()
    assert list(frame["class"][model.apply(X)]) == list(model.predict(X))
    assert frame["conditions"].str.contains("10 < t ≤ 25").sum() == 1
    assert frame["conditions"].iloc[-1] == "otherwise"
    assert frame["decided"].sum() == len(X)


def test_rules_stay_as_they_were_after_a_refit(walks):
    model = copy.deepcopy(walks[1])
    rules, before = model.rules_, repr(model.rules_)
    model.fit(*load_wine(return_X_y=True))
    assert repr(rules) == before != repr(model.rules_)


def test_text_gives_each_rule_and_the_default(walks):
    text = export_text(walks[1], class_names=["in", "out"])
    assert text.endswith(
        "rule 3: out (15 cases; confidence 91.2%, lift 4.86)\n"
        "    if  sky = sun\n"
        "    and 10 < degrees ≤ 25\n"
        "otherwise: in (0 cases)\n"
    )
    with pytest.raises(ValueError, match="for trees"):
        export_text(walks[1], layout="j48")


def test_a_page_has_a_row_for_each_rule_and_keeps_text_as_text(walks):
    page = export_html(walks[1])
    assert page.count("<tr><td>") == len(walks[1].rules_) + 1
    assert "sky = &lt;i&gt;rain" in page
    assert "&lt;b&gt;home" in page
    assert "<i>" not in page


def test_an_explanation_names_the_deciding_rule(walks):
    _, model = walks
    X = pd.DataFrame({"degrees": [18, None], "sky": ["sun", "sun"]})
    by_rule, by_default = map(str, explain(model, X))
    assert "rule 3" in by_rule
    assert "10 < degrees ≤ 25" in by_rule
    assert "default" in by_default


def test_a_saved_model_has_the_same_rules_and_probabilities(walks, tmp_path):
    X, model = walks
    save_model(model, tmp_path / "rules.json")
    assert json.loads((tmp_path / "rules.json").read_bytes())
    loaded = load_model(tmp_path / "rules.json")
    assert list(loaded.rules_) == list(model.rules_)
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(
    ("group", "name", "value"),
    [
        (None, "conditions", 0),
        (None, "conditions", 10**6),
        ("rules", "n_conditions", 0),
        ("rules", "n_conditions", 2**31 - 1),
        ("rules", "label", -1),
        ("rules", "label", 2),
        ("rules", "cover", np.nan),
        ("rules", "errors", 1e9),
        ("rules", "confidence", 2),
        ("decided", "rule", 5),
        ("decided", "label", 2),
        ("decided", "weight", np.inf),
    ],
)
def test_a_damaged_state_is_refused(walks, group, name, value):
    state = copy.deepcopy(walks[1]._fitted_state())
    C45RuleClassifier()._restore(state)
    state.get(group, state)[name][0] = value
    with pytest.raises(ValueError, match="Invalid"):
        C45RuleClassifier()._restore(state)


def test_the_example_names_the_rule_of_a_new_row(capsys):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/rule_list.py"))
    assert f"(rule {example['deciding'][0]}, " in capsys.readouterr().out
