"""The two sides of a diff: files, the working tree, or a commit. The same code computes both."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from balancebook.core.errors import DesignError, Problem, refuse
from balancebook.diff.git import Git
from balancebook.diff.public import public_record
from balancebook.diff.records import GameRecord, record_of
from balancebook.study.files.project import DATA_SUFFIXES, DESIGNS, Project, designs_under, shown
from balancebook.study.games import Game, study_games
from balancebook.study.public.quotes import Censor
from balancebook.study.run.runner import Runner


@dataclass(frozen=True)
class Side:
    name: str
    games: list[GameRecord]


@dataclass(frozen=True)
class Recorder:
    runner: Runner
    is_public: bool  # the diff will be posted

    def record(self, game: Game) -> GameRecord:
        return public_record(game) if self.is_public else record_of(game)

    def in_words(self, problem: Problem) -> str:
        return str(Censor().error(problem) if self.is_public else problem)


def sides(
    project: Project, base: str | None, head: str | None, recorder: Recorder, target: str = ""
) -> tuple[Side, Side]:
    """An invalid game in the base is recorded as failed. One in the head raises DesignError."""
    if base and Path(base).is_file():
        if not head or not Path(head).is_file():
            raise refuse(f"`{base}` is a file", "name a second file to compare it with")
        (after,) = _records([Path(head)], recorder, forgive=False)
        (before,) = _records([Path(base)], recorder, forgive=True)
        return Side(base, [replace(before, id=after.id)]), Side(head, [after])
    git = Git(project.root)
    git.require_repository()
    commit = git.named_commit(base) if base else git.merge_base(target)
    if head:
        new = Side(head, _at_commit(git, git.named_commit(head), head, recorder, forgive=False))
    else:
        files = designs_under(project.root / DESIGNS, or_none=True)
        new = Side("the working tree", _records(files, recorder, forgive=False))
    name = base or commit[:8] or "nothing committed"
    return Side(name, _at_commit(git, commit, name, recorder, forgive=True) if commit else []), new


def _at_commit(
    git: Git, commit: str, name: str, recorder: Recorder, forgive: bool
) -> list[GameRecord]:
    tree = f"{commit}:{git.ask('rev-parse', '--show-prefix')}"
    if not git.ask("rev-parse", "--verify", "--quiet", tree):
        return []
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        lacking = git.copy_out(
            tree, root, lambda path: path.suffix.lower() in (".toml", *DATA_SUFFIXES)
        )
        files = designs_under(root / DESIGNS, or_none=True)
        records = _records(
            files, recorder, forgive or bool(lacking), (f"{shown(root)}/", f"{name}:")
        )
    # A file that git could not give must not pass for a game that was broken, or was not there.
    has_failed = any(it.problems for it in records)
    for path in (it.relative_to(root) for it in lacking):
        if has_failed or (path.parts[0] == DESIGNS and path.suffix.lower() not in DATA_SUFFIXES):
            hint = "run `git submodule update --init --recursive`, or `git lfs fetch --all`"
            raise refuse(f"git has no contents for `{path.as_posix()}` in {name}", hint)
    return records


def _records(
    files: list[Path], recorder: Recorder, forgive: bool, renaming: tuple[str, str] = ("", "")
) -> list[GameRecord]:
    def renamed(problems: Iterable[Problem]) -> list[Problem]:
        return [
            replace(p, file=p.file.replace(*renaming), message=p.message.replace(*renaming))
            for p in problems
        ]

    try:
        games = study_games(files, recorder.runner, pages=False)
        return [recorder.record(replace(it, warnings=tuple(renamed(it.warnings)))) for it in games]
    except DesignError as error:
        if not forgive:
            raise DesignError(renamed(error.problems)) from None
        if len(files) > 1:
            return [
                record for file in files for record in _records([file], recorder, True, renaming)
            ]
        game = Project.holding(files[0]).game_id(files[0])
        return [
            GameRecord(game, game, problems=tuple(map(recorder.in_words, renamed(error.problems))))
        ]
