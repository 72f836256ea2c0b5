"""What the learner learned, in words, and whether it had finished."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from balancebook.core import words
from balancebook.core.report import Chart, Finding, Point, Section
from balancebook.core.value import Unit, Value
from balancebook.engines.games.league.simulated import Habit
from balancebook.engines.games.play.naming import spaced
from balancebook.kinds.game.results import Results

_ALWAYS = 0.85
_OFTEN = 0.35
_SELDOM = 0.05
_LOPSIDED = 2.5  # how much more often in one half of the game
_STILL_IMPROVING = 0.08  # of all that it gains over random play
_STRONG_WEIGHT = 0.7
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


def _deciding_number(results: Results, choice: str, labels: list[str | int]) -> str:
    """For two options: the number that sways every learner most, if they agree."""
    found = set()
    for learner in results.league.learners.trained:
        features = learner.features
        if any((choice, it) not in features.rows for it in labels):
            return ""
        weights = learner.parameters.weights.reshape(-1, features.count)
        one, other = (weights[features.rows[choice, str(it)]] for it in labels)
        numbers = {
            n: it[1]
            for n, it in enumerate(features.names)
            if isinstance(it, tuple) and it[0] in ("number", "scratch") and not it[2]
        }
        if not numbers:
            return ""
        most = max(numbers, key=lambda n: abs(one[n] - other[n]))
        gap = float(one[most] - other[most])
        found.add((numbers[most], float(np.sign(gap)) * (abs(gap) > _STRONG_WEIGHT)))
    name, sign = found.pop()
    if found or not sign:
        return ""
    low, high = labels[:: -int(sign)]
    return f"{low} while {spaced(name)} is low, and {high} when it is high"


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


def _is_still_improving(results: Results) -> bool:
    learners = results.league.learners
    return learners.progress[max(learners.progress)].ends[0] > _STILL_IMPROVING * float(
        learners.gain
    )


def _state_of_training(results: Results) -> str:
    learners = results.league.learners
    if _is_still_improving(results):
        return "It was still improving when its training ended."
    if learners.progress[max(learners.progress)].ends[1] < _STILL_IMPROVING * float(learners.gain):
        return "It had all but stopped improving when its training ended."
    return "Its games do not show whether it was still improving when its training ended."


def notice(results: Results) -> Iterator[Finding]:
    if "learner" not in results.playing or not results.program.sites:
        return
    if not results.league.learners.beats_random:
        text = (
            "The learner does no better than random play, so nothing is concluded from it. "
            "Either the choices do not matter, or it failed to learn them."
        )
        yield Finding(
            "no learning", text, "warning", "the learner does no better than random play."
        )
    elif _is_still_improving(results):
        yield Finding(
            "still learning",
            "The learner was still improving when its training ended, so expert players may find more.",
        )


def section(results: Results) -> Section | None:
    if not results.has_learned:
        return None
    learners = results.league.learners
    verdict = _state_of_training(results)
    answer = " ".join([*_habits(results), verdict])
    unit: Unit = "chance gap" if results.spec.aim == "win" else "number"
    points = (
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
