"""The page that tells playtesters what changed, from the figures that each version stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.report import Chart, Column, Compared, Entry, Point, Table
from balancebook.core.value import Unit, Value
from balancebook.diff.compare import FigureChange, GameChange, GoalChange, compare
from balancebook.diff.published import Lineage
from balancebook.diff.records import FigureRecord, GameRecord, GoalRecord
from balancebook.diff.stored import Snapshot
from balancebook.handbook.markdown.escape import code_block, slug
from balancebook.handbook.markdown.page import Page, Part
from balancebook.handbook.sections.edits import edits_in_words, lines_in_words

PATH = "changes.md"
_MOST_CHARTS = 3
_MOST_LISTED = 8
_MOST_PIECES = 3
_MOST_CASES = 12
_MOST_VERSIONS = 20
_GAME_STATES = {"added": "This game is new.", "removed": "This game is no longer in the handbook."}
# What became of a goal, the gravest first.
_GOAL_STATES = {
    "newly missed": "is now missed",
    "loosened": "was made easier to meet",
    "deleted": "is no longer a goal",
    "redefined": "is now measured differently",
    "now inconclusive": "is now too close to call",
    "fixed": "is now met",
    "tightened": "was made harder to meet",
    "added": "is a new goal",
}
_STANDINGS = {
    "met": "is still met",
    "missed": "is still missed",
    "inconclusive": "is too close to call",
}


@dataclass(frozen=True)
class History:
    """This version, and the released ones before it, oldest first."""

    version: str
    games: list[GameRecord]
    earlier: list[Snapshot]
    captions: Mapping[str, Mapping[str, words.Caption]]  # by game
    pasts: Mapping[str, Lineage]


@dataclass
class Story:
    title: str
    anchor: Markup
    summary: str
    edits: list[str] = field(default_factory=list)
    lines: list[tuple[str, Markup]] = field(default_factory=list)  # of rules, each with its title
    effects: list[str] = field(default_factory=list)
    shown: list[Part] = field(default_factory=list)
    folded: list[Part] = field(default_factory=list)


def files(history: History, page: Page) -> tuple[dict[str, bytes], list[Story]]:
    """The page, and the stories of the games that changed."""
    changes = compare(history.earlier[-1].games, history.games)
    changes.sort(
        key=lambda it: min((_gravity(goal) for goal in it.goals), default=len(_GOAL_STATES))
    )
    moved = [_story(it, history, page) for it in changes if _is_news(it)]
    quiet = [_story(it, history, page) for it in changes if not _is_news(it)]
    variables = {"history": history, "stories": moved, "quiet": quiet, "most": _MOST_LISTED}
    return page.files(
        "changes", "What changed", {"hide": ["toc"]}, verdict=_verdict(changes), **variables
    ), moved


def _is_news(change: GameChange) -> bool:
    is_retitled = change.before and change.before.title != change.game.title
    has_new_rules = any(lines_in_words(change))
    return bool(is_retitled) or has_new_rules or change.state not in ("unchanged", "edited")


def _gravity(goal: GoalChange) -> int:
    return [*_GOAL_STATES, goal.state].index(goal.state)


def _verdict(changes: list[GameChange]) -> str:
    said = []
    for state, status in (("newly missed", "missed"), ("fixed", "met")):
        if games := [it.game.title for it in changes for goal in it.goals if goal.state == state]:
            goals = f"{words.counted(len(games), 'goal')} {'are' if games[1:] else 'is'}"
            said.append(
                f"{goals} now {status}, in {words.series(list(dict.fromkeys(games)), most=4)}."
            )
    if said:
        return " ".join(said)
    if changed := [it.game.title for it in changes if _is_news(it)]:
        return f"No goal is newly missed. There are changes in {words.series(changed, most=4)}."
    return "No figure has clearly changed."


def _story(change: GameChange, history: History, page: Page) -> Story:
    story = Story(change.game.title, Markup(slug(change.game.id)), _summary(change))
    if change.state == "removed":
        is_reused = change.game.id in history.pasts
        return replace(story, anchor=Markup(f"{story.anchor}--removed")) if is_reused else story
    story.lines = [(title, code_block(text)) for title, text in lines_in_words(change)]
    story.edits = list(edits_in_words(change, history.captions.get(change.game.id, {})))
    told = [it for it in change.goals if it.state in _GOAL_STATES or it.has_moved]
    winning = [it for it in change.figures if it.state == "moved" and it.is_of_winning]
    story.effects = [_figure_line(it, _in_a_sentence(it.record)) for it in winning[:1]]
    story.effects += [
        _figure_line(it.figure, it.title) for it in change.pieces[:_MOST_PIECES] if it.is_real
    ]
    story.effects += [_goal_line(it) for it in told]
    story.effects += [f"New: {text}" for text in change.new_findings]
    story.effects += [f"No longer so: {text}" for text in change.gone_findings]
    grave = {it.id for it in told if it.state in _GOAL_STATES}
    for name, part in _goals_across_versions(change, history, page, story.anchor):
        (story.shown if name in grave and len(story.shown) < _MOST_CHARTS else story.folded).append(
            part
        )
    moves = list(_moves(change, history, page, story.anchor))
    unfolded = int(bool(winning) or not story.shown)
    story.folded[:0] = moves[unfolded:]
    story.shown[:0] = moves[:unfolded]
    return story


def _summary(change: GameChange) -> str:
    if change.state in _GAME_STATES:
        return _GAME_STATES[change.state]
    said = []
    if change.before and change.before.title != change.game.title:
        said.append(f"{change.before.title} is now called {change.game.title}.")
    elif change.state == "renamed":
        said.append("Its page has a new address, and the old one leads there.")
    if grave := [it for it in change.goals if it.state in _GOAL_STATES]:
        said += [f"“{it.goal.text}” {_fate(it)}." for it in grave[:2]]
        said += [f"{words.counted(len(grave) - 2, 'more goal')} changed too."] if grave[2:] else []
    elif not change.has_effect:
        said.append("No figure has clearly changed.")
    elif not change.goals:
        said.append("Its figures have changed.")
    elif all(it.goal.status == "met" for it in change.goals):
        said.append("Its figures have changed, and every goal is still met.")
    else:
        said.append("Its figures have changed, and no goal is newly met or missed.")
    return " ".join(said)


def _told_apart(values: list[Value], unit: Unit, goal: GoalRecord | None = None) -> list[str]:
    """With enough digits that unequal values look unequal, and a miss looks like one."""
    numbers = [float(it) for it in values if it.number is not None]
    bounds = [it for it in ((goal.min, goal.max) if goal else ()) if it is not None]
    rivals = [*numbers, *(it for it in bounds if all(abs(it - n) > 1e-12 for n in numbers))]
    extra = max((words.places_to_tell_apart(it, rivals, unit) for it in numbers), default=0)
    if any(it.interval for it in values):
        extra = len({words.say(it, unit) for it in values}) < len(set(numbers))
    return [words.say(it, unit, extra) for it in values]


def _fate(change: GoalChange) -> str:
    said = _GOAL_STATES.get(change.state) or _STANDINGS[change.goal.status]
    return said.replace("too close to call", "in doubt") if change.goal.doubt else said


def _in_a_sentence(record: FigureRecord) -> str:
    return f"{record.title} ({record.case})" if record.case else record.title


def _figure_line(change: FigureChange, title: str) -> str:
    old, new = _told_apart(
        [it.value for it in (change.before, change.after) if it], change.record.unit
    )
    return f"{title} was {old} and is now {new}."


def _goal_line(change: GoalChange) -> str:
    goal = change.goal
    before = change.before
    said = f"“{goal.text}” {_fate(change)}."
    if change.after and goal.doubt:
        said += f" ({words.capital(goal.doubt)})"
    if change.after is None:
        return said
    old, new = _told_apart([(before or goal).value, goal.value], goal.unit, goal)
    subject = "At its worst it" if goal.cases > 1 else "It"
    figure = (
        f"{subject} was {old} and is now {new}"
        if before and change.has_moved
        else f"{subject} is {new}"
    )
    was = f" (before: {before.target})" if before and before.target != goal.target else ""
    return f"{said} {figure}. Goal: {goal.target}{was}."


def _moves(change: GameChange, history: History, page: Page, anchor: str) -> Iterator[Part]:
    if not change.before or not change.after:
        return
    moved = [it for it in change.figures if it.state == "moved"]
    leading = [it for it in moved if it.is_of_winning][:1] + [
        it for it in moved if it.record.headline
    ]
    groups = dict.fromkeys(
        (it.record.analysis, it.record.title, it.record.headline) for it in leading or moved
    )
    versions = (history.earlier[-1].version, history.version)
    for group in list(groups)[:_MOST_CHARTS]:
        pairs = [
            (change.before.figures[name], new)
            for name, new in change.after.figures.items()
            if (new.analysis, new.title, new.headline) == group and name in change.before.figures
        ]
        analysis = group[0]
        title = group[2] or group[1]
        unit = pairs[0][1].unit
        labels = _labels([new.case for _, new in pairs])
        drawn = sorted(range(len(pairs)), key=lambda n: pairs[n][0].value == pairs[n][1].value)[
            :_MOST_CASES
        ]
        points = tuple(
            Point(labels[1][n], record.value, version)
            for n in sorted(drawn)
            for record, version in zip(pairs[n], versions, strict=True)
        )
        top = max(range(len(pairs)), key=lambda n: _size(*(it.value for it in pairs[n])))
        old, new = _told_apart([it.value for it in pairs[top]], unit)
        where = f" ({pairs[top][1].case})" if pairs[top][1].case else ""
        answer = f"{'The largest move is' if pairs[1:] else 'It went'} from {old} to {new}{where}."
        chart = Chart("bars", answer, labels[0], title, unit, points, versions, neutral=versions[0])
        rows: tuple[tuple[Entry, ...], ...] = tuple(
            (label, old.value, Compared(new.value, old.value))
            for label, (old, new) in zip(labels[1], pairs, strict=True)
        )
        columns = (Column(labels[0]), *(Column(version, unit) for version in versions))
        table = Table(columns, rows, comparisons=change.comparisons)
        inner = Markup(f"{anchor}--{slug(analysis)}--{slug(title.lower())}")
        yield page.show_first(Part(inner, title, answer), (chart, table), lambda point: [])


def _size(before: Value, after: Value) -> float:
    return abs(float(after) - float(before)) if None not in (before.number, after.number) else 0.0


def _labels(cases: list[str]) -> tuple[str, list[str]]:
    """An axis title and short labels, without the parts that every case shares."""
    parts = [case.split(", ") for case in cases]
    shared = set(parts[0]).intersection(*parts) if len(cases) > 1 else set()
    own = [[part.partition(": ") for part in case if part not in shared] for case in parts]
    title = ", ".join(name for name, colon, _ in own[0] if colon)
    labels = [
        ", ".join(value if colon else name for name, colon, value in case) or "All" for case in own
    ]
    return words.capital(title) or "Case", labels if len(set(labels)) == len(labels) else cases


def _goals_across_versions(
    change: GameChange, history: History, page: Page, anchor: str
) -> Iterator[tuple[str, Part]]:
    if not change.after:
        return
    past = list(history.pasts[change.after.id].items())
    for name, goal in change.after.goals.items():
        # A version in which the goal measured something else is left out.
        steps = [
            (version, game.goals[name])
            for version, game in (*past[-_MOST_VERSIONS:], (history.version, change.after))
            if name in game.goals and game.goals[name].expression == goal.expression
        ]
        if len(steps) < 2:
            continue
        points = tuple(Point(version, it.value, band=(it.min, it.max)) for version, it in steps)
        said = _told_apart([it.value for _, it in steps], goal.unit, goal)
        told = [f"{text} in {version}" for text, (version, _) in zip(said, steps, strict=True)]
        story = f"It was {words.series(told[-4:])}."
        title = "At its worst" if goal.cases > 1 else "The goal's figure"
        chart = Chart("lines", story, "Version", title, goal.unit, points)
        columns = (
            Column("Version"),
            Column("Figure", goal.unit),
            Column("Goal"),
            Column("Verdict"),
        )
        table = Table(
            columns, tuple((version, it.value, it.target, it.status) for version, it in steps)
        )
        inner = Markup(f"{anchor}--goal--{slug(name)}")
        part = Part(inner, f"Across versions: {goal.text}", story)
        yield name, page.show_first(part, (chart, table), lambda point: [])
