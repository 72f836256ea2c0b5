"""The compiled game and the plain interpreter agree on generated rules, move for move and in their figures."""

import os
import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest

from balancebook.core import words
from balancebook.core.errors import DesignError
from balancebook.engines.games.bots.simple import simple_bots
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.naming import pieces_in_words
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.play.seating import Seating
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.language.objects import Piece, Pool
from support.whole_games.enumeration import Enough, enumerated, plain_game_of
from support.whole_games.game_writer import GameWriter

CASES = int(os.environ.get("BALANCEBOOK_CASES", 24))
FIRST = int(os.environ.get("BALANCEBOOK_FIRST_CASE", 0))
PLAYS, MOST_MOVES, MOST_OPTIONS = 3, 150, 200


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
        seating = Seating(Image(program), [simple_bots(program)["planned"]] * program.seats, 10_000)
        self.match = Match(seating, seed, is_scripted=True)

    @property
    def at(self):
        return self.program.locations[self.match.memory[r.PC]]

    def compare(self, game, status):
        if self.match.status == r.FAULTED:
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
        if self.match.status == r.AT_CHOICE:
            m[r.PC] = code[m[r.PC]][4]
        live, scratch = code[m[r.PC]][5], slice(self.program.declared[1], m[r.STACK])
        before, m[scratch] = m[: m[r.STACK]].copy(), 1
        for start, size in m[live + 1 :][: 2 * m[live]].reshape(-1, 2):
            cells = start + np.arange(size)
            if size < 0:
                used = np.arange(before[start + layout.RUN_COUNT]) + layout.COUNTS
                cells = start + np.r_[: layout.COUNTS, used, used - size]
            m[cells] = before[cells]
        self.match.take(place)

    def choose(self, game, choice):
        self.compare(game, r.AT_CHOICE)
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
        self.compare(game, r.AT_CHANCE)
        m = self.match.memory
        op, _, table, offset, outcomes, _ = self.program.code[m[r.PC]]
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
        while self.match.status == r.AT_CHANCE and self.at is at:
            self.match.take(0)
        assert self.match.status == r.FAULTED, game.at.text

    def play(self, game):
        try:
            ending = game.play()
        except DesignError:
            self.expect_a_fault(game)
            return
        self.compare(game, r.OVER)
        row, asks = self.match.ending, layout.SEAT_CELLS + self.program.seats * layout.SEAT_WIDTH
        seats = row[layout.SEAT_CELLS : asks].reshape(-1, layout.SEAT_WIDTH)
        assert fractions(seats[:, layout.SCORE : layout.SCORE + 2]) == ending.scores
        assert fractions(seats[:, layout.LEAD : layout.LEAD + 2]) == ending.leads
        assert (seats[:, layout.PLACE] == 0).tolist() == ending.is_first
        assert (row[layout.WINNERS], self.match.memory[r.LENGTH]) == (ending.winners, ending.length)
        assert fractions(row[asks : self.program.ending_width].reshape(-1, 2)) == list(
            ending.asks.values()
        )


@pytest.mark.parametrize("case", range(FIRST, FIRST + CASES))
def test_every_move_is_the_same(designer, case):
    program, set_up = plain_game_of(designer, GameWriter(case).design())
    for seed in range(PLAYS):
        director = Lockstep(program, seed)
        with suppress(Enough):
            director.play(set_up(director))


@pytest.mark.parametrize("case", range(FIRST, FIRST + max(CASES // 12, 1)))
def test_exact_figures_are_those_of_every_play(designer, case):
    """Positions that are wrongly taken for one another would change these."""
    for attempt in range(100):
        text = GameWriter(f"{case} {attempt}", statements=6).design()
        _, set_up = plain_game_of(designer, text)
        with suppress(Enough, DesignError):
            expected = {**enumerated(set_up, "random"), **enumerated(set_up, "planned")}
            break
    found = designer.exact(text, *expected, "--jobs=1")
    assert dict(zip(expected, map(Fraction, found), strict=True)) == expected
