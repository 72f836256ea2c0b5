"""The compiled game and the plain interpreter agree on generated rules, move for move and in their figures."""

import os
import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest

from balancebook.core import words
from balancebook.core.errors import DesignError
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.narration import Narrator, pieces_in_words
from balancebook.engines.games.play.player import Seating
from balancebook.engines.games.program import instructions as i
from balancebook.kinds.game.setup import definition_of
from balancebook.language.objects import Piece, Pool
from balancebook.study.questions import open_design, problems_of
from support.game_writer import GameWriter
from support.plain_game import PlainGame

CASES = int(os.environ.get("BALANCEBOOK_CASES", 24))
FIRST = int(os.environ.get("BALANCEBOOK_FIRST_CASE", 0))
PLAYS, MOST_MOVES, MOST_OPTIONS, MOST_PLAYS = 3, 150, 200, 150


class Enough(Exception):
    pass


def opened(designer, text):
    """The program, and a function that sets the same game up for the plain interpreter."""
    design = open_design(designer.write(text), None, {})
    assert not design.problems, "\n".join(map(str, problems_of(design)))
    spec, look_up = design.analyses["it"].specs[0][1], design.scope.evaluate
    rules = definition_of(spec, design.scope)
    pieces = [it for name in design.scope.components for it, _ in look_up(name).runs]
    return spec.program, lambda director: PlainGame(rules, look_up, pieces, director)


def in_words(item):
    if isinstance(item, Pool):
        return pieces_in_words(Counter({in_words(it): n for it, n in item.present()}))
    if isinstance(item, Piece):
        return f"Twin ({item.fields['suit']})" if item.label == "Twin" else item.label
    return words.label(item)


def fractions(cells):
    return [Fraction(int(top), int(bottom)) for top, bottom in cells]


class Lockstep:
    """Directs the plain game, and makes each of its moves in a match too."""

    def __init__(self, program, seed):
        self.program, self.rng, self.moves = program, random.Random(seed), 0
        seating = Seating(Image(program), ["planned"] * program.seats, 10_000)
        self.match = Match(seating, seed, is_scripted=True)

    @property
    def at(self):
        return self.program.locations[self.match.memory[i.PC]]

    def compare(self, game, status):
        if self.match.status == i.FAULTED:
            pytest.fail(str(self.match.fault()))
        places = f"at `{self.at.text}`, and plainly at `{game.at.text}`"
        assert self.match.status == status, places
        expected = {}
        for name, seat in game.state:
            held = game.read((name, seat))
            is_list = isinstance(held, Pool) and held.ordered
            expected[seat, name] = (
                ", ".join(map(in_words, held.items())) if is_list else in_words(held)
            )
        position = Narrator(self.program).position(self.match.memory)
        assert {(seat, name): held for seat, name, held in position} == expected, places
        self.moves += 1
        if self.moves > MOST_MOVES:
            raise Enough

    def take(self, place=-1):
        """First spoil every scratch cell that a position leaves out, as restoring one would."""
        m, code = self.match.memory, self.program.code
        if self.match.status == i.AT_CHOICE:
            m[i.PC] = code[m[i.PC]][4]
        live, scratch = code[m[i.PC]][5], slice(self.program.declared[1], m[i.STACK])
        before, m[scratch] = m[: m[i.STACK]].copy(), 1
        for start, size in m[live + 1 :][: 2 * m[live]].reshape(-1, 2):
            m[start : start + size] = before[start : start + size]
        self.match.take(place)

    def choose(self, game, choice):
        self.compare(game, i.AT_CHOICE)
        match = self.match
        assert (match.seat, match.site.name) == (choice.seat, choice.name)
        assert [it.removeprefix("Player ") for it in match.options()] == list(
            map(in_words, choice.options)
        )
        if len(choice.options) > MOST_OPTIONS:
            raise Enough
        if self.rng.random() < 0.5:
            try:
                place = choice.preferred("planned")
            except DesignError:
                self.take()
                raise
            if place is not None:
                self.take()
                return place
        self.take(place := self.rng.randrange(len(choice.options)))
        return place

    def chance(self, game, weights):
        self.compare(game, i.AT_CHANCE)
        m = self.match.memory
        op, _, table, offset, outcomes, _ = self.program.code[m[i.PC]]
        counts = (
            [1] * m[outcomes]
            if op == i.ROLL
            else m[table + m[offset] + 1 :][: m[outcomes]].tolist()
        )
        assert [Fraction(it, sum(counts)) for it in counts if it] == [
            Fraction(it, sum(weights)) for it in weights
        ]
        self.take(place := self.rng.randrange(len(weights)))
        return place

    def expect_a_fault(self, game):
        # A statement may roll its other dice before it meets the fault.
        at = self.at
        while self.match.status == i.AT_CHANCE and self.at is at:
            self.match.take(0)
        assert self.match.status == i.FAULTED, game.at.text

    def play(self, game):
        try:
            ending = game.play()
        except DesignError:
            self.expect_a_fault(game)
            return
        self.compare(game, i.OVER)
        row, asks = self.match.ending, i.SEAT_CELLS + self.program.seats * i.SEAT_WIDTH
        seats = row[i.SEAT_CELLS : asks].reshape(-1, i.SEAT_WIDTH)
        assert fractions(seats[:, i.SCORE : i.SCORE + 2]) == ending.scores
        assert fractions(seats[:, i.LEAD : i.LEAD + 2]) == ending.leads
        assert (seats[:, i.PLACE] == 0).tolist() == ending.is_first
        assert (row[i.WINNERS], self.match.memory[i.LENGTH]) == (ending.winners, ending.length)
        assert fractions(row[asks : self.program.ending_width].reshape(-1, 2)) == list(
            ending.asks.values()
        )


@pytest.mark.parametrize("case", range(FIRST, FIRST + CASES))
def test_every_move_is_the_same(designer, case):
    program, set_up = opened(designer, GameWriter(case).design())
    for seed in range(PLAYS):
        director = Lockstep(program, seed)
        with suppress(Enough):
            director.play(set_up(director))


class Replay:
    """Follows a path, and then takes the first branch each time, noting the others."""

    def __init__(self, bot, path):
        self.bot, self.path, self.taken = bot, path, []
        self.likelihood, self.others = Fraction(1), []

    def chance(self, game, weights):
        if len(self.taken) < len(self.path):
            place = self.path[len(self.taken)]
        else:
            place = 0
            self.others += [[*self.taken, other] for other in range(1, len(weights))]
        if len(self.others) > MOST_PLAYS:
            raise Enough
        self.taken.append(place)
        self.likelihood *= Fraction(weights[place], sum(weights))
        return place

    def choose(self, game, choice):
        place = None if self.bot == "random" else choice.preferred(self.bot)
        return self.chance(game, [1] * len(choice.options)) if place is None else place


def enumerated(set_up, bot):
    """The figures, from every way that the game can go."""
    figures, waiting, plays = Counter(), [[]], 0
    while waiting:
        director = Replay(bot, waiting.pop())
        ending = set_up(director).play()
        waiting += director.others
        plays += 1
        if plays + len(waiting) > MOST_PLAYS:
            raise Enough
        found = {
            f"win(bot='{bot}', seat=1)": ending.is_first[0] and ending.winners == 1,
            f"share(bot='{bot}', seat=1)": Fraction(ending.is_first[0], ending.winners or 1),
            f"draw(bot='{bot}')": ending.winners > 1,
            f"score(bot='{bot}', seat={len(ending.scores)})": ending.scores[-1],
            f"lead(bot='{bot}', seat=1)": ending.leads[0],
            f"game_length(bot='{bot}')": ending.length,
            **{f"{name}(bot='{bot}')": value for name, value in ending.asks.items()},
        }
        for name, value in found.items():
            figures[f"it.{name}"] += director.likelihood * value
    if bot == "random" and plays < 8:
        raise Enough
    return figures


@pytest.mark.parametrize("case", range(FIRST, FIRST + max(CASES // 12, 1)))
def test_exact_figures_are_those_of_every_play(designer, case):
    """Positions that are wrongly taken for one another would change these."""
    for attempt in range(100):
        text = GameWriter(f"{case} {attempt}", statements=6).design()
        _, set_up = opened(designer, text)
        with suppress(Enough, DesignError):
            expected = {**enumerated(set_up, "random"), **enumerated(set_up, "planned")}
            break
    found = designer.exact(text, *expected, "--jobs=1")
    assert dict(zip(expected, map(Fraction, found), strict=True)) == expected
