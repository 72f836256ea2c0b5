"""Params, sweeps, variants and settings, and the order in which they win."""

import tomllib

import jsonschema
import pytest

from support import ROOT
from support.samples import BLAGGARDS, SMALL

MEAN = "deal.score(side='Us', taken=1)"  # a quarter of 6 + top


def test_later_wins(designer):
    design = SMALL + "[variant.big]\nparams.top = 6"
    assert designer.exact(design, MEAN) == ["5/2"]
    assert designer.exact(design, MEAN, "--variant", "big") == ["3"]
    assert designer.exact(design, MEAN, "--variant", "big", "--set", "top=2*5") == ["4"]
    swept = SMALL + 'sweep = { top = "top..top + 4 by 4" }'
    asked = ("min(deal.score(side='Us', taken=1))", "deal.score(side='Us', taken=1, top=14)", "top")
    assert designer.exact(swept, *asked, "--set", "top=10") == ["4", "5", "10"]


def test_a_sweep_reaches_derived_params_and_components_for_its_analysis_alone(designer):
    design = SMALL.replace("top = 4", 'top = "base * 2"\nbase = 2')
    other = design[design.index("[analysis.deal]") :].replace("deal", "other")
    design += "sweep = { base = [3, 5] }\n" + other
    asked = ("deal.score(side='Us', taken=1, base=5)", MEAN.replace("deal", "other"), "sum(bag)")
    assert designer.exact(design, *asked) == ["4", "5/2", "10"]


def test_a_swept_name_need_not_be_a_param(designer):
    design = SMALL.replace('"1..3"', '"most"') + 'sweep = { most = "2..3", top = "most..4" }'
    assert designer.exact(design, "sum(deal.score(side='Us', taken=3) * 4)") == ["57"]


def test_list_params_stand_for_lists(designer):
    design = SMALL.replace("top = 4", 'top = 4\nsizes = [1, "top - 1"]\nteams = ["top", "Not top"]')
    design = design.replace("[1, 1, 1, 1]", '"sizes"').replace('["Us", "Them"]', '"teams"')
    design = design.replace('"1..3"', "1")
    asked = "deal.score(side='top', taken=1).max"
    assert designer.exact(design, asked) == ["9"]
    assert designer.exact(design, asked, "--set", "sizes=[2, 2]") == ["7"]


def test_variants_merge_replace_and_unset(designer):
    design = SMALL.replace("top = 4", "top = 4\nprices = { a = 1, b = 2 }") + (
        """
        ties = "Us"
        [variant.other]
        params.prices.b = 20
        components.bag.pieces = [{ value = 1, count = 4 }]
        analysis.deal.containers = [1, 1, 1]
        unset = ["analysis.deal.ties"]
        """
    )
    asked = ("get(prices, 'a') + get(prices, 'b')", "sum(bag)", "deal.win(side='Us', taken=2)")
    assert designer.exact(design, *asked) == ["3", "10", "2/3"]
    assert designer.exact(design, *asked, "--variant", "other") == ["21", "4", "1"]


def test_games_in_subfolders_go_by_their_path(designer):
    designer.write(SMALL, "designs/cards/one.toml")
    designer.write("not a design", "designs/.#one.toml")
    assert [game["id"] for game in designer.run("check", "--json").json["games"]] == ["cards/one"]


def test_notes_show_figures_in_their_units(designer):
    notes = (
        "{{ deal.tie(taken=2) }} / {{ 1 - deal.tie(taken=2) }}"
        " / {{ deal.score(side='Us', taken=1) }}"
        " / {{ deal.win(side='Us', taken=3) - deal.tie(taken=2) }} / {{ deal.upset(taken=2) }}"
        " / {{ deal.lead(taken=2).at_least(n=4) }} / {{ top * 1000 }}"
        " / {{ 0.5 * deal.tie(taken=2) }} / {{ 1 - deal.tie(taken=2) - deal.tie(taken=2) }}"
    )
    designer.write(f'notes = "{notes}"\n{SMALL}')
    designer.build()
    wanted = (
        "33.3% / 66.7% / 2.5 / 66.7 percentage points / undefined / 16.7% / 4,000 / 16.7% / 33.3%"
    )
    assert wanted in designer.read("site/games/game.md")


@pytest.mark.parametrize("pattern", ["designs/*.toml", "generator/**/example.toml"])
def test_the_schema_accepts_the_examples(designer, pattern):
    validator = jsonschema.Draft202012Validator(designer.run("schema").json)
    validator.check_schema(validator.schema)
    designs = [tomllib.loads(file.read_text(encoding="utf-8")) for file in ROOT.glob(pattern)]
    assert designs
    assert [error for design in designs for error in validator.iter_errors(design)] == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("containers =", "containrs ="),
        ('kind = "split"', 'kind = "splat"'),
        ('max = "5%"', 'most = "5%"'),
        ("analysis.chests.ties", "analysis.chests.tise"),
        ("summary =", "sumary ="),
    ],
)
def test_the_schema_rejects_mistakes(designer, right, wrong):
    validator = jsonschema.Draft202012Validator(designer.run("schema").json)
    assert not validator.is_valid(tomllib.loads(BLAGGARDS.replace(right, wrong)))
