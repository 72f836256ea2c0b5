"""Small random games with order, marks, `show`, triggers and `eliminate`, played with real lists of cards.

Each statement is written twice, as text and as Python. So this shares nothing with the product, not even its reader.
A shuffle happens at once here, where the engine decides each place only when it is looked at.
"""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.optimize import linprog

from support.whole_games.game_writer import indented

NAMES = {1: "Ace", 2: "Two", 3: "Three"}
CARDS = (1, 1, 2, 3)
EFFECTS = {
    1: "when my dawn: gold += this.hp",
    2: "adjust power(c) by 1 if actor == me or c is this",
    3: "when hit(c) if c is not this: this.hp += 1; gold = 2 * gold + (actor == me)",
}
ON_THE_TABLE = ("deck", "row", "grave")
ORDERED = ("deck", "row", "stack")
OWNERS_ONLY = ("hand", "reserve", "stack")


@dataclass(eq=False)
class Card:
    value: int
    hp: int | None = None

    @property
    def face(self):
        return self.value, self.hp


class Out(Exception):
    """The current player's go is over."""


class Over(Exception):
    pass


class Table:
    """Each list has its top card first. `branch(weights, view)` settles a shuffle or a choice."""

    def __init__(self, writer, branch):
        self.writer, self.branch = writer, branch
        self.seats = list(range(1, writer.players + 1))
        self.piles, self.gold, self.out = defaultdict(list), Counter(), []
        self.seen, self.me = {it: [] for it in self.seats}, 1

    def key(self, name):
        owner, _, name = name.rpartition(".")
        return name, 0 if name in ON_THE_TABLE else self.left if owner else self.me

    def __getitem__(self, name):
        return self.piles[self.key(name)]

    @property
    def round_from_me(self):
        order = self.seats[self.me - 1 :] + self.seats[: self.me - 1]
        return [it for it in order if it not in self.out]

    @property
    def left(self):
        return next((it for it in self.round_from_me if it != self.me), self.me)

    def watchers(self, key):
        return [] if key[0] == "deck" else [key[1]] if key[0] in OWNERS_ONLY else self.seats

    def tell(self, event, seers=None, otherwise=None):
        for seat in self.seats:
            if told := event if seers is None or seat in seers else otherwise:
                self.seen[seat].append(told)

    def show(self, key, seers, count=None):
        faces = [it.face for it in self.piles[key][:count]]
        self.tell((key, *(faces if key[0] in ORDERED else sorted(faces))), seers)

    def pay(self, amount, seat=None):
        self.gold[seat or self.me] += amount
        if amount:
            self.tell(("gold", seat or self.me, amount))

    def shuffled(self, cards):
        left, found = sorted(cards, key=lambda it: it.face), []
        while left:
            faces = Counter(it.face for it in left)
            face = list(faces)[self.branch(list(faces.values()), None)]
            found.append(next(it for it in left if it.face == face))
            left.remove(found[-1])
        return found

    def shuffle(self, name):
        self[name][:] = self.shuffled(self[name])
        self.tell(("shuffled", name))
        self.show(self.key(name), self.watchers(self.key(name)))

    def move(self, cards, source, destination, is_bottom=False, has_order=True):
        if not (cards := list(cards)):
            return
        keys = self.key(source), self.key(destination)
        for card in cards:
            self[source].remove(card)
            has_marks = destination in self.writer.marked
            card.hp = (card.value if card.hp is None else card.hp) if has_marks else None
        values = [it.value for it in cards]
        is_in_order = has_order and destination in ORDERED
        seers = self.watchers(keys[0]) + self.watchers(keys[1])
        self.tell((keys, *(values if is_in_order else sorted(values))), seers, (keys, len(cards)))
        if destination in ORDERED and not has_order:
            cards = self.shuffled(cards)
        place = len(self[destination]) if is_bottom else 0
        self[destination][place:place] = cards
        for key in keys:
            self.show(key, self.watchers(key))

    def draw(self, source, destination, count=1, from_bottom=False):
        for _ in range(count):
            self.move(self[source][-1:] if from_bottom else self[source][:1], source, destination)

    def choose(self, name, options, is_secret=False):
        view = self.me, *self.seen[self.me], name, *options
        taken = options[self.branch([1] * len(options), view)]
        self.tell((name, taken), [self.me] if is_secret and taken else None)
        return taken

    def may_choose(self, name, cards, is_secret=False):
        face = self.choose(name, [None, *sorted({it.face for it in cards})], is_secret)
        return next((it for it in cards if it.face == face), None)

    def may_pick(self, source, destination, is_bottom=False, count=None):
        if card := self.may_choose("card", self[source][:count], is_secret=True):
            self.move([card], source, destination, is_bottom)
        return card

    def guess(self, truth):
        self.pay(2 * (self.choose("guess", [1, 2, 3]) == truth))

    def in_force(self):
        return [
            (seat, card)
            for seat in self.round_from_me
            for card in sorted(self.piles["front", seat], key=lambda it: it.face)
        ]

    def wound(self, card, name, amount):
        card.hp -= amount
        self.show(self.key(name), self.watchers(self.key(name)))

    def attack(self):
        if not (target := self.may_choose("target", self["left.front"])):
            return
        helpers = [(seat, it) for seat, it in self.in_force() if it.value == 2]
        self.wound(
            target, "left.front", 1 + sum(seat == self.me or it is target for seat, it in helpers)
        )
        for seat, card in self.in_force():
            if card.value == 3 and card is not target:
                card.hp += 1
                self.pay(self.gold[seat] + (seat == self.me), seat)
        if target.hp <= 0:
            self.move([target], "left.front", self.writer.graveyard)

    def dawn(self):
        for card in self["front"]:
            self.pay(card.hp * (card.value == 1))

    def weaken(self):
        if card := self.may_pick("hand", "reserve"):
            self.wound(card, "reserve", 1)

    def fetch(self, source):
        self.move([it for it in self[source] if it.value == 1][:1], source, "hand")

    def count_down(self, name):
        for card in self[name]:
            self.pay(self.gold[self.me] + card.value)

    def look_and_take(self):
        self.show(self.key("deck"), [self.me], 2)
        self.may_pick("deck", "hand", count=2)

    def pass_left(self, name):
        seats = sorted(self.round_from_me)
        held = [self.piles[name, it] for it in seats]
        for seat, cards in zip(seats[1:] + seats[:1], held, strict=True):
            self.piles[name, seat] = cards
            self.show((name, seat), [seat])

    def dare(self):
        if self["deck"] and self["deck"][0].value == 3:
            self.out.append(self.me)
            self.tell(("out", self.me))
            raise Over if len(self.round_from_me) < 2 else Out

    def play(self):
        """Each seat's score, and its share of the win."""
        deck = [Card(it, it if "deck" in self.writer.marked else None) for it in CARDS]
        self.piles["deck", 0] = self.shuffled(deck)
        for steps in self.writer.rounds:
            for seat in self.seats:
                self.me = seat
                try:
                    for _, step in steps if self.me not in self.out else ():
                        step(self)
                except Out:
                    continue
                except Over:
                    return self.result()
        return self.result()

    def result(self):
        scores = [
            self.gold[it] + sum(card.hp for card in self.piles["front", it]) for it in self.seats
        ]
        staying = {it: scores[it - 1] for it in self.seats if it not in self.out}
        first = [seat for seat, it in staying.items() if it == max(staying.values())]
        return scores, [Fraction(it in first, len(first) or 1) for it in self.seats]


def _top(table, name):
    return table[name][0].value if table[name] else 0


def _drawing(source, destination, count=1, from_bottom=False):
    text = f"draw {count} from {'bottom of ' * from_bottom}{source} to {destination}"
    return text, lambda it: it.draw(source, destination, count, from_bottom)


def _picking(source, destination, is_bottom=False):
    text = f"may pick card from {source} to {'bottom of ' * is_bottom}{destination}"
    return text, lambda it: it.may_pick(source, destination, is_bottom)


def _moving(source, destination, is_bottom=False):
    text = f"move all from {source} to {'bottom of ' * is_bottom}{destination}"
    return text, lambda it: it.move(it[source], source, destination, is_bottom, source in ORDERED)


def _guessing(text, truth):
    return f"choose guess from 1..3\ngold += 2 * (guess == ({text}))", lambda it: it.guess(
        truth(it)
    )


DEALS = [
    *(_drawing("deck", it) for it in ("hand", "hand", "row", "front", "front", "stack", "reserve")),
    *(_drawing("deck", it, 2) for it in ("hand", "row", "stack")),
    _drawing("deck", "hand", from_bottom=True),
    ("show top(deck, 2) to me\nmay pick card from top(deck, 2) to hand", Table.look_and_take),
    ("if 'Ace' in deck: move 'Ace' from deck to hand", lambda it: it.fetch("deck")),
]
MOVES = [
    *(_picking("hand", it) for it in ("deck", "front", "row", "stack")),
    *(_picking(it, "deck", True) for it in ("hand", "row", "front")),
    *(_picking(it, "front") for it in ("reserve", "row", "stack")),
    *(
        _moving(it, "deck", end)
        for it in ("hand", "row", "stack", "front")
        for end in (False, True)
    ),
    _moving("deck", "row"),
    _moving("hand", "row"),
    _moving("row", "stack"),
    _moving("stack", "hand"),
    _drawing("stack", "deck"),
    _drawing("row", "deck", from_bottom=True),
    _drawing("deck", "grave"),
    *((f"shuffle {name}", lambda it, name=name: it.shuffle(name)) for name in ORDERED),
    ("show top(deck, 1) to me", lambda it: it.show(it.key("deck"), [it.me], 1)),
    ("show top(deck, 2) to everyone", lambda it: it.show(it.key("deck"), it.seats, 2)),
    ("show left.reserve to me", lambda it: it.show(it.key("left.reserve"), [it.me])),
    (
        "move top(deck, 2) from deck to bottom of deck",
        lambda it: it.move(it["deck"][:2], "deck", "deck", True),
    ),
    (
        "if size(deck) > 1: move deck[2] from deck to hand",
        lambda it: it.move(it["deck"][1:2], "deck", "hand"),
    ),
    ("if 'Ace' in stack: move 'Ace' from stack to hand", lambda it: it.fetch("stack")),
    ("may pick card from hand to reserve: card.hp -= 1", Table.weaken),
    *(
        (f"pass {name} left", lambda it, name=name: it.pass_left(name))
        for name in ("reserve", "stack")
    ),
    *[("attack()", Table.attack)] * 5,
    *[("announce dawn", Table.dawn)] * 2,
    ("for each_card in row: gold += gold + each_card.value", lambda it: it.count_down("row")),
    ("if size(deck) and deck[1] == 3: eliminate", Table.dare),
]
GUESSES = [
    *[_guessing("deck[1].value if size(deck) else 0", lambda it: _top(it, "deck"))] * 3,
    _guessing("left.stack[1].value if size(left.stack) else 0", lambda it: _top(it, "left.stack")),
    _guessing("sum(left.hand)", lambda it: sum(card.value for card in it["left.hand"])),
    _guessing("sum(left.reserve.hp)", lambda it: sum(card.hp for card in it["left.reserve"])),
    _guessing(
        "deck[size(deck)].value if size(deck) else 0",
        lambda it: sum(card.value for card in it["deck"][-1:]),
    ),
]


class CardWriter:
    def __init__(self, seed, players, moves=3):
        rng = random.Random(f"{seed} {players}")
        self.players = players
        self.marked = ["front", "reserve", *rng.choice([[], [], ["deck"]])]
        self.graveyard = rng.choice(["grave", "deck"])
        self.rounds = [
            rng.choices(DEALS, k=1 + (players == 1)),
            rng.choices(MOVES + DEALS[:3], k=moves),
            [rng.choice(GUESSES)],
        ]

    def design(self):
        cards = (
            f'{{ name = "{NAMES[it]}", value = {it}, count = {n}, effect = "{EFFECTS[it]}" }}'
            for it, n in Counter(CARDS).items()
        )
        marks = "marks.hp = 'this.value'"
        rounds = [
            line
            for steps in self.rounds
            for line in [
                "each player:",
                *indented([it for text, _ in steps for it in text.splitlines()]),
            ]
        ]
        rules = "\n".join(rounds)
        return f"""
components.cards.pieces = [{", ".join(cards)}]
[analysis.g]
kind = "game"
players = {self.players}
bots = ["random", "best"]
aim = "lead"
score = "gold + sum(front.hp)"
table.deck = {{ holds = "cards", ordered = true{f", {marks}" * ("deck" in self.marked)} }}
table.row = {{ ordered = true, seen_by = "everyone" }}
table.grave = {{}}
player.gold = 0
player.hand = {{ seen_by = "owner" }}
player.stack = {{ ordered = true, seen_by = "owner" }}
player.reserve = {{ {marks}, seen_by = "owner" }}
player.front = {{ {marks}, active = "effect" }}
rules = '''
rule power(c) = 1
rule attack():
  may choose target from left.front:
    target.hp -= power(target)
    announce hit(target)
    if target.hp <= 0: move target to {self.graveyard}
if size(grave): as seat(1): attack(); announce dawn
{rules}
'''
"""

    def plays(self, most):
        """Each play's steps, as a view or None, the weights and the place taken; and its result. None if too many."""
        found, waiting = [], [[]]
        while waiting and len(found) < most:
            path, steps = waiting.pop(), []

            def branch(weights, view, path=path, steps=steps):
                if len(steps) >= len(path):
                    waiting.extend(
                        [*(it[2] for it in steps), other] for other in range(1, len(weights))
                    )
                steps.append((view, weights, path[len(steps)] if len(steps) < len(path) else 0))
                return steps[-1][2]

            found.append((steps, Table(self, branch).play()))
        return None if waiting else found


def chance_of(steps):
    return np.prod(
        [Fraction(weights[place], sum(weights)) for _, weights, place in steps], initial=Fraction(1)
    )


def value_of_best_play(plays):
    """The first seat's lead, by the sequence-form linear program of Koller, Megiddo and von Stengel."""
    sequences, situations = ({(): 0}, {(): 0}), ({}, {})
    payoffs = Counter()
    for steps, (scores, _) in plays:
        last = [0, 0]
        for view, weights, place in (it for it in steps if it[0]):
            seat = view[0] - 1
            own = [
                sequences[seat].setdefault((view, it), len(sequences[seat]))
                for it in range(len(weights))
            ]
            situations[seat][view] = last[seat], own
            last[seat] = own[place]
        payoffs[*last] += chance_of([it for it in steps if not it[0]]) * (
            scores[0] - sum(scores[1:])
        )
    flows = [
        np.zeros((1 + len(own), len(it))) for own, it in zip(situations, sequences, strict=True)
    ]
    for flow, own in zip(flows, situations, strict=True):
        flow[0, 0] = 1
        for row, (before, after) in enumerate(own.values(), 1):
            flow[row, before], flow[row, after] = -1, 1
    matrix = np.zeros([len(it) for it in sequences])
    for place, it in payoffs.items():
        matrix[place] = it
    ours, theirs = flows
    return -linprog(
        -np.eye(1, len(matrix) + len(theirs), len(matrix))[0],
        np.hstack([-matrix.T, theirs.T]),
        np.zeros(theirs.shape[1]),
        np.hstack([ours, np.zeros((len(ours), len(theirs)))]),
        np.eye(1, len(ours))[0],
        [(0, None)] * len(matrix) + [(None, None)] * len(theirs),
    ).fun
