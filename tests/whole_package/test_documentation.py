"""The examples in the manual and in the docstrings give the output that they show."""

import doctest
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import sklearn_c45

REPOSITORY = Path(__file__).parents[2]
PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def page_examples():
    for page in PAGES:
        # A closing fence would be read as output; an empty line ends the output.
        text = re.sub(r"^```.*$", "", page.read_text("utf-8"), flags=re.MULTILINE)
        yield doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)


def docstring_examples():
    for module in pkgutil.walk_packages(sklearn_c45.__path__, "sklearn_c45."):
        # These have no examples, and importing shap gives warnings of its own.
        if "._kernels" not in module.name and not module.name.endswith(".shap_plots"):
            yield from doctest.DocTestFinder().find(import_module(module.name))


EXAMPLES = [each for each in (*page_examples(), *docstring_examples()) if each.examples]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_example_gives_its_output(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    report = []
    results = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    plt.close("all")
    if results.failed:
        pytest.fail("".join(report), pytrace=False)


@pytest.mark.parametrize("name", sklearn_c45.__all__)
def test_public_name_is_in_the_reference(name):
    assert name in (REPOSITORY / "docs" / "api.md").read_text("utf-8").split()


@pytest.mark.parametrize("name", sorted(set(sklearn_c45.__all__) - {"DataWarning"}))
def test_public_name_has_an_example_that_runs(name):
    assert any(example.name.endswith(f".{name}") for example in EXAMPLES)
