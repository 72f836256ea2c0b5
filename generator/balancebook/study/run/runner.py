"""Get the report for each task: from the cache, or by running it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from pydantic import BaseModel

from balancebook import kinds
from balancebook.core import codec
from balancebook.core.errors import DesignError
from balancebook.core.inexact import Inexact
from balancebook.core.report import Report
from balancebook.kinds.kind import Context, Kind, Request, Spec
from balancebook.language.formula import Formula
from balancebook.language.objects import Piece, Pool
from balancebook.study.run.cache import Cache, digest
from balancebook.study.run.workers import WorkerPool

# What is being worked on, how much is done, and how much there is.
Progress = Callable[[str, float, int], None]
# What one task leaves in the cache: each key with its text.
CacheEntries = dict[str, str]


@dataclass(frozen=True)
class Task:
    label: str
    analysis_id: str
    spec: Spec
    request: Request
    inexact: Inexact | None = None
    draft: Report | None = None  # from the cache: its page, but for the kind's follow-up
    origin: Spec | None = None  # as in `Context`

    @property
    def kind(self) -> Kind:
        return kinds.find(self.spec.kind)

    @cached_property
    def _question(self) -> str:
        """A digest of all that its figures depend on."""
        own = self._digest_of(self.spec)
        origin = self._digest_of(self.origin) if self.origin else own
        return own if origin == own else digest(own, origin)

    def _digest_of(self, spec: Spec) -> str:
        fields = _named_fields(spec) if spec.READS_NAMED_FIELDS else None
        inputs = _resolved([spec, dict(spec.also_reads)], fields)
        return digest(self.analysis_id, codec.dumps([inputs, self.inexact]))

    def report(self, context: Context) -> Report:
        """`context` gives the workers and the like. Raises DesignError."""
        return self.kind.report(self.spec, self._own(context), self.draft)

    def page_draft(self, context: Context) -> Report:
        return self.kind.draft(self.spec, replace(self._own(context), request=Request(page=True)))

    def _own(self, context: Context) -> Context:
        return replace(
            context,
            analysis_id=self.analysis_id,
            request=self.request,
            inexact=self.inexact,
            origin=self.origin,
        )

    @property
    def draft_key(self) -> str:
        """For most kinds, the draft is the whole page."""
        return f"{self._question} draft" if self.kind.follow_up else self.cache_keys[-1]

    @cached_property
    def cache_keys(self) -> list[str]:
        """Its own cache key first, then those of fuller reports that would do as well."""
        if self.request.pilots or self.request.standings:
            part = "pilots" if self.request.pilots else "standings"
            return [f"{self._question} {part} {sorted(self.request.figures or ())}"]
        requests = [self.request, Request(page=self.request.page), Request(page=True)]
        keys = (
            f"{self._question} {request.page} {request.figures and sorted(request.figures)}"
            for request in requests
        )
        return list(dict.fromkeys(keys))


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
    cache: Cache, task: Task, workers: int, on_progress: Callable[[float], None]
) -> CacheEntries | DesignError:
    def stored(report: Report, context: Context) -> str:
        return codec.dumps(replace(report, effort=report.effort or sum(context.effort)))

    if task.request.page_later:
        context = Context(task.analysis_id, task.request, workers, on_progress, keep=cache.kept)
        # A fault that only the page has must not fail `check`. `build` will meet it and report it.
        with suppress(Exception):
            page = task.page_draft(context)
            return {
                task.draft_key: stored(page, context),
                task.cache_keys[0]: stored(_without_page(page), context),
            }
    context = Context(task.analysis_id, task.request, workers, on_progress, keep=cache.kept)
    try:
        return {task.cache_keys[0]: stored(task.report(context), context)}
    except DesignError as error:
        return DesignError(error.problems)


@dataclass
class Runner:
    cache: Cache
    jobs: int = 1
    progress: Progress = field(default=lambda label, done, total: None)
    computed: int = 0
    # Every report that it has given, by its task's label and then its cache key.
    given: dict[str, dict[str, Report]] = field(default_factory=dict)

    def run(self, tasks: Sequence[Task]) -> list[Report | DesignError]:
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
                waiting[task.cache_keys[0]] = self._with_draft(task)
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

    def _with_draft(self, task: Task) -> Task:
        if task.request.page and (text := self.cache.get(task.draft_key)) is not None:
            return replace(task, draft=codec.load_report(text))
        return task

    def _compute(self, waiting: dict[str, Task]) -> dict[str, Report | DesignError]:
        results: dict[str, Report | DesignError] = {}

        def on_progress(task: Task, share: float) -> None:
            self.progress(task.label, len(results) + share, len(waiting))

        def on_done(task: Task, outcome: CacheEntries | DesignError) -> None:
            own = task.cache_keys[0]
            if isinstance(outcome, DesignError):
                results[own] = outcome
            else:
                for key, text in outcome.items():
                    self.cache.put(key, text)
                results[own] = codec.load_report(outcome[own])
            on_progress(task, 0)

        with WorkerPool(self.jobs) as workers:
            workers.run_all(
                partial(_perform, self.cache), list(waiting.values()), on_progress, on_done
            )
        self.computed += sum(task.draft is None for task in waiting.values())
        return results
