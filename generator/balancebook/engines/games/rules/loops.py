"""The ways out of a loop, and what taking them gives away."""

from dataclasses import dataclass, field

from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.secrets import (
    Knowledge,
    Seers,
    both,
)
from balancebook.engines.games.rules.statements import Statement
from balancebook.language import syntax

Path = Knowledge | None  # None: play never gets here


@dataclass
class Loop:
    stops: list[Path] = field(default_factory=list)
    nexts: list[Path] = field(default_factory=list)
    # Each `stop` or `next` that runs under a condition on something hidden, and who knows if it did.
    secret_jumps: list[tuple[st.Jump, Seers]] = field(default_factory=list)

    def pass_stops_to(self, outer: "Loop | None") -> None:
        """A `stop` inside `together` leaves the loop around it, or else the routine."""
        if outer:
            outer.stops += self.stops
            outer.secret_jumps += [it for it in self.secret_jumps if it[0].word == "stop"]
        self.stops = []
        self.secret_jumps = [it for it in self.secret_jumps if it[0].word != "stop"]


def after_secret_jumps(it: Statement, loop: Loop, word: str, known: Knowledge) -> Knowledge:
    """A name that a jump may have kept from being set tells whether the jump was taken."""
    if word == "stop" and isinstance(it, st.Seats) and it.form == "take turns":
        return known  # everyone can count the turns
    for jump, seers in loop.secret_jumps:
        if jump.word == word:
            inside = list(st.walk((it,)))
            for skipped in inside if word == "stop" else inside[inside.index(jump) :]:
                if (name := _name_worked_out_by(skipped)) in known.names:
                    known = known.with_name(name, both(known.names[name], seers))
    return known


def _name_worked_out_by(it: Statement) -> str:
    if isinstance(it, st.Assign) and isinstance(base := st.indexed(it.target)[0], syntax.Name):
        return base.name
    return it.name if isinstance(it, st.For) else ""
