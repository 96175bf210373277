"""
Four views of one tree
======================

Read a tree as text, as a picture, as Graphviz source and as a web page. The data are
the fourteen days of golf in J. R. Quinlan, *C4.5: Programs for Machine Learning*
(1993).
"""

# %%
import tempfile
from pathlib import Path

import pandas as pd

from sklearn_c45 import (
    C45Classifier,
    export_graphviz,
    export_html,
    export_text,
    plot_tree,
)

days = pd.DataFrame(
    [
        ("sunny", 85, 85, False, "stay in"),
        ("sunny", 80, 90, True, "stay in"),
        ("overcast", 83, 78, False, "play"),
        ("rain", 70, 96, False, "play"),
        ("rain", 68, 80, False, "play"),
        ("rain", 65, 70, True, "stay in"),
        ("overcast", 64, 65, True, "play"),
        ("sunny", 72, 95, False, "stay in"),
        ("sunny", 69, 70, False, "play"),
        ("rain", 75, 80, False, "play"),
        ("sunny", 75, 70, True, "play"),
        ("overcast", 72, 90, True, "play"),
        ("overcast", 81, 75, False, "play"),
        ("rain", 71, 80, True, "stay in"),
    ],
    columns=["outlook", "temperature", "humidity", "windy", "decision"],
)
model = C45Classifier().fit(days.drop(columns="decision"), days["decision"])

print(export_text(model))
print(export_text(model, layout="j48"))

# %%
# The files go to a new temporary folder.
folder = Path(tempfile.mkdtemp(prefix="golf-"))
plot_tree(model).figure.savefig(folder / "tree.png", dpi=160)
export_graphviz(model, folder / "tree.dot")
export_html(model, folder / "tree.html", title="Golf")
print(f"Wrote tree.png, tree.dot and tree.html to {folder}")
