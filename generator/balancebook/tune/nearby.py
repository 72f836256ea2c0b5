"""The designs near the present one, worked out for its page."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, combinations, zip_longest
from typing import Any, NamedTuple

from balancebook.core import codec
from balancebook.core.errors import DesignError
from balancebook.core.figure import Figure
from balancebook.core.report import Headline
from balancebook.core.value import Value
from balancebook.study.games import Game, Study
from balancebook.study.goals import verdict_words
from balancebook.study.run.cache import digest
from balancebook.study.run.dependents import has_estimates
from balancebook.study.run.outcomes import AnalysisOutcome
from balancebook.study.run.runner import Runner
from balancebook.tune.evaluation import CandidateEvaluator
from balancebook.tune.reach import names_reaching
from balancebook.tune.scorer import fault_in
from balancebook.tune.space import Candidate, SearchSpace, with_value

MOST_DESIGNS = 200
_EFFORT = 2_000_000
_EFFORT_FOR_STEPS = 30_000_000
_LOOKED_AT = 5_000
_PROSE = ("title", "summary", "notes", "answer", "how_to_play", "text", "variant", "playtest")


class GoalResult(NamedTuple):
    """In the goal's worst case for this design."""

    status: str
    in_words: str
    value: Value
    headroom: float
    is_the_same_case: bool  # as is worst for the present design


@dataclass(frozen=True)
class Neighbour:
    candidate: Candidate
    fault: str  # why it is not a valid design
    is_allowed: bool  # by `keep`
    goals: dict[str, GoalResult]
    figure: Figure | None  # the headline's


@dataclass(frozen=True)
class Nearby:
    space: SearchSpace
    analysis: str
    headline: Headline | None
    tried: dict[Candidate, Neighbour]  # empty if the analyses are too slow

    def steps(self) -> Iterator[tuple[int, Neighbour]]:
        """Each param's place, with the design one step down and one step up."""
        return ((place, self.tried[it]) for place, it in _steps(self.space) if it in self.tried)


def _steps(space: SearchSpace) -> list[tuple[int, Candidate]]:
    places = range(len(space.names))
    return [
        (n, with_value(space.present, n, it))
        for n in places
        for it in space.steps(space.present, n)
    ]


def nearby(game: Game, runner: Runner) -> Nearby | None:
    study = game.study
    design = study.design
    if (
        runner.is_brief
        or not design.tune_ranges
        or not design.tune_ranges.ranges
        or None in (space := SearchSpace(design)).present
    ):
        return None
    analysis, headline = _headline(study, space)
    data = design.data_files.values()
    key = "nearby " + digest(
        codec.dumps([_without_prose(design.tables), headline, runner.is_draft]), *data
    )
    if (text := runner.cache.get(key)) is None:
        evaluator = CandidateEvaluator(
            design, runner, [(analysis, headline.shows.figure)] if headline else []
        )
        evaluator.reuse(game, runner, space.params(space.present))
        rows = [
            _tried(evaluator, space, it, study, analysis, headline)
            for it in _candidates(evaluator, space, study)
        ]
        runner.cache.put(key, text := codec.dumps(rows))
    tried = (
        Neighbour(
            candidate,
            fault,
            is_allowed,
            {name: GoalResult(*it) for name, it in goals.items()},
            figure,
        )
        for candidate, fault, is_allowed, goals, figure in codec.decode(json.loads(text))
    )
    return Nearby(space, analysis, headline, {it.candidate: it for it in tried})


def _without_prose(tables: dict[str, Any]) -> dict[str, Any]:
    def bare(table: dict[str, Any]) -> dict[str, Any]:
        return {key: it for key, it in table.items() if key not in _PROSE}

    parts = {
        part: {name: bare(it) for name, it in tables.get(part, {}).items()}
        for part in ("analysis", "goal")
    }
    return bare(tables) | parts


def _headline(study: Study, space: SearchSpace) -> tuple[str, Headline | None]:
    """Of the analyses that the params reach, the first that a goal reads."""
    design = study.design
    read = [r.analysis for goal in design.goals.values() for r in goal.value.references]
    reaching = names_reaching(design, space.names, space.cells)
    for name in (*read, *study.outcomes):
        if reaching[name] and (headlines := study.outcomes[name].reports[0][1].headlines):
            figures = study.outcomes[name].figures
            headlines = (
                (study.headlines[name], *headlines) if name in study.headlines else headlines
            )
            if shown := [
                it
                for it in headlines
                if 0 < len(figures[it.shows.figure].where(it.shows.axes)) <= 24
            ]:
                return name, shown[0]
    return "", None


def _effort_of_a_design(
    evaluator: CandidateEvaluator, space: SearchSpace, study: Study, most: float
) -> float:
    """About what one more design takes. Nothing is run if it is already known to be over `most`."""
    outcomes = {it: study.outcomes[it] for it in evaluator.wanted if evaluator.reaching[it]}
    # An analysis's estimates share their trials, so a few of them take about as long as all.
    simulated = sum(
        report.effort
        for name, outcome in outcomes.items()
        if any(
            has_estimates(outcome.figures[it])
            for it in evaluator.wanted[name] & outcome.figures.keys()
        )
        for _, report in outcome.reports
    )
    if simulated > most:
        return simulated
    return sum(_effort_of_a_step(evaluator, space, it) for it in outcomes.values())


def _effort_of_a_step(
    evaluator: CandidateEvaluator, space: SearchSpace, outcome: AnalysisOutcome
) -> float:
    """Measured on the first step that changes the analysis, which the page needs anyway."""
    for _, step in _steps(space):
        effort_before = evaluator.effort
        computed_before = evaluator.computed
        with suppress(DesignError):
            evaluator.evaluation(space.params(step)).figures(outcome.analysis.id)
            if computed := evaluator.computed - computed_before:
                # Another step may change the cases of a sweep that this one left alone.
                return (evaluator.effort - effort_before) * max(1, len(outcome.reports) / computed)
    return 0


def _candidates(evaluator: CandidateEvaluator, space: SearchSpace, study: Study) -> list[Candidate]:
    """Within the budget: single steps, pairs of them, each param's whole range, and then the nearest of the rest."""
    steps = [space.present, *(it for _, it in _steps(space))]
    most = _EFFORT_FOR_STEPS / len(steps)
    effort = _effort_of_a_design(evaluator, space, study, most) + 1
    if effort > most:
        return []
    lines = [
        sorted((with_value(space.present, n, it) for it in values), key=space.change)
        for n, values in enumerate(space.ranges)
    ]
    sliding = (it for ring in zip_longest(*lines) for it in ring if it)
    found: dict[Candidate, None] = {}
    pairs = (with_value(a, n, b[n]) for (m, a), (n, b) in combinations(_steps(space), 2) if m != n)
    for candidate in chain(steps, pairs, sliding, space.nearest_first(_LOOKED_AT)):
        if len(found) >= max(len(steps), min(MOST_DESIGNS, _EFFORT / effort)):
            break
        found[candidate] = None
    return list(found)


def _tried(
    evaluator: CandidateEvaluator,
    space: SearchSpace,
    candidate: Candidate,
    study: Study,
    analysis: str,
    headline: Headline | None,
) -> tuple[Any, ...]:
    try:
        evaluation = evaluator.evaluation(space.params(candidate))
        goals = {
            name: GoalResult(
                it.status,
                verdict_words.result(it),
                it.value,
                it.headroom,
                it.case == study.verdicts[name].case,
            )
            for name, it in evaluation.verdicts().items()
        }
        figure = None
        if headline:
            figure = evaluation.figures(analysis)[headline.shows.figure].sliced(headline.shows.axes)
        return (
            candidate,
            "",
            not space.broken_conditions(candidate) and evaluation.keeps(space.slow_conditions),
            goals,
            figure,
        )
    except DesignError as error:
        return candidate, fault_in(error).replace("`", ""), False, {}, None
