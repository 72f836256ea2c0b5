"""A study on one and on two Dask workers, and a projection to more from its jobs."""

import heapq
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from distributed import get_task_stream

from balancebook.study import json_output
from balancebook.study.games import study_games
from balancebook.study.run.cache import Cache
from balancebook.study.run.cluster import DaskCluster
from balancebook.study.run.runner import Runner
from benchmarks.timing import Result, duration, race, require_agreement

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))
from support.cluster import loopback_cluster  # noqa: E402

VARIANTS = 5
TRAINING = 0.15


def _study(folder: Path) -> Path:
    """The draft, for three player counts and with five variants."""
    text = (ROOT / "examples/draft.toml").read_text(encoding="utf-8").partition("[tune]")[0]
    text = text.replace('"2..5"', f'"2..4"\ntraining = {TRAINING}\nmethod = "simulate"')
    text += "".join(f"[variant.v{n}]\nparams.tempura_pair = {6 + n}\n" for n in range(VARIANTS))
    (folder / "designs").mkdir()
    (file := folder / "designs/draft.toml").write_text(text, encoding="utf-8")
    return file


@dataclass
class _Job:
    league: str
    name: str
    sent: float
    held: str | None  # the key of the job whose result it goes on from
    end: float = 0
    seconds: float = 0
    needs: list[str] = field(default_factory=list)
    delay: float = 0  # from the end of the last of those until it was sent


class _Recording(DaskCluster):
    def __init__(self, client: Any, address: str) -> None:
        super().__init__(client, address)
        self.jobs: dict[str, _Job] = {}

    def submit(self, name: str, function: Any, *arguments: Any, rank: int = 0) -> Any:
        future = super().submit(name, function, *arguments, rank=rank)
        league = arguments[1].key if arguments[1:] else future.key
        self.jobs[future.key] = _Job(
            league, name, time.time(), arguments[3].key if arguments[3:] else None
        )
        return future


def _with_dependencies(jobs: dict[str, _Job], started: float) -> None:
    """A job is taken to need all of its league's that had ended when it was sent.

    A variant waits for the design's learners, so it also needs any training that ended after those.
    """
    for job in jobs.values():
        ended = {key: it for key, it in jobs.items() if it.end <= job.sent}
        job.needs = [key for key, it in ended.items() if it.league == job.league]
        ready = max((jobs[key].end for key in job.needs), default=started)
        trainings = [key for key, it in ended.items() if it.name == "stored" and it.end > ready]
        job.needs += sorted(trainings, key=lambda key: jobs[key].end)[-1:]
        job.delay = job.sent - max((jobs[key].end for key in job.needs), default=started)
        job.needs += [job.held] if job.held else []


def projected(jobs: dict[str, _Job], workers: int) -> float:
    """The seconds that they take, if each goes to the first free worker once it is ready."""
    waiting = {key: set(it.needs) for key, it in jobs.items()}
    followers: dict[str, list[str]] = {key: [] for key in jobs}
    for key, needs in waiting.items():
        for it in needs:
            followers[it].append(key)
    ready = sorted((jobs[key].delay, key) for key, needs in waiting.items() if not needs)
    free = [0.0] * workers
    ends: dict[str, float] = {}
    while ready:
        at, key = heapq.heappop(ready)
        ends[key] = max(at, heapq.heappop(free)) + jobs[key].seconds
        heapq.heappush(free, ends[key])
        for it in followers[key]:
            waiting[it].discard(key)
            if not waiting[it]:
                heapq.heappush(
                    ready, (max(ends[one] for one in jobs[it].needs) + jobs[it].delay, it)
                )
    return max(ends.values())


def _checked(folder: Path, file: Path, workers: int) -> tuple[float, str, dict[str, _Job]]:
    with loopback_cluster(folder / f"cluster{workers}", workers) as own, own.client() as client:
        cluster = _Recording(client, own.address)
        runner = Runner(Cache(folder / f"cache{workers}"), cluster=cluster)
        with get_task_stream(client) as stream:
            started = time.time()
            (game,) = study_games([file], runner, pages=False)
            seconds = time.time() - started
    for task in (it for it in stream.data if it["key"] in cluster.jobs):
        job = cluster.jobs[task["key"]]
        (span,) = (it for it in task["startstops"] if it["action"] == "compute")
        job.end = span["stop"]
        job.seconds = span["stop"] - span["start"]
    _with_dependencies(cluster.jobs, started)
    return seconds, json.dumps(json_output.game_json(game, [])), cluster.jobs


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as temporary:
        file = _study(folder := Path(temporary))
        one, alone, jobs = _checked(folder, file, 1)
        two, shared, _ = _checked(folder, file, 2)
    require_agreement("the study", alone == shared)
    yield race(
        f"A study of {len(jobs):,} jobs, on two one-core workers", two, "one worker", one, 1.7
    )
    for workers in (2, 16, 64):
        seconds = projected(jobs, workers)
        ratio = f"{one / seconds:.1f}× as fast"
        yield Result(
            f"Projected for {workers} workers", duration(seconds), "the same", ratio, "none", True
        )
