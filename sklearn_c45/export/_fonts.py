"""Finds the installed fonts that a picture's text needs."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from matplotlib import font_manager, get_cachedir, rcParams

from .._utils.messages import warn

_MAX_CHARACTERS_NAMED = 5


def font_families(texts: Iterable[str]) -> tuple[list[str], bool]:
    """Return the user's font families, then others for the characters they lack.

    Also tell whether all were found, and warn if not.
    """
    families = list(rcParams["font.family"])
    lacking = set().union(*texts) - {"\n"}
    for family in families:
        lacking -= _covered(family, lacking)
    for family in _upright_families() if lacking else []:
        if covered := _covered(family, lacking):
            families.append(family)
            lacking -= covered
        if not lacking:
            break
    if lacking:
        examples = ", ".join(map(repr, sorted(lacking)[:_MAX_CHARACTERS_NAMED]))
        warn(
            f"No font that matplotlib knows has {examples}, so the picture shows empty "
            "boxes. Install one: Noto Sans CJK for Chinese, Japanese and Korean (apt "
            "install fonts-noto-cjk), or the Noto font of another script. Then delete "
            f"fontlist-*.json in {get_cachedir()} and restart Python. Or give "
            "feature_names and class_names, or use export_html.",
            UserWarning,
        )
    return families, not lacking


@contextmanager
def glyph_warnings(wanted: bool) -> Iterator[None]:
    """Unless wanted, silence matplotlib's warning of each character that it lacks."""
    if wanted:
        yield
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


def _upright_families() -> list[str]:
    """Return the families with a regular face: sans-serif first, fixed-width last."""
    names = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        # This one has a mere placeholder for every character.
        and not font.name.startswith("Last Resort")
    }
    return sorted(names, key=lambda name: ("Mono" in name, "Sans" not in name, name))


def _covered(family: str, characters: set[str]) -> set[str]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    font = font_manager.get_font(path)
    return {
        character for character in characters if font.get_char_index(ord(character))
    }
