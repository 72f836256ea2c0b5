"""What the learner learned, in words, and whether it had finished."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from balancebook.core import words
from balancebook.core.report import Chart, Finding, Point, Section
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league.simulated import Habit
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.naming import spaced
from balancebook.engines.games.program import registers as r
from balancebook.kinds.game.results import Results

_ALWAYS = 0.85
_OFTEN = 0.35
_SELDOM = 0.05
_LOPSIDED = 2.5  # how much more often in one half of the game
_GAMES_WATCHED = 40
_CHOICES_WATCHED = 2_000
_FEWEST_TAKEN = 10
_DECIDING = 0.8
_MOST_CHOICES = 4
_MOST_NAMED = 4
_WHEN = ("when it can", "early", "late", "often", "sometimes")


def _when(habit: Habit) -> str:
    if float(habit.picked) >= _ALWAYS:
        return "when it can"
    if max(habit.early, habit.late) > max(2 * _SELDOM, _LOPSIDED * min(habit.early, habit.late)):
        return "early" if habit.early > habit.late else "late"
    return (
        "often"
        if float(habit.picked) >= _OFTEN
        else "sometimes"
        if float(habit.picked) >= _SELDOM
        else ""
    )


def _numbers_at(results: Results, choice: str) -> dict[str, list[tuple[int, str]]]:
    """For each number that the chooser has or shares: its value and the option taken, in some games."""
    program = results.program
    seating = results.league.seating(["learner"] * program.seats)
    found = defaultdict(list)
    steps = 0
    for seed in range(_GAMES_WATCHED):
        match = Match(seating, seed)
        while match.status == r.AT_CHOICE and (steps := steps + 1) < _CHOICES_WATCHED:
            names = [
                it for it in (*program.numbers, *match.site.scratch) if it.seat in (0, match.seat)
            ]
            numbers = {
                it.name: int(match.memory[it.address])
                for it in names
                if it.length is None and not it.labels
            }
            options = match.options() if match.site.name == choice else []
            match.take()
            for name, number in numbers.items() if len(options) > 1 else ():
                found[name].append((number, options[match.driver.moves[-1]]))
    return found


def _deciding_number(results: Results, choice: str, labels: list[str | int]) -> str:
    """For two options: the number that best tells which it takes, if one does."""
    best = (_DECIDING, "")
    for name, seen in _numbers_at(results, choice).items():
        one, other = (np.array([n for n, taken in seen if taken == it]) for it in labels)
        if min(len(one), len(other)) >= _FEWEST_TAKEN:
            # How much more often it is higher with the first option than lower.
            lean = float(np.sign(one[:, None] - other).mean())
            low, high = labels[::-1] if lean > 0 else labels
            best = max(
                best, (abs(lean), f"{low} while {spaced(name)} is low, and {high} when it is high")
            )
    return best[1]


def _habits(results: Results) -> Iterator[str]:
    by_choice: dict[str, dict[str | int, Habit]] = defaultdict(dict)
    for (choice, label), habit in results.league.simulated("learner").habits.items():
        if not any(site.is_seat for site in results.program.sites.values() if site.name == choice):
            by_choice[choice][label] = habit
    busiest = sorted(
        by_choice.items(),
        key=lambda it: -sum(habit.times for habit in it[1].values()) * (len(it[1]) > 1),
    )
    for choice, habits in busiest[:_MOST_CHOICES]:
        if len(habits) == 2 and (told := _deciding_number(results, choice, list(habits))):
            yield f"For {spaced(choice)}, it takes {told}."
            continue
        groups: dict[str, list[str]] = {it: [] for it in (*_WHEN, "")}
        for label, habit in sorted(habits.items(), key=lambda it: -it[1].times):
            if label != "Pass":
                count = (
                    f" (about {habit.times:.1f} a game)"
                    if _when(habit) == "early" and habit.times >= 0.5
                    else ""
                )
                groups[_when(habit)].append(results.option_name((choice, label)) + count)
        parts = [f"{words.series(groups[it], most=_MOST_NAMED)} {it}" for it in _WHEN if groups[it]]
        if len(habits) > 1:
            yield (
                f"For {spaced(choice)}, it takes {'; '.join(parts[:3])}."
                if parts
                else f"For {spaced(choice)}, it has no favourite, or passes."
            )


def _may_improve(results: Results) -> bool:
    """A calculated reply shows whether there is any more to gain."""
    league = results.league
    is_near_best = league.calculated_reply("learner", results.spec.aim) and not results.upsets
    return league.learners.training.ran_out and not is_near_best


def _state_of_training(results: Results) -> str:
    if _may_improve(results):
        return "It may still have been improving when its training ended."
    return "It had all but stopped improving when its training ended."


def notice(results: Results) -> Iterator[Finding]:
    if "learner" not in results.playing or not results.program.sites:
        return
    if not results.league.losses.beats_random:
        text = (
            "The learner does no better than random play, so nothing is concluded from it. "
            "Either the choices do not matter, or it failed to learn them."
        )
        yield Finding(
            "no learning", text, "warning", "the learner does no better than random play."
        )
    elif _may_improve(results) and not results.upsets:
        text = "The learner may still have been improving when its training ended, so expert players may find more."
        yield Finding("still learning", text)


def section(results: Results) -> Section | None:
    if not results.has_learned:
        return None
    learners = results.league.learners
    verdict = _state_of_training(results)
    answer = " ".join([*_habits(results), verdict])
    unit: Unit = "chance gap" if results.spec.aim == "win" else "number"
    points = (
        Point(0, results.league.losses.gain),
        *(Point(round(100 * share), it) for share, it in learners.progress.items()),
        Point(100, Value.of(0)),
    )
    y_title = f"{'Wins' if unit != 'number' else words.capital(results.spec.aim)} still to gain"
    return Section(
        "learned",
        "What did the learner learn?",
        answer,
        (Chart("lines", verdict, "Training done, in percent", y_title, unit, points),),
    )
