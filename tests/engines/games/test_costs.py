"""Rules cost what they touch. Work is counted in operations, so nothing here is timed."""

import numpy as np
import pytest

from balancebook.engines.games.bots.simple import RandomBot
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.seating import Driver, Seating
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from support.whole_games.designs import game, many_cards
from support.whole_games.small_game import played, program_of

CARDS = "[components.cards]\npieces = [{}]".format(
    ", ".join(f'{{ name = "C{n}", cost = {n}, suit = "{"ab"[n % 2]}" }}' for n in range(40))
)


def work_of(program, games=20):
    driver = Driver(Seating(Image(program), [RandomBot()] * program.seats, 1_000))
    total = 0
    for seed in range(games):
        driver.play(np.array([seed], np.uint64))
        total += driver.machine.memory[r.WORK]
    return total / games


def test_ten_times_the_kinds_of_card_take_no_more_work(designer):
    few, many = (work_of(program_of(designer.write(many_cards(it)))) for it in (100, 1_000))
    assert many < 1.1 * few


@pytest.mark.parametrize("kinds", [63, 64, 65, 200, 4_200])
def test_a_piles_index_and_tallies_always_match_its_counts(designer, kinds):
    program = program_of(designer.write(many_cards(kinds)))
    tallies = {
        (program.memory[d], tuple(program.memory[c : c + kinds]))
        for op, _, _, c, d, _ in program.code
        if op == i.SUM and program.memory[d]
    }
    assert len(tallies) >= 4
    match = Match(Seating(Image(program), [RandomBot()] * 3, 1_000), 1)
    while match.status == r.AT_CHOICE:
        unmatched = set(tallies)
        for name in {it.name for it in program.piles}:
            piles = [match.memory[it.address :] for it in program.piles if it.name == name]
            for cells in piles:
                counts = np.pad(cells[1 : 1 + kinds], (0, -kinds % 64)).reshape(-1, 64)
                masks, totals = cells[1 + kinds : layout.summary(kinds)].reshape(2, -1)
                bits = np.unpackbits(masks.view(np.uint8), bitorder="little").reshape(-1, 64)
                assert (bits == (counts > 0)).all()
                assert (totals == counts.sum(1)).all()
                summary = [
                    cells[layout.summary(kinds)] >> n & 1 for n in range(min(len(totals), 64))
                ]
                assert summary == [*(totals[:63] > 0), *[1] * (len(totals) > 63)]
            unmatched -= {
                (at, weights)
                for at, weights in tallies
                if all(it[at] == it[1 : 1 + kinds] @ weights for it in piles)
            }
        assert not unmatched
        match.take()
    assert match.status == r.OVER
    assert sum(match.memory[it.address] for it in program.piles if it.name == "built") == 18


@pytest.mark.parametrize(
    "asked", ["sum(shop.cost)", "count(shop.suit == 'a')", "'C39' in shop", "sum(only(shop, shop.cost > 3).cost)"]
)  # fmt: skip
def test_asking_about_a_pile_does_not_go_through_it(designer, asked):
    keys = "table = { shop = { holds = 'cards' }, pot = 0 }"
    assert (
        work_of(program_of(designer.write(game(f"repeat 100: pot = {asked}", keys, 1, CARDS))))
        < 1_000
    )


def test_a_sum_over_billions_of_pieces_is_still_exact_or_refused(designer):
    before = "[components.cards]\npieces = [{ name = 'A', cost = 1000000 }, { name = 'B', cost = 1 }, { name = 'C', cost = 3 }]"
    keys = "table = { heap = { holds = 'cards' }, pot = 0 }"
    rules = "repeat {}: add heap to heap\npot = sum(heap.cost)"
    program = program_of(designer.write(game(rules.format(33), keys, 1, before)))
    assert played(program).memory[program.numbers[0].address] == 1_000_004 * 2**33
    (error,) = designer.errors(game(rules.format(45), keys, 1, before))
    assert "in `pot = sum(heap.cost)`, a number grows too large" in error


def test_what_is_the_same_for_every_option_is_worked_out_once(designer):
    keys = "table = { shop = { holds = 'cards' }, pot = 0 }"
    rule = "rule can_pay(c, extra) = c.cost <= max(shop.cost) + extra\n"
    rules = rule + "as seat(1): choose card from shop where can_pay(card, count(shop.cost > pot))"
    assert work_of(program_of(designer.write(game(rules, keys, 1, CARDS)))) < 40 * 30


def test_a_part_that_no_option_reaches_meets_no_fault(designer):
    keys = "table = { shop = { holds = 'cards' }, tray = {} }"
    rules = "as seat(1): choose card from shop where card.cost < 99 or card.cost > max(tray.cost)"
    assert played(program_of(designer.write(game(rules, keys, 1, CARDS)))).status == r.OVER
