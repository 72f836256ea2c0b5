"""The type check, held against what the evaluator does."""

import random
from fractions import Fraction

import pytest

from balancebook.core.errors import DesignError
from balancebook.language import syntax
from balancebook.language.checking.typecheck import TypeChecker, infer
from balancebook.language.evaluator import Evaluator
from balancebook.language.functions import FUNCTIONS, function_names
from balancebook.language.objects import Lookup, Piece, Pool, die, type_of
from balancebook.language.parser import parse
from support import ROOT

ONE, TWO = Fraction(1), Fraction(2)
LIST = Pool.listing([ONE, TWO])
NAMES = {
    "n": TWO,
    "word": "a",
    "card": Piece("a", {"name": "a", "value": ONE}),
    "d2": die(2),
    "list": LIST,
    "lists": Pool.listing([LIST, LIST]),
    "table": Lookup({ONE: TWO, "a": ONE}),
    "tables": Lookup({ONE: Lookup({ONE: LIST}), TWO: LIST}),
}
FORMS = [
    "{} + {}", "-{}", "not {}", "{} and {}", "{} or {}", "{} < {}", "{} == {}", "{} in {}",
    "{} < {} <= {}", "{} if {} else {}", "[{}, {}]", "{}.value", "max({}, {})", "get({}, {}, {})",
]  # fmt: skip
for name in function_names(with_chance=False):
    required = len(FUNCTIONS[name].parameters) - FUNCTIONS[name].optional
    FORMS.append(f"{name}({', '.join(['{}'] * required)})")


def expression(rng, depth):
    if not depth:
        return rng.choice([*NAMES, "0", "1", "true", "'a'"])
    form = rng.choice(FORMS)
    return form.format(*(f"({expression(rng, rng.randrange(depth))})" for _ in range(3)))


def checked(tree):
    checker = TypeChecker(lambda name: type_of(NAMES[name]))
    return checker.check(tree), checker.mismatches


def shapes_of(obj):
    kinds = {Pool: {"pool"}, Lookup: {"table"}, Piece: {"piece"}, str: {"text"}}
    return kinds.get(type(obj), {"number", "truth"} if obj in (0, 1) else {"number"})


def may_skip_a_part(tree):
    """By a branch, a chain of comparisons, or working piece by piece on an empty pool."""
    return any(
        syntax.is_branching(node)
        or syntax.called(node) in ("highest", "lowest", "only", "without", "sets", "runs", "groups")
        or (isinstance(node, syntax.Comparison) and len(node.operators) > 1)
        for node in syntax.walk(tree)
    )


def test_a_type_covers_the_value_and_a_mismatch_means_an_error():
    rng, evaluated, mismatched = random.Random(0), 0, 0
    for _ in range(20_000):
        tree = parse(source := expression(rng, rng.randint(1, 3)))
        found, mismatches = checked(tree)
        assert infer(tree, lambda name: type_of(NAMES[name])) == found, source
        try:
            value = Evaluator(NAMES.__getitem__).evaluate(tree)
        except DesignError:
            mismatched += bool(mismatches)
            continue
        evaluated += 1
        if mismatches:
            assert may_skip_a_part(tree), source
        else:
            assert not found.shapes.isdisjoint(shapes_of(value)), source
            if isinstance(value, Pool) and value.size:
                assert not found.item_type.shapes.isdisjoint(shapes_of(value.items()[0])), source
    assert min(evaluated, mismatched) > 3_000


@pytest.mark.parametrize(
    ("source", "is_condition"),
    [
        ("n > 1", True), ("not n", True), ("true", True), ("n > 1 if n else false", True),
        ("word in list", True), ("n > 1 if n else 0", False), ("max(n > 1, n > 2)", False),
        ("nth([true, false], n)", False), ("(n > 1) + 0", False), ("n", False),
    ],
)  # fmt: skip
def test_which_expressions_are_conditions(source, is_condition):
    assert checked(parse(source))[0].is_condition == is_condition


def test_a_mismatch_that_is_never_reached_warns_at_its_line(designer):
    designer.write("""
        [params]
        bonus = "0 if true else 'none' + 1"
        [analysis.a]
        kind = "odds"
        ask.hit = "roll(d6) > 3 or (bonus > 0 and get(d6, 1) > 0)"
        [goal.g]
        value = "a.hit if true else nth(3, 1)"
        min = 0
    """)
    done = designer.run("check")
    warnings = done.err.splitlines()
    assert (done.status, len(warnings)) == (0, 3)
    assert "game.toml:3: params.bonus" in warnings[0]
    assert "`+` needs a number, but is given text" in warnings[0]
    assert "game.toml:6: analysis.a.ask.hit" in warnings[1]
    assert "`get` needs a look-up table, but is given a list or a pool" in warnings[1]
    assert "game.toml:8: goal.g.value" in warnings[2]


def test_a_param_that_is_text_in_some_cases_draws_no_warning(designer):
    designer.write("""
        [analysis.a]
        kind = "odds"
        sweep.bonus = ["none", 1]
        ask.total = "roll(d6) + (0 if bonus == 'none' else bonus + 1)"
    """)
    assert designer.run("check").err == ""


@pytest.mark.parametrize(
    ("ask", "mean"),
    [
        ("roll(roll([d2, d4]))", 2),
        ("nth(roll([[1, 2], [3, 6]]), 2)", 4),
        ("sum(roll([d2, d4]))", 6.5),
    ],
)
@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_a_draw_from_a_list_of_lists_is_a_list(designer, ask, mean, method):
    design = f'[analysis.a]\nkind = "odds"\nmethod = "{method}"\nask.x = "{ask}"'
    (figure,) = designer.figures(design, "a.x")
    assert figure["value"] == pytest.approx(mean, abs=0.05 if method == "simulate" else 0)


def test_the_manual_has_every_function():
    manual = (ROOT / "docs/expressions.md").read_text(encoding="utf-8")
    manual += (ROOT / "docs/kinds/odds.md").read_text(encoding="utf-8")
    manual += (ROOT / "docs/boards.md").read_text(encoding="utf-8")
    assert [name for name in function_names(with_chance=True) if f"`{name}" not in manual] == []
