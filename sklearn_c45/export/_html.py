"""A model as one self-contained web page.

Browsers cap the nesting of elements, so a tree is a flat list of rows in which
``aria-level`` gives the depth. ``tree.js`` does the folding.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

from .._describing.formatting import counted, weight_text
from .._describing.printing import Markup
from .._describing.wording import Wording
from .._model.models import RuleModel, TreeModel
from .._model.resolving import resolve_model, single_tree
from ._files import OutFile, write_output
from ._labels import class_chip, class_colour, class_spans, output_text
from ._outline import DEEPEST_INDENT, Item, check_limit, outline, walk
from ._rule_list import rules_html

_ROWS_OPEN_AT_FIRST = 100
_CLASSES_IN_A_TOOLTIP = 10

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""

_TREE = """<p class="c45-summary">{summary}</p>
<header>
<div id="controls" hidden>
<button id="expand" type="button">Expand all</button>
<button id="collapse" type="button">Collapse all</button>
<input id="find" type="search" placeholder="Find (Enter for next)" aria-label="Find">
<output id="found"></output>
</div>
<div class="c45-row" aria-hidden="true"><span>Condition and class</span>\
<span>Cases</span><span>Errors</span><span>Classes</span></div>
</header>
<div id="tree" role="tree" aria-label="Decision tree" data-open="{open_depth}">
{rows}
</div>
<footer id="path"></footer>
<script>
{script}</script>"""


class Page(Markup):
    """The text of a web page, which a notebook shows as the page itself."""

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles, ids and keys apart from the notebook's.
        return (
            '<div style="height:480px;resize:vertical;overflow:hidden">'
            '<iframe title="Model" sandbox="allow-scripts" '
            f'style="width:100%;height:100%;border:0" srcdoc="{escape(self)}">'
            "</iframe></div>"
        )


@dataclass(frozen=True)
class HtmlOptions:
    """The arguments of ``export_html`` that ``Wording`` does not hold."""

    open_depth: int | None
    merge_leaves: bool
    show_empty: bool


def export_html(
    model: Any,
    out_file: OutFile = None,
    *,
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
    title: str | None = None,
    open_depth: int | None = None,
    merge_leaves: bool = True,
    show_empty: bool = False,
    max_categories: int | None = 50,
) -> Page:
    """Return a fitted model as a web page that needs no other file and no network.

    Branches fold by mouse or keyboard, and the colours follow the reader's light or
    dark setting.

    Parameters
    ----------
    model : C45Classifier or C45RuleClassifier, or a fitted search over one
        The fitted model.
    out_file : path or open text file, default=None
        Where to write the page as well.
    feature_names, class_names : sequence of str, default=None
        Names in place of the model's own, in the order of the columns and of
        ``classes_``.
    title : str, default=None
        The heading of the page. None is the name of the model's class.
    open_depth : int, default=None
        How many levels of tests are open at first. None opens as many as fit in 100
        rows.
    merge_leaves : bool, default=True
        Give one row to the categories of a test that lead to leaves of one class,
        unless their class shares differ by more than chance.
    show_empty : bool, default=False
        Show the branches that no training case took.
    max_categories : int or None, default=50
        The most categories named in one row; the rest are counted.

    Returns
    -------
    str
        The page. As the last value of a notebook's cell, it is shown there.

    Examples
    --------
    >>> from sklearn_c45 import C45Classifier, export_html
    >>> model = C45Classifier().fit([[9], [12], [28], [30]], ["in", "in", "out", "out"])
    >>> "degrees ≤ 12" in export_html(model, feature_names=["degrees"])
    True
    """
    model = resolve_model(model, "export_html")
    check_limit(open_depth, "open_depth", 0)
    wording = Wording(model, feature_names, class_names, max_categories)
    if isinstance(model, RuleModel):
        body = rules_html(model, wording)
    else:
        options = HtmlOptions(open_depth, merge_leaves, show_empty)
        body = _tree_html(single_tree(model, "export_html"), wording, options)
    heading = escape(model.name if title is None else str(title))
    page = Page(_PAGE.format(title=heading, style=_resource("page.css"), body=body))
    write_output(page, out_file)
    return page


def _tree_html(model: TreeModel, wording: Wording, options: HtmlOptions) -> str:
    root = outline(
        model, merge_leaves=options.merge_leaves, show_empty=options.show_empty
    )
    items = list(walk(root))
    errors = sum(item.leaf_errors for item in items)
    summary = [
        counted(root.n_leaves, "leaf", "leaves"),
        f"depth {model.tree.max_depth:,}",
        counted(root.cases, "training case", "training cases"),
    ]
    if model.has_probabilities:
        summary.append(counted(errors, "training error", "training errors"))
    open_depth = options.open_depth
    return _TREE.format(
        summary=" · ".join(map(escape, summary)),
        open_depth=_depth_that_fits(items) if open_depth is None else open_depth,
        rows="\n".join(_row(item, wording) for item in items),
        script=_resource("tree.js"),
    )


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _depth_that_fits(items: list[Item]) -> int:
    if len(items) <= _ROWS_OPEN_AT_FIRST:
        return max(item.depth for item in items)
    depths = sorted(item.depth for item in items)
    return max(1, depths[_ROWS_OPEN_AT_FIRST] - 1)


def _row(item: Item, wording: Wording) -> str:
    test = wording.condition(item.condition) if item.condition else "All cases"
    text = f"<bdi>{escape(test)}</bdi>"
    if item.depth > DEEPEST_INDENT:
        text = f"<small>[{item.depth}]</small> {text}"
    if item.children:
        text += f" <small>({counted(item.n_leaves, 'leaf', 'leaves')})</small>"
        state, errors = ' aria-expanded="true"', ""
    elif item.value is not None:
        text += f" → <b>{output_text(item, wording)}</b>"
        state, errors = "", ""
    else:
        text += f" → {class_chip(item.label, wording)}"
        state, errors = "", weight_text(item.errors)
    return (
        f'<div class="c45-row" role="treeitem" aria-level="{item.depth + 1}"{state} '
        f'style="--indent:{min(item.depth, DEEPEST_INDENT)}"><span>{text}</span>'
        f"<span>{escape(weight_text(item.cases))}</span><span>{escape(errors)}</span>"
        f"{_bar(item, wording)}</div>"
    )


def _bar(item: Item, wording: Wording) -> str:
    if not item.class_weights:
        return "<span></span>"
    stops = ",".join(
        f"{class_colour(label)} 0 {end:.1%}" for label, _, end in class_spans(item)
    )
    tooltip = "\n".join(
        f"{wording.label(label)}: {weight_text(weight)}"
        for label, weight in Counter(item.weights).most_common(_CLASSES_IN_A_TOOLTIP)
    )
    return (
        f'<span class="c45-bar" title="{escape(tooltip)}" '
        f'style="background:linear-gradient(90deg,{stops})"></span>'
    )
