"""Models come back from files and pickles as they were."""

import copy
import datetime as dt
import json
import os
import pickle
import uuid
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from shipping import ESTIMATORS, chain, fitted, mixed_table
from sklearn import model_selection
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.pipeline import make_pipeline

from sklearn_c45 import (
    C45Classifier,
    C45ForestClassifier,
    C45GridSearchCV,
    load_model,
    save_model,
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def through_file(model, path):
    save_model(model, path)
    json.loads(path.read_bytes(), parse_constant=pytest.fail)
    return load_model(path)


def through_joblib(model, path):
    joblib.dump(model, path)
    return joblib.load(path, mmap_mode="r")


WAYS = {
    "file": through_file,
    "pickle": lambda model, path: pickle.loads(pickle.dumps(model)),
    "deepcopy": lambda model, path: copy.deepcopy(model),
    "joblib": through_joblib,
}


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, np.ndarray):
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        assert repr(found.tolist()) == repr(expected.tolist())
    else:
        assert repr(found) == repr(expected)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_model_comes_back_whole(name, way, path):
    model = fitted(name)
    loaded = WAYS[way](model, path)
    X, _ = mixed_table(seed=1)
    assert loaded.predict_proba(X).tobytes() == model.predict_proba(X).tobytes()
    assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    assert repr(loaded) == repr(model)
    public = {name for name in dir(model) if name[0] != "_" and name[-1] == "_"}
    assert public <= set(dir(loaded))
    first, second = path.with_name("first"), path.with_name("second")
    save_model(model, first)
    save_model(loaded, second)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("weighted", [False, True])
def test_a_large_tree_keeps_every_bit(weighted, path):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(3000, 3)), rng.integers(0, 3, 3000)
    X[:40, 0], X[40:80, 0], y[:80] = -np.inf, np.inf, 0
    weights = rng.uniform(1, 2, 3000) if weighted else None
    model = C45Classifier(criterion="gini", pruning=None).fit(X, y, weights)
    loaded = through_file(model, path)
    assert "base64" in path.read_text()
    for name in ("threshold", "value", "feature", "weighted_n_node_samples"):
        found, expected = getattr(loaded.tree_, name), getattr(model.tree_, name)
        assert found.tobytes() == expected.tobytes()


@pytest.mark.parametrize("way", ["file", "pickle"])
def test_a_very_deep_tree_comes_back(way, path):
    X, y = chain(5000)
    loaded = WAYS[way](C45Classifier().fit(X, y), path)
    assert loaded.get_depth() == 5000
    assert_array_equal(loaded.predict(X[::501]), y[::501])


LABELS = [
    np.array([True, False]),
    np.array([-3, 7], np.int8),
    np.array([1, 2**64 - 1], np.uint64),
    np.array([1, 2], np.float32),
    np.array(["kid's", "雨\n\ud800"], "U20"),
    np.array(["a", "b"], object),
    np.array([b"a", b"b"]),
    np.array([2**70, 2**71], object),
    np.array(["2024-01-01", "2025-01-01"], "M8[D]"),
    np.array([1, 2], "m8[ns]"),
    np.array([dt.date(2024, 1, 1), dt.date(2025, 1, 1)]),
    np.array([dt.time(1), dt.time(2, 3, 4, 5)]),
    np.array([dt.datetime(2024, 1, day, tzinfo=dt.UTC) for day in (1, 2)]),
    np.array([Decimal("1.0"), Decimal(2)]),
    np.array([Fraction(1), Fraction(2)]),
    np.array([uuid.UUID(int=1), uuid.UUID(int=2)]),
    np.fromiter([("a", 1), ("b", 2)], object),
    pd.cut(pd.Series([1.5, 9]), 2),
    pd.Series(pd.period_range("2024-01", periods=2, freq="M")),
    pd.Series(pd.date_range("2024", periods=2, tz=ZoneInfo("Japan")), dtype=object),
    pd.Series(pd.to_timedelta([1, 2], "D")).astype(object),
]


@pytest.mark.parametrize("labels", LABELS, ids=range(len(LABELS)))
def test_labels_keep_their_kind(labels, path):
    model = C45Classifier().fit([[0], [0], [1], [1]], labels.take([0, 0, 1, 1]))
    assert_same(through_file(model, path).classes_, model.classes_)


def test_categories_keep_their_kind(path):
    values = [True, 2, 2.5, np.inf, 2**70, "2", "nan", "雨"]
    X = np.array([[value] for value in values * 2], object)
    model = C45Classifier(categorical_features=[0]).fit(X, list(range(8)) * 2)
    loaded = through_file(model, path)
    assert_same(loaded.categories_[0], model.categories_[0])
    assert loaded.predict(X[:8]).tolist() == list(range(8))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("class_weight", {0: 1, 1: 2.5}),
        ("class_weight", {np.int64(0): np.float32(0.1), True: 3, "type": 1}),
        ("max_depth", np.int16(3)),
        ("collapse", np.False_),
        ("min_cases", float("inf")),
        ("min_gain", Fraction(1, 3)),
        ("criterion", np.str_("gini")),
        ("categorical_features", np.array([True, False])),
        ("categorical_features", ("a", "b")),
        ("categorical_features", range(2)),
        ("categorical_features", np.array([], int)),
    ],
)
def test_parameters_keep_their_kind(name, value, path):
    model = C45Classifier().fit([[0], [1]], [0, 1]).set_params(**{name: value})
    assert_same(getattr(through_file(model, path), name), value)


def test_a_pandas_index_is_saved_as_an_array(path):
    X, y = mixed_table()
    model = C45Classifier(categorical_features=X.columns[:2]).fit(X, y)
    names = through_file(model, path).categorical_features
    assert names.tolist() == ["number", "single"]


def test_a_random_state_goes_on_where_it_was(path):
    model = C45Classifier(max_features=2, random_state=np.random.RandomState(3))
    model.fit(*mixed_table()).random_state.normal()
    loaded = through_file(model, path)
    assert_array_equal(*(m.random_state.normal(size=5) for m in (loaded, model)))


SPLITTERS = [
    model_selection.StratifiedKFold(3, shuffle=True, random_state=np.int64(1)),
    model_selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
    model_selection.ShuffleSplit(2, test_size=0.3, random_state=0),
    model_selection.StratifiedShuffleSplit(2, train_size=100, random_state=0),
    model_selection.TimeSeriesSplit(2, gap=3),
    model_selection.PredefinedSplit(np.arange(300) % 3 - 1),
    model_selection.GroupKFold(2),
    model_selection.GroupShuffleSplit(2, random_state=0),
    model_selection.LeaveOneGroupOut(),
    model_selection.LeavePGroupsOut(2),
    model_selection.StratifiedGroupKFold(2),
    [(np.arange(280), [290, 291]), (range(280), range(280, 300))],
]


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize("cv", SPLITTERS, ids=lambda cv: type(cv).__name__)
def test_a_splitter_gives_the_same_folds(cv, path):
    (X, y), groups = mixed_table(), np.arange(300) % 4
    loaded = through_file(fitted("search").set_params(cv=cv), path)
    found, expected = (
        [[*map(list, fold)] for fold in model_selection.check_cv(s).split(X, y, groups)]
        for s in (loaded.cv, cv)
    )
    assert found == expected


@pytest.mark.parametrize("way", ["file", "pickle"])
@pytest.mark.parametrize("refit", ["f1_macro", False])
def test_a_search_keeps_its_results(way, refit, path):
    X, y = mixed_table()
    grid = [{"class_weight": [None, {"low": 2}]}, {"min_gain": np.linspace(0, 0.1, 2)}]
    search = C45GridSearchCV(None, grid, scoring=["accuracy", "f1_macro"], refit=refit)
    loaded = WAYS[way](search.fit(X, y), path)
    assert set(vars(loaded)) == set(vars(search))
    assert list(loaded.cv_results_) == list(search.cv_results_)
    for name, column in search.cv_results_.items():
        assert_same(loaded.cv_results_[name], column)
    if refit:
        assert loaded.best_params_ == search.best_params_
        assert loaded.score(X, y) == search.score(X, y)


def test_a_scoring_function_is_pickled_but_not_saved(path):
    search = ESTIMATORS["search"]().set_params(scoring=make_scorer(accuracy_score))
    X, y = mixed_table()
    loaded = pickle.loads(pickle.dumps(search.fit(X, y)))
    assert loaded.score(X, y) == search.score(X, y)
    with pytest.raises(TypeError, match=r"'scoring'.*make_scorer.*set_params"):
        save_model(search, path)
    loaded = through_file(search.set_params(scoring="accuracy"), path)
    assert loaded.score(X, y) == search.score(X, y)


@pytest.mark.parametrize("way", ["file", "pickle"])
def test_a_forest_keeps_its_members_and_scores(way, path):
    X, y = mixed_table(100)
    forest = C45ForestClassifier(n_estimators=30, oob_score=True, random_state=0)
    loaded = WAYS[way](forest.fit(X, y), path)
    assert loaded.oob_score_ == forest.oob_score_
    assert_same(loaded.oob_decision_function_, forest.oob_decision_function_)
    assert repr(loaded.estimators_) == repr(forest.estimators_)
    assert_same(*(m.estimators_[7].predict_proba(X) for m in (loaded, forest)))


class Annotated(C45Classifier):
    def fit(self, X, y):
        self.n_rows_ = len(y)
        return super().fit(X, y)


def test_a_pickle_keeps_subclasses_and_any_attribute():
    model = Annotated().fit(*mixed_table()).set_params(class_weight=len)
    model.owner = model
    loaded = pickle.loads(pickle.dumps(model))
    assert (type(loaded), loaded.n_rows_, loaded.class_weight) == (Annotated, 300, len)
    assert loaded.owner is loaded
    assert_array_equal(loaded.tree_.value, model.tree_.value)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_an_unfitted_model_pickles_but_is_not_saved(name, path):
    model = ESTIMATORS[name]()
    assert repr(vars(pickle.loads(pickle.dumps(model)))) == repr(vars(model))
    with pytest.raises(NotFittedError):
        save_model(model, path)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pickle_names_no_kernel_or_schema_class(name):
    content = pickle.dumps(fitted(name))
    assert b"._kernels" not in content
    assert b"._schema" not in content


def test_what_needs_code_is_refused_by_name(path):
    X, y = mixed_table()
    for model in (Annotated(), make_pipeline(C45Classifier())):
        with pytest.raises(TypeError, match=f"not a {type(model).__name__}.*pickle"):
            save_model(model.fit(X, y), path)
    with pytest.raises(TypeError, match=r"parameter 'class_weight'.*function len"):
        save_model(fitted("tree").set_params(class_weight={0: len}), path)
    assert not list(path.parent.iterdir())


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def disk_full(descriptor):
        raise OSError("No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        save_model(fitted("tree"), path)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")
def test_saving_keeps_links_and_permissions(path):
    path.write_text("old")
    path.chmod(0o640)
    link = path.with_name("latest")
    link.symlink_to(path)
    save_model(fitted("tree"), str(link))
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o640
    assert load_model(path).n_features_in_ == 9


def test_a_wrong_path_is_named(path):
    with pytest.raises(FileNotFoundError, match=r"model\.json.*no such folder"):
        save_model(fitted("tree"), path / "inner")
    with pytest.raises(OSError, match="not a regular file"):
        save_model(fitted("tree"), path.parent)
