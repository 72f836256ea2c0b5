"""Dots and Squares written from the manual, for reading and not for speed.

A square is (row, column). A line is ("across" or "down", row, column) of the dot it starts at.
"""

import copy
import math
from dataclasses import dataclass
from fractions import Fraction

MASK = 2**64 - 1


def sides_of(square):
    row, column = square
    return [
        ("across", row, column),
        ("across", row + 1, column),
        ("down", row, column),
        ("down", row, column + 1),
    ]


@dataclass
class Token:
    power_up: object
    holder: int | None = None
    counting: int = 0
    is_held: bool = False
    fired: int = 0


class PlainGame:
    def __init__(self, rules, worth, power_ups, luck=0, step=Fraction(1)):
        self.rules, self.worth, self.luck, self.step = rules, worth, luck, step
        self.tokens = {square: Token(power_up) for square, power_up in power_ups.items()}
        self.lines = sorted({line for square in worth for line in sides_of(square)})
        self.drawn = {}  # line: (who, when, whether it captured)
        self.owned = {}  # square: (who, when)
        self.scores, self.extra, self.skips = ([0] * rules.seats for _ in range(3))
        self.mover, self.moves, self.turn = 0, 0, 1

    def copy(self):
        return copy.deepcopy(
            self, {id(it): it for it in (self.rules, self.worth, self.lines, *self.rules.power_ups)}
        )

    def is_closed(self, square):
        return all(line in self.drawn for line in sides_of(square))

    def beside(self, line):
        way, row, column = line
        before = (row - 1, column) if way == "across" else (row, column - 1)
        return [square for square in (before, (row, column)) if square in self.worth]

    def captures(self, line):
        return [
            s
            for s in self.beside(line)
            if all(it in self.drawn or it == line for it in sides_of(s))
        ]

    def is_finished(self):
        return len(self.drawn) == len(self.lines)

    def is_over(self):
        return self.is_finished() or self.moves >= (self.rules.move_cap or 5 * len(self.lines))

    def legal(self):
        lines = [line for line in self.lines if line not in self.drawn]
        return (
            self.rules.must_capture and [line for line in lines if self.captures(line)]
        ) or lines

    def draw(self, line):
        assert line in self.legal()
        self.moves += 1
        taken = self.captures(line)
        self.drawn[line] = (self.mover, self.moves, bool(taken))
        for square in taken:
            self.give(square, self.mover)
        for square in taken:
            if square in self.tokens:
                self.pick_up(square)
        if taken:
            return
        if self.extra[self.mover]:
            self.extra[self.mover] -= 1
        else:
            self.next_turn()

    def give(self, square, seat):
        if square in self.owned:
            self.scores[self.owned.pop(square)[0]] -= self.worth[square]
            if square in self.tokens and self.tokens[square].is_held:
                self.use_up(square)
        if seat is not None:
            self.owned[square] = (seat, self.moves)
            self.scores[seat] += self.worth[square]

    def use_up(self, square):
        power_up = self.tokens.pop(square).power_up
        if power_up.permanent:
            self.tokens[square] = Token(power_up)

    def pick_up(self, square):
        token = self.tokens[square]
        power_up = token.power_up
        if power_up.when == "countdown":
            if power_up.permanent or not token.counting:
                token.holder, token.counting = self.mover, power_up.countdown
        elif power_up.when == "held" and self.owned.get(square, [None])[0] == self.mover:
            token.holder, token.is_held = self.mover, True
        else:
            self.use_up(square)
            if power_up.when == "now":
                self.fire(square, power_up, self.mover)

    def next_turn(self):
        self.turn += 1
        self.mover = (self.mover + 1) % self.rules.seats
        while self.skips[self.mover]:
            self.skips[self.mover] -= 1
            self.mover = (self.mover + 1) % self.rules.seats
        for square in sorted(self.worth):
            token = self.tokens.get(square)
            if token and token.counting:
                token.counting -= 1
                if not token.counting:
                    self.use_up(square)
                    self.fire(square, token.power_up, token.holder)
            elif token and not token.is_held and 0 < token.power_up.vanishes_after < self.turn:
                del self.tokens[square]
        for square in sorted(self.worth):
            token = self.tokens.get(square)
            if token and token.is_held and token.holder == self.mover:
                token.fired += 1
                if token.fired == token.power_up.lasts:
                    self.use_up(square)
                self.fire(square, token.power_up, token.holder)

    def fire(self, square, power_up, holder):
        effects = power_up.effects
        effect = effects[self.below(len(effects))] if len(effects) > 1 else effects[0]
        everyone = [(holder + n) % self.rules.seats for n in range(self.rules.seats)]
        neighbours = {self.owned[s][0] for s in self.owned if math.dist(s, square) == 1}
        seats = {
            "capturer": everyone[:1],
            "opponents": everyone[1:],
            "everyone": everyone,
            "neighbours": [seat for seat in everyone if seat in neighbours],
        }[effect.affects]
        if effect.does == "clear":
            self.clear(square, effect.amount, seats)
        elif effect.does == "undo":
            for _ in range(int(effect.amount)):
                loose = {
                    line: when
                    for line, (who, when, captured) in self.drawn.items()
                    if who in seats
                    and not captured
                    and not any(map(self.is_closed, self.beside(line)))
                }
                self.drawn.pop(self.pick(loose, effect), None)
        else:
            for seat in seats:
                self.affect(seat, effect)

    def affect(self, seat, effect):
        if effect.does == "give_turns":
            self.extra[seat] += effect.amount
        elif effect.does == "cost_turns":
            self.skips[seat] += effect.amount
        elif effect.does in ("give_squares", "remove_squares"):
            is_gift = effect.does == "give_squares"
            for _ in range(int(effect.amount)):
                squares = {
                    s: when for s, (who, when) in self.owned.items() if (who != seat) == is_gift
                }
                if squares:
                    self.give(self.pick(squares, effect), seat if is_gift else None)
        elif self.rules.win_by == "points":
            score, amount = self.scores[seat], effect.amount
            if effect.does in ("add", "subtract"):
                score += amount if effect.does == "add" else -amount
            else:
                score = score * amount if effect.does == "multiply" else score / amount
            self.scores[seat] = max(-(10**9), min(score // self.step * self.step, 10**9))

    def clear(self, centre, radius, seats):
        near = [
            s for s in self.worth if max(abs(s[0] - centre[0]), abs(s[1] - centre[1])) <= radius
        ]
        closed = {square for square in self.worth if self.is_closed(square)}
        hit = [
            s for s in near if s in closed and (s not in self.owned or self.owned[s][0] in seats)
        ]
        kept = {line for square in closed.difference(hit) for line in sides_of(square)}
        for square in hit:
            self.give(square, None)
        for square in near:
            for line in set(sides_of(square)).intersection(self.drawn) - kept:
                if square in hit or self.drawn[line][0] in seats:
                    del self.drawn[line]

    def pick(self, times, effect):
        if not effect.at_random:
            return max(times, key=lambda it: (times[it], it), default=None)
        chosen = None
        for seen, candidate in enumerate(sorted(times), 1):
            chosen = chosen if self.below(seen) else candidate
        return chosen

    def below(self, count):
        """SplitMix64, so that both engines meet the same luck."""
        self.luck = mixed = (self.luck + 0x9E3779B97F4A7C15) & MASK
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & MASK
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & MASK
        return ((mixed ^ mixed >> 31) >> 32) * count >> 32


def best_lead(game, known):
    """The first seat's final lead under best play, by trying everything."""
    if game.is_over():
        return game.scores[0] - game.scores[1] if game.is_finished() else 0
    # Who drew a line, and when, is left out, so this cannot judge `undo` or a picky `clear`.
    owners = sorted((square, who) for square, (who, _) in game.owned.items())
    tokens = [(s, t.holder, t.counting, t.is_held, t.fired) for s, t in sorted(game.tokens.items())]
    key = repr(
        (
            sorted(game.drawn),
            owners,
            tokens,
            game.scores,
            game.extra,
            game.skips,
            game.mover,
            game.moves,
        )
    )
    if key not in known:
        leads = []
        for line in game.legal():
            after = game.copy()
            after.draw(line)
            leads.append(best_lead(after, known))
        known[key] = min(leads) if game.mover else max(leads)
    return known[key]
