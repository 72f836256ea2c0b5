"""Copy what a seat can see of a position, and work out how the inputs change from one position to another."""

import numpy as np

from balancebook.engines.games.bots import recall
from balancebook.engines.games.bots.constants import (
    FIRST_STACKED,
    IN_THE_TOP_BATCH,
    PLACE_IN_PILE,
    SEAT,
    STACK_CELLS,
    STACK_CODES,
)
from balancebook.engines.games.bots.features.arrays import (
    Changes,
    FeatureMap,
    HeldInput,
    RowTerms,
    SiteTerms,
    Term,
)
from balancebook.engines.games.machine.control import Memory
from balancebook.engines.games.machine.slots import index_in, slots_of
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.primitives import STRETCH, copy_cells, differences, lowest_bit
from balancebook.engines.jit.records import Vector


@inlined
def site_of(feature_map: FeatureMap, m: Memory, seat: int) -> SiteTerms:
    site: int = feature_map.site_at[m[r.PC]]
    return feature_map.sites[(seat - 1) * feature_map.dimensions[0].sites + site]


@inlined
def hides_the_stack(feature_map: FeatureMap, m: Memory) -> bool:
    return m[r.DEPTH] > 0 and feature_map.dimensions[0].callers_hide_scratch


@compiled
def _blank_unknown_slots(seen: Memory, pile: int, seat: int) -> None:
    first, end, width = slots_of(seen, pile)
    for slot in range(first, end, width):
        seen[slot + layout.KNOWN_BY] &= 1 << (seat - 1)
        seen[slot + layout.BATCH_KNOWN_BY] &= 1 << (seat - 1)
        seen[slot + layout.SERIAL] = seen[slot + layout.IS_UNSETTLED] = 0
        if not seen[slot + layout.BATCH_KNOWN_BY]:
            seen[slot + layout.BATCH] = 0
            if not seen[slot + layout.KNOWN_BY]:
                seen[slot + layout.KIND] = 0
        for mark in range(slot + layout.FIRST_MARK, slot + width):
            seen[mark] = 0


@inlined
def copy_what_is_seen(feature_map: FeatureMap, m: Memory, seat: int, seen: Memory) -> None:
    """A hidden pile has the pieces that the seat is sure of, and those of the lot that began there."""
    notes = feature_map.recall
    count = notes.sizes[0].piles
    copy_cells(seen, 0, m, 0, m[r.STACK_TOP])
    copy_cells(seen, m[r.OPTIONS], m, m[r.OPTIONS], m[r.OPTION_COUNT])
    for number in range(count if notes.sizes[0].first else 0):
        pile = notes.piles[number]
        if m[pile + layout.SEERS] >> (seat - 1) & 1:
            continue
        sure = recall.note_of(m, notes, seat - 1, number) + recall.COUNTS
        lot = recall.note_of(m, notes, seat - 1, count + number) + recall.COUNTS
        masks = pile + 1 + m[r.KINDS]
        for cell in range(masks, feature_map.pile_ends[number]):
            seen[cell] = 0
        for kind in range(m[r.KINDS]):
            copies = seen[pile + 1 + kind] = m[sure + kind] + m[lot + kind]
            seen[masks + (kind >> layout.BLOCK_BITS)] |= int(copies > 0) << (
                kind & layout.BLOCK - 1
            )
        if m[pile + layout.ROW]:
            _blank_unknown_slots(seen, pile, seat)


@inlined
def change(changes: Changes, number: int, amount: int) -> None:
    changes.amounts[number] += amount
    changes.listed[changes.listed[0] + 1] = number
    changes.listed[0] += 1 - changes.is_listed[number]
    changes.is_listed[number] = 1


@inlined
def add_term(
    feature_map: FeatureMap, changes: Changes, term: Term, value: int, times: int, kind: int
) -> None:
    if term.recoding:
        value = feature_map.recodings[term.recoding + max(min(value, term.highest), -1)]
    if term.is_amount:
        times *= value
    base = term.first + value * term.stride
    parts = term.parts + value * term.by_value + kind * term.by_kind
    if times:
        for place in range(feature_map.parts_at[parts], feature_map.parts_at[parts + 1]):
            part = feature_map.parts[np.uint64(place)]  # type: ignore[call-overload]
            change(changes, base + part.offset, part.amount * times)


@compiled
def _add_slots(
    feature_map: FeatureMap, changes: Changes, row: RowTerms, m: Memory, seat: int, times: int
) -> int:
    """Returns the work."""
    # Before a seat's first look, what it has seen is all zeros.
    if not m[row.pile + layout.ROW]:
        return 0
    first, end, width = slots_of(m, row.pile)
    is_open = m[row.pile + layout.SEERS] >> (seat - 1) & 1
    top_batch = place = 0
    for slot in range(end - width, first - width, -width):
        place += 1
        is_known = is_open or m[slot + layout.KNOWN_BY] >> (seat - 1) & 1
        batch = m[slot + layout.BATCH] if m[slot + layout.BATCH_KNOWN_BY] >> (seat - 1) & 1 else 0
        top_batch = top_batch or (0 if is_known else batch)
        for number in range(row.first_term, row.last_term):
            term = feature_map.terms[number]
            if term.cell == PLACE_IN_PILE:
                value = place if is_known else 0
            elif term.cell == IN_THE_TOP_BATCH:
                value = int(not is_known and batch != 0 and batch == top_batch)
            else:
                value = m[slot + term.cell] if is_open else 0
            if value:
                add_term(feature_map, changes, term, value, times, m[slot + layout.KIND])
    return place * (row.last_term - row.first_term)


@inlined
def add_differences(
    feature_map: FeatureMap, changes: Changes, seat: int, before: Memory, after: Memory
) -> int:
    """Of the declared names. Returns how many terms it looked at."""
    last = feature_map.dimensions[0].last_cell
    own = (seat - 1) * (last + 1)
    start = feature_map.dimensions[0].first_cell
    terms = 0
    while start < last:
        bits = differences(before, after, start)
        following = start + STRETCH
        while bits:
            cell = start + lowest_bit(bits)
            bits &= bits - 1
            if cell >= last:
                break
            if feature_map.row_at[own + cell]:
                row = feature_map.rows[feature_map.row_at[own + cell] - 1]
                terms += _add_slots(feature_map, changes, row, before, seat, -1)
                terms += _add_slots(feature_map, changes, row, after, seat, 1)
                following = row.end
                break
            for number in range(
                feature_map.terms_at[own + cell], feature_map.terms_at[own + cell + 1]
            ):
                term = feature_map.terms[np.uint64(number)]  # type: ignore[call-overload]
                terms += 1
                if term.is_amount and not term.recoding:
                    add_term(feature_map, changes, term, after[cell] - before[cell], 1, 0)
                else:
                    add_term(feature_map, changes, term, before[cell], -1, 0)
                    add_term(feature_map, changes, term, after[cell], 1, 0)
        start = following
    return terms


@inlined
def add_choices_seen(
    feature_map: FeatureMap, changes: Changes, m: Memory, seat: int, held: Vector[HeldInput]
) -> None:
    """Against the values that are held. The seat's own are left out, as a look-ahead does not note them."""
    count = len(feature_map.choices_seen.noted)
    own = (seat - 1) * feature_map.dimensions[0].inputs
    for distance in range(m[r.SEATS] - 1):
        theirs = feature_map.choices_seen.first[0] + (seat + distance) % m[r.SEATS] * count
        for place in range(count):
            number = feature_map.dimensions[0].first_choice_seen + distance * count + place
            if m[theirs + place] != held[own + number].value:
                change(changes, number, m[theirs + place] - held[own + number].value)


@inlined
def add_relatives(
    feature_map: FeatureMap, changes: Changes, m: Memory, seat: int, kind: int
) -> None:
    relations = feature_map.dimensions[0].relations
    blocks = (m[r.KINDS] + layout.BLOCK - 1) >> layout.BLOCK_BITS
    count = feature_map.counted_piles[0]
    first = (seat - 1) * (1 + 2 * count) + 1
    for listed in range(first, first + 2 * count, 2):
        pile = feature_map.counted_piles[listed]
        for relation in range(relations):
            copies = 0
            for block in range(blocks):
                bits = m[pile + 1 + m[r.KINDS] + block]
                bits &= feature_map.relatives[(kind * relations + relation) * blocks + block]
                while bits:
                    copies += m[pile + 1 + (block << layout.BLOCK_BITS) + lowest_bit(bits)]
                    bits &= bits - 1
            if copies:
                change(changes, feature_map.counted_piles[listed + 1] + relation, copies)


@inlined
def _held(value: int) -> int:
    """Without its serial, which depends on how play went."""
    return index_in(value) if value > layout.NO_OPTION else value


@inlined
def add_runs(
    feature_map: FeatureMap,
    changes: Changes,
    term: Term,
    m: Memory,
    counts: int,
    runs: int,
    capacity: int,
) -> None:
    """The items of some runs, with the counts of others."""
    largest = 0
    for run in range(m[runs + layout.RUN_COUNT]):
        copies = m[counts + layout.COUNTS + run]
        largest = max(largest, copies)
        change(changes, term.sets, int(copies > 0))
        item = m[runs + layout.COUNTS + capacity + run]
        value = item if term.recoding else index_in(item)
        add_term(feature_map, changes, term, value, copies, 0)
    change(changes, term.sets + 1, largest)


@inlined
def add_scratch(feature_map: FeatureMap, changes: Changes, m: Memory, seat: int) -> None:
    """At a choice: what the seat sees besides the declared names."""
    site = site_of(feature_map, m, seat)
    change(changes, SEAT, seat)
    for number in range(site.option + 1, site.end):
        term = feature_map.terms[number]
        if term.capacity:
            add_runs(feature_map, changes, term, m, term.cell, term.cell, term.capacity)
        else:
            add_term(feature_map, changes, term, _held(m[term.cell]), 1, 0)
    if site.is_in_plain_sight and not hides_the_stack(feature_map, m):
        for cell in range(min(m[r.STACK_TOP] - m[r.STACK], STACK_CELLS)):
            change(changes, FIRST_STACKED + cell, _held(m[m[r.STACK] + cell]) % STACK_CODES)
