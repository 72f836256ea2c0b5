"""Keep the served handbook up with the designs: every page at once, then drafts, then full figures."""

import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem
from balancebook.handbook.serving.lanes import Delivery, Lane, Order
from balancebook.handbook.serving.server import Status
from balancebook.handbook.serving.sources import Fingerprint, Stamps, fingerprint, stamps_of
from balancebook.handbook.site.build import Built, build_handbook, writer_for
from balancebook.handbook.site.chapters import Chapter, ChapterWriter
from balancebook.study.files.project import Project, problems_in
from balancebook.study.run.runner import Pace, Runner
from balancebook.study.run.warm_up import slow_kinds

_PACES = {
    "preview": "a first draft",
    "draft": "a draft",
    "figures": "the full figures",
    "full": "the whole page",
}
_SLOW = 15  # seconds, after which any game gets a preview next time


@dataclass
class _Game:
    fingerprint: Fingerprint | None = None
    edition: int = 0
    chapter: Chapter | None = None  # the last good one
    problems: tuple[Problem, ...] = ()
    paces: list[Pace] = field(default_factory=list)  # at which its chapter is still to be written
    is_slow: bool = False
    trained_on: object = None  # the substance of its last chapter that was no preview
    since: float = 0  # when it was edited, or its order was given
    read: set[Path] = field(default_factory=set)

    @property
    def is_stale(self) -> bool:
        return bool(self.paces)


class LiveHandbook:
    def __init__(
        self,
        project: Project,
        named: Sequence[Path],
        design_files: Callable[[], list[Path]],
        runner: Runner,
        cluster: str | None,
        on_built: Callable[[Built, int], None],
        on_mistakes: Callable[[Sequence[Problem]], None],
    ) -> None:
        """`runner` gives the cache, the cores and the final pace. `on_built` is told how many results were computed."""
        self.status = Status()
        self._project = project
        self._design_files = design_files
        self._runner = runner
        self._on_built = on_built
        self._on_mistakes = on_mistakes
        # Full figures wait their turn in the slow lane, so that an edit is never held up by them.
        self._quick = Lane(project, runner.jobs, cluster, yields=False)
        self._slow = Lane(project, runner.jobs, cluster, yields=True)
        self._games: dict[Path, _Game] = {}
        self._watched = set(named)
        self._stamps: Stamps | None = None
        self._general: tuple[Problem, ...] = ()  # those of no one game
        self._is_outdated = False
        self._computed = self._drawn = 0

    def close(self) -> None:
        self._quick.stop()
        self._slow.stop()

    def step(self) -> None:
        """Take in edits and deliveries, give out orders, and write the site if it has changed."""
        if (stamps := stamps_of(self._project, self._watched)) != self._stamps:
            self._stamps = stamps
            self._attempt(lambda: self._notice_edits(stamps))
        for lane in (self._quick, self._slow):
            if delivery := lane.delivery():
                self._take(delivery)
        self._give_orders()
        self.status.working = self._work_in_words()
        if self._is_outdated:
            self._is_outdated = False
            self._attempt(self._write)
        problems = [*self._general, *(it for game in self._games.values() for it in game.problems)]
        self._watched |= {
            Path(it).absolute() for one in problems for it in (one.file, one.missing) if it
        }
        if (mistakes := list(map(str, problems))) != self.status.mistakes:
            self.status.mistakes = mistakes
            self._on_mistakes(problems)

    def _attempt(self, work: Callable[[], None]) -> None:
        try:
            work()
            self._general = ()
        except (DesignError, OSError) as error:
            self._general = problems_in(error)
        except Exception as error:  # the next edit may get round a fault of ours
            traceback.print_exc()
            self._general = (
                Problem(f"Balancebook itself failed: {error!r}", "please report this"),
            )

    def _notice_edits(self, stamps: Stamps) -> None:
        self._games = {it: self._games.get(it) or _Game() for it in self._design_files()}
        writer, _ = writer_for(self._project, self._runner)
        edited = set()
        reworded = set()
        for file, game in self._games.items():
            now = fingerprint(self._project, file, stamps, game.read)
            if game.fingerprint and game.fingerprint.whole == now.whole and not game.problems:
                continue
            edited.add(file)
            if game.fingerprint and game.fingerprint.substance == now.substance:
                reworded.add(file)
            game.fingerprint = now
            game.edition += 1
            game.is_slow = game.is_slow or bool(slow_kinds(file))
            game.paces = self._paces_for(game.is_slow, now.substance != game.trained_on)
            game.since = time.monotonic()
            if kept := writer.kept(file):
                self._take(Delivery(Order(file, self._runner.pace, game.edition), kept))
        # Learners that are being trained will still do for a game that was only reworded.
        for lane, stale in ((self._quick, edited), (self._slow, edited - reworded)):
            if lane.order and (lane.order.file in stale or lane.order.file not in self._games):
                lane.stop()
        # An edited game keeps its page until the new one comes, so there is nothing to write yet.
        self._is_outdated |= not edited or not all(self._games[it].chapter for it in edited)

    def _paces_for(self, is_slow: bool, needs_training: bool) -> list[Pace]:
        """Mends can take far longer than the figures, so they must not hold those up."""
        early: list[Pace] = ["preview"] if needs_training else []
        early += [] if self._runner.is_draft else ["figures"]
        return [*(early if is_slow else []), self._runner.pace]

    def _take(self, delivery: Delivery) -> None:
        game = self._games[delivery.order.file]
        self._computed += delivery.computed
        self._drawn += delivery.drawn
        if delivery.order.edition != game.edition:
            return
        game.problems = delivery.problems
        game.paces = (
            [] if delivery.problems else game.paces[game.paces.index(delivery.order.pace) + 1 :]
        )
        if delivery.chapter:
            assert game.fingerprint
            game.chapter = delivery.chapter
            game.read = {Path(it).absolute() for it in delivery.chapter.data_files}
            self._watched |= game.read
            if delivery.order.pace != "preview":
                game.trained_on = game.fingerprint.substance
                game.is_slow |= time.monotonic() - game.since > _SLOW
        self._is_outdated |= bool(delivery.chapter) or not game.chapter

    def _waiting(self) -> list[Path]:
        """Quick games come first, then those with most still to come, and then the latest edit."""
        ordered = {
            (it.order.file, it.order.edition) for it in (self._quick, self._slow) if it.order
        }
        stale = [
            file
            for file, it in self._games.items()
            if it.is_stale and (file, it.edition) not in ordered
        ]
        return sorted(
            stale,
            key=lambda it: (
                self._games[it].is_slow,
                -len(self._games[it].paces),
                -round(self._games[it].since),
            ),
        )

    def _give_orders(self) -> None:
        for file in self._waiting():
            game = self._games[file]
            assert game.fingerprint
            pace = game.paces[0]
            is_trained = game.fingerprint.substance == game.trained_on
            is_quick = not game.is_slow or pace == "preview" or (pace == "figures" and is_trained)
            lane = self._quick if is_quick else self._slow
            # Mends give way to figures. What they had finished is in the cache.
            if lane is self._slow and lane.order and (lane.order.pace, pace) == ("full", "figures"):
                lane.stop()
            if not lane.order:
                game.since = time.monotonic()
                lane.give(Order(file, pace, game.edition))
        self._quick.start()

    def _work_in_words(self) -> str:
        said = []
        for lane in (self._quick, self._slow):
            if lane.order:
                what = _PACES[lane.order.pace]
                said.append(f"{lane.progress or f'Reading {lane.order.file.stem}'} ({what}).")
        if waiting := self._waiting():
            said.append(f"Next: {words.series([it.stem for it in waiting], most=4)}.")
        return " ".join(said)

    def _write(self) -> None:
        shown = {file: it for file, it in self._games.items() if it.chapter or it.is_stale}
        if not shown:
            return

        def chapters(writer: ChapterWriter) -> list[Chapter]:
            return [it.chapter or writer.placeholder(file) for file, it in shown.items()]

        try:
            built = build_handbook(self._project, chapters, self._runner, offline=False)
        except DesignError:
            if all(it.chapter for it in shown.values()):
                raise
            return  # one of the designer's pages may link to a page that is still to come
        self.status.build = uuid4().hex
        if not any(it.is_stale for it in self._games.values()):
            self._on_built(replace(built, drawn=built.drawn + self._drawn), self._computed)
            self._computed = self._drawn = 0
