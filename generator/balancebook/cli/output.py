"""What `check` and `eval` print for a person to read."""

from collections.abc import Iterator
from fractions import Fraction

from balancebook.cli.options import DRAFT_NOTE
from balancebook.cli.terminal import say, styled
from balancebook.core import words
from balancebook.core.text import one_line
from balancebook.core.value import Value, is_open
from balancebook.study.evidence import Evidence, in_words
from balancebook.study.games import Game
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.questions import Answer

_COLOURS = {"met": "green", "missed": "red", "inconclusive": "yellow"}
_LONGEST_FRACTION = 60


def game_lines(game: Game, logs: list[Evidence]) -> Iterator[str]:
    study = game.study
    title = styled(one_line(study.design.title), bold=True)
    tally = verdict_words.tally(study.verdicts.values())
    yield f"{title} ({one_line(study.design.source.name)}): {tally}"
    if game.is_draft:
        yield _line("draft", DRAFT_NOTE, "yellow")
    for name, reading in study.design.readings.items():
        source = f", from {reading.name}" if reading.is_a_file else ""
        yield _line("read", f"{name[1]}{source}: {reading.text}")
    for verdict in study.verdicts.values():
        yield goal_line(verdict) + _draft_mark(verdict.value, game.is_draft)
    for analysis, finding in study.findings():
        if finding.tone == "warning":
            yield _line("notice", f"{analysis}: {finding.text}", "yellow")
    for log in logs:
        colour = "yellow" if log.fit and log.fit.is_flagged else None
        yield _line("playtest", f"{log.playtest.id}: {in_words(log)}", colour)
    for variant in game.variants:
        missed = [name for name, v in variant.verdicts.items() if v.status == "missed"]
        tally = verdict_words.tally(variant.verdicts.values())
        names = f" ({', '.join(missed)})" if missed else ""
        standing = "No longer fits the design" if variant.trouble else tally + names
        yield _line("variant", f"{variant.design.variant}: {standing}")


def _line(label: str, text: str, colour: str | None = None) -> str:
    return f"  {styled(label.ljust(12), colour)} {one_line(text)}"


def conclusion(games: int, failures: int) -> str:
    if failures:
        return styled(f"Failed: {words.counted(failures, 'goal')} missed.", "red", bold=True)
    return styled(f"Passed: {words.counted(games, 'game')} checked.", "green", bold=True)


def goal_line(verdict: Verdict) -> str:
    watched = verdict.is_watched_miss
    status: str = "watch missed" if watched else verdict.status
    status = "in doubt" if verdict.is_in_doubt else status
    colour = "yellow" if watched else _COLOURS[verdict.status]
    found = " ".join(filter(None, (verdict_words.result(verdict), verdict_words.where(verdict))))
    target = verdict_words.target(verdict)
    text = f"{verdict.goal.text}: {found}" + (f" (goal: {target})" if target else "")
    return _line(status, text, colour)


def _draft_mark(value: Value | str, is_draft: bool) -> str:
    return " [draft]" if is_draft and isinstance(value, Value) and value.seed is not None else ""


def print_answers(answers: list[Answer], is_draft: bool) -> None:
    for it in answers:
        say(one_line(f"{it.expression} = {_in_words(it)}{_draft_mark(it.value, is_draft)}"))


def _in_words(answer: Answer) -> str:
    value = answer.value
    unit = answer.unit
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
