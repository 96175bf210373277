"""Each stage of C45RuleClassifier gives what the slow implementation does."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import random_tables
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from oracle import rules as oracle
from oracle.settings import Settings
from scipy import sparse

from sklearn_c45 import C45Classifier, C45RuleClassifier
from sklearn_c45._data import read_rows
from sklearn_c45._data.training import DataSettings, Training
from sklearn_c45._describing.conditions import branch_conditions, merge_conditions
from sklearn_c45._fitting.pruning.error_based import confidence
from sklearn_c45._kernels.data.weighted_dataset import WeightedDataset
from sklearn_c45._kernels.rules.pool import Pool
from sklearn_c45._rules.induction import rule_costs

pytestmark = random_tables.MAY_LOSE_SIGNAL

OPTIONS = st.fixed_dictionaries(
    {
        name: values
        for name, values in (random_tables.GROWTH | random_tables.ERROR_BASED).items()
        if name in C45RuleClassifier().get_params() and "weight" not in name
    }
    | {"sample_weight_type": st.just("frequency")}
    # The slow costs take all the tests of a column to be of one kind.
    | {"categorical_split": st.sampled_from(["multiway", "grouped", "binary"])}
)
# Shrinking a failure through the slow implementation takes minutes.
FEW = settings(max_examples=settings.default.max_examples // 2, phases=[Phase.generate])
SMALL_TABLES = ["tiny", "mixed", "tied", "categorical", "much_unknown", "many_classes"]


def dense_columns(values):
    blocks = values if isinstance(values, list) else [values]
    blocks = [block.toarray() if sparse.issparse(block) else block for block in blocks]
    return list(np.column_stack(blocks).astype(float).T)


def make_rows(recipe):
    """Return training and held-out rows, with weights whose sums are exact."""
    train, test = recipe.make()
    if train.weights is not None:
        eighths = np.ceil(8 * train.weights)
        if eighths[eighths > 0].mean() < 8:  # Too light for a tree of any size
            eighths *= 8
        train = replace(train, weights=eighths / 8)
    return train, test


def prepare(rows, options, redundancy=1.0):
    model = C45Classifier(pruning=None, **options).fit(rows.X, rows.y, rows.weights)
    training = Training.read(DataSettings.of(model), rows.X, rows.y, rows.weights)
    weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
    problem = oracle.Problem(
        [column[weights > 0] for column in dense_columns(training.values)],
        training.labels[weights > 0],
        weights[weights > 0],
        training.schema,
        Settings(**options),
        redundancy,
    )
    return model.tree_, training, problem


def assert_same_pool(rows, options, redundancy):
    tree, training, problem = prepare(rows, options, redundancy)
    expected = oracle.make_pool(problem, tree)
    factor, variant = problem.settings.confidence_factor, problem.settings.variant
    sample = WeightedDataset(training.encode(), training.weights)
    pool = Pool(tree, sample, confidence(factor, variant, tree.tolerance))
    rules, nodes = pool.describe()

    assert [
        branch_conditions(tree, training.schema, parent)[
            node - tree.first_child[parent]
        ]
        for node, parent in zip(nodes, tree.parent[nodes], strict=True)
    ] == [condition for rule in expected for condition in rule.conditions]
    assert rules["n_conditions"].tolist() == [len(r.conditions) for r in expected]
    for name in ("label", "cover", "errors"):
        assert rules[name].tolist() == [getattr(rule, name) for rule in expected]
    assert 1 - rules["confidence"] == pytest.approx([rule.rate for rule in expected])
    present_only = problem.settings.cardinality_correction
    costs = rule_costs(
        pool, tree, rules["n_conditions"], nodes, redundancy, present_only
    )
    assert costs == pytest.approx([rule.cost for rule in expected])
    return expected


@pytest.mark.parametrize("table", [*SMALL_TABLES, "arrays", "many_categories"])
@FEW
@given(data=st.data(), options=OPTIONS, redundancy=st.sampled_from([1.0, 0.5, 3.0]))
def test_paths_become_the_same_rules_at_the_same_cost(table, data, options, redundancy):
    rows, _ = make_rows(data.draw(random_tables.TABLES[table]))
    assert_same_pool(rows, options, redundancy)


def test_a_condition_from_two_kinds_of_test_makes_one_rule():
    # Only the test on the left has a branch for categories that it did not see.
    left, right = ["a"] * 99 + ["b", None] * 4, ["a"] * 99 + ["b", "c", None] * 4
    X = pd.DataFrame({"side": [0] * len(left) + [1] * len(right), "c": left + right})
    y = np.array([0] * 99 + [1, 4] * 4 + [2] * 99 + [3, 2, 4] * 4)
    rows, options = random_tables.Rows(X, y, None), {"missing_strategy": "branch"}
    assert prepare(rows, options)[0].has_other[:3].tolist() == [False, True, False]
    pool = assert_same_pool(rows, options, 1.0)
    assert [len(rule.conditions) for rule in pool if rule.label == 4] == [1]


def test_rules_are_the_same_when_summaries_skip_most_words():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(9000, 3))
    y = (np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 2] + rng.normal(size=len(X)) > 0) * 1
    X[rng.random(X.shape) < 0.02] = np.nan
    assert len(assert_same_pool(random_tables.Rows(X, y, None), {}, 1.0)) > 15


@pytest.mark.parametrize("table", [*SMALL_TABLES, "arrays"])
@FEW
@given(data=st.data(), options=OPTIONS)
def test_the_same_rules_are_chosen_ordered_and_applied(table, data, options):
    train, test = make_rows(data.draw(random_tables.TABLES[table]))
    tree, training, problem = prepare(train, options)
    pool = oracle.make_pool(problem, tree)
    expected, default = oracle.induce(problem, pool, np.random.RandomState(0))
    model = C45RuleClassifier(random_state=0, **options)
    model.fit(train.X, train.y, train.weights)

    assert [(list(r.conditions), r.label, r.cover, r.errors) for r in model.rules_] == [
        (merge_conditions(r.conditions), r.label, r.cover, r.errors) for r in expected
    ]
    assert model.rules_.default.label == default
    decided = np.bincount(
        oracle.first_rules(problem, expected), problem.weights, len(expected) + 1
    )
    assert [r.decided for r in [*model.rules_, model.rules_.default]] == list(decided)

    values, _ = read_rows(test.X, training.schema, owner="test")
    held_out = replace(problem, columns=dense_columns(values), labels=test.y)
    expected = [replace(r, rows=held_out.covered(r.conditions)) for r in expected]
    assert list(model.apply(test.X)) == list(oracle.first_rules(held_out, expected))
    most_probable = model.classes_[model.predict_proba(test.X).argmax(axis=1)]
    assert list(most_probable) == list(model.predict(test.X))
