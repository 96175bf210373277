"""A tree in Graphviz's DOT language."""

from collections.abc import Iterable
from typing import Any

from .._describing.conditions import Relation
from .._describing.printing import Markup
from .._describing.wording import Wording
from .._model.resolving import resolve_tree
from ._boxes import BoxOptions
from ._files import OutFile, write_output
from ._labels import branch_lines, fill_colour, title_lines
from ._outline import Item, outline, walk

# Graphviz reads backslash escapes and HTML entities in plain labels too.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def export_graphviz(
    model: Any,
    out_file: OutFile = None,
    *,
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    merge_leaves: bool = True,
    show_empty: bool = False,
    max_categories: int | None = 8,
    label: str = "all",
    filled: bool = True,
    rounded: bool = True,
    rotate: bool = False,
    leaves_parallel: bool = False,
    impurity: bool = False,
    node_ids: bool = False,
    proportion: bool = False,
    special_characters: bool = True,
    precision: int = 1,
    fontname: str = "helvetica",
) -> str:
    """Return a fitted tree in DOT, which ``dot -Tsvg tree.dot -o tree.svg`` draws.

    Parameters
    ----------
    model : C45Classifier, or a fitted search over one
        The fitted tree.
    out_file : path or open text file, default=None
        Where to write the text as well.
    feature_names, class_names : sequence of str, default=None
        Names in place of the model's own, in the order of the columns and of
        ``classes_``.
    max_depth : int, default=None
        Deeper tests are folded into one dashed box.
    max_leaves : int, default=None
        Fold the tests with the fewest cases, so that about this many leaves are drawn.
    merge_leaves : bool, default=True
        Draw one leaf for the categories of a test that lead to leaves of one class,
        unless their class shares differ by more than chance.
    show_empty : bool, default=False
        Draw the branches that no training case took.
    max_categories : int or None, default=8
        The most categories named on one branch; the rest are counted.
    label : {"all", "root", "none"}, default="all"
        The boxes in which figures have their words: "18 cases, 1 error", or "18 / 1".
    filled : bool, default=True
        Paint each leaf in its class's colour, paler the more errors it makes.
    rounded : bool, default=True
        Round the corners of the boxes.
    rotate : bool, default=False
        Draw from left to right.
    leaves_parallel : bool, default=False
        Draw all the leaves on one level.
    impurity : bool, default=False
        Show each node's entropy in bits, or its Gini impurity under that criterion.
    node_ids : bool, default=False
        Show each node's position in the arrays of ``tree_``.
    proportion : bool, default=False
        Give cases as a share of all cases, and errors as a share of the node's.
    special_characters : bool, default=True
        Write the signs of tests as ≤ and ≠, and not as <= and !=.
    precision : int, default=1
        The decimals of counts and percentages; an impurity has two more. Thresholds
        are never rounded.
    fontname : str, default="helvetica"
        The font of all text.

    Returns
    -------
    str
        The DOT source.

    Examples
    --------
    >>> from sklearn_c45 import C45Classifier, export_graphviz
    >>> model = C45Classifier().fit([[9], [12], [28], [30]], ["in", "in", "out", "out"])
    >>> print(export_graphviz(model).splitlines()[-2])
    0 -> 2 [label=" > 12"];
    """
    model = resolve_tree(model, "export_graphviz")
    boxes = BoxOptions(
        model.parameters.get("criterion", "entropy"),
        label,
        filled,
        rounded,
        impurity,
        node_ids,
        proportion,
        precision,
    )
    wording = Wording(model, feature_names, class_names, max_categories)
    root = outline(
        model,
        max_depth=max_depth,
        max_leaves=max_leaves,
        merge_leaves=merge_leaves,
        show_empty=show_empty,
    )

    def box(item: Item) -> str:
        title = title_lines(item, wording)
        lines = [*boxes.above_title(item), *title, *boxes.below_title(item, root)]
        styles = {"filled": filled, "rounded": rounded, "dashed": item.folded}
        style = ",".join(name for name, wanted in styles.items() if wanted)
        fill = f', fillcolor="{fill_colour(item)}"' if filled else ""
        return f'{item.nodes[0]} [label={_quote(lines)}, style="{style}"{fill}];'

    def edge(parent: Item, child: Item) -> str:
        lines = branch_lines(child.branch, wording)
        if not special_characters:
            lines[0] = _ascii_sign(lines[0], child.branch.relation)
        text = _quote(f" {line}" for line in lines)  # Clear of the edge's own stroke
        return f"{parent.nodes[0]} -> {child.nodes[0]} [label={text}];"

    items = list(walk(root))
    font = f"fontname={_quote([fontname])}"
    statements = [
        "digraph Tree {",
        f"graph [ordering=out, ranksep=0.3, rankdir={'LR' if rotate else 'TB'}];",
        f'node [shape=box, color="#59636e", fontsize=12, {font}];',
        f'edge [color="#8c959f", arrowsize=0.6, fontsize=11, {font}];',
        *map(box, items),
        *(edge(item, child) for item in items for child in item.children),
    ]
    if leaves_parallel:
        leaves = "; ".join(str(item.nodes[0]) for item in items if not item.children)
        statements.append(f"{{rank=same; {leaves}}}")
    text = "\n".join([*statements, "}\n"])
    write_output(text, out_file)
    return Markup(text)


def _quote(lines: Iterable[str]) -> str:
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in lines) + '"'


def _ascii_sign(line: str, relation: Relation) -> str:
    if relation is Relation.INTERVAL and line.startswith("≤"):
        return "<=" + line[1:]
    if relation is Relation.NOT_IN and line.startswith("≠"):
        return "!=" + line[1:]
    return line
