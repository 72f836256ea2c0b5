"""Read a design, or one of its variants, from its TOML tables."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from pathlib import Path
from typing import Any, NoReturn

from balancebook.core.errors import DesignError, Key, Problem, Problems, closest, refuse
from balancebook.core.validation import read_table
from balancebook.core.words import NO_CAPTION, Caption
from balancebook.kinds.kind import FigureAxes
from balancebook.language.boards.board import Atlas
from balancebook.language.boards.calls import ATLAS
from balancebook.language.lexer import check_name
from balancebook.language.objects import Pool
from balancebook.sheets.reading import Reading
from balancebook.study.figures.inputs import FigureInputs
from balancebook.study.figures.notes import Notes, read_notes
from balancebook.study.figures.references import Expression, as_reference, read_expression
from balancebook.study.files import overlay
from balancebook.study.files.project import shown
from balancebook.study.files.source import DesignFile
from balancebook.study.files.tables import BoardKeys, Outline, section
from balancebook.study.goals.goal import Goal, read_goal
from balancebook.study.load.analyses import Analysis, figure_axes, read_analysis
from balancebook.study.load.boards.atlas import Boards, connect
from balancebook.study.load.components.definition import Component, read_component
from balancebook.study.load.components.usage import Usage
from balancebook.study.load.dependencies import Needs, in_order_of_need, named_figures
from balancebook.study.load.doubts import OwnedDoubt, Tracer
from balancebook.study.load.hidden import hidden_params, with_state_hint
from balancebook.study.load.mismatches import mismatch_warnings
from balancebook.study.load.playtests.log import Playtest, read_playtest
from balancebook.study.load.text_doubts import PlacedDoubt, text_doubts
from balancebook.study.load.tune_ranges import TuneRanges, read_tune_ranges
from balancebook.study.load.unused import unused_labels, unused_names
from balancebook.study.scope import Definition, DesignScope, define_param

_SECTIONS = {"params": "a param", "components": "a component", "analysis": "an analysis"}


@dataclass
class Design:
    """Whatever could be read, with the problems in the rest."""

    source: DesignFile
    variant: str | None
    tables: dict[str, Any]
    scope: DesignScope
    data_files: dict[Path, bytes]  # as they were read
    components: dict[str, Component]  # those without errors
    catalogue: dict[str, FigureAxes | None] = field(default_factory=dict)
    analyses: dict[str, Analysis] = field(default_factory=dict)
    # The analyses that read others, in order of need. They are read again once those have run.
    needs: dict[str, Needs] = field(default_factory=dict)
    goals: dict[str, Goal] = field(default_factory=dict)
    notes: dict[Key, Notes] = field(default_factory=dict)
    headlines: dict[str, Expression] = field(default_factory=dict)  # by analysis
    tune_ranges: TuneRanges | None = None
    playtests: dict[str, Playtest] = field(default_factory=dict)
    readings: dict[Key, Reading] = field(default_factory=dict)  # by the table that names the file
    text_doubts: list[PlacedDoubt] = field(default_factory=list)
    doubts: list[OwnedDoubt] = field(default_factory=list)  # the warnings that are doubtful
    problems: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    is_changed: bool = False  # by a variant or by settings
    base: "Design | None" = None  # without those, once it has been read

    @property
    def title(self) -> str:
        """The game's title, or the variant's."""
        if self.variant is None:
            return str(self.tables.get("title", "")).strip() or self.source.path.stem
        return (
            str(self.source.tables["variant"][self.variant].get("title", "")).strip()
            or self.variant
        )

    @property
    def summary(self) -> str:
        return str(self.tables.get("summary", ""))

    def expression(self, source: str, every_axis: bool = True) -> Expression:
        return read_expression(source, self.scope, self.catalogue, every_axis=every_axis)

    def caption(self, name: str) -> Caption:
        return self.scope.captions.get(name, NO_CAPTION)

    def label(self, analysis: str) -> str:
        """For the progress bar."""
        return f"{self.source.path.stem}: {analysis}"

    def as_written(self, analysis: str) -> Analysis | None:
        """Without any variant or settings."""
        if self.is_changed and not self.base:
            self.base = read_design(self.source)
        return (self.base or self).analyses.get(analysis)

    def add(self, analysis: Analysis) -> None:
        name = analysis.id
        spec = analysis.specs[0][1]
        self.analyses[name] = analysis
        self.catalogue[name] = {
            figure: (*spec.more_axes.get(figure, ()), *axes)
            for figure, axes in figure_axes(self.tables["analysis"][name]).items()
        }
        self.warn(spec.warnings(), "analysis", name)
        # Other points of a sweep may be read differently.
        for _, other in analysis.specs[1:]:
            self.warn((it for it in other.warnings() if it.is_doubtful), "analysis", name)

    def warn(self, warnings: Iterable[Problem], *owner: str) -> None:
        """With no `owner`, each warning's key is complete and starts with its owner."""
        for warning in (it.under(*owner) for it in warnings):
            if warning.is_doubtful:
                doubt = OwnedDoubt(owner or warning.key[:2], warning)
                if doubt in self.doubts:
                    continue
                self.doubts.append(doubt)
            self.warnings.append(warning)

    def settle(self, analysis: Analysis) -> None:
        """Take in an analysis that has been read again, with the figures that it needs."""
        if analysis.id in self.analyses:
            self.analyses[analysis.id] = analysis
            return
        self.add(analysis)
        if reading := analysis.specs[0][1].reading:
            self.readings["analysis", analysis.id] = reading
            self.warn(reading.guesses, "analysis", analysis.id)
        _check_text(self, {analysis.id: analysis})
        _doubt_goals(self)

    def figures_behind(self, analyses: Iterable[str]) -> dict[str, frozenset[str]]:
        """The figures that these analyses read, directly or through others."""
        wanted = set(analyses)
        found = dict[str, frozenset[str]]()
        for name, needs in reversed(self.needs.items()):
            if name in wanted or name in found:
                for source, figures in needs.items():
                    found[source] = figures.union(found.get(source, ()))
        return found

    def inherits(self, *key: str) -> bool:
        """Whether this is a variant that leaves the key as the design has it."""
        if self.variant is None:
            return False
        *path, last = key
        own, base = (reduce(section, path, t).get(last) for t in (self.tables, self.source.tables))
        return bool(own == base)


def read_design(
    source: DesignFile, variant: str | None = None, settings: Mapping[str, Any] | None = None
) -> Design:
    problems = Problems()
    problems.extend(source.problems)
    tables = source.tables
    if variant is not None:
        tables = overlay.with_variant(tables, variant, problems)
    tables = overlay.with_settings(tables, settings or {}, problems)
    captions: dict[str, Caption] = {}
    with problems.at():
        captions = read_table(Outline, tables).labels
    _check_names(tables, problems)
    data_files: dict[Path, bytes] = {}
    scope, components = _read_scope(source, tables, settings or {}, data_files)
    scope.captions = captions
    problems.extend(scope.problems())
    design = Design(source, variant, tables, scope, data_files, {it.name: it for it in components})
    design.is_changed = variant is not None or bool(settings)
    for component in components:
        design.warn(component.warnings(), "components", component.name)
    design.warn(unused_labels(tables))
    design.warn(hidden_params(tables, scope))
    _read_analyses(design, problems)
    _read_goals_and_notes(design, problems)
    also_read = {
        name.strip() for it in design.analyses.values() for name in it.specs[0][1].also_reads
    }
    for problem, is_typo in unused_names(source.tables, tables, also_read):
        if problem.key[0] == "analysis" and problem.key[1] in design.needs.keys() - design.analyses:
            continue  # its rules have not been read yet
        # A name may look unused only because the expression that uses it has an error.
        if not problems.failed or (is_typo and problem.key[0] != "analysis"):
            if is_typo:
                problems.found.append(problem)
            else:
                _warn_of_unused(design, problem)
    _read_tune_and_playtests(design, problems)
    design.warn(mismatch_warnings(scope.mismatches, tables))
    _gather_readings(design)
    _check_text(design, design.analyses)
    _doubt_goals(design)
    design.problems = list(dict.fromkeys(with_state_hint(it, tables) for it in problems.found))
    return design


def _warn_of_unused(design: Design, warning: Problem) -> None:
    """It was meant to change something. Of a variant's new name, nothing says what."""
    design.warnings.append(warning)
    owner = warning.key[:2] if warning.key[0] == "analysis" else ()
    design.doubts.append(OwnedDoubt(owner, warning))


def _check_names(tables: dict[str, Any], problems: Problems) -> None:
    owners: dict[str, str] = {}
    for part, what in _SECTIONS.items():
        for name in section(tables, part):
            with problems.at(part, name):
                check_name(name)
                if name in owners:
                    raise refuse(f"`{name}` is already the name of {owners[name]}", "rename one")
                owners[name] = what


def _read_scope(
    source: DesignFile,
    tables: dict[str, Any],
    settings: Mapping[str, Any],
    data_files: dict[Path, bytes],
) -> tuple[DesignScope, list[Component]]:
    @cache
    def read_file(written: str) -> tuple[str, bytes]:
        path = source.project.data_path(source.path, written)
        data_files[path] = source.project.read(path)
        return shown(path), data_files[path]

    definitions: dict[str, Definition] = {
        name: define_param(name, raw, "--set" if name in settings else source.name)
        for name, raw in section(tables, "params").items()
    }
    broken = {}
    components: dict[str, Component] = {}
    written = section(tables, "components")
    usage = Usage(source.text, source.tables, {*definitions, *written})

    @contextmanager
    def reading(name: str) -> Iterator[None]:
        try:
            yield
        except DesignError as error:
            key = ("components", name)
            broken[name] = DesignError(p.under(*key, file=source.name) for p in error.problems)
            components.pop(name, None)

    for name, raw in written.items():
        with reading(name):
            components[name] = read_component(name, raw, source.name, usage, settings, read_file)
    # Corners and edges go last, since their grid may turn out to be broken.
    for component in sorted(components.values(), key=lambda it: not it.table.links):
        with reading(component.name):
            connect(components, component, list(written))
    definitions |= {name: it.definition(source.name) for name, it in components.items()}
    if any(BoardKeys.model_fields.keys() & section(written, it) for it in broken):
        broken[ATLAS] = DesignError()
    elif (boards := Boards(components, source.name)).own:
        definitions[ATLAS] = boards.definition()
    scope = DesignScope(definitions, section(tables, "analysis").keys(), broken, read_file)
    return scope, [it for it in components.values() if isinstance(scope.slots[it.name], Pool)]


def _gather_readings(design: Design) -> None:
    own = {name: it.reading(design.scope) for name, it in design.components.items()}
    if isinstance(design.scope.slots.get(ATLAS), Atlas):
        own |= dict(Boards(design.components, design.source.name).with_maps(own, design.scope))
    found = {("components", name): it for name, it in own.items()}
    found |= {("analysis", name): it.specs[0][1].reading for name, it in design.analyses.items()}
    found |= {("playtest", name): it.reading for name, it in design.playtests.items()}
    design.readings = {key: reading for key, reading in found.items() if reading}
    for key, reading in design.readings.items():
        design.warn(reading.guesses, *map(str, key))


def _check_text(design: Design, analyses: Mapping[str, Analysis]) -> None:
    found = [*text_doubts(design.tables, design.scope, analyses)]
    for component in design.components.values():
        key = ("components", component.name, "where")
        found += [PlacedDoubt(key, doubt) for doubt in component.doubts(design.scope)]
    for it in dict.fromkeys(found):
        owner = it.key[:2]
        is_absent = it.doubt.is_missing and not it.doubt.meant
        # A variant may well leave out a piece that the design asks about.
        if it in design.text_doubts or (is_absent and design.inherits(*map(str, owner))):
            continue
        design.text_doubts.append(it)
        design.warnings.append(it.warning)
        if not (is_absent and _is_written(design, it.doubt.text)):
            design.doubts.append(OwnedDoubt(owner, it.warning))


def _is_written(design: Design, text: str) -> bool:
    """Whether a piece that `where` leaves out has this text, so that it is no mistake."""
    filtered = (it for it in design.components.values() if it.table.where)
    return any(text in entry.fields.values() for it in filtered for entry in it.entries)


def _doubt_goals(design: Design) -> None:
    """Give each goal the first doubt that it rests on."""
    tracer = Tracer(design.tables, design.scope, design.components, design.readings, design.needs)
    for name, goal in design.goals.items() if design.doubts else ():
        doubt = next(filter(tracer.basis(goal).includes, design.doubts), None)
        design.goals[name] = replace(goal, doubt=doubt.warning if doubt else None)


def _check_not_misspelt(design: Design, part: str, name: str) -> None:
    """Name the likely typo, where a variant's misspelt id would seem to add an incomplete table."""
    known = section(design.source.tables, part)
    if name not in known and (meant := closest(name, known, cutoff=0.75)):
        raise refuse(f"the design has no such {part}", f"did you mean `{meant}`?")


class _ReadsFigures(Exception):
    """Stops the first reading of an analysis, until every analysis's figures have been listed."""


class _FiguresLater:
    def substituted(self, *_: object) -> NoReturn:
        raise _ReadsFigures


def _read_analyses(design: Design, problems: Problems) -> None:
    tables = section(design.tables, "analysis")
    dependents = []
    for name, table in tables.items():
        design.catalogue[name] = None
        try:
            with problems.at("analysis", name):
                if isinstance(table, dict) and "kind" not in table:
                    _check_not_misspelt(design, "analysis", name)
                design.catalogue[name] = figure_axes(table)
                design.add(read_analysis(name, table, design.scope.reading(_FiguresLater())))
        except _ReadsFigures:
            dependents.append(name)
            continue
        if name not in design.analyses and "outcome" in design.source.text:
            design.catalogue[name] = None  # its asks may have that axis
    with problems.at():
        _read_dependents(design, dependents, problems)
    design.analyses = {name: design.analyses[name] for name in tables if name in design.analyses}


def _read_dependents(design: Design, names: list[str], problems: Problems) -> None:
    """Check each as far as can be done before the figures that it reads are known."""
    tables = section(design.tables, "analysis")
    needs = {name: named_figures(tables[name], design.catalogue) for name in names}
    broken = set()
    for name in in_order_of_need(needs):
        inputs = FigureInputs(design.catalogue, needs=needs[name])
        try:
            design.add(read_analysis(name, tables[name], design.scope.reading(inputs)))
        except DesignError as error:
            problems.extend(it.under("analysis", name) for it in error.problems)
            broken |= {name} if error.problems else set()
    design.needs = {
        name: {source: frozenset(figures) for source, figures in needs[name].items()}
        for name in in_order_of_need(needs)
        if name not in broken
    }


def _read_goals_and_notes(design: Design, problems: Problems) -> None:
    for name, raw in section(design.tables, "goal").items():
        with problems.at("goal", name):
            try:
                design.goals[name] = read_goal(name, raw, design.expression)
            except DesignError:
                # A variant may drop what a goal reads. That goal is then missed, not an error.
                if not design.inherits("goal", name):
                    _check_not_misspelt(design, "goal", name)
                    raise
    owners: dict[tuple[str, ...], Any] = {(): design.tables}
    owners |= {("analysis", name): t for name, t in section(design.tables, "analysis").items()}
    for owner, table in owners.items():
        for last in ("notes", "answer", "headline") if owner else ("notes",):
            key = (*owner, last)
            text = table.get(last) if isinstance(table, dict) else None
            if isinstance(text, str) and text.strip() and not design.inherits(*key):
                with problems.at(*key):
                    if last == "headline":
                        design.headlines[owner[1]] = _headline(design, owner[1], text.strip())
                    else:
                        design.notes[key] = read_notes(text, design.expression)


def _headline(design: Design, analysis: str, text: str) -> Expression:
    source = text if text.startswith(f"{analysis}.") else f"{analysis}.{text}"
    found = design.expression(source, every_axis=False)
    if not (reference := as_reference(found.tree, design.catalogue)) or reference.statistic:
        raise refuse("this must be one figure, with no arithmetic", "for more, write an `answer`")
    return found


def _read_tune_and_playtests(design: Design, problems: Problems) -> None:
    if raw := section(design.tables, "tune"):
        # Problems in an inherited [tune] are reported for the design, and not again for a variant.
        with (Problems() if design.inherits("tune") else problems).at("tune"):
            design.tune_ranges = read_tune_ranges(
                raw, section(design.tables, "params"), design.components, design.scope
            )
    for name, raw in section(design.tables, "playtest").items():
        if not design.inherits("playtest", name):
            with problems.at("playtest", name):
                design.playtests[name] = read_playtest(name, raw, design.scope, design.expression)
