"""A mangled example gives a result or a located error: never a traceback, a hang or a flood."""

import os
import random
import re
import shutil

import pytest

from support import ROOT, SMALL_EXAMPLES, example_file
from support.caps import capped

CASES = int(os.environ.get("BALANCEBOOK_CASES", 100))
EXAMPLES = sorted(
    [
        # A whole game takes too long here. The kind's own example stands in for them.
        *(it for it in SMALL_EXAMPLES if 'kind = "game"' not in it.read_text("utf-8")),
        *ROOT.glob("generator/balancebook/kinds/*/example.toml"),
    ]
)
VALUES = [
    "-1",
    "0",
    "1.5",
    "1e300",
    "99999999999",
    "true",
    '""',
    '"x"',
    "[]",
    "{}",
    "[[]]",
    '["a"]',
    "{ a = 1 }",
    "inf",
    '"9^9^9"',
    '"1..10000000000"',
    '"1/0"',
    '"sqrt(2)"',
    "1979-05-27",
    '"d6"',
]
TERMS = [
    "0",
    "-1",
    "1/3",
    "10^40",
    "'a'",
    "[]",
    "[1, 'a']",
    "d6",
    "roll(d4, 2)",
    "deal(d4)",
    "explode(d2)",
    "sqrt(2)",
    "true",
    "max",
    "(",
    ".",
    ",",
    "/",
    "^",
    "in",
    "if",
    "sum",
    "highest",
]


def quick(design):
    """The same design, with the slow parts made small."""
    design = re.sub(r'(?ms)^trials = [^\n]*|^answer = """.*?"""', "", design).replace(
        'kind = "territory"', 'kind = "territory"\ntrials = 8'
    )
    return design.replace('height = "1..3"', "height = 1").replace(
        "search_budget = 1_000", "search_budget = 50"
    )


def mutated(design, rng):
    lines = design.splitlines()
    for _ in range(rng.randint(1, 2)):
        row = rng.choice([n for n, line in enumerate(lines) if "=" in line or line.startswith("[")])
        line = lines[row]
        key, _, value = line.partition(" = ")
        how = rng.choice(
            ["drop", "value", "key", "number", "number", "part", "part", "term", "term"]
        )
        if how == "drop":
            lines[row] = ""
        elif how == "number":
            lines[row] = re.sub(r"(?<![\w.])\d(?![\w.])", lambda _: rng.choice("0125"), line)
        elif how in ("value", "key"):
            lines[row] = (
                f"{key.strip('[]')} = {rng.choice(VALUES)}"
                if how == "value"
                else f"{key}x = {value}"
            )
        elif parts := list(
            re.finditer(r'"[^"]*"|-?[\d.]+' if how == "part" else r"\w+|[-+*/<>=]+", value)
        ):
            part = rng.choice(parts)
            lines[row] = (
                f"{key} = {value[: part.start()]}{rng.choice(VALUES if how == 'part' else TERMS)}{value[part.end() :]}"
            )
    return "\n".join(lines)


def assert_any_errors_are_located(done):
    errors = [line for line in done.err.splitlines() if line.startswith("error:")]
    assert bool(errors) == (done.status == 2)
    assert all(re.match(r"error: designs/[\w.-]+:\d+: ", line) for line in errors), errors


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda it: f"{it.parent.name}/{it.stem}")
@pytest.mark.slow
def test_a_mutated_design(designer, example, monkeypatch, hasty_learners):
    # A process that never ends is refused at its limits, which other tests reach in full.
    monkeypatch.setattr("balancebook.kinds.process.results.BUDGETS", {"auto": (3_000, 10**6)})
    monkeypatch.setattr("balancebook.engines.dice.simulation.process_runs.STEPS", 300)
    # The pages are written, which is where a strange design would trip. MkDocs only copies them.
    monkeypatch.setattr("balancebook.handbook.site.build.run_mkdocs", lambda *it: it[2].mkdir())
    monkeypatch.setattr("balancebook.tune.nearby.MOST_DESIGNS", 1)
    # What is worked out under these limits must not reach other tests.
    monkeypatch.setenv("BALANCEBOOK_CACHE", os.environ["BALANCEBOOK_CACHE"] + " of mutants")
    rng, design = (
        random.Random(f"{example.parent.name} {example.name}"),
        quick(example.read_text(encoding="utf-8")),
    )
    designer.write(design)
    for data in example.parent.glob("*.csv"):
        shutil.copy(data, designer.root / "designs")
    designer.build("--jobs=1")
    statuses = []
    # Most mutants are refused as they are read. Some must be built, or no engine would be tried.
    while len(statuses) < CASES // 5 or statuses.count(0) < 3:
        assert len(statuses) < 2 * CASES, "nearly every mutant was refused"
        designer.write(text := mutated(design, rng))
        try:
            with capped():
                done = designer.run("build", "--jobs=1")
            assert_any_errors_are_located(done)
        except BaseException as failure:
            failure.add_note("\n".join(set(text.splitlines()) - set(design.splitlines())))
            raise
        if text.splitlines() != design.splitlines():
            statuses.append(done.status)
    assert set(statuses) == {0, 2}


@pytest.mark.parametrize("name", ["card-curve", "dice"])
def test_a_mutated_data_file(designer, name):
    design = example_file(name).read_text(encoding="utf-8")
    file, rng = re.search(r'file = "(.*)"', design)[1], random.Random(name)
    designer.write(design)
    statuses = set()
    for _ in range(CASES // 3):
        data = bytearray(example_file(file).read_bytes())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(min(len(data), 150))
            data[at : at + rng.randint(0, 6)] = rng.choice(
                [
                    b"",
                    b",",
                    b";",
                    b'"',
                    b"\n",
                    b"\0",
                    b"\xff",
                    b"-",
                    b"1e999",
                    b"=9^9^9",
                    b"9" * 400,
                ]
            )
        designer.write(bytes(data), f"designs/{file}")
        with capped():
            done = designer.run("check", "--jobs=1")
        assert_any_errors_are_located(done)
        statuses.add(done.status)
    assert {0, 2} <= statuses, "some mutants must be read, and some refused"
