"""Get the report for each task: from the cache, or by running it."""

import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from balancebook import kinds
from balancebook.core import codec
from balancebook.core.errors import DesignError
from balancebook.core.inexact import Inexact
from balancebook.core.report import Report
from balancebook.core.threads import map_on_threads
from balancebook.engines.cluster import MOST_WAITING, Cluster
from balancebook.kinds.kind import DRAFT, Context, Kind, Request, Spec
from balancebook.language.formula import Formula
from balancebook.language.objects import Piece, Pool
from balancebook.study.files.project import Project
from balancebook.study.run.cache import Cache, digest
from balancebook.study.run.progress import Forecast, Progress, unheard
from balancebook.study.run.workers import ThreadPool, WorkerPool, available_cores

# `serve` shows two more on the way. "figures" leaves out the mends, the sliders and each kind's
# follow-up. "preview" is a draft that leaves out the variants too.
Pace = Literal["full", "draft", "figures", "preview"]
# What one task leaves in the cache: each key with its text.
CacheEntries = dict[str, str]
T = TypeVar("T")
# The seconds to expect of a task that has not run before.
_SECONDS_TO_LEARN = 60
_SECONDS_FOR_A_SLOW_KIND = 10
_SECONDS_FOR_ANY_OTHER = 0.05


@dataclass(frozen=True)
class Task:
    label: str
    analysis_id: str
    spec: Spec
    request: Request
    inexact: Inexact | None = None
    outline: Report | None = None  # from the cache: its page, but for the kind's follow-up
    origins: tuple[Spec, ...] = ()  # as in `Context`
    is_draft: bool = False

    @property
    def kind(self) -> Kind:
        return kinds.find(self.spec.kind)

    @cached_property
    def _question(self) -> str:
        """A digest of all that its figures depend on."""
        own, *others = dict.fromkeys(map(self._digest_of, (self.spec, *self.origins)))
        return digest(own, *others) if others else own

    def _digest_of(self, spec: Spec) -> str:
        fields = _named_fields(spec) if spec.READS_NAMED_FIELDS else None
        inputs = _resolved([spec, dict(spec.also_reads)], fields)
        return digest(self.analysis_id, codec.dumps([inputs, self.inexact, self.is_draft]))

    def drafted(self) -> "Task":
        if (spec := self.spec.drafted()) is self.spec:
            return self
        origins = tuple(it.drafted() for it in self.origins)
        return replace(self, spec=spec, origins=origins, is_draft=True)

    @property
    def timing_key(self) -> str:
        return f"seconds {self.label} {self.is_draft} {self.request.page} {self.request.figures is None}"

    def report(self, context: Context) -> Report:
        """`context` gives the workers and the like. Raises DesignError."""
        if context.cluster and not self.spec.splits_into_jobs:
            sent = context.cluster.submit(self.kind.name, _report_on_a_worker, pickle.dumps(self))
            report, effort = context.cluster.result(sent)
            context.effort.extend(effort)
            return codec.load_report(report)
        own = replace(
            context,
            analysis_id=self.analysis_id,
            request=self.request,
            inexact=self.inexact,
            origins=self.origins,
        )
        return self.kind.report(self.spec, own, self.outline)

    @property
    def for_the_outline(self) -> "Task":
        """For most kinds, the outline is the whole page."""
        request = Request(page=True, stops_at_the_outline=bool(self.kind.follow_up))
        return replace(self, request=request)

    @property
    def outline_key(self) -> str:
        return f"{self._question} outline" if self.kind.follow_up else self.cache_keys[-1]

    @cached_property
    def cache_keys(self) -> list[str]:
        """Its own cache key first, then those of fuller reports that would do as well."""
        if self.request.pilots or self.request.standings:
            part = "pilots" if self.request.pilots else "standings"
            return [f"{self._question} {part} {sorted(self.request.figures or ())}"]
        if self.request.stops_at_the_outline:
            return [self.outline_key]
        requests = [self.request, Request(page=self.request.page), Request(page=True)]
        keys = (
            f"{self._question} {request.page} {request.figures and sorted(request.figures)}"
            for request in requests
        )
        return list(dict.fromkeys(keys))


def _report_on_a_worker(pickled: bytes) -> tuple[str, list[float]]:
    task: Task = pickle.loads(pickled)
    context = Context(task.analysis_id, task.request)
    return codec.dumps(task.report(context)), context.effort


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


def _without_page(report: Report) -> Report:
    """Most of a page's report is pictures, which `check` need not read."""
    return replace(report, exhibits=(), sections=())


def _perform(
    cache: Cache,
    cluster: Cluster | None,
    task: Task,
    workers: int,
    on_progress: Callable[[float], None],
) -> CacheEntries | DesignError:
    started = time.monotonic()

    def new_context() -> Context:
        return Context(
            task.analysis_id, task.request, workers, on_progress, keep=cache.kept, cluster=cluster
        )

    def stored(report: Report, context: Context) -> str:
        return codec.dumps(replace(report, effort=report.effort or sum(context.effort)))

    entries = {}
    if task.request.page_later:
        context = new_context()
        # A fault that only the page has must not fail `check`. `build` will meet it and report it.
        with suppress(Exception):
            page = task.for_the_outline.report(context)
            entries[task.outline_key] = stored(page, context)
            entries[task.cache_keys[0]] = stored(_without_page(page), context)
    if not entries:
        context = new_context()
        try:
            entries[task.cache_keys[0]] = stored(task.report(context), context)
        except DesignError as error:
            return DesignError(error.problems)
    if (seconds := time.monotonic() - started) > 1:
        entries[task.timing_key] = str(seconds)
    return entries


@dataclass
class Runner:
    cache: Cache
    jobs: int = 1
    progress: Progress = field(default=unheard)
    pace: Pace = "full"
    cluster: Cluster | None = None
    computed: int = 0
    # Every report that it has given, by its task's label and then its cache key.
    given: dict[str, dict[str, Report]] = field(default_factory=dict)

    @property
    def is_draft(self) -> bool:
        return self.pace in ("draft", "preview")

    @property
    def is_brief(self) -> bool:
        return self.pace in ("figures", "preview")

    def paced(self, task: Task) -> Task:
        if self.is_brief and task.request.page and task.kind.follow_up:
            task = replace(task, request=replace(task.request, stops_at_the_outline=True))
        return task.drafted() if self.is_draft else task

    def each(self, work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        """For work that runs tasks of its own. A cluster has room for all of it at once."""
        return map_on_threads(work, items, MOST_WAITING if self.cluster else 1)

    def run(self, tasks: Sequence[Task]) -> list[Report | DesignError]:
        tasks = list(map(self.paced, tasks))
        results: dict[str, Report | DesignError] = {}
        waiting: dict[str, Task] = {}
        # The fullest requests go first, so that a variant which changes nothing shares their reports.
        for task in sorted(tasks, key=lambda it: (len(it.cache_keys), not it.request.page_later)):
            if any(key in results or key in waiting for key in task.cache_keys):
                continue
            for key in task.cache_keys:
                if (text := self.cache.get(key)) is not None:
                    results[key] = report = codec.load_report(text)
                    if (report.exhibits or report.sections) and not task.request.page:
                        self.cache.put(task.cache_keys[0], codec.dumps(_without_page(report)))
                    break
            else:
                waiting[task.cache_keys[0]] = self._with_outline(task)
        # Kinds that compile go first. Otherwise the order is kept, with an analysis's tasks together.
        places: dict[str, tuple[bool, int]] = {}
        for task in tasks:
            places.setdefault(task.label, (not task.kind.is_slow_to_start, len(places)))
        results.update(
            self._compute(dict(sorted(waiting.items(), key=lambda it: places[it[1].label])))
        )
        found = [next(results[key] for key in task.cache_keys if key in results) for task in tasks]
        for task, result in zip(tasks, found, strict=True):
            if isinstance(result, Report):
                self.given.setdefault(task.label, {})[task.cache_keys[0]] = result
        return found

    def _with_outline(self, task: Task) -> Task:
        if task.request.page and (text := self.cache.get(task.outline_key)) is not None:
            return replace(task, outline=codec.load_report(text))
        return task

    def _seconds_for(self, task: Task) -> float:
        if known := self.cache.get(task.timing_key):
            return float(known)
        if task.spec.splits_into_jobs:
            return _SECONDS_TO_LEARN * (float(DRAFT) if task.is_draft else 1)
        return _SECONDS_FOR_A_SLOW_KIND if task.kind.is_slow_to_start else _SECONDS_FOR_ANY_OTHER

    def _compute(self, waiting: dict[str, Task]) -> dict[str, Report | DesignError]:
        results: dict[str, Report | DesignError] = {}
        if not waiting:
            return results
        alike = {it.timing_key: it for it in waiting.values()}
        seconds = {key: self._seconds_for(it) for key, it in alike.items()}
        expected = {key: (it.label, seconds[it.timing_key]) for key, it in waiting.items()}
        forecast = Forecast(self.progress, expected)

        def on_done(task: Task, outcome: CacheEntries | DesignError) -> None:
            own = task.cache_keys[0]
            if isinstance(outcome, DesignError):
                results[own] = outcome
            else:
                for key, text in outcome.items():
                    self.cache.put(key, text)
                results[own] = codec.load_report(outcome[own])
            forecast.finish(own)

        workers = ThreadPool() if self.cluster else WorkerPool(self.jobs)
        with forecast, workers:
            workers.run_all(
                partial(_perform, self.cache, self.cluster),
                list(waiting.values()),
                lambda task, share: forecast.start(task.cache_keys[0]),
                on_done,
            )
        self.computed += sum(task.outline is None for task in waiting.values())
        return results


@contextmanager
def runner_for(project: Project, jobs: int | None, address: str | None) -> Iterator[Runner]:
    """With an address, its work goes to that cluster."""
    runner = Runner(Cache.of(project), jobs or available_cores())
    if not address:
        yield runner
        return
    from balancebook.study.run.cluster import connected  # Dask is slow to import

    with connected(address) as runner.cluster:
        yield runner
