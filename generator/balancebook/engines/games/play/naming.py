"""Words for players, names, pieces and what they hold."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from balancebook.core import words
from balancebook.engines.arrays import Array
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import Program, Site, Variable

MOST_NAMED = 30
EMPTY_TEXT = "(nothing)"


def player(seat: int) -> str:
    return f"Player {seat}"


def spaced(name: str) -> str:
    return name.replace("_", " ").strip() or name


def named(variable: Variable) -> str:
    name = spaced(variable.name) + (f" at {variable.item}" if variable.item else "")
    return f"{player(variable.seat)}'s {name}" if variable.seat else name


def pieces_in_words(pieces: Counter[str]) -> str:
    names = [name if copies == 1 else f"{name} ×{copies:,}" for name, copies in pieces.items()]
    return words.series(names, most=MOST_NAMED) or "nothing"


def option_in_words(program: Program, site: Site, value: int) -> str:
    """A group is known here only by its size, and a piece by its name."""
    if value == layout.PASS:
        return "Pass"
    if site.group:
        return words.counted(value % layout.GROUP_STEP, "piece")
    if site.labels is not None:
        return program.labels[site.labels[layout.index_in(value)]] or EMPTY_TEXT
    return player(value) if site.is_seat else words.label(value)


def code_in_words(program: Program, variable: Variable, code: int) -> str:
    """One cell of a declared name, a scratch name or a mark."""
    if variable.labels:
        return program.labels[variable.labels[layout.index_in(code)]] or EMPTY_TEXT
    if variable.holds_seats:
        return player(code) if code else "none"
    return words.label(code)


def number_in_words(program: Program, variable: Variable, m: Array) -> str:
    """With `per`, the pieces that have 0 or none are left out."""
    codes = m[variable.address :][: variable.length or 1].tolist()
    if not variable.items:
        return ", ".join(code_in_words(program, variable, it) for it in codes)
    held = [
        (code, program.labels[it]) for code, it in zip(codes, variable.items, strict=True) if code
    ]
    if not variable.labels and not variable.holds_seats:
        return ", ".join(f"{item} {words.label(code)}" for code, item in held) or "all 0"
    groups = groupby(sorted(held, key=lambda it: it[0]), lambda it: it[0])
    parts = (
        f"{code_in_words(program, variable, code)} at {', '.join(item for _, item in own)}"
        for code, own in groups
    )
    return "; ".join(parts) or "none"


def slots_of(m: Array, pile: Variable) -> range:
    """From the top down."""
    if not (row := int(m[pile.address + layout.ROW])):
        return range(0)
    first = row + layout.FIRST_SLOT
    width = int(m[row + layout.ROW_WIDTH])
    return range(first, first + int(m[row + layout.ROW_SIZE]) * width, width)[::-1]


def slot_in_words(program: Program, pile: Variable, m: Array, slot: int) -> str:
    name = program.labels[program.kinds[m[slot + layout.KIND]]]
    marks = [
        f"{spaced(it.name)} {code_in_words(program, it, int(m[slot + it.address]))}"
        for it in map(program.marks.__getitem__, pile.marks)
    ]
    return f"{name} ({', '.join(marks)})" if marks else name


def _marked(program: Program, m: Array, piece: int) -> Iterator[tuple[str, str]]:
    """Its name with its marks, and its pile, if it has any."""
    for pile in (it for it in program.piles if it.marks):
        for slot in slots_of(m, pile):
            if m[slot + layout.SERIAL] == piece - piece % layout.TAG_STEP:
                yield slot_in_words(program, pile, m, slot), named(pile)


def items_in_words(program: Program, site: Site, m: Array, codes: list[int]) -> list[str]:
    """The options of a choice, or what its groups are made of. Marks tell pieces apart, and then piles."""
    found = []
    for code in codes:
        if site.labels is None or code == layout.PASS:
            is_plain = site.group and code != layout.PASS
            found.append((str(code) if is_plain else option_in_words(program, site, code), ""))
            continue
        name = program.labels[site.labels[layout.index_in(code)]] or EMPTY_TEXT
        piece = int(m[site.pieces + code // layout.GROUP_STEP]) if site.pieces else 0
        found.append(
            next(_marked(program, m, piece), (name, "")) if piece > layout.NO_OPTION else (name, "")
        )
    piles = {pile for _, pile in found if pile}
    return [f"{name} in {pile}" if pile and len(piles) > 1 else name for name, pile in found]
