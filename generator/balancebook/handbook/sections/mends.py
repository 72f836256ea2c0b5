"""What would bring each named piece into line, with the line to paste."""

import re
from collections.abc import Sequence
from typing import Any

import tomlkit

from balancebook.core import words
from balancebook.core.errors import toml_string
from balancebook.core.report import Column, Exhibit, Section, Snippet, Table
from balancebook.core.value import Unit
from balancebook.language.objects import field_among, fold
from balancebook.study.games import Game, Study
from balancebook.study.load.design import Design
from balancebook.study.run.runner import Runner
from balancebook.tune.mending.levers import Lever
from balancebook.tune.mending.mends import Mend, mends
from balancebook.tune.mending.search import Change
from balancebook.tune.writing.design_file import spelled

# By variant, or None for the design, and by analysis.
MendSections = dict[tuple[str | None, str], Section]


def _typed(raw: Any) -> str:
    return toml_string(raw) if isinstance(raw, str) else spelled(raw, raw)


def line_to_paste(design: Design, change: Change) -> Snippet:
    """It has whatever else the design already sets for the piece, so that it can replace that."""
    cell = change.lever.cell
    edits = design.components[cell.component].table.edits
    own: dict[str, Any] = next(
        (it for piece, it in edits.items() if fold(piece) == fold(cell.piece)), {}
    )
    cells = {name: _typed(it) for name, it in own.items() if not field_among(name, [cell.field])}
    cells[cell.field] = _typed(cell.holding(change.value))
    table = ", ".join(f"{tomlkit.key(name).as_string()} = {it}" for name, it in cells.items())
    line = f"set.{toml_string(cell.piece)} = {{ {table} }}"
    heading = f"[components.{cell.component}]"
    if design.variant:
        line = f"components.{cell.component}.{line}"
        heading = f"[variant.{design.variant}]"
    instead = ", in place of what sets it now" if own else ""
    return Snippet(f"For {cell.piece}: the line to paste under {heading}{instead}", line)


def _number_in_an_effect(lever: Lever) -> str:
    """With its place, if the effect has it more than once."""
    assert lever.span
    starts = [
        it.start() for it in re.finditer(rf"(?<!\d){lever.present}(?!\d)", str(lever.cell.value))
    ]
    place = 1 + sum(it < lever.span[0] for it in starts)
    return f"{words.ordinal(place)} “{lever.present}”" if starts[1:] else str(lever.present)


def _change_in_words(change: Change) -> str:
    cell = change.lever.cell
    field = cell.field.replace("_", " ")
    if change.lever.span:
        number = change.lever.number(change.steps)
        return f"the {_number_in_an_effect(change.lever)} in its {field} to {number}"
    before, after = (words.label(cell.holding(it)) for it in (cell.present, change.value))
    return f"its {field} from {before} to {after}"


def _sentence(mend: Mend, situation: str) -> str:
    when = f" when {situation}" if situation else ""
    if mend.change:
        return f"To bring {mend.piece} into line{when}, change {_change_in_words(mend.change)}."
    return f"No change to just one number was found to bring {mend.piece} into line{when}."


def _section(study: Study, analysis: str, mends: Sequence[Mend]) -> Section:
    outcome = study.outcomes[analysis]
    situations = (
        outcome.analysis.situation(it.point) if outcome.reports[1:] else "" for it in mends
    )
    said = [_sentence(*it) for it in zip(mends, situations, strict=True) if it[0].has_levers]
    if bare := [it.piece for it in mends if not it.has_levers]:
        said.append(
            f"{words.series(bare)} {'have' if bare[1:] else 'has'} no number to change, "
            "so look to the rules or the other pieces."
        )
    answer = " ".join(said)
    exhibits: list[Exhibit] = []
    for figure, what, title in (("edge", "Piece", "Edge"), ("role_share", "Role", "Wins")):
        rows = tuple(
            (it.piece, words.capital(_change_in_words(it.change)), it.before.value, it.after.value)
            for it in mends
            if it.change and it.after and it.before.figure == figure
        )
        if rows:
            unit: Unit = outcome.figures[figure].unit
            titles = (f"{title} now", f"{title} after")
            columns = (Column(what), Column("Change"), *(Column(it, unit) for it in titles))
            caption = "Each is the smallest change that was found. It was tried alone, in games of its own."
            exhibits.append(Table(columns, rows, caption, is_folded=False))
    exhibits += [line_to_paste(study.design, it.change) for it in mends if it.change]
    return Section("mends", "What would mend it?", answer, tuple(exhibits))


def mend_sections(game: Game, runner: Runner) -> MendSections:
    """A variant has one only for pieces that the design does not name."""
    return {
        (study.design.variant, name): _section(study, name, found)
        for study in (game.study, *game.variants)
        for name in study.outcomes
        if (found := list(mends(study, name, runner, None if study is game.study else game.study)))
    }
