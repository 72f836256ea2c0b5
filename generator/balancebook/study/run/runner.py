"""Get the report for each task: from the cache, or by running it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from balancebook import kinds
from balancebook.core import codec
from balancebook.core.errors import DesignError
from balancebook.core.inexact import Inexact
from balancebook.core.report import Report
from balancebook.kinds.kind import Context, Request, Spec
from balancebook.language.formula import Formula
from balancebook.language.objects import Piece, Pool
from balancebook.study.run.cache import Cache, digest
from balancebook.study.run.workers import WorkerPool

# What is being worked on, how much is done, and how much there is.
Progress = Callable[[str, float, int], None]


@dataclass(frozen=True)
class Task:
    label: str
    analysis_id: str
    spec: Spec
    request: Request
    inexact: Inexact | None = None

    @cached_property
    def _question(self) -> str:
        spec = self.spec
        fields = _named_fields(spec) if spec.READS_NAMED_FIELDS else None
        inputs = _resolved([spec, dict(spec.also_reads)], fields)
        return digest(self.analysis_id, codec.dumps([inputs, self.inexact]))

    def report(self, context: Context) -> Report:
        """`context` gives the workers and the like. Raises DesignError."""
        context = replace(
            context, analysis_id=self.analysis_id, request=self.request, inexact=self.inexact
        )
        return kinds.find(self.spec.kind).report(self.spec, context)

    @cached_property
    def cache_keys(self) -> list[str]:
        """Its own cache key first, then those of fuller reports that would do as well."""
        if self.request.pilots:
            return [f"{self._question} pilots {sorted(self.request.figures or ())}"]
        requests = [self.request, Request(page=self.request.page), Request(page=True)]
        return [
            f"{self._question} {request.page} {request.figures and sorted(request.figures)}"
            for request in dict.fromkeys(requests)
        ]


def _named_fields(spec: Spec) -> set[str]:
    values = (it.values() if isinstance(it, dict) else [it] for _, it in spec)
    return {name for each in values for it in each if isinstance(it, Formula) for name in it.fields}


def _resolved(obj: Any, fields: set[str] | None) -> Any:
    """With `fields`, a piece counts only for those, so an edit to another column keeps the key."""
    if isinstance(obj, BaseModel):
        keys = (name for name, key in type(obj).model_fields.items() if not key.exclude)
        return {name: _resolved(getattr(obj, name), fields) for name in keys}
    if isinstance(obj, Formula):
        return [obj.source, obj.tree, _resolved(obj.outer, fields)]
    if isinstance(obj, Pool):
        return {"pool": obj.remembered(digest, lambda: digest(codec.dumps(obj)))}
    if isinstance(obj, Piece) and fields is not None:
        return {"piece": obj.seen_through(fields)}
    if isinstance(obj, dict):
        return {key: _resolved(item, fields) for key, item in obj.items()}
    return [_resolved(item, fields) for item in obj] if isinstance(obj, tuple | list) else obj


def _perform(task: Task, workers: int, on_progress: Callable[[float], None]) -> str | DesignError:
    try:
        return codec.dumps(
            task.report(Context(task.analysis_id, task.request, workers, on_progress))
        )
    except DesignError as error:
        return DesignError(error.problems)


@dataclass
class Runner:
    cache: Cache
    jobs: int = 1
    progress: Progress = field(default=lambda label, done, total: None)
    computed: int = 0

    def run(self, tasks: Sequence[Task]) -> list[Report | DesignError]:
        results: dict[str, Report | DesignError] = {}
        waiting: dict[str, Task] = {}
        # The fullest requests go first, so that a variant which changes nothing shares their reports.
        for task in sorted(tasks, key=lambda task: len(task.cache_keys)):
            if any(key in results or key in waiting for key in task.cache_keys):
                continue
            for key in task.cache_keys:
                if (text := self.cache.get(key)) is not None:
                    results[key] = report = codec.load_report(text)
                    if (report.exhibits or report.sections) and not task.request.page:
                        # Most of a page's report is pictures, which need not be read again.
                        lean = replace(report, exhibits=(), sections=())
                        self.cache.put(task.cache_keys[0], codec.dumps(lean))
                    break
            else:
                waiting[task.cache_keys[0]] = task
        # Kinds that compile go first. Otherwise the order is kept, with an analysis's tasks together.
        places: dict[str, tuple[bool, int]] = {}
        for task in tasks:
            places.setdefault(
                task.label, (not kinds.find(task.spec.kind).is_slow_to_start, len(places))
            )
        results.update(
            self._compute(dict(sorted(waiting.items(), key=lambda it: places[it[1].label])))
        )
        return [next(results[key] for key in task.cache_keys if key in results) for task in tasks]

    def _compute(self, waiting: dict[str, Task]) -> dict[str, Report | DesignError]:
        results: dict[str, Report | DesignError] = {}

        def on_progress(task: Task, share: float) -> None:
            self.progress(task.label, len(results) + share, len(waiting))

        def on_done(task: Task, outcome: str | DesignError) -> None:
            key = task.cache_keys[0]
            if isinstance(outcome, str):
                self.cache.put(key, outcome)
            results[key] = codec.load_report(outcome) if isinstance(outcome, str) else outcome
            on_progress(task, 0)

        with WorkerPool(self.jobs) as workers:
            workers.run_all(_perform, list(waiting.values()), on_progress, on_done)
        self.computed += len(waiting)
        return results
