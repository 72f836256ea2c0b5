"""Score many candidates on all cores, each at most once."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from balancebook.core.errors import DesignError
from balancebook.language.objects import NoValue
from balancebook.study.files.source import DesignFile
from balancebook.study.load.design import Design, read_design
from balancebook.study.run.progress import time_left
from balancebook.study.run.runner import Runner
from balancebook.study.run.workers import ThreadPool, WorkerPool
from balancebook.tune.evaluation import CandidateEvaluator, Evaluation, shortfall
from balancebook.tune.margins import Margins, of_a_goal, of_conditions
from balancebook.tune.space import Candidate, SearchSpace

_EFFORT_IN_A_CHUNK = 60_000

Detail = Literal["first miss", "every goal", "margins"]


@dataclass(frozen=True)
class CandidateScore:
    """How one candidate did. Scoring may stop at the first missed goal, and leave out the rest."""

    shortfalls: dict[str, float] = field(default_factory=dict)
    fault: str = ""  # why it is not a valid design
    is_allowed: bool = True
    margins: Margins | None = None  # if they were asked for

    @property
    def missed(self) -> list[str]:
        return [name for name, gap in self.shortfalls.items() if gap]

    @property
    def is_judged(self) -> bool:
        return self.is_allowed and not self.fault

    @property
    def passes(self) -> bool:
        return self.is_judged and not self.missed


@dataclass(frozen=True)
class DesignHandle:
    """How another process can read the same design."""

    source: DesignFile
    variant: str | None
    settings: Mapping[str, Any]


class Scorer:
    def __init__(self, design: Design, runner: Runner) -> None:
        self.space = SearchSpace(design)
        self.evaluator = CandidateEvaluator(design, runner)
        # Goals that need no analysis go first: a miss there saves the most.
        self._goals = sorted(
            design.goals,
            key=lambda name: any(it.references for it in design.goals[name].expressions),
        )

    def score(self, candidate: Candidate, detail: Detail) -> CandidateScore:
        shortfalls = {}
        try:
            evaluation = self.evaluator.evaluation(self.space.params(candidate))
            if detail == "margins":
                return self._with_margins(evaluation)
            if not evaluation.keeps(self.space.slow_conditions):
                return CandidateScore(is_allowed=False)
            for name in self._goals:
                shortfalls[name] = shortfall(evaluation.verdict(name, described=False))
                if shortfalls[name] and detail == "first miss":
                    break
        except DesignError as error:
            return CandidateScore(fault=fault_in(error))
        return CandidateScore(shortfalls)

    def _with_margins(self, evaluation: Evaluation) -> CandidateScore:
        """The goals are judged even if `keep` fails, since no single step may keep a total."""
        shortfalls = {}
        margins = of_conditions(self.space.conditions, evaluation.scope)
        for name in self._goals:
            verdict = evaluation.verdict(name, described=False)
            shortfalls[name] = shortfall(verdict)
            margins |= of_a_goal(verdict, evaluation.figure_evaluator)
        try:
            is_allowed = evaluation.keeps(self.space.conditions)
        except NoValue:
            is_allowed = False
        return CandidateScore(shortfalls, is_allowed=is_allowed, margins=margins)


def fault_in(error: DesignError) -> str:
    return error.problems[0].message if error.problems else "it is not a valid design"


# Each thread of each process keeps its latest scorer, with the handle that it is for.
_latest = threading.local()


def _score_chunk(
    runner: Runner,
    task: tuple[DesignHandle, list[Candidate], Detail],
    threads: int,
    _: Callable[[float], None],
) -> list[CandidateScore]:
    handle, candidates, detail = task
    if getattr(_latest, "key", None) != (key := (handle, runner.pace, runner.cluster)):
        design = read_design(handle.source, handle.variant, handle.settings)
        _latest.key = key
        _latest.scorer = Scorer(design, runner)
    scorer: Scorer = _latest.scorer
    scorer.evaluator.threads = threads
    return [scorer.score(candidate, detail) for candidate in candidates]


@dataclass
class ParallelScorer:
    handle: DesignHandle
    workers: WorkerPool | ThreadPool
    runner: Runner
    effort: float  # of one candidate
    planned: int = 1
    scores: dict[Candidate, CandidateScore] = field(default_factory=dict)

    def run(
        self, candidates: Iterable[Candidate], detail: Detail = "every goal", again: bool = False
    ) -> None:
        new = [it for it in dict.fromkeys(candidates) if again or it not in self.scores]
        size = max(
            1, min(int(_EFFORT_IN_A_CHUNK / self.effort), math.ceil(len(new) / self.workers.jobs))
        )
        chunks = [
            (self.handle, new[start : start + size], detail) for start in range(0, len(new), size)
        ]
        found: dict[Candidate, CandidateScore] = {}
        started = time.monotonic()
        before = 0 if again else len(self.scores)

        def on_progress(*_: object) -> None:
            done = before + len(found)
            total = max(self.planned, before + len(new))
            label = "Trying designs"
            if found:
                label += f": {time_left((time.monotonic() - started) / len(found) * (total - done))} at most"
            self.runner.progress(label, done, total)

        def on_done(
            task: tuple[DesignHandle, list[Candidate], Detail], scores: list[CandidateScore]
        ) -> None:
            found.update(zip(task[1], scores, strict=True))
            on_progress()

        own = self.runner
        cluster = own.cluster if isinstance(self.workers, ThreadPool) else None
        quiet = Runner(own.cache, pace=own.pace, cluster=cluster)
        self.workers.run_all(partial(_score_chunk, quiet), chunks, on_progress, on_done)
        self.scores |= {candidate: found[candidate] for candidate in new}
