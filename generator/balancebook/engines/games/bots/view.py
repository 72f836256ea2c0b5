"""Number what a seat can see, and the options that it may be offered."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import layout, recall
from balancebook.engines.games.bots.layout import CONSTANT, SEAT_NUMBER, TURN, SiteView, Sizes, View
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import Program, Site, Variable
from balancebook.engines.games.rules.definition import Aim
from balancebook.engines.jit.records import blanks

_MOST_FEATURES = 320
_MOST_BUCKETS = 32
_MOST_LABELS = 24


@dataclass
class Survey:
    """What random play showed."""

    numbers: dict[str, tuple[int, int]]  # the least and the most offered, by choice
    added: Array  # by pile and kind: how many came from the box
    centre: float
    spread: float


@dataclass
class Outline:
    """A view, with the names of its parts."""

    view: View
    features: list[Hashable]
    choices: dict[str, range]  # each one's rows
    rows: dict[tuple[str, str], int] = field(default_factory=dict)  # of the labelled options


def _terms(image: Image, seat: int) -> Iterator[tuple[Hashable, int]]:
    """Each feature with an address that adds to it.

    Other seats go by how far to the left they sit. The most useful features come first.
    """
    program = image.program
    kinds = range(len(image.program.kinds))

    def owner(it: Variable) -> int | None:
        return (it.seat - seat) % program.seats if it.seat else None

    def counts(it: Variable) -> int:
        if program.memory[it.address - 1] >> (seat - 1) & 1:
            return it.address + 1
        return recall.address_of_counts(image.extra, program, seat, program.piles.index(it))

    numbers, piles = (
        sorted(it, key=lambda it: owner(it) or 0) for it in (program.numbers, program.piles)
    )
    yield TURN, i.LENGTH
    yield from ((("number", it.name, owner(it)), it.address) for it in numbers if it.length is None)
    yield from ((("size", it.name, owner(it)), it.address) for it in piles)
    own = [it for it in piles if it.seat == seat]
    for it in own if len(own) > 1 else ():
        yield from ((("owned", kind), counts(it) + kind) for kind in kinds)
    for it in numbers:
        yield from (
            (("item", it.name, owner(it), n), it.address + n) for n in range(it.length or 0)
        )
    for it in piles:
        yield from ((("pile", it.name, owner(it), kind), counts(it) + kind) for kind in kinds)


def _number_rows(entry: SiteView, site: Site, program: Program, survey: Survey) -> None:
    low, high = (0, program.seats - 1) if site.is_seat else survey.numbers.get(site.name, (0, 9))
    if site.group and not site.is_seat:
        low = 0
        high = _MOST_BUCKETS - 1
    entry.encoding = layout.SEAT if site.is_seat else layout.NUMBER
    entry.lowest = low
    entry.extent = high - low + 1
    entry.buckets = min(high - low + 1, _MOST_BUCKETS)


def outline(image: Image, aim: Aim, survey: Survey) -> Outline:
    program = image.program
    scratch = list[int]()
    label_rows = list[int]()
    features: dict[Hashable, int] = {it: it for it in (CONSTANT, TURN, SEAT_NUMBER)}
    sites = blanks(SiteView, len(program.sites))
    site_at = np.zeros(len(program.code), np.int64)
    by_name: dict[str, list[tuple[SiteView, Site]]] = defaultdict(list)
    for number, (pc, site) in enumerate(program.sites.items()):
        site_at[pc] = number
        entry = sites[number]
        by_name[site.name].append((entry, site))
        entry.pool, entry.capacity, entry.least = site.group or (0, 0, 0)
        entry.is_in_plain_sight = site.is_in_plain_sight
        entry.is_together = site.is_together
        entry.first_scratch = len(scratch)
        for it in site.scratch if len(features) < _MOST_FEATURES // 2 else ():
            labels = it.labels if it.labels and len(it.labels) <= _MOST_LABELS else None
            for label in labels or [None]:
                features.setdefault(("scratch", it.name, labels, label), len(features))
            scratch += [
                features["scratch", it.name, labels, labels[0] if labels else None],
                it.address,
                len(labels or ()),
            ]
        entry.last_scratch = len(scratch)
    terms: list[list[int]] = [[] for _ in range(program.seats)]
    for seat, own in enumerate(terms, 1):
        for name, address in _terms(image, seat):
            if name in features or len(features) < _MOST_FEATURES:
                own += [features.setdefault(name, len(features)), address]
    choices = dict[str, range]()
    rows = dict[tuple[str, str], int]()
    count = 0
    for name, members in by_name.items():
        first = count
        count = count + layout.OPTION_ROWS
        for entry, site in members:
            entry.choice = len(choices)
            entry.first_row = first
            if site.labels is None:
                _number_rows(entry, site, program, survey)
        count += max(entry.buckets for entry, _ in members)
        for entry, site in members:
            entry.rows_at = len(label_rows)
            for label in site.labels or ():
                label_rows.append(rows.setdefault((name, program.labels[label]), count))
                count = max(count, label_rows[-1] + 1)
        choices[name] = range(first, count)
    sizes = blanks(Sizes, 1)
    size = sizes[0]
    # Whole vectors of eight are quickest.
    size.features = -(-len(features) // 8) * 8
    size.terms = len(terms[0])
    size.piles = len(program.piles)
    size.recall_width = recall.width(program)
    size.recall = image.extra * program.has_hidden_piles
    size.group = image.extra + program.seats * size.recall_width
    is_together = program.seats > 1 and any(it.is_together for it in program.sites.values())
    size.is_open = not program.has_hidden_piles and not is_together
    size.has_turns = program.has_turns
    size.callers_hide_scratch = program.callers_hide_scratch
    size.aim = ("win", "score", "lead").index(aim)
    size.centre = survey.centre
    size.spread = survey.spread
    salts = np.random.default_rng(0).integers(1, 2**62, size.features) | 1
    pile_at = np.zeros(program.declared[1], np.int64)
    first_pile = np.zeros(len(program.labels), np.int64)
    for number, it in reversed(list(enumerate(program.piles))):
        pile_at[it.address] = number
        if it.name in program.labels:
            first_pile[program.labels.index(it.name)] = number
    added = np.cumsum(survey.added + 1e-9, 1)
    arrays = (
        np.array(it, np.int64).ravel()
        for it in (
            terms,
            scratch,
            label_rows,
            salts,
            pile_at,
            [it.address for it in program.piles],
            first_pile,
        )
    )
    view = View(sizes, site_at, sites, *arrays, (added / added[:, -1:]).ravel())  # type: ignore[call-arg]
    return Outline(view, list(features), choices, rows)
