"""Play a game's rules straight from their statements. It shares no code with the compiler or the machine.

A `director` settles what the rules leave open. Its `choose(game, choice)` and `chance(game, weights)` each
return a place in a list. A mistake in play is raised as a DesignError.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product

from balancebook.core.errors import refuse
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import KeyExpression, Pile
from balancebook.language import syntax
from balancebook.language.dice import Again
from balancebook.language.evaluator import Evaluator
from balancebook.language.objects import Piece, Pool, exact, whole
from balancebook.language.operations import arithmetic, pools
from balancebook.language.operations.filters import likeness

PASS = "Pass"


class Stop(Exception):
    pass


class Next(Exception):
    pass


class Over(Exception):
    pass


@dataclass
class Choice:
    seat: int
    name: str
    options: list  # each is PASS, a label, a number, a piece, or a pool of them
    preferred: Callable  # given a strategy's name: the place of its option, or None for at random


@dataclass
class Ending:
    scores: list  # of each seat's side
    leads: list
    is_first: list
    winners: int  # how many sides share first place
    length: int
    asks: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Place:
    """Where a statement runs: as whom, and with which scratch names."""

    me: int | None = None
    scratch: dict = field(default_factory=dict)

    def given(self, name, value):
        return replace(self, scratch={**self.scratch, name: value})


def name_of(item):
    return item.label if isinstance(item, Piece) else str(item)


def stored(value):
    if isinstance(value, Pool):
        return replace(value, origin=object())
    if isinstance(value, Piece | str):
        return value
    if abs(whole(value)) >= 2**53:
        raise refuse("a number is too large")
    return value


class Expressions(Evaluator):
    def __init__(self, game, place):
        super().__init__(self.named)
        self.game, self.place = game, place

    def named(self, name):
        game, me = self.game, self.place.me
        if name in self.place.scratch:
            return self.place.scratch[name]
        if name in game.rules.declared:
            return game.read(game.key(name, me))
        if name in ("me", "left", "right"):
            return Fraction(game.wrapped(me + {"me": 0, "left": 1, "right": -1}[name]))
        if name in ("everyone", "others"):
            seats = [it for it in game.seats if name == "everyone" or it != me]
            return replace(Pool.listing(map(Fraction, seats)), origin=(name, me))
        return Fraction(len(game.seats)) if name == "players" else game.look_up(name)

    def evaluate(self, node):
        called = syntax.called(node)
        if rule := self.game.rules.rules.get(called):
            given = dict(zip(rule.parameters, map(self.evaluate, node.arguments), strict=True))
            return Expressions(self.game, Place(self.place.me, given)).evaluate(rule.formula)
        if called == "seat":
            return Fraction(self.game.wrapped(whole(self.evaluate(node.arguments[0]))))
        if called == "roll":
            return self.roll(*node.arguments)
        if called in ("highest", "lowest"):
            pool, kept = map(self.evaluate, node.arguments)
            return getattr(pools, called)(self.game.pool_of(pools.as_pool(pool).present()), kept)
        if isinstance(node, syntax.Field):
            return self.field(self.evaluate(node.owner), node.name)
        if isinstance(node, syntax.Span):
            first, last, step = (whole(self.evaluate(it)) for it in syntax.children(node))
            return Pool.listing(map(Fraction, range(first, last + 1, step)))
        return super().evaluate(node)

    def field(self, owner, name):
        game = self.game
        if isinstance(owner, Pool) and game.rules.pile(name):
            return game.joined(owner, name)
        if isinstance(owner, Pool):
            return pools.each(lambda it: self.field(it, name), owner)
        if isinstance(owner, Piece):
            return owner.fields.get(name, Fraction(0))
        if name == "won":
            return Fraction(game.ending.winners == 1 and game.ending.is_first[game.seat(owner) - 1])
        if name in game.rules.declared:
            return game.read((name, game.seat(owner)))
        return owner if name == "value" else Fraction(0)

    def roll(self, die, count=None):
        faces = None if syntax.called(die) == "trial" else self.evaluate(die)

        def once():
            if faces is None:
                return [self.evaluate(die.arguments[0])]
            if not isinstance(faces, Again):
                return [self.game.at_random(faces.present())]
            every, extra = (
                [*faces.present(), *faces.extra.present()],
                [likeness(it) for it, _ in faces.extra.present()],
            )
            found = [self.game.at_random(every)]
            while likeness(found[-1]) in extra and (
                faces.limit is None or len(found) <= faces.limit
            ):
                found.append(self.game.at_random(every))
            return found

        if count is None and not isinstance(faces, Again):
            return once()[0]
        dice = 1 if count is None else pools.how_many_drawn(self.evaluate(count))
        if faces is not None and not faces.size:
            raise refuse("there is nothing to roll")
        return self.game.pool_of((face, 1) for _ in range(dice) for face in once())


class PlainGame:
    def __init__(self, rules, look_up, pieces, director):
        """`pieces` are those of every component, in order."""
        self.rules, self.look_up, self.director = rules, look_up, director
        self.seats = range(1, rules.players + 1)
        self.order = list(dict.fromkeys(map(likeness, pieces)))
        self.by_name = {it.label: it for it in reversed(pieces)}
        self.examples, self.state = {}, {}
        self.turns = self.choices = self.depth = 0
        self.victor, self.ending, self.at = None, None, rules.main.at
        for name, declared in rules.declared.items():
            for seat in self.seats if declared.is_personal else [0]:
                if isinstance(start := declared.start, Pile):
                    self.state[name, seat] = self.counted(start.holds.present())
                else:
                    self.state[name, seat] = start if isinstance(start, int) else list(start)

    def counted(self, runs):
        found = Counter()
        for item, copies in runs:
            self.examples.setdefault(likeness(item), item)
            found[likeness(item)] += copies
        return found

    def pool_of(self, runs):
        """Alike pieces together, in their components' order, and then numbers from the lowest."""
        counts = +self.counted(runs)
        numbers = sorted(it for it in counts if isinstance(it, Fraction))
        pieces = [it for it in self.order if it in counts]
        groups = [it for it in counts if it not in numbers + pieces]
        runs = [(self.examples[it], counts[it]) for it in pieces + groups]
        return Pool((*runs, *((it, counts[it]) for it in numbers)))

    def joined(self, seats, name):
        runs = [run for it in seats.items() for run in self.read((name, self.seat(it))).runs]
        return Pool(tuple(runs), origin=(name, *seats.items()))

    def at_random(self, runs):
        if not (runs := self.pool_of(runs).runs):
            raise refuse("there is nothing to take")
        return runs[self.director.chance(self, [copies for _, copies in runs])][0]

    def wrapped(self, number):
        return (number - 1) % len(self.seats) + 1

    def seat(self, value):
        if whole(value) not in self.seats:
            raise refuse("there is no such seat")
        return whole(value)

    def key(self, name, me):
        return name, me if self.rules.declared[name].is_personal else 0

    def read(self, key):
        held = self.state[key]
        if isinstance(held, Counter):
            return replace(
                self.pool_of((self.examples[it], n) for it, n in held.items()), origin=key
            )
        if isinstance(held, list):
            return replace(Pool.listing(map(Fraction, held)), origin=key)
        return Fraction(held)

    def value(self, node, place):
        return Expressions(self, place).evaluate(node)

    def holds(self, node, place):
        return node is None or bool(arithmetic.truth(pools.face_of(self.value(node, place))))

    def key_of(self, node, place):
        if isinstance(node, syntax.Field):
            return node.name, self.seat(self.value(node.owner, place))
        return self.key(node.name, place.me)

    def pile(self, node, place):
        return node and self.state[self.key_of(node, place)]

    def keep(self, name, value, place):
        if name in self.rules.declared:
            self.set(self.key(name, place.me), value)
        else:
            place.scratch[name] = stored(value)

    def set(self, key, value):
        if not isinstance(self.state[key], list):
            self.state[key] = whole(stored(exact(value)))
        elif value.size != len(self.state[key]):
            raise refuse("the list has another length")
        else:
            self.state[key] = [whole(stored(exact(it))) for it in value.items()]

    def play(self):
        with suppress(Stop, Over):
            self.block(self.rules.main.body, Place())
        self.ending = self.ranked()
        for name, ask in self.rules.asks.items():
            self.ending.asks[name] = exact(self.value(ask.tree, Place()))
        return self.ending

    def ranked(self):
        teams, scores = {}, {}
        for seat in self.seats:
            team = self.rules.team and self.value(self.rules.team.tree, Place(seat))
            teams[seat] = seat if team is None else team
            scores[seat] = [exact(self.value(it.tree, Place(seat))) for it in self.rules.scores]
        sides = {
            team: max(scores[it] for it in self.seats if teams[it] == team)
            for team in teams.values()
        }
        if self.victor is None:
            first = [team for team, score in sides.items() if score == max(sides.values())]
        else:
            first = [teams[self.victor]] if self.victor else []
        own = [sides[team][0] for team in teams.values()]
        rivals = [
            max((it[0] for side, it in sides.items() if side != team), default=0)
            for team in teams.values()
        ]
        return Ending(
            own,
            [score - rival for score, rival in zip(own, rivals, strict=True)],
            [team in first for team in teams.values()],
            len(first),
            self.turns if self.rules.has_turns else self.choices,
        )

    def block(self, block, place):
        for statement in block:
            self.at = statement.at
            self.statement(statement, place)

    def statement(self, it, place):
        match it:
            case st.Assign():
                self.assign(it, place)
            case st.If():
                for branch in it.branches:
                    if self.holds(branch.condition, place):
                        self.block(branch.body, place)
                        break
            case st.Seats(form="together"):
                self.together(it, place)
            case st.Repeat() | st.For() | st.Seats():
                with suppress(Stop):
                    for inner in self.passes(it, place):
                        with suppress(Next):
                            self.block(it.body, inner)
            case st.As():
                self.block(it.body, replace(place, me=self.seat(self.value(it.seat, place))))
            case st.Jump(word="stop"):
                raise Stop
            case st.Jump(word="next"):
                raise Next
            case st.Jump():
                self.victor = {"end": None, "win": place.me, "lose": 0}[it.word]
                raise Over
            case st.Choice():
                taken = self.decide(it, place)
                self.announce(it, taken, place)
                self.carry_out(it, taken, place)
            case st.Draw():
                self.draw(it, place)
            case st.Move():
                source, destination = self.pile(it.source, place), self.pile(it.destination, place)
                self.move(self.value(it.what or it.source, place), source, destination)
            case st.Show():
                self.pile(it.pile, place)
                for seat in pools.as_pool(self.value(it.seats, place)).items():
                    self.seat(seat)
            case st.PassPile():
                step = 1 if it.direction == "left" else -1
                self.state |= {
                    (it.name, self.wrapped(seat + step)): self.state[it.name, seat]
                    for seat in self.seats
                }
            case st.Follow():
                arguments = [self.value(node, place) for node in it.arguments]
                self.follow(self.rules.rules[it.rule], arguments, place)
            case st.Do():
                piece = self.value(it.piece, place)
                if text := isinstance(piece, Piece) and piece.fields.get(it.field):
                    self.follow(self.rules.effects[it.field][text.strip()], [piece], place)

    def assign(self, it, place):
        target, index = st.indexed(it.target)
        is_scratch = isinstance(target, syntax.Name) and target.name not in self.rules.declared
        key = None if is_scratch else self.key_of(target, place)
        old = place.scratch.get(target.name) if is_scratch else self.read(key)
        if index:
            items, number = old.items(), whole(self.value(index, place))
            if it.operator and not 1 <= number <= len(items):
                raise refuse("the list has no such item")
        new = self.value(it.value, place)
        if it.operator:
            operate = arithmetic.OPERATORS[it.operator]
            new = pools.each(
                lambda a, b: operate(exact(a), exact(b)), items[number - 1] if index else old, new
            )
        if index:
            if not 1 <= number <= len(items):
                raise refuse("the list has no such item")
            new = Pool.listing([*items[: number - 1], stored(new), *items[number:]])
        if is_scratch:
            self.keep(target.name, new, place)
        else:
            self.set(key, new)

    def round_the_table(self, it, place):
        first = self.seat(self.value(it.first, place)) if it.first else 1
        return [replace(place, me=self.wrapped(first + step - 1)) for step in self.seats]

    def passes(self, it, place):
        """The place for each pass of a loop."""
        if isinstance(it, st.For):
            pool = pools.as_pool(self.value(it.source, place))
            for item in (pool if pool.ordered else self.pool_of(pool.present())).items():
                self.keep(it.name, item, place)
                yield place
        elif isinstance(it, st.Repeat) and it.times:
            yield from [place] * whole(self.value(it.times, place))
        elif isinstance(it, st.Repeat):
            while self.holds(it.condition, place):
                yield place
        elif it.form == "each player":
            yield from (own for own in self.round_the_table(it, place) if self.holds(it.where, own))
        else:
            waiting, idle = self.round_the_table(it, place), 0
            while idle < len(waiting):
                waiting.append(own := waiting.pop(0))
                idle += 1
                if self.holds(it.where, own):
                    idle = 0
                    self.begin_turn(own.me)
                    yield own

    def together(self, it, place):
        choice, *rest = it.body
        players = [own for own in self.round_the_table(it, place) if self.holds(it.where, own)]
        if not players:
            return
        self.begin_turn(0)
        decisions = [(own, self.decide(choice, own)) for own in players]
        for own, decision in decisions:
            self.announce(choice, decision, own)
        for own, decision in decisions:
            with suppress(Next):
                self.carry_out(choice, decision, own)
                self.block(rest, own)

    def begin_turn(self, seat):
        self.turns += 1

    def announce(self, choice, taken, place):
        """Only `WatchedGame` has anyone to tell."""

    def options(self, it, place):
        if isinstance(it, st.ChooseLabel):
            yield from (
                option.label for option in it.options if self.is_on_offer(it, option, place)
            )
            return
        pool = pools.as_pool(self.value(it.source, place))
        if it.is_group:
            candidates = self.groups(it, self.pool_of(pool.present()).runs, place)
        elif pool.ordered:
            candidates = {likeness(item): item for item in pool.items()}.values()
        else:
            candidates = [item for item, _ in self.pool_of(pool.present()).runs]
        yield from (
            stored(one) for one in candidates if self.holds(it.where, place.given(it.name, one))
        )

    def is_on_offer(self, it, option, place):
        if not self.holds(option.condition, place):
            return False
        first = option.body[0] if option.body else None
        if isinstance(first, st.Choice) and not first.may_pass and first.otherwise is None:
            return any(True for _ in self.options(first, place.given(it.name, option.label)))
        return True

    def groups(self, it, runs, place):
        counts = sorted(product(*(range(n, -1, -1) for _, n in runs)), key=sum)
        if it.size:
            size = self.value(it.size, place)
            sizes = size.items() if isinstance(size, Pool) else [pools.how_many_drawn(size)]
            counts = [taken for taken in counts if sum(taken) in sizes]
        items = [item for item, _ in runs]
        return [self.pool_of(zip(items, taken, strict=True)) for taken in counts]

    def decide(self, it, place):
        """The option that is taken, or None for a Pass or for want of one."""
        options = [PASS] if it.may_pass else []
        options += self.options(it, place)
        if not options:
            return None
        choice = Choice(
            place.me, it.name, options, lambda name: self.preferred(name, it, options, place)
        )
        taken = options[self.director.choose(self, choice)]
        self.choices += 1
        return None if taken is PASS else taken

    def preferred(self, strategy, it, options, place):
        plan = self.rules.strategies[strategy].get(it.name)
        if isinstance(plan, KeyExpression):
            ratings = [
                0 if one is PASS else exact(self.value(plan.tree, place.given(it.name, one)))
                for one in options
            ]
            return ratings.index(max(ratings))
        for entry in plan or ():
            for n, one in enumerate(options):
                if name_of(one) == entry.option and self.holds(
                    entry.condition, place.given(it.name, one)
                ):
                    return n
        return 0 if plan and it.may_pass else None

    def carry_out(self, it, taken, place):
        if taken is None:
            if it.otherwise is None and not it.may_pass:
                raise refuse("the choice has no option")
            self.block(it.otherwise or (), place)
        elif isinstance(it, st.ChooseLabel):
            place.scratch[it.name] = taken
            self.block(next(option.body for option in it.options if option.label == taken), place)
        else:
            if it.destination:
                self.move(taken, self.pile(it.source, place), self.pile(it.destination, place))
            self.keep(it.name, taken, place)
            self.block(it.body, place)

    def draw(self, it, place):
        source, destination, refill = (
            self.pile(pile, place) for pile in (it.source, it.destination, it.refill)
        )
        drawn = []
        for _ in range(pools.how_many_drawn(self.value(it.count, place)) if it.count else 1):
            if refill and not source.total():
                self.move(self.value(it.refill, place), refill, source)
            if source.total():
                drawn.append(self.at_random((self.examples[key], n) for key, n in source.items()))
                self.move(drawn[-1], source, destination)
        if it.name and not it.count and not drawn:
            raise refuse("there is nothing to keep")
        if it.name:
            self.keep(
                it.name, self.pool_of((one, 1) for one in drawn) if it.count else drawn[0], place
            )

    def move(self, what, source, destination):
        """A pile of None is the box."""
        for item in self.pool_of(pools.as_pool(what).present()).items():
            if source is None:
                item = self.by_name[item] if isinstance(item, str) else item
            else:
                item = self.find(item, source)
                source[likeness(item)] -= 1
            if destination is not None:
                destination.update(self.counted([(item, 1)]))

    def find(self, wanted, pile):
        """The piece itself, or else the first that has this name or this value."""
        if pile[likeness(wanted)]:
            return wanted
        if not isinstance(likeness(wanted), tuple):
            for item, _ in self.pool_of((self.examples[key], n) for key, n in pile.items()).runs:
                if isinstance(item, Piece) and likeness(wanted) in (
                    item.label,
                    item.fields.get("value"),
                ):
                    return item
        raise refuse("the piece is not there")

    def follow(self, routine, arguments, place):
        self.depth += 1
        if self.depth == 50:
            raise refuse("rules are nested 50 deep")
        scratch = dict(zip(routine.parameters, map(stored, arguments), strict=True))
        with suppress(Stop):
            self.block(routine.body, Place(place.me, scratch))
        self.depth -= 1
