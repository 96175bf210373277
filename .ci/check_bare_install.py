"""With no extra installed, the core works and each other feature names its extra."""

from importlib.metadata import metadata, version
from importlib.resources import files

from sklearn.datasets import load_iris

import sklearn_c45 as c45

X, y = load_iris(return_X_y=True)
model = c45.C45Classifier().fit(X, y)

assert c45.__version__ == version("sklearn-c45")
assert (files(c45) / "py.typed").is_file()
assert "<script" in c45.export_html(model)
assert "digraph" in c45.export_graphviz(model)
c45.save_model(model, "iris.json")
assert c45.load_model("iris.json").score(X, y) == model.score(X, y) > 0.95

FEATURES = {
    "pandas": lambda: c45.explain(model, X).to_frame("pandas"),
    "plot": lambda: c45.plot_tree(model),
    "polars": lambda: c45.explain(model, X).to_frame("polars"),
    "progress": lambda: c45.C45GridSearchCV(verbose=1).fit(X, y),
    "pyarrow": lambda: c45.explain(model, X).to_frame("pyarrow"),
    "shap": lambda: c45.shap_values(model, X).to_shap(),
    "sql": lambda: c45.export_sql(model, "iris"),
}
for extra, use in FEATURES.items():
    assert extra in metadata("sklearn-c45").get_all("Provides-Extra"), extra
    message = "It raised no ImportError."
    try:
        use()
    except ImportError as error:
        message = str(error)
    assert f"sklearn-c45[{extra}]" in message, (extra, message)
print("The bare install works, and names", len(FEATURES), "missing extras.")
