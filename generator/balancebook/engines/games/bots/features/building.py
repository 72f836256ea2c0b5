"""Give a game's features and options their numbers."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import recall
from balancebook.engines.games.bots.features import arrays
from balancebook.engines.games.bots.features.arrays import (
    CONSTANT,
    SEAT_NUMBER,
    TURN,
    FeatureMap,
    GameTraits,
    Observation,
    SiteFeatures,
)
from balancebook.engines.games.bots.features.survey import GameSurvey
from balancebook.engines.games.bots.interface import observer_callback
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Aim, Program, Site, Variable
from balancebook.engines.jit.callbacks import Callback
from balancebook.engines.jit.records import Vector, blanks

_MOST_FEATURES = 320
_MOST_BUCKETS = 32
_MOST_LABELS = 24
_MOST_SLOTS = 200
_VECTOR = 8  # whole vectors of this many floats are quickest


@dataclass(frozen=True)
class Features:
    """A feature map, with the names of its parts."""

    image: Image
    map: FeatureMap
    names: list[Hashable]
    choices: dict[str, range]  # each one's rows
    rows: dict[tuple[str, str], int]  # of the labelled options

    @property
    def count(self) -> int:
        return int(self.map.traits[0].features)

    @property
    def row_count(self) -> int:
        return max((it.stop for it in self.choices.values()), default=0)

    @property
    def bot_cells(self) -> int:
        """For each seat's recall, and for building a group."""
        program = self.image.program
        widest = max((site.group[1] for site in program.sites.values() if site.group), default=0)
        return program.seats * recall.width(program) + layout.COUNTS + widest

    @cached_property
    def recall_observers(self) -> tuple[Callback, ...]:
        """All bots share this one, so that each event is taken in once."""
        hides = self.image.program.has_hidden_piles
        return (observer_callback(recall.keep_track, self.map),) if hides else ()

    def observation(self) -> Observation:
        packed = np.empty(self.image.longest_position, np.uint8)
        return Observation(np.zeros(self.count, np.float32), packed)


def _marks(program: Program, pile: Variable, owner: int | None) -> Iterator[tuple[Hashable, int]]:
    """The sum of each mark. A slot that is not in use holds zeros."""
    row = program.memory[pile.address + layout.ROW]
    for mark in (program.marks[it] for it in pile.marks):
        for slot in range(min(program.memory[row + layout.ROW_CAPACITY], _MOST_SLOTS)):
            cell = row + layout.FIRST_SLOT + slot * program.memory[row + layout.ROW_WIDTH]
            yield ("mark", pile.name, owner, mark.name), cell + mark.address


def _terms(image: Image, seat: int) -> Iterator[tuple[Hashable, int]]:
    """Each feature with an address that adds to it.

    Other seats go by how far to the left they sit. The most useful features come first.
    """
    program = image.program
    kinds = range(len(program.kinds))

    def owner(it: Variable) -> int | None:
        return (it.seat - seat) % program.seats if it.seat else None

    places = {it.address: n for n, it in enumerate(program.piles)}

    def counts(it: Variable) -> int:
        if program.memory[it.address + layout.SEERS] >> (seat - 1) & 1:
            return it.address + 1
        return recall.address_of_counts(image.first_bot_cell, program, seat, places[it.address])

    numbers = sorted(program.numbers, key=lambda it: owner(it) or 0)
    piles = sorted(program.piles, key=lambda it: owner(it) or 0)
    yield TURN, r.LENGTH
    yield from ((("number", it.name, owner(it)), it.address) for it in numbers if it.length is None)
    yield from ((("size", it.name, owner(it)), it.address) for it in piles if not it.item)
    for it in piles:
        if it.marks and program.memory[it.address + layout.SEERS] >> (seat - 1) & 1:
            yield from _marks(program, it, owner(it))
    own = [it for it in piles if it.seat == seat and not it.item]
    for it in own if len(own) > 1 else ():
        yield from ((("owned", kind), counts(it) + kind) for kind in kinds)
    for it in numbers:
        yield from (
            (("item", it.name, owner(it), n), it.address + n) for n in range(it.length or 0)
        )
    yield from ((("size", it.name, owner(it), it.item), it.address) for it in piles if it.item)
    for it in piles:
        yield from (
            (("pile", it.name, owner(it), it.item, kind), counts(it) + kind) for kind in kinds
        )


def _number_rows(entry: SiteFeatures, site: Site, program: Program, survey: GameSurvey) -> None:
    low, high = (0, program.seats - 1) if site.is_seat else survey.numbers.get(site.name, (0, 9))
    if site.group and not site.is_seat:
        low = 0
        high = _MOST_BUCKETS - 1
    entry.encoding = arrays.SEAT if site.is_seat else arrays.NUMBER
    entry.lowest = low
    entry.extent = high - low + 1
    entry.buckets = min(high - low + 1, _MOST_BUCKETS)


def _scratch_terms(site: Site, features: dict[Hashable, int]) -> Iterator[int]:
    for it in site.scratch if len(features) < _MOST_FEATURES // 2 else ():
        labels = it.labels if it.labels and len(it.labels) <= _MOST_LABELS else None
        for label in labels or [None]:
            features.setdefault(("scratch", it.name, labels, label), len(features))
        yield features["scratch", it.name, labels, labels[0] if labels else None]
        yield from (it.address, len(labels or ()))


def _rows(
    program: Program, sites: Vector[SiteFeatures], survey: GameSurvey
) -> tuple[dict[str, range], dict[tuple[str, str], int], list[int]]:
    """Each choice's rows, each labelled option's row, and those rows site by site."""
    by_name: dict[str, list[tuple[SiteFeatures, Site]]] = defaultdict(list)
    for entry, site in zip(sites, program.sites.values(), strict=True):
        by_name[site.name].append((entry, site))
    choices = dict[str, range]()
    rows = dict[tuple[str, str], int]()
    label_rows = list[int]()
    count = 0
    for name, members in by_name.items():
        first = count
        for entry, site in members:
            entry.choice = len(choices)
            entry.first_row = first
            if site.labels is None:
                _number_rows(entry, site, program, survey)
        count += arrays.OPTION_ROWS + max(entry.buckets for entry, _ in members)
        for entry, site in members:
            entry.rows_at = len(label_rows)
            for label in site.labels or ():
                label_rows.append(rows.setdefault((name, program.labels[label]), count))
                count = max(count, label_rows[-1] + 1)
        choices[name] = range(first, count)
    return choices, rows, label_rows


def _traits(
    image: Image, aim: Aim, survey: GameSurvey, features: int, terms: int
) -> Vector[GameTraits]:
    program = image.program
    found = blanks(GameTraits, 1)
    traits = found[0]
    traits.features = -(-features // _VECTOR) * _VECTOR
    traits.terms = terms
    traits.piles = len(program.piles)
    traits.recall_width = recall.width(program)
    traits.recall = image.first_bot_cell if program.has_hidden_piles else 0
    traits.group = image.first_bot_cell + program.seats * traits.recall_width
    is_together = program.seats > 1 and any(it.is_together for it in program.sites.values())
    traits.is_open = not program.has_hidden_piles and not is_together
    traits.has_turns = program.has_turns
    traits.callers_hide_scratch = program.callers_hide_scratch
    traits.aim = {"win": arrays.WIN, "score": arrays.SCORE, "lead": arrays.LEAD}[aim]
    traits.centre = survey.centre
    traits.spread = survey.spread
    return found


def _wholes(numbers: object) -> Array:
    return np.array(numbers, np.int64).ravel()


def features_of(image: Image, aim: Aim, survey: GameSurvey) -> Features:
    program = image.program
    features: dict[Hashable, int] = {it: it for it in (CONSTANT, TURN, SEAT_NUMBER)}
    sites = blanks(SiteFeatures, len(program.sites))
    site_at = np.zeros(len(program.code), np.int64)
    scratch = list[int]()
    for number, (pc, site) in enumerate(program.sites.items()):
        site_at[pc] = number
        entry = sites[number]
        entry.pool, entry.capacity, entry.least = site.group or (0, 0, 0)
        entry.is_in_plain_sight = site.is_in_plain_sight
        entry.is_together = site.is_together
        entry.first_scratch = len(scratch)
        scratch += _scratch_terms(site, features)
        entry.last_scratch = len(scratch)
    terms: list[list[int]] = [[] for _ in range(program.seats)]
    for seat, own in enumerate(terms, 1):
        for name, address in _terms(image, seat):
            if name in features or len(features) < _MOST_FEATURES:
                own += [features.setdefault(name, len(features)), address]
    choices, rows, label_rows = _rows(program, sites, survey)
    traits = _traits(image, aim, survey, len(features), len(terms[0]))
    pile_at = np.zeros(program.declared[1], np.int64)
    first_pile = np.zeros(len(program.labels), np.int64)
    for number, it in reversed(list(enumerate(program.piles))):
        pile_at[it.address] = number
        if it.name in program.labels:
            first_pile[program.labels.index(it.name)] = number
    added = np.cumsum(survey.added + 1e-9, 1)
    found = FeatureMap(
        traits=traits,
        site_at=site_at,
        sites=sites,
        terms=_wholes(terms),
        scratch=_wholes(scratch),
        label_rows=_wholes(label_rows),
        salts=np.random.default_rng(0).integers(1, 2**62, traits[0].features) | 1,
        pile_at=pile_at,
        piles=_wholes([it.address for it in program.piles]),
        first_pile=first_pile,
        added=(added / added[:, -1:]).ravel(),
    )
    return Features(image, found, list(features), choices, rows)
