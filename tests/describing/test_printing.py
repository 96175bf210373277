"""Every view can be printed, whatever the encoding of the output."""

import io
from contextlib import redirect_stdout
from html import unescape

import numpy as np
import pandas as pd
import pytest

from sklearn_c45 import (
    C45Classifier,
    C45RuleClassifier,
    explain,
    export_graphviz,
    export_html,
    export_text,
    shap_values,
    split_scores,
)

X = pd.DataFrame({"größe": np.arange(60) % 30, "天": ["雨"] * 30 + ["sun"] * 30})
y = np.where((X["größe"] > 9) & (X["天"] == "雨"), "留", "go")
TREE, RULES = C45Classifier().fit(X, y), C45RuleClassifier().fit(X, y)
VIEWS = {
    "text": lambda: export_text(TREE),
    "f-string": lambda: f"Tree:\n{export_text(TREE)}",
    "j48": lambda: export_text(TREE, layout="j48"),
    "rule text": lambda: export_text(RULES),
    "rules": lambda: RULES.rules_,
    "rule": lambda: list(RULES.rules_),
    "explanations": lambda: explain(TREE, X),
    "explanation": lambda: explain(RULES, X)[0],
    "paths": lambda: explain(TREE, X)[0].paths,
    "conditions": lambda: explain(TREE, X)[0].conditions,
    "condition": lambda: explain(TREE, X)[0].conditions[0].text,
    "scores": lambda: split_scores(TREE, X, y),
    "score": lambda: split_scores(TREE, X, y).columns,
    "reason": lambda: split_scores(TREE, X, y).reason,
    "shap": lambda: shap_values(TREE, X),
    "html": lambda: export_html(TREE),
    "dot": lambda: export_graphviz(TREE, special_characters=True),
}


def output(encoding):
    return io.TextIOWrapper(io.BytesIO(), encoding, newline="\n", write_through=True)


def printed(view, encoding):
    with redirect_stdout(output(encoding)) as stream:
        print(view(), end="")
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_prints_in_any_encoding(name):
    exact = printed(VIEWS[name], "utf-8")
    assert not exact.isascii()
    assert "\\u" not in exact or name == "html"
    for encoding in ("cp1252", "ascii", "cp437"):
        text = printed(VIEWS[name], encoding)
        assert text.count("\n") == exact.count("\n")
        assert "\\u2" not in text or name == "html"  # No sign is merely escaped.


def test_signs_are_spelled_in_ascii():
    assert printed(VIEWS["text"], "cp1252").splitlines()[1:] == [
        "\\u5929 = \\u96e8",
        "|- größe <= 9: go (10 cases)",
        "`- größe > 9: \\u7559 (20 cases)",
    ]


def test_values_do_not_depend_on_the_output():
    def values():
        return export_text(TREE), explain(TREE, X).to_frame()["conditions"].tolist()

    with redirect_stdout(output("ascii")):
        found = values()
    assert found == values()


@pytest.mark.parametrize("export", [export_html, export_graphviz])
def test_markup_says_the_same_in_a_file_of_another_encoding(export):
    text = export(TREE, file := output("cp1252"))
    assert unescape(file.buffer.getvalue().decode("ascii")) == unescape(text)
