"""Write random games that use every statement, and that break no rule until they are played.

A scratch name's first letter says what it holds: a `n`umber, `c`ard, `p`ool, `s`eat, `l`ist or `t`ext.
"""

import json
import random
from dataclasses import dataclass, replace

CARDS = [
    'name = "Pike", value = 3, suit = "red", cost = 1, weight = 0.5',
    'name = "Twin", value = 1, suit = "red", cost = 2, count = 2',
    'name = "Axe", value = 3, suit = "black", weight = 1.25',
    'name = "Twin", value = 1, suit = "black", cost = 2',
    'name = "Nil", value = 0, suit = "black", cost = 3, count = 2',
]
GEMS = [
    'name = "Ruby", value = 2, suit = "red", shine = 2, count = 2, cost = 2, weight = 1',
    'name = "Jet", value = 4, suit = "black", shine = 1',
]
TOKENS = ['name = "Wood", cost = 1, count = 2', 'name = "Clay", cost = 2']
NAMES = ["Pike", "Twin", "Axe", "Nil", "Ruby", "Jet"]
PARAMS = "[params]\ntwo = 2\nhalf = 0.5\nsteps = [2, 0, 5]\ngrid = [[1, 2], [4, 3, 0]]\nprices = { 0 = 4, 1 = 5, 3 = -0.5 }\nworths = { red = 2, black = 1 }"


@dataclass(frozen=True)
class Context:
    names: tuple = ()  # the scratch names that are sure to be set
    has_player: bool = False
    in_loop: bool = False
    may_roll: bool = False
    sees_all: bool = False
    calls: tuple = ()  # the rules and functions that it may use, and `do`
    depth: int = 2

    def given(self, *names):
        return replace(self, names=(*self.names, *names))

    def starting(self, letter):
        return [it for it in self.names if it[0] == letter or (it, letter) == ("this", "c")]

    @property
    def less(self):
        return replace(self, depth=self.depth - 1)

    @property
    def rolling(self):
        return replace(self, may_roll=True)

    @property
    def steady(self):
        return replace(self, may_roll=False)


def indented(lines):
    return [f"  {it}" for it in lines]


class ExpressionWriter:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.players, self.has_secrets = self.rng.randint(1, 4), self.maybe(0.3)

    def maybe(self, chance=0.5):
        return self.rng.random() < chance

    def one_of(self, *options):
        """Each is text, a function that gives it, or something false that is left out."""
        found = self.rng.choice([it for it in options if it])
        return found() if callable(found) else found

    def small(self, low=0, high=3):
        return str(self.rng.randint(low, high))

    def piece_name(self):
        return repr(self.rng.choice(NAMES))

    def seat(self, at):
        return self.one_of(
            *at.starting("s"),
            *(["me", "left", "right"] if at.has_player else []),
            f"seat({self.small(0, 4)})",
            at.depth > 0 and (lambda: f"seat({self.whole(at.less.steady)})"),
            "richest" in at.calls and "richest()",
        )

    def seats(self, at):
        return self.one_of(
            "everyone", at.has_player and "others", "only(everyone, everyone.gold > 1)"
        )

    def personal(self, name, at):
        return name if at.has_player and self.maybe(0.6) else f"{self.seat(at)}.{name}"

    def pile(self, at, may_hide=False):
        is_open = may_hide or at.sees_all or not self.has_secrets
        return self.one_of(
            "market",
            lambda: self.personal("stash", at),
            is_open and "deck",
            is_open and (lambda: self.personal("hand", at)),
        )

    def named_pool(self, at):
        """One that pairs up with itself when it is written twice."""
        at = at.steady
        return self.one_of(
            *at.starting("p"),
            *[lambda: self.pile(at)] * 4,
            "cards",
            "everyone.stash",
            at.has_player and "others.stash",
            at.depth > 0 and (lambda: f"join({self.pile(at.less)}, {self.named_pool(at.less)})"),
            at.depth > 0 and (lambda: self.some_of(at.less)),
        )

    def some_of(self, at):
        pool = self.named_pool(at)
        return self.one_of(
            lambda: f"only({pool}, {self.test_of(pool, at)})",
            lambda: (
                f"without({pool}, {self.one_of(self.piece_name(), self.small(), self.card(at), self.named_pool(at.less))})"
            ),
            "cheap" in at.calls and (lambda: f"cheap({pool}, {self.whole(at.less)})"),
        )

    def test_of(self, cards, at):
        """Of one card, or of each in a pool."""
        return self.one_of(
            lambda: f"{cards}.cost {self.sign()} {self.number(at.less.steady)}",
            lambda: f"{cards} {self.sign()} {self.small()}",
            lambda: (
                f"{cards} {self.one_of('==', '!=')} {self.one_of(self.piece_name(), self.card(at.less.steady))}"
            ),
            f"{cards}.suit == 'red'",
            f"{cards} in [{self.piece_name()}, {self.piece_name()}]",
            lambda: f"{cards} {self.one_of('in', 'not in')} {self.pile(at.less)}",
            f"({cards}.cost > 1 {self.one_of('and', 'or')} not {cards}.weight)",
        )

    def pool(self, at):
        return self.one_of(
            *[lambda: self.named_pool(at)] * 4,
            at.may_roll
            and (lambda: f"roll({self.one_of('cards', 'gems')}, {self.count(at.less)})"),
            at.depth > 0 and (lambda: f"highest({self.named_pool(at.less)}, 3)"),
            at.depth > 0 and (lambda: f"join({self.pool(at.less)}, {self.card(at.less)})"),
            at.depth > 0
            and (
                lambda: f"({self.pool(at.less)} if {self.test(at.less)} else {self.pool(at.less)})"
            ),
        )

    def card(self, at):
        return self.one_of(
            *at.starting("c") * 3,
            f"piece(cards, {self.rng.choice(NAMES[:4])!r})",
            at.may_roll and "roll(cards)",
            at.depth > 0
            and (
                lambda: (
                    f"{self.one_of('highest', 'lowest')}(join({self.named_pool(at.less)}, gems), 2)[{self.small(1, 2)}]"
                )
            ),
            at.depth > 0
            and (
                lambda: f"({self.card(at.less)} if {self.test(at.less)} else {self.card(at.less)})"
            ),
        )

    def row(self, at):
        """A list of three whole numbers."""
        return self.one_of(
            *at.starting("l"),
            "board",
            "steps",
            lambda: self.personal("track", at.less),
            at.depth > 0 and (lambda: f"[{', '.join(self.whole(at.less) for _ in range(3))}]"),
            at.depth > 0
            and (
                lambda: (
                    f"(({self.row(at.less)} {self.one_of('+', '-', '*')} {self.rng.choice([self.row, self.whole])(at.less)}) % 5)"
                )
            ),
            at.depth > 0
            and (lambda: f"({self.row(at.less)} if {self.test(at.less)} else {self.row(at.less)})"),
        )

    def wholes(self, at):
        """A pool or a list of whole numbers."""
        pool = self.named_pool(at.less)
        return self.one_of(
            "tray",
            lambda: self.row(at),
            lambda: f"{self.seats(at)}.gold",
            f"{pool}.{self.one_of('cost', 'value')}",
            "market.shine",
            f"({pool}.cost + {pool})",
            "only(board, board > 0)",
            "only(join(board, tray), join(board, tray) > 1)",
            f"({pool}.cost if {pool}.suit == 'red' else pot)",
            lambda: f"grid[{self.whole(at.less)} % 2 + 1]",
            at.may_roll and (lambda: self.dice(at)),
            at.depth > 0
            and (
                lambda: (
                    f"{self.one_of('highest', 'lowest')}({self.wholes(at.less)}, {self.count(at.less)})"
                )
            ),
            at.depth > 0
            and (
                lambda: (
                    f"{self.one_of('join', 'without')}({self.wholes(at.less)}, {self.wholes(at.less)})"
                )
            ),
            at.depth > 0
            and (
                lambda: (
                    f"{self.one_of('sets', 'runs')}({self.wholes(at.less)}).{self.one_of('size', 'total', 'low', 'high')}"
                )
            ),
            at.depth > 0
            and (
                lambda: (
                    f"groups(lowest({self.wholes(at.less)}, 4){self.one_of(' ', ', 2')}).{self.one_of('size', 'total', 'low', 'high')}"
                )
            ),
            f"only(sets({pool}), sets({pool}).size > 1).low",
        )

    def numbers(self, at):
        pool = self.named_pool(at.less)
        return self.one_of(
            *[lambda: self.wholes(at)] * 3,
            lambda: self.pool(at),
            f"{pool}.weight",
            f"get(prices, {pool}.cost, 1)",
            f"get(worths, {pool}.suit)",
            lambda: f"({self.wholes(at.less)} {self.one_of('*', '+', '-')} {self.number(at.less)})",
            f"highest({pool}.weight, 2)",
            "bag.cost",
        )

    def die(self, at):
        return self.one_of(
            "d2",
            "d3",
            "d3",
            "[0, 2, 5]",
            "explode(d2, [2], 1)",
            "reroll(d3, [1])",
            "join(tray, 1)",
            "d(pot % 3 + 1)",
            "trial(roll(d2) + roll(d2))",
        )

    def dice(self, at):
        return f"roll({self.one_of(self.die(at), self.die(at), 'again(d3, [3], 1)')}, {self.count(at.less)})"

    def count(self, at):
        return self.one_of(
            self.small(0, 2), "two", at.depth > 0 and (lambda: f"{self.whole(at.less)} % 3")
        )

    def place(self, at):
        """In a list of three. It is now and then outside it."""
        if self.maybe(0.02):
            return "pot"
        return self.one_of(self.small(1, 3), lambda: f"{self.whole(at.less)} % 3 + 1")

    def whole(self, at):
        if at.depth <= 0 or self.maybe(0.25):
            return self.one_of(
                *at.starting("n") * 2,
                self.small(),
                "pot",
                "two",
                "players",
                self.personal("gold", replace(at, depth=0)),
                at.has_player and "me",
            )
        at = at.less
        return self.one_of(
            lambda: f"({self.whole(at)} {self.one_of('+', '-', '*')} {self.whole(at)})",
            lambda: f"({self.number(at)} // {self.divisor(at)})",
            lambda: f"{self.one_of('floor', 'ceil', 'round')}({self.number(at)})",
            lambda: f"{self.one_of('floor', 'ceil', 'round')}(sqrt(abs({self.number(at)})))",
            lambda: f"{self.one_of('abs', 'triangular', '-')}({self.whole(at)})",
            lambda: f"({self.test(at)})",
            lambda: f"{self.card(at)}.{self.one_of('cost', 'value')}",
            lambda: f"{self.row(at)}[{self.place(at)}]",
            lambda: (
                f"{self.one_of('size', 'count', 'distinct', 'largest_set', 'longest_run')}({self.rng.choice([self.wholes, self.pool])(at)})"
            ),
            lambda: f"sum({self.wholes(at)})",
            lambda: f"size({self.pile(at, may_hide=True)})",
            lambda: f"count({self.test_of(self.named_pool(at), at)})",
            lambda: self.one_of(
                "distinct(bag)", "largest_set(bag)", "count(bag == 'Wood')", "distinct(market.suit)"
            ),
            lambda: f"({self.whole(at)} if {self.test(at)} else {self.whole(at)})",
            *[at.may_roll and (lambda: f"(roll({self.die(at)}) + 0)")] * 2,
            "mixed" in at.calls and (lambda: f"mixed({self.whole(at)}, {self.whole(at)})"),
        )

    def divisor(self, at):
        if self.maybe(0.04):
            return "pot"
        return self.one_of(
            "2", "-3", "half", lambda: f"(abs({self.number(at)}) + 1)", "(pot * 2 - 3)"
        )

    def number(self, at):
        if at.depth <= 0 or self.maybe(0.3):
            return self.one_of(lambda: self.whole(at), lambda: self.whole(at), "half", "(pot / 3)")
        at = at.less
        return self.one_of(
            lambda: f"({self.number(at)} {self.one_of('+', '-', '*')} {self.number(at)})",
            lambda: f"({self.number(at)} {self.one_of('/', '%')} {self.divisor(at)})",
            lambda: f"({self.one_of('2', 'half', '(pot * 2 - 3)')} ^ ({self.whole(at)} % 4 - 1))",
            lambda: f"{self.one_of('min', 'max')}({self.number(at)}, {self.number(at)})",
            lambda: f"clamp({self.number(at)}, -half, 3)",
            lambda: f"{self.one_of('sum', 'mean')}({self.numbers(at)})",
            lambda: (
                f"{self.one_of('min', 'max')}(join({self.numbers(at)}, {self.one_of('1', 'pot', 'tray')}))"
            ),
            lambda: f"get(prices, {self.whole(at)}, {self.number(at)})",
            lambda: f"{self.card(at)}.weight",
            lambda: f"({self.number(at)} if {self.test(at)} else {self.number(at)})",
        )

    def sign(self):
        return self.one_of("<", "<=", ">", ">=", "==", "!=")

    def test(self, at):
        less = at.less
        return self.one_of(
            *[lambda: f"{self.number(at)} {self.sign()} {self.number(less)}"] * 3,
            lambda: self.test_of(self.card(at.steady), at),
            *[f"{it} == 'A'" for it in at.starting("t")],
            f"{self.piece_name()} in market",
            "'Clay' not in bag",
            at.depth > 0 and (lambda: f"{self.whole(less)} in {self.wholes(less)}"),
            at.depth > 0
            and (
                lambda: (
                    f"{self.whole(less)} {self.sign()} {self.whole(less)} {self.sign()} {self.whole(at)}"
                )
            ),
            "0 < pot <= 6 / pot",
            at.depth > 0
            and (lambda: f"({self.test(less)} {self.one_of('and', 'or')} {self.test(less)})"),
            at.depth > 0 and (lambda: f"(not {self.test(less)})"),
        )


class GameWriter(ExpressionWriter):
    """`statements` is about how many the main rules have."""

    def __init__(self, seed, statements=14):
        super().__init__(seed)
        self.statements, self.left = statements, 0
        self.serial, self.plans = 0, {}

    def fresh(self, letter):
        self.serial += 1
        return f"{letter}_{self.serial}"

    def scratch(self, letter):
        return letter + self.small(1, 3)

    def block(self, at, most=3):
        lines = []
        for _ in range(self.rng.randint(1, most)):
            if lines and self.left <= 0:
                break
            self.left -= 1
            found, names = self.statement(at)
            lines, at = lines + found, at.given(*names)
        return lines

    def under(self, head, lines):
        if not any(":" in it for it in lines) and self.maybe(0.4):
            return [f"{head}: {'; '.join(lines)}"]
        return [f"{head}:", *indented(lines)]

    def statement(self, at):
        """Its lines, and the scratch names that it is sure to set."""
        writers = [self.assign, self.assign, self.keep, self.keep, self.draw, self.move]
        if self.left > 0:
            writers += [self.branches, self.loop, self.round_the_table, self.jump]
            writers += [self.choice] * 5 if at.has_player else [self.round_the_table] * 5
        if at.has_player and {"act", "do"} & {*at.calls}:
            writers += [self.follow] * 2
        return self.rng.choice(writers)(at)

    def assign(self, at):
        sign, rolling = self.one_of("=", "+=", "-="), at.rolling
        target = self.one_of(
            "pot",
            *[lambda: self.personal("gold", at)] * 2,
            lambda: (
                f"{self.one_of('board', self.personal('track', at), *at.starting('l'))}[{self.place(rolling)}]"
            ),
            *[it for it in at.starting("n") if it[1:].isdigit()],
        )
        if target in at.names or target[:2] in at.names:
            return [f"{target} {sign} {self.whole(rolling)} % 7"], []
        return [
            self.one_of(
                *[
                    lambda: (
                        f"{target} {sign} {self.whole(replace(rolling, sees_all=True, depth=3))} % 7"
                    )
                ]
                * 4,
                lambda: (
                    f"{target} {sign} floor(12 * {self.number(replace(rolling, depth=3))}) % 11"
                ),
                lambda: f"{target} {sign} {self.card(rolling)}",
                lambda: (
                    f"{self.one_of('board', self.personal('track', at))} {sign} {self.row(rolling)}"
                ),
                self.maybe(0.1) and f"{target} = pot / 2",
            )
        ], []

    def keep(self, at):
        writers = {
            "n": lambda it: f"{self.whole(it)} % 9",
            "c": self.card,
            "p": self.pool,
            "s": self.seat,
            "l": self.row,
        }
        letter = self.rng.choice("nnccppsl")
        name = self.scratch(letter)
        return [f"{name} = {writers[letter](at.rolling)}"], [name]

    def draw(self, at):
        count = self.count(at) if self.maybe(0.7) else ""
        name = self.scratch("p" if count else "c") if self.maybe(0.5 if count else 0.3) else ""
        source = self.pile(at, may_hide=True) if count else "deck"
        refill = f" refill from {self.pile(at, may_hide=True)}" if self.maybe(0.4) else ""
        line = f"draw {count} from {source} to {self.pile(at, may_hide=not name)}{refill}"
        return ([f"{line} as {name}"], [name]) if name else ([line], [])

    def move(self, at):
        source, other, card, name = (
            self.pile(at),
            self.pile(at, may_hide=True),
            self.card(at),
            self.piece_name(),
        )
        return [
            self.one_of(
                f"move all from {self.pile(at, may_hide=True)} to {other}",
                f"move only({source}, {self.test_of(source, at)}) from {source} to {other}",
                f"move highest({source}, {self.count(at)}) from {source} to {other}",
                f"if {name} in {source}: {self.one_of(f'move {name} from {source} to {other}', f'remove {name} from {source}')}",
                f"if size(without({source}, {card})) < size({source}): move {card} from {source} to {other}",
                f"if pot in {source}: remove pot from {source}",
                self.maybe(0.2) and f"move {card} from {source} to {other}",
                self.maybe(0.2) and f"remove all from {source}",
                f"add {self.one_of(name, self.card(at.rolling), 'roll(gems, 2)')} to {other}",
                f"add {self.one_of('roll(d3)', 'roll(d3, 2)', 'pot % 3', 'roll(d(pot % 3 + 1))', '[0, 5]')} to tray",
                "remove lowest(tray, 1) from tray",
                self.one_of("add 'Wood' to bag", "if 'Clay' in bag: remove 'Clay' from bag"),
                f"pass {self.one_of('hand', 'stash')} {self.one_of('left', 'right')}",
                f"show {other} to {self.rng.choice([self.seat, self.seats])(at)}",
            )
        ], []

    def branches(self, at):
        if self.maybe(0.15):
            name = self.scratch("n")
            return [f"if {self.test(at)}: {name} = 1; else: {name} = {self.whole(at)} % 5"], [name]
        lines = self.under(f"if {self.test(at.rolling)}", self.block(at))
        if self.maybe(0.3):
            lines += self.under(f"elif {self.test(at.rolling)}", self.block(at))
        if self.maybe():
            lines += self.under("else", self.block(at))
        return lines, []

    def jump(self, at):
        word = self.one_of(
            "stop",
            *["stop", "next", "next"] * at.in_loop,
            self.maybe(0.4) and self.one_of("end", "lose", at.has_player and "win"),
        )
        return [f"if {self.test(at.rolling)} and roll(d2) == 1: {word}"], []

    def loop(self, at):
        inner, form = replace(at, in_loop=True), self.rng.randrange(6)
        if form == 0:
            return self.under(f"repeat {self.count(at.rolling)}", self.block(inner)), []
        if form == 1:
            name = self.fresh("n")
            heads = (
                [f"while {name} < 2 and {self.test(at.rolling)}:"],
                ["repeat:", f"  if {name} == 2: stop"],
            )
            return [
                f"{name} = 0",
                *self.rng.choice(heads),
                f"  {name} += 1",
                *indented(self.block(inner.given(name))),
            ], [name]
        if form == 2:
            groups = f"{self.one_of('sets', 'runs', 'groups')}(lowest({self.wholes(at.rolling.less)}, 3))"
            return [
                f"g1 = {groups}",
                "for g2 in only(g1, g1.size < 3): pot += g2.total - g2.size * g2.low + g2.high",
                "pot = pot % 5",
            ], []
        letter, source = self.source(at.rolling)
        name = self.scratch(letter)
        return self.under(f"for {name} in {source}", self.block(inner.given(name), 2)), []

    def source(self, at):
        """What to loop over or choose from, and the letter for one of its items."""
        letter = self.rng.choice("ccnns")
        if letter == "c":
            return letter, self.one_of(
                lambda: self.pool(at.less), lambda: f"highest({self.pool(at.less)}, 3)"
            )
        if letter == "s":
            return letter, self.seats(at)
        return letter, self.one_of(
            lambda: self.wholes(at.less),
            "tray",
            f"{self.count(at)}..{self.count(at)} + 1",
            "-1..pot % 5 by 2",
        )

    def round_the_table(self, at):
        form = self.one_of("each player", "each player", "take turns", "together", "as")
        inner = replace(at, has_player=True)
        if form == "as":
            return self.under(f"as {self.seat(at)}", self.block(inner)), []
        head = form + (f" from {self.seat(at)}" if self.maybe(0.4) else "")
        where = self.test(inner.rolling) if self.maybe(0.3) else ""
        inner = replace(inner, in_loop=True)
        if form == "together":
            lines, names = self.choice(inner, is_together=True)
            lines += self.block(inner.given(*names), 2)
            return self.under(head + (where and f" where {where}"), lines), []
        if form == "each player":
            return self.under(head + (where and f" where {where}"), self.block(inner, 4)), []
        name, turns = self.fresh("n"), self.small(1, 4)
        lines = [f"{name} += 1", *self.block(inner.given(name), 4)]
        if where:
            return [
                f"{name} = 0",
                *self.under(f"{head} where {name} < {turns} and {where}", lines),
            ], [name]
        return [f"{name} = 0", *self.under(head, [f"if {name} == {turns}: stop", *lines])], [name]

    def choice(self, at, is_together=False):
        may = "may " if self.maybe(0.3) else ""
        form = self.one_of("labels", "labels", "one", "one", "pick", "pick", "group")
        if form == "labels":
            name, lines = self.fresh("t"), []
            for label in "ABC"[: self.rng.randint(1, 3)]:
                head = f'"{label}"' + (f" if {self.test(at)}" if self.maybe(0.4) and lines else "")
                lines += (
                    self.under(head, self.block(at.given(name), 2))
                    if self.maybe(0.8)
                    else [f"{head}:"]
                )
            self.plan(
                name,
                at,
                may,
                ["A"] + ["B"] * any(it.startswith('"B"') and " if " not in it for it in lines),
            )
            lines = [f"{may}choose {name}:", *indented(lines)]
        else:
            name, lines = self.choice_from(form, at, may, is_together)
        if self.maybe(0.3 if may or form == "labels" else 0.85):
            return lines + self.under("else", self.block(at, 1)), []
        return lines, [] if may else [name]

    def choice_from(self, form, at, may, is_together):
        letter, source = self.source(at)
        verb, size = "choose", ""
        if form == "pick" or (form == "group" and self.maybe()):
            pile = self.one_of("hand", "stash", not is_together and self.pile(at))
            verb, letter, source = (
                "pick",
                "c",
                f"{pile} to {self.one_of('market', 'stash', 'left.stash')}",
            )
        if form == "group":
            size = self.one_of("some ", "2 ", "0..2 ", "1..pot % 3 ", "pot % 2 ")
            if verb == "choose":
                source = self.one_of("market", "hand", "gems", f"highest({self.pool(at.less)}, 3)")
            letter = "p"
        name = self.scratch(letter)
        if self.maybe():
            name = self.fresh(letter)
            self.plan(
                name,
                at,
                may,
                {
                    "c": ["Twin", "Axe", "Nil"] if verb == "pick" else [],
                    "n": ["2", "0"],
                    "s": ["2", "1"],
                    "p": [],
                }[letter],
            )
        inner = at.given(name)
        head = f"{may}{verb} {size}{name} from {source}"
        if self.maybe(0.4):
            head += f" where {self.about(name, inner)} {self.sign()} {self.number(inner.less)}"
        return name, self.under(head, self.block(inner, 2)) if self.maybe(0.7) else [head]

    def about(self, name, at):
        """A number that depends on an option."""
        return {
            "c": f"{name}.cost",
            "p": f"sum({name})",
            "n": name,
            "s": f"{name}.gold",
            "t": f"({name} == 'A')",
        }[name[0]]

    def plan(self, name, at, may, options):
        inner = at.given(name)
        if options and self.maybe():
            entries = [it + (f" if {self.test(inner)}" if self.maybe() else "") for it in options]
            entries += [f"Pass if {self.test(at)}"] if may and self.maybe() else []
            self.rng.shuffle(entries)
            self.plans[name] = entries
        elif self.maybe(0.8):
            self.plans[name] = (
                f"{self.about(name, inner)} * {self.number(inner)} - {self.number(inner.less)}"
            )

    def follow(self, at):
        if "do" in at.calls and self.maybe():
            name = self.scratch("c")
            return [
                self.one_of(
                    f"do {self.card(at)}.effect", f"for {name} in {self.pile(at)}: do {name}.effect"
                )
            ], []
        return [
            f"act({self.count(at.rolling)}, {self.card(at.rolling)}, {self.pool(at.less)}, {self.seat(at)})"
        ], []

    def routine(self, at, statements):
        self.left = statements
        return self.block(at, statements)

    def design(self):
        at = Context()
        rules = [
            f"rule mixed(n1, n2) = (n1 - 2 * n2 + {self.whole(at.given('n1', 'n2'))})",
            "rule is_red(c1) = c1.suit == 'red'",  # the twins are told apart only by a field that is read
            "rule cheap(p1, n1) = only(p1, p1.cost <= n1)",
            "rule richest() = max(only(everyone, everyone.gold == max(everyone.gold)))",
        ]
        at = replace(at, calls=("mixed", "cheap", "richest"))
        acting = replace(at, has_player=True).given("n_depth", "c1", "p1", "s1")
        again = (
            f"if n_depth > 0: act(n_depth - 1, {self.card(acting)}, {self.pool(acting.less)}, left)"
        )
        share = max(self.statements // 6, 1)
        rules += [
            "rule act(n_depth, c1, p1, s1):",
            *indented([*self.routine(acting, share), again, *self.routine(acting, share)]),
        ]
        in_effect = replace(at, has_player=True, calls=(*at.calls, "act")).given("this")
        effects = ["\n".join(self.routine(in_effect, share)) for _ in range(2)]
        cards = [
            f"{it}, effect = {json.dumps(effect)}" if effect else it
            for it, effect in zip(
                CARDS, [effects[0], effects[1], "", effects[1], effects[0]], strict=True
            )
        ]
        main = self.routine(replace(at, calls=(*at.calls, "act", "do")), self.statements)
        # Every effect is then part of the game, with the choices that the strategy names.
        rules += [*main, "each player where pot == 99: for c1 in cards: do c1.effect"]
        scoring = replace(at, has_player=True, sees_all=True)
        ending = replace(at, sees_all=True)
        keys = {
            "players": self.players,
            "score": [f"gold + {self.number(scoring)}", self.number(scoring)][
                : self.rng.randint(1, 2)
            ],
            "ask.amount": self.number(ending),
            "ask.holds": f"seat(1).won or {self.test(ending)}",
            "ask.winnings": "sum(everyone.won * everyone.gold)",
            "bots": ["random", "planned"],
            **{f"strategy.planned.{name}": plan for name, plan in self.plans.items()},
        }
        if self.maybe(0.3):
            keys["team"] = self.one_of("me % 2", "gold > 1", "'us' if me < 3 else 'them'")
        hidden = (', seen_by = "nobody"', ', seen_by = "owner"') if self.has_secrets else ("", "")
        return "\n".join(
            [
                PARAMS,
                *(
                    f"[components.{name}]\npieces = [{', '.join(f'{{ {it} }}' for it in pieces)}]"
                    for name, pieces in (("cards", cards), ("gems", GEMS), ("tokens", TOKENS))
                ),
                '[analysis.it]\nkind = "game"',
                f'table = {{ deck = {{ holds = "cards"{hidden[0]} }}, market = {{ holds = "join(gems, cards)" }}, bag = {{ holds = "tokens" }}, tray = {{ holds = [2, 0, 2] }}, pot = {self.small()}, board = [1, 0, 2] }}',
                f'player = {{ hand = {{ holds = "lowest(cards, 3)"{hidden[1]} }}, stash = {{ holds = "gems" }}, gold = {self.small()}, track = [0, 3, 1] }}',
                *(f"{key} = {json.dumps(value)}" for key, value in keys.items()),
                "" if self.plans else "strategy.planned = {}",
                "rules = '''",
                *rules,
                "'''",
            ]
        )
