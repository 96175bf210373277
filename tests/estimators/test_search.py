"""C45GridSearchCV gives what GridSearchCV gives, for less work."""

import pickle
import threading
import warnings

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sklearn
from one_column import VIEWS
from random_tables import MAY_LOSE_SIGNAL, ColumnRecipe, Recipe
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    ShuffleSplit,
    TimeSeriesSplit,
)
from sklearn.pipeline import make_pipeline

from sklearn_c45 import C45Classifier, C45GridSearchCV, load_model, save_model
from sklearn_c45._data.training import Training
from sklearn_c45._fitting import grown_tree

pytestmark = MAY_LOSE_SIGNAL

MIXED = [
    ColumnRecipe("continuous", unknown=0.1),
    ColumnRecipe("text", n_levels=40, signal=2.0),
    ColumnRecipe("declared", n_levels=4, unknown=0.1),
    ColumnRecipe("whole", n_levels=6),
]
ROWS, HELD_OUT = Recipe(0, 240, 3, MIXED, weights="fractional").make()
X, y = ROWS.X, np.array(["b", "c", "a"])[ROWS.y]
ALPHAS = {"ccp_alpha": [0.0, 0.002, 0.01, 0.05], "pruning": [None, "error_based"]}
SMALL = {"ccp_alpha": [0.05, 0.0], "min_cases": [1, 5]}
# Earlier releases of GridSearchCV fit with the weights, but score without.
needs_weighted_scores = pytest.mark.skipif(
    sklearn.__version__.startswith("1.6."),
    reason="needs scikit-learn 1.7, whose GridSearchCV weights its scores",
)


def assert_same_search(grid, X=X, y=y, fit=None, estimator=None, rtol=0, **settings):
    estimator = estimator or C45Classifier(random_state=0)
    settings = {"cv": 3} | settings
    ours, theirs = (
        search(estimator, grid, **settings).fit(X, y, **(fit or {}))
        for search in (C45GridSearchCV, GridSearchCV)
    )
    for name, expected in theirs.cv_results_.items():
        actual = ours.cv_results_[name]
        if name == "params":
            assert actual == expected
        elif name.startswith("param_"):
            assert (actual.dtype, actual.tolist()) == (
                expected.dtype,
                expected.tolist(),
            )
        elif not name.endswith("_time"):
            np.testing.assert_allclose(actual, expected, rtol, rtol, err_msg=name)
    for name in ("best_index_", "best_params_", "n_splits_", "multimetric_"):
        assert getattr(ours, name, None) == getattr(theirs, name, None)
    for name in ("best_score_", "best_estimator_", "predict", "feature_names_in_"):
        assert hasattr(ours, name) == hasattr(theirs, name)
    if hasattr(theirs, "best_estimator_"):
        np.testing.assert_array_equal(ours.predict_proba(X), theirs.predict_proba(X))
    if hasattr(theirs, "best_estimator_") and hasattr(theirs, "best_score_"):
        assert ours.score(X, y) == theirs.score(X, y)
    return ours


GRIDS = {
    "alphas": ALPHAS | {"ccp_cost": ["error", "impurity"]},
    "flat": {
        "pruning": [
            None,
            "error_based",
            "pessimistic",
            "reduced_error",
            "cost_complexity",
        ],
        "confidence_factor": [0.05, 0.5],
        "ccp_alpha": [None, 0.01],
        "max_depth": [None, 2],
        "early_stopping": [False, True],
    },
    "budgets": {"max_leaf_nodes": [1, 4, None], "smoothing": [0, 1.0]},
    "class_weights": {"class_weight": [None, "balanced", {"a": 0, "b": 3}], **SMALL},
    "columns": {"categorical_features": ["auto", ["x3"]], "pruning": [None]},
    "draws": {
        "max_features": [None, 1, 1.0],
        "random_state": [1, 2],
        "validation_fraction": [0.2, 0.5],
        "early_stopping": [True],
    },
    "several": [{"variant": ["j48"]}, {}, {"categorical_split": ["binary"], **SMALL}],
}


@pytest.mark.parametrize("name", GRIDS)
def test_any_grid(name):
    assert_same_search(GRIDS[name])


def test_subtrees_are_scored_from_node_counts_as_they_predict():
    complete = X.dropna()[["x0", "x2", "x3"]]
    assert_same_search(ALPHAS, complete, y[complete.index], return_train_score=True)


@pytest.mark.parametrize("form", [np.asarray, sparse.coo_array, np.ndarray.tolist])
def test_any_container(form):
    X, y = load_iris(return_X_y=True)
    assert_same_search(SMALL, form(X), y.tolist())


@needs_weighted_scores
@pytest.mark.parametrize("scale", [1, 1e-3])
@pytest.mark.parametrize("scoring", [None, "f1_macro"])
def test_weights_are_scaled_and_balanced_within_each_fold(scale, scoring):
    grid = {"class_weight": [None, "balanced"], "early_stopping": [False, True]}
    fit = {"sample_weight": ROWS.weights * scale}
    assert_same_search(grid, fit=fit, scoring=scoring)


@pytest.mark.parametrize(
    "cv",
    [
        KFold(3, shuffle=True, random_state=0),
        ShuffleSplit(2, test_size=0.3, random_state=0),
        TimeSeriesSplit(2),
        [(np.arange(150).repeat(2), np.arange(150, 240))],
        [(np.arange(240) % 3 > 0, np.arange(240) % 3 == 0)],
    ],
)
def test_any_splitter(cv):
    assert_same_search({"early_stopping": [False, True]}, cv=cv)


def test_groups():
    assert_same_search(SMALL, cv=GroupKFold(3), fit={"groups": np.arange(240) // 7})


def test_a_fold_that_lacks_a_class_has_a_model_without_it():
    def scoring(model, X, y):
        return {"classes": model.predict_proba(X).shape[1], "right": model.score(X, y)}

    rare = np.where(np.arange(240) < 4, "0", y)
    search = assert_same_search(
        SMALL, y=rare, cv=KFold(3), scoring=scoring, refit="right"
    )
    assert search.cv_results_["split0_test_classes"][0] == 3
    assert_same_search(SMALL, y=rare, cv=KFold(3))


def test_validation_rows_serve_every_fold():
    fit = {"X_val": HELD_OUT.X, "y_val": np.array(["b", "c", "a"])[HELD_OUT.y]}
    grid = {
        "pruning": ["reduced_error", "cost_complexity", None],
        "class_weight": [None, "balanced"],
    }
    assert_same_search(grid, fit=fit)


@pytest.mark.parametrize("refit", ["neg_log_loss", False, lambda results: 2])
def test_several_metrics(refit):
    assert_same_search(
        SMALL,
        estimator=C45Classifier(smoothing=1),
        scoring=["accuracy", "neg_log_loss"],
        refit=refit,
        return_train_score=True,
        rtol=1e-12,
    )


@pytest.mark.parametrize("error_score", [np.nan, -1])
def test_failed_fits_get_the_error_score(error_score):
    grid = {"min_cases": [0, 2], "categorical_features": ["auto", ["absent"]]}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert_same_search(grid, error_score=error_score)
    failures = [str(w.message) for w in caught if w.category is FitFailedWarning]
    assert ["9 fits failed out of a total of 12" in text for text in failures] == [1, 1]


def test_a_failed_scorer_gets_the_error_score():
    scoring = {"binary_only": "f1", "accuracy": "accuracy"}
    with pytest.warns(UserWarning, match="Scoring failed"):
        assert_same_search(SMALL, scoring=scoring, refit="accuracy", error_score=0)


@needs_weighted_scores
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_metric_without_weights_is_scored_without(wrapped):
    def metric(y, predicted):
        return np.mean(y == predicted)

    scoring = make_scorer((lambda *a, **k: metric(*a, **k)) if wrapped else metric)
    with pytest.warns(UserWarning, match="does not support sample_weight"):
        assert_same_search(SMALL, scoring=scoring, fit={"sample_weight": ROWS.weights})


def test_metadata_routing():
    fit = {"for_fit": ROWS.weights, "groups": np.arange(240) // 7}
    with sklearn.config_context(enable_metadata_routing=True):
        estimator = C45Classifier().set_fit_request(sample_weight="for_fit")
        estimator.set_score_request(sample_weight="for_score")
        fit["for_score"] = ROWS.weights[::-1]
        assert_same_search(SMALL, estimator=estimator, cv=GroupKFold(3), fit=fit)
        routed = make_pipeline(C45GridSearchCV(param_grid=SMALL))
        routed.fit(X, y, sample_weight=ROWS.weights)
    plain = C45GridSearchCV(param_grid=SMALL).fit(X, y, sample_weight=ROWS.weights)
    assert routed[-1].best_score_ == plain.best_score_


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"param_grid": {"min_case": [1]}}, "Invalid parameter 'min_case'"),
        ({"param_grid": {"min_cases": [0]}}, "All the 5 fits failed"),
        ({"param_grid": {"min_cases": [2, 0]}, "error_score": "raise"}, "'min_cases'"),
        ({"param_grid": []}, "nothing to fit"),
        ({"scoring": ["accuracy", "f1_macro"]}, "refit must be"),
        ({"scoring": lambda model, X, y: "good"}, "must return a number"),
        ({"refit": len, "one_standard_error": True}, "not both"),
        ({"estimator": make_pipeline(C45Classifier())}, "its last step"),
    ],
)
def test_bad_settings_are_named(settings, message):
    search = C45GridSearchCV(**settings)
    with pytest.raises(ValueError, match=message):
        search.fit(X, y)
    assert not hasattr(search, "cv_results_")


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_change_nothing(backend):
    alone = C45GridSearchCV(param_grid=SMALL).fit(X, y)
    with joblib.parallel_config(backend):
        together = C45GridSearchCV(param_grid=SMALL, n_jobs=2).fit(X, y)
    for name in ("split0_test_score", "split4_test_score", "mean_n_leaves"):
        np.testing.assert_array_equal(
            together.cv_results_[name], alone.cv_results_[name]
        )


def test_an_error_stops_the_other_threads():
    both_scoring, failed, scored = threading.Barrier(2), threading.Event(), []
    before = set(threading.enumerate())

    def scoring(model, X, y):
        if not failed.is_set() and both_scoring.wait(60) == 0:
            raise ZeroDivisionError
        failed.wait(60)
        scored.append(threading.current_thread())
        return 0

    search = C45GridSearchCV(None, ALPHAS, cv=2, scoring=scoring, n_jobs=2)
    with pytest.raises(ZeroDivisionError):
        search.set_params(error_score="raise").fit(X, y)
    failed.set()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
    assert len(scored) == 1


def test_it_encodes_once_and_grows_once_for_each_fold_and_setting(monkeypatch):
    calls = []

    def count(owner, name):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: calls.append(name) or original(*a))

    count(Training, "encode")
    count(grown_tree, "grow_tree")
    C45GridSearchCV(None, ALPHAS | {"min_cases": [1, 5]}, cv=3, refit=False).fit(X, y)
    assert calls == ["encode"] + ["grow_tree"] * 6


def test_leaves_are_those_of_each_folds_model():
    search = C45GridSearchCV(param_grid=ALPHAS, cv=KFold(2)).fit(X, y)
    expected = [
        C45Classifier(**point).fit(X[:120], y[:120]).get_n_leaves()
        for point in search.cv_results_["params"]
    ]
    assert search.cv_results_["split1_n_leaves"].tolist() == expected


def test_one_standard_error_rule_takes_the_smallest_tree_that_is_close():
    X, y = sklearn.datasets.load_breast_cancer(return_X_y=True)
    grid = {"max_leaf_nodes": range(12, 0, -1)}
    search = C45GridSearchCV(param_grid=grid, one_standard_error=True).fit(X, y)
    results = pd.DataFrame(search.cv_results_)
    best = results.filter(regex="split._test").loc[results.mean_test_score.idxmax()]
    close = results[results.mean_test_score >= best.mean() - best.sem()]
    assert 1 < len(close) < len(results)
    assert search.best_index_ == close.mean_n_leaves.idxmin()
    assert search.best_score_ == results.mean_test_score[search.best_index_]


def test_default_grid_does_not_group_thousands_of_categories():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    X = pd.DataFrame(
        {"id": [f"row {i}" for i in range(4000)], "x": y + rng.normal(size=4000)}
    )
    search = C45GridSearchCV(cv=3, error_score="raise").fit(X, y)
    assert "categorical_split" not in search.best_params_
    assert search.cv_results_["param_min_cases"].min() == 2
    assert search.best_estimator_.tree_.feature[0] == 1


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        (["x3"], {"mdl_correction"}),
        (["x0"], {"mdl_correction", "missing_strategy"}),
        (["x1"], {"categorical_split"}),
    ],
)
def test_default_grid_has_the_choices_that_the_columns_offer(columns, names):
    search = C45GridSearchCV().fit(X[columns], y)
    assert search.best_params_.keys() == {"confidence_factor", "min_cases", *names}


def test_progress_bar(capsys):
    C45GridSearchCV(param_grid=SMALL, verbose=1).fit(X, y)
    assert "5/5" in capsys.readouterr().err


def test_a_new_fit_forgets_the_last():
    search = C45GridSearchCV(param_grid=SMALL).fit(X, y)
    assert not hasattr(search.set_params(refit=False).fit(X, y), "best_estimator_")


def test_saved_and_pickled_searches_keep_their_results(tmp_path):
    search = C45GridSearchCV(param_grid=GRIDS["several"], cv=KFold(3)).fit(X, y)
    save_model(search, tmp_path / "search.json")
    for copy in (
        load_model(tmp_path / "search.json"),
        pickle.loads(pickle.dumps(search)),
    ):
        pd.testing.assert_frame_equal(
            pd.DataFrame(copy.cv_results_), pd.DataFrame(search.cv_results_)
        )
        assert copy.best_params_ == search.best_params_
        assert copy.score(X, y) == search.score(X, y)


@pytest.mark.parametrize("make", [pa.table, pa.RecordBatch.from_pydict])
@pytest.mark.parametrize("text", [pa.string(), *VIEWS[:1]])
def test_arrow_data_score_as_a_frame_does(make, text):
    columns = {"word": np.roll(y, 3).tolist(), "hint": np.where(y == "a", 1.0, 0.0)}
    arrow = make(columns | {"word": pa.array(columns["word"], text)})
    search = C45GridSearchCV(param_grid=SMALL, error_score="raise")
    expected = search.fit(pd.DataFrame(columns), y).best_score_
    assert search.fit(arrow, y).best_score_ == expected


@pytest.mark.parametrize(
    "labels",
    [y.astype("S"), pd.Series(y.astype("S").tolist()), (y == "a").astype(object)],
)
def test_metrics_are_given_labels_of_the_kind_predicted(labels):
    plain = y if isinstance(labels[0], bytes) else y == "a"
    search = C45GridSearchCV(param_grid=SMALL, scoring="f1_macro", error_score="raise")
    expected = search.fit(X, plain).best_score_, search.score(X, plain)
    assert (search.fit(X, labels).best_score_, search.score(X, labels)) == expected


def test_a_subclass_is_scored_by_its_own_predict():
    class Cautious(C45Classifier):
        def predict(self, X):
            return np.where(self.predict_proba(X)[:, 0] > 0.1, "a", "b")

    assert_same_search(SMALL, estimator=Cautious())
    assert_same_search(SMALL, estimator=Cautious(), scoring="accuracy")


def test_a_subclass_with_its_own_fit_is_refused():
    class Halving(C45Classifier):
        def fit(self, X, y):
            return super().fit(X[::2], y[::2])

    with pytest.raises(TypeError, match="Halving has its own fit"):
        C45GridSearchCV(Halving()).fit(X, y)
