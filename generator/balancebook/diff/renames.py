"""Tell a renamed game or analysis from one that was removed and one that is new."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from balancebook.diff.public import aligned
from balancebook.diff.records import GameRecord

_SAME = 0.6  # of its keys, or of its figures
_FOR_THE_SAME_FILE = 0.45


def _likeness(old: GameRecord, new: GameRecord) -> float:
    """Above _SAME, they are one game. A file's name alone is not enough, since it may have been reused."""
    if old.problems:
        return float(old.id == new.id)
    old = under_new_names(old, renamed_analyses(old, new))
    ours, theirs = (set[object](it.inputs.items()) for it in aligned(old, new))
    shapes = [set[object]([*it.figures, *it.goals]) for it in (old, new)]
    # One with no inputs was published without its design.
    overlap = _overlap(ours, theirs) if ours and theirs else _overlap(*shapes)
    if old.id == new.id:
        overlap = max(overlap, _overlap(*shapes) / 2) + _FOR_THE_SAME_FILE
    return (old.title == new.title) + overlap


def paired_games(
    before: Sequence[GameRecord], after: Sequence[GameRecord]
) -> dict[str, GameRecord]:
    """The earlier record of each game that has one, by its present id."""
    left = {it.id: it for it in before}
    same = {
        it.id: left.pop(it.id) for it in after if it.id in left and left[it.id].title == it.title
    }
    fresh = [it for it in after if it.id not in same]
    scores = [(_likeness(old, new), old.id, new.id) for old, new in product(left.values(), fresh)]
    for score, old_id, new_id in sorted(scores, reverse=True):
        if score > _SAME and old_id in left and new_id not in same:
            same[new_id] = left.pop(old_id)
    return same


def _analyses(game: GameRecord) -> dict[str, tuple[set[object], set[object]]]:
    """Each one's keys with their values, and its figures with theirs, without its own name."""
    found: dict[str, tuple[set[object], set[object]]] = {}
    for name, it in game.figures.items():
        own = name.removeprefix(it.analysis)
        found.setdefault(it.analysis, (set(), set()))[1].update([own, (own, it.value.number)])
    for key, value in game.inputs.items():
        part, analysis, rest = (*key.split(".", 2), "", "")[:3]
        if part == "analysis" and analysis in found:
            found[analysis][0].add((rest, value))
    return found


def _overlap(one: set[object], other: set[object]) -> float:
    return len(one & other) / max(len(one), len(other), 1)


def renamed_analyses(old: GameRecord, new: GameRecord) -> dict[str, str]:
    """The old name of each, by its new one."""
    before, after = _analyses(old), _analyses(new)
    pairs = product(sorted(before.keys() - after.keys()), sorted(after.keys() - before.keys()))
    scores = [(max(map(_overlap, before[then], after[now])), then, now) for then, now in pairs]
    found: dict[str, str] = {}
    for score, then, now in sorted(scores, reverse=True):
        if score >= _SAME and now not in found and then not in found.values():
            found[now] = then
    return found


def under_new_names(old: GameRecord, renamed: dict[str, str]) -> GameRecord:
    """As it would have been with each analysis's present name. `renamed` is from `renamed_analyses`."""
    if not renamed:
        return old
    names = {then: now for now, then in renamed.items()}
    pattern = re.compile(
        rf"(?:(?<![\w.])|(?<=analysis\.))({'|'.join(map(re.escape, names))})(?=[.:])"
    )

    def new(text: str) -> str:
        return pattern.sub(lambda it: names[it[1]], text)

    return replace(
        old,
        inputs={new(key): new(it) for key, it in old.inputs.items()},
        goals={
            name: replace(
                it, expression=new(it.expression), bound_expressions=new(it.bound_expressions)
            )
            for name, it in old.goals.items()
        },
        figures={
            names.get(it.analysis, it.analysis) + name.removeprefix(it.analysis): replace(
                it, analysis=names.get(it.analysis, it.analysis)
            )
            for name, it in old.figures.items()
        },
        findings={new(key): it for key, it in old.findings.items()},
        cells={new(f"{key}.")[:-1]: it for key, it in old.cells.items()},
    )
