"""The numbers that a player can count at a choice, and compiled code that reads them and names the options."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.control import Memory
from balancebook.engines.games.machine.slots import index_in
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program, Site, Variable
from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.records import Record, Vector, blanks

MOST_FACTS = 96
NOT_ADVISED = -1
# With more, nobody would count them.
_MOST_KINDS = 24
_MOST_TO_COUNT = 40


Whose = Literal["shared", "own", "next"]


@dataclass(frozen=True)
class Fact:
    name: str  # of a number or a pile, or nothing for all of a player's piles
    whose: Whose
    is_a_count: bool = False  # of pieces
    piece: str = ""  # the only one that is counted


class AdvisedSite(Record):
    choice: int  # its place among those that are advised
    first_label: int  # or -1 if its options are numbers
    is_a_group: bool
    first_fact: int  # in `starts`, where each seat has MOST_FACTS


class FactTables(NamedTuple):
    sites: Vector[AdvisedSite]  # by instruction
    labels: Array
    starts: Array  # of each fact's cells
    cells: Array  # that add up to it


def _is_plain(number: Variable) -> bool:
    return number.length is None and not number.labels and not number.holds_seats


def _facts(program: Program, site: Site, seat: int) -> Iterator[tuple[Fact, list[int]]]:
    """The simplest first."""
    whose: dict[int, Whose] = {seat % program.seats + 1: "next", 0: "shared", seat: "own"}
    for it in (*site.scratch, *program.numbers):
        if it.seat in (0, seat) and _is_plain(it) and it.name not in program.traits.seat_numbers:
            yield Fact(it.name, whose[it.seat]), [it.address]
    piles = [it for it in program.piles if it.seat in whose and not it.item]
    for it in piles:
        if it.seat in (0, seat) and program.memory[it.address] <= _MOST_TO_COUNT:
            yield Fact(it.name, whose[it.seat], is_a_count=True), [it.address]
    seen = [it for it in piles if program.memory[it.address + layout.SEERS] >> (seat - 1) & 1]
    kept = [it for it in seen if it.seat == seat and it.name not in program.passed_piles]
    groups = [("", kept)] if kept[1:] else []
    order = ["shared", "own", "next"]
    groups += [(it.name, [it]) for it in sorted(seen, key=lambda it: order.index(whose[it.seat]))]
    for name, group in groups if len(program.kinds) <= _MOST_KINDS else ():
        for kind, label in enumerate(program.kinds):
            cells = [it.address + 1 + kind for it in group]
            yield Fact(name, whose[group[0].seat], True, program.labels[label]), cells


def facts_for(program: Program, choices: Sequence[str]) -> tuple[list[list[Fact]], FactTables]:
    """For each choice, those that all its sites have."""
    sites = blanks(AdvisedSite, len(program.code))
    sites[:]["choice"] = NOT_ADVISED
    found = []
    labels: list[int] = []
    starts = [0]
    cells: list[int] = []
    for number, choice in enumerate(choices):
        own = {pc: it for pc, it in program.sites.items() if it.name == choice}
        known = [dict(_facts(program, it, 1)) for it in own.values()]
        facts = list(
            islice((it for it in known[0] if all(it in each for each in known)), MOST_FACTS)
        )
        found.append(facts)
        for pc, site in own.items():
            sites[pc].choice = number
            sites[pc].is_a_group = bool(site.group)
            sites[pc].first_label = -1 if site.labels is None else len(labels)
            sites[pc].first_fact = len(starts) - 1
            labels += site.labels or ()
            for seat in range(1, program.seats + 1):
                addresses = dict(_facts(program, site, seat))
                for place in range(MOST_FACTS):
                    cells += addresses.get(facts[place], []) if place < len(facts) else []
                    starts.append(len(cells))
    return found, FactTables(sites, *(np.array(it, np.int64) for it in (labels, starts, cells)))


@inlined
def fact_at(tables: FactTables, m: Memory, seat: int, fact: int) -> int:
    start = tables.sites[m[r.PC]].first_fact + (seat - 1) * MOST_FACTS + fact
    total = 0
    for place in range(tables.starts[start], tables.starts[start + 1]):
        total += m[tables.cells[place]]
    return total


@inlined
def code_of(tables: FactTables, m: Memory, option: int) -> int:
    """For the option at this place: its label, its number, the size of its group, or PASS."""
    site = tables.sites[m[r.PC]]
    value = m[m[r.OPTIONS] + option]
    if value == layout.PASS or (site.first_label < 0 and not site.is_a_group):
        return value
    if site.is_a_group:
        return value % layout.GROUP_STEP
    return int(tables.labels[site.first_label + index_in(value)])
