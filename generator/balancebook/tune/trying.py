"""Try many candidates on all cores, each at most once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.study.design import Design, read_design
from balancebook.study.runner import Progress
from balancebook.study.source import Source
from balancebook.study.workers import Crew
from balancebook.tune.judge import Judge, shortfall
from balancebook.tune.space import Candidate, Space

_EFFORT_IN_A_CHUNK = 60_000


@dataclass(frozen=True)
class Mark:
    """How one candidate did. A goal is left out if it was not judged, once another was missed."""

    shortfalls: dict[str, float] = field(default_factory=dict)
    fault: str = ""  # why it is not a valid design
    is_allowed: bool = True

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
class Opening:
    """How another process can read the same design."""

    source: Source
    variant: str | None
    settings: Mapping[str, Any]


class Examiner:
    def __init__(self, design: Design) -> None:
        self.space = Space(design)
        self.judge = Judge(design, self.space.names)
        # Goals that need no analysis go first: a miss there saves the most.
        self._goals = sorted(
            design.goals,
            key=lambda name: any(it.references for it in design.goals[name].expressions),
        )

    def mark(self, candidate: Candidate, in_full: bool) -> Mark:
        shortfalls = {}
        try:
            hearing = self.judge.hearing(self.space.params(candidate))
            if not hearing.keeps(self.space.slow_conditions):
                return Mark(is_allowed=False)
            for name in self._goals:
                shortfalls[name] = shortfall(hearing.verdict(name, described=False))
                if shortfalls[name] and not in_full:
                    break
        except DesignError as error:
            return Mark(fault=fault_in(error))
        return Mark(shortfalls)


def fault_in(error: DesignError) -> str:
    return error.problems[0].message if error.problems else "it is not a valid design"


_examiners: list[tuple[Opening, Examiner]] = []  # this process's


def _mark_chunk(
    task: tuple[Opening, list[Candidate], bool], threads: int, _: Callable[[float], None]
) -> list[Mark]:
    opening, candidates, in_full = task
    if not _examiners or _examiners[0][0] != opening:
        _examiners[:] = [
            (opening, Examiner(read_design(opening.source, opening.variant, opening.settings)))
        ]
    examiner = _examiners[0][1]
    examiner.judge.threads = threads
    return [examiner.mark(candidate, in_full) for candidate in candidates]


@dataclass
class Trying:
    opening: Opening
    crew: Crew
    progress: Progress
    effort: float  # of one candidate
    planned: int = 1
    marks: dict[Candidate, Mark] = field(default_factory=dict)

    def run(
        self, candidates: Iterable[Candidate], in_full: bool = True, again: bool = False
    ) -> None:
        new = [it for it in dict.fromkeys(candidates) if again or it not in self.marks]
        size = max(1, min(int(_EFFORT_IN_A_CHUNK / self.effort), -(-len(new) // self.crew.jobs)))
        chunks = [
            (self.opening, new[start : start + size], in_full) for start in range(0, len(new), size)
        ]
        found: dict[Candidate, Mark] = {}
        before = 0 if again else len(self.marks)

        def on_progress(*_: object) -> None:
            self.progress(
                "Trying designs", before + len(found), max(self.planned, before + len(new))
            )

        def on_done(task: tuple[Opening, list[Candidate], bool], marks: list[Mark]) -> None:
            found.update(zip(task[1], marks, strict=True))
            on_progress()

        self.crew.share_out(_mark_chunk, chunks, on_progress, on_done)
        self.marks |= {candidate: found[candidate] for candidate in new}
