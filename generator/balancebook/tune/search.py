"""Find the params that meet every goal."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, islice

from balancebook.core.errors import DesignError, Problem
from balancebook.core.numbers import Label
from balancebook.study.design import Design
from balancebook.study.questions import problems_of
from balancebook.study.runner import Progress
from balancebook.study.verdicts import Verdict
from balancebook.study.workers import Crew
from balancebook.tune.judge import Judge, shortfall
from balancebook.tune.space import Candidate, Space
from balancebook.tune.trying import Mark, Opening, Trying, fault_in

SHOWN = 5
MOST_TRIED, FEWEST_TRIED = 10_000, 50
_EFFORT = 200_000_000
_LISTED = 1_000_000
_CONFIRMED = 20
_LARGEST_CONFLICT = 4


@dataclass(frozen=True)
class Found:
    params: dict[str, Label]
    change: Fraction | int
    verdicts: dict[str, Verdict]
    is_confirmed: bool = False  # it rests on a simulation, and held on fresh seeds


@dataclass
class Search:
    present: dict[str, Label | None]
    solutions: list[Found] = field(default_factory=list)
    closest: list[Found] = field(default_factory=list)
    conflicts: list[tuple[str, ...]] = field(default_factory=list)  # goals never met together
    tried: int = 0
    met: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    unconfirmed: int = 0
    is_exhaustive: bool = True
    sure_within: float = 0  # every design with less change than this was tried


def search(
    design: Design, opening: Opening, jobs: int, progress: Progress, budget: int | None
) -> Search:
    _check_there_is_something_to_do(design)
    try:
        space = Space(design)
        every = space.everything() if space.size <= _LISTED else None
    except DesignError as error:
        raise DesignError(
            design.source.locate(it, design.variant) for it in error.problems
        ) from None
    judge, found = (
        Judge(design, space.names),
        Search(dict(zip(space.names, space.present, strict=True))),
    )
    judge.threads = jobs
    effort = _effort(judge, space, every)
    budget = budget or max(FEWEST_TRIED, min(MOST_TRIED, int(_EFFORT / effort)))
    with Crew(jobs, seconds_before_help=0.3 * (effort * min(budget, space.size) < 1e6)) as crew:
        trying = Trying(opening, crew, progress, effort, budget)
        if every is not None and len(every) <= budget:
            trying.planned = len(every)
            trying.run(every, in_full=False)
        else:
            from balancebook.tune.exploring import Explorer  # SciPy's optimisers are slow to import

            found.sure_within = Explorer(space, trying, budget).explore()
            found.is_exhaustive = len(trying.marks) == (space.size if every is None else len(every))
        marks = trying.marks
        found.solutions = list(islice(_solutions(judge, space, marks, found), SHOWN))
        if not found.solutions:
            goals = len(design.goals)
            trying.run(
                [it for it, mark in marks.items() if 0 < len(mark.shortfalls) < goals], again=True
            )
    found.tried = sum(mark.is_allowed for mark in marks.values())
    found.met = sum(mark.passes for mark in marks.values())
    found.faults.update(mark.fault for mark in marks.values() if mark.fault)
    if not found.solutions and (
        judged := {it: mark for it, mark in marks.items() if mark.is_judged}
    ):
        found.conflicts = _conflicts(
            list(design.goals), {frozenset(it.missed) for it in judged.values()}
        )
        missing = [it for it, mark in judged.items() if mark.missed]
        missing.sort(
            key=lambda it: (
                len(judged[it].missed),
                round(sum(judged[it].shortfalls.values()), 9),
                space.nearness(it),
            )
        )
        found.closest = [
            Found(space.params(it), space.change(it), judge.hearing(space.params(it)).verdicts())
            for it in missing[:3]
        ]
    return found


def _check_there_is_something_to_do(design: Design) -> None:
    problems = problems_of(design)
    if not problems and not (design.leeway and design.leeway.ranges):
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


def _effort(judge: Judge, space: Space, every: list[Candidate] | None) -> float:
    """Of the nearest valid candidate."""
    for candidate in islice(space.nearest_first(10_000) if every is None else every, 10):
        with suppress(DesignError):
            judge.hearing(space.params(candidate)).verdicts()
            break
    return judge.effort + 300


def _solutions(
    judge: Judge, space: Space, marks: dict[Candidate, Mark], found: Search
) -> Iterator[Found]:
    """Nearest first. One that is not valid after all, or that was lucky, loses its mark."""
    for candidate in sorted((it for it, mark in marks.items() if mark.passes), key=space.nearness):
        if found.unconfirmed >= _CONFIRMED:
            return
        try:
            hearing = judge.hearing(params := space.params(candidate))
            hearing.validate()
            verdicts = hearing.verdicts()
            if is_simulated := hearing.is_simulated(verdicts.values()):
                verdicts = judge.hearing(params, is_fresh=True).verdicts()
        except DesignError as error:
            marks[candidate] = Mark(fault=fault_in(error))
            continue
        if all(verdict.status == "met" for verdict in verdicts.values()):
            yield Found(params, space.change(candidate), verdicts, is_simulated)
        else:
            marks[candidate] = Mark({name: shortfall(it) for name, it in verdicts.items()})
            found.unconfirmed += 1


def _conflicts(goals: list[str], missed: set[frozenset[str]]) -> list[tuple[str, ...]]:
    """The smallest groups of goals of which every design misses at least one."""
    found: list[tuple[str, ...]] = []
    for size in range(1, min(_LARGEST_CONFLICT, len(goals)) + 1):
        for group in islice(combinations(goals, size), 5_000):
            is_new = not any(set(smaller) <= set(group) for smaller in found)
            if is_new and all(not it.isdisjoint(group) for it in missed):
                found.append(group)
    return found or [tuple(goals)] * (frozenset() not in missed)
