"""What `tune` prints."""

from typing import TYPE_CHECKING, Any

from balancebook.cli import terminal
from balancebook.cli.output import goal_line
from balancebook.core import words
from balancebook.core.text import one_line
from balancebook.study import json_output
from balancebook.study.load.design import Design

if TYPE_CHECKING:
    from balancebook.tune.search import RankedDesign, SearchResult


def search_json(found: "SearchResult", written: dict[str, Any] | None) -> dict[str, Any]:
    def design(it: "RankedDesign") -> dict[str, Any]:
        return {
            "params": json_output.labels_json(it.params),
            "change": int(it.change) if it.change == int(it.change) else float(it.change),
            "confirmed": it.is_confirmed,
            "goals": list(map(json_output.verdict_json, it.verdicts.values())),
        }

    return {
        "solutions": list(map(design, found.solutions)),
        "closest": list(map(design, found.closest)),
        "conflicts": found.conflicts,
        "exhaustive": found.is_exhaustive,
        "tried": found.tried,
        "skipped": found.faults.total(),
        "met": found.met,
        "written": written and written | {"params": json_output.labels_json(written["params"])},
    }


def print_search(design: Design, found: "SearchResult", written: dict[str, Any] | None) -> None:
    def say(line: str = "") -> None:
        terminal.say(one_line(line))

    for line in _summary(design, found):
        say(line)
    for number, it in enumerate(found.solutions or found.closest, 1):
        moves = [
            f"{name} {'?' if (was := found.present[name]) is None else words.label(was)} → {words.label(value)}"
            for name, value in it.params.items()
            if value != found.present[name]
        ]
        what = (
            f"{', '.join(moves)} (total change {words.label(it.change)})"
            if moves
            else "the design as it is"
        )
        heading = f"{'Solution' if found.solutions else 'Closest'} {number}: {what}"
        if it.is_confirmed:
            heading += ", confirmed on fresh seeds"
        say()
        terminal.say(terminal.styled(one_line(heading), bold=True))
        for verdict in it.verdicts.values():
            terminal.say(goal_line(verdict))
    if written:
        say()
        where = written["file"]
        if design.variant:
            where = f"variant `{design.variant}` in {where}"
        values = words.situation(written["params"], most=99)
        say(f"Wrote {values} to {where}." if values else "The file already has these values.")
        if written["variants"] and not design.variant:
            say(f"That also changes these variants: {', '.join(written['variants'])}.")
    elif found.solutions and found.solutions[0].change:
        say()
        say("Add --write to put solution 1 in the file.")


def _summary(design: Design, found: "SearchResult") -> list[str]:
    tried = words.counted(found.tried, "design")
    lines = [
        f"Tried everything: {tried}."
        if found.is_exhaustive
        else f"Tried {tried}, which is not everything: --budget tries more."
    ]
    ranges = design.tune_ranges.ranges if design.tune_ranges else {}
    if any(found.present[name] not in values for name, values in ranges.items()):
        lines.append("The design as it is lies outside the ranges in `vary`.")
    if not found.tried:
        return [*lines, "No design that was looked at meets the conditions in `keep`."]
    for fault, _ in found.faults.most_common(1):
        lines.append(f"Skipped {found.faults.total():,} as not valid, for example because {fault}.")
    if found.unconfirmed:
        lines.append(
            f"Dropped {found.unconfirmed:,} that met the goals, but not on fresh seeds. More `trials` would help."
        )
    if found.solutions:
        is_nearest = found.is_exhaustive or found.solutions[0].change <= found.sure_within
        meets = f"{found.met:,} {'meets' if found.met == 1 else 'meet'} every goal."
        if not is_nearest:
            meets += " There may be a nearer one than those below."
        return [*lines, meets]
    lines.append("None meets every goal.")
    if doubted := [f"`{name}`" for name, goal in design.goals.items() if goal.rests_on_a_slip]:
        return [
            *lines,
            f"Mend the text in the warnings first: it puts {words.series(doubted)} in doubt.",
        ]
    if found.closest and all(it.status != "missed" for it in found.closest[0].verdicts.values()):
        return [*lines, "The closest are too close to call: raise `trials`, and try again."]
    for group in found.conflicts[:5]:
        goals = words.series([f"`{name}` ({design.goals[name].text})" for name in group])
        lines.append(f"None meets {goals}" + (" together." if len(group) > 1 else "."))
    return lines
