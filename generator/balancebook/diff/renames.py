"""Tell a renamed analysis from one that was removed and one that is new."""

from itertools import product

from balancebook.diff.records import GameRecord

_SAME = 0.6  # of its keys, or of its figures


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
