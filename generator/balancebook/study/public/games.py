"""A studied game with all that is private taken out of its words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from balancebook.core.errors import Key
from balancebook.language.objects import field_name
from balancebook.sheets.reading import CellsByRow, Reading
from balancebook.study.files.tables import section
from balancebook.study.games import Game, Study
from balancebook.study.load.design import Design
from balancebook.study.public.columns import FieldsByComponent, public_columns
from balancebook.study.public.logs import public_evidence
from balancebook.study.public.quotes import Censor, texts_in


def columns_of(game: Game) -> FieldsByComponent:
    return public_columns(it.design for it in (game.study, *game.variants))


def public_game(game: Game) -> Game:
    """Its pieces keep every field, so whatever shows a piece's field must check `columns_of`."""
    columns = columns_of(game)
    study, *variants = (_public_study(it, columns) for it in (game.study, *game.variants))
    return replace(game, study=study, variants=tuple(variants))


def public_cells(cells: CellsByRow, fields: frozenset[str]) -> CellsByRow:
    if not fields:
        return {}
    return {
        name: {heading: it for heading, it in row.items() if field_name(heading) in fields}
        for name, row in cells.items()
    }


def _public_study(study: Study, columns: FieldsByComponent) -> Study:
    design = study.design
    cells = {key: _cells(key, it, columns) for key, it in design.readings.items()}
    private_fields = {
        field
        for name, component in design.components.items()
        for field in component.fields
        if not any(field in it for it in columns.values())
    }
    censor = Censor([*_texts_of(design), *texts_in(list(cells.values()))], private_fields)
    readings = {
        key: replace(
            it,
            remarks=tuple(map(_without_names, it.remarks)),
            guesses=tuple(map(censor.guess, it.guesses)),
            cells=cells[key],
        )
        for key, it in design.readings.items()
    }
    text_doubts = [
        replace(it, doubt=replace(it.doubt, hint=censor.hint(it.doubt.hint)))
        for it in design.text_doubts
    ]
    problems = list(map(censor.problem, design.problems))
    return replace(
        study,
        design=replace(design, readings=readings, text_doubts=text_doubts, problems=problems),
        verdicts={
            name: replace(it, doubt=it.doubt and censor.problem(it.doubt))
            for name, it in study.verdicts.items()
        },
        evidence={name: public_evidence(it, design, censor) for name, it in study.evidence.items()},
    )


def _cells(key: Key, reading: Reading, columns: FieldsByComponent) -> CellsByRow:
    """An analysis's reading has only the cells that it uses."""
    if key[0] != "components":
        return reading.cells
    return public_cells(reading.cells, columns.get(str(key[1]), frozenset()))


def _texts_of(design: Design) -> Iterator[str]:
    """A `where` may name a playtester to leave out, and a component may have private fields."""
    for part in ("params", "analysis", "goal"):
        yield from texts_in(design.tables.get(part))
    for table in section(design.tables, "playtest").values():
        if isinstance(table, dict):
            yield from texts_in([table.get("outcome"), table.get("axes")])


def _without_names(remark: str) -> str:
    """It says how much was left out, but not what."""
    remark = re.sub(r".* (left out by “columns”)$", r"the other columns \1", remark)
    return re.sub(r"( left out[^(]*) \(.*\)$", r"\1", remark)
