"""A diff in words, the same for a terminal, a pull request and the handbook."""

from collections import Counter

from balancebook.core import words
from balancebook.core.errors import excerpt
from balancebook.core.stats.significance import difference
from balancebook.core.value import Unit, Value
from balancebook.diff.compare import GOAL_STATES, FigureChange, GameChange, GoalChange, PieceChange

ROWS_SHOWN = 10
_ABSENT = "none"
_CALLED_OUT = GOAL_STATES[: GOAL_STATES.index("moved")]


def verdict(changes: list[GameChange]) -> str:
    """Only goals make a change good or bad. Other figures just moved."""
    states = Counter(
        "newly missed (watch only)"
        if goal.state == "newly missed" and not goal.fails
        else goal.state
        for change in changes
        for goal in change.goals
    )
    states["loosened"] += sum(goal.is_also_loosened for change in changes for goal in change.goals)
    order = ("newly missed", "newly missed (watch only)", *_CALLED_OUT[1:])
    goals = [f"{words.counted(states[state], 'goal')} {state}" for state in order if states[state]]
    games = Counter(change.state for change in changes)
    others = [
        f"{words.counted(games[s], 'game')} {s}"
        for s in ("added", "removed", "renamed")
        if games[s]
    ]
    if games["failed"]:
        others.append(f"{words.counted(games['failed'], 'game')} did not validate before")
    if not others and not any(change.has_effect for change in changes):
        opening = "No change in the balance" if games["edited"] else "No change"
        return f"{opening}{''.join(f'; {goal}' for goal in goals)}."
    figures = Counter(figure.state for change in changes for figure in change.figures)
    others += [
        f"{words.counted(figures[s], 'figure')} {s}"
        for s in ("moved", "added", "removed")
        if figures[s]
    ]
    if not states["newly missed"] and not states["newly missed (watch only)"]:
        goals.insert(0, "No goal newly missed")
    return words.capital("; ".join(filter(None, (", ".join(goals), ", ".join(others))))) + "."


def game_state(change: GameChange) -> str:
    if change.state == "renamed" and change.before:
        return f"renamed from {change.before.id}"
    if change.state == "failed" and change.before:
        return f"the base did not validate, so nothing can be compared: {excerpt(change.before.problems[0], 300)}"
    return "edited, with no effect on any figure" if change.state == "edited" else change.state


def before_and_after(
    before: Value | None, after: Value | None, unit: Unit, bounds: tuple[float, ...] = ()
) -> tuple[str, str, str]:
    """Before, after and the change, with enough digits that unequal values look unequal."""
    numbers = [value.number for value in (before, after) if value and value.number is not None]
    is_estimate = any(value and value.interval for value in (before, after))
    rivals = [bound for bound in bounds if all(abs(bound - n) > 1e-12 for n in numbers)]
    places = [words.places_to_tell_apart(n, [*numbers, *rivals], unit) for n in numbers]
    extra = 0 if is_estimate else max(places, default=0)
    old, new = (
        words.precisely(value, unit, extra) if value else _ABSENT for value in (before, after)
    )
    if not before or not after or (gap := difference(after, before).number) is None:
        return old, new, ""
    change = words.signed(gap, unit, extra)
    if unit != "number" and gap != 0:
        change += " points"
    return old, new, f"≈{change}" if is_estimate else change


def goal_row(change: GoalChange) -> tuple[str, ...]:
    """Its state, text, before, after, change and target."""
    sides = (change.before, change.after)
    bounds = tuple(bound for bound in (change.goal.min, change.goal.max) if bound is not None)
    before, after = (side.value if side else None for side in sides)
    old, new, gap = before_and_after(before, after, change.goal.unit, bounds)
    targets = [f"{it.target} (watch)" if it.level == "watch" else it.target for it in sides if it]
    state = change.state
    if state in ("loosened", "redefined", "tightened", "moved", "added"):
        state += f", {change.goal.status}"
    if doubt := change.after and change.after.doubt:
        state = state.replace("inconclusive", "in doubt")
    if not change.has_moved:
        gap = "no clear change" if "≈" in gap else "0"
    text = change.goal.text
    if change.goal.cases > 1:
        text += " (worst case)"
    if doubt:
        text += f" (but {doubt})"
    return state, text, old, new, gap, " → ".join(dict.fromkeys(targets))


def figure_row(change: FigureChange) -> tuple[str, str, str]:
    before, after = (side.value if side else None for side in (change.before, change.after))
    old, new, gap = before_and_after(before, after, change.record.unit)
    return old, new, "same average, new shape" if gap == "0" else gap or change.state


def piece_row(change: PieceChange) -> tuple[str, str, str, str]:
    old, new, gap = figure_row(change.figure)
    return change.title, old, new, gap if change.is_real else "no clear change"


def cell_rows(change: GameChange) -> list[tuple[str, str, str]]:
    is_one_table = len(change.game.cells) == 1
    rows = []
    for edit in change.cells:
        what = words.cell_name(edit.row, edit.heading)
        what += "" if is_one_table else f" (in {edit.table.partition('.')[2]})"
        is_cell = edit.row and edit.heading
        before, after = (
            "blank" if is_cell and it is None else it for it in (edit.before, edit.after)
        )
        rows.append(input_row(what, before, after))
    return rows


def other_inputs(change: GameChange) -> list[tuple[str, str | None, str | None]]:
    """The edited inputs, less those that `cell_rows` or their changed lines say better."""
    tables = {edit.table for edit in change.cells}
    said = [f"{table}{part}" for table in tables for part in ("[", ".set.")]
    for side in filter(None, (change.before, change.after)):
        files = (side.inputs.get(f"{table}.file", "").replace("\\", "/") for table in tables)
        said += [f"file {file.rpartition('/')[2]}" for file in files if file]
    by_line = {it.key for it in change.lines}
    return [
        it for it in change.inputs if not it[0].startswith(tuple(said)) and it[0] not in by_line
    ]


def input_row(key: str, before: str | None, after: str | None) -> tuple[str, str, str]:
    """Long texts are cut to where they begin to differ."""
    old, new = (_ABSENT if text is None else text for text in (before, after))
    same = next(
        (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b),
        min(len(old), len(new)),
    )
    start = same - 20 if same > 60 else 0
    ellipsis = "…" if start else ""
    old, new = (ellipsis + excerpt(text[start:], 80) for text in (old, new))
    return excerpt(key, 120), old, new
