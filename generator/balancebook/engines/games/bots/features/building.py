"""Give a game's inputs their numbers, and lay out the terms that add to them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from typing import Any

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import recall
from balancebook.engines.games.bots.constants import STACK_CELLS
from balancebook.engines.games.bots.features.arrays import (
    Changes,
    Dimensions,
    FeatureMap,
    Measure,
    Part,
    RowTerms,
    SiteTerms,
    Term,
)
from balancebook.engines.games.bots.features.choices_seen import choices_seen, note_choices
from balancebook.engines.games.bots.features.declared import DeclaredTerms, seats_from
from balancebook.engines.games.bots.features.relatives import relatives
from balancebook.engines.games.bots.features.tables import NewTerm, Tables
from balancebook.engines.games.bots.interface import observer_callback
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import Aim, Program, Site, Variable
from balancebook.engines.jit.callbacks import Callback
from balancebook.engines.jit.records import Vector, blanks

_STOPS = (i.TURN, i.GUARD, i.BEGIN, i.CHOOSE, i.ROLL, i.SAMPLE, i.DRAW, i.RANK)


@dataclass(frozen=True)
class Features:
    """A feature map, with the names of its inputs."""

    image: Image
    aim: Aim
    map: FeatureMap
    names: list[Hashable]
    families: dict[int, int]  # for each input that is a code, the one that it shares rows with

    @property
    def bot_cells(self) -> int:
        """For each seat's recall and an onlooker's, and for the choices that were seen."""
        program = self.image.program
        return _recall_cells(program) + program.seats * len(self.map.choices_seen.noted)

    @cached_property
    def recall_observers(self) -> tuple[Callback, ...]:
        """All bots share this one, so that each event is taken in once."""
        found = []
        if self.image.program.has_hidden_piles:
            found.append(observer_callback(recall.keep_track, self.map.recall))
        if len(self.map.choices_seen.noted):
            found.append(observer_callback(note_choices, self.map.choices_seen))
        return tuple(found)

    @cached_property
    def onlooker(self) -> tuple[Callback, ...]:
        """It keeps track of what all the seats have seen, if anything is hidden."""
        notes = recall.for_an_onlooker(self.map.recall)
        hides = self.image.program.has_hidden_piles
        return (observer_callback(recall.keep_track, notes),) if hides else ()

    def no_changes(self) -> Changes:
        count = len(self.names)
        return Changes(
            np.zeros(count, np.int64), np.zeros(count, np.uint8), np.zeros(count + 2, np.int64)
        )


def _recall_cells(program: Program) -> int:
    return (program.seats + 1) * recall.width(program)


def _as_a_name(site: Site) -> Variable:
    """A choice's options are like the values of a scratch name."""
    return Variable(f"{site.name} option", 0, labels=site.labels, holds_seats=site.is_seat)


class _ScratchTerms:
    """Scratch names that are alike share their inputs, wherever in the rules they are."""

    def __init__(self, program: Program, tables: Tables) -> None:
        self._program = program
        self._tables = tables
        labels: dict[str, set[int]] = defaultdict(set)
        for site in program.sites.values():
            for it in (_as_a_name(site), *site.scratch, *site.pools):
                labels[it.name].update(it.labels or ())
        self._labels = {name: sorted(it) for name, it in labels.items()}

    def of_name(self, it: Variable, seat: int, is_several: bool = False) -> NewTerm:
        tables = self._tables
        term = NewTerm(cell=it.address, capacity=it.length or 0)
        if is_several or it.length:
            term = term._replace(
                sets=tables.block(("scratch", it.name, "sets"), ("count", "largest"))
            )
        if it.labels is not None:
            description = tables.description(self._labels[it.name])
            base = tables.block(("scratch", it.name, "pieces"), description.columns)
            return term._replace(
                first=base, parts=tables.lists_of(description, it.labels), by_value=1
            )
        seats = self._program.seats
        if it.holds_seats:
            base = tables.block(("scratch", it.name, "seat"), range(seats + 1))
            term = term._replace(first=base, stride=1, parts=tables.one)
            return tables.recoded(term, seats_from(seat, seats))
        if is_several or it.length:
            # Each has a count, and adds to their size and their sum.
            numbers = range(-1, layout.BLOCK)
            base = tables.block(("scratch", it.name, "numbers"), ["size", "sum", *numbers])
            lists = ([(0, 1), (1, number), (3 + number, 1)] for number in numbers)
            term = term._replace(first=base, parts=tables.listed("numbers", lists), by_value=1)
            return tables.recoded(term, range(len(numbers)))
        return term._replace(
            first=tables.block(("scratch", it.name)), parts=tables.one, is_amount=1
        )

    def _counters(self, pc: int, site: Site) -> Iterator[Variable]:
        """The other cells that are still to be read, such as how many times a `repeat` has left."""
        program = self._program
        live = program.code[program.code[pc][4]][5]
        regions = program.memory[live + 1 :][: 2 * program.memory[live]]
        named = {it.address for it in site.scratch}
        for start, size in zip(regions[::2], regions[1::2], strict=True):
            for address in range(max(start, program.declared[1]), start + size):
                if address not in named and address < (site.secrets_from or start + size):
                    yield Variable(f"cell {address - program.declared[1]}", address)

    def of_site(self, pc: int, seat: int) -> list[NewTerm]:
        site = self._program.sites[pc]
        names = [
            *site.scratch,
            *site.pools,
            *(self._counters(pc, site) if site.is_in_plain_sight else ()),
        ]
        option = self.of_name(_as_a_name(site), seat, is_several=bool(site.group))
        return [option, *(self.of_name(it, seat) for it in names if it.labels != ())]


def _first_inputs(program: Program, tables: Tables) -> None:
    for name in ("seat", "stop", "next seat", "choice"):
        tables.code((name,))
    tables.block(("counts",), ("next options", "passes"))
    for cell in range(STACK_CELLS):
        tables.code(("stack", cell))
    # For each seat, and then how far this one is ahead of the best of the others.
    for number in range(len(program.measures)):
        tables.block(("measure", number), [*range(program.seats), "lead"])


def _site_terms(
    program: Program, tables: Tables, terms: list[NewTerm], kinds: list[int]
) -> Vector[SiteTerms]:
    scratch = _ScratchTerms(program, tables)
    names = list(dict.fromkeys(it.name for it in program.sites.values()))
    found = blanks(SiteTerms, program.seats * len(program.sites))
    entries = iter(found)
    kind_of = {label: kind for kind, label in enumerate(program.kinds)}
    kinds_at = dict[tuple[int, ...] | None, int]()
    for seat in range(1, program.seats + 1):
        for number, (pc, site) in enumerate(program.sites.items()):
            entry = next(entries)
            # The seat may not be able to tell this choice from another of its name.
            entry.choice = 1 + (
                len(names) + number if site.allows_look_ahead else names.index(site.name)
            )
            entry.option = len(terms)
            terms += scratch.of_site(pc, seat)
            entry.end = len(terms)
            if site.labels not in kinds_at:
                kinds_at[site.labels] = len(kinds)
                kinds += (kind_of.get(it, -1) for it in site.labels or ())
            entry.kinds_at = kinds_at[site.labels]
            entry.is_labelled = site.labels is not None
            entry.pool, entry.capacity, entry.least = site.group or (0, 0, 0)
            entry.is_together = site.is_together
            entry.is_in_plain_sight = site.is_in_plain_sight
            entry.allows_look_ahead = site.allows_look_ahead
    return found


def _counted_piles(program: Program, tables: Tables, relations: list[Hashable]) -> Array:
    piles = [it for it in program.piles if not it.item]
    found = []
    for seat in range(1, program.seats + 1):
        owners = seats_from(seat, program.seats)
        found.append(len(piles))
        for it in piles:
            found += [
                it.address,
                tables.block(("relatives", it.name, owners[it.seat + 1]), relations),
            ]
    return np.array(found, np.int64)


def _end_of_row(program: Program, pile: int) -> int:
    row = program.memory[pile + layout.ROW]
    capacity, width = (program.memory[row + it] for it in (layout.ROW_CAPACITY, layout.ROW_WIDTH))
    return row + layout.FIRST_SLOT + capacity * width


def _end_of_tallies(program: Program, pile: int) -> int:
    table = program.memory[pile + layout.TALLY_TABLE]
    return pile + layout.first_tally(len(program.kinds)) + (program.memory[table] if table else 0)


def _dimensions(image: Image, aim: Aim, inputs: int) -> Vector[Dimensions]:
    program = image.program
    found = blanks(Dimensions, 1)
    it = found[0]
    it.inputs = inputs
    it.sites = len(program.sites)
    it.first_cell, it.last_cell = program.declared
    it.group = image.first_bot_cell
    widest = max((site.group[1] for site in program.sites.values() if site.group), default=0)
    it.memory = it.group + layout.COUNTS + widest
    it.callers_hide_scratch = program.callers_hide_scratch
    it.is_for_a_score = aim == "score"
    return found


def _records(rows: Sequence[tuple[int, ...]], dtype: np.dtype[Any]) -> Any:
    return np.array(list(map(tuple, rows)), dtype)


def features_of(image: Image, aim: Aim, is_one_side: bool, events: Array) -> Features:
    """The events are those of some random games."""
    program = image.program
    tables = Tables(program)
    _first_inputs(program, tables)
    terms = list[NewTerm]()
    rows = list[tuple[int, ...]]()
    terms_at = np.zeros((program.seats, program.declared[1] + 1), np.int32)
    row_at = np.zeros_like(terms_at)
    for seat in range(program.seats):
        declared = DeclaredTerms(program, tables, seat + 1)
        for address in range(program.declared[1] + 1):
            terms_at[seat, address] = len(terms)
            terms += declared.of_cells.get(address, ())
        for pile, own in declared.of_slots.items():
            rows.append(
                (pile, end := _end_of_row(program, pile), len(terms), len(terms) + len(own))
            )
            row_at[seat, program.memory[pile + layout.ROW] : end] = len(rows)
            terms += own
    kinds = list[int]()
    sites = _site_terms(program, tables, terms, kinds)
    relations, masks = relatives(program)
    counted_piles = _counted_piles(program, tables, relations)
    site_at = np.zeros(len(program.code), np.int64)
    site_at[list(program.sites)] = range(len(program.sites))
    seen, choices = choices_seen(program, image.first_bot_cell + _recall_cells(program))
    first_choice_seen = tables.block("chosen", product(range(program.seats - 1), choices))
    dimensions = _dimensions(image, aim, len(tables.inputs))
    dimensions[0].first_choice_seen = first_choice_seen
    dimensions[0].relations = len(relations)
    dimensions[0].is_one_side = is_one_side
    stops = np.cumsum([it[0] in _STOPS for it in program.code])
    found = FeatureMap(
        dimensions=dimensions,
        choices_seen=seen,
        kinds=np.array(kinds, np.int64),
        relatives=masks,
        counted_piles=counted_piles,
        recall=recall.recall_map(image, events),
        site_at=site_at,
        stop_at=stops,
        sites=sites,
        terms_at=terms_at.ravel(),
        row_at=row_at.ravel(),
        rows=_records(rows, RowTerms.dtype),
        terms=_records(terms, Term.dtype),
        parts_at=np.array([0, *accumulate(map(len, tables.lists))], np.int32),
        parts=_records([part for it in tables.lists for part in it], Part.dtype),
        recodings=np.array(tables.recodings, np.int32),
        pile_ends=np.array(
            [_end_of_tallies(program, it.address) for it in program.piles], np.int64
        ),
        measures=_records(
            [
                (pc, program.seats if is_personal else 1)
                for pc, is_personal in program.measures.items()
            ],
            Measure.dtype,
        ),
    )
    return Features(image, aim, found, tables.inputs, tables.families)
