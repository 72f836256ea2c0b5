"""What was made of each of a game's spreadsheets."""

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.errors import condensed
from balancebook.handbook.markdown.page import Part, render
from balancebook.study.games import Game

ANCHOR = Markup("files--read")
TITLE = "What was read from the spreadsheets?"


def part(game: Game) -> Part | None:
    own = game.study.design.readings
    lines = [(it.name, str(key[1]), it.text) for key, it in own.items() if it.is_a_file]
    for variant in game.variants:
        for key, it in variant.design.readings.items():
            if it.is_a_file and (key not in own or own[key].file != it.file):
                lines.append((it.name, f"{key[1]} in {variant.design.title}", it.text))
    return Part(ANCHOR, TITLE, body=render("sections/files", lines=lines)) if lines else None


def guesses(game: Game) -> list[str]:
    """Each in a sentence. How to settle it is left to the warning, which the designer sees."""
    found = []
    for reading in game.study.design.readings.values():
        for guess in condensed(reading.guesses):
            place = guess.cell or (f"line {guess.line}" if guess.line else "")
            where = ", ".join(filter(None, (reading.name, place)))
            found.append(f"In {where}: {words.in_quotes(guess.message)}.")
    return list(dict.fromkeys(found))
