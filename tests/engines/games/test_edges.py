"""Each piece's edge, against exact answers worked out here by going through every play."""

from functools import cache
from itertools import combinations, permutations, product
from statistics import fmean

import pytest

from support.whole_games.designs import game, results_of

pytestmark = pytest.mark.slow

POINTS = {"Ant": 0, "Bee": 1, "Cat": 3, "Dog": 7}
COPIES = {"Ant": 3, "Bee": 2, "Cat": 1, "Dog": 1}
DECK = [name for name, copies in COPIES.items() for _ in range(copies)]
KEYS = "bots = ['learner']\ntraining = 0.1\n"


def cards(copies=COPIES):
    pieces = (f'{{ name = "{it}", points = {POINTS[it]}, count = {copies[it]} }}' for it in POINTS)
    return f"[components.cards]\npieces = [{', '.join(pieces)}]"


def check(designer, design, exact, within):
    results = results_of(designer, design)
    found = {results.program.labels[it.label]: it.edge for it in results.pieces}
    assert {name: float(found[name]) for name in exact} == pytest.approx(exact, abs=within)
    for name, it in exact.items():
        reach = found[name].ends[1] - float(found[name])
        assert abs(float(found[name]) - it) <= 2 * reach + 1e-6 < 4 * within, name


def chance_ahead(lead):
    """With a d6 more for each."""
    gaps = [lead + a - b for a, b in product(range(6), repeat=2)]
    return fmean((it > 0) + (it == 0) / 2 for it in gaps)


@pytest.mark.parametrize(
    "deck",
    ["", ", ordered = true", ", marks = { wear = 0 }"],
    ids=["a plain pile", "an ordered one", "one with marks"],
)
def test_a_card_that_is_dealt(designer, deck):
    keys = f"table.deck = {{ holds = 'cards', seen_by = 'nobody'{deck} }}\nplayer.hand = {{}}\nplayer.luck = 0\n"
    rules = "each player:\n  draw from deck to hand\n  luck = roll(d6)"
    design = game(rules, f"{KEYS}{keys}score = 'luck + sum(hand.points)'", before=cards())
    deals = list(permutations(DECK, 2))

    def exact(name):
        def gain(deals):
            own = [chance_ahead(POINTS[a] - POINTS[b]) for a, b in deals if a == name]
            other = [chance_ahead(POINTS[a] - POINTS[b]) for a, b in deals if a != name]
            return fmean(own) - fmean(other)

        first = [gain(deals) for a, _ in deals if a == name]
        # The second player's card is set against what was left after the first's.
        second = [
            gain([(b, a) for a, b in deals if a == gone]) for gone, own in deals if own == name
        ]
        return fmean(first + second)

    check(designer, design, {it: exact(it) for it in POINTS}, 0.01)


def test_a_card_that_is_chosen_even_if_it_never_is(designer):
    """Each takes one of the four, and the best that is left is always right."""
    keys = "table.row = { holds = 'cards' }\nplayer.hand = {}\nplayer.luck = 0\nscore = 'luck + sum(hand.points)'"
    rules = "each player: pick card from row to hand\neach player: luck = roll(d6) + 4 * (me == 2)"
    design = game(rules, KEYS + keys, before=cards(dict.fromkeys(POINTS, 1)))

    @cache
    def replies(first):
        return {
            it: 1 - chance_ahead(POINTS[first] - POINTS[it] - 4) for it in POINTS if it != first
        }

    openings = {it: 1 - max(replies(it).values()) for it in POINTS}

    def gain(options, name):
        return options[name] - fmean(value for it, value in options.items() if it != name)

    second = replies("Dog")
    exact = {it: fmean([gain(openings, it), gain(second, it)]) for it in ("Ant", "Bee")}
    exact |= {"Dog": gain(openings, "Dog"), "Cat": gain(second, "Cat")}
    check(designer, design, exact, 0.025)


def test_a_member_of_a_group_in_a_solo_game(designer):
    keys = "table.row = { holds = 'cards' }\nplayer.hand = {}\nscore = 'sum(hand.points)'\naim = 'score'"
    design = game("each player: pick 2 pair from row to hand", KEYS + keys, 1, cards())
    groups = {it: sum(map(POINTS.get, it)) for it in combinations(DECK, 2)}

    def exact(name):
        return fmean(v for it, v in groups.items() if name in it) - fmean(
            v for it, v in groups.items() if name not in it
        )

    check(designer, design, {it: exact(it) for it in POINTS}, 0.1)


def test_a_card_that_is_turned_up_counts_for_the_player_whose_go_it_is(designer):
    keys = "table.deck = { holds = 'cards' }\ntable.discard = {}\nplayer.gold = 0\nscore = 'gold'\naim = 'score'"
    rules = "each player:\n  draw from deck to discard as card\n  gold += card.points"
    exact = {
        it: POINTS[it] - fmean(POINTS[other] for other in DECK if other != it) for it in POINTS
    }
    check(designer, game(rules, KEYS + keys, 1, cards()), exact, 0.1)


def test_buying_a_card_counts_and_drawing_it_later_does_not(designer):
    """Whichever is bought is drawn from among some Ants, and a Dog is worth 7 only if it is."""
    keys = """table.row = { holds = "only(cards, cards.points > 0)" }
player.deck = { holds = "only(cards, cards.points == 0)", seen_by = "nobody" }
player.hand = {}
score = "sum(hand.points)"
aim = "score\""""
    rules = "each player:\n  pick card from row to deck\n  draw from deck to hand"
    exact = {"Dog": (7 - 2) / 4, "Cat": (3 - 4) / 4, "Bee": (1 - 5) / 4}
    check(designer, game(rules, KEYS + keys, 1, cards()), exact, 0.1)
