"""Draws an outline with matplotlib.

Data coordinates are points at the natural size, with y downwards. Each item is a box
with the caption of its branch above it; the layout keeps room for both.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, Rectangle
from matplotlib.text import Text
from matplotlib.textpath import TextToPath

from .._describing.wording import Wording
from ._boxes import BoxOptions
from ._fonts import font_families, glyph_warnings
from ._labels import branch_lines, class_colour, class_spans, fill_colour, title_lines
from ._layout import Extent, Layout, lay_out
from ._outline import Item, walk

# Lengths are in points, for a title of this size.
_TITLE_SIZE, _CAPTION_SIZE, _DETAIL_SIZE = 10.0, 9.0, 7.5
_LINE_HEIGHT = 1.4  # Times the size; Chinese fonts need this much.
_SLACK = 1.06  # Hinting makes text on screen a little wider than its outline.
_PADDING, _BAR, _GAP, _FORK = 4.0, 3.0, 8.0, 18.0
_POINTS_PER_INCH = 72
_PAGE_WIDTH = 11 * _POINTS_PER_INCH  # A wider picture is turned, if that helps much.
_LARGEST_FIGURE = 100 * _POINTS_PER_INCH
_INK, _FAINT_INK, _STROKE = "#1f2328", "#424a53", "#8c959f"
_BOX_INKS = {_TITLE_SIZE: _INK, _DETAIL_SIZE: _FAINT_INK}

Point = tuple[float, float]


class _ScaledText(Text):
    """Text whose size is in data units, so that resizing never makes it overlap."""

    def __init__(self, *args: Any, size: float, has_fonts: bool, **kwargs: Any) -> None:
        super().__init__(*args, size=size, **kwargs)
        self._data_size, self._has_fonts = size, has_fonts

    def get_window_extent(self, *args: Any, **kwargs: Any) -> Any:
        with glyph_warnings(self._has_fonts):
            return super().get_window_extent(*args, **kwargs)

    def draw(self, renderer: Any) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        size = self._data_size * (right - left) / renderer.points_to_pixels(1)
        if size >= 1:  # matplotlib draws nothing smaller, and would enlarge it.
            if size != self.get_fontsize():
                self.set_fontsize(size)
            with glyph_warnings(self._has_fonts):
                super().draw(renderer)


@dataclass(frozen=True)
class _Block:
    """Lines of text, each with its size."""

    lines: list[tuple[str, float]]
    width: float
    height: float


class Picture:
    """The measured text and the layout of an outline."""

    def __init__(
        self, root: Item, wording: Wording, options: BoxOptions, rotate: bool | None
    ) -> None:
        self.items, self.options = list(walk(root)), options
        captions = {item: _caption(item, wording) for item in self.items}
        contents = {item: _content(item, root, wording, options) for item in self.items}
        every_block = [*captions.values(), *contents.values()]
        texts = (text for lines in every_block for text, _ in lines)
        self.families, self.has_fonts = font_families(texts)
        font = FontProperties(family=self.families, size=_TITLE_SIZE)
        measure = TextToPath().get_text_width_height_descent

        @cache
        def unit_width(text: str) -> float:
            with glyph_warnings(self.has_fonts):
                return _SLACK * measure(text, font, ismath=False)[0] / _TITLE_SIZE

        def block(
            lines: list[tuple[str, float]], wider: float, taller: float
        ) -> _Block:
            width = max((unit_width(text) * size for text, size in lines), default=0)
            height = _LINE_HEIGHT * sum(size for _, size in lines)
            return _Block(lines, width + wider, height + taller)

        self.captions = {item: block(captions[item], 0, 0) for item in self.items}
        self.boxes = {
            item: block(contents[item], 3 * _PADDING, 2 * _PADDING + _BAR)
            for item in self.items
        }
        self._arrange(bool(rotate))
        if rotate is None and self.width > _PAGE_WIDTH:
            upright_width = self.width
            self._arrange(True)
            if self.width > 0.75 * upright_width:
                self._arrange(False)

    def _arrange(self, rotate: bool) -> None:
        self.rotate = rotate
        self.caption_room = [0.0] * (1 + max(item.depth for item in self.items))
        for item, caption in self.captions.items():
            room = max(self.caption_room[item.depth], caption.height)
            self.caption_room[item.depth] = room
        extents = {item: self._extent(item) for item in self.items}
        self.layout: Layout = lay_out(self.items[0], extents)
        sides = self.layout.starts[-1] - _FORK, self.layout.breadth
        self.width, self.height = sides if rotate else sides[::-1]

    def _extent(self, item: Item) -> Extent:
        caption, box = self.captions[item], self.boxes[item]
        width = max(caption.width, box.width)
        if self.rotate:
            half = (box.height + _GAP) / 2
            return Extent(half + caption.height, half, width + _FORK)
        height = self.caption_room[item.depth] + box.height
        return Extent((width + _GAP) / 2, (width + _GAP) / 2, height + _FORK)

    def _corner(self, item: Item) -> Point:
        """Return the top left corner of an item's box."""
        box, across = self.boxes[item], self.layout.across[item]
        start = self.layout.starts[item.depth]
        if self.rotate:
            return start, across - box.height / 2
        return across - box.width / 2, start + self.caption_room[item.depth]

    def _connector(self, parent: Item, child: Item) -> list[Point]:
        (x, y), box = self._corner(parent), self.boxes[parent]
        source, target = self.layout.across[parent], self.layout.across[child]
        start = self.layout.starts[child.depth]
        fork = start - _FORK / 2
        if self.rotate:
            x += box.width
            return [(x, source), (fork, source), (fork, target), (start, target)]
        end = self._corner(child)[1] - self.captions[child].height
        return [(source, y + box.height), (source, fork), (target, fork), (target, end)]

    def draw(self, ax: Axes | None, fontsize: float | None) -> Axes:
        """Draw on the axes, or on a new figure that gives titles this font size."""
        width, height = self.width + 2 * _GAP, self.height + 2 * _GAP
        ax = ax or _blank_axes()
        if ax is None:
            scale = (fontsize or _TITLE_SIZE) / _TITLE_SIZE
            scale = min(scale, _LARGEST_FIGURE / max(width, height))
            inches = scale / _POINTS_PER_INCH
            figure = plt.figure(figsize=(width * inches, height * inches))
            ax = figure.add_axes((0, 0, 1, 1))
        ax.set(xlim=(-_GAP, width - _GAP), ylim=(height - _GAP, -_GAP), aspect="equal")
        ax.set_axis_off()
        forks = [self._connector(i, child) for i in self.items for child in i.children]
        boxes = [self._box(item) for item in self.items]
        bars = [bar for item in self.items for bar in self._bars(item)]
        for collection in (
            LineCollection(forks, colors=_STROKE, linewidths=0.8),
            PatchCollection(boxes, match_original=True),
            PatchCollection(bars, match_original=True),
        ):
            ax.add_collection(collection, autolim=False)
        for item in self.items:
            self._write(ax, item)
        return ax

    def _box(self, item: Item) -> FancyBboxPatch:
        radius = _PADDING if self.options.rounded else 0
        return FancyBboxPatch(
            self._corner(item),
            self.boxes[item].width,
            self.boxes[item].height,
            boxstyle=f"round,pad=0,rounding_size={radius}",
            facecolor=fill_colour(item) if self.options.filled else "white",
            edgecolor=_FAINT_INK if item.children or item.folded else _STROKE,
            linestyle="--" if item.folded else "-",
            linewidth=0.8,
        )

    def _bars(self, item: Item) -> list[Rectangle]:
        (x, y), box = self._corner(item), self.boxes[item]
        length, top = box.width - 2 * _PADDING, y + box.height - _PADDING - _BAR
        return [
            Rectangle(
                (x + _PADDING + start * length, top),
                (end - start) * length,
                _BAR,
                facecolor=class_colour(label),
                linewidth=0,
            )
            for label, start, end in class_spans(item)
        ]

    def _write(self, ax: Axes, item: Item) -> None:
        (x, y), box, caption = self._corner(item), self.boxes[item], self.captions[item]
        middle = x + box.width / 2
        caption_x, caption_align = (x, "left") if self.rotate else (middle, "center")
        # Captions lie on the figure's own background, so they take its style's colour.
        for block, anchor, top, align, inks in (
            (caption, caption_x, y - caption.height, caption_align, {}),
            (box, middle, y + _PADDING * 0.75, "center", _BOX_INKS),
        ):
            for line, size in block.lines:
                text = _ScaledText(
                    anchor,
                    top + size,
                    line,
                    size=size,
                    has_fonts=self.has_fonts,
                    color=inks.get(size),
                    family=self.families,
                    horizontalalignment=align,
                    parse_math=False,
                    usetex=False,
                    clip_on=True,
                    in_layout=False,
                )
                ax.add_artist(text)
                top += _LINE_HEIGHT * size


def _blank_axes() -> Axes | None:
    """Return the axes that ``plt.figure`` or ``plt.subplot`` has just made ready."""
    return None if not plt.get_fignums() or plt.gca().has_data() else plt.gca()


def _caption(item: Item, wording: Wording) -> list[tuple[str, float]]:
    lines = branch_lines(item.condition, wording) if item.condition else []
    return [(line, _CAPTION_SIZE) for line in lines]


def _content(
    item: Item, root: Item, wording: Wording, options: BoxOptions
) -> list[tuple[str, float]]:
    return [
        *((line, _DETAIL_SIZE) for line in options.above_title(item)),
        *((line, _TITLE_SIZE) for line in title_lines(item, wording)),
        *((line, _DETAIL_SIZE) for line in options.below_title(item, root)),
    ]
