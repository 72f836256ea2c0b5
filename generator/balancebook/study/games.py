"""Study games whole: every variant, every analysis, every goal, and every problem at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from balancebook.core import limits
from balancebook.core.errors import Key, Problem, Problems, condensed, refuse
from balancebook.core.live_text import FilledNotes
from balancebook.core.report import Finding, Headline, Slice, Table
from balancebook.kinds.kind import Request
from balancebook.study.evidence import Evidence, gather
from balancebook.study.figures.evaluator import FigureEvaluator, NoSuchCase
from balancebook.study.figures.notes import Notes, fill
from balancebook.study.figures.paired import PairedEvaluator, figures_combined
from balancebook.study.figures.references import Expression
from balancebook.study.files.project import Project
from balancebook.study.files.source import read_source
from balancebook.study.files.tables import section
from balancebook.study.goals.goal import Goal
from balancebook.study.goals.verdicts import Verdict, impossible_bound, judge, unjudged
from balancebook.study.load.design import Design, read_design
from balancebook.study.run.dependents import supply_of
from balancebook.study.run.outcomes import AnalysisOutcome, rules_code
from balancebook.study.run.runner import Runner
from balancebook.study.run.schedule import run_analyses


@dataclass(frozen=True)
class Study:
    design: Design
    outcomes: dict[str, AnalysisOutcome]
    verdicts: dict[str, Verdict]
    notes: dict[Key, FilledNotes]
    evidence: dict[str, Evidence]
    headlines: dict[str, Headline]  # those that the design names, by analysis

    @property
    def trouble(self) -> str:
        """Why part of a variant could not be worked out."""
        return self.design.problems[0].message.replace("`", "") if self.design.problems else ""

    def findings(self) -> list[tuple[str, Finding]]:
        """Each with its analysis, warnings first."""
        found = [(name, f) for name, outcome in self.outcomes.items() for f in outcome.findings]
        doubts = (it for it in self.design.text_doubts if it.key[0] == "analysis")
        noticed = {(str(it.key[1]), it.finding.key): it.finding for it in doubts}
        found[:0] = [(name, it) for (name, _), it in noticed.items() if name in self.outcomes]
        return sorted(found, key=lambda pair: pair[1].tone != "warning")


@dataclass(frozen=True)
class Game:
    id: str
    study: Study
    variants: tuple[Study, ...]
    warnings: tuple[Problem, ...]
    is_draft: bool = False  # some of its figures were cut short by `--draft`

    @property
    def fails(self) -> bool:
        """Variants are judged too, but only the design itself can fail."""
        return any(verdict.fails for verdict in self.study.verdicts.values())


def study_games(
    files: Sequence[Path], runner: Runner, *, pages: bool, pages_later: bool = False
) -> list[Game]:
    """With `pages_later`, whatever is computed leaves its page in the cache for a build."""
    problems = Problems()
    with_variants: list[list[Design]] = []
    for file in files:
        with problems.at():
            with_variants.append(
                _read_with_variants(file)[: 1 if runner.pace == "preview" else None]
            )
    designs = [design for versions in with_variants for design in versions]
    # Exhibits are skipped if there are already errors, because no page will be written.
    has_errors = problems.failed or any(_errors_and_warnings(*it)[0] for it in with_variants)

    def request_for(design: Design, analysis: str) -> Request:
        if has_errors or not _has_page(design, analysis):
            return Request()
        return Request(page=pages, page_later=pages_later and not pages)

    outcomes = iter(run_analyses(designs, runner, request_for))
    games = []
    for base, *variants in with_variants:
        study = _judged(base, next(outcomes), None, runner)
        others = tuple(_judged(variant, next(outcomes), study, runner) for variant in variants)
        errors, variant_warnings = _errors_and_warnings(base, *variants)
        problems.extend(errors)
        name = base.source.project.game_id(base.source.path)
        warnings = (*located(base, variants, "warnings"), *variant_warnings)
        is_draft = runner.is_draft and any(map(_has_simulated, (study, *others)))
        games.append(Game(name, study, others, warnings, is_draft))
    problems.found.sort(key=lambda problem: problem.file)
    problems.stop_if_any()
    return games


def _has_simulated(study: Study) -> bool:
    """Among its figures, or in a check on its page. An estimate from a log of real plays has no seed."""
    for _, report in (it for outcome in study.outcomes.values() for it in outcome.reports):
        exhibits = (*report.exhibits, *(it for one in report.sections for it in one.exhibits))
        entries = [
            it for table in exhibits if isinstance(table, Table) for row in table.rows for it in row
        ]
        cells = [it for figure in report.figures.values() for it in figure.cells.values()]
        if any(getattr(it, "seed", None) is not None for it in (*entries, *cells)):
            return True
    return False


def _errors_and_warnings(base: Design, *variants: Design) -> tuple[list[Problem], list[Problem]]:
    """Errors, and then the ways in which a variant no longer fits the design's own keys.

    Those only warn: an edit to the design must not be held up by an old variant.
    """
    own = located(base, [], "problems")
    found = located(base, variants, "problems")
    variant_warnings = [
        p
        for p in found
        if p not in own and p.file == base.source.name and p.key[:1] != ("variant",)
    ]
    return [problem for problem in found if problem not in variant_warnings], variant_warnings


def _has_page(design: Design, analysis: str) -> bool:
    """A variant's analysis is only compared with the design's, unless the design lacks it."""
    return design.variant is None or analysis not in section(design.source.tables, "analysis")


def _read_with_variants(file: Path) -> list[Design]:
    source = read_source(Project.holding(file), file)
    base = read_design(source)
    variants = section(source.tables, "variant")
    if len(variants) > limits.VARIANTS:
        error = limits.over_limit(len(variants), limits.VARIANTS, "variants")
        base.problems += [problem.under("variant") for problem in error.problems]
        return [base]
    changed = [read_design(source, variant) for variant in variants]
    for it in changed:
        it.base = base
    return [base, *changed]


def located(base: Design, variants: Iterable[Design], which: str) -> list[Problem]:
    """The problems or warnings, each with its line. A variant does not repeat the design's."""
    source = base.source
    found = [source.locate(problem) for problem in getattr(base, which)]
    at_fault = {(p.key, p.line, p.file or source.name) for p in getattr(base, which)}
    for variant in variants:
        for problem in getattr(variant, which):
            placed = source.locate(problem, variant.variant)
            is_repeat = (problem.key, problem.line, problem.file or source.name) in at_fault
            if not is_repeat or placed.key != problem.key:
                found.append(placed)
    return in_order(found, source.name)


def in_order(problems: Iterable[Problem], design_file: str) -> list[Problem]:
    """The design's own first. A table file can have thousands alike, which are reported once."""
    found = sorted(dict.fromkeys(problems), key=lambda p: (p.file, p.line or 0))
    in_tables = [p for p in found if p.file != design_file and not p.file.startswith("--set")]
    own = [p for p in found if p.file == design_file]
    return [*own, *(p for p in found if p.file.startswith("--set")), *condensed(in_tables)]


def evaluator_for(
    design: Design,
    outcomes: dict[str, AnalysisOutcome],
    expressions: Iterable[Expression] = (),
    runner: Runner | None = None,
) -> FigureEvaluator:
    """With a runner, it allows for how the estimates in those expressions err together."""
    figures = {name: outcome.figures for name, outcome in outcomes.items()}
    scope = design.scope
    evaluator = PairedEvaluator(scope.look_up, design.catalogue, figures, scope.percentages)
    evaluator.supplies = {
        name: supply_of(outcomes[name], wanted, design.label(name), runner.run)
        for name, wanted in figures_combined(expressions).items()
        if runner and name in outcomes
    }
    return evaluator


def _judged(
    design: Design, outcomes: dict[str, AnalysisOutcome], base: Study | None, runner: Runner
) -> Study:
    owners: list[Goal | Notes] = [*design.goals.values(), *design.notes.values()]
    evaluator = evaluator_for(
        design, outcomes, [e for it in owners for e in it.expressions], runner
    )
    problems = Problems()

    def can_read(expressions: Iterable[Expression]) -> bool:
        return all(r.analysis in outcomes for e in expressions for r in e.references)

    verdicts = {}
    for name in section(design.tables, "goal"):
        goal = design.goals.get(name)
        inherited = design.inherits("goal", name)
        if goal and can_read(goal.expressions):
            with problems.at("goal", name):
                try:
                    verdicts[name] = judge(goal, evaluator)
                except NoSuchCase as error:
                    if not inherited:
                        raise
                    verdicts[name] = unjudged(goal, error.problems[0].message.replace("`", ""))
        if base and name not in verdicts and name in base.verdicts:
            reason = "this variant cannot work out what the goal reads"
            verdicts[name] = unjudged(base.verdicts[name].goal, reason)
    for verdict in verdicts.values():
        if verdict.cases and (
            warning := impossible_bound(verdict.goal, evaluator, verdict.min, verdict.max)
        ):
            design.warnings.append(warning)
    notes = {}
    for key, written in design.notes.items():
        if can_read(written.expressions):
            with problems.at(*key):
                notes[key] = fill(written, evaluator)
    evidence = {}
    for name, playtest in design.playtests.items():
        if can_read([playtest.figure]):
            with problems.at("playtest", name, "figure"):
                reports = (it for one in outcomes.values() for _, it in one.reports)
                codes = {rules_code(it.playable) for it in reports if it.playable}
                evidence[name] = gather(playtest, evaluator, design.warnings, runner.cache, codes)
    headlines = {}
    for name, named in design.headlines.items():
        if can_read([named]):
            with problems.at("analysis", name, "headline"):
                headlines[name] = _headline(named, evaluator, outcomes[name])
    design.problems += problems.found
    return Study(design, outcomes, verdicts, notes, evidence, headlines)


def _headline(named: Expression, evaluator: FigureEvaluator, outcome: AnalysisOutcome) -> Headline:
    reference = named.references[0]
    shows = Slice(reference.figure, evaluator.fixed_axes(reference))
    figure = evaluator.figure(reference)
    if not figure.where(shows.axes):
        raise refuse("this figure has no value there", "name fewer of its axes")
    own = (it for _, report in outcome.reports for it in report.headlines if it.shows == shows)
    case = figure.case_in_words(shows.axes)
    return next(own, Headline(figure.title + (f" ({case})" if case else ""), shows))
