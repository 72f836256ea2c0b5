"""Find the params that meet every goal."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, groupby, islice, takewhile

from balancebook.core.errors import DesignError, Problem
from balancebook.core.numbers import Label
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.load.design import Design
from balancebook.study.questions import problems_of
from balancebook.study.run.runner import Runner
from balancebook.study.run.workers import ThreadPool, WorkerPool
from balancebook.tune.evaluation import CandidateEvaluator, shortfall
from balancebook.tune.scorer import CandidateScore, DesignHandle, ParallelScorer, fault_in
from balancebook.tune.space import Candidate, SearchSpace

SHOWN = 5
MOST_TRIED = 10_000
FEWEST_TRIED = 50
_TRIED_FOR_EACH = 12
_FEW_VALUES = 6
_EFFORT = 200_000_000
_SLOW = 60_000_000
_WORTH_SENDING = 20_000  # a quicker candidate is judged sooner than a cluster could be told of it
_LISTED = 1_000_000
_CONFIRMED = 20
_LARGEST_CONFLICT = 4


@dataclass(frozen=True)
class RankedDesign:
    params: dict[str, Label]
    change: Fraction | int
    verdicts: dict[str, Verdict]
    is_confirmed: bool = False  # it rests on a simulation, and held on fresh seeds


@dataclass
class SearchResult:
    present: dict[str, Label | None]
    solutions: list[RankedDesign] = field(default_factory=list)
    closest: list[RankedDesign] = field(default_factory=list)
    conflicts: list[tuple[str, ...]] = field(default_factory=list)  # goals never met together
    tried: int = 0
    met: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    unconfirmed: int = 0
    is_exhaustive: bool = True
    piece: str | None = None  # with no `vary`, the one whose numbers were changed, or "" for none
    sure_within: float = 0  # every design with less change than this was tried


def search(
    design: Design, handle: DesignHandle, runner: Runner, budget: int | None
) -> SearchResult:
    _check_there_is_something_to_do(design)
    try:
        space = SearchSpace(design)
        every = space.everything() if space.size <= _LISTED else None
    except DesignError as error:
        raise DesignError(
            design.source.locate(it, design.variant) for it in error.problems
        ) from None
    evaluator = CandidateEvaluator(design, runner)
    found = SearchResult(dict(zip(space.names, space.present, strict=True)))
    effort = _effort(evaluator, space, every)
    is_budget_ours = not budget
    budget = budget or max(
        FEWEST_TRIED, _TRIED_FOR_EACH * len(space.names), min(MOST_TRIED, int(_EFFORT / effort))
    )
    work = effort * min(budget, space.size)
    is_within_budget = len(every or ()) <= budget
    workers: WorkerPool | ThreadPool = WorkerPool(runner.jobs, 0.3 if work < 1e6 else 0)
    if runner.cluster and effort > _WORTH_SENDING:
        workers = ThreadPool()
    with workers:
        scorer = ParallelScorer(handle, workers, runner, effort, budget)
        nearest = (every or [])[: budget if is_within_budget else budget // 2]
        is_slow = (
            is_budget_ours and work > _SLOW and (is_within_budget or not _has_many_values(space))
        )
        for change, ring in groupby(nearest if is_slow else (), space.change):
            scorer.run(ring, "first miss")
            if next(_solutions(evaluator, space, scorer.scores, found), None):
                found.sure_within = float(change)
                break
        else:
            if every is not None and is_within_budget:
                scorer.planned = len(every)
                scorer.run(every, "first miss")
            else:
                found.sure_within = _explore(space, scorer, budget)
        found.is_exhaustive = every is not None and scorer.scores.keys() >= set(every)
        scores = scorer.scores
        found.solutions = list(islice(_solutions(evaluator, space, scores, found), SHOWN))
        if not found.solutions:
            goals = len(design.goals)
            scorer.run(
                [it for it, score in scores.items() if 0 < len(score.shortfalls) < goals],
                again=True,
            )
    found.tried = sum(score.is_allowed for score in scores.values())
    found.met = sum(score.passes for score in scores.values())
    found.faults.update(score.fault for score in scores.values() if score.fault)
    if not found.solutions and (
        judged := {it: score for it, score in scores.items() if score.is_judged}
    ):
        found.conflicts = _conflicts(
            list(design.goals), {frozenset(it.missed) for it in judged.values()}
        )
        missing = [it for it, score in judged.items() if score.missed]
        missing.sort(
            key=lambda it: (
                len(judged[it].missed),
                round(sum(judged[it].shortfalls.values()), 9),
                space.nearness(it),
            )
        )
        found.closest = [
            RankedDesign(
                space.params(it),
                space.change(it),
                evaluator.evaluation(space.params(it)).verdicts(),
            )
            for it in missing[:3]
        ]
    return found


def _has_many_values(space: SearchSpace) -> bool:
    return bool(space.cells) or len(space.names) > _FEW_VALUES


def _explore(space: SearchSpace, scorer: ParallelScorer, budget: int) -> float:
    """Search, and return the total change below which every design was tried."""
    # SciPy's optimisers are slow to import.
    from balancebook.tune.heuristic import HeuristicSearch
    from balancebook.tune.stepwise import StepwiseSearch

    if _has_many_values(space):
        StepwiseSearch(space, scorer, budget).explore()
    changes = [space.change(it) for it, score in scorer.scores.items() if score.passes]
    if not changes:
        return HeuristicSearch(space, scorer, budget).explore()
    room = min(budget // 10, budget - len(scorer.scores))
    nearest = space.nearest_first(room + 1, keeping=False)
    nearer = list(takewhile(lambda it: space.change(it) < min(changes), nearest))
    if len(nearer) > room:
        return 0.0
    scorer.run(it for it in nearer if not space.broken_conditions(it))
    return float(min(changes))


def _check_there_is_something_to_do(design: Design) -> None:
    problems = problems_of(design)
    if not problems and not (design.tune_ranges and design.tune_ranges.ranges):
        hint = 'add `[tune]` with `vary = { param = "1..6" }`'
        problems.append(
            design.source.locate(Problem("nothing is allowed to vary", hint, ("tune",)))
        )
    if not problems and not design.goals:
        problems.append(
            design.source.locate(
                Problem("there is no goal to meet", "add a `[goal.NAME]`", ("goal",))
            )
        )
    if problems:
        raise DesignError(problems)


def _effort(
    evaluator: CandidateEvaluator, space: SearchSpace, every: list[Candidate] | None
) -> float:
    """The operations that it takes to judge one candidate, measured on the nearest valid one."""
    for candidate in islice(space.nearest_first(10_000) if every is None else every, 10):
        with suppress(DesignError):
            evaluator.evaluation(space.params(candidate)).verdicts()
            break
    return evaluator.effort + 300


def _solutions(
    evaluator: CandidateEvaluator,
    space: SearchSpace,
    scores: dict[Candidate, CandidateScore],
    found: SearchResult,
) -> Iterator[RankedDesign]:
    """The passing candidates, nearest first. One that fails a full check, or new seeds, is rescored."""
    for candidate in sorted(
        (it for it, score in scores.items() if score.passes), key=space.nearness
    ):
        if found.unconfirmed >= _CONFIRMED:
            return
        try:
            evaluation = evaluator.evaluation(params := space.params(candidate))
            evaluation.validate()
            verdicts = evaluation.verdicts()
            if is_simulated := evaluation.is_simulated(verdicts.values()):
                verdicts = evaluator.evaluation(params, is_reseeded=True).verdicts()
        except DesignError as error:
            scores[candidate] = CandidateScore(fault=fault_in(error))
            continue
        if all(verdict.status == "met" for verdict in verdicts.values()):
            yield RankedDesign(params, space.change(candidate), verdicts, is_simulated)
        else:
            scores[candidate] = CandidateScore(
                {name: shortfall(it) for name, it in verdicts.items()}
            )
            found.unconfirmed += 1


def _conflicts(goals: list[str], missed: set[frozenset[str]]) -> list[tuple[str, ...]]:
    """The smallest groups of goals of which every design misses at least one."""
    found: list[tuple[str, ...]] = []
    for size in range(1, min(_LARGEST_CONFLICT, len(goals)) + 1):
        for group in islice(combinations(goals, size), 5_000):
            is_new = not any(set(smaller) <= set(group) for smaller in found)
            if is_new and all(not it.isdisjoint(group) for it in missed):
                found.append(group)
    if not found and frozenset() not in missed:
        return [tuple(goals)]
    return found
