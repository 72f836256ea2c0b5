"""Write small random games that hide things in branches, loops, calls and effects.

Choices share a few names, so that different places in the rules look alike.
"""

import json
import random

from support.whole_games.game_writer import indented

SEEN_BY = {"deck": "nobody", "prize": "nobody", "cup": "nobody", "hand": "owner", "down": "owner"}


class SecretWriter:
    def __init__(self, seed, players=2, statements=5, order=0):
        """`order` shuffles the options and the pieces, and changes nothing else."""
        self.rng, self.order = random.Random(seed), random.Random(order)
        self.players, self.left = players, statements
        self.calls, self.may_pick = [], False
        self.usual = self.rng.choice(["guess", "choose reply:", "may choose reply:"])

    def one_of(self, *options):
        found = self.rng.choice(options)
        return found() if callable(found) else found

    def shuffled(self, items):
        return self.order.sample(items, len(items))

    def secret(self):
        """From 1 to 3, as the game starts."""
        return self.one_of("sum(prize)", "sum(prize)", "sum(left.hand)", "sum(hand)")

    def test(self):
        return self.one_of(
            lambda: f"{self.secret()} == {self.rng.randint(1, 3)}",
            lambda: f"{self.secret()} > 1",
            "sum(prize) + roll(d2) > 3",
            "'Ace' in left.hand",
        )

    def payoff(self):
        return self.one_of(
            "gold += 1",
            "gold -= 1",
            "gold += 0",
            "add 1 to cup",
            lambda: f"gold += {self.secret()} - 2",
        )

    def choice(self, names):
        known = self.rng.choice(["2", *names])
        if self.usual == "guess" and self.rng.random() < 0.9:
            source = self.one_of("1..2", lambda: str(self.shuffled([1, 2])))
            return [f"choose guess from {source}", f"gold += guess == {known}"]
        payoffs = [self.one_of(self.payoff, f"gold += {known}") for _ in range(2)]
        options = [f'"Yes": {payoffs[0]}', f'"No": {payoffs[1]}']
        options += self.one_of([], [], ['"Never" if pot > 50:'])
        head = self.usual if self.usual != "guess" and self.rng.random() < 0.9 else "choose other:"
        return [head, *indented(self.shuffled(options))]

    def block(self, names):
        return [line for _ in range(self.rng.randint(1, 2)) for line in self.statement(names)]

    def under(self, head, names, *first):
        return [f"{head}:", *indented([*first, *self.block(names)])]

    def statement(self, names):
        self.left -= 1
        if self.left < 0:
            return self.choice(names)
        jump = self.one_of("next", "stop")
        return self.one_of(
            lambda: self.choice(names),
            lambda: self.under(f"if {self.test()}", names) + self.under("else", names),
            lambda: self.under(f"if {self.test()}", names) + self.choice(names),
            *[lambda: self.twins(names)] * 2,
            lambda: self.under(f"repeat min({self.secret()}, 2)", names),
            lambda: self.under("repeat 2", names, f"if {self.test()}: {jump}"),
            lambda: self.under("for k in 1..3", [*names, "k"], f"if k != {self.secret()}: next"),
            lambda: ["for k in 1..3:", *indented(self.under("if k == sum(prize)", [*names, "k"]))],
            lambda: [f"s = {self.one_of(self.secret, '1', '2')}", *self.block([*names, "s"])],
            lambda: self.under("as left", names),
            lambda: self.under(f"each player where {self.test()}", names),
            lambda: self.sealed_picks(names),
            lambda: self.under("together where sum(hand) > 1", names, "choose side from 1..2"),
            lambda: self.moves() + self.choice(names),
            lambda: self.call(names),
            lambda: self.call(names),
        )

    def twins(self, names):
        one, other = (indented(self.choice(names)) for _ in range(2))
        return [f"if {self.test()}:", *one, "else:", *other]

    def pick(self):
        return "may pick bid from hand to down" if self.may_pick else "may choose bid from hand"

    def sealed_picks(self, names):
        """Nothing in its block may take a piece that a later player has picked."""
        first, before, self.may_pick = self.pick(), self.may_pick, False
        lines = self.under("together", names, first)
        self.may_pick = before
        return lines

    def moves(self):
        return self.one_of(
            ["show prize to me"],
            [self.pick()],
            ["add roll(d2) to tray"],
            ["add roll(d2) to cup", "move all from cup to left.down"],
            ["add 1 to cup", "if sum(prize) > 1: spare = roll(d2) + sum(cup)", "add 2 to cup"],
            ["if sum(prize) > 1: add [1, 2] to cup", "else: add 1 to cup; add 1 to cup"],
        )

    def call(self, names):
        if not self.calls:
            return self.choice(names)
        return self.one_of(
            ["for c in prize: do c.effect"],
            lambda: [f"ask({self.one_of(self.secret, '1', *names)})"],
            lambda: [f"if {self.test()}: ask(1)", "else: ask(2)"],
            ["ask(1)", "ask(2)"],
        )

    def design(self):
        statements, self.left = self.left, 1
        ask = self.under("rule ask(a)", ["a"], self.one_of("if a != sum(prize): stop", "pot += 0"))
        self.calls = ["ask"]
        self.left = 0
        effects = [json.dumps("\n".join(self.statement([]))) for _ in range(3)]
        self.left, self.may_pick = statements, True
        main = self.under(self.one_of("as seat(1)", "as seat(2)", "each player"), [])
        cards = [
            f'{{ name = "{name}", value = {value}, count = {count}, effect = {effect} }}'
            for name, value, count, effect in zip(
                ("Ace", "Two", "Three"), (1, 2, 3), (self.players - 1, 1, 1), effects, strict=True
            )
        ]
        deck = self.one_of("", ", seen_by = 'nobody'")
        return "\n".join(
            [
                f"[components.cards]\npieces = [{', '.join(self.shuffled(cards))}]",
                f"[analysis.g]\nkind = 'game'\nplayers = {self.players}\nbots = ['random', 'best']",
                "aim = 'lead'\nscore = 'gold + (me == 1) * (sum(cup) + sum(left.down)) % 2'",
                f"table = {{ deck = {{ holds = 'cards'{deck} }}, prize.seen_by = 'nobody', cup.seen_by = 'nobody', tray = {{}}, pot = 0 }}",
                "player = { hand.seen_by = 'owner', down.seen_by = 'owner', gold = 0 }",
                "rules = '''",
                *ask,
                "draw from deck to prize\neach player: draw from deck to hand",
                self.one_of("", "", "pass hand left"),
                *main,
                "'''",
            ]
        )
