import operator
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancebook.core.errors import DesignError
from balancebook.language.objects import Estimate, NoValue
from balancebook.language.operations import arithmetic
from balancebook.study.scope import DesignScope

DESIGN = """
[params]
class = 2
raise = "class + 1"
"金貨" = 5
"सिक्का" = 7
rate = "5%"
tenth = 0.1
steps = [1, "raise", 6]
quarters = "0..1 by 0.25"
teams = ["Red", "Blue"]
prices = { 1 = 10, "2.5" = 25, gold = "class * 4" }
[components.cards]
pieces = [
  { name = "Ace", value = 1, suit = "hearts", count = 2, wild = true },
  { name = "Two", value = 2, suit = "class", power = "=class * 5" },
  { name = "Blank", count = 3 },
  { value = 3, count = "raise - 2" },
  { name = "Absent", value = 9, count = 0 },
]
"""

RIGHT = {
    "1 + 2 * 3 - 4 / 8": "13/2",
    "-2^2": "-4",
    "2^3^2": "512",
    "2**-2": "1/4",
    "2^3-1": "7",
    "2^-1*4": "2",
    "-7 // 2": "-4",
    "-7 % 3": "2",
    "7.5 % 2": "3/2",
    "0.1 + 0.2 == 0.3": "1",
    "tenth * 3": "3/10",
    "rate": "1/20",
    "12.5%": "1/8",
    "1e3 + 1_000": "2000",
    "1 < 2 <= 2 != 3": "1",
    "3 > 2 > 2": "0",
    "5 and 7": "1",
    "0 or 7": "1",
    "0 and 1/0": "0",
    "not 1 == 2": "1",
    "not 0 and 0": "0",
    "true + true + false": "2",
    "1 if 0 else 2 if 0 else 3": "3",
    "1 if 1 else 1/0": "1",
    "3 in steps": "1",
    "4 not in [1, 2]": "1",
    "'Red' in teams": "1",
    "round(2.5) + round(-0.5) * 10": "-7",
    "floor(-1.5) * 10 + ceil(-1.5)": "-21",
    "sqrt(9/4) + 4^0.5": "7/2",
    "floor(sqrt(3) * sqrt(3))": "3",
    "clamp(9, 1, 5) + abs(-2) + triangular(4)": "17",
    "min(3, 1, 2) + max(steps)": "7",
    "nth(steps, 2)": "3",
    "sum(quarters)": "5/2",
    "get(prices, 5/2) + get(prices, 'gold') + get(prices, 4, 100)": "133",
    "raise * 金貨 * सिक्का": "105",
    "sum(cards)": "7",
    "count(cards)": "4",
    "count(cards.name)": "7",
    "max(cards)": "3",
    "distinct(cards.value)": "4",
    "largest_set(cards)": "3",
    "longest_run(cards)": "4",
    "count(cards.suit == 'class')": "1",
    "sum(cards.power) + count(cards.wild)": "12",
    "sum(cards.value * cards.wild)": "2",
    "count(0 < cards.value < 3)": "3",
    "count(cards.value in [1, 3] and not cards.wild)": "1",
    "sum(6 / cards.value if cards.value else 0)": "17",
    "sum(highest(cards, 3))": "6",
    "nth(lowest(cards, 5), 4)": "1",
    "count(highest(cards, 2) > lowest(d6, 2))": "1",
    "sum(join(cards, d4, 5))": "22",
    "sum(highest(cards, 0)) + distinct([]) + largest_set([]) + longest_run([])": "0",
    "sum(d(raise)) + mean(d6)": "19/2",
}


def test_right_values(designer):
    assert dict(zip(RIGHT, designer.exact(DESIGN, *RIGHT), strict=True)) == RIGHT


def test_a_root_is_numeric(designer):
    (root,) = designer.figures(DESIGN, "sqrt(2)")
    assert (root["method"], root["exact"], root["value"]) == ("numeric", None, 2**0.5)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 +", "expected a number or a name at the end"),
        ("(1", "expected `)`"),
        ("50% + 1%", "write 5% as 0.05"),
        ("class = 2", "write `==` to compare"),
        ("2d6", "`roll(d6, 2)`"),
        ("'open", "never closed"),
        ("clas", "did you mean `class`?"),
        ("1 if 1 else nowhere", "unknown name `nowhere`"),
        ("flor(1)", "did you mean `floor`?"),
        ("clamp(1)", "clamp(x, lo, hi)"),
        ("1/0", "division by zero"),
        ("0^-1", "division by zero"),
        ("sum(1 / cards.value)", "division by zero"),
        ("sqrt(-1)", "negative"),
        ("(-8)^0.3", "negative"),
        ("9^9^9", "the limit is 1e300"),
        ("0.5^9^9", "the limit is 4,000 digits"),
        ("1e999999999", "the limit is 1e300"),
        ("1..10000000000", "the limit is 100,000"),
        ("6..1", "reversed"),
        ("0.5..3", "steps of 1"),
        ("(" * 500 + "1" + ")" * 500, "the limit is 150"),
        ("1" + "+1" * 500, "the limit is 150"),
        ("sum(d(10^9))", "the limit is 50,000"),
        ("nth(steps, 0)", "counts from 1"),
        ("get(prices, 4)", "no key `4`"),
        ("min([])", "empty pool"),
        ("cards", "reduce it with `sum`"),
        ("sum(cards.colour)", "no piece has a field `colour`"),
        ("sum(cards + d6)", "pair up only when"),
        ("'a' + 1", "expected a number"),
        ("roll(d6)", "involves chance"),
        ("__import__('os')", "no function `__import__`"),
        ("cards.__class__", "no piece has a field"),
        ("steps[0]", "nth(list, i)"),
    ],
    ids=lambda text: text[:20],
)
def test_clear_errors(designer, source, message):
    done = designer.run("eval", designer.write(DESIGN), source)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
SIGNS |= {"//": operator.floordiv, "%": operator.mod}


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from([*SIGNS, "<", "=="]), st.integers(-9, 9)), max_size=6))
def test_precedence_is_pythons(terms):
    ours = "7" + "".join(f" {sign} {number}" for sign, number in terms)
    theirs = "F(7)" + "".join(f" {sign} F({number})" for sign, number in terms)
    try:
        wanted = eval(theirs, {"F": Fraction})
    except ZeroDivisionError:
        with pytest.raises(NoValue):
            DesignScope({}).evaluate(ours)
    else:
        assert DesignScope({}).evaluate(ours) == wanted


WORDS = "1 0 2.5 1e200 'a' d6 [ ] ( ) , . .. by + - * / // % ^ < == in not and if else value"
FUNCTIONS = "min( sum( nth( get( highest( sqrt( join( count( d( round( mean( clamp("


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(WORDS.split() + FUNCTIONS.split()), min_size=1, max_size=7))
def test_any_soup_gives_a_result_or_a_problem(words):
    source = " ".join(words)
    source += ")" * (source.count("(") - source.count(")"))
    try:
        found = [DesignScope({}).evaluate(source)]
    except DesignError as error:
        found = error.problems
    assert found


ends = st.lists(st.fractions(-5, 5, max_denominator=4), min_size=3, max_size=3).map(sorted)


@settings(max_examples=400)
@given(st.sampled_from([*SIGNS, "^", "<", "=="]), ends, ends)
def test_an_interval_holds_whatever_its_parts_might_be(sign, left, right):
    def apply(a, b):
        return (arithmetic.OPERATORS.get(sign) or (lambda *x: arithmetic.compare(sign, *x)))(a, b)

    right = [Fraction(round(right[1]))] * 3 if sign == "^" else right
    try:
        result = apply(Estimate(left[0], left[0], left[2]), Estimate(right[2], right[0], right[2]))
    except NoValue:
        assert left[0] <= 0 <= left[2] if sign == "^" else right[0] <= 0 <= right[2]
    else:
        assert result.low <= apply(left[1], right[1]) <= result.high
