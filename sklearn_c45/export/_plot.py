"""A tree as a matplotlib picture."""

from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, Any

from sklearn.utils import check_scalar

from .._describing.wording import Wording
from .._model.resolving import resolve_tree
from .._utils.extras import import_extra
from ._boxes import BoxOptions
from ._outline import outline

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_tree(
    model: Any,
    *,
    feature_names: Iterable[Any] | None = None,
    class_names: Iterable[Any] | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = 50,
    merge_leaves: bool = True,
    show_empty: bool = False,
    max_categories: int | None = 8,
    label: str = "all",
    filled: bool = True,
    rounded: bool = True,
    rotate: bool | None = None,
    impurity: bool = False,
    node_ids: bool = False,
    proportion: bool = False,
    precision: int = 1,
    fontsize: float | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw a fitted tree with matplotlib, so that no labels overlap.

    Each box has a bar that shows the classes of its training cases.

    Parameters
    ----------
    model : C45Classifier, or a fitted search over one
        The fitted tree.
    feature_names, class_names : sequence of str, default=None
        Names in place of the model's own, in the order of the columns and of
        ``classes_``.
    max_depth : int, default=None
        Deeper tests are folded into one dashed box.
    max_leaves : int or None, default=50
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
    rotate : bool or None, default=None
        Draw from left to right. None does so if the tree is too wide for a page.
    impurity, node_ids, proportion : bool, default=False
        Show each node's impurity, its position in ``tree_``, and its cases as shares.
    precision : int, default=1
        The decimals of the figures, as in ``export_graphviz``.
    fontsize : float, default=None
        The size of column and class names on a new figure, in points. None is 10.
    ax : matplotlib Axes, default=None
        Where to draw; the picture is scaled to fit, text included. None takes the
        current figure or subplot if it is still blank, and otherwise makes a figure of
        the size that the tree needs.

    Returns
    -------
    matplotlib Axes
        Save the picture with ``ax.figure.savefig(path)``.

    Examples
    --------
    >>> from sklearn_c45 import C45Classifier, plot_tree
    >>> model = C45Classifier().fit([[9], [12], [28], [30]], ["in", "in", "out", "out"])
    >>> ax = plot_tree(model, feature_names=["degrees"])
    >>> ax.texts[0].get_text()
    'degrees'
    """
    model = resolve_tree(model, "plot_tree")
    if fontsize is not None:
        check_scalar(fontsize, "fontsize", Real, min_val=1)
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
    import_extra("matplotlib", "plot", "plot_tree")
    from ._drawing import Picture

    wording = Wording(model, feature_names, class_names, max_categories)
    root = outline(
        model,
        max_depth=max_depth,
        max_leaves=max_leaves,
        merge_leaves=merge_leaves,
        show_empty=show_empty,
    )
    return Picture(root, wording, boxes, rotate).draw(ax, fontsize)
