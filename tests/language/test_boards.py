"""The boards' functions against plain searches and geometry, in each kind that can use them."""

import math
import random
from fractions import Fraction
from itertools import combinations, permutations, product

import pytest

NO_WAY = 1_000_000


def shortest(spaces, steps):
    """Floyd and Warshall's method. `steps` gives the length of each."""
    found = {(a, b): 0 if a == b else steps.get((a, b), NO_WAY) for a in spaces for b in spaces}
    for by, a, b in product(spaces, repeat=3):
        found[a, b] = min(found[a, b], found[a, by] + found[by, b])
    return found


def both_ways(links):
    return {pair: length for ends, length in links.items() for pair in permutations(ends)}


def longest_walk(links, at, passable):
    onward = (
        length
        + (
            there in passable
            and longest_walk({k: v for k, v in links.items() if k != ends}, there, passable)
        )
        for ends, length in links.items()
        if at in ends
        for there in set(ends) - {at}
    )
    return max(onward, default=0)


def groups_in(spaces, links):
    ways = shortest(spaces, both_ways(links))
    return {frozenset(b for b in spaces if ways[a, b] < NO_WAY) for a in spaces}


def assert_averages(designer, board, deck, dealt, answers):
    """Each formula reads `hand`, which is so many of the deck. Gives the same as an ask of each kind."""
    asks = "".join(f'ask.a{n} = "{it} + 0"\n' for n, it in enumerate(answers))
    design = f"""{board}
[analysis.counted]
kind = "odds"
let.hand = "deal({deck}, {dealt})"
{asks}
[analysis.sampled]
kind = "odds"
method = "simulate"
trials = 2000
let.hand = "deal({deck}, {dealt})"
{asks}
[analysis.stepped]
kind = "process"
start = {{ {", ".join(f"b{n} = 0" for n in range(len(answers)))}, done = 0 }}
let.hand = "deal({deck}, {dealt})"
next = {{ {", ".join(f'b{n} = "{it}"' for n, it in enumerate(answers))}, done = 1 }}
until = "done"
{"".join(f'ask.a{n} = "b{n} + 0"{chr(10)}' for n in range(len(answers)))}
[analysis.played]
kind = "game"
players = 1
bots = ["random"]
table = {{ bag = {{ holds = "{deck}" }}, hand = {{}} }}
rules = "draw {dealt} from bag to hand"
{asks}"""
    kinds = ("counted.a{}", "stepped.a{}", "played.a{}(bot='random')", "sampled.a{}")
    found = designer.figures(
        design, *(it.format(n) for n in range(len(answers)) for it in kinds), "--jobs=1"
    )
    for n, (formula, results) in enumerate(answers.items()):
        *calculated, sampled = found[4 * n : 4 * n + 4]
        mean = Fraction(sum(results), len(results))
        assert [it["value"] for it in calculated] == pytest.approx([mean] * 3, rel=1e-9), formula
        assert sampled["value"] == pytest.approx(
            mean, abs=5 * float(max(results) - min(results)) / 90
        ), formula


def any_map(seed):
    rng = random.Random(seed)
    tolls = {it: rng.randint(0, 3) for it in "ABCDEF"}
    links = {it: rng.randint(1, 4) for it in rng.sample(list(combinations(tolls, 2)), 8)}
    towns = ", ".join(f'{{ name = "{name}", toll = {it} }}' for name, it in tolls.items())
    roads = ", ".join(f'{{ a = "{a}", b = "{b}", miles = {it} }}' for (a, b), it in links.items())
    board = f"""[components]
towns = {{ pieces = [{towns}], links = "roads", length = "miles" }}
roads.pieces = [{roads}]"""
    return tolls, links, board


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_over_some_links(designer, seed):
    towns, links, board = any_map(seed)
    hands = [dict(it) for it in combinations(links.items(), 5)]
    ways = [shortest(towns, both_ways(it)) for it in hands]
    answers = {
        "min(distance('A', 'B', hand), 20)": [min(it["A", "B"], 20) for it in ways],
        "joined('C', 'F', hand)": [it["C", "F"] < NO_WAY for it in ways],
        "size(region('A', hand))": [sum(it["A", end] < NO_WAY for end in towns) for it in ways],
        "longest_path(hand)": [max(longest_walk(it, at, towns) for at in towns) for it in hands],
        "longest_path(hand, without(towns, 'B'))": [
            max(longest_walk(it, at, "ACDEF") for at in towns) for it in hands
        ],
        "size(touching('D', hand))": [sum("D" in ends for ends in it) for it in hands],
        "sum(touching(hand, towns).toll)": [sum(map(towns.get, set().union(*it))) for it in hands],
        "sum(distance(hand.a, hand.b))": [
            sum(map(shortest(towns, both_ways(links)).get, it)) for it in hands
        ],
    }
    assert_averages(designer, board, "roads", 5, answers)


@pytest.mark.parametrize("seed", range(3))
def test_over_some_spaces(designer, seed):
    towns, links, board = any_map(seed)
    hands, steps = list(combinations(towns, 3)), both_ways(links)
    tolled = [
        shortest(towns, {it: n + towns[it[1]] for it, n in steps.items() if it[1] in hand})
        for hand in hands
    ]
    answers = {
        "sum(min(distance('A', town, hand, towns.toll), 30) for town in towns)": [
            sum(min(it["A", end], 30) for end in towns) for it in tolled
        ],
        "min(distance(hand, 'E'), 20)": [
            min(20, *(shortest(towns, steps)[it, "E"] for it in hand)) for hand in hands
        ],
        "min(distance('A', 'F', towns, towns.toll * size(only(hand, hand.toll > 1))), 60)": [
            min(
                60,
                shortest(towns, {it: n + towns[it[1]] * dear for it, n in steps.items()})["A", "F"],
            )
            for dear in (sum(towns[it] > 1 for it in hand) for hand in hands)
        ],
        "size(neighbours(hand))": [
            len({b for a, b in steps if a in it and b not in it}) for it in hands
        ],
        "sum(regions(hand).size ^ 2)": [
            sum(len(one) ** 2 for one in groups_in(it, links)) for it in hands
        ],
        "count(size(neighbours(town)) > 2 for town in hand if town.toll)": [
            sum(sum(town in ends for ends in links) > 2 for town in it if towns[town])
            for it in hands
        ],
    }
    assert_averages(designer, board, "towns", 3, answers)


SHAPES = {
    "shape = 'squares'": (lambda x, y: (x, y), 4),
    "diagonals = true": (lambda x, y: (x, y), 8),
    "shape = 'hexes'": (lambda x, y: (x + (1 - y % 2) / 2, y * math.sqrt(0.75)), 6),
    "shape = 'rhombus'": (lambda x, y: (x + y / 2, y * math.sqrt(0.75)), 6),
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_lines_on_a_grid_with_a_gap(designer, shape):
    """Spaces are placed on a plane, and lines are found with a ruler."""
    centre, count = SHAPES[shape]
    centres = [complex(*centre(x, y)) for x in range(1, 5) for y in range(1, 4) if (x, y) != (2, 2)]
    angles = [math.radians(n * 360 / count + (30 if count == 6 else 0)) for n in range(count)]
    ways = [
        complex(math.sin(it), math.cos(it)) * (2**0.5 if count == 8 and n % 2 else 1)
        for n, it in enumerate(angles)
    ]

    def run(start, way, among):
        there = [it for it in among if abs(it - start - way) < 1e-9]
        return 1 + run(there[0], way, among) if there else 0

    hands = list(combinations(centres, 3))
    answers = {
        "longest_line(hand)": [
            1 + max(run(at, way, it) for at in it for way in ways) for it in hands
        ],
        "sum(size(neighbours(at)) for at in hand)": [
            sum(run(at, way, centres) > 0 for at in it for way in ways) for it in hands
        ],
        "sum(at.column * size(line(at, turned('E', 1))) for at in hand)": [
            sum(
                next(x for x in range(1, 5) for y in range(1, 4) if complex(*centre(x, y)) == at)
                * run(at, ways[{4: 2, 6: 2, 8: 3}[count]], centres)
                for at in it
            )
            for it in hands
        ],
        "sum(count(step(at, way) in hand for way in directions(land)) for at in hand)": [
            sum(run(at, way, it) > 0 for at in it for way in ways) for it in hands
        ],
    }
    board = f"[components.land]\n{shape}\nmap = '''\no o o o\no . o o\no o o o'''"
    assert_averages(designer, board, "land", 3, answers)


def test_an_island_has_the_corners_and_edges_of_catan(designer):
    design = """[components]
land.hexagon = 3
corners.corners_of = "land"
paths.edges_of = "land"
"""
    counts = {
        "size(land)": 19,
        "size(corners)": 54,
        "size(paths)": 72,
        "count(size(touching(it, land)) == 3 for it in corners)": 24,
        "count(size(neighbours(it)) == 2 for it in corners)": 18,
        "count(size(touching(it, land)) == 1 for it in paths)": 30,
        "count(size(touching(it, corners)) == 2 for it in paths)": 72,
        "max(distance(it, 'c3') for it in land)": 2,
        "longest_path(touching('c3', paths))": 6,
    }
    assert designer.exact(design, *counts) == list(map(str, counts.values()))


def test_a_field_by_the_name_of_a_piece(designer):
    cards = """[components]
gems.pieces = [{ name = "Red" }, { name = "Sky Blue" }]
cards.pieces = [{ name = "A", red = 1, sky_blue = 20 }, { name = "B", red = 3 }, { name = "C", sky_blue = 500 }]"""
    answers = {
        "sum(sum(card[gem] for gem in gems) for card in hand)": [24, 521, 503],
        "max(hand['Red'])": [3, 1, 3],
    }
    assert_averages(designer, cards, "cards", 2, answers)


def test_the_nearest_of_a_whole_board_in_a_filter_draws_a_warning(designer):
    ask = "size(only(land, distance('a1', land) <= roll(d2)))"
    designer.write(f'components.land.grid = [3, 3]\n[analysis.q]\nkind = "odds"\nask.n = "{ask}"')
    assert "to go space by space, give it `land.name`" in designer.run("check").err
