"""Set a game's variants side by side with its design."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from string import ascii_uppercase
from typing import Any, Literal

from balancebook.core import words
from balancebook.core.figure import Figure
from balancebook.core.numbers import Label
from balancebook.core.report import (
    Chart,
    Column,
    Compared,
    Entry,
    Finding,
    Headline,
    Point,
    Slice,
    Table,
)
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Value
from balancebook.diff.public import is_public_key
from balancebook.handbook.sections.sweeps import values_by_case, varying
from balancebook.language.objects import Missing, Piece, Pool, field_among, fold
from balancebook.study.figures.evaluator import Case
from balancebook.study.files.tables import section
from balancebook.study.games import Game, Study
from balancebook.study.public.columns import FieldsByComponent

_MOST_BARS = 48
_MOST_DRAWN = 8
_MOST_CHANGES = 12
_CODE = re.compile(r"[=*_<>]|\w\(|\.$")
_UNLISTED = ("title", "summary", "notes", "answer", "headline", "tune")


@dataclass(frozen=True)
class Version:
    """The design or a variant. A short tag heads its column, so that tables fit a phone."""

    tag: str
    study: Study

    @property
    def name(self) -> str:
        design = self.study.design
        return "The design" if design.variant is None else f"{self.tag}: {design.title}"


@dataclass(frozen=True)
class VariantComparison:
    analysis: str
    key: str  # for its link
    title: str
    answer: str
    chart: Chart | None
    table: Table


def versions(game: Game) -> list[Version]:
    tags = (ascii_uppercase[n % 26] + str(n // 26 or "") for n in range(len(game.variants)))
    return [Version("Design", game.study), *map(Version, tags, game.variants)]


def changes(base: Study, variant: Study, columns: FieldsByComponent) -> str:
    """What the variant edits, such as `skulls: 5 → 3`."""
    before, after = (_flat(study.design.tables) for study in (base, variant))
    owners = [{key[:2] for key in tables} for tables in (before, after)]
    edits = []
    for key in {**before, **after}:
        if before.get(key) == after.get(key) or key[0] == "variant" or key[-1] in _UNLISTED:
            continue
        if key[0] != "params" and (key[:2] in owners[0]) != (key[:2] in owners[1]):
            edits.append(f"{' '.join(key[:2])} {'removed' if key[:2] in owners[0] else 'added'}")
            continue
        if not is_public_key(".".join(key), columns):
            edits.append(f"{key[1]} changed")
            continue
        if len(key) == 5 and key[:3:2] == ("components", "set"):
            old, new = (_cell(study, *key[1::2], key[4]) for study in (base, variant))
            edits.append(_edit(words.cell_name(*key[3:]), old, new))
            continue
        owner, *inner = key[1:] if key[0] in ("params", "analysis", "components") else key
        name = base.design.caption(owner).named(owner)
        name += f", {' '.join(inner).replace('_', ' ')}" if inner else ""
        old, new = (_in_words(tables.get(key, "none")) for tables in (before, after))
        edits.append(_edit(name, old, new))
    edits = list(dict.fromkeys(edits))
    more = f"; and {len(edits) - _MOST_CHANGES} more" if len(edits) > _MOST_CHANGES else ""
    return "; ".join(edits[:_MOST_CHANGES]) + more or "no changes"


def _in_words(raw: object) -> str:
    if isinstance(raw, bool):
        return "yes" if raw else "no"
    if isinstance(raw, list):
        return words.series(list(map(words.typed, raw))) or "none"
    return words.typed(raw)


def _edit(name: str, old: str, new: str) -> str:
    """A formula, a sentence or a long text is not quoted."""
    is_plain = max(len(old), len(new)) <= 40 and not _CODE.search(old + new)
    return f"{name}: {old} → {new}" if is_plain else f"{name} changed"


def _cell(study: Study, component: str, name: str, field: str) -> str:
    pool = study.design.scope.slots.get(component)
    for piece, copies in pool.runs if isinstance(pool, Pool) else ():
        if isinstance(piece, Piece) and fold(piece.label) == fold(name):
            cells = {**piece.fields, "count": Fraction(copies)}
            if (found := field_among(field, cells)) and not isinstance(
                cell := cells[found], Missing
            ):
                return words.label(cell)
    return "none"


def new_findings(base: Study, variant: Study) -> list[Finding]:
    """What holds in the variant and not in the design. Sweeps are left to the design."""
    known = {(name, finding.key) for name, finding in base.findings()}
    return [
        finding
        for name, finding in variant.findings()
        if (name, finding.key) not in known and len(variant.outcomes[name].reports) == 1
    ]


def _flat(tables: dict[str, Any], key: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    flat: dict[tuple[str, ...], Any] = {}
    for name, item in tables.items():
        flat |= _flat(item, (*key, name)) if isinstance(item, dict) else {(*key, name): item}
    return flat


def _counts(study: Study, component: str) -> dict[str, int]:
    pool = study.design.scope.slots.get(component)
    counts: dict[str, int] = {}
    for piece, copies in pool.runs if isinstance(pool, Pool) else ():
        if isinstance(piece, Piece):
            counts[piece.label] = counts.get(piece.label, 0) + copies
    return counts


def component_tables(
    compared: list[Version], public: FieldsByComponent
) -> Iterator[tuple[str, Table]]:
    """How many of each piece every version has, for the components that differ."""
    components = (name for v in compared for name in section(v.study.design.tables, "components"))
    for component in dict.fromkeys(components):
        counts = [_counts(version.study, component) for version in compared]
        if component not in public or all(count == counts[0] for count in counts):
            continue
        names = list(dict.fromkeys(name for count in counts for name in count))
        if len(names) > _MOST_CHANGES:
            names = [name for name in names if len({c.get(name, 0) for c in counts}) > 1]
        rows: list[tuple[Entry, ...]] = [
            (name, *(count.get(name, 0) for count in counts)) for name in names
        ]
        rows.append(("In all", *(sum(count.values()) for count in counts)))
        columns = (Column("Piece"), *(Column(version.tag) for version in compared))
        yield component, Table(columns, tuple(rows), f"Pieces in {component}")


def comparisons(compared: list[Version]) -> Iterator[VariantComparison]:
    """Each headline figure that some variant moves. A sweep gives only its first."""
    for name, outcome in compared[0].study.outcomes.items():
        named = compared[0].study.headlines.get(name)
        own = (it for it in outcome.reports[0][1].headlines if it != named)
        headlines = [named, *own] if named else list(own)
        for headline in headlines[:1] if outcome.analysis.swept else headlines:
            values = [_values(version.study, name, headline) for version in compared]
            if any(others != values[0] for others in values):
                yield _compare(compared, name, headline, values)


def _values(study: Study, analysis: str, headline: Headline) -> dict[Any, tuple[Case, Value]]:
    outcome = study.outcomes.get(analysis)
    figure = outcome.figures.get(headline.shows.figure) if outcome else None
    if figure is None or not set(headline.shows.axes) <= set(figure.axis_names):
        return {}
    return {
        tuple(case.items()): (case, value) for case, value in values_by_case(figure, headline.shows)
    }


def _compare(
    compared: list[Version],
    analysis: str,
    headline: Headline,
    values: list[dict[Any, tuple[Case, Value]]],
) -> VariantComparison:
    figure = compared[0].study.outcomes[analysis].figures[headline.shows.figure]
    cases = {key: case for found in values for key, (case, _) in found.items()}
    axes = varying(list(cases.values()))
    if all(not isinstance(case.get(axis, ""), str) for case in cases.values() for axis in axes):
        cases = dict(sorted(cases.items(), key=lambda item: [item[1][axis] for axis in axes]))
    rows = []
    points = []
    for key, case in cases.items():
        labels: list[Label] = [case.get(axis, "") for axis in axes] or [headline.title]
        row: list[Entry] = [*labels]
        for position, (version, found) in enumerate(zip(compared, values, strict=True)):
            value = found[key][1] if key in found else None
            is_paired = value and position and key in values[0]
            row.append(Compared(value, values[0][key][1]) if value and is_paired else value)
            if value and position < _MOST_DRAWN:
                shows = Slice(headline.shows.figure, {**headline.shows.axes, **case})
                points.append(
                    Point(labels[0] if axes else version.tag, value, version.name, "", shows)
                )
        rows.append(tuple(row))
    titles = [figure.title_of(axis) for axis in axes] or ["Figure"]
    columns = (*map(Column, titles), *(Column(version.tag, figure.unit) for version in compared))
    unit = "" if figure.unit == "number" else ", in percentage points"
    caption = f"The small figures are differences from the design{unit}."
    shared = {it: at for it, at in next(iter(cases.values())).items() if it not in axes}
    if any(None in row for row in rows):
        caption += " A blank is a case that the version does not have."
    chart = None
    if len(axes) <= 1 and points and not compared[0].study.outcomes[analysis].analysis.swept:
        shape: Literal["dots", "lines"] = "dots" if isinstance(points[0].x, str) else "lines"
        chart = Chart(
            "bars" if len(points) <= _MOST_BARS else shape,
            f"{headline.title} in the design and each variant. The table below has the figures.",
            titles[0] if axes else "Version",
            headline.title,
            figure.unit,
            tuple(points),
            series=tuple(version.name for version in compared[:_MOST_DRAWN]),
        )
    by = f", by {words.series([words.lower_first(title) for title in titles])}" if axes else ""
    title = headline.title + by + (f" ({figure.case_in_words(shared)})" if shared and axes else "")
    answer = _largest_move(compared, values, figure, axes)
    return VariantComparison(
        analysis, headline.title + by, title, answer, chart, Table(columns, tuple(rows), caption)
    )


def _largest_move(
    compared: list[Version],
    values: list[dict[Any, tuple[Case, Value]]],
    figure: Figure,
    axes: list[str],
) -> str:
    pairs = [
        (version, case, was, found[key][1])
        for version, found in zip(compared[1:], values[1:], strict=True)
        for key, (case, was) in values[0].items()
        if key in found and None not in (was.number, found[key][1].number)
    ]
    if not (real := [it for it in pairs if change_between(it[2], it[3], len(pairs)).is_real]):
        return "No variant clearly moves it."
    version, case, was, now = max(real, key=lambda it: abs(float(it[2]) - float(it[3])))
    extra = words.places_to_tell_apart(float(now), [float(was)], figure.unit)
    where = (
        f" ({figure.case_in_words({it: case[it] for it in axes if it in case})})" if axes else ""
    )
    before, after = (words.say(it, figure.unit, extra) for it in (was, now))
    most = " most:" if compared[2:] or axes else ""
    return f"Variant {version.tag} moves it{most} from {before} to {after}{where}."
