"""Threads, vectors and blocks change how a tree is found, never which tree."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_tables import ERROR_BASED, MAY_LOSE_SIGNAL, TABLES, one_of, parameters
from sklearn.datasets import make_classification

from sklearn_c45 import C45Classifier
from sklearn_c45._kernels.basics import simd, worker_pool
from sklearn_c45._kernels.pruning import error_based

pytestmark = MAY_LOSE_SIGNAL

OPTIONS = parameters(
    max_features=one_of(None, None, 1, "sqrt"), random_state=st.just(0), **ERROR_BASED
)


def fit(options, training, **more):
    model = C45Classifier(**options, **more)
    return model.fit(training.X, training.y, training.weights)


@pytest.fixture(scope="module")
def eager_threads():
    """Hand even the smallest work to other threads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker_pool, "MIN_WORK", 1)
        yield


@pytest.mark.parametrize("table", TABLES)
@settings(max_examples=max(6, settings().max_examples // 4))
@given(data=st.data(), options=OPTIONS, n_jobs=st.integers(2, 5))
def test_threads_give_the_same_tree(eager_threads, table, data, options, n_jobs):
    training, _ = data.draw(TABLES[table]).make()
    alone, together = fit(options, training), fit(options, training, n_jobs=n_jobs)
    np.testing.assert_equal(together.tree_.state(), alone.tree_.state())


@pytest.mark.parametrize("missing", [0, 0.1])
def test_threads_give_the_same_predictions_on_a_large_table(missing):
    X, y = make_classification(40_000, 8, n_informative=5, flip_y=0.1, random_state=0)
    X[np.random.default_rng(0).random(X.shape) < missing] = np.nan
    alone, together = C45Classifier().fit(X, y), C45Classifier(n_jobs=2).fit(X, y)
    for method in ("predict", "predict_proba", "apply"):
        np.testing.assert_array_equal(
            getattr(together, method)(X), getattr(alone, method)(X)
        )


@pytest.mark.parametrize("level", simd.LEVELS[:-1])
@given(recipe=st.one_of(*TABLES.values()), options=OPTIONS)
def test_every_level_of_vector_instructions_gives_the_same_tree(level, recipe, options):
    training, _ = recipe.make()
    expected = fit(options, training).tree_.state()
    simd.use_level(level)
    try:
        np.testing.assert_equal(fit(options, training).tree_.state(), expected)
    finally:
        simd.use_level(simd.LEVELS[-1])


@pytest.mark.parametrize("block", [1, 7])
@pytest.mark.parametrize("table", TABLES)
@settings(max_examples=max(6, settings().max_examples // 4))
@given(data=st.data(), options=OPTIONS)
def test_raising_tried_in_blocks_gives_the_same_tree(table, block, data, options):
    training, _ = data.draw(TABLES[table]).make()
    expected = fit(options, training).tree_.state()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(error_based, "RAISING_BLOCK_SIZE", block)
        np.testing.assert_equal(fit(options, training).tree_.state(), expected)
