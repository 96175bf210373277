"""C45RuleClassifier as its users meet it."""

import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, geometric_mean

import numpy as np
import pandas as pd
import pytest
import reference_data
from sklearn.datasets import load_iris, make_classification
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_c45 import C45RuleClassifier, export_text
from sklearn_c45._kernels.rules.selection import MAX_MOVED_SINGLY


def fit(X, y, sample_weight=None, **parameters):
    return C45RuleClassifier(random_state=0, **parameters).fit(X, y, sample_weight)


@pytest.fixture(scope="module")
def noisy():
    X, y = make_classification(
        1500, 8, n_informative=5, n_classes=3, flip_y=0.2, random_state=0
    )
    rng = np.random.default_rng(0)
    X = pd.DataFrame(X.round(1)).add_prefix("x")
    X["x0"] = pd.cut(X["x0"], 6, labels=list("abcdef"), ordered=False)
    return X.mask(rng.random(X.shape) < 0.05), y


@parametrize_with_checks([C45RuleClassifier()])
def test_follows_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_is_as_accurate_and_as_short_as_c45rules():
    errors, sizes = [], []
    for name, recorded in reference_data.recorded_accuracy().items():
        if not recorded.get("rules"):
            continue
        data = reference_data.load(name)
        wrong, counts = 0, []
        for train, test in data.folds():
            model = fit(data.X.iloc[train], data.y[train])
            wrong += (model.predict(data.X.iloc[test]) != data.y[test]).sum()
            counts.append(len(model.rules_))
        errors.append(wrong / len(data.y))
        sizes.append(fmean(counts))
    assert len(errors) == 24
    assert fmean(errors) <= 0.156
    assert geometric_mean(sizes) <= 14.5


def test_whole_weights_act_as_repeated_rows(noisy):
    X, y = noisy
    weights = np.random.default_rng(1).integers(4, size=len(y))
    rows = np.repeat(np.arange(len(y)), weights)
    weighted, repeated = fit(X, y, weights), fit(X.iloc[rows], y[rows])
    assert len(weighted.rules_) > 30
    assert list(weighted.rules_) == list(repeated.rules_)
    assert np.array_equal(weighted.predict_proba(X), repeated.predict_proba(X))


@pytest.mark.parametrize("fractional", [False, True])
def test_order_of_rows_does_not_matter(noisy, fractional):
    X, y = noisy
    rng = np.random.default_rng(2)
    weights = rng.uniform(0.3, 3, len(y)) if fractional else np.ones(len(y))
    order = rng.permutation(len(y))
    shuffled = fit(X.iloc[order], y[order], weights[order])
    assert list(shuffled.rules_) == list(fit(X, y, weights).rules_)


def test_the_seed_decides_the_search_and_threads_do_not(noisy):
    X, y = noisy
    texts = {
        export_text(C45RuleClassifier(random_state=seed).fit(X, y)) for seed in range(5)
    }
    assert len(texts) > 1
    one, two = fit(X, y), fit(X, y, n_jobs=2)
    assert list(one.rules_) == list(two.rules_)
    many = pd.concat([X] * 5)
    assert np.array_equal(one.apply(many), two.apply(many))


def test_redundancy_keeps_more_rules(noisy):
    assert len(fit(*noisy, redundancy=10).rules_) > len(fit(*noisy).rules_)


def test_probabilities_are_the_smoothed_shares_of_the_decided_cases(noisy):
    X, y = noisy
    model = fit(X, y)
    verdicts, probabilities = model.apply(X), model.predict_proba(X)
    n_led = 0
    for verdict in np.unique(verdicts):
        rows = verdicts == verdict
        counts = np.bincount(y[rows], minlength=3) + np.bincount(y) / len(y)
        if counts.argmax() == model.predict(X[rows])[0]:
            n_led += 1
            assert probabilities[rows][0] == pytest.approx(counts / counts.sum())
    assert n_led > 10


def test_probabilities_agree_with_a_rule_that_decides_no_training_case():
    # Every training row is covered, and the default is the commonest class.
    X = np.arange(30.0)[:, None]
    model = fit(X, [0] * 15 + [1] * 15)
    assert model.rules_.default.decided == 0
    [probabilities] = model.predict_proba([[np.nan]])
    assert model.predict([[np.nan]]) == 0
    assert probabilities == pytest.approx([0.75, 0.25])


def test_unknown_values_meet_only_is_missing():
    X = pd.DataFrame({"c": ["a"] * 20 + ["b"] * 20 + [None] * 10})
    y = [0] * 20 + [1] * 20 + [2] * 10
    new = pd.DataFrame({"c": [None, "unseen"]})
    model = fit(X, y)
    assert list(model.apply(new)) == [len(model.rules_)] * 2
    model = fit(X, y, missing_strategy="branch")
    assert "c is missing → 2" in repr(model.rules_)
    assert list(model.predict(new)) == [2, 2]


def test_thresholds_are_exact_in_either_precision():
    X, y = load_iris(return_X_y=True)
    single = X.astype(np.float32)
    expected = fit(X, y).apply(X)
    assert np.array_equal(fit(X, y).apply(single), expected)
    assert np.array_equal(fit(single, y).apply(X), expected)
    model = fit([[0.1]] * 9 + [[0.3]] * 9, [0] * 9 + [1] * 9)
    assert list(model.predict([[0.1], [np.nextafter(0.1, 1)]])) == [0, 1]


@pytest.mark.parametrize(
    "pair", [(0, 1e-9), (1.6e308, 1.7e308), (-np.inf, np.inf)], ids=str
)
def test_extreme_values_are_told_apart(pair):
    X, y = np.repeat(pair, 9)[:, None], np.repeat([0, 1], 9)
    assert np.array_equal(fit(X, y).predict(X), y)


@pytest.mark.parametrize("heaviest", [1, 1e300])
def test_extreme_weights_give_probabilities(noisy, heaviest):
    X, y = noisy[0][:200].dropna(), noisy[1][:200][noisy[0][:200].notna().all(axis=1)]
    model = fit(X, y, np.geomspace(1e-300, heaviest, len(y)))
    probabilities = model.predict_proba(X)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(probabilities.argmax(axis=1), model.predict(X))


@pytest.mark.parametrize("y", [["a"] * 6, ["a"], list("abcdef")], ids=str)
def test_data_that_give_no_rule_give_a_default(y):
    X = np.arange(len(y))[:, None]
    model = fit(X, y)
    assert len(model.rules_) == 0
    assert set(pickle.loads(pickle.dumps(model)).predict(X)) == {"a"}
    assert len(model.rules_.to_frame()) == 1


def test_a_deep_chain_fits_on_a_small_stack():
    x = np.arange(25_025)
    X, y = x[:, None], x // 25 % 2
    previous = threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            model = pool.submit(lambda: pickle.loads(pickle.dumps(fit(X, y)))).result()
    finally:
        threading.stack_size(previous)
    assert len(model.rules_) == 1001
    assert np.array_equal(model.predict(X), y)


def test_a_thousand_classes():
    X, y = np.arange(22_000)[:, None], np.arange(22_000) // 20
    model = fit(X, y)
    assert np.array_equal(model.predict(X), y)
    probabilities = model.predict_proba(X[::-50])
    assert np.array_equal(probabilities.argmax(axis=1), y[::-50])
    assert probabilities.max(axis=1) == pytest.approx((20 + 1 / 1100) / 21)


def test_thousands_of_rules_in_a_class():
    codes = np.arange(24_000) % 6000
    X = pd.DataFrame({"c": pd.Categorical(codes)})
    model = fit(X, codes % 2, cardinality_correction=False)
    assert len(model.rules_) > 2 * MAX_MOVED_SINGLY
    named = np.array([min(rule.conditions[0].codes) for rule in model.rules_])
    assert np.array_equal(named[model.apply(X)], codes)
    assert np.array_equal(model.predict(X), codes % 2)


def test_dates_and_levels_are_shown_as_such():
    days = pd.date_range("2024-01-01", periods=60)
    sizes = pd.Categorical(["S", "M", "L"] * 20, ["S", "M", "L"], ordered=True)
    y = (days > "2024-01-31") & (sizes > "S")
    model = fit(pd.DataFrame({"day": days, "size": sizes}), y)
    assert "day > 2024-01-31 and size > S → True" in repr(model.rules_)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_signal_stops_the_kernels_and_leaves_the_model_unfitted():
    def interrupt(_, frame):
        # A handler's frame is the kernel's caller only if the kernel itself polls.
        if frame.f_code.co_name == "induce_rules" and "pool" not in frame.f_locals:
            seen.append(frame.f_lineno)
            if len(seen) == 4:
                raise KeyboardInterrupt

    seen, x, model = [], np.arange(50_000), C45RuleClassifier()
    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.001, 0.001)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(x[:, None], x // 25 % 2)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    with pytest.raises(NotFittedError):
        model.predict([[0]])


@pytest.mark.parametrize(
    ("name", "value"), [("redundancy", 0), ("confidence_factor", 0), ("min_cases", "2")]
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        fit([[0], [1]], [0, 1], **{name: value})
