"""Views and exports of a fitted model: a file for each format, and a line here."""

from ._graphviz import export_graphviz as export_graphviz
from ._html import export_html as export_html
from ._plot import plot_tree as plot_tree
from ._sql import export_sql as export_sql
from ._text import export_text as export_text
