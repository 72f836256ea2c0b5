"""Tell the events that one seat saw, with a line for each move and its result.

`handbook/play/js/game/story/storyteller.js` is its twin.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby

from balancebook.core import words
from balancebook.engines.games.play.naming import code_in_words, player
from balancebook.engines.games.play.narration import Event, Narrator
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import Program, Variable
from balancebook.engines.games.story.clauses import Change, Clause, clauses_for, sentence, series
from balancebook.engines.games.story.lexicon import third_person, with_article
from balancebook.engines.games.story.vocabulary import Transfer, Vocabulary

_MOST_SPELLED_OUT = 12
_SEVERAL = -1
# In place of a piece's name: this, and then the name of the pile whose word for its pieces is used.
_UNSEEN = "\0"


@dataclass
class _Move:
    seat: int = 0  # who chose
    turn: int = 0
    drawer: int = 0  # who drew before anyone chose, or _SEVERAL
    has_passed: bool = False
    clauses: list[Clause] = field(default_factory=list)
    changes: dict[int, tuple[int, int]] = field(default_factory=dict)  # by address: old and new
    numbers: list[int] = field(default_factory=list)  # that were chosen
    arrivals: set[tuple[int, int]] = field(
        default_factory=set
    )  # each pile and kind that was picked


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", text))


class Storyteller:
    """Seat 0 sees everything. Any other is told as "you"."""

    def __init__(self, program: Program, vocabulary: Vocabulary, seat: int = 0) -> None:
        self.program = program
        self.vocabulary = vocabulary
        self.seat = seat
        self._narrator = Narrator(program, seat)
        self._variables = sorted((*program.numbers, *program.piles), key=lambda it: it.address)

    def lines(self, events: Sequence[Event], is_over: bool = False) -> list[str]:
        moves = self._moves(events)
        found = []
        for move in moves:
            # A pass is news only if it was all of a turn.
            if move.has_passed and (
                is_over or move.turn < moves[-1].turn or move.seat != moves[-1].seat
            ):
                same = (it for it in moves if (it.turn, it.seat) == (move.turn, move.seat))
                if next(same) is move and not any(not it.has_passed for it in same):
                    move.clauses.insert(0, Clause(move.seat, "pass"))
            found.append(self._line(move))
        return list(filter(None, found))

    def _moves(self, events: Sequence[Event]) -> list[_Move]:
        moves = [_Move()]
        current = 0
        has_begun = not self.program.sites

        def chosen_by(seat: int, opens: bool) -> _Move:
            last = moves[-1]
            if last.drawer == seat and not last.seat:
                last.seat = seat
            elif opens or last.seat != seat or last.has_passed:
                moves.append(_Move(seat, last.turn))
            return moves[-1]

        def drawn_by(seat: int) -> None:
            """Where no turn has begun, another player's draw is the start of their own move."""
            last = moves[-1]
            if last.seat not in (0, seat):
                moves.append(_Move(turn=last.turn, drawer=seat))
            elif last.drawer not in (0, seat):
                last.drawer = _SEVERAL

        for run in self._narrator.runs(events):
            kind, _, a, b, c, d = run[0]
            if kind == ev.BEGAN_TURN:
                moves.append(_Move(turn=moves[-1].turn + 1))
                current = a
                has_begun = True
            elif kind == ev.CHOSE:
                choice = self.vocabulary.choices[self.program.labels[d]]
                if b == layout.PASS or not choice.is_pick:
                    has_begun = True
                    self._chose(chosen_by(a, choice.opens_a_move), run)
            elif kind == ev.MOVED:
                source, destination = map(self._pile, (a, b))
                way = self.vocabulary.transfers.get(self._pair(a, b))
                owners = [it.seat for it in (source, destination) if it and it.seat]
                if way and way.is_shared and (moves[-1].seat or current not in owners):
                    way = None
                actor = moves[-1].seat or current
                if way and way.is_chosen:
                    actor = current if current in owners else next(iter(owners), actor)
                    chosen_by(actor, way.opens_a_move)
                    has_begun = True
                elif (
                    way and way.verb == "draw" and destination and destination.seat and not current
                ):
                    drawn_by(destination.seat)
                if has_begun:
                    moves[-1].clauses += self._moved(moves[-1], run, actor, way)
            elif kind == ev.CHANGED:
                if has_begun or self.vocabulary.terms[self._at(a).name].is_state:
                    moves[-1].changes[a] = moves[-1].changes.get(a, (c, b))[0], b
            elif has_begun or kind in (ev.SAID, ev.ROLLED, ev.SHOWN, ev.PEEKED):
                if kind == ev.SAID:  # what has changed so far comes before it
                    moves[-1].clauses = self._in_order(moves[-1])
                    moves[-1].changes = {}
                moves[-1].clauses += self._other(run, moves[-1].seat or current)
        return moves

    def _at(self, address: int) -> Variable:
        return self._variables[
            bisect_right(self._variables, address, key=lambda it: it.address) - 1
        ]

    def _pair(self, *addresses: int) -> str:
        return ">".join(self._at(it).name if it else "" for it in addresses)

    def _pile(self, address: int) -> Variable | None:
        """One that is kept off the page is as good as the box."""
        found = self._at(address) if address else None
        return found if found and not self.vocabulary.terms[found.name].is_hidden else None

    def _name(self, seat: int) -> str:
        return "you" if seat == self.seat else player(seat)

    def _whose(self, it: Variable, subject: int = 0) -> str:
        term = self.vocabulary.terms[it.name]
        noun = f"{term.one} {it.item}" if it.item else term.noun
        if not it.seat:
            return noun if it.item else f"the {noun}"
        if it.seat == self.seat:
            return f"your {noun}"
        return f"their {noun}" if it.seat == subject else f"{player(it.seat)}'s {noun}"

    def _value(self, value: int, is_label: int) -> str:
        return (self.program.labels[value] or "nothing") if is_label else words.amount(value)

    def _kind(self, kind: int) -> str:
        return self.program.labels[self.program.kinds[kind]]

    def _things(self, things: Counter[str]) -> str:
        def one(name: str, copies: int) -> str:
            if name.startswith(_UNSEEN):
                noun, nouns = self.vocabulary.terms[name[1:]].pieces
                return with_article(noun) if copies == 1 else f"{copies:,} {nouns}"
            return name if copies == 1 else f"{name} ×{copies:,}"

        return series([one(*it) for it in things.items()])

    def _chose(self, move: _Move, run: list[Event]) -> None:
        _, _, seat, value, is_label, name = run[0]
        choice = self.vocabulary.choices[self.program.labels[name]]
        label = self._value(value, is_label)
        verb, rest = self.vocabulary.actions.get(label, ("", "")) if choice.is_action else ("", "")
        if value == layout.PASS or verb == "pass":
            move.has_passed = not move.clauses and choice.opens_a_move
            return
        things = Counter([self._name(value) if choice.is_seat and not is_label else label])
        if choice.is_seat and not is_label and value == seat:
            things = Counter(["yourself" if seat == self.seat else "themselves"])
        if value == layout.NO_OPTION:
            things = Counter({self._value(*it[3:5]): it[2] for it in run[1:]}) or Counter(
                ["nothing"]
            )
        elif not is_label:
            move.numbers.append(value)
        if verb:
            move.clauses.append(Clause(seat, verb, tail=rest, is_choice=True))
        elif not choice.is_hidden:
            mentions = (player(value),) if choice.is_seat and not is_label else tuple(things)
            is_plain = choice.verb == "choose" and not choice.is_action
            move.clauses.append(
                Clause(seat, choice.verb, things, choice.role, mentions, is_plain, not is_plain)
            )

    def _moved(
        self, move: _Move, run: list[Event], actor: int, way: Transfer | None
    ) -> Iterator[Clause]:
        _, seers, a, b, *_ = run[0]
        is_seen = self._narrator.sees(seers)
        source, to = map(self._pile, (a, b))
        things = Counter[str]()
        for *_, kind, copies in run:
            things[self._kind(kind) if is_seen else _UNSEEN + self._at(b or a).name] += copies
        mentions = tuple(things) if is_seen else ()
        giver, taker = (it.seat if it else 0 for it in (source, to))
        is_following = is_seen and all((a, it[4]) in move.arrivals for it in run)
        if (way and not way.verb) or (
            is_following and taker in (0, actor) and not (way and way.is_chosen)
        ):
            return
        if way and way.verb == "roll" and (taker or actor):
            yield Clause(taker or actor, "roll", things, "", mentions)
        elif way and way.is_chosen and actor:
            move.arrivals |= {(b, it[4]) for it in run if is_seen}
            tail = f"to {self._name(taker)}" if taker not in (0, actor) else ""
            tail = f"from {self._name(giver)}" if giver not in (0, actor) else tail
            yield Clause(actor, way.verb, things, tail, mentions)
        elif b and not to:
            return
        elif giver and taker and giver != taker:
            if giver == actor:
                yield Clause(giver, "give", things, f"to {self._name(taker)}", mentions)
            else:
                yield Clause(taker, "take", things, f"from {self._name(giver)}", mentions)
        elif taker and (way or not giver):
            yield Clause(
                taker, way.verb if way else "take" if source else "gain", things, "", mentions
            )
        elif giver and (not to or self.vocabulary.terms[to.name].is_discard):
            verb = "lose" if giver != actor else "discard" if to else "spend"
            yield Clause(giver, verb, things, "", mentions)
        elif giver and to:
            was_hidden = self.program.memory[a + layout.SEERS] != ev.EVERYONE
            is_laid = is_seen and was_hidden and self.vocabulary.terms[to.name].is_state
            verb, tail = ("reveal", "") if is_laid else ("put", f"in {self._whose(to, giver)}")
            yield Clause(giver, verb, things, tail, mentions)
        elif to and is_seen:
            verb = "goes" if things.total() == 1 else "go"
            told = f"{self._things(things)} {verb} to {self._whose(to)}."
            if way:
                told = f"{self._things(things)} {'is' if things.total() == 1 else 'are'} turned up."
            yield sentence(told, *mentions)

    def _other(self, run: list[Event], actor: int) -> Iterator[Clause]:
        kind, seers, a, b, c, d = run[0]
        if kind == ev.SAID:
            places = [it[5] // ev.FORMS for it in run[1:]]
            told = self._said(self.vocabulary.said[b], run[1:])
            yield Clause(0, "", tail=told, is_said=True, is_a_list=len({*places}) < len(places))
        elif kind == ev.ROLLED:
            faces = tuple(self._value(*it[3:5]) for it in run)
            told = series(faces)
            if told.isdecimal():
                told = f"{'an' if told in ('8', '11', '18') else 'a'} {told}"
            yield (
                Clause(actor, "roll", Counter([told]), "", faces)
                if actor
                else sentence(f"The dice show {told}.", *faces)
            )
        elif kind in (ev.SHOWN, ev.PEEKED):
            shown = run[1:] if kind == ev.SHOWN else run
            things = Counter[str]()
            for *_, piece, copies in shown:
                things[self._kind(piece)] += copies
            pile = self._at(a)
            seats = [
                n + 1 for n in range(self.program.seats) if seers >> n & 1 and n + 1 != pile.seat
            ]
            who = (
                series(list(map(self._name, seats)))
                if len(seats) < max(self.program.seats, 2)
                else "everyone"
            )
            verb = "sees" if who == "everyone" or (len(seats) == 1 and who != "you") else "see"
            held = self._things(things) or "nothing"
            if seats:
                yield sentence(
                    f"{words.capital(who)} {verb} {held} in {self._whose(pile)}.",
                    *things,
                )
        elif kind == ev.PASSED:
            noun = self.vocabulary.terms[self.program.labels[d]].noun
            yield sentence(f"Everyone passes their {noun} to the {'left' if b > 0 else 'right'}.")
        elif kind == ev.SHUFFLED and (shuffled := self._pile(b)):
            yield sentence(f"Shuffled: {self._whose(shuffled)}.")
        elif kind == ev.RESPONDED:
            owner = "Your" if a == self.seat else f"{player(a)}'s"
            yield sentence(f"{owner} {self._value(b, c)} takes effect.", self._value(b, c))
        elif kind == ev.MARKED and d != layout.NO_OPTION:
            yield from self._marked(a, self._kind(b), d, c)
        elif kind == ev.LOST:
            yield sentence("More happens than can be listed.")

    def _said(self, prose: tuple[str, ...], quoted: list[Event]) -> str:
        parts = [Counter[str]() for _ in prose]
        for _, _, size, value, is_label, name in quoted:
            place, form = divmod(name, ev.FORMS)
            if form == ev.A_FRACTION:
                parts[place][words.amount(Fraction(value, size))] += 1
            elif form == ev.A_SEAT:
                parts[place][player(value) if value else "nobody"] += size
            else:
                parts[place][self._value(value, is_label)] += size
        filled = [
            series(list(it.elements())) if it.total() <= _MOST_SPELLED_OUT else self._things(+it)
            for it in parts[:-1]
        ]
        told = "".join(
            a + b for a, b in zip(prose, [*(it or "nothing" for it in filled), ""], strict=True)
        )
        return told + "." * bool(re.search("[A-Za-z0-9]$", told))

    def _marked(self, address: int, piece: str, old: int, new: int) -> Iterator[Clause]:
        mark = self._narrator.mark_at(address)
        term = self.vocabulary.terms[mark.name]
        now = code_in_words(self.program, mark, new)
        if term.is_hidden or term.is_bookkeeping or (term.is_flag and not new):
            return
        if term.place and new:
            told = f"{piece} moves to {now}."
        elif term.is_state:
            told = f"{piece} is {term.noun}."
        elif mark.labels or mark.holds_seats:
            told = f"{piece}'s {term.noun} is now {now}."
        else:
            noun = term.one if abs(new - old) == 1 else term.noun
            told = f"{piece} {'gains' if new > old else 'loses'} {abs(new - old):,} {noun}."
        yield sentence(told, piece, now)

    def _in_order(self, move: _Move) -> list[Clause]:
        """With its changes. The mover's own go before any closing sentences about the table."""
        changed = []
        for address, (old, new) in move.changes.items():
            variable = self._at(address)
            term = self.vocabulary.terms[variable.name]
            if old != new and not term.is_hidden and not term.is_bookkeeping:
                place = address - variable.address
                item = self.program.labels[variable.items[place]] if variable.items else ""
                changed.append(
                    Change(variable, term, term.items[place] if term.items else item, old, new)
                )
        found = list(clauses_for(self.program, changed, move.seat, move.numbers, self._name))
        own = [it for it in found if it.verb and it.seat == move.seat]
        others = [it for it in found if not it.verb or it.seat != move.seat]
        split = max((n for n, it in enumerate(move.clauses, 1) if it.verb or it.is_said), default=0)
        return [*move.clauses[:split], *own, *move.clauses[split:], *others]

    def _line(self, move: _Move) -> str:
        clauses = self._in_order(move)
        said = " ".join(it.tail for it in clauses if it.is_said and not it.is_a_list)
        kept: list[Clause] = []
        for place, it in enumerate(clauses):
            later = clauses[place + 1 :]
            is_told = bool(said) and (not it.seat or _has_word(said, player(it.seat)))
            if is_told and it.mentions and all(_has_word(said, word) for word in it.mentions):
                continue
            # Two pieces may have one name. So a draw, or a second choice of it, does not tell this one.
            named = {
                word
                for one in later
                if not one.is_choice and one.verb != "draw"
                for word in one.mentions
            } - {word for one in later if one.is_an_act for word in one.mentions}
            is_repeated = (
                {*it.mentions} <= named
                if it.mentions
                else any(one.verb == it.verb for one in later)
            )
            if it.is_choice and (is_repeated or (is_told and not it.mentions)):
                continue
            if (
                kept
                and it.things
                and (kept[-1].seat, kept[-1].verb, kept[-1].tail) == (it.seat, it.verb, it.tail)
            ):
                kept[-1].things += it.things
            else:
                kept.append(it)
        # A `say` uses the player's name, so the rest of its line does too.
        you = 0 if _has_word(said, player(self.seat)) else self.seat
        sentences = []
        for seat, own in groupby(kept, lambda it: it.seat if it.verb else 0):
            if not seat:
                sentences += [it.tail for it in own]
                continue
            phrases = [
                " ".join(
                    filter(
                        None,
                        [
                            it.verb if seat == you else third_person(it.verb),
                            self._things(it.things),
                            it.tail,
                        ],
                    )
                )
                for it in own
            ]
            told = ", and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
            sentences.append(f"{'You' if seat == you else player(seat)} {told}.")
        return " ".join(sentences)
