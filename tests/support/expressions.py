"""Write random expressions that roll and deal."""

import random
import re


class Writer:
    """Random expressions that draw only a few pieces, so that brute force can follow."""

    def __init__(self, seed, pieces=5, numbers=()):
        self.rng, self.pieces, self.simple = (
            random.Random(seed),
            pieces,
            list(numbers) or ["roll(d2)"],
        )
        self.names = {"pool": [], "hand": [], "number": list(numbers), "card": []}

    def any(self, sort, depth, *forms):
        if self.names[sort] and self.rng.random() < (0.7 if depth <= 0 else 0.25):
            return self.rng.choice(self.names[sort])
        text = self.rng.choice(forms[:1] if depth <= 0 else forms)
        while "{" in text:
            before, _, rest = text.partition("{")
            part, _, after = rest.partition("}")
            text = (
                before
                + (
                    self.rng.choice(part.split("|"))
                    if "|" in part
                    else getattr(self, part)(depth - 1)
                )
                + after
            )
        return text

    def size(self, depth):
        most = min(self.pieces, self.rng.randint(1, 3))
        self.pieces -= most
        return (
            f"clamp(floor({self.number(depth - 1)}), 0, {most})"
            if self.rng.random() < 0.2
            else str(most)
        )

    def card(self, depth):
        if not self.pieces:
            return self.rng.choice(self.names["card"] or ["nth(highest(cards, 1), 1)"])
        self.pieces -= 1
        return self.any("card", depth, "{roll|deal}(cards)", "deal({deck})")

    def number_name(self, depth):
        return self.rng.choice(self.simple)

    def deck(self, depth):
        self.names["deck"] = []
        return self.any(
            "deck", depth + 1,
            "{cards|spare}", "(cards if {number_name} == 1 else spare)", "join({cards|spare}, {cards|spare})", "only(cards, cards.{value|gold} {>=|!=} {1|0})",
            "only(cards, cards.value != {number_name})", "join(only(cards, cards.suit == 'red'), spare)", "nth([cards, spare], 1 + ({number_name} > 1))",
        )  # fmt: skip

    def named(self, depth):
        return self.rng.choice(self.names["pool"] + self.names["hand"] or ["[1, 3, 3]"])

    def again(self, depth):
        """Dice that may be rolled twice, and so count double."""
        most = min(self.pieces // 2, self.rng.randint(1, 2))
        self.pieces -= 2 * most
        dice = [
            "{again|explode}(d3, [{3|1|2, 3}], 1)",
            "trial(max(deal(cards).gold, roll(d2) + {0|1}))",
            "(again(d2, [2], 1) if {test} else d3)",
        ]
        return f"roll({self.rng.choice(dice)}, {most})"

    def own(self, depth):
        """A pool that is compared with itself, or with another."""
        forms = [
            "only(P, P {>|!=|<=} {1|max(join(P, 0))|mean(P)|size(Q)})", "(P == max(join(P, 0)))", "without(P, {Q|[1, 3]|Q|2})", "(P * (P {in|not in} Q))",
            "only(P, P in Q)", "{sets|runs|groups}(P).{size|total|low|high}", "groups(P, 2).{total|low}", "only(sets(P), sets(P).size >= 2).total",
            "(join(P) + only(join(P), join(P) > 1))", "runs(join(P, Q)).size", "only(highest(P, 2), highest(P, 2) > 1)", "sets(without(P, Q)).total",
        ]  # fmt: skip
        return self.rng.choice(forms).replace("P", self.named(0)).replace("Q", self.named(0))

    def sums(self, depth):
        """Sums and counts of one pool, added together."""
        forms = [
            "(count(P > 1) {+|-} {sum|count}(P))", "(sum(P) - count(P == 1) - sum({P|Q} ** 2))",
            "(count(P == max(join(P, 0))) + (count(P >= size(Q)) - sum(highest(P, 1))))",
        ]  # fmt: skip
        return self.rng.choice(forms).replace("P", self.named(0)).replace("Q", self.named(0))

    def hand(self, depth):
        return self.any(
            "hand",
            depth,
            "{roll|deal|deal}(cards, {size})",
            "{highest|lowest}({hand}, {1|2})",
            "join({hand}, {hand})",
            "join({hand}, {card})",
            "deal({deck}, {size})",
            "without({hand}, {hand})",
            "without({hand}, {piece(cards, 'Two')|'Ace'})",
        )

    def pool(self, depth):
        return self.any(
            "pool", depth,
            "roll({d3|odd|reroll(d3, [1])|[1, 1, 4]}, {size})", "{hand}", "{hand}.{gold|value}", "({hand}.suit == 'red')",
            "({pool} {+|*|>=|==|-} {number})", "{highest|lowest}({pool}, {1|2|2})", "join({pool}, {pool})", "join({hand}, roll(odd, {size})).{gem|gold}",
            "[{number}, {number}]", "({pool} if {test} else {pool})", "get(prices, {pool}, 2)", "({pool} in [1, 3])", "max({pool}, 1)",
            "roll(d(2 + {test}), {size})", "(1 / {pool} if {test} and false else {pool})", "({hand} == 'Ace')",
            "{own}", "{own}", "{own}", "{own}", "{own}", "{again}", "{again}",
        )  # fmt: skip

    def number(self, depth):
        return self.any(
            "number", depth,
            "{0|1|2|3|0.5}", "{sum|count|size|distinct|largest_set|longest_run|mean}({pool})", "sum({pool})", "{max|min}(join({pool}, {card}))",
            "{card}.{gold|value}", "({number} {+|-|*} {number})", "({number} {/|//|%} (abs({number}) + 1))", "{max|min}({number}, {number}, 1)",
            "({number} if {test} else {number})", "{test}", "{round|abs|floor}({number})", "get(prices, {number}, 0)", "({card} + 0)",
            "count(highest(join({pool}, [0, 0]), 2) > lowest(join({pool}, [9, 9]), 2))", "nth(lowest(join({hand}, {card}), 3), 1).gold", "distinct({hand}.suit)",
            "count(sets({hand}.suit).size == 2)", "{sum|count|distinct}({own})", "max(join({own}, -1))", "{sums}", "{sums}",
            "{largest_set|longest_run|distinct}(join(deal(cards, {size}), {hand}))",
        )  # fmt: skip

    def test(self, depth):
        self.names["test"] = []
        return self.any(
            "test", depth,
            "({number} {<|>=|==} {number})", "({test} {and|or} {test})", "(not {test})", "({card} {==|!=} 'Two')", "({number} {in|not in} {pool})", "(0 < {number} <= 3)", "('Ace' in {hand})",
        )  # fmt: skip

    def lets(self):
        lines = []
        for number in range(self.rng.randint(1, 3)):
            sort = self.rng.choice(["pool", "pool", "hand", "hand", "number", "card"])
            lines.append(f'let.x{number} = "{getattr(self, sort)(self.rng.randint(0, 2))}"')
            self.names[sort].append(f"x{number}")
        return "\n".join(lines)


class Sorts:
    """Lets and an answer, each sort built around one feature."""

    def __init__(self, seed, is_small=False):
        self.rng, self.is_small = random.Random(seed), is_small

    def pick(self, *forms):
        text = self.rng.choice(forms)
        return re.sub(r"{([^{}]*)}", lambda it: self.rng.choice(it[1].split("|")), text)

    def lets(self, **sources):
        return "\n".join(f'let.{name} = "{source}"' for name, source in sources.items())

    def returned_cards(self):
        """Some of a hand is shuffled back, and there are deals before and after."""
        pile = (
            "join(cards, back)", "join(back, cards)", "join(without(cards, hand), back)", "pile",
            "join(cards, spare, back)", "join(only(cards, cards.suit == 'red'), back)",
            "only(pile, pile.value {>=|!=} 1)", "(pile if coin == 1 else cards)", "(spare if coin == 1 else pile)",
            "without(join(cards, hand), highest(hand, 1))",
        )  # fmt: skip
        first = self.pick(*pile)
        # Two deals cannot share a hand if one takes just a part of it.
        later = ("cards",) if first.startswith(("only", "without")) else pile[:4]
        size = "{0|1|1|coin}" if self.is_small else "{1|2|coin}"
        joined = self.pick("join(cards, back)", "join(cards, deal(spare, 1))")
        lets = self.lets(
            coin="roll(d2)",
            hand=self.pick("deal(cards, {1|2})" if self.is_small else "deal(cards, {2|3|coin})"),
            back=self.pick("lowest(hand, 1)", "hand", "only(hand, hand.suit == '{red|black}')"),
            pile=joined,
            first=self.pick(f"deal({first}, {size})", f"join(deal({first}))"),
            second=self.pick(
                "join(deal(cards))",
                f"deal({self.pick(*later)}, 1)",
                f"(deal({self.pick(*later)}, 1) if coin == 2 else deal(cards, 0))",
                "deal(cards, 0)",
            ),
        )
        return lets, self.pick(
            "sum(hand) + 10 * sum(first) + 100 * sum(second.gold)",
            "count(first == 'Ace') + 2 * count(hand == 'Ace') + 4 * count(second == 'Ace')",
            "distinct(join(first, second).suit) + 10 * count(first.suit == 'red')",
        )

    def removed_by_condition(self):
        pool = self.pick(
            "roll(d3, {2|3})", "deal(cards, 2)", "highest(roll(d3, 3), 2)", "roll(d2, 3) - 1"
        )
        test = self.pick(
            "held {<=|==|!=} {1|2}", "held == max(held)", "not held > 1", "held in [1, 3]",
            "held > 1 {and|or} held < 3", "held * 2 > coin", "(held > 1 if coin == 1 else held < 3)",
        )  # fmt: skip
        if self.rng.random() < 0.2:
            pool, test = "deal(arms, 2)", "held.hit"
            return self.lets(held=pool, cond=test), "size(without(held, cond))"
        lets = self.lets(coin="roll(d2)", held=pool, cond1=test, cond2="cond1")
        return lets, self.pick("{sum|size|distinct}(without(held, {cond1|cond2})) + 10 * sum(held)")

    def dice_in_cells(self):
        arm = self.pick("{deal|roll}(arms)", "piece(arms, '{Maul|Ram|Pike}')")
        return self.lets(arm=arm, other=self.pick("{deal|roll}(arms)")), self.pick(
            "roll(arm.dice) + 10 * roll({arm|other}.dice)",
            "{sum|max|distinct}(roll(arm.dice, {1|2}))",
            "sum(roll(d2, roll(arm.dice)))",
            "(roll(arm.dice) if other.hit else roll(roll(arms).dice))",
        )
