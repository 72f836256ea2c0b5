"""The page that tells playtesters what changed, from the figures that each version stored."""

from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.report import Chart, Column, Compared, Entry, Point, Table
from balancebook.diff import wording
from balancebook.diff.compare import GameChange, GoalChange, compare
from balancebook.diff.records import GameRecord
from balancebook.diff.stored import Snapshot
from balancebook.handbook.markdown.escape import slug
from balancebook.handbook.markdown.page import Page, Part

PATH = "changes.md"
_MOST_CHARTS = 3
_MOST_CASES = 12
_MOST_VERSIONS = 20
_GAME_STATES = {"added": "This game is new.", "removed": "This game is no longer in the handbook."}
_GOAL_STATES = {
    "newly missed": "Now missed",
    "loosened": "Made easier to meet",
    "deleted": "No longer a goal",
    "redefined": "Now measured differently",
    "now inconclusive": "Now too close to call",
    "fixed": "Now met",
    "still missed": "Still missed",
    "tightened": "Made harder to meet",
    "added": "A new goal",
    "moved": "Moved",
}


@dataclass(frozen=True)
class History:
    """This version, and the released ones before it, oldest first."""

    version: str
    games: list[GameRecord]
    earlier: list[Snapshot]


@dataclass
class Story:
    id: str
    title: str
    anchor: Markup
    summary: str
    lines: list[str]
    parts: list[Part]


def stories(history: History, page: Page) -> list[Story]:
    changes = compare(history.earlier[-1].games, history.games)
    changes.sort(key=lambda change: change.state in ("unchanged", "edited"))
    return [_story(change, history, page) for change in changes]


def _story(change: GameChange, history: History, page: Page) -> Story:
    anchor = Markup(slug(change.game.id))
    lines = [_goal_line(goal) for goal in change.goals if goal.state != "unchanged"]
    lines += [f"New: {text}" for text in change.new_findings]
    lines += [f"No longer so: {text}" for text in change.gone_findings]
    parts = [*_edits(change, page, anchor), *_moves(change, history, page, anchor)]
    parts += _goals_across_versions(change, history, page, anchor)
    if change.state == "removed":
        lines = []
    return Story(change.game.id, change.game.title, anchor, _summary(change), lines, parts)


def _summary(change: GameChange) -> str:
    if change.state in _GAME_STATES:
        return _GAME_STATES[change.state]
    if not change.has_effect:
        return "The balance is the same as before."
    top = next((figure for figure in change.figures if figure.state == "moved"), None)
    if top is None:
        return "The goals or the questions have changed, and no shared figure has moved."
    old, new, _ = wording.figure_row(top)
    case = f" ({top.record.case})" if top.record.case else ""
    return f"The {words.lower_first(top.record.title)}{case} has moved from {old} to {new}."


def _goal_line(change: GoalChange) -> str:
    _, _, old, new, _, _ = wording.goal_row(change)
    text, target = change.goal.text, change.goal.target
    if change.before and change.before.target != target:
        target += f", and was {change.before.target}"
    figure = (
        f"It was {old} and is now {new}" if change.before and change.has_moved else f"It is {new}"
    )
    if change.after is None:
        return f"{_GOAL_STATES[change.state]}: “{text}”."
    return f"{_GOAL_STATES[change.state]}: “{text}”. {figure}; the goal is {target}."


def _edits(change: GameChange, page: Page, anchor: str) -> Iterator[Part]:
    """The edits to the game itself, leaving out prose, goals and variants."""
    rows = wording.cell_rows(change) + [
        wording.input_row(
            key.partition(".")[2].replace(".", " ").replace("_", " ") or key, old, new
        )
        for key, old, new in wording.other_inputs(change)
        if key.startswith(("params.", "components.", "analysis.", "file "))
        and not key.endswith((".title", ".notes"))
    ]
    if rows:
        table = Table(tuple(map(Column, ("What", "Before", "Now"))), tuple(rows))
        yield Part(
            Markup(f"{anchor}--edits"),
            "What the designer changed",
            body=page.table(table, f"{anchor}-edits"),
        )


def _moves(change: GameChange, history: History, page: Page, anchor: str) -> Iterator[Part]:
    if not change.before or not change.after:
        return
    moved = (f.record for f in change.figures if f.state == "moved")
    groups = dict.fromkeys((record.analysis, record.title, record.headline) for record in moved)
    groups = dict.fromkeys(group for group in groups if group[2]) or groups
    versions = (history.earlier[-1].version, history.version)
    for group in list(groups)[:_MOST_CHARTS]:
        pairs = [
            (change.before.figures[name], new)
            for name, new in change.after.figures.items()
            if (new.analysis, new.title, new.headline) == group and name in change.before.figures
        ]
        analysis, title, unit = group[0], group[2] or group[1], pairs[0][1].unit
        labels = _labels([new.case for _, new in pairs])
        drawn = sorted(range(len(pairs)), key=lambda n: pairs[n][0].value == pairs[n][1].value)[
            :_MOST_CASES
        ]
        points = tuple(
            Point(labels[1][n], record.value, version)
            for n in sorted(drawn)
            for record, version in zip(pairs[n], versions, strict=True)
        )
        alt = f"{title}, in {versions[0]} and {versions[1]}. The table below has the figures."
        chart = Chart("bars", alt, labels[0], title, unit, points, versions, neutral=versions[0])
        rows: tuple[tuple[Entry, ...], ...] = tuple(
            (label, old.value, Compared(new.value, old.value))
            for label, (old, new) in zip(labels[1], pairs, strict=True)
        )
        columns = (Column(labels[0]), *(Column(version, unit) for version in versions))
        table = Table(columns, rows, comparisons=change.comparisons)
        inner = Markup(f"{anchor}--{slug(analysis)}--{slug(title.lower())}")
        body = page.exhibits((chart, table), inner, lambda point: [])
        yield Part(inner, f"{title} ({analysis.replace('_', ' ')})", body=body)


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
) -> Iterator[Part]:
    if not change.after:
        return
    ids = {change.after.id, change.before.id if change.before else ""}
    past = [(e.version, game) for e in history.earlier for game in e.games if game.id in ids]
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
        story = words.series(
            [f"{words.say(it.value, goal.unit)} in {version}" for version, it in steps]
        )
        chart = Chart(
            "lines", f"{goal.text}: {story}.", "Version", "The goal's figure", goal.unit, points
        )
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
        body = page.exhibits((chart, table), inner, lambda point: [])
        yield Part(inner, f"Across versions: {goal.text}", body=body)
