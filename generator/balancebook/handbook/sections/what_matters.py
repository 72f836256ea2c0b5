"""How each goal's figure moves when one tunable param goes a step up or down."""

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.report import Column, Compared, Entry, Exhibit, HeatMap, Table, Tile
from balancebook.core.stats.significance import change_between
from balancebook.handbook.markdown.page import Page, Part
from balancebook.study.games import Study
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict
from balancebook.tune.nearby import GoalResult, Nearby, Neighbour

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
            goal: _gain(verdict, it.goals[goal], estimates * len(steps))
            for goal, verdict in study.verdicts.items()
            if goal in it.goals
        }
        for _, it in steps
    ]
    largest = {goal: max(abs(it.get(goal, 0)) for it in changes) or 1 for goal in study.verdicts}
    flips = [_flips(study, tried) for _, tried in steps]
    weights: dict[int, tuple[int, float]] = {}
    for (place, _), moved, (broken, fixed) in zip(steps, changes, flips, strict=True):
        count, size = weights.get(place, (0, 0.0))
        weights[place] = (
            count + len(broken) + len(fixed),
            size + sum(abs(it) / largest[goal] for goal, it in moved.items()),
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
    exhibits: list[Exhibit] = []
    if any(changes):
        gains = [{goal: it / largest[goal] for goal, it in own.items()} for own in changes]
        exhibits.append(_heat_map(study, nearby, gains, answer))
    exhibits += _tables(study, names, [tried for _, tried in steps], flips)
    return page.show_first(Part(anchor, _TITLE, answer), exhibits, lambda point: [])


def _gain(before: Verdict, after: GoalResult, comparisons: int) -> float:
    """How much further inside its target the goal lies. It is 0 if that is lost in the noise."""
    is_real = change_between(before.value, after.value, comparisons).is_real
    return after.headroom - before.headroom if is_real else 0.0


def _heat_map(study: Study, nearby: Nearby, gains: list[dict[str, float]], alt: str) -> HeatMap:
    """A panel for each goal, with the goal that most steps break or fix first."""
    space = nearby.space
    steps = list(nearby.steps())
    places = list(dict.fromkeys(place for place, _ in steps))

    def flips(goal: str, tried: Neighbour) -> bool:
        was_met = study.verdicts[goal].status == "met"
        return goal in tried.goals and (tried.goals[goal].status == "met") != was_met

    goals = sorted(study.verdicts, key=lambda goal: -sum(flips(goal, it) for _, it in steps))
    tiles = []
    taken: set[tuple[int, int]] = set()
    for (place, tried), gain in zip(steps, gains, strict=True):
        now, then = space.present[place], tried.candidate[place]
        row = places.index(place)
        column = int((row, 0) in taken if isinstance(then, str) else then > now)
        if (row, column) in taken:  # a list of names has more than two steps
            continue
        taken.add((row, column))
        for panel, goal in enumerate(goals):
            if result := tried.goals.get(goal):
                verdict = study.verdicts[goal]
                shown = "undefined"
                if result.value.number is not None:
                    shown = words.marked(words.rough(result.value, verdict.unit), result.value)
                step = f"{words.capital(space.titles[place])}: {words.label(now)} → {words.label(then)}"
                tip = f"{step} · {verdict.goal.text}: {result.in_words} ({result.status})"
                text = f"{words.label(then)}: {shown.replace('percentage point', 'point')}"
                tiles.append(Tile(row, column, text, gain[goal], flips(goal, tried), tip, panel))
    return HeatMap(
        alt,
        "Each tile has the new number, and then the goal's result in its worst case, as the sliders "
        "give it. A box means that the goal is broken or fixed.",
        "What changes",
        "Its new number, and the result",
        tuple(
            f"{words.capital(space.titles[it])} (now\u00a0{words.label(space.present[it])})"
            for it in places
        ),
        ("A step down", "A step up"),
        tuple(tiles),
        ("Worse for the goal", "Better for the goal"),
        picker="Goal",
        panels=tuple(
            f"{study.verdicts[it].goal.text} (now {verdict_words.result(study.verdicts[it])})"
            for it in goals
        ),
    )


def _flips(study: Study, tried: Neighbour) -> tuple[list[str], list[str]]:
    broken = []
    fixed = []
    for goal, (status, *_) in tried.goals.items():
        was = study.verdicts[goal]
        if status == "missed" and was.status != "missed":
            broken.append(was.goal.text)
        elif status == "met" and was.status != "met":
            fixed.append(was.goal.text)
    return broken, fixed


def _entry(result: GoalResult, present: Verdict) -> Entry:
    """The worst case may move to the other end of a band, which is no change in one figure."""
    return Compared(result.value, present.value) if result.is_the_same_case else result.value


def _tables(
    study: Study, names: list[str], steps: list[Neighbour], flips: list[tuple[list[str], list[str]]]
) -> list[Table]:
    effects: list[tuple[Entry, ...]] = []
    figures: list[tuple[Entry, ...]] = []
    for name, tried, (broken, fixed) in zip(names, steps, flips, strict=True):
        said = [f"Not a valid design: {tried.fault}."] if tried.fault else []
        said += [f"Breaks “{text}”." for text in broken] + [f"Fixes “{text}”." for text in fixed]
        if said and not tried.is_allowed and not tried.fault:
            said.append("It is outside the limits that the design sets for tuning.")
        if said:
            effects.append((name, " ".join(said)))
        compared = (
            _entry(tried.goals[goal], it) if tried.goals else None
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
