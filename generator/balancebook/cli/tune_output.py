"""What `tune` prints."""

from typing import TYPE_CHECKING, Any

from balancebook.cli import terminal
from balancebook.cli.output import goal_line
from balancebook.core import words
from balancebook.core.numbers import Label
from balancebook.core.text import one_line
from balancebook.study import json_output
from balancebook.study.goals import verdict_words
from balancebook.study.load.design import Design

if TYPE_CHECKING:
    from balancebook.tune.search import RankedDesign, SearchResult
    from balancebook.tune.writing.solution import SavedSolution

_LONG_LIST = 12


def search_json(
    design: Design, found: "SearchResult", written: "SavedSolution | None"
) -> dict[str, Any]:
    def ranked(it: "RankedDesign") -> dict[str, Any]:
        return {
            "params": json_output.labels_json(it.params),
            "change": int(it.change) if it.change == int(it.change) else float(it.change),
            "confirmed": it.is_confirmed,
            "goals": list(map(json_output.verdict_json, it.verdicts.values())),
        }

    return {
        "solutions": list(map(ranked, found.solutions)),
        "closest": list(map(ranked, found.closest)),
        "conflicts": found.conflicts,
        "exhaustive": found.is_exhaustive,
        "tried": found.tried,
        "skipped": found.faults.total(),
        "met": found.met,
        "written": written
        and {
            "file": design.source.name,
            "files": written.files,
            "params": json_output.labels_json(written.params),
            "variants": written.variants,
        },
    }


def _say(line: str = "") -> None:
    terminal.say(one_line(line))


def print_search(design: Design, found: "SearchResult", written: "SavedSolution | None") -> None:
    for line in _summary(design, found):
        _say(line)
    for number, it in enumerate(found.solutions or found.closest, 1):
        moves = _moves(design, found, it.params)
        _print_design(f"{'Solution' if found.solutions else 'Closest'} {number}", it, moves, design)
        if len(moves) > _LONG_LIST:
            break
    if written:
        _say()
        _say(_what_was_written(design, written))
        if written.variants and not design.variant:
            _say(f"That also changes these variants: {', '.join(written.variants)}.")
    elif found.solutions and found.solutions[0].change:
        _say()
        _say("Add --write to put solution 1 in the file.")


def _moves(design: Design, found: "SearchResult", params: dict[str, Label]) -> list[str]:
    assert design.tune_ranges
    cells = design.tune_ranges.cells
    has_several = len({cell.component for cell in cells.values()}) > 1

    def move(name: str, value: Label) -> str:
        if name in cells:
            return cells[name].in_words(value) + (
                f" (in {cells[name].component})" if has_several else ""
            )
        was = found.present[name]
        return f"{name} {'?' if was is None else words.label(was)} → {words.label(value)}"

    return [move(name, value) for name, value in params.items() if value != found.present[name]]


def _print_design(title: str, it: "RankedDesign", moves: list[str], design: Design) -> None:
    is_a_list = bool(design.tune_ranges and design.tune_ranges.cells)
    what = words.counted(len(moves), "edit") if is_a_list else ", ".join(moves)
    what = f"{what} (total change {words.label(it.change)})" if moves else "the design as it is"
    heading = f"{title}: {what}" + (", confirmed on fresh seeds" if it.is_confirmed else "")
    _say()
    terminal.say(terminal.styled(one_line(heading), bold=True))
    for move in moves if is_a_list else ():
        terminal.say(f"  {one_line(move)}")
    for verdict in it.verdicts.values():
        terminal.say(goal_line(verdict))


def _what_was_written(design: Design, written: "SavedSolution") -> str:
    if not written.params:
        return "The file already has these values."
    where = words.series(written.files)
    if design.variant:
        where = f"variant `{design.variant}` in {where}"
    if design.tune_ranges and design.tune_ranges.cells:
        return f"Wrote {words.counted(len(written.params), 'edit')} to {where}."
    return f"Wrote {words.situation(written.params, most=99)} to {where}."


def _summary(design: Design, found: "SearchResult") -> list[str]:
    tried = words.counted(found.tried, "design")
    lines = [
        f"Tried everything: {tried}."
        if found.is_exhaustive
        else f"Tried {tried}, which is not everything: --budget tries more."
    ]
    if found.piece is not None:
        lines = [f"Tried {tried}, each with one of {found.piece}'s numbers changed."]
        lines = lines if found.tried > 1 else ["Tried the design as it is."]
        if not found.solutions:
            return [
                *lines,
                "None meets every goal. To change more, list it under `vary` in [tune].",
            ]
        return lines
    ranges = design.tune_ranges.ranges if design.tune_ranges else {}
    if any(found.present[name] not in values for name, values in ranges.items()):
        lines.append("The design as it is lies outside the ranges in `vary`.")
    if not found.tried:
        return [*lines, "No design that was looked at meets the conditions in `keep`."]
    for fault, _ in found.faults.most_common(1):
        lines.append(f"Skipped {found.faults.total():,} as not valid, for example because {fault}.")
    if found.unconfirmed:
        lines.append(f"Dropped {found.unconfirmed:,} that met the goals, but not on fresh seeds.")
    if found.solutions:
        is_nearest = found.is_exhaustive or found.solutions[0].change <= found.sure_within
        meets = f"{found.met:,} {'meets' if found.met == 1 else 'meet'} every goal."
        if not is_nearest:
            meets += " There may be a nearer one than those below."
        return [*lines, meets]
    lines.append("None meets every goal.")
    closest = found.closest[0].verdicts if found.closest else {}
    if doubted := {name: it for name, it in closest.items() if it.doubt}:
        return [
            *lines,
            *(
                f"`{name}` cannot be met while it is in doubt: {verdict_words.doubt(it)}"
                for name, it in doubted.items()
            ),
        ]
    if found.closest and all(it.status != "missed" for it in found.closest[0].verdicts.values()):
        unsure = (it for it in closest.values() if it.status == "inconclusive")
        advice = dict.fromkeys(map(verdict_words.to_settle, unsure)) or ["raise `trials`"]
        return [*lines, f"The closest are too close to call: {'; '.join(advice)}."]
    for group in found.conflicts[:5]:
        goals = words.series([f"`{name}` ({design.goals[name].text})" for name in group])
        lines.append(f"None meets {goals}" + (" together." if len(group) > 1 else "."))
    return lines
