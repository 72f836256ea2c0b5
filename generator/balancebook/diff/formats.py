"""A diff as text, as Markdown for GitHub, and as JSON."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from balancebook.core.errors import excerpt
from balancebook.core.stats.significance import difference
from balancebook.core.text import one_line
from balancebook.core.words import counted
from balancebook.diff import wording
from balancebook.diff.compare import FigureChange, GameChange, GoalChange
from balancebook.diff.records import GoalRecord
from balancebook.diff.wording import ROWS_SHOWN
from balancebook.study.json_output import value_json

# GitHub allows 65,536 characters. Counting bytes, with room for a marker, is safe however it counts.
COMMENT_BYTES = 65_000
_GOAL_TITLES = ("Verdict", "Goal", "Before", "After", "Change", "Target")
_EDIT_TITLES = ("Edited", "Before", "After")
_LINES_FOR_A_ROW = 6
_SIGNS = {
    "newly missed": "❌ ",
    "fixed": "✅ ",
    "loosened": "⚠️ ",
    "deleted": "⚠️ ",
    "redefined": "⚠️ ",
}

TextRows = Sequence[Sequence[str]]


def _parts(change: GameChange) -> Iterator[tuple[tuple[str, ...], TextRows]]:
    """The game's tables, each with its column titles."""
    told = {it.figure.name for it in change.pieces}
    yield (
        _GOAL_TITLES,
        [wording.goal_row(goal) for goal in change.goals if goal.state != "unchanged"],
    )
    edits = [wording.input_row(*edit) for edit in wording.other_inputs(change)]
    edits += [("The name of an analysis", old, new) for new, old in change.renamed.items()]
    edits += [
        (it.key, "only comments or spacing", "changed") for it in change.lines if not it.lines
    ]
    yield ("Piece", "Before", "After", "Change"), list(map(wording.piece_row, change.pieces))
    yield _EDIT_TITLES, [*wording.cell_rows(change), *edits]
    yield (
        ("Figure", "Before", "After", "Change"),
        [(f.name, *wording.figure_row(f)) for f in change.figures if f.name not in told],
    )
    findings = [("new", text) for text in change.new_findings]
    yield ("Finding", "What it says"), findings + [("gone", text) for text in change.gone_findings]
    yield ("Variant", "Before", "After"), change.variants


def _changed_lines(change: GameChange, most: int) -> Iterator[tuple[str, list[str]]]:
    """Each key, with its lines. Their indents are kept."""
    for it in (it for it in change.lines if it.lines):
        lines = [re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line[:300]) for line in it.lines[:most]]
        yield it.key, lines + ([f"… and {len(it.lines) - most:,} more"] if it.lines[most:] else [])


def _shown(changes: list[GameChange]) -> list[GameChange]:
    shown = [
        c for c in changes if c.state != "unchanged" or any(g.state != "unchanged" for g in c.goals)
    ]
    return sorted(
        shown, key=lambda c: (not any(goal.fails for goal in c.goals), c.state == "unchanged")
    )


def _unchanged(change: GameChange) -> str:
    goals = sum(goal.state == "unchanged" for goal in change.goals)
    return f"Unchanged: {counted(goals, 'goal')} and {counted(change.unchanged, 'figure')}."


def _footer(changes: list[GameChange], base: str, head: str) -> str:
    quiet = len(changes) - len(_shown(changes))
    compared = f"Compared {head} with {base}."
    return f"{compared} {counted(quiet, 'game')} did not change." if quiet else compared


def as_text(changes: list[GameChange], base: str, head: str) -> str:
    lines = [wording.verdict(changes)]
    for change in _shown(changes):
        lines += [
            "",
            one_line(f"{change.game.title} ({change.game.id}): {wording.game_state(change)}"),
        ]
        for titles, rows in _parts(change):
            most = len(rows) if titles is _GOAL_TITLES else ROWS_SHOWN
            table = [[one_line(cell) for cell in row] for row in (titles, *rows[:most])]
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            padded = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
            if rows:
                lines += ["", *(f"  {line}" for line in padded)]
            if len(rows) > most:
                lines.append(f"  and {len(rows) - most:,} more; `--format json` has them all")
            for key, changed in (
                _changed_lines(change, _LINES_FOR_A_ROW * ROWS_SHOWN)
                if titles is _EDIT_TITLES
                else ()
            ):
                lines += ["", f"  {one_line(key)}:", *(f"  {it}" for it in changed)]
        if change.unchanged:
            lines += ["", f"  {_unchanged(change)}"]
    return "\n".join([*lines, "", one_line(_footer(changes, base, head))])


def inert(text: str) -> str:
    """Text that cannot mention anyone, link anywhere, or leave its cell."""
    # GitHub looks for mentions and links after decoding entities, so a zero-width space breaks them.
    text = re.sub(
        r"[@#]|://|(?i:www\.|gh-)", lambda m: f"{m[0][0]}\u200b{m[0][1:]}", one_line(text)
    )
    return re.sub(r"[\\`*_\[\]<>|~&$!]", lambda match: f"&#{ord(match[0])};", text)


def _markdown_table(titles: Sequence[str], rows: TextRows) -> list[str]:
    def line(row: Sequence[str]) -> str:
        sign = _SIGNS.get(row[0].partition(",")[0], "") if titles is _GOAL_TITLES else ""
        return f"| {sign}{' | '.join(inert(excerpt(cell, 300)) for cell in row)} |"

    return [f"| {' | '.join(titles)} |", "|---" * len(titles) + "|", *map(line, rows), ""]


def _markdown_game(change: GameChange, shown: int, folded: int) -> str:
    lines = [
        f"### {inert(excerpt(change.game.title, 100))}: {inert(wording.game_state(change))}",
        "",
    ]
    for titles, rows in _parts(change):
        most = max(shown * 5, 3) if titles is _GOAL_TITLES else shown
        if rows and most:
            lines += _markdown_table(titles, rows[:most])
        if more := rows[most : most + folded]:
            table = _markdown_table(titles, more)
            lines += [
                f"<details><summary>{len(more):,} more</summary>",
                "",
                *table,
                "</details>",
                "",
            ]
        if (cut := len(rows) - most - folded) > 0:
            lines += [f"{counted(cut, 'row')} of {titles[0].lower()} left out for space.", ""]
        for key, changed in (
            _changed_lines(change, _LINES_FOR_A_ROW * shown)
            if titles is _EDIT_TITLES and shown
            else ()
        ):
            # Each line starts with a sign, and the fence is longer than any run of backticks in them.
            fence = "`" * max([3, *(len(it) + 1 for it in re.findall("`+", "".join(changed)))])
            lines += [f"{inert(excerpt(key, 120))}:", "", f"{fence}diff", *changed, fence, ""]
    if change.unchanged:
        lines += [_unchanged(change), ""]
    return "\n".join(lines) + "\n"


def as_markdown(changes: list[GameChange], base: str, head: str) -> str:
    """To fit a comment, detail is left out first and then whole games. The verdict always stays."""
    is_broken = any(goal.fails for change in changes for goal in change.goals)
    sign = "❌ " if is_broken else ""
    opening = f"## {sign}Balance: {wording.verdict(changes)}\n\n"
    footer = inert(excerpt(_footer(changes, base, head), 500))
    room = COMMENT_BYTES - len((opening + footer).encode()) - 100
    for shown, folded in ((ROWS_SHOWN, 100), (ROWS_SHOWN, 20), (ROWS_SHOWN, 0), (3, 0), (0, 0)):
        games = [_markdown_game(change, shown, folded) for change in _shown(changes)]
        if sum(len(game.encode()) for game in games) <= room:
            return opening + "".join(games) + footer
    kept = []
    while games and (room := room - len(games[0].encode())) >= 0:
        kept.append(games.pop(0))
    return f"{opening}{''.join(kept)}{counted(len(games), 'more game')} left out for space.\n\n{footer}"


def _goal_side(goal: GoalRecord | None) -> dict[str, Any] | None:
    if goal is None:
        return None
    facts = {"status": goal.status, "level": goal.level, "min": goal.min, "max": goal.max}
    return {**facts, "doubt": goal.doubt or None, **value_json(goal.value)}


def _goal_json(change: GoalChange) -> dict[str, Any]:
    sides = {"before": _goal_side(change.before), "after": _goal_side(change.after)}
    return {"id": change.id, "text": change.goal.text, "state": change.state, **sides}


def _figure_json(change: FigureChange) -> dict[str, Any]:
    before, after = (side.value if side else None for side in (change.before, change.after))
    return {
        "name": change.name,
        "state": change.state,
        "before": before and value_json(before),
        "after": after and value_json(after),
        "change": value_json(difference(after, before))["value"] if before and after else None,
    }


def as_json(changes: list[GameChange], base: str, head: str) -> dict[str, Any]:
    return {
        "ok": not any(goal.fails for change in changes for goal in change.goals),
        "changed": any(change.state not in ("unchanged", "edited") for change in changes),
        "verdict": wording.verdict(changes),
        "base": base,
        "head": head,
        "games": [
            {
                "id": change.game.id,
                "title": change.game.title,
                "state": change.state,
                "base_id": change.before.id if change.before else None,
                "base_problems": list(change.before.problems) if change.before else [],
                "goals": [_goal_json(goal) for goal in change.goals],
                "inputs": [
                    {"key": key, "before": old, "after": new} for key, old, new in change.inputs
                ],
                "cells": list(map(asdict, change.cells)),
                "lines": list(map(asdict, change.lines)),
                "renamed_analyses": [
                    {"before": old, "after": new} for new, old in change.renamed.items()
                ],
                "pieces": [
                    {"piece": it.piece, "clear": it.is_real, **_figure_json(it.figure)}
                    for it in change.pieces
                ],
                "figures": [_figure_json(figure) for figure in change.figures],
                "unchanged_figures": change.unchanged,
                "new_findings": change.new_findings,
                "gone_findings": change.gone_findings,
                "variants": [
                    {"id": name, "before": a, "after": b} for name, a, b in change.variants
                ],
            }
            for change in changes
        ],
    }
