"""Finds the installed fonts that a picture's text needs."""

from collections.abc import Iterable

from matplotlib import font_manager, rcParams


def font_families(texts: Iterable[str]) -> list[str]:
    """Return the user's font families, then others for the characters they lack."""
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
    return families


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
