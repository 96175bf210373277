"""The captions and class colours that the views share."""

import colorsys
import re
import textwrap
from html import escape

from .._describing.conditions import Condition, Relation
from .._describing.formatting import cases_and_errors, counted
from .._describing.wording import Wording
from ._outline import Item

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_PALETTE = ["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00", "#0072b2", "#f0e442"]
_GOLDEN_TURN = 0.381966  # Steps of this share of the hue circle never bunch up.

_WRAPPER = textwrap.TextWrapper(
    26, break_long_words=False, break_on_hyphens=False, max_lines=40, placeholder=" …"
)


def counts_text(item: Item, decimals: int) -> str:
    """Return an item's training cases, and its errors if it is drawn as a leaf."""
    return cases_and_errors(item.cases, item.leaf_errors, decimals)


def output_text(item: Item, wording: Wording) -> str:
    """Return what an item predicts as a leaf: its class, or its number."""
    if item.value is None:
        return wording.label(item.label)
    return ", ".join(f"{number:z.4g}" for number in item.value)


def folded_text(item: Item) -> str:
    """Return the mark of an item that stands for more of the tree."""
    return "… " + counted(item.n_leaves, "leaf", "leaves")


def title_lines(item: Item, wording: Wording) -> list[str]:
    """Return the heading of a box in a picture: the column tested, or the class."""
    if item.children:
        return _wrap(wording.feature(item.feature))
    return _wrap(output_text(item, wording))


def branch_lines(condition: Condition, wording: Wording) -> list[str]:
    """Return the caption of a branch in a picture, whose box names the column."""
    text = wording.predicate(condition)
    if condition.relation in (Relation.IN, Relation.NOT_IN):
        text = text[4:-1] if text.startswith("in {") else text.removeprefix("= ")
    return _wrap(text)


def _wrap(text: str) -> list[str]:
    """Break lines at spaces, and inside a word only if it is very long."""
    return _WRAPPER.wrap(re.sub(r"\S{40}(?=\S{8})", r"\g<0> ", text))


def class_colour(label: int) -> str:
    """Return the colour of the class at a position in ``classes_``."""
    if label < len(_PALETTE):
        return _PALETTE[label]
    lightness = (0.45, 0.6, 0.35)[label % 3]
    shares = colorsys.hls_to_rgb(label * _GOLDEN_TURN % 1, lightness, 0.6)
    return "#" + bytes(round(255 * share) for share in shares).hex()


def class_chip(label: int, wording: Wording) -> str:
    """Return the markup of a class's name, in its colour."""
    name = escape(wording.label(label))
    return f'<b class="c45-class" style="--class:{class_colour(label)}">{name}</b>'


def fill_colour(item: Item) -> str:
    """Return white for a test, else the class's colour, paler the more errors."""
    if item.children or not item.class_weights:
        return "#ffffff"
    strength = 0.45 * (1 - item.errors / item.cases) ** 2
    channels = bytes.fromhex(class_colour(item.label)[1:])
    return "#" + bytes(round(255 - strength * (255 - c)) for c in channels).hex()


def class_spans(item: Item) -> list[tuple[int, float, float]]:
    """Return each class with the start and end of its part of a bar from 0 to 1."""
    spans, start, cases = [], 0.0, item.cases
    for label, weight in item.class_weights.items():
        spans.append((label, start, start + weight / cases))
        start += weight / cases
    return spans
