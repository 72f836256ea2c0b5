"""What `check` and `eval` print for a person to read."""

from collections.abc import Mapping
from fractions import Fraction

from balancebook.cli.terminal import say, styled
from balancebook.core import words
from balancebook.core.text import one_line
from balancebook.core.value import is_open
from balancebook.study.games import Game
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.playtests.evidence import Evidence, in_words
from balancebook.study.questions import Answer

_COLOURS = {"met": "green", "missed": "red", "inconclusive": "yellow"}
_LONGEST_FRACTION = 60


def print_games(games: list[Game], logs: Mapping[str, list[Evidence]]) -> None:
    for game in games:
        study = game.study
        title = styled(one_line(study.design.title), bold=True)
        tally = verdict_words.tally(study.verdicts.values())
        say(f"{title} ({one_line(study.design.source.name)}): {tally}")
        for name, reading in study.design.readings.items():
            say(f"  {'read':12} {one_line(f'{name[1]}, from {reading.name}: {reading.text}')}")
        for verdict in study.verdicts.values():
            say(goal_line(verdict))
        for analysis, finding in study.findings():
            if finding.tone == "warning":
                say(
                    f"  {styled('notice'.ljust(12), 'yellow')} {analysis}: {one_line(finding.text)}"
                )
        for log in logs[game.id]:
            colour = "yellow" if log.fit and log.fit.is_flagged else None
            say(
                f"  {styled('playtest'.ljust(12), colour)} {one_line(f'{log.playtest.id}: {in_words(log)}')}"
            )
        for variant in game.variants:
            missed = [name for name, v in variant.verdicts.items() if v.status == "missed"]
            tally = verdict_words.tally(variant.verdicts.values())
            names = f" ({', '.join(missed)})" if missed else ""
            standing = "No longer fits the design" if variant.trouble else tally + names
            say(f"  {'variant':12} {one_line(f'{variant.design.variant}: {standing}')}")
        say()
    failed = sum(verdict.fails for game in games for verdict in game.study.verdicts.values())
    if failed:
        say(styled(f"Failed: {words.counted(failed, 'goal')} missed.", "red", bold=True))
    else:
        say(styled(f"Passed: {words.counted(len(games), 'game')} checked.", "green", bold=True))


def goal_line(verdict: Verdict) -> str:
    watched = verdict.is_watched_miss
    status: str = "watch missed" if watched else verdict.status
    status = "in doubt" if verdict.is_in_doubt else status
    colour = "yellow" if watched else _COLOURS[verdict.status]
    found = " ".join(filter(None, (verdict_words.result(verdict), verdict_words.where(verdict))))
    target = verdict_words.target(verdict)
    text = f"{verdict.goal.text}: {found}" + (f" (goal: {target})" if target else "")
    return f"  {styled(status.ljust(12), colour)} {one_line(text)}"


def print_answers(answers: list[Answer]) -> None:
    for answer in answers:
        say(one_line(f"{answer.expression} = {_in_words(answer)}"))


def _in_words(answer: Answer) -> str:
    value, unit = answer.value, answer.unit
    if isinstance(value, str):
        return value
    if value.number is None:
        return f"undefined ({value.reason})"
    shown = words.precisely(value, unit, extra_places=0 if value.interval else 2)
    if value.interval:
        low, high = (
            "?" if is_open(end) else words.number_in(end, unit, 1) for end in value.interval
        )
        if value.seed is None:
            return f"{shown} (estimated: {low} to {high}, from {value.trials:,} games)"
        return f"{shown} (simulated: {low} to {high}, {value.trials:,} trials, seed {value.seed})"
    fraction = str(value.number)
    if (
        isinstance(value.number, Fraction)
        and "/" in fraction
        and len(fraction) <= _LONGEST_FRACTION
    ):
        return f"{shown} (exact: {fraction})"
    return f"{shown} ({value.method})"
