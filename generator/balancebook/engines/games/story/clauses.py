"""The parts of a line of the story, and those for the numbers that a move changed.

`handbook/play/js/game/story/clauses.js` is its twin.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from balancebook.core import words
from balancebook.engines.games.play.naming import MOST_NAMED, code_in_words
from balancebook.engines.games.program.program import Program, Variable
from balancebook.engines.games.story.vocabulary import Term


@dataclass
class Clause:
    """With no verb, `tail` is a whole sentence."""

    seat: int
    verb: str
    things: Counter[str] = field(default_factory=Counter)
    tail: str = ""
    mentions: tuple[str, ...] = ()  # it is left out if a `say` has all of these
    is_choice: bool = False  # or if what follows has them
    # A choice with a verb of its own, which tells nothing of another choice.
    is_an_act: bool = False
    is_said: bool = False
    is_a_list: bool = False  # it was said, and quotes several things at once


class Change(NamedTuple):
    variable: Variable
    term: Term
    item: str  # that its cell is for
    old: int
    new: int


def sentence(text: str, *mentions: str) -> Clause:
    return Clause(0, "", tail=text, mentions=mentions)


def series(items: Sequence[str]) -> str:
    return words.series(items, most=MOST_NAMED)


def _of_a_seat(
    change: Change, others: Sequence[Change], name: Callable[[int], str]
) -> Iterator[Clause]:
    """A seat that owns a space, or holds a title."""
    variable, term, item, old, new = change
    same = [it for it in others if it.variable == variable and it.item]
    left = [it.item for it in same if not it.new and it.old == (new or old)]
    is_a_step = len(left) == 1 and sum(it.new == (new or old) for it in same) == 1
    thing = item or f"the {term.noun}"
    if not new and not is_a_step:
        yield Clause(old, "lose", Counter([thing]), "", (thing,))
    elif new and is_a_step:
        tail = f"from {left[0]} to {item}" + (f", capturing from {name(old)}" if old else "")
        yield Clause(new, "move", tail=tail, mentions=(left[0], item))
    elif new:
        yield Clause(new, "take", Counter([thing]), f"from {name(old)}" if old else "", (thing,))


def _of_a_thing(change: Change, now: str, mover: int) -> Clause:
    variable, term, item, _, new = change
    seat = variable.seat
    if item and term.board and new and (seat or mover):
        return Clause(seat or mover, "put", Counter([f"{now} on {item}"]), "", (now, item))
    if seat and term.place and new and not item:
        return Clause(seat, "move", tail=f"to {now}", mentions=(now,))
    if seat and term.is_state and new and not item:
        return Clause(seat, "are", Counter([now]), "", (now,))
    if seat and not item:
        return (
            Clause(seat, "get", Counter([now]), f"as the {term.noun}", (now,))
            if new
            else Clause(seat, "lose", tail=f"the {term.noun}")
        )
    verb = "moves to" if term.place and new else "is now"
    owner = f"{item}'s" if item else "The"
    return sentence(f"{owner} {term.noun} {verb} {now}.", now)


def _of_a_flag(change: Change) -> Clause:
    variable, term, item, _, new = change
    state = term.noun if new else f"no longer {term.noun}"
    if item and variable.seat and term.board:
        return Clause(variable.seat, "mark" if new else "clear", Counter([item]), "", (item,))
    if item and variable.seat and term.is_state:
        return Clause(variable.seat, "mark", Counter([item]), f"as {state}", (item,))
    if item:
        return sentence(
            f"{item} is {state}."
            if term.is_state
            else f"{item} {'gains' if new else 'loses'} the {term.noun}.",
            item,
        )
    if not variable.seat:
        return sentence(f"{words.capital(term.noun)}: {'yes' if new else 'no'}.")
    if term.is_state:
        return Clause(variable.seat, "are", tail=state, mentions=(term.noun,))
    return Clause(
        variable.seat, "gain" if new else "lose", tail=f"the {term.noun}", mentions=(term.noun,)
    )


def _of_a_number(change: Change) -> Clause:
    variable, term, item, old, new = change
    size = words.amount(abs(new - old))
    noun = term.one if abs(new - old) == 1 else term.noun
    if variable.seat:
        thing = f"{size} {noun}"
        if item:
            thing = (
                f"{thing} on {item}"
                if term.board
                else f"{size} {item}"
                if term.is_container
                else f"{size} {item} {noun}"
            )
        if item and not term.board and not term.is_container and term.noun == term.one:
            thing = f"{size} for {item} ({noun})"
        if not item and term.noun in ("points", "score") and new > old:
            return Clause(variable.seat, "score", Counter([size]), "", (size,))
        return Clause(
            variable.seat,
            "gain" if new > old else "lose",
            Counter([thing]),
            "",
            (size, item) if item else (size,),
        )
    if term.board:
        return sentence(f"{item} {'gains' if new > old else 'loses'} {size} {noun}.", item)
    verb = ("rise" if new > old else "fall") + ("s" if term.noun == term.one else "")
    owner = item + ("'" if item.endswith("s") else "'s") if item else "The"
    return sentence(f"{owner} {term.noun} {verb} to {words.amount(new)}.", words.amount(new))


def clauses_for(
    program: Program,
    changes: Sequence[Change],
    mover: int,
    chosen: Collection[int],
    name: Callable[[int], str],
) -> Iterator[Clause]:
    """`chosen` are the numbers that the move chose, which need no telling twice."""
    for it in changes:
        variable, term, item, old, new = it
        if term.is_flag:
            if bool(old) != bool(new):
                yield _of_a_flag(it)
        elif variable.holds_seats and not variable.seat:
            yield from _of_a_seat(it, changes, name)
        elif variable.holds_seats or variable.labels:
            now = (
                name(new) if variable.holds_seats and new else code_in_words(program, variable, new)
            )
            yield _of_a_thing(it, now, mover)
        elif variable.seat:
            if item or variable.seat != mover or new not in chosen or term.noun == "points":
                yield _of_a_number(it)
        # What the bank pays out is told by who gets it.
        elif not (
            item
            and not term.board
            and any(
                one.variable.seat and one.item == item and one.new - one.old == old - new
                for one in changes
            )
        ):
            yield _of_a_number(it)
