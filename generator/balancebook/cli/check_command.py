"""The `check` command."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import typer

from balancebook.cli import output, terminal
from balancebook.cli.options import (
    GOAL_MISSED,
    AsJson,
    ClusterAddress,
    Draft,
    Files,
    Jobs,
    design_files,
    project_for,
    running,
)
from balancebook.core.errors import DesignError, Problem
from balancebook.study import json_output
from balancebook.study.evidence import Evidence
from balancebook.study.game_cache import GameCache
from balancebook.study.games import Game, study_games
from balancebook.study.goals import verdict_words
from balancebook.study.run.runner import Runner

commands = typer.Typer()


class _CheckOutput(NamedTuple):
    warnings: list[str]
    result: object  # its JSON, or its text
    failures: int


@commands.command()
def check(
    files: Files = None,
    as_json: AsJson = False,
    jobs: Jobs = None,
    is_draft: Draft = False,
    cluster: ClusterAddress = None,
) -> None:
    """Validate the designs, analyse them and judge their goals."""
    project = project_for(files)
    with running(project, jobs, is_draft, cluster) as runner:
        games = _check_all(design_files(files, project), runner, as_json)
    terminal.warn(it for game in games for it in game.warnings)
    failures = sum(it.failures for it in games)
    if as_json:
        terminal.say_json({"ok": not failures, "games": [it.result for it in games]})
    else:
        for game in games:
            terminal.say(f"{game.result}\n")
        terminal.say(output.conclusion(len(games), failures))
    if failures:
        raise typer.Exit(GOAL_MISSED)


def _check_all(files: list[Path], runner: Runner, as_json: bool) -> list[_CheckOutput]:
    cache = GameCache(runner.cache, f"check {as_json} {runner.pace}", files)
    found = {it: _CheckOutput(*json.loads(text)) for it in files if (text := cache.get(it))}
    changed = [it for it in files if it not in found]
    games = study_games(changed, runner, pages=False, pages_later=True)
    for file, game in zip(changed, games, strict=True):
        found[file] = _checked(game, as_json)
        if not _needs_releases(game):
            cache.put(file, game, json.dumps(found[file]))
    return [found[it] for it in files]


def _checked(game: Game, as_json: bool) -> _CheckOutput:
    verdicts = game.study.verdicts
    logs = _logs(game)
    too_close = (
        Problem("inconclusive: too close to call", verdict_words.to_settle(it), ("goal", name))
        for name, it in verdicts.items()
        if it.status == "inconclusive" and not it.is_in_doubt
    )
    return _CheckOutput(
        list(map(str, [*game.warnings, *map(game.study.design.source.locate, too_close)])),
        json_output.game_json(game, logs) if as_json else "\n".join(output.game_lines(game, logs)),
        sum(it.fails for it in verdicts.values()),
    )


def _needs_releases(game: Game) -> bool:
    return any(log.other_versions for log in game.study.evidence.values())


def _logs(game: Game) -> list[Evidence]:
    logs = list(game.study.evidence.values())
    if _needs_releases(game):
        from balancebook.diff import published
        from balancebook.diff.records import record_of

        with suppress(DesignError):
            project = game.study.design.source.project
            past = published.lineage(
                record_of(game), project.game_ids(), published.known_releases(project)
            )
            return [log.by_version(published.figures_of(past)) for log in logs]
    return logs
