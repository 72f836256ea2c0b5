"""Go through every way that a game can be played, on the plain interpreter."""

from collections import Counter
from fractions import Fraction

from balancebook.kinds.game.setup import definition_of
from balancebook.study.questions import open_design, problems_of
from support.whole_games.plain_game import PlainGame


class Enough(Exception):
    pass


def plain_game_of(designer, text):
    """The program, and a function that sets the same game up for the plain interpreter."""
    design = open_design(designer.write(text), None, {})
    assert not design.problems, "\n".join(map(str, problems_of(design)))
    spec, look_up = design.analyses["it"].specs[0][1], design.scope.evaluate
    rules = definition_of(spec, design.scope)
    pieces = [it for name in design.scope.components for it, _ in look_up(name).runs]
    return spec.program, lambda director: PlainGame(rules, look_up, pieces, director)


class Replay:
    """Follows a path, and then takes the first branch each time, noting the others."""

    def __init__(self, bot, path, most_plays):
        self.most_plays = most_plays
        self.bot, self.path, self.taken = bot, path, []
        self.likelihood, self.others = Fraction(1), []

    def chance(self, game, weights):
        if len(self.taken) < len(self.path):
            place = self.path[len(self.taken)]
        else:
            place = 0
            self.others += [[*self.taken, other] for other in range(1, len(weights))]
        if len(self.others) > self.most_plays:
            raise Enough
        self.taken.append(place)
        self.likelihood *= Fraction(weights[place], sum(weights))
        return place

    def choose(self, game, choice):
        place = None if self.bot == "random" else choice.preferred(self.bot)
        return self.chance(game, [1] * len(choice.options)) if place is None else place


def enumerated(set_up, bot, most_plays=150):
    """The figures, from every way that the game can go."""
    figures, waiting, plays = Counter(), [[]], 0
    while waiting:
        director = Replay(bot, waiting.pop(), most_plays)
        ending = set_up(director).play()
        waiting += director.others
        plays += 1
        if plays + len(waiting) > most_plays:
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


class _Fork(Exception):
    """Play has come to the end of its path: the seat that is to choose or 0, and the branches' weights."""


class _Prefix:
    def __init__(self, path):
        self.steps = iter(path)

    def chance(self, game, weights, seat=0):
        if (step := next(self.steps, None)) is None:
            raise _Fork(seat, weights)
        return step

    def choose(self, game, choice):
        return self.chance(game, [1] * len(choice.options), choice.seat)


def best_value(set_up, aim, path=()):
    """The first seat's score or lead, by expectiminimax. Any second seat wants it low."""
    try:
        ending = set_up(_Prefix(path)).play()
    except _Fork as fork:
        seat, weights = fork.args
        values = [best_value(set_up, aim, (*path, n)) for n in range(len(weights))]
        if seat:
            return max(values) if seat == 1 else min(values)
        return sum(it * n for it, n in zip(values, weights, strict=True)) / sum(weights)
    return Fraction(ending.scores[0] if aim == "score" else ending.leads[0])
