"""A plain game that notes what each seat sees, by the table in `docs/rules.md`, and every way that it can go."""

import random
from dataclasses import dataclass
from fractions import Fraction

from balancebook.engines.games.rules import statements as st
from balancebook.kinds.game.setup import definition_of
from balancebook.language.operations import pools
from balancebook.language.operations.filters import likeness
from balancebook.study.questions import open_design, problems_of
from support.whole_games.plain_game import PASS, PlainGame, name_of


class WatchedGame(PlainGame):
    def __init__(self, rules, look_up, pieces, director, seen_by):
        """`seen_by` is for each pile that is hidden."""
        super().__init__(rules, look_up, pieces, director)
        self.seen_by = seen_by
        self.seen = {seat: [] for seat in self.seats}

    def tell(self, event, seers=None, otherwise=None):
        for seat in self.seats:
            if told := event if seers is None or seat in seers else otherwise:
                self.seen[seat].append(told)

    def watchers(self, key):
        if key is None or self.seen_by.get(key[0]) == "nobody":
            return []
        return [key[1]] if self.seen_by.get(key[0]) == "owner" else list(self.seats)

    def contents(self, key):
        return tuple(map(name_of, self.read(key).items()))

    def begin_turn(self, seat):
        super().begin_turn(seat)
        self.tell(("turn", seat))

    def announce(self, choice, taken, place):
        if taken is None and not choice.may_pass:
            return
        is_secret = taken is not None and getattr(choice, "destination", None)
        event = ("chose", place.me, choice.name, PASS if taken is None else name_of(taken))
        self.tell(event, [place.me] if is_secret else None)

    def set(self, key, value):
        before = self.state[key]
        super().set(key, value)
        if self.state[key] != before:
            self.tell(("changed", key, self.state[key]))

    def move(self, what, source, destination):
        keys = [
            next((key for key, it in self.state.items() if it is pile), None)
            for pile in (source, destination)
        ]
        seers = self.watchers(keys[0]) + self.watchers(keys[1])
        for item in self.pool_of(pools.as_pool(what).present()).items():
            self.tell(("moved", *keys, likeness(item)), seers, ("moved", *keys))
        super().move(what, source, destination)

    def statement(self, it, place):
        super().statement(it, place)
        if isinstance(it, st.Show):
            key = self.key_of(it.pile, place)
            seats = [self.seat(one) for one in pools.as_pool(self.value(it.seats, place)).items()]
            self.tell(("shown", key, self.contents(key)), seats)
        elif isinstance(it, st.PassPile):
            self.tell(("passed", it.name, it.direction))
            for key in ((it.name, seat) for seat in self.seats):
                self.tell(("shown", key, self.contents(key)), self.watchers(key))


@dataclass(frozen=True)
class Luck:
    """A roll or a draw."""

    weights: tuple
    place: int

    @property
    def chance(self):
        return Fraction(self.weights[self.place], sum(self.weights))


@dataclass(frozen=True)
class Decision:
    seat: int
    view: tuple  # all that the seat has seen, and then the choice that it faces
    options: tuple  # in words
    place: int

    @property
    def option(self):
        return self.options[self.place]


class Follower:
    """Directs a game along a path of places, and then by `pick`."""

    def __init__(self, path, pick):
        self.path, self.pick, self.steps = path, pick, []

    def next_place(self, count):
        return self.path[len(self.steps)] if len(self.steps) < len(self.path) else self.pick(count)

    def chance(self, game, weights):
        self.steps.append(Luck(tuple(weights), self.next_place(len(weights))))
        return self.steps[-1].place

    def choose(self, game, choice):
        options = tuple(map(name_of, choice.options))
        game.tell(("faces", choice.name, *sorted(options)), [choice.seat])
        view = tuple(game.seen[choice.seat])
        self.steps.append(Decision(choice.seat, view, options, self.next_place(len(options))))
        game.tell(("takes", self.steps[-1].option), [choice.seat])
        return self.steps[-1].place


class Plays:
    """A design's one game. A play is its steps and its ending."""

    def __init__(self, file, seen_by):
        design = open_design(file, None, {})
        assert not design.problems, "\n".join(map(str, problems_of(design)))
        self.spec, look_up = design.analyses["g"].specs[0][1], design.scope.evaluate
        pieces = [it for name in design.scope.components for it, _ in look_up(name).runs]
        self.parts = definition_of(self.spec, design.scope), look_up, pieces
        self.seen_by = seen_by

    def play(self, path, pick):
        director = Follower(path, pick)
        return director.steps, WatchedGame(*self.parts, director, self.seen_by).play()

    def some(self, count):
        rng = random.Random(0)
        return [self.play([], rng.randrange) for _ in range(count)]

    def every(self, most):
        """None if there are more."""
        found, waiting = [], [[]]
        while waiting:
            path = waiting.pop()
            found.append(self.play(path, lambda count: 0))
            steps = found[-1][0]
            for n, step in list(enumerate(steps))[len(path) :]:
                count = len(step.weights if isinstance(step, Luck) else step.options)
                waiting += [[*(it.place for it in steps[:n]), other] for other in range(1, count)]
            if len(found) + len(waiting) > most:
                return None
        return found


def look_alikes(plays, most):
    """Pairs of different histories that end at a choice, and look the same to its player."""
    groups = {}
    for steps, _ in plays:
        for n, step in enumerate(steps):
            if isinstance(step, Decision) and len(step.options) > 1:
                groups.setdefault((step.seat, step.view), {})[tuple(steps[:n])] = None
    pairs = [
        (first, other) for first, *others in map(list, groups.values()) for other in others[:3]
    ]
    return random.Random(0).sample(pairs, min(most, len(pairs)))
