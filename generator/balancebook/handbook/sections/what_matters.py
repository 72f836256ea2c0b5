"""How each goal's figure moves when one tunable param goes a step up or down."""

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.report import Column, Compared, Entry, Exhibit, HeatMap, Table, Tile
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Value
from balancebook.handbook.markdown.page import Page, Part
from balancebook.study.games import Study
from balancebook.tune.nearby import Nearby, Neighbour

_TITLE = "What matters most?"


def part(page: Page, study: Study, nearby: Nearby) -> Part:
    anchor = Markup("what-matters")
    space = nearby.space
    if not (steps := list(nearby.steps())):
        why = (
            "The analyses take too long to repeat for the page"
            if not nearby.tried
            else "No param has a step to take"
        )
        return Part(anchor, _TITLE, f"{why}. The tune command can still search the params.")
    names = [
        f"{words.capital(space.titles[n])}: {words.label(space.present[n])} → {words.label(it.candidate[n])}"
        for n, it in steps
    ]
    estimates = sum(verdict.value.interval is not None for verdict in study.verdicts.values())
    changes = [
        {
            goal: _change(verdict.value, it.goals[goal][2], estimates * len(steps))
            for goal, verdict in study.verdicts.items()
            if goal in it.goals
        }
        for _, it in steps
    ]
    largest = {goal: max(abs(it.get(goal) or 0) for it in changes) or 1 for goal in study.verdicts}
    flips = [_flips(study, tried) for _, tried in steps]
    weights: dict[int, tuple[int, float]] = {}
    for (place, _), moved, (broken, fixed) in zip(steps, changes, flips, strict=True):
        count, size = weights.get(place, (0, 0.0))
        weights[place] = (
            count + len(broken) + len(fixed),
            size + sum(abs(it or 0) / largest[goal] for goal, it in moved.items()),
        )
    heaviest = max(weights.values())
    most = [space.titles[n] for n, it in weights.items() if it == heaviest]
    answer = f"A step in {words.series(most, 'or')} matters most."
    answer = answer if any(heaviest) else "No single step clearly moves a goal."
    breaking, fixing = (sum(bool(pair[side]) for pair in flips) for side in (0, 1))
    answer += (
        f" Of {words.counted(len(steps), 'single step')}, {breaking or 'none'} would break a goal"
    )
    answer += (
        f" and {fixing or 'none'} would fix one."
        if any(it.status != "met" for it in study.verdicts.values())
        else "."
    )
    tiles = []
    for row, ((_, tried), moved) in enumerate(zip(steps, changes, strict=True)):
        for column, (goal, verdict) in enumerate(study.verdicts.items()):
            if goal in tried.goals:
                gap = moved[goal]
                status, result, _ = tried.goals[goal]
                text = (
                    "?"
                    if gap is None
                    else words.marked(words.signed(gap, verdict.unit), verdict.value)
                )
                is_flip = (status == "met") != (verdict.status == "met")
                tip = f"{names[row]} · {verdict.goal.text}: {result} ({status})"
                tiles.append(Tile(row, column, text, (gap or 0) / largest[goal], is_flip, tip))
    exhibits: list[Exhibit] = []
    if tiles:
        caption = (
            "The change in each goal's figure, in the case that is now its worst. Chances move in "
            "percentage points. "
            "A box means that the goal is broken or fixed."
        )
        goals = tuple(f"Goal {n + 1}" for n in range(len(study.verdicts)))
        caption += "".join(
            f" {goal}: “{it.goal.text}”."
            for goal, it in zip(goals, study.verdicts.values(), strict=True)
        )
        exhibits.append(
            HeatMap(
                answer,
                caption,
                "One step",
                "Goal",
                tuple(names),
                goals,
                tuple(tiles),
                ("Falls", "Rises"),
            )
        )
    exhibits += _tables(study, names, [tried for _, tried in steps], flips)
    return page.show_first(Part(anchor, _TITLE, answer), exhibits, lambda point: [])


def _change(before: Value, after: Value, comparisons: int) -> float | None:
    """None if it is undefined, or lost in the noise."""
    change = change_between(before, after, comparisons)
    if change.size.number is None:
        return None
    if change.is_real:
        return float(change.size)
    return None if change.size.interval and change.size.number else 0.0


def _flips(study: Study, tried: Neighbour) -> tuple[list[str], list[str]]:
    broken = []
    fixed = []
    for goal, (status, _, _) in tried.goals.items():
        was = study.verdicts[goal]
        if status == "missed" and was.status != "missed":
            broken.append(was.goal.text)
        elif status == "met" and was.status != "met":
            fixed.append(was.goal.text)
    return broken, fixed


def _tables(
    study: Study, names: list[str], steps: list[Neighbour], flips: list[tuple[list[str], list[str]]]
) -> list[Table]:
    effects: list[tuple[Entry, ...]] = []
    figures: list[tuple[Entry, ...]] = []
    for name, tried, (broken, fixed) in zip(names, steps, flips, strict=True):
        said = [f"Not a valid design: {tried.fault}."] if tried.fault else []
        said += [f"Breaks “{text}”." for text in broken] + [f"Fixes “{text}”." for text in fixed]
        if said and not tried.is_allowed and not tried.fault:
            said.append("It is outside the conditions in [tune].")
        if said:
            effects.append((name, " ".join(said)))
        compared = (
            Compared(tried.goals[goal][2], it.value) if tried.goals else None
            for goal, it in study.verdicts.items()
        )
        figures.append((name, *compared))
    columns = (Column(it.goal.text, it.unit) for it in study.verdicts.values())
    every_step = Table(
        (Column("One step"), *columns), tuple(figures), title="Every step's figures", is_folded=True
    )
    if not effects:
        return [every_step]
    titles = (Column("One step"), Column("What it does"))
    return [Table(titles, tuple(effects), title="Steps that break or fix a goal"), every_step]
