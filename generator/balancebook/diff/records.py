"""All that a comparison needs to know of a game. A published version keeps this as JSON."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from balancebook.core import codec, words
from balancebook.core.figure import Cell, full_name
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Unit, Value
from balancebook.language.objects import Missing, Piece, Pool, field_name, fold
from balancebook.sheets.reading import CellsByRow, Reading
from balancebook.study.files.project import shown
from balancebook.study.games import Game, Study
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.public.columns import FieldsByComponent
from balancebook.study.run.cache import digest
from balancebook.study.run.outcomes import AnalysisOutcome

# Every published version stores a file's cells, so a huge file is compared only as a whole.
_MOST_CELLS = 50_000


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
    doubt: str = ""  # if it is in doubt: why, and what would settle it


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
    cells: dict[str, CellsByRow] = field(default_factory=dict)  # by the table that names the file
    warnings: tuple[str, ...] = ()  # these are not stored
    columns: FieldsByComponent | None = None  # the only ones that it holds, unless it holds all


def piece_of(name: str, record: FigureRecord) -> tuple[str, str]:
    """If it is a piece's edge or a role's share: that piece, and the figure in words."""
    if name.startswith(f"{record.analysis}.edge(piece="):
        pattern, what = r"(?s)piece: (.*?)((?:, [^,:]+: [^,:]+)*)", "edge"
    elif name.startswith(f"{record.analysis}.role_share(") and not record.case.startswith(
        "bot: random,"
    ):
        pattern, what = r"(?s)bot: [^,]+, role: (.*?)((?:, [^,:]+: [^,:]+)*)", "share of the wins"
    else:
        return "", ""
    if not (found := re.fullmatch(pattern, record.case)):
        return "", ""
    case = (record.case[: found.start(1)].rpartition(", ")[0] + found[2]).lstrip(", ")
    return found[1], f"{found[1]}'s {what}" + (f" ({case})" if case else "")


def record_of(game: Game) -> GameRecord:
    study = game.study
    return GameRecord(
        game.id,
        study.design.title,
        dict([*typed_inputs(study.design.tables), *_data_inputs(game)]),
        {name: _goal(verdict) for name, verdict in study.verdicts.items()},
        {name: it for outcome in study.outcomes.values() for name, it in _figure_records(outcome)},
        {f"{analysis}: {finding.key}": finding.text for analysis, finding in study.findings()},
        {str(variant.design.variant): _standing(variant) for variant in game.variants},
        cells={
            ".".join(map(str, key)): reading.cells
            for key, reading in study.design.readings.items()
            if reading.cells and sum(map(len, reading.cells.values())) <= _MOST_CELLS
        },
        warnings=tuple(map(str, game.warnings)),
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
        _as_stored(verdict.value),
        low,
        high,
        trend,
        verdict_words.target(verdict),
        verdict.cases,
        "\n".join(from_figures) if any(from_figures) else "",
        words.in_quotes(verdict_words.doubt(verdict)) if verdict.is_in_doubt else "",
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
                    title = figure.title + said
                    shown = "" if ending else headline
                    yield (
                        spelled + ending,
                        FigureRecord(analysis, title, case, figure.unit, value, shown, role, shape),
                    )


def _as_stored(value: Value) -> Value:
    """A diff must be the same against a commit as against its stored figures."""
    return replace(value, from_training=0.0)


def _statistics(cell: Cell) -> Iterator[tuple[str, str, Value, str]]:
    if not isinstance(cell, Distribution):
        yield "", "", _as_stored(cell), ""
        return
    shape = ""
    if cell.method == "exact":
        total = int(cell.total)
        shape = digest(
            codec.dumps([cell.outcomes, [Fraction(int(w), total) for w in cell.weights]])
        )
    yield "", ", on average", _as_stored(cell.mean()), shape
    yield ".sd", ", typical swing", _as_stored(cell.sd()), ""
    if cell.method != "simulated":
        yield ".min", ", at least", cell.min(), ""
        yield ".max", ", at most", cell.max(), ""


def typed_inputs(raw: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Tables in a list are keyed by name, so that inserting one does not seem to edit all the rest."""
    if isinstance(raw, dict):
        for name, item in raw.items():
            yield from typed_inputs(item, f"{key}.{name}" if key else name)
    elif isinstance(raw, list) and any(isinstance(item, dict | list) for item in raw):
        names = [item.get("name") if isinstance(item, dict) else None for item in raw]
        by_name = all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
        for position, (name, item) in enumerate(zip(names, raw, strict=True), start=1):
            yield from typed_inputs(item, f"{key}[{name if by_name else position}]")
    else:
        yield key, words.typed(raw)


def _data_inputs(game: Game) -> Iterator[tuple[str, str]]:
    """A component's file gives an input for each piece. Any other file gives one digest."""
    design = game.study.design
    told = set()
    for (part, name), reading in design.readings.items():
        if (
            part == "components"
            and reading.is_a_file
            and isinstance(pool := design.scope.slots[str(name)], Pool)
        ):
            told.add(reading.file)
            for label, cells in _pieces(pool, reading).items():
                yield f"components.{name}[{label}]", "; ".join(cells)
    designs = [study.design for study in (game.study, *game.variants)]
    read = {path: data for it in designs for path, data in it.data_files.items()}
    contents: dict[str, dict[str, None]] = {}  # a workbook has one for each sheet
    for reading in (reading for it in designs for reading in it.readings.values()):
        contents.setdefault(reading.file, {})[reading.content] = None
    for path, data in sorted(read.items()):
        if shown(path) not in told:
            # Any other file is Gambit's, or belongs to a variant that no longer fits.
            texts = contents.get(shown(path)) or [data.replace(b"\r\n", b"\n")]
            yield f"file {path.name}", f"contents {digest(*texts)[:8]}"


def _pieces(pool: Pool, reading: Reading) -> dict[str, list[str]]:
    """In the form that published versions hold: each heading with its punctuation, and 0 for a blank."""
    spellings = {field_name(it): fold(it) for row in reading.cells.values() for it in row}
    rows: dict[str, list[str]] = {}
    for piece, count in pool.runs:
        assert isinstance(piece, Piece)
        fields = {
            spellings[name]: "unreadable" if isinstance(it, Missing) else words.label(it)
            for name, it in piece.fields.items()
            if name in spellings and name != "name"
        }
        cells = sorted({**fields, "count": words.label(count)}.items())
        rows.setdefault(piece.label, []).append(", ".join(map(" ".join, cells)))
    return rows
