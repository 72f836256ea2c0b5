"""All that a comparison needs to know of a game. A published version keeps this as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from balancebook.core import codec, words
from balancebook.core.figure import Cell, full_name
from balancebook.core.stats.distribution import Distribution
from balancebook.core.text import decode
from balancebook.core.value import Unit, Value
from balancebook.language.objects import Piece, Pool
from balancebook.study.games import Game, Study
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.load.tables import section
from balancebook.study.run.cache import digest
from balancebook.study.run.outcomes import AnalysisOutcome


@dataclass(frozen=True)
class FigureRecord:
    analysis: str
    title: str  # of the figure
    case: str  # its axes, in words
    unit: Unit
    value: Value
    headline: str = ""  # the title of the headline that it belongs to
    # "arbitrary" is one choice among equals; "redundant" only repeats another figure.
    role: str = "plain"
    shape: str = ""  # tells apart distributions whose mean and spread agree


@dataclass(frozen=True)
class GoalRecord:
    text: str
    expression: str
    level: str
    status: str
    unit: Unit
    value: Value
    min: float | None
    max: float | None
    trend: str
    target: str  # in words
    cases: int  # how many combinations of its axes it covers
    bound_expressions: str = ""


@dataclass(frozen=True)
class GameRecord:
    id: str
    title: str
    inputs: dict[str, str] = field(default_factory=dict)
    goals: dict[str, GoalRecord] = field(default_factory=dict)
    figures: dict[str, FigureRecord] = field(default_factory=dict)
    findings: dict[str, str] = field(default_factory=dict)  # by "analysis: key"
    variants: dict[str, str] = field(default_factory=dict)  # how each does against its goals
    problems: tuple[str, ...] = ()  # set if the game did not validate, and then the rest is empty


def record_of(game: Game) -> GameRecord:
    study = game.study
    return GameRecord(
        game.id,
        study.design.title,
        dict([*_typed_inputs(study.design.tables), *_data_inputs(game)]),
        {name: _goal(verdict) for name, verdict in study.verdicts.items()},
        {name: it for outcome in study.outcomes.values() for name, it in _figure_records(outcome)},
        {f"{analysis}: {finding.key}": finding.text for analysis, finding in study.findings()},
        {str(variant.design.variant): _standing(variant) for variant in game.variants},
    )


def _standing(variant: Study) -> str:
    if variant.trouble:
        return "No longer fits the design"
    return verdict_words.tally(variant.verdicts.values())


def _goal(verdict: Verdict) -> GoalRecord:
    goal = verdict.goal
    low, high = (float(bound) if bound else None for bound in (verdict.min, verdict.max))
    trend = ""
    if goal.rising:
        trend = f"rising {goal.rising}"
    elif goal.falling:
        trend = f"falling {goal.falling}"
    # A bound that reads a figure moves with the design, which is not the goal being loosened.
    from_figures = [
        bound.source if bound and bound.references else "" for bound in (goal.min, goal.max)
    ]
    return GoalRecord(
        goal.text,
        "".join(goal.value.source.replace('"', "'").split()),
        goal.level,
        verdict.status,
        verdict.unit,
        verdict.value,
        low,
        high,
        trend,
        verdict_words.target(verdict),
        verdict.cases,
        "\n".join(from_figures) if any(from_figures) else "",
    )


def _figure_records(outcome: AnalysisOutcome) -> Iterator[tuple[str, FigureRecord]]:
    analysis = outcome.analysis.id
    for point, report in outcome.reports:
        for name, figure in report.figures.items():
            role = "plain"
            if name in report.arbitrary:
                role = "arbitrary"
            elif name in report.redundant:
                role = "redundant"
            titles = {axis.name: words.lower_first(axis.title) for axis in figure.axes}
            headlines = [headline for headline in report.headlines if headline.shows.figure == name]
            for place, cell in figure.cells.items():
                axes = {**dict(zip(figure.axis_names, place, strict=True)), **point}
                headline = next(
                    (h.title for h in headlines if h.shows.axes.items() <= axes.items()), ""
                )
                case = ", ".join(
                    f"{titles.get(axis, axis)}: {words.label(at)}" for axis, at in axes.items()
                )
                spelled = full_name(f"{analysis}.{name}", axes)
                for ending, said, value, shape in _statistics(cell):
                    title, shown = figure.title + said, "" if ending else headline
                    yield (
                        spelled + ending,
                        FigureRecord(analysis, title, case, figure.unit, value, shown, role, shape),
                    )


def _statistics(cell: Cell) -> Iterator[tuple[str, str, Value, str]]:
    if not isinstance(cell, Distribution):
        yield "", "", cell, ""
        return
    shape = ""
    if cell.method == "exact":
        total = int(cell.total)
        shape = digest(
            codec.dumps([cell.outcomes, [Fraction(int(w), total) for w in cell.weights]])
        )
    yield "", ", on average", cell.mean(), shape
    yield ".sd", ", typical swing", cell.sd(), ""
    if cell.method != "simulated":
        yield ".min", ", at least", cell.min(), ""
        yield ".max", ", at most", cell.max(), ""


def _typed_inputs(raw: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Tables in a list are keyed by name, so that inserting one does not seem to edit all the rest."""
    if isinstance(raw, dict):
        for name, item in raw.items():
            yield from _typed_inputs(item, f"{key}.{name}" if key else name)
    elif isinstance(raw, list) and any(isinstance(item, dict | list) for item in raw):
        names = [item.get("name") if isinstance(item, dict) else None for item in raw]
        by_name = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
        for position, (name, item) in enumerate(zip(names, raw, strict=True), start=1):
            yield from _typed_inputs(item, f"{key}[{name if by_name else position}]")
    else:
        yield key, words.typed(raw)


def _data_inputs(game: Game) -> Iterator[tuple[str, str]]:
    """A component's file gives an input for each piece. Any other file gives one digest."""
    design, told = game.study.design, set()
    for name, table in section(design.tables, "components").items():
        if "file" in table and isinstance(pool := design.scope.slots[name], Pool):
            told.add(design.source.project.data_path(design.source.path, table["file"]))
            rows: dict[str, list[str]] = {}
            for piece, count in pool.runs:
                assert isinstance(piece, Piece)
                fields = {**piece.fields, "count": count}
                said = ", ".join(
                    f"{k} {words.label(v)}" for k, v in sorted(fields.items()) if k != "name"
                )
                rows.setdefault(f"components.{name}[{piece.label}]", []).append(said)
            yield from ((key, "; ".join(alike)) for key, alike in rows.items())
    read = {path for study in (game.study, *game.variants) for path in study.design.data_files}
    for path in sorted(read - told):
        text = decode(design.source.project.read(path), path.name, or_windows=True)
        yield f"file {path.name}", f"contents {digest(text)[:8]}"
