"""Chance by listing every roll and deal. It shares no code with the product.

Expressions are parsed by Python's own `ast`. Every card is a separate thing, and a deal takes it out
of play, whichever pool it was named through. A dealt card is in a new place, from which it can be
dealt once more. A name that starts with `cond` holds a condition.
"""

import ast
import math
import operator
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import combinations, count

# Added to a card's copy number when its deck is joined in a second time.
_SECOND_DECK = 100
_HAND, _PLACES = "hand", count()


@dataclass(frozen=True)
class Piece:
    name: str
    fields: tuple

    def get(self, name):
        return self.name if name == "name" else dict(self.fields).get(name, 0)


@dataclass
class Pool:
    """Each item has a key. Unsorted pools pair up by key, and sorted ones by place."""

    items: dict
    is_sorted: bool = False
    cards: dict = field(default_factory=dict)  # for a key: which card of which deck it is

    def values(self):
        return list(self.items.values())

    def only(self, keys, is_sorted=None):
        items = {key: self.items[key] for key in keys}
        return Pool(items, self.is_sorted if is_sorted is None else is_sorted, self.cards)


@dataclass
class Die:
    roll: object  # gives the items of one roll


def deck_of(name, rows):
    items = {}
    for place, row in enumerate(rows):
        fields = {key: it if isinstance(it, str) else Fraction(str(it)) for key, it in row.items()}
        copies, label = int(fields.pop("count", 1)), fields.pop("name", str(row.get("value")))
        piece = Piece(label, tuple(sorted(fields.items())))
        items |= {(name, place, copy): piece for copy in range(copies)}
    return Pool(items, cards={key: key for key in items})


def face(item):
    return dict(item.fields).get("value", item.name) if isinstance(item, Piece) else item


def likeness(item):
    is_plain = not isinstance(item, Piece) or (len(item.fields) == 1 and item.name[-1].isdigit())
    return face(item) if is_plain else item


def equal(a, b):
    if isinstance(a, str) or isinstance(b, str):
        a, b = (it.name if isinstance(it, Piece) else it for it in (a, b))
    return face(a) == face(b)


def listing(values):
    return Pool(dict(enumerate(values)), is_sorted=True)


def pool_of(value):
    return value if isinstance(value, Pool) else listing([value])


def each(function, *operands):
    pools = [it for it in operands if isinstance(it, Pool)]
    if not pools:
        return function(*operands)
    first, found = pools[0], {}
    for place, key in enumerate(first.items):
        if all(it.is_sorted for it in pools):
            found[key] = function(
                *(it.values()[place] if isinstance(it, Pool) else it for it in operands)
            )
        elif all(key in it.items for it in pools):
            found[key] = function(
                *(it.items[key] if isinstance(it, Pool) else it for it in operands)
            )
    return Pool(found, first.is_sorted)


def on_numbers(function):
    return lambda *operands: each(lambda *items: Fraction(function(*map(face, items))), *operands)


def faces(pool):
    return [face(it) for it in pool_of(pool).values()]


def rows(numbers):
    found = []
    for low in sorted({it for it in numbers if it - 1 not in numbers}):
        found.append([low])
        while found[-1][-1] + 1 in numbers:
            found[-1].append(found[-1][-1] + 1)
    return found


def grouped(groups):
    def group(it):
        numbers = (
            {} if isinstance(it[0], str) else {"total": sum(it), "low": min(it), "high": max(it)}
        )
        return Piece("group", (("size", len(it)), *numbers.items()))

    return Pool(dict(enumerate(map(group, groups))))


def every_group(pool, size=None):
    sizes = range(1, len(faces(pool)) + 1) if size is None else [int(size)]
    return grouped(it for size in sizes for it in combinations(faces(pool), size))


def best(pool, kept, high_first):
    pool = pool_of(pool)
    order = sorted(pool.items, key=lambda key: face(pool.items[key]), reverse=high_first)
    return pool.only(order[: int(kept)], is_sorted=True)


def join(*parts):
    items, cards, times = {}, {}, Counter()
    for place, pool in enumerate(map(pool_of, parts)):
        for key, item in pool.items.items():
            items[place, key] = item
            if card := pool.cards.get(key):
                cards[place, key] = (*card[:2], card[2] + _SECOND_DECK * times[card])
                times[card] += 1
    return Pool(items, cards=cards)


def only(pool, condition):
    tests = each(lambda _, it: face(it), pool_of(pool), condition)
    return pool_of(pool).only(key for key, it in tests.items.items() if it)


def places(pool, key):
    """Where a card is, and each place that it was dealt from."""
    found = [pool.cards.get(key)]
    while found[-1] and found[-1][0] == _HAND:
        found.append(found[-1][1][1])
    return found


def without(pool, removed):
    pool, removed = pool_of(pool), pool_of(removed)
    keys, left = list(pool.items), []
    for other, item in removed.items.items():
        alike = [key for key in keys if likeness(pool.items[key]) == likeness(item)]
        itself = [key for key in alike if pool.cards.get(key, 0) in places(removed, other)]
        keys.remove((itself or alike)[-1]) if alike else left.append(item)
    for item in left:
        is_piece = isinstance(likeness(item), Piece)
        fitting = [
            key
            for key in keys
            if isinstance(likeness(pool.items[key]), Piece) != is_piece
            and equal(pool.items[key], item)
        ]
        if fitting:
            keys.remove(min(fitting, key=lambda key: str(likeness(pool.items[key]))))
    return pool.only(keys)


def extreme(pick):
    return lambda *operands: (
        on_numbers(pick)(*operands) if operands[1:] else pick(faces(operands[0]))
    )


FUNCTIONS = {
    "sum": lambda pool: sum(faces(pool)),
    "count": lambda pool: sum(map(bool, faces(pool))),
    "size": lambda pool: len(faces(pool)),
    "mean": lambda pool: Fraction(sum(faces(pool)), len(faces(pool)) or 1),
    "min": extreme(min),
    "max": extreme(max),
    "distinct": lambda pool: len(set(faces(pool))),
    "largest_set": lambda pool: max(Counter(faces(pool)).values(), default=0),
    "longest_run": lambda pool: max(map(len, rows(faces(pool))), default=0),
    "sets": lambda pool: grouped([it] * n for it, n in Counter(faces(pool)).items()),
    "runs": lambda pool: grouped(rows(faces(pool))),
    "groups": every_group,
    "highest": lambda pool, kept: best(pool, kept, True),
    "lowest": lambda pool, kept: best(pool, kept, False),
    "join": join,
    "only": only,
    "without": without,
    "piece": lambda pool, name: next(it for it in pool.values() if it.name == name),
    "nth": lambda pool, place: pool.values()[int(place) - 1],
    "get": lambda table, key, default: each(lambda it: table.get(face(it), default), key),
    "d": lambda sides: deck_of(f"d{sides}", [{"value": n + 1} for n in range(int(sides))]),
    "abs": on_numbers(abs),
    "floor": on_numbers(math.floor),
    "round": on_numbers(lambda it: math.floor(abs(it) + Fraction(1, 2)) * (1 if it > 0 else -1)),
    "clamp": on_numbers(lambda it, low, high: max(low, min(it, high))),
}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: Fraction(a) / b,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
}
parse = cache(lambda source: ast.parse(source, mode="eval").body)


class _Fork(Exception):
    """The play needs one more choice, with these weights."""


class RanShort(Exception):
    """A deck has too few cards for a deal."""


class Play:
    """One play, following a list of choices."""

    def __init__(self, names, choices, dealt=()):
        self.names, self.choices, self.keys = dict(names), iter(choices), count()
        self.dealt, self.earlier = set(dealt), set()

    def run(self, source):
        return self.value(parse(str(source)))

    def value(self, node):
        match node:
            case ast.Constant(it):
                return it if isinstance(it, str) else Fraction(str(it))
            case ast.Name(name):
                return self.names[name] if name in self.names else FUNCTIONS["d"](name[1:])
            case ast.List(items):
                return listing(list(map(self.value, items)))
            case ast.Attribute(owner, name):
                return each(lambda it: it.get(name), self.value(owner))
            case ast.UnaryOp(sign, operand):
                return on_numbers(OPERATORS[type(sign)])(self.value(operand))
            case ast.BinOp(left, sign, right):
                return on_numbers(OPERATORS[type(sign)])(self.value(left), self.value(right))
            case ast.BoolOp(sign, operands):
                return self.logic(isinstance(sign, ast.And), operands)
            case ast.IfExp(test, then, otherwise):
                if not isinstance(test := self.value(test), Pool):
                    return self.value(then if face(test) else otherwise)
                return each(
                    lambda t, a, b: a if face(t) else b,
                    test,
                    self.value(then),
                    self.value(otherwise),
                )
            case ast.Compare(left, signs, rights):
                return self.compare(list(map(self.value, (left, *rights))), signs)
            case ast.Call(ast.Name("without"), [pool, ast.Name(name)]) if name.startswith("cond"):
                return only(self.value(pool), each(lambda it: not face(it), self.names[name]))
            case ast.Call(ast.Name("roll"), [ast.Attribute(_, "dice") as cell, *size]):
                text = self.value(cell)
                return self.roll(Die(lambda: [self.written(text)]), *map(self.value, size))
            case ast.Call(ast.Name("trial"), [body]):
                return Die(lambda: [self.trial(body)])
            case ast.Call(ast.Name(name), arguments):
                return (FUNCTIONS.get(name) or getattr(self, name))(*map(self.value, arguments))

    def logic(self, is_and, operands):
        found = is_and
        for operand in operands:
            if not isinstance(found, Pool) and bool(found) != is_and:
                break
            both = on_numbers(lambda a, b: bool(a and b) if is_and else bool(a or b))
            found = both(found, self.value(operand))
        return found

    def compare(self, operands, signs):
        found = 1
        for sign, left, right in zip(signs, operands, operands[1:], strict=False):
            if isinstance(sign, ast.In | ast.NotIn):
                link = each(
                    lambda it, pool=right: any(equal(it, other) for other in pool.values()), left
                )
            elif isinstance(sign, ast.Eq | ast.NotEq):
                link = each(equal, left, right)
            else:
                link = on_numbers(OPERATORS[type(sign)])(left, right)
            wanted = not isinstance(sign, ast.NotIn | ast.NotEq)
            found = on_numbers(lambda a, b, wanted=wanted: bool(a) and b == wanted)(found, link)
        return found

    def pick(self, pool, keys):
        """Copies of one card are one choice, only so that there are fewer plays."""
        kinds = {}
        for key in keys:
            deck, place, copy = pool.cards.get(key, (key, 0, 0))
            kinds.setdefault((deck, place, copy // _SECOND_DECK), []).append(key)
        if not kinds:
            raise RanShort
        if (choice := next(self.choices, None)) is None:
            raise _Fork([len(it) for it in kinds.values()])
        return list(kinds.values())[choice][0]

    def once(self, die):
        return die.roll() if isinstance(die, Die) else [die.items[self.pick(die, die.items)]]

    def roll(self, die, size=None):
        items = [it for _ in range(1 if size is None else int(face(size))) for it in self.once(die)]
        if size is None:
            return items[0]
        if isinstance(die, Pool):
            items.sort(key=die.values().index)
        return Pool({next(self.keys): it for it in items})

    def deal(self, pool, size=None):
        taken = []
        for _ in range(1 if size is None else int(face(size))):
            cards = {key: pool.cards[key] for key in pool.items}
            if self.dealt.issuperset(cards.values()):
                self.dealt -= self.earlier.intersection(cards.values())
                self.earlier -= set(cards.values())
            taken.append(self.pick(pool, [key for key in cards if cards[key] not in self.dealt]))
            self.dealt.add(cards[taken[-1]])
        keys = {next(self.keys): key for key in sorted(taken, key=list(pool.items).index)}
        hand = Pool(
            {new: pool.items[key] for new, key in keys.items()},
            cards={new: (_HAND, (next(_PLACES), pool.cards[key]), 0) for new, key in keys.items()},
        )
        return hand.values()[0] if size is None else hand

    def written(self, cell):
        """Roll a cell such as `2D2+1`, one die at a time."""
        if not isinstance(cell, str):
            return cell
        total = 0
        for term in cell.lower().replace("-", "+-").split("+"):
            times, is_dice, sides = term.partition("d")
            if is_dice:
                rolls = self.roll(FUNCTIONS["d"](sides), int(times or 1))
                total += sum(faces(rolls))
            else:
                total += int(term)
        return Fraction(total)

    def trial(self, body):
        outside, self.dealt, self.earlier = (self.dealt, self.earlier), set(), set()
        found = face(self.value(body))
        self.dealt, self.earlier = outside
        return found

    def again(self, die, on, limit):
        def roll():
            items = self.once(die)
            while len(items) <= limit and any(equal(items[-1], it) for it in on.values()):
                items += self.once(die)
            return items

        return Die(roll)

    def explode(self, die, on, limit):
        return Die(lambda: [sum(map(face, self.again(die, on, limit).roll()))])

    def reroll(self, die, on):
        return Die(lambda: self.again(die, on, 1).roll()[-1:])


def every_outcome(play_out, names, dealt=()):
    chances, waiting = Counter(), [((), Fraction(1))]
    while waiting:
        choices, chance = waiting.pop()
        try:
            chances[play_out(Play(names, choices, dealt))] += chance
        except _Fork as fork:
            (weights,) = fork.args
            waiting += [
                ((*choices, n), chance * Fraction(w, sum(weights))) for n, w in enumerate(weights)
            ]
    return chances


def names_in(design):
    """Its params are look-up tables of numbers."""
    names = {"true": 1, "false": 0}
    for name, table in design["params"].items():
        names[name] = {Fraction(key): Fraction(str(it)) for key, it in table.items()}
    return names | {name: deck_of(name, it["pieces"]) for name, it in design["components"].items()}


def _given(chances):
    chances.pop(None, None)
    return {outcome: chance / chances.total() for outcome, chance in chances.items()}


def _run_lets(play, table):
    for name, source in table.get("let", {}).items():
        play.names[name] = play.run(source)


def odds(design):
    """The chance of each answer to the ask `it` of the analysis `it`."""
    table = design["analysis"]["it"]

    def play_out(play):
        _run_lets(play, table)
        found = face(play.run(table["ask"]["it"]))
        return found if play.run(table.get("given", 1)) else None

    return _given(every_outcome(play_out, names_in(design)))


def process(design, most_steps):
    """The chance of each number of steps with each answer."""
    table, names = design["analysis"]["it"], names_in(design)

    def step(play):
        play.earlier = set(play.dealt) if "reshuffle" in table else set()
        _run_lets(play, table)
        play.names |= {name: face(play.run(it)) for name, it in table["next"].items()}
        out = () if play.run(table.get("reshuffle", 0)) else play.dealt
        dealt = frozenset(it for it in out if it[0] != _HAND)
        return tuple(play.names[name] for name in table["start"]), dealt

    def start(play):
        return tuple(face(play.run(it)) for it in table["start"].values()), frozenset(play.dealt)

    going, ended = every_outcome(start, names), Counter()
    for steps in range(most_steps + 1):
        before, going = going, Counter()
        for (state, dealt), chance in before.items():
            play = Play(names | dict(zip(table["start"], state, strict=True)), ())
            if not play.run(table["until"]):
                for after, share in every_outcome(step, play.names, dealt).items():
                    going[after] += chance * share
            elif play.run(table.get("given", 1)):
                ended[steps, play.run(table["ask"]["it"])] += chance
    assert not going
    return _given(ended)
