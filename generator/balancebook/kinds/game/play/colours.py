"""The colours that words name. The browser knows the plain ones, such as `red`."""

import re

_NAMED = {
    "#2f7fd1": "azure sapphire",
    "#c2183c": "ruby",
    "#1f9d61": "jade emerald",
    "#e6e0d4": "pearl diamond",
    "#26262b": "jet onyx",
    "#e09a10": "amber",
    "#8e55c4": "amethyst",
    "#b8733a": "copper bronze",
}
_GROUND = {
    "#2e7d3a": "forest wood woods jungle",
    "#93cf4e": "grass pasture meadow plain plains",
    "#e8c229": "field fields wheat farm",
    "#2f8fe0": "lake river sea water ocean",
    "#b8623a": "hill hills clay",
    "#77808c": "mountain mountains mine rock",
    "#dcc48e": "desert sand",
    "#7a6a3c": "bog swamp marsh",
}
_CODES = {word: code for code, names in (_NAMED | _GROUND).items() for word in names.split()}
_GROUNDS = {word for names in _GROUND.values() for word in names.split()}


def colour_in(word: object, is_ground: bool = False) -> str:
    """A code, or a single word for the browser to try. Anything else is empty."""
    text = word.strip().casefold() if isinstance(word, str) else ""
    if text in _CODES and (is_ground or text not in _GROUNDS):
        return _CODES[text]
    return text if re.fullmatch("[a-z]{3,20}|#([0-9a-f]{3}){1,2}", text) else ""
