"""What a designer changed between two versions, in the game's words."""

import re
from collections.abc import Iterator, Mapping

from balancebook.core import words
from balancebook.diff import wording
from balancebook.diff.compare import GameChange
from balancebook.diff.public import LONGEST_VALUE, is_withheld
from balancebook.study.files.tables import PROSE


def edits_in_words(change: GameChange, captions: Mapping[str, words.Caption]) -> Iterator[str]:
    """Prose and variants are left out, since they are not the game."""
    for it in change.goals:
        if it.before and it.after and it.before.target != it.after.target:
            yield f"The goal “{it.goal.text}”: {it.before.target} → {it.after.target}"
    for what, old, new in wording.cell_rows(change):
        yield f"{words.capital(what)}: {old} → {new}"
    for new, old in change.renamed.items():
        yield f"The question “{words.name_in_words(old)}” is now called “{words.name_in_words(new)}”."
    before, after = (_owners(it.inputs) if it else set() for it in (change.before, change.after))
    said = (_in_words(change, captions, before, after, *it) for it in wording.other_inputs(change))
    yield from dict.fromkeys(filter(None, said))


def lines_in_words(change: GameChange) -> Iterator[tuple[str, str]]:
    """What each edit of several lines is to, and its lines."""
    for it in change.lines:
        if it.lines and not it.key.startswith("variant."):
            owner = _owner(it.key)
            subject = change.game.inputs.get(f"{owner}.title") or words.name_in_words(
                owner.partition(".")[2]
            )
            inner = " ".join(part for part in _parts(it.key) if part not in ("pieces", "set"))
            yield f"“{subject}”{f', {inner}' if inner else ''}:", "\n".join(it.lines)


def _parts(key: str) -> list[str]:
    """Those after its owner."""
    return [it.replace("_", " ") for it in re.split(r"[.\[\]]+", key[len(_owner(key)) :]) if it]


def _owners(inputs: Mapping[str, str]) -> set[str]:
    return set(map(_owner, inputs))


def _owner(key: str) -> str:
    """Such as `analysis.chests`."""
    found = re.match(r"\w+\.\w+", key)
    return found[0] if found else key


def _in_words(
    change: GameChange,
    captions: Mapping[str, words.Caption],
    before: set[str],
    after: set[str],
    key: str,
    old: str | None,
    new: str | None,
) -> str:
    owner = _owner(key)
    part, _, name = owner.partition(".")
    inner = _parts(key)
    if key.startswith("file "):
        return f"The spreadsheet {key[5:]} was {'edited' if old and new else 'added' if new else 'removed'}."
    if part not in ("params", "components", "analysis") or (
        part == "analysis" and inner[:1] and inner[0].replace(" ", "_") in PROSE
    ):
        return ""
    caption = captions.get(name, words.NO_CAPTION)
    subject = words.capital(caption.named(name))
    if part == "analysis":
        titles = (it.inputs.get(f"{owner}.title") for it in (change.after, change.before) if it)
        subject = f"“{next(filter(None, titles), subject)}”"
    if (owner in before) != (owner in after):
        return f"{'New' if owner in after else 'Removed'}: {subject}" + (
            f" ({new})" if new and not inner and not is_withheld(new) else ""
        )
    inner = [{"count": "copies"}.get(it, it) for it in inner if it not in ("pieces", "set")]
    what = f"{subject}, {' '.join(inner)}" if inner else subject
    if any(is_withheld(it) or len(it or "") > LONGEST_VALUE for it in (old, new)):
        return f"{what}: {'edited' if old and new else 'added' if new else 'removed'}"
    unit = f" {words.plural(caption.unit)}" if caption.unit and not inner else ""
    return f"{what}: {old or 'none'} → {new or 'none'}{unit}"
