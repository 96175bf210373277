"""Export, save and load a fitted tree, and import the package."""

import pickle
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

import sklearn_c45 as c45

from .tables import LARGE, SMALL, contained


def fitted_tree(n_rows):
    return c45.C45Classifier().fit(*contained("pandas categorical", n_rows))


class Exports:
    param_names = ("rows",)
    params = ([SMALL, LARGE],)

    def setup(self, n_rows):
        self.model = fitted_tree(n_rows)

    def time_text(self, _):
        c45.export_text(self.model)

    def time_graphviz(self, _):
        c45.export_graphviz(self.model)

    def time_html(self, _):
        c45.export_html(self.model)

    def time_sql(self, _):
        c45.export_sql(self.model, "cases")

    def time_plot(self, _):
        c45.plot_tree(self.model, ax=Figure().subplots())

    peakmem_html = time_html
    peakmem_sql = time_sql


class Files:
    param_names = ("rows",)
    params = ([SMALL, LARGE],)

    def setup(self, n_rows):
        self.model = fitted_tree(n_rows)
        self.pickled = pickle.dumps(self.model)
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "model.json")
        c45.save_model(self.model, self.path)

    def teardown(self, _):
        self.folder.cleanup()

    def time_save_model(self, _):
        c45.save_model(self.model, self.path)

    def time_load_model(self, _):
        c45.load_model(self.path)

    def time_pickle(self, _):
        pickle.dumps(self.model)

    def time_unpickle(self, _):
        pickle.loads(self.pickled)

    peakmem_load_model = time_load_model


def timeraw_import():
    return "import sklearn_c45"


def timeraw_import_after_scikit_learn():
    return "import sklearn_c45", "import sklearn.base"
