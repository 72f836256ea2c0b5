"""The examples give the answers that a separate brute-force program found."""

import tomllib
from fractions import Fraction

import pytest

from support import ROOT
from support.intervals import is_near

EXAMPLES = ROOT / "tests" / "examples"
ANSWERS = tomllib.loads((EXAMPLES / "answers.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ANSWERS)
def test_right_answers(designer, name):
    stem, _, variant = name.partition(":")
    (file,) = [
        path
        for folder in (ROOT / "designs", ROOT / "examples", EXAMPLES)
        for path in folder.rglob(f"{stem}.toml")
    ]
    done = designer.run(
        "eval", file, *ANSWERS[name], "--json", *(["--variant", variant] if variant else [])
    )
    assert done.status == 0, done.err
    for (expression, wanted), got in zip(ANSWERS[name].items(), done.json, strict=True):
        assert got["expression"] == expression
        assert (got["method"] == "simulated") == str(wanted).startswith("~")
        if got["method"] == "simulated":
            assert is_near(got, float(wanted[1:]), 0.01), expression
        elif isinstance(wanted, float):
            assert got["value"] == pytest.approx(wanted, abs=1e-9), expression
        else:
            assert Fraction(got["exact"]) == Fraction(wanted), expression
