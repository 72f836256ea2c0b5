"""What every kind must do, tried on the example in its own folder."""

import json
import re
import tomllib
from importlib.resources import files

import altair
import pytest

from balancebook import kinds
from balancebook.core import codec
from balancebook.core.report import Chart, Table
from balancebook.diff import stored
from balancebook.diff.records import record_of
from balancebook.kinds.kind import Context, Request
from balancebook.study.games import study_games
from balancebook.study.questions import open_design
from balancebook.study.run.cache import Cache
from balancebook.study.run.runner import Runner

pytestmark = pytest.mark.parametrize("name", kinds.names())


def example(name):
    return files(f"balancebook.kinds.{name}").joinpath("example.toml").read_text(encoding="utf-8")


def reports(designer, name, request, workers=1):
    design = open_design(designer.write(example(name)), None, {})
    assert design.problems == []
    own = [analysis for analysis in design.analyses.values() if analysis.kind.name == name]
    assert own, "the example must use its kind"
    return [
        (analysis.id, analysis.kind.report(spec, Context(analysis.id, request, workers)))
        for analysis in own
        for _, spec in analysis.specs
    ]


@pytest.mark.slow
def test_repeats_byte_for_byte_with_any_workers(designer, name, hasty_learners):
    once, again = (reports(designer, name, Request(page=True), workers) for workers in (1, 3))
    assert codec.dumps(once) == codec.dumps(again)


def test_survives_json(designer, name):
    for _, report in reports(designer, name, Request(page=True)):
        text = codec.dumps(report)
        assert codec.load_report(text) == report
        assert codec.dumps(codec.load_report(text)) == text


@pytest.mark.slow
def test_has_the_figures_that_it_declares(designer, name):
    tables = tomllib.loads(example(name))["analysis"]
    for analysis, report in reports(designer, name, Request()):
        declared = kinds.find(name).Spec.figure_axes(tables[analysis])
        assert {key: figure.axis_names for key, figure in report.figures.items()} == declared
        for headline in report.headlines:
            assert report.figures[headline.shows.figure].where(headline.shows.axes)


@pytest.mark.slow
def test_asking_for_less_changes_no_figure(designer, name, hasty_learners):
    full = reports(designer, name, Request(page=True))
    for figure in {figure for _, report in full for figure in report.figures}:
        alone = reports(designer, name, Request(frozenset({figure})))
        for (_, whole), (_, part) in zip(full, alone, strict=True):
            assert part.figures.get(figure) == whole.figures.get(figure)
            assert not part.exhibits


def test_answers_in_words_and_pictures(designer, name):
    for _, report in reports(designer, name, Request(page=True)):
        assert report.answer.endswith(".")
        assert report.question.endswith("?")
        assert report.assumptions
        assert report.method
        assert any(not isinstance(exhibit, Table) for exhibit in report.exhibits)
        for exhibit in (*report.exhibits, *(e for s in report.sections for e in s.exhibits)):
            if isinstance(exhibit, Chart):
                assert all((exhibit.alt, exhibit.x_title, exhibit.y_title, exhibit.points))
            if isinstance(exhibit, Table):
                assert {len(row) for row in exhibit.rows} == {len(exhibit.columns)}


@pytest.mark.slow
def test_diffs_empty_against_itself_and_its_stored_figures(designer, name):
    file = designer.write(example(name))
    done = designer.run("diff", file, file, "--format", "json")
    (game,) = done.json["games"]
    assert (done.status, done.json["changed"], game["state"]) == (0, False, "unchanged")
    assert game["unchanged_figures"] > 0
    games = study_games([file], Runner(Cache(designer.root / "cache")), pages=False)
    snapshot = stored.Snapshot("1.0", "abc", False, False, 1, tuple(map(record_of, games)))
    assert stored.from_json(stored.to_json(snapshot), "stored") == snapshot


@pytest.mark.slow
def test_renders(designer, name):
    designer.write(example(name))
    designer.build()
    page = designer.read("build/games/game/index.html")
    for analysis in tomllib.loads(example(name))["analysis"]:
        assert f'id="{analysis.replace("_", "-")}"' in page
    assert "Download CSV" in page
    for spec in re.findall(r'<script type="application/json">(\{"\$schema.*?)</script>', page):
        altair.LayerChart.validate({**json.loads(spec), "datasets": {}})
